/* The reductions. kernels-src/calls/folds.c says how their kernels are launched. */
#include "src/algorithms/call.h"

#include <string.h>

extern const kiln_embedded library_folds, library_folds_of_doubles, library_norm,
    library_norm_of_doubles;

#define PARTS_BYTES (sizeof(double) * 3 * MAX_PARTS) /* the norm's, which are the most */

/* Up to so many parts, one block is done before a second launch would be. */
#define FEW_PARTS 4

struct fold {
    struct operand x, y, out;
    struct blueprint blueprint;
};

static kiln_status queue(struct call *call, kiln_kernel *kernel, const struct fold *fold)
{
    const bool is_wide = has_wide_blocks(call->stream->device);
    const int64_t n = fold->x.span.count, parts = split_input(n, GRAIN).parts;
    const bool is_small = parts <= (is_wide ? 1 : FEW_PARTS);
    const kiln_arg x = span_arg(fold->x.span), y = span_arg(fold->y.span);
    const kiln_arg scratch = call_take(call, PARTS_BYTES);
    if (!is_small)
        TRY(CALL_LAUNCH(call, kernel, grid_for_parts(call->stream->device, parts), x, y, scratch,
                        NULL, n, 1));
    return CALL_LAUNCH(call, kernel, kiln_grid_blocks(1), x, y, scratch, call_result(call), n,
                       is_small);
}

static kiln_status run(kiln_stream *stream, const struct fold *fold)
{
    kiln_kernel *kernel = NULL;
    struct call call;
    TRY(stock_kernel(stream->device, &fold->blueprint, &kernel));
    TRY(call_begin(&call, stream, PARTS_BYTES, &fold->out));
    return call_end(&call, queue(&call, kernel, fold));
}

/* A call with one input has it as `y` too. */
static struct fold plan(const char *kernel, kiln_span in, kiln_span out)
{
    return (struct fold){.x = operand_of("in", in, INPUT),
                         .y = operand_of("in", in, INPUT),
                         .out = operand_of("out", out, RESULT),
                         .blueprint = {.kernel = kernel}};
}

static kiln_status check_input(kiln_stream *stream, struct fold *fold, const char **element)
{
    TRY(operands_check(stream, (struct operand *[]){&fold->x, &fold->y, &fold->out, NULL}));
    TRY(operand_number(&fold->x, element));
    const bool is_norm = strcmp(fold->blueprint.kernel, "norm") == 0;
    if (strcmp(*element, "double") == 0) {
        fold->blueprint.program = is_norm ? &library_norm_of_doubles : &library_folds_of_doubles;
    } else {
        fold->blueprint.program = is_norm ? &library_norm : &library_folds;
        blueprint_type(&fold->blueprint, "ELEMENT", *element, "float");
    }
    return KILN_OK;
}

static kiln_status add_up(kiln_stream *stream, struct fold fold)
{
    const char *element = NULL, *sum = NULL;
    TRY(check_input(stream, &fold, &element));
    TRY(operand_same_type(&fold.y, &fold.x));
    TRY(operand_same_count(&fold.y, &fold.x));
    TRY(operand_sum_of(&fold.out, &fold.x, &sum));
    blueprint_type(&fold.blueprint, "ACCUMULATOR", sum, element);
    return run(stream, &fold);
}

static kiln_status take_norm(kiln_stream *stream, struct fold fold)
{
    const char *element = NULL, *result = NULL;
    TRY(check_input(stream, &fold, &element));
    TRY(operand_number(&fold.out, &result));
    if (fold.out.span.kind != KILN_TYPE_REAL)
        return FAIL(KILN_ERR_INVALID, "`out` must be a float or a double, and is %s", result);
    blueprint_type(&fold.blueprint, "RESULT", result, element);
    return run(stream, &fold);
}

static kiln_status find_value(kiln_stream *stream, struct fold fold)
{
    TRY(check_input(stream, &fold, &(const char *){NULL}));
    TRY(operand_same_type(&fold.out, &fold.x));
    if (fold.x.span.count == 0)
        return FAIL(KILN_ERR_INVALID, "`in` is empty");
    return run(stream, &fold);
}

static kiln_status find_index(kiln_stream *stream, struct fold fold)
{
    TRY(check_input(stream, &fold, &(const char *){NULL}));
    TRY(operand_int64(&fold.out));
    return run(stream, &fold);
}

kiln_status kiln_sum(kiln_stream *stream, kiln_span in, kiln_span out)
{
    return call_report(__func__, add_up(stream, plan("sum", in, out)));
}

kiln_status kiln_dot(kiln_stream *stream, kiln_span x, kiln_span y, kiln_span out)
{
    struct fold fold = plan("dot", x, out);
    fold.x.name = "x";
    fold.y = operand_of("y", y, INPUT);
    return call_report(__func__, add_up(stream, fold));
}

kiln_status kiln_norm(kiln_stream *stream, kiln_span in, kiln_span out)
{
    return call_report(__func__, take_norm(stream, plan("norm", in, out)));
}

kiln_status kiln_min(kiln_stream *stream, kiln_span in, kiln_span out)
{
    return call_report(__func__, find_value(stream, plan("min", in, out)));
}

kiln_status kiln_max(kiln_stream *stream, kiln_span in, kiln_span out)
{
    return call_report(__func__, find_value(stream, plan("max", in, out)));
}

kiln_status kiln_argmin(kiln_stream *stream, kiln_span in, kiln_span out)
{
    return call_report(__func__, find_index(stream, plan("argmin", in, out)));
}

kiln_status kiln_argmax(kiln_stream *stream, kiln_span in, kiln_span out)
{
    return call_report(__func__, find_index(stream, plan("argmax", in, out)));
}
