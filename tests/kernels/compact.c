#include "tests/kernels/rig.h"

static const struct {
    enum type element, flag;
} cases[] = {{F32, U8}, {I64, I32}};

/* Keeps about `eighths` / 8 of the elements. */
static void check_compact(struct rig *rig, struct array input, struct array flags, uint64_t eighths,
                          uint64_t *seed)
{
    const int64_t n = input.count;
    struct array kept = array_create(input.type, n);
    kept.count = 0;
    for (int64_t i = 0; i < n; i++) {
        if (test_random(seed) % 8 < eighths) {
            array_set(flags, i, (uint64_t)1 << test_random(seed) % (8 * type_size(flags.type) - 1));
            array_set(kept, kept.count++, array_get(input, i));
        }
    }
    while (rig_next(rig)) {
        const void *in = rig_input(rig, input), *marks = rig_input(rig, flags);
        void *parts = rig_output(rig, I64, SCRATCH);
        RIG_LAUNCH(rig, "compact_parts", marks, parts, n);
        for (int alone = 0; alone < 2; alone++) {
            void *out = rig_output(rig, input.type, kept.count), *count = rig_output(rig, I64, 1);
            RIG_LAUNCH(rig, "compact", in, marks, alone ? NULL : parts, out, count, n);
            rig_expect(rig, count, ARRAY(I64, kept.count));
            rig_expect(rig, out, kept);
        }
    }
}

START_TEST(compact_keeps_the_flagged_elements_in_order)
{
    uint64_t seed = 6;
    const enum type element = cases[_i].element, flag = cases[_i].flag;
    struct rig *rig = rig_open(
        "compact",
        _i == 0 ? NULL : OPTIONS(define_type("ELEMENT", element), define_type("FLAG", flag)));
    for (int s = 0; s < SIZE_COUNT; s++) {
        const struct array input = array_random(element, size_at(s, &seed), &seed);
        for (uint64_t eighths = 0; eighths <= 8; eighths += 4)
            check_compact(rig, input, array_create(flag, input.count), eighths, &seed);
    }
    rig_run_once(rig);
    if (_i == 0)
        check_compact(rig, array_random(element, HUGE_COUNT, &seed), array_create(flag, HUGE_COUNT),
                      1, &seed);
    rig_close(rig);
}
END_TEST

START_TEST(a_wrong_scratch_raises_and_writes_nothing_out_of_bounds)
{
    const int64_t n = 8192 + 5;
    const struct array flags = array_create(U8, n);
    memset(flags.data, 1, array_bytes(flags));
    struct rig *rig = rig_open("compact", NULL);
    while (rig_next(rig)) {
        RIG_LAUNCH(rig, "compact", rig_output(rig, F32, n), rig_input(rig, flags),
                   rig_input(rig, ARRAY(I64, 8193, 5)), rig_output(rig, F32, n),
                   rig_output(rig, I64, 1), n);
        rig_expect_raise(rig, RAISED_PARTS, 0, 8193, 8192);
    }
    rig_close(rig);
}
END_TEST

TEST_GROUP(compact)
{
    tcase_add_loop_test(group, compact_keeps_the_flagged_elements_in_order, 0, COUNT_OF(cases));
    tcase_add_test(group, a_wrong_scratch_raises_and_writes_nothing_out_of_bounds);
}
