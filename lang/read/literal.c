#include "lang/read/literal.h"

#include "lang/diagnostic.h"

#include <stdlib.h>

static int digit_value(char c)
{
    const char letter = (char)(c | 0x20);
    return c >= '0' && c <= '9' ? c - '0' : letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : 99;
}

/* These two return the rest of the text, which is empty if all is well. */
static const char *read_real(const char *text, struct number *number)
{
    char *end = NULL;
    number->is_real = true;
    number->real = strtod(text, &end);
    if ((text[1] | 0x20) == 'x' && !strpbrk(text, "pP"))
        return text;
    if ((*end | 0x20) == 'f' || (*end | 0x20) == 'l') {
        number->longs = (*end | 0x20) == 'l' ? 1 : -1;
        number->real = number->longs > 0 ? strtold(text, NULL) : strtof(text, NULL);
        end++;
    }
    number->is_imaginary = *end && strspn(end, "iIjJqQwWfFlLx123468") == strlen(end);
    return number->is_imaginary ? "" : end;
}

static const char *read_integer(struct job *job, const struct token *token, const char *at,
                                struct number *number)
{
    const int marker = at[0] == '0' ? at[1] | 0x20 : 0;
    const int base = marker == 'x' ? 16 : marker == 'b' ? 2 : marker ? 8 : 10;
    if ((base == 16 || base == 2) && digit_value(at[2]) < base)
        at += 2;
    bool overflows = false;
    for (; digit_value(*at) < base; at++)
        overflows |= __builtin_mul_overflow(number->integer, base, &number->integer) ||
                     __builtin_add_overflow(number->integer, digit_value(*at), &number->integer);
    if (overflows)
        report_error(job, token->place, "the integer is too large for any type");
    number->is_decimal = base == 10;
    for (;; at++) {
        if ((*at | 0x20) == 'u' && !number->is_unsigned) {
            number->is_unsigned = true;
        } else if ((*at | 0x20) == 'l' && number->longs == 0) {
            number->longs = 1 + (at[1] == at[0]);
            at += number->longs - 1;
        } else {
            number->is_imaginary = *at && !at[1] && strchr("iIjJ", *at);
            return number->is_imaginary ? "" : at;
        }
    }
}

struct number literal_number(struct job *job, const struct token *token)
{
    char small[64] = {0};
    char *text = token->length < sizeof small ? small : job_allocate(job, token->length + 1);
    for (size_t from = 0, to = 0; from < token->length; from++)
        if (token->text[from] != '\'')
            text[to++] = token->text[from];
    struct number number = {0};
    const bool is_hex = text[0] == '0' && (text[1] | 0x20) == 'x';
    const char *rest = strpbrk(text, is_hex ? ".pP" : ".eE")
                           ? read_real(text, &number)
                           : read_integer(job, token, text, &number);
    if (*rest)
        report_error(job, token->place, "'%.60s' is not a valid number", text);
    return number;
}

int literal_width(const struct token *token)
{
    const char *text = token->text;
    return text[0] == 'L' || text[0] == 'U' ? 4 : text[0] == 'u' && text[1] != '8' ? 2 : 1;
}

static void add_code_point(struct job *job, uint32_t point, int width, unit_list *out)
{
    if (width == 4 || point < (width == 2 ? 0x10000 : 0x80)) {
        LIST_ADD(job, out, point);
    } else if (width == 2) {
        LIST_ADD(job, out, 0xd800 + ((point - 0x10000) >> 10));
        LIST_ADD(job, out, 0xdc00 + (point & 0x3ff));
    } else {
        int more = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
        LIST_ADD(job, out, (0xff80U >> more | point >> 6 * more) & 0xff);
        while (more-- > 0)
            LIST_ADD(job, out, 0x80 | (point >> 6 * more & 0x3f));
    }
}

static uint32_t read_utf8(const char **at)
{
    uint32_t point = (unsigned char)*(*at)++;
    int more = point >= 0xf0 ? 3 : point >= 0xe0 ? 2 : point >= 0xc0;
    if (more > 0 && (**at & 0xc0) == 0x80)
        point &= 0x3fU >> more;
    for (; more > 0 && (**at & 0xc0) == 0x80; more--)
        point = point << 6 | (*(*at)++ & 0x3f);
    return point;
}

/* `at` is past the backslash. Returns the end of the escape. */
static const char *add_escape(struct job *job, const struct token *token, const char *at, int width,
                              unit_list *out)
{
    static const char letters[] = "abefnrtv", meanings[] = "\a\b\033\f\n\r\t\v";
    const char kind = *at;
    const bool is_octal = digit_value(kind) < 8, is_point = kind == 'u' || kind == 'U';
    if (!is_octal && !is_point && kind != 'x') {
        const char *letter = strchr(letters, kind);
        if (kind != '\n')
            LIST_ADD(job, out, (unsigned char)(letter ? meanings[letter - letters] : kind));
        return at + 1;
    }
    const int base = is_octal ? 8 : 16, most = is_octal      ? 3
                                               : kind == 'u' ? 4
                                               : kind == 'U' ? 8
                                                             : 15;
    uint64_t value = 0;
    int digits = 0;
    for (at += !is_octal; digits < most && digit_value(*at) < base; digits++)
        value = value * (uint64_t)base + (uint64_t)digit_value(*at++);
    if (is_point ? digits < most || value > 0x10ffff : digits == 0 || value >> 8 * width)
        report_error(job, token->place, "an escape sequence is incomplete or out of range");
    else if (is_point)
        add_code_point(job, (uint32_t)value, width, out);
    else
        LIST_ADD(job, out, (uint32_t)value);
    return at;
}

void literal_decode(struct job *job, const struct token *token, int width, unit_list *out)
{
    const char *end = token->text + token->length - 1;
    for (const char *at = strchr(token->text, *end) + 1; at < end;) {
        if (*at == '\\')
            at = add_escape(job, token, at + 1, width, out);
        else if (width > 1)
            add_code_point(job, read_utf8(&at), width, out);
        else
            LIST_ADD(job, out, (unsigned char)*at++);
    }
}

int64_t literal_character(struct job *job, const struct token *token)
{
    const int width = literal_width(token);
    unit_list units = {0};
    literal_decode(job, token, width, &units);
    if (units.count == 0)
        report_error(job, token->place, "empty character constant");
    uint32_t value = 0;
    for (size_t i = 0; i < units.count; i++)
        value = width == 1 ? value << 8 | units.items[i] : units.items[i];
    job_recycle(job, units.items, units.capacity * sizeof *units.items);
    if (width == 1 && units.count == 1)
        return (char)value; /* NOLINT(bugprone-signed-char-misuse): as C has it */
    return token->text[0] == 'U' ? (int64_t)value : (int32_t)value;
}

char *literal_text(struct job *job, const struct token *token)
{
    unit_list units = {0};
    literal_decode(job, token, 1, &units);
    char *text = job_allocate(job, units.count + 1);
    for (size_t i = 0; i < units.count; i++)
        text[i] = (char)units.items[i];
    job_recycle(job, units.items, units.capacity * sizeof *units.items);
    return text;
}
