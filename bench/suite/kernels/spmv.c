/* A sparse matrix in CSR form times a vector. */
#include <kiln/kernel.h>

KILN_KERNEL(spmv, KILN_IN(int, starts), KILN_IN(int, columns), KILN_IN(float, values),
            KILN_IN(float, x), KILN_OUT(float, y), KILN_VAL(int, rows))
{
    KILN_FOR(row, rows) {
        float sum = 0;
        for (int j = starts[row]; j < starts[row + 1]; j++)
            sum += values[j] * x[columns[j]];
        y[row] = sum;
    }
}
