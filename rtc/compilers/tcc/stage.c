#include "rtc/compilers/tcc/stage.h"

#include "base/common.h"
#include "base/stack.h"
#include "rtc/guard/guard.h"

#include <pthread.h>

#define STACK_BYTES (GUARD_STACK_BYTES + MIB)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

struct job {
    kiln_status (*run)(void *context);
    void *context;
};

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

static kiln_status perform(void *context)
{
    const struct job *job = context;
    set_folding_precision();
    return job->run(job->context);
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
    static struct stack *stack;
    pthread_once(&once, watch_forks);
    take_lock();
    kiln_status status = stack ? KILN_OK : stack_create(STACK_BYTES, &stack);
    if (status == KILN_OK)
        status = stack_call(stack, false, perform, &(struct job){run, context});
    release_lock();
    return status;
}
