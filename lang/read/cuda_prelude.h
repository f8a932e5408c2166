/* What follows the prelude in CUDA: the macros that nvcc has for device code, on every tier. */
/* clang-format off */
#undef bool
#undef true
#undef false
#undef __STDC_VERSION__
#undef fpclassify
#undef isnan
#undef isinf
#undef isfinite
#undef signbit
#undef isnormal
#define __cplusplus 201703L
#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define CUDA_VERSION 12000
#define CUDART_VERSION 12000
#ifndef __CUDA_ARCH__
#define __CUDA_ARCH__ 800
#endif
#define __GNUC__ 12
#define __linux__ 1
#define __unix__ 1
#define __forceinline__ inline __attribute__((always_inline))
#define __noinline__ __attribute__((noinline))
#define __align__(n) __attribute__((aligned(n)))
#define __builtin_align__(n) __attribute__((aligned(n)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __maxnreg__(n)
#define __grid_constant__
#define __builtin_assume(condition) ((void)0)
#define and &&
#define or ||
#define not !
#define xor ^
#define RAND_MAX 2147483647
#define MAXFLOAT FLT_MAX
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __kiln_assert(#__VA_ARGS__))
#endif
