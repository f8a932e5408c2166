#include "tools/kiln/tune/worker.h"

#include "base/clock.h"
#include "base/common.h"
#include "base/error.h"
#include "base/file.h"
#include "base/process.h"
#include "base/thread.h"

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SOCKET 3 /* in the child */
#define EXIT_LATE 124
#define TICK_MILLISECONDS 20
#define GRACE_MILLISECONDS 1500
#define WATCH_STACK_BYTES (256 * KIB)
#define LOG_TAIL 1024

/* Counted down by ticks, so that time for which the process was suspended does not count. */
static atomic_int_least64_t ticks_left;

void worker_allow(int64_t nanoseconds)
{
    ticks_left = nanoseconds > 0 ? nanoseconds / (TICK_MILLISECONDS * MILLISECOND) + 2 : 0;
}

static bool has_hung_up(int socket, int milliseconds)
{
    struct pollfd hangup = {socket, POLLRDHUP, 0};
    return TEMP_FAILURE_RETRY(poll(&hangup, 1, milliseconds)) > 0;
}

/* It allocates nothing, since a kernel may have damaged the heap. */
static void *watch(void *context)
{
    (void)context;
    bool is_late = false;
    while (!is_late && !has_hung_up(SOCKET, TICK_MILLISECONDS)) {
        int64_t left = ticks_left;
        is_late =
            left > 0 && atomic_compare_exchange_strong(&ticks_left, &left, left - 1) && left == 1;
    }
    process_stop_all();
    _exit(is_late ? EXIT_LATE : EXIT_SUCCESS);
}

/* In a group of its own, the terminal's Ctrl-C reaches only the parent, which winds things up. */
static bool detach(int socket, int log)
{
    const int nothing = open("/dev/null", O_RDWR);
    setpgid(0, 0);
    const bool is_done = nothing >= 0 && dup2(nothing, STDIN_FILENO) >= 0 &&
                         dup2(nothing, STDOUT_FILENO) >= 0 && dup2(log, STDERR_FILENO) >= 0 &&
                         dup2(socket, SOCKET) >= 0;
    closefrom(SOCKET + 1);
    return is_done;
}

static _Noreturn void work(const struct worker_role *role, int socket, int log)
{
    pthread_t watcher;
    void *task = malloc(role->task_bytes), *answer = malloc(role->answer_bytes);
    if (!task || !answer || !detach(socket, log) ||
        thread_start(&watcher, NULL, WATCH_STACK_BYTES, watch, NULL) != KILN_OK)
        _exit(EXIT_FAILURE);
    role->begin(role->context);
    while (TEMP_FAILURE_RETRY(recv(SOCKET, task, role->task_bytes, 0)) > 0) {
        role->serve(role->context, task, memset(answer, 0, role->answer_bytes));
        worker_allow(0);
        TEMP_FAILURE_RETRY(send(SOCKET, answer, role->answer_bytes, MSG_NOSIGNAL));
    }
    process_stop_all();
    _exit(EXIT_SUCCESS);
}

kiln_status worker_start(struct worker *worker, const struct worker_role *role)
{
    int ends[2] = {-1, -1};
    const int log = file_create_in_memory("kiln-worker");
    if (log >= 0 && socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0) {
        ends[0] = file_keep_clear(ends[0]);
        ends[1] = file_keep_clear(ends[1]);
    }
    const pid_t id = ends[0] >= 0 && ends[1] >= 0 ? fork() : -1;
    if (id == 0)
        work(role, ends[1], log);
    const kiln_status status = id > 0 ? KILN_OK : FAIL_SYSTEM("cannot start a process: %m");
    close(ends[1]);
    if (id < 0) {
        close(ends[0]);
        close(log);
    }
    *worker = (struct worker){MAX(id, 0), ends[0], log};
    return status;
}

void worker_send(const struct worker *worker, const void *task, size_t bytes)
{
    TEMP_FAILURE_RETRY(send(worker->socket, task, bytes, MSG_NOSIGNAL));
}

void worker_dismiss(const struct worker *worker)
{
    if (worker->id)
        shutdown(worker->socket, SHUT_WR);
}

/* Returns its wait status. */
static int reap(const struct worker *worker)
{
    int status = 0;
    worker_dismiss(worker);
    if (!has_hung_up(worker->socket, GRACE_MILLISECONDS))
        kill(worker->id, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(worker->id, &status, 0));
    return status;
}

static void forget(struct worker *worker)
{
    close(worker->socket);
    close(worker->log);
    *worker = (struct worker){0};
}

void worker_stop(struct worker *worker)
{
    if (!worker->id)
        return;
    reap(worker);
    forget(worker);
}

/* The last words are those of tools/kiln/crash.h, if it got that far. */
static kiln_status explain_end(int status, int log)
{
    char tail[LOG_TAIL + 1] = "";
    struct stat info = {0};
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_LATE)
        return FAIL(KILN_ERR_TIMEOUT, "it ran out of time");
    if (WIFSIGNALED(status))
        return FAIL(WTERMSIG(status) == SIGKILL ? KILN_ERR_DEVICE : KILN_ERR_KERNEL,
                    "its process ended with SIG%s", sigabbrev_np(WTERMSIG(status)));
    fstat(log, &info);
    const size_t length = (size_t)MIN(info.st_size, LOG_TAIL);
    file_read_at(log, tail, length, (size_t)info.st_size - length);
    const char *words = strstr(tail, "crashed with ");
    if (length > 0 && tail[length - 1] == '\n')
        tail[length - 1] = '\0';
    return words ? FAIL(KILN_ERR_KERNEL, "%s", words + strlen("crashed with "))
                 : FAIL(KILN_ERR_KERNEL, "its process ended with status %d%s%s",
                        WEXITSTATUS(status), *tail ? "\n" : "", tail);
}

kiln_status worker_receive(struct worker *worker, void *answer, size_t bytes)
{
    if (TEMP_FAILURE_RETRY(recv(worker->socket, answer, bytes, 0)) == (ssize_t)bytes)
        return KILN_OK;
    const kiln_status status = explain_end(reap(worker), worker->log);
    forget(worker);
    return status;
}
