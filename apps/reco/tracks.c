#include "apps/reco/commands.h"
#include "apps/reco/track_file.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct notes {
    int32_t count;
    int64_t events[];
};

static enum reading batch_fill(struct reco *reco, kiln_job *job, void *user)
{
    struct track_file *file = user;
    if (!file->has_next)
        return READ_END;
    const int32_t most = (int32_t)reco->settings->batch;
    struct notes *notes =
        reco_make_notes(reco, job, sizeof *notes + (size_t)most * sizeof(int64_t));
    struct fitter *own = notes ? reco_put_hits(reco, job, most) : NULL;
    if (!own)
        return READ_FAILED;
    enum reading reading = READ_ONE;
    int32_t count = 0;
    while (count < most && reading == READ_ONE) {
        reading = track_file_next(file, &notes->events[count],
                                  own->hits + count / TILE * file->plane_count, count % TILE);
        count += reading == READ_ONE;
    }
    notes->count = *own->track_count = count;
    if (reading == READ_FAILED || count == 0)
        return reading;
    return succeeded(kiln_job_batch(job, (uint32_t)count)) ? READ_ONE : READ_FAILED;
}

static bool track_is_finite(const struct state_tile *states, int32_t plane_count, int lane)
{
    double sum = 0;
    for (int32_t plane = 0; plane < plane_count; plane++)
        for (int i = 0; i < STATE_SIZE; i++)
            sum += states[plane].value[i][lane] + states[plane].error[i][lane];
    return isfinite(sum);
}

static bool track_print(const struct track_file *file, int64_t event,
                        const struct state_tile *states, const struct quality_tile *quality,
                        int lane)
{
    if (!track_is_finite(states, file->plane_count, lane))
        return FAIL("%s: the hits of event %" PRId64 " do not fix a track: check their variances, "
                    "--momentum and --field",
                    file->table->lines.name, event);
    for (int32_t plane = 0; quality->accepted[lane] && plane < file->plane_count; plane++) {
        const double(*value)[TILE] = states[plane].value, (*error)[TILE] = states[plane].error;
        printf("%" PRId64 ",%d,%.10g,%.10g,%.10g,%.7g,%.7g,%.7g,%.7g,%.7g,%.7g,%.7g,%d\n", event,
               file->planes[plane].id, file->planes[plane].x, value[STATE_Y][lane],
               value[STATE_Z][lane], value[STATE_SLOPE_Y][lane], value[STATE_SLOPE_Z][lane],
               error[STATE_Y][lane], error[STATE_Z][lane], error[STATE_SLOPE_Y][lane],
               error[STATE_SLOPE_Z][lane], quality->chi2[lane], quality->ndf[lane]);
    }
    return true;
}

static bool batch_print(struct reco *reco, kiln_job *job, void *user)
{
    const struct track_file *file = user;
    const struct notes *notes = reco_read_notes(reco, job);
    const struct fitter *own = kiln_job_instance(job, reco->fitter, 0);
    for (int32_t i = 0; notes && i < notes->count; i++)
        if (!track_print(file, notes->events[i], own->states + i / TILE * file->plane_count,
                         &own->quality[i / TILE], i % TILE))
            return false;
    return notes && output_check();
}

int tracks_command(const struct settings *settings)
{
    static const struct batch_calls calls = {batch_fill, batch_print};
    struct track_file file;
    int status = EXIT_FAILURE;
    if (track_file_open(&file, settings->files[0], settings->resolution)) {
        struct telescope telescope;
        telescope_init(&telescope, settings);
        for (int32_t i = 0; i < file.plane_count; i++)
            telescope_add(&telescope, file.planes[i].x);
        status = rows_print(
            settings, &telescope,
            "event,plane,x,y,z,slope_y,slope_z,err_y,err_z,err_slope_y,err_slope_z,chi2,ndf",
            &calls, &file);
    }
    track_file_close(&file);
    return status;
}
