#include "base/loader.h"

#include "base/clock.h"
#include "base/error.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

/* A fork in a library's constructor holds up the very load that it waits for. */
#define FORK_PATIENCE (2 * SECOND)
#define NAP_MICROSECONDS 50

/* Each side counts itself in and then looks at the other, so one of them sees the other. A mutex
 * would deadlock with a constructor that calls Kiln, and so holds the loader's lock first. */
static atomic_int loads, forks;

static void begin_load(void)
{
    for (loads++; forks > 0; loads++) {
        loads--;
        usleep(NAP_MICROSECONDS);
    }
}

static void before_fork(void)
{
    const int64_t give_up = clock_now() + FORK_PATIENCE;
    forks++;
    while (loads > 0 && clock_now() < give_up)
        usleep(NAP_MICROSECONDS);
}

static void after_fork_in_parent(void)
{
    forks--;
}

static void after_fork_in_child(void)
{
    loads = forks = 0;
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

kiln_status loader_open(const char *path, void **out)
{
    begin_load();
    errno = 0;
    *out = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    loads--;
    if (*out)
        return KILN_OK;
    const int first_cause = errno;
    const char *message = dlerror(); /* which sets errno too, if the loader has a number */
    if (first_cause == ENOMEM || errno == ENOMEM)
        return FAIL_NO_MEMORY();
    const bool passing = errno == EMFILE || errno == ENFILE;
    return FAIL(passing ? KILN_ERR_IO : KILN_ERR_UNAVAILABLE, "%s", message);
}

void loader_close(void *library)
{
    begin_load();
    dlclose(library);
    loads--;
}
