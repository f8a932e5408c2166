/* Device memory, and the checks on every pointer that reaches a back end. */
#include "src/device/device.h"

#include <string.h>

kiln_status kiln_malloc(kiln_device *device, size_t bytes, void **out)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE_DEVICE(device);
    struct allocation *allocation = NULL;
    TRY(device->backend->allocate(device->engine, bytes, &allocation));
    void *start = allocation->start;
    pthread_mutex_lock(&device->regions.lock);
    const kiln_status status =
        regions_add(&device->regions, (struct region){(uintptr_t)start, bytes, allocation});
    pthread_mutex_unlock(&device->regions.lock);
    if (status == KILN_OK)
        *out = start;
    else
        device->backend->release(device->engine, allocation);
    return status;
}

/* A copy of the region that shares a byte with the range; its start is 0 if there is none. */
static struct region look_up(kiln_device *device, const void *pointer, size_t bytes)
{
    pthread_mutex_lock(&device->regions.lock);
    const struct region *found = regions_find(&device->regions, (uintptr_t)pointer, bytes);
    const struct region region = found ? *found : (struct region){0};
    pthread_mutex_unlock(&device->regions.lock);
    return region;
}

/* Like look_up(), and removes the region if it starts at `pointer` and is of the given kind. */
static bool take(kiln_device *device, const void *pointer, bool allocated, struct region *out)
{
    pthread_mutex_lock(&device->regions.lock);
    struct region *found = regions_find(&device->regions, (uintptr_t)pointer, 1);
    *out = found ? *found : (struct region){0};
    const bool taken = found && out->start == (uintptr_t)pointer && !out->allocation == !allocated;
    if (taken)
        regions_remove(&device->regions, found);
    pthread_mutex_unlock(&device->regions.lock);
    return taken;
}

kiln_status memory_free(kiln_device *device, void *pointer)
{
    struct region region;
    if (!pointer)
        return KILN_OK;
    if (take(device, pointer, true, &region)) {
        fills_forget(&device->fills, region.start, region.bytes);
        device->backend->release(device->engine, region.allocation);
        return KILN_OK;
    }
    if (region.allocation)
        return FAIL(KILN_ERR_INVALID,
                    "kiln_free: %p is %zu bytes into an allocation, not its start", pointer,
                    (uintptr_t)pointer - region.start);
    return FAIL(KILN_ERR_INVALID,
                "kiln_free: %p is already freed, or did not come from kiln_malloc on this device",
                pointer);
}

kiln_status kiln_free(kiln_device *device, void *pointer)
{
    REQUIRE_DEVICE(device);
    return memory_free(device, pointer);
}

void memory_release_all(kiln_device *device)
{
    pthread_mutex_lock(&device->regions.lock);
    for (struct region *region; (region = regions_any(&device->regions));) {
        if (region->allocation)
            device->backend->release(device->engine, region->allocation);
        else if (device->backend->unpin)
            device->backend->unpin(device->engine, (void *)region->start);
        regions_remove(&device->regions, region);
    }
    pthread_mutex_unlock(&device->regions.lock);
}

static bool wraps(const void *pointer, size_t bytes)
{
    return bytes > PTRDIFF_MAX || (uintptr_t)pointer > UINTPTR_MAX - bytes;
}

kiln_status kiln_host_register(kiln_device *device, void *pointer, size_t bytes)
{
    REQUIRE_DEVICE(device);
    REQUIRE(pointer);
    if (bytes == 0 || wraps(pointer, bytes))
        return FAIL(KILN_ERR_INVALID, "kiln_host_register: %zu is not a valid size", bytes);
    pthread_mutex_lock(&device->regions.lock);
    const kiln_status status =
        regions_add(&device->regions, (struct region){(uintptr_t)pointer, bytes, NULL});
    pthread_mutex_unlock(&device->regions.lock);
    if (status != KILN_OK || !device->backend->pin)
        return status;
    const kiln_status pinned = device->backend->pin(device->engine, pointer, bytes);
    if (pinned == KILN_OK)
        return KILN_OK;
    take(device, pointer, false, &(struct region){0});
    return FAIL(pinned, "kiln_host_register: %s", kiln_last_error());
}

kiln_status kiln_host_unregister(kiln_device *device, void *pointer)
{
    REQUIRE_DEVICE(device);
    REQUIRE(pointer);
    struct region region = look_up(device, pointer, 1);
    if (region.start == (uintptr_t)pointer && !region.allocation)
        TRY(device->backend->sync(device->engine, false));
    if (!take(device, pointer, false, &region))
        return FAIL(KILN_ERR_INVALID,
                    "kiln_host_unregister: %p is not the start of registered host memory", pointer);
    if (device->backend->unpin)
        device->backend->unpin(device->engine, pointer);
    return KILN_OK;
}

enum side { HOST, DEVICE };

static bool find_foreign(kiln_device *device, uintptr_t address, struct foreign_memory *out)
{
    return device->backend->find_foreign &&
           device->backend->find_foreign(device->engine, address, out);
}

/* The allocation at `pointer`, Kiln's or another library's, if a copy to or from `side` must take
 * it for device memory. Its start is 0 if there is none. */
static struct region look_up_allocation(kiln_device *device, const void *pointer, enum side side)
{
    const struct region region = look_up(device, pointer, 1);
    struct foreign_memory foreign;
    if (region.start == 0 && find_foreign(device, (uintptr_t)pointer, &foreign) &&
        (side == DEVICE ? foreign.on_device : !foreign.on_host))
        return (struct region){foreign.start, foreign.bytes, NULL};
    return region.allocation ? region : (struct region){0};
}

/* `call` and `name` say which pointer of which function this is. */
static kiln_status check_range(kiln_device *device, const char *call, const char *name,
                               const void *pointer, size_t bytes, enum side side)
{
    const bool strict = !device->backend->uses_host_memory;
    if (!pointer)
        return FAIL(KILN_ERR_INVALID, "%s: `%s` is null", call, name);
    const struct region region = look_up_allocation(device, pointer, side);
    if (strict && side == HOST && region.start != 0)
        return FAIL(KILN_ERR_INVALID, "%s: wrong direction: `%s` is device memory, not host memory",
                    call, name);
    if (strict && side == DEVICE && region.start == 0)
        return FAIL(KILN_ERR_INVALID,
                    "%s: `%s` (%p) is not device memory: it is host memory (the wrong direction?), "
                    "freed, out of bounds or another device's",
                    call, name, pointer);
    const size_t offset = (uintptr_t)pointer - region.start;
    if (region.start != 0 && bytes > region.bytes - offset)
        return FAIL(KILN_ERR_INVALID,
                    "%s: out of bounds: `%s` needs %zu bytes at offset %zu of an allocation of %zu",
                    call, name, bytes, offset, region.bytes);
    if (wraps(pointer, bytes))
        return FAIL(KILN_ERR_INVALID, "%s: out of bounds: %zu is not a valid size", call, bytes);
    return KILN_OK;
}

kiln_status memory_check_range(kiln_device *device, const char *call, const char *name,
                               const void *pointer, size_t bytes)
{
    return check_range(device, call, name, pointer, bytes, DEVICE);
}

/* A GPU's driver refuses a copy that starts in pinned memory and runs past its end. */
static kiln_status copy_in_pieces(kiln_stream *stream, char *dst, const char *src, bool from_host,
                                  size_t bytes)
{
    for (size_t done = 0, piece = 0; done < bytes; done += piece) {
        const char *host = (from_host ? src : dst) + done;
        const struct region region = look_up(stream->device, host, 1);
        piece = bytes - done;
        if (region.start != 0)
            piece = MIN(piece, region.start + region.bytes - (uintptr_t)host);
        TRY(stream->device->backend->copy(stream->inner, dst + done, src + done, piece));
    }
    return KILN_OK;
}

/* An op that does nothing is not queued: leaving it out changes no order. */
static kiln_status copy(kiln_stream *stream, const char *call, void *dst, enum side to,
                        const void *src, enum side from, size_t bytes)
{
    kiln_device *device = stream->device;
    if (bytes == 0)
        return KILN_OK;
    TRY(check_range(device, call, "dst", dst, bytes, to));
    TRY(check_range(device, call, "src", src, bytes, from));
    if (dst == src)
        return KILN_OK;
    if ((uintptr_t)dst - (uintptr_t)src < bytes || (uintptr_t)src - (uintptr_t)dst < bytes)
        return FAIL(KILN_ERR_INVALID, "%s: `dst` and `src` overlap", call);
    if (device->backend->pin && to != from)
        return copy_in_pieces(stream, dst, src, from == HOST, bytes);
    return device->backend->copy(stream->inner, dst, src, bytes);
}

kiln_status kiln_copy_to_device(kiln_stream *stream, void *dst, const void *src, size_t bytes)
{
    REQUIRE_HANDLE(stream);
    return copy(stream, __func__, dst, DEVICE, src, HOST, bytes);
}

kiln_status kiln_copy_to_host(kiln_stream *stream, void *dst, const void *src, size_t bytes)
{
    REQUIRE_HANDLE(stream);
    return copy(stream, __func__, dst, HOST, src, DEVICE, bytes);
}

kiln_status kiln_copy_on_device(kiln_stream *stream, void *dst, const void *src, size_t bytes)
{
    REQUIRE_HANDLE(stream);
    return copy(stream, __func__, dst, DEVICE, src, DEVICE, bytes);
}

kiln_status kiln_mark_buffer(kiln_device *device, void *pointer, size_t bytes)
{
    REQUIRE_DEVICE(device);
    if (bytes == 0 || !device->backend->mark)
        return KILN_OK;
    TRY(check_range(device, __func__, "pointer", pointer, bytes, DEVICE));
    return device->backend->mark(device->engine, pointer, bytes);
}

kiln_status kiln_zero(kiln_stream *stream, void *dst, size_t bytes)
{
    REQUIRE_HANDLE(stream);
    if (bytes == 0)
        return KILN_OK;
    TRY(check_range(stream->device, __func__, "dst", dst, bytes, DEVICE));
    return stream->device->backend->zero(stream->inner, dst, bytes);
}

kiln_status kiln_write_constant(kiln_stream *stream, size_t offset, const void *src, size_t bytes)
{
    REQUIRE_HANDLE(stream);
    kiln_device *device = stream->device;
    const size_t size = (size_t)device->options.values[OPTION_CONSTANT_SIZE].number;
    if (offset > size || bytes > size - offset)
        return FAIL(KILN_ERR_INVALID,
                    "%s: out of bounds: %zu bytes at offset %zu, where constant_size is %zu",
                    __func__, bytes, offset, size);
    if (bytes == 0)
        return KILN_OK;
    TRY(check_range(device, __func__, "src", src, bytes, HOST));
    return device->backend->write_constant(stream->inner, offset, src, bytes);
}

/* What a pointer argument may reach. */
struct home {
    uintptr_t start, end;
    bool is_written;
    bool is_allocation;
    bool may_go_on; /* more of the same array may lie past `end`, registered or mapped apart */
};

/* The buffer that `address` points into. A pointer just past the end of one is valid too: it starts
 * an empty range. Memory whose extent Kiln does not know may be any. */
static bool find_home(kiln_device *device, uintptr_t address, struct home *out)
{
    const struct region *region = regions_find(&device->regions, address, 1);
    struct foreign_memory foreign;
    region = region ? region : regions_find(&device->regions, address - 1, 1);
    if (device->backend->uses_host_memory && !(region && region->allocation))
        *out = (struct home){.end = UINTPTR_MAX};
    else if (region)
        *out = (struct home){.start = region->start,
                             .end = region->start + MAX(region->bytes, 1),
                             .is_allocation = true,
                             .may_go_on =
                                 !region->allocation || (device->backend->uses_host_memory &&
                                                         address - region->start == region->bytes)};
    else if (find_foreign(device, address, &foreign) || find_foreign(device, address - 1, &foreign))
        *out = (struct home){.start = foreign.start,
                             .end = foreign.start ? foreign.start + foreign.bytes : UINTPTR_MAX,
                             .may_go_on = true};
    else
        return false;
    return true;
}

bool memory_room_at(kiln_device *device, const void *pointer, size_t *room)
{
    struct home home = {0};
    pthread_mutex_lock(&device->regions.lock);
    const bool is_found = find_home(device, (uintptr_t)pointer, &home);
    pthread_mutex_unlock(&device->regions.lock);
    *room = home.end - (uintptr_t)pointer;
    /* What follows the host's own memory may be more of it. */
    return is_found && (*room > 0 || look_up(device, (const char *)pointer - 1, 1).allocation);
}

bool memory_is_own(kiln_device *device, const void *pointer)
{
    return look_up(device, pointer, 1).allocation;
}

static bool may_meet(const struct home *a, const struct home *b)
{
    if ((a->is_allocation && b->start == 0) || (b->is_allocation && a->start == 0))
        return false;
    return (a->is_written || b->is_written) && a->start < b->end && b->start < a->end;
}

static kiln_status check_pointers(kiln_device *device, const kiln_signature *kernel,
                                  const kiln_arg *args, bool *is_aliased, size_t *rooms)
{
    struct home homes[LAYOUT_MAX_ARGUMENTS];
    struct home *home = homes;
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        const kiln_field *field = &kernel->arguments.fields[i];
        if (field->role >= KILN_ROLE_VAL)
            continue;
        while (args->kind != KILN_ARG_POINTER && args->kind != KILN_ARG_BUFFER)
            args++;
        const kiln_arg arg = *args++;
        const uintptr_t address = (uintptr_t)arg.bits;
        const bool is_aligned = (address & (field->type->alignment - 1)) == 0;
        rooms[i] = 0;
        if (!address)
            continue;
        *home = (struct home){.start = address, .end = address + arg.bytes};
        if (!is_aligned || (arg.kind == KILN_ARG_POINTER && !find_home(device, address, home)))
            return FAIL(KILN_ERR_INVALID, "kernel `%s`: argument %zu, `%s *%s` (%p), %s",
                        kernel->name, i + 1, field->type->name, field->name, (void *)address,
                        !is_aligned
                            ? "is not aligned for its type"
                            : "is not device memory: it is freed, out of bounds, another device's, "
                              "or host memory that is not registered");
        rooms[i] = (home->may_go_on ? UINTPTR_MAX : home->end) - address;
        home->is_written = field->role != KILN_ROLE_IN;
        for (const struct home *other = homes; other < home; other++)
            *is_aliased |= may_meet(other, home);
        home++;
    }
    return KILN_OK;
}

kiln_status memory_check_arguments(kiln_device *device, const kiln_signature *kernel,
                                   const kiln_arg *args, bool *is_aliased, size_t *rooms)
{
    pthread_mutex_lock(&device->regions.lock);
    const kiln_status status = check_pointers(device, kernel, args, is_aliased, rooms);
    pthread_mutex_unlock(&device->regions.lock);
    return status;
}
