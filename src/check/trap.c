#include "src/check/trap.h"

#include "base/log.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>

/* The handler may take it: a fault comes from the thread's own access, never from under it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, trap) traps;
static bool handling;
static struct sigaction previous;

static void forget_lock(void)
{
    pthread_mutex_init(&lock, NULL);
}

static void prepare_for_fork(void)
{
    pthread_atfork(NULL, NULL, forget_lock);
}

static void describe(const struct arena *arena, uintptr_t address, char *out, size_t room)
{
    const struct buffer *buffer = arena_find(arena, address);
    snprintf(
        out, room,
        "host dereference: the host touched device memory at %p, %s%s: use kiln_copy_to_host or "
        "kiln_copy_to_device",
        (void *)address,
        buffer ? area_describe(&buffer->area, address).text : "outside all allocations",
        buffer && buffer->area.last_serial != UINT64_MAX ? ", which is freed" : "");
}

/* It is logged whatever `log` says, since the process is about to end. The fault may come from
 * within malloc, as when a device pointer is passed to free(). */
static void explain(uintptr_t address)
{
    char message[400] = "";
    const struct trap *trap = NULL;
    pthread_mutex_lock(&lock);
    LIST_FOREACH(trap, &traps, link) {
        if (arena_covers(trap->arena, address))
            describe(trap->arena, address, message, sizeof message);
    }
    pthread_mutex_unlock(&lock);
    if (*message)
        log_deliver(KILN_LOG_WARN, message);
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    const bool was_sent = info->si_code <= 0;
    if (!was_sent)
        explain((uintptr_t)info->si_addr);
    if (previous.sa_handler == SIG_IGN && was_sent)
        return;
    const bool has_handler = previous.sa_handler != SIG_DFL && previous.sa_handler != SIG_IGN;
    if (!has_handler || (unsigned)previous.sa_flags & SA_RESETHAND)
        signal(number, SIG_DFL); /* on return, the access faults again */
    if (has_handler && previous.sa_flags & SA_SIGINFO)
        previous.sa_sigaction(number, info, context);
    else if (has_handler)
        previous.sa_handler(number);
    else if (was_sent)
        raise(number);
}

void trap_set(struct trap *trap, const struct arena *arena)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_for_fork);
    pthread_mutex_lock(&lock);
    trap->arena = arena;
    LIST_INSERT_HEAD(&traps, trap, link);
    if (!handling) {
        sigaction(SIGSEGV, NULL, &previous);
        const struct sigaction action = {.sa_sigaction = on_fault,
                                         .sa_mask = previous.sa_mask,
                                         .sa_flags = SA_SIGINFO | SA_ONSTACK |
                                                     (previous.sa_flags & SA_NODEFER)};
        handling = sigaction(SIGSEGV, &action, NULL) == 0;
    }
    pthread_mutex_unlock(&lock);
}

/* A handler that the application has set meanwhile stays, and may still pass faults to this one. */
void trap_clear(struct trap *trap)
{
    if (!trap->arena)
        return;
    pthread_mutex_lock(&lock);
    LIST_REMOVE(trap, link);
    trap->arena = NULL;
    struct sigaction present;
    if (LIST_EMPTY(&traps) && sigaction(SIGSEGV, NULL, &present) == 0 &&
        present.sa_sigaction == on_fault)
        handling = sigaction(SIGSEGV, &previous, NULL) != 0;
    pthread_mutex_unlock(&lock);
}
