/* One pass of a stable radix sort, on the 8 bits from `shift` up: count, place, and then scatter.
 *
 * The keys are cut into tiles, and neighbouring tiles make up a part. A tile's keys with some digit
 * go behind three others: all with a smaller digit, whose numbers are in totals[digit]; those with
 * that digit in earlier parts, by_part[digit][part]; and those in the earlier tiles of its own
 * part, by_tile[tile][digit].
 *
 * A block has SORT_THREADS threads and tiles of TILE keys, or one thread and tiles of any size. */
#include <kiln/kernel.h>

#include "../parts.h"
#include "tiles.h"

/* A key is read as the unsigned KEY, and a value as WORDS of WORD. OFFSET holds the count. */
#ifndef KEY
#define KEY uint32_t
#endif
#ifndef IS_FLOAT
#define IS_FLOAT 0
#endif
#ifndef WORD
#define WORD uint32_t
#endif
#ifndef WORDS
#define WORDS 0
#endif
#ifndef OFFSET
#define OFFSET uint32_t
#endif

#define TEAM 16 /* neighbouring threads, which take a contiguous run of a tile */
#define TEAMS (SORT_THREADS / TEAM)
#define ONE_PLACE (1U << TEAM)
#define TILE SORT_TILE(sizeof(KEY), sizeof(WORD))
#define ITEMS (TILE / SORT_THREADS)
#define BATCH (KILN_ON_GPU ? 15 : 8) /* loads that a thread starts before it needs the first */

#define ONES ((KEY)-1)
#define SIGN ((KEY)(ONES - ONES / 2))
#define INFINITE ((KEY)(sizeof(KEY) == 4 ? 0x7f800000 : 0x7ff0000000000000))

/* Keys are put in the order of their bits XOR `flip`. A float first gets bits that rise with its
 * value, with one zero; and NaNs come last either way. */
static int32_t digit_of(KEY key, KEY flip, int32_t shift)
{
    if (IS_FLOAT) {
        const KEY size = key & (KEY)~SIGN;
        key = size > INFINITE ? (KEY)~flip : (KEY)(key & SIGN ? SIGN - size : SIGN + size);
    }
    return (int32_t)((KEY)(key ^ flip) >> shift & (DIGITS - 1));
}

/* A block of one thread takes turns between tallies, so that equal digits do not wait for each
 * other. */
#define TALLIES 4

static int tallies_used(kiln_context kiln)
{
    return kiln_thread_count() == 1 ? TALLIES : 1;
}

static uint32_t tally_of(kiln_context kiln, uint32_t (*tallies)[DIGITS], int64_t digit)
{
    uint32_t sum = 0;
    for (int tally = 0; tally < tallies_used(kiln); tally++)
        sum += tallies[tally][digit];
    return sum;
}

static void count_tile(kiln_context kiln, uint32_t (*tallies)[DIGITS], const KEY *keys, int64_t n,
                       KEY flip, int32_t shift)
{
    const int64_t threads = kiln_thread_count();
    int64_t at = 0;
    for (; at + BATCH * threads <= n; at += BATCH * threads) {
        KEY batch[BATCH];
        for (int k = 0; k < BATCH; k++)
            batch[k] = keys[at + k * threads + kiln_thread_id()];
        for (int k = 0; k < BATCH; k++)
            kiln_shared_atomic_add(
                &tallies[k % tallies_used(kiln)][digit_of(batch[k], flip, shift)], 1U);
    }
    KILN_FOR_THREADS(i, n - at) {
        kiln_shared_atomic_add(&tallies[0][digit_of(keys[at + i], flip, shift)], 1U);
    }
}

/* A block for each part. It leaves the part's own counts in `by_part`. */
KILN_KERNEL(count, KILN_IN(KEY, keys), KILN_OUT(uint32_t, by_tile), KILN_OUT(OFFSET, by_part),
            KILN_VAL(int64_t, n), KILN_VAL(int64_t, tile_size), KILN_VAL(uint32_t, part_tiles),
            KILN_VAL(KEY, flip), KILN_VAL(int32_t, shift))
{
    KILN_SHARED uint32_t tallies[TALLIES][DIGITS];
    KILN_FOR_THREADS_2D(tally, tallies_used(kiln), digit, DIGITS) {
        tallies[tally][digit] = 0;
    }
    kiln_barrier();
    const int64_t first = kiln_block_id() * part_tiles;
    for (int64_t tile = first; tile < first + part_tiles && tile * tile_size < n; tile++) {
        KILN_FOR_THREADS(digit, DIGITS) {
            by_tile[tile * DIGITS + digit] = tally_of(kiln, tallies, digit);
        }
        kiln_barrier();
        count_tile(kiln, tallies, keys + tile * tile_size, lesser(tile_size, n - tile * tile_size),
                   flip, shift);
        kiln_barrier();
    }
    KILN_FOR_THREADS(digit, DIGITS) {
        by_part[digit * kiln_block_count() + kiln_block_id()] = tally_of(kiln, tallies, digit);
    }
}

/* Scans each row of `by_part`. */
KILN_KERNEL(place, KILN_INOUT(OFFSET, by_part), KILN_OUT(OFFSET, totals), KILN_VAL(int64_t, parts))
{
    const int64_t share = (parts - 1) / kiln_thread_count() + 1;
    const int64_t first = kiln_thread_id() * share, end = lesser(parts, first + share);
    KILN_FOR_BLOCKS(digit, DIGITS) {
        OFFSET *row = by_part + digit * parts;
        OFFSET own = 0;
        for (int64_t part = first; part < end; part++)
            own += row[part];
        OFFSET before = kiln_block_scan(own);
        for (int64_t part = first; part < end; part++) {
            const OFFSET next = before + row[part];
            row[part] = before;
            before = next;
        }
        if (kiln_thread_id() == kiln_thread_count() - 1)
            totals[digit] = before;
    }
}

struct tile {
    /* The tile in its new order, so that neighbouring threads write neighbouring elements. */
    union {
        KEY keys[TILE];
        WORD words[TILE];
    };
    /* In units of ONE_PLACE, where in the tile a team's next key with that digit goes. */
    uint32_t next[TEAMS][DIGITS];
    OFFSET moves[DIGITS]; /* from a place in the tile to its place in the output */
};

/* Counts the tile's digits, and fills `next` and `moves`. Each thread sees to the digit of its
 * own number, whose first key goes to `place` in the output. */
static void plan_tile(kiln_context kiln, struct tile *tile, const KEY *own, KEY flip, int32_t shift,
                      OFFSET place)
{
    KILN_FOR_THREADS_2D(team, TEAMS, digit, DIGITS) {
        tile->next[team][digit] = 0;
    }
    kiln_barrier();
    uint32_t *counts = tile->next[kiln_thread_id() / TEAM];
#pragma unroll
    for (int k = 0; k < ITEMS; k++)
        kiln_shared_atomic_add(&counts[digit_of(own[k], flip, shift)], 1U);
    kiln_barrier();
    const int32_t digit = kiln_thread_id();
    uint32_t total = 0;
    for (int team = 0; team < TEAMS; team++)
        total += tile->next[team][digit];
    uint32_t start = kiln_block_scan(total);
    tile->moves[digit] = place - start;
    for (int team = 0; team < TEAMS; team++) {
        const uint32_t next = start + tile->next[team][digit];
        tile->next[team][digit] = start * ONE_PLACE;
        start = next;
    }
    kiln_barrier();
}

/* Any warp call orders its lanes' accesses. */
static void meet_in_warp(kiln_context kiln)
{
    (void)kiln_warp_ballot(1);
}

/* Takes a place from `next`. The members of a team that take from the same one also set their bits
 * below ONE_PLACE, and so learn who else came, and get their places in the order of their numbers.
 */
static uint32_t take_place(kiln_context kiln, volatile uint32_t *next)
{
    const int32_t member = kiln_thread_id() % TEAM;
    kiln_shared_atomic_add(next, ONE_PLACE | 1U << member);
    meet_in_warp(kiln);
    const uint32_t after = *next;
    meet_in_warp(kiln);
    *next = after & -ONE_PLACE;
    meet_in_warp(kiln);
    return after / ONE_PLACE - (uint32_t)__builtin_popcount(after & (ONE_PLACE - (1U << member)));
}

/* A tile of n < TILE keys is filled up with keys that come last. */
static void scatter_tile(kiln_context kiln, struct tile *tile, const KEY *keys, const WORD *values,
                         KEY *keys_out, WORD *values_out, int32_t n, KEY flip, int32_t shift,
                         OFFSET place)
{
    const int32_t team = kiln_thread_id() / TEAM;
    const int32_t first = team * TEAM * ITEMS + kiln_thread_id() % TEAM;
    KEY own[ITEMS];
    uint32_t staged[ITEMS];
    OFFSET targets[ITEMS];
#pragma unroll
    for (int k = 0; k < ITEMS; k++)
        own[k] = first + k * TEAM < n ? keys[first + k * TEAM] : IS_FLOAT ? ONES : (KEY)~flip;
    plan_tile(kiln, tile, own, flip, shift, place);
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        staged[k] = take_place(kiln, &tile->next[team][digit_of(own[k], flip, shift)]);
        tile->keys[staged[k]] = own[k];
    }
    kiln_barrier();
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        const int32_t at = k * SORT_THREADS + kiln_thread_id();
        const KEY key = tile->keys[at];
        targets[k] = tile->moves[digit_of(key, flip, shift)] + (OFFSET)at;
        if (at < n)
            keys_out[targets[k]] = key;
    }
    for (int64_t word = 0; word < WORDS; word++) {
        kiln_barrier();
#pragma unroll
        for (int k = 0; k < ITEMS; k++)
            if (first + k * TEAM < n)
                tile->words[staged[k]] = values[(int64_t)(first + k * TEAM) * WORDS + word];
        kiln_barrier();
#pragma unroll
        for (int k = 0; k < ITEMS; k++) {
            const int32_t at = k * SORT_THREADS + kiln_thread_id();
            if (at < n)
                values_out[(int64_t)targets[k] * WORDS + word] = tile->words[at];
        }
    }
}

/* A block of one thread has no lanes to rank. If kiln_stream_stop() has ended the launches before
 * this one, `places` are rubbish, and only `last` keeps it within the outputs. */
static void scatter_serially(OFFSET *places, const KEY *keys, const WORD *values, KEY *keys_out,
                             WORD *values_out, int64_t n, OFFSET last, KEY flip, int32_t shift)
{
#pragma unroll 4
    for (int64_t i = 0; i < n; i++) {
        const KEY key = keys[i];
        const OFFSET next = places[digit_of(key, flip, shift)]++;
        const int64_t place = (int64_t)(next < last ? next : last);
        keys_out[place] = key;
        for (int64_t word = 0; word < WORDS; word++)
            values_out[place * WORDS + word] = values[i * WORDS + word];
    }
}

/* A block for each tile. On a GPU, those that run at one time so write neighbouring bytes: blocks
 * that went through several tiles each took half as long again. */
KILN_KERNEL(scatter, KILN_IN(KEY, keys), KILN_IN(WORD, values), KILN_IN(uint32_t, by_tile),
            KILN_IN(OFFSET, by_part), KILN_IN(OFFSET, totals), KILN_OUT(KEY, keys_out),
            KILN_OUT(WORD, values_out), KILN_VAL(int64_t, n), KILN_VAL(int64_t, tile_size),
            KILN_VAL(uint32_t, part_tiles), KILN_VAL(KEY, flip), KILN_VAL(int32_t, shift))
{
    KILN_SHARED struct tile tile;
    const int64_t start = kiln_block_id() * tile_size, length = lesser(tile_size, n - start);
    const int64_t parts = (uint32_t)(kiln_block_count() - 1) / part_tiles + 1;
    keys += start;
    values += start * WORDS;
    by_tile += kiln_block_id() * DIGITS;
    by_part += (uint32_t)kiln_block_id() / part_tiles;
    if (kiln_thread_count() == 1) {
        OFFSET smaller = 0;
        for (int digit = 0; digit < DIGITS; smaller += totals[digit++])
            tile.moves[digit] = smaller + by_part[digit * parts] + by_tile[digit];
        scatter_serially(tile.moves, keys, values, keys_out, values_out, length, (OFFSET)(n - 1),
                         flip, shift);
        return;
    }
    const int32_t digit = kiln_thread_id();
    const OFFSET earlier = by_part[digit * parts] + by_tile[digit];
    const OFFSET place = earlier + kiln_block_scan(totals[digit]);
    if (length == TILE)
        scatter_tile(kiln, &tile, keys, values, keys_out, values_out, TILE, flip, shift, place);
    else
        scatter_tile(kiln, &tile, keys, values, keys_out, values_out, (int32_t)length, flip, shift,
                     place);
}

KILN_BOUNDS(scatter, SORT_THREADS, 3, 0)
