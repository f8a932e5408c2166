/* ISPC warns against dividing varying integers, so this loops over rows and columns. */
export void jacobi(uniform const double u[], uniform const double source[], uniform double next[],
                   uniform int height, uniform int width)
{
    for (uniform int y = 0; y < height; y++)
        foreach (x = 0 ... width) {
            int i = y * width + x;
            if (x > 0 && x < width - 1 && y > 0 && y < height - 1)
                next[i] = 0.25d * (u[i - 1] + u[i + 1] + u[i - width] + u[i + width] - source[i]);
            else
                next[i] = 0;
        }
}
