/* The subcommands, each in a file of its own. */
#ifndef KILN_CLI_COMMAND_H
#define KILN_CLI_COMMAND_H

#include "src/cli/request.h"

struct command {
    const char *name, *summary;
    const char *synopsis;           /* what follows the name */
    const char *details, *examples; /* before and after the flags in its help */
    uint64_t flags;
    kiln_status (*run)(struct request *request);
};

extern const struct command run_command, build_command, embed_command, info_command;

#endif
