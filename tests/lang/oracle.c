#include "tests/lang/oracle.h"

#include <math.h>
#include <string.h>

const char *const kind_names[KINDS] = {"bool",     "int8_t",  "uint8_t",  "int16_t",
                                       "uint16_t", "int32_t", "uint32_t", "int64_t",
                                       "uint64_t", "float",   "double"};

static int bits_in(enum kind kind)
{
    return 8 << (kind - I8) / 2;
}

static bool is_signed(enum kind kind)
{
    return kind % 2 == 1;
}

struct number oracle_whole(enum kind kind, uint64_t whole)
{
    if (kind == BOOL)
        return (struct number){kind, whole != 0, 0};
    const int spare = 64 - bits_in(kind);
    whole <<= spare;
    return (struct number){
        kind, is_signed(kind) ? (uint64_t)((int64_t)whole >> spare) : whole >> spare, 0};
}

struct number oracle_real(enum kind kind, double real)
{
    return (struct number){kind, 0, kind == F32 ? (float)real : real};
}

bool oracle_is_true(struct number value)
{
    return value.kind >= F32 ? value.real != 0 : value.whole != 0;
}

static struct number saturate(double real, enum kind kind)
{
    const int bits = bits_in(kind) - is_signed(kind);
    const uint64_t most = UINT64_MAX >> (64 - bits);
    if (isnan(real) || (real < 0 && !is_signed(kind)))
        return oracle_whole(kind, 0);
    if (fabs(real) >= ldexp(1, bits))
        return oracle_whole(kind, real > 0 ? most : ~most);
    return oracle_whole(kind, real > 0 ? (uint64_t)real : (uint64_t)(int64_t)real);
}

struct number oracle_convert(struct number value, enum kind kind)
{
    if (kind == BOOL)
        return oracle_whole(kind, oracle_is_true(value));
    if (value.kind >= F32)
        return kind >= F32 ? oracle_real(kind, value.real) : saturate(value.real, kind);
    if (kind < F32)
        return oracle_whole(kind, value.whole);
    const long double exact =
        value.kind == U64 ? (long double)value.whole : (long double)(int64_t)value.whole;
    return oracle_real(kind, kind == F32 ? (float)exact : (double)exact);
}

enum kind oracle_common(enum kind a, enum kind b)
{
    const enum kind higher = a > b ? a : b;
    return higher > I32 ? higher : I32;
}

/* A double holds enough bits that a float's result is rounded as if once. */
static struct number on_reals(char op, enum kind kind, double a, double b)
{
    /* clang-format off */
    switch (op) {
    case '+': return oracle_real(kind, a + b);
    case '-': return oracle_real(kind, a - b);
    case '*': return oracle_real(kind, a * b);
    case '/': return oracle_real(kind, a / b);
    case '<': return oracle_whole(I32, a < b);
    case '>': return oracle_whole(I32, a >= b);
    default: return oracle_whole(I32, (a == b) == (op == '='));
    }
    /* clang-format on */
}

static struct number on_integers(char op, enum kind kind, uint64_t a, uint64_t b)
{
    const bool is_less = is_signed(kind) ? (int64_t)a < (int64_t)b : a < b;
    const uint64_t quotient = b == 0             ? 0
                              : !is_signed(kind) ? a / b
                              : b == UINT64_MAX  ? -a
                                                 : (uint64_t)((int64_t)a / (int64_t)b);
    /* clang-format off */
    switch (op) {
    case '+': return oracle_whole(kind, a + b);
    case '-': return oracle_whole(kind, a - b);
    case '*': return oracle_whole(kind, a * b);
    case '/': return oracle_whole(kind, quotient);
    case '%': return oracle_whole(kind, a - quotient * b);
    case '&': return oracle_whole(kind, a & b);
    case '|': return oracle_whole(kind, a | b);
    case '^': return oracle_whole(kind, a ^ b);
    case '<': return oracle_whole(I32, is_less);
    case '>': return oracle_whole(I32, !is_less);
    default: return oracle_whole(I32, (a == b) == (op == '='));
    }
    /* clang-format on */
}

struct number oracle_binary(const char *op, struct number a, struct number b)
{
    const bool shifts = strcmp(op, "<<") == 0 || strcmp(op, ">>") == 0;
    const enum kind kind = oracle_common(a.kind, shifts ? I32 : b.kind);
    a = oracle_convert(a, kind);
    b = oracle_convert(b, kind);
    if (!shifts)
        return kind >= F32 ? on_reals(*op, kind, a.real, b.real)
                           : on_integers(*op, kind, a.whole, b.whole);
    const int count = (int)(b.whole % (uint64_t)bits_in(kind));
    if (*op == '<')
        return oracle_whole(kind, a.whole << count);
    return oracle_whole(kind,
                        is_signed(kind) ? (uint64_t)((int64_t)a.whole >> count) : a.whole >> count);
}

struct number oracle_unary(char op, struct number a)
{
    if (op == '!')
        return oracle_whole(I32, !oracle_is_true(a));
    if (a.kind >= F32)
        return oracle_real(a.kind, -a.real);
    return oracle_whole(oracle_common(a.kind, I32), op == '-' ? -a.whole : ~a.whole);
}
