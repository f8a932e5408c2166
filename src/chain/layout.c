#include "src/chain/layout.h"

#include "src/chain/holding.h"
#include "src/chain/pipeline.h"

#include <inttypes.h>
#include <stdlib.h>

#define MAX_RESOURCE_BYTES ((size_t)1 << 40)

struct kiln_layout {
    kiln_job *job;
    struct holding *holding;
    char *instance;
    double scale;
    kiln_status status; /* of the first mistake */
};

static kiln_status check_unclaimed(const kiln_layout *layout, size_t field)
{
    const kiln_processor *processor = layout->holding->resource->processor;
    const kiln_pipeline *pipeline = processor->pipeline;
    const size_t index = layout->holding->index;
    for (size_t i = 0; i < pipeline->resources.count; i++) {
        const kiln_resource *resource = pipeline->resources.items[i];
        if (resource->processor != processor ||
            (!layout->job && resource->lifetime != LIFETIME_PERMANENT))
            continue;
        const struct holding *other = holding_of(layout->job, resource, index);
        for (size_t j = 0; j < other->array_count; j++)
            if (other->arrays[j].field == field)
                return FAIL(KILN_ERR_INVALID, "the pointer at offset %zu already belongs to `%s`",
                            field, resource->name);
    }
    return KILN_OK;
}

static kiln_status make_room(struct holding *holding)
{
    if (holding->array_count == MAX_ARRAYS)
        return FAIL(KILN_ERR_INVALID, "it has more than %d arrays", MAX_ARRAYS);
    if (holding->array_count < holding->array_capacity)
        return KILN_OK;
    const size_t capacity = MAX(4, 2 * holding->array_capacity);
    struct array *arrays = reallocarray(holding->arrays, capacity, sizeof *arrays);
    if (!arrays)
        return FAIL_NO_MEMORY();
    holding->arrays = arrays;
    holding->array_capacity = capacity;
    return KILN_OK;
}

static kiln_status add_array(kiln_layout *layout, const void *field, int64_t count, size_t element)
{
    struct holding *holding = layout->holding;
    const size_t number = holding->array_count + 1;
    const size_t size = holding->resource->processor->bytes;
    struct array array = {.field = (uintptr_t)field - (uintptr_t)layout->instance,
                          .offset = roundup(holding->bytes, BLOCK_ALIGNMENT)};
    if (array.field >= size || size - array.field < sizeof(void *))
        return FAIL(KILN_ERR_INVALID, "the pointer of array %zu is not a field of the instance",
                    number);
    if (count < 0)
        return FAIL(KILN_ERR_INVALID, "array %zu has %" PRId64 " elements", number, count);
    if (__builtin_mul_overflow(count, element, &array.bytes) ||
        array.bytes > MAX_RESOURCE_BYTES - array.offset)
        return FAIL(KILN_ERR_NO_MEMORY,
                    "array %zu, of %" PRId64 " elements, takes it past the limit of 1 TiB", number,
                    count);
    TRY(check_unclaimed(layout, array.field));
    TRY(make_room(holding));
    holding->arrays[holding->array_count++] = array;
    holding->bytes = array.offset + array.bytes;
    return KILN_OK;
}

void kiln_layout_array(kiln_layout *layout, void *field, int64_t count, size_t element_bytes)
{
    if (layout && layout->status == KILN_OK)
        layout->status = add_array(layout, field, count, element_bytes);
}

int64_t kiln_layout_scale(kiln_layout *layout, int64_t count)
{
    if (layout)
        layout->holding->scaled = true;
    if (!layout || count <= 0 || layout->scale == 1)
        return count;
    /* Just under 1, so that 100 times 1.1 is 110 although the nearest double is above 1.1. */
    const double exact = (double)count * layout->scale * (1 - 0x1p-50);
    if (exact <= (double)MAX_RESOURCE_BYTES)
        return MAX(1, (int64_t)exact + ((double)(int64_t)exact < exact));
    if (layout->status == KILN_OK)
        layout->status = FAIL(KILN_ERR_NO_MEMORY, "%" PRId64 " times %g is past the limit of 2^40",
                              count, layout->scale);
    return count;
}

kiln_status holding_lay_out(kiln_job *job, struct holding *holding)
{
    const kiln_resource *resource = holding->resource;
    kiln_processor *processor = resource->processor;
    kiln_layout layout = {.job = job,
                          .holding = holding,
                          .instance = job ? holding_instance(job, holding)
                                          : processor->built_in + holding->index * processor->bytes,
                          .scale =
                              job ? job->lasting_scale * job->scale : processor->pipeline->scale};
    holding_point(holding, layout.instance, NULL);
    holding->array_count = holding->bytes = 0;
    holding->scaled = false;
    resource->layout(&layout, layout.instance, resource->user);
    holding->laid_out = layout.status == KILN_OK;
    return holding_blame(holding, layout.status);
}
