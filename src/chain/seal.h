/* From declarations to a pipeline that can run: all that a job needs is allocated here, once. */
#ifndef KILN_CHAIN_SEAL_H
#define KILN_CHAIN_SEAL_H

#include "src/chain/side.h"

/* Fixes the declarations, and makes all that jobs need. */
kiln_status pipeline_seal(kiln_pipeline *pipeline);

void pipeline_unseal(kiln_pipeline *pipeline);

#endif
