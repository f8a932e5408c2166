/* Child processes: started with no shell and no inherited descriptor, and never left running when
 * the application exits. One thread at a time may use a process. */
#ifndef KILN_BASE_PROCESS_H
#define KILN_BASE_PROCESS_H

#include "base/text.h"

#include <sys/queue.h>
#include <sys/types.h>

struct process {
    pid_t id;         /* it leads a process group, so that its own children end with it */
    int diagnostics;  /* its standard error: poll this, then call process_collect() */
    struct text log;  /* the start of what it wrote there */
    size_t log_limit; /* may be raised once it has started */
    LIST_ENTRY(process) link;
};

/* `argv[0]` is a path. `input` and `output`, which are above 2, become its standard input and
 * output. */
kiln_status process_start(struct process *process, char *const *argv, char *const *environment,
                          int input, int output);

/* Reads what is pending, without blocking. True once the process and its children have ended. */
bool process_collect(struct process *process);

/* Ends the process if it still runs, and reaps it. Returns its wait status, or 0 where that cannot
 * be known, as when the application ignores SIGCHLD. The caller frees `log`. */
int process_finish(struct process *process);

/* Ends them all, and lets no more start. The application's exit does this too. */
void process_stop_all(void);

/* True once the application's exit has stopped the children, whose failure is then no news. */
bool process_is_exiting(void);

#endif
