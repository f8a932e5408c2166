/* Kernels under gdb and perf. */
#include "tests/support/rig.h"

#include <stdlib.h>

#define SPIN_LINE "4"
static const char spin[] = "KILN_KERNEL(spin, KILN_VAL(int64_t, n))\n"
                           "{\n"
                           "    volatile int64_t sum = 0;\n"
                           "    sum += n;\n"
                           "    for (int64_t i = 0; i < n; i++)\n"
                           "        sum += i;\n"
                           "}\n";

#define KILN_RUN test_build_path("kiln"), "run", "--cache-dir", "cache", "--blocks", "1"

START_TEST(gdb_stops_at_a_kernels_line_in_a_new_build_and_in_a_cached_one)
{
    test_write("spin.c", spin);
    setenv("KILN_CC", _i ? "clang" : "gcc", 1);
    for (int run = 0; run < 2; run++) {
        const struct test_run gdb = RUN("gdb", "-nx", "-batch", "-ex", "set breakpoint pending on",
                                        "-ex", ("break spin.c:" SPIN_LINE), "-ex", "run", "--args",
                                        KILN_RUN, "--rtc", "native", "spin.c", "spin", "n=9");
        ASSERT_CONTAINS(gdb.out, "kiln_body_spin");
        ASSERT_CONTAINS(gdb.out, "\n" SPIN_LINE "\t    sum += n;");
        setenv("KILN_CACHE_MISS", "error", 1);
    }
}
END_TEST

static void remove_map(const char *process)
{
    unlink(test_format("/tmp/perf-%ld.map", strtol(process, NULL, 10)));
}

/* The report's line for the symbol with the most samples, after perf has run `command`. */
static const char *hottest(const char *const *command)
{
    const char *argv[32] = {"perf",        "record", "-qN", "-e",
                            "cpu-clock:u", "sh",     "-c",  "echo $$; exec \"$0\" \"$@\""};
    for (size_t i = 0; command[i]; i++)
        argv[8 + i] = command[i];
    const struct test_run record = test_run(argv);
    const char *report = RUN("perf", "report", "-qi", "perf.data", "--sort", "symbol").out;
    remove_map(record.out);
    ck_assert_msg(record.status == 0, "%s", record.err);
    return test_format("%.*s", (int)strcspn(report, "\n"), report);
}

#define HOTTEST(...) hottest(OPTIONS(KILN_RUN, __VA_ARGS__))

START_TEST(perf_names_kernels_on_every_tier_and_after_a_cache_hit)
{
    test_write("spin.c", spin);
    setenv("KILN_SYMBOLS", "on", 1);
    setenv("TMPDIR", RUN("sh", "-c", "printf %s \"$PWD\"").out, 1);
    const char *line = HOTTEST("--rtc", "tcc", "spin.c", "spin", "n=100000000");
    ASSERT_CONTAINS(line, "kiln_body_spin [tcc]");
    for (int run = 0; run < 2; run++) {
        line = HOTTEST("--rtc", "native", "spin.c", "spin", "n=400000000");
        ASSERT_CONTAINS(line, "kiln_body_spin");
        setenv("KILN_CACHE_MISS", "error", 1);
    }
    line = HOTTEST("--rtc", "off", "--repeat", "50", "kiln:convolution", "convolve", "radius=3",
                   "width=1024", "src=zeros:1024x1024", "dst=zeros:1024x1024", "rows=1024");
    ASSERT_CONTAINS(line, "convolve");
}
END_TEST

START_TEST(files_are_left_only_when_asked_for_and_no_address_has_two_names)
{
    const char *map = test_format("/tmp/perf-%d.map", getpid());
    setenv("TMPDIR", RUN("sh", "-c", "printf %s \"$PWD\"").out, 1);
    unlink(map);
    struct rig rig = rig_open(OPTIONS(_i ? "symbols=on" : "symbols=off", "memory_cache_size=0"));
    for (int i = 0; i < 20; i++) {
        kiln_kernel *kernel = rig_kernel(&rig, test_format(KERNEL_OF("%d"), i), -1);
        if (i == 0)
            OK(kiln_kernel_wait(kernel));
        ck_assert_int_eq(rig_run(&rig, kernel), i);
        kiln_kernel_destroy(kernel);
    }
    rig_close(&rig);
    const char *addresses = RUN("sh", "-c", "cut -d' ' -f1 $0 | sort -u | wc -l", map).out;
    ck_assert_int_eq(unlink(map) == 0, _i);
    ck_assert_str_eq(addresses, _i ? "20\n" : "0\n");
    ck_assert_str_eq(RUN("sh", "-c", "ls | wc -l").out, _i ? "1\n" : "0\n");
}
END_TEST

START_TEST(a_link_in_the_place_of_the_map_is_not_followed)
{
    const char *map = test_format("/tmp/perf-%d.map", getpid());
    test_write("precious", "");
    RUN("ln", "-sfr", "precious", map);
    struct rig rig = rig_open(OPTIONS("symbols=on", "rtc=tcc"));
    kiln_kernel *kernel = rig_kernel(&rig, KERNEL_OF("7"), -1);
    unlink(map);
    ck_assert_int_eq(rig_run(&rig, kernel), 7);
    ASSERT_CONTAINS(rig_last_warning, map);
    ck_assert_str_eq(test_read("precious", NULL), "");
    kiln_kernel_destroy(kernel);
    rig_close(&rig);
}
END_TEST

/* A container may forbid tracing and sampling. */
static bool works(const char *command)
{
    return system(test_format("%s >/dev/null 2>&1", command)) == 0;
}

TEST_GROUP(symbols)
{
    if (works("gdb -nx -batch -return-child-result -ex run true"))
        tcase_add_loop_test(group, gdb_stops_at_a_kernels_line_in_a_new_build_and_in_a_cached_one,
                            0, test_has_program("clang") ? 2 : 1);
    else
        test_skip("gdb", "it is not installed, or may not trace");
    if (works("perf record -o - -e cpu-clock:u true"))
        tcase_add_test(group, perf_names_kernels_on_every_tier_and_after_a_cache_hit);
    else
        test_skip("perf", "it is not installed, or may not sample");
    tcase_add_loop_test(group, files_are_left_only_when_asked_for_and_no_address_has_two_names, 0,
                        2);
    tcase_add_test(group, a_link_in_the_place_of_the_map_is_not_followed);
}
