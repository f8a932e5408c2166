// kiln run examples/sum.cu 'sum<int>' x=iota:1000 total=0 n=1000 --grid 4 --block 64 --print total
template <class T> __global__ void sum(const T *x, T *total, int n)
{
    T own = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        own += x[i];
    for (int distance = warpSize / 2; distance > 0; distance /= 2)
        own += __shfl_down_sync(0xffffffff, own, distance);
    if (threadIdx.x % warpSize == 0)
        atomicAdd(total, own);
}
