#include <stdlib.h>

#include "tests/kernels/rig.h"

static const char *path_of(const char *name)
{
    return test_format("%s/machsuite/%s.npy", getenv("KILN_TEST_DATA"), name);
}

/* These files are format 1.0: the header's length is in bytes 8 and 9, and the elements follow it.
 */
static struct array load(const char *name, enum type type, int64_t count)
{
    size_t length = 0;
    unsigned char *file = (unsigned char *)test_read(path_of(name), &length);
    const size_t start = 10U + file[8] + 256U * file[9];
    const struct array array = {type, count, file + start};
    ck_assert_uint_eq(start + array_bytes(array), length);
    return array;
}

START_TEST(convolve_reproduces_the_stencil)
{
    const int64_t rows = 128, width = 64;
    const struct array image = load("stencil-image", I32, rows * width);
    const struct array expected = load("stencil-expected", I32, rows * width);
    const struct array taps = load("stencil-taps", I32, 9);
    struct rig *rig = rig_open("convolution", OPTIONS("define=ELEMENT=int32_t"));
    RIG_PARAMS(rig, kiln_param_int("radius", 1), kiln_param_int("width", width),
               kiln_param_table("taps", taps.data, array_bytes(taps)));
    while (rig_next(rig)) {
        void *dst = rig_output(rig, I32, rows * width);
        RIG_LAUNCH(rig, "convolve", rig_input(rig, image), dst, rows);
        rig_expect(rig, dst, expected);
    }
    rig_close(rig);
}
END_TEST

START_TEST(spmv_reproduces_the_product)
{
    const int64_t rows = 494, entries = 1666;
    const struct array offsets = load("spmv-rows", I32, rows + 1);
    const struct array indices = load("spmv-columns", I32, entries);
    const struct array values = load("spmv-values", F64, entries);
    const struct array x = load("spmv-vector", F64, rows);
    const struct array expected = load("spmv-expected", F64, rows);
    struct rig *rig = rig_open("spmv", NULL);
    while (rig_next(rig)) {
        void *y = rig_output(rig, F64, rows);
        RIG_LAUNCH(rig, "spmv", rig_input(rig, offsets), rig_input(rig, indices),
                   rig_input(rig, values), rig_input(rig, x), y, rows, rows, entries);
        /* The suite prints its results to 16 decimal places. */
        const struct array actual = rig_read(rig, y, F64, rows);
        for (int64_t i = 0; i < rows; i++)
            ck_assert_double_eq(strtod(test_format("%.16Lf", array_get(actual, i)), NULL),
                                (double)array_get(expected, i));
    }
    rig_close(rig);
}
END_TEST

TEST_GROUP(machsuite)
{
    if (!getenv("KILN_TEST_DATA")) {
        test_skip("convolve_reproduces_the_stencil", "KILN_TEST_DATA is not set");
        test_skip("spmv_reproduces_the_product", "KILN_TEST_DATA is not set");
        return;
    }
    tcase_add_test(group, convolve_reproduces_the_stencil);
    tcase_add_test(group, spmv_reproduces_the_product);
}
