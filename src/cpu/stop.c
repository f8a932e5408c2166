#include "src/cpu/stop.h"

#include "base/thread.h"
#include "src/poll.h"

#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <unistd.h>
#include <unwind.h>

/* Programs seldom use it, and it does nothing by default. */
#define STOP_SIGNAL SIGURG

#define RETRY_PERIOD (250 * MICROSECOND)

struct call {
    struct op *op;
    sigjmp_buf back;
    volatile uintptr_t diverted; /* where a function would have returned to, or 0 */
};

static _Thread_local struct runner {
    struct call *volatile call;
    /* The first counts the thread's own CPU time, so that it never cuts a sleep short. */
    timer_t tick, retry;
    bool has_timers;
    volatile bool is_ticking;
} runner;

static pthread_once_t installed = PTHREAD_ONCE_INIT;
static pthread_key_t timers_key;
static struct sigaction previous; /* its address marks the signals that are Kiln's */

static bool report_stop(struct op *op, int64_t block)
{
    op->launch.grid.kiln_report(op, block, NULL, "it was stopped");
    return false;
}

bool stop_guard_call(kiln_entry_ *entry, const struct kiln_block_ *launch, const void *args,
                     int64_t first, int64_t end)
{
    struct call call;
    struct call *volatile *const current = &runner.call;
    call.op = launch->kiln_sink;
    call.diverted = 0;
    if (atomic_load_explicit(&call.op->is_stopped, memory_order_relaxed) || sigsetjmp(call.back, 0))
        return report_stop(launch->kiln_sink, first);
    *current = &call;
    entry(launch, args, first, end);
    *current = NULL;
    return true;
}

static void set_timer(timer_t timer, int64_t time)
{
    timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, time}}, NULL);
}

static uintptr_t interrupted_at(const ucontext_t *context)
{
#if defined(__x86_64__)
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    return context->uc_mcontext.pc;
#else
    (void)context;
    return 0;
#endif
}

/* For a thread that holds no lock. */
static void leave_if_stopped(struct call *call)
{
    struct polling *polling = runner.has_timers ? poll_current() : NULL;
    runner.call = NULL;
    if (polling && poll_gives_up(polling))
        call->op->is_stopped = true;
    if (call->op->is_stopped) {
        runner.is_ticking = false;
        siglongjmp(call->back, 1);
    }
    runner.call = call;
}

#ifdef __x86_64__

void stop_detour(void);
uintptr_t stop_on_detour(void);

/* It keeps the registers that hold a function's result. */
__asm__(".pushsection .text\n.globl stop_detour\n.hidden stop_detour\nstop_detour:\n"
        "push %rax\npush %rax\npush %rdx\nsub $40, %rsp\n"
        "movups %xmm0, (%rsp)\nmovups %xmm1, 16(%rsp)\n"
        "call stop_on_detour\nmov %rax, 56(%rsp)\n"
        "movups (%rsp), %xmm0\nmovups 16(%rsp), %xmm1\n"
        "add $40, %rsp\npop %rdx\npop %rax\nret\n.popsection");

__attribute__((used, force_align_arg_pointer)) uintptr_t stop_on_detour(void)
{
    struct call *call = runner.call;
    const uintptr_t address = call->diverted;
    leave_if_stopped(call);
    call->diverted = 0;
    return address;
}

static _Unwind_Reason_Code divert_frame(struct _Unwind_Context *frame, void *context)
{
    struct call *call = context;
    const uintptr_t address = _Unwind_GetIP(frame);
    if (!dispatch_holds(&call->op->launch.dispatch, address))
        return _Unwind_GetCFA(frame) < (uintptr_t)call ? _URC_NO_REASON : _URC_END_OF_STACK;
    uintptr_t *slot = (uintptr_t *)_Unwind_GetCFA(frame) - 1;
    if (*slot == address) {
        call->diverted = address;
        *slot = (uintptr_t)stop_detour;
    }
    return _URC_END_OF_STACK;
}

/* Makes the function that the kernel has called return by the detour. */
static void divert(struct call *call)
{
    runner.call = NULL; /* or the next signal would come in between */
    _Unwind_Backtrace(divert_frame, call);
    runner.call = call;
}

#else

static void divert(struct call *call)
{
    (void)call;
}

#endif

static void pass_on(int number, siginfo_t *info, void *context)
{
    if (previous.sa_flags & SA_SIGINFO)
        previous.sa_sigaction(number, info, context);
    else if (previous.sa_handler != SIG_DFL && previous.sa_handler != SIG_IGN)
        previous.sa_handler(number);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    if ((info->si_code != SI_TIMER && info->si_code != SI_QUEUE) ||
        info->si_value.sival_ptr != &previous) {
        pass_on(number, info, context);
        return;
    }
    const int error = errno;
    struct call *call = runner.call;
    const bool polls = runner.has_timers && poll_current();
    if (call && dispatch_holds(&call->op->launch.dispatch, interrupted_at(context))) {
        leave_if_stopped(call);
    } else if (call && !call->diverted && (polls || call->op->is_stopped) &&
               call->op->launch.dispatch.variant) {
        divert(call);
        if (polls && !call->diverted)
            set_timer(runner.retry, RETRY_PERIOD);
    }
    runner.is_ticking = polls;
    if (polls)
        set_timer(runner.tick, POLL_PERIOD);
    errno = error;
}

static void delete_timers(void *unused)
{
    (void)unused;
    if (runner.has_timers) {
        timer_delete(runner.tick);
        timer_delete(runner.retry);
    }
}

static void forget_timers(void)
{
    runner.has_timers = runner.is_ticking = false;
}

static void install(void)
{
    const struct sigaction action = {.sa_sigaction = on_signal,
                                     .sa_flags = SA_SIGINFO | SA_RESTART | SA_NODEFER};
    pthread_key_create(&timers_key, delete_timers);
    pthread_atfork(NULL, NULL, forget_timers);
    sigaction(STOP_SIGNAL, &action, &previous);
}

void stop_accept_signal(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, STOP_SIGNAL);
    runner.call = NULL; /* the first use of a thread's variables may allocate */
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}

void stop_nudge(pthread_t thread)
{
    pthread_once(&installed, install);
    pthread_sigqueue(thread, STOP_SIGNAL, (union sigval){.sival_ptr = &previous});
}

static bool create_timers(void)
{
    struct sigevent event = {.sigev_value.sival_ptr = &previous,
                             .sigev_signo = STOP_SIGNAL,
                             .sigev_notify = SIGEV_THREAD_ID};
    event._sigev_un._tid = gettid();
    pthread_once(&installed, install);
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &runner.tick) != 0)
        return false;
    runner.has_timers = timer_create(CLOCK_MONOTONIC, &event, &runner.retry) == 0;
    if (runner.has_timers)
        pthread_setspecific(timers_key, &runner);
    else
        timer_delete(runner.tick);
    return runner.has_timers;
}

bool stop_start_ticks(void)
{
    if (runner.is_ticking)
        return true;
    if (!runner.has_timers && !create_timers())
        return false;
    runner.is_ticking = true;
    set_timer(runner.tick, POLL_PERIOD);
    return true;
}
