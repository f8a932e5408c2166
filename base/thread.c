#include "base/thread.h"

#include "base/clock.h"
#include "base/common.h"
#include "base/error.h"

#include <errno.h>
#include <signal.h>

/* Wider than the arrays of most kernels, so that an overflow faults and corrupts nothing. */
#define GUARD_BYTES MIB

kiln_status thread_start(pthread_t *thread, size_t stack_bytes, void *(*run)(void *), void *context)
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
    const int error = pthread_create(thread, &attributes, run, context);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    if (error == 0)
        return KILN_OK;
    errno = error;
    return FAIL(KILN_ERR_NO_MEMORY, "cannot start a thread: %m");
}

size_t thread_stack_left(void)
{
    static _Thread_local struct {
        void *base;
        size_t bytes;
        bool asked;
    } stack;
    pthread_attr_t attributes;
    if (!stack.asked && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &stack.base, &stack.bytes);
        pthread_attr_destroy(&attributes);
    }
    stack.asked = true;
    const size_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack.base;
    return left < stack.bytes ? left : 0;
}

bool thread_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline)
{
    if (deadline == CLOCK_NEVER)
        return pthread_cond_wait(condition, lock) == 0;
    const struct timespec until = {deadline / SECOND, deadline % SECOND};
    return pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &until) != ETIMEDOUT;
}
