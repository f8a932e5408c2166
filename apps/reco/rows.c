#include "apps/reco/commands.h"

#include <stdio.h>
#include <stdlib.h>

static bool report_print(struct reco *reco)
{
    if (reco->settings->timing == TIMING_OFF)
        return true;
    const char *report = reco_report(reco, reco->settings->timing);
    return report && fputs(report, stderr) >= 0;
}

int rows_print(const struct settings *settings, const struct telescope *telescope,
               const char *header, const struct batch_calls *calls, void *user)
{
    struct reco reco;
    int status = reco_open(&reco, settings, telescope);
    if (status == EXIT_SUCCESS) {
        puts(header);
        if (!reco_run(&reco, calls, user) || !report_print(&reco))
            status = EXIT_FAILURE;
    }
    reco_close(&reco);
    return status;
}
