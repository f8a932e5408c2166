/* Pinned host memory. The driver pins a range once for the whole process, so the devices that
 * register the same one are counted. */
#ifndef KILN_CUDA_PINS_H
#define KILN_CUDA_PINS_H

#include "src/cuda/timeline.h"

kiln_status cuda_pin(struct engine *engine, void *start, size_t bytes);
void cuda_unpin(struct engine *engine, void *start);

#endif
