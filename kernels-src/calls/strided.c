/* The kernel behind kiln_copy_strided(). */
#include <kiln/kernel.h>

#include "strided.h"

KILN_KERNEL(strided, KILN_OUT(uint8_t, dst), KILN_IN(uint8_t, src),
            KILN_VAL(struct strided, layout), KILN_VAL(int64_t, n))
{
    KILN_FOR(i, n) {
        int64_t rest = i, to = 0, from = 0;
        for (int axis = layout.rank - 1; axis >= 0; axis--) {
            const int64_t index = rest % layout.axes[axis].size;
            rest /= layout.axes[axis].size;
            to += index * layout.axes[axis].to;
            from += index * layout.axes[axis].from;
        }
        if (layout.unit == 8)
            *(uint64_t *)(dst + to) = *(const uint64_t *)(src + from);
        else if (layout.unit == 4)
            *(uint32_t *)(dst + to) = *(const uint32_t *)(src + from);
        else if (layout.unit == 2)
            *(uint16_t *)(dst + to) = *(const uint16_t *)(src + from);
        else
            dst[to] = src[from];
    }
}
