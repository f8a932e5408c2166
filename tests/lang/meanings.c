/* What C leaves open has one result. */
#include "tests/lang/snippet.h"

/* No compiler can fold these. */
static const char top[] =
    "#include <assert.h>\n#include <ctype.h>\n#include <inttypes.h>\n#include <stdarg.h>\n#include "
    "<stdlib.h>\n"
    "static volatile int zero, one = 1;\nstatic volatile float half = 0.5f;\n"
    "static int take(int *counter) { return (*counter)++; }\n"
    "static int weigh(int first, int second) { return 100 * first + second; }\n"
    "static int compare(const void *a, const void *b) { return *(int *)a - *(int *)b; }\n"
    "static double add(int n, ...) { va_list v; va_start(v, n); double sum = 0;"
    " while (n--) sum += va_arg(v, double); va_end(v); return sum; }\n"
    "static float remove(float value, float part) { return value - part; }\n"
    "static double round(double x) { return x + 100; }\n"
    "static volatile uintptr_t hidden; static long *pointer_to(uintptr_t a) { return (long *)a; }\n"
    "static int depth(int n) { return n ? depth(n - 1) + 1 : 0; }\n"
    "KILN_PARAMS(KILN_SCALAR(int, n, 3))";

static const struct {
    const char *body;
    int64_t expected;
} cases[] = {
    {"int c = one; *out = weigh(take(&c), take(&c)) + 1000 * (take(&c) - take(&c));", -898},
    {"int c = one; c += take(&c); int a[2] = {0}, i = 0; a[i++] = i; *out = 10 * c + a[0];", 21},
    {"*out = signbit((float)(int)-half) + signbit(0.0f - fabsf(zero)) + signbit(0.0f - zero);", 0},
    {"*out = signbit(0.0f - !one) + signbit(0.0f - (zero ? 1.0f : 0.0f));", 0},
    {"*out = (1 / sqrtf(-0.0f * half) < 0) + ((unsigned)one / -0.0 < 0);", 2},
    {"const float x = -0.0f * half, y = x < 0 ? 0.0 : x; *out = signbit(y);", 1},
    {"*out = signbit(-fmaf(4 * half, 3, -6));", 1},
    {"*out = (uint32_t)(-14 * half) + (uint8_t)(600 * half) + (int8_t)(-600 * half);", 127},
    {"*out = (long)(int)(half * 1e30f) + (int)(half * NAN) + (int)1e30;", 2L * INT32_MAX},
    {"*out = (long)(half * -INFINITY);", INT64_MIN},
    {"*out = 7 / zero + 7 % zero + 7UL / zero + 7 / 0;", 7},
    {"*out = INT_MIN / -one + INT_MIN % -one;", INT32_MIN},
    {"*out = (1 << 33 * one) + (1L << 65 * one) + (256 >> -31 * one);", 132},
    {"*out = (INT_MAX + one < 0) + __builtin_clz(zero) + __builtin_ctzll(zero);", 97},
    {"*out = 1;\n#if defined __GNUC__ || defined __clang__ || defined __TINYC__\n*out = "
     "2;\n#endif\n",
     1},
    {"struct { char c; long n; } s = {1, one}; long first; memcpy(&first, &s, 8); *out = first;",
     1},
    {"int \\u00e9 = strnlen(\"abc\", 2); *out = \\u00e9 + isalpha('z') + ispunct('0') + "
     "toupper('a');",
     68},
    {"*out = 1; *pointer_to(hidden = (uintptr_t)out) = 5; *out += 1;", 6},
    {"*out = remove(3, 1) + round(0.5);", 102},
    {"int v[] = {3, 1, 2}, key = 3; qsort(v, 3, sizeof *v, compare); assert(v[0] == 1);"
     "*out = abs(-4 * one) + div(7, 2).rem + ((int *)bsearch(&key, v, 3, 4, compare) - v);",
     7},
    {"char text[32]; snprintf(text, 32, \"%\" PRId64, INT64_MAX); *out = atol(text);", INT64_MAX},
    {"*out = add(3, 1.0, half, 2.5) + depth(5000 * one);", 5004},
    {"KILN_PRIVATE(double[3], own, 2); *out = 0;"
     "KILN_FOR_THREADS(i, 2) {\n#pragma unroll KILN_PARAM(n)\n"
     "for (int j = 0; j < KILN_PARAM(n); j++) *out += KILN_AT(own, i)[j] = j; }",
     6},
};

START_TEST(every_tier_gives_the_stated_result)
{
    snippet_expect(top, cases[_i].body, cases[_i].expected);
}
END_TEST

START_TEST(a_header_may_be_sought_and_named_by_a_macro)
{
    test_write("seven.h", "#define SEVEN 7\n");
    snippet_expect(
        "#define NAME \"seven.h\"\n#if __has_include(NAME) && !__has_include(\"none.h\")\n"
        "#include NAME\n#endif",
        "*out = SEVEN;", 7);
}
END_TEST

TEST_GROUP(meanings)
{
    tcase_add_loop_test(group, every_tier_gives_the_stated_result, 0, COUNT_OF(cases));
    tcase_add_test(group, a_header_may_be_sought_and_named_by_a_macro);
}
