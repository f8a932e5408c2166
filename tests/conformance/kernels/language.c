/* Standard headers, printing, and names that C's library has too. */
#include "verdict.h"

#include <float.h>
#include <kiln/kernel.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* The most parameters that a file may have: p10 to p87, in base 8. */
#define EIGHT(row)                                                                                 \
    KILN_SCALAR(int32_t, p##row##0, row##0), KILN_SCALAR(int32_t, p##row##1, row##1),              \
        KILN_SCALAR(int32_t, p##row##2, row##2), KILN_SCALAR(int32_t, p##row##3, row##3),          \
        KILN_SCALAR(int32_t, p##row##4, row##4), KILN_SCALAR(int32_t, p##row##5, row##5),          \
        KILN_SCALAR(int32_t, p##row##6, row##6), KILN_SCALAR(int32_t, p##row##7, row##7)
#define EXPANDED_PARAMS(...) KILN_PARAMS(__VA_ARGS__)
EXPANDED_PARAMS(EIGHT(1), EIGHT(2), EIGHT(3), EIGHT(4), EIGHT(5), EIGHT(6), EIGHT(7), EIGHT(8))

struct padded {
    char letter;
    double number;
};

static float twice(float value)
{
    return 2 * value;
}

static int32_t last_times_threads(kiln_context kiln)
{
    return kiln_block_sum(KILN_PARAM(p87));
}

KILN_KERNEL(memcpy, KILN_INOUT(struct verdict, verdict), KILN_VAL(int32_t, y1))
{
    EXPECT(KILN_PARAM(p10) == -1 && KILN_PARAM(p45) == 45 && twice(1.5f) == 3);
    EXPECT(last_times_threads(kiln) == -2 * kiln_thread_count());
    EXPECT(offsetof(struct padded, number) == 8 && HAS_TYPE(sizeof(char), size_t));
    EXPECT((bool)(y1 + 254) == true && INT_MAX == (1U << 31) - 1 && UINT64_C(1) << 63 > INT64_MAX);
    EXPECT(1 + FLT_EPSILON > 1 && 1 + FLT_EPSILON / (float)y1 == 1 && M_PI == acos(-1));

    const int unix = y1, linux = 3;
    EXPECT(unix + linux == 5);

    char text[16];
    memset(text, 'x', sizeof text);
    memcpy(text, "abc", 4);
    memmove(text + 1, text, 4);
    EXPECT(strlen(text) == 4 && strcmp(text, "aabc") == 0 && memcmp(text, "ab", 2) < 0);
    EXPECT(HAS_TYPE(strlen(text), size_t) && HAS_TYPE(sqrtf(2), float));
}

KILN_KERNEL(printf, KILN_VAL(float, main))
{
    KILN_ONCE printf("%s %d %lld %.2f %c\n", "block", (int)kiln_block_id(), LLONG_MIN, main, '!');
}
