#include "tests/tools/kiln/command.h"

#include <unistd.h>

#define DOUBLER                                                                                    \
    "KILN_KERNEL(k, KILN_INOUT(float, x), KILN_VAL(int64_t, n)) { KILN_FOR(i, n) x[i] *= 2; }"

static const char *const modes[] = {"tcc", "native", "auto"};

START_TEST(the_report_has_the_times_and_the_tier_that_ran)
{
    write_kernel("KILN_KERNEL(k, KILN_OUT(int, x)) { KILN_FOR(i, 1) *x = KILN_ON_NATIVE; }");
    const char *report = OUTPUT(KILN("run", "k.c", "k", "x=9", "--rtc", modes[_i], "--blocks", "3",
                                     "--option", "threads=2", "--save", "x=x.npy"));
    ASSERT_CONTAINS(report, "kernel   k, 3 blocks, on cpu with 2 threads\ncompile  ");
    ASSERT_CONTAINS(report, "s\nrun      ");
    ASSERT_CONTAINS(report, test_format("s on %s\n", modes[_i]));
    ck_assert_str_eq(OUTPUT(keep("int", "x.npy")), test_format("%d\n", _i));
}
END_TEST

START_TEST(a_change_of_tier_during_the_run_is_shown)
{
    /* On tcc a block only passes time, until one has run on native. */
    write_kernel("KILN_KERNEL(k, KILN_INOUT(int, x)) { if (KILN_ON_NATIVE) kiln_atomic_or(x, 1);\n"
                 "  for (int i = 0; i < 100000 && !kiln_atomic_or(x, 0); i++) {} }");
    const struct test_run run =
        KILN("run", "k.c", "k", "x=0", "--blocks", "1000000", "--print", "x");
    ck_assert_str_eq(OUTPUT(run), "1\n");
    ASSERT_CONTAINS(run.err, " on tcc, then native\n");
}
END_TEST

START_TEST(each_repeat_starts_from_the_same_inputs)
{
    write_kernel("KILN_KERNEL(k, KILN_INOUT(int, x), KILN_OUT(int, y))\n"
                 "{ KILN_FOR(i, 1) { *x *= 2; *y += *x; } }");
    const struct test_run run =
        KILN("run", "k.c", "k", "x=3", "y=1", "--repeat", "5", "--rtc", "tcc", "--print", "y");
    ck_assert_str_eq(OUTPUT(run), "7\n");
    ASSERT_CONTAINS(run.err, "on tcc (median of 5, from ");
}
END_TEST

START_TEST(the_grid_and_the_device_are_the_users_to_choose)
{
    write_kernel("KILN_KERNEL(k, KILN_INOUT(int, x)) { KILN_ONCE kiln_atomic_add(x, 1); }");
    ck_assert_str_eq(OUTPUT(KILN("run", "k.c", "k", "x=0", "--blocks", "37", "--print", "x")),
                     "37\n");
    ck_assert_str_eq(OUTPUT(KILN("run", "k.c", "k", "x=0", "--blocks", "0", "--print", "x")),
                     "0\n");
    ck_assert_str_eq(OUTPUT(KILN("run", "k.c", "k", "x=0", "--items", "1", "--print", "x")), "1\n");
    ASSERT_CONTAINS(OUTPUT(KILN("run", "k.c", "k", "x=0", "--device", "host")), "on host");
    REFUSED(KILN("run", "k.c", "k", "x=0", "--device", "abacus"), "cpu");
    REFUSED(KILN("run", "k.c", "k", "x=0", "--rtc", "off"), "embed");
    REFUSED(KILN("run", "k.c", "k", "x=null", "--check"), "the pointer is null");
    REFUSED(KILN("run", "k.c", "k", "x=zeros:1000000", "--option", "memory_limit=1M"),
            "memory_limit");
}
END_TEST

START_TEST(a_block_size_is_run_and_is_built_ahead)
{
    write_kernel(
        "KILN_KERNEL(k, KILN_INOUT(int, x)) { kiln_atomic_add(x, 1); } KILN_BOUNDS(k, 8, 0, 3)");
    OUTPUT(KILN("build", "k.c", "--block-size", "50", "--cache-dir", "cache"));
    ck_assert_str_eq(
        OUTPUT(KILN("run", "k.c", "k", "x=0", "--block-size", "50", "--cache-dir", "cache", "--rtc",
                    "native", "--option", "cache_miss=error", "--print", "x")),
        "150\n");
    MISUSED(KILN("run", "k.c", "k", "x=0", "--block-size", "1025"), "1024");
}
END_TEST

START_TEST(source_as_editors_save_it_runs_from_any_path)
{
    const char *path = "my \"odd\" dir/it's $(k) \xc3\xa9\\.c";
    test_write("a 'b' c/step.h", "\xef\xbb\xbf#define STEP 40 // \xc2\xb5m\r\n");
    test_write(path,
               "\xef\xbb\xbf#include <kiln/kernel.h>\r\n#include <step.h>\r\n"
               "/* \xe6\xb8\xa9\xe5\xba\xa6, caf\xe9 */\r\n#define ADD(a) \\\r\n  (a + STEP)\r\n"
               "KILN_KERNEL(k, KILN_OUT(int, x)) { KILN_FOR(i, 1) *x = ADD(ONE + TWO); }");
    ck_assert_str_eq(OUTPUT(KILN("run", path, "k", "x=0", "-I", "a 'b' c", "-DONE", "-D",
                                 "TWO=1 + 1", "--rtc", modes[_i], "--print", "x")),
                     "43\n");
}
END_TEST

START_TEST(a_mistake_in_the_source_is_shown_at_its_line)
{
    write_kernel("KILN_KERNEL(k)\n{\n    int x = ;\n}");
    REFUSED(KILN("run", "k.c", "k", "--rtc", modes[_i]), "k.c:4");
    REFUSED(KILN("run", "absent.c", "k"), "absent.c");
    REFUSED(KILN("run", "kiln:absent", "k"), "sequence");
}
END_TEST

START_TEST(a_raise_is_shown_with_its_values_and_saves_nothing)
{
    const char *status = NULL;
    json_int_t code = 0, values[3] = {0};
    write_kernel("KILN_KERNEL(k, KILN_OUT(int, x)) { KILN_FOR(i, 1) kiln_raise(71, -123, 456, "
                 "INT64_MAX); }");
    const struct test_run run =
        REFUSED(KILN("run", "k.c", "k", "x=0", "--save", "x=x.npy", "--json"), "71");
    ASSERT_CONTAINS(run.err, "-123, 456, 9223372036854775807");
    unpack_json(run.out, "{s:{s:s, s:{s:I, s:[III]}}}", "error", "status", &status, "raise", "code",
                &code, "values", &values[0], &values[1], &values[2]);
    ck_assert_str_eq(status, "KILN_ERR_KERNEL");
    ck_assert(code == 71 && values[0] == -123 && values[1] == 456 && values[2] == INT64_MAX);
    ck_assert_int_ne(access("x.npy", F_OK), 0);
}
END_TEST

START_TEST(a_kernels_own_faults_end_with_a_hint)
{
    write_kernel(
        "KILN_KERNEL(k, KILN_OUT(float, x), KILN_VAL(int64_t, at)) { KILN_FOR(i, 1) x[at] += 1; }");
    OUTPUT(KILN("run", "k.c", "k", "x=zeros:2x5", "at=9"));
    REFUSED(KILN("run", "k.c", "k", "x=zeros:2x5", "at=10"),
            "past the end of `x`, which has 10 elements");
    REFUSED(KILN("run", "k.c", "k", "x=zeros:2x5", "at=-1"), "before the start of `x`");
    const char *message =
        REFUSED(KILN("run", "k.c", "k", "x=zeros:2x5", "at=1e15"), "too small").err;
    ASSERT_CONTAINS(message, "x: float32 2x5\n  at: 1e15\n");
}
END_TEST

START_TEST(running_off_the_end_of_a_buffer_names_it)
{
    write_kernel("KILN_KERNEL(k, KILN_IN(float, x), KILN_OUT(float, y), KILN_VAL(int64_t, n))\n"
                 "{ KILN_FOR(i, n) y[i] = x[i]; }");
    REFUSED(KILN("run", "k.c", "k", "x=iota:1000", "y=zeros:10", "n=1000", "--rtc", modes[_i]),
            "y: float32 10  <- ");
    REFUSED(KILN("run", "k.c", "k", "x=iota:16", "y=zeros:17", "n=17", "--rtc", modes[_i]),
            "x: float32 16  <- ");
    REFUSED(KILN("run", "k.c", "k", "x=iota:1000000", "y=0", "n=1e6", "--rtc", modes[_i]),
            "too small");
}
END_TEST

START_TEST(a_timeout_ends_an_endless_kernel)
{
    write_kernel("KILN_KERNEL(k, KILN_INOUT(int, x)) { while (!kiln_atomic_or(x, 0)) {} }");
    REFUSED(KILN("run", "k.c", "k", "x=0", "--rtc", "tcc", "--option", "timeout=0.2"), "timeout");
}
END_TEST

START_TEST(a_kernels_printf_stays_out_of_the_data)
{
    write_kernel("#include <stdio.h>\nKILN_KERNEL(k, KILN_IN(int, x)) { KILN_FOR(i, 1) "
                 "printf(\"hello\\n\"); }");
    ASSERT_CONTAINS(OUTPUT(KILN("run", "k.c", "k", "x=1")), "hello\nkernel");
    const struct test_run run = KILN("run", "k.c", "k", "x=1", "--print", "x");
    ck_assert_str_eq(OUTPUT(run), "1\n");
    ASSERT_CONTAINS(run.err, "hello\n");
}
END_TEST

static const char *const deaths[] = {"*(volatile int *)x[0] = 1;", "raise(SIGKILL);"};

START_TEST(a_kernels_printf_outlives_a_crash)
{
    write_kernel(
        test_format("#include <stdio.h>\nint raise(int);\nenum { SIGKILL = 9 };\n"
                    "KILN_KERNEL(k, KILN_IN(int64_t, x)) { KILN_ONCE printf(\"got here\"); %s }",
                    deaths[_i]));
    const struct test_run run = KILN("run", "k.c", "k", "x=0", "--blocks=1", "--rtc=native");
    ck_assert_int_eq(run.status, _i == 0 ? 1 : 128 + 9);
    ck_assert_str_eq(run.out, "got here");
}
END_TEST

START_TEST(json_survives_any_path_and_any_number)
{
    const char *file = NULL, *tier = NULL, *message = NULL;
    double compile = 0, shortest = 0, median = 0, longest = 0;
    int count = 0;
    test_write("caf\xe9 \"\xc3\xa9\".c",
               "#include <kiln/kernel.h>\n"
               "KILN_KERNEL(k, KILN_IN(float, x), KILN_IN(uint64_t, u), KILN_IN(bool, b)) {}\n");
    const char *out = OUTPUT(KILN("run", "caf\xe9 \"\xc3\xa9\".c", "k", "x=nan,-inf,-0.0,1.5",
                                  "u=1,0x8000000000000000", "b=true", "--print=x", "--print=u",
                                  "--print=b", "--rtc=tcc", "--repeat=4", "--json"));
    unpack_json(out, "{s:s, s:s, s:f, s:[{s:i, s:f, s:f, s:f}!], s:n}", "file", &file, "tier",
                &tier, "compile_seconds", &compile, "runs", "count", &count, "min_seconds",
                &shortest, "median_seconds", &median, "max_seconds", &longest, "verify");
    ck_assert_str_eq(file, "caf\xef\xbf\xbd \"\xc3\xa9\".c");
    ck_assert_str_eq(tier, "tcc");
    ck_assert(compile > 0 && count == 4 && 0 < shortest && shortest <= median && median <= longest);
    ASSERT_CONTAINS(
        out,
        "{\"dtype\": \"float32\", \"shape\": [4], \"values\": [\"nan\", \"-inf\", -0.0, 1.5]}");
    ASSERT_CONTAINS(out, "[1, \"9223372036854775808\"]");
    ASSERT_CONTAINS(out, "[true]");

    unpack_json(REFUSED(KILN("run", "\xff.c", "k", "--json"), "\\377.c").out, "{s:{s:s}}", "error",
                "message", &message);
    ASSERT_CONTAINS(message, "\xef\xbf\xbd.c");
}
END_TEST

START_TEST(verify_passes_where_the_tiers_agree)
{
    write_kernel(DOUBLER);
    const struct test_run run =
        KILN("run", "k.c", "k", "x=1,nan", "n=2", "--verify", "--print", "x");
    ck_assert_str_eq(OUTPUT(run), "2 nan\n");
    ASSERT_CONTAINS(run.err, "verify   the same bits on tcc, native\n");
    ASSERT_CONTAINS(OUTPUT(KILN("run", "k.c", "k", "x=1", "n=1", "--verify", "--json")),
                    "\"verify\": {\"same\": [\"tcc\", \"native\"], \"unable\": {}}");
}
END_TEST

START_TEST(verify_names_the_first_difference)
{
    write_kernel("KILN_KERNEL(k, KILN_OUT(float, x)) { KILN_FOR(i, 6) if (i > 3 && KILN_ON_NATIVE) "
                 "x[i] = -x[i]; }");
    REFUSED(KILN("run", "k.c", "k", "x=zeros:2x3", "--verify", "--rtc", "tcc", "--save", "x=x.npy"),
            "x[1, 1] is 0 on tcc but -0 on native (2 of 6 elements differ)");
    REFUSED(KILN("run", "k.c", "k", "x=zeros:6", "--verify", "--rtc", "native"),
            "x[4] is -0 on native but 0 on tcc");
    ck_assert_int_ne(access("x.npy", F_OK), 0);
}
END_TEST

START_TEST(verify_fails_if_only_one_tier_can_run)
{
    write_kernel(DOUBLER);
    REFUSED(KILN("run", "k.c", "k", "x=1", "n=1", "--verify", "--option", "cc=./absent"),
            "native cannot run: ");
    write_kernel("KILN_KERNEL(k, KILN_OUT(int, x)) { KILN_FOR(i, 1) { __int128 wide = 1; *x = "
                 "(int)wide; } }");
    REFUSED(KILN("run", "k.c", "k", "x=0", "--verify"), "tcc cannot run: ");
}
END_TEST

START_TEST(a_kernel_from_the_disk_cache_says_so_and_is_still_verified_on_each_tier)
{
    write_kernel("KILN_KERNEL(k, KILN_OUT(int, x)) { *x = KILN_ON_NATIVE; }");
    const struct test_run cold =
        KILN("run", "k.c", "k", "x=0", "--cache-dir", "c", "--rtc", "native");
    ck_assert_ptr_null(strstr(OUTPUT(cold), "disk cache"));
    ASSERT_CONTAINS(OUTPUT(KILN("run", "k.c", "k", "x=0", "--cache-dir", "c")),
                    ", from the disk cache\n");
    REFUSED(KILN("run", "k.c", "k", "x=0", "--cache-dir", "c", "--verify"),
            "is 1 on native but 0 on tcc");
}
END_TEST

START_TEST(the_last_struct_of_a_buffer_may_be_passed_by_value)
{
    write_kernel("typedef struct { uint8_t b[N]; } item;\n"
                 "static int last(item v) { return v.b[N - 1] + 1; }\n"
                 "KILN_KERNEL(k, KILN_IN(item, v), KILN_OUT(int, x)) { *x = last(v[63]); }");
    const struct test_run run = KILN("run", "k.c", "k", test_format("-DN=%d", _i), "v=zeros:64",
                                     "x=0", "--rtc", "tcc", "--print", "x");
    ck_assert_str_eq(OUTPUT(run), "1\n");
}
END_TEST

TEST_GROUP(run)
{
    tcase_add_test(group, a_kernel_from_the_disk_cache_says_so_and_is_still_verified_on_each_tier);
    tcase_add_loop_test(group, the_last_struct_of_a_buffer_may_be_passed_by_value, 1, 17);
    tcase_add_loop_test(group, the_report_has_the_times_and_the_tier_that_ran, 0, 2);
    tcase_add_test(group, a_change_of_tier_during_the_run_is_shown);
    tcase_add_test(group, each_repeat_starts_from_the_same_inputs);
    tcase_add_test(group, the_grid_and_the_device_are_the_users_to_choose);
    tcase_add_test(group, a_block_size_is_run_and_is_built_ahead);
    tcase_add_loop_test(group, source_as_editors_save_it_runs_from_any_path, 0, COUNT_OF(modes));
    tcase_add_loop_test(group, a_mistake_in_the_source_is_shown_at_its_line, 0, COUNT_OF(modes));
    tcase_add_test(group, a_raise_is_shown_with_its_values_and_saves_nothing);
    tcase_add_test(group, a_kernels_own_faults_end_with_a_hint);
    tcase_add_loop_test(group, running_off_the_end_of_a_buffer_names_it, 0, COUNT_OF(modes));
    tcase_add_test(group, a_timeout_ends_an_endless_kernel);
    tcase_add_loop_test(group, a_kernels_printf_outlives_a_crash, 0, COUNT_OF(deaths));
    tcase_add_test(group, a_kernels_printf_stays_out_of_the_data);
    tcase_add_test(group, json_survives_any_path_and_any_number);
    tcase_add_test(group, verify_passes_where_the_tiers_agree);
    tcase_add_test(group, verify_names_the_first_difference);
    tcase_add_test(group, verify_fails_if_only_one_tier_can_run);
}
