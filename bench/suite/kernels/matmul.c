/* The product of an m by k and a k by n matrix, one thread for each element. */
#include <kiln/kernel.h>

KILN_KERNEL(matmul, KILN_IN(float, a), KILN_IN(float, b), KILN_OUT(float, c), KILN_VAL(int, m),
            KILN_VAL(int, n), KILN_VAL(int, k))
{
    KILN_FOR_2D(row, m, column, n) {
        float sum = 0;
        for (int j = 0; j < k; j++)
            sum += a[row * k + j] * b[j * n + column];
        c[row * n + column] = sum;
    }
}
