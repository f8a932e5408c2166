/* What a stream remembers of its kernels' speed, and the team that this calls for. A wrong estimate
 * costs time, and changes no result. */
#ifndef KILN_CPU_ESTIMATE_H
#define KILN_CPU_ESTIMATE_H

#include "src/cpu/op.h"

#define ESTIMATES 16

/* A thread takes about this long to hand work to another and to hear back. */
#define HANDOVER_TIME 900

/* Of one kernel, on grids of about one size. */
struct estimate {
    const struct routine *routine; /* only ever compared */
    int magnitude;                 /* of the number of blocks, in bits */
    int width;                     /* how many runners it is worth */
    unsigned launches;             /* a count, for whoever times only some */
    float block_time;              /* the mean, in nanoseconds; 0 where nothing is known */
    float slowest_block_time;      /* the mean in the slowest range of the latest launch */
};

/* The estimate for an op, out of a stream's ESTIMATES. Its width is at most `cores`. */
struct estimate estimate_find(const struct estimate *table, const struct op *op, int cores);

/* The table's own, if the op is a launch that is worth one runner and no more claims than one. */
struct estimate *estimate_if_tiny(struct estimate *table, const struct op *op);

/* Learns from an op whose blocks have taken `time` in all. */
void estimate_update(struct estimate *table, const struct op *op, int64_t time,
                     float slowest_block_time, int cores);

void estimate_forget(struct estimate *table, const struct op *op);

#endif
