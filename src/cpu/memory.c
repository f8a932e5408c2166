#include "src/cpu/memory.h"

#include "src/cpu/buffer.h"
#include "src/cpu/wait.h"

#include <stdlib.h>

void memory_release(struct engine *engine, struct allocation *allocation)
{
    struct executor *executor = CONTAINER_OF(engine, struct executor, engine);
    struct buffer *buffer = CONTAINER_OF(allocation, struct buffer, allocation);
    executor_lock(executor);
    buffer->serial = executor->serial;
    executor->bytes_live -= allocation->bytes;
    STAILQ_INSERT_TAIL(&executor->retired, buffer, link);
    buffers_reclaim_retired(executor);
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
    const bool obtained = buffer_obtain(buffer);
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
        buffers_reclaim_retired(executor);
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
