export void stencil3d(uniform const float u[], uniform float out[], uniform int nz, uniform int ny,
                      uniform int nx)
{
    for (uniform int z = 0; z < nz; z++)
        for (uniform int y = 0; y < ny; y++)
            foreach (x = 0 ... nx) {
                int i = (z * ny + y) * nx + x;
                if (x == 0 || x == nx - 1 || y == 0 || y == ny - 1 || z == 0 || z == nz - 1)
                    out[i] = u[i];
                else
                    out[i] = 0.4f * u[i] + 0.1f * (u[i - 1] + u[i + 1] + u[i - nx] + u[i + nx] +
                                                   u[i - nx * ny] + u[i + nx * ny]);
            }
}
