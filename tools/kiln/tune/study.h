/* One search, from the default's first run to the winner. */
#ifndef KILN_TOOLS_KILN_TUNE_STUDY_H
#define KILN_TOOLS_KILN_TUNE_STUDY_H

#include "tools/kiln/tune/journal.h"
#include "tools/kiln/tune/ranking.h"

struct study {
    /* Set by the caller. The times are in nanoseconds, and `timeout` may be 0. */
    struct space space;
    struct crew crew;
    int64_t started, budget, timeout;
    int64_t launches; /* that a setting gets at first, unless it is clearly slower */

    struct trials trials;
    struct ranking ranking;
    struct tuning_journal journal;
    struct key source;
    const char *stage; /* for the line of progress */
    double best;       /* the fastest time so far */
    int64_t next_line;
};

/* The space has been planned. On success `ranking` is filled in, also after an interruption, and
 * each output's `result` holds the winner's if --save or --print wants it. */
kiln_status study_run(struct study *study);

/* Leaves no process and no build. The journal stays unless the search is finished. */
void study_end(struct study *study, bool is_finished);

#endif
