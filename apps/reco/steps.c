#include "apps/reco/steps.h"

#include <string.h>

#define OPTIONS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const kiln_status tried = (call);                                                          \
        if (tried != KILN_OK)                                                                      \
            return tried;                                                                          \
    } while (0)

#define PROCESSOR_CREATE(reco, name)                                                               \
    kiln_processor_create((reco)->pipeline, #name, KILN_TYPE(struct name), 1,                      \
                          offsetof(struct processors, name), &(reco)->name)

extern const kiln_embedded reco_kernels;

enum { FIND, SCAN, PACK }; /* the kernels of a step whose results vary in number */

/* ---- What the steps share ---- */

struct use {
    kiln_resource *resource;
    kiln_access access;
};

/* The lists end with a null. */
struct step_plan {
    const char *name;
    kiln_step_function function;
    const char *kernels[KERNELS_A_STEP + 1];
    struct use uses[5];
    kiln_param params[8];
};

/* Each step has a scope of stack memory, so they all share one area of scratch. */
static kiln_status step_add(struct reco *reco, int index, const struct step_plan *plan)
{
    kiln_step *step = NULL;
    TRY(kiln_chain_push(reco->chain, plan->name));
    TRY(kiln_step_create(reco->chain, plan->name, plan->function, reco, NULL, &step));
    TRY(kiln_chain_pop(reco->chain, plan->name));
    for (const struct use *use = plan->uses; use->resource; use++)
        TRY(kiln_step_use(step, use->resource, use->access));

    size_t count = 0;
    while (plan->params[count].name)
        count++;
    kiln_program *program = NULL;
    kiln_status status =
        kiln_program_from_embedded(kiln_step_device(step), &reco_kernels, NULL, &program);
    for (int i = 0; status == KILN_OK && plan->kernels[i]; i++)
        status = kiln_step_specialize(step, program, plan->kernels[i], plan->params, count,
                                      &reco->kernels[index][i]);
    kiln_program_destroy(program);
    return status;
}

static kiln_param planes_param(const struct telescope *telescope)
{
    return kiln_param_table("planes", telescope->planes,
                            (size_t)telescope->plane_count * sizeof *telescope->planes);
}

static int32_t room_scale(kiln_layout *layout, struct room *room)
{
    const int64_t scaled = kiln_layout_scale(layout, room->estimate);
    room->capacity = scaled < room->bound ? (int32_t)scaled : room->bound;
    return room->capacity;
}

/* Finds results for each of `count` frames or events, gives them their places, and packs them. */
static kiln_status results_gather(kiln_job *job, kiln_kernel *const *kernels, int64_t work,
                                  const int32_t *first, int32_t count, struct room room)
{
    const kiln_grid grid = kiln_grid_items(work > count ? work : count);
    TRY(KILN_JOB_LAUNCH(job, kernels[FIND], grid));
    TRY(kiln_job_traffic(job, 2 * sizeof *first * (uint64_t)count));
    TRY(KILN_JOB_LAUNCH(job, kernels[SCAN], kiln_grid_blocks(1), first, count,
                        kiln_arg_bytes(&room, sizeof room)));
    return KILN_JOB_LAUNCH(job, kernels[PACK], grid);
}

/* ---- Clustering ---- */

static void pixels_layout(kiln_layout *layout, void *instance, void *user)
{
    (void)user;
    struct clusterer *own = instance;
    KILN_ARRAY(layout, own->first_pixel, own->frame_count + 1);
    KILN_ARRAY(layout, own->pixels, own->pixel_count);
}

static void labels_layout(kiln_layout *layout, void *instance, void *user)
{
    (void)user;
    struct clusterer *own = instance;
    KILN_ARRAY(layout, own->labels, own->pixel_count);
    KILN_ARRAY(layout, own->wide, own->pixel_count);
    KILN_ARRAY(layout, own->found, own->pixel_count);
}

static void clusters_layout(kiln_layout *layout, void *instance, void *user)
{
    (void)user;
    struct clusterer *own = instance;
    KILN_ARRAY(layout, own->first_cluster, own->frame_count + 1);
    KILN_ARRAY(layout, own->clusters, room_scale(layout, &own->room));
}

static kiln_status cluster_run(kiln_job *job, void *user)
{
    const struct reco *reco = user;
    const struct clusterer *own = kiln_job_view(job, reco->clusterer, 0);
    if (!own)
        return KILN_ERR_INVALID;
    return results_gather(job, reco->kernels[STEP_CLUSTER], own->pixel_count / 4,
                          own->first_cluster, own->frame_count, own->room);
}

static kiln_status cluster_declare(struct reco *reco, const char *result_kind)
{
    const struct settings *settings = reco->settings;
    kiln_resource *labels = NULL;
    TRY(PROCESSOR_CREATE(reco, clusterer));
    TRY(kiln_resource_create(reco->clusterer, "pixels", pixels_layout, NULL, OPTIONS("kind=input"),
                             &reco->pixels));
    TRY(kiln_resource_create(reco->clusterer, "labels", labels_layout, NULL,
                             OPTIONS("lifetime=stack"), &labels));
    TRY(kiln_resource_create(reco->clusterer, "clusters", clusters_layout, NULL,
                             OPTIONS(result_kind), &reco->clusters));
    const struct step_plan plan = {
        "cluster",
        cluster_run,
        {"clusters_find", "sizes_scan", "clusters_pack"},
        {{reco->pixels, KILN_READ}, {labels, KILN_WRITE}, {reco->clusters, KILN_WRITE}},
        {kiln_param_int("threshold", settings->threshold),
         kiln_param_int("min_size", settings->min_size),
         kiln_param_float("min_radius", settings->min_radius)}};
    return step_add(reco, STEP_CLUSTER, &plan);
}

/* ---- The fit ---- */

static int64_t tiles_count(kiln_layout *layout, struct fitter *own)
{
    return (room_scale(layout, &own->room) + TILE - 1) / TILE;
}

static void hits_layout(kiln_layout *layout, void *instance, void *user)
{
    const struct telescope *telescope = user;
    struct fitter *own = instance;
    KILN_ARRAY(layout, own->track_count, 1);
    KILN_ARRAY(layout, own->hits, tiles_count(layout, own) * telescope->plane_count);
}

static void kinks_layout(kiln_layout *layout, void *instance, void *user)
{
    const struct telescope *telescope = user;
    struct fitter *own = instance;
    KILN_ARRAY(layout, own->kinks, tiles_count(layout, own) * telescope->plane_count);
}

static void states_layout(kiln_layout *layout, void *instance, void *user)
{
    const struct telescope *telescope = user;
    struct fitter *own = instance;
    KILN_ARRAY(layout, own->states, tiles_count(layout, own) * telescope->plane_count);
    KILN_ARRAY(layout, own->quality, tiles_count(layout, own));
}

static kiln_status fit_run(kiln_job *job, void *user)
{
    const struct reco *reco = user;
    const struct fitter *own = kiln_job_view(job, reco->fitter, 0);
    if (!own)
        return KILN_ERR_INVALID;
    return KILN_JOB_LAUNCH(job, reco->kernels[STEP_FIT][0],
                           kiln_grid_blocks((own->room.capacity + TILE - 1) / TILE),
                           own->track_count, own->hits, own->kinks, own->states, own->quality);
}

static kiln_status hits_declare(struct reco *reco, const char *kind)
{
    TRY(PROCESSOR_CREATE(reco, fitter));
    return kiln_resource_create(reco->fitter, "hits", hits_layout, &reco->telescope, OPTIONS(kind),
                                &reco->hits);
}

static kiln_status fit_declare(struct reco *reco)
{
    struct telescope *telescope = &reco->telescope;
    kiln_resource *kinks = NULL, *states = NULL;
    TRY(kiln_resource_create(reco->fitter, "kinks", kinks_layout, telescope,
                             OPTIONS("lifetime=stack"), &kinks));
    TRY(kiln_resource_create(reco->fitter, "states", states_layout, telescope,
                             OPTIONS("kind=output"), &states));
    const struct step_plan plan = {
        "fit",
        fit_run,
        {"tracks_fit"},
        {{reco->hits, KILN_READ}, {kinks, KILN_WRITE}, {states, KILN_WRITE}},
        {kiln_param_int("plane_count", telescope->plane_count), planes_param(telescope),
         kiln_param_float("scatter", telescope->scatter),
         kiln_param_float("max_chi2", reco->settings->max_chi2)}};
    return step_add(reco, STEP_FIT, &plan);
}

/* ---- Track following ---- */

static void links_layout(kiln_layout *layout, void *instance, void *user)
{
    (void)user;
    struct follower *own = instance;
    const int32_t hits = room_scale(layout, &own->room);
    KILN_ARRAY(layout, own->points, hits);
    KILN_ARRAY(layout, own->links, hits);
    KILN_ARRAY(layout, own->starts, hits);
}

static void tracks_layout(kiln_layout *layout, void *instance, void *user)
{
    (void)user;
    struct follower *own = instance;
    KILN_ARRAY(layout, own->first_track, own->event_count + 1);
}

static kiln_status follow_run(kiln_job *job, void *user)
{
    const struct reco *reco = user;
    const struct fitter *fitter = kiln_job_instance(job, reco->fitter, 0);
    const struct follower *own = kiln_job_view(job, reco->follower, 0);
    if (!own)
        return KILN_ERR_INVALID;
    return results_gather(job, reco->kernels[STEP_FOLLOW], own->room.estimate / 2, own->first_track,
                          own->event_count, fitter->room);
}

static kiln_status follow_declare(struct reco *reco)
{
    const struct settings *settings = reco->settings;
    const struct telescope *telescope = &reco->telescope;
    kiln_resource *links = NULL, *tracks = NULL;
    TRY(PROCESSOR_CREATE(reco, follower));
    TRY(kiln_resource_create(reco->follower, "links", links_layout, NULL, OPTIONS("lifetime=stack"),
                             &links));
    TRY(kiln_resource_create(reco->follower, "tracks", tracks_layout, NULL, OPTIONS("kind=output"),
                             &tracks));
    const struct step_plan plan = {"follow",
                                   follow_run,
                                   {"tracks_follow", "sizes_scan", "tracks_pack"},
                                   {{reco->clusters, KILN_READ},
                                    {links, KILN_WRITE},
                                    {tracks, KILN_WRITE},
                                    {reco->hits, KILN_WRITE}},
                                   {kiln_param_int("plane_count", telescope->plane_count),
                                    planes_param(telescope),
                                    kiln_param_float("pitch", settings->pitch),
                                    kiln_param_float("max_slope", settings->max_slope),
                                    kiln_param_float("window", settings->window),
                                    kiln_param_int("max_holes", settings->max_holes),
                                    kiln_param_float("hit_weight", telescope->hit_weight)}};
    return step_add(reco, STEP_FOLLOW, &plan);
}

/* ---- The chains ---- */

struct notebook {
    size_t size;
    char *bytes;
};

static void notes_layout(kiln_layout *layout, void *instance, void *user)
{
    (void)user;
    struct notebook *own = instance;
    KILN_ARRAY(layout, own->bytes, (int64_t)own->size);
}

static kiln_status chain_declare(struct reco *reco)
{
    TRY(kiln_chain_create(reco->pipeline, "reco", &reco->chain));
    if (reco->settings->command == COMMAND_CLUSTERS)
        return cluster_declare(reco, "kind=output");

    TRY(kiln_processor_create(reco->pipeline, "notebook", KILN_TYPE(struct notebook), 1,
                              sizeof(struct processors), &reco->notebook));
    TRY(kiln_resource_create(reco->notebook, "notes", notes_layout, NULL, OPTIONS("kind=host"),
                             &reco->notes));
    if (reco->settings->command == COMMAND_TRACKS) {
        TRY(hits_declare(reco, "kind=input"));
        return fit_declare(reco);
    }
    TRY(cluster_declare(reco, "kind=scratch"));
    TRY(hits_declare(reco, "kind=scratch"));
    TRY(follow_declare(reco));
    return fit_declare(reco);
}

bool steps_declare(struct reco *reco)
{
    return succeeded(chain_declare(reco));
}

/* ---- Input ---- */

/* Guesses the results too: the demo's from its beam, and else one cluster to four pixels. */
bool reco_put_frames(struct reco *reco, kiln_job *job, const struct frames *frames)
{
    const struct settings *settings = reco->settings;
    struct clusterer *own = kiln_job_instance(job, reco->clusterer, 0);
    own->frame_count = frames->frame_count;
    own->pixel_count = frames->pixel_count;
    own->room.estimate = frames->pixel_count / 4 + 16;
    own->room.bound = frames->pixel_count;
    if (reco->follower) {
        struct follower *follower = kiln_job_instance(job, reco->follower, 0);
        struct fitter *fitter = kiln_job_instance(job, reco->fitter, 0);
        own->room.estimate = frames->frame_count * (int32_t)(settings->tracks + settings->noise);
        follower->room = own->room;
        follower->event_count = frames->frame_count / reco->telescope.plane_count;
        fitter->room.estimate = follower->event_count * (int32_t)settings->tracks;
        fitter->room.bound = frames->pixel_count / 3;
    }
    if (!succeeded(kiln_job_map(job, reco->pixels, 0, KILN_WRITE)))
        return false;
    memcpy(own->first_pixel, frames->first_pixel, (size_t)(own->frame_count + 1) * sizeof(int32_t));
    if (own->pixel_count > 0)
        memcpy(own->pixels, frames->pixels, (size_t)own->pixel_count * sizeof *own->pixels);
    const int32_t frames_an_event = reco->follower ? reco->telescope.plane_count : 1;
    return succeeded(kiln_job_batch(job, (uint32_t)(frames->frame_count / frames_an_event)));
}

struct fitter *reco_put_hits(struct reco *reco, kiln_job *job, int32_t tracks)
{
    struct fitter *own = kiln_job_instance(job, reco->fitter, 0);
    own->room.estimate = own->room.bound = tracks;
    if (!succeeded(kiln_job_map(job, reco->hits, 0, KILN_WRITE)))
        return NULL;
    const size_t tiles = (size_t)((tracks + TILE - 1) / TILE) * (size_t)reco->telescope.plane_count;
    memset(own->hits, 0, tiles * sizeof *own->hits);
    return own;
}

void *reco_make_notes(struct reco *reco, kiln_job *job, size_t bytes)
{
    struct notebook *own = kiln_job_instance(job, reco->notebook, 0);
    own->size = bytes;
    return succeeded(kiln_job_map(job, reco->notes, 0, KILN_WRITE)) ? own->bytes : NULL;
}

const void *reco_read_notes(struct reco *reco, kiln_job *job)
{
    const struct notebook *own = kiln_job_instance(job, reco->notebook, 0);
    return succeeded(kiln_job_map(job, reco->notes, 0, KILN_READ)) ? own->bytes : NULL;
}
