/* The meanings that need a launch: failures, math=fast, old files and declarations. */
#include "base/common.h"
#include "tests/support/rig.h"

#include <dlfcn.h>
#include <math.h>
#include <sys/mman.h>

static const char *const tiers[][3] = {{"rtc=tcc"}, {"rtc=native"}, {"rtc=native", "cc=clang"}};

static kiln_kernel *kernel_with(const struct rig *rig, const char *source, const char *option)
{
    kiln_program *program = NULL;
    kiln_kernel *kernel = NULL;
    OK(kiln_program_from_source(rig->device, "k.c", source, OPTIONS(option), &program));
    OK(kiln_specialize(program, "k", NULL, 0, &kernel));
    kiln_program_destroy(program);
    return kernel;
}

START_TEST(a_failure_names_its_place_and_touches_nothing_more)
{
    static const char *const messages[] = {"`scratch` in `fill`", "`scratch` in `fill`", "`dive`",
                                           "n != 3"};
    struct rig rig = rig_open(tiers[_i]);
    kiln_kernel *kernel = rig_kernel(
        &rig,
        "#include <assert.h>\n"
        "static int fill(long n) { volatile float scratch[n]; return scratch[0] = 1; }\n"
        "static int dive(long n) { volatile char pad[999]; pad[0] = n; return n ? dive(n - 1) + "
        "pad[0] : 0; }\n"
        "KILN_KERNEL(k, KILN_OUT(long, out), KILN_VAL(int, n)) {\n"
        "    assert(n != 3);\n"
        "    *out = n == 2 ? dive(1L << 40) : fill(n == 0 ? 50000000 : n == 1 ? -1 : 500000);\n}",
        -1);
    for (int n = 0; n < 4; n++) {
        OK(KILN_LAUNCH(rig.stream, kernel, kiln_grid_blocks(1), rig.out, n));
        FAILS(kiln_stream_sync(rig.stream), KILN_ERR_KERNEL, messages[n]);
        ck_assert_int_eq(rig.out[0], 0);
    }
    ASSERT_CONTAINS(kiln_last_error(), "k.c:5");
    OK(KILN_LAUNCH(rig.stream, kernel, kiln_grid_blocks(1), rig.out, 4));
    OK(kiln_stream_sync(rig.stream));
    ck_assert_int_eq(rig.out[0], 1);
    kiln_kernel_destroy(kernel);
    rig_close(&rig);
}
END_TEST

START_TEST(lengths_whose_product_wraps_are_too_large)
{
    struct rig rig = rig_open(tiers[_i]);
    kiln_kernel *kernel = rig_kernel(&rig,
                                     "KILN_KERNEL(k, KILN_OUT(long, out), KILN_VAL(long, n)) { "
                                     "volatile int a[n][n]; *out = a[0][0] = 1; }",
                                     -1);
    for (int i = 0; i < 2; i++) {
        OK(KILN_LAUNCH(rig.stream, kernel, kiln_grid_blocks(1), rig.out, i ? -2 : 1L << 32));
        FAILS(kiln_stream_sync(rig.stream), KILN_ERR_KERNEL, "`a` in `k` is too large");
    }
    kiln_kernel_destroy(kernel);
    rig_close(&rig);
}
END_TEST

START_TEST(a_struct_at_the_end_of_a_page_is_not_read_past)
{
    const size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_int_eq(mprotect(pages + page, page, PROT_NONE), 0);
    float *last = (float *)(pages + page) - 3;
    last[2] = 5;
    struct rig rig = rig_open(tiers[_i]);
    OK(kiln_host_register(rig.device, pages, page));
    kiln_kernel *kernel = rig_kernel(
        &rig,
        "typedef struct { float x, y, z; } vec3; static vec3 same(vec3 v) { return v; }\n"
        "KILN_KERNEL(k, KILN_OUT(long, out), KILN_IN(vec3, v)) { *out = same(*v).z; }",
        -1);
    OK(KILN_LAUNCH(rig.stream, kernel, kiln_grid_blocks(1), rig.out, last));
    OK(kiln_stream_sync(rig.stream));
    ck_assert_int_eq(rig.out[0], 5);
    kiln_kernel_destroy(kernel);
    rig_close(&rig);
}
END_TEST

START_TEST(fast_math_keeps_nans_and_infinities)
{
    enum { COUNT = 32 };
    struct rig rig = rig_open(tiers[_i]);
    float *in = (float *)rig.out, *products = in + COUNT, *roots = products + COUNT;
    for (int i = 0; i < COUNT; i++)
        in[i] = NAN;
    kiln_kernel *kernel = kernel_with(
        &rig,
        "KILN_KERNEL(k, KILN_IN(float, x), KILN_OUT(float, y), KILN_VAL(int, n))\n"
        "{ KILN_FOR(i, n) y[i] = x[i] * 0.0f; KILN_FOR(i, n) y[n + i] = 1 / sqrtf(y[n + i]); }",
        "math=fast");
    OK(KILN_LAUNCH(rig.stream, kernel, kiln_grid_blocks(1), in, products, COUNT));
    OK(kiln_stream_sync(rig.stream));
    for (int i = 0; i < COUNT; i++)
        ck_assert(isnan(products[i]) && roots[i] == INFINITY);
    kiln_kernel_destroy(kernel);
    rig_close(&rig);
}
END_TEST

/* What `kiln embed` of version 0.1.0 wrote, less the source's second copy. */
START_TEST(a_file_from_the_first_release_still_runs_its_source)
{
    test_write(
        "old.c",
        "#include <kiln/detail/embed.h>\n#include <kiln/kernel.h>\n"
        "KILN_KERNEL(k, KILN_OUT(int64_t, out)) { *out = 7; }\n"
        "KILN_EMBEDDED_(old, \"k.c\", \"#line 1 \\\"k.c\\\"\\n#include <kiln/kernel.h>\\n\"\n"
        "    \"KILN_KERNEL(k, KILN_OUT(int64_t, out)) { *out = 7; }\\n\", 0)\n");
    const struct test_run build =
        RUN("cc", "-shared", "-fPIC", "-I", test_source_path("include"), "old.c", "-o", "old.so");
    ck_assert_msg(build.status == 0, "%.1000s", build.err);
    const struct kiln_embedded *old = dlsym(dlopen("./old.so", RTLD_NOW), "old");
    struct rig rig = rig_open(OPTIONS("rtc=tcc"));
    kiln_program *program = NULL;
    kiln_kernel *kernel = NULL;
    OK(kiln_program_from_embedded(rig.device, old, NULL, &program));
    OK(kiln_specialize(program, "k", NULL, 0, &kernel));
    ck_assert_int_eq(rig_run(&rig, kernel), 7);
    OK(kiln_device_set(rig.device, "rtc=off"));
    ck_assert_int_ne(KILN_LAUNCH(rig.stream, kernel, kiln_grid_blocks(1), rig.out), KILN_OK);
    ASSERT_CONTAINS(kiln_last_error(), "`kiln embed` again");
    kiln_kernel_destroy(kernel);
    kiln_program_destroy(program);
    rig_close(&rig);
}
END_TEST

START_TEST(declarations_come_with_no_compile)
{
    struct rig rig = rig_open(OPTIONS("cc=none"));
    kiln_program *program = NULL;
    const kiln_declarations *declared = NULL;
    OK(kiln_program_from_source(
        rig.device, "k.c",
        "struct hit { char layer; float at[3]; unsigned flags : 5; };\n"
        "KILN_PARAMS(KILN_SCALAR(int, radius, 7), KILN_TABLE(double, taps, 9))\n"
        "KILN_KERNEL(second, KILN_IN(struct hit, hits), KILN_VAL(uint16_t, n)) {}\n"
        "KILN_KERNEL(first) {} KILN_BOUNDS(first, 0, 0, 3)",
        NULL, &program));
    OK(kiln_program_declarations(program, &declared));
    ck_assert_int_eq(rig_stat(&rig, "compiles.tcc"), 0);
    ck_assert_uint_eq(declared->kernel_count, 2);
    ck_assert_int_eq(declared->kernels[0].bounds.forced_blocks, 3);
    ck_assert_int_eq(*(const int *)declared->defaults, 7);
    ck_assert_int_eq(declared->params.fields[1].limit, 9);
    const kiln_field *arguments = declared->kernels[1].arguments.fields;
    ck_assert(arguments[0].role == KILN_ROLE_IN && arguments[1].type->kind == KILN_TYPE_UNSIGNED);
    ck_assert_str_eq(arguments[0].type->name, "struct hit");
    const kiln_field *members = arguments[0].type->members.fields;
    ck_assert_str_eq(members[1].name, "at");
    ck_assert(members[1].offset == 4 && members[1].type->length == 3 && members[2].bits == 5);
    kiln_program_destroy(program);
    rig_close(&rig);
}
END_TEST

TEST_GROUP(launches)
{
    const int count = test_has_program("clang") ? 3 : 2;
    tcase_add_loop_test(group, a_failure_names_its_place_and_touches_nothing_more, 0, count);
    tcase_add_loop_test(group, lengths_whose_product_wraps_are_too_large, 0, count);
    tcase_add_loop_test(group, a_struct_at_the_end_of_a_page_is_not_read_past, 0, count);
    tcase_add_loop_test(group, fast_math_keeps_nans_and_infinities, 0, count);
    tcase_add_test(group, a_file_from_the_first_release_still_runs_its_source);
    tcase_add_test(group, declarations_come_with_no_compile);
}
