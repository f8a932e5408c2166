/* The types and values of numbers, characters and strings. */
#include "base/common.h"
#include "rtc/guard/parser.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

#define NUMBER_LENGTH_LIMIT 1024 /* libtcc's own */

/* 16 for what is not a digit. */
static unsigned digit_value(char c)
{
    if (c >= '0' && c <= '9')
        return (unsigned)(c - '0');
    return (c | 32) >= 'a' && (c | 32) <= 'f' ? (unsigned)((c | 32) - 'a' + 10) : 16;
}

static struct value literal_real(struct parser *parser, const char *text)
{
    const size_t length = parser->at->length;
    if (length > NUMBER_LENGTH_LIMIT)
        parser_stop(parser, STOP_REFUSED, "the number is too long for libtcc");
    char copy[NUMBER_LENGTH_LIMIT + 1];
    memcpy(copy, text, length);
    copy[length] = 0;

    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        parser_stop(parser, STOP_NO_MEMORY, "out of memory");
    const int suffix = copy[length - 1] | 32;
    struct value value = value_integer(suffix == 'f'   ? TYPE_FLOAT
                                       : suffix == 'l' ? TYPE_LDOUBLE
                                                       : TYPE_DOUBLE,
                                       0);
    value.real = suffix == 'f' ? strtof_l(copy, NULL, plain) : strtod_l(copy, NULL, plain);
    freelocale(plain);
    return value;
}

static struct value literal_integer(struct parser *parser, const char *at, const char *end,
                                    unsigned base)
{
    uint64_t bits = 0;
    bool overflows = false, is_unsigned = false;
    for (; at < end && digit_value(*at) < base; at++)
        overflows |= __builtin_mul_overflow(bits, base, &bits) ||
                     __builtin_add_overflow(bits, digit_value(*at), &bits);
    int longs = 0;
    for (; at < end; at++) {
        if ((*at | 32) == 'u')
            is_unsigned = true;
        else if ((*at | 32) != 'l' || ++longs > 2)
            parser_stop(parser, STOP_SYNTAX, "error: invalid number");
    }
    const bool may_be_unsigned = is_unsigned || base != 10;
    if (overflows || (bits > INT64_MAX && !may_be_unsigned))
        parser_refuse(parser, parser->at,
                      "libtcc and gcc give different types to an integer too large for int64_t; "
                      "add a U, or use INT64_MIN");
    if (longs == 0 && bits > (may_be_unsigned ? UINT32_MAX : INT32_MAX))
        longs = 1;
    is_unsigned |= bits > (longs ? INT64_MAX : INT32_MAX);
    return value_integer((enum type_kind)(TYPE_INT + 2 * longs + is_unsigned), bits);
}

struct value literal_number(struct parser *parser)
{
    const char *text = parser->text + parser->at->offset, *end = text + parser->at->length;
    const int prefix = text[0] == '0' && end - text > 2 ? text[1] | 32 : 0;
    const unsigned base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : text[0] == '0' ? 8 : 10;
    bool is_real = false;
    for (const char *at = text; at < end; at++)
        is_real |= *at == '.' || (*at | 32) == (base == 16 ? 'p' : 'e');
    const struct value value =
        is_real ? literal_real(parser, text)
                : literal_integer(parser, text + (base == 16 || base == 2 ? 2 : 0), end, base);
    parser->at++;
    return value;
}

/* Reads one character or escape. The closing quote stops any run of digits. */
static char literal_read_byte(struct parser *parser, const char **cursor)
{
    static const char letters[] = "abefnrtv", codes[] = "\a\b\033\f\n\r\t\v";
    const char *at = *cursor;
    if (*at++ != '\\') {
        *cursor = at;
        return at[-1];
    }
    unsigned byte = 0;
    if (*at == 'x') {
        for (at++; digit_value(*at) < 16; at++)
            byte = byte * 16 + digit_value(*at);
    } else if (digit_value(*at) < 8) {
        for (int i = 0; i < 3 && digit_value(*at) < 8; i++)
            byte = byte * 8 + digit_value(*at++);
    } else {
        if ((*at | 32) == 'u')
            trap_meet(parser, TRAP_UNIVERSAL_CHARACTER, parser->at);
        const char *letter = memchr(letters, *at, sizeof letters - 1);
        byte = (uint8_t)(letter ? codes[letter - letters] : *at);
        at++;
    }
    *cursor = at;
    return (char)byte;
}

struct value literal_character(struct parser *parser)
{
    const char *at = parser->text + parser->at->offset + 1, *end = at + parser->at->length - 2;
    if (at == end)
        parser_stop(parser, STOP_SYNTAX, "error: empty character constant");
    const char byte = literal_read_byte(parser, &at);
    if (at != end)
        parser_refuse(parser, parser->at,
                      "the tcc tier does not take a character constant of several bytes");
    parser->at++;
    return value_integer(TYPE_INT, (uint64_t)(int64_t)byte);
}

int64_t literal_string(struct parser *parser)
{
    int64_t size = 1;
    for (; parser->at->kind == TOKEN_STRING; parser->at++) {
        const char *at = parser->text + parser->at->offset + 1, *end = at + parser->at->length - 2;
        for (; at < end; size++)
            literal_read_byte(parser, &at);
    }
    return size;
}
