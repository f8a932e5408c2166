/* Scans, compaction and histograms. */
#include "tests/kernels/calls/site.h"

#include <math.h>

/* The first is the built-in one, and it alone is compiled natively. */
static const struct pair pairs[] = {{I32, I32}, {U8, U32}, {I16, I64}, {U64, U64}, {F32, F64}};

/* Floats are whole and small, so that their sums are exact. */
static void check_scans(struct site *site, struct pair pair, int64_t n, int skip, uint64_t *seed)
{
    const struct array input = array_random(pair.element, n, seed);
    const struct array before = array_create(pair.accumulator, n);
    const struct array upto = array_create(pair.accumulator, n);
    number sum = 0;
    for (int64_t i = 0; i < n; i++) {
        if (type_is_real(pair.element))
            array_set(input, i, roundl(array_get(input, i) * 100) + 0);
        array_set(before, i, sum);
        sum = number_add(pair.accumulator, sum, array_get(input, i));
        array_set(upto, i, sum);
    }
    const kiln_span in = site_input(site, input, skip);
    kiln_span out = site_output(site, pair.accumulator, n);
    OK(kiln_exclusive_scan(site->stream, in, out));
    site_expect(site, out, before);
    out = pair.element == pair.accumulator ? in : out;
    OK(kiln_inclusive_scan(site->stream, in, out));
    site_expect(site, out, upto);
}

START_TEST(scans_are_the_serial_ones_in_place_and_at_any_alignment)
{
    for (enum way way = TCC; way <= (_i == 0 ? BUILT_IN : CHECKED); way++) {
        struct site *site = site_open(way);
        uint64_t seed = 7;
        check_scans(site, pairs[_i], 0, 0, &seed);
        check_scans(site, pairs[_i], 1, 0, &seed);
        check_scans(site, pairs[_i], 25001, 0, &seed);
        check_scans(site, pairs[_i], 13000, 1, &seed);
        if (!site_is_slow(site))
            check_scans(site, pairs[_i], way == TCC ? 100003 : 1000003, 0, &seed);
        site_close(site);
    }
}
END_TEST

START_TEST(a_scan_of_floats_has_the_same_bits_in_every_way)
{
    uint64_t seed = 8;
    const struct array input = array_random(F32, 20000, &seed);
    struct array first = {0};
    for (enum way way = TCC; way <= NATIVE; way++) {
        struct site *site = site_open(way);
        const kiln_span out = site_output(site, F32, input.count);
        OK(kiln_inclusive_scan(site->stream, site_input(site, input, 0), out));
        first = way == TCC ? site_read(site, out, F32) : first;
        site_expect(site, out, first);
        site_close(site);
    }
}
END_TEST

START_TEST(compaction_keeps_elements_of_any_size_in_order)
{
    static const size_t sizes[] = {4, 1, 8, 7, 24};
    const size_t size = sizes[_i];
    uint64_t seed = 9;
    for (enum way way = TCC; way <= (_i == 0 ? BUILT_IN : CHECKED); way++) {
        struct site *site = site_open(way);
        for (int64_t n = 0; n < 10000; n = n * 90 + 100) {
            const struct array bytes = array_random(U8, n * (int64_t)size, &seed);
            const struct array flags = array_create(_i == 2 ? F32 : U8, n);
            const struct array kept = array_create(U8, bytes.count);
            size_t end = 0;
            memset(kept.data, 0xa5, array_bytes(kept));
            for (size_t i = 0; i < (size_t)n; i++) {
                const bool is_kept = test_random(&seed) % 3 == 0;
                array_set(flags, (int64_t)i, is_kept ? 2 : -0.0L);
                memcpy((char *)kept.data + end * size, (char *)bytes.data + i * size,
                       is_kept * size);
                end += is_kept;
            }
            const kiln_span out = site_output(site, U8, bytes.count);
            const kiln_span count = site_output(site, I64, 1);
            OK(kiln_compact(
                site->stream,
                kiln_span_of(site_input(site, bytes, 0).data, n, KILN_TYPE_OPAQUE, size),
                site_input(site, flags, 1), kiln_span_of(out.data, n, KILN_TYPE_OPAQUE, size),
                count));
            site_expect(site, out, kept);
            site_expect(site, count, ARRAY(I64, end));
        }
        site_close(site);
    }
}
END_TEST

START_TEST(a_histogram_sets_its_counts_and_takes_the_top_edge_in)
{
    struct site *site = site_open((enum way)_i);
    const kiln_span in =
        site_input(site, ARRAY(F32, -1, 0, 0.5, 1, 2.5, 3, 3.001, NAN, INFINITY, -0.0L), 0);
    const kiln_span counts = site_output(site, I64, 3), many = site_output(site, I64, 9000);
    OK(kiln_histogram(site->stream, in, 0, 3, counts));
    site_expect(site, counts, ARRAY(I64, 3, 1, 2));
    const struct array expected = array_create(I64, many.count);
    array_set(expected, 0, 2);
    array_set(expected, 4500, 1);
    array_set(expected, 8999, 1);
    int64_t before = 0, after = 0;
    OK(kiln_device_stat(site->device, "compiles.tcc", &before));
    OK(kiln_histogram(site->stream, in, 0, 1, many));
    OK(kiln_device_stat(site->device, "compiles.tcc", &after));
    site_expect(site, many, expected);
    ck_assert_int_eq(after, before);
    site_close(site);
}
END_TEST

TEST_GROUP(arrays)
{
    tcase_add_loop_test(group, scans_are_the_serial_ones_in_place_and_at_any_alignment, 0,
                        COUNT_OF(pairs));
    tcase_add_test(group, a_scan_of_floats_has_the_same_bits_in_every_way);
    tcase_add_loop_test(group, compaction_keeps_elements_of_any_size_in_order, 0, 5);
    tcase_add_loop_test(group, a_histogram_sets_its_counts_and_takes_the_top_edge_in, 0, WAYS);
}
