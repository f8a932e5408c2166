/* Arithmetic in the default floating-point mode, whatever the application has set (rounding,
 * flush-to-zero, traps). */
#ifndef KILN_BASE_FLOAT_MODE_H
#define KILN_BASE_FLOAT_MODE_H

#include <fenv.h>

static inline void float_mode_enter(femode_t *saved)
{
    fegetmode(saved);
    fesetmode(FE_DFL_MODE);
}

static inline void float_mode_leave(const femode_t *saved)
{
    fesetmode(saved);
}

#endif
