#include "src/device/fills.h"

#include "base/common.h"
#include "base/error.h"
#include "src/device/extents.h"
#include "src/device/library.h"

#include <stdlib.h>
#include <string.h>

#define MAX_FILLS 4096 /* past this the oldest is forgotten, which only costs time */

enum { IN, PARTS }; /* the first arguments of each; the last is `n` */

struct fill {
    uintptr_t parts, in;
    int64_t n;
    uint64_t element, accumulator;
    char job;
    bool is_used;
    struct allocation *copy; /* or null */
};

struct stage fills_stage_of(const char *program, const char *kernel)
{
    static const struct {
        const char *program, *kernel;
        struct stage stage;
    } stages[] = {{"reduce", "sum_parts", {'+', false}},  {"reduce", "sum", {'+', true}},
                  {"reduce", "min_parts", {'<', false}},  {"reduce", "min", {'<', true}},
                  {"reduce", "max_parts", {'>', false}},  {"reduce", "max", {'>', true}},
                  {"scan", "scan_parts", {'s', false}},   {"scan", "exclusive_scan", {'s', true}},
                  {"scan", "inclusive_scan", {'s', true}}};
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        if (strcmp(stages[i].program, program) == 0 && strcmp(stages[i].kernel, kernel) == 0)
            return stages[i].stage;
    return (struct stage){0};
}

void *fills_parts_of(const kiln_signature *kernel, const unsigned char *packed)
{
    void *parts = NULL;
    memcpy(&parts, packed + kernel->arguments.fields[PARTS].offset, sizeof parts);
    return parts;
}

static struct fill describe(struct stage stage, const kiln_signature *kernel,
                            const unsigned char *packed)
{
    const kiln_field *fields = kernel->arguments.fields;
    struct fill fill = {.parts = (uintptr_t)fills_parts_of(kernel, packed),
                        .element = fields[IN].type->shape,
                        .accumulator = fields[PARTS].type->shape,
                        .job = stage.job};
    memcpy(&fill.in, packed + fields[IN].offset, sizeof fill.in);
    memcpy(&fill.n, packed + fields[kernel->arguments.count - 1].offset, sizeof fill.n);
    return fill;
}

static struct fill *find(const struct fills *fills, uintptr_t parts)
{
    for (size_t i = fills->count; i > 0; i--)
        if (fills->items[i - 1].parts == parts)
            return &fills->items[i - 1];
    return NULL;
}

static void drop_copy(const struct fills *fills, const struct fill *fill)
{
    if (fill->copy)
        fills->backend->release(fills->engine, fill->copy);
}

/* Null if memory has run out. */
static struct fill *append(struct fills *fills)
{
    if (fills->count == MAX_FILLS) {
        drop_copy(fills, fills->items);
        memmove(fills->items, fills->items + 1, --fills->count * sizeof *fills->items);
    }
    if (fills->count == fills->capacity) {
        const size_t capacity = MAX(8, 2 * fills->capacity);
        struct fill *items = reallocarray(fills->items, capacity, sizeof *items);
        if (!items)
            return NULL;
        fills->items = items;
        fills->capacity = capacity;
    }
    return &fills->items[fills->count++];
}

/* Where that fails, the fill will serve no launch. */
static void take_copy(const struct fills *fills, struct stream *stream, size_t bytes,
                      struct fill *fill)
{
    const struct error_state earlier = error_set_aside();
    fill->is_used =
        fills->backend->allocate(fills->engine, bytes, &fill->copy) != KILN_OK ||
        fills->backend->copy(stream, fill->copy->start, (void *)fill->parts, bytes) != KILN_OK;
    error_restore(earlier);
}

void fills_add(struct fills *fills, struct stream *copier, struct stage stage,
               const kiln_signature *kernel, const unsigned char *packed)
{
    struct fill fill = describe(stage, kernel, packed);
    if (fill.n <= 0 || (uint64_t)fill.n > LIBRARY_MAX_COUNT)
        return;
    if (copier)
        take_copy(fills, copier,
                  (size_t)extents_count_parts(fill.n) * kernel->arguments.fields[PARTS].type->bytes,
                  &fill);
    pthread_mutex_lock(&fills->lock);
    struct fill *place = find(fills, fill.parts);
    if (place)
        drop_copy(fills, place);
    place = place ? place : append(fills);
    if (place)
        *place = fill;
    else
        drop_copy(fills, &fill);
    pthread_mutex_unlock(&fills->lock);
}

struct allocation *fills_use(struct fills *fills, const struct log *log, struct stage stage,
                             const kiln_signature *kernel, unsigned char *packed)
{
    const struct fill wanted = describe(stage, kernel, packed);
    if (!wanted.parts || wanted.n <= 0)
        return NULL;
    pthread_mutex_lock(&fills->lock);
    struct fill *found = find(fills, wanted.parts);
    const bool serves = found && found->job == wanted.job && found->in == wanted.in &&
                        found->n == wanted.n && found->element == wanted.element &&
                        found->accumulator == wanted.accumulator && !found->is_used;
    const bool warns = !serves && !fills->has_warned;
    struct allocation *copy = serves ? found->copy : NULL;
    if (serves) {
        found->is_used = true;
        found->copy = NULL;
    }
    fills->has_warned |= warns;
    pthread_mutex_unlock(&fills->lock);
    const void *parts = !serves ? NULL : copy ? copy->start : (void *)wanted.parts;
    memcpy(packed + kernel->arguments.fields[PARTS].offset, &parts, sizeof parts);
    if (warns)
        log_write(log, KILN_LOG_WARN,
                  "kernel `%s`: `parts` is not fresh from `%s_parts` on this device memory, so one "
                  "block does all the work: launch that first, or call kiln_%s()",
                  kernel->name, stage.job == 's' ? "scan" : kernel->name, kernel->name);
    return copy;
}

void fills_forget(struct fills *fills, uintptr_t start, size_t bytes)
{
    pthread_mutex_lock(&fills->lock);
    size_t kept = 0;
    for (size_t i = 0; i < fills->count; i++)
        if (fills->items[i].parts - start >= bytes && fills->items[i].in - start >= bytes)
            fills->items[kept++] = fills->items[i];
        else
            drop_copy(fills, &fills->items[i]);
    fills->count = kept;
    pthread_mutex_unlock(&fills->lock);
}
