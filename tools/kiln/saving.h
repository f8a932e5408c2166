/* --save and --print, for the commands that run a kernel. */
#ifndef KILN_TOOLS_KILN_SAVING_H
#define KILN_TOOLS_KILN_SAVING_H

#include "tools/kiln/binding.h"

/* Checks both flags before any long work, and tells whether data will go to standard output. */
kiln_status saving_reserve(struct request *request, bool *stdout_is_data);

/* Writes the files of --save, which take their places if the command succeeds. */
kiln_status saving_stage(const struct request *request, const struct bindings *bindings);

#endif
