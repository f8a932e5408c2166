/* A kernel's arguments: how they arrive, and which are refused. */
#include "tests/conformance/harness.h"
#include "tests/conformance/kernels/shapes.h"

#include <float.h>
#include <math.h>

KERNEL_FILE(aligned);
KERNEL_FILE(signatures);

TEST(a_kernel_takes_from_0_to_32_arguments, EVERYWHERE)
{
    kiln_kernel *none = kernel_of(signatures_file, "none");
    OK(KILN_LAUNCH(stream, none, kiln_grid_auto()));
    FAILS(kiln_stream_sync(stream), KILN_ERR_KERNEL, "`none`");
    assert_raised(17);
    FAILS(KILN_LAUNCH(stream, none, ONE_BLOCK, 1), KILN_ERR_INVALID, "takes 0 arguments");

    double *out = device_zeros(31 * sizeof *out);
    const struct {
        unsigned field : 5;
    } bits = {7};
    int evaluated = 8;
    OK(KILN_LAUNCH(stream, kernel_of(signatures_file, "most"), kiln_grid_auto(), out, true, (char)2,
                   (short)3, (unsigned char)4, 5.0F, 6U, bits.field, evaluated++, 9.0L, 10L, 11.0,
                   12UL, 13LL, 14ULL, kiln_arg_float(15), kiln_arg_uint(16), 17, 18, 19, 20, 21, 22,
                   23, 24, 25, 26, 27, 28, 29, 30, 31));
    const double *got = download(out, 31 * sizeof *out);
    for (int i = 0; i < 31; i++)
        ck_assert_double_eq(got[i], i + 1);
    ck_assert_int_eq(evaluated, 9);
}

#define AS_RANGE(type, name, least, most) {#name "`", least, most},
static const struct {
    const char *name;
    int64_t least;
    uint64_t most;
} ranges[] = {INTEGER_TYPES(AS_RANGE)};

TEST(integers_arrive_over_their_whole_range_and_are_refused_past_it, EVERYWHERE)
{
    kiln_kernel *kernel = kernel_of(signatures_file, "integers");
    uint64_t *out = device_zeros(COUNT(ranges) * sizeof *out);
    kiln_arg args[1 + COUNT(ranges)] = {kiln_arg_pointer(out)};
    for (int top = 0; top < 2; top++) {
        for (size_t i = 0; i < COUNT(ranges); i++)
            args[1 + i] = top ? kiln_arg_uint(ranges[i].most) : kiln_arg_int(ranges[i].least);
        OK(kiln_launch(stream, kernel, ONE_BLOCK, args, COUNT(args)));
        const uint64_t *got = download(out, COUNT(ranges) * sizeof *out);
        for (size_t i = 0; i < COUNT(ranges); i++)
            ck_assert_uint_eq(got[i], top ? ranges[i].most : (uint64_t)ranges[i].least);
    }
    for (size_t i = 0; i < COUNT(ranges); i++) {
        kiln_arg wrong[5] = {kiln_arg_float(1), kiln_arg_pointer(NULL), kiln_arg_bytes(out, 8)};
        size_t count = 3;
        if (ranges[i].least > INT64_MIN)
            wrong[count++] = kiln_arg_int(ranges[i].least - 1);
        if (ranges[i].most < UINT64_MAX)
            wrong[count++] = kiln_arg_uint(ranges[i].most + 1);
        while (count-- > 0) {
            args[1 + i] = wrong[count];
            FAILS(kiln_launch(stream, kernel, ONE_BLOCK, args, COUNT(args)), KILN_ERR_INVALID,
                  ranges[i].name);
            ASSERT_CONTAINS(kiln_last_error(), count < 3 ? "takes an integer" : "range");
        }
        args[1 + i] = kiln_arg_int(0);
    }
    OK(kiln_launch(stream, kernel, ONE_BLOCK, args, COUNT(args)));
}

TEST(numbers_convert_to_floats_and_other_kinds_are_refused, EVERYWHERE)
{
    const struct {
        kiln_arg given;
        double expected[2];
    } cases[] = {
        {kiln_arg_float(0.1), {0x1.99999ap-4, 0.1}},
        {kiln_arg_float(-0.0), {-0.0, -0.0}},
        {kiln_arg_float(0x1p-149), {0x1p-149, 0x1p-149}},
        {kiln_arg_float(-INFINITY), {-INFINITY, -INFINITY}},
        {kiln_arg_float(FLT_MAX), {FLT_MAX, FLT_MAX}},
        {kiln_arg_int(INT64_MIN), {-0x1p63, -0x1p63}},
        {kiln_arg_uint(UINT64_MAX), {0x1p64, 0x1p64}},
        /* By way of a double, this would round twice and end at 2^60. */
        {kiln_arg_int(0x1000001000000001), {0x1.000002p60, 0x1.000001p60}},
    };
    kiln_kernel *kernel = kernel_of(signatures_file, "reals");
    double *out = device_zeros(2 * sizeof *out);
    FAILS(KILN_LAUNCH(stream, kernel, ONE_BLOCK, out, 1), KILN_ERR_INVALID, "out, narrow, wide");
    FAILS(KILN_LAUNCH(stream, kernel, ONE_BLOCK, out, 1, 2, 3), KILN_ERR_INVALID, "not 4");
    FAILS(KILN_LAUNCH(stream, kernel, ONE_BLOCK, out, 1e39, 2), KILN_ERR_INVALID, "range");
    FAILS(KILN_LAUNCH(stream, kernel, ONE_BLOCK, out, 1, out), KILN_ERR_INVALID, "wide`");
    FAILS(KILN_LAUNCH(stream, kernel, ONE_BLOCK, 0, 1, 2), KILN_ERR_INVALID, "takes a pointer");
    FAILS(KILN_LAUNCH(stream, kernel, ONE_BLOCK, (char *)out + 4, 1, 2), KILN_ERR_INVALID, "align");
    FAILS(KILN_LAUNCH(stream, kernel, ONE_BLOCK, out, (kiln_arg){0}, 2), KILN_ERR_INVALID, "kind");
    FAILS(KILN_LAUNCH(stream, kernel, kiln_grid_blocks(0), out), KILN_ERR_INVALID, "not 1");
    ck_assert_int_eq(statistic("launches"), 0);
    for (size_t i = 0; i < COUNT(cases); i++) {
        OK(KILN_LAUNCH(stream, kernel, ONE_BLOCK, out, cases[i].given, cases[i].given));
        ck_assert_mem_eq(download(out, 2 * sizeof *out), cases[i].expected, 2 * sizeof *out);
    }
}

#define BYTES(value) kiln_arg_bytes(&(value), sizeof(value))

TEST(enums_and_structs_arrive_by_value, EVERYWHERE)
{
    kiln_kernel *kernel = kernel_of(signatures_file, "aggregates");
    int64_t *cells = device_zeros(2 * sizeof *cells);
    const struct three_bytes rgb = {{1, 2, 255}};
    const struct count_and_mean sample = {-3, 0.25};
    const struct point_and_tag point = {1.5F, -2.5F, 77};
    const struct over_aligned aligned = {8, 9};
    const struct scale_and_target job = {3, cells + 1};
    static struct nearly_4k large = {{5, [899] = 6}};
    void *verdict = new_verdict();
    kiln_arg args[] = {kiln_arg_pointer(verdict),
                       kiln_arg_int(BLUE),
                       kiln_arg_int(DOWN),
                       BYTES(rgb),
                       BYTES(sample),
                       BYTES(point),
                       kiln_arg_int('k'),
                       BYTES(aligned),
                       BYTES(job),
                       BYTES(large),
                       kiln_arg_pointer(NULL)};
    kiln_stream *held = new_stream();
    struct gate *gate = hold(held);
    OK(kiln_launch(held, kernel, kiln_grid_blocks(100), args, COUNT(args)));
    large.words[0] = 0; /* it was borrowed only until the launch returned */
    release(gate);
    OK(kiln_stream_sync(held));
    assert_verdict(verdict);
    ck_assert_int_eq(read_cell(cells + 1), 100);

    args[3] = BYTES(point);
    FAILS(kiln_launch(stream, kernel, ONE_BLOCK, args, COUNT(args)), KILN_ERR_INVALID, "3 bytes");
    args[3] = kiln_arg_bytes(NULL, 3);
    FAILS(kiln_launch(stream, kernel, ONE_BLOCK, args, COUNT(args)), KILN_ERR_INVALID, "null");
    args[3] = kiln_arg_pointer(&rgb);
    FAILS(kiln_launch(stream, kernel, ONE_BLOCK, args, COUNT(args)), KILN_ERR_INVALID, "rgb`");
}

TEST(a_struct_aligned_to_64_bytes_arrives_so, EVERYWHERE)
{
    int64_t *cell = new_cell();
    const struct cache_line line = {42};
    OK(KILN_LAUNCH(stream, kernel_of(aligned_file, "aligned"), ONE_BLOCK, cell, BYTES(line)));
#ifdef __aarch64__ /* where gcc aligns no argument past 16 bytes */
    ck_assert_int_eq(read_cell(cell) % 16, 42 % 16);
#else
    ck_assert_int_eq(read_cell(cell), 42);
#endif
}
