#include "tests/kernels/calls/site.h"

#include <float.h>
#include <math.h>

/* The first is the built-in one, and it alone is compiled natively. */
static const struct pair pairs[] = {{F32, F32}, {F32, F64}, {F64, F64}, {I8, I32},
                                    {U8, F32},  {I32, I32}, {U32, I64}, {U64, U64}};
static const int64_t sizes[] = {0, 1, 257, 8193, 40001, 300007};

static enum way last_way(int pair)
{
    return pair == 0 ? BUILT_IN : CHECKED;
}

/* Integers wrap. A sum of floats is exact, and `error` is what rounding may come to. */
static number add_up(struct array x, const struct array *y, enum type type, number *error)
{
    number sum = 0;
    for (int64_t i = 0; i < x.count; i++) {
        const number term = y ? number_multiply(type, array_get(x, i), array_get(*y, i))
                              : number_convert(type, array_get(x, i));
        sum = type_is_real(type) ? sum + term : number_add(type, sum, term);
        *error += type == F32 ? fabsl(term) * 0x1p-22L : type == F64 ? fabsl(term) * 0x1p-51L : 0;
    }
    return sum;
}

START_TEST(sums_dots_and_norms_are_right_and_have_the_same_bits_in_every_way)
{
    const enum type element = pairs[_i].element, type = pairs[_i].accumulator;
    const enum type real = type == F32 ? F32 : F64;
    struct array first[COUNT_OF(sizes)][3];
    for (enum way way = TCC; way <= last_way(_i); way++) {
        struct site *site = site_open(way);
        uint64_t seed = 5;
        for (size_t s = 0; s < COUNT_OF(sizes) - (site_is_slow(site) ? 2 : 0); s++) {
            const struct array x = array_random(element, sizes[s], &seed);
            const struct array y = array_random(element, sizes[s], &seed);
            const kiln_span in = site_input(site, x, 1), sum = site_output(site, type, 1);
            const kiln_span dot = site_output(site, type, 1), norm = site_output(site, real, 1);
            OK(kiln_sum(site->stream, in, sum));
            OK(kiln_dot(site->stream, in, site_input(site, y, 0), dot));
            OK(kiln_norm(site->stream, in, norm));
            if (way == TCC) {
                number errors[3] = {0};
                const number exact[] = {add_up(x, NULL, type, &errors[0]),
                                        add_up(x, &y, type, &errors[1]),
                                        sqrtl(add_up(x, &x, F64, &errors[2]))};
                errors[2] = exact[2] * (real == F32 ? 0x1p-24L : 0x1p-50L);
                first[s][0] = site_read(site, sum, type);
                first[s][1] = site_read(site, dot, type);
                first[s][2] = site_read(site, norm, real);
                for (int i = 0; i < 3; i++)
                    ck_assert_ldouble_le(fabsl(array_get(first[s][i], 0) - exact[i]), errors[i]);
            }
            site_expect(site, sum, first[s][0]);
            site_expect(site, dot, first[s][1]);
            site_expect(site, norm, first[s][2]);
        }
        site_close(site);
    }
}
END_TEST

static void check_extremes(struct site *site, struct array input)
{
    int64_t least = -1, most = -1;
    for (int64_t i = 0; i < input.count; i++) {
        const number x = array_get(input, i);
        least = !isnan(x) && (least < 0 || x < array_get(input, least)) ? i : least;
        most = !isnan(x) && (most < 0 || x > array_get(input, most)) ? i : most;
    }
    const kiln_span in = site_input(site, input, 1);
    const struct array low = array_create(input.type, 1), high = array_create(input.type, 1);
    int64_t found[2] = {0};
    OK(kiln_argmin(site->stream, in, KILN_SPAN(&found[0], 1)));
    OK(kiln_argmax(site->stream, in, KILN_SPAN(&found[1], 1)));
    if (input.count > 0) {
        OK(kiln_min(site->stream, in, span_of(low)));
        OK(kiln_max(site->stream, in, span_of(high)));
    }
    OK(kiln_stream_sync(site->stream));
    ck_assert_int_eq(found[0], least);
    ck_assert_int_eq(found[1], most);
    if (least >= 0) {
        ck_assert_ldouble_eq(array_get(low, 0), array_get(input, least));
        ck_assert_ldouble_eq(array_get(high, 0), array_get(input, most));
    } else if (input.count > 0) {
        ck_assert(isnan(array_get(low, 0)) && isnan(array_get(high, 0)));
    }
}

START_TEST(the_first_least_and_greatest_are_found_past_nans)
{
    const enum type type = pairs[_i].element;
    for (enum way way = TCC; way <= last_way(_i); way++) {
        struct site *site = site_open(way);
        uint64_t seed = 6;
        for (size_t s = 0; s < COUNT_OF(sizes) - (site_is_slow(site) ? 2 : 0); s++) {
            const struct array input = array_random(type, sizes[s], &seed);
            for (int64_t i = 0; i < input.count && type_is_real(type); i++)
                array_set(input, i, i % 7 ? roundl(array_get(input, i) * 3000) : NAN);
            check_extremes(site, input);
        }
        /* The value that a search starts from is the only one, and behind a part of NaNs. */
        const struct array limits = array_create(type, 9000);
        for (int64_t i = 0; i < limits.count; i++)
            array_set(limits, i, i < 8500 && type_is_real(type) ? NAN : type_most(type));
        check_extremes(site, limits);
        site_close(site);
    }
}
END_TEST

START_TEST(a_norm_survives_squares_that_do_not)
{
    static const struct {
        double first, last, norm; /* the two are in different parts, with zeros between */
    } cases[] = {{0x3p1000, 0x4p1000, 0x5p1000},
                 {0x3p-1074, 0x4p-1074, 0x5p-1074},
                 {0x3p448, 0x4p448 * (1 + 0x1p-52), 0x5p448 * (1 + 0x1p-53)},
                 {0x3p-452, 0x4p-452, 0x5p-452},
                 {0x1p-600, -0x1p600, 0x1p600},
                 {DBL_MAX, 1, DBL_MAX},
                 {DBL_MAX, DBL_MAX, INFINITY},
                 {-INFINITY, 1, INFINITY},
                 {0, 0, 0},
                 {0x1p1000, NAN, NAN}};
    struct site *site = site_open((enum way)_i);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct array input = array_create(F64, 8200);
        double norm = -1;
        array_set(input, 0, cases[i].first);
        array_set(input, input.count - 1, cases[i].last);
        OK(kiln_norm(site->stream, site_input(site, input, 0), KILN_SPAN(&norm, 1)));
        OK(kiln_stream_sync(site->stream));
        ck_assert_msg(norm == cases[i].norm || fabs(norm / cases[i].norm - 1) <= DBL_EPSILON ||
                          (isnan(norm) && isnan(cases[i].norm)),
                      "case %zu: %a", i, norm);
    }
    const kiln_span out = site_output(site, F32, 1);
    OK(kiln_norm(site->stream, site_input(site, ARRAY(F32, 0x3p100, 0x4p100), 0), out));
    site_expect(site, out, ARRAY(F32, 0x5p100));
    site_close(site);
}
END_TEST

TEST_GROUP(folds)
{
    tcase_add_loop_test(group, sums_dots_and_norms_are_right_and_have_the_same_bits_in_every_way, 0,
                        COUNT_OF(pairs));
    tcase_add_loop_test(group, the_first_least_and_greatest_are_found_past_nans, 0,
                        COUNT_OF(pairs));
    tcase_add_loop_test(group, a_norm_survives_squares_that_do_not, TCC, NATIVE);
}
