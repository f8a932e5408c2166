/* Device memory. Pointers may be stored in structs, so nobody knows which ops use a buffer: a
 * freed one is kept until all the ops that were queued before the free are done. */
#include "src/cpu/executor.h"

#include <stdlib.h>
#include <sys/mman.h>

/* From this size on a buffer has a mapping of its own, and asks for huge pages. */
#define HUGE_PAGE_BYTES (2 * MIB)

/* libtcc's code reads whole words when it passes a struct by value, so up to 7 bytes past the last.
 */
#define SLACK_BYTES 8

static void *obtain(size_t bytes)
{
    void *start = NULL;
    if (bytes < HUGE_PAGE_BYTES)
        return posix_memalign(&start, CACHE_LINE, bytes + SLACK_BYTES) == 0 ? start : NULL;
    start =
        mmap(NULL, bytes + SLACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    madvise(start, bytes, MADV_HUGEPAGE);
    return start;
}

static void give_back(struct buffer *buffer)
{
    if (buffer->allocation.bytes < HUGE_PAGE_BYTES)
        free(buffer->allocation.start);
    else
        munmap(buffer->allocation.start, buffer->allocation.bytes + SLACK_BYTES);
    free(buffer);
}

void memory_reclaim(struct executor *executor)
{
    uint64_t oldest = executor->serial + 1;
    const struct stream *stream = NULL;
    TAILQ_FOREACH(stream, &executor->busy, busy_link) {
        oldest = MIN(oldest, stream->head->serial);
    }
    for (struct buffer *buffer = STAILQ_FIRST(&executor->retired);
         buffer && buffer->serial < oldest; buffer = STAILQ_FIRST(&executor->retired)) {
        STAILQ_REMOVE_HEAD(&executor->retired, link);
        executor->bytes_held -= buffer->allocation.bytes;
        executor_unlock(executor);
        give_back(buffer);
        executor_lock(executor);
    }
}

void memory_release(struct engine *engine, struct allocation *allocation)
{
    struct executor *executor = CONTAINER_OF(engine, struct executor, engine);
    struct buffer *buffer = CONTAINER_OF(allocation, struct buffer, allocation);
    executor_lock(executor);
    buffer->serial = executor->serial;
    executor->bytes_live -= allocation->bytes;
    STAILQ_INSERT_TAIL(&executor->retired, buffer, link);
    memory_reclaim(executor);
    executor_unlock(executor);
}

/* Lets go of the lock meanwhile. Leaves *start null if there is no room. */
static void try_to_obtain(struct executor *executor, size_t bytes, size_t limit, void **start)
{
    if (executor->bytes_held > limit - bytes)
        return;
    executor->bytes_held += bytes;
    executor_unlock(executor);
    *start = obtain(bytes);
    executor_lock(executor);
    if (*start)
        executor->bytes_live += bytes;
    else
        executor->bytes_held -= bytes;
}

static kiln_status obtain_locked(struct executor *executor, size_t bytes, void **start)
{
    const size_t given = (size_t)executor->engine.memory_limit;
    const size_t limit = given > 0 ? given : SIZE_MAX / 2;
    const int64_t deadline = wait_deadline(executor);
    while (bytes <= limit && executor->bytes_live <= limit - bytes) {
        try_to_obtain(executor, bytes, limit, start);
        const struct buffer *retired = STAILQ_FIRST(&executor->retired);
        if (*start)
            return KILN_OK;
        if (!retired)
            break;
        TRY(wait_for_all(executor, retired->serial, deadline));
        memory_reclaim(executor);
    }
    if (given > 0 && (bytes > limit || executor->bytes_held > limit - bytes))
        return FAIL(KILN_ERR_NO_MEMORY,
                    "cannot allocate %zu bytes: %zu are in use, and memory_limit is %zu", bytes,
                    executor->bytes_live, limit);
    return FAIL(KILN_ERR_NO_MEMORY, "cannot allocate %zu bytes: out of memory, with %zu in use",
                bytes, executor->bytes_live);
}

kiln_status memory_allocate(struct engine *engine, size_t bytes, struct allocation **out)
{
    struct executor *executor = CONTAINER_OF(engine, struct executor, engine);
    struct buffer *buffer = calloc(1, sizeof *buffer);
    if (!buffer)
        return FAIL_NO_MEMORY();
    executor_lock(executor);
    const kiln_status status = obtain_locked(executor, bytes, &buffer->allocation.start);
    executor_unlock(executor);
    buffer->allocation.bytes = bytes;
    if (status == KILN_OK)
        *out = &buffer->allocation;
    else
        free(buffer);
    return status;
}
