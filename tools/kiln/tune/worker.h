/* A forked process that does one task at a time, so that a crash or a hang costs only that task.
 * It ends, with the compilers that it has started, as soon as its parent stops it or dies. */
#ifndef KILN_TOOLS_KILN_TUNE_WORKER_H
#define KILN_TOOLS_KILN_TUNE_WORKER_H

#include <kiln.h>
#include <sys/types.h>

/* Zeroed, it does not run. */
struct worker {
    pid_t id;
    int socket; /* poll this for the answer */
    int log;    /* a file that holds its standard error */
};

/* What runs in the child. Tasks and answers are plain bytes. */
struct worker_role {
    void (*begin)(void *context); /* before the first task is awaited */
    void (*serve)(void *context, const void *task, void *answer); /* the answer starts zeroed */
    void *context;
    size_t task_bytes, answer_bytes;
};

kiln_status worker_start(struct worker *worker, const struct worker_role *role);

/* If the worker has died, the next worker_receive() says so. */
void worker_send(const struct worker *worker, const void *task, size_t bytes);

/* Waits for the answer. If the worker has ended instead, it is stopped, and that is
 * KILN_ERR_TIMEOUT where it ran out of time, KILN_ERR_KERNEL where it crashed, and KILN_ERR_DEVICE
 * where it was killed from outside. */
kiln_status worker_receive(struct worker *worker, void *answer, size_t bytes);

/* Tells it to end, so that many can do so at once; and waits for that. */
void worker_dismiss(const struct worker *worker);
void worker_stop(struct worker *worker);

/* In the child: it ends unless this is called again within that time. 0 is no limit. */
void worker_allow(int64_t nanoseconds);

#endif
