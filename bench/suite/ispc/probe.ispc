static inline int find(uniform const uint32 table[], uint32 key)
{
    int slot = (key * 2654435761u) >> (32 - BITS);
    while (table[slot] != 0) {
        if (table[slot] == key)
            return slot;
        slot = (slot + 1) & ((1 << BITS) - 1);
    }
    return -1;
}

export void probe(uniform const uint32 table[], uniform const uint32 keys[], uniform int slots[],
                  uniform int n)
{
    foreach (i = 0 ... n) {
        slots[i] = find(table, keys[i]);
    }
}
