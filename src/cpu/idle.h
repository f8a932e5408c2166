/* What a worker does while it has no op to lead: it spins and helps, or naps, or sleeps. */
#ifndef KILN_CPU_IDLE_H
#define KILN_CPU_IDLE_H

#include "src/cpu/executor.h"

/* Why a worker looks for an op to lead. */
enum idle_end {
    IDLE_BUSY,    /* it has just left another */
    IDLE_WOKEN,   /* it was asked for */
    IDLE_OFFERED, /* it watches, and an op has been on offer for a while */
    IDLE_STALLED, /* it watches, and no block has been claimed for a whole nap */
    IDLE_TIRED    /* it has spun for long enough, or must give up its core */
};

/* What a worker remembers while it watches. Start from a zeroed one. */
struct watch {
    int64_t pause;        /* between two looks */
    uint64_t passed_over; /* an offer that it has already been to the lock for */
    uint64_t activity;    /* the executor's, when it last went to sleep */
};

/* Idles, letting go of the lock meanwhile. `reason` is that of the look that found nothing. */
enum idle_end idle(struct executor *executor, int index, enum idle_end reason, struct watch *watch);

/* For a worker whose alarm has gone off. It may let go of the lock. */
enum idle_end idle_wake_up(struct executor *executor, int index);

#endif
