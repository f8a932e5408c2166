#include "tests/kernels/calls/site.h"

#include <math.h>
#include <stdlib.h>

struct ranked {
    number key;
    size_t index;
};

static int compare(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    if (isnan(a->key) != isnan(b->key))
        return isnan(a->key) ? 1 : -1;
    if (a->key < b->key || a->key > b->key)
        return a->key < b->key ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

/* The keys, or so many bytes for each, as a stable sort leaves them. */
static struct array in_order(struct array keys, kiln_order order, struct array items)
{
    struct ranked *ranks = calloc((size_t)keys.count + 1, sizeof *ranks);
    ck_assert_ptr_nonnull(ranks);
    for (int64_t i = 0; i < keys.count; i++)
        ranks[i] =
            (struct ranked){array_get(keys, i) * (order == KILN_DESCENDING ? -1 : 1), (size_t)i};
    qsort(ranks, (size_t)keys.count, sizeof *ranks, compare);
    const struct array sorted = array_create(items.type, items.count);
    const size_t size = array_bytes(items) / (size_t)MAX(keys.count, 1);
    for (size_t i = 0; i < (size_t)keys.count; i++)
        memcpy((char *)sorted.data + i * size, (char *)items.data + ranks[i].index * size, size);
    free(ranks);
    return sorted;
}

/* A third are repeats or the ends of the range. NaNs have both signs, and differ. */
static struct array make_keys(enum type type, int64_t n, uint64_t *seed)
{
    const struct array keys = array_random(type, n, seed);
    for (int64_t i = 0; i < n; i++) {
        const number special[] = {array_get(keys, i / 2),
                                  type_least(type),
                                  type_most(type),
                                  0,
                                  -0.0L,
                                  0x1p-140L,
                                  NAN,
                                  -NAN};
        const uint64_t choice = test_random(seed) % (type_is_real(type) ? 24 : 12);
        if (choice < (type_is_real(type) ? 8 : 4))
            array_set(keys, i, special[choice]);
    }
    return keys;
}

static void check_sort(struct site *site, struct array keys, size_t value_bytes, kiln_order order,
                       bool in_place)
{
    uint64_t seed = 10;
    const int64_t n = keys.count;
    const kiln_span in = site_input(site, keys, 1);
    const kiln_span out = in_place ? in : site_output(site, keys.type, n);
    if (value_bytes == 0) {
        OK(kiln_sort(site->stream, in, out, order));
    } else {
        const struct array values = array_random(U8, n * (int64_t)value_bytes, &seed);
        const kiln_span from = site_input(site, values, 0);
        const kiln_span to = in_place ? from : site_output(site, U8, values.count);
        OK(kiln_sort_pairs(site->stream, in,
                           kiln_span_of(from.data, n, KILN_TYPE_OPAQUE, value_bytes), out,
                           kiln_span_of(to.data, n, KILN_TYPE_OPAQUE, value_bytes), order));
        site_expect(site, to, in_order(keys, order, values));
    }
    site_expect(site, out, in_order(keys, order, keys));
    if (!in_place)
        site_expect(site, in, keys);
}

/* The first is the built-in one, and the first two are compiled natively. */
static const struct {
    enum type key;
    size_t value_bytes;
} kinds[] = {{I32, 0}, {F32, 4}, {U32, 12}, {I8, 8}, {U8, 0}, {I16, 3}, {F64, 0}, {U64, 2}};

START_TEST(a_sort_is_stable_in_both_orders_and_in_place)
{
    const enum type type = kinds[_i].key;
    const size_t value_bytes = kinds[_i].value_bytes;
    for (enum way way = TCC; way <= (_i == 0 ? BUILT_IN : _i == 1 ? NATIVE : CHECKED); way++) {
        struct site *site = site_open(way);
        uint64_t seed = 11;
        const int64_t n = site_is_slow(site) ? 32000 / (int64_t)MAX(4, type_size(type)) : 70001;
        check_sort(site, make_keys(type, 0, &seed), value_bytes, KILN_ASCENDING, false);
        check_sort(site, make_keys(type, n, &seed), value_bytes, (kiln_order)(_i % 2), false);
        check_sort(site, make_keys(type, site_is_slow(site) ? 300 : 40000, &seed), value_bytes,
                   (kiln_order)(1 - _i % 2), true);
        site_close(site);
    }
}
END_TEST

START_TEST(keys_that_are_equal_or_in_order_are_sorted_too)
{
    struct site *site = site_open(NATIVE);
    const struct array keys = array_create(I32, 1 << 19);
    check_sort(site, keys, 0, KILN_ASCENDING, true);
    for (int64_t i = 0; i < keys.count; i++)
        array_set(keys, i, (number)i);
    check_sort(site, keys, 0, KILN_DESCENDING, true);
    site_close(site);
}
END_TEST

TEST_GROUP(sort)
{
    tcase_add_loop_test(group, a_sort_is_stable_in_both_orders_and_in_place, 0, COUNT_OF(kinds));
    tcase_add_test(group, keys_that_are_equal_or_in_order_are_sorted_too);
}
