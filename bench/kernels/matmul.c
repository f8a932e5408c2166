/* The product of two square matrices whose side is a multiple of COLUMNS, a tile to a block. */
#include <kiln/kernel.h>

enum { ROWS = 4, COLUMNS = 32 };

KILN_PARAMS(KILN_SCALAR(int32_t, side, 32))

KILN_KERNEL(matmul, KILN_IN(float, a), KILN_IN(float, b), KILN_OUT(float, c))
{
    const int64_t n = KILN_PARAM(side);
    KILN_PRIVATE(float, sum, (ROWS * COLUMNS));
    KILN_FOR_BLOCKS(tile, n / ROWS * (n / COLUMNS)) {
        const int64_t top = tile % (n / ROWS) * ROWS, left = tile / (n / ROWS) * COLUMNS;
        KILN_FOR_THREADS(i, (ROWS * COLUMNS)) {
            KILN_AT(sum, i) = 0;
        }
        for (int64_t k = 0; k < n; k++) {
            KILN_FOR_THREADS_2D(y, ROWS, x, COLUMNS) {
                KILN_AT(sum, y * COLUMNS + x) += a[(top + y) * n + k] * b[k * n + left + x];
            }
        }
        KILN_FOR_THREADS_2D(y, ROWS, x, COLUMNS) {
            c[(top + y) * n + left + x] = KILN_AT(sum, y * COLUMNS + x);
        }
    }
}
