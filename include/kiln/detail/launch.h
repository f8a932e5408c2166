/* KILN_LAUNCH, for C and for C++. Part of <kiln.h>; names that end in _ are not for users. */
#ifndef KILN_DETAIL_LAUNCH_H
#define KILN_DETAIL_LAUNCH_H

#ifdef __cplusplus

extern "C++" {
#include <type_traits>

namespace kiln_detail_
{
inline kiln_arg wrap(kiln_arg value)
{
    return value;
}

inline kiln_arg wrap(const volatile void *pointer)
{
    return kiln_arg_pointer(const_cast<const void *>(pointer));
}

template <class T> typename std::enable_if<std::is_arithmetic<T>::value, kiln_arg>::type wrap(T x)
{
    return std::is_floating_point<T>::value ? kiln_arg_float(static_cast<double>(x))
           : std::is_signed<T>::value       ? kiln_arg_int(static_cast<int64_t>(x))
                                            : kiln_arg_uint(static_cast<uint64_t>(x));
}

template <class T> typename std::enable_if<std::is_enum<T>::value, kiln_arg>::type wrap(T x)
{
    return wrap(static_cast<typename std::underlying_type<T>::type>(x));
}

template <class... T>
kiln_status launch(kiln_stream *stream, kiln_kernel *kernel, kiln_grid grid, T... values)
{
    const kiln_arg args[] = {wrap(values)..., kiln_arg()};
    return kiln_launch(stream, kernel, grid, args, sizeof...(values));
}
} // namespace kiln_detail_
}

#define KILN_LAUNCH(...) ::kiln_detail_::launch(__VA_ARGS__)

#else

static inline kiln_arg kiln_arg_same_(kiln_arg value)
{
    return value;
}

/* clang-format off */
/* The conditional promotes narrow integers and bit-fields, which _Generic would not match. */
#define KILN_WRAP_(x) _Generic(1 ? (x) : ((void)0, (x)), \
    int: kiln_arg_int, long: kiln_arg_int, long long: kiln_arg_int, \
    unsigned: kiln_arg_uint, unsigned long: kiln_arg_uint, unsigned long long: kiln_arg_uint, \
    float: kiln_arg_float, double: kiln_arg_float, long double: kiln_arg_float, \
    kiln_arg: kiln_arg_same_, default: kiln_arg_pointer)(x)

#define KILN_WRAP0_(...) {0, 0, 0, 0}
#define KILN_WRAP1_(x, ...) KILN_WRAP_(x), KILN_WRAP0_(__VA_ARGS__)
#define KILN_WRAP2_(x, ...) KILN_WRAP_(x), KILN_WRAP1_(__VA_ARGS__)
#define KILN_WRAP3_(x, ...) KILN_WRAP_(x), KILN_WRAP2_(__VA_ARGS__)
#define KILN_WRAP4_(x, ...) KILN_WRAP_(x), KILN_WRAP3_(__VA_ARGS__)
#define KILN_WRAP5_(x, ...) KILN_WRAP_(x), KILN_WRAP4_(__VA_ARGS__)
#define KILN_WRAP6_(x, ...) KILN_WRAP_(x), KILN_WRAP5_(__VA_ARGS__)
#define KILN_WRAP7_(x, ...) KILN_WRAP_(x), KILN_WRAP6_(__VA_ARGS__)
#define KILN_WRAP8_(x, ...) KILN_WRAP_(x), KILN_WRAP7_(__VA_ARGS__)
#define KILN_WRAP9_(x, ...) KILN_WRAP_(x), KILN_WRAP8_(__VA_ARGS__)
#define KILN_WRAP10_(x, ...) KILN_WRAP_(x), KILN_WRAP9_(__VA_ARGS__)
#define KILN_WRAP11_(x, ...) KILN_WRAP_(x), KILN_WRAP10_(__VA_ARGS__)
#define KILN_WRAP12_(x, ...) KILN_WRAP_(x), KILN_WRAP11_(__VA_ARGS__)
#define KILN_WRAP13_(x, ...) KILN_WRAP_(x), KILN_WRAP12_(__VA_ARGS__)
#define KILN_WRAP14_(x, ...) KILN_WRAP_(x), KILN_WRAP13_(__VA_ARGS__)
#define KILN_WRAP15_(x, ...) KILN_WRAP_(x), KILN_WRAP14_(__VA_ARGS__)
#define KILN_WRAP16_(x, ...) KILN_WRAP_(x), KILN_WRAP15_(__VA_ARGS__)
#define KILN_WRAP17_(x, ...) KILN_WRAP_(x), KILN_WRAP16_(__VA_ARGS__)
#define KILN_WRAP18_(x, ...) KILN_WRAP_(x), KILN_WRAP17_(__VA_ARGS__)
#define KILN_WRAP19_(x, ...) KILN_WRAP_(x), KILN_WRAP18_(__VA_ARGS__)
#define KILN_WRAP20_(x, ...) KILN_WRAP_(x), KILN_WRAP19_(__VA_ARGS__)
#define KILN_WRAP21_(x, ...) KILN_WRAP_(x), KILN_WRAP20_(__VA_ARGS__)
#define KILN_WRAP22_(x, ...) KILN_WRAP_(x), KILN_WRAP21_(__VA_ARGS__)
#define KILN_WRAP23_(x, ...) KILN_WRAP_(x), KILN_WRAP22_(__VA_ARGS__)
#define KILN_WRAP24_(x, ...) KILN_WRAP_(x), KILN_WRAP23_(__VA_ARGS__)
#define KILN_WRAP25_(x, ...) KILN_WRAP_(x), KILN_WRAP24_(__VA_ARGS__)
#define KILN_WRAP26_(x, ...) KILN_WRAP_(x), KILN_WRAP25_(__VA_ARGS__)
#define KILN_WRAP27_(x, ...) KILN_WRAP_(x), KILN_WRAP26_(__VA_ARGS__)
#define KILN_WRAP28_(x, ...) KILN_WRAP_(x), KILN_WRAP27_(__VA_ARGS__)
#define KILN_WRAP29_(x, ...) KILN_WRAP_(x), KILN_WRAP28_(__VA_ARGS__)
#define KILN_WRAP30_(x, ...) KILN_WRAP_(x), KILN_WRAP29_(__VA_ARGS__)
#define KILN_WRAP31_(x, ...) KILN_WRAP_(x), KILN_WRAP30_(__VA_ARGS__)
#define KILN_WRAP32_(x, ...) KILN_WRAP_(x), KILN_WRAP31_(__VA_ARGS__)
#define KILN_NTH_ARG_(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, \
    a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, n, ...) n
#define KILN_ARG_COUNT_(...) KILN_NTH_ARG_(__VA_ARGS__, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, \
    22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, ~)

#define KILN_LAUNCH(stream, kernel, ...) \
    KILN_LAUNCH_COUNTED_(KILN_ARG_COUNT_(__VA_ARGS__), stream, kernel, __VA_ARGS__, ~)
#define KILN_LAUNCH_COUNTED_(n, ...) KILN_LAUNCH_WRAPPED_(n, __VA_ARGS__)
#define KILN_LAUNCH_WRAPPED_(n, stream, kernel, grid, ...) \
    kiln_launch(stream, kernel, grid, (const kiln_arg[]){KILN_WRAP##n##_(__VA_ARGS__)}, n)
/* clang-format on */

#endif
#endif
