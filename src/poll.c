#include "src/poll.h"

#include "base/common.h"
#include "base/error.h"

static _Thread_local struct poller {
    kiln_poll_callback gives_up;
    void *user;
    struct polling *volatile current; /* a signal's handler reads it */
} poller;

void poll_set(kiln_poll_callback gives_up, void *user)
{
    poller.gives_up = gives_up;
    poller.user = user;
}

void poll_begin(struct polling *polling)
{
    *polling = (struct polling){0};
    if (poller.gives_up)
        poller.current = polling;
}

struct polling *poll_current(void)
{
    return poller.current;
}

int64_t poll_slice(int64_t deadline)
{
    struct polling *polling = poller.current;
    if (!polling)
        return deadline;
    if (polling->deadline == 0) { /* most calls need no time, and so spare the clock */
        polling->deadline = deadline;
        return 0;
    }
    polling->has_waited = true;
    const int64_t end = clock_now() + POLL_PERIOD;
    return MIN(polling->deadline, end);
}

/* The callback may call Kiln, and set another. */
bool poll_gives_up(struct polling *polling)
{
    const struct poller own = poller;
    poller = (struct poller){0};
    polling->has_given_up = polling->has_given_up || own.gives_up(own.user);
    poller = own;
    return polling->has_given_up;
}

bool poll_again(struct polling *polling, kiln_status *status)
{
    if (!poller.current)
        return false;
    if (*status == KILN_ERR_TIMEOUT && clock_now() < polling->deadline) {
        if (!(polling->has_waited ? poll_gives_up(polling) : polling->has_given_up))
            return true;
        *status = FAIL(KILN_ERR_TIMEOUT, "the wait was given up");
    }
    poller.current = NULL;
    return false;
}
