/* out[i] = start + i * step. Integers wrap, and floats are computed in double. */
#include <kiln/kernel.h>

#ifndef ELEMENT
#define ELEMENT int32_t
#endif

#include "raise.h"
#include "types.h"

KILN_KERNEL(sequence, KILN_OUT(ELEMENT, out), KILN_VAL(int64_t, n), KILN_VAL(ELEMENT, start),
            KILN_VAL(ELEMENT, step))
{
    if (!require_count(kiln, n))
        return;
    KILN_FOR(i, n) {
        if (IS_REAL(ELEMENT))
            out[i] = (ELEMENT)((double)start + (double)i * (double)step);
        else
            out[i] = (ELEMENT)((uint64_t)start + (uint64_t)i * (uint64_t)step);
    }
}
