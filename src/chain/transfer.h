/* Transfers in bulk, of whatever is due on a side. */
#ifndef KILN_CHAIN_TRANSFER_H
#define KILN_CHAIN_TRANSFER_H

#include "src/chain/side.h"

/* Of one processor's resources or, if that is null, of all. */
kiln_status transfer_in_bulk(kiln_job *job, const kiln_processor *processor, kiln_side to);

/* After the last step: outputs to the host, and external resources to their own side. */
kiln_status transfer_results(kiln_job *job);

#endif
