/* What a CPU's block calls between its loops over threads. It follows <kiln/kernel.h>. Not for
 * users.
 *
 * Collectives join values in the order that <kiln/detail/gpu_ops.h> does, so they give its bits.
 * libtcc's code calls the library's copies of these functions. */
#ifndef KILN_DETAIL_CPU_THREADS_H
#define KILN_DETAIL_CPU_THREADS_H

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */

#define KILN_GRID_THREADS_(context) ((context)->kiln_threads)
#define KILN_ALIASED_(context) ((int)__builtin_expect((context)->kiln_aliased, 0))
#define KILN_NEARLY_ALWAYS_(x) __builtin_expect_with_probability(x, 1, 1.0)
#define KILN_SPAN_(context) ((context)->kiln_span)
#define KILN_CALLER_(context) ((context)->kiln_caller)
#define KILN_BITS_(type, x) \
    __extension__({ __auto_type kiln_given = 1 ? (x) : 0; ((union { __typeof__(kiln_given) kiln_from; type kiln_to; }){kiln_given}).kiln_to; })

/* The arguments that choose among its cases are constants. */
#define KILN_FOLDED_ __attribute__((__always_inline__, __unused__)) static inline

#define KILN_ROLLED_ _Pragma("GCC unroll 1")

/* No compiler vectorises a loop that has this. */
#define kiln_stay_scalar_() __asm__("")

/* The block is the entry point's own copy. */
KILN_INLINE_ void kiln_set_caller_(const struct kiln_block_ *block, int thread)
{
    ((struct kiln_block_ *)(uintptr_t)block)->kiln_caller = thread;
}

/* The lowest positive state, or 0 if there is none. It is GONE if all threads are, and STUCK if they
 * wait at different barriers. */
KILN_INLINE_ int kiln_next_state_(const int *states, int threads)
{
    uint32_t lowest = UINT32_MAX;
    int highest = KILN_STATE_GONE_;
    for (int i = 0; i < threads; i++) {
        lowest = (uint32_t)states[i] - 1 < lowest ? (uint32_t)states[i] - 1 : lowest;
        highest = states[i] > highest ? states[i] : highest;
    }
    const int next = highest > 0 ? (int)lowest + 1 : highest;
    return next >= KILN_STATE_WAITS_ && next != highest ? KILN_STATE_STUCK_ : next;
}

/* ---- CUDA ---- */

KILN_INLINE_ void kiln_locate_(struct kiln_block_ *block)
{
    uint32_t *index = block->kiln_places + KILN_BLOCK_IDX_;
    const uint32_t *size = block->kiln_places + KILN_GRID_DIM_, id = (uint32_t)block->kiln_id;
    const uint32_t row = id < size[0] ? 0 : id / size[0];
    index[0] = id - row * size[0];
    index[2] = row < size[1] ? 0 : row / size[1];
    index[1] = row - index[2] * size[1];
}

/* In nanoseconds. */
KILN_INLINE_ long long kiln_clock_(void)
{
    extern int kiln_read_clock_(int, long *) __asm__("clock_gettime");
    long now[2] = {0};
    kiln_read_clock_(1, now);
    return now[0] * 1000000000LL + now[1];
}

/* Does the exchange of a group of a warp's lanes, and lets them go on. */
KILN_INLINE_ void kiln_exchange_(int *states, struct kiln_exchange_slot_ *slots, uint32_t group)
{
    uint32_t votes = 0;
    for (uint32_t rest = group; rest; rest &= rest - 1)
        votes |= (uint32_t)slots[__builtin_ctz(rest)].kiln_value ? rest & -rest : 0;
    for (uint32_t rest = group; rest; rest &= rest - 1) {
        struct kiln_exchange_slot_ *own = &slots[__builtin_ctz(rest)];
        own->kiln_result = own->kiln_source < 0 ? votes : group >> own->kiln_source & 1 ? slots[own->kiln_source].kiln_value : 0;
        states[__builtin_ctz(rest)] -= KILN_STATE_HELD_;
    }
}

/* Lets go each group of held lanes that is all of its mask, but for those that have returned; or, if
 * `state` is not 0, that is in that state. */
KILN_INLINE_ void kiln_release_warp_(int *states, struct kiln_exchange_slot_ *slots, int lanes, int state)
{
    uint32_t held = 0, alive = 0;
    for (int lane = 0; lane < lanes; lane++) {
        held |= (uint32_t)(state ? states[lane] == state : states[lane] >> 29 == 1) << lane;
        alive |= (uint32_t)(states[lane] != KILN_STATE_GONE_) << lane;
    }
    for (uint32_t group = 0; held; held &= ~group) {
        const uint32_t mask = (uint32_t)slots[__builtin_ctz(held)].kiln_mask;
        group = 0;
        for (uint32_t rest = held; rest; rest &= rest - 1)
            group |= (uint32_t)slots[__builtin_ctz(rest)].kiln_mask == mask ? rest & -rest : 0;
        if (state || (mask && !(mask & alive & ~group)))
            kiln_exchange_(states, slots, group);
    }
}

/* Lets go the threads that have yielded, and returns whether there are any. */
KILN_INLINE_ int kiln_wake_(int *states, int threads, const struct kiln_exchange_slot_ *slots)
{
    int count = 0;
    for (int i = 0; i < threads; i++) {
        const int has_yielded = states[i] >> 29 == 1 && slots[i].kiln_source == KILN_EXCHANGE_YIELD_;
        states[i] -= has_yielded ? KILN_STATE_HELD_ : 0;
        count += has_yielded;
    }
    return count > 0;
}

/* kiln_next_state_() where threads may be held. If none can go on, those that have yielded do; or
 * else the first go without the rest of their mask. */
__attribute__((__unused__)) static int kiln_release_(int *states, int threads, void *slots)
{
    for (int state = 0;; ) {
        for (int first = 0; first < threads; first += 32)
            kiln_release_warp_(states + first, (struct kiln_exchange_slot_ *)slots + first, threads - first < 32 ? threads - first : 32, state);
        state = kiln_next_state_(states, threads);
        if (state >> 29 != 1)
            return state;
        if (kiln_wake_(states, threads, (struct kiln_exchange_slot_ *)slots))
            state = 0;
    }
}

/* ---- Memory for arrays by thread that are too large for the stack ---- */

KILN_INLINE_ char *kiln_room_(void *rooms, int64_t which, int64_t bytes, int64_t alignment)
{
    struct kiln_room_ *room = (struct kiln_room_ *)rooms + which;
    if (room->kiln_bytes < bytes + alignment) {
        __builtin_free(room->kiln_start);
        room->kiln_bytes = bytes + alignment;
        room->kiln_start = __builtin_malloc((size_t)room->kiln_bytes);
    }
    return room->kiln_start ? (char *)room->kiln_start + -(uintptr_t)room->kiln_start % (uintptr_t)alignment : 0;
}

KILN_INLINE_ void kiln_free_rooms_(void *rooms, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        __builtin_free(((struct kiln_room_ *)rooms)[i].kiln_start);
}

/* ---- Collectives ---- */

/* A bit for each lane of the warp at `first` that takes part. */
KILN_FOLDED_ uint32_t kiln_present_(const int *states, int state, int first, int threads)
{
    if (!states)
        return threads % 32 == 0 || threads - first >= 32 ? UINT32_MAX : (1U << (threads - first)) - 1;
    uint32_t present = 0;
    for (int lane = 0; lane < 32 && first + lane < threads; lane++)
        present |= (uint32_t)(states[first + lane] == state) << lane;
    return present;
}

#define KILN_IS_PRESENT_(lane) (present == UINT32_MAX || present >> (lane) & 1)

/* kiln_join_*() on the vectors q[a] and q[b], into the first. */
#define KILN_JOIN_FOUR_(a, b) \
    if (op == KILN_MEET_SUM_) { \
        q[a] = (four)((four_sums)q[a] + (four_sums)q[b]); \
    } else { \
        const __auto_type takes = (op == KILN_MEET_MIN_ ? q[b] < q[a] : q[b] > q[a]) | (q[a] != q[a]); \
        q[a] = (four)(((__typeof__(takes))q[b] & takes) | ((__typeof__(takes))q[a] & ~takes)); \
    }

/* Sums are of the type `sum`, so that integers wrap. min and max pass over a NaN. */
#define KILN_MEETINGS_(suffix, type, sum) \
    KILN_FOLDED_ type kiln_join_##suffix(int op, type a, type b) \
    { \
        return op == KILN_MEET_MIN_ ? (((b < a) | (a != a)) ? b : a) \
             : op == KILN_MEET_MAX_ ? (((b > a) | (a != a)) ? b : a) : (type)((sum)a + (sum)b); \
    } \
    /* Each lane takes in the one that is 16 further on, then 8, and so on. */ \
    KILN_FOLDED_ type kiln_reduce_warp_##suffix(int op, const type *values, uint32_t present) \
    { \
        type own[32]; \
        if (present == UINT32_MAX) { \
            typedef type four __attribute__((__vector_size__(4 * sizeof(type)))); \
            typedef sum four_sums __attribute__((__vector_size__(4 * sizeof(type)))); \
            four q[8]; \
            __builtin_memcpy(q, values, sizeof q); \
            KILN_JOIN_FOUR_(0, 4) KILN_JOIN_FOUR_(1, 5) KILN_JOIN_FOUR_(2, 6) KILN_JOIN_FOUR_(3, 7) \
            KILN_JOIN_FOUR_(0, 2) KILN_JOIN_FOUR_(1, 3) KILN_JOIN_FOUR_(0, 1) \
            return kiln_join_##suffix(op, kiln_join_##suffix(op, q[0][0], q[0][2]), kiln_join_##suffix(op, q[0][1], q[0][3])); \
        } \
        for (int lane = 0; lane < 32; lane++) \
            own[lane] = present >> lane & 1 ? values[lane] : 0; \
        for (int step = 16; step > 0; present |= present >> step, step /= 2) \
            for (int lane = 0; lane < step; lane++) \
                if (present >> (lane + step) & 1) \
                    own[lane] = present >> lane & 1 ? kiln_join_##suffix(op, own[lane], own[lane + step]) : own[lane + step]; \
        return own[0]; \
    } \
    /* Sets sums[i + 1] to that of the lanes up to i, in steps of 1, 2, 4, 8 and 16. */ \
    KILN_FOLDED_ void kiln_scan_warp_##suffix(const type *values, uint32_t present, type *sums) \
    { \
        const int is_exact = (type)0.5 == 0; /* so that any order will do */ \
        sums[0] = 0; \
        for (int lane = 0; lane < 32; lane++) \
            sums[lane + 1] = KILN_IS_PRESENT_(lane) ? values[lane] : 0; \
        for (int lane = 0; lane < 32 && is_exact; lane++) \
            sums[lane + 1] = kiln_join_##suffix(KILN_MEET_SUM_, sums[lane], sums[lane + 1]); \
        for (int step = 1; step < 32 && !is_exact; step *= 2) \
            for (int lane = 32; lane > step; lane--) \
                sums[lane] = kiln_join_##suffix(KILN_MEET_SUM_, sums[lane - step], sums[lane]); \
    } \
    KILN_FOLDED_ void kiln_meet_warp_##suffix(int op, type *values, uint32_t present) \
    { \
        type results[33]; \
        uint32_t ballot = 0; \
        if (op == KILN_MEET_SCAN_) \
            kiln_scan_warp_##suffix(values, present, results); \
        for (int lane = 0; lane < 32 && op == KILN_MEET_BALLOT_; lane++) \
            ballot |= (uint32_t)(KILN_IS_PRESENT_(lane) && values[lane] != 0) << lane; \
        const type common = op < KILN_MEET_SCAN_ ? kiln_reduce_warp_##suffix(op, values, present) : (type)ballot; \
        for (int lane = 0; lane < 32; lane++) \
            if (KILN_IS_PRESENT_(lane)) \
                values[lane] = op == KILN_MEET_SCAN_ ? results[lane] : common; \
    } \
    /* A copy for each of many calls would take long to compile. */ \
    __attribute__((__unused__)) static void kiln_meet_##suffix(int op, type *values, type *result, \
                                                               const int *states, int state, int threads) \
    { \
        type so_far = 0, sums[33]; \
        if ((op & ~KILN_MEET_WARP_) == KILN_MEET_TAKE_) { \
            for (int i = 0; i < threads; i++) \
                values[i] = states[i] == state ? values[i] : 0; \
            return; \
        } \
        KILN_ROLLED_ for (int first = 0, has_begun = 0; first < threads; first += 32) { \
            const uint32_t present = kiln_present_(states, state, first, threads); \
            if (present == 0) \
                continue; \
            if (op & KILN_MEET_WARP_) { \
                kiln_meet_warp_##suffix(op - KILN_MEET_WARP_, values + first, present); \
            } else if (op == KILN_MEET_SCAN_) { \
                kiln_scan_warp_##suffix(values + first, present, sums); \
                for (int lane = 0; lane < 32; lane++) \
                    if (KILN_IS_PRESENT_(lane)) \
                        values[first + lane] = kiln_join_##suffix(op, so_far, sums[lane]); \
                so_far = kiln_join_##suffix(op, so_far, sums[32]); \
            } else { \
                const type part = kiln_reduce_warp_##suffix(op, values + first, present); \
                so_far = has_begun++ ? kiln_join_##suffix(op, so_far, part) : part; \
            } \
        } \
        if (result) \
            *result = so_far; \
    }
KILN_MEETINGS_(i32_, int32_t, uint32_t)
KILN_MEETINGS_(u32_, uint32_t, uint32_t)
KILN_MEETINGS_(f32_, float, float)
KILN_MEETINGS_(i64_, int64_t, uint64_t)
KILN_MEETINGS_(u64_, uint64_t, uint64_t)
KILN_MEETINGS_(f64_, double, double)

/* An enum kiln_meeting_ on numbers of an enum kiln_kind_, among the threads that are in `state`, or
 * all if `states` is null. A result that is the whole block's goes to *result; the others replace
 * `values`. Before threads take each other's, those of absent threads become 0. */
KILN_FOLDED_ void kiln_meet_(int op, int kind, void *values, void *result,
                             const int *states, int state, int threads)
{
#define KILN_MEET_AS_(KIND, suffix, type) \
    if (kind == KIND) \
        kiln_meet_##suffix(op, (type *)values, (type *)result, states, state, threads);
    KILN_MEET_AS_(KILN_KIND_I32_, i32_, int32_t)
    KILN_MEET_AS_(KILN_KIND_U32_, u32_, uint32_t)
    KILN_MEET_AS_(KILN_KIND_F32_, f32_, float)
    KILN_MEET_AS_(KILN_KIND_I64_, i64_, int64_t)
    KILN_MEET_AS_(KILN_KIND_U64_, u64_, uint64_t)
    KILN_MEET_AS_(KILN_KIND_F64_, f64_, double)
}

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
