#include "base/loader.h"

#include "base/common.h"
#include "base/error.h"
#include "base/mappings.h"
#include "base/refcount.h"
#include "base/text.h"
#include "base/thread.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <sys/stat.h>
#include <unistd.h>

/* A fork in a library's constructor holds up the very load that it waits for. */
#define FORK_PATIENCE (2 * SECOND)
#define NAP_MICROSECONDS 50
#define HELPER_STACK_BYTES (2 * MIB)

/* A delegated load. Each thread that serves it loads the file, and the first to finish answers. */
struct request {
    refcount owners;
    struct text path;
    int descriptor; /* its own, since a late server may open the path long after the answer */
    const char *const *names;
    /* Under the lock. */
    bool answered, assisted;
    struct library *library;
    struct outcome outcome;
    LIST_ENTRY(request) link;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t answer = PTHREAD_COND_INITIALIZER;
static LIST_HEAD(, request) unanswered;
static _Atomic(struct library *) to_close;
static _Thread_local bool delegates;

/* ---- Forks ---- */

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
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    answer = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    LIST_INIT(&unanswered);
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

/* ---- Calls that take the loader's lock ---- */

static void close_here(struct library *library)
{
    if (library->handle) {
        begin_load();
        dlclose(library->handle);
        loads--;
    }
    mappings_give_back(LIBRARY_MAPPINGS);
    free(library);
}

static void close_those_left(void)
{
    for (struct library *library = atomic_exchange(&to_close, NULL), *next; library;
         library = next) {
        next = library->next_to_close;
        close_here(library);
    }
}

static kiln_status report_failure(void)
{
    const int first_cause = errno;
    const char *message = dlerror(); /* which sets errno too, if the loader has a number */
    if (first_cause == ENOMEM || errno == ENOMEM)
        return FAIL_NO_MEMORY();
    const bool passing = errno == EMFILE || errno == ENFILE;
    return FAIL(passing ? KILN_ERR_IO : KILN_ERR_UNAVAILABLE, "%s", message);
}

/* Linkers put the code before the dynamic section. The map is ordered by the C library's own lock,
 * which ThreadSanitizer does not see. */
__attribute__((no_sanitize("thread"))) static void find_code(struct library *library)
{
    const struct link_map *map = NULL;
    dlinfo(library->handle, RTLD_DI_LINKMAP, &map);
    library->code = (const void *)map->l_addr;
    library->code_bytes = (uintptr_t)map->l_ld - map->l_addr;
}

static kiln_status fill(struct library *library, const char *path, const char *const *names)
{
    errno = 0;
    library->handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library->handle)
        return report_failure();
    find_code(library);
    for (size_t i = 0; names[i]; i++)
        library->symbols[i] = dlsym(library->handle, names[i]);
    return KILN_OK;
}

static kiln_status open_here(const char *path, const char *const *names, struct library **out)
{
    close_those_left();
    TRY(mappings_take(LIBRARY_MAPPINGS));
    struct library *library = calloc(1, sizeof *library);
    if (!library) {
        mappings_give_back(LIBRARY_MAPPINGS);
        return FAIL_NO_MEMORY();
    }
    begin_load();
    const kiln_status status = fill(library, path, names);
    loads--;
    if (status == KILN_OK)
        *out = library;
    else
        close_here(library);
    return status;
}

/* ---- Delegated loads ---- */

static void release(struct request *request)
{
    if (!refcount_release(&request->owners))
        return;
    if (request->descriptor >= 0)
        close(request->descriptor);
    text_free(&request->path);
    outcome_clear(&request->outcome);
    free(request);
}

static void serve(struct request *request, bool assisting)
{
    struct library *library = NULL;
    const kiln_status status = open_here(request->path.data, request->names, &library);
    pthread_mutex_lock(&lock);
    const bool first = !request->answered;
    if (first) {
        request->answered = true;
        request->assisted = assisting;
        request->library = library;
        outcome_keep(&request->outcome, status);
        LIST_REMOVE(request, link);
        pthread_cond_broadcast(&answer);
    }
    pthread_mutex_unlock(&lock);
    if (library && !first)
        close_here(library);
    release(request);
}

static void *help(void *request)
{
    serve(request, false);
    return NULL;
}

static kiln_status await_answer(struct request *request, struct library **out)
{
    pthread_t helper;
    pthread_mutex_lock(&lock);
    const kiln_status status = thread_start(&helper, NULL, HELPER_STACK_BYTES, help, request);
    if (status == KILN_OK) {
        refcount_retain(&request->owners); /* the helper's, which it releases after the lock */
        LIST_INSERT_HEAD(&unanswered, request, link);
    }
    while (status == KILN_OK && !request->answered)
        pthread_cond_wait(&answer, &lock);
    pthread_mutex_unlock(&lock);
    TRY(status);
    if (request->assisted)
        pthread_detach(helper);
    else
        pthread_join(helper, NULL);
    *out = request->library;
    return outcome_report(&request->outcome);
}

void loader_delegate(void)
{
    delegates = true;
}

void loader_assist(void)
{
    pthread_mutex_lock(&lock);
    struct request *request = LIST_FIRST(&unanswered);
    if (request)
        refcount_retain(&request->owners);
    pthread_mutex_unlock(&lock);
    const struct error_state earlier = error_set_aside();
    if (request)
        serve(request, true);
    error_restore(earlier);
    close_those_left();
}

/* ---- Opening and closing ---- */

/* dlopen() returns the earlier library for a name that it has seen, and descriptors are reused. So
 * the file's inode, which is unique while it is mapped, is spelt into the path in steps that lead
 * nowhere. The path does not say "self", which in a debugger would be the debugger. */
static kiln_status spell_path(int descriptor, struct text *path)
{
    struct stat info;
    if (descriptor < 0 || fstat(descriptor, &info) != 0)
        return FAIL_SYSTEM("cannot examine it: %m");
    char self[32];
    const ssize_t length = readlink("/proc/self", self, sizeof self);
    if (length < 0)
        return FAIL(KILN_ERR_UNAVAILABLE, "native builds need /proc: %m");
    text_format(path, "/proc/%.*s/fd/", (int)length, self);
    for (ino_t inode = info.st_ino; inode != 0; inode >>= 1)
        text_add(path, inode & 1 ? "./" : "/");
    text_format(path, "%d", descriptor);
    return text_check(path);
}

kiln_status loader_open(const char *path, int descriptor, const char *const *names,
                        struct library **out)
{
    struct request *request = malloc(sizeof *request);
    if (!request)
        return FAIL_NO_MEMORY();
    *request = (struct request){.owners = 1, .descriptor = -1, .names = names};
    if (path)
        text_add(&request->path, path);
    else if (delegates)
        descriptor = request->descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, 3);
    kiln_status status = path ? text_check(&request->path) : spell_path(descriptor, &request->path);
    if (status == KILN_OK)
        status = delegates ? await_answer(request, out) : open_here(request->path.data, names, out);
    release(request);
    return status;
}

void loader_close(struct library *library)
{
    library->next_to_close = to_close;
    while (!atomic_compare_exchange_weak(&to_close, &library->next_to_close, library)) {
    }
    if (!delegates)
        close_those_left();
}
