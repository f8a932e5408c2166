#include "src/check/shadow.h"

#include "base/common.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool is_poison(const void *start, size_t bytes)
{
    const unsigned char *first = start;
    return bytes > 0 && *first == POISON && memcmp(first, first + 1, bytes - 1) == 0;
}

static size_t page_count(const struct area *area)
{
    return area->allocation.bytes / PAGE_BYTES + 1;
}

bool area_init(struct area *area, struct slabs *slabs, bool starts_written)
{
    area->slabs = slabs;
    area->last_serial = UINT64_MAX;
    area->pages = calloc(page_count(area), sizeof(struct plane *));
    area->written = starts_written ? NULL : calloc(area->allocation.bytes + 1, 1);
    if (area->pages && (starts_written || area->written))
        return true;
    area_free(area);
    return false;
}

void area_free(struct area *area)
{
    for (size_t i = 0; area->pages && i < page_count(area); i++)
        while (area->pages[i])
            plane_remove(area, &area->pages[i]);
    for (struct region *piece; (piece = regions_any(&area->pieces));)
        regions_remove(&area->pieces, piece);
    free(area->pages);
    free(area->written);
    area->pages = NULL;
    area->written = NULL;
}

struct area_words area_describe(const struct area *area, uintptr_t address)
{
    struct area_words words;
    char name[128] = "constant memory";
    if (area->kind == AREA_DEVICE)
        snprintf(name, sizeof name, "allocation %" PRIu64, area->number);
    if (area->kind == AREA_HOST)
        snprintf(words.text, sizeof words.text, "host address %p", (void *)address);
    else
        snprintf(words.text, sizeof words.text, "offset %td of %s (%zu bytes)",
                 (ptrdiff_t)(address - area_start(area)), name, area->allocation.bytes);
    return words;
}

_Static_assert(sizeof(struct stamp) == SLAB_SMALLEST && PAGE_SHIFT < SLAB_SIZES,
               "a slab holds a plane's stamps");

/* A block from malloc() may be far smaller than a page, and then so are its planes. */
static int page_shift(const struct area *area)
{
    return area->kind == AREA_HEAP && area->allocation.bytes < PAGE_BYTES
               ? 64 - __builtin_clzl(MAX(area->allocation.bytes, 2) - 1)
               : PAGE_SHIFT;
}

/* Cells of 1 << `to` bytes with the stamps of cells of 1 << `from`, or blank where those are null.
 */
static struct stamp *spread(const struct area *area, const struct stamp *stamps, int from, int to)
{
    const int whole = page_shift(area);
    struct stamp *finer = slabs_take(area->slabs, whole - to);
    if (finer && (!stamps || (from == whole && stamps->epoch == 0)))
        return memset(finer, 0, sizeof *finer << (whole - to));
    for (size_t i = 0; finer && i < (size_t)1 << (whole - to); i++)
        finer[i] = stamps[i >> (from - to)];
    return finer;
}

static void give_back(const struct area *area, const struct plane *plane)
{
    slabs_give(area->slabs, plane->stamps, page_shift(area) - plane->shift);
    slabs_give(area->slabs, plane->rivals, page_shift(area) - plane->shift);
}

struct plane *plane_add(const struct area *area, struct plane **page, size_t slot, enum way way)
{
    struct plane *plane = malloc(sizeof *plane);
    const int whole = page_shift(area);
    struct stamp *stamp = plane ? spread(area, NULL, whole, whole) : NULL;
    if (!stamp) {
        free(plane);
        return NULL;
    }
    *plane = (struct plane){*page, slot, way, .shift = whole, .stamps = stamp};
    return *page = plane;
}

void plane_remove(const struct area *area, struct plane **link)
{
    struct plane *plane = *link;
    *link = plane->next;
    give_back(area, plane);
    free(plane);
}

bool plane_split(const struct area *area, struct plane *plane, int shift)
{
    struct plane finer = *plane;
    finer.shift = shift;
    finer.stamps = spread(area, plane->stamps, plane->shift, shift);
    finer.rivals = plane->rivals ? spread(area, plane->rivals, plane->shift, shift) : NULL;
    const bool done = finer.stamps && (finer.rivals || !plane->rivals);
    give_back(area, done ? plane : &finer);
    if (done)
        *plane = finer;
    return done;
}

bool plane_add_rivals(const struct area *area, struct plane *plane)
{
    plane->rivals = spread(area, NULL, plane->shift, plane->shift);
    return plane->rivals != NULL;
}
