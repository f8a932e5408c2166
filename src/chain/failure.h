/* A job's failure, kept for the thread that collects it. */
#ifndef KILN_CHAIN_FAILURE_H
#define KILN_CHAIN_FAILURE_H

#include "base/error.h"

#include <kiln/chain.h>

struct failure {
    struct outcome outcome;
    bool raised;
    int64_t values[4];
};

/* Keeps this thread's last error, unless `status` is KILN_OK or a failure is kept already. */
void failure_keep(struct failure *failure, kiln_status status);

kiln_status failure_report(const struct failure *failure);

/* Puts the step's name in front of the message. */
void failure_blame(struct failure *failure, const kiln_step *step);

#endif
