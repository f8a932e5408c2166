#include "tests/tools/kiln/stock.h"

#include <stdlib.h>
#include <unistd.h>

#define LS(member, ...) stock_column(KILN("cache", "ls", "--json", __VA_ARGS__), "entries", member)

static const char *const readers[] = {"ls", "stats", "why", "verify"};

START_TEST(ls_sorts_and_filters)
{
    stock_prepare();
    const char *a = stock_build("blur", 2), *b = stock_build("blur", 30),
               *c = stock_build("edge", 2);
    stock_build("blur", 30);
    stock_build("blur", 30);
    stock_build("edge", 2);
    stock_set_age(a, 1);
    stock_set_age(b, 50);
    stock_set_age(c, 3);
    ck_assert_str_eq(LS("key", "--limit", "9"), test_format("%s %s %s", a, c, b));
    ck_assert_str_eq(LS("hits", "--sort", "hits"), "2 1 0");
    ck_assert_str_eq(LS("kernel", "--sort", "kernel", "--reverse", "--limit", "2"), "edge blur");
    ck_assert_str_eq(LS("key", "--kernel", "b*", "--value", "radius=2.0"), a);
    ck_assert_str_eq(LS("kernel", "--kernel", "edge", "--kernel", "blur"), "blur edge blur");
    ck_assert_str_eq(LS("key", "--value", "radius=3"), "");
    ck_assert_str_eq(LS("key", "--file", "other.c"), "");
    ck_assert_str_eq(LS("key", "--file", "*.c", "--older-than", "2 days"), b);
    ck_assert_str_eq(LS("key", "--older-than", "90min", "--newer-than", "1d"), c);
    const char *table = OUTPUT(KILN("cache", "ls"));
    ASSERT_CONTAINS(table, test_format("\n%.12s  blur    k.c   native  ", b));
    ASSERT_CONTAINS(table, "  2   2 d ago  radius=30\n");

    int entries = 0, hits = 0, misses = 0, never_hit = 0;
    double rate = 0, saved = 0, b_seconds = 0, c_seconds = 0;
    unpack_json(OUTPUT(KILN("cache", "stats", "--json")), "{s:i, s:i, s:i, s:i, s:f, s:f}",
                "entries", &entries, "hits", &hits, "misses", &misses, "never_hit", &never_hit,
                "hit_rate", &rate, "saved_seconds", &saved);
    ck_assert(entries == 3 && hits == 3 && misses == 3 && never_hit == 1 && rate == 0.5);
    unpack_json(OUTPUT(KILN("cache", "ls", "--sort", "hits", "--json")), "{s:[{s:f}, {s:f}]}",
                "entries", "compile_seconds", &b_seconds, "compile_seconds", &c_seconds);
    ck_assert_double_eq_tol(saved, 2 * b_seconds + c_seconds, 1e-9);
    ASSERT_CONTAINS(OUTPUT(KILN("cache", "stats")), "hit rate    50.0%\n");
    ASSERT_CONTAINS(OUTPUT(KILN("info")), "/cache: 3 entries, ");
}
END_TEST

START_TEST(a_file_or_a_value_is_found_however_it_is_written)
{
    setenv("KILN_CACHE_DIR", "cache", 1);
    test_write("src/k.c", "#include <kiln/kernel.h>\n"
                          "KILN_PARAMS(KILN_SCALAR(bool, on, 1), KILN_TABLE(float, taps, 4))\n"
                          "KILN_KERNEL(k) {}");
    OUTPUT(KILN("build", "./src/k.c", "taps=0.1,2"));
    for (const char *const *filter =
             OPTIONS("--file=src/k.c", "--file=./k.c", "--file=/home/a/src/k.c", "--file=src/*",
                     "--file=../src/k.c", "--value=on=true", "--value=on=1", "--value=taps=0.1,2",
                     "--value=taps=[0.1,2]", "--value=taps=.10,2.0,0");
         *filter; filter++)
        ck_assert_msg(strcmp(LS("kernel", *filter), "k") == 0, "%s finds nothing", *filter);
    for (const char *const *filter =
             OPTIONS("--file=lib/k.c", "--file=lib/*", "--file=rc/k.c", "--value=on=false",
                     "--value=on=yes", "--value=taps=0.1", "--value=taps=0.1,2,3");
         *filter; filter++)
        ck_assert_msg(strcmp(LS("kernel", *filter), "") == 0, "%s finds something", *filter);
}
END_TEST

START_TEST(a_filter_that_matches_nothing_is_named_with_what_there_is)
{
    static const char *const cases[][2] = {
        {"--kernel=blurr", "--kernel blurr matches nothing; the kernels are: blur\n"},
        {"--file=filter.h", "--file filter.h matches nothing; the files are: k.c\n"},
        {"--value=radius=3", "--value radius=3 matches nothing; the values are: 2\n"},
        {"--value=radios=2", "--value radios=2 matches nothing; the parameters are: radius\n"},
    };
    stock_prepare();
    stock_build("blur", 2);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *filter = cases[i][0];
        const struct test_run runs[] = {KILN("cache", "ls", filter), KILN("cache", "why", filter),
                                        KILN("cache", "export", "out", filter)};
        for (size_t run = 0; run < COUNT_OF(runs); run++)
            ASSERT_CONTAINS(runs[run].err, cases[i][1]);
    }
    const struct test_run partly = KILN("cache", "export", "out", "--kernel=blur", "--kernel=egde");
    ASSERT_CONTAINS(partly.err, "--kernel egde matches nothing");
    ck_assert_ptr_null(strstr(partly.err, "--kernel blur"));
}
END_TEST

START_TEST(users_text_is_aligned_and_cannot_steer_the_terminal)
{
    static const char hostile[] = "\033[2J\n\342\200\217\377.c";
    stock_prepare();
    OUTPUT(RUN("cp", "k.c", "画像e\314\201.c"));
    OUTPUT(RUN("cp", "k.c", hostile));
    OUTPUT(KILN("build", "画像e\314\201.c", "blur"));
    const char *table = OUTPUT(KILN("cache", "ls"));
    ASSERT_CONTAINS(table, "  FILE     TIER  ");
    ASSERT_CONTAINS(table, "  画像e\314\201.c  native  ");

    const char *key = test_format("%.8s", OUTPUT(KILN("build", hostile, "edge", "-DA=\"\033c\"")));
    ASSERT_CONTAINS(OUTPUT(KILN("cache", "ls")), "\\033[2J\\n\\342\\200\\217");
    ck_assert_str_eq(LS("file", "--kernel", "edge"), "\033[2J\n\342\200\217\357\277\275.c");
    const struct test_run runs[] = {
        KILN("cache", "why"), KILN("cache", "show", key), KILN("cache", "show", key, "--source"),
        KILN("cache", "show", hostile), KILN("cache", "stats", "--cache-dir", "\033c")};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        const char *all = test_format("%s%s", runs[i].out, runs[i].err);
        ASSERT_CONTAINS(all, "\\033");
        ck_assert_ptr_null(strchr(all, '\033'));
    }
}
END_TEST

START_TEST(show_gives_what_went_into_the_key_the_source_and_the_code)
{
    stock_prepare();
    test_write("filter.h", "#if KILN_ON_NATIVE && defined __GNUC__\n#warning mind the "
                           "gap\n#endif\n#define WEIGHT 0x1234\n");
    const char *key =
        test_format("%.5s", OUTPUT(KILN("build", "k.c", "blur", "radius=16", "-DA=b c", "--math",
                                        "fast", "--cflag", "-O2")));
    static const char *const parts[] = {"kernel    blur\n", "radius=16\n",      "  filter.h\n",
                                        "'A=b c'\n",        "math      fast\n", "cflags    -O2\n",
                                        " -shared ",        "mind the gap"};
    const char *out = OUTPUT(KILN("cache", "show", key));
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        ASSERT_CONTAINS(out, parts[i]);
    const char *source = NULL;
    unpack_json(OUTPUT(KILN("cache", "show", key, "--source", "--json")), "{s:s}", "source",
                &source);
    ASSERT_CONTAINS(source, "#define WEIGHT 0x1234\n");
    ck_assert_str_eq(OUTPUT(KILN("cache", "show", key, "--source")), source);
    ASSERT_CONTAINS(OUTPUT(KILN("cache", "show", key, "--disassemble")), "2340");
    setenv("PATH", "/nonexistent", 1);
    REFUSED(KILN("cache", "show", key, "--disassemble"), "needs objdump");
}
END_TEST

START_TEST(a_key_that_is_missing_ambiguous_or_damaged_says_so)
{
    stock_prepare();
    test_write("cache/kiln-v1/00/0000000000000000-abc10000000000000000000000000000.kiln", "");
    test_write("cache/kiln-v1/11/1100000000000000-abc20000000000000000000000000000.kiln", "");
    REFUSED(KILN("cache", "show", "abd"), "`abd` is not found");
    const struct test_run run = REFUSED(KILN("cache", "show", "abc"), "ambiguous: 2 entries");
    ASSERT_CONTAINS(run.err, "\n  abc20000");
    REFUSED(KILN("cache", "show", "ABC1"), "is damaged: it is empty");
    ASSERT_CONTAINS(OUTPUT(KILN("cache", "ls")), "abc100000000  (damaged)");
}
END_TEST

START_TEST(reading_creates_and_changes_nothing)
{
    stock_prepare();
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        OUTPUT(KILN("cache", readers[i]));
    OUTPUT(KILN("info"));
    ck_assert_int_ne(access("cache", F_OK), 0);
    const char *key = stock_build("blur", 1), *before = stock_fingerprint("cache");
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        OUTPUT(KILN("cache", readers[i]));
    OUTPUT(KILN("cache", "show", key));
    OUTPUT(KILN("cache", "export", "out"));
    ck_assert_str_eq(stock_fingerprint("cache"), before);
}
END_TEST

START_TEST(a_cache_that_the_library_would_not_use_is_reported)
{
    REFUSED(KILN("cache", "ls"), "cache_dir is off");
    ASSERT_CONTAINS(OUTPUT(KILN("info")), "cache    no disk cache: cache_dir is off");
    unsetenv("KILN_CACHE_DIR");
    const char *folder = test_format("%s/kiln", getenv("XDG_CACHE_HOME"));
    OUTPUT(RUN("mkdir", "-p", "-m", "777", folder));
    REFUSED(KILN("cache", "clear"), "can be written by others");
    OUTPUT(KILN("cache", "ls", "--cache-dir", folder));
}
END_TEST

START_TEST(ls_shows_the_kernels_of_a_running_program)
{
    kiln_device *device = NULL;
    kiln_program *program = NULL;
    kiln_kernel *kernels[2] = {NULL};
    kiln_stream *stream = NULL;
    int x = 0;
    stock_prepare();
    OK(kiln_device_open("host", OPTIONS("rtc=tcc"), &device));
    OK(kiln_program_from_file(device, "k.c", NULL, &program));
    OK(kiln_stream_create(device, &stream));
    for (int i = 0; i < 2; i++) {
        const kiln_param radius = kiln_param_int("radius", 7 + i);
        OK(kiln_specialize(program, "blur", &radius, 1, &kernels[i]));
        for (int launch = 0; launch < 2 + 3 * i; launch++)
            OK(KILN_LAUNCH(stream, kernels[i], kiln_grid_blocks(1), &x));
    }
    const char *pid = test_format("%d", getpid());
    ck_assert_str_eq(LS("launches", "--pid", pid), "5 2");
    ck_assert_str_eq(LS("values", "--pid", pid), "{\"radius\":\"8\"} {\"radius\":\"7\"}");
    ck_assert_str_eq(LS("tier", "--pid", pid, "--value", "radius=7"), "tcc");
    ASSERT_CONTAINS(OUTPUT(KILN("cache", "ls", "--pid", pid)), "  5  radius=8\n");
    REFUSED(KILN("cache", "ls", "--pid", "2147483647"), "no process");
    kiln_kernel_destroy(kernels[0]);
    kiln_kernel_destroy(kernels[1]);
    kiln_stream_destroy(stream);
    kiln_program_destroy(program);
    kiln_device_close(device);
}
END_TEST

TEST_GROUP(cache_reading)
{
    tcase_add_test(group, ls_sorts_and_filters);
    tcase_add_test(group, a_file_or_a_value_is_found_however_it_is_written);
    tcase_add_test(group, a_filter_that_matches_nothing_is_named_with_what_there_is);
    tcase_add_test(group, users_text_is_aligned_and_cannot_steer_the_terminal);
    tcase_add_test(group, show_gives_what_went_into_the_key_the_source_and_the_code);
    tcase_add_test(group, a_key_that_is_missing_ambiguous_or_damaged_says_so);
    tcase_add_test(group, reading_creates_and_changes_nothing);
    tcase_add_test(group, a_cache_that_the_library_would_not_use_is_reported);
    tcase_add_test(group, ls_shows_the_kernels_of_a_running_program);
}
