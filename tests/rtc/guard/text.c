/* Line markers, locales, and text that is not C. */
#include "tests/rtc/guard/wary.h"

START_TEST(a_message_names_the_file_and_line_of_the_last_marker)
{
    FAILS(wary_check("# 1 \"a.c\"\nint a;\n# 40 \"my \\\"dir\\\"\\\\caf\\303\\251.h\" 1\n"
                     "char *s = \"# 7\";\n\nlong double x = 1;\n# 3 \"a.c\" 2\n"),
          KILN_ERR_COMPILE, "my \"dir\"\\caf\xc3\xa9.h:42: ");
}
END_TEST

START_TEST(numbers_are_read_alike_in_every_locale)
{
    test_use_decimal_comma();
    OK(wary_check("char a[(int)(0.5 * 4) == 2 ? 1 : -1];"));
}
END_TEST

START_TEST(a_syntax_error_is_left_to_libtcc)
{
    FAILS(wary_check(plain_function("", "*out = 1 +;")), KILN_ERR_UNAVAILABLE, "user.c:2: ");
}
END_TEST

START_TEST(much_text_after_a_syntax_error_is_kept_from_libtcc)
{
    FAILS(wary_check(
              plain_function("", test_format("*out = 1 +; %s1;", snippet_repeat("!", 100000)))),
          KILN_ERR_COMPILE, "user.c:2: error: expression expected");
}
END_TEST

static const char sample[] =
    "# 1 \"a.c\"\n#pragma pack(push, 2)\n"
    "typedef struct s { int a[2]; union { float f; char c[3]; }; struct s *(*f)(int, ...); } t;\n"
    "#pragma pack(pop)\n enum e { A = 'a', B = sizeof(t) << 1 }; struct b { int n : 3; };\n"
    "static const t v[] = {{{1, 2}, .c = \"x\\n\"}, [2].f = 1.5e0f}; _Static_assert(A, \"\");\n"
    "int f(t *p, int n) { __attribute__((aligned(8))) char w[n]; l: switch (n) { case 1 ... 2:\n"
    " for (int i = 0; i < 0x3; i++) w[i] <<= p->a[i] ? -n : ({ (long)&v[1] % 2; }); default:; }\n"
    " do n = _Generic(n, int: (t){0}.a[0], default: 1) && !f(p, n--); while (0); goto l; }";

START_TEST(damaged_text_gets_a_verdict)
{
    OK(wary_check(sample));
    uint64_t seed = 1;
    int rejected = 0;
    for (int round = 0; round < 5000; round++) {
        char text[sizeof sample];
        memcpy(text, sample, sizeof text);
        const size_t length = 1 + test_random(&seed) % 8, room = sizeof sample - 1 - length;
        const size_t to = test_random(&seed) % room, from = test_random(&seed) % room;
        memcpy(text + to, sample + from, length);
        if (round % 4 == 0)
            text[test_random(&seed) % room] = (char)(round % 8 ? test_random(&seed) : 0);
        const kiln_status status = wary_check(text);
        if (status != KILN_OK && (status == KILN_ERR_NO_MEMORY || !strchr(kiln_last_error(), ':')))
            ck_abort_msg("%s, for:\n%s", kiln_last_error(), text);
        rejected += status != KILN_OK;
    }
    ck_assert_int_gt(rejected, 2500);
}
END_TEST

TEST_GROUP(text)
{
    tcase_add_test(group, a_message_names_the_file_and_line_of_the_last_marker);
    tcase_add_test(group, numbers_are_read_alike_in_every_locale);
    tcase_add_test(group, a_syntax_error_is_left_to_libtcc);
    tcase_add_test(group, much_text_after_a_syntax_error_is_kept_from_libtcc);
    tcase_add_test(group, damaged_text_gets_a_verdict);
}
