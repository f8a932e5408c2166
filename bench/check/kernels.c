/* Each has a twin in kernels.cl that makes the same accesses. */
#include <kiln/kernel.h>

enum { SPAN = 5, TILE = 16, BINS = 256 };

KILN_KERNEL(convolution, KILN_IN(float, in), KILN_OUT(float, out), KILN_VAL(int, n))
{
    KILN_FOR_BLOCKS(y, n - SPAN + 1) {
        KILN_FOR_THREADS(x, n - SPAN + 1) {
            float sum = 0;
            for (int j = 0; j < SPAN; j++)
                for (int i = 0; i < SPAN; i++)
                    sum += in[(y + j) * n + x + i] * (float)(j + i);
            out[y * n + x] = sum;
        }
    }
}

/* The square of a matrix, through tiles in shared memory. */
KILN_KERNEL(matmul, KILN_IN(float, in), KILN_OUT(float, out), KILN_VAL(int, n))
{
    KILN_SHARED float left[TILE][TILE], right[TILE][TILE];
    KILN_PRIVATE(float, sums, (TILE * TILE));
    KILN_FOR_BLOCKS(tile, n / TILE * (n / TILE)) {
        const int64_t row = tile / (n / TILE) * TILE, column = tile % (n / TILE) * TILE;
        KILN_FOR_THREADS(i, (TILE * TILE)) {
            KILN_AT(sums, i) = 0;
        }
        for (int64_t start = 0; start < n; start += TILE) {
            KILN_FOR_THREADS_2D(y, TILE, x, TILE) {
                left[y][x] = in[(row + y) * n + start + x];
                right[y][x] = in[(start + y) * n + column + x];
            }
            kiln_barrier();
            KILN_FOR_THREADS_2D(y, TILE, x, TILE) {
                float sum = KILN_AT(sums, y * TILE + x);
                for (int k = 0; k < TILE; k++)
                    sum += left[y][k] * right[k][x];
                KILN_AT(sums, y * TILE + x) = sum;
            }
            kiln_barrier();
        }
        KILN_FOR_THREADS_2D(y, TILE, x, TILE) {
            out[(row + y) * n + column + x] = KILN_AT(sums, y * TILE + x);
        }
    }
}

KILN_KERNEL(transpose, KILN_IN(float, in), KILN_OUT(float, out), KILN_VAL(int, n))
{
    KILN_FOR_BLOCKS(y, n) {
        KILN_FOR_THREADS(x, n) {
            out[x * n + y] = in[y * n + x];
        }
    }
}

KILN_KERNEL(histogram, KILN_IN(float, in), KILN_INOUT(int32_t, out), KILN_VAL(int, n))
{
    KILN_FOR(i, (int64_t)n * n) {
        kiln_atomic_add(&out[(int)in[i] % BINS], 1);
    }
}
