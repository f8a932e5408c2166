/* One attempt at a unit's native build. Only a compiler in this process makes a step block. It ends
 * in the disk cache if the build is there, or arrives there from a process that claimed it first;
 * else it compiles. */
#ifndef KILN_RTC_JIT_ATTEMPT_H
#define KILN_RTC_JIT_ATTEMPT_H

#include "rtc/jit/store.h"

struct attempt {
    struct store *store;
    const struct unit *unit;
    struct claim claim;
    bool compiling;
    int64_t started; /* compiling */
    struct lang_output text;
    struct compilation job;
};

void attempt_begin(struct attempt *attempt, struct store *store, const struct unit *unit);

/* What to poll for news, or -1. */
int attempt_descriptor(const struct attempt *attempt);

/* Call it at once, on news, and several times a second. It is over once this fails or sets *out. */
kiln_status attempt_continue(struct attempt *attempt, bool has_news, struct image **out);

/* Frees an attempt, and stops it if it is not over. */
void attempt_end(struct attempt *attempt);

/* A whole attempt with a compiler in this process, in the caller's time. */
kiln_status attempt_run(struct store *store, const struct unit *unit, struct image **out);

#endif
