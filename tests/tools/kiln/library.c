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

TEST_GROUP(library)
{
    tcase_add_test(group, verify_covers_a_library_programs_three_tiers_or_says_which_cannot_run);
    if (!getenv("KILN_TEST_DATA")) {
        test_skip("MachSuite through kiln run", "KILN_TEST_DATA is not set");
        return;
    }
    /* The ahead-of-time convolution is for floats. */
    tcase_add_loop_test(group, the_stencil_gives_machsuites_file, 0, COUNT_OF(modes) - 1);
    tcase_add_test(group, spmv_gives_machsuites_digits_with_the_same_bits_in_every_mode);
}
