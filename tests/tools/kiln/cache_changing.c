#include "tests/tools/kiln/stock.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define HIT_COUNT_OFFSET 96 /* see docs/internals/cache-format.md */
#define FIRST_NOTE_OFFSET (8192 + 20)
#define KEYS(...) stock_column(KILN("cache", "ls", "--json", __VA_ARGS__), "entries", "key")

START_TEST(verify_finds_each_kind_of_damage_and_repairs_it)
{
    stock_prepare();
    const char *flipped = stock_build("blur", 1), *counted = stock_build("blur", 2);
    ASSERT_CONTAINS(OUTPUT(KILN("cache", "verify")), "2 entries");
    REFUSED(KILN("cache", "verify", "--cache-dir", "typo"), "typo: No such file");
    const struct {
        const char *path;
        long offset;
        const char *problem, *repair;
    } faults[] = {
        {stock_path("cache", flipped), -100, "its checksum is wrong", "removed"},
        {stock_path("cache", counted), HIT_COUNT_OFFSET, "its hit count is damaged", "reset"},
        {"cache/kiln-v1/journal", FIRST_NOTE_OFFSET, "1 of its notes on misses is damaged",
         "removed"},
        {"cache/kiln-v1/journal", 20, "its totals are damaged", "reset"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        stock_flip_bit(faults[i].path, faults[i].offset);
        ASSERT_CONTAINS(REFUSED(KILN("cache", "verify"), "1 problem;").out,
                        test_format("%s: %s\n", faults[i].path, faults[i].problem));
        OUTPUT(KILN("cache", "why"));
        const struct test_run run = KILN("cache", "verify", "--repair", "--json");
        OUTPUT(run);
        ck_assert_str_eq(stock_column(run, "problems", "repair"), faults[i].repair);
        ASSERT_CONTAINS(OUTPUT(KILN("cache", "verify")), "no damage");
    }
    ck_assert_str_eq(KEYS("--limit", "9"), counted);
}
END_TEST

START_TEST(prune_removes_the_least_recently_used_by_age_and_by_size)
{
    stock_prepare();
    const char *a = stock_build("blur", 1), *b = stock_build("blur", 2),
               *c = stock_build("blur", 3);
    stock_set_age(a, 2);
    stock_set_age(b, 400);
    stock_set_age(c, 30);
    ASSERT_CONTAINS(OUTPUT(KILN("cache", "prune")), "removed 0 entries");
    ASSERT_CONTAINS(OUTPUT(KILN("cache", "prune", "--older-than", "1000years")),
                    "removed 0 entries");
    MISUSED(KILN("cache", "prune", "--option", "cache_size=0"), "only read");
    int bytes = 0;
    unpack_json(OUTPUT(KILN("cache", "prune", "--older-than", "2w", "--json")), "{s:i}",
                "kept_bytes", &bytes);
    ck_assert_str_eq(KEYS("--limit", "9"), test_format("%s %s", a, c));
    OUTPUT(KILN("cache", "prune", "--max-size", test_format("%d KiB", bytes / 1024 - 1)));
    ck_assert_str_eq(KEYS("--limit", "9"), a);
}
END_TEST

START_TEST(only_kilns_own_files_are_touched_and_no_link_is_followed)
{
    static const char name[] = "0000000000000000-00000000000000000000000000000000.kiln";
    stock_prepare();
    test_write(test_format("outside/%s", name), "precious");
    test_write("cache/notes.txt", "precious");
    test_write("cache/kiln-v1/zz/notes.kiln", "precious");
    test_write("cache/kiln-v1/01/notes.kiln", "precious");
    ck_assert_int_eq(symlink("../../outside", "cache/kiln-v1/00"), 0);
    ck_assert_int_eq(symlink("../../notes.txt", test_format("cache/kiln-v1/01/01%s", name + 2)), 0);
    static const char list[] = "find cache outside | sort; cat cache/notes.txt outside/*";
    const char *before = OUTPUT(SHELL(list));
    OUTPUT(KILN("cache", "verify", "--repair"));
    test_write(test_format("cache/kiln-v1/02/02%s", name + 2), "");
    test_write(test_format("cache/kiln-v1/02/02%.47s.0123456789abcdef.tmp", name + 2), "");
    test_write("cache/kiln-v1/journal", "");
    ASSERT_CONTAINS(OUTPUT(KILN("cache", "clear")), "removed 1 entry");
    ck_assert_str_eq(OUTPUT(SHELL(list)), before);
    ck_assert_int_eq(symlink("../cache/kiln-v1", "outside/kiln-v1"), 0);
    REFUSED(KILN("cache", "clear", "--cache-dir", "outside"), "is a link");
}
END_TEST

START_TEST(an_export_is_a_cache_that_others_can_read_and_import)
{
    stock_prepare();
    unsetenv("KILN_CACHE_DIR");
    test_write("filter.h", "#if KILN_ON_TCC\n#error native only\n#endif\n#define WEIGHT 2\n");
    const char *key = stock_build("blur", 4);
    stock_build("edge", 4);
    umask(022);
    REFUSED(KILN("cache", "export", "off", "--kernel", "smear"), "passes the filters");
    ASSERT_CONTAINS(OUTPUT(KILN("cache", "export", "off", "--kernel", "blur")), "copied 1 entry");
    ck_assert_str_eq(OUTPUT(RUN("find", "off", "!", "-perm", "-004")), "");
    ck_assert_str_eq(KEYS("--cache-dir", "./off", "--kernel", "?*"), key);

    setenv("KILN_CACHE_DIR", "cache", 1);
    OUTPUT(KILN("cache", "import", "off"));
    ASSERT_CONTAINS(OUTPUT(KILN("cache", "import", "off")), "1 already there");
    setenv("KILN_CC", "no-such-compiler", 1);
    for (int i = 0; i < 2; i++)
        ck_assert_str_eq(OUTPUT(KILN("run", "k.c", "blur", "x=0", "radius=4", "--print", "x",
                                     "--cache-dir", i ? "./off" : "cache")),
                         "8\n");
}
END_TEST

START_TEST(import_names_what_is_damaged_and_stays_inside_the_cache)
{
    stock_prepare();
    const char *sound = stock_build("blur", 1), *damaged = stock_build("blur", 2);
    stock_flip_bit(stock_path("cache", damaged), -100);
    REFUSED(KILN("cache", "import", "cache", "--cache-dir", "new"),
            test_format("%s.kiln: its checksum is wrong", damaged));
    ck_assert_str_eq(KEYS("--cache-dir", "new"), sound);
    REFUSED(KILN("cache", "import", "nowhere"), "No such file");
    REFUSED(KILN("cache", "import", "k.c"), "is not a folder");
    REFUSED(KILN("cache", "import", "."), "holds no entry");

    const char *shard = test_format("%.10s", stock_path("new", sound) + strlen("new/"));
    OUTPUT(RUN("mkdir", "-p", "outside", "linked/kiln-v1"));
    ck_assert_int_eq(symlink("../../outside", test_format("linked/%s", shard)), 0);
    REFUSED(KILN("cache", "import", "new", "--cache-dir", "linked"), "is a link");
    ck_assert_int_eq(rmdir("outside"), 0);
}
END_TEST

START_TEST(a_small_cache_loses_nothing_in_silence)
{
    stock_prepare();
    test_write("filter.h", test_format("#define WEIGHT 1\n#define FILL \"%0300000d\"\n", 0));
    stock_build("blur", 1);
    stock_build("edge", 1);
    setenv("KILN_CACHE_DIR", "small", 1);
    setenv("KILN_CACHE_SIZE", "700K", 1);
    REFUSED(KILN("cache", "import", "cache"), "nothing was copied");
    ck_assert_int_ne(access("small", F_OK), 0);
    OUTPUT(KILN("cache", "import", "cache", "--kernel", "blur"));
    ASSERT_CONTAINS(OUTPUT(KILN("cache", "import", "cache", "--kernel", "edge")), "1 evicted");
    REFUSED(KILN("build", "k.c"), "cache_size too small");
}
END_TEST

TEST_GROUP(cache_changing)
{
    tcase_add_test(group, verify_finds_each_kind_of_damage_and_repairs_it);
    tcase_add_test(group, prune_removes_the_least_recently_used_by_age_and_by_size);
    tcase_add_test(group, only_kilns_own_files_are_touched_and_no_link_is_followed);
    tcase_add_test(group, an_export_is_a_cache_that_others_can_read_and_import);
    tcase_add_test(group, import_names_what_is_damaged_and_stays_inside_the_cache);
    tcase_add_test(group, a_small_cache_loses_nothing_in_silence);
}
