#include "tests/tools/kiln/stock.h"

#include <stdlib.h>
#include <sys/stat.h>

#define LOST "nothing changed: its build was evicted or damaged"

/* A run too short to be built: only its miss is recorded. */
#define MISS(...) OUTPUT(KILN("run", "k.c", "blur", "x=0", __VA_ARGS__))

static const char *latest_reason(void)
{
    return stock_column(KILN("cache", "why", "--json", "--limit", "1"), "misses", "reason");
}

START_TEST(each_kind_of_change_is_named)
{
    stock_prepare();
    stock_build("blur", 2);
    stock_build("blur", 3);
    ck_assert_str_eq(stock_column(KILN("cache", "why", "--json"), "misses", "reason"),
                     "radius 2 → 3 first time this kernel was seen");
    ASSERT_CONTAINS(OUTPUT(KILN("cache", "why")), "  blur    k.c   stored  radius 2 → 3\n");
    test_write("filter.h", "#define WEIGHT 2\n");
    MISS("radius=3");
    ck_assert_str_eq(latest_reason(), "filter.h changed");
    MISS("radius=3", "-DA=1", "--math", "fast");
    ck_assert_str_eq(latest_reason(), "define A=1 added, math strict → fast");
    MISS("radius=3", "-DA=2", "--math", "fast");
    ck_assert_str_eq(latest_reason(), "define A 1 → 2");
    MISS("radius=3", "--cflag", "-O1");
    ck_assert_str_eq(latest_reason(), "cflags none → -O1");
    MISS("--option", "bake=off");
    ck_assert_str_eq(latest_reason(), "bake on → off");
    OUTPUT(KILN("run", "k.c", "edge", "x=0", "radius=3"));
    ck_assert_str_eq(latest_reason(), "first time this kernel was seen");
}
END_TEST

START_TEST(a_move_is_no_difference_unless_the_source_can_tell)
{
    stock_prepare();
    MISS("radius=2");
    MISS("radius=2", "-DHERE=__FILE__");
    OUTPUT(SHELL("mkdir moved && mv filter.h moved/ && mv k.c moved/renamed.c"));
    OUTPUT(KILN("run", "moved/renamed.c", "blur", "x=0", "radius=5"));
    ck_assert_str_eq(latest_reason(), "radius 2 → 5");
    OUTPUT(KILN("run", "moved/renamed.c", "blur", "x=0", "radius=2", "-DHERE=__FILE__"));
    ck_assert_str_eq(latest_reason(), "its paths changed, and the source uses __FILE__");
}
END_TEST

START_TEST(a_build_that_was_lost_is_not_blamed_on_a_change)
{
    stock_prepare();
    const char *key = stock_build("blur", 2);
    stock_flip_bit(stock_path("cache", key), -100);
    MISS("radius=2");
    ck_assert_str_eq(latest_reason(), LOST);
    stock_build("blur", 3);
    OUTPUT(KILN("cache", "prune", "--max-size", "0"));
    MISS("radius=3");
    ck_assert_str_eq(latest_reason(), LOST);
    unpack_json(OUTPUT(KILN("cache", "why", "--json")), "{s:[{s:[!], s:n}]}", "misses",
                "differences", "nearest");
}
END_TEST

START_TEST(a_change_is_still_the_cause_while_its_build_is_to_come)
{
    stock_prepare();
    MISS("radius=2");
    MISS("radius=2");
    ck_assert_str_eq(latest_reason(), "asked for before, but not yet built");
    MISS("radius=3");
    MISS("radius=3");
    ck_assert_str_eq(latest_reason(), "radius 2 → 3 (asked for before, but not yet built)");
    ck_assert_str_eq(stock_column(KILN("cache", "why", "--json", "--limit=1"), "misses", "cause"),
                     "changed");
}
END_TEST

/* gcc and clang each take their version from one of these macros. */
static void write_compiler(const char *path, const char *version)
{
    test_write(path, test_format("#!/bin/sh\necho >>started\nexec cc -w -D__VERSION__='\"%s\"' "
                                 "-D__clang_version__='\"%s\"' \"$@\"\n",
                                 version, version));
    ck_assert_int_eq(chmod(path, 0755), 0);
}

START_TEST(a_compiler_is_named_by_its_version)
{
    umask(022);
    stock_prepare();
    write_compiler("old-cc", "12.2");
    write_compiler("new-cc", "13.1");
    OUTPUT(KILN("build", "k.c", "blur", "--option", "cc=./old-cc"));
    MISS("--option", "cc=./new-cc");
    ASSERT_CONTAINS(latest_reason(), " 12.2 → 13.1");

    /* Where others could have written the journal, its paths are only shown. */
    const char *started = test_read("started", NULL);
    ck_assert_int_eq(chmod("cache/kiln-v1/journal", 0666), 0);
    ASSERT_CONTAINS(latest_reason(), "/old-cc → /");
    ck_assert_str_eq(test_read("started", NULL), started);
    setenv("KILN_CC", "./new-cc", 1);
    ASSERT_CONTAINS(OUTPUT(KILN("info")), " 13.1, which built");
}
END_TEST

START_TEST(a_note_that_lacks_its_files_says_so)
{
    stock_prepare();
    const char *includes = "#define WEIGHT 1\n";
    for (int i = 0; i < 30; i++) {
        test_write(test_format("%0200d.h", i), "");
        includes = test_format("%s#include \"%0200d.h\"\n", includes, i);
    }
    test_write("filter.h", includes);
    stock_build("blur", 1);
    test_write(test_format("%0200d.h", 7), "#define A\n");
    MISS("radius=1");
    ck_assert_str_eq(latest_reason(), "something in what was too long to note: files");
}
END_TEST

#if defined(__x86_64__)
START_TEST(cpu_features_are_named)
{
    stock_prepare();
    MISS("radius=1");
    setenv("GLIBC_TUNABLES", "glibc.cpu.hwcaps=-SSE4_2", 1);
    MISS("radius=1");
    ck_assert_str_eq(latest_reason(), "CPU features changed: -sse4.2");
}
END_TEST
#endif

TEST_GROUP(cache_why)
{
    tcase_add_test(group, each_kind_of_change_is_named);
    tcase_add_test(group, a_move_is_no_difference_unless_the_source_can_tell);
    tcase_add_test(group, a_build_that_was_lost_is_not_blamed_on_a_change);
    tcase_add_test(group, a_change_is_still_the_cause_while_its_build_is_to_come);
    tcase_add_test(group, a_compiler_is_named_by_its_version);
    tcase_add_test(group, a_note_that_lacks_its_files_says_so);
#if defined(__x86_64__)
    tcase_add_test(group, cpu_features_are_named);
#endif
}
