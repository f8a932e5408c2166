#include "rtc/jit/promise.h"

#include "base/loader.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static atomic_int open_promises;

static void wait_at_exit(void)
{
    const int64_t give_up = clock_now() + PROMISE_PATIENCE;
    while (open_promises > 0 && clock_now() < give_up) {
        usleep(1000);
        loader_assist();
    }
}

static void forget_in_child(void)
{
    open_promises = 0;
}

/* Not a destructor: this must run while the builders' compilers and the loader still work. */
static void install_hooks(void)
{
    atexit(wait_at_exit);
    pthread_atfork(NULL, NULL, forget_in_child);
}

void promise_make(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_hooks);
    open_promises++;
}

void promise_end(void)
{
    open_promises--;
}
