/* out[i] = start + i * step. ELEMENT is an integer type, int32_t by default. */
#include <kiln/kernel.h>

#ifndef ELEMENT
#define ELEMENT int32_t
#endif

KILN_KERNEL(sequence, KILN_OUT(ELEMENT, out), KILN_VAL(int64_t, n), KILN_VAL(ELEMENT, start),
            KILN_VAL(ELEMENT, step))
{
    KILN_FOR(i, n) {
        out[i] = (ELEMENT)((uint64_t)start + (uint64_t)i * (uint64_t)step);
    }
}
