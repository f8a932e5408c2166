#include "src/cpu/buffer.h"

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

bool buffer_obtain(struct buffer *buffer)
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

void buffers_reclaim_retired(struct executor *executor)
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
