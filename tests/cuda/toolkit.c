/* What can be tested with the CUDA toolkit and no GPU, or with neither. */
#include "tests/cuda/probe.h"

#include <glob.h>
#include <stdlib.h>

#define KILN(...) RUN("env", "KILN_CACHE_DIR=cache", test_build_path("kiln"), __VA_ARGS__)
#define BUILD(...) KILN("build", "--device", "cuda", "--arch", "sm_90", __VA_ARGS__)

static const char *output_of(struct test_run run)
{
    ck_assert_msg(run.status == 0, "%.1500s", run.err);
    return run.out;
}

static void assert_refused(struct test_run run, const char *part)
{
    ck_assert_int_eq(run.status, 1);
    ASSERT_CONTAINS(run.err, part);
}

static void write_kernel(const char *text)
{
    test_write("k.c", test_format("#include <kiln/kernel.h>\n%s\n", text));
}

START_TEST(without_a_gpu_opening_one_names_what_is_missing)
{
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    kiln_device *device = NULL;
    FAILS(kiln_device_open("cuda", NULL, &device), KILN_ERR_UNAVAILABLE, "NVIDIA");
    FAILS(kiln_device_open("cuda:1", NULL, &device), KILN_ERR_UNAVAILABLE, "NVIDIA");
    static const char *const names[] = {"cuda:", "cuda:-1", "cuda:1x", "cuda:99999999999"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        FAILS(kiln_device_open(names[i], NULL, &device), KILN_ERR_NOT_FOUND, "cuda:N");
    ASSERT_CONTAINS(output_of(KILN("info")), "gpu      unavailable: no ");
}
END_TEST

START_TEST(kilns_declarations_are_the_toolkits)
{
    output_of(RUN("nvcc", "-x", "c", "-c", "-o", "declarations.o", "-D_GNU_SOURCE",
                  "-DWITH_TOOLKIT", "-I", test_source_path("."), "-I", test_source_path("include"),
                  test_source_path("tests/cuda/declarations.c")));
}
END_TEST

START_TEST(every_shipped_kernel_compiles_for_a_gpu)
{
    static const char *const patterns[] = {"kernels-src/*.c", "kernels-src/*/*.c",
                                           "examples/axpy.c"};
    glob_t files = {0};
    for (int i = 0; i < 3; i++)
        glob(test_source_path(patterns[i]), i > 0 ? GLOB_APPEND : 0, NULL, &files);
    ck_assert_uint_ge(files.gl_pathc, 4);
    for (size_t i = 0; i < files.gl_pathc; i++)
        ASSERT_CONTAINS(output_of(BUILD(files.gl_pathv[i])), "built in");
    globfree(&files);
}
END_TEST

START_TEST(kilns_maths_functions_compile_for_a_gpu)
{
    const char *path = test_source_path("tests/conformance/kernels/functions.c");
    ASSERT_CONTAINS(output_of(BUILD(path, "floats")), "built in");
    ASSERT_CONTAINS(output_of(BUILD(path, "doubles", "--math", "fast")), "built in");
}
END_TEST

START_TEST(a_cubin_is_kept_by_architecture_values_and_bounds)
{
    write_kernel("KILN_PARAMS(KILN_SCALAR(int, n, 1))\n"
                 "KILN_KERNEL(k, KILN_OUT(int, x)) { *x = KILN_PARAM(n); }");
    const char *first = output_of(BUILD("k.c"));
    ASSERT_CONTAINS(first, "built in");
    ck_assert_str_eq(output_of(BUILD("k.c", "n=1")),
                     test_format("%.32s  k  already there\n", first));
    ASSERT_CONTAINS(output_of(BUILD("k.c", "n=2")), "built in");
    ASSERT_CONTAINS(output_of(BUILD("k.c", "--arch", "sm_80")), "built in");
    ASSERT_CONTAINS(output_of(BUILD("k.c", "--math", "fast")), "built in");
    ASSERT_CONTAINS(output_of(BUILD("k.c", "--option", "bake=off")), "built in");
    ASSERT_CONTAINS(output_of(KILN("build", "k.c")), "built in");
    assert_refused(BUILD("k.c", "--arch", "sm_9"), "sm_90");
    ck_assert_int_eq(KILN("build", "k.c", "--arch", "sm_90").status, 2);
    write_kernel("KILN_KERNEL(k) {} KILN_BOUNDS(k, 1025, 0, 0)");
    assert_refused(BUILD("k.c"), "1 to 1024 threads");
}
END_TEST

START_TEST(an_error_that_only_nvrtc_sees_has_its_file_and_line)
{
    test_write("a (1).h",
               "static int *as_int(void *p)\n{\n    return __no_such_intrinsic(p);\n}\n");
    write_kernel("#include \"a (1).h\"\nKILN_KERNEL(k, KILN_OUT(int, x)) { *as_int(x) = 1; }");
    assert_refused(BUILD("k.c"), "a (1).h:3: error");
    write_kernel("KILN_KERNEL(k, KILN_OUT(char, x))\n"
                 "{ KILN_SHARED char a[49153]; a[*x] = 1; kiln_barrier(); *x = a[x[1]]; }");
    assert_refused(BUILD("k.c"), "too much shared data");
}
END_TEST

START_TEST(a_layout_that_differs_on_the_gpu_is_refused)
{
    static const char *const declarations[] = {
        "KILN_KERNEL(k, KILN_VAL(number, odd)) {}",
        "KILN_KERNEL(k, KILN_IN(number, odd)) {}",
        "KILN_PARAMS(KILN_SCALAR(number, odd, 0)) KILN_KERNEL(k) {}",
        "KILN_KERNEL(k, KILN_VAL(sign, odd)) {}",
        "KILN_PARAMS(KILN_TABLE(int, odd, 1 + KILN_ON_GPU)) KILN_KERNEL(k) {}",
        "#if KILN_ON_GPU\nKILN_KERNEL(k, KILN_VAL(int, x)) {}\n#else\nKILN_KERNEL(k) {}\n#endif",
    };
    write_kernel(
        test_format("#if KILN_ON_GPU\ntypedef float number; typedef unsigned sign;\n#else\n"
                    "typedef int number, sign;\n#endif\n%s",
                    declarations[_i]));
    assert_refused(BUILD("k.c"), _i < 5 ? "`odd` differs between builds" : "`x` differs");
}
END_TEST

TEST_GROUP(toolkit)
{
    tcase_add_test(group, without_a_gpu_opening_one_names_what_is_missing);
    ADD_UNLESS(test_has_program("nvcc") ? NULL : "there is no nvcc",
               kilns_declarations_are_the_toolkits, 1);
    ADD_UNLESS(nvrtc_absence(), every_shipped_kernel_compiles_for_a_gpu, 1);
    ADD_UNLESS(nvrtc_absence(), kilns_maths_functions_compile_for_a_gpu, 1);
    ADD_UNLESS(nvrtc_absence(), a_cubin_is_kept_by_architecture_values_and_bounds, 1);
    ADD_UNLESS(nvrtc_absence(), an_error_that_only_nvrtc_sees_has_its_file_and_line, 1);
    ADD_UNLESS(nvrtc_absence(), a_layout_that_differs_on_the_gpu_is_refused, 6);
}
