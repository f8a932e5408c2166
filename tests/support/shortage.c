#include "tests/support/shortage.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* These run before a sanitizer is ready. */
#define EARLY __attribute__((no_sanitize("address", "thread", "undefined")))
#define EXPORTED EARLY __attribute__((visibility("default")))

static atomic_long requests[RESOURCE_COUNT], first_refused, last_refused;
static atomic_int scarce = RESOURCE_COUNT;
static atomic_bool refused;

/* False while a thread starts: a sanitizer allocates then, and ends the process if that fails. */
static _Thread_local bool takes_part;

long shortage_requests(enum resource resource)
{
    return requests[resource];
}

void shortage_begin(enum resource resource, long granted, bool lasting)
{
    takes_part = true;
    refused = false;
    first_refused = requests[resource] + granted;
    last_refused = lasting ? LONG_MAX : first_refused;
    scarce = (int)resource;
}

bool shortage_end(void)
{
    scarce = RESOURCE_COUNT;
    return refused;
}

/* NVIDIA's libraries do not survive a failed allocation, so on a GPU only Kiln's own are failed. */
static bool is_spared(const void *caller)
{
    Dl_info place;
    return getenv("KILN_TEST_DEVICE") &&
           !(dladdr(caller, &place) && strstr(place.dli_fname, "libkiln"));
}

EARLY static bool grant(enum resource resource, const void *caller)
{
    const bool is_scarce = scarce == (int)resource;
    if (is_scarce && (!takes_part || is_spared(caller)))
        return true;
    const long request = requests[resource]++;
    if (!is_scarce || request < first_refused || request > last_refused)
        return true;
    refused = true;
    errno = ENOMEM;
    return false;
}

#define GRANT(resource) grant(resource, __builtin_return_address(0))

/* The function that this file's stands in front of: the C library's, or that of gcc's sanitizer. */
#define REAL(name)                                                                                 \
    ({                                                                                             \
        static _Atomic(__typeof__(name) *) real;                                                   \
        if (!real)                                                                                 \
            real = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);                                    \
        atomic_load(&real);                                                                        \
    })

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
EXPORTED void *malloc(size_t bytes)
{
    return GRANT(RESOURCE_HEAP) ? REAL(malloc)(bytes) : NULL;
}

EXPORTED void *calloc(size_t count, size_t bytes)
{
    return GRANT(RESOURCE_HEAP) ? REAL(calloc)(count, bytes) : NULL;
}

EXPORTED void *realloc(void *memory, size_t bytes)
{
    return GRANT(RESOURCE_HEAP) ? REAL(realloc)(memory, bytes) : NULL;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t bytes)
{
    return GRANT(RESOURCE_HEAP) ? REAL(aligned_alloc)(alignment, bytes) : NULL;
}

EXPORTED int posix_memalign(void **out, size_t alignment, size_t bytes)
{
    return GRANT(RESOURCE_HEAP) ? REAL(posix_memalign)(out, alignment, bytes) : ENOMEM;
}

/* A sanitizer has these allocate without a call of malloc(). */
EXPORTED void *reallocarray(void *memory, size_t count, size_t bytes)
{
    return GRANT(RESOURCE_HEAP) ? REAL(reallocarray)(memory, count, bytes) : NULL;
}

EXPORTED char *strdup(const char *text)
{
    return GRANT(RESOURCE_HEAP) ? REAL(strdup)(text) : NULL;
}

EXPORTED char *strndup(const char *text, size_t length)
{
    return GRANT(RESOURCE_HEAP) ? REAL(strndup)(text, length) : NULL;
}

EXPORTED void *mmap(void *start, size_t bytes, int protection, int flags, int file, off_t offset)
{
    return GRANT(RESOURCE_MAPPINGS) ? REAL(mmap)(start, bytes, protection, flags, file, offset)
                                    : MAP_FAILED;
}

struct start {
    void *(*run)(void *), *context;
};

static void *take_part(void *context)
{
    const struct start start = *(struct start *)context;
    free(context);
    takes_part = true;
    return start.run(start.context);
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*run)(void *), void *context)
{
    struct start *start = GRANT(RESOURCE_THREADS) ? REAL(malloc)(sizeof *start) : NULL;
    if (!start)
        return EAGAIN;
    *start = (struct start){run, context};
    const int error = REAL(pthread_create)(thread, attributes, take_part, start);
    if (error)
        free(start);
    return error;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
