/* Device memory. Pointers may be stored in structs, so nobody knows which ops use a buffer: a
 * freed one is kept until all the ops that were queued before the free are done. */
#include "src/cpu/executor.h"

#include "base/pages.h"

#include <stdlib.h>
#include <sys/mman.h>

/* From this size on, a buffer has a mapping of its own, in huge pages. One of 1 MiB, as a chain's
 * pool adds for a few bytes more, would take twice its size at the first touch. */
#define LARGE_BYTES (HUGE_PAGE_BYTES * 3 / 4)

/* Large buffers start at different places in a page. Else equal indices of a kernel's arrays fall
 * in one set of the cache, and the CPU takes loads from one for dependent on stores to another. */
#define COLOURS 8
#define COLOUR_BYTES ((size_t)(17 * 512))

/* libtcc's code reads whole words when it passes a struct by value, so up to 7 bytes past the last.
 */
#define SLACK_BYTES 8

static bool obtain(struct buffer *buffer)
{
    static atomic_uint colour;
    const size_t bytes = buffer->allocation.bytes + SLACK_BYTES;
    if (bytes < LARGE_BYTES)
        return posix_memalign(&buffer->allocation.start, CACHE_LINE, bytes) == 0;
    const size_t offset = colour++ % COLOURS * COLOUR_BYTES;
    /* The last huge page is used if at least half of it is needed. What alignment leaves over is
     * never touched, and so takes no memory. */
    const size_t huge = (offset + bytes + HUGE_PAGE_BYTES / 2) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    buffer->mapped_bytes = MAX(huge, offset + bytes) + HUGE_PAGE_BYTES;
    char *mapping = pages_map(buffer->mapped_bytes, 0);
    if (!mapping)
        return false;
    char *aligned = mapping + -(uintptr_t)mapping % HUGE_PAGE_BYTES;
    madvise(aligned, huge, MADV_HUGEPAGE);
    buffer->mapping = mapping;
    buffer->allocation.start = aligned + offset;
    return true;
}

static void give_back(struct buffer *buffer)
{
    if (buffer->mapping)
        pages_unmap(buffer->mapping, buffer->mapped_bytes);
    else
        free(buffer->allocation.start);
    free(buffer);
}

void memory_reclaim(struct executor *executor)
{
    uint64_t oldest = executor->serial + 1;
    const struct cpu_stream *stream = NULL;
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

/* Lets go of the lock meanwhile. */
static bool try_to_obtain(struct executor *executor, struct buffer *buffer, size_t limit)
{
    const size_t bytes = buffer->allocation.bytes;
    if (executor->bytes_held > limit - bytes)
        return false;
    executor->bytes_held += bytes;
    executor_unlock(executor);
    const bool obtained = obtain(buffer);
    executor_lock(executor);
    if (obtained)
        executor->bytes_live += bytes;
    else
        executor->bytes_held -= bytes;
    return obtained;
}

static kiln_status obtain_locked(struct executor *executor, struct buffer *buffer)
{
    const size_t bytes = buffer->allocation.bytes;
    const size_t given = (size_t)executor->engine.memory_limit;
    const size_t limit = given > 0 ? given : SIZE_MAX / 2;
    const int64_t deadline = engine_deadline(&executor->engine);
    while (bytes <= limit && executor->bytes_live <= limit - bytes) {
        if (try_to_obtain(executor, buffer, limit))
            return KILN_OK;
        const struct buffer *retired = STAILQ_FIRST(&executor->retired);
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
    buffer->allocation.bytes = bytes;
    executor_lock(executor);
    const kiln_status status = obtain_locked(executor, buffer);
    executor_unlock(executor);
    if (status == KILN_OK)
        *out = &buffer->allocation;
    else
        free(buffer);
    return status;
}
