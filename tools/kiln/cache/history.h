/* A copy of the journal, so that its lock is not held while a report is made. */
#ifndef KILN_TOOLS_KILN_CACHE_HISTORY_H
#define KILN_TOOLS_KILN_CACHE_HISTORY_H

#include "cache/journal.h"

#include <jansson.h>

struct past_miss {
    struct journal_miss slot;
    json_t *note;  /* null if it cannot be read */
    bool was_lost; /* its build had been stored before */
};

/* Zeroed, it is that of a cache with no journal. */
struct history {
    int64_t hits, misses, time_saved;
    struct past_miss recent[JOURNAL_MAX_MISSES]; /* the newest first */
    size_t count, damaged_notes;
    bool damaged;
};

/* With `repair`, what is found damaged is also dropped from the journal. It creates nothing. */
kiln_status history_read(struct history *history, const struct folder *folder, bool repair);
void history_free(struct history *history);

#endif
