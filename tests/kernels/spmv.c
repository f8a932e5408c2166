#include "tests/kernels/rig.h"

static const struct {
    enum type element, index;
} cases[] = {{F64, I32}, {F32, I64}, {I32, U32}};

static void check_product(struct rig *rig, enum type type, enum type index, int64_t rows,
                          uint64_t *seed)
{
    const struct array offsets = array_create(index, rows + 1), y = array_create(type, rows);
    const struct array x = array_random(type, 1 + (int64_t)(test_random(seed) % 999), seed);
    int64_t entries = 0;
    for (int64_t row = 0; row < rows; row++) {
        entries += (int64_t)(test_random(seed) % (row % 1000 == 3 ? 3000 : 4));
        array_set(offsets, row + 1, entries);
    }
    const struct array indices = array_create(index, entries),
                       values = array_random(type, entries, seed);
    for (int64_t row = 0, entry = 0; row < rows; row++) {
        for (; entry < array_get(offsets, row + 1); entry++) {
            const int64_t column = (int64_t)(test_random(seed) % (uint64_t)x.count);
            const number term =
                number_multiply(type, array_get(values, entry), array_get(x, column));
            array_set(indices, entry, column);
            array_set(y, row, number_add(type, array_get(y, row), term));
        }
    }
    while (rig_next(rig)) {
        void *out = rig_output(rig, type, rows);
        RIG_LAUNCH(rig, "spmv", rig_input(rig, offsets), rig_input(rig, indices),
                   rig_input(rig, values), rig_input(rig, x), out, rows, x.count, entries);
        rig_expect(rig, out, y);
    }
}

START_TEST(spmv_matches_the_serial_loop_bit_for_bit)
{
    uint64_t seed = 9;
    const enum type type = cases[_i].element, index = cases[_i].index;
    struct rig *rig = rig_open(
        "spmv",
        _i == 0 ? NULL : OPTIONS(define_type("ELEMENT", type), define_type("INDEX", index)));
    for (int s = 0; s < SIZE_COUNT; s++)
        check_product(rig, type, index, size_at(s, &seed), &seed);
    rig_close(rig);
}
END_TEST

START_TEST(a_malformed_matrix_raises_with_its_row)
{
    static const struct {
        number offsets[3], indices[2];
        int64_t raised[4];
    } faults[] = {
        {{-1, 1, 2}, {0, 1}, {RAISED_OFFSETS, 0, -1, 1}},
        {{0, 2, 1}, {0, 1}, {RAISED_OFFSETS, 1, 2, 1}},
        {{0, 1, 3}, {0, 1}, {RAISED_OFFSETS, 1, 1, 3}},
        {{0, 1, 2}, {0, 2}, {RAISED_INDEX, 1, 1, 2}},
        {{0, 1, 2}, {-1, 1}, {RAISED_INDEX, 0, 0, -1}},
    };
    struct rig *rig = rig_open("spmv", NULL);
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const int64_t *raised = faults[i].raised;
        while (rig_next(rig)) {
            const void *ones = rig_input(rig, ARRAY(F64, 1, 1));
            RIG_LAUNCH(rig, "spmv", rig_input(rig, array_from(I32, faults[i].offsets, 3)),
                       rig_input(rig, array_from(I32, faults[i].indices, 2)), ones, ones,
                       rig_output(rig, F64, 2), 2, 2, 2);
            rig_expect_raise(rig, raised[0], raised[1], raised[2], raised[3]);
        }
    }
    rig_close(rig);
}
END_TEST

TEST_GROUP(spmv)
{
    tcase_add_loop_test(group, spmv_matches_the_serial_loop_bit_for_bit, 0, COUNT_OF(cases));
    tcase_add_test(group, a_malformed_matrix_raises_with_its_row);
}
