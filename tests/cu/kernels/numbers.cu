// CUDA's functions of numbers. One thread runs each kernel. `one` is 1.
#include <assert.h>
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <math_constants.h>

__global__ void integers(int one)
{
    const unsigned u = 0x12345678 * one;
    assert(min(-one, 2) == -1 && min(-one, 2u) == 2 && max(one, 2) == 2 && max(1LL << 40, 3LL * one) == 1LL << 40);
    assert(__popc(u) == 13 && __clz(u) == 3 && __clz(one - 1) == 32 && __clzll(one - 1) == 64 && __ffs(u) == 4 && __ffs(one - 1) == 0);
    assert(__brev(u) == 0x1e6a2c48 && __brevll(u) == 0x1e6a2c4800000000 && __byte_perm(u, 0xaabbccdd, 0x4031) == 0xdd781256);
    assert(__mul24(0x1000002 * one, -3) == -6 && __umul24(0x1000002 * one, 3) == 6 && __mulhi(-one, 5) == -1);
    assert(__umulhi(u, 256) == 0x12 && __umul64hi(~0ULL * one, ~0ULL) == ~1ULL && __mul64hi(-one, 2) == -1);
    assert(__funnelshift_l(u, one, 8) == 0x112 && __funnelshift_r(u, one, 40) == 0x01123456 && __funnelshift_rc(u, one, 40) == 1);
    assert(__sad(-one, 4, 10) == 15 && __hadd(0x7fffffff * one, 3) == 0x40000001 && __dp4a(0x01ff0203 * one, 0x02020202, 1) == 11);
    assert(__vadd4(0xff7f0102 * one, 0x01010101) == 0x00800203 && __vaddus4(0xff7f0102 * one, 0x01010101) == 0xff800203);
    assert(__vsubss2(0x80000005 * one, 0x00010007) == 0x8000fffe && __vabs2(0x8000fffe * one) == 0x80000002);
    assert(__vmaxs4(0x80017f00 * one, 0x01ff0000) == 0x01017f00 && __vcmpeq4(u, 0x12005600) == 0xff00ff00);
    const volatile int far = 32;
    assert(u << far == 0 && u >> far + 1 == 0 && -one >> far + 8 == -1); // all bits are shifted out
}

__global__ void reals(int one)
{
    const float x = one, tiny = 1e-10f * x, nan = CUDART_NAN_F * x;
    assert(abs(-0.5f * x) == 0.5f && min(x, 0.5f) == 0.5f && max(nan, x) == 1 && min(0.25, x) == 0.25);
    assert(sizeof(exp(x)) == 4 && sizeof(fmax(x, 1.0)) == 8 && sizeof(rsqrt(x)) == 4 && sizeof(pow(x, 2.f)) == 4);
    assert(rsqrtf(4 * x) == 0.5f && sinpif(x) == 0 && cospi(1.0 * x) == -1 && exp10f(2 * x) > 99.999f);
    assert(isnan(nan) && isinf(CUDART_INF_F * x) && !isfinite(nan) && signbit(-0.f * x));
    assert(fabs(erfinv(erf(0.7 * x)) - 0.7) < 1e-14 && fabs(normcdfinv(normcdf(-2.0 * x)) + 2) < 1e-13);
    assert(fabsf(__expf(x) - 2.7182817f) < 1e-5f && __fdividef(x, 4) == 0.25f && __saturatef(3 * x) == 1 && __saturatef(nan) == 0);
    float sine, cosine;
    sincosf(x - 1, &sine, &cosine);
    assert(sine == 0 && cosine == 1 && norm3df(2 * x, 3, 6) == 7);
    assert(__fadd_ru(x, tiny) > 1 && __fadd_rd(x, tiny) == 1 && __fsub_rz(x, tiny) < 1 && __fadd_rn(x, tiny) == 1);
    assert(__fdiv_ru(x, 3) > __fdiv_rd(x, 3) && __dsqrt_ru(2.0 * x) > __dsqrt_rz(2.0 * x) && __fmul_rz(3e38f * x, 2) < CUDART_INF_F);
    assert(__float2int_rn(2.5f * x) == 2 && __float2int_ru(2.1f * x) == 3 && __float2int_rd(-2.1f * x) == -3 && __float2uint_rz(-x) == 0);
    assert(__float_as_int(x) == 0x3f800000 && __int_as_float(0x40000000 * one) == 2 && __double2hiint(x) == 0x3ff00000);
    const cuFloatComplex z = cuCdivf(cuCmulf(make_cuComplex(x, 2), make_cuComplex(2, 2)), make_cuComplex(2, 2));
    assert(cuCrealf(z) == 1 && cuCimagf(z) == 2);
}

__global__ void halves(int one)
{
    const float x = one;
    half h = __float2half(1.5f * x);
    const __half big = 2048 * x, small = 1 * x;
    assert(__half_as_ushort(h) == 0x3e00 && sizeof h == 2 && alignof(half2) == 4);
    assert(__half2float(big + small) == 2048 && float(big + small + small) == 2048 && float(big + (small + small)) == 2050);
    assert(__hisinf(__float2half(65520 * x)) && __half2float(__float2half_rz(65520 * x)) == 65504);
    assert(__half_as_ushort(__float2half(6e-8f * x)) == 1 && __half2float(__ushort_as_half(0x3ff * one)) == 0x3ffp-24f);
    assert(__half2float(__float2half_ru(1.0001f * x)) > 1 && __half2int_rn(h) == 2 && __half2int_rz(h) == 1);
    h *= h;
    assert(h == half(2.25f) && h > small && -h < small && __hgt(h, small) && __hmax(h, big) == big && hsqrt(h) == half(1.5f));
    assert(float(__hfma(half(2047 * x), half(3.f), half(-6140.f))) == 1);
    half2 pair = __floats2half2_rn(x, 2);
    pair = __hfma2(pair, pair, __float2half2_rn(1)) * half2(2.f, 3.f);
    assert(__low2float(pair) == 4 && __high2float(pair) == 15 && __half22float2(__lowhigh2highlow(pair)).x == 15);
    __shared__ half total[2];
    total[0] = total[1] = small;
    atomicAdd(&total[1], h);
    assert(float(total[0]) == 1 && float(total[1]) == 3.25f);

    const __nv_bfloat16 b = __float2bfloat16(257 * x), c = 259 * x;
    assert(__bfloat162float(b) == 256 && float(c) == 260 && float(b * c) == 66560 && __bfloat16_as_ushort(b) == 0x4380);
    assert(__high2float(__hadd2(__floats2bfloat162_rn(x, 2), __bfloat162bfloat162(b))) == 258);
}
