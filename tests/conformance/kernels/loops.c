/* The grid, and the loops over it. */
#include "verdict.h"

#include <kiln/kernel.h>

/* Each kind of loop adds to its own third of `visits`. */
KILN_KERNEL(visit, KILN_INOUT(int32_t, visits), KILN_VAL(int64_t, n))
{
    KILN_FOR(i, n)
        kiln_atomic_add(&visits[i], 1);
    KILN_FOR_BLOCKS(i, n) {
        KILN_FOR_THREADS(j, 3)
            kiln_atomic_add(&visits[n + i], (int32_t)j);
        KILN_FOR_THREADS_2D(y, 2, x, 3)
            kiln_atomic_add(&visits[2 * n + i], 1 << (y * 3 + x));
    }
}

/* Writes where each block's share starts, without running through it. */
KILN_KERNEL(first_of_share, KILN_OUT(int64_t, firsts), KILN_VAL(int64_t, n))
{
    KILN_FOR(i, n) {
        firsts[kiln_block_id()] = i;
        kiln_raise(1, 0, 0, 0); /* only this lets a loop be left */
        return;
    }
}

KILN_KERNEL(rules, KILN_INOUT(struct verdict, verdict), KILN_VAL(int64_t, negative))
{
    int evaluated = 0;
    int64_t sum = 0;
    KILN_FOR(i, (evaluated++, 10)) {
        EXPECT(HAS_TYPE(i, int64_t));
        if (i % 2)
            continue;
        sum += i;
    }
    KILN_FOR_BLOCKS(i, (evaluated++, 10)) {
        if (i < 9)
            continue;
        sum += 100 * i;
    }
    KILN_FOR_THREADS(i, (evaluated++, 4)) {
        EXPECT(HAS_TYPE(i, int64_t) && i % kiln_thread_count() == kiln_thread_id());
        if (i == 1)
            continue;
        sum += 1000 * i;
    }
    KILN_FOR_THREADS_2D(y, (evaluated++, 2), x, (evaluated++, 3)) {
        EXPECT((y * 3 + x) % kiln_thread_count() == kiln_thread_id());
        if (x == 1)
            continue;
        sum += 10000;
    }
    EXPECT(evaluated == 5);
    EXPECT(sum == 45920);

    KILN_FOR(i, negative)
        EXPECT(0);
    KILN_FOR_BLOCKS(i, INT64_MIN)
        EXPECT(0);
    KILN_FOR_THREADS(i, negative)
        EXPECT(0);
    KILN_FOR_THREADS_2D(y, negative, x, negative)
        EXPECT(0);
    KILN_FOR_THREADS_2D(y, 5, x, 0)
        EXPECT(0);

    /* Each is one statement. */
    if (negative > 0)
        KILN_ONCE EXPECT(0);
    else
        sum = 0;
    if (negative > 0)
        KILN_FOR(i, 1)
            EXPECT(0);
    else
        sum++;
    EXPECT(sum == 1);
}

KILN_KERNEL(position, KILN_INOUT(struct verdict, verdict), KILN_INOUT(int64_t, id_sum),
            KILN_VAL(int64_t, blocks), KILN_VAL(int32_t, threads), KILN_VAL(int32_t, index))
{
    EXPECT(kiln_block_count() == blocks && kiln_block_id() >= 0 && kiln_block_id() < blocks);
    EXPECT(kiln_thread_count() == threads && kiln_thread_id() >= 0 && kiln_thread_id() < threads);
    EXPECT(kiln_warp_id() * kiln_warp_size() + kiln_lane_id() == kiln_thread_id());
    EXPECT(kiln_range_index() == index);
    KILN_ONCE kiln_atomic_add(id_sum, kiln_block_id() + 1);
}

KILN_BOUNDS(position, 0, 0, 7)
