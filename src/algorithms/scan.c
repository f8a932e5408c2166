/* Prefix sums. */
#include "src/algorithms/call.h"

#include "kernels-src/calls/tiles.h"

extern const kiln_embedded library_chain, library_scan;

/* Up to so many parts, one block is done before a second launch would be. */
#define FEW_PARTS 2

static kiln_status queue_chain(struct call *call, kiln_kernel *kernel, kiln_span in, kiln_span out,
                               int64_t tiles, size_t bytes)
{
    const kiln_arg links = call_take(call, bytes);
    TRY(call_queued(call, kiln_zero(call->stream, (void *)(uintptr_t)links.bits, bytes)));
    return CALL_LAUNCH(call, kernel, kiln_grid_blocks(tiles), span_arg(in), links, span_arg(out),
                       in.count);
}

/* Blocks wait for each other here, which a CPU's threads could not afford. */
static kiln_status scan_in_one_pass(kiln_stream *stream, struct blueprint blueprint, kiln_span in,
                                    kiln_span out)
{
    const int64_t tiles = (in.count - 1) / CHAIN_TILE((int64_t)out.element_bytes) + 1;
    const size_t bytes = sizeof(uint64_t) + (size_t)tiles * 2 * out.element_bytes;
    kiln_kernel *kernel = NULL;
    struct call call;
    blueprint.program = &library_chain;
    TRY(stock_kernel(stream->device, &blueprint, &kernel));
    TRY(call_begin(&call, stream, scratch_size(bytes), NULL));
    return call_end(&call, queue_chain(&call, kernel, in, out, tiles, bytes));
}

static kiln_status queue_parts(struct call *call, kiln_kernel *first, kiln_kernel *second,
                               kiln_span in, kiln_span out)
{
    const kiln_arg parts = call_take(call, MAX_PARTS * out.element_bytes);
    const kiln_grid grid = grid_for_parts(call->stream->device, split_input(in.count, GRAIN).parts);
    TRY(CALL_LAUNCH(call, first, grid, span_arg(in), parts, in.count));
    return CALL_LAUNCH(call, second, grid, span_arg(in), parts, span_arg(out), in.count);
}

static kiln_status scan_by_parts(kiln_stream *stream, struct blueprint blueprint, kiln_span in,
                                 kiln_span out)
{
    kiln_kernel *first = NULL, *second = NULL;
    struct call call;
    TRY(stock_kernel(stream->device, &blueprint, &second));
    if (in.count <= (int64_t)FEW_PARTS * GRAIN || stream->device->engine->threads == 1)
        return KILN_LAUNCH(stream, second, kiln_grid_blocks(1), span_arg(in), NULL, span_arg(out),
                           in.count);
    blueprint.kernel = "scan_parts";
    TRY(stock_kernel(stream->device, &blueprint, &first));
    TRY(call_begin(&call, stream, MAX_PARTS * out.element_bytes, NULL));
    return call_end(&call, queue_parts(&call, first, second, in, out));
}

static kiln_status scan(kiln_stream *stream, const char *kernel, kiln_span from, kiln_span to)
{
    struct operand in = operand_of("in", from, INPUT);
    struct operand out = {.name = "out", .span = to, .role = OUTPUT, .may_be = &in};
    const char *element = NULL, *sum = NULL;
    TRY(operands_check(stream, (struct operand *[]){&in, &out, NULL}));
    TRY(operand_number(&in, &element));
    TRY(operand_sum_of(&out, &in, &sum));
    TRY(operand_same_count(&out, &in));
    if (from.count == 0)
        return KILN_OK;
    struct blueprint blueprint = {.program = &library_scan, .kernel = kernel};
    blueprint_type(&blueprint, "ELEMENT", element, "int32_t");
    blueprint_type(&blueprint, "ACCUMULATOR", sum, element);
    if (to.kind != KILN_TYPE_REAL && has_wide_blocks(stream->device))
        return scan_in_one_pass(stream, blueprint, from, to);
    return scan_by_parts(stream, blueprint, from, to);
}

kiln_status kiln_exclusive_scan(kiln_stream *stream, kiln_span in, kiln_span out)
{
    return call_report(__func__, scan(stream, "exclusive_scan", in, out));
}

kiln_status kiln_inclusive_scan(kiln_stream *stream, kiln_span in, kiln_span out)
{
    return call_report(__func__, scan(stream, "inclusive_scan", in, out));
}
