/* Loads, promotes and converts values. */
#include "base/common.h"
#include "rtc/guard/parser.h"

void value_load(struct parser *parser, struct value *value)
{
    if (value->type->kind == TYPE_ARRAY || value->type->kind == TYPE_FUNCTION) {
        /* libtcc keeps the array's type in places, such as after a comma. */
        value_doubt(value, DOUBT_TYPE, TRAP_EXPRESSION_TYPE);
        value->type = type_decay(parser, value->type);
    } else if (value->is_object) {
        value->form = FORM_COMPUTED;
    }
    value->is_object = false;
}

const struct type *value_promoted(const struct value *value)
{
    if (!type_is_arithmetic(value->type))
        return value->type;
    const bool fits_int = value->type->kind < TYPE_INT || (value->width && value->width < 32);
    return BASIC(fits_int ? TYPE_INT : value->type->kind);
}

const struct type *value_common_type(const struct value *a, const struct value *b)
{
    const int first = value_promoted(a)->kind, second = value_promoted(b)->kind;
    if (MIN(first, second) == TYPE_ULONG && MAX(first, second) == TYPE_LLONG)
        return BASIC(TYPE_ULLONG);
    return BASIC(MAX(first, second));
}

const struct type *value_exact_type(struct parser *parser, const struct value *value)
{
    if (value->doubt || value->width)
        trap_meet(parser, value->doubt ? value->trap : TRAP_EXPRESSION_TYPE, parser->at - 1);
    return value->type;
}

static void constant_to_real(struct parser *parser, struct value *value, const struct type *type)
{
    const bool is_float = type->kind == TYPE_FLOAT;
    if (type_is_real(value->type)) {
        value->real = is_float ? (float)value->real : value->real;
    } else if (type_is_signed(value->type)) {
        value->real = is_float ? (float)(int64_t)value->bits : (double)(int64_t)value->bits;
    } else {
        if (is_float && value->bits > INT64_MAX && (float)(double)value->bits != (float)value->bits)
            trap_meet(parser, TRAP_DOUBLE_ROUNDING, parser->at - 1);
        value->real = is_float ? (float)value->bits : (double)value->bits;
    }
}

static void constant_to_integer(struct value *value, const struct type *type)
{
    if (type_is_real(value->type)) {
        const double real = value->real;
        if (type->kind == TYPE_BOOL)
            value->bits = real != 0;
        else if (real >= 0 && real < 0x1p64)
            value->bits = (uint64_t)real;
        else
            value->bits = (uint64_t)(real < 0 && real > -0x1p63 ? (int64_t)real : INT64_MIN);
    }
    const int spare = 64 - 8 * type->size;
    if (type->kind == TYPE_BOOL)
        value->bits = value->bits != 0;
    else if (type_is_signed(type))
        value->bits = (uint64_t)((int64_t)(value->bits << spare) >> spare);
    else
        value->bits = value->bits << spare >> spare;
}

/* A condition stays one where libtcc has no instruction to add. */
static enum form converted_form(const struct value *value, const struct type *type)
{
    const struct type *from = value->type;
    if (value_is_condition(value)) {
        const bool is_free = type->kind == TYPE_VOID || type->kind == TYPE_BOOL ||
                             (type_is_integer(type) && type->size == 4 && from->size == 4);
        return is_free ? value->form : FORM_COMPUTED;
    }
    if (type->kind == TYPE_BOOL && from->kind != TYPE_BOOL)
        return value->form == FORM_SYMBOL ? FORM_CONSTANT : FORM_FLAGS;
    return value->form == FORM_SYMBOL && type->size == 8 ? FORM_SYMBOL : FORM_COMPUTED;
}

void value_convert(struct parser *parser, struct value *value, const struct type *type)
{
    value_load(parser, value);
    const bool is_scalar = type_is_arithmetic(type) || type->kind == TYPE_POINTER;
    if (type->kind == TYPE_LDOUBLE && !parser->skipping)
        parser_refuse(parser, parser->at - 1, "the tcc tier does not take long double");
    if (value->doubt == DOUBT_BITS && is_scalar && (type->size == 8 || type_is_real(type)))
        trap_meet(parser, value->trap, parser->at - 1);
    if (value->form == FORM_SYMBOL && parser->is_static_data && type_is_integer(type))
        parser_refuse(parser, parser->at - 1,
                      "the tcc tier does not take an address as a static integer");

    parser->conditions_loaded += value_is_condition(value);
    parser->addresses_computed +=
        type->kind == TYPE_POINTER && type_is_integer(value->type) && value->form != FORM_CONSTANT;

    struct value result = {.type = type, .form = FORM_CONSTANT};
    if (value->form != FORM_CONSTANT || !is_scalar) {
        result.form = (uint8_t)converted_form(value, type);
        result.bits = result.form == FORM_CONSTANT ? 1 : value->bits;
        result.is_one_way = result.form == FORM_FIXED && value->is_one_way;
    } else {
        if (type_is_real(type))
            constant_to_real(parser, value, type);
        else
            constant_to_integer(value, type);
        result.bits = value->bits;
    }
    /* When libtcc resolves the jumps, it makes a fresh int. */
    if (result.form >= FORM_JUMPS && type->kind == TYPE_UINT)
        value_doubt(&result, DOUBT_SIGN, TRAP_UNSIGNED_CONDITION);
    *value = result;
}
