#include "common.h"

#define TILE 16

KERNEL(TILE, TILE) tiled_matmul(IN(float, a), IN(float, b), OUT(float, c), int n, int k)
{
    local float tile_a[TILE][TILE];
    local float tile_b[TILE][TILE];
    int tx = get_local_id(0), ty = get_local_id(1), block = get_group_id(0);
    int row = block / (n / TILE) * TILE + ty;
    int column = block % (n / TILE) * TILE + tx;
    float sum = 0;
    for (int start = 0; start < k; start += TILE) {
        tile_a[ty][tx] = a[row * k + start + tx];
        tile_b[ty][tx] = b[(start + ty) * n + column];
        BARRIER();
        for (int j = 0; j < TILE; j++)
            sum += tile_a[ty][j] * tile_b[j][tx];
        BARRIER();
    }
    c[row * n + column] = sum;
}
