/* Sealing spans, and waiting for them. */
#ifndef KILN_CUDA_WAIT_H
#define KILN_CUDA_WAIT_H

#include "src/cuda/timeline.h"

/* Until a sealed span is settled, and until all ops up to `serial` are. They let go of the lock
 * meanwhile. */
kiln_status timeline_await(struct timeline *timeline, struct span *span, int64_t deadline);
kiln_status timeline_await_all(struct timeline *timeline, uint64_t serial, int64_t deadline);

/* Seals every stream, so that it can be seen when the work so far is done. */
kiln_status timeline_seal(struct timeline *timeline);

/* Settles what is done, without waiting. */
kiln_status timeline_poll(struct timeline *timeline);

/* The stream's open span, or null. */
struct span *cuda_stream_open_span(const struct cuda_stream *stream);

/* Seals the open span, if there is one. */
kiln_status cuda_stream_seal(struct cuda_stream *stream, bool timed);

#endif
