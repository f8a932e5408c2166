#include "src/regions.h"

#include "base/common.h"

#include <search.h>
#include <stdlib.h>

static bool ends_before(const struct region *left, const struct region *right)
{
    return left->start < right->start && right->start - left->start >= MAX(left->bytes, 1);
}

static int compare(const void *left, const void *right)
{
    return ends_before(left, right) ? -1 : ends_before(right, left);
}

struct region *regions_find(const struct regions *regions, uintptr_t start, size_t bytes)
{
    struct region *const *node =
        tfind(&(struct region){start, bytes, NULL}, &regions->tree, compare);
    return node ? *node : NULL;
}

kiln_status regions_add(struct regions *regions, struct region region)
{
    struct region *copy = malloc(sizeof *copy);
    if (!copy)
        return FAIL_NO_MEMORY();
    *copy = region;
    struct region *const *node = tsearch(copy, &regions->tree, compare);
    if (node && *node == copy)
        return KILN_OK;
    free(copy);
    if (!node)
        return FAIL_NO_MEMORY();
    return FAIL(KILN_ERR_INVALID, "the %zu bytes at %p overlap %s", region.bytes,
                (void *)region.start,
                (*node)->allocation ? "device memory" : "host memory that is still registered");
}

void regions_remove(struct regions *regions, struct region *region)
{
    tdelete(region, &regions->tree, compare);
    free(region);
}

struct region *regions_any(const struct regions *regions)
{
    return regions_find(regions, 0, SIZE_MAX);
}
