/* What C leaves open, and C that a GPU's compiler does not read by itself. */
#include "verdict.h"

#include <assert.h>
#include <kiln/kernel.h>
#include <stdlib.h>

typedef struct {
    float x, y, z;
} vec3;

static int take(int *counter)
{
    return (*counter)++;
}

static vec3 pair_up(int first, int second)
{
    return (vec3){.y = (float)second, .x = (float)first};
}

static int overwrite(int *whole, float *real)
{
    *whole = 1;
    *real = 0;
    return *whole;
}

static bool is_small(int n)
{
    switch (n) {
    case -1 ... 5:
        return true;
    default:
        return false;
    }
}

KILN_KERNEL(meanings, KILN_INOUT(struct verdict, verdict), KILN_VAL(int, one))
{
    static const int squares[] = {[2] = 4, [1] = 1};
    const int zero = one - 1;
    const float half = 0.5f * (float)one;
    int counter = one;
    const vec3 order = pair_up(take(&counter), take(&counter));
    const void *new = &order;
    const vec3 *same = new;
    EXPECT(same->x == 1 && same->y == 2 && same->z == 0 && squares[one + 1] == 4);
    EXPECT(!signbit((float)(int)-half) && !signbit(0 - fabsf((float)zero)));
    const float minus_zero = -(float)zero;
    EXPECT((float)(unsigned)one / -0.0f < -1.5f && signbit(minus_zero < 0 ? 0.0 : minus_zero));
    EXPECT(signbit(-fmaf(4 * half, 3, -6)));
    EXPECT((uint32_t)(-14 * half) == 0 && (uint8_t)(600 * half) == 255);
    EXPECT((int)(half * 1e30f) == INT_MAX && (int64_t)(half * NAN) == 0);
    EXPECT(7 / zero == 0 && 7 % zero == 7 && INT_MIN / -one == INT_MIN);
    EXPECT(1 << 33 * one == 2 && INT_MAX + one < 0 && abs(-one) == 1);
    struct __attribute__((packed)) {
        char tag;
        int value;
    } tight = {1, one};
    int cells[2] = {0};
    EXPECT(sizeof tight == 5 && tight.value == 1 && is_small(one) && !is_small(6 * one));
    EXPECT(overwrite(&cells[one], (float *)&cells[zero + one * one]) == 0);
    EXPECT(_Generic(half, float : 1, default : 0));
}

KILN_KERNEL(twice, KILN_IN(int64_t, from), KILN_OUT(int64_t, to), KILN_VAL(int, n))
{
    KILN_FOR(i, n) {
        assert(n < 100);
        to[i] = from[i] + 1;
        to[i] = from[i] + 1;
    }
}
