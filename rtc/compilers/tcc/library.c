#include "rtc/compilers/tcc/library.h"

#include "base/common.h"

#include <kiln/detail/abi.h>
#include <kiln/detail/cpu_libc.h>
#include <kiln/detail/cpu_ops.h>

EMBED_FILE(tcc_prelude_text, "rtc/compilers/tcc/prelude.h");

const char *tcc_library_prelude(void)
{
    return tcc_prelude_text;
}

const char *tcc_library_header(const char *name)
{
    static const char *const headers[][2] = {
        {"float.h", ""},
        {"limits.h", ""},
        {"math.h", ""},
        {"stdbool.h", ""},
        {"stddef.h", ""},
        {"stdint.h", ""},
        {"stdio.h", ""},
        {"string.h", ""},
        {"stdalign.h", "#define alignas _Alignas\n#define alignof _Alignof\n"},
        /* Without assert(), which would have to abort: a call of it is an undeclared function. */
        {"assert.h", "#define static_assert _Static_assert\n"},
    };
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        if (strcmp(name, headers[i][0]) == 0)
            return headers[i][1];
    return NULL;
}

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parameter lists */

/* ---- Functions that compilers build in, and the C library therefore lacks ---- */

#define DEFINE(result, name, type, value) static result name(type x) { return (result)(value); }
DEFINE(float, float_of_unsigned, uint64_t, x)
DEFINE(double, double_of_unsigned, uint64_t, x)
DEFINE(uint64_t, unsigned_of_float, float, x)
DEFINE(uint64_t, unsigned_of_double, double, x)

#define DEFINE_BITS(name, sign) \
    DEFINE(int, bits_##name, sign int, __builtin_##name(x)) \
    DEFINE(int, bits_##name##l, sign long, __builtin_##name##l(x)) \
    DEFINE(int, bits_##name##ll, sign long long, __builtin_##name##ll(x))
DEFINE_BITS(popcount, unsigned) DEFINE_BITS(parity, unsigned) DEFINE_BITS(ffs, signed)
DEFINE_BITS(clz, unsigned) DEFINE_BITS(ctz, unsigned)
DEFINE(uint16_t, swap_16, uint16_t, __builtin_bswap16(x))
DEFINE(uint32_t, swap_32, uint32_t, __builtin_bswap32(x))
DEFINE(uint64_t, swap_64, uint64_t, __builtin_bswap64(x))

/* A float keeps its class as a double, unless it is subnormal. */
DEFINE(int, is_nan, double, isnan(x) != 0)
DEFINE(int, is_infinite, double, isinf(x) != 0)
DEFINE(int, is_finite, double, isfinite(x) != 0)
DEFINE(int, is_negative, double, signbit(x) != 0)
DEFINE(int, classify_double, double, fpclassify(x))
DEFINE(int, classify_float, float, fpclassify(x))
static int is_unordered(double x, double y) { return isunordered(x, y); }
static int is_less_or_greater(double x, double y) { return islessgreater(x, y); }

/* ---- The table ---- */

#define ENTRY(name, result, parameters, address) {name, result, parameters, (void (*)(void))address}
#define DECLARED(name) ENTRY(#name, NULL, NULL, name)

/* The compiler checks the prototype that libtcc is given against the real one. */
#define AS(name, result, parameters, function) \
    ENTRY(name, #result, #parameters, _Generic(function, result (*) parameters: function))
#define PLAIN(result, name, parameters) AS(#name, result, parameters, name)

#define UNARY(name) AS(#name, double, (double), name), AS(#name "f", float, (float), name##f)
#define BINARY(name) \
    AS(#name, double, (double, double), name), AS(#name "f", float, (float, float), name##f)
#define TO_INTEGER(result, name) \
    AS(#name, result, (double), name), AS(#name "f", result, (float), name##f)
#define WITH(name, type) \
    AS(#name, double, (double, type), name), AS(#name "f", float, (float, type), name##f)
#define BITS(name, sign) \
    AS("__builtin_" #name, int, (sign int), bits_##name), \
    AS("__builtin_" #name "l", int, (sign long), bits_##name##l), \
    AS("__builtin_" #name "ll", int, (sign long long), bits_##name##ll)
#define OPS(suffix) DECLARED(kiln_update_##suffix), DECLARED(kiln_alone_##suffix)

enum { IMPLICIT_COUNT = 7 };

const struct tcc_function tcc_functions[] = {
    /* The implicit ones come first. */
    ENTRY("__floatundisf", NULL, NULL, float_of_unsigned),
    ENTRY("__floatundidf", NULL, NULL, double_of_unsigned),
    ENTRY("__fixunssfdi", NULL, NULL, unsigned_of_float),
    ENTRY("__fixunsdfdi", NULL, NULL, unsigned_of_double),
    PLAIN(void *, memcpy, (void *, const void *, unsigned long)),
    PLAIN(void *, memmove, (void *, const void *, unsigned long)),
    PLAIN(void *, memset, (void *, int, unsigned long)),

    OPS(i32_), OPS(u32_), OPS(f32_), OPS(i64_), OPS(u64_), OPS(f64_),
    DECLARED(kiln_share_), DECLARED(kiln_fence_),

    UNARY(acos), UNARY(asin), UNARY(atan), UNARY(cos), UNARY(sin), UNARY(tan), BINARY(atan2),
    UNARY(acosh), UNARY(asinh), UNARY(atanh), UNARY(cosh), UNARY(sinh), UNARY(tanh),
    UNARY(exp), UNARY(exp2), UNARY(expm1), UNARY(log), UNARY(log10), UNARY(log1p), UNARY(log2),
    UNARY(logb), UNARY(cbrt), UNARY(fabs), UNARY(sqrt), BINARY(hypot), BINARY(pow),
    UNARY(erf), UNARY(erfc), UNARY(lgamma), UNARY(tgamma),
    UNARY(ceil), UNARY(floor), UNARY(nearbyint), UNARY(rint), UNARY(round), UNARY(trunc),
    BINARY(fmod), BINARY(remainder), BINARY(copysign), BINARY(nextafter), BINARY(fdim),
    TO_INTEGER(int, ilogb), TO_INTEGER(long, lrint), TO_INTEGER(long, lround),
    TO_INTEGER(long long, llrint), TO_INTEGER(long long, llround),
    WITH(frexp, int *), WITH(ldexp, int), WITH(scalbn, int), WITH(scalbln, long),
    BINARY(fmin), BINARY(fmax),
    PLAIN(double, kiln_fmin_, (double, double)), PLAIN(float, kiln_fminf_, (float, float)),
    PLAIN(double, kiln_fmax_, (double, double)), PLAIN(float, kiln_fmaxf_, (float, float)),
    PLAIN(double, fma, (double, double, double)), PLAIN(float, fmaf, (float, float, float)),
    PLAIN(double, modf, (double, double *)), PLAIN(float, modff, (float, float *)),
    PLAIN(double, remquo, (double, double, int *)), PLAIN(float, remquof, (float, float, int *)),
    PLAIN(double, nan, (const char *)), PLAIN(float, nanf, (const char *)),

    AS("isnan", int, (double), is_nan), AS("isinf", int, (double), is_infinite),
    AS("isfinite", int, (double), is_finite), AS("signbit", int, (double), is_negative),
    AS("isunordered", int, (double, double), is_unordered),
    AS("islessgreater", int, (double, double), is_less_or_greater),
    AS("kiln_classify_", int, (double), classify_double),
    AS("kiln_classifyf_", int, (float), classify_float),

    PLAIN(int, memcmp, (const void *, const void *, unsigned long)),
    PLAIN(void *, memchr, (const void *, int, unsigned long)),
    PLAIN(unsigned long, strlen, (const char *)),
    PLAIN(int, strcmp, (const char *, const char *)),
    PLAIN(int, strncmp, (const char *, const char *, unsigned long)),
    PLAIN(char *, strcpy, (char *, const char *)),
    PLAIN(char *, strncpy, (char *, const char *, unsigned long)),
    PLAIN(char *, strcat, (char *, const char *)),
    PLAIN(char *, strncat, (char *, const char *, unsigned long)),
    PLAIN(char *, strchr, (const char *, int)),
    PLAIN(char *, strrchr, (const char *, int)),
    PLAIN(char *, strstr, (const char *, const char *)),
    PLAIN(char *, strpbrk, (const char *, const char *)),
    PLAIN(unsigned long, strspn, (const char *, const char *)),
    PLAIN(unsigned long, strcspn, (const char *, const char *)),

    PLAIN(int, printf, (const char *, ...)),
    PLAIN(int, snprintf, (char *, unsigned long, const char *, ...)),
    PLAIN(int, puts, (const char *)),
    PLAIN(int, putchar, (int)),

    BITS(popcount, unsigned), BITS(parity, unsigned), BITS(clz, unsigned), BITS(ctz, unsigned),
    BITS(ffs, signed),
    AS("__builtin_bswap16", unsigned short, (unsigned short), swap_16),
    AS("__builtin_bswap32", unsigned, (unsigned), swap_32),
    AS("__builtin_bswap64", unsigned long, (unsigned long), swap_64),
};

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

_Static_assert(COUNT_OF(tcc_functions) <= TCC_FUNCTION_CAPACITY, "an index must fit in a byte");

/* An open hash table of indices plus one, since every identifier of a unit is looked up. */
static uint8_t slots[1024];

static uint8_t *find_slot(const char *name)
{
    size_t hash = 0;
    for (const char *c = name; *c; c++)
        hash = hash * 37 + (unsigned char)*c;
    for (;; hash++) {
        uint8_t *slot = &slots[hash % COUNT_OF(slots)];
        if (*slot == 0 || strcmp(tcc_functions[*slot - 1].name, name) == 0)
            return slot;
    }
}

bool tcc_imports_add(struct tcc_imports *imports, const char *name)
{
    static bool filled;
    for (size_t i = 0; !filled && i < COUNT_OF(tcc_functions); i++)
        *find_slot(tcc_functions[i].name) = (uint8_t)(i + 1);
    filled = true;

    const int index = *find_slot(name) - 1;
    if (index >= 0 && !memchr(imports->members, index, imports->count))
        imports->members[imports->count++] = (uint8_t)index;
    return index >= 0;
}

void tcc_imports_add_implicit(struct tcc_imports *imports)
{
    for (size_t i = 0; i < IMPLICIT_COUNT; i++)
        tcc_imports_add(imports, tcc_functions[i].name);
}
