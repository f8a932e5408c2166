#include "tests/kernels/rig.h"

START_TEST(zero_clears_exactly_its_bytes_at_any_alignment)
{
    uint64_t seed = 1;
    struct rig *rig = rig_open("zero", NULL);
    for (int s = 0; s < SIZE_COUNT; s++) {
        const int64_t bytes = size_at(s, &seed), skip = s % 11;
        const struct array before = array_random(U8, bytes + 16, &seed);
        const struct array after = array_create(U8, before.count);
        for (int64_t i = 0; i < before.count; i++)
            array_set(after, i, i >= skip && i < skip + bytes ? 0 : array_get(before, i));
        while (rig_next(rig)) {
            char *buffer = rig_input(rig, before);
            RIG_LAUNCH(rig, "zero", buffer + skip, bytes);
            rig_expect(rig, buffer, after);
        }
    }
    while (rig_next(rig)) {
        RIG_LAUNCH(rig, "zero", rig_output(rig, U8, 0), -1);
        rig_expect_raise(rig, RAISED_RANGE, -1, 0, MAX_COUNT);
    }
    rig_close(rig);
}
END_TEST

static const enum type types[] = {I32, I8, U64, F32};

START_TEST(sequence_steps_from_its_start_and_wraps)
{
    uint64_t seed = 2;
    const enum type type = types[_i], wide = type_is_real(type) ? F64 : type;
    struct rig *rig = rig_open("sequence", _i == 0 ? NULL : OPTIONS(define_type("ELEMENT", type)));
    for (int s = 0; s < SIZE_COUNT; s++) {
        const struct array expected = array_create(type, size_at(s, &seed));
        const number start = number_random(type, &seed), step = number_random(type, &seed);
        for (int64_t i = 0; i < expected.count; i++)
            array_set(expected, i, number_add(wide, start, number_multiply(wide, i, step)));
        while (rig_next(rig)) {
            void *out = rig_output(rig, type, expected.count);
            RIG_LAUNCH(rig, "sequence", out, expected.count, number_arg(type, start),
                       number_arg(type, step));
            rig_expect(rig, out, expected);
        }
    }
    rig_close(rig);
}
END_TEST

TEST_GROUP(fill)
{
    tcase_add_test(group, zero_clears_exactly_its_bytes_at_any_alignment);
    tcase_add_loop_test(group, sequence_steps_from_its_start_and_wraps, 0, COUNT_OF(types));
}
