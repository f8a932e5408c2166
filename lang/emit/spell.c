#include "lang/emit/spell.h"

#include "lang/lower/reach.h"

void spell_number(struct text *out, uint64_t number)
{
    char digits[20], *start = digits + sizeof digits;
    do
        *--start = (char)('0' + number % 10);
    while ((number /= 10) > 0);
    text_append(out, start, (size_t)(digits + sizeof digits - start));
}

void spell_integer(struct text *out, const struct type *type, uint64_t value)
{
    static const char *const suffixes[][2] = {{"U", ""}, {"UL", "L"}, {"ULL", "LL"}};
    type = type->kind == TYPE_POINTER ? &type_ulong : type_promoted(type);
    const bool is_negative = type->is_signed && (int64_t)value < 0;
    const bool is_least = is_negative && -value == UINT64_C(1) << (8 * type->bytes - 1);
    text_add(out, is_negative ? "(-" : "");
    spell_number(out, is_negative ? -value - is_least : value);
    text_add(out, suffixes[type->rank - type_int.rank][type->is_signed]);
    text_add(out, is_least ? " - 1)" : is_negative ? ")" : "");
}

void spell_operator(struct text *out, int op)
{
    const char text[] = {' ', (char)(op >> 8 ? op >> 8 : op), (char)(op >> 8 ? op : ' '), ' '};
    text_append(out, text, op >> 8 ? 4 : 3);
}

const char *spell_suffix(const struct type *number)
{
    static const char *const integers[][2] = {
        {"u8", "i8"}, {"u16", "i16"}, {"u32", "i32"}, {"u64", "i64"}};
    if (number->kind == TYPE_REAL)
        return number->rank == type_float.rank    ? "f32"
               : number->rank == type_double.rank ? "f64"
                                                  : "wide";
    return integers[__builtin_ctzll((uint64_t)number->bytes)][number->is_signed];
}

bool is_safe_divisor(const struct expr *divisor)
{
    return divisor->type->kind == TYPE_REAL ||
           (expr_is_constant(divisor) && divisor->integer != 0 &&
            !(divisor->type->is_signed && divisor->integer == UINT64_MAX));
}

static size_t length_without_zeros(const struct data *data)
{
    size_t length = data->bytes.count;
    while (length > 0 && data->bytes.items[length - 1] == 0)
        length--;
    return length;
}

bool data_is_zero(const struct data *data)
{
    return data->relocations.count == 0 && length_without_zeros(data) == 0;
}

void spell_data(struct text *out, const struct variable *variable,
                void (*spell_target)(void *context, struct variable *target), void *context)
{
    const struct data *data = &variable->data;
    if (data->relocations.count == 0) {
        text_add_literal(out, data->bytes.items, length_without_zeros(data));
        return;
    }
    const struct relocation *next = data->relocations.items, *end = next + data->relocations.count;
    for (size_t offset = 0; offset < data->bytes.count; offset += 8) {
        uint64_t word = 0;
        memcpy(&word, data->bytes.items + offset, MIN(8, data->bytes.count - offset));
        text_add(out, offset == 0 ? "{(char *)" : ", (char *)");
        if (next < end && next->offset == (int64_t)offset) {
            spell_target(context, reach_address_of(next->target));
            if (next->addend != 0)
                text_format(out, " + %ld", (long)next->addend);
            next++;
        } else {
            spell_integer(out, &type_ulong, word);
        }
    }
    text_add(out, "}");
}
