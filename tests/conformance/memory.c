/* Device memory, registered memory and copies. */
#include "tests/conformance/harness.h"

static unsigned char *random_bytes(size_t count, uint64_t seed)
{
    unsigned char *bytes = host_zeros(count);
    for (size_t i = 0; i < count; i++)
        bytes[i] = (unsigned char)(test_random(&seed) | 1);
    return bytes;
}

TEST(allocations_are_aligned_and_distinct, ONE_MODE)
{
    static const size_t sizes[] = {0, 0, 1, 63, 64, 65, 4097, (2 << 20) - 1, 2 << 20, 5000001};
    void *buffers[COUNT(sizes)];
    for (size_t i = 0; i < COUNT(sizes); i++) {
        OK(kiln_malloc(device, sizes[i], &buffers[i]));
        ck_assert_uint_eq((uintptr_t)buffers[i] % 64, 0);
        OK(kiln_copy_to_device(stream, buffers[i], random_bytes(sizes[i] + 1, i), sizes[i]));
    }
    for (size_t i = 0; i < COUNT(sizes); i++) {
        if (sizes[i] > 0)
            ck_assert(!memcmp(download(buffers[i], sizes[i]), random_bytes(sizes[i], i), sizes[i]));
        OK(kiln_free(device, buffers[i]));
    }
    OK(kiln_free(device, NULL));
}

TEST(copies_and_zeros_touch_exactly_their_range, ONE_MODE)
{
    static const size_t sizes[] = {1,      7, 4096, (256 << 10) - 1, 256 << 10, (256 << 10) + 1,
                                   3000001};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        const size_t size = sizes[i];
        const size_t total = 3 * size + 8;
        unsigned char *model = random_bytes(total, 1);
        const unsigned char *data = random_bytes(size, 2);
        unsigned char *buffer = upload(model, total);
        OK(kiln_copy_to_device(stream, buffer + 1, data, size));
        OK(kiln_copy_on_device(stream, buffer + size + 3, buffer + 1, size));
        OK(kiln_zero(stream, buffer + 2 * size + 5, size));
        memcpy(model + 1, data, size);
        memcpy(model + size + 3, data, size);
        memset(model + 2 * size + 5, 0, size);
        ck_assert_msg(!memcmp(download(buffer, total), model, total), "for %zu bytes", size);
    }
}

/* TSan cannot see that a gate orders this before a copy: the gate's kernel is not instrumented. */
__attribute__((no_sanitize("thread"), noinline)) static int64_t peek(const volatile int64_t *cell)
{
    return *cell;
}

TEST(a_copy_reads_and_writes_host_memory_when_it_runs, ASYNCHRONOUS)
{
    int64_t *cell = new_cell();
    int64_t *pinned = host_zeros(2 * sizeof *pinned);
    OK(kiln_host_register(device, pinned, 2 * sizeof *pinned));
    struct gate *gate = hold(stream);
    append(stream, &pinned[0], 4);
    OK(kiln_copy_to_device(stream, cell, &pinned[0], sizeof *cell));
    append(stream, cell, 2);
    OK(kiln_copy_to_host(stream, &pinned[1], cell, sizeof *cell));
    ck_assert_int_eq(peek(&pinned[1]), 0);
    release(gate);
    OK(kiln_host_unregister(device, pinned));
    ck_assert_int_eq(pinned[1], 42);
}

TEST(a_copy_out_of_bounds_is_refused_and_writes_nothing, ONE_MODE)
{
    const unsigned char *data = random_bytes(100, 1);
    char *buffer = upload(data, 100);
    char *large = device_zeros(200);
    char host[200] = {0};
    FAILS(kiln_copy_to_device(stream, buffer, host, 101), KILN_ERR_INVALID, "out of bounds");
    FAILS(kiln_copy_to_device(stream, buffer + 99, host, 2), KILN_ERR_INVALID, "out of bounds");
    FAILS(kiln_copy_to_host(stream, host, buffer + 1, 100), KILN_ERR_INVALID, "out of bounds");
    FAILS(kiln_copy_on_device(stream, large, buffer, 101), KILN_ERR_INVALID, "`src`");
    FAILS(kiln_copy_on_device(stream, buffer, large, 101), KILN_ERR_INVALID, "`dst`");
    FAILS(kiln_zero(stream, buffer, 101), KILN_ERR_INVALID, "out of bounds");
    FAILS(kiln_zero(stream, buffer + 50, SIZE_MAX - 10), KILN_ERR_INVALID, "out of bounds");
    FAILS(kiln_copy_on_device(stream, buffer, buffer + 9, 10), KILN_ERR_INVALID, "overlap");
    FAILS(kiln_copy_on_device(stream, buffer + 9, buffer, 10), KILN_ERR_INVALID, "overlap");
    OK(kiln_copy_on_device(stream, buffer, buffer, 100));
    OK(kiln_zero(stream, buffer + 100, 0));
    ck_assert_mem_eq(download(buffer, 100), data, 100);
}

TEST(memory_on_the_wrong_side_is_refused, SEPARATE_MEMORY | ONE_MODE)
{
    int64_t *cell = new_cell();
    int64_t *other = new_cell();
    int64_t host[2] = {0};
    FAILS(kiln_copy_to_device(stream, host, cell, 8), KILN_ERR_INVALID, "direction");
    FAILS(kiln_copy_to_device(stream, other, cell, 8), KILN_ERR_INVALID, "direction");
    FAILS(kiln_copy_to_host(stream, cell, host, 8), KILN_ERR_INVALID, "direction");
    FAILS(kiln_copy_to_host(stream, host, host + 1, 8), KILN_ERR_INVALID, "direction");
    FAILS(kiln_copy_on_device(stream, cell, host, 8), KILN_ERR_INVALID, "direction");
    FAILS(kiln_zero(stream, host, 8), KILN_ERR_INVALID, "not device memory");
    FAILS(kiln_write_constant(stream, 0, cell, 8), KILN_ERR_INVALID, "direction");
    FAILS(KILN_LAUNCH(stream, step_kernel(), ONE_BLOCK, NULL, host, 1, 0), KILN_ERR_INVALID,
          "not registered");

    OK(kiln_free(device, other));
    FAILS(kiln_copy_to_host(stream, host, other, 8), KILN_ERR_INVALID, "freed");
    FAILS(KILN_LAUNCH(stream, step_kernel(), ONE_BLOCK, NULL, other, 1, 0), KILN_ERR_INVALID,
          "freed");
    append(stream, cell, 1);
    ck_assert_int_eq(read_cell(cell), 1);
}

TEST(a_back_end_on_host_memory_takes_any_pointer_and_finishes_each_call, HOST_MEMORY)
{
    int64_t cells[2] = {4, 9};
    append(stream, &cells[0], 2);
    ck_assert_int_eq(cells[0], 42);
    OK(kiln_copy_to_device(stream, &cells[1], &cells[0], sizeof *cells));
    ck_assert_int_eq(cells[1], 42);
    OK(kiln_copy_to_host(stream, cells, cells, sizeof cells));
    OK(kiln_zero(stream, cells, sizeof *cells));
    ck_assert_mem_eq(cells, ((int64_t[]){0, 42}), sizeof cells);
}

TEST(a_bad_free_is_refused, ONE_MODE)
{
    char *buffer = device_zeros(100);
    FAILS(kiln_free(device, buffer + 64), KILN_ERR_INVALID, "not its start");
    FAILS(kiln_free(device, host_zeros(8)), KILN_ERR_INVALID, "kiln_malloc");
    FAILS(kiln_free(device, new_gate()), KILN_ERR_INVALID, "kiln_malloc");
    FAILS(kiln_host_unregister(device, buffer), KILN_ERR_INVALID, "registered");
    OK(kiln_free(device, buffer));
    FAILS(kiln_free(device, buffer), KILN_ERR_INVALID, "already freed");
    ck_assert_int_eq(read_cell(new_cell()), 0);
}

TEST(registered_ranges_may_touch_but_not_overlap, ONE_MODE)
{
    char *host = host_zeros(96);
    OK(kiln_host_register(device, host + 32, 32));
    FAILS(kiln_host_register(device, host, 33), KILN_ERR_INVALID, "overlap");
    FAILS(kiln_host_register(device, host + 63, 8), KILN_ERR_INVALID, "overlap");
    FAILS(kiln_host_register(device, host, 96), KILN_ERR_INVALID, "overlap");
    FAILS(kiln_host_register(device, new_cell(), 8), KILN_ERR_INVALID, "device memory");
    FAILS(kiln_host_register(device, host, 0), KILN_ERR_INVALID, "size");
    FAILS(kiln_host_register(device, host, SIZE_MAX), KILN_ERR_INVALID, "size");
    OK(kiln_host_register(device, host, 32));
    OK(kiln_host_register(device, host + 64, 32));
    FAILS(kiln_host_unregister(device, host + 33), KILN_ERR_INVALID, "start");
    OK(kiln_host_unregister(device, host + 32));
    FAILS(kiln_host_unregister(device, host + 32), KILN_ERR_INVALID, "registered");
}

TEST(exhausted_memory_is_an_error_and_the_device_goes_on, ONE_MODE)
{
    void *buffer = &buffer;
    FAILS(kiln_malloc(device, (size_t)1 << 60, &buffer), KILN_ERR_NO_MEMORY, "out of memory");
    ck_assert_ptr_null(buffer);
    FAILS(kiln_malloc(device, SIZE_MAX, &buffer), KILN_ERR_NO_MEMORY, "out of memory");

    OK(kiln_device_set(device, "memory_limit=1K"));
    void *most = device_zeros(1000);
    FAILS(kiln_malloc(device, 25, &buffer), KILN_ERR_NO_MEMORY, "memory_limit");
    OK(kiln_malloc(device, 24, &buffer));
    OK(kiln_free(device, most));
    OK(kiln_malloc(device, 1000, &most));
    OK(kiln_device_set(device, "memory_limit=1"));
    FAILS(kiln_malloc(device, 1, &buffer), KILN_ERR_NO_MEMORY, "memory_limit");
    OK(kiln_device_set(device, "memory_limit=none"));
    ck_assert_int_eq(read_cell(new_cell()), 0);
}

TEST(an_allocation_at_the_limit_waits_for_freed_memory, ASYNCHRONOUS)
{
    OK(kiln_device_set(device, "memory_limit=1K"));
    void *buffer = device_zeros(1024);
    struct gate *gate = hold(stream);
    OK(kiln_zero(stream, buffer, 1024));
    OK(kiln_free(device, buffer));
    OK(kiln_device_set(device, "timeout=0.01"));
    FAILS(kiln_malloc(device, 1024, &buffer), KILN_ERR_TIMEOUT, "timeout");
    OK(kiln_device_set(device, "timeout=none"));
    release(gate);
    OK(kiln_malloc(device, 1024, &buffer));
}

TEST(a_buffer_freed_while_one_stream_uses_it_is_not_handed_to_another, ASYNCHRONOUS)
{
    static const size_t sizes[] = {8, 100000, 4 << 20};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        kiln_stream *user = new_stream();
        int64_t *freed = device_zeros(sizes[i]);
        int64_t *seen = pinned_zeros(sizeof *seen);
        struct gate *gate = hold(user);
        append(user, freed, 7);
        OK(kiln_copy_to_host(user, seen, freed, sizeof *seen));
        OK(kiln_free(device, freed));

        int64_t *fresh[8];
        for (size_t j = 0; j < COUNT(fresh); j++) {
            fresh[j] = device_zeros(sizes[i]);
            append(stream, fresh[j], 1);
        }
        OK(kiln_stream_sync(stream));
        release(gate);
        OK(kiln_stream_sync(user));
        ck_assert_int_eq(*seen, 7);
        for (size_t j = 0; j < COUNT(fresh); j++)
            ck_assert_int_eq(read_cell(fresh[j]), 1);
    }
}
