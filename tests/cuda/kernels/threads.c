/* What only a block of many threads can get wrong. A kernel raises the line that is false. */
#include <kiln/kernel.h>

#define EXPECT(condition)                                                                          \
    if (!(condition))                                                                              \
    kiln_raise(__LINE__, kiln_thread_id(), kiln_thread_count(), 0)

/* The expected values come from a serial loop over the group's threads. */
#define CHECK(group, type, first, count)                                                           \
    {                                                                                              \
        type sum = 0, before = 0, least = 99, most = 0;                                            \
        for (int t = (first); t < (first) + (count); t++) {                                        \
            const type value = (type)value_of(t);                                                  \
            before += t < kiln_thread_id() ? value : 0;                                            \
            sum += value;                                                                          \
            least = value < least ? value : least;                                                 \
            most = value > most ? value : most;                                                    \
        }                                                                                          \
        const type own = (type)value_of(kiln_thread_id());                                         \
        EXPECT(kiln_##group##_sum(own) == sum);                                                    \
        EXPECT(kiln_##group##_scan(own) == before);                                                \
        EXPECT(kiln_##group##_min(own) == least);                                                  \
        EXPECT(kiln_##group##_max(own) == most);                                                   \
        EXPECT(kiln_##group##_broadcast(own, (count)-1) == (type)value_of((first) + (count)-1));   \
    }

static int value_of(int thread)
{
    return (thread * 37 + 11) % 89;
}

KILN_KERNEL(collectives)
{
    const int threads = kiln_thread_count(), first = kiln_warp_id() * kiln_warp_size();
    const int lanes = threads - first < kiln_warp_size() ? threads - first : kiln_warp_size();
    CHECK(block, int32_t, 0, threads)
    CHECK(block, uint64_t, 0, threads)
    CHECK(block, float, 0, threads)
    CHECK(warp, uint32_t, first, lanes)
    CHECK(warp, double, first, lanes)
    EXPECT(kiln_block_min(kiln_thread_id() == threads - 1 ? 2.0f : NAN) == 2);
}

/* Adds 1 to each of the first ny * nx `visits`, for each of three loops. */
KILN_KERNEL(loops, KILN_INOUT(int32_t, visits), KILN_VAL(int64_t, ny), KILN_VAL(int64_t, nx))
{
    KILN_PRIVATE(int64_t, own, 3000);
    const int64_t n = ny > 0 && nx > 0 ? ny * nx : -1;
    KILN_FOR(i, n) {
        kiln_atomic_add(&visits[i], 1);
    }
    if (kiln_block_id() > 0)
        return;
    KILN_FOR_THREADS(i, n) {
        EXPECT(i % kiln_thread_count() == kiln_thread_id());
        KILN_AT(own, i) = 7 * i;
        kiln_atomic_add(&visits[i], 1);
    }
    kiln_barrier();
    KILN_FOR_THREADS_2D(y, ny, x, nx) {
        /* NOLINTNEXTLINE(clang-analyzer-core.*): the loop above has set them all */
        EXPECT(x >= 0 && x < nx && KILN_AT(own, y * nx + x) == 7 * (y * nx + x));
        if (x % 2 == 0) {
            kiln_atomic_add(&visits[y * nx + x], 1);
            continue;
        }
        kiln_atomic_add(&visits[y * nx + x], 1);
    }
}

/* All 48 KiB, and a collective beside them. */
KILN_KERNEL(full_tile, KILN_VAL(int32_t, shift))
{
    KILN_SHARED int32_t words[12 * 1024];
    KILN_FOR_THREADS(i, 12 * 1024) {
        words[i] = (int32_t)i;
    }
    kiln_barrier();
    EXPECT(kiln_block_sum(1) == kiln_thread_count());
    KILN_FOR_THREADS(i, 12 * 1024) {
        EXPECT(words[(i + shift) % (12 * 1024)] == (i + shift) % (12 * 1024));
    }
}

/* CUDA has its own `min` and `float3`, and its sqrt of a float is a float. */
typedef struct {
    float x, y, z;
} float3;

static int min(int a, int b)
{
    return a < b ? a : b;
}

KILN_KERNEL(as_in_c, KILN_INOUT(float, sum), KILN_VAL(float, two))
{
    const float3 point = {two, 0, 0};
    EXPECT(sqrt(point.x) == M_SQRT2 && min(1, 2) == 1 && sizeof fabs(two) == sizeof(double));
    kiln_atomic_add(sum, FLT_TRUE_MIN);
}

KILN_KERNEL(store, KILN_OUT(int32_t, out), KILN_VAL(int64_t, at))
{
    out[at] = 7;
}
