/* The best setting as an entry of a tuned file: see src/device/tuned_file.h. */
#ifndef KILN_TOOLS_KILN_TUNE_ENTRY_H
#define KILN_TOOLS_KILN_TUNE_ENTRY_H

#include "tools/kiln/tune/ranking.h"

/* Fails before the search if the file cannot be written, or is there and is no tuned file. */
kiln_status entry_reserve(const char *path, const char *source);

/* Adds the entry, in place of one for the same device, kernel and source, and puts all staged files
 * in their places. An interrupted search's does not replace a finished one's. It sets
 * ranking->output if it has written. */
kiln_status entry_save(struct ranking *ranking, const char *path);

#endif
