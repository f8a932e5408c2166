/* A matrix product in tiles of 16 by 16, one for each block. The sizes are multiples of 16. */
#include <kiln/kernel.h>

#define TILE 16

KILN_KERNEL(tiled_matmul, KILN_IN(float, a), KILN_IN(float, b), KILN_OUT(float, c),
            KILN_VAL(int, n), KILN_VAL(int, k))
{
    KILN_SHARED float tile_a[TILE][TILE];
    KILN_SHARED float tile_b[TILE][TILE];
    int tx = kiln_thread_id() % TILE, ty = kiln_thread_id() / TILE;
    int row = kiln_block_id() / (n / TILE) * TILE + ty;
    int column = kiln_block_id() % (n / TILE) * TILE + tx;
    float sum = 0;
    for (int start = 0; start < k; start += TILE) {
        tile_a[ty][tx] = a[row * k + start + tx];
        tile_b[ty][tx] = b[(start + ty) * n + column];
        kiln_barrier();
        for (int j = 0; j < TILE; j++)
            sum += tile_a[ty][j] * tile_b[j][tx];
        kiln_barrier();
    }
    c[row * n + column] = sum;
}
