#include "base/element.h"

#include "base/common.h"
#include "base/error.h"

#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct element element_of_type(const kiln_type *type)
{
    const bool is_number = (type->kind >= KILN_TYPE_BOOL && type->kind <= KILN_TYPE_REAL) ||
                           type->kind >= KILN_TYPE_HALF;
    return (struct element){is_number ? type->kind : KILN_TYPE_STRUCT, type->bytes, type};
}

bool element_equal(struct element a, struct element b)
{
    return a.kind == b.kind && a.size == b.size;
}

bool element_is_real(struct element type)
{
    return type.kind == KILN_TYPE_REAL || type.kind >= KILN_TYPE_HALF;
}

int element_precision(struct element type)
{
    return type.kind == KILN_TYPE_HALF       ? 11
           : type.kind == KILN_TYPE_BFLOAT16 ? 8
           : type.size == sizeof(float)      ? FLT_MANT_DIG
                                             : DBL_MANT_DIG;
}

/* ---- Floats of 16 bits ---- */

static int fraction_bits(struct element type)
{
    return type.kind == KILN_TYPE_HALF ? 10 : 7;
}

/* The exponent of the least number above 0. */
static int least_exponent(struct element type)
{
    return type.kind == KILN_TYPE_HALF ? -24 : -133;
}

static uint16_t narrow_bits(struct element type, long double value)
{
    const int fraction = fraction_bits(type), infinity = 0x7fff >> fraction << fraction;
    const int scale = isfinite(value) && value != 0
                          ? MAX(ilogbl(value) - fraction, least_exponent(type))
                          : least_exponent(type);
    const long double bits =
        ldexpl(scale - least_exponent(type), fraction) + nearbyintl(ldexpl(fabsl(value), -scale));
    return (uint16_t)((signbit(value) ? 0x8000 : 0) |
                      (isnan(value) ? 0x7fff : (int)fminl(bits, infinity)));
}

static double narrow_value(struct element type, uint16_t bits)
{
    const int fraction = fraction_bits(type), infinity = 0x7fff >> fraction << fraction,
              size = bits & 0x7fff;
    const int steps = MAX((size >> fraction) - 1, 0);
    const double value = size > infinity ? NAN
                         : size == infinity
                             ? INFINITY
                             : ldexp(size - (steps << fraction), least_exponent(type) + steps);
    return bits >> 15 ? -value : value;
}

double element_round(struct element type, long double value)
{
    return type.size == 2               ? narrow_value(type, narrow_bits(type, value))
           : type.size == sizeof(float) ? (float)value
                                        : (double)value;
}

/* ---- Any element ---- */

const char *element_name(struct element type)
{
    static const char *const names[][4] = {
        [KILN_TYPE_BOOL] = {"bool"},
        [KILN_TYPE_SIGNED] = {"int8", "int16", "int32", "int64"},
        [KILN_TYPE_UNSIGNED] = {"uint8", "uint16", "uint32", "uint64"},
        [KILN_TYPE_REAL] = {[2] = "float32", "float64"},
        [KILN_TYPE_HALF] = {[1] = "float16"},
        [KILN_TYPE_BFLOAT16] = {[1] = "bfloat16"},
    };
    return type.kind == KILN_TYPE_STRUCT ? "struct" : names[type.kind][__builtin_ctzl(type.size)];
}

static uint64_t integer_max(struct element type)
{
    if (type.kind == KILN_TYPE_BOOL)
        return 1;
    return UINT64_MAX >> (64 - 8 * type.size + (type.kind == KILN_TYPE_SIGNED));
}

static long double integer_min(struct element type)
{
    return type.kind == KILN_TYPE_SIGNED ? -1.0L - integer_max(type) : 0;
}

long double element_load(struct element type, const void *place)
{
    if (type.kind >= KILN_TYPE_HALF)
        return narrow_value(type, *(const uint16_t *)place);
    if (type.kind == KILN_TYPE_REAL)
        return type.size == sizeof(float) ? *(const float *)place : *(const double *)place;
    const uint64_t bits = type.size == 1   ? *(const uint8_t *)place
                          : type.size == 2 ? *(const uint16_t *)place
                          : type.size == 4 ? *(const uint32_t *)place
                                           : *(const uint64_t *)place;
    if (type.kind == KILN_TYPE_BOOL)
        return bits != 0;
    return bits > integer_max(type) ? bits + 2 * integer_min(type) : bits;
}

static bool store_real(struct element type, void *place, long double value)
{
    if (!isnan(value) && element_round(type, value) != value)
        return false;
    if (type.size == 2)
        *(uint16_t *)place = narrow_bits(type, value);
    else if (type.size == sizeof(float))
        *(float *)place = (float)value;
    else
        *(double *)place = (double)value;
    return true;
}

bool element_store(struct element type, void *place, long double value)
{
    if (element_is_real(type))
        return store_real(type, place, value);
    if (!(value >= integer_min(type) && value <= integer_max(type)))
        return false;
    const uint64_t magnitude = (uint64_t)fabsl(value);
    if (magnitude != fabsl(value))
        return false;
    const uint64_t bits = value < 0 ? -magnitude : magnitude;
    if (type.size == 1)
        *(uint8_t *)place = (uint8_t)bits;
    else if (type.size == 2)
        *(uint16_t *)place = (uint16_t)bits;
    else if (type.size == 4)
        *(uint32_t *)place = (uint32_t)bits;
    else
        *(uint64_t *)place = bits;
    return true;
}

static const char *spell_as_digits(const char *text)
{
    return strcasecmp(text, "true") == 0 ? "1" : strcasecmp(text, "false") == 0 ? "0" : text;
}

bool element_is_number(const char *text)
{
    const char *digits = spell_as_digits(text);
    char *end = NULL;
    (void)strtod(digits, &end);
    return end != digits && end[strspn(end, " \t\r\n")] == '\0';
}

static double read_real(struct element type, const char *text)
{
    return type.size == 2               ? element_round(type, strtold(text, NULL))
           : type.size == sizeof(float) ? strtof(text, NULL)
                                        : strtod(text, NULL);
}

static long double read_rounded(const char *text, int direction)
{
    fesetround(direction);
    const long double value = strtold(text, NULL);
    fesetround(FE_TONEAREST);
    return value;
}

kiln_status element_parse(struct element type, void *place, const char *text)
{
    if (!element_is_number(text))
        return FAIL(KILN_ERR_INVALID, "`%s` is not a number", text);
    const char *digits = spell_as_digits(text);
    if (element_is_real(type)) {
        errno = 0;
        const double value = read_real(type, digits);
        if ((isinf(value) || value == 0) && (errno == ERANGE || value != strtold(digits, NULL)))
            return FAIL(KILN_ERR_INVALID, "%s is out of range for %s: it would become %g", text,
                        element_name(type), value);
        store_real(type, place, value);
        return KILN_OK;
    }
    /* Rounding both ways shows a fraction that is too small for a long double to hold. */
    const long double low = read_rounded(digits, FE_DOWNWARD);
    const long double high = read_rounded(digits, FE_UPWARD);
    if (low < integer_min(type) || high > integer_max(type))
        return FAIL(KILN_ERR_INVALID, "%s is out of range for %s, which holds %.0Lf to %.0Lf", text,
                    element_name(type), integer_min(type), (long double)integer_max(type));
    if (low != high || !element_store(type, place, low))
        return FAIL(KILN_ERR_INVALID, "%s is not a whole number, as %s needs", text,
                    element_name(type));
    return KILN_OK;
}

static bool write_real(struct element type, double value, int digits, char text[static 32])
{
    snprintf(text, 32, "%.*g", digits, value);
    fesetround(FE_TONEAREST);
    return read_real(type, text) == value;
}

static void format_real(struct element type, double value, char text[static 32])
{
    const bool single = type.size == sizeof(float);
    int exponent = 0;
    const bool power_of_two = fabs(frexp(value, &exponent)) == 0.5;
    /* A normal number that needs fewer digits than *_DIG gets zeros, which %g drops. */
    int digits = type.size == 2 || fabs(value) < (single ? FLT_MIN : DBL_MIN) ? 1
                 : single                                                     ? FLT_DIG
                                                                              : DBL_DIG;
    for (; !write_real(type, value, digits, text); digits++) {
        /* Above a power of two the gap is twice as wide, so the farther decimal may fit. */
        if (power_of_two && fesetround(value > 0 ? FE_UPWARD : FE_DOWNWARD) == 0 &&
            write_real(type, value, digits, text))
            break;
    }
}

long double element_load_bits(const kiln_field *member, const void *owner)
{
    const unsigned char *bytes = (const unsigned char *)owner + member->offset;
    long double value = 0;
    for (int bit = member->first_bit + member->bits; bit-- > member->first_bit;) {
        const bool is_sign =
            member->type->kind == KILN_TYPE_SIGNED && bit + 1 == member->first_bit + member->bits;
        const int digit = bytes[bit / 8] >> bit % 8 & 1;
        value = 2 * value + (is_sign ? -digit : digit);
    }
    return value;
}

static void format_parts(const kiln_type *type, const char *place, struct text *out)
{
    text_add(out, type->element ? "[" : "{");
    for (size_t i = 0; type->element && i < type->length; i++) {
        text_add(out, i > 0 ? "," : "");
        element_format(element_of_type(type->element), place + i * type->element->bytes, out);
    }
    for (size_t i = 0; i < type->members.count; i++) {
        const kiln_field *member = &type->members.fields[i];
        text_format(out, "%s%s%s", i > 0 ? "," : "", member->name, *member->name ? "=" : "");
        if (member->bits > 0)
            text_format(out, "%.0Lf", element_load_bits(member, place));
        else
            element_format(element_of_type(member->type), place + member->offset, out);
    }
    text_add(out, type->element ? "]" : "}");
}

void element_format(struct element type, const void *place, struct text *out)
{
    if (type.declared &&
        (type.declared->kind == KILN_TYPE_STRUCT || type.declared->kind == KILN_TYPE_ARRAY)) {
        format_parts(type.declared, place, out);
        return;
    }
    if (type.kind == KILN_TYPE_STRUCT) {
        for (size_t i = 0; i < type.size; i++)
            text_format(out, "%02x", ((const unsigned char *)place)[i]);
        return;
    }
    const long double value = element_load(type, place);
    char text[32] = "nan";
    if (!element_is_real(type))
        snprintf(text, sizeof text, "%s%ju", value < 0 ? "-" : "", (uintmax_t)fabsl(value));
    else if (type.size == 2 && fabsl(value) >= 1 && fabsl(value) < 1e6 && value == truncl(value))
        snprintf(text, sizeof text, "%.0Lf", value);
    else if (!isnan(value))
        format_real(type, (double)value, text);
    text_add(out, text);
}
