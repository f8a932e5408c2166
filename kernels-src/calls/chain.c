/* A scan of integers in a single pass, by Merrill and Garland's decoupled look-back.
 *
 * Each block takes the next tile, and publishes its sum in the tile's link. It then adds up the
 * links before it, back to one that holds the sum of everything so far, and publishes that too. It
 * only waits for blocks that have taken their tiles, and so are running. The order of the additions
 * depends on timing, which floats would show. */
#include <kiln/kernel.h>

#ifndef ELEMENT
#define ELEMENT int32_t
#endif

#include "../types.h"
#include "tiles.h"

#define WARP 32
#define WARPS (CHAIN_THREADS / WARP)
#define WIDTH (16 / (int)sizeof(ACCUMULATOR)) /* neighbouring elements that a thread takes */
#define TILE CHAIN_TILE((int)sizeof(ACCUMULATOR))

struct inputs {
    _Alignas(WIDTH * sizeof(ELEMENT)) ELEMENT at[WIDTH];
};

struct sums {
    _Alignas(16) ACCUMULATOR at[WIDTH];
};

/* A link has a word for each 32 bits of its sum, with the state above those. A reader that finds
 * the same state in all has one whole sum, so no fence is needed. */
#define LINK_WORDS ((int)sizeof(ACCUMULATOR) / 4)
enum state { EMPTY, OWN_SUM, SUM_SO_FAR };

static void publish(uint64_t *links, int64_t tile, enum state state, ACCUMULATOR sum)
{
    for (int word = 0; word < LINK_WORDS; word++)
        kiln_atomic_exchange(&links[tile * LINK_WORDS + word],
                             (uint64_t)state << 32 | (uint32_t)((uint64_t)sum >> 32 * word));
}

static enum state peek(const volatile uint64_t *links, int64_t tile, ACCUMULATOR *sum)
{
    const uint64_t low = links[tile * LINK_WORDS];
    const uint64_t high = LINK_WORDS > 1 ? links[tile * LINK_WORDS + 1] : low;
    *sum = (ACCUMULATOR)(high << 32 | (uint32_t)low);
    return low >> 32 == high >> 32 ? (enum state)(low >> 32) : EMPTY;
}

/* A warp's job: the sum of all earlier tiles. Lane k reads the link k + 1 before `tile`. */
static ACCUMULATOR look_back(kiln_context kiln, const uint64_t *links, int64_t tile)
{
    ACCUMULATOR before = 0;
    for (int64_t own = tile - 1 - kiln_lane_id();; own -= WARP) {
        ACCUMULATOR sum = 0;
        enum state state = own < 0 ? SUM_SO_FAR : EMPTY;
        while (state == EMPTY)
            state = peek(links, own, &sum);
        const uint32_t whole = kiln_warp_ballot(state == SUM_SO_FAR);
        before += kiln_warp_sum(kiln_lane_id() <= __builtin_ctz(whole) ? sum : 0);
        if (whole)
            return before;
    }
}

/* `left` counts the elements from `in` on, and zeros stand for those past the end. */
static struct sums load(const ELEMENT *in, int32_t at, int32_t left, bool is_plain)
{
    struct sums own;
    if (is_plain) {
        const struct inputs inputs = *(const struct inputs *)(in + at);
        for (int k = 0; k < WIDTH; k++)
            own.at[k] = (ACCUMULATOR)inputs.at[k];
    } else {
        for (int k = 0; k < WIDTH; k++)
            own.at[k] = at + k < left ? (ACCUMULATOR)in[at + k] : 0;
    }
    return own;
}

static void store(ACCUMULATOR *out, int32_t at, int32_t left, bool is_plain, struct sums own)
{
    if (is_plain) {
        *(struct sums *)(out + at) = own;
        return;
    }
    for (int k = 0; k < WIDTH; k++)
        if (at + k < left)
            out[at + k] = own.at[k];
}

/* Turns a warp's rows into their scan, and returns their sum. */
static ACCUMULATOR scan_rows(kiln_context kiln, struct sums *rows, bool inclusive)
{
    ACCUMULATOR total = 0;
#pragma unroll
    for (int row = 0; row < CHAIN_ROUNDS; row++) {
        ACCUMULATOR own = 0;
        for (int k = 0; k < WIDTH; k++)
            own += rows[row].at[k];
        ACCUMULATOR sum = total + kiln_warp_scan(own);
        for (int k = 0; k < WIDTH; k++) {
            const ACCUMULATOR next = sum + rows[row].at[k];
            rows[row].at[k] = inclusive ? next : sum;
            sum = next;
        }
        total = kiln_warp_broadcast(sum, WARP - 1);
    }
    return total;
}

/* Turns the sums of the tile's warps into the sum of everything before each. */
static void link_tile(kiln_context kiln, uint64_t *links, int64_t tile, ACCUMULATOR *warps)
{
    const ACCUMULATOR own = kiln_lane_id() < WARPS ? warps[kiln_lane_id()] : 0;
    const ACCUMULATOR within = kiln_warp_scan(own), sum = kiln_warp_sum(own);
    if (kiln_lane_id() == 0)
        publish(links, tile, OWN_SUM, sum);
    const ACCUMULATOR before = look_back(kiln, links, tile);
    if (kiln_lane_id() == 0)
        publish(links, tile, SUM_SO_FAR, before + sum);
    if (kiln_lane_id() < WARPS)
        warps[kiln_lane_id()] = before + within;
}

/* It needs a block for each tile. `scratch` starts as zeros: the tiles taken, and then the links.
 */
static void scan_tile(kiln_context kiln, ACCUMULATOR *warps, const ELEMENT *in, ACCUMULATOR *out,
                      uint64_t *scratch, int64_t n, bool inclusive)
{
    const int64_t tile =
        (int64_t)kiln_block_broadcast(kiln_thread_id() == 0 ? kiln_atomic_add(scratch, 1) : 0, 0);
    in += tile * TILE;
    out += tile * TILE;
    const int32_t left = n - tile * TILE < TILE ? (int32_t)(n - tile * TILE) : TILE;
    const int32_t first = (kiln_warp_id() * CHAIN_ROUNDS * WARP + kiln_lane_id()) * WIDTH;
    const bool is_plain = left == TILE && (uintptr_t)in % sizeof(struct inputs) == 0 &&
                          (uintptr_t)out % sizeof(struct sums) == 0;
    struct sums rows[CHAIN_ROUNDS];
    if (is_plain) {
#pragma unroll
        for (int row = 0; row < CHAIN_ROUNDS; row++)
            rows[row] = load(in, first + row * WARP * WIDTH, left, true);
    } else {
#pragma unroll
        for (int row = 0; row < CHAIN_ROUNDS; row++)
            rows[row] = load(in, first + row * WARP * WIDTH, left, false);
    }
    const ACCUMULATOR sum = scan_rows(kiln, rows, inclusive);
    if (kiln_lane_id() == 0)
        warps[kiln_warp_id()] = sum;
    kiln_barrier();
    if (kiln_warp_id() == 0)
        link_tile(kiln, scratch + 1, tile, warps);
    kiln_barrier();
    const ACCUMULATOR before = warps[kiln_warp_id()];
#pragma unroll
    for (int row = 0; row < CHAIN_ROUNDS; row++) {
        for (int k = 0; k < WIDTH; k++)
            rows[row].at[k] += before;
        store(out, first + row * WARP * WIDTH, left, is_plain, rows[row]);
    }
}

#define SCAN(name, inclusive)                                                                      \
    KILN_KERNEL(name, KILN_IN(ELEMENT, in), KILN_INOUT(uint64_t, scratch),                         \
                KILN_OUT(ACCUMULATOR, out), KILN_VAL(int64_t, n))                                  \
    {                                                                                              \
        KILN_SHARED ACCUMULATOR warps[WARPS];                                                      \
        scan_tile(kiln, warps, in, out, scratch, n, inclusive);                                    \
    }                                                                                              \
    KILN_BOUNDS(name, CHAIN_THREADS, 3, 0)

SCAN(exclusive_scan, false)
SCAN(inclusive_scan, true)
