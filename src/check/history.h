/* The ops that have run, for as long as another could still race with them. The worker's own. */
#ifndef KILN_CHECK_HISTORY_H
#define KILN_CHECK_HISTORY_H

#include "src/backend.h"
#include "src/check/order.h"

#define NO_EPOCH UINT64_MAX

struct deed {
    uint64_t serial, first_epoch;
    uint64_t stream;                 /* its number */
    const char *call;                /* of a copy, such as "kiln_zero" */
    struct routine *routine;         /* of a launch; the history owns it */
    const struct check_table *table; /* of its build; null if that has no hooks */
    uint32_t grid[3], block[3];
};

/* One slot's deeds, from `first` to before `end`. */
struct record {
    struct deed *deeds;
    size_t first, end, capacity;
    uint64_t unordered; /* the first epoch that does not come before the op that runs */
};

struct history {
    struct record *records;
    size_t slots;
    uint64_t epoch; /* the latest */
};

/* Forgets the deeds that come before `settled`. Returns whether none is left. */
bool history_settle(struct history *history, const struct order *settled);

/* Starts the deed of an op that has this order. Null if memory ran out; else valid until the slot's
 * next. */
struct deed *history_begin(struct history *history, size_t slot, const struct order *order,
                           struct deed deed);

/* Goes on with the slot's latest deed, after those of others. */
void history_resume(struct history *history, size_t slot, const struct order *order);

/* Whether the deed of an epoch is forgotten; and that deed, where it is not. */
bool history_has_forgotten(const struct history *history, size_t slot, uint64_t epoch);
const struct deed *history_find(const struct history *history, size_t slot, uint64_t epoch);

void history_clear(struct history *history);

#endif
