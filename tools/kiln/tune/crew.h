/* The tuner's processes: several that build, and one that runs. They never work at the same time,
 * and builds pass from the ones to the other through a disk cache of the search's own. */
#ifndef KILN_TOOLS_KILN_TUNE_CREW_H
#define KILN_TOOLS_KILN_TUNE_CREW_H

#include "src/device/inspect.h"
#include "tools/kiln/tune/stopwatch.h"
#include "tools/kiln/tune/worker.h"

#define MAX_JOBS 256

/* What a search depends on of its device. */
struct device_facts {
    char name[256]; /* in a tuned file */
    struct target target;
    struct key compiler;
    int64_t threads, rtc, bake;
};

struct crew {
    struct stopwatch watch;
    struct device_facts device;
    struct words options; /* of the devices */
    struct worker runner, builders[MAX_JOBS];
    size_t jobs;
    int64_t build_limit, launch_limit; /* in nanoseconds; 0 is none */
    bool uses_junk;                    /* the default is right when it starts from that */
    struct outcome opening;            /* a child's, of its device */

    /* Called about ten times a second while the crew works. */
    void (*tick)(void *context);
    void *context;
};

/* From now on SIGINT, SIGTERM and SIGHUP only end the crew's work, and set this. */
void crew_catch_signals(void);
int crew_interruption(void);

/* Asks a child for `device`, since a process that has used a GPU cannot fork one that does. */
kiln_status crew_find_device(struct crew *crew);

/* Lets the runner open its device, which takes a while on a GPU. */
kiln_status crew_start_runner(struct crew *crew);

/* Builds the trials, and starts on none after the deadline. Each is then built, has failed, or was
 * not reached. */
kiln_status crew_build(struct crew *crew, struct trial *const *trials, size_t count,
                       int64_t deadline);

/* Runs a trial as `task` says, whose setting, limits and `uses_junk` this fills in. A failure
 * becomes the trial's. After an interruption the answer's fate is FATE_PENDING. */
kiln_status crew_run(struct crew *crew, struct trial *trial, struct task task,
                     struct answer *answer);

void crew_stop(struct crew *crew);

#endif
