#include "common.h"

#define TILE 32
#define ROWS 8

KERNEL(TILE, ROWS) transpose(IN(float, in), OUT(float, out), int height, int width)
{
    local float tile[TILE][TILE + 1];
    int tx = get_local_id(0), ty = get_local_id(1), block = get_group_id(0);
    int left = block % (width / TILE) * TILE;
    int top = block / (width / TILE) * TILE;
    for (int j = 0; j < TILE; j += ROWS)
        tile[ty + j][tx] = in[(top + ty + j) * width + left + tx];
    BARRIER();
    for (int j = 0; j < TILE; j += ROWS)
        out[(left + ty + j) * height + top + tx] = tile[tx][ty + j];
}
