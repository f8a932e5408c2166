/* CUDA's barriers, fences and warp functions. lang/parse/cuda/library.c says how these files are laid
 * out and read. __kiln_gpu is true on a GPU, where __kiln_gpu<type>("name", ...) calls NVRTC's own. */

constexpr int warpSize = 32;

using uint = unsigned;
using ushort = unsigned short;
using ulong = unsigned long;
using u_int = unsigned;
using u_char = unsigned char;
using u_int32_t = unsigned;
using u_int64_t = unsigned long;
using ssize_t = long;
using clock_t = long;
using cudaTextureObject_t = unsigned long long;
using cudaSurfaceObject_t = unsigned long long;
using CUtexObject = unsigned long long;
using CUsurfObject = unsigned long long;

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};

struct cudaExtent { size_t width, height, depth; };
struct cudaPitchedPtr { void *ptr; size_t pitch, xsize, ysize; };

template <class T> struct kiln_same_ { using type = T; };

/* ---- Blocks ---- */

unsigned kiln_rank_() { return __kiln_gpu ? (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x : kiln_thread_id(); }

void __syncthreads() { kiln_barrier(); }
int __syncthreads_count(int holds) { return __kiln_gpu ? __kiln_gpu<int>("::__syncthreads_count", holds) : kiln_block_sum(int(holds != 0)); }
int __syncthreads_or(int holds) { return __kiln_gpu ? __kiln_gpu<int>("::__syncthreads_or", holds) : __syncthreads_count(holds) > 0; }
int __syncthreads_and(int holds) { return __kiln_gpu ? __kiln_gpu<int>("::__syncthreads_and", holds) : __syncthreads_count(!holds) == 0; }

void __threadfence() { kiln_fence(); }
void __threadfence_block() { if constexpr (__kiln_gpu) __kiln_gpu<void>("::__threadfence_block"); else __kiln_exchange(0, __kiln_check ? -5 : -2, 0); }
void __threadfence_system() { if constexpr (__kiln_gpu) __kiln_gpu<void>("::__threadfence_system"); else kiln_fence(); }

void __trap() { __kiln_fail("__trap() was called"); }
void __nanosleep(unsigned nanoseconds) { if constexpr (__kiln_gpu) __kiln_gpu<void>("::__nanosleep", nanoseconds); }
long long clock64() { return __kiln_gpu ? __kiln_gpu<long long>("::clock64") : __kiln_gpu<long long>("kiln_clock_"); }
long clock() { return clock64(); }

template <class T> T __ldg(const T *address) { return *address; }
template <class T> T __ldca(const T *address) { return *address; }
template <class T> T __ldcs(const T *address) { return *address; }
template <class T> T __ldlu(const T *address) { return *address; }
template <class T> T __ldcg(const T *address) { return *(const volatile T *)address; }
template <class T> T __ldcv(const T *address) { return *(const volatile T *)address; }
template <class T> void __stwb(T *address, typename kiln_same_<T>::type value) { *address = value; }
template <class T> void __stcg(T *address, typename kiln_same_<T>::type value) { *address = value; }
template <class T> void __stcs(T *address, typename kiln_same_<T>::type value) { *address = value; }
template <class T> void __stwt(T *address, typename kiln_same_<T>::type value) { *address = value; }

template <class T> void __pipeline_memcpy_async(T *to, const void *from, size_t bytes, size_t zeros = 0, bool is_aligned = true)
{
    if (__kiln_gpu && zeros == 0 && __kiln_gpu<int>("kiln_start_copy_", (void *)to, from, bytes, is_aligned))
        return;
    if constexpr (__kiln_kind<T> != 0) {
        if (bytes % sizeof(T) == 0 && zeros == 0) {
            for (size_t i = 0; i < bytes / sizeof(T); i++)
                to[i] = ((const T *)from)[i];
            return;
        }
    }
    for (size_t i = 0; i < bytes; i++)
        ((char *)to)[i] = i < bytes - zeros ? ((const char *)from)[i] : 0;
}
void __pipeline_commit() { if constexpr (__kiln_gpu) __kiln_gpu<void>("kiln_commit_copies_"); }
void __pipeline_wait_prior(size_t left) { if constexpr (__kiln_gpu) __kiln_gpu<void>("kiln_await_copies_", left); }

/* ---- Warps. On a CPU the mask 0 stands for the lanes that come, but under check=on. See enum
 * kiln_exchange_, and lang/check/abi.h ---- */

void __syncwarp(unsigned mask = 0xffffffff) { if constexpr (__kiln_gpu) __kiln_gpu<void>("::__syncwarp", mask); else __kiln_exchange(0, -2, mask); }

unsigned __ballot_sync(unsigned mask, int holds) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__ballot_sync", mask, holds) : __kiln_exchange(unsigned(holds != 0), -1, mask); }
int __any_sync(unsigned mask, int holds) { return __kiln_gpu ? __kiln_gpu<int>("::__any_sync", mask, holds) : __ballot_sync(mask, holds) != 0; }
int __all_sync(unsigned mask, int holds) { return __kiln_gpu ? __kiln_gpu<int>("::__all_sync", mask, holds) : __ballot_sync(mask, !holds) == 0; }
int __uni_sync(unsigned mask, int holds) { return __all_sync(mask, holds) | !__any_sync(mask, holds); }
unsigned __activemask() { return __kiln_gpu ? __kiln_gpu<unsigned>("::__activemask") : __kiln_check ? __kiln_exchange(1u, -4, 0) : __ballot_sync(0, 1); }

/* `way` is i for an index, u for up, d for down or x for an exclusive or. */
template <char way> int kiln_source_lane_(int n, int width)
{
    const int lane = kiln_rank_() & 31, last = lane | (width - 1), first = lane & -width;
    if constexpr (way == 'i')
        return first | (n & (width - 1));
    const int source = way == 'u' ? lane - (n & 31) : way == 'd' ? lane + (n & 31) : lane ^ (n & 31);
    return (way == 'u' ? source >= first : source <= last) ? source : lane;
}

template <char way, class T> T kiln_shuffle_(unsigned mask, T value, int n, int width)
{
    if constexpr (__kiln_kind<T> > 3 || sizeof(T) < 4) {
        unsigned words[(sizeof(T) + 3) / 4] = {};
        memcpy(words, &value, sizeof value);
        for (unsigned &word : words)
            word = kiln_shuffle_<way>(mask, word, n, width);
        memcpy(&value, words, sizeof value);
        return value;
    } else if constexpr (!__kiln_gpu) {
        return __kiln_exchange(value, kiln_source_lane_<way>(n, width), mask);
    } else {
        return way == 'i' ? __kiln_gpu<T>("::__shfl_sync", mask, value, n, width)
             : way == 'u' ? __kiln_gpu<T>("::__shfl_up_sync", mask, value, n, width)
             : way == 'd' ? __kiln_gpu<T>("::__shfl_down_sync", mask, value, n, width)
                          : __kiln_gpu<T>("::__shfl_xor_sync", mask, value, n, width);
    }
}

template <class T> T __shfl_sync(unsigned mask, T value, int lane, int width = 32) { return kiln_shuffle_<'i'>(mask, value, lane, width); }
template <class T> T __shfl_up_sync(unsigned mask, T value, unsigned by, int width = 32) { return kiln_shuffle_<'u'>(mask, value, by, width); }
template <class T> T __shfl_down_sync(unsigned mask, T value, unsigned by, int width = 32) { return kiln_shuffle_<'d'>(mask, value, by, width); }
template <class T> T __shfl_xor_sync(unsigned mask, T value, int bits, int width = 32) { return kiln_shuffle_<'x'>(mask, value, bits, width); }

/* The forms from before CUDA 9. */
unsigned kiln_present_lanes_() { return __kiln_gpu || __kiln_check ? __activemask() : 0; }
unsigned __ballot(int holds) { return __ballot_sync(kiln_present_lanes_(), holds); }
int __any(int holds) { return __any_sync(kiln_present_lanes_(), holds); }
int __all(int holds) { return __all_sync(kiln_present_lanes_(), holds); }
template <class T> T __shfl(T value, int lane, int width = 32) { return __shfl_sync(kiln_present_lanes_(), value, lane, width); }
template <class T> T __shfl_up(T value, unsigned by, int width = 32) { return __shfl_up_sync(kiln_present_lanes_(), value, by, width); }
template <class T> T __shfl_down(T value, unsigned by, int width = 32) { return __shfl_down_sync(kiln_present_lanes_(), value, by, width); }
template <class T> T __shfl_xor(T value, int bits, int width = 32) { return __shfl_xor_sync(kiln_present_lanes_(), value, bits, width); }

template <class T> unsigned __match_any_sync(unsigned mask, T value)
{
    unsigned long long bits = 0;
    unsigned peers = 0;
    memcpy(&bits, &value, sizeof value);
    if constexpr (__kiln_gpu)
        return sizeof value > 4 ? __kiln_gpu<unsigned>("::__match_any_sync", mask, bits) : __kiln_gpu<unsigned>("::__match_any_sync", mask, unsigned(bits));
    for (int lane = 0; lane < 32; lane++)
        peers |= unsigned(__shfl_sync(mask, bits, lane) == bits) << lane;
    return peers & __ballot_sync(mask, 1);
}

template <class T> unsigned __match_all_sync(unsigned mask, T value, int *are_same)
{
    *are_same = __match_any_sync(mask, value) == __ballot_sync(mask, 1);
    return *are_same ? mask : 0;
}

/* Of the lanes in `mask` up to the lane `last`, from the lowest on. */
template <class T, class Op> T kiln_fold_lanes_(unsigned mask, T value, Op op, int last = 31)
{
    const unsigned present = __ballot_sync(mask, 1);
    T total = __shfl_sync(mask, value, __ffs(present) - 1);
    for (int lane = 1; lane < 32; lane++) {
        const T next = __shfl_sync(mask, value, lane);
        if ((present & (present - 1)) >> lane & 1 && lane <= last)
            total = op(total, next);
    }
    return total;
}

/* The same in fewer steps, where the order does not matter: each lane points to the next, and then twice as far. */
template <class T, class Op> T kiln_join_lanes_(unsigned mask, T value, Op op)
{
    const unsigned present = __ballot_sync(mask, 1), above = present & ~1u << kiln_rank_() % 32;
    int next = 31 - __clz(above & -above);
    for (int step = 0; step < 5; step++) {
        const T other = __shfl_sync(mask, value, next);
        const int further = __shfl_sync(mask, next, next);
        value = next < 0 ? value : op(value, other);
        next = next < 0 ? next : further;
    }
    return __shfl_sync(mask, value, __ffs(present) - 1);
}

template <char op> struct kiln_join_ {
    template <class T> T operator()(T a, T b) const { return op == '+' ? a + b : op == '<' ? min(a, b) : op == '>' ? max(a, b) : op == '&' ? a & b : op == '|' ? a | b : a ^ b; }
};

template <class T> T __reduce_add_sync(unsigned mask, T value) { return __kiln_gpu ? __kiln_gpu<T>("::__reduce_add_sync", mask, value) : kiln_join_lanes_(mask, value, kiln_join_<'+'>()); }
template <class T> T __reduce_min_sync(unsigned mask, T value) { return __kiln_gpu ? __kiln_gpu<T>("::__reduce_min_sync", mask, value) : kiln_join_lanes_(mask, value, kiln_join_<'<'>()); }
template <class T> T __reduce_max_sync(unsigned mask, T value) { return __kiln_gpu ? __kiln_gpu<T>("::__reduce_max_sync", mask, value) : kiln_join_lanes_(mask, value, kiln_join_<'>'>()); }
unsigned __reduce_and_sync(unsigned mask, unsigned value) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__reduce_and_sync", mask, value) : kiln_join_lanes_(mask, value, kiln_join_<'&'>()); }
unsigned __reduce_or_sync(unsigned mask, unsigned value) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__reduce_or_sync", mask, value) : kiln_join_lanes_(mask, value, kiln_join_<'|'>()); }
unsigned __reduce_xor_sync(unsigned mask, unsigned value) { return __kiln_gpu ? __kiln_gpu<unsigned>("::__reduce_xor_sync", mask, value) : kiln_join_lanes_(mask, value, kiln_join_<'^'>()); }
