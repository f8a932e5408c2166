/* Static variables that kernels write. */
#include "base/common.h"
#include "tests/cuda/probe.h"
#include "tests/support/rig.h"

/* Each launch of `add` raises every term of `read`'s sum by 1, and that starts at 111. */
static const char source[] =
    "#include <string.h>\n"
    "KILN_PARAMS(KILN_SCALAR(int, p, 0))\n"
    "static int counts[5000], first = 100, step[2] = {1, 1};\n"
    "static struct { int low : 5; long wide; } record = {1, 10};\n"
    "static long copied;\n"
    "static void raise_it(long *p) { ++*p; }\n"
    "static int get(const int *p) { return *p; }\n"
    "static int next(int by) { static int calls; return calls += by; }\n"
    "KILN_KERNEL(add, KILN_OUT(long, out)) {\n"
    "    KILN_FOR(i, 5000) counts[i] += get(step + i % 2);\n"
    "    if (kiln_block_id() == 0) KILN_ONCE {\n"
    "        void (*f)(long *) = raise_it; f(&record.wide); record.low++; next(1);\n"
    "        kiln_atomic_add(&first, *KILN_CONSTANT(int));\n"
    "        const long more = copied + 1; memcpy(&copied, &more, sizeof more); } }\n"
    "KILN_KERNEL(read, KILN_OUT(long, out)) { KILN_ONCE\n"
    "    *out = first + counts[4999] + record.low + record.wide + copied + next(0); }\n";

static int64_t add_and_read(const struct rig *rig, kiln_program *program, int p)
{
    const kiln_param param = kiln_param_int("p", p);
    kiln_kernel *add = NULL, *read = NULL;
    OK(kiln_specialize(program, "add", &param, 1, &add));
    OK(kiln_specialize(program, "read", NULL, 0, &read));
    OK(KILN_LAUNCH(rig->stream, add, kiln_grid_blocks(3), rig->out));
    const int64_t sum = rig_run(rig, read);
    kiln_kernel_destroy(add);
    kiln_kernel_destroy(read);
    return sum;
}

/* Run 0 changes the tier between launches, run 1 is checked, and run 2 is on a GPU. */
START_TEST(a_program_keeps_them_across_launches_kernels_builds_and_tiers)
{
    static const char *const modes[] = {"rtc=tcc", "check=on", "rtc=native"};
    struct rig rig = rig_open_on(_i == 2 ? "cuda" : "cpu", OPTIONS(modes[_i]));
    const int one = 1;
    kiln_program *program = NULL, *twin = NULL;
    OK(kiln_write_constant(rig.stream, 0, &one, sizeof one));
    OK(kiln_program_from_source(rig.device, "k.c", source, NULL, &program));
    OK(kiln_program_from_source(rig.device, "k.c", source, NULL, &twin));
    ck_assert_int_eq(add_and_read(&rig, program, 0), 111 + 6);
    ck_assert_int_eq(add_and_read(&rig, program, 1), 111 + 12);
    OK(kiln_device_set(rig.device, "rtc=native"));
    ck_assert_int_eq(add_and_read(&rig, program, 0), 111 + 18);
    ck_assert_int_eq(add_and_read(&rig, twin, 0), 111 + 6);

    int first = 0;
    OK(kiln_read_variable(rig.stream, program, "first", 0, &first, sizeof first));
    OK(kiln_stream_sync(rig.stream));
    ck_assert_int_eq(first, 103);
    FAILS(kiln_program_variable(program, "step", NULL, NULL), KILN_ERR_NOT_FOUND, "it has: counts");
    kiln_program_destroy(program);
    kiln_program_destroy(twin);
    rig_close(&rig);
}
END_TEST

START_TEST(one_that_tiers_could_not_share_is_refused)
{
    static const char *const cases[][2] = {
        {"static const char *name = \"a\";\n#define WRITE name++", "initialiser holds an address"},
        {"static int a[2], *b = a;\n#define WRITE a[1] = *b", "'a', since its address is in"},
        {"#if KILN_ON_NATIVE\nstatic int a = 1;\n#else\nstatic int a = 2;\n#endif\n"
         "#define WRITE a++",
         "such as `a`, but `#if` gives them other"},
        {"static int a;\n#if KILN_ON_NATIVE\n#define WRITE a++\n#else\n#define WRITE\n#endif",
         "such as `a`, but `#if` gives them other"}};
    struct rig rig = rig_open(OPTIONS("rtc=native"));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        kiln_program *program = NULL;
        kiln_kernel *kernel = NULL;
        kiln_status status = kiln_program_from_source(
            rig.device, "k.c",
            test_format("%s\nKILN_KERNEL(k, KILN_OUT(long, out)) { WRITE; }", cases[i][0]), NULL,
            &program);
        status = status == KILN_OK ? kiln_specialize(program, "k", NULL, 0, &kernel) : status;
        FAILS(status, i < 2 ? KILN_ERR_COMPILE : KILN_ERR_INVALID, cases[i][1]);
        kiln_program_destroy(program);
    }
    rig_close(&rig);
}
END_TEST

TEST_GROUP(statics)
{
    tcase_add_loop_test(group, a_program_keeps_them_across_launches_kernels_builds_and_tiers, 0,
                        gpu_absence() ? 2 : 3);
    tcase_add_test(group, one_that_tiers_could_not_share_is_refused);
}
