#include "rtc/compilers/tcc/stage.h"

#include "base/common.h"
#include "base/stack.h"

#include <pthread.h>

#define STACK_BYTES (32 * MIB)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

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
        status = stack_call(stack, false, run, context);
    release_lock();
    return status;
}
