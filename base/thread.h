/* Threads that Kiln starts, and waiting between threads. */
#ifndef KILN_BASE_THREAD_H
#define KILN_BASE_THREAD_H

#include "base/cpus.h"

#include <kiln.h>
#include <pthread.h>

/* Starts a joinable thread that takes none of the application's asynchronous signals. It runs on
 * `cpus` or, if that is null, where the caller may. */
kiln_status thread_start(pthread_t *thread, const struct cpus *cpus, size_t stack_bytes,
                         void *(*run)(void *), void *context);

/* What is left of the caller's stack; 0 on a stack that pthreads does not know, as in a coroutine.
 */
size_t thread_stack_left(void);

/* Waits for a signal on `condition`; false if the monotonic `deadline` came first. */
bool thread_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline);

/* Takes a lock, trying for `nanoseconds` before it sleeps. */
void thread_spin_then_lock(pthread_mutex_t *lock, int64_t nanoseconds);

/* Starts to fetch a cache line that other threads have, so that it can be written. */
static inline void prefetch_to_write(const void *address)
{
#if defined(__x86_64__) /* compilers use it only if -march says that the CPU has it */
    __asm__ volatile("prefetchw %0" : : "m"(*(const char *)address));
#else
    __builtin_prefetch(address, 1);
#endif
}

/* Tells the CPU that this is a spin loop. */
static inline void thread_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

#endif
