/* Loading a kernel's code, choosing its grid, and launching it. These take the lock themselves. */
#ifndef KILN_CUDA_LAUNCH_H
#define KILN_CUDA_LAUNCH_H

#include "src/cuda/timeline.h"

kiln_status cuda_choose_grid(struct engine *engine, int64_t items, struct launch *launch);
kiln_status cuda_launch(struct stream *base, const struct launch *launch);

#endif
