/* What the process that owns the device does: it runs a setting on the original inputs, compares
 * its outputs with the default's, and times it. */
#ifndef KILN_TOOLS_KILN_TUNE_STOPWATCH_H
#define KILN_TOOLS_KILN_TUNE_STOPWATCH_H

#include "tools/kiln/compare.h"
#include "tools/kiln/tune/trials.h"

enum outputs { OUTPUTS_IGNORE, OUTPUTS_KEEP, OUTPUTS_COMPARE };

struct task {
    struct setting setting;
    int64_t build_limit, launch_limit; /* in nanoseconds; 0 is none */
    enum outputs outputs;              /* of the first launch */
    double bar;                        /* the time to beat, or 0 */
    int64_t launches;                  /* how many to time, unless it is clearly slower than that */
    int64_t duration;                  /* short launches go on for this long */
};

struct answer {
    enum fate fate;
    kiln_status status;
    bool needs_restart; /* the process or its device may be damaged */
    double seconds, fastest;
    int64_t launches;
    char reason[2048];
};

struct stopwatch {
    struct space *space;
    struct tolerance tolerance;
    bool is_gpu;
    bool is_ignored[LAYOUT_MAX_ARGUMENTS + LAYOUT_MAX_PARAMETERS]; /* by the bindings' order */

    /* The rest is the child's. */
    kiln_event *start, *end;
    void *originals[LAYOUT_MAX_ARGUMENTS]; /* on a GPU, copies of the inputs; any may be null */
    bool is_zeros[LAYOUT_MAX_ARGUMENTS];   /* those need no copy, which would crowd the caches */
    char *fetched;                         /* room for the largest output */
    bool is_suspect;                       /* a failed setting may have written anywhere */
};

/* In the parent: gives each output a `result` that the children share with it. */
kiln_status stopwatch_share_results(struct stopwatch *watch);
void stopwatch_unshare_results(struct stopwatch *watch);

/* In the child, once the job has its device. */
kiln_status stopwatch_load(struct stopwatch *watch);
void stopwatch_run(struct stopwatch *watch, const struct task *task, struct answer *answer);

/* Fills in an answer from the status of a build or a launch, and the thread's last error. */
void answer_set_status(struct answer *answer, kiln_status status);

/* It sorts them. */
double median_of(double *values, size_t count);

#endif
