/* The arithmetic operators: their types, and what libtcc folds. */
#include "base/common.h"
#include "rtc/guard/parser.h"

#include <math.h>

static bool is_shift(int operation)
{
    return operation == TOKEN_SHIFT_LEFT || operation == TOKEN_SHIFT_RIGHT;
}

static bool is_ordering(int operation)
{
    return operation == '<' || operation == '>' || operation == TOKEN_AT_MOST ||
           operation == TOKEN_AT_LEAST;
}

static bool is_comparison(int operation)
{
    return is_ordering(operation) || operation == TOKEN_EQUAL || operation == TOKEN_UNEQUAL;
}

static bool is_division(int operation)
{
    return operation == '/' || operation == '%' || operation == TOKEN_SHIFT_RIGHT;
}

static uint64_t integer_divide(uint64_t a, uint64_t b, bool is_signed)
{
    if (!is_signed)
        return a / b;
    return b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

/* The divisor is not 0. */
static uint64_t integer_fold(int operation, uint64_t a, uint64_t b, const struct type *type)
{
    const bool is_signed = type_is_signed(type);
    const bool is_less = is_signed ? (int64_t)a < (int64_t)b : a < b;
    const uint64_t count = b & (type->size == 8 ? 63 : 31);
    switch (operation) {
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a * b;
    case '/':
        return integer_divide(a, b, is_signed);
    case '%':
        return a - b * integer_divide(a, b, is_signed);
    case '&':
        return a & b;
    case '|':
        return a | b;
    case '^':
        return a ^ b;
    case TOKEN_SHIFT_LEFT:
        return a << count;
    case TOKEN_SHIFT_RIGHT:
        return is_signed ? (uint64_t)((int64_t)a >> count) : a >> count;
    case '<':
        return is_less;
    case '>':
        return !is_less && a != b;
    case TOKEN_AT_MOST:
        return is_less || a == b;
    case TOKEN_AT_LEAST:
        return !is_less;
    default:
        return (a == b) == (operation == TOKEN_EQUAL);
    }
}

/* Whether libtcc takes one constant operand to settle the result, as in `x * 0`. */
static bool constant_settles(int operation, const struct value *constant, bool is_left,
                             uint64_t *result)
{
    if (constant->form != FORM_CONSTANT)
        return false;
    const uint64_t bits = constant->bits;
    const bool is_all_ones = bits == (constant->type->kind == TYPE_UINT ? UINT32_MAX : UINT64_MAX);
    *result = operation == '%' ? 0 : bits;
    if (is_shift(operation))
        return is_left && (bits == 0 || (operation == TOKEN_SHIFT_RIGHT && is_all_ones &&
                                         type_is_signed(constant->type)));
    if (operation == '%')
        return !is_left && bits == 1;
    return operation == '|' ? is_all_ones : bits == 0 && (operation == '*' || operation == '&');
}

static struct value integer_apply(struct parser *parser, int operation, const struct value *a,
                                  const struct value *b)
{
    const struct type *type = is_comparison(operation) ? BASIC(TYPE_INT) : a->type;
    const bool is_by_zero = (operation == '/' || operation == '%') && b->bits == 0;
    struct value result = value_integer(TYPE_ULONG, 0);
    if (a->form == FORM_CONSTANT && b->form == FORM_CONSTANT && !is_by_zero) {
        result.bits = integer_fold(operation, a->bits, b->bits, a->type);
    } else if (!constant_settles(operation, a, true, &result.bits) &&
               !constant_settles(operation, b, false, &result.bits)) {
        result = value_computed(type);
        if (is_comparison(operation)) {
            result.form = FORM_FLAGS;
        } else if (parser->skipping && (a->form == FORM_CONSTANT || b->form == FORM_CONSTANT) &&
                   (value_is_condition(a) || value_is_condition(b))) {
            /* Where it makes no code, libtcc lets a condition through `+ 0` and its like. */
            result.form = MAX(a->form, b->form);
            result.bits = FIXED_UNKNOWN;
        }
        return result;
    }
    value_convert(parser, &result, type);
    return result;
}

static struct value real_apply(struct parser *parser, int operation, const struct value *a,
                               const struct value *b)
{
    if (is_comparison(operation))
        return (struct value){.type = BASIC(TYPE_INT), .form = FORM_FLAGS};
    if (a->form != FORM_CONSTANT || b->form != FORM_CONSTANT || !isfinite(a->real) ||
        !isfinite(b->real) || (operation == '/' && b->real == 0))
        return value_computed(a->type);
    const double x = a->real, y = b->real;
    struct value result = value_integer(TYPE_DOUBLE, 0);
    result.real = operation == '+'   ? x + y
                  : operation == '-' ? x - y
                  : operation == '*' ? x * y
                                     : x / y;
    value_convert(parser, &result, a->type);
    return result;
}

static struct value pointer_apply(struct parser *parser, int operation, struct value *a,
                                  struct value *b)
{
    if (is_comparison(operation) || a->type->kind == b->type->kind) {
        const struct type *target = a->type->target;
        value_convert(parser, a, BASIC(TYPE_LONG));
        value_convert(parser, b, BASIC(TYPE_LONG));
        struct value result = integer_apply(parser, operation, a, b);
        if (operation == '-' && target && type_bytes(target) > 0)
            result.bits = (uint64_t)((int64_t)result.bits / type_bytes(target));
        return result;
    }
    struct value *pointer = a->type->kind == TYPE_POINTER ? a : b, *index = pointer == a ? b : a;
    value_convert(parser, index, BASIC(TYPE_LONG));
    parser->addresses_computed += pointer->form == FORM_CONSTANT && index->form != FORM_CONSTANT;
    struct value result = value_computed(pointer->type);
    if (index->form == FORM_CONSTANT) {
        const uint64_t step = index->bits * (uint64_t)type_bytes(pointer->type->target);
        result.form = pointer->form;
        result.bits = operation == '-' ? pointer->bits - step : pointer->bits + step;
    }
    if (parser->function.first_vla_scope) /* libtcc keeps the array's type for `vla + 1` */
        value_doubt(&result, DOUBT_TYPE, TRAP_EXPRESSION_TYPE);
    return result;
}

/* Meets the trap if the operation can show an operand's doubt, or else passes that on. */
static void doubt_pass(struct parser *parser, int operation, const struct value *operand,
                       const struct value *other, const struct type *type, struct value *result)
{
    if (operand->doubt == DOUBT_WIDTH) {
        const bool is_tame = other->form == FORM_CONSTANT && type_is_integer(other->type) &&
                             other->type->kind != TYPE_UINT && other->bits <= INT32_MAX;
        if (is_tame && is_division(operation) && operation != TOKEN_SHIFT_RIGHT)
            value_doubt(result, DOUBT_WIDTH, operand->trap);
        else if (!is_tame || !is_comparison(operation))
            trap_meet(parser, operand->trap, parser->at - 1);
        return;
    }
    if (operand->doubt < DOUBT_SIGN || type->size != 4 || type_is_real(type))
        return;
    if (!is_shift(operation) && value_promoted(other)->kind == TYPE_UINT &&
        other->doubt < DOUBT_SIGN)
        return;
    if (is_ordering(operation) || is_division(operation))
        trap_meet(parser, operand->trap, parser->at - 1);
    else if (!is_comparison(operation))
        value_doubt(result, DOUBT_BITS, operand->trap);
}

void operator_apply(struct parser *parser, int operation, struct value *left, struct value *right)
{
    value_load(parser, left);
    value_load(parser, right);
    if (left->type->kind == TYPE_POINTER || right->type->kind == TYPE_POINTER) {
        *left = pointer_apply(parser, operation, left, right);
        return;
    }
    if (!type_is_arithmetic(left->type) || !type_is_arithmetic(right->type))
        parser_stop(parser, STOP_REFUSED, "error: invalid operand types for binary operation");

    const struct type *type =
        is_shift(operation) ? value_promoted(left) : value_common_type(left, right);
    struct value a = *left, b = *right;
    value_convert(parser, &a, type);
    value_convert(parser, &b, is_shift(operation) && !type_is_real(type) ? BASIC(TYPE_INT) : type);
    struct value result = type_is_real(type) ? real_apply(parser, operation, &a, &b)
                                             : integer_apply(parser, operation, &a, &b);
    doubt_pass(parser, operation, left, right, type, &result);
    if (!is_shift(operation))
        doubt_pass(parser, operation, right, left, type, &result);
    *left = result;
}

/* libtcc turns a condition round in place, and leaves it the type that a cast gave it. */
static void condition_negate(struct value *value)
{
    if (value->type->kind == TYPE_UINT)
        value_doubt(value, DOUBT_SIGN, TRAP_UNSIGNED_CONDITION);
    else if (value->type->kind != TYPE_INT)
        value_doubt(value, DOUBT_TYPE, TRAP_EXPRESSION_TYPE);
    value->type = BASIC(TYPE_INT);
    if (value->bits != FIXED_UNKNOWN)
        value->bits = !value->bits;
}

void operator_apply_unary(struct parser *parser, int operation, struct value *value)
{
    struct value constant = value_integer(TYPE_INT, operation == '~' ? UINT64_MAX : 0);
    value_load(parser, value);
    if (operation == '!' && value_is_condition(value)) {
        condition_negate(value);
    } else if (operation == '-') {
        if (type_is_real(value->type))
            constant = (struct value){.type = value->type, .real = -0.0, .form = FORM_CONSTANT};
        operator_apply(parser, '-', &constant, value);
        *value = constant;
    } else if (operation != '+' || !type_is_real(value->type)) {
        const int binary = operation == '!' ? TOKEN_EQUAL : operation == '~' ? '^' : '+';
        operator_apply(parser, binary, value, &constant);
    }
}
