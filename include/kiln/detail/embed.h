/* The start of an ahead-of-time build, which `kiln embed` writes. Not for users.
 *
 * Such a build gets the application's flags, so the pragmas set what flags set for a native one. */
#ifndef KILN_DETAIL_EMBED_H
#define KILN_DETAIL_EMBED_H

#if defined(__clang__)
#ifdef KILN_FAST_
#pragma clang fp contract(fast) reassociate(on)
#else
#pragma float_control(precise, on)
#pragma clang fp contract(off)
#endif
#elif defined(__GNUC__)
#pragma GCC optimize("O3", "wrapv", "no-strict-aliasing", "no-fast-math", "no-math-errno")
#pragma GCC optimize("no-trapping-math")
#ifdef KILN_FAST_
#pragma GCC optimize("fp-contract=fast", "associative-math", "reciprocal-math")
#else
#pragma GCC optimize("fp-contract=off")
#endif
#else
#error "an embedded Kiln program needs gcc or clang"
#endif

/* As in a native build, keep POSIX's names (y1, index...) free for kernels. */
#undef _GNU_SOURCE
#undef _DEFAULT_SOURCE
#ifndef _ISOC11_SOURCE
#define _ISOC11_SOURCE 1 /* NOLINT(bugprone-reserved-identifier) */
#endif

/* The source was checked when it was embedded; the application's warnings are not about it. */
#pragma GCC diagnostic ignored "-Wpragmas"
#ifdef __clang__
#pragma clang diagnostic ignored "-Weverything"
#else
#pragma GCC diagnostic ignored "-Waddress"
#pragma GCC diagnostic ignored "-Waddress-of-packed-member"
#pragma GCC diagnostic ignored "-Warray-bounds"
#pragma GCC diagnostic ignored "-Wbad-function-cast"
#pragma GCC diagnostic ignored "-Wbool-compare"
#pragma GCC diagnostic ignored "-Wbool-operation"
#pragma GCC diagnostic ignored "-Wbuiltin-declaration-mismatch"
#pragma GCC diagnostic ignored "-Wcast-align"
#pragma GCC diagnostic ignored "-Wcast-function-type"
#pragma GCC diagnostic ignored "-Wcast-qual"
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wdeclaration-after-statement"
#pragma GCC diagnostic ignored "-Wdiscarded-qualifiers"
#pragma GCC diagnostic ignored "-Wdouble-promotion"
#pragma GCC diagnostic ignored "-Wduplicated-branches"
#pragma GCC diagnostic ignored "-Wfloat-conversion"
#pragma GCC diagnostic ignored "-Wfloat-equal"
#pragma GCC diagnostic ignored "-Wformat"
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
#pragma GCC diagnostic ignored "-Wformat-security"
#pragma GCC diagnostic ignored "-Wimplicit-fallthrough"
#pragma GCC diagnostic ignored "-Winfinite-recursion"
#pragma GCC diagnostic ignored "-Wint-in-bool-context"
#pragma GCC diagnostic ignored "-Wlogical-op"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Woverflow"
#pragma GCC diagnostic ignored "-Woverlength-strings"
#pragma GCC diagnostic ignored "-Wparentheses"
#pragma GCC diagnostic ignored "-Wpedantic"
#pragma GCC diagnostic ignored "-Wpointer-sign"
#pragma GCC diagnostic ignored "-Wpsabi"
#pragma GCC diagnostic ignored "-Wredundant-decls"
#pragma GCC diagnostic ignored "-Wshadow"
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#pragma GCC diagnostic ignored "-Wswitch-default"
#pragma GCC diagnostic ignored "-Wswitch-unreachable"
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wtype-limits"
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wunused-but-set-parameter"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#pragma GCC diagnostic ignored "-Wunused-const-variable"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-label"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-result"
#pragma GCC diagnostic ignored "-Wunused-value"
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wvla"
#endif

#include <kiln/detail/unfused.h>

#include <kiln/kernel.h>

#include <kiln/detail/cpu_threads.h>
#include <kiln/detail/meanings.h>

/* The emitted code's numbers, which any pointer may reach. For gcc, a pragma above says so. */
#ifdef __clang__
#define KILN_ANY_ __attribute__((__may_alias__))
#else
#define KILN_ANY_
#endif
typedef short KILN_ANY_ kiln_short_;
typedef unsigned short KILN_ANY_ kiln_unsigned_short_;
typedef int KILN_ANY_ kiln_int_;
typedef unsigned KILN_ANY_ kiln_unsigned_;
typedef long KILN_ANY_ kiln_long_;
typedef unsigned long KILN_ANY_ kiln_unsigned_long_;
typedef long long KILN_ANY_ kiln_long_long_;
typedef unsigned long long KILN_ANY_ kiln_unsigned_long_long_;
typedef float KILN_ANY_ kiln_float_;
typedef double KILN_ANY_ kiln_double_;
typedef long double KILN_ANY_ kiln_long_double_;

/* Some flags overrule the pragmas, such as clang's -ffp-contract=fast. The library calls this with
 * {1 + 2^-30, 1 - 2^-30, -1, 2^60, NaN}, and does not use a build that computes otherwise. */
static int kiln_is_strict_(const double *probe)
{
    const int unfused = probe[0] * probe[1] + probe[2] == 0;
    const int in_order = probe[0] + probe[3] - probe[3] == 0;
    return unfused && in_order && probe[4] != probe[4];
}

/* What a file from version 0.1.0 calls. Its source serves, and its code does not. */
#define KILN_EMBEDDED_(symbol, name, source, ...)                                                  \
    extern const struct kiln_embedded symbol;                                                      \
    static const char *const kiln_options_[] = {__VA_ARGS__};                                      \
    const struct kiln_embedded symbol = {1, name, source, kiln_options_, 0, 0, 0, 0};

#endif
