/* The subcommands, each in a file of its own. */
#ifndef KILN_TOOLS_KILN_COMMAND_H
#define KILN_TOOLS_KILN_COMMAND_H

#include "tools/kiln/request.h"

struct command {
    const char *name, *summary;
    const char *synopsis;           /* what follows the name */
    const char *details, *examples; /* before and after the flags in its help */
    const char *notes;              /* formats and corners, at the end of it; may be null */
    uint64_t flags;
    kiln_status (*run)(struct request *request);
    /* In place of `run`, up to a null. Their names start with this one's and a blank. */
    const struct command *const *subcommands;
};

extern const struct command run_command, tune_command, build_command, embed_command, cache_command,
    info_command;
extern const struct command cache_ls_command, cache_show_command, cache_stats_command,
    cache_why_command, cache_verify_command, cache_prune_command, cache_clear_command,
    cache_export_command, cache_import_command;

#endif
