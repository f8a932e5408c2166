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
    "static int get(int *p) { return *p; }\n"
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
        {"#if KILN_ON_NATIVE\nstatic int a = 1;\n#else\nstatic int a = 2;\n#endif\n#define WRITE "
         "a++",
         "such as `a`, but `#if` or"},
        {"static int a;\n#if KILN_ON_NATIVE\n#define WRITE a++\n#else\n#define WRITE\n#endif",
         "such as `a`, but `#if` or"},
        {"static int a;\n#if KILN_ON_NATIVE\n__int128 wide;\n#endif\n#define WRITE a++",
         "such as `a`, but this build has code for one compiler"}};
    struct rig rig = rig_open(OPTIONS("rtc=native"));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        kiln_program *program = NULL;
        kiln_kernel *kernel = NULL;
        OK(kiln_program_from_source(
            rig.device, "k.c",
            test_format("%s\nKILN_KERNEL(k, KILN_OUT(long, out)) { WRITE; }", cases[i][0]), NULL,
            &program));
        FAILS(kiln_specialize(program, "k", NULL, 0, &kernel), KILN_ERR_INVALID, cases[i][1]);
        kiln_program_destroy(program);
    }
    rig_close(&rig);
}
END_TEST

static const char unshared[] =
    "#include <stdlib.h>\n#include <string.h>\n"
    "static long table[3] = {5, 6, 7}, *const rows[] = {0, table + 1}, *last, plain[2];\n"
    "static struct { const char *name; int low : 3; } record = {\"a\"};\n"
    "struct view { long *from, *to; }; static long *const literal = (long[]){1};\n"
    "static long *at(long *p, long i) { return p + i; }\n"
    "static void put(long *p, long value) { *p = value; }\n"
    "static void aim(struct view *view, long *from) { view->from = from; }\n"
    "static int same(const void *a, const void *b) { return 0; }\n";

/* Those with no message only read, and copy `table` to `out`. */
static const char *const writes[][2] = {
    {"KILN_FOR(i, 99) *at(i == 70 ? plain : out, i % 2) = 1;", ":10: the static variable `plain`"},
    {"KILN_ONCE { if (!last) last = table; *out = *last; }", "`last`"},
    {"KILN_FOR(i, 3) *at(out, i) = *at(table, i); kiln_barrier(); if (*out != 5) table[0] = 1;",
     NULL},
    {"kiln_atomic_add(&table[2], 1);", "`table`"},
    {"record.low += 1;", "`record`"},
    {"__typeof__(record) *p = &record; p->low = 1;", "`record`"},
    {"memcpy(table, out, 8);", "`table`"},
    {"put(rows[1], 1);", ":7: the static variable `table`"},
    {"void (*f)(long *, long) = put; f(plain, 1);", "`plain`"},
    {"struct view v, *p = &v; aim(p, plain); v.from[1]++;", "`plain`"},
    {"long *p = out, *q = out; for (int i = 0; i < 3; i++) { *p = 1; p = q; q = plain; }",
     "`plain`"},
    {"*(long *)((uintptr_t)plain + 8) = 1;", "`plain`"},
    {"*(long *)bsearch(out, plain, 2, sizeof *plain, same) = 1;", "`plain`"},
    {"++*literal;", "can only be read"},
    {"struct view v = {0, out}; aim(&v, table); KILN_ONCE { v.to[0] = v.from[0]; "
     "memcpy(v.to + 1, v.from + 1, 16); }",
     NULL}};

/* Run 0 has them all on libtcc, and the others the first four on `native` and on a GPU. */
START_TEST(a_write_to_one_that_each_build_has_fails_and_a_read_does_not)
{
    struct rig rig = rig_open_on(_i == 2 ? "cuda" : "cpu", OPTIONS(_i ? "rtc=native" : "rtc=tcc"));
    for (size_t i = 0; i < (_i ? 4 : COUNT_OF(writes)); i++) {
        kiln_kernel *kernel = rig_kernel(
            &rig,
            test_format("%sKILN_KERNEL(k, KILN_OUT(long, out)) { %s }", unshared, writes[i][0]),
            -1);
        memset(rig.out, 0, 3 * sizeof *rig.out);
        OK(KILN_LAUNCH(rig.stream, kernel, kiln_grid_blocks(1), rig.out));
        if (writes[i][1])
            FAILS(kiln_stream_sync(rig.stream), KILN_ERR_KERNEL, writes[i][1]);
        else
            OK(kiln_stream_sync(rig.stream));
        for (int k = 0; k < 3 && !writes[i][1]; k++)
            ck_assert_int_eq(rig.out[k], 5 + k);
        kiln_kernel_destroy(kernel);
    }
    rig_close(&rig);
}
END_TEST

TEST_GROUP(statics)
{
    tcase_add_loop_test(group, a_program_keeps_them_across_launches_kernels_builds_and_tiers, 0,
                        gpu_absence() ? 2 : 3);
    tcase_add_loop_test(group, a_write_to_one_that_each_build_has_fails_and_a_read_does_not, 0,
                        gpu_absence() ? 2 : 3);
    tcase_add_test(group, one_that_tiers_could_not_share_is_refused);
}
