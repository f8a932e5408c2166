#include "tests/tools/kiln/command.h"

#include <stdlib.h>

struct example {
    const char *type, *text, *result;
};

/* The floats' digits are those that NumPy prints. */
static const struct example scalars[] = {
    {"int64_t", "-9223372036854775808", "-9223372036854775808"},
    {"int64_t", "9007199254740993", "9007199254740993"},
    {"uint64_t", "0xffffffffffffffff", "18446744073709551615"},
    {"int8_t", "-0x80", "-128"},
    {"int16_t", "010", "10"},
    {"uint32_t", "+1e6", "1000000"},
    {"bool", "True", "1"},
    {"double", "1.40023693379791", "1.40023693379791"},
    {"double", "-0.0", "-0"},
    {"double", "0x1p-1074", "5e-324"},
    {"double", "0x1p-44", "5.684341886080802e-14"},
    {"double", "1e23", "1e+23"},
    {"double", "0.30000000000000004", "0.30000000000000004"},
    {"double", "-inf", "-inf"},
    {"float", "nan", "nan"},
    {"float", "0.1", "0.1"},
    {"float", "0x1p-149", "1e-45"},
    {"float", "-0x1p-96", "-1.2621775e-29"},
    {"float", "3.4028235e38", "3.4028235e+38"},
    /* Just above the midpoint of 1 and the next float; through a double it would become 1. */
    {"float", "1.00000005960464477539062500001", "1.0000001"},
};

START_TEST(a_scalar_arrives_exactly_as_argument_and_as_parameter)
{
    const struct example *example = &scalars[_i];
    write_generic_kernels();
    ck_assert_str_eq(OUTPUT(KILN("run", "k.c", "value", test_format("-DT=%s", example->type),
                                 "x=zeros:2", test_format("v=%s", example->text),
                                 test_format("p=%s", example->text), "--print", "x")),
                     test_format("%s %s\n", example->result, example->result));
}
END_TEST

static const struct example bad_scalars[] = {
    {"int32_t", "2147483648", "out of range for int32, which holds -2147483648 to 2147483647"},
    {"int64_t", "-9223372036854775809", "out of range"},
    {"uint64_t", "18446744073709551616", "out of range"},
    {"uint8_t", "-1", "holds 0 to 255"},
    {"bool", "2", "holds 0 to 1"},
    {"int32_t", "1.5", "v=1.5: 1.5 is not a whole number"},
    {"int32_t", "1.00000000000000000000000001", "not a whole number"},
    {"int32_t", "nan", "not a whole number"},
    {"int32_t", "inf", "out of range"},
    {"float", "1e39", "out of range for float32"},
    {"float", "1e-50", "it would become 0"},
    {"double", "1e999", "out of range for float64"},
    {"float", "1.5f", "`1.5f` is not a number"},
    {"float", "1,5", "decimal mark"},
    {"float", "", "no value"},
    {"float", "null", "only a buffer can be null"},
    {"hit", "1", "structured dtype of 8 bytes"},
};

START_TEST(a_scalar_that_its_type_cannot_hold_is_refused)
{
    const struct example *example = &bad_scalars[_i];
    write_generic_kernels();
    REFUSED(KILN("run", "k.c", "value", test_format("-DT=%s", example->type), "x=zeros:2",
                 test_format("v=%s", example->text)),
            example->result);
}
END_TEST

/* The random numbers come from Python's xxhash, by the manual's formula. */
static const struct example buffers[] = {
    {"int16_t", "1, -2,0x10", "1 -2 16\n"},
    {"float", "7", "7\n"},
    {"double", "zeros:2x3", "0 0 0\n0 0 0\n"},
    {"float", "ones:2x2", "1 1\n1 1\n"},
    {"bool", "ones:2", "1 1\n"},
    {"float2", "ones:1", "1 1\n"},
    {"uint8_t", "iota:2x1x2", "0 1\n2 3\n"},
    {"float", "zeros:0x10", ""},
    {"hit", "zeros:1", "{tag=0,weight=0}\n"},
    {"float", "random:3", "0.36133957 0.33428514 0.49197358\n"},
    {"double", "random:2", "0.36133960413555166 0.3342851530025127\n"},
    {"int8_t", "random:3", "99 64 66\n"},
    {"bool", "random:3", "1 0 0\n"},
};

START_TEST(a_buffer_is_a_list_or_is_generated)
{
    ck_assert_str_eq(OUTPUT(keep(buffers[_i].type, buffers[_i].text)), buffers[_i].result);
}
END_TEST

static const struct example bad_buffers[] = {
    {"int32_t", "1,2.5,3", "item 2: 2.5 is not a whole number"},
    {"int32_t", "1,,3", "item 2: `` is not a number"},
    {"float", "twos:3", "zeros:SHAPE"},
    {"float", "absent.npy", "x=absent.npy: cannot open it: No such file"},
    {"float", "zeros:", "not a shape"},
    {"float", "zeros:3,4", "not a shape"},
    {"float", "zeros:3x", "not a shape"},
    {"float", "zeros:-3", "not a shape"},
    {"float", "zeros:4294967296x4294967296", "too large"},
    {"float", "zeros:99999999999999999999999", "too large"},
    {"float", "iota:100000000x100000000", "bytes of memory"},
    {"hit", "ones:1", "not a number"},
    {"uint8_t", "iota:257", "256 is out of range for uint8"},
    {"hit", "random:2", "not a number"},
    {"float", "null", "cannot save `x`: it is null"},
};

START_TEST(a_bad_buffer_is_refused)
{
    REFUSED(keep(bad_buffers[_i].type, bad_buffers[_i].text), bad_buffers[_i].result);
}
END_TEST

START_TEST(random_numbers_differ_between_names)
{
    write_kernel("KILN_KERNEL(k, KILN_IN(int, y), KILN_IN(int, x)) {}");
    ck_assert_str_eq(OUTPUT(KILN("run", "k.c", "k", "y=random:3", "x=random:1x3", "--print", "x",
                                 "--print", "y")),
                     "# x: int32 1x3\n99 64 66\n# y: int32 3\n78 64 24\n");
}
END_TEST

START_TEST(printed_doubles_read_back_bit_for_bit)
{
    uint64_t bits[4000], seed = 1;
    for (size_t i = 0; i < COUNT_OF(bits); i++) /* every power of two, then anything finite */
        bits[i] = i < 2047 ? (uint64_t)i << 52 : test_random(&seed) & ~(UINT64_C(1) << 52);
    write_npy(1, npy_header("'<f8'", "(4000,)"), bits, sizeof bits);
    char *at = test_format("%s", OUTPUT(keep("double", "a.npy")));
    for (size_t i = 0; i < COUNT_OF(bits); i++) {
        const double value = strtod(at, &at);
        ck_assert_mem_eq(&value, &bits[i], sizeof value);
    }
}
END_TEST

START_TEST(a_table_is_zero_past_its_values_and_has_a_capacity)
{
    write_kernel("KILN_PARAMS(KILN_TABLE(short, t, 3), KILN_SIZE(n, 1, 3))\n"
                 "KILN_KERNEL(k, KILN_OUT(int, x))\n"
                 "{ KILN_FOR(i, KILN_PARAM(n)) x[i] = KILN_PARAM(t)[i]; }");
    ck_assert_str_eq(OUTPUT(KILN("run", "k.c", "k", "x=9,9,9", "t=5,-6", "n=3", "--print", "x")),
                     "5 -6 0\n");
    REFUSED(KILN("run", "k.c", "k", "x=0", "t=iota:2x2"), "at most 3 elements, not 4");
    REFUSED(KILN("run", "k.c", "k", "x=0", "n=4"), "3");
}
END_TEST

START_TEST(null_is_a_null_pointer_and_an_empty_buffer_is_not)
{
    write_kernel("KILN_KERNEL(k, KILN_OUT(int, a), KILN_IN(int, b), KILN_OUT(int, x))\n"
                 "{ KILN_FOR(i, 1) { x[0] = !a; x[1] = !b; } }");
    ck_assert_str_eq(
        OUTPUT(KILN("run", "k.c", "k", "a=null", "b=zeros:0", "x=7,7", "--print", "x")), "1 0\n");
}
END_TEST

START_TEST(wrong_names_are_refused_with_the_right_ones)
{
    write_kernel("KILN_PARAMS(KILN_SCALAR(int, gain, 1), KILN_SCALAR(int, both, 1))\n"
                 "KILN_KERNEL(k, KILN_IN(int, a), KILN_OUT(int, b), KILN_VAL(int, n)) {}\n"
                 "KILN_KERNEL(twin, KILN_VAL(int, both)) {}");
    REFUSED(KILN("run", "k.c", "nothing"), "twin");
    REFUSED(KILN("run", "k.c", "k", "gian=1"),
            "`gian`\n  arguments: a, b, n\n  parameters: gain, both");
    REFUSED(KILN("run", "k.c", "k", "--print", "c"), "no argument or parameter `c`");
    REFUSED(KILN("run", "k.c", "k", "n=1", "n=2"), "`n` is given twice");
    REFUSED(KILN("run", "k.c", "k"), "add a=FILE.npy b=zeros:SHAPE n=NUMBER");
    REFUSED(KILN("run", "k.c", "k", "a=1", "n=1", "--save", "b=b.npy"), "Add b=zeros:SHAPE");
    REFUSED(KILN("run", "k.c", "k", "a=1", "n=1", "--print", "b"), "Add b=zeros:SHAPE");
    REFUSED(KILN("run", "k.c", "k", "--print", "gain"), "given no value");
    REFUSED(KILN("run", "k.c", "twin", "both=1"), "both an argument of twin and a parameter");
}
END_TEST

TEST_GROUP(values)
{
    tcase_add_checked_fixture(group, test_cap_resources, NULL);
    tcase_add_loop_test(group, a_scalar_arrives_exactly_as_argument_and_as_parameter, 0,
                        COUNT_OF(scalars));
    tcase_add_loop_test(group, a_scalar_that_its_type_cannot_hold_is_refused, 0,
                        COUNT_OF(bad_scalars));
    tcase_add_loop_test(group, a_buffer_is_a_list_or_is_generated, 0, COUNT_OF(buffers));
    tcase_add_loop_test(group, a_bad_buffer_is_refused, 0, COUNT_OF(bad_buffers));
    tcase_add_test(group, random_numbers_differ_between_names);
    tcase_add_test(group, printed_doubles_read_back_bit_for_bit);
    tcase_add_test(group, a_table_is_zero_past_its_values_and_has_a_capacity);
    tcase_add_test(group, null_is_a_null_pointer_and_an_empty_buffer_is_not);
    tcase_add_test(group, wrong_names_are_refused_with_the_right_ones);
}
