/* Copies between arrays with strides, which a kernel makes on any device. */
#include "kernels-src/calls/strided.h"
#include "src/device/device.h"

extern const kiln_embedded library_strided;

/* The bytes from `start + low` up to `start + high`. */
struct reach {
    int64_t low, high;
};

static bool extend(struct reach *reach, int64_t size, int64_t stride)
{
    int64_t span = 0;
    int64_t *end = stride < 0 ? &reach->low : &reach->high;
    return !__builtin_mul_overflow(size - 1, stride, &span) &&
           !__builtin_add_overflow(*end, span, end) && *end > INT64_MIN / 2 && *end < INT64_MAX / 2;
}

static kiln_status check_reach(kiln_device *device, const struct strided *layout, const char *dst,
                               const char *src)
{
    struct reach to = {0, layout->unit}, from = to;
    for (const struct strided_axis *axis = layout->axes; axis < layout->axes + layout->rank; axis++)
        if (!extend(&to, axis->size, axis->to) || !extend(&from, axis->size, axis->from))
            return FAIL(KILN_ERR_INVALID,
                        "kiln_copy_strided: out of bounds: a stride is too large");
    TRY(memory_check_range(device, "kiln_copy_strided", "dst", dst + to.low,
                           (size_t)(to.high - to.low)));
    TRY(memory_check_range(device, "kiln_copy_strided", "src", src + from.low,
                           (size_t)(from.high - from.low)));
    if (dst + to.low < src + from.high && src + from.low < dst + to.high)
        return FAIL(KILN_ERR_INVALID, "kiln_copy_strided: `dst` and `src` overlap");
    return KILN_OK;
}

static kiln_status launch(kiln_stream *stream, void *dst, const void *src,
                          const struct strided *layout, int64_t units)
{
    kiln_kernel *kernel = NULL;
    TRY(stock_kernel(stream->device,
                     &(struct blueprint){.program = &library_strided, .kernel = "strided"},
                     &kernel));
    return KILN_LAUNCH(stream, kernel, kiln_grid_items(units), dst, src,
                       kiln_arg_bytes(layout, sizeof *layout), units);
}

kiln_status kiln_copy_strided(kiln_stream *stream, void *dst, const void *src, size_t element_bytes,
                              const kiln_axis *axes, size_t rank)
{
    REQUIRE_HANDLE(stream);
    if (rank > 0)
        REQUIRE(axes);
    if (rank > STRIDED_MAX_RANK)
        return FAIL(KILN_ERR_INVALID, "%s: at most %d axes, not %zu", __func__, STRIDED_MAX_RANK,
                    rank);
    struct strided layout = {.rank = (int32_t)rank + 1};
    uint64_t bits = 8 | element_bytes | (uintptr_t)dst | (uintptr_t)src;
    int64_t bytes = (int64_t)element_bytes;
    for (size_t i = 0; i < rank; i++) {
        layout.axes[i] =
            (struct strided_axis){axes[i].size, axes[i].dst_stride, axes[i].src_stride};
        bits |= (uint64_t)axes[i].dst_stride | (uint64_t)axes[i].src_stride;
        if (axes[i].size < 0 || __builtin_mul_overflow(bytes, axes[i].size, &bytes))
            return FAIL(KILN_ERR_INVALID, "%s: axis %zu has no valid size", __func__, i);
    }
    if (bytes <= 0)
        return bytes == 0 ? KILN_OK : FAIL(KILN_ERR_INVALID, "%s: too large an element", __func__);
    REQUIRE(dst);
    REQUIRE(src);
    layout.unit = (int32_t)(bits & -bits);
    layout.axes[rank] =
        (struct strided_axis){(int64_t)element_bytes / layout.unit, layout.unit, layout.unit};
    TRY(check_reach(stream->device, &layout, dst, src));
    return launch(stream, dst, src, &layout, bytes / layout.unit);
}
