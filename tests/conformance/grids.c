/* Grids, and the loops that share work among them. */
#include "tests/conformance/harness.h"

KERNEL_FILE(loops);

static void assert_visited_once(kiln_kernel *visit, kiln_grid grid, int64_t n)
{
    const size_t bytes = (size_t)(3 * n + 1) * sizeof(int32_t);
    int32_t *visits = device_zeros(bytes);
    OK(KILN_LAUNCH(stream, visit, grid, visits, n));
    const int32_t *got = download(visits, bytes);
    static const int32_t expected[] = {1, 0 + 1 + 2, 63};
    for (int64_t i = 0; i <= 3 * n; i++)
        if (got[i] != (i < 3 * n ? expected[i / n] : 0))
            ck_abort_msg("n = %jd, %jd blocks: [%jd] is %d", n, grid.blocks, i, got[i]);
    OK(kiln_free(device, visits));
}

TEST(loops_run_each_iteration_exactly_once, EVERYWHERE)
{
    static const int64_t sizes[] = {0, 1, 2, 15, 17, 255, 257, 383, 384, 897, 1021, 33001};
    static const int64_t blocks[] = {1, 2, 3, 7, 255, 256, 1000, 40009};
    kiln_kernel *visit = kernel_of(loops_file, "visit");
    for (size_t i = 0; i < COUNT(sizes); i++) {
        assert_visited_once(visit, kiln_grid_auto(), sizes[i]);
        assert_visited_once(visit, kiln_grid_items(sizes[i]), sizes[i]);
        for (size_t j = 0; j < COUNT(blocks); j++)
            assert_visited_once(visit, kiln_grid_blocks(blocks[j]), sizes[i]);
    }
}

/* A back end may take a run of empty launches for more of the same. */
TEST(long_launches_among_many_tiny_ones_run_each_block_once, EVERYWHERE)
{
    enum { N = 1500, LAUNCHES = 3000 };
    kiln_kernel *visit = kernel_of(loops_file, "visit");
    uint64_t seed = 7;
    for (int blocks = 1; blocks < 30; blocks += 6) {
        int32_t *visits = device_zeros(sizeof(int32_t[3 * N]));
        int32_t long_ones = 0;
        for (int i = 0; i < LAUNCHES; i++) {
            const bool is_long = test_random(&seed) % 100 == 0;
            long_ones += is_long;
            if (KILN_LAUNCH(stream, visit, kiln_grid_blocks(blocks), visits, is_long ? N : 0))
                ck_abort_msg("%s", kiln_last_error());
        }
        const int32_t *got = download(visits, sizeof(int32_t[N]));
        for (int i = 0; i < N; i++)
            if (got[i] != long_ones)
                ck_abort_msg("%d blocks: item %d ran %d times, not %d", blocks, i, got[i],
                             long_ones);
    }
}

TEST(huge_loops_are_cut_into_even_contiguous_runs, ON_CPU)
{
    enum { BLOCKS = 1001 };
    static const int64_t sizes[] = {INT64_MAX, INT64_MAX - 1000, (INT64_C(1) << 32) + 5};
    kiln_kernel *kernel = kernel_of(loops_file, "first_of_share");
    int64_t *firsts = device_zeros(BLOCKS * sizeof *firsts);
    for (size_t i = 0; i < COUNT(sizes); i++) {
        OK(KILN_LAUNCH(stream, kernel, kiln_grid_blocks(BLOCKS), firsts, sizes[i]));
        FAILS(kiln_stream_sync(stream), KILN_ERR_KERNEL, "first_of_share");
        const int64_t *got = download(firsts, BLOCKS * sizeof *firsts);
        ck_assert_int_eq(got[0], 0);
        for (int j = 0; j < BLOCKS; j++) {
            const int64_t excess =
                (j + 1 < BLOCKS ? got[j + 1] : sizes[i]) - got[j] - sizes[i] / BLOCKS;
            if (excess < -16 || excess > 16)
                ck_abort_msg("n = %jd: block %d has %jd too many", sizes[i], j, excess);
        }
    }
}

TEST(loops_evaluate_bounds_once_allow_continue_and_skip_negative_counts, EVERYWHERE)
{
    void *verdict = new_verdict();
    const kiln_grid alone = {.blocks = 1, .threads = 1};
    OK(KILN_LAUNCH(stream, kernel_of(loops_file, "rules"), alone, verdict, -3));
    assert_verdict(verdict);
}

/* Returns the grid that Kiln announced, having checked that it is the one that runs. */
static kiln_grid run_grid(kiln_kernel *position, kiln_grid wanted)
{
    kiln_grid actual;
    OK(kiln_kernel_grid(position, wanted, &actual));
    void *verdict = new_verdict();
    int64_t *sum = new_cell();
    OK(KILN_LAUNCH(stream, position, wanted, verdict, sum, actual.blocks, actual.threads,
                   wanted.index));
    ck_assert_int_eq(read_cell(sum), actual.blocks * (actual.blocks + 1) / 2);
    if (actual.blocks > 0)
        assert_verdict(verdict);
    return actual;
}

static kiln_kernel *position_with(const char *bounds)
{
    return specialize(load(loops_file, OPTIONS(bounds)), "position", NULL, 0);
}

TEST(the_grid_that_runs_is_the_one_given_or_bounded_or_announced, EVERYWHERE)
{
    kiln_kernel *bounded = position_with(NULL);
    ck_assert_int_eq(run_grid(bounded, kiln_grid_auto()).blocks, 7);
    ck_assert_int_eq(run_grid(bounded, kiln_grid_items(1000000)).blocks, 7);
    ck_assert_int_eq(run_grid(bounded, (kiln_grid){.blocks = 300, .index = INT32_MAX}).blocks, 300);
    ck_assert_int_eq(run_grid(bounded, kiln_grid_blocks(0)).flags, KILN_GRID_EMPTY);
    ck_assert_int_eq(run_grid(bounded, kiln_grid_items(0)).blocks, 0);
    ck_assert_int_eq(run_grid(bounded, (kiln_grid){.threads = 64}).threads, 64);
    ck_assert_int_eq(run_grid(position_with("bounds=position=0,0,11"), kiln_grid_auto()).blocks,
                     11);

    kiln_kernel *unbounded = position_with("bounds=position=0,0,0");
    ck_assert_int_eq(run_grid(unbounded, kiln_grid_items(3)).blocks, 1);
    ck_assert_int_ge(run_grid(unbounded, kiln_grid_items(INT64_MAX)).blocks, statistic("threads"));
    const int64_t chosen = run_grid(unbounded, kiln_grid_auto()).blocks;
    ck_assert_int_ge(chosen, statistic("threads"));

    /* Neither the tier nor the load moves it. */
    OK(kiln_device_set(device, backend->traits & ON_CPU ? "rtc=tcc" : "rtc=native"));
    struct gate *gate = hold(new_stream());
    ck_assert_int_eq(run_grid(unbounded, kiln_grid_auto()).blocks, chosen);
    release(gate);
}

TEST(a_grid_that_cannot_be_honoured_is_refused, ONE_MODE)
{
    const struct {
        kiln_grid grid;
        const char *part;
    } cases[] = {
        {kiln_grid_blocks(-1), "blocks"}, {kiln_grid_blocks(INT64_MAX), "blocks"},
        {kiln_grid_items(-1), "items"},   {{.threads = -1}, "threads"},
        {{.index = -1}, "index"},         {{.flags = 4}, "flags"},
        {{.reserved[4] = 1}, "reserved"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        FAILS(kiln_kernel_grid(step_kernel(), cases[i].grid, &(kiln_grid){0}), KILN_ERR_INVALID,
              cases[i].part);
        FAILS(KILN_LAUNCH(stream, step_kernel(), cases[i].grid, NULL, NULL, 0, 1), KILN_ERR_INVALID,
              cases[i].part);
    }
}
