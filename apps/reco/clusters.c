#include "apps/reco/commands.h"
#include "apps/reco/frame_file.h"

#include <stdio.h>
#include <stdlib.h>

struct clusters {
    struct frame_file file;
    struct frames frames;
    int next_file, next_frame;
    bool has_failed;
};

static bool frame_add(struct clusters *run, const char *path)
{
    if (!frame_file_read(&run->file, path))
        return false;
    struct pixel *pixels = frames_begin(&run->frames, run->file.count);
    if (!pixels) {
        run->frames.frame_count = 0;
        return false;
    }
    for (size_t i = 0; i < run->file.count; i++)
        pixels[i] = run->file.pixels[i].pixel;
    frames_end(&run->frames, run->file.count);
    return true;
}

/* The frames before a bad one still make a batch, so what is printed does not depend on its size.
 */
static enum reading batch_fill(struct reco *reco, kiln_job *job, void *user)
{
    const struct settings *settings = reco->settings;
    struct clusters *run = user;
    struct frames *frames = &run->frames;
    frames->frame_count = frames->pixel_count = 0;
    while (!run->has_failed && run->next_file < settings->file_count &&
           frames->frame_count < settings->batch && frames->pixel_count < BATCH_PIXELS)
        run->has_failed = !frame_add(run, settings->files[run->next_file++]);
    if (frames->frame_count == 0)
        return run->has_failed ? READ_FAILED : READ_END;
    return reco_put_frames(reco, job, frames) ? READ_ONE : READ_FAILED;
}

static bool batch_print(struct reco *reco, kiln_job *job, void *user)
{
    struct clusters *run = user;
    const struct clusterer *own = kiln_job_instance(job, reco->clusterer, 0);
    for (int32_t frame = 0; frame < own->frame_count; frame++, run->next_frame++)
        for (int32_t i = own->first_cluster[frame]; i < own->first_cluster[frame + 1]; i++) {
            const struct cluster *c = &own->clusters[i];
            printf("%d,%" PRIu32 ",%d,%d,%d,%d,%.6f,%.6f,%" PRIu32 ",%" PRIu64 "\n",
                   run->next_frame, c->size, c->xmin, c->xmax, c->ymin, c->ymax,
                   (double)c->sum_x / c->size, (double)c->sum_y / c->size, c->peak, c->total);
        }
    return output_check();
}

int clusters_command(const struct settings *settings)
{
    static const struct batch_calls calls = {batch_fill, batch_print};
    struct clusters run = {0};
    int status = EXIT_FAILURE;
    if (frame_file_init(&run.file, settings->width, settings->height))
        status =
            rows_print(settings, NULL, "frame,size,xmin,xmax,ymin,ymax,x_mean,y_mean,peak,total",
                       &calls, &run);
    frame_file_free(&run.file);
    frames_free(&run.frames);
    return status;
}
