/* A thread would give the same isolation as this switch of stacks, but starting and joining one
 * costs two wake-ups, and on a busy machine each of them takes longer than the compile. */
#include "rtc/compilers/tcc/stage.h"

#include "base/common.h"
#include "base/error.h"
#include "base/pages.h"
#include "rtc/guard/guard.h"

#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

#define FENCE_BYTES MIB
#define STACK_BYTES (GUARD_STACK_BYTES + MIB)

/* AddressSanitizer has to be told of a switch. These are null unless its run time is loaded. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
__attribute__((weak)) void __sanitizer_start_switch_fiber(void **, const void *, size_t);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void *, const void **, size_t *);
/* NOLINTEND(bugprone-reserved-identifier) */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The contexts are here because the caller's stack may be small. */
static struct {
    char *stack;
    ucontext_t caller, callee;
    kiln_status (*run)(void *context);
    void *context;
    kiln_status status;
} stage;

#if defined(__x86_64__)

/* libtcc folds in long double, and rounds again to store the result. With the x87 unit set to the
 * precision of double, the first rounding is the only one, unless the result is subnormal. */
static void set_folding_precision(void)
{
    const uint16_t control = 0x27f; /* all exceptions masked, 53 bits, to nearest */
    __asm__ volatile("fldcw %0" : : "m"(control));
}

bool tcc_stage_misrounded(void)
{
    const uint16_t underflow = 0x10;
    uint16_t status;
    __asm__ volatile("fnstsw %0" : "=a"(status));
    if (status & underflow)
        __asm__ volatile("fnclex");
    return status & underflow;
}

#else /* long double has either no more bits than double, or enough that two roundings are one */

static void set_folding_precision(void)
{
}

bool tcc_stage_misrounded(void)
{
    return false;
}

#endif

static void perform(void)
{
    const void *caller_stack = NULL;
    size_t caller_bytes = 0;
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(NULL, &caller_stack, &caller_bytes);

    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    set_folding_precision();
    const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (plain) {
        const locale_t previous = uselocale(plain);
        stage.status = stage.run(stage.context);
        uselocale(previous);
        freelocale(plain);
    } else {
        stage.status = FAIL_NO_MEMORY();
    }
    fesetenv(&environment);

    if (__sanitizer_start_switch_fiber)
        __sanitizer_start_switch_fiber(NULL, caller_stack, caller_bytes);
}

static kiln_status map_stack(void)
{
    char *base = mmap(NULL, FENCE_BYTES + STACK_BYTES, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (base == MAP_FAILED)
        return FAIL_NO_MEMORY();
    if (mprotect(base + FENCE_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE) != 0) {
        pages_unmap(base, FENCE_BYTES + STACK_BYTES);
        return FAIL_NO_MEMORY();
    }
    stage.stack = base + FENCE_BYTES;
    return KILN_OK;
}

static kiln_status switch_stacks(void)
{
    if (!stage.stack)
        TRY(map_stack());
    getcontext(&stage.callee);
    stage.callee.uc_stack = (stack_t){.ss_sp = stage.stack, .ss_size = STACK_BYTES};
    stage.callee.uc_link = &stage.caller;
    /* A handler may count on the thread's own stack, as those of garbage collectors do. */
    sigfillset(&stage.callee.uc_sigmask);
    sigdelset(&stage.callee.uc_sigmask, SIGSEGV);
    sigdelset(&stage.callee.uc_sigmask, SIGSYS);
    makecontext(&stage.callee, perform, 0);

    /* Not swapcontext(), at which AddressSanitizer prints a warning. */
    void *fake_stack = NULL;
    volatile bool performed = false;
    getcontext(&stage.caller);
    if (!performed) {
        performed = true;
        if (__sanitizer_start_switch_fiber)
            __sanitizer_start_switch_fiber(&fake_stack, stage.stack, STACK_BYTES);
        setcontext(&stage.callee);
    }
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(fake_stack, NULL, NULL);
    return stage.status;
}

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
    pthread_mutex_unlock(&lock);
}

static void watch_forks(void)
{
    pthread_atfork(take_lock, release_lock, release_lock);
}

kiln_status tcc_stage_run(kiln_status (*run)(void *context), void *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    take_lock();
    stage.run = run;
    stage.context = context;
    const kiln_status status = switch_stacks();
    release_lock();
    return status;
}
