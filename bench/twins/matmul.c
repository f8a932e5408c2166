/* The product of two WIDTH by WIDTH matrices, in tiles that fit the registers. */
#include "twin.h"

enum { ROWS = 4, COLUMNS = 32 };

static inline void multiply_tile(const struct call *call, int64_t tile, const float *restrict a,
                                 const float *restrict b, float *restrict c)
{
    const int64_t n = WIDTH, top = tile % (n / ROWS) * ROWS, left = tile / (n / ROWS) * COLUMNS;
    float sum[ROWS][COLUMNS] = {{0}};
    for (int64_t k = 0; k < n; k++)
        for (int y = 0; y < ROWS; y++)
            for (int x = 0; x < COLUMNS; x++)
                sum[y][x] += a[(top + y) * n + k] * b[k * n + left + x];
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            c[(top + y) * n + left + x] = sum[y][x];
}

TWIN(static, WIDTH / ROWS * (WIDTH / COLUMNS),
     multiply_tile(call, i, BUFFER(0), BUFFER(1), BUFFER(2)))
