#include "rtc/compilers/tcc/library.h"

#include "base/common.h"
#include "rtc/compilers/tcc/maths.h"

#define KILN_UNIT_ /* for the plain forms of the maths functions */
#include <kiln/detail/abi.h>
#include <kiln/detail/cpu_libc.h>
#include <kiln/detail/cpu_ops.h>
#include <kiln/detail/cpu_threads.h>
#include <kiln/detail/meanings.h>
#include <stdlib.h>

/* ---- Bit-fields, of which the bytes may be all that can be touched ---- */

static unsigned __int128 load_bytes(const void *bytes, int first, int bits)
{
    unsigned __int128 word = 0;
    memcpy(&word, bytes, (size_t)howmany(first + bits, 8));
    return word;
}

static int64_t kiln_get_bits_(const void *bytes, int first, int bits, int is_signed)
{
    const uint64_t top = (uint64_t)(load_bytes(bytes, first, bits) >> first) << (64 - bits);
    return is_signed ? (int64_t)top >> (64 - bits) : (int64_t)(top >> (64 - bits));
}

static void kiln_put_bits_(void *bytes, int first, int bits, uint64_t value)
{
    const unsigned __int128 mask = (unsigned __int128)(UINT64_MAX >> (64 - bits)) << first;
    const unsigned __int128 word =
        (load_bytes(bytes, first, bits) & ~mask) | ((unsigned __int128)value << first & mask);
    memcpy(bytes, &word, (size_t)howmany(first + bits, 8));
}

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */

/* ---- Functions that compilers build in, and the C library therefore lacks ---- */

#define DEFINE(result, name, type, value) static result name(type x) { return (result)(value); }
DEFINE(float, kiln_u64_to_f32_, uint64_t, x)
DEFINE(double, kiln_u64_to_f64_, uint64_t, x)
DEFINE(long double, kiln_u64_to_wide_, uint64_t, x)

#define DEFINE_BITS(name, sign) \
    DEFINE(int, own_##name, sign int, __builtin_##name(x)) \
    DEFINE(int, own_##name##l, sign long, __builtin_##name##l(x)) \
    DEFINE(int, own_##name##ll, sign long long, __builtin_##name##ll(x))
DEFINE_BITS(popcount, unsigned) DEFINE_BITS(parity, unsigned) DEFINE_BITS(ffs, signed)
DEFINE(uint16_t, own_bswap16, uint16_t, __builtin_bswap16(x))
DEFINE(uint32_t, own_bswap32, uint32_t, __builtin_bswap32(x))
DEFINE(uint64_t, own_bswap64, uint64_t, __builtin_bswap64(x))
static long own_expect(long value, long expected) { (void)expected; return value; }

/* ---- The table ---- */

#define AS(name, function) {name, (void (*)(void))function}
#define ONE(name) AS(#name, name)
#define REAL(name) ONE(name), ONE(name##f)
#define BUILTIN(name) AS("__builtin_" #name, own_##name)
#define BITS(name) BUILTIN(name), BUILTIN(name##l), BUILTIN(name##ll)
#define WIDE(before) ONE(before##i32_), ONE(before##u32_), ONE(before##i64_), ONE(before##u64_)
#define ALL(before) WIDE(before), ONE(before##i8_), ONE(before##u8_), ONE(before##i16_), ONE(before##u16_)

static const struct {
    const char *name;
    void (*address)(void);
} functions[] = {
    ONE(kiln_share_), ONE(kiln_fence_), ONE(kiln_raise_), ONE(kiln_fail_), ONE(kiln_lacks_stack_),
    ONE(kiln_locate_), ONE(kiln_clock_), ONE(kiln_release_),
    ONE(kiln_meet_), ONE(kiln_next_state_), ONE(kiln_set_caller_), ONE(kiln_room_), ONE(kiln_free_rooms_),
    ONE(memcpy), ONE(memmove), ONE(memset), ONE(kiln_get_bits_), ONE(kiln_put_bits_),
    WIDE(kiln_divide_), WIDE(kiln_remainder_), WIDE(kiln_update_), ONE(kiln_update_f32_),
    ONE(kiln_update_f64_), ALL(kiln_f32_to_), ALL(kiln_f64_to_), ALL(kiln_wide_to_),
    ONE(kiln_u64_to_f32_), ONE(kiln_u64_to_f64_), ONE(kiln_u64_to_wide_),

    REAL(acosh), REAL(asinh), REAL(atanh), REAL(logb), REAL(fabs), REAL(sqrt), REAL(lgamma),
    REAL(tgamma), REAL(ceil),
    REAL(floor), REAL(nearbyint), REAL(rint), REAL(round), REAL(trunc), REAL(fmod), REAL(remainder),
    REAL(copysign), REAL(nextafter), REAL(fdim), REAL(ilogb), REAL(lrint), REAL(lround),
    REAL(llrint), REAL(llround), REAL(frexp), REAL(ldexp), REAL(scalbn), REAL(scalbln), REAL(fma),
    REAL(modf), REAL(remquo), REAL(nan),
    AS("fmin", kiln_fmin_), AS("fminf", kiln_fminf_), AS("fmax", kiln_fmax_), AS("fmaxf", kiln_fmaxf_),

    ONE(memcmp), ONE(memchr), ONE(strlen), ONE(strcmp), ONE(strncmp), ONE(strcpy), ONE(strncpy),
    ONE(strcat), ONE(strncat), ONE(strchr), ONE(strrchr), ONE(strstr), ONE(strpbrk), ONE(strspn),
    ONE(strcspn), ONE(printf), ONE(snprintf), ONE(sprintf), ONE(puts), ONE(putchar),
    ONE(malloc), ONE(calloc), ONE(realloc), ONE(free), ONE(atoi), ONE(atol), ONE(atof), ONE(strtol),
    ONE(strtoul), ONE(strtoll), ONE(strtoull), ONE(strtod), ONE(strtof),

    BITS(popcount), BITS(parity), BITS(ffs), BUILTIN(bswap16), BUILTIN(bswap32), BUILTIN(bswap64),
    BUILTIN(expect), ONE(kiln_sign_), ONE(kiln_clz_), ONE(kiln_ctz_), ONE(kiln_clzll_),
    ONE(kiln_ctzll_), ONE(kiln_f32_bits_), ONE(kiln_bits_f32_), ONE(kiln_f64_bits_),
    ONE(kiln_bits_f64_), ONE(kiln_zero_),
};

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

const void *tcc_library_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (strcmp(functions[i].name, name) == 0)
            return (const void *)functions[i].address;
#if defined(__x86_64__)
    if (!__builtin_cpu_supports("fma"))
        return tcc_maths_find_plain(name);
#endif
    return tcc_maths_find_fused(name);
}
