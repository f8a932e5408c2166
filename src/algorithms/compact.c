/* Keeping the flagged elements. */
#include "src/algorithms/call.h"

extern const kiln_embedded library_compact;

#define PARTS_BYTES (MAX_PARTS * sizeof(int64_t))

struct compaction {
    struct operand in, flags, out, count;
    kiln_kernel *first, *second;
};

static kiln_status queue(struct call *call, const struct compaction *job)
{
    const int64_t n = job->in.span.count;
    const kiln_arg flags = span_arg(job->flags.span);
    const kiln_arg parts = call_take(call, n > GRAIN ? PARTS_BYTES : 0);
    if (n > GRAIN)
        TRY(CALL_LAUNCH(call, job->first, kiln_grid_auto(), flags, parts, n));
    return CALL_LAUNCH(call, job->second, kiln_grid_auto(), span_arg(job->in.span), flags, parts,
                       span_arg(job->out.span), call_result(call), n);
}

static kiln_status find_kernels(kiln_device *device, struct compaction *job)
{
    const size_t bytes = job->in.span.element_bytes;
    const size_t word = span_word_bytes(job->in.span, job->out.span);
    struct blueprint blueprint = {.program = &library_compact, .kernel = "compact_parts"};
    const char *flag = NULL;
    TRY(operand_number(&job->flags, &flag));
    if (job->flags.span.element_bytes > 1)
        blueprint_type(&blueprint, "FLAG", flag, "uint8_t");
    TRY(stock_kernel(device, &blueprint, &job->first));
    blueprint.kernel = "compact";
    /* The default, float, is copied bit for bit too. */
    if (word != sizeof(float) || bytes != sizeof(float)) {
        blueprint_type(&blueprint, "WORD", number_name(KILN_TYPE_UNSIGNED, word), "");
        blueprint_number(&blueprint, "WORDS", (int64_t)(bytes / word));
    }
    return stock_kernel(device, &blueprint, &job->second);
}

static kiln_status compact(kiln_stream *stream, struct compaction *job)
{
    struct call call;
    TRY(operands_check(stream,
                       (struct operand *[]){&job->in, &job->flags, &job->out, &job->count, NULL}));
    TRY(operand_same_count(&job->flags, &job->in));
    TRY(operand_same_count(&job->out, &job->in));
    TRY(operand_same_type(&job->out, &job->in));
    TRY(operand_int64(&job->count));
    TRY(find_kernels(stream->device, job));
    TRY(call_begin(&call, stream, PARTS_BYTES, &job->count));
    return call_end(&call, queue(&call, job));
}

kiln_status kiln_compact(kiln_stream *stream, kiln_span in, kiln_span flags, kiln_span out,
                         kiln_span count)
{
    struct compaction job = {.in = operand_of("in", in, INPUT),
                             .flags = operand_of("flags", flags, INPUT),
                             .out = operand_of("out", out, OUTPUT),
                             .count = operand_of("count", count, RESULT)};
    return call_report(__func__, compact(stream, &job));
}
