#include "src/check/heap.h"

#include "base/common.h"

#include <stdlib.h>

struct heap_block {
    struct object object;
    struct allocation allocation; /* for the region to point to */
};

struct object *heap_allocate(struct heap *heap, size_t bytes, struct slabs *slabs)
{
    struct heap_block *block = malloc(sizeof *block);
    if (!block)
        return NULL;
    *block = (struct heap_block){.object = {.is_writable = true, .holder = HELD_BY_HEAP}};
    if (object_provide(&block->object, bytes, 1, slabs) &&
        regions_add(&heap->blocks, (struct region){block->object.extent.start, bytes + 1,
                                                   &block->allocation}) == KILN_OK)
        return &block->object;
    object_release(&block->object);
    free(block);
    return NULL;
}

struct object *heap_find(const struct heap *heap, uintptr_t address)
{
    const struct region *region = regions_find(&heap->blocks, address, 1);
    return region ? &CONTAINER_OF(region->allocation, struct heap_block, allocation)->object : NULL;
}

void heap_free(struct heap *heap, struct object *object)
{
    const size_t bytes = object->extent.bytes;
    regions_remove(&heap->blocks, regions_find(&heap->blocks, object->extent.start, 1));
    object_release(object);
    object->extent.bytes = bytes;
    object->is_freed = true;
    object->next = heap->freed;
    heap->freed = object;
}

void heap_forget_freed(struct heap *heap)
{
    for (struct object *next = NULL; heap->freed; heap->freed = next) {
        next = heap->freed->next;
        free(heap->freed);
    }
}

void heap_destroy(struct heap *heap)
{
    for (const struct region *region; (region = regions_any(&heap->blocks));)
        heap_free(heap, heap_find(heap, region->start));
    heap_forget_freed(heap);
}
