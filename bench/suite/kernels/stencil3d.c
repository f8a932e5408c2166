/* One step of diffusion on a 3-D grid, with seven points. The faces keep their values. */
#include <kiln/kernel.h>

KILN_KERNEL(stencil3d, KILN_IN(float, in), KILN_OUT(float, out), KILN_VAL(int, nz),
            KILN_VAL(int, ny), KILN_VAL(int, nx))
{
    KILN_FOR_3D(z, nz, y, ny, x, nx) {
        int i = (z * ny + y) * nx + x;
        if (x == 0 || x == nx - 1 || y == 0 || y == ny - 1 || z == 0 || z == nz - 1)
            out[i] = in[i];
        else
            out[i] = 0.4f * in[i] + 0.1f * (in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] +
                                            in[i - nx * ny] + in[i + nx * ny]);
    }
}
