#include "base/process.h"

#include "base/common.h"
#include "base/error.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#define LOG_LIMIT (16 * KIB)
#define GRACE_MILLISECONDS 500 /* for a compiler to remove its temporary files */

/* Held from before a pipe is made until its write end is closed, so that no fork copies that end:
 * the copy would hide the end of the child. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, process) running;
static atomic_bool exiting;

/* Every process of the group holds the pipe, so it hangs up when the last has ended. Unlike
 * waitpid(), that holds whatever the application does with SIGCHLD. */
static bool has_ended(const struct process *process, int milliseconds)
{
    struct pollfd hangup = {process->diagnostics, 0, 0};
    return TEMP_FAILURE_RETRY(poll(&hangup, 1, milliseconds)) > 0;
}

static int stop_and_reap(const struct process *process)
{
    static const int signals[] = {SIGTERM, SIGKILL};
    bool ended = has_ended(process, 0);
    for (size_t i = 0; i < COUNT_OF(signals) && !ended; i++) {
        kill(-process->id, signals[i]);
        ended = has_ended(process, GRACE_MILLISECONDS);
    }
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(process->id, &status, ended ? 0 : WNOHANG));
    return status;
}

static void before_fork(void)
{
    pthread_mutex_lock(&lock);
}

static void after_fork_in_parent(void)
{
    pthread_mutex_unlock(&lock);
}

static void after_fork_in_child(void)
{
    LIST_INIT(&running); /* they are the parent's */
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

__attribute__((destructor)) void process_stop_all(void)
{
    pthread_mutex_lock(&lock);
    exiting = true;
    struct process *process = NULL;
    LIST_FOREACH(process, &running, link) {
        stop_and_reap(process);
    }
    pthread_mutex_unlock(&lock);
}

/* Returns an errno value. */
static int spawn(pid_t *id, char *const *argv, char *const *environment, const int standard[3])
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = 0;
    for (int i = 0; i < 3 && !error; i++)
        error = posix_spawn_file_actions_adddup2(&actions, standard[i], i);
    if (!error)
        error = posix_spawn_file_actions_addclosefrom_np(&actions, 3);

    sigset_t all;
    sigset_t none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETSIGMASK);
    if (!error)
        error = posix_spawn(id, argv[0], &actions, &attributes, argv, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static kiln_status start_locked(struct process *process, char *const *argv,
                                char *const *environment, int input, int output)
{
    int ends[2];
    if (exiting)
        return FAIL(KILN_ERR_UNAVAILABLE, "cannot run %s: the program is exiting", argv[0]);
    if (pipe2(ends, O_CLOEXEC) != 0)
        return FAIL_SYSTEM("cannot run %s: %m", argv[0]);
    ends[0] = file_keep_clear(ends[0]);
    ends[1] = file_keep_clear(ends[1]);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    *process = (struct process){.diagnostics = ends[0], .log_limit = LOG_LIMIT};
    const int error = ends[0] < 0 || ends[1] < 0 ? EMFILE
                                                 : spawn(&process->id, argv, environment,
                                                         (const int[]){input, output, ends[1]});
    close(ends[1]);
    if (error) {
        close(ends[0]);
        errno = error;
        const bool exhausted = error == ENOMEM || error == EAGAIN || error == EMFILE;
        return FAIL(exhausted ? KILN_ERR_NO_MEMORY : KILN_ERR_UNAVAILABLE, "cannot run %s: %m",
                    argv[0]);
    }
    LIST_INSERT_HEAD(&running, process, link);
    return KILN_OK;
}

kiln_status process_start(struct process *process, char *const *argv, char *const *environment,
                          int input, int output)
{
    pthread_mutex_lock(&lock);
    const kiln_status status = start_locked(process, argv, environment, input, output);
    pthread_mutex_unlock(&lock);
    return status;
}

bool process_collect(struct process *process)
{
    char bytes[4 * KIB];
    const ssize_t got = read(process->diagnostics, bytes, sizeof bytes);
    if (got > 0 && process->log.length < process->log_limit)
        text_append(&process->log, bytes, (size_t)got);
    return got == 0;
}

int process_finish(struct process *process)
{
    pthread_mutex_lock(&lock);
    const int status = exiting ? 0 : stop_and_reap(process);
    LIST_REMOVE(process, link);
    pthread_mutex_unlock(&lock);
    close(process->diagnostics);
    return status;
}

bool process_is_exiting(void)
{
    return exiting;
}
