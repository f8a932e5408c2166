/* A job. It belongs to the caller's thread, except from submit until it is DONE, when it belongs to
 * the thread that runs steps. */
#ifndef KILN_CHAIN_JOB_H
#define KILN_CHAIN_JOB_H

#include "src/chain/failure.h"
#include "src/chain/holding.h"
#include "src/chain/timer.h"

enum phase { PHASE_FREE, PHASE_OPEN, PHASE_FLYING, PHASE_COLLECTED };

/* STUCK: the result is a timeout, and the work behind it goes on. */
enum progress { PROGRESS_DONE, PROGRESS_STUCK, PROGRESS_QUEUED, PROGRESS_RUNNING };

struct kiln_job {
    kiln_pipeline *pipeline;
    void *user;
    enum phase phase;        /* written only by the caller's thread, while no step can read it */
    uint64_t number, serial; /* in the order of beginning, for the log, and of submission */
    uint32_t events;
    bool counted; /* its events are in the timers' total */
    double lasting_scale, scale;
    size_t first_step, next_step, end_step; /* in the pipeline's order */
    kiln_step *step;                        /* null between steps */
    struct failure failure;

    /* Under the pipeline's lock. */
    enum progress progress;
    bool blocking; /* it failed, and later jobs wait for the caller's decision */

    char **instances;
    char *copies, *submitted; /* images: the host copies, and their values for a retry */
    struct holding *holdings;

    /* The latest transfer to each side outside a step, unless it has been waited for. */
    kiln_event *moved[SIDES];
    bool moving[SIDES];

    struct tally *tallies; /* by row; added to the pipeline's once the job is collected */
    struct laps laps[SIDES];
};

#endif
