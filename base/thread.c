#include "base/thread.h"

#include "base/clock.h"
#include "base/common.h"
#include "base/error.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

/* Wider than the arrays of most kernels, so that an overflow faults and corrupts nothing. */
#define GUARD_BYTES MIB

/* Returns an errno value. Asking for a mask makes the new thread wait for the old one. */
static int set_cpus(pthread_attr_t *attributes, const struct cpus *cpus)
{
    struct cpus own = {0};
    if (!cpus || sched_getaffinity(0, sizeof own.mask, own.mask) != 0 ||
        CPU_EQUAL_S(sizeof own.mask, own.mask, cpus->mask))
        return 0;
    return pthread_attr_setaffinity_np(attributes, sizeof cpus->mask, cpus->mask);
}

kiln_status thread_start(pthread_t *thread, const struct cpus *cpus, size_t stack_bytes,
                         void *(*run)(void *), void *context)
{
    /* Faults stay unblocked so that the application's handlers and debuggers see them, and SIGPROF
     * so that profilers do. */
    static const int kept[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT, SIGPROF};
    sigset_t blocked;
    sigset_t previous;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        sigdelset(&blocked, kept[i]);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    pthread_attr_setguardsize(&attributes, GUARD_BYTES);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    int error = set_cpus(&attributes, cpus);
    if (error == 0)
        error = pthread_create(thread, &attributes, run, context);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    if (error == 0)
        return KILN_OK;
    errno = error;
    return FAIL(KILN_ERR_NO_MEMORY, "cannot start a thread: %m");
}

struct stack {
    void *base;
    size_t bytes;
};

/* pthreads finds the first thread's stack by parsing /proc/self/maps, which takes as long as a
 * small launch. The name of the program lies at the top of that stack. */
static struct stack first_stack(void)
{
    struct rlimit limit;
    const uintptr_t top = getauxval(AT_EXECFN);
    if (gettid() != getpid() || getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur < MIB)
        return (struct stack){0};
    const size_t bytes = MIN(limit.rlim_cur, 64 * MIB) - PATH_MAX - 64 * KIB; /* the name, a page */
    return (struct stack){(void *)(top - bytes), bytes};
}

static size_t left_on(struct stack stack)
{
    const size_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack.base;
    return left < stack.bytes ? left : 0;
}

size_t thread_stack_left(void)
{
    static _Thread_local struct stack stack;
    static _Thread_local bool known;
    if (!known) {
        pthread_attr_t attributes;
        stack = first_stack();
        if (left_on(stack) == 0 && pthread_getattr_np(pthread_self(), &attributes) == 0) {
            pthread_attr_getstack(&attributes, &stack.base, &stack.bytes);
            pthread_attr_destroy(&attributes);
        }
        known = true;
    }
    return left_on(stack);
}

bool thread_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline)
{
    if (deadline == CLOCK_NEVER)
        return pthread_cond_wait(condition, lock) == 0;
    const struct timespec until = {deadline / SECOND, deadline % SECOND};
    return pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &until) != ETIMEDOUT;
}

void thread_spin_then_lock(pthread_mutex_t *lock, int64_t nanoseconds)
{
    /* Each try takes the holder's cache line away, so they come ever more rarely. */
    const int64_t give_up = clock_now() + nanoseconds;
    for (int pauses = 2; clock_now() < give_up; pauses = MIN(2 * pauses, 16)) {
        for (int i = 0; i < pauses; i++)
            thread_relax();
        if (pthread_mutex_trylock(lock) == 0)
            return;
    }
    pthread_mutex_lock(lock);
}
