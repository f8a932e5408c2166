#include "tools/kiln/library.h"

#include "base/common.h"
#include "tools/kiln/value.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* As in kernels-src/parts.h and raise.h. */
#define MAX_PARTS 1024
#define GRAIN 8192
#define MAX_COUNT 0x1p40L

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

/* `cause` says why it needs that many. A kernel that has no such buffer needs none. */
static kiln_status need(struct call call, const char *name, long double least, const char *cause)
{
    const struct binding *binding = bindings_find(call.bindings, name);
    const size_t count = binding && binding->input.data ? binding->input.count : 0;
    if (!binding || (long double)count >= least || least > MAX_COUNT)
        return KILN_OK;
    return FAIL(KILN_ERR_INVALID, "`%s` has %zu element%s, and %s needs %.0Lf, for %s", name, count,
                count == 1 ? "" : "s", call.bindings->kernel, least, cause);
}

static kiln_status need_count(struct call call, const char *name, const char *count)
{
    return need(call, name, count_of(call, count), count);
}

static bool is_null(struct call call, const char *name)
{
    return !bindings_find(call.bindings, name)->input.data;
}

static bool is_first_launch(const struct bindings *bindings)
{
    return strstr(bindings->kernel, "_parts") != NULL;
}

static kiln_status check_zero(struct call call)
{
    return need_count(call, "out", "bytes");
}

static kiln_status check_sequence(struct call call)
{
    return need_count(call, "out", "n");
}

static kiln_status check_input_and_parts(struct call call)
{
    TRY(need_count(call, "in", "n"));
    if (!is_first_launch(call.bindings) && is_null(call, "parts"))
        return KILN_OK;
    return need(call, "parts", fminl(MAX_PARTS, ceill(count_of(call, "n") / GRAIN)),
                "the parts of n; 1024 are enough for any");
}

static kiln_status check_reduce(struct call call)
{
    TRY(check_input_and_parts(call));
    return need(call, "out", 1, "the result");
}

static kiln_status check_scan(struct call call)
{
    TRY(check_input_and_parts(call));
    return need_count(call, "out", "n");
}

static kiln_status check_compact(struct call call)
{
    TRY(need_count(call, "flags", "n"));
    TRY(check_input_and_parts(call));
    const struct array *flags = &bindings_find(call.bindings, "flags")->input;
    const size_t n = (size_t)fminl(count_of(call, "n"), (long double)flags->count);
    size_t flagged = 0;
    for (size_t i = 0; i < n; i++)
        flagged += element_load(flags->type, array_at(flags, i)) != 0;
    TRY(need(call, "out", (long double)flagged, "the flags that are set"));
    return need(call, "count", 1, "the result");
}

static kiln_status check_histogram(struct call call)
{
    TRY(need_count(call, "in", "n"));
    TRY(need_count(call, "counts", "bins"));
    return is_null(call, "outside") ? KILN_OK : need(call, "outside", 3, "below, above and NaN");
}

static kiln_status check_convolution(struct call call)
{
    const long double pixels = count_of(call, "rows") * count_of(call, "width");
    const long double span = 2 * count_of(call, "radius") + 1;
    const struct binding *taps = bindings_find(call.bindings, "taps");
    if (taps->text && (long double)taps->input.count != span * span)
        return FAIL(KILN_ERR_INVALID, "`taps` has %zu elements, and radius=%.0Lf takes %.0Lf",
                    taps->input.count, count_of(call, "radius"), span * span);
    TRY(need(call, "src", pixels, "rows times width"));
    return need(call, "dst", pixels, "rows times width");
}

static kiln_status check_spmv(struct call call)
{
    const long double rows = count_of(call, "rows");
    TRY(need(call, "offsets", rows > 0 ? rows + 1 : 0, "rows and one more"));
    TRY(need_count(call, "indices", "entries"));
    TRY(need_count(call, "values", "entries"));
    TRY(need_count(call, "x", "columns"));
    return need_count(call, "y", "rows");
}

kiln_status library_check_lengths(const char *program, const struct bindings *bindings,
                                  const void *defaults)
{
    static const struct {
        const char *program;
        kiln_status (*check)(struct call call);
    } checks[] = {{"zero", check_zero},
                  {"sequence", check_sequence},
                  {"reduce", check_reduce},
                  {"scan", check_scan},
                  {"compact", check_compact},
                  {"histogram", check_histogram},
                  {"convolution", check_convolution},
                  {"spmv", check_spmv}};
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        if (strcmp(checks[i].program, program) == 0)
            return checks[i].check((struct call){bindings, defaults});
    return FAIL(KILN_ERR_NOT_FOUND, "the lengths that kiln:%s needs are not known", program);
}

kiln_status library_fill_parts(const char *program, struct job *job)
{
    const struct bindings *bindings = &job->bindings;
    const struct binding *parts = bindings_find(bindings, "parts");
    if (!program || !parts || !parts->input.data || is_first_launch(bindings))
        return KILN_OK;
    const struct binding *flags = bindings_find(bindings, "flags");
    const struct binding *source = flags ? flags : bindings_find(bindings, "in");
    const struct binding *n = bindings_find(bindings, "n");
    char name[32];
    snprintf(name, sizeof name, "%s_parts",
             strcmp(program, "scan") == 0 ? program : bindings->kernel);
    kiln_kernel *first = NULL;
    TRY(kiln_specialize(job->program, name, NULL, 0, &first));
    const kiln_status status = KILN_LAUNCH(job->stream, first, kiln_grid_auto(), source->on_device,
                                           parts->on_device, value_as_arg(n->field, &n->input));
    kiln_kernel_destroy(first);
    TRY(status);
    return kiln_copy_to_host(job->stream, parts->input.data, parts->on_device, parts->input.bytes);
}
