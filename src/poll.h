/* A thread's callback of kiln_set_poll(). A call that asks it waits in slices: each ends as if the
 * timeout had passed, and the call is made again. */
#ifndef KILN_POLL_H
#define KILN_POLL_H

#include "base/clock.h"

#include <kiln.h>

#define POLL_PERIOD (50 * MILLISECOND)

struct polling {
    int64_t deadline; /* the whole call's; 0 until it first waits */
    bool has_waited, has_given_up;
};

void poll_set(kiln_poll_callback gives_up, void *user);

void poll_begin(struct polling *polling);
bool poll_again(struct polling *polling, kiln_status *status);

/* Where such a call is under way, the end of its slice; else `deadline`. */
int64_t poll_slice(int64_t deadline);

/* The call that this thread is in, or null. */
struct polling *poll_current(void);

/* Asks the callback, unless it has already given up. */
bool poll_gives_up(struct polling *polling);

/* Returns the status of `call`, which must do nothing if it times out. */
#define RETURN_POLLED(call)                                                                        \
    do {                                                                                           \
        struct polling polling;                                                                    \
        kiln_status polled;                                                                        \
        poll_begin(&polling);                                                                      \
        do                                                                                         \
            polled = (call);                                                                       \
        while (poll_again(&polling, &polled));                                                     \
        return polled;                                                                             \
    } while (0)

#endif
