#include "base/formula.h"
#include "base/common.h"
#include "base/error.h"
#include "tests/support/test.h"

enum { n = 1000, zero = 0 };

static kiln_status find(void *context, const char *name, size_t length, int64_t *value)
{
    (void)context;
    const char *whole = test_format("%.*s", (int)length, name);
    *value = strcmp(whole, "n") == 0         ? n
             : strcmp(whole, "block.x") == 0 ? 64
             : strcmp(whole, "zero") == 0    ? zero
                                             : -1;
    return *value >= 0 ? KILN_OK : FAIL(KILN_ERR_NOT_FOUND, "no %s", whole);
}

static kiln_status evaluate(const char *text, int64_t values[2])
{
    return formula_evaluate(text, (struct formula_names){find, NULL}, values, 2);
}

/* The compiler says what these are. */
#pragma GCC diagnostic ignored "-Wparentheses"
#define AS_IN_C(formula)                                                                           \
    {                                                                                              \
#formula, (formula)                                                                        \
    }
static const struct {
    const char *text;
    int64_t value;
} cases[] = {
    AS_IN_C(n - 7 - 2 * 3 % 4),
    AS_IN_C(n / 7 / -2),
    AS_IN_C(-n % 7),
    AS_IN_C(1 << 2 + 3 >> 1),
    AS_IN_C(n | 5 ^ 3 & 6),
    AS_IN_C(n & 8 == 8),
    AS_IN_C(n > 1 || zero && zero),
    AS_IN_C(!n + !zero),
    AS_IN_C((n + 1) * 2 <= 2002),
    AS_IN_C(n < 5 != n >= 5),
    {"cdiv(n, block.x)", 16},
    {"cdiv(n,8)", 125},
    {"cdiv(-7, 2)", -3},
    {"cdiv(0, 5)", 0},
    {" max(3, min(n, 010)) ", 10},
    {"zero == 0 || n / zero", 1},
    {"zero && n % zero", 0},
};

START_TEST(a_formula_means_what_it_does_in_c)
{
    int64_t values[2] = {-1, -1};
    OK(evaluate(cases[_i].text, values));
    ck_assert_int_eq(values[0], cases[_i].value);
    ck_assert_int_eq(values[1], -1);
}
END_TEST

START_TEST(mistakes_are_named)
{
    int64_t values[2];
    FAILS(evaluate("", values), KILN_ERR_COMPILE, "a number or a name is expected at the end");
    FAILS(evaluate("n = 3", values), KILN_ERR_COMPILE, "at `= 3`");
    FAILS(evaluate("(n", values), KILN_ERR_COMPILE, "`)` is expected");
    FAILS(evaluate("1, 2, 3", values), KILN_ERR_COMPILE, "no more values");
    FAILS(evaluate("1.5", values), KILN_ERR_COMPILE, "a whole number");
    FAILS(evaluate("9223372036854775808", values), KILN_ERR_COMPILE, "64 bits");
    FAILS(evaluate("32 <= n <= 64", values), KILN_ERR_COMPILE, "do not chain");
    FAILS(evaluate("1 || m", values), KILN_ERR_NOT_FOUND, "no m");
    FAILS(evaluate("cdiv(n, zero)", values), KILN_ERR_INVALID, "divides by zero");
    FAILS(evaluate("n << 60", values), KILN_ERR_INVALID, "overflows");
    FAILS(evaluate("(-9223372036854775807 - 1) / -1", values), KILN_ERR_INVALID, "overflows");
    char *deep = test_format("%100000d", 1);
    FAILS(evaluate(memset(deep, '(', 99999), values), KILN_ERR_COMPILE, "limit of 64");
}
END_TEST

TEST_GROUP(formula)
{
    tcase_add_loop_test(group, a_formula_means_what_it_does_in_c, 0, COUNT_OF(cases));
    tcase_add_test(group, mistakes_are_named);
}
