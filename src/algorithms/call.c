#include "src/algorithms/call.h"

#define RESULT_BYTES 8

kiln_status call_begin(struct call *call, kiln_stream *stream, size_t bytes,
                       const struct operand *result)
{
    void *start = NULL;
    TRY(scratch_take(stream, scratch_size(RESULT_BYTES) + bytes, &start));
    *call = (struct call){stream, result, (char *)start + scratch_size(RESULT_BYTES), start};
    return KILN_OK;
}

kiln_arg call_take(struct call *call, size_t bytes)
{
    const kiln_arg piece = kiln_arg_buffer(bytes > 0 ? call->free : NULL, bytes);
    call->free += scratch_size(bytes);
    return piece;
}

kiln_arg call_result(const struct call *call)
{
    const kiln_span span = call->result->span;
    return kiln_arg_buffer(call->result->is_on_host ? call->result_copy : span.data,
                           span.element_bytes);
}

kiln_status call_queued(struct call *call, kiln_status status)
{
    atomic_store_explicit(&call->stream->inner->is_amid_call, status == KILN_OK,
                          memory_order_relaxed);
    return status;
}

kiln_status call_end(struct call *call, kiln_status status)
{
    const struct operand *result = call->result;
    if (status == KILN_OK && result && result->is_on_host)
        status = kiln_copy_to_host(call->stream, result->span.data, call->result_copy,
                                   result->span.element_bytes);
    atomic_store_explicit(&call->stream->inner->is_amid_call, false, memory_order_relaxed);
    scratch_give_back(call->stream);
    return status;
}

kiln_status call_report(const char *function, kiln_status status)
{
    return status == KILN_OK ? status : FAIL(status, "%s: %s", function, kiln_last_error());
}
