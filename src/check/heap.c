#include "src/check/heap.h"

#include "base/common.h"

#include <stdlib.h>

#define MOST_FREED 16384

struct heap_block {
    struct object object;
    struct allocation allocation; /* for the region to point to */
};

static struct heap_block *take_freed(struct heap *heap)
{
    struct object *oldest = heap->freed;
    heap->freed = oldest->next;
    heap->freed_count--;
    return CONTAINER_OF(oldest, struct heap_block, object);
}

static void add_freed(struct heap *heap, struct object *object)
{
    const size_t bytes = object->extent.bytes;
    object_release(object);
    object->extent.bytes = bytes;
    object->is_freed = true;
    object->next = NULL;
    *(heap->freed ? &heap->last_freed->next : &heap->freed) = object;
    heap->last_freed = object;
    heap->freed_count++;
}

struct object *heap_allocate(struct heap *heap, size_t bytes, struct slabs *slabs)
{
    struct heap_block *block =
        heap->freed_count > MOST_FREED ? take_freed(heap) : malloc(sizeof *block);
    if (!block)
        return NULL;
    *block = (struct heap_block){.object = {.is_writable = true, .holder = HELD_BY_HEAP}};
    if (object_provide(&block->object, bytes, 1, slabs) &&
        regions_add(&heap->blocks, (struct region){block->object.extent.start, bytes + 1,
                                                   &block->allocation}) == KILN_OK)
        return &block->object;
    add_freed(heap, &block->object);
    return NULL;
}

struct object *heap_find(const struct heap *heap, uintptr_t address)
{
    const struct region *region = regions_find(&heap->blocks, address, 1);
    return region ? &CONTAINER_OF(region->allocation, struct heap_block, allocation)->object : NULL;
}

void heap_free(struct heap *heap, struct object *object)
{
    regions_remove(&heap->blocks, regions_find(&heap->blocks, object->extent.start, 1));
    add_freed(heap, object);
}

void heap_forget_freed(struct heap *heap)
{
    while (heap->freed)
        free(take_freed(heap));
}

void heap_destroy(struct heap *heap)
{
    for (const struct region *region; (region = regions_any(&heap->blocks));)
        heap_free(heap, heap_find(heap, region->start));
    heap_forget_freed(heap);
}
