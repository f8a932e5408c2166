/* Random expressions, rich in constants and conditions: whatever the guard passes, libtcc computes
 * as the evaluator here does. */
#include "tests/rtc/guard/wary.h"

enum { EXPRESSIONS = 3000, DEPTH = 4 };

/* The last three are what the others promote to, in order of rank. */
enum type { BOOL, SCHAR, USHORT, INT, UINT, LONG, TYPE_COUNT };
static const char *const type_names[] = {"_Bool", "signed char", "unsigned short",
                                         "int",   "unsigned",    "long"};

struct number {
    enum type type;
    int64_t value;
};

struct maker {
    uint64_t seed;
    struct text text;
};

#define VARIABLES "int zero = 0, three = 3; signed char c = -2; unsigned u = -5; long n = 1L << 32;"

static const struct {
    const char *text;
    struct number number;
} leaves[] = {
    {"0", {INT, 0}},    {"1", {INT, 1}},
    {"0", {INT, 0}},    {"1", {INT, 1}},
    {"0U", {UINT, 0}},  {"1U", {UINT, 1}},
    {"2", {INT, 2}},    {"1L", {LONG, 1}},
    {"zero", {INT, 0}}, {"three", {INT, 3}},
    {"c", {SCHAR, -2}}, {"u", {UINT, UINT32_MAX - 4}},
    {"zero", {INT, 0}}, {"n", {LONG, INT64_C(1) << 32}},
};

static struct number number_as(enum type type, uint64_t bits)
{
    const int64_t values[] = {bits != 0,     (int8_t)bits,   (uint16_t)bits,
                              (int32_t)bits, (uint32_t)bits, (int64_t)bits};
    return (struct number){type, values[type]};
}

static enum type common_type(struct number a, struct number b)
{
    return MAX(MAX(a.type, b.type), INT);
}

static size_t maker_pick(struct maker *maker, size_t count)
{
    return test_random(&maker->seed) % count;
}

static struct number make(struct maker *maker, int depth);

static struct number make_binary(struct maker *maker, int depth)
{
    static const char *const signs[] = {"&&", "||", "&&", "||", "<", "==", "-", "*", "&", ","};
    const size_t choice = maker_pick(maker, COUNT_OF(signs));
    const struct number left = make(maker, depth);
    text_add(&maker->text, signs[choice]);
    const struct number right = make(maker, depth);
    const enum type type = common_type(left, right);
    const int64_t a = number_as(type, (uint64_t)left.value).value;
    const int64_t b = number_as(type, (uint64_t)right.value).value;
    const struct number results[] = {{INT, a && b},
                                     {INT, a || b},
                                     {INT, a && b},
                                     {INT, a || b},
                                     {INT, a < b},
                                     {INT, a == b},
                                     number_as(type, (uint64_t)a - (uint64_t)b),
                                     number_as(type, (uint64_t)a * (uint64_t)b),
                                     {type, a & b},
                                     right};
    return results[choice];
}

static struct number make_choice(struct maker *maker, int depth)
{
    const struct number condition = make(maker, depth);
    text_add(&maker->text, "?");
    const struct number first = make(maker, maker_pick(maker, 2) ? depth : 0);
    text_add(&maker->text, ":");
    const struct number second = make(maker, maker_pick(maker, 2) ? depth : 0);
    return number_as(common_type(first, second),
                     (uint64_t)(condition.value ? first.value : second.value));
}

static struct number make_prefixed(struct maker *maker, int depth)
{
    const size_t type = maker_pick(maker, TYPE_COUNT + 2);
    if (type >= TYPE_COUNT) {
        text_add(&maker->text, "!");
        return (struct number){INT, !make(maker, depth).value};
    }
    text_format(&maker->text, "(%s)", type_names[type]);
    return number_as((enum type)type, (uint64_t)make(maker, depth).value);
}

/* Adds an expression to the text, and returns its value. */
static struct number make(struct maker *maker, int depth)
{
    const size_t shape = maker_pick(maker, 10);
    if (depth == 0 || shape == 0) {
        const size_t leaf = maker_pick(maker, COUNT_OF(leaves));
        text_add(&maker->text, leaves[leaf].text);
        return leaves[leaf].number;
    }
    text_add(&maker->text, "(");
    const struct number number = shape < 6   ? make_binary(maker, depth - 1)
                                 : shape < 8 ? make_choice(maker, depth - 1)
                                             : make_prefixed(maker, depth - 1);
    text_add(&maker->text, ")");
    return number;
}

START_TEST(what_the_guard_passes_is_computed_right)
{
    static int64_t expected[EXPRESSIONS], actual[EXPRESSIONS];
    static const char *statements[EXPRESSIONS];
    struct maker maker = {.seed = (uint64_t)_i};
    struct text body = {0};
    int passed = 0;
    for (int i = 0; i < EXPRESSIONS; i++) {
        expected[passed] = make(&maker, DEPTH).value;
        actual[passed] = ~expected[passed];
        statements[passed] = test_format("out[%d] = %s;", passed, text_string(&maker.text));
        text_free(&maker.text);
        if (wary_check(plain_function(VARIABLES, statements[passed])) == KILN_OK)
            text_add(&body, statements[passed++]);
    }
    ck_assert_int_gt(passed, EXPRESSIONS * 8 / 10);

    struct image *image;
    OK(tcc_compiler_build(snippet_unit(snippet_kernel(VARIABLES, text_string(&body))), &image));
    snippet_launch(image, actual);
    image_destroy(image);
    text_free(&body);
    for (int i = 0; i < passed; i++)
        if (actual[i] != expected[i])
            ck_abort_msg("%s gives %ld, not %ld", statements[i], (long)actual[i],
                         (long)expected[i]);
}
END_TEST

TEST_GROUP(random)
{
    tcase_add_loop_test(group, what_the_guard_passes_is_computed_right, 0, 8);
}
