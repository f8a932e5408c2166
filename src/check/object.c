#include "src/check/object.h"

#include "base/common.h"

#include <stdlib.h>

void object_set_extent(struct object *object, struct extent extent)
{
    object->start = (char *)extent.start;
    object->extent = extent;
    object->window = object_is(object, CHECK_PRIVATE) ? (struct extent){0} : extent;
}

static struct area *make_area(const struct object *object, struct slabs *slabs)
{
    struct area *area = malloc(sizeof *area);
    if (!area)
        return NULL;
    *area = (struct area){.allocation = {object->start, object->extent.bytes},
                          .kind = object->holder == HELD_BY_HEAP ? AREA_HEAP : AREA_SHARED};
    if (area_init(area, slabs, true))
        return area;
    free(area);
    return NULL;
}

bool object_provide(struct object *object, size_t bytes, size_t alignment, struct slabs *slabs)
{
    object_release(object);
    alignment = MAX(alignment, CACHE_LINE);
    const size_t room = roundup(bytes + 1, alignment);
    char *start = aligned_alloc(alignment, 2 * room);
    if (!start)
        return false;
    object->owns_memory = true;
    object->marks = memset(start + room, MARK_BLANK, bytes);
    object_set_extent(object, (struct extent){(uintptr_t)memset(start, POISON, bytes), bytes});
    if (!slabs || (object->area = make_area(object, slabs)))
        return true;
    object_release(object);
    return false;
}

void object_release(struct object *object)
{
    if (!object->owns_memory)
        return;
    if (object->area)
        area_free(object->area);
    free(object->area);
    free(object->start);
    object->owns_memory = false;
    object->area = NULL;
    object->marks = NULL;
    object->window = (struct extent){0};
    object->extent.bytes = 0;
}
