/* The benchmark's kernels that are not in Kiln's library. */
#include <kiln/kernel.h>

KILN_KERNEL(nothing, KILN_IN(float, x), KILN_IN(float, y), KILN_VAL(int64_t, n))
{
    (void)x, (void)y, (void)n;
}

KILN_KERNEL(scale, KILN_IN(float, x), KILN_OUT(float, y), KILN_VAL(int64_t, n))
{
    KILN_FOR(i, n) {
        y[i] = 2 * x[i];
    }
}

enum { TILE = 64, DEPTH = 16, PATCH = 4, PATCHES = TILE / PATCH };

KILN_PARAMS(KILN_SCALAR(int32_t, side, 4096))

struct patch {
    float sums[PATCH][PATCH];
};

static void add_products(struct patch *patch, const float *column, const float *row)
{
    for (int i = 0; i < PATCH; i++)
        for (int j = 0; j < PATCH; j++)
            patch->sums[i][j] = fmaf(column[i], row[j], patch->sums[i][j]);
}

/* c = a b, for a side that is a multiple of TILE. Each iteration of the thread loops keeps a patch
 * of a tile. */
KILN_KERNEL(multiply, KILN_IN(float, a), KILN_IN(float, b), KILN_OUT(float, c))
{
    KILN_SHARED float left[DEPTH][TILE + PATCH], right[DEPTH][TILE];
    KILN_PRIVATE(struct patch, patch, PATCHES * PATCHES);
    const int32_t side = KILN_PARAM(side), tiles = side / TILE;
    KILN_FOR_BLOCKS(tile, tiles * tiles) {
        const int64_t top = tile / tiles * TILE, start = tile % tiles * TILE;
        KILN_FOR_THREADS(p, PATCHES * PATCHES) {
            const struct patch zero = {{{0}}};
            KILN_AT(patch, p) = zero;
        }
        for (int32_t at = 0; at < side; at += DEPTH) {
            KILN_FOR_THREADS_2D(y, TILE, k, DEPTH) {
                left[k][y] = a[(top + y) * side + at + k];
            }
            KILN_FOR_THREADS_2D(k, DEPTH, x, TILE) {
                right[k][x] = b[(at + k) * side + start + x];
            }
            kiln_barrier();
            KILN_FOR_THREADS_2D(y, PATCHES, x, PATCHES) {
                for (int k = 0; k < DEPTH; k++)
                    add_products(&KILN_AT(patch, y * PATCHES + x), &left[k][y * PATCH],
                                 &right[k][x * PATCH]);
            }
            kiln_barrier();
        }
        KILN_FOR_THREADS_2D(y, PATCHES, x, PATCHES) {
            for (int i = 0; i < PATCH; i++)
                for (int j = 0; j < PATCH; j++)
                    c[(top + y * PATCH + i) * side + start + x * PATCH + j] =
                        KILN_AT(patch, y * PATCHES + x).sums[i][j];
        }
    }
}
