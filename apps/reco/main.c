/* kiln-reco: detector reconstruction on Kiln's chains, written against the public API alone. */
#include "apps/reco/commands.h"

#include <stdlib.h>

static int command_run(const struct settings *settings)
{
    if (settings->command == COMMAND_CLUSTERS)
        return clusters_command(settings);
    return settings->command == COMMAND_TRACKS ? tracks_command(settings) : demo_command(settings);
}

int main(int argc, char **argv)
{
    static struct settings settings;
    int status = EXIT_SUCCESS;
    if (settings_parse(&settings, argc, argv, &status))
        status = command_run(&settings);
    return status == EXIT_SUCCESS && !output_check() ? EXIT_FAILURE : status;
}
