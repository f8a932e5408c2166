#include <math.h>

#include "tests/kernels/rig.h"

static const struct pair pairs[] = {{I32, I32}, {U8, I64}, {F32, F32}};

/* The n + 1 sums from the empty one on. */
static struct array serial_sums(struct array input, enum type type)
{
    const struct array sums = array_create(type, input.count + 1);
    for (int64_t i = 0; i < input.count; i++)
        array_set(sums, i + 1, number_add(type, array_get(sums, i), array_get(input, i)));
    return sums;
}

/* Checks float sums against ones in double, and then takes their bits for all that follows. */
static struct array adopt_sums(struct array inclusive, struct array input)
{
    const struct array precise = serial_sums(input, F64);
    const struct array sums = array_create(inclusive.type, input.count + 1);
    for (int64_t i = 0; i < input.count; i++) {
        const number actual = array_get(inclusive, i), wanted = array_get(precise, i + 1);
        if (!(fabsl(actual - wanted) <= wanted * 1e-5L) || actual < array_get(sums, i))
            ck_abort_msg("sum %lld is %Lg, for %Lg, after %Lg", (long long)i, actual, wanted,
                         array_get(sums, i));
        array_set(sums, i + 1, actual);
    }
    return sums;
}

static void check_scans(struct rig *rig, struct pair pair, int64_t n, uint64_t *seed)
{
    const enum type type = pair.accumulator;
    const struct array input = array_random(pair.element, n, seed);
    for (int64_t i = 0; i < n && type_is_real(type); i++)
        array_set(input, i, i % 3 ? fabsl(array_get(input, i)) : 0);
    struct array sums = serial_sums(input, type);
    for (bool first = true; rig_next(rig); first = false) {
        const void *in = rig_input(rig, input);
        void *parts = rig_output(rig, type, SCRATCH);
        RIG_LAUNCH(rig, "scan_parts", in, parts, n);
        for (int alone = 0; alone < 2; alone++) {
            void *exclusive = rig_output(rig, type, n), *inclusive = rig_output(rig, type, n);
            RIG_LAUNCH(rig, "exclusive_scan", in, alone ? NULL : parts, exclusive, n);
            RIG_LAUNCH(rig, "scan_parts", in, parts, n);
            RIG_LAUNCH(rig, "inclusive_scan", in, alone ? NULL : parts, inclusive, n);
            if (type_is_real(type) && first && !alone)
                sums = adopt_sums(rig_read(rig, inclusive, type, n), input);
            rig_expect(rig, exclusive, (struct array){type, n, sums.data});
            rig_expect(rig, inclusive,
                       (struct array){type, n, (char *)sums.data + type_size(type)});
        }
    }
}

START_TEST(scans_match_serial_sums_with_the_same_bits_everywhere)
{
    uint64_t seed = 5;
    struct rig *rig = rig_open_pair("scan", pairs, _i);
    for (int s = 0; s < SIZE_COUNT; s++)
        check_scans(rig, pairs[_i], size_at(s, &seed), &seed);
    rig_run_once(rig);
    if (_i == 0)
        check_scans(rig, pairs[_i], HUGE_COUNT, &seed);
    rig_close(rig);
}
END_TEST

START_TEST(a_scan_on_parts_that_are_unfilled_or_stale_is_right)
{
    struct rig *rig = rig_open("scan", NULL);
    struct array ones = array_create(I32, 20000), counts = array_create(I32, 20000);
    for (int64_t i = 0; i < ones.count; i++)
        array_set(ones, i, 1), array_set(counts, i, (number)i);
    while (rig_next(rig)) {
        void *parts = rig_input(rig, array_create(I32, SCRATCH));
        void *out = rig_output(rig, I32, ones.count);
        RIG_LAUNCH(rig, "exclusive_scan", rig_input(rig, ones), parts, out, ones.count);
        rig_expect(rig, out, counts);
        void *in = rig_input(rig, counts);
        RIG_LAUNCH(rig, "scan_parts", in, parts, ones.count);
        RIG_LAUNCH(rig, "inclusive_scan", in, parts, out, ones.count);
        OK(kiln_copy_to_device(rig_stream(rig), in, ones.data, array_bytes(ones)));
        RIG_LAUNCH(rig, "exclusive_scan", in, parts, out, ones.count);
        rig_expect(rig, out, counts);
    }
    rig_close(rig);
}
END_TEST

START_TEST(a_short_buffer_or_an_overlap_is_refused_and_a_scan_in_place_is_not)
{
    enum { COUNT = 20000 };
    struct rig *rig = rig_open("scan", NULL);
    struct array ones = array_create(I32, COUNT), sums = array_create(I32, COUNT);
    for (int64_t i = 0; i < COUNT; i++)
        array_set(ones, i, 1), array_set(sums, i, i);
    while (rig_next(rig)) {
        kiln_stream *stream = rig_stream(rig);
        kiln_kernel *scan = rig_kernel(rig, "exclusive_scan");
        int32_t *x = rig_input(rig, ones), *parts = rig_output(rig, I32, SCRATCH);
        FAILS(KILN_LAUNCH(stream, scan, rig_grid(rig), x, NULL, NULL, 1), KILN_ERR_INVALID,
              "`out` has 0 elements, and exclusive_scan needs 1, for n");
        FAILS(KILN_LAUNCH(stream, scan, rig_grid(rig), x, NULL, x + 1, 9), KILN_ERR_INVALID,
              "its output `out` overlaps `in`");
        FAILS(KILN_LAUNCH(stream, scan, rig_grid(rig), x, parts, parts, 9), KILN_ERR_INVALID,
              "its output `out` overlaps `parts`");
        FAILS(KILN_LAUNCH(stream, scan, rig_grid(rig), kiln_arg_buffer(x, 8), NULL, parts, 3),
              KILN_ERR_INVALID, "`in` has 2 elements");
        RIG_LAUNCH(rig, "scan_parts", x, parts, COUNT);
        RIG_LAUNCH(rig, "exclusive_scan", x, parts, x, COUNT);
        rig_expect(rig, x, sums);
    }
    rig_close(rig);
}
END_TEST

TEST_GROUP(scan)
{
    tcase_add_test(group, a_short_buffer_or_an_overlap_is_refused_and_a_scan_in_place_is_not);
    tcase_add_test(group, a_scan_on_parts_that_are_unfilled_or_stale_is_right);
    tcase_add_loop_test(group, scans_match_serial_sums_with_the_same_bits_everywhere, 0,
                        COUNT_OF(pairs));
}
