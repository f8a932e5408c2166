/* Sums, scans, sorts and their like, each in one call that queues its work on a stream:
 *
 *     float total;
 *     kiln_dot(stream, KILN_SPAN(x, n), KILN_SPAN(y, n), KILN_SPAN(&total, 1));
 *     kiln_stream_sync(stream);
 *
 * Results have the same bits for any number of threads, on every tier and on a GPU.
 *
 * A span holds up to 2^40 elements of device memory, and is checked against its allocation. A
 * result of one element may be elsewhere: it is then taken for host memory, as by
 * kiln_copy_to_host(), and belongs to the call until that has run. Numbers are floats, doubles,
 * bools, and integers of 8 to 64 bits. No output may overlap another span, but where a call says
 * so. A call that fails has queued nothing, unless memory ran out or the device was lost meanwhile.
 *
 * A stream keeps up to 64 MiB of scratch until it is destroyed, and frees more than that after each
 * call. A sort needs as much as its input; the others need little.
 *
 * Each type is compiled when it is first used. Built in, and so quick from the first call and there
 * under rtc=off, are: the reductions of floats, and of doubles, into the same type; histograms of
 * floats; scans of int32_t; compaction of 4 bytes by flags of 1; and sorts of 32-bit integers. */
#ifndef KILN_ALGORITHMS_H
#define KILN_ALGORITHMS_H

#include <kiln.h>

#ifdef __cplusplus
extern "C" {
#endif
#if defined(__GNUC__)
#pragma GCC visibility push(default)
#endif

/* The memory is not Kiln's, and you vouch for it as in kiln_arg_buffer(). */
#define KILN_SPAN_BORROWED 1u

typedef struct kiln_span {
    void *data;
    int64_t count;
    size_t element_bytes;
    kiln_type_kind kind; /* KILN_TYPE_OPAQUE for what is no number */
    uint32_t flags;
} kiln_span;

/* KILN_SPAN(pointer, count) takes the last two from the pointer's type, which may not be void. */
kiln_span kiln_span_of(void *data, int64_t count, kiln_type_kind kind, size_t element_bytes);

/* ---- Reductions: `out` is one element ---- */

/* The sum is taken in the type of `out`, which has 32 or 64 bits and holds every value of the
 * input, or is a double. Integers wrap. Floats are added in a fixed tree, not as a loop would. */
kiln_status kiln_sum(kiln_stream *stream, kiln_span in, kiln_span out);
kiln_status kiln_dot(kiln_stream *stream, kiln_span x, kiln_span y, kiln_span out);

/* The Euclidean norm, as a float or a double. The squares neither overflow nor underflow. */
kiln_status kiln_norm(kiln_stream *stream, kiln_span in, kiln_span out);

/* `out` has the type of `in`, which may not be empty. NaNs are passed over, and nothing but NaNs
 * gives NaN. -0 and +0 are equal, so either may result. */
kiln_status kiln_min(kiln_stream *stream, kiln_span in, kiln_span out);
kiln_status kiln_max(kiln_stream *stream, kiln_span in, kiln_span out);

/* The first index of that element as an int64_t, or -1 if there are only NaNs, or nothing. */
kiln_status kiln_argmin(kiln_stream *stream, kiln_span in, kiln_span out);
kiln_status kiln_argmax(kiln_stream *stream, kiln_span in, kiln_span out);

/* ---- Arrays: an output has as many elements as its input ---- */

/* out[i] is the sum of the elements before in[i], or up to it, in a type as for kiln_sum(). `out`
 * may be `in`. Where no float is negative the results never decrease, and exclusive result i + 1
 * has the bits of inclusive result i. */
kiln_status kiln_exclusive_scan(kiln_stream *stream, kiln_span in, kiln_span out);
kiln_status kiln_inclusive_scan(kiln_stream *stream, kiln_span in, kiln_span out);

/* Copies each in[i] whose number flags[i] is not zero to the start of `out`, in order, and sets the
 * int64_t `count` to how many. The elements may be anything of up to 4 KiB. */
kiln_status kiln_compact(kiln_stream *stream, kiln_span in, kiln_span flags, kiln_span out,
                         kiln_span count);

/* Sets `counts`, 1 to 2^30 of int64_t, to how many elements fall in each equal part of
 * low <= x <= high, as NumPy does: bin k starts at k * ((high - low) / bins) + low, which is
 * rounded to a float for floats, and `high` is in the last. Other elements and NaNs are left out.
 */
kiln_status kiln_histogram(kiln_stream *stream, kiln_span in, double low, double high,
                           kiln_span counts);

typedef enum kiln_order { KILN_ASCENDING, KILN_DESCENDING } kiln_order;

/* A radix sort of numbers. Equal keys keep their order, -0 and +0 are equal, and NaNs come last in
 * both orders. Each output may be its input. The values may be anything of up to 4 KiB. */
kiln_status kiln_sort(kiln_stream *stream, kiln_span keys, kiln_span keys_out, kiln_order order);
kiln_status kiln_sort_pairs(kiln_stream *stream, kiln_span keys, kiln_span values,
                            kiln_span keys_out, kiln_span values_out, kiln_order order);

#if defined(__GNUC__)
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}

extern "C++" {
namespace kiln_detail_
{
template <class Given> kiln_span span(Given *data, int64_t count)
{
    using T = typename std::remove_cv<Given>::type;
    const bool is_real = std::is_same<T, float>::value || std::is_same<T, double>::value;
    const kiln_type_kind kind = is_real                        ? KILN_TYPE_REAL
                                : !std::is_integral<T>::value  ? KILN_TYPE_OPAQUE
                                : std::is_same<T, bool>::value ? KILN_TYPE_BOOL
                                : std::is_signed<T>::value     ? KILN_TYPE_SIGNED
                                                               : KILN_TYPE_UNSIGNED;
    return kiln_span_of(const_cast<T *>(data), count, kind, sizeof(T));
}
} // namespace kiln_detail_
}

#define KILN_SPAN(pointer, count) ::kiln_detail_::span(pointer, static_cast<int64_t>(count))

#else

/* clang-format off */
/* The array type keeps out `void *`, whose elements GNU C would take for bytes. */
#define KILN_SPAN(pointer, count) kiln_span_of((void *)(uintptr_t)(pointer), (int64_t)(count), \
    _Generic(*(pointer), \
    float: KILN_TYPE_REAL, double: KILN_TYPE_REAL, bool: KILN_TYPE_BOOL, \
    char: (char)-1 < 1 ? KILN_TYPE_SIGNED : KILN_TYPE_UNSIGNED, \
    signed char: KILN_TYPE_SIGNED, short: KILN_TYPE_SIGNED, int: KILN_TYPE_SIGNED, \
    long: KILN_TYPE_SIGNED, long long: KILN_TYPE_SIGNED, \
    unsigned char: KILN_TYPE_UNSIGNED, unsigned short: KILN_TYPE_UNSIGNED, \
    unsigned: KILN_TYPE_UNSIGNED, unsigned long: KILN_TYPE_UNSIGNED, \
    unsigned long long: KILN_TYPE_UNSIGNED, default: KILN_TYPE_OPAQUE), \
    sizeof(__typeof__(*(pointer))[1]))
/* clang-format on */

#endif
#endif
