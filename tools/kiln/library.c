#include "tools/kiln/library.h"

#include "base/common.h"

#include <math.h>
#include <string.h>

struct call {
    const struct bindings *bindings;
    const char *defaults;
};

/* The value of an argument or a parameter. A negative one is left for the kernel to report. */
static long double count_of(struct call call, const char *name)
{
    const struct binding *binding = bindings_find(call.bindings, name);
    const void *value =
        binding->text ? binding->input.data : call.defaults + binding->field->offset;
    return fmaxl(0, element_load(element_of_type(binding->field->type), value));
}

static kiln_status check_compact(struct call call)
{
    const struct array *flags = &bindings_find(call.bindings, "flags")->input;
    const struct binding *out = bindings_find(call.bindings, "out");
    const size_t n = (size_t)fminl(count_of(call, "n"), (long double)flags->count);
    size_t flagged = 0;
    for (size_t i = 0; flags->data && i < n; i++)
        flagged += element_load(flags->type, array_at(flags, i)) != 0;
    const size_t room = out && out->input.data ? out->input.count : 0;
    if (out && room < flagged)
        return FAIL(KILN_ERR_INVALID,
                    "`out` has %zu element%s, and compact needs %zu, for the flags that are set",
                    room, room == 1 ? "" : "s", flagged);
    return KILN_OK;
}

static kiln_status check_convolution(struct call call)
{
    const long double span = 2 * count_of(call, "radius") + 1;
    const struct binding *taps = bindings_find(call.bindings, "taps");
    if (taps->text && (long double)taps->input.count != span * span)
        return FAIL(KILN_ERR_INVALID, "`taps` has %zu elements, and radius=%.0Lf takes %.0Lf",
                    taps->input.count, count_of(call, "radius"), span * span);
    return KILN_OK;
}

kiln_status library_check_lengths(const char *program, const struct bindings *bindings,
                                  const void *defaults)
{
    const struct call call = {bindings, defaults};
    return strcmp(program, "compact") == 0       ? check_compact(call)
           : strcmp(program, "convolution") == 0 ? check_convolution(call)
                                                 : KILN_OK;
}
