/* Adding ops to a stream. */
#ifndef KILN_CUDA_STREAM_H
#define KILN_CUDA_STREAM_H

#include "src/cuda/timeline.h"

/* Waits while the stream is full, letting go of the lock meanwhile. Fails if no op may be queued.
 */
kiln_status cuda_stream_make_room(struct cuda_stream *stream);

/* The open span, opened if need be. */
kiln_status cuda_stream_need_span(struct cuda_stream *stream, struct span **out);

/* Counts an op into the open span, and returns its serial. */
uint64_t cuda_stream_count_op(struct cuda_stream *stream, struct span *span);

/* The handle is gone. The stream is freed, now or as its last span is settled. */
void cuda_stream_abandon(struct cuda_stream *stream);

void spans_free(struct timeline *timeline);

#endif
