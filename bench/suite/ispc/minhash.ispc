static inline uint64 mix(uint64 x)
{
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ull;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebull;
    return x ^ (x >> 31);
}

export void minhash(uniform const uint64 keys[], uniform uint64 least[], uniform int n)
{
    foreach (i = 0 ... n) {
        uint64 best = 0xffffffffffffffffull;
        for (uniform int k = 0; k < HASHES; k++) {
            uint64 hash = mix(keys[i] + k * 0x9e3779b97f4a7c15ull);
            if (hash < best)
                best = hash;
        }
        least[i] = best;
    }
}
