/* What would silently give a wrong result is refused, and what is only like it is not. */
#include "base/common.h"
#include "tests/support/rig.h"

#define HELPERS                                                                                    \
    "static void row(kiln_context kiln, long *out) { KILN_FOR_THREADS(j, 4) out[j] = 1; }\n"       \
    "static void rows(kiln_context kiln, long *out) { row(kiln, out); }\n"                         \
    "static void all(kiln_context kiln, long *out) { KILN_FOR(i, 2) row(kiln, out); }\n"           \
    "static void maybe(kiln_context kiln, int all) { if (all) kiln_barrier(); }\n"                 \
    "static void unless(kiln_context kiln, int own) { if (own) return; kiln_barrier(); }\n"

static const char *const nestings[][2] = {
    {"KILN_FOR(i, 2) KILN_FOR(j, 4) out[i * 4 + j] = 1;", ":6: KILN_FOR needs the whole block"},
    {"KILN_FOR(i, 8) out[i] = 1 + (i ? kiln_block_sum(1) : 0);", "kiln_block_sum needs the whole"},
    {"KILN_FOR_2D(y, 2, x, 2) KILN_FOR_THREADS(j, 4) out[j] = 1;", "cannot stand in KILN_FOR:"},
    {"KILN_FOR_THREADS(i, 2) if (i) KILN_FOR_3D(z, 1, y, 1, x, 4) out[x] = 1;", "plain `for`"},
    {"KILN_ONCE { KILN_FOR_THREADS_2D(y, 2, x, 2) out[x] = 1; }", "cannot stand in KILN_ONCE"},
    {"KILN_FOR_THREADS(i, 8) KILN_FOR_BLOCKS(b, 2) kiln_barrier();", "kiln_barrier needs"},
    {"KILN_FOR(i, 2) rows(kiln, out + 4 * i);", ":6: KILN_FOR_THREADS needs"},
    {"all(kiln, out);", ":3: KILN_FOR_THREADS needs"},
    {"KILN_FOR_BLOCKS(b, 2) { rows(kiln, out); kiln_barrier(); }"
     "KILN_FOR(i, 9) { maybe(kiln, 0); unless(kiln, 1); if (*out > 1) kiln_barrier(); }",
     NULL}};

/* Run 0 has them all on libtcc, and run 1 the first two on `native`. */
START_TEST(what_needs_the_whole_block_fails_where_only_some_threads_come)
{
    struct rig rig = rig_open(OPTIONS(_i ? "rtc=native" : "rtc=tcc"));
    for (size_t i = 0; i < (_i ? 2 : COUNT_OF(nestings)); i++) {
        kiln_kernel *kernel = rig_kernel(
            &rig, test_format(HELPERS "KILN_KERNEL(k, KILN_OUT(long, out)) { %s }", nestings[i][0]),
            -1);
        OK(KILN_LAUNCH(rig.stream, kernel, kiln_grid_blocks(1), rig.out));
        if (nestings[i][1])
            FAILS(kiln_stream_sync(rig.stream), KILN_ERR_KERNEL, nestings[i][1]);
        else
            OK(kiln_stream_sync(rig.stream));
        kiln_kernel_destroy(kernel);
    }
    rig_close(&rig);
}
END_TEST

static kiln_status specialize(const struct rig *rig, const char *source, const char *option)
{
    kiln_program *program = NULL;
    kiln_kernel *kernel = NULL;
    OK(kiln_program_from_source(rig->device, "k.c", source, OPTIONS(option), &program));
    const kiln_status status = kiln_specialize(program, "k", NULL, 0, &kernel);
    kiln_kernel_destroy(kernel);
    kiln_program_destroy(program);
    return status;
}

static const char *with_one_thread(const char *body)
{
    return test_format("#if KILN_ON_NATIVE\n__int128 wide;\n#endif\n"
                       "static int own(kiln_context kiln) { return kiln_thread_id(); }\n"
                       "KILN_KERNEL(other, KILN_OUT(int, x)) { KILN_FOR(i, 9) x[i] = 1; }\n"
                       "KILN_KERNEL(k, KILN_OUT(int, x)) {\n%s\n}\n",
                       body);
}

START_TEST(a_kernel_that_needs_many_threads_is_not_run_with_one)
{
    static const char *const refused[] = {
        "x[kiln_block_id() * kiln_thread_count() + kiln_thread_id()] = 1;",
        "for (int k = 0; k < kiln_thread_count(); k += 2) x[own(kiln)] += k;",
        "KILN_FOR_BLOCKS(b, 9) x[b * 32 + kiln_lane_id()] = 1;",
        "KILN_FOR(i, 64) x[i] += kiln_warp_shuffle_xor(x[i], 1);",
        "KILN_FOR_THREADS(i, 9) x[own(kiln)] += i;",
        "KILN_FOR_BLOCKS(b, 9) x[b * kiln_thread_count() + own(kiln)] = 1;",
        "KILN_FOR(i, 9) x[i] = 0; int t = own(kiln), g = kiln_block_id() * kiln_thread_count() + t;"
        "if (g < 99) x[9 + g] = 1;",
        "KILN_SHARED int bins[256]; const int t = kiln_thread_id(); bins[t] = 0; kiln_barrier();"
        "KILN_FOR(i, 9) bins[i]++; kiln_barrier(); kiln_atomic_add(x + t, bins[t]);",
        "KILN_FOR(i, 9) x[i] = 0; int *p = x + kiln_thread_id(); p[9] = 1;",
        "int t = own(kiln); if (t < 9) *(x + t) = 1; KILN_FOR(i, 9) x[i]++;",
        "KILN_SHARED int s[256]; int t = own(kiln); for (int i = t; i < 9; i += "
        "kiln_thread_count())"
        "s[t] = x[i]; for (int k = 128; k; k /= 2) { kiln_barrier(); if (t < k) s[t] += s[t + k]; "
        "}"};
    static const char *const taken[] = {
        "if (kiln_thread_id() == 0) *x = 1;",
        "int n = kiln_thread_count(), all = n * kiln_block_count(), t = kiln_block_id() * n + "
        "own(kiln); for (int i = t; i < 9; i = i + all) x[i] = 1;",
        "int n = kiln_thread_count(), t = kiln_block_id() * n + own(kiln), sum = abs(t) < 5;"
        "for (int *p = &x[t]; p < x + 9; p += n * kiln_block_count()) sum += *p; x[9 + t] = sum;",
        "KILN_SHARED struct { int a[1024]; } s; int *p = s.a, t = own(kiln), v = x[0];"
        "KILN_FOR(i, 9) p[t] = s.a[t] = abs(v + t) / kiln_thread_count();",
        "KILN_SHARED int sums[1024]; int t = own(kiln); sums[t] = 0; KILN_FOR(i, 9) sums[t] += "
        "x[i];"
        "for (int s = kiln_thread_count() / 2; s; s /= 2) { kiln_barrier(); if (t < s) sums[t] += "
        "sums[t + s]; } if (t == 0) kiln_atomic_add(x, sums[0]);",
        "int n = kiln_thread_count(), across = (99 + n - 1) / n; KILN_FOR_BLOCKS(b, across) {"
        "int i = b * n + own(kiln); if (i < 99) x[i] = 1; }",
        "int n = kiln_thread_count(), i = kiln_block_id() * n + own(kiln); KILN_FOR(k, 9) x[k] = 0;"
        "while (i < 99) { x[9 + i] = 1; i += n * kiln_block_count(); }",
        "int step = kiln_thread_count(); for (int i = own(kiln); i < 9; i += step) x[i] = 1;",
        "#if KILN_ON_GPU\nx[kiln_thread_id()] = 1;\n#endif"};
    struct rig rig = rig_open(OPTIONS("rtc=tcc"));
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        FAILS(specialize(&rig, with_one_thread(refused[i]), NULL), KILN_ERR_INVALID,
              "gives its blocks one thread");
    OK(specialize(&rig, with_one_thread(refused[0]), "bounds=k=1,0,0"));
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        OK(specialize(&rig, with_one_thread(taken[i]), NULL));
    rig_close(&rig);
}
END_TEST

TEST_GROUP(rules)
{
    tcase_add_loop_test(group, what_needs_the_whole_block_fails_where_only_some_threads_come, 0, 2);
    tcase_add_test(group, a_kernel_that_needs_many_threads_is_not_run_with_one);
}
