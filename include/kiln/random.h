/* Random numbers for kernels, in Kiln's dialect and in CUDA; and the same numbers for the host.
 *
 * The generator is Philox4x32-10, of Salmon, Moraes, Dror and Shaw ("Parallel random numbers: as
 * easy as 1, 2, 3", SC11). A seed has 2^64 sequences of 2^64 words, and any place in them is
 * reached at once. Give each item of work a sequence of its own, and its draws depend on neither
 * the grid, the tier nor the device:
 *
 *     KILN_FOR(i, n) {
 *         kiln_random random = kiln_random_start(seed, i, 0);
 *         x[i] = kiln_random_normalf(&random);
 *     }
 *
 * Only math=fast may change the last bits of a normal draw. It is not for secrets. */
#ifndef KILN_RANDOM_H
#define KILN_RANDOM_H

#ifndef KILN_UNIT_ /* a run-time build has them already */
#include <math.h>
#include <stdint.h>
#endif

#if defined(__CUDACC__) && !defined(KILN_UNIT_)
#define KILN_RANDOM_ static __host__ __device__ inline
#else
#define KILN_RANDOM_ static inline
#endif

typedef struct {
    uint32_t a, b, c, d;
} kiln_words;

/* A place in a sequence. It may be copied, and kept in memory between launches. */
typedef struct {
    uint64_t seed, sequence, offset; /* the last counts the words that are behind it */
    kiln_words ahead;                /* what is left of the last four words, from `a` on */
    double spare;                    /* the second of two normal draws */
    float sparef;
    uint16_t has_spare, has_sparef;
} kiln_random;

/* ---- Bits ---- */

/* The generator itself, which for each key permutes the counters. The key's low half is its first
 * word. */
KILN_RANDOM_ kiln_words kiln_philox(kiln_words counter, uint64_t key)
{
    uint32_t a = counter.a, b = counter.b, c = counter.c, d = counter.d;
    uint32_t key_low = (uint32_t)key, key_high = (uint32_t)(key >> 32);
    for (int round = 0; round < 10; round++) {
        const uint64_t first = (uint64_t)a * 0xd2511f53U, second = (uint64_t)c * 0xcd9e8d57U;
        a = (uint32_t)(second >> 32) ^ b ^ key_low;
        b = (uint32_t)second;
        c = (uint32_t)(first >> 32) ^ d ^ key_high;
        d = (uint32_t)first;
        key_low += 0x9e3779b9U;
        key_high += 0xbb67ae85U;
    }
    const kiln_words made = {a, b, c, d};
    return made;
}

/* Word k of a sequence is word k % 4 of kiln_philox({k / 4, sequence}, seed), low halves first. So
 * the words are those of cuRAND's Philox for the same seed, subsequence and offset. */
KILN_RANDOM_ uint32_t kiln_random_bits(kiln_random *random)
{
    if (random->offset % 4 == 0) {
        const kiln_words counter = {(uint32_t)(random->offset >> 2),
                                    (uint32_t)(random->offset >> 34), (uint32_t)random->sequence,
                                    (uint32_t)(random->sequence >> 32)};
        random->ahead = kiln_philox(counter, random->seed);
    }
    const uint32_t word = random->ahead.a;
    random->ahead.a = random->ahead.b;
    random->ahead.b = random->ahead.c;
    random->ahead.c = random->ahead.d;
    random->offset++;
    return word;
}

/* The place that has `offset` words of the sequence behind it. */
KILN_RANDOM_ kiln_random kiln_random_start(uint64_t seed, uint64_t sequence, uint64_t offset)
{
    kiln_random random = {seed, sequence, offset - offset % 4, {0, 0, 0, 0}, 0, 0, 0, 0};
    while (random.offset != offset)
        kiln_random_bits(&random);
    return random;
}

/* Takes two words, the low half first. */
KILN_RANDOM_ uint64_t kiln_random_bits64(kiln_random *random)
{
    const uint64_t low = kiln_random_bits(random);
    return (uint64_t)kiln_random_bits(random) << 32 | low;
}

/* ---- Uniform draws ---- */

/* From 0 to count - 1; each is as likely as the next to one part in 2^32. Takes two words. */
KILN_RANDOM_ uint32_t kiln_random_below(kiln_random *random, uint32_t count)
{
    const uint64_t low = (uint64_t)kiln_random_bits(random) * count;
    return (uint32_t)(((uint64_t)kiln_random_bits(random) * count + (low >> 32)) >> 32);
}

/* An odd multiple of 2^-24 between 0 and 1, so never either of those. Takes one word. */
KILN_RANDOM_ float kiln_random_uniformf(kiln_random *random)
{
    return (float)(int32_t)(kiln_random_bits(random) >> 8 | 1) * (1.0f / 16777216);
}

/* An odd multiple of 2^-53 between 0 and 1. Takes two words. */
KILN_RANDOM_ double kiln_random_uniform(kiln_random *random)
{
    return (double)(int64_t)(kiln_random_bits64(random) >> 11 | 1) * (1.0 / 9007199254740992);
}

/* ---- Normal draws ----
 *
 * Box and Muller's method makes two: the coordinates of a point at a uniform angle, and at the
 * distance sqrt(-2 log u) for a uniform u. The series below stand in for log, sin and cos, since a
 * host, and a source that goes to a compiler as it was written, have their platform's. */

/* With u = 2^k m, log u is k log 2 + 2 atanh((m - 1) / (m + 1)), and m is near 1. */
KILN_RANDOM_ float kiln_radiusf_(uint32_t bits)
{
    const uint32_t root_half = 0x3f3504f3;
    union {
        float real;
        uint32_t word;
    } m = {fmaf((float)bits, 1 / 4294967296.0f, 0.5f / 4294967296.0f)};
    const int32_t k = (int32_t)(m.word - root_half) >> 23;
    m.word -= (uint32_t)k << 23;
    const float s = (1 - m.real) / (1 + m.real), ss = s * s;
    float sum = fmaf(ss, 4.0f / 9, 4.0f / 7);
    sum = fmaf(ss, fmaf(ss, fmaf(ss, sum, 4.0f / 5), 4.0f / 3), 4);
    return sqrtf(fmaf((float)-k, 1.38629436f, s * sum));
}

KILN_RANDOM_ double kiln_radius_(uint64_t bits)
{
    const uint64_t root_half = 0x3fe6a09e667f3bcd;
    union {
        double real;
        uint64_t word;
    } m = {fma((double)bits, 1 / 18446744073709551616.0, 0.5 / 18446744073709551616.0)};
    const int32_t k = (int32_t)((m.word - root_half) >> 32) >> 20;
    m.word -= (uint64_t)k << 52;
    const double s = (1 - m.real) / (1 + m.real), ss = s * s;
    double sum = fma(ss, fma(ss, fma(ss, 4.0 / 19, 4.0 / 17), 4.0 / 15), 4.0 / 13);
    sum = fma(ss, fma(ss, fma(ss, sum, 4.0 / 11), 4.0 / 9), 4.0 / 7);
    sum = fma(ss, fma(ss, fma(ss, sum, 4.0 / 5), 4.0 / 3), 4.0);
    return sqrt(fma((double)-k, 1.3862943611198906, s * sum));
}

/* With a mean of 0 and a variance of 1, and within 6.77 of 0. Each other call takes two words: one
 * for the distance, and one whose top two bits choose a quarter of the circle, and the rest an
 * angle from its middle. */
KILN_RANDOM_ float kiln_random_normalf(kiln_random *random)
{
    random->has_sparef = !random->has_sparef;
    if (!random->has_sparef)
        return random->sparef;
    const float size = kiln_radiusf_(kiln_random_bits(random));
    const uint32_t turn = kiln_random_bits(random);
    const float x = (float)(int32_t)(turn << 2 | 2) * (0.785398163f / 2147483648.0f), xx = x * x;
    float odd = fmaf(xx, 1.0f / 362880, -1.0f / 5040), even = fmaf(xx, 1.0f / 40320, -1.0f / 720);
    odd = fmaf(xx, fmaf(xx, odd, 1.0f / 120), -1.0f / 6);
    even = fmaf(xx, fmaf(xx, even, 1.0f / 24), -0.5f);
    const float sine = fmaf(x * xx, odd, x), cosine = fmaf(xx, even, 1);
    const float radius = turn >> 31 ? -size : size;
    random->sparef = radius * (turn >> 30 & 1 ? cosine : sine);
    return radius * (turn >> 30 & 1 ? sine : cosine);
}

/* The same within 9.5 of 0. Each other call takes four words. */
KILN_RANDOM_ double kiln_random_normal(kiln_random *random)
{
    random->has_spare = !random->has_spare;
    if (!random->has_spare)
        return random->spare;
    const double size = kiln_radius_(kiln_random_bits64(random));
    const uint64_t turn = kiln_random_bits64(random);
    const double x =
        (double)(int64_t)(turn << 2 | 2) * (0.7853981633974483 / 9223372036854775808.0);
    const double xx = x * x;
    double odd = fma(xx, fma(xx, -1.0 / 1307674368000, 1.0 / 6227020800), -1.0 / 39916800);
    odd = fma(xx, fma(xx, fma(xx, fma(xx, odd, 1.0 / 362880), -1.0 / 5040), 1.0 / 120), -1.0 / 6);
    double even = fma(xx, fma(xx, 1.0 / 20922789888000, -1.0 / 87178291200), 1.0 / 479001600);
    even = fma(xx, fma(xx, fma(xx, even, -1.0 / 3628800), 1.0 / 40320), -1.0 / 720);
    even = fma(xx, fma(xx, even, 1.0 / 24), -0.5);
    const double sine = fma(x * xx, odd, x), cosine = fma(xx, even, 1.0);
    const double radius = turn >> 63 ? -size : size;
    random->spare = radius * (turn >> 62 & 1 ? cosine : sine);
    return radius * (turn >> 62 & 1 ? sine : cosine);
}

#endif
