#include <math.h>

#include "tests/kernels/rig.h"

static const struct pair pairs[] = {{F32, F32}, {I32, I64}, {U8, U8}};

/* Returns two results: that of two launches, and that of one with no scratch. */
static char *reduce(struct rig *rig, const char *op, struct array input, enum type type)
{
    const void *in = rig_input(rig, input);
    void *parts = rig_output(rig, type, SCRATCH);
    char *out = rig_output(rig, type, 2);
    RIG_LAUNCH(rig, test_format("%s_parts", op), in, parts, input.count);
    RIG_LAUNCH(rig, op, in, parts, out, input.count);
    RIG_LAUNCH(rig, op, in, NULL, out + type_size(type), input.count);
    return out;
}

static void check_sum(struct rig *rig, struct array input, enum type type)
{
    const bool real = type_is_real(type);
    number sum = 0, magnitude = 0;
    for (int64_t i = 0; i < input.count; i++) {
        const number x = array_get(input, i);
        sum = real ? sum + x : number_add(type, sum, x);
        magnitude += fabsl(x);
    }
    for (bool first = true; rig_next(rig); first = false) {
        const void *out = reduce(rig, "sum", input, type);
        if (real && first) {
            /* One rounding of the magnitude is far more than random errors come to. From here on,
             * the bits must be these. */
            const number actual = array_get(rig_read(rig, out, type, 1), 0);
            ck_assert_ldouble_le(fabsl(actual - sum), magnitude * 0x1p-24L);
            sum = actual;
        }
        rig_expect(rig, out, ARRAY(type, sum, sum));
    }
}

START_TEST(a_sum_matches_the_serial_one_with_the_same_bits_everywhere)
{
    uint64_t seed = 3;
    struct rig *rig = rig_open_pair("reduce", pairs, _i);
    for (int s = 0; s < SIZE_COUNT; s++)
        check_sum(rig, array_random(pairs[_i].element, size_at(s, &seed), &seed),
                  pairs[_i].accumulator);
    rig_run_once(rig);
    check_sum(rig, array_random(pairs[_i].element, HUGE_COUNT, &seed), pairs[_i].accumulator);
    rig_close(rig);
}
END_TEST

START_TEST(min_and_max_pass_over_nans_and_start_from_the_limits)
{
    uint64_t seed = 4;
    const enum type type = pairs[_i].accumulator;
    struct rig *rig = rig_open_pair("reduce", pairs, _i);
    for (int s = 0; s < SIZE_COUNT; s++) {
        const struct array input = array_random(pairs[_i].element, size_at(s, &seed), &seed);
        number least = type_most(type), most = type_least(type);
        for (int64_t i = 0; i < input.count; i++) {
            if (type_is_real(type) && i % 7 == 0)
                array_set(input, i, NAN);
            least = fminl(least, array_get(input, i));
            most = fmaxl(most, array_get(input, i));
        }
        while (rig_next(rig)) {
            rig_expect(rig, reduce(rig, "min", input, type), ARRAY(type, least, least));
            rig_expect(rig, reduce(rig, "max", input, type), ARRAY(type, most, most));
        }
    }
    rig_close(rig);
}
END_TEST

START_TEST(an_empty_grid_still_writes_the_identity)
{
    struct rig *rig = rig_open("reduce", NULL);
    while (rig_next(rig)) {
        void *parts = rig_output(rig, F32, SCRATCH);
        float *out = rig_output(rig, F32, 3);
        const char *const ops[] = {"sum", "min", "max"};
        for (int i = 0; i < 3; i++)
            OK(KILN_LAUNCH(rig_stream(rig), rig_kernel(rig, ops[i]),
                           i == 1 ? kiln_grid_blocks(0) : kiln_grid_items(0), NULL,
                           i == 2 ? parts : NULL, out + i, 0));
        rig_expect(rig, out, ARRAY(F32, 0, INFINITY, -INFINITY));
    }
    rig_close(rig);
}
END_TEST

START_TEST(parts_that_were_not_just_filled_from_this_input_are_passed_over)
{
    struct rig *rig = rig_open("reduce", NULL);
    struct array ones = array_create(F32, 20000), twos = array_create(F32, 20000);
    for (int64_t i = 0; i < ones.count; i++)
        array_set(ones, i, 1), array_set(twos, i, 2);
    while (rig_next(rig)) {
        void *in = rig_input(rig, ones), *other = rig_input(rig, twos);
        void *parts = rig_input(rig, array_create(F32, SCRATCH));
        float *out = rig_output(rig, F32, 6);
        RIG_LAUNCH(rig, "sum", in, parts, out, 20000); /* never filled */
        RIG_LAUNCH(rig, "sum_parts", in, parts, 20000);
        RIG_LAUNCH(rig, "max", in, parts, out + 1, 20000);
        RIG_LAUNCH(rig, "sum", other, parts, out + 2, 20000);
        RIG_LAUNCH(rig, "sum", in, parts, out + 3, 10000);
        RIG_LAUNCH(rig, "sum", in, parts, out + 4, 20000);
        OK(kiln_copy_on_device(rig_stream(rig), in, other, array_bytes(twos)));
        RIG_LAUNCH(rig, "sum", in, parts, out + 5, 20000); /* left from the last round */
        rig_expect(rig, out, ARRAY(F32, 20000, 1, 40000, 10000, 20000, 40000));
    }
    rig_close(rig);
}
END_TEST

static void count_warnings(void *count, kiln_log_level level, const char *message)
{
    *(int *)count += level == KILN_LOG_WARN && strstr(message, "`sum_parts`") != NULL;
}

START_TEST(only_a_forgotten_first_launch_is_warned_of_and_only_once)
{
    struct rig *rig = rig_open("reduce", NULL);
    int warnings = 0;
    kiln_log_set_callback(count_warnings, &warnings);
    ck_assert(rig_next(rig));
    void *in = rig_input(rig, ARRAY(F32, 1, 2)), *out = rig_output(rig, F32, 1);
    float *parts = rig_output(rig, F32, 100);
    for (int i = 0; i < 100; i++)
        RIG_LAUNCH(rig, "sum_parts", in, parts + i, 2);
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 100; i++)
            RIG_LAUNCH(rig, "sum", in, parts + i, out, 2);
        ck_assert_int_eq(warnings, round);
    }
    rig_expect(rig, out, ARRAY(F32, 3));
    rig_close(rig);
}
END_TEST

START_TEST(borrowed_parts_that_are_replaced_between_the_launches_give_no_silent_zero)
{
    enum { COUNT = 20000 };
    static float in[COUNT], parts[SCRATCH], out;
    kiln_device *device = NULL;
    kiln_stream *stream = NULL;
    kiln_program *program = NULL;
    kiln_kernel *first = NULL, *second = NULL;
    OK(kiln_device_open(_i ? "cpu" : "host", NULL, &device));
    OK(kiln_stream_create(device, &stream));
    OK(kiln_program_from_library(device, "reduce", NULL, &program));
    OK(kiln_specialize(program, "sum_parts", NULL, 0, &first));
    OK(kiln_specialize(program, "sum", NULL, 0, &second));
    const kiln_arg input = kiln_arg_buffer(in, sizeof in),
                   scratch = kiln_arg_buffer(parts, sizeof parts);
    for (int i = 0; i < COUNT; i++)
        in[i] = 2;
    for (int round = 0; round < 3; round++) /* each takes the place of the one before */
        OK(KILN_LAUNCH(stream, first, kiln_grid_auto(), input, scratch, COUNT));
    OK(kiln_stream_sync(stream));
    memset(parts, 0, sizeof parts);
    OK(KILN_LAUNCH(stream, second, kiln_grid_auto(), input, scratch,
                   kiln_arg_buffer(&out, sizeof out), COUNT));
    OK(KILN_LAUNCH(stream, first, kiln_grid_auto(), input, scratch, COUNT)); /* for the close */
    OK(kiln_stream_sync(stream));
    ck_assert_float_eq(out, 2 * COUNT);
    kiln_kernel_destroy(first);
    kiln_kernel_destroy(second);
    kiln_program_destroy(program);
    kiln_stream_destroy(stream);
    kiln_device_close(device);
}
END_TEST

TEST_GROUP(reduce)
{
    tcase_add_loop_test(
        group, borrowed_parts_that_are_replaced_between_the_launches_give_no_silent_zero, 0, 2);
    tcase_add_test(group, parts_that_were_not_just_filled_from_this_input_are_passed_over);
    tcase_add_test(group, only_a_forgotten_first_launch_is_warned_of_and_only_once);
    tcase_add_test(group, an_empty_grid_still_writes_the_identity);
    tcase_add_loop_test(group, a_sum_matches_the_serial_one_with_the_same_bits_everywhere, 0,
                        COUNT_OF(pairs));
    tcase_add_loop_test(group, min_and_max_pass_over_nans_and_start_from_the_limits, 0,
                        COUNT_OF(pairs));
}
