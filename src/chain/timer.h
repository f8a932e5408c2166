/* Counting, timing and logging work. Times come from events in the streams, which are read only
 * where the job waits anyway. */
#ifndef KILN_CHAIN_TIMER_H
#define KILN_CHAIN_TIMER_H

#include "src/chain/side.h"

struct tally {
    uint64_t count, bytes;
    double seconds, cpu_seconds;
};

struct row {
    const char *kind, *name, *member; /* "kernel", a step, a kernel; the last two may be null */
    struct tally tally;
};

#define ROW_TOTAL 0

struct moment {
    int64_t wall, cpu;
};

/* Pairs of events round queued work. The first `pending` are not read yet, the others spare. */
struct laps {
    struct lap *items;
    size_t pending, count;
};

/* A launch or a transfer. */
struct work {
    size_t row, bytes;
    kiln_side side; /* whose stream it is */
    kiln_stream *stream;
};

struct moment moment_now(const kiln_pipeline *pipeline);

/* Adds the time since `*since` to the tally, and moves `*since` on. */
void tally_add_time(struct tally *tally, const kiln_pipeline *pipeline, struct moment *since);

/* These go round the call that queues the work, and count, time and log it. */
kiln_status work_begin(kiln_job *job, const struct work *work);

kiln_status work_end(kiln_job *job, const struct work *work);

/* Reads the laps, whose work must be done. */
void timers_read(kiln_job *job);

/* Empties the job's tallies, into the pipeline's if it is collected. */
void timers_flush(kiln_job *job);

void laps_destroy(struct laps *laps);

#endif
