/* Snapshots: headers, line numbers and encodings, alike on both compiling tiers. */
#include "tests/support/rig.h"

#include <stdlib.h>

static const char *const modes[] = {"rtc=tcc", "rtc=native"};

static struct rig rig;

static kiln_status build(const char *path, const char *const *options, kiln_kernel **kernel)
{
    kiln_program *program = NULL;
    kiln_status status = kiln_program_from_file(rig.device, path, options, &program);
    if (status == KILN_OK)
        status = kiln_specialize(program, "k", NULL, 0, kernel);
    kiln_program_destroy(program);
    return status;
}

static int64_t result_of(const char *path, const char *const *options)
{
    kiln_kernel *kernel = NULL;
    OK(build(path, options, &kernel));
    const int64_t result = rig_run(&rig, kernel);
    kiln_kernel_destroy(kernel);
    return result;
}

static kiln_status status_of(const char *source)
{
    test_write("k.c", source);
    kiln_kernel *kernel = NULL;
    const kiln_status status = build("k.c", NULL, &kernel);
    kiln_kernel_destroy(kernel);
    return status;
}

static void close_rig(void)
{
    rig_close(&rig);
}

START_TEST(headers_are_found_beside_their_includer_and_then_in_the_folders)
{
    rig = rig_open(OPTIONS(modes[_i]));
    test_write("src/k.c", "#include \"sub/a.h\"\n#include <c.h>\n#include \"math.h\"\n"
                          "#include \"kiln/kernel.h\"\n" KERNEL_OF("A + B + C + (int)sqrt(1e6)"));
    test_write("src/sub/a.h", "#define A 1\n#include \"b.h\"");
    test_write("src/sub/b.h", "#define B 20");
    test_write("src/b.h", "#error not beside the includer");
    test_write("src/c.h", "#error not searched for <c.h>");
    test_write("first/c.h", "#define C 300");
    test_write("second/c.h", "#error the later folder");
    ck_assert_int_eq(result_of("src/k.c", OPTIONS("include=first/", "include=second")), 1321);
}
END_TEST

START_TEST(a_program_keeps_its_text_and_a_new_one_sees_the_edit)
{
    rig = rig_open(OPTIONS(modes[_i]));
    test_write("k.c", "#include \"v.h\"\n" KERNEL_OF("V"));
    test_write("v.h", "#define V 1\n");
    kiln_program *program = NULL;
    OK(kiln_program_from_file(rig.device, "k.c", NULL, &program));
    test_write("v.h", "#define V 2\n");
    ck_assert_int_eq(result_of("k.c", NULL), 2);
    unlink("v.h");
    kiln_kernel *kernel = NULL;
    OK(kiln_specialize(program, "k", NULL, 0, &kernel));
    ck_assert_int_eq(rig_run(&rig, kernel), 1);
    kiln_kernel_destroy(kernel);
    kiln_program_destroy(program);
}
END_TEST

START_TEST(a_header_outside_the_snapshot_is_read_again_for_a_new_program)
{
    rig = rig_open(OPTIONS("rtc=native"));
    test_write("k.c", KERNEL_OF("V"));
    for (int v = 1; v <= 2; v++) {
        test_write("v.h", test_format("#define V %d\n", v));
        ck_assert_int_eq(result_of("k.c", OPTIONS("cflag=-includev.h")), v);
    }
}
END_TEST

START_TEST(each_tier_takes_its_own_branch_and_skips_what_is_missing)
{
    rig = rig_open(OPTIONS(modes[_i]));
    test_write("once.h", "#pragma once\nenum { ONCE = 100 };\n");
    test_write("tcc.h", "#include \"once.h\"\n#define V 1\n");
    test_write("native.h", "#define V 2\n");
    test_write("k.c", "#if KILN_ON_TCC\n#include \"tcc.h\"\n#elif KILN_ON_GPU\n#include \"no.h\"\n"
                      "#include MACRO\nit's prose\n#else\n#include \"native.h\"\n#endif\n"
                      "#include \"once.h\"\n#include \"./once.h\"\n" KERNEL_OF("V + ONCE"));
    ck_assert_int_eq(result_of("k.c", NULL), 101 + _i);
}
END_TEST

START_TEST(macros_that_libtcc_lacks_are_not_hidden_tier_guards)
{
    rig = rig_open(OPTIONS(modes[_i]));
    test_write("k.c", "#include <math.h>\n#include <stdio.h>\n#include <limits.h>\n"
                      "#if defined BUFSIZ || defined PATH_MAX || defined FP_FAST_FMA\n"
                      "#define V 1\n#else\n#define V 2\n#endif\n" KERNEL_OF("V"));
    ck_assert_int_eq(result_of("k.c", NULL), 2);
}
END_TEST

START_TEST(only_real_directives_are_followed)
{
    rig = rig_open(OPTIONS(modes[_i]));
    test_write("bad.h", "#error followed\n");
    test_write("a.h", "#define A 1\n");
    test_write("b.h", "#define B 2\n");
    test_write("k.c", "/*\n#include \"bad.h\"\n*/\n// continued \\  \n#include \"bad.h\"\n"
                      "static const char s[] = \"\\\"/*\\\n#include <bad.h>\";\n"
                      "/* two\nlines */ # /* */ inc\\\nlude \"a.h\" /* and\n */\n"
                      "static const char q = '\"'; /* \" \n#include \"bad.h\" */\n"
                      "\t#\tinclude\"b.h\"// x\n" KERNEL_OF("A + B + sizeof s + q"));
    ck_assert_int_eq(result_of("k.c", OPTIONS("include=.")), 1 + 2 + 20 + '"');
}
END_TEST

START_TEST(headers_may_be_cyclic_repeated_or_read_again)
{
    rig = rig_open(OPTIONS(modes[_i]));
    test_write("a.h", "// a\n#if !defined( A )\n#define A 1\n#include \"b.h\"\n#endif // A\n");
    test_write("b.h", "#ifndef B\n#define B 2\n#include \"a.h\"\n#endif\n");
    test_write("list.h", "+ X\n");
    test_write("again.h", "#ifndef G\n#define G\n+ 100\n#endif\n");
    test_write("half.h", "#ifndef H\n#define H\n+ 1000\n#else\n+ 2000\n#endif\n");
    test_write("self.h",
               "#ifdef INNER\n+ 10000\n#else\n#define INNER\n#include \"self.h\"\n#endif\n");
    test_write(
        "k.c",
        "#include \"a.h\"\n#include \"b.h\"\nenum { V = A + B\n"
        "#define X 10\n#include \"list.h\"\n#undef X\n#define X 20\n#include \"list.h\"\n"
        "#include \"again.h\"\n#include \"again.h\"\n#undef G\n#include \"again.h\"\n"
        "#include \"half.h\"\n#include \"half.h\"\n#include \"self.h\"\n};\n" KERNEL_OF("V"));
    ck_assert_int_eq(result_of("k.c", NULL), 13233);
}
END_TEST

START_TEST(headers_that_all_include_each_other_do_not_grow_exponentially)
{
    rig = rig_open(OPTIONS(modes[_i]));
    const char *all = "";
    for (int i = 0; i < 60; i++) {
        const char *body = test_format("%senum { E%d = %d };\n", all, i, i);
        test_write(test_format("%d.h", i),
                   i % 2 ? test_format("#pragma once\n%s", body)
                         : test_format("#ifndef G%d\n#define G%d\n%s#endif\n", i, i, body));
        all = test_format("%s#include \"%d.h\"\n", all, i);
    }
    test_write("k.c", "#include \"59.h\"\n" KERNEL_OF("E59 + E1"));
    ck_assert_int_eq(result_of("k.c", NULL), 60);
}
END_TEST

START_TEST(errors_name_the_users_file_and_line)
{
    rig = rig_open(OPTIONS(modes[_i]));
    test_write("long.h", "\n\n\n\n\n\n\n\n\n\n");
    test_write("bad.h", "#pragma once\n\nint x = = 1;\n");
    FAILS(status_of("\n#include \"bad.h\"\n"), KILN_ERR_COMPILE, "bad.h:3");
    FAILS(status_of("#include \"long.h\"\nint x = = 1;\n"), KILN_ERR_COMPILE, "k.c:2");
    FAILS(status_of("#if 0\n#include \"long.h\"\n#else\nint x = = 1;\n#endif\n"), KILN_ERR_COMPILE,
          "k.c:4");
    FAILS(status_of("#if 0\n#include \"long.h\"\n#endif\n\nint x = = 1;\n"), KILN_ERR_COMPILE,
          "k.c:5");
    FAILS(status_of("#line 70 \"gen.y\"\n#include \"long.h\"\nint x = = 1;\n"), KILN_ERR_COMPILE,
          "gen.y:71");
    FAILS(status_of("\n\n#include \"absent.h\"\n" KERNEL_OF("1")), KILN_ERR_COMPILE, "k.c:3");
    ASSERT_CONTAINS(kiln_last_error(), "absent.h");
    FAILS(status_of("\n/* open\n"), KILN_ERR_COMPILE, "k.c:2:1: error: unterminated comment");
    FAILS(status_of("\n#if 1\n#if 1\n#endif\n"), KILN_ERR_COMPILE,
          "k.c:2:2: error: this #if has no #endif");
    FAILS(status_of("\nchar c = 'x;\n"), KILN_ERR_COMPILE, "k.c:2");
    FAILS(status_of("#endif\n"), KILN_ERR_COMPILE, "k.c:1:2: error: #endif without #if");
}
END_TEST

START_TEST(a_header_hidden_by_a_clash_of_guards_is_not_lost_in_silence)
{
    rig = rig_open(OPTIONS(modes[_i]));
    test_write("a.h", "#ifndef SAME\n#define SAME\n#endif\n");
    test_write("b.h", "#ifndef SAME\n#define SAME\n#include \"c.h\"\n#endif\n");
    test_write("c.h", "#pragma once\n#define V 2\n");
    OK(status_of("#include \"a.h\"\n#include \"b.h\"\n#include \"c.h\"\n_Static_assert(V == 2, "
                 "\"\");" KERNEL_OF("V")));
}
END_TEST

START_TEST(files_as_editors_save_them_give_the_same_result)
{
    rig = rig_open(OPTIONS(modes[_i]));
    const char *folder = "a \"b\" 'c' \\ $x \xc3\xa9 ?\?= %s";
    const char *path = test_format("%s/k \"1\".c", folder);
    test_write(test_format("%s/h 1.h", folder), "\xef\xbb\xbf#define A \\\r\n 40 // \xe9t\xe9\r\n");
    test_write(test_format("%s/mac.h", folder), "// old\r#define B 2\r// last \\");
    test_write(path, "\xef\xbb\xbf#include \"h 1.h\"\r\r\n#include \"mac.h\"\r\n"
                     "/* \xe6\x97\xa5\xe6\x9c\xac */\r\n" KERNEL_OF("A + B + __LINE__ * 100"));
    ck_assert_int_eq(result_of(path, NULL), 442);
    test_write(path, "\r\nint x = = 1;\r\n");
    FAILS(build(path, NULL, &(kiln_kernel *){NULL}), KILN_ERR_COMPILE, test_format("%s:2", path));
    test_write_bytes("wide.c", "\xff\xfei\0n\0t\0", 8);
    FAILS(build("wide.c", NULL, &(kiln_kernel *){NULL}), KILN_ERR_INVALID, "save it as UTF-8");
}
END_TEST

START_TEST(defines_stay_text_and_their_order_is_not_in_the_key)
{
    rig = rig_open(OPTIONS(modes[_i]));
    test_write("k.c", KERNEL_OF("F(count) + FLAG + sizeof S"));
    ck_assert_int_eq(result_of("k.c", OPTIONS("define=count=7", "define=FLAG",
                                              "define=F(x)=(x == 7)", "define=S=\"/*; $(x)\"")),
                     11);
    ck_assert_int_eq(
        result_of("k.c", OPTIONS("define=S=\"/*; $(x)\"", "define=count=1", "define=F(x)=(x == 7)",
                                 "define=FLAG=1", "define=count=7")),
        11);
    ck_assert_int_eq(rig_stat(&rig, "cache.misses"), 1);
    static const char *const bad[] = {"define=A=1\n#error", "define=A=1 \\ ", "define=A=/* x",
                                      "define=1A=2",        "define==2",      "define=A B=2",
                                      "define=A=\"x"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        FAILS(build("k.c", OPTIONS(bad[i]), &(kiln_kernel *){NULL}), KILN_ERR_INVALID, bad[i]);
}
END_TEST

static const char *repeated(const char *line, size_t count)
{
    const size_t length = strlen(line);
    char *text = test_format("%*s", (int)(count * length), "");
    for (size_t i = 0; i < count; i++)
        memcpy(text + i * length, line, length); /* NOLINT(bugprone-not-null-terminated-result) */
    return text;
}

START_TEST(short_lines_and_many_files_are_refused_before_they_exhaust_memory_or_time)
{
    test_cap_resources();
    rig = rig_open(OPTIONS("rtc=tcc"));
    FAILS(status_of(repeated("'\n", 8000000)), KILN_ERR_COMPILE, "k.c:1:1: ");
    test_write("half.h", repeated("#undef A\n", 600000));
    OK(status_of(test_format("#include \"half.h\"\n%s" KERNEL_OF("1"), test_read("half.h", NULL))));

    for (int i = 0; i < 4096; i++)
        test_write(test_format("%d.h", i), test_format("#ifndef H%d\n#define H%d\n#endif\n", i, i));
    const char *most = RUN("seq", "-f", "#include \"%g.h\"", "4095").out;
    FAILS(status_of(test_format("%s#include \"0.h\"\n", most)), KILN_ERR_INVALID, "4096 files");
    OK(status_of(test_format("%s%s" KERNEL_OF("1"), most, repeated("#undef H\n", 1000000))));
}
END_TEST

START_TEST(a_hundred_thousand_defines_are_taken_in)
{
    static const char *options[100002];
    test_cap_resources();
    rig = rig_open(OPTIONS("rtc=tcc"));
    for (int i = 0; i <= 100000; i++)
        options[i] = test_format("define=D%d=%d", i % 100000, i);
    kiln_program *program = NULL;
    kiln_kernel *kernel = NULL;
    OK(kiln_program_from_source(rig.device, "k.c", KERNEL_OF("D0 + D99999"), options, &program));
    OK(kiln_specialize(program, "k", NULL, 0, &kernel));
    ck_assert_int_eq(rig_run(&rig, kernel), 199999);
    kiln_kernel_destroy(kernel);
    kiln_program_destroy(program);
}
END_TEST

START_TEST(sources_past_a_limit_are_refused)
{
    test_cap_resources();
    rig = rig_open(OPTIONS(modes[_i]));
    FAILS(status_of("#include \"k.c\"\n"), KILN_ERR_INVALID, "nested past the limit");
    FAILS(status_of("#include \"/dev/zero\"\n"), KILN_ERR_INVALID, "limit");
    for (int i = 0; i < 40; i++)
        test_write(test_format("%d.h", i),
                   test_format("#include \"%d.h\"\n#include \"%d.h\"\n", i + 1, i + 1));
    FAILS(status_of("#include \"0.h\"\n"), KILN_ERR_INVALID, "limit of 16777216 steps");
    OK(status_of(KERNEL_OF("1")));
}
END_TEST

TEST_GROUP(includes)
{
    const TTest *const tests[] = {
        headers_are_found_beside_their_includer_and_then_in_the_folders,
        a_program_keeps_its_text_and_a_new_one_sees_the_edit,
        each_tier_takes_its_own_branch_and_skips_what_is_missing,
        macros_that_libtcc_lacks_are_not_hidden_tier_guards,
        only_real_directives_are_followed,
        headers_may_be_cyclic_repeated_or_read_again,
        headers_that_all_include_each_other_do_not_grow_exponentially,
        errors_name_the_users_file_and_line,
        a_header_hidden_by_a_clash_of_guards_is_not_lost_in_silence,
        files_as_editors_save_them_give_the_same_result,
        defines_stay_text_and_their_order_is_not_in_the_key,
        sources_past_a_limit_are_refused,
    };
    tcase_add_checked_fixture(group, NULL, close_rig);
    tcase_add_test(group,
                   short_lines_and_many_files_are_refused_before_they_exhaust_memory_or_time);
    tcase_add_test(group, a_hundred_thousand_defines_are_taken_in);
    tcase_add_test(group, a_header_outside_the_snapshot_is_read_again_for_a_new_program);
    for (size_t i = 0; i < sizeof tests / sizeof(const TTest *); i++)
        tcase_add_loop_test(group, tests[i], 0, 2);
}
