/* Types that the host and the kernels share. */
#ifndef KILN_TESTS_SHAPES_H
#define KILN_TESTS_SHAPES_H

#include <stdbool.h>
#include <stdint.h>

enum colour { RED, GREEN, BLUE = 70000 };
enum direction { DOWN = -1, UP = 1 };

/* Compilers disagree on the registers in which these three travel. */
struct count_and_mean {
    int32_t count;
    double mean;
};

struct point_and_tag {
    float x, y;
    int32_t tag;
};

struct scale_and_target {
    float scale;
    int64_t *target;
};

struct three_bytes {
    uint8_t bytes[3];
};

struct over_aligned {
    _Alignas(16) float first;
    int32_t second;
};

struct cache_line {
    _Alignas(64) int32_t value;
};

struct nearly_4k {
    int32_t words[900];
};

/* X(type, name, least, most) */
#define INTEGER_TYPES(X)                                                                           \
    X(bool, flag, 0, 1)                                                                            \
    X(int8_t, i8, INT8_MIN, INT8_MAX)                                                              \
    X(uint8_t, u8, 0, UINT8_MAX)                                                                   \
    X(int16_t, i16, INT16_MIN, INT16_MAX)                                                          \
    X(uint16_t, u16, 0, UINT16_MAX)                                                                \
    X(int32_t, i32, INT32_MIN, INT32_MAX)                                                          \
    X(uint32_t, u32, 0, UINT32_MAX)                                                                \
    X(int64_t, i64, INT64_MIN, INT64_MAX)                                                          \
    X(uint64_t, u64, 0, UINT64_MAX)                                                                \
    X(long long, ll, INT64_MIN, INT64_MAX)                                                         \
    X(size_t, size, 0, SIZE_MAX)

#endif
