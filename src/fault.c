#include "src/fault.h"

#include "base/error.h"

#include <inttypes.h>

void fault_merge(struct fault *into, const struct fault *other)
{
    if (other->serial != 0 && into->serial == 0)
        *into = *other;
}

void fault_merge_earliest(struct fault *into, const struct fault *other)
{
    if (other->serial != 0 && (into->serial == 0 || other->serial < into->serial))
        *into = *other;
}

kiln_status fault_report(const struct fault *fault)
{
    if (fault->serial == 0)
        return KILN_OK;
    if (*fault->failure)
        return FAIL(KILN_ERR_KERNEL, "kernel `%s` failed in block %" PRId64 ": %s", fault->kernel,
                    fault->block, fault->failure);
    const int64_t *values = fault->values;
    error_describe("kernel `%s` raised error %" PRId64 " (%" PRId64 ", %" PRId64 ", %" PRId64
                   ") in block %" PRId64,
                   fault->kernel, values[0], values[1], values[2], values[3], fault->block);
    error_set_raise(values);
    return KILN_ERR_KERNEL;
}
