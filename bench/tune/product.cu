// The product of two square matrices. A block stages strips of both in shared memory, and each of
// its threads keeps TILE_Y by TILE_X sums in registers.
#define COLUMNS (block_size_x * TILE_X)
#define ROWS (block_size_y * TILE_Y)
#define THREADS (block_size_x * block_size_y)

extern "C" __global__ void __launch_bounds__(THREADS)
    product(float *c, const float *a, const float *b, int n)
{
    __shared__ float strip_a[DEPTH][ROWS + 1], strip_b[DEPTH][COLUMNS];
    const int thread = threadIdx.y * block_size_x + threadIdx.x;
    const int top = blockIdx.y * ROWS, left = blockIdx.x * COLUMNS;
    float sums[TILE_Y][TILE_X] = {};
    for (int start = 0; start < n; start += DEPTH) {
        for (int i = thread; i < ROWS * DEPTH; i += THREADS)
            strip_a[i % DEPTH][i / DEPTH] = a[(top + i / DEPTH) * n + start + i % DEPTH];
        for (int i = thread; i < DEPTH * COLUMNS; i += THREADS)
            strip_b[i / COLUMNS][i % COLUMNS] = b[(start + i / COLUMNS) * n + left + i % COLUMNS];
        __syncthreads();
#pragma unroll 4
        for (int k = 0; k < DEPTH; k++)
#pragma unroll
            for (int y = 0; y < TILE_Y; y++)
#pragma unroll
                for (int x = 0; x < TILE_X; x++)
                    sums[y][x] = fmaf(strip_a[k][threadIdx.y * TILE_Y + y],
                                      strip_b[k][x * block_size_x + threadIdx.x], sums[y][x]);
        __syncthreads();
    }
#pragma unroll
    for (int y = 0; y < TILE_Y; y++)
#pragma unroll
        for (int x = 0; x < TILE_X; x++)
            c[(top + threadIdx.y * TILE_Y + y) * n + left + x * block_size_x + threadIdx.x] =
                sums[y][x];
}
