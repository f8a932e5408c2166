/* The types of vector code, and the operations that each kind of CPU does its own way. Not for
 * users.
 *
 * A vector holds KILN_LANES_ values of 32 bits, or half as many of 64. Masks likewise come for
 * either size. An operation that a CPU's section leaves out is done lane by lane in lanes.h. */
#ifndef KILN_DETAIL_LANE_TARGETS_H
#define KILN_DETAIL_LANE_TARGETS_H

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and operators */

/* KILN_PORTABLE_ is for a compiler that has dropped one of the builtins below. */
#if defined(__AVX512F__) && defined(__AVX512BW__) && defined(__AVX512DQ__) && defined(__AVX512VL__) && !defined(KILN_PORTABLE_)
#define KILN_LANES_ 16
#define KILN_X86_ 512
#elif defined(__AVX2__) && !defined(KILN_PORTABLE_)
#define KILN_LANES_ 8
#define KILN_X86_ 256
#elif defined(__SSE2__) && !defined(KILN_PORTABLE_)
#define KILN_LANES_ 4
#define KILN_X86_ 128
#else
#define KILN_LANES_ 4
#define KILN_X86_ 0
#endif

/* f(lane, ...) for each lane of a vector of 32-bit values, and of 64-bit ones. */
#define KILN_2_(f, ...) f(0, __VA_ARGS__), f(1, __VA_ARGS__)
#define KILN_4_(f, ...) KILN_2_(f, __VA_ARGS__), f(2, __VA_ARGS__), f(3, __VA_ARGS__)
#define KILN_8_(f, ...) KILN_4_(f, __VA_ARGS__), f(4, __VA_ARGS__), f(5, __VA_ARGS__), f(6, __VA_ARGS__), f(7, __VA_ARGS__)
#define KILN_16_(f, ...) KILN_8_(f, __VA_ARGS__), f(8, __VA_ARGS__), f(9, __VA_ARGS__), f(10, __VA_ARGS__), \
    f(11, __VA_ARGS__), f(12, __VA_ARGS__), f(13, __VA_ARGS__), f(14, __VA_ARGS__), f(15, __VA_ARGS__)
#if KILN_LANES_ == 16
#define KILN_EACH32_ KILN_16_
#define KILN_EACH64_ KILN_8_
#elif KILN_LANES_ == 8
#define KILN_EACH32_ KILN_8_
#define KILN_EACH64_ KILN_4_
#else
#define KILN_EACH32_ KILN_4_
#define KILN_EACH64_ KILN_2_
#endif
#define KILN_COUNT32_ KILN_LANES_
#define KILN_COUNT64_ (KILN_LANES_ / 2)

/* Each type has a twin in `_at_` that may lie anywhere. */
#define KILN_VECTOR_(name, type, count) \
    typedef type name __attribute__((__vector_size__(sizeof(type) * (count)))); \
    typedef type name##at_ __attribute__((__vector_size__(sizeof(type) * (count)), __aligned__(1), __may_alias__));
KILN_VECTOR_(kiln_vi8_, signed char, KILN_LANES_) KILN_VECTOR_(kiln_vu8_, unsigned char, KILN_LANES_)
KILN_VECTOR_(kiln_vi16_, short, KILN_LANES_) KILN_VECTOR_(kiln_vu16_, unsigned short, KILN_LANES_)
KILN_VECTOR_(kiln_vi32_, int, KILN_LANES_) KILN_VECTOR_(kiln_vu32_, unsigned, KILN_LANES_)
KILN_VECTOR_(kiln_vf32_, float, KILN_LANES_) KILN_VECTOR_(kiln_vf64_, double, KILN_COUNT64_)
KILN_VECTOR_(kiln_vi64_, long long, KILN_COUNT64_) KILN_VECTOR_(kiln_vu64_, unsigned long long, KILN_COUNT64_)
KILN_VECTOR_(kiln_hi32_, int, KILN_COUNT64_) KILN_VECTOR_(kiln_hu32_, unsigned, KILN_COUNT64_) /* halves */
KILN_VECTOR_(kiln_hf32_, float, KILN_COUNT64_)
KILN_VECTOR_(kiln_vc8_, char, KILN_LANES_) KILN_VECTOR_(kiln_vc128_, char, 16) KILN_VECTOR_(kiln_vs128_, short, 8)

#if KILN_X86_ == 512 /* ---- AVX-512: a mask has a bit a lane ---- */

typedef unsigned short kiln_vm32_;
typedef unsigned char kiln_vm64_;
#define KILN_ON32_ ((kiln_vm32_)0xffff)
#define KILN_ON64_ ((kiln_vm64_)0xff)
#ifdef __clang__
#define KILN_BITS_OF_(type, m) ((unsigned)(type)(m))
#else /* gcc joins the widening to a comparison, and may then spill only the low bits of the int */
#define KILN_BITS_OF_(type, m) \
    ({ type kiln_mask = m; if (!__builtin_constant_p(kiln_mask)) __asm__("" : "+rk"(kiln_mask)); (unsigned)kiln_mask; })
#endif
#define kiln_bits32_(m) KILN_BITS_OF_(kiln_vm32_, m)
#define kiln_bits64_(m) KILN_BITS_OF_(kiln_vm64_, m)
#define kiln_half_(m, half) ((kiln_vm64_)((half) ? __builtin_ia32_kshiftrihi(m, 8) : (m)))
#define kiln_whole_(low, high) ((kiln_vm32_)__builtin_ia32_kunpckhi(high, low))

#define KILN_TEST_i32(a, op, code, real, b) __builtin_ia32_cmpd512_mask(a, b, code, 0xffff)
#define KILN_TEST_u32(a, op, code, real, b) __builtin_ia32_ucmpd512_mask((kiln_vi32_)a, (kiln_vi32_)b, code, 0xffff)
#define KILN_TEST_f32(a, op, code, real, b) __builtin_ia32_cmpps512_mask(a, b, real, 0xffff, 4)
#define KILN_TEST_i64(a, op, code, real, b) __builtin_ia32_cmpq512_mask(a, b, code, 0xff)
#define KILN_TEST_u64(a, op, code, real, b) __builtin_ia32_ucmpq512_mask((kiln_vi64_)a, (kiln_vi64_)b, code, 0xff)
#define KILN_TEST_f64(a, op, code, real, b) __builtin_ia32_cmppd512_mask(a, b, real, 0xff, 4)

#ifdef __clang__
#define KILN_PICK_i32(m, a, b) __builtin_ia32_selectd_512(m, a, b)
#define KILN_PICK_f32(m, a, b) __builtin_ia32_selectps_512(m, a, b)
#define KILN_PICK_i64(m, a, b) __builtin_ia32_selectq_512(m, a, b)
#define KILN_PICK_f64(m, a, b) __builtin_ia32_selectpd_512(m, a, b)
#define KILN_SQRT_f32(x) __builtin_ia32_sqrtps512(x, 4)
#define KILN_SQRT_f64(x) __builtin_ia32_sqrtpd512(x, 4)
#define KILN_MAX_f32(a, b) __builtin_ia32_maxps512(a, b, 4)
#define KILN_MIN_f32(a, b) __builtin_ia32_minps512(a, b, 4)
#define KILN_MAX_f64(a, b) __builtin_ia32_maxpd512(a, b, 4)
#define KILN_MIN_f64(a, b) __builtin_ia32_minpd512(a, b, 4)
#else
#define KILN_PICK_i32(m, a, b) __builtin_ia32_blendmd_512_mask(b, a, m)
#define KILN_PICK_f32(m, a, b) __builtin_ia32_blendmps_512_mask(b, a, m)
#define KILN_PICK_i64(m, a, b) __builtin_ia32_blendmq_512_mask(b, a, m)
#define KILN_PICK_f64(m, a, b) __builtin_ia32_blendmpd_512_mask(b, a, m)
#define KILN_SQRT_f32(x) __builtin_ia32_sqrtps512_mask(x, x, 0xffff, 4)
#define KILN_SQRT_f64(x) __builtin_ia32_sqrtpd512_mask(x, x, 0xff, 4)
#define KILN_MAX_f32(a, b) __builtin_ia32_maxps512_mask(a, b, a, 0xffff, 4)
#define KILN_MIN_f32(a, b) __builtin_ia32_minps512_mask(a, b, a, 0xffff, 4)
#define KILN_MAX_f64(a, b) __builtin_ia32_maxpd512_mask(a, b, a, 0xff, 4)
#define KILN_MIN_f64(a, b) __builtin_ia32_minpd512_mask(a, b, a, 0xff, 4)
#define KILN_MAX_i32(a, b) __builtin_ia32_pmaxsd512_mask(a, b, a, 0xffff)
#define KILN_MIN_i32(a, b) __builtin_ia32_pminsd512_mask(a, b, a, 0xffff)
#define KILN_EXTREME_(name, t, bits, a, b, less, more) \
    (kiln_v##t##_)__builtin_ia32_p##name##512_mask((kiln_vi##bits##_)a, (kiln_vi##bits##_)b, (kiln_vi##bits##_)a, KILN_ON##bits##_)
#define KILN_SHORT_PRODUCT_(a, b) __builtin_ia32_pmuludq512_mask((kiln_vi32_)a, (kiln_vi32_)b, (kiln_vi64_){0}, 0xff)
/* gcc would convert these in pieces. */
#define KILN_WIDEN_i8(x) __builtin_ia32_pmovsxbd512_mask((kiln_vc8_)x, (kiln_vi32_){0}, 0xffff)
#define KILN_WIDEN_u8(x) __builtin_ia32_pmovzxbd512_mask((kiln_vc8_)x, (kiln_vi32_){0}, 0xffff)
#define KILN_WIDEN_i16(x) __builtin_ia32_pmovsxwd512_mask(x, (kiln_vi32_){0}, 0xffff)
#define KILN_WIDEN_u16(x) __builtin_ia32_pmovzxwd512_mask((kiln_vi16_)x, (kiln_vi32_){0}, 0xffff)
#define KILN_NARROW_u8(x) __builtin_ia32_pmovdb512_mask(x, (kiln_vc8_){0}, 0xffff)
#define KILN_NARROW_u16(x) __builtin_ia32_pmovdw512_mask(x, (kiln_vi16_){0}, 0xffff)
#define KILN_i32_TO_i64(x) __builtin_ia32_pmovsxdq512_mask(x, (kiln_vi64_){0}, 0xff)
#define KILN_u32_TO_i64(x) __builtin_ia32_pmovzxdq512_mask((kiln_hi32_)x, (kiln_vi64_){0}, 0xff)
#define KILN_i32_TO_f64(x) __builtin_ia32_cvtdq2pd512_mask(x, (kiln_vf64_){0}, 0xff)
#define KILN_f32_TO_f64(x) __builtin_ia32_cvtps2pd512_mask(x, (kiln_vf64_){0}, 0xff, 4)
#endif
#define KILN_FMA_f32(a, b, c) __builtin_ia32_vfmaddps512_mask(a, b, c, 0xffff, 4)
#define KILN_FMA_f64(a, b, c) __builtin_ia32_vfmaddpd512_mask(a, b, c, 0xff, 4)
#define KILN_ROUND_f32(x, how) __builtin_ia32_rndscaleps_mask(x, how, x, 0xffff, 4)
#define KILN_ROUND_f64(x, how) __builtin_ia32_rndscalepd_mask(x, how, x, 0xff, 4)
#define KILN_TRUNCATE_(x) __builtin_ia32_cvttps2dq512_mask(x, (kiln_vi32_){0}, 0xffff, 4)

#define KILN_READ_u8(p, m) __builtin_ia32_loaddquqi128_mask((const void *)(p), (kiln_vc8_){0}, m)
#define KILN_READ_u16(p, m) __builtin_ia32_loaddquhi256_mask((const void *)(p), (kiln_vi16_){0}, m)
#define KILN_READ_i32(p, m) __builtin_ia32_loaddqusi512_mask((const void *)(p), (kiln_vi32_){0}, m)
#define KILN_READ_i64(p, m) __builtin_ia32_loaddqudi512_mask((const void *)(p), (kiln_vi64_){0}, m)
#define KILN_WRITE_u8(p, x, m) __builtin_ia32_storedquqi128_mask((void *)(p), (kiln_vc8_)x, m)
#define KILN_WRITE_u16(p, x, m) __builtin_ia32_storedquhi256_mask((void *)(p), (kiln_vi16_)x, m)
#define KILN_WRITE_i32(p, x, m) __builtin_ia32_storedqusi512_mask((void *)(p), x, m)
#define KILN_WRITE_i64(p, x, m) __builtin_ia32_storedqudi512_mask((void *)(p), x, m)

/* By the size of an element, and then of an index. */
#define KILN_GATHER_32_32(p, i, scale, m) __builtin_ia32_gathersiv16si((kiln_vi32_){0}, p, i, m, scale)
#define KILN_GATHER_64_32(p, i, scale, m) __builtin_ia32_gathersiv8di((kiln_vi64_){0}, p, i, m, scale)
#define KILN_GATHER_32_64(p, i, scale, m) __builtin_ia32_gatherdiv16si((kiln_hi32_){0}, p, i, m, scale)
#define KILN_GATHER_64_64(p, i, scale, m) __builtin_ia32_gatherdiv8di((kiln_vi64_){0}, p, i, m, scale)
#define KILN_SCATTER_32_32(p, i, scale, x, m) __builtin_ia32_scattersiv16si(p, m, i, x, scale)
#define KILN_SCATTER_64_32(p, i, scale, x, m) __builtin_ia32_scattersiv8di(p, m, i, x, scale)
#define KILN_SCATTER_32_64(p, i, scale, x, m) __builtin_ia32_scatterdiv16si(p, m, i, x, scale)
#define KILN_SCATTER_64_64(p, i, scale, x, m) __builtin_ia32_scatterdiv8di(p, m, i, x, scale)

#else /* ---- Elsewhere a mask is a vector, with all bits set in the lanes that are on ---- */

typedef kiln_vi32_ kiln_vm32_;
typedef kiln_vi64_ kiln_vm64_;
#define KILN_ON32_ (~(kiln_vm32_){0})
#define KILN_ON64_ (~(kiln_vm64_){0})
#define KILN_TEST_i32(a, op, code, real, b) (kiln_vm32_)(a op b)
#define KILN_TEST_u32 KILN_TEST_i32
#define KILN_TEST_f32 KILN_TEST_i32
#define KILN_TEST_i64(a, op, code, real, b) (kiln_vm64_)(a op b)
#define KILN_TEST_u64 KILN_TEST_i64
#define KILN_TEST_f64 KILN_TEST_i64

#endif

#if KILN_X86_ == 256 /* ---- AVX2 ---- */

#define kiln_bits32_(m) ((unsigned)__builtin_ia32_movmskps256((kiln_vf32_)(m)))
#define kiln_bits64_(m) ((unsigned)__builtin_ia32_movmskpd256((kiln_vf64_)(m)))
#define KILN_PICK_f32(m, a, b) __builtin_ia32_blendvps256(b, a, (kiln_vf32_)m)
#define KILN_PICK_f64(m, a, b) __builtin_ia32_blendvpd256(b, a, (kiln_vf64_)m)
#define KILN_PICK_i32(m, a, b) (kiln_vi32_)KILN_PICK_f32(m, (kiln_vf32_)a, (kiln_vf32_)b)
#define KILN_PICK_i64(m, a, b) (kiln_vi64_)KILN_PICK_f64(m, (kiln_vf64_)a, (kiln_vf64_)b)
#define KILN_SQRT_f32 __builtin_ia32_sqrtps256
#define KILN_SQRT_f64 __builtin_ia32_sqrtpd256
#define KILN_MAX_f32 __builtin_ia32_maxps256
#define KILN_MIN_f32 __builtin_ia32_minps256
#define KILN_MAX_f64 __builtin_ia32_maxpd256
#define KILN_MIN_f64 __builtin_ia32_minpd256
#define KILN_ROUND_f32 __builtin_ia32_roundps256
#define KILN_ROUND_f64 __builtin_ia32_roundpd256
#define KILN_TRUNCATE_ __builtin_ia32_cvttps2dq256
#ifdef __FMA__
#define KILN_FMA_f32 __builtin_ia32_vfmaddps256
#define KILN_FMA_f64 __builtin_ia32_vfmaddpd256
#endif
#define KILN_READ_i32(p, m) __builtin_ia32_maskloadd256((const void *)(p), m)
#define KILN_READ_i64(p, m) __builtin_ia32_maskloadq256((const void *)(p), m)
/* Some CPUs are slow at a masked store. */
#define KILN_WRITE_i32(p, x, m) (kiln_bits32_(m) == 0xff ? (void)(*(kiln_vi32_at_ *)(p) = x) : __builtin_ia32_maskstored256((void *)(p), m, x))
#define KILN_WRITE_i64(p, x, m) (kiln_bits64_(m) == 0xf ? (void)(*(kiln_vi64_at_ *)(p) = x) : __builtin_ia32_maskstoreq256((void *)(p), m, x))
#define KILN_HALF_MASK_(m) KILN_LOW_(kiln_whole_(m, m), 0)

#ifdef __clang__
#define KILN_GATHER_32_32(p, i, scale, m) __builtin_ia32_gatherd_d256((kiln_vi32_){0}, (const void *)(p), i, m, scale)
#define KILN_GATHER_64_32(p, i, scale, m) __builtin_ia32_gatherd_q256((kiln_vi64_){0}, (const void *)(p), i, m, scale)
#define KILN_GATHER_32_64(p, i, scale, m) __builtin_ia32_gatherq_d256((kiln_hi32_){0}, (const void *)(p), i, KILN_HALF_MASK_(m), scale)
#define KILN_GATHER_64_64(p, i, scale, m) __builtin_ia32_gatherq_q256((kiln_vi64_){0}, (const void *)(p), i, m, scale)
#else
#define KILN_GATHER_32_32(p, i, scale, m) __builtin_ia32_gathersiv8si((kiln_vi32_){0}, (const void *)(p), i, m, scale)
#define KILN_GATHER_64_32(p, i, scale, m) __builtin_ia32_gathersiv4di((kiln_vi64_){0}, (const void *)(p), i, m, scale)
#define KILN_GATHER_32_64(p, i, scale, m) __builtin_ia32_gatherdiv4si256((kiln_hi32_){0}, (const void *)(p), i, KILN_HALF_MASK_(m), scale)
#define KILN_GATHER_64_64(p, i, scale, m) __builtin_ia32_gatherdiv4di((kiln_vi64_){0}, (const void *)(p), i, m, scale)
#define KILN_SHORT_PRODUCT_(a, b) __builtin_ia32_pmuludq256((kiln_vi32_)a, (kiln_vi32_)b)
#define KILN_MAX_i32 __builtin_ia32_pmaxsd256
#define KILN_MIN_i32 __builtin_ia32_pminsd256
typedef long long kiln_vl128_ __attribute__((__vector_size__(16)));
#define KILN_WIDEN_i8(x) __builtin_ia32_pmovsxbd256((kiln_vc128_)(kiln_vl128_){(long long)x})
#define KILN_WIDEN_u8(x) __builtin_ia32_pmovzxbd256((kiln_vc128_)(kiln_vl128_){(long long)x})
#define KILN_WIDEN_i16(x) __builtin_ia32_pmovsxwd256(x)
#define KILN_WIDEN_u16(x) __builtin_ia32_pmovzxwd256((kiln_vi16_)x)
#define KILN_NARROW_u16(x) __builtin_ia32_packusdw128(KILN_LOW_(x & 0xffff, 0), KILN_LOW_(x & 0xffff, 1))
#define KILN_NARROW_u8(x) ((kiln_vl128_)__builtin_ia32_packuswb128(KILN_NARROW_u16((x & 0xff)), (kiln_vs128_){0}))[0]
#define KILN_i32_TO_i64(x) __builtin_ia32_pmovsxdq256(x)
#define KILN_u32_TO_i64(x) __builtin_ia32_pmovzxdq256((kiln_hi32_)x)
#define KILN_i32_TO_f64(x) __builtin_ia32_cvtdq2pd256(x)
#define KILN_f32_TO_f64(x) __builtin_ia32_cvtps2pd256(x)
#endif

#elif KILN_X86_ == 128 /* ---- SSE2 ---- */

#define kiln_bits32_(m) ((unsigned)__builtin_ia32_movmskps((kiln_vf32_)(m)))
#define kiln_bits64_(m) ((unsigned)__builtin_ia32_movmskpd((kiln_vf64_)(m)))
#define KILN_SQRT_f32 __builtin_ia32_sqrtps
#define KILN_SQRT_f64 __builtin_ia32_sqrtpd
#define KILN_MAX_f32 __builtin_ia32_maxps
#define KILN_MIN_f32 __builtin_ia32_minps
#define KILN_MAX_f64 __builtin_ia32_maxpd
#define KILN_MIN_f64 __builtin_ia32_minpd
#define KILN_TRUNCATE_ __builtin_ia32_cvttps2dq

#endif

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
