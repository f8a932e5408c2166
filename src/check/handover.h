/* Order within a launch that no barrier gives: by warp calls, and by fences and atomics.
 *
 * A thread that has passed a fence *publishes* with each atomic what came before that fence, and
 * all that it knows. An atomic on the same address then *knows* those publications. Where a limit
 * is passed, more is taken to be known, so that no race is made up. */
#ifndef KILN_CHECK_HANDOVER_H
#define KILN_CHECK_HANDOVER_H

#include "src/check/list.h"
#include "src/check/map.h"
#include "src/check/shadow.h"

#define WARP_LANES 32
#define KNOWN_ADDRESSES 6

/* Each time is an epoch, up to which publications are known. Zeroed, it knows none. */
struct knowledge {
    uint64_t everywhere;
    size_t count;
    struct channel {
        uint64_t key, time;
    } channels[KNOWN_ADDRESSES];
};

/* It covers what came before these epochs. */
struct fence {
    uint64_t thread, warp, block; /* in its own thread, its warp and its block */
    bool is_for_grid;
    size_t record; /* of its publications, from 1 and with the dropped ones; or 0 */
};

/* What a thread comes after. */
struct view {
    uint64_t lanes[WARP_LANES]; /* each lane's accesses before that epoch */
    uint64_t met;               /* the latest of those */
    struct fence fence;         /* its latest; there is none if `thread` is 0 */
    struct knowledge knowledge;
};

/* A launch's. Zeroed, it has none. */
struct handovers {
    struct list records;   /* struct publication, by time */
    struct list published; /* struct knowledge */
    struct map addresses;  /* to an index of that, from 1 */
    uint64_t everywhere;   /* the time of the latest that was past a limit */
    size_t dropped;        /* records, the oldest, which count as known to whoever knows any */
    uint64_t horizon;      /* the time of the latest of those */
};

/* The threads meet at a new epoch. A block's `lanes` are 0. */
void views_join(struct view *const *views, size_t count, uint32_t lanes, uint64_t epoch);

/* `key` stands for an address. To publish takes a new epoch, and is false if memory ran out. */
void handovers_acquire(const struct handovers *handovers, struct view *view, uint64_t key);
bool handovers_publish(struct handovers *handovers, struct view *view, uint64_t key,
                       struct stamp now);

/* Whether a thread of `block` knows of a publication that an earlier access comes before. The
 * second is for an atomic, which comes before later publications at its address. */
bool handovers_cover(const struct handovers *handovers, const struct view *view, uint32_t block,
                     struct stamp earlier);
bool view_knows(const struct view *view, uint64_t key, uint64_t time);

void handovers_free(struct handovers *handovers);

#endif
