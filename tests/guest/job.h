/* One job through most of the host API: every tier, both caches, a trace, and errors. It checks its
 * results, and uses nothing of the test framework, so that it runs in any thread or process. */
#ifndef KILN_TESTS_GUEST_JOB_H
#define KILN_TESTS_GUEST_JOB_H

#include <kiln.h>

/* The job includes this file of the working folder, and keeps its cache in JOB_CACHE. */
#define JOB_HEADER "offset.h"
#define JOB_HEADER_TEXT "#ifndef OFFSET\n#define OFFSET 5\n#endif\n"
#define JOB_CACHE "cache"

#define JOB_IN_HOOKS "JOB_IN_HOOKS" /* see hooks.c */

/* Zeroed, it runs on `cpu`. */
struct job {
    const char *device;
    bool untraced;
    bool (*may_retry)(kiln_status status); /* after a call that failed */
    void (*inspect)(void);                 /* once the code of all tiers is loaded */
    char failure[1024];                    /* the result: empty if all went right */
};

__attribute__((visibility("default"))) void job_run(struct job *job);

#endif
