/* The end of a span: it is settled, and kept for use again. */
#ifndef KILN_CUDA_SPAN_H
#define KILN_CUDA_SPAN_H

#include "src/cuda/timeline.h"

/* For a span whose work is known to be over, and with it all that went before. The stream may be
 * freed. */
void span_settle(struct timeline *timeline, struct span *span);
void span_release(struct timeline *timeline, struct span *span);

/* Frees a stream that the application has destroyed, if its spans are settled. */
void cuda_stream_free_if_over(struct timeline *timeline, struct cuda_stream *stream);

/* Frees the retired buffers that no op can reach. */
void buffers_reclaim(struct timeline *timeline);

#endif
