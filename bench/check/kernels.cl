enum { SPAN = 5, TILE = 16, BINS = 256 };

kernel void convolution(global const float *in, global float *out, int n)
{
    const int x = get_global_id(0), y = get_global_id(1);
    if (x > n - SPAN || y > n - SPAN)
        return;
    float sum = 0;
    for (int j = 0; j < SPAN; j++)
        for (int i = 0; i < SPAN; i++)
            sum += in[(y + j) * n + x + i] * (float)(j + i);
    out[y * n + x] = sum;
}

kernel void matmul(global const float *in, global float *out, int n)
{
    local float left[TILE][TILE], right[TILE][TILE];
    const int x = get_local_id(0), y = get_local_id(1);
    const int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        left[y][x] = in[row * n + start + x];
        right[y][x] = in[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += left[y][k] * right[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[row * n + column] = sum;
}

kernel void transpose(global const float *in, global float *out, int n)
{
    const int x = get_global_id(0), y = get_global_id(1);
    out[x * n + y] = in[y * n + x];
}

kernel void histogram(global const float *in, global int *out, int n)
{
    atomic_inc(&out[(int)in[get_global_id(1) * n + get_global_id(0)] % BINS]);
}
