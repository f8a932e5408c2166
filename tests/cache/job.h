/* Runs of a small program, each in a process of its own, and a look at the cache that they leave.
 */
#ifndef KILN_TESTS_CACHE_JOB_H
#define KILN_TESTS_CACHE_JOB_H

#include "cache/disk_cache.h"
#include "cache/journal.h"
#include "tests/support/rig.h"

/* A kernel that puts `expression` + p into out[0], and its tier into out[1]. */
#define SOURCE_OF(expression)                                                                      \
    "KILN_PARAMS(KILN_SCALAR(int, p, 0))\n" KERNEL_OF(                                             \
        "(" expression ") + KILN_PARAM(p); out[1] = KILN_ON_NATIVE")

#define NO_COMPILER "cc=./none"

struct job {
    const char *file;                  /* k.c unless given */
    const char *const *options;        /* the device's */
    const char *const *source_options; /* the program's */
    int p, further_variants;           /* p, p + 1... in turn */
    bool builds;                       /* waits for each native build before it launches */
    bool idles;                        /* launches nothing, so that no build is earned by time */
    bool leaves_open;                  /* exits without kiln_device_close() */
    uid_t user;                        /* 0 stays who it is */
    void (*prepare)(void);             /* runs first, in the job's process */
};

/* All that a job saw. `value` and `native` are of its last variant. */
struct result {
    pid_t process;
    kiln_status status;
    char error[1024], warning[1024];
    int64_t value, disk_hits, builds;
    bool native;
    int natives, warnings;
};

struct result *job_start(struct job job);

/* Fails the test unless the process exits in good order. */
struct result *job_finish(struct result *result);
#define JOB(...) job_finish(job_start((struct job){__VA_ARGS__}))

/* Fail the test unless the job gave that value on that tier, with no more than that many warnings.
 */
#define RAN(result, value, tier, warnings)                                                         \
    job_expect(result, value, KILN_TIER_##tier, warnings, __FILE__, __LINE__)
struct result *job_expect(struct result *result, int64_t value, kiln_tier tier, int warnings,
                          const char *file, int line);

/* Writes k.c, whose value is 42 + p. Jobs then use the folder "cache", and ./cc with `script`. */
void job_set_up(const char *script);

/* fork(), and a wait for the child's exit with status 0. */
pid_t child_start(void);
void child_finish(pid_t child);

bool exists(const char *path);

struct disk_cache cache_at(const char *folder, uint64_t limit);

/* The files that a folder's cache holds. */
struct listing {
    int entries, temporaries;
    const char *path; /* of one entry */
};
struct listing cache_list(const char *folder);

/* The journal of "cache", which must be sound. */
struct journal cache_journal(void);

#endif
