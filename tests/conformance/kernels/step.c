/* One kernel for all the tests of order, so that each of them costs one native build. */
#include "gate.h"

#include <kiln/kernel.h>

KILN_KERNEL(step, KILN_INOUT(struct gate, gate), KILN_INOUT(int64_t, cell),
            KILN_VAL(int32_t, digit), KILN_VAL(int32_t, code))
{
    KILN_ONCE
    {
        if (gate)
            PASS_GATE(gate);
        if (code)
            kiln_raise(code, kiln_block_id(), INT64_MIN, INT64_MAX);
        if (cell)
            *cell = *cell * 10 + digit;
    }
}
