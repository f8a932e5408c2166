/* The reconstruction chain: a pipeline with the steps that a command needs, and the loop that runs
 * batches through it. */
#ifndef KILN_APPS_RECO_RECO_H
#define KILN_APPS_RECO_RECO_H

#include "apps/reco/frames.h"
#include "apps/reco/telescope.h"

#include "kernels-src/reco/processors.h"

#include <kiln/chain.h>

enum { STEP_CLUSTER, STEP_FOLLOW, STEP_FIT, STEP_COUNT, KERNELS_A_STEP = 3 };

struct reco {
    const struct settings *settings;
    struct telescope telescope;

    kiln_pipeline *pipeline;
    kiln_chain *chain;
    kiln_processor *clusterer, *follower, *fitter, *notebook;
    kiln_resource *pixels, *clusters, *hits, *notes;
    kiln_kernel *kernels[STEP_COUNT][KERNELS_A_STEP];

    double scale;
    int64_t retries;
};

/* Returns an exit status. It must be closed even if that is not 0. Clustering alone needs no
 * `telescope`. */
int reco_open(struct reco *reco, const struct settings *settings,
              const struct telescope *telescope);
void reco_close(struct reco *reco);

/* `fill` gives a job its input, or says that there is none left. `take` gets the jobs back in
 * order. Those that were filled before a failed `fill` are still taken. */
struct batch_calls {
    enum reading (*fill)(struct reco *reco, kiln_job *job, void *user);
    bool (*take)(struct reco *reco, kiln_job *job, void *user);
};
bool reco_run(struct reco *reco, const struct batch_calls *calls, void *user);

/* Null on failure. */
const char *reco_report(struct reco *reco, enum timing form);

/* For `fill`: the input of a chain that starts with pixels, or with hits. The second returns
 * cleared tiles for `tracks` tracks, and the caller sets their number. */
bool reco_put_frames(struct reco *reco, kiln_job *job, const struct frames *frames);
struct fitter *reco_put_hits(struct reco *reco, kiln_job *job, int32_t tracks);

/* Host memory that travels with a job, for what only the command needs. `fill` makes it. */
void *reco_make_notes(struct reco *reco, kiln_job *job, size_t bytes);
const void *reco_read_notes(struct reco *reco, kiln_job *job);

#endif
