// A program as CUDA's users keep one: 200 lines of kernels and host code. The cold start runs
// `convolve`, whose twin is bench/twins/convolution.c.
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <vector>

// Ends the program if a call fails.
#define CHECK(call)                                                                                \
    do {                                                                                           \
        const cudaError_t status = (call);                                                         \
        if (status != cudaSuccess) {                                                               \
            std::cerr << #call << ": " << cudaGetErrorString(status) << '\n';                      \
            std::exit(1);                                                                          \
        }                                                                                          \
    } while (0)

namespace images
{
constexpr int TILE = 16, BINS = 256, MOST_RADIUS = 2;

template <class T> struct Plane {
    T *pixels;
    int width, height;

    __device__ T &operator()(int x, int y) const { return pixels[y * width + x]; }
    __device__ bool holds(int x, int y) const { return x < width && y < height; }
    __device__ T nearest(int x, int y) const
    {
        return (*this)(min(max(x, 0), width - 1), min(max(y, 0), height - 1));
    }
};

struct Taps {
    float weights[(2 * MOST_RADIUS + 1) * (2 * MOST_RADIUS + 1)];
};

__device__ int2 position()
{
    return make_int2(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y);
}

template <class T> __device__ T sum_of_warp(T value)
{
    for (int distance = warpSize / 2; distance > 0; distance /= 2)
        value += __shfl_down_sync(0xffffffff, value, distance);
    return value;
}

// Where the window would leave the image, the result is 0.
__global__ void convolve(const float *src, float *dst, int width, int height, int radius, Taps taps)
{
    constexpr int SIDE = TILE + 2 * MOST_RADIUS;
    __shared__ float tile[SIDE][SIDE];
    const Plane<const float> from{src, width, height};
    const Plane<float> to{dst, width, height};
    const int2 at = position();
    const int span = 2 * radius + 1;

    for (int y = threadIdx.y; y < SIDE; y += TILE)
        for (int x = threadIdx.x; x < SIDE; x += TILE)
            tile[y][x] = from.nearest(blockIdx.x * TILE + x, blockIdx.y * TILE + y);
    __syncthreads();

    float sum = 0;
    for (int j = 0; j < span; j++)
        for (int i = 0; i < span; i++)
            sum += tile[threadIdx.y + j][threadIdx.x + i] * taps.weights[j * span + i];
    if (to.holds(at.x, at.y))
        to(at.x, at.y) = to.holds(at.x + span - 1, at.y + span - 1) ? sum : 0;
}

__global__ void to_grey(const uchar4 *colours, Plane<float> grey)
{
    const int2 at = position();
    if (!grey.holds(at.x, at.y))
        return;
    const uchar4 colour = colours[at.y * grey.width + at.x];
    grey(at.x, at.y) = (0.299f * colour.x + 0.587f * colour.y + 0.114f * colour.z) / 255;
}

__global__ void edges(Plane<const float> from, Plane<float> to)
{
    const int2 at = position();
    float across = 0, down = 0;
    for (int k = -1; k <= 1; k++) {
        const float weight = k == 0 ? 2 : 1;
        across += weight * (from.nearest(at.x + 1, at.y + k) - from.nearest(at.x - 1, at.y + k));
        down += weight * (from.nearest(at.x + k, at.y + 1) - from.nearest(at.x + k, at.y - 1));
    }
    if (to.holds(at.x, at.y))
        to(at.x, at.y) = hypotf(across, down);
}

__global__ void transpose(Plane<const float> from, Plane<float> to)
{
    __shared__ float tile[TILE][TILE + 1];
    const int2 at = position();
    tile[threadIdx.y][threadIdx.x] = from.nearest(at.x, at.y);
    __syncthreads();
    const int x = blockIdx.y * TILE + threadIdx.x, y = blockIdx.x * TILE + threadIdx.y;
    if (to.holds(x, y))
        to(x, y) = tile[threadIdx.x][threadIdx.y];
}

__global__ void histogram(const float *pixels, int count, unsigned *bins)
{
    __shared__ unsigned own[BINS];
    for (int i = threadIdx.x; i < BINS; i += blockDim.x)
        own[i] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        atomicAdd(&own[int(__saturatef(pixels[i]) * (BINS - 1))], 1);
    __syncthreads();
    for (int i = threadIdx.x; i < BINS; i += blockDim.x)
        atomicAdd(&bins[i], own[i]);
}

template <class T> __global__ void total(const T *values, int count, T *result)
{
    T own = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        own += values[i];
    own = sum_of_warp(own);
    if (threadIdx.x % warpSize == 0)
        atomicAdd(result, own);
}
} // namespace images

template <class T> class Buffer
{
  public:
    explicit Buffer(size_t count) : count_(count)
    {
        CHECK(cudaMalloc(&data_, count * sizeof(T)));
        CHECK(cudaMemset(data_, 0, count * sizeof(T)));
    }
    Buffer(const Buffer &) = delete;
    ~Buffer() { cudaFree(data_); }

    T *data() const { return data_; }

    void write(const std::vector<T> &values)
    {
        CHECK(cudaMemcpy(data_, values.data(), count_ * sizeof(T), cudaMemcpyHostToDevice));
    }

    std::vector<T> read() const
    {
        std::vector<T> values(count_);
        CHECK(cudaMemcpy(values.data(), data_, count_ * sizeof(T), cudaMemcpyDeviceToHost));
        return values;
    }

  private:
    T *data_ = nullptr;
    size_t count_;
};

static std::vector<uchar4> make_picture(int side)
{
    std::vector<uchar4> picture;
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            picture.push_back(make_uchar4(x ^ y, x + y, x * y, 255));
    return picture;
}

int main(int argc, char **argv)
{
    using namespace images;
    const int side = argc > 1 ? std::atoi(argv[1]) : 1024, count = side * side;
    const dim3 block(TILE, TILE), grid((side + TILE - 1) / TILE, (side + TILE - 1) / TILE);

    Buffer<uchar4> colours(count);
    Buffer<float> first(count), second(count), brightness(1);
    Buffer<unsigned> bins(BINS);
    colours.write(make_picture(side));

    Taps box;
    for (float &weight : box.weights)
        weight = 1.0f / 25;

    const Plane<float> a{first.data(), side, side}, b{second.data(), side, side};
    to_grey<<<grid, block>>>(colours.data(), a);
    convolve<<<grid, block>>>(a.pixels, b.pixels, side, side, MOST_RADIUS, box);
    edges<<<grid, block>>>({b.pixels, side, side}, a);
    transpose<<<grid, block>>>({a.pixels, side, side}, b);
    histogram<<<64, 256>>>(b.pixels, count, bins.data());
    total<<<64, 256>>>(b.pixels, count, brightness.data());
    CHECK(cudaGetLastError());

    std::printf("mean edge: %g\n", brightness.read()[0] / count);
    for (unsigned bin : bins.read())
        std::printf("%u ", bin);
    std::printf("\n");
    return 0;
}
