// The assignment step of k-means: each point's nearest centre. A thread has EACH points, and with
// STAGED its block reads the centres from shared memory.
#define AXES 8
#define CENTRES 512

constexpr int unroll = UNROLL;

extern "C" __global__ void __launch_bounds__(block_size_x)
    nearest(int *labels, const float *points, const float *all_centres, int n)
{
#if STAGED
    __shared__ float centres[CENTRES * AXES];
    for (int i = threadIdx.x; i < CENTRES * AXES; i += block_size_x)
        centres[i] = all_centres[i];
    __syncthreads();
#else
    const float *centres = all_centres;
#endif
    const int first = blockIdx.x * block_size_x * EACH + threadIdx.x;
    float own[EACH][AXES], least[EACH];
    int label[EACH] = {};
#pragma unroll
    for (int p = 0; p < EACH; p++) {
        least[p] = 1e30F;
#pragma unroll
        for (int axis = 0; axis < AXES; axis++)
            own[p][axis] = points[axis * n + min(first + p * block_size_x, n - 1)];
    }
#pragma unroll unroll
    for (int centre = 0; centre < CENTRES; centre++) {
#pragma unroll
        for (int p = 0; p < EACH; p++) {
            float square = 0;
#pragma unroll
            for (int axis = 0; axis < AXES; axis++) {
                const float gap = own[p][axis] - centres[centre * AXES + axis];
                square = fmaf(gap, gap, square);
            }
            label[p] = square < least[p] ? centre : label[p];
            least[p] = fminf(square, least[p]);
        }
    }
#pragma unroll
    for (int p = 0; p < EACH; p++)
        if (first + p * block_size_x < n)
            labels[first + p * block_size_x] = label[p];
}
