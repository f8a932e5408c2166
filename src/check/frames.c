#include "src/check/frames.h"

#include "base/common.h"
#include "src/check/code.h"

#include <stdlib.h>

/* Between locals, so that a pointer to the end of one is not taken for the next. */
#define GAP_BYTES 16

bool frames_open(struct frames *frames, const struct check_table *table)
{
    *frames =
        (struct frames){table, calloc((size_t)table->variable_count, sizeof(struct frame *)), NULL};
    return frames->spares != NULL;
}

void frames_close(struct frames *frames)
{
    for (struct frame *frame = frames->all, *older = NULL; frame; frame = older) {
        older = frame->older;
        for (int i = 0; i < frame->count; i++)
            object_release(frame->objects[i]);
        free(frame->memory);
        free(frame);
    }
    free(frames->spares);
}

/* Returns the offset of a local, and steps past it. */
static size_t lay_out(const struct check_variable *variable, size_t *end)
{
    const size_t offset = roundup(*end + GAP_BYTES, (size_t)MAX(16, variable->alignment));
    *end = offset + (size_t)variable->bytes;
    return offset;
}

static struct frame *make_frame(struct frames *frames, int first, int count)
{
    const struct check_variable *variables = code_variable(frames->table, first);
    size_t bytes = 0, alignment = CACHE_LINE, end = 0;
    for (int i = 0; i < count; i++) {
        lay_out(&variables[i], &bytes);
        alignment = MAX(alignment, (size_t)variables[i].alignment);
    }
    bytes = roundup(bytes + GAP_BYTES, alignment);
    struct frame *frame =
        malloc(sizeof *frame + (size_t)count * (sizeof(struct object) + sizeof(struct object *)));
    char *memory = frame ? aligned_alloc(alignment, 2 * bytes) : NULL;
    if (!memory) {
        free(frame);
        return NULL;
    }
    struct object *objects = (struct object *)(void *)(frame + 1);
    *frame = (struct frame){NULL,
                            frames->all,
                            first,
                            count,
                            bytes,
                            memset(memory, POISON, bytes),
                            (struct object **)(void *)(objects + count)};
    for (int i = 0; i < count; i++) {
        char *start = memory + lay_out(&variables[i], &end);
        objects[i] = (struct object){.marks = (unsigned char *)start + bytes,
                                     .is_writable = true,
                                     .holder = HELD_BY_VARIABLE,
                                     .variable = &variables[i]};
        object_set_extent(&objects[i],
                          (struct extent){(uintptr_t)start, (size_t)variables[i].bytes});
        frame->objects[i] = &objects[i];
    }
    return frames->all = frame;
}

static void set_freed(const struct frame *frame, bool is_freed)
{
    for (int i = 0; i < frame->count; i++) {
        struct object *object = frame->objects[i];
        object->is_freed = is_freed;
        object->window.bytes = is_freed ? 0 : object->extent.bytes;
    }
}

struct frame *frames_take(struct frames *frames, int first, int count)
{
    struct frame *frame = frames->spares[first];
    if (frame)
        frames->spares[first] = frame->caller;
    else if (!(frame = make_frame(frames, first, count)))
        return NULL;
    memset(frame->memory + frame->bytes, MARK_BLANK, frame->bytes);
    set_freed(frame, false);
    return frame;
}

void frames_give(struct frames *frames, struct frame *frame)
{
    set_freed(frame, true);
    frame->caller = frames->spares[frame->first];
    frames->spares[frame->first] = frame;
}

static struct object *find_in(const struct frame *frame, uintptr_t address)
{
    for (int i = 0; i < frame->count; i++)
        if (object_reaches(frame->objects[i], address))
            return frame->objects[i];
    return NULL;
}

struct object *frame_find(const struct frame *frame, uintptr_t address)
{
    struct object *found = NULL;
    for (; frame && !found; frame = frame->caller)
        found = find_in(frame, address);
    return found;
}

struct object *frames_find(const struct frames *frames, uintptr_t address)
{
    struct object *found = NULL;
    for (const struct frame *frame = frames->all; frame && !found; frame = frame->older)
        found = find_in(frame, address);
    return found;
}
