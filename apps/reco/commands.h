/* The commands. Each returns its exit status. */
#ifndef KILN_APPS_RECO_COMMANDS_H
#define KILN_APPS_RECO_COMMANDS_H

#include "apps/reco/reco.h"

int clusters_command(const struct settings *settings);
int tracks_command(const struct settings *settings);
int demo_command(const struct settings *settings);

/* Opens the chain, prints `header` and the rows of every batch, and reports if it was asked to. */
int rows_print(const struct settings *settings, const struct telescope *telescope,
               const char *header, const struct batch_calls *calls, void *user);

#endif
