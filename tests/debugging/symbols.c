/* Kernels under gdb and perf. */
#include "tests/support/rig.h"

#include <dlfcn.h>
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

/* The name in a table of "START BYTES NAME" lines whose range holds the address. */
static const char *name_in(const char *table, uintptr_t address)
{
    for (char *line = test_format("%s", table); *line; line = strchr(line, '\n') + 1) {
        const uintptr_t start = strtoul(line, &line, 16);
        if (address - start < strtoul(line, &line, 16))
            return test_format("%.*s", (int)strcspn(line + 1, "\n"), line + 1);
    }
    return "none";
}

static const char *symbols_of(const char *file)
{
    return RUN("sh", "-c", "nm -S \"$0\" | awk '$3 ~ /[tT]/ { print $1, $2, $4 }'", file).out;
}

/* Names a kernel's address as perf names a sample, from what is left once the device has closed:
 * the file that was mapped there, or else the process's map. */
static const char *name_of_kernel(const char *const *options)
{
    struct rig rig = rig_open(options);
    kiln_kernel *kernel =
        rig_kernel(&rig, "static void helper(void) {}" KERNEL_OF("(int64_t)helper"), -1);
    const uintptr_t address = (uintptr_t)rig_run(&rig, kernel);
    Dl_info object;
    const char *file =
        dladdr((void *)address, &object) ? test_format("%s", object.dli_fname) : NULL;
    kiln_kernel_destroy(kernel);
    rig_close(&rig);

    const char *map = test_format("/tmp/perf-%d.map", getpid());
    const char *name = file ? name_in(symbols_of(file), address - (uintptr_t)object.dli_fbase)
                            : name_in(test_read(map, NULL), address);
    unlink(map);
    return name;
}

START_TEST(what_perf_reads_names_kernels_on_every_tier_and_after_a_cache_hit)
{
    setenv("KILN_SYMBOLS", "on", 1);
    setenv("TMPDIR", RUN("sh", "-c", "printf %s \"$PWD\"").out, 1);
    ck_assert_str_eq(name_of_kernel(OPTIONS("rtc=tcc")), "kiln_body_k [tcc]");
    for (int run = 0; run < 2; run++) {
        const char *name = name_of_kernel(OPTIONS("rtc=native", "cache_dir=cache"));
        ASSERT_CONTAINS(name, "helper");
        setenv("KILN_CACHE_MISS", "error", 1);
    }
    const char *embedded = symbols_of(test_build_path(".libs/libkiln.so"));
    ASSERT_CONTAINS(embedded, "kiln_body_convolve");
}
END_TEST

START_TEST(objdump_shows_a_kernels_source_beside_its_code)
{
    test_write("k.c", "#include <kiln/kernel.h>\nKILN_KERNEL(k, KILN_OUT(int, out))\n{\n"
                      "    *out = 12345;\n}\n");
    const char *script = "KILN_SYMBOLS=on TMPDIR=$PWD \"$0\" run k.c k out=0 --rtc native >&2 &&"
                         "objdump -dlS $(find . -type f ! -name k.c)";
    ASSERT_CONTAINS(RUN("sh", "-c", script, test_build_path("kiln")).out, "    *out = 12345;\n");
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

TEST_GROUP(symbols)
{
    /* A container may forbid tracing. */
    if (system("gdb -nx -batch -return-child-result -ex run true >/dev/null 2>&1") == 0)
        tcase_add_loop_test(group, gdb_stops_at_a_kernels_line_in_a_new_build_and_in_a_cached_one,
                            0, test_has_program("clang") ? 2 : 1);
    else
        test_skip("gdb", "gdb is not installed, or may not trace");
    tcase_add_test(group, what_perf_reads_names_kernels_on_every_tier_and_after_a_cache_hit);
    tcase_add_loop_test(group, files_are_left_only_when_asked_for_and_no_address_has_two_names, 0,
                        2);
    tcase_add_test(group, objdump_shows_a_kernels_source_beside_its_code);
    tcase_add_test(group, a_link_in_the_place_of_the_map_is_not_followed);
}
