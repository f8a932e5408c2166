/* Blocks whose cost their input decides. Each is one chain, so vectors give nothing. */
#include <kiln/kernel.h>

KILN_KERNEL(uneven, KILN_IN(int32_t, steps), KILN_OUT(uint32_t, out), KILN_VAL(int64_t, n))
{
    KILN_FOR_BLOCKS(i, n) {
        uint32_t state = (uint32_t)i;
        for (int32_t step = 0; step < steps[i]; step++)
            state = (state ^ (state >> 15)) * 2654435761U + 1;
        out[i] = state;
    }
}
