/* The settings that have been tried, and how each has fared. */
#ifndef KILN_TOOLS_KILN_TUNE_TRIALS_H
#define KILN_TOOLS_KILN_TUNE_TRIALS_H

#include "tools/kiln/tune/setting.h"

enum fate {
    FATE_PENDING,
    FATE_OK,
    FATE_DIFFERS,
    FATE_COMPILE,
    FATE_REFUSED, /* its block, say, is too large */
    FATE_FAILED,  /* the kernel raised an error */
    FATE_CRASHED,
    FATE_HUNG,
    FATE_UNLUCKY, /* the cause is not the setting, so a later search tries it again */
    FATE_COUNT
};

extern const char *const fate_names[FATE_COUNT];

struct trial {
    struct setting setting;
    enum fate fate;
    kiln_status status;      /* of a failure, unless it only differs */
    char *reason;            /* of a failure */
    double seconds, fastest; /* the median launch, and the best */
    int64_t launches;
    int place; /* from 1 among those that finished the race; else 0 */
    bool is_built;
    bool is_barred; /* a default that --where forbids: it wins only if no other works */
};

struct trials {
    const struct space *space;
    struct trial **items; /* in no order, but after trials_rank() */
    size_t count, capacity;
    json_t *seen; /* a set of descriptions, so that a value that a list repeats counts once */
    struct trial *usual;
};

/* Leaves *out null if the setting is there already. */
kiln_status trials_add(struct trials *trials, const struct setting *setting, struct trial **out);

/* Puts first those that ran and were right, from the best on, and returns their number. */
size_t trials_rank(struct trials *trials);

size_t trials_count(const struct trials *trials, enum fate fate);
size_t trials_count_tried(const struct trials *trials);
void trials_free(struct trials *trials);

void trial_fail(struct trial *trial, enum fate fate, const char *reason);

#endif
