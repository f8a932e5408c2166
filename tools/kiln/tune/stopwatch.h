/* What the process that owns the device does: it runs a setting on the original inputs, compares
 * its outputs with the default's, and times it. */
#ifndef KILN_TOOLS_KILN_TUNE_STOPWATCH_H
#define KILN_TOOLS_KILN_TUNE_STOPWATCH_H

#include "tools/kiln/tune/reference.h"
#include "tools/kiln/tune/trials.h"

enum outputs {
    OUTPUTS_IGNORE,
    OUTPUTS_KEEP,      /* as the reference */
    OUTPUTS_FIND_JUNK, /* to learn where the reference's junk may go */
    OUTPUTS_COMPARE
};

struct task {
    struct setting setting;
    int64_t build_limit, launch_limit; /* in nanoseconds; 0 is none */
    enum outputs outputs;              /* of the first launch */
    bool uses_junk;                    /* a launch that is compared starts from that */
    bool checks_inputs;                /* after a launch that is compared */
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
    struct reference reference;
    bool is_gpu;

    /* The rest is the child's. */
    kiln_event *start, *end;
    void *originals[LAYOUT_MAX_ARGUMENTS]; /* on a GPU, copies of the inputs; any may be null */
    bool is_zeros[LAYOUT_MAX_ARGUMENTS];   /* those need no copy, which would crowd the caches */
    bool is_suspect;                       /* a failed setting may have written anywhere */
};

/* In the child, once the job has its device. */
kiln_status stopwatch_load(struct stopwatch *watch);
void stopwatch_run(struct stopwatch *watch, const struct task *task, struct answer *answer);

/* Fills in an answer from the status of a build or a launch, and the thread's last error. */
void answer_set_status(struct answer *answer, kiln_status status);

#endif
