/* A transpose in tiles of 32 by 32, by blocks of 32 by 8. The sizes are multiples of 32. */
#include <kiln/kernel.h>

#define TILE 32
#define ROWS 8

KILN_KERNEL(transpose, KILN_IN(float, in), KILN_OUT(float, out), KILN_VAL(int, height),
            KILN_VAL(int, width))
{
    KILN_SHARED float tile[TILE][TILE + 1];
    int tx = kiln_thread_id() % TILE, ty = kiln_thread_id() / TILE;
    int left = kiln_block_id() % (width / TILE) * TILE;
    int top = kiln_block_id() / (width / TILE) * TILE;
    for (int j = 0; j < TILE; j += ROWS)
        tile[ty + j][tx] = in[(top + ty + j) * width + left + tx];
    kiln_barrier();
    for (int j = 0; j < TILE; j += ROWS)
        out[(left + ty + j) * height + top + tx] = tile[tx][ty + j];
}
