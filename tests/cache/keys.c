/* What makes another entry, what does not, and what cannot be stored at all. */
#include "base/cpu_features.h"
#include "tests/cache/job.h"

#include <fcntl.h>
#include <stdlib.h>

#define HERE test_format("%s", realpath(".", (char[PATH_MAX]){0}))

static void rewrite_unnoticed(const char *path, const char *text)
{
    struct stat before;
    ck_assert_int_eq(stat(path, &before), 0);
    ck_assert_int_eq(before.st_size, (off_t)strlen(text));
    test_write(path, text);
    ck_assert(!utimensat(AT_FDCWD, path, (struct timespec[]){before.st_atim, before.st_mtim}, 0));
}

START_TEST(a_nested_header_edited_with_its_size_and_time_kept_gives_the_new_result)
{
    job_set_up("");
    test_write("k.c", "#include \"outer.h\"\n" SOURCE_OF("N"));
    test_write("outer.h", "#include <deep/inner.h>\n");
    test_write("headers/deep/inner.h", "#define N 1\n");
    const char *const *options = OPTIONS("include=headers");
    RAN(JOB(.source_options = options, .builds = true), 1, NATIVE, 0);
    rewrite_unnoticed("headers/deep/inner.h", "#define N 2\n");
    RAN(JOB(.source_options = options, .builds = true), 2, NATIVE, 0);
    rewrite_unnoticed("headers/deep/inner.h", "#define N 1\n");
    RAN(JOB(.source_options = options), 1, NATIVE, 0);
    ck_assert_int_eq(rig_compiler_runs(), 2);
}
END_TEST

START_TEST(other_options_and_values_have_entries_of_their_own)
{
    static const struct {
        const char *option, *device_option;
        int p, value;
    } cases[] = {{NULL, NULL, 0, 7},         {NULL, NULL, 1, 8},
                 {NULL, "bake=off", 2, 9},   {"define=N=1", NULL, 0, 1},
                 {"define=N=2", NULL, 0, 2}, {"cflag=-DN=3", NULL, 0, 3},
                 {"math=fast", NULL, 0, 7}};
    job_set_up("");
    test_write("k.c", "#ifndef N\n#define N 7\n#endif\n" SOURCE_OF("N"));
    for (int warm = 0; warm < 2; warm++)
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            struct result *result =
                JOB(.source_options = OPTIONS(cases[i].option),
                    .options = OPTIONS(cases[i].device_option), .p = cases[i].p, .builds = !warm);
            ck_assert_int_eq(RAN(result, cases[i].value, NATIVE, 0)->disk_hits, warm);
        }
    RAN(JOB(.options = OPTIONS("bake=off"), .p = 5), 12, NATIVE, 0);
    ck_assert_int_eq(cache_list("cache").entries, COUNT_OF(cases));
}
END_TEST

START_TEST(gcc_and_clang_have_entries_of_their_own)
{
    job_set_up("");
    test_write("k.c", "#if KILN_ON_NATIVE && defined __clang__\n#define N 1\n#else\n#define N "
                      "0\n#endif\n" SOURCE_OF("N"));
    for (int warm = 0; warm < 2; warm++) {
        RAN(JOB(.options = OPTIONS("cc=gcc"), .builds = !warm), 0, NATIVE, 0);
        RAN(JOB(.options = OPTIONS("cc=clang"), .builds = !warm), 1, NATIVE, 0);
    }
}
END_TEST

START_TEST(a_wrapper_that_was_edited_or_finds_another_compiler_builds_anew)
{
    job_set_up("set -- \"$@\" -DN=1");
    test_write("k.c",
               "#if !(KILN_ON_NATIVE && defined __GNUC__)\n#define N 0\n#endif\n" SOURCE_OF("N"));
    RAN(JOB(.builds = true), 1, NATIVE, 0);
    char *script = test_read("cc", NULL);
    strstr(script, "N=1")[2] = '2';
    rewrite_unnoticed("cc", script);
    RAN(JOB(.builds = true), 2, NATIVE, 0);

    const char *path = test_format("%s", getenv("PATH"));
    test_write("module/cc", "#!/bin/sh\nPATH=${PATH#*:} exec cc \"$@\" -UN -DN=3\n");
    ck_assert_int_eq(chmod("module/cc", 0755), 0);
    setenv("PATH", test_format("%s/module:%s", HERE, path), 1);
    RAN(JOB(.builds = true), 3, NATIVE, 0);
    setenv("PATH", test_format("%s/empty:%s", HERE, path), 1);
    RAN(JOB(.p = 0), 2, NATIVE, 0);
}
END_TEST

/* glibc reads its tunables as a program starts, so these runs are the command's. */
static struct test_run run_on(const char *hidden_features, const char *compiler)
{
    setenv("GLIBC_TUNABLES", test_format("glibc.cpu.hwcaps=%s", hidden_features), 1);
    setenv("KILN_CC", compiler, 1);
    return RUN(test_build_path("kiln"), "run", "k.c", "k", "out=zeros:1", "--print", "out", "--rtc",
               "native", "--blocks", "1");
}

START_TEST(a_lesser_cpu_gets_its_own_code_and_never_that_of_a_greater_one)
{
    static const char lesser[] = "-AVX512F,-AVX2";
    job_set_up("");
    test_write("k.c",
               "#if KILN_ON_NATIVE && (defined __AVX2__ || defined __AVX512F__)\n#define WIDE 1\n"
               "#else\n#define WIDE 0\n#endif\n" KERNEL_OF("WIDE"));
    ck_assert_str_eq(run_on("", "./cc").out, "1\n");
    const char *wide = cache_list("cache").path;
    ASSERT_CONTAINS(run_on(lesser, "./none").err, "no native compiler");
    for (int warm = 0; warm < 2; warm++) {
        ck_assert_str_eq(run_on(lesser, "./cc").out, "0\n");
        ck_assert_str_eq(run_on("", "./cc").out, "1\n");
    }
    ck_assert_int_eq(rig_compiler_runs(), 2);
    ck_assert_int_eq(unlink(wide), 0);
    ck_assert_str_eq(run_on("", "./none").out, "0\n");
}
END_TEST

START_TEST(a_cpu_covers_only_subsets_of_its_own_architecture)
{
    ck_assert(cpu_features_cover("x86_64:f6", "x86_64:f6"));
    ck_assert(cpu_features_cover("x86_64:f6", "x86_64:a4"));
    ck_assert(!cpu_features_cover("x86_64:f6", "x86_64:01"));
    ck_assert(!cpu_features_cover("x86_64:f6", "x86_64:f60"));
    ck_assert(!cpu_features_cover("x86_64:f6", "ppc_64:00"));
    ck_assert(!cpu_features_cover("x86_64:f6", ""));
}
END_TEST

START_TEST(a_program_that_has_moved_keeps_its_build_unless_it_can_tell)
{
    job_set_up("");
    static const char *const folders[] = {"a", "long \"name\""};
    for (int moved = 0; moved < 2; moved++) {
        const char *blind = test_format("%s/blind.c", folders[moved]);
        const char *aware = test_format("%s/aware.c", folders[moved]);
        test_write(test_format("%s/n.h", folders[moved]), "#define N __LINE__\n");
        test_write(blind, "#include \"n.h\"\n" SOURCE_OF("N"));
        test_write(aware, SOURCE_OF("sizeof __FILE__"));
        ck_assert_int_eq(RAN(JOB(.file = blind, .builds = true), 3, NATIVE, 0)->disk_hits, moved);
        RAN(JOB(.file = aware, .builds = true), (int64_t)strlen(aware) + 1, NATIVE, 0);
    }
}
END_TEST

static const struct {
    const char *source, *cflag, *variable;
} outside[] = {
    {"#include <n.h>\n" SOURCE_OF("N"), "cflag=-Iheaders", NULL},
    {"#include <n.h>\n" SOURCE_OF("N"), NULL, "CPATH"},
    {"#include \"n.h\"\n" SOURCE_OF("N"), NULL, "C_INCLUDE_PATH"},
    {SOURCE_OF("N"), "cflag=-includeheaders/n.h", NULL},
    {"#if KILN_ON_NATIVE\n__asm__(\".section .rodata; n: .incbin \\\"headers/n.h\\\"; .text\");\n"
     "#endif\nextern const char n[] __attribute__((visibility(\"hidden\")));\n" SOURCE_OF(
         "n[10] - '0'"),
     NULL, NULL},
};

START_TEST(a_build_that_reads_files_outside_its_snapshot_is_never_stale)
{
    job_set_up("");
    test_write("k.c", outside[_i].source);
    if (outside[_i].variable)
        setenv(outside[_i].variable, "/nowhere:headers", 1);
    for (int n = 1; n <= 2; n++) {
        test_write("headers/n.h", test_format("#define N %d\n", n));
        RAN(JOB(.source_options = OPTIONS(outside[_i].cflag), .builds = true), n, NATIVE, 0);
    }
    ck_assert_int_eq(cache_list("cache").entries, 0);
}
END_TEST

START_TEST(a_static_library_on_the_library_path_is_never_stale)
{
    job_set_up("");
    test_write("k.c", "int n(void);\n" SOURCE_OF("n()"));
    setenv("LIBRARY_PATH", HERE, 1);
    for (int n = 1; n <= 2; n++) {
        test_write("n.c", test_format("int n(void) { return %d; }\n", n));
        ck_assert_int_eq(RUN("sh", "-c", "cc -c -fPIC n.c && ar rcs libn.a n.o").status, 0);
        RAN(JOB(.source_options = OPTIONS("cflag=-ln"), .builds = true), n, NATIVE, 0);
    }
}
END_TEST

/* Environment modules set these on every cluster. */
START_TEST(search_paths_that_the_source_does_not_use_cost_no_hit)
{
    job_set_up("");
    test_write("k.c", "#include <math.h>\n" SOURCE_OF("42"));
    test_write("headers/n.h", "");
    RAN(JOB(.builds = true), 42, NATIVE, 0);
    setenv("CPATH", "headers", 1);
    setenv("LIBRARY_PATH", "headers", 1);
    RAN(JOB(.p = 0), 42, NATIVE, 0);
}
END_TEST

static bool has_avx2(void)
{
#ifdef __x86_64__
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2");
#else
    return false;
#endif
}

TEST_GROUP(keys)
{
    tcase_add_test(group, a_nested_header_edited_with_its_size_and_time_kept_gives_the_new_result);
    tcase_add_test(group, other_options_and_values_have_entries_of_their_own);
    if (test_has_program("gcc") && test_has_program("clang"))
        tcase_add_test(group, gcc_and_clang_have_entries_of_their_own);
    else
        test_skip("gcc_and_clang_have_entries_of_their_own", "it needs both");
    tcase_add_test(group, a_wrapper_that_was_edited_or_finds_another_compiler_builds_anew);
    if (has_avx2())
        tcase_add_test(group, a_lesser_cpu_gets_its_own_code_and_never_that_of_a_greater_one);
    else
        test_skip("a_lesser_cpu_gets_its_own_code", "this CPU has no AVX2 to hide");
    tcase_add_test(group, a_cpu_covers_only_subsets_of_its_own_architecture);
    tcase_add_test(group, a_program_that_has_moved_keeps_its_build_unless_it_can_tell);
    tcase_add_loop_test(group, a_build_that_reads_files_outside_its_snapshot_is_never_stale, 0,
                        COUNT_OF(outside));
    tcase_add_test(group, a_static_library_on_the_library_path_is_never_stale);
    tcase_add_test(group, search_paths_that_the_source_does_not_use_cost_no_hit);
}
