/* What a search keeps on disk: its builds while it runs, and a line for each trial until it has
 * finished, so that the same command can resume it.
 *
 * Both are in tuning/ in the disk cache's folder or, without one, in a folder under TMPDIR. */
#ifndef KILN_TOOLS_KILN_TUNE_JOURNAL_H
#define KILN_TOOLS_KILN_TUNE_JOURNAL_H

#include "cache/key.h"
#include "tools/kiln/tune/trials.h"

#include <stdio.h>

/* Zeroed, it is closed. */
struct tuning_journal {
    struct text folder, path, builds;
    FILE *file;        /* null while another process has the same search */
    FILE *builds_lock; /* held, so that the builds of a search that was killed can be told */
};

/* `key` stands for all that the trials depend on. `options` are the device's. */
kiln_status tuning_journal_open(struct tuning_journal *journal, const char *const *options,
                                struct key key, bool is_fresh);

/* Adds the trials of earlier runs, and counts them. Damaged lines are left out. */
kiln_status tuning_journal_replay(struct tuning_journal *journal, struct trials *trials,
                                  size_t *count);

/* A failure to write costs only the resuming. */
void tuning_journal_add(struct tuning_journal *journal, const struct space *space,
                        const struct trial *trial);

void tuning_journal_close(struct tuning_journal *journal, bool is_finished);

#endif
