/* Shared, private and constant memory, collectives and atomics. */
#include "tests/conformance/harness.h"
#include "tests/conformance/kernels/atomics.h"

KERNEL_FILE(atomics);
KERNEL_FILE(blocks);

TEST(each_block_has_48k_of_shared_memory_and_its_private_values, EVERYWHERE)
{
    void *verdict = new_verdict();
    OK(KILN_LAUNCH(stream, kernel_of(blocks_file, "tile"), kiln_grid_blocks(200), verdict));
    assert_verdict(verdict);
}

static void *run_large_tile(void *unused)
{
    void *verdict = new_verdict();
    kiln_kernel *kernel = kernel_of(blocks_file, "large_tile");
    OK(KILN_LAUNCH(stream, kernel, kiln_grid_blocks(5), verdict, 768 * 1024 - 1));
    assert_verdict(verdict);
    return unused;
}

TEST(a_3m_tile_compiles_and_runs_whatever_the_callers_stack, ON_CPU)
{
    pthread_join(start_thread(run_large_tile, NULL, 64 << 10), NULL);
    pthread_join(start_thread(run_large_tile, NULL, 3 << 20), NULL);
    run_large_tile(NULL);
}

TEST(collectives_work_on_every_type, EVERYWHERE)
{
    void *verdict = new_verdict();
    OK(KILN_LAUNCH(stream, kernel_of(blocks_file, "collectives"), kiln_grid_blocks(3), verdict));
    assert_verdict(verdict);
}

TEST(locals_outlive_barriers_and_warps_shuffle_and_vote, EVERYWHERE)
{
    kiln_kernel *kernel = kernel_of(blocks_file, "warps");
    for (int32_t threads = 0; threads <= 43; threads += 43) {
        void *verdict = new_verdict();
        OK(KILN_LAUNCH(stream, kernel, ((kiln_grid){.blocks = 2, .threads = threads}), verdict));
        assert_verdict(verdict);
    }
}

TEST(loops_in_two_and_three_dimensions_cover_each_cell_once, EVERYWHERE)
{
    enum { DEPTH = 3, HEIGHT = 7, WIDTH = 45, CELLS = DEPTH * HEIGHT * WIDTH };
    kiln_kernel *kernel = kernel_of(blocks_file, "volume");
    int32_t *cells = device_zeros(CELLS * sizeof *cells);
    OK(KILN_LAUNCH(stream, kernel, kiln_grid_blocks(4), cells, DEPTH, HEIGHT, WIDTH));
    OK(KILN_LAUNCH(stream, kernel, kiln_grid_blocks(4), cells, -1, -2, WIDTH));
    OK(KILN_LAUNCH(stream, kernel, kiln_grid_blocks(4), cells, 1, -2, -3));
    const int32_t *got = download(cells, CELLS * sizeof *cells);
    for (int i = 0; i < CELLS; i++)
        ck_assert_int_eq(got[i], i < HEIGHT * WIDTH ? 1 + 10 * (i / WIDTH)
                                                    : 1 + 1000 * (i / (HEIGHT * WIDTH)));
}

TEST(atomics_return_the_old_value, EVERYWHERE)
{
    void *verdict = new_verdict();
    void *targets = device_zeros(sizeof(struct targets));
    OK(KILN_LAUNCH(stream, kernel_of(atomics_file, "alone"), ONE_BLOCK, verdict, targets));
    assert_verdict(verdict);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and members */
#define START(type, name, base) start.name.least = start.name.most = (type)base + 2000;
#define ASSERT_TOTALS(type, name, base)                                                            \
    ck_assert(got->name.count == ATOMIC_ITERATIONS && got->name.swapped == ATOMIC_ITERATIONS);     \
    ck_assert(got->name.tickets == SUM && got->name.taken + got->name.slot == SUM);                \
    ck_assert(got->name.least == (type)base && got->name.bits == 0);                               \
    ck_assert(got->name.most == (type)base + (ATOMIC_ITERATIONS - 1));
/* NOLINTEND(bugprone-macro-parentheses) */

TEST(atomics_lose_no_update_under_contention, EVERYWHERE)
{
    enum { SUM = ATOMIC_ITERATIONS * (ATOMIC_ITERATIONS - 1) / 2 };
    kiln_kernel *kernel = kernel_of(atomics_file, "contend");
    struct targets start = {0};
    ATOMIC_NUMBERS(START)
    for (int round = 0; round < 4; round++) {
        void *verdict = new_verdict();
        struct targets *targets = upload(&start, sizeof start);
        const kiln_grid grid = {.blocks = 2, .threads = round % 2 ? 0 : 1};
        OK(KILN_LAUNCH(stream, kernel, grid, verdict, new_gate(), targets));
        assert_verdict(verdict);
        const struct targets *got = download(targets, sizeof start);
        ATOMIC_NUMBERS(ASSERT_TOTALS)
    }
}

static const uint8_t *constant_memory(size_t bytes)
{
    uint8_t *out = device_zeros(bytes);
    OK(KILN_LAUNCH(stream, kernel_of(blocks_file, "read_constant"), kiln_grid_auto(), out, bytes));
    return download(out, bytes);
}

TEST(constant_memory_starts_zeroed_and_takes_partial_writes, EVERYWHERE)
{
    enum { SIZE = 64 << 10 };
    static uint8_t model[SIZE];
    ck_assert(!memcmp(constant_memory(SIZE), model, SIZE));
    uint64_t seed = 1;
    struct gate *gate = hold(stream);
    for (int i = 1; i < 40; i++) {
        static uint8_t bytes[SIZE]; /* reused at once: a write takes them when it is queued */
        const size_t offset = test_random(&seed) % SIZE;
        const size_t count = (SIZE - offset) >> i % 16;
        memset(bytes, i, count);
        memset(model + offset, i, count);
        OK(kiln_write_constant(stream, offset, bytes, count));
    }
    OK(kiln_write_constant(stream, SIZE, NULL, 0));
    FAILS(kiln_write_constant(stream, SIZE - 1, model, 2), KILN_ERR_INVALID, "constant_size");
    FAILS(kiln_write_constant(stream, SIZE_MAX, model, 2), KILN_ERR_INVALID, "out of bounds");
    release(gate);
    ck_assert(!memcmp(constant_memory(SIZE), model, SIZE));
}

TEST(constant_memory_has_the_size_that_is_asked_for, ONE_MODE)
{
    enum { SIZE = 1 << 20 };
    reopen(OPTIONS("constant_size=1M"));
    uint8_t *model = host_zeros(SIZE);
    for (size_t i = 1; i < SIZE; i++)
        model[i] = (uint8_t)(i % 251);
    OK(kiln_write_constant(stream, 1, model + 1, SIZE - 1));
    ck_assert(!memcmp(constant_memory(SIZE), model, SIZE));
    reopen(OPTIONS("constant_size=0"));
    FAILS(kiln_write_constant(stream, 0, model, 1), KILN_ERR_INVALID, "constant_size");
}

TEST(the_index_picks_a_processor_whose_writes_are_ordered_like_copies, EVERYWHERE)
{
    kiln_kernel *process = kernel_of(blocks_file, "process");
    const struct {
        int64_t factor, *state;
    } processors[] = {{1, new_cell()}, {2, new_cell()}};
    OK(kiln_write_constant(stream, 0, processors, sizeof processors));
    OK(kiln_stream_sync(stream));
    struct gate *gate = hold(stream);
    const kiln_grid second = {.blocks = 1, .index = 1};
    OK(KILN_LAUNCH(stream, process, second));
    OK(kiln_write_constant(stream, sizeof *processors, &(int64_t){3}, sizeof(int64_t)));
    OK(KILN_LAUNCH(stream, process, second));
    OK(KILN_LAUNCH(stream, process, ONE_BLOCK));

    /* A launch takes no snapshot, so one that is still held sees this. */
    kiln_stream *other = new_stream();
    OK(kiln_write_constant(other, 0, &(int64_t){9}, sizeof(int64_t)));
    OK(kiln_stream_sync(other));
    release(gate);
    ck_assert_int_eq(read_cell(processors[1].state), 23);
    ck_assert_int_eq(read_cell(processors[0].state), backend->traits & ASYNCHRONOUS ? 9 : 1);
}
