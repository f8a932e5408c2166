/* Queueing one call's launches: its kernels, its scratch, and a result for the host. */
#ifndef KILN_ALGORITHMS_CALL_H
#define KILN_ALGORITHMS_CALL_H

#include "base/common.h"
#include "kernels-src/parts.h"
#include "src/algorithms/span.h"
#include "src/device/device.h"

struct call {
    kiln_stream *stream;
    const struct operand *result; /* or null */
    char *free, *result_copy;     /* in the scratch */
};

/* Each piece of a call's scratch takes this much of it. */
static inline size_t scratch_size(size_t bytes)
{
    return roundup(bytes, (size_t)256);
}

/* Takes the stream's scratch until call_end(), with room for pieces of `bytes` in all. */
kiln_status call_begin(struct call *call, kiln_stream *stream, size_t bytes,
                       const struct operand *result);

/* The next piece, which holds rubbish. */
kiln_arg call_take(struct call *call, size_t bytes);

/* Where a kernel is to write the result. */
kiln_arg call_result(const struct call *call);

/* Each op's status goes through this, which sees to it that the next finds room in the stream. */
kiln_status call_queued(struct call *call, kiln_status status);

#define CALL_LAUNCH(call, ...) call_queued(call, KILN_LAUNCH((call)->stream, __VA_ARGS__))

/* `status` is that of the launches. Brings the result to the host if need be. */
kiln_status call_end(struct call *call, kiln_status status);

/* Returns `status`, and puts the public function's name before its message. */
kiln_status call_report(const char *function, kiln_status status);

/* For a kernel that shares out so many parts. Where a CPU's thread has only a few, it is done
 * before another could take one over, and more blocks would only cost time. */
static inline kiln_grid grid_for_parts(const kiln_device *device, int64_t parts)
{
    const int64_t threads = device->engine->threads;
    if (device->rtc.target.processor == PROCESSOR_GPU || parts > 32 * threads)
        return kiln_grid_items(parts * GRAIN);
    return kiln_grid_blocks(MIN(parts, 2 * threads));
}

/* Whether a block's threads run side by side. On a CPU one thread a block is faster, but a checking
 * device runs what a GPU would. */
static inline bool has_wide_blocks(const kiln_device *device)
{
    return device->rtc.target.processor == PROCESSOR_GPU || device->rtc.target.checked;
}

#endif
