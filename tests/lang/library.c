/* The built-in C library agrees with the machine's own. */
#include "tests/lang/snippet.h"

#include "lang/read/headers.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define PRINT_TYPED                                                                                \
    "#define SHOW(x) printf(\"%s %d %a %lx\\n\", #x, _Generic(x, signed char: 1, "                 \
    "unsigned char: 2, short: 3, unsigned short: 4, int: 5, unsigned: 6, long: 7, "                \
    "unsigned long: 8, long long: 9, unsigned long long: 10, float: 11, double: 12), "             \
    "(double)(x), (x) > 1e18 && (x) < 1e20 ? (unsigned long)(x) : 0);"

/* Runs statements under libtcc, and as a program that `cc` builds with the system's headers. */
static void assert_prints_as_under_cc(const char *statements)
{
    test_write("main.c", test_format("#include <float.h>\n#include <limits.h>\n#include <math.h>\n"
                                     "#include <stddef.h>\n#include <stdint.h>\n"
                                     "#include <stdio.h>\n#include <string.h>\n"
                                     "%s\nint main(void) { %s }\n",
                                     PRINT_TYPED, statements));
    const struct test_run build = RUN("cc", "-w", "-fno-builtin", "main.c", "-lm", "-o", "main");
    ck_assert_msg(build.status == 0, "%.1000s", build.err);
    const char *expected = RUN("./main").out;
    ck_assert_ptr_nonnull(strchr(expected, '\n'));

    fflush(stdout);
    dup2(open("printed", O_WRONLY | O_CREAT, 0600), STDOUT_FILENO);
    snippet_run(PRINT_TYPED, statements);
    fflush(stdout);
    const char *actual = test_read("printed", NULL);
    while (*expected || *actual) {
        const size_t length = strcspn(expected, "\n") + 1;
        ck_assert_msg(strncmp(actual, expected, length) == 0, "libtcc: %.*s\ncc: %.*s",
                      (int)strcspn(actual, "\n"), actual, (int)length, expected);
        actual += length;
        expected += length;
    }
}

START_TEST(macros_have_the_systems_types_and_values)
{
    struct text statements = {0};
    int count = 0;
    for (const char *at = headers_prelude(); (at = strstr(at, "#define ")) != NULL; at++) {
        const char *name = at + strlen("#define ");
        const int length = (int)strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
        if (length < 3 || starts_with(name, "NULL ") || *name == '_' || starts_with(name, "KILN_"))
            continue;
        text_format(&statements, "SHOW(%.*s%s)\n", length, name, name[length] == '(' ? "(1)" : "");
        count++;
    }
    ck_assert_int_gt(count, 80);
    assert_prints_as_under_cc(statements.data);
    text_free(&statements);
}
END_TEST

START_TEST(types_are_the_systems)
{
    assert_prints_as_under_cc(
        "\n#define BOTH(name) SHOW((name##_t)1) SHOW((u##name##_t)1)\n"
        "#define WIDTH(n) BOTH(int##n) BOTH(int_least##n) BOTH(int_fast##n)\n"
        "WIDTH(8) WIDTH(16) WIDTH(32) WIDTH(64) BOTH(intptr) BOTH(intmax) SHOW((size_t)1)"
        "SHOW((ptrdiff_t)1) SHOW((wchar_t)1) SHOW((float_t)1) SHOW((double_t)1)");
}
END_TEST

static void add_calls(struct text *statements, const char *names, const char *arguments)
{
    for (const char *name = names; *name; name += strspn(name, " ")) {
        const int length = (int)strcspn(name, " ");
        text_format(statements, "SHOW(%.*s(%s)) SHOW(%.*sf(%s))\n", length, name, arguments, length,
                    name, arguments);
        name += length;
    }
}

/* Those that are Kiln's own are tested in tests/maths and tests/conformance/functions.c. */
START_TEST(the_other_math_functions_are_the_systems)
{
    struct text statements = {0};
    text_add(&statements, "int n; double d; float f; volatile double x = 0.7, y = 2.6;");
    add_calls(&statements, "atanh", "x");
    add_calls(
        &statements,
        "acosh asinh logb fabs sqrt lgamma tgamma ceil floor nearbyint rint round trunc ilogb "
        "lrint lround llrint llround __builtin_sqrt",
        "y");
    add_calls(&statements, "fmod remainder copysign nextafter fdim fmin fmax", "y, -x");
    add_calls(&statements, "ldexp scalbn scalbln", "x, 3");
    add_calls(&statements, "frexp", "y, &n");
    add_calls(&statements, "remquo", "y, x, &n");
    add_calls(&statements, "fma", "x, y, x");
    add_calls(&statements, "nan", "\"\"");
    text_add(&statements, "SHOW(modf(y, &d)) SHOW(modff(y, &f)) SHOW(n) SHOW(d) SHOW(f)");
    assert_prints_as_under_cc(statements.data);
    text_free(&statements);
}
END_TEST

START_TEST(numbers_are_classified_as_0_or_1)
{
    assert_prints_as_under_cc(
        "\n#ifdef __KILN__\n#define PIN\n#else\n#define PIN !!\n#endif\n"
        "const float values[] = {0, -0.0f, 1, -1, 1e-40f, INFINITY, -INFINITY, NAN};"
        "for (int i = 0; i < 8; i++) { const float f = values[i]; const double d = f;"
        "\n#define ALL(x) printf(\"%d %d %d %d %d %d %d %d %d %d %d %d\\n\", fpclassify(x), \\\n"
        " isnan(x), isfinite(x), isnormal(x), PIN isinf(x), PIN signbit(x), isgreater(x, 0.f), \\\n"
        " isgreaterequal(x, 0.f), isless(x, 0.f), islessequal(x, 0.f), islessgreater(x, 0.f), \\\n"
        " isunordered(x, 0.f));\n"
        "ALL(f) ALL(d) }");
}
END_TEST

START_TEST(string_and_output_functions_are_the_systems)
{
    assert_prints_as_under_cc(
        "char a[32], b[32]; memset(a, 'x', 31); a[31] = 0; memcpy(a, \"abc\", 3);"
        "memmove(a + 1, a, 3); puts(a); strcpy(b, \"one\"); strcat(b, \" two\");"
        "strncat(b, \" three\", 3); puts(b); strncpy(a, b, 5); puts(a); putchar('\\n');"
        "SHOW(strlen(b)) SHOW(strspn(b, \"eno\")) SHOW(strcspn(b, \"w\")) SHOW(strcmp(a, b) > 0)"
        "SHOW(strncmp(a, b, 5)) SHOW(memcmp(a, b, 5)) puts(strchr(b, 't')); puts(strrchr(b, 't'));"
        "puts(strstr(b, \"wo\")); puts(strpbrk(b, \"we\")); puts(memchr(b, 'e', 9));"
        "SHOW(snprintf(a, 8, \"%g %s\", 1.5, b)) puts(a);");
}
END_TEST

START_TEST(builtins_and_conversions_are_the_compilers)
{
    assert_prints_as_under_cc(
        "volatile uint64_t u = 0x8000008000f00101; volatile float f = 1e19f; volatile double d = f;"
        "\n#define ALL(f) SHOW(f(u >> 4)) SHOW(f##l(u >> 4)) SHOW(f##ll(u))\n"
        "ALL(__builtin_popcount) ALL(__builtin_parity) ALL(__builtin_clz) ALL(__builtin_ctz)"
        "ALL(__builtin_ffs) SHOW(__builtin_bswap16(u + 1)) SHOW(__builtin_bswap32(u))"
        "SHOW(__builtin_bswap64(u)) SHOW(__builtin_expect(u > 0, 1) ? 2 : 3)"
        "SHOW(__builtin_inf()) SHOW(__builtin_inff()) __builtin_prefetch(&u, 0, 3);"
        "SHOW((float)u) SHOW((double)u) SHOW((uint64_t)f) SHOW((uint64_t)d)");
}
END_TEST

START_TEST(fmin_and_fmax_pick_the_dialects_zero)
{
    ck_assert_int_eq(snippet_bits("fmin(0.0, -0.0)"), bits_of(-0.0));
    ck_assert_int_eq(snippet_bits("fmaxf(0.0f, -0.0f)"), bits_of(-0.0));
    ck_assert_int_eq(snippet_bits("fmax(-0.0, 0.0)"), bits_of(0.0));
    ck_assert_int_eq(snippet_bits("fminf(2, NAN)"), bits_of(2));
}
END_TEST

START_TEST(the_dialects_functions_are_linked)
{
    const char *body = "*out = 0; kiln_fence();\n#define USE(type) { type x = 1; "
                       "kiln_atomic_add(&x, 2); *out += kiln_block_sum(x); }\n"
                       "USE(int) USE(unsigned) USE(long) USE(size_t) USE(float) USE(double)";
    ck_assert_int_eq(snippet_run("", body), 18);
}
END_TEST

START_TEST(a_local_may_take_a_functions_name)
{
    ck_assert_int_eq(snippet_run("", "int exp = 3, round = 4; *out = exp * round + sqrt(4);"), 14);
}
END_TEST

TEST_GROUP(library)
{
    tcase_add_test(group, macros_have_the_systems_types_and_values);
    tcase_add_test(group, types_are_the_systems);
    tcase_add_test(group, the_other_math_functions_are_the_systems);
    tcase_add_test(group, numbers_are_classified_as_0_or_1);
    tcase_add_test(group, string_and_output_functions_are_the_systems);
    tcase_add_test(group, builtins_and_conversions_are_the_compilers);
    tcase_add_test(group, fmin_and_fmax_pick_the_dialects_zero);
    tcase_add_test(group, the_dialects_functions_are_linked);
    tcase_add_test(group, a_local_may_take_a_functions_name);
}
