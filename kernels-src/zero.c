/* Sets `bytes` bytes to zero, at any alignment. */
#include <kiln/kernel.h>

#include "parts.h"
#include "raise.h"

KILN_KERNEL(zero, KILN_OUT(uint8_t, out), KILN_VAL(int64_t, bytes))
{
    if (!require_count(kiln, bytes))
        return;
#if KILN_ON_GPU /* whose memset is one thread's loop over bytes */
    const int64_t head = lesser(bytes, (int64_t)(-(uint64_t)out % 8)), words = (bytes - head) / 8;
    KILN_FOR(i, words) {
        ((uint64_t *)(out + head))[i] = 0;
    }
    KILN_FOR(i, bytes - 8 * words) {
        out[i < head ? i : 8 * words + i] = 0;
    }
#else
    const struct split split = split_input(bytes, 8 * GRAIN);
    KILN_FOR(part, split.parts) {
        memset(out + part_start(&split, part), 0, (size_t)part_length(&split, part));
    }
#endif
}
