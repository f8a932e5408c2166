/* What the text of a CUDA source needs besides, under NVRTC. Not for users. */
#ifndef KILN_DETAIL_GPU_CUDA_H
#define KILN_DETAIL_GPU_CUDA_H

/* clang-format off */

/* The unit defines KILN_BLOCK_X_ and KILN_BLOCK_Y_. */
KILN_INLINE_ unsigned kiln_place_at_(int place)
{
    __builtin_assume(::threadIdx.x < KILN_BLOCK_X_);
    __builtin_assume(::threadIdx.y < KILN_BLOCK_Y_);
    const uint3 all = place < KILN_BLOCK_IDX_ ? ::threadIdx : place < KILN_BLOCK_DIM_ ? ::blockIdx : (uint3)::gridDim;
    return place % 3 == 0 ? all.x : place % 3 == 1 ? all.y : all.z;
}
#define KILN_PLACE_(context, place) kiln_place_at_(place)

extern __shared__ __align__(16) char kiln_shared_bytes_[];
KILN_INLINE_ char *kiln_dynamic_shared_() { return kiln_shared_bytes_; }

KILN_INLINE_ unsigned kiln_to_half_(float x) { unsigned short bits; asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x)); return bits; }
KILN_INLINE_ float kiln_from_half_(unsigned short bits) { float x; asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits)); return x; }

#define KILN_ON_HALVES_(name, instruction) \
    KILN_INLINE_ unsigned name(unsigned a, unsigned b) { asm(instruction ".rn.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b)); return a; }
KILN_ON_HALVES_(kiln_add_halves_, "add")
KILN_ON_HALVES_(kiln_subtract_halves_, "sub")
KILN_ON_HALVES_(kiln_multiply_halves_, "mul")
KILN_INLINE_ unsigned kiln_fuse_halves_(unsigned a, unsigned b, unsigned c) { asm("fma.rn.f16x2 %0, %0, %1, %2;" : "+r"(a) : "r"(b), "r"(c)); return a; }

/* A copy that the hardware cannot start is left to the caller. */
#if __CUDA_ARCH__ >= 800
KILN_INLINE_ int kiln_start_copy_(void *to, const void *from, unsigned long bytes, bool is_aligned)
{
    if (!__isShared(to) || !__isGlobal(from) || ((unsigned long)to | (unsigned long)from) & (bytes - 1) & -!is_aligned)
        return 0;
#define KILN_COPY_OF_(n, caches) \
    if (bytes == n) asm volatile("cp.async." caches ".shared.global [%0], [%1], " #n ";" :: "r"((unsigned)__cvta_generic_to_shared(to)), "l"(from) : "memory");
    KILN_COPY_OF_(4, "ca") KILN_COPY_OF_(8, "ca") KILN_COPY_OF_(16, "cg")
    return bytes == 4 || bytes == 8 || bytes == 16;
}
KILN_INLINE_ void kiln_commit_copies_() { asm volatile("cp.async.commit_group;" ::: "memory"); }
KILN_INLINE_ void kiln_await_copies_(unsigned long left)
{
#define KILN_LEAVE_(n) asm volatile("cp.async.wait_group " #n ";" ::: "memory");
    if (left == 0) KILN_LEAVE_(0) else if (left == 1) KILN_LEAVE_(1) else if (left == 2) KILN_LEAVE_(2) else KILN_LEAVE_(3)
}
#else
KILN_INLINE_ int kiln_start_copy_(void *, const void *, unsigned long, bool) { return 0; }
KILN_INLINE_ void kiln_commit_copies_() {}
KILN_INLINE_ void kiln_await_copies_(unsigned long) {}
#endif

/* clang-format on */

#endif
