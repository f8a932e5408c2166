#include "src/check/shadow.h"

#include "base/common.h"

#include <inttypes.h>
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

bool area_init(struct area *area, bool starts_written)
{
    area->last_serial = UINT64_MAX;
    area->pages = calloc(page_count(area), sizeof(struct plane *));
    area->written = starts_written ? NULL : calloc(area->allocation.bytes + 1, 1);
    if (area->pages && (starts_written || area->written))
        return true;
    area_free(area);
    return false;
}

bool area_forget(struct area *area)
{
    bool had_planes = false;
    for (size_t i = 0; area->pages && i < page_count(area); i++)
        for (; area->pages[i]; had_planes = true)
            plane_remove(&area->pages[i]);
    return had_planes;
}

void area_free(struct area *area)
{
    area_forget(area);
    free(area->pages);
    free(area->written);
    area->pages = NULL;
    area->written = NULL;
}

void area_describe(const struct area *area, uintptr_t address, struct text *out)
{
    if (area->kind == AREA_HOST) {
        text_format(out, "host address %p", (void *)address);
        return;
    }
    text_format(out, "offset %td of ", (ptrdiff_t)(address - area_start(area)));
    if (area->kind == AREA_DEVICE)
        text_format(out, "allocation %" PRIu64, area->number);
    else if (area->kind == AREA_SHARED)
        text_format(out, "shared `%s`", area->name);
    else
        text_add(out, "constant memory");
    text_format(out, " (%zu bytes)", area->allocation.bytes);
}

struct plane *plane_add(struct plane **page, size_t lane, enum way way)
{
    struct plane *plane = malloc(sizeof *plane);
    struct stamp *stamp = calloc(1, sizeof *stamp);
    if (!plane || !stamp) {
        free(plane);
        free(stamp);
        return NULL;
    }
    *plane = (struct plane){*page, lane, way, .shift = PAGE_SHIFT, .stamps = stamp};
    return *page = plane;
}

void plane_remove(struct plane **link)
{
    struct plane *plane = *link;
    *link = plane->next;
    free(plane->stamps);
    free(plane->rivals);
    free(plane);
}

static struct stamp *spread(const struct stamp *stamps, int from, int to)
{
    struct stamp *finer = stamps ? malloc(sizeof *finer << (PAGE_SHIFT - to)) : NULL;
    for (size_t i = 0; finer && i < PAGE_BYTES >> to; i++)
        finer[i] = stamps[i >> (from - to)];
    return finer;
}

bool plane_split(struct plane *plane, int shift)
{
    struct stamp *stamps = spread(plane->stamps, plane->shift, shift);
    struct stamp *rivals = spread(plane->rivals, plane->shift, shift);
    const bool done = stamps && (rivals || !plane->rivals);
    free(done ? plane->stamps : stamps);
    free(done ? plane->rivals : rivals);
    if (done) {
        plane->stamps = stamps;
        plane->rivals = rivals;
        plane->shift = shift;
    }
    return done;
}

bool plane_add_rivals(struct plane *plane)
{
    plane->rivals = calloc(PAGE_BYTES >> plane->shift, sizeof *plane->rivals);
    return plane->rivals != NULL;
}
