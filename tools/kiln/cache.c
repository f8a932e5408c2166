#include "tools/kiln/command.h"

#include <stddef.h>

static const struct command *const subcommands[] = {&cache_ls_command,     &cache_show_command,
                                                    &cache_stats_command,  &cache_why_command,
                                                    &cache_verify_command, &cache_prune_command,
                                                    &cache_clear_command,  &cache_export_command,
                                                    &cache_import_command, NULL};

const struct command cache_command = {
    .name = "cache",
    .summary = "inspect, check, trim and copy the cache of compiled kernels",
    .details =
        "Works on the disk cache that --cache-dir or KILN_CACHE_DIR names, or else on\n"
        "$XDG_CACHE_HOME/kiln or ~/.cache/kiln. All commands are safe while programs use it,\n"
        "and ls, show, stats, why and a plain verify change nothing.\n",
    .examples = "  kiln cache ls --sort hits\n"
                "  kiln cache why\n"
                "  kiln cache prune --older-than 30d\n",
    .subcommands = subcommands,
};
