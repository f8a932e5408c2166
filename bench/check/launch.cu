/* launch CUBIN KERNEL BUG: one launch of a kernel of tests/check/kernels, with no part of Kiln. */
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

int main(int count, char **words)
{
    cudaLibrary_t library;
    cudaKernel_t kernel;
    if (count != 4 ||
        cudaLibraryLoadFromFile(&library, words[1], 0, 0, 0, 0, 0, 0) != cudaSuccess ||
        cudaLibraryGetKernel(&kernel, library, words[2]) != cudaSuccess)
        return puts("cannot load the kernel"), 2;

    int values[256], *buffers[3], bug = atoi(words[3]);
    for (int i = 0; i < 256; i++)
        values[i] = i;
    for (int i = 0; i < 3; i++) {
        cudaMalloc(&buffers[i], sizeof values);
        if (i < 2)
            cudaMemcpy(buffers[i], values, sizeof values, cudaMemcpyHostToDevice);
    }
    void *arguments[] = {&buffers[0], &buffers[1], &buffers[2], &bug};
    if (cudaLaunchKernel((const void *)kernel, 4, 64, arguments, 256, 0) != cudaSuccess)
        return puts("cannot launch the kernel"), 2;
    cudaDeviceSynchronize();
}
