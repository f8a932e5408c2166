/* A dense matrix times a vector, one thread for each row. */
#include <kiln/kernel.h>

KILN_KERNEL(matvec, KILN_IN(float, a), KILN_IN(float, x), KILN_OUT(float, y), KILN_VAL(int, rows),
            KILN_VAL(int, columns))
{
    KILN_FOR(row, rows) {
        float sum = 0;
        for (int j = 0; j < columns; j++)
            sum += a[row * columns + j] * x[j];
        y[row] = sum;
    }
}
