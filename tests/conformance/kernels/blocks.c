/* What the threads of a block share, and what all blocks do. */
#include "verdict.h"

#include <kiln/kernel.h>

enum { WORDS_48K = 12 * 1024, WORDS_3M = 768 * 1024 };

KILN_KERNEL(tile, KILN_INOUT(struct verdict, verdict))
{
    KILN_SHARED int32_t words[WORDS_48K - 1];
    KILN_SHARED int32_t total;
    KILN_PRIVATE(int32_t, mirrored, 100);
    const int32_t mine = (int32_t)kiln_block_id() * 100000;
    KILN_ONCE total = 0;
    KILN_FOR_THREADS(i, WORDS_48K - 1)
        words[i] = mine + (int32_t)i;
    kiln_barrier();
    KILN_FOR_THREADS(i, 100)
        KILN_AT(mirrored, i) = words[WORDS_48K - 2 - i];
    kiln_barrier();
    KILN_FOR_THREADS_2D(y, 10, x, 10) {
        EXPECT(KILN_AT(mirrored, y * 10 + x) == mine + WORDS_48K - 2 - (y * 10 + x));
        kiln_shared_atomic_add(&total, 1);
    }
    kiln_barrier();
    EXPECT(total == 100);
}

KILN_KERNEL(large_tile, KILN_INOUT(struct verdict, verdict), KILN_VAL(int32_t, last))
{
    KILN_SHARED int32_t words[WORDS_3M];
    KILN_FOR_THREADS(i, WORDS_3M)
        words[i] = (int32_t)(i + kiln_block_id());
    kiln_barrier();
    EXPECT(words[last] == last + kiln_block_id() && words[WORDS_3M - 1 - last] == kiln_block_id());
}

/* Thread t of the group of n holds base + t. */
#define CHECK_COLLECTIVES(group, type, base, t, n)                                                 \
    EXPECT(kiln_##group##_sum((type)(base) + (type)(t)) ==                                         \
           (type)(base) * (type)(n) + (type)((n) * ((n)-1) >> 1));                                 \
    EXPECT(kiln_##group##_min((type)(base) + (type)(t)) == (type)(base));                          \
    EXPECT(kiln_##group##_max((type)(base) + (type)(t)) == (type)(base) + (type)((n)-1));          \
    EXPECT(kiln_##group##_scan((type)(base)) == (type)(base) * (type)(t));                         \
    EXPECT(kiln_##group##_broadcast((type)(base) + (type)(t), 0) == (type)(base));                 \
    EXPECT(HAS_TYPE(kiln_##group##_sum((type)1), type));                                           \
    EXPECT(HAS_TYPE(kiln_##group##_scan((type)1), type))

#define CHECK_GROUPS(type, base)                                                                   \
    CHECK_COLLECTIVES(block, type, base, kiln_thread_id(), kiln_thread_count());                   \
    CHECK_COLLECTIVES(warp, type, base, kiln_lane_id(), kiln_warp_size())

KILN_KERNEL(collectives, KILN_INOUT(struct verdict, verdict))
{
    CHECK_GROUPS(int32_t, -5);
    CHECK_GROUPS(uint32_t, 0x80000001U);
    CHECK_GROUPS(int64_t, -0x100000001);
    CHECK_GROUPS(uint64_t, 0x8000000000000001U);
    CHECK_GROUPS(float, -1.5f);
    CHECK_GROUPS(double, 0x1.00000001p0);
    int evaluated = 0;
    EXPECT(kiln_block_sum(++evaluated) == kiln_thread_count());
    EXPECT(kiln_block_scan(++evaluated) == 2 * kiln_thread_id());
    EXPECT(kiln_block_broadcast(++evaluated, 0) == 3);
}

struct processor {
    int64_t factor;
    int64_t *state;
};

KILN_KERNEL(process)
{
    const struct processor *processor = &KILN_CONSTANT(struct processor)[kiln_range_index()];
    KILN_ONCE *processor->state = *processor->state * 10 + processor->factor;
}

KILN_KERNEL(read_constant, KILN_OUT(uint8_t, out), KILN_VAL(int64_t, n))
{
    KILN_FOR(i, n)
        out[i] = KILN_CONSTANT(uint8_t)[i];
}

KILN_KERNEL(warps, KILN_INOUT(struct verdict, verdict))
{
    KILN_SHARED int32_t ring[1024];
    const int32_t own = kiln_thread_id(), count = kiln_thread_count(), lane = kiln_lane_id();
    const int32_t first = own - lane, lanes = count - first < 32 ? count - first : 32;
    int32_t passed = own;
    for (int32_t step = 0; step < 3; step++) {
        ring[own] = passed;
        kiln_barrier();
        passed = ring[(own + 1) % count];
        kiln_barrier();
    }
    EXPECT(passed == (own + 3) % count);
    EXPECT(kiln_warp_shuffle(own, 32 + lanes - 1) == first + lanes - 1);
    EXPECT(kiln_warp_shuffle_up(own * 0.5, 3) == (lane < 3 ? own : own - 3) * 0.5);
    EXPECT(kiln_warp_shuffle_down((int64_t)own, 5) == (lane + 5 < lanes ? own + 5 : own));
    EXPECT(kiln_warp_shuffle_xor((float)own, 9) == (float)((lane ^ 9) < lanes ? own ^ 9 : own));
    EXPECT(kiln_warp_ballot(lane % 2 == 0) == (0x55555555U & ~0U >> (32 - lanes)));
    EXPECT(kiln_warp_any(lane == lanes - 1) == 1);
    EXPECT(kiln_warp_any(lane == 32) == 0);
    EXPECT(kiln_warp_all(0.5F / (float)lanes) == 1);
    EXPECT(kiln_warp_all(lane > 0) == 0);
}

KILN_KERNEL(volume, KILN_INOUT(int32_t, cells), KILN_VAL(int32_t, depth), KILN_VAL(int32_t, height),
            KILN_VAL(int32_t, width))
{
    KILN_FOR_3D(z, depth, y, height, x, width) {
        kiln_atomic_add(&cells[(z * height + y) * width + x], (int32_t)(1 + 1000 * z));
    }
    KILN_FOR_2D(y, height, x, width) {
        kiln_atomic_add(&cells[y * width + x], (int32_t)(10 * y));
    }
}
