/* ISPC warns against dividing varying integers, so this loops over rows and columns. */

/* ISPC does not promote 8-bit integers as C does. */
#define AT(offset) ((int)image[i + (offset)])

export void sobel(uniform const uint8 image[], uniform uint8 edges[], uniform int height)
{
    for (uniform int y = 0; y < height; y++)
        foreach (x = 0 ... WIDTH) {
            int i = y * WIDTH + x;
            if (x == 0 || x == WIDTH - 1 || y == 0 || y == height - 1) {
                edges[i] = 0;
                continue;
            }
            int gx = AT(1 - WIDTH) + 2 * AT(1) + AT(WIDTH + 1) - AT(-WIDTH - 1) - 2 * AT(-1) -
                     AT(WIDTH - 1);
            int gy = AT(WIDTH - 1) + 2 * AT(WIDTH) + AT(WIDTH + 1) - AT(-WIDTH - 1) - 2 * AT(-WIDTH) -
                     AT(1 - WIDTH);
            edges[i] = min(abs(gx) + abs(gy), 255);
        }
}
