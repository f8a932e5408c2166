/* Looks keys up in a hash table with linear probing, where 0 marks an empty slot. */
#include <kiln/kernel.h>

KILN_PARAMS(KILN_SCALAR(int, bits, 16))

static int find(const uint32_t *table, int bits, uint32_t key)
{
    int slot = (key * 2654435761u) >> (32 - bits);
    while (table[slot] != 0) {
        if (table[slot] == key)
            return slot;
        slot = (slot + 1) & ((1 << bits) - 1);
    }
    return -1;
}

KILN_KERNEL(probe, KILN_IN(uint32_t, table), KILN_IN(uint32_t, keys), KILN_OUT(int, slots),
            KILN_VAL(int, n))
{
    KILN_FOR(i, n) {
        slots[i] = find(table, KILN_PARAM(bits), keys[i]);
    }
}
