// A 7 by 7 convolution of an image that has a border. A block stages its patch in shared memory,
// and each of its threads makes TILE_Y by TILE_X pixels.
#define SPAN 7
#define COLUMNS (block_size_x * TILE_X)
#define ROWS (block_size_y * TILE_Y)

extern "C" __global__ void __launch_bounds__(block_size_x *block_size_y)
    convolve(float *out, const float *image, const float *taps, int n)
{
    __shared__ float patch[ROWS + SPAN - 1][COLUMNS + SPAN - 1];
    const int top = blockIdx.y * ROWS, left = blockIdx.x * COLUMNS;
    for (int y = threadIdx.y; y < ROWS + SPAN - 1; y += block_size_y)
        for (int x = threadIdx.x; x < COLUMNS + SPAN - 1; x += block_size_x)
            patch[y][x] = image[(top + y) * (n + SPAN - 1) + left + x];
    __syncthreads();
    float sums[TILE_Y][TILE_X] = {};
#pragma unroll 1
    for (int j = 0; j < SPAN; j++)
#pragma unroll
        for (int i = 0; i < SPAN; i++)
#pragma unroll
            for (int y = 0; y < TILE_Y; y++)
#pragma unroll
                for (int x = 0; x < TILE_X; x++)
                    sums[y][x] = fmaf(
                        patch[threadIdx.y * TILE_Y + y + i][x * block_size_x + threadIdx.x + j],
                        taps[i * SPAN + j], sums[y][x]);
#pragma unroll
    for (int y = 0; y < TILE_Y; y++)
#pragma unroll
        for (int x = 0; x < TILE_X; x++)
            out[(top + threadIdx.y * TILE_Y + y) * n + left + x * block_size_x + threadIdx.x] =
                sums[y][x];
}
