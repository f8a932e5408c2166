/* The cell tells which launches ran, in which order, and with which factor. */
#include <kiln/kernel.h>

KILN_PARAMS(KILN_SCALAR(uint64_t, factor, 1))

KILN_KERNEL(fold, KILN_INOUT(uint64_t, cell), KILN_VAL(uint64_t, value))
{
    KILN_ONCE
    {
        if (kiln_block_id() == kiln_block_count() - 1)
            *cell = *cell * KILN_PARAM(factor) + value;
    }
}
