/* Random kernels must give the bits that they give as fibers. Each batch runs on libtcc, and on one
 * other tier in turn. KILN_TEST_SEEDS=FIRST,COUNT runs that many batches in place of the usual few.
 */
#include "base/common.h"
#include "tests/cuda/probe.h"
#include "tests/threads/invent.h"
#include "tests/threads/tiers.h"

enum { KERNELS = 4, BATCHES = TIER_COUNT };

static void try_batch(uint64_t state, int tier)
{
    static const int sizes[] = {256, 256, 256, 128, 64, 32, 48, 100, 1, 7, 16, 33, 1024};
    struct launch launches[KERNELS];
    struct text source = {0};
    text_add(&source, invented_prelude);
    for (int k = 0; k < KERNELS; k++) {
        const size_t start = source.length;
        launches[k].blocks = 1 + (int)(test_random(&state) % 3);
        if (tier == ON_GPU) /* which cuts KILN_FOR into other shares */
            launches[k].blocks = 1;
        launches[k].threads = sizes[test_random(&state) % COUNT_OF(sizes)];
        launches[k].n = ROWS * (1 + (int)(test_random(&state) % 200));
        launches[k].name = test_format("k%d", k);
        invent_kernel(test_random(&state), launches[k].name, tier == ON_GPU, &source);
        launches[k].text = test_format("%s", source.data + start);
        text_format(&source, "KILN_BOUNDS(k%d, %d, 0, 0)\n", k, launches[k].threads);
    }
    compare_with_fibers(&(struct batch){source.data, launches, KERNELS}, tier, state);
    text_free(&source);
}

START_TEST(every_tier_agrees_with_fibers)
{
    try_batch((uint64_t)_i, _i % TIER_COUNT == ON_TCC ? FIRST_NATIVE : _i % TIER_COUNT);
}
END_TEST

START_TEST(a_gpu_agrees_with_fibers)
{
    try_batch((uint64_t)_i, ON_GPU);
}
END_TEST

TEST_GROUP(random)
{
    int first = 0, count = BATCHES;
    test_choose_seeds(&first, &count);
    tcase_add_loop_test(group, every_tier_agrees_with_fibers, first, first + count);
}

TEST_GROUP(gpu)
{
    int first = 0, count = BATCHES;
    test_choose_seeds(&first, &count);
    if (gpu_absence())
        test_skip("a_gpu_agrees_with_fibers", gpu_absence());
    else
        tcase_add_loop_test(group, a_gpu_agrees_with_fibers, first, first + count);
}
