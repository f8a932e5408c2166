/* The values that a search's command line gives to the kernel. */
#ifndef KILN_TOOLS_KILN_TUNE_INPUTS_H
#define KILN_TOOLS_KILN_TUNE_INPUTS_H

#include "tools/kiln/tune/setting.h"

/* Fills in the job's bindings for the default's kernel, once the axes' kinds are known. */
kiln_status inputs_read(struct space *space, const kiln_signature *kernel);

#endif
