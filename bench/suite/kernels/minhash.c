/* A MinHash-style sketch: the least of several 64-bit hashes of each key. */
#include <kiln/kernel.h>

KILN_PARAMS(KILN_SCALAR(int, hashes, 4))

static uint64_t mix(uint64_t x)
{
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ull;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebull;
    return x ^ (x >> 31);
}

KILN_KERNEL(minhash, KILN_IN(uint64_t, keys), KILN_OUT(uint64_t, least), KILN_VAL(int, n))
{
    KILN_FOR(i, n) {
        uint64_t best = UINT64_MAX;
        for (int k = 0; k < KILN_PARAM(hashes); k++) {
            uint64_t hash = mix(keys[i] + k * 0x9e3779b97f4a7c15ull);
            if (hash < best)
                best = hash;
        }
        least[i] = best;
    }
}
