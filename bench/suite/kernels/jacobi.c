/* One Jacobi step for Poisson's equation, in doubles, with zero on the edges. */
#include <kiln/kernel.h>

KILN_KERNEL(jacobi, KILN_IN(double, u), KILN_IN(double, source), KILN_OUT(double, next),
            KILN_VAL(int, height), KILN_VAL(int, width))
{
    KILN_FOR(i, height * width) {
        int y = i / width, x = i % width;
        if (x > 0 && x < width - 1 && y > 0 && y < height - 1)
            next[i] = 0.25 * (u[i - 1] + u[i + 1] + u[i - width] + u[i + width] - source[i]);
        else
            next[i] = 0;
    }
}
