/* The search. Where a test names a winner, that does a hundredth of the others' work. */
#include "tests/support/rig.h"
#include "tests/tools/kiln/command.h"

#include <stdlib.h>

#define WORK(rounds) "int v = 0; for (int j = 0; j < (" rounds "); j++) v = (v * 5 + j) % 977;\n"
#define ON_TCC " --rtc tcc --option threads=1 --cache-dir cache "

static struct test_run tune(const char *words)
{
    return SHELL(test_format("exec \"$0\" tune" ON_TCC "%s", words));
}

static json_t *report_in(const char *text)
{
    json_t *report = NULL;
    unpack_json(text, "o", &report);
    return report;
}

static json_t *tune_json(const char *words)
{
    return report_in(OUTPUT(tune(test_format("--json %s", words))));
}

static const char *text_of(const json_t *value)
{
    char *text = json_dumps(value, JSON_ENCODE_ANY);
    const char *kept = test_format("%s", text ? text : "");
    free(text);
    return kept;
}

#define ASSERT_MEMBER(report, key, text)                                                           \
    ck_assert_str_eq(text_of(json_object_get(report, key)), text)

static json_int_t count_of(const json_t *report, const char *key)
{
    return json_integer_value(json_object_get(report, key));
}

static const json_t *result_of(const json_t *report, const char *setting)
{
    const json_t *results = json_object_get(report, "results");
    for (size_t i = 0; i < json_array_size(results); i++)
        if (strcmp(text_of(json_object_get(json_array_get(results, i), "setting")), setting) == 0)
            return json_array_get(results, i);
    ck_abort_msg("%s is not in %.1500s", setting, text_of(report));
    return NULL;
}

static void assert_way(const json_t *report, int way, const char *status, const char *reason)
{
    const json_t *result = result_of(report, test_format("{\"way\": %d}", way));
    ASSERT_MEMBER(result, "status", test_format("\"%s\"", status));
    ASSERT_CONTAINS(text_of(json_object_get(result, "reason")), reason);
}

/* `body` sees `way`. */
static void write_ways(const char *arguments, const char *body)
{
    write_kernel(test_format(
        "KILN_PARAMS(KILN_SCALAR(int, way, 0))\n"
        "KILN_KERNEL(k, %s) { const int way = KILN_PARAM(way); KILN_FOR(i, 1) {\n%s } }",
        arguments, body));
}

#define ONLY_WAY_1_IS_FAST WORK("way == 1 ? 1 : 100000") "out[0] += 1 + (v == out[0] + 1000);"

START_TEST(the_fastest_native_build_wins_whatever_the_environment_says)
{
    write_ways("KILN_INOUT(int, out)", ONLY_WAY_1_IS_FAST);
    setenv("KILN_RTC", "tcc", 1);
    setenv("KILN_CHECK", "on", 1);
    setenv("TMPDIR", ".", 1);
    setenv("KILN_CC", strchr(rig_write_compiler(""), '=') + 1, 1);
    const json_t *report = report_in(OUTPUT(
        KILN("tune", "k.c", "k", "out=5", "--over", "way=0,1,2", "--json", "--print", "out")));
    ASSERT_MEMBER(report, "best", "{\"way\": 1}");
    ASSERT_MEMBER(report, "default", "{\"way\": 0}");
    ASSERT_MEMBER(report, "exhaustive", "true");
    ASSERT_CONTAINS(text_of(json_object_get(report, "printed")), "\"values\": [6]");
    ck_assert_int_eq(rig_compiler_runs(), 3);
    ck_assert_str_eq(RUN("sh", "-c", "find kiln-tuning-* -mindepth 1").out, "");
}
END_TEST

/* The kernel's output tells whether a compiler is at work. */
START_TEST(builds_run_side_by_side_but_never_beside_a_launch)
{
    test_write("k.c",
               "#include <kiln/kernel.h>\n#include <unistd.h>\n"
               "KILN_KERNEL(k, KILN_OUT(int, out)) { *out = WAY * 0 + !access(\"busy\", F_OK); }");
    test_write("cc",
               "#!/bin/sh\n"
               "if mkdir busy; then trap 'rmdir busy' EXIT; sleep 0.1; else touch together; fi\n"
               "cc \"$@\"\n");
    const json_t *report = report_in(
        OUTPUT(SHELL("chmod +x cc && \"$0\" tune k.c k out=0 --blocks 1 --over WAY=0..2 -j2 --json "
                     "--cache-dir cache --option cc=./cc")));
    ck_assert_int_eq(count_of(report, "tried"), 3);
    ck_assert_ptr_null(strstr(text_of(report), "differs"));
    ck_assert_int_eq(access("together", F_OK), 0);
}
END_TEST

START_TEST(the_table_is_ranked_and_names_the_default_and_the_failures)
{
    write_ways("KILN_INOUT(int, out)", ONLY_WAY_1_IS_FAST "out[0] += way == 2;");
    const char *out = OUTPUT(tune("k.c k out=0 --over way=0..2 --save out=out.npy"));
    ASSERT_CONTAINS(out, "  way=1\n   2 ");
    ASSERT_CONTAINS(
        out, "way=0  (default)\n\ndiffers  way=2  out[0] is 2, not 1 (1 of 1 elements differ)\n");
    ASSERT_CONTAINS(out, "tried    3 settings, which is all,");
    ASSERT_CONTAINS(out, "\nbest     way=1\n");
    ck_assert_str_eq(OUTPUT(KILN("run", "k.c", "k", "out=out.npy", "way=1", "--print", "out")),
                     "2\n");
}
END_TEST

START_TEST(settings_that_go_wrong_are_reported_and_passed_over)
{
    write_kernel("KILN_KERNEL(k, KILN_IN(int, x), KILN_INOUT(int, out)) { KILN_FOR(i, 1) {\n"
                 "#if way == 1\n#error no such way\n#endif\n"
                 "if (way == 2) out[100] = 1;\n"
                 "if (way == 3) kiln_raise(7, 0, 0, 0);\n"
                 "while (way == 4 && *(volatile int *)out >= 0) {}\n"
                 "if (way == 5) out[1] = 1;\n"
                 "out[0] += x[0];\n"
                 "if (way == 6) *(int *)x = 9;\n" WORK(
                     "way == 7 || way == 8 ? 1 : 100000") "out[0] += (v < 0) + (way == 7); } }");
    const json_t *report = tune_json("k.c k x=3 out=1 -D way=0 --over way=0..8 --timeout 0.5 -j1");
    assert_way(report, 1, "compile", "no such way");
    assert_way(report, 2, "crashed", "it went past the end of this one");
    assert_way(report, 3, "failed", "raised error 7");
    assert_way(report, 4, "hung", "took more than 500 ms");
    assert_way(report, 5, "crashed", "wrote past the end of `out`");
    assert_way(report, 6, "crashed", "it wrote to an input: x[0] is 9, not 3");
    assert_way(report, 7, "differs", "out[0] is 5, not 4");
    ASSERT_MEMBER(report, "best", "{\"way\": 8}");
}
END_TEST

/* On the zeros that it is given, every way gives the same. The last element is no way's. */
START_TEST(a_setting_must_overwrite_what_the_default_overwrites)
{
    write_ways(_i ? "KILN_INOUT(float, out)" : "KILN_OUT(float, out)",
               "if (way != 1) out[0] = 0; out[1] = way == 2 ? out[1] + 5 : 5; out[2] += 1;");
    const json_t *report = tune_json("k.c k out=zeros:4 --over way=0..3 --budget 0.001 -j4");
    assert_way(report, 1, _i ? "ok" : "differs", _i ? "" : "from other contents out[0] is ");
    assert_way(report, 2, _i ? "ok" : "differs", _i ? "" : "from other contents out[1] is ");
    assert_way(report, 3, "ok", "");
}
END_TEST

START_TEST(a_default_that_needs_its_output_cleared_is_still_tuned)
{
    write_ways("KILN_OUT(int, out)", "out[out[0] * -100 + 1] = 0; out[0] = 0;");
    assert_way(tune_json("k.c k out=zeros:2 --over way=0,1 --budget 0.001"), 1, "ok", "");
}
END_TEST

START_TEST(two_arguments_may_be_one_buffer)
{
    write_ways("KILN_IN(int, x), KILN_OUT(int, out)",
               "if (way == 1) { *out = 1; *out += *x; } else { *out = *x + 1; }");
    const json_t *report = tune_json("k.c k x=7 out=same:x --over way=0..2 --budget 0.001 -j3");
    assert_way(report, 1, "differs", "out[0] is 2, not 8");
    assert_way(report, 2, "ok", "");
}
END_TEST

START_TEST(a_cuda_kernel_without_a_grid_gets_a_hint)
{
    test_write("k.cu", "__global__ void k(int *out) { out[threadIdx.x] = 1; }");
    ASSERT_CONTAINS(OUTPUT(tune("k.cu k out=zeros:2 --over block=1,2")), "ran as one block");
}
END_TEST

START_TEST(floats_may_differ_only_as_far_as_the_user_allows)
{
    write_kernel("typedef struct { char tag; float value; } hit;\n"
                 "KILN_KERNEL(k, KILN_OUT(hit, hits), KILN_OUT(int, scratch)) { KILN_FOR(i, 1) {\n"
                 "((char *)hits)[1] = way; hits[0].tag = way == 3; *scratch = way;\n"
                 "hits[0].value = way == 1 ? 100.5f : way == 4 ? NAN : 100;\n"
                 "hits[1].value = way == 2 ? -0.0f : 0; hits[2].value = way % 2 ? NAN : -NAN; } }");
    const char *call = "k.c k hits=zeros:3 scratch=0 --over way=0..5 --ignore scratch";
    static const struct {
        const char *flags, *accepted;
    } cases[] = {
        {"", "05"}, {"--rtol 0.004", "025"}, {"--rtol 0.006", "0125"}, {"--atol 1e9", "0125"}};
    const json_t *report =
        tune_json(test_format("%s --budget 0.001 -j6 %s", call, cases[_i].flags));
    for (int way = 0; way < 6; way++)
        assert_way(report, way, strchr(cases[_i].accepted, '0' + way) ? "ok" : "differs", "");
}
END_TEST

START_TEST(the_default_is_what_run_would_take)
{
    write_kernel("#ifndef A\n#define A 4\n#endif\nKILN_PARAMS(KILN_SCALAR(float, p, 0.1))\n"
                 "KILN_KERNEL(k, KILN_OUT(float, out), KILN_VAL(int, v)) {\n"
                 "#ifdef C\n*out = 1;\n#endif\nout[1] = A + B + D + KILN_PARAM(p) + v; }");
    const json_t *report =
        tune_json("k.c k =zeros:2 -D D=7 --over A=2,4 --over B=1..9 --over C=1 --over D=1,7 --over "
                  "p=0.3,1e-1 "
                  "--over v=5,6 --over block=32 --where 'B * v == 18' --blocks 1");
    ASSERT_MEMBER(report, "default",
                  "{\"A\": 4, \"B\": 3, \"C\": null, \"D\": 7, \"p\": 0.10000000000000001, \"v\": "
                  "6, \"block\": 256}");
    ck_assert(json_equal(json_object_get(report, "best"), json_object_get(report, "default")));
    ck_assert_int_eq(count_of(report, "tried"), 1 + 2 * 2 * 2);
}
END_TEST

START_TEST(a_default_that_where_forbids_does_not_win)
{
    write_ways("KILN_INOUT(int, out)", ONLY_WAY_1_IS_FAST);
    ASSERT_MEMBER(tune_json("k.c k out=0 way=1 --over way=1,2 --where 'way != 1'"), "best",
                  "{\"way\": 2}");
}
END_TEST

START_TEST(clear_losers_run_less_often_than_close_rivals)
{
    write_ways("KILN_INOUT(int, out)", WORK("way == 2 ? 3000000 : 30000") "out[0] += v < 0;");
    const json_t *report = tune_json("k.c k out=0 --over way=0..2");
    ck_assert_int_le(count_of(result_of(report, "{\"way\": 2}"), "runs"), 2);
    ck_assert_int_ge(count_of(result_of(report, "{\"way\": 1}"), "runs"), 16);
}
END_TEST

/* Of 200 settings at random, the best would be past the bound in 99 cases of 100. */
START_TEST(a_space_too_large_to_enumerate_is_searched_in_little_memory)
{
    write_kernel("KILN_PARAMS(KILN_SCALAR(int, a, 1000000000), KILN_SCALAR(int, b, 1000000000))\n"
                 "KILN_KERNEL(k, KILN_OUT(int, out)) { KILN_FOR(i, 1) {\n" WORK(
                     "KILN_PARAM(a) / 2000 + KILN_PARAM(b) / 2000") "out[0] = v < 0; } }");
    if (!TEST_IS_SANITIZED)
        test_cap_resources();
    const json_t *report = NULL;
    do
        report =
            tune_json("k.c k out=0 --over a=1..1000000000 --over b=1..1000000000 --budget 0.3");
    while (count_of(report, "tried") < 200);
    ASSERT_MEMBER(report, "exhaustive", "false");
    const json_t *best = json_object_get(report, "best");
    ck_assert_int_lt(count_of(best, "a") + count_of(best, "b"), 10000000);
}
END_TEST

#define ENDLESS "k.c k out=0 --over way=0..1000000"

/* Sends the signal once the journal has three trials, and the workers' ids are in ./workers. */
static struct test_run tune_until(const char *signal, const char *words)
{
    return SHELL(test_format("\"$0\" tune" ON_TCC "--json %s & "
                             "until [ \"$(cat cache/tuning/*.journal | wc -l)\" -ge 3 ]; do sleep "
                             "0.01; done 2>/dev/null;"
                             "cat /proc/$!/task/$!/children >workers; kill -%s $!; wait $!",
                             words, signal));
}

static void await_no_worker(void)
{
    char *rest = test_read("workers", NULL);
    for (const char *id; *(id = strsep(&rest, " "));)
        AWAIT(RUN("grep", "-qs", "^State:.[^Z]", test_format("/proc/%s/status", id)).status != 0);
}

START_TEST(a_signal_keeps_what_there_is_and_the_same_command_resumes)
{
    write_ways("KILN_INOUT(int, out)", "out[0] += 1;");
    const struct test_run run = tune_until(_i ? "KILL" : "INT", ENDLESS " -o t.json");
    ck_assert_int_eq(run.status, _i ? 137 : 130);
    ck_assert_str_ne(test_read("workers", NULL), "");
    await_no_worker();
    const json_t *again = tune_json(ENDLESS " --budget 0.001");
    ck_assert_int_ge(count_of(again, "resumed"), 3);
    ck_assert_int_gt(count_of(again, "tried"), count_of(again, "resumed") + 1);
    if (_i)
        return;
    ASSERT_MEMBER(report_in(run.out), "interrupted", "true");
    ck_assert_int_eq(count_of(again, "resumed"), count_of(report_in(run.out), "tried") - 1);
    ASSERT_CONTAINS(test_read("t.json", NULL), "\"finished\": false");
}
END_TEST

START_TEST(an_interrupted_search_does_not_replace_a_finished_one)
{
    write_ways("KILN_INOUT(int, out)", ONLY_WAY_1_IS_FAST);
    OUTPUT(tune("k.c k out=0 --over way=0,1 -o t.json"));
    const char *before = test_read("t.json", NULL);
    ASSERT_MEMBER(report_in(tune_until("TERM", ENDLESS " -o t.json").out), "output", "null");
    ck_assert_str_eq(test_read("t.json", NULL), before);
}
END_TEST

static json_int_t resumed_by(const char *words)
{
    return count_of(
        tune_json(test_format("k.c k --over way=0..1000000 --budget 0.001 -j1 %s", words)),
        "resumed");
}

START_TEST(nothing_stale_or_damaged_is_resumed)
{
    test_write("step.h", "#define STEP 1\n");
    write_ways("KILN_INOUT(int, out)", "#include \"step.h\"\nout[0] += STEP;");
    ck_assert_int_eq(resumed_by("out=0"), 0);
    ck_assert_int_eq(resumed_by("out=0"), 1);
    OUTPUT(SHELL("sed -i '2s/,1,/,2,/' cache/tuning/*.journal"));
    ck_assert_int_eq(resumed_by("out=0"), 1);
    static const char *const changes[] = {
        "out=1",          "out=0 way=1",      "out=0 -D X",
        "out=0 --atol 1", "out=0 --blocks 1", "out=0 --option threads=2",
        "out=0 --fresh"};
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        ck_assert_msg(resumed_by(changes[i]) == 0, "%s", changes[i]);
    test_write("step.h", "#define STEP 2\n");
    ck_assert_int_eq(resumed_by("out=0"), 0);
}
END_TEST

START_TEST(a_source_that_changes_meanwhile_ends_the_search)
{
    write_ways("KILN_INOUT(int, out)", "out[0] += 1;");
    REFUSED(SHELL("\"$0\" tune" ON_TCC ENDLESS
                  " & until grep -qs . cache/tuning/*.journal; do sleep 0.01; done;"
                  "echo >>k.c; wait $!"),
            "has changed during the search");
}
END_TEST

START_TEST(a_default_that_varies_is_refused)
{
    test_write("k.cu", "__global__ void k(long long *out) { *out = clock64() + WAY; }");
    REFUSED(tune("k.cu k out=0 --over WAY=0,1"), "(WAY=0) differs from itself between runs");
}
END_TEST

START_TEST(a_kernel_of_the_library_is_tuned_by_its_name)
{
    const json_t *report =
        tune_json("kiln:reduce sum in=ones:20000 parts=zeros:1024 out=0 n=20000 --print out "
                  "--over block=32,2048 --budget 0.001");
    ASSERT_MEMBER(result_of(report, "{\"block\": 32}"), "status", "\"ok\"");
    ASSERT_MEMBER(result_of(report, "{\"block\": 2048}"), "status", "\"refused\"");
    ASSERT_CONTAINS(text_of(json_object_get(report, "printed")), "[20000.0]");
}
END_TEST

static const struct {
    const char *words;
    int status;
    const char *message;
} mistakes[] = {
    {"", 2, "--over NAME=LIST is missing"},
    {"--over way", 2, "NAME=LIST"},
    {"--over way=1,,2", 2, "an empty value"},
    {"--over way=8..1", 2, "a rising range"},
    {"--over way=0..8:x2", 2, "a rising range"},
    {"--over way=0..99999999999", 2, "at most 2000000000 values"},
    {"--over way=1 --over way=2", 2, "given twice"},
    {"--over way=1 --rtol -1", 2, "from 0 on"},
    {"--over way=1 --where 'way < m'", 2, "`m` is no axis"},
    {"--over way=1 --where 'way = 1'", 2, "at `= 1`"},
    {"--over way=1 --where 'way > 1'", 1, "--where allows no setting"},
    {"--over way=0.5", 1, "--over way: "},
    {"--over wya=1", 1, "a parameter (way)"},
    {"--over out=1", 1, "no array"},
    {"--over block=8y8", 1, "256 or 16x16"},
    {"--over FIXED=1,2", 1, "put `#ifndef FIXED` round that"},
    {"--over way=1 --ignore way", 1, "no such buffer"},
    {"--over way=1 out=same:way", 1, "both must be buffers"},
    {"--over way=1 way=2", 1,
     "the default setting (way=2), with which all are compared, does not work: kernel `k` raised"},
    {"--over way=1 -o k.c", 1, "would be overwritten"},
    {"--over way=1 -o other.json", 1, "It is left as it is"},
    {"--over way=1 --device abacus", 1, "abacus"},
};

START_TEST(a_mistake_is_refused_with_its_cause)
{
    write_ways("KILN_INOUT(int64_t, out)",
               "#define FIXED 1\nif (way == 2) kiln_raise(1, 0, 0, 0);");
    test_write("other.json", "{\"mine\": 1}");
    const struct test_run run = tune(test_format("k.c k out=0 %s", mistakes[_i].words));
    ck_assert_str_eq(
        command_expect(run, mistakes[_i].status, mistakes[_i].message, __FILE__, __LINE__).out, "");
    ck_assert_str_eq(test_read("other.json", NULL), "{\"mine\": 1}");
}
END_TEST

TEST_GROUP(tune)
{
    tcase_add_test(group, the_fastest_native_build_wins_whatever_the_environment_says);
    tcase_add_test(group, builds_run_side_by_side_but_never_beside_a_launch);
    tcase_add_test(group, the_table_is_ranked_and_names_the_default_and_the_failures);
    tcase_add_test(group, settings_that_go_wrong_are_reported_and_passed_over);
    tcase_add_loop_test(group, a_setting_must_overwrite_what_the_default_overwrites, 0, 2);
    tcase_add_test(group, a_default_that_needs_its_output_cleared_is_still_tuned);
    tcase_add_test(group, two_arguments_may_be_one_buffer);
    tcase_add_test(group, a_cuda_kernel_without_a_grid_gets_a_hint);
    tcase_add_loop_test(group, floats_may_differ_only_as_far_as_the_user_allows, 0, 4);
    tcase_add_test(group, the_default_is_what_run_would_take);
    tcase_add_test(group, a_default_that_where_forbids_does_not_win);
    tcase_add_test(group, clear_losers_run_less_often_than_close_rivals);
    tcase_add_test(group, a_space_too_large_to_enumerate_is_searched_in_little_memory);
    tcase_add_loop_test(group, a_signal_keeps_what_there_is_and_the_same_command_resumes, 0, 2);
    tcase_add_test(group, an_interrupted_search_does_not_replace_a_finished_one);
    tcase_add_test(group, nothing_stale_or_damaged_is_resumed);
    tcase_add_test(group, a_source_that_changes_meanwhile_ends_the_search);
    tcase_add_test(group, a_default_that_varies_is_refused);
    tcase_add_test(group, a_kernel_of_the_library_is_tuned_by_its_name);
    tcase_add_loop_test(group, a_mistake_is_refused_with_its_cause, 0, COUNT_OF(mistakes));
}
