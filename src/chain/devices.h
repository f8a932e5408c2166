/* A pipeline's devices. The host's is opened only for the first step that runs there. */
#ifndef KILN_CHAIN_DEVICES_H
#define KILN_CHAIN_DEVICES_H

#include "src/chain/side.h"

/* Opens the device `name` with the pipeline's device options. */
kiln_status pipeline_open_device(kiln_pipeline *pipeline, const char *name, kiln_side side);

kiln_status pipeline_open_side(kiln_pipeline *pipeline, kiln_side side);

#endif
