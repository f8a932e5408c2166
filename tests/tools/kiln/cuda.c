/* The command on CUDA source. */
#include "tests/tools/kiln/command.h"

#include <stdlib.h>

static void write_source(void)
{
    test_write(
        "k.cu",
        "__constant__ float gain[2] = {1, 1};\n__device__ int calls;\n"
        "__global__ void turn(float4 *p, float2 by) { float4 &own = p[threadIdx.x];\n"
        "  own = make_float4(own.w * gain[1], own.x, by.x, by.y); atomicAdd(&calls, 1); }\n"
        "template <int N> __global__ void shape(int *out, int add) { extern __shared__ int s[];\n"
        "  s[N] = add; *out = gridDim.y * 1000 + blockDim.z * 100 + s[N] + N; }\n"
        "__global__ void twice(half *x) { x[threadIdx.x] += x[threadIdx.x]; }\n"
        "__global__ void first(const half2 *x, float *y) { *y = __half2float(x->y); }\n"
        "__global__ void greet() { printf(\"%d:%u %.1f\\n\", blockIdx.x, threadIdx.y, 0.5f); }\n");
}

START_TEST(the_example_sums)
{
    ck_assert_str_eq(OUTPUT(KILN("run", test_source_path("examples/sum.cu"), "sum<int>",
                                 "x=iota:1000", "total=0", "n=1000", "--grid", "4", "--block", "64",
                                 "--print", "total", "--verify")),
                     "499500\n");
}
END_TEST

START_TEST(rows_of_four_serve_for_vectors_and_variables_go_by_name)
{
    static const float rows[2][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}};
    write_source();
    write_npy(1, npy_header("'<f4'", "(2, 4)"), rows, sizeof rows);
    ck_assert_str_eq(OUTPUT(KILN("run", "k.cu", "turn", "p=a.npy", "by=9,10", "gain=1,0.5",
                                 "--block=2", "--print=p", "--repeat=3")),
                     "2 1 9 10\n4 5 9 10\n");
    ck_assert_str_eq(OUTPUT(KILN("run", "k.cu", "turn", "p=a.npy", "by=0,0", "calls=40",
                                 "--block=2", "--print=calls", "--repeat=3")),
                     "42\n");
    write_npy(1, npy_header("'<f4'", "(2, 3)"), rows, sizeof(float[2][3]));
    REFUSED(KILN("run", "k.cu", "turn", "p=a.npy", "by=0,0", "--block=1"), "float4");
}
END_TEST

START_TEST(halves_are_read_and_saved_as_float16)
{
    write_source();
    OUTPUT(KILN("run", "k.cu", "twice", "x=0.25,3", "--block=2", "--save", "x=x.npy"));
    ASSERT_CONTAINS(test_read("x.npy", NULL) + 10, "'<f2'");
    ck_assert_str_eq(OUTPUT(KILN("run", "k.cu", "twice", "x=x.npy", "--block=2", "--print=x")),
                     "1 12\n");
    ck_assert_str_eq(OUTPUT(KILN("run", "k.cu", "first", "x=1,2", "y=0", "--block=1", "--print=y",
                                 "--rtc=native")),
                     "2\n");
    /* A compiler's own half, which not every one has: so the value is read before the build. */
    test_write("k.c", "KILN_KERNEL(k, KILN_INOUT(_Float16, x), KILN_VAL(int, n)) {}\n");
    REFUSED(KILN("run", "k.c", "k", "x=1e6", "n=0"), "out of range for float16");
    REFUSED(KILN("run", "k.c", "k", "x=x.npy", "n=0.5"), "not a whole number");
}
END_TEST

START_TEST(the_launch_is_as_the_flags_say)
{
    write_source();
    ck_assert_str_eq(OUTPUT(KILN("run", "k.cu", "shape<3>", "out=0", "add=20", "--bake=add",
                                 "--grid=1,7", "--block=1,1,2", "--shared=16", "--print=out")),
                     "7223\n");
    ASSERT_CONTAINS(OUTPUT(KILN("run", "k.cu", "greet", "--block=1,2")), "0:0 0.5\n0:1 0.5\n");
    MISUSED(KILN("run", "k.cu"), "shape<...>");
    REFUSED(KILN("run", "k.cu", "greet", "--block=33,32"), "1024");
    REFUSED(KILN("run", "k.cu", "shape", "out=0", "add=0", "--block=1"), "template");
    MISUSED(KILN("run", "k.cu", "greet", "--grid=1,2,3,4"), "--grid");
    ck_assert_int_eq(rename("k.cu", "k.txt"), 0);
    OUTPUT(KILN("run", "k.txt", "greet", "--language=cuda", "--block=1"));
}
END_TEST

START_TEST(a_build_serves_a_run_that_has_no_compiler)
{
    write_source();
    setenv("KILN_CACHE_DIR", "cache", 1);
    OUTPUT(KILN("build", "k.cu", "shape<1>", "add=5", "--block=2,2"));
    ASSERT_CONTAINS(OUTPUT(KILN("run", "k.cu", "shape<1>", "out=0", "add=5", "--bake=add",
                                "--block=2,2", "--shared=8", "--option=cc=none")),
                    "native");
}
END_TEST

START_TEST(a_miss_is_put_down_to_the_shape_or_to_what_is_baked)
{
    test_write("k.cu", "__global__ void k(int *out, int a, int b) { *out = a + b; }");
    setenv("KILN_CACHE_DIR", "cache", 1);
    OUTPUT(KILN("build", "k.cu", "k", "a=1", "--block=32"));
    OUTPUT(KILN("build", "k.cu", "k", "b=1", "--block=32"));
    OUTPUT(KILN("build", "k.cu", "k", "b=1", "--block=8,4"));
    const char *reasons = OUTPUT(KILN("cache", "why"));
    ASSERT_CONTAINS(reasons, "b is now baked");
    ASSERT_CONTAINS(reasons, "block_y 1 → 4");
}
END_TEST

START_TEST(an_embedded_file_has_the_instances_that_are_named)
{
    write_source();
    ASSERT_CONTAINS(OUTPUT(KILN("embed", "k.cu", "shape<7>", "-o", "-", "--name=n")), "shape<7>");
    REFUSED(KILN("embed", "k.cu", "shapes", "-o", "-", "--name=n"), "shapes");
}
END_TEST

TEST_GROUP(cuda)
{
    tcase_add_test(group, the_example_sums);
    tcase_add_test(group, rows_of_four_serve_for_vectors_and_variables_go_by_name);
    tcase_add_test(group, halves_are_read_and_saved_as_float16);
    tcase_add_test(group, the_launch_is_as_the_flags_say);
    tcase_add_test(group, a_build_serves_a_run_that_has_no_compiler);
    tcase_add_test(group, a_miss_is_put_down_to_the_shape_or_to_what_is_baked);
    tcase_add_test(group, an_embedded_file_has_the_instances_that_are_named);
}
