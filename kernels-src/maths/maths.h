/* Kiln's maths functions, for C on the host: expf() is kiln_expf_(). See docs/kernels.md.
 *
 * The front end reads the same files, one declaration at a time and only when a kernel needs it:
 * see lang/tree/maths.c. So a declaration uses no macro, and has its name, which starts with kiln_
 * and ends with _, on an unindented line.
 *
 * They become vector code. Keep to arithmetic and ?:, and give a rare case an `if`, which is
 * skipped when no lane takes it. Tables and loops belong in a noinline function, which runs lane by
 * lane.
 *
 * math=fast must not change them: pin a sum, product or quotient that another one uses. Compilers
 * leave an fma() alone.
 *
 * coefficients.py fits the polynomials with mpmath, and writes coefficients.h. */
#ifndef KILN_MATHS_MATHS_H
#define KILN_MATHS_MATHS_H

#include <kiln/detail/abi.h>
#include <kiln/detail/cpu_libc.h>
#include <kiln/detail/cpu_ops.h>
#include <kiln/detail/meanings.h>

#include "arc.h"
#include "erf.h"
#include "hyperbolic.h"
#include "pow.h"
#include "roots.h"
#include "trig.h"

/* clang-format off */
#define KILN_MATHS_UNARY(X) \
    X(exp) X(exp2) X(expm1) X(log) X(log2) X(log10) X(log1p) X(sin) X(cos) X(tan) X(asin) X(acos) \
    X(atan) X(sinh) X(cosh) X(tanh) X(erf) X(erfc) X(cbrt) X(rsqrt)
#define KILN_MATHS_BINARY(X) X(pow) X(atan2) X(hypot)
/* clang-format on */

#endif
