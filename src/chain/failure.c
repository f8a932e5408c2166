#include "src/chain/failure.h"

#include "src/chain/declarations.h"

#include <stdlib.h>

void failure_keep(struct failure *failure, kiln_status status)
{
    if (status == KILN_OK || failure->outcome.status != KILN_OK)
        return;
    outcome_keep(&failure->outcome, status);
    failure->raised = status == KILN_ERR_KERNEL && kiln_last_raise(failure->values) == KILN_OK;
}

kiln_status failure_report(const struct failure *failure)
{
    const kiln_status status = outcome_report(&failure->outcome);
    if (status != KILN_OK && failure->raised)
        error_set_raise(failure->values);
    return status;
}

void failure_blame(struct failure *failure, const kiln_step *step)
{
    char *findings = failure->outcome.findings;
    const kiln_status status = outcome_report(&failure->outcome);
    failure->outcome.findings = NULL;
    outcome_keep(&failure->outcome, FAIL(status, "step `%s`: %s", step->name, kiln_last_error()));
    free(failure->outcome.findings);
    failure->outcome.findings = findings;
}
