#include <math.h>

#include "tests/kernels/rig.h"

/* The reference is exact: every element is an integer once multiplied by `unit`. */
static const struct {
    enum type type;
    int64_t bins, low, high, unit;
} cases[] = {{F32, 100, -1, 2, 1024},
             {U8, 256, 0, 256, 1},
             {I32, 5, -49, 196, 1},
             {I16, 20000, -9000, 11000, 1},
             {F64, 8192, 0, 3, 4096}};

static void set_bins(struct rig *rig, int64_t bins, double low, double high)
{
    RIG_PARAMS(rig, kiln_param_int("bins", bins), kiln_param_float("low", low),
               kiln_param_float("high", high));
}

static void count(struct array counts, int64_t index)
{
    array_set(counts, index, array_get(counts, index) + 1);
}

START_TEST(histogram_counts_each_element_in_its_bin_or_outside)
{
    uint64_t seed = 7;
    const enum type type = cases[_i].type;
    const int64_t bins = cases[_i].bins, unit = cases[_i].unit;
    const int64_t low = cases[_i].low * unit, span = cases[_i].high * unit - low;
    struct rig *rig = rig_open("histogram", _i == 0 ? NULL : OPTIONS(define_type("ELEMENT", type)));
    set_bins(rig, bins, (double)cases[_i].low, (double)cases[_i].high);
    for (int s = 0; s < SIZE_COUNT; s++) {
        const struct array input = array_create(type, size_at(s, &seed));
        const struct array counts = array_create(I64, bins), outside = array_create(I64, 3);
        for (int64_t i = 0; i < input.count; i++) {
            const int64_t pick = low - 9 + (int64_t)(test_random(&seed) % (uint64_t)(span + 18));
            array_set(input, i, number_convert(type, (number)pick / unit));
            const int64_t offset = (int64_t)(array_get(input, i) * unit) - low;
            if (offset >= 0 && offset < span)
                count(counts, offset * bins / span);
            else
                count(outside, offset >= span);
        }
        while (rig_next(rig)) {
            void *in_bins = rig_input(rig, array_create(I64, bins));
            void *beyond = rig_input(rig, ARRAY(I64, 0, 0, 0));
            RIG_LAUNCH(rig, "histogram", rig_input(rig, input), in_bins, beyond, input.count);
            rig_expect(rig, in_bins, counts);
            rig_expect(rig, beyond, outside);
        }
    }
    rig_close(rig);
}
END_TEST

START_TEST(histogram_adds_to_its_counts_and_sets_odd_values_apart)
{
    /* -1e-30 is below `high`, but its distance from `low` rounds to the whole interval. */
    const struct array input = ARRAY(F32, NAN, -INFINITY, INFINITY, -0.0, -1e-30, -1, NAN, 3e38);
    struct rig *rig = rig_open("histogram", NULL);
    set_bins(rig, 2, -1, 0);
    while (rig_next(rig)) {
        const void *in = rig_input(rig, input);
        void *counts = rig_input(rig, ARRAY(I64, 10, 0x1p40));
        void *outside = rig_input(rig, ARRAY(I64, 0, 0, 0));
        RIG_LAUNCH(rig, "histogram", in, counts, outside, input.count);
        RIG_LAUNCH(rig, "histogram", in, counts, NULL, input.count);
        rig_expect(rig, counts, ARRAY(I64, 12, 0x1p40 + 2));
        rig_expect(rig, outside, ARRAY(I64, 1, 3, 2));
    }
    rig_close(rig);
}
END_TEST

START_TEST(histogram_raises_on_no_bins_or_no_interval)
{
    static const double highs[] = {1, 0, INFINITY, NAN};
    struct rig *rig = rig_open("histogram", NULL);
    rig_run_once(rig);
    set_bins(rig, _i, 0, highs[_i]);
    while (rig_next(rig)) {
        RIG_LAUNCH(rig, "histogram", rig_input(rig, ARRAY(F32, 0)), rig_output(rig, I64, 0), NULL,
                   1);
        if (_i == 0)
            rig_expect_raise(rig, RAISED_RANGE, 0, 1, 1 << 30);
        else
            rig_expect_raise(rig, RAISED_INTERVAL, 0, 0, 0);
    }
    rig_close(rig);
}
END_TEST

TEST_GROUP(histogram)
{
    tcase_add_loop_test(group, histogram_counts_each_element_in_its_bin_or_outside, 0,
                        COUNT_OF(cases));
    tcase_add_test(group, histogram_adds_to_its_counts_and_sets_odd_values_apart);
    tcase_add_loop_test(group, histogram_raises_on_no_bins_or_no_interval, 0, 4);
}
