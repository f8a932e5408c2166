#include "src/device/fills.h"

#include "base/common.h"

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

static struct fill describe(struct stage stage, const kiln_signature *kernel,
                            const unsigned char *packed)
{
    const kiln_field *fields = kernel->arguments.fields;
    struct fill fill = {.element = fields[IN].type->shape,
                        .accumulator = fields[PARTS].type->shape,
                        .job = stage.job};
    memcpy(&fill.in, packed + fields[IN].offset, sizeof fill.in);
    memcpy(&fill.parts, packed + fields[PARTS].offset, sizeof fill.parts);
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

/* Null if memory has run out. */
static struct fill *append(struct fills *fills)
{
    if (fills->count == MAX_FILLS)
        memmove(fills->items, fills->items + 1, --fills->count * sizeof *fills->items);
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

void fills_add(struct fills *fills, struct stage stage, const kiln_signature *kernel,
               const unsigned char *packed)
{
    const struct fill fill = describe(stage, kernel, packed);
    pthread_mutex_lock(&fills->lock);
    struct fill *place = find(fills, fill.parts);
    place = place ? place : append(fills);
    if (place)
        *place = fill;
    pthread_mutex_unlock(&fills->lock);
}

void fills_use(struct fills *fills, const struct log *log, struct stage stage,
               const kiln_signature *kernel, unsigned char *packed)
{
    const struct fill wanted = describe(stage, kernel, packed);
    if (!wanted.parts || wanted.n <= 0)
        return;
    pthread_mutex_lock(&fills->lock);
    struct fill *found = find(fills, wanted.parts);
    const bool serves = found && found->job == wanted.job && found->in == wanted.in &&
                        found->n == wanted.n && found->element == wanted.element &&
                        found->accumulator == wanted.accumulator && !found->is_used;
    const bool warns = !serves && !fills->has_warned;
    if (serves)
        found->is_used = true;
    fills->has_warned |= warns;
    pthread_mutex_unlock(&fills->lock);
    if (!serves)
        memset(packed + kernel->arguments.fields[PARTS].offset, 0, sizeof wanted.parts);
    if (warns)
        log_write(log, KILN_LOG_WARN,
                  "kernel `%s`: `parts` is not fresh from `%s_parts` on this device memory, so one "
                  "block does all the work: launch that first, or call kiln_%s()",
                  kernel->name, stage.job == 's' ? "scan" : kernel->name, kernel->name);
}

void fills_forget(struct fills *fills, uintptr_t start, size_t bytes)
{
    pthread_mutex_lock(&fills->lock);
    size_t kept = 0;
    for (size_t i = 0; i < fills->count; i++)
        if (fills->items[i].parts - start >= bytes && fills->items[i].in - start >= bytes)
            fills->items[kept++] = fills->items[i];
    fills->count = kept;
    pthread_mutex_unlock(&fills->lock);
}
