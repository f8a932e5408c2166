/* The library's programs through `kiln run`, and MachSuite's own expected results. */
#include "tests/tools/kiln/command.h"

#include <stdlib.h>

#define SPMV_ROWS 494
#define HEADER_BYTES 128

static const char *const modes[] = {"tcc", "native", "auto", "off"};

static const char *machsuite(const char *prefix, const char *name)
{
    return test_format("%s%s/machsuite/%s.npy", prefix, getenv("KILN_TEST_DATA"), name);
}

START_TEST(the_stencil_gives_machsuites_file)
{
    OUTPUT(KILN("run", "kiln:convolution", "convolve", "-DELEMENT=int32_t", "radius=1", "width=64",
                "rows=128", machsuite("taps=", "stencil-taps"), machsuite("src=", "stencil-image"),
                "dst=iota:128x64", "--save", "dst=dst.npy", "--rtc", modes[_i]));
    assert_same_file("dst.npy", machsuite("", "stencil-expected"));
}
END_TEST

static void run_spmv(const char *mode)
{
    OUTPUT(KILN("run", "kiln:spmv", "spmv", machsuite("offsets=", "spmv-rows"),
                machsuite("indices=", "spmv-columns"), machsuite("values=", "spmv-values"),
                machsuite("x=", "spmv-vector"), "y=zeros:494", "rows=494", "columns=494",
                "entries=1666", "--save", test_format("y=%s.npy", mode), "--rtc", mode));
}

static void read_vector(const char *path, double vector[SPMV_ROWS])
{
    size_t length = 0;
    const char *bytes = test_read(path, &length);
    ck_assert_uint_eq(length, HEADER_BYTES + SPMV_ROWS * sizeof *vector);
    memcpy(vector, bytes + HEADER_BYTES, length - HEADER_BYTES);
}

START_TEST(spmv_gives_machsuites_digits_with_the_same_bits_in_every_mode)
{
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        run_spmv(modes[i]);
        assert_same_file(test_format("%s.npy", modes[i]), "tcc.npy");
    }
    double found[SPMV_ROWS], expected[SPMV_ROWS];
    read_vector("tcc.npy", found);
    read_vector(machsuite("", "spmv-expected"), expected);
    /* The expected values have 16 decimals, which is fewer than the smallest ones need. */
    for (size_t i = 0; i < SPMV_ROWS; i++)
        ck_assert_double_eq(strtod(test_format("%.16f", found[i]), NULL), expected[i]);
}
END_TEST

START_TEST(verify_covers_a_library_programs_three_tiers_or_says_which_cannot_run)
{
    const char *blur = "\"$0\" run kiln:convolution convolve width=40 rows=30 taps=random:3x3 "
                       "src=random:30x40 dst=zeros:30x40 --verify";
    ASSERT_CONTAINS(OUTPUT(SHELL(blur)), "the same bits on aot, tcc, native\n");
    ASSERT_CONTAINS(OUTPUT(SHELL(test_format("%s -DELEMENT=double", blur))),
                    "on tcc, native\nverify   aot cannot run: ");
    ASSERT_CONTAINS(OUTPUT(SHELL(test_format("%s --option cc=./absent", blur))),
                    "on aot, tcc\nverify   native cannot run: ");
}
END_TEST

static struct test_run run_line(const char *line)
{
    return SHELL(test_format("\"$0\" run %s", line));
}

static const struct {
    const char *line, *printed;
} answers[] = {
    {"kiln:reduce sum in=1,2 parts=null out=7 n=0 --items 0 --print out", "0\n"},
    {"kiln:reduce min in=1,2 parts=zeros:1024 out=7 n=0 --blocks 0 --print out", "inf\n"},
    {"kiln:reduce sum in=1,2 parts=zeros:1024 out=7 n=2 --print out", "3\n"},
    {"kiln:reduce sum in=1,2 parts=0 out=7 n=2 --repeat 2 --verify 2>&1 | grep -c warning || :",
     "0\n"},
    {"kiln:reduce max in=iota:20000 parts=zeros:3 out=7 n=20000 --print parts",
     "8191 16383 19999\n"},
    {"kiln:reduce sum in=200,100 parts=null out=0 n=2 -DELEMENT=uint8_t -DACCUMULATOR=int64_t "
     "--print out",
     "300\n"},
    {"kiln:reduce sum in=200,100 parts=null out=0 n=2 -DELEMENT=uint8_t -DACCUMULATOR=ELEMENT "
     "--print out",
     "44\n"},
    {"kiln:reduce max in=200,100 parts=null out=0 n=2 -DELEMENT=uint8_t --print out", "200\n"},
    {"kiln:scan inclusive_scan in=iota:8193 parts=zeros:2 out=zeros:8193 n=8193 --print out | "
     "tail -c 9",
     "33558528\n"},
    {"kiln:compact compact in=4,5,6 flags=0,1,1 parts=9 out=0,0 count=0 n=3 --print out", "5 6\n"},
    {"kiln:compact compact in=4 flags=1 parts=null out=0 count=7 n=0 --items 0 --print count",
     "0\n"},
    {"kiln:spmv spmv offsets=0,2 indices=0,1 values=100,100 x=2,3 y=0 rows=1 columns=2 entries=2 "
     "-DELEMENT=int8_t -DRESULT=int32_t --print y",
     "500\n"},
};

START_TEST(empty_inputs_unfilled_parts_and_narrow_integers_give_the_right_value)
{
    ck_assert_str_eq(OUTPUT(run_line(answers[_i].line)), answers[_i].printed);
}
END_TEST

static const struct {
    const char *line, *message;
} refusals[] = {
    {"kiln:zero zero out=1,2 bytes=3", "`out` has 2 elements, and zero needs 3, for bytes"},
    {"kiln:sequence sequence out=null n=1 start=0 step=1", "`out` has 0 elements"},
    {"kiln:reduce sum in=1,2 parts=null out=0 n=3", "`in` has 2 elements, and sum needs 3, for n"},
    {"kiln:reduce min in=1 parts=null out=null n=1", "`out` has 0 elements"},
    {"kiln:reduce sum_parts in=zeros:8193 parts=0 n=8193", "`parts` has 1 element, and"},
    {"kiln:reduce sum_parts in=1 parts=null n=1", "`parts` has 0 elements"},
    {"kiln:scan exclusive_scan in=1,2,3 parts=null out=0,0 n=3", "`out` has 2 elements"},
    {"kiln:compact compact_parts flags=1 parts=0 n=2", "`flags` has 1 element"},
    {"kiln:compact compact in=4,5,6 flags=1,0,2 parts=null out=0 count=0 n=3",
     "needs 2, for the flags that are set"},
    {"kiln:histogram histogram in=0.5 counts=zeros:255 outside=null n=1", "needs 256, for bins"},
    {"kiln:histogram histogram in=2 counts=0 outside=0,0 n=1 bins=1", "`outside` has 2"},
    {"kiln:convolution convolve src=zeros:3x3 dst=zeros:3x3 rows=3", "needs 3072, for rows times"},
    {"kiln:convolution convolve src=zeros:5x5 dst=zeros:5x5 rows=5 width=5 taps=zeros:5x5",
     "`taps` has 25 elements, and radius=1 takes 9"},
    {"kiln:spmv spmv offsets=0 indices=0 values=1 x=1 y=0 rows=1 columns=1 entries=1",
     "`offsets` has 1 element"},
    {"kiln:spmv spmv offsets=0,1 indices=1 values=1 x=1 y=0 rows=1 columns=2 entries=1",
     "`x` has 1 element"},
    {"kiln:reduce sum in=200,100 parts=null out=0 n=2 -DELEMENT=uint8_t", "define ACCUMULATOR"},
    {"kiln:scan scan_parts in=1 parts=0 n=1 -DELEMENT=int16_t", "sums of 16-bit integers"},
    {"kiln:convolution convolve src=1 dst=0 rows=1 width=1 -DELEMENT=uint8_t", "type of `dst`"},
    {"kiln:spmv spmv offsets=0,1 indices=0 values=1 x=1 y=0 rows=1 columns=1 entries=1 "
     "-DELEMENT=int8_t -DACCUMULATOR=int64_t",
     "define RESULT"},
};

START_TEST(a_short_buffer_or_a_narrow_sum_is_refused)
{
    REFUSED(run_line(refusals[_i].line), refusals[_i].message);
}
END_TEST

TEST_GROUP(library)
{
    tcase_add_loop_test(group, empty_inputs_unfilled_parts_and_narrow_integers_give_the_right_value,
                        0, COUNT_OF(answers));
    tcase_add_loop_test(group, a_short_buffer_or_a_narrow_sum_is_refused, 0, COUNT_OF(refusals));
    tcase_add_test(group, verify_covers_a_library_programs_three_tiers_or_says_which_cannot_run);
    if (!getenv("KILN_TEST_DATA")) {
        test_skip("MachSuite through kiln run", "KILN_TEST_DATA is not set");
        return;
    }
    /* The ahead-of-time convolution is for floats. */
    tcase_add_loop_test(group, the_stencil_gives_machsuites_file, 0, COUNT_OF(modes) - 1);
    tcase_add_test(group, spmv_gives_machsuites_digits_with_the_same_bits_in_every_mode);
}
