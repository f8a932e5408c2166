#include "base/formula.h"

#include "base/common.h"
#include "base/error.h"
#include "base/text.h"

#include <stdlib.h>

#define MAX_DEPTH 64
#define EQUALITY 6 /* the precedence of == */
#define RELATION 7 /* and of < */

enum operation {
    OR,
    AND,
    EQUAL,
    UNEQUAL,
    LEFT,
    RIGHT,
    AT_MOST,
    AT_LEAST,
    BIT_OR,
    BIT_XOR,
    BIT_AND,
    LESS,
    MORE,
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    REMAINDER,
    CDIV,
    SMALLER,
    LARGER,
    OPERATION_COUNT
};

/* A spelling stands before those that it starts with. Functions have no precedence. */
static const struct {
    const char *spelling;
    int precedence;
} operations[OPERATION_COUNT] = {
    [OR] = {"||", 1},
    [AND] = {"&&", 2},
    [EQUAL] = {"==", EQUALITY},
    [UNEQUAL] = {"!=", EQUALITY},
    [LEFT] = {"<<", 8},
    [RIGHT] = {">>", 8},
    [AT_MOST] = {"<=", RELATION},
    [AT_LEAST] = {">=", RELATION},
    [BIT_OR] = {"|", 3},
    [BIT_XOR] = {"^", 4},
    [BIT_AND] = {"&", 5},
    [LESS] = {"<", RELATION},
    [MORE] = {">", RELATION},
    [ADD] = {"+", 9},
    [SUBTRACT] = {"-", 9},
    [MULTIPLY] = {"*", 10},
    [DIVIDE] = {"/", 10},
    [REMAINDER] = {"%", 10},
    [CDIV] = {"cdiv(", 0},
    [SMALLER] = {"min(", 0},
    [LARGER] = {"max(", 0},
};

struct reader {
    const char *at;
    struct formula_names names;
    int depth;
    int skipping;      /* above 0 in an operand that && or || does not need */
    const char *fault; /* of the arithmetic; it waits until the text is known to be sound */
};

size_t formula_name_length(const char *text)
{
    const size_t length = identifier_length(text);
    const size_t member =
        length > 0 && text[length] == '.' ? identifier_length(text + length + 1) : 0;
    return member > 0 ? length + 1 + member : length;
}

static bool comes_next(struct reader *reader, const char *spelling)
{
    reader->at += strspn(reader->at, " \t\r\n");
    return starts_with(reader->at, spelling);
}

static bool take(struct reader *reader, const char *spelling)
{
    const bool is_there = comes_next(reader, spelling);
    reader->at += is_there ? strlen(spelling) : 0;
    return is_there;
}

static kiln_status refuse(const struct reader *reader, const char *wanted)
{
    return FAIL(KILN_ERR_COMPILE, "%s is expected %s%.20s%s", wanted,
                *reader->at ? "at `" : "at the end", reader->at, *reader->at ? "`" : "");
}

static kiln_status expect(struct reader *reader, const char *spelling, const char *wanted)
{
    return take(reader, spelling) ? KILN_OK : refuse(reader, wanted);
}

static int64_t compare_or_mask(enum operation operation, int64_t a, int64_t b)
{
    const int64_t results[OPERATION_COUNT] = {
        [OR] = a || b,       [AND] = a && b,      [EQUAL] = a == b, [UNEQUAL] = a != b,
        [AT_MOST] = a <= b,  [AT_LEAST] = a >= b, [BIT_OR] = a | b, [BIT_XOR] = a ^ b,
        [BIT_AND] = a & b,   [LESS] = (a < b),    [MORE] = (a > b), [SMALLER] = MIN(a, b),
        [LARGER] = MAX(a, b)};
    return results[operation];
}

/* Returns why it cannot be done, or null. */
static const char *calculate(enum operation operation, int64_t a, int64_t b, int64_t *out)
{
    static const char overflow[] = "it overflows 64 bits";
    switch (operation) {
    case ADD:
        return __builtin_add_overflow(a, b, out) ? overflow : NULL;
    case SUBTRACT:
        return __builtin_sub_overflow(a, b, out) ? overflow : NULL;
    case MULTIPLY:
        return __builtin_mul_overflow(a, b, out) ? overflow : NULL;
    case LEFT:
    case RIGHT:
        if (b < 0 || b > 62)
            return "it shifts by less than 0 or more than 62";
        *out = a >> b;
        return operation == LEFT ? calculate(MULTIPLY, a, INT64_C(1) << b, out) : NULL;
    case DIVIDE:
    case REMAINDER:
    case CDIV:
        if (b == 0 || (a == INT64_MIN && b == -1))
            return b == 0 ? "it divides by zero" : overflow;
        *out = operation == REMAINDER
                   ? a % b
                   : a / b + (operation == CDIV && a % b != 0 && (a < 0) == (b < 0));
        return NULL;
    default:
        *out = compare_or_mask(operation, a, b);
        return NULL;
    }
}

static int64_t apply(struct reader *reader, enum operation operation, int64_t a, int64_t b)
{
    int64_t result = 0;
    const char *fault = calculate(operation, a, b, &result);
    if (!reader->fault && reader->skipping == 0)
        reader->fault = fault;
    return result;
}

static kiln_status read_formula(struct reader *reader, int precedence, int64_t *out);

static kiln_status read_call(struct reader *reader, enum operation function, int64_t *out)
{
    int64_t second = 0;
    TRY(read_formula(reader, 1, out));
    TRY(expect(reader, ",", "a comma"));
    TRY(read_formula(reader, 1, &second));
    *out = apply(reader, function, *out, second);
    return expect(reader, ")", "`)`");
}

static kiln_status read_number(struct reader *reader, int64_t *out)
{
    char *end = NULL;
    if (*reader->at < '0' || *reader->at > '9')
        return refuse(reader, "a number or a name");
    errno = 0;
    *out = strtoll(reader->at, &end, 10);
    if (errno == ERANGE || *end == '.')
        return refuse(reader, "a whole number of 64 bits");
    reader->at = end;
    return KILN_OK;
}

static kiln_status read_operand(struct reader *reader, int64_t *out)
{
    if (take(reader, "(")) {
        TRY(read_formula(reader, 1, out));
        return expect(reader, ")", "`)`");
    }
    if (take(reader, "-") || take(reader, "!")) {
        const enum operation with_zero = reader->at[-1] == '-' ? SUBTRACT : EQUAL;
        TRY(read_formula(reader, INT32_MAX, out));
        *out = apply(reader, with_zero, 0, *out);
        return KILN_OK;
    }
    for (enum operation function = CDIV; function < OPERATION_COUNT; function++)
        if (take(reader, operations[function].spelling))
            return read_call(reader, function, out);
    const size_t length = formula_name_length(reader->at);
    if (length == 0)
        return read_number(reader, out);
    reader->at += length;
    return reader->names.find(reader->names.context, reader->at - length, length, out);
}

/* As far as the operators have at least that precedence. */
static kiln_status read_formula(struct reader *reader, int precedence, int64_t *out)
{
    if (++reader->depth > MAX_DEPTH)
        return FAIL(KILN_ERR_COMPILE, "it is nested deeper than the limit of %d", MAX_DEPTH);
    TRY(read_operand(reader, out));
    for (int last = 0;;) {
        enum operation next = OR;
        while (next < CDIV && !comes_next(reader, operations[next].spelling))
            next++;
        if (operations[next].precedence < precedence)
            break;
        if (operations[next].precedence == last && (last == EQUALITY || last == RELATION))
            return refuse(reader, "comparisons do not chain, so &&");
        last = operations[next].precedence;
        take(reader, operations[next].spelling);
        const bool skips = (next == OR && *out) || (next == AND && !*out);
        int64_t right = 0;
        reader->skipping += skips;
        TRY(read_formula(reader, last + 1, &right));
        reader->skipping -= skips;
        *out = apply(reader, next, *out, right);
    }
    reader->depth--;
    return KILN_OK;
}

kiln_status formula_evaluate(const char *text, struct formula_names names, int64_t *values,
                             size_t capacity)
{
    struct reader reader = {.at = text, .names = names};
    size_t count = 0;
    do
        TRY(read_formula(&reader, 1, &values[count++]));
    while (count < capacity && take(&reader, ","));
    if (*reader.at)
        return refuse(&reader,
                      *reader.at == ',' ? "no more values, so the end" : "an operator of C");
    return reader.fault ? FAIL(KILN_ERR_INVALID, "%s", reader.fault) : KILN_OK;
}
