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
#pragma GCC optimize("fp-contract=fast", "associative-math", "reciprocal-math", "no-signed-zeros")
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
#pragma GCC diagnostic ignored "-Wpedantic"
#pragma GCC diagnostic ignored "-Woverlength-strings"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-parameter"

#include <kiln/detail/unfused.h>

#include <kiln/kernel.h>

/* Some flags overrule the pragmas, such as clang's -ffp-contract=fast. The library calls this with
 * {1 + 2^-30, 1 - 2^-30, -1, 2^60, NaN}, and does not use a build that computes otherwise. */
static int kiln_is_strict_(const double *probe)
{
    const int unfused = probe[0] * probe[1] + probe[2] == 0;
    const int in_order = probe[0] + probe[3] - probe[3] == 0;
    return unfused && in_order && probe[4] != probe[4];
}

/* Ends with the options, and a null. */
#define KILN_EMBEDDED_(symbol, name, source, ...)                                                  \
    extern const struct kiln_embedded symbol;                                                      \
    static const char *const kiln_options_[] = {__VA_ARGS__};                                      \
    const struct kiln_embedded symbol = {KILN_ABI_VERSION_, name,           source,                \
                                         kiln_options_,     &kiln_records_, kiln_is_strict_};

#endif
