/* Opening and closing a pipeline, and its options. */
#include "base/options.h"
#include "src/chain/model.h"

#include <stdlib.h>
#include <string.h>

#define OWN_OPTIONS "depth, place, pool, keep, timers, debug"

static kiln_status read_place(kiln_pipeline *pipeline, const char *value)
{
    const char *equals = strchr(value, '=');
    int side = 0;
    TRY(option_choose("place", equals ? equals + 1 : value, "host|device", &side));
    if (!equals) {
        pipeline->place = (kiln_side)side;
        return KILN_OK;
    }
    char step[NAME_BYTES + 1] = "";
    memcpy(step, value, MIN((size_t)(equals - value), NAME_BYTES));
    struct named_place place = {.place = (kiln_side)side};
    TRY(name_copy(place.step, "step", step));
    struct named_place *earlier = roster_find(&pipeline->places, step);
    if (!earlier)
        return roster_add(&pipeline->places, NULL, &place, sizeof place);
    *earlier = place;
    return KILN_OK;
}

static kiln_status read_pool(struct pool *pool, const char *value)
{
    if (strcmp(value, "auto") == 0 || strcmp(value, "off") == 0) {
        pool->mode = *value == 'a' ? POOL_GROWING : POOL_SINGLE;
        return KILN_OK;
    }
    int64_t bytes = 0;
    if (!option_read_bytes(value, &bytes) || bytes == 0)
        return FAIL(KILN_ERR_INVALID,
                    "pool cannot be \"%s\"; valid: auto, off, or a size such as 64M", value);
    pool->mode = POOL_FIXED;
    pool->fixed_bytes = (size_t)bytes;
    return KILN_OK;
}

static kiln_status read_option(kiln_pipeline *pipeline, const char *option)
{
    int extra_jobs = pipeline->depth - 1;
    const struct setting settings[] = {
        {"depth", "1|2|3|4|5|6|7|8|9|10|11|12|13|14|15|16", &extra_jobs, NULL},
        {"keep", "needed|all", &pipeline->keep_all, NULL},
        {"timers", "off|on", &pipeline->timed, NULL},
        {"debug", "0|1|2|3", &pipeline->debug, NULL},
        {0}};
    bool found = false;
    TRY(setting_read(settings, option, &found));
    pipeline->depth = extra_jobs + 1;
    if (found)
        return KILN_OK;
    const char *place = option_value_of(option, "place");
    const char *pool = option_value_of(option, "pool");
    if (place || pool)
        return place ? read_place(pipeline, place) : read_pool(&pipeline->pools[HOST], pool);
    struct text keys = {0};
    for (size_t i = 0; i < OPTION_COUNT && !found; i++) {
        found = option_value_of(option, option_specs[i].key) != NULL;
        text_add_item(&keys, option_specs[i].key);
    }
    if (!found)
        error_describe("unknown option \"%s\"; write KEY=VALUE, with one of: " OWN_OPTIONS ", %s",
                       option, text_string(&keys));
    text_free(&keys);
    return found ? string_list_add(&pipeline->device_options, option) : KILN_ERR_INVALID;
}

static kiln_status open_device(kiln_pipeline *pipeline, const char *name, kiln_side side)
{
    return kiln_device_open(name, (const char *const *)string_list_array(&pipeline->device_options),
                            &pipeline->devices[side]);
}

kiln_status pipeline_open_side(kiln_pipeline *pipeline, kiln_side side)
{
    return pipeline->devices[side] ? KILN_OK : open_device(pipeline, "host", side);
}

static kiln_status start(kiln_pipeline *pipeline, const char *name, const char *const *options)
{
    for (; options && *options; options++)
        TRY(read_option(pipeline, *options));
    pipeline->log.level = pipeline->debug >= DEBUG_LOG ? KILN_LOG_DEBUG : 0;
    TRY(open_device(pipeline, name, DEVICE));

    struct pool *pools = pipeline->pools;
    pools[DEVICE].mode = pools[HOST].mode;
    pools[DEVICE].fixed_bytes = pools[HOST].fixed_bytes;
    name = name ? name : secure_getenv("KILN_DEVICE");
    pipeline->unified = name && strcmp(name, "host") == 0;
    if (pipeline->unified) {
        pipeline->devices[HOST] = pipeline->devices[DEVICE];
        return KILN_OK;
    }
    for (kiln_side side = 0; side < SIDES; side++) {
        pools[side].device = pipeline->devices[DEVICE];
        TRY(kiln_stream_create(pipeline->devices[DEVICE], &pipeline->movers[side]));
    }
    return kiln_event_create(pipeline->devices[DEVICE], &pipeline->lanes.prepared);
}

static void destroy(kiln_pipeline *pipeline)
{
    pipeline_unseal(pipeline);
    declarations_free(pipeline);
    lanes_destroy(&pipeline->lanes);
    for (kiln_side side = 0; side < SIDES; side++) {
        kiln_stream_destroy(pipeline->movers[side]);
        pool_destroy(&pipeline->pools[side]);
    }
    if (!pipeline->unified)
        kiln_device_close(pipeline->devices[HOST]);
    kiln_device_close(pipeline->devices[DEVICE]);
    string_list_free(&pipeline->device_options);
    roster_free(&pipeline->places);
    text_free(&pipeline->report);
    pthread_cond_destroy(&pipeline->queued);
    pthread_cond_destroy(&pipeline->finished);
    pthread_mutex_destroy(&pipeline->lock);
    free(pipeline);
}

kiln_status kiln_pipeline_open(const char *device, const char *const *options, kiln_pipeline **out)
{
    REQUIRE(out);
    *out = NULL;
    kiln_pipeline *pipeline = malloc(sizeof *pipeline);
    if (!pipeline)
        return FAIL_NO_MEMORY();
    *pipeline = (kiln_pipeline){.depth = 1,
                                .place = DEVICE,
                                .scale = 1,
                                .pools = {{.lock = PTHREAD_MUTEX_INITIALIZER, .side = HOST},
                                          {.lock = PTHREAD_MUTEX_INITIALIZER, .side = DEVICE}},
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .queued = PTHREAD_COND_INITIALIZER,
                                .finished = PTHREAD_COND_INITIALIZER};
    const kiln_status status = start(pipeline, device, options);
    if (status == KILN_OK)
        *out = pipeline;
    else
        destroy(pipeline);
    return status;
}

kiln_status pipeline_check(const kiln_pipeline *pipeline, const char *call)
{
    if (!pipeline)
        return FAIL(KILN_ERR_INVALID, "%s: `pipeline` is null", call);
    if (running_job && running_job->pipeline == pipeline)
        return FAIL(KILN_ERR_INVALID, "%s cannot be called from a step", call);
    /* Any call on an inherited device fails, and a forked child has no thread to wait for. */
    return kiln_device_stat(pipeline->devices[DEVICE], "threads", &(int64_t){0});
}

void kiln_pipeline_close(kiln_pipeline *pipeline)
{
    if (!pipeline || pipeline_check(pipeline, __func__) != KILN_OK)
        return;
    queue_stop(pipeline);
    for (int i = 0; i < pipeline->depth && pipeline->sealed; i++)
        kiln_job_release(&pipeline->jobs[i]);
    destroy(pipeline);
}

kiln_device *kiln_pipeline_device(const kiln_pipeline *pipeline)
{
    return pipeline ? pipeline->devices[DEVICE] : NULL;
}

kiln_status kiln_pipeline_scale(kiln_pipeline *pipeline, double factor)
{
    TRY(pipeline_check(pipeline, __func__));
    TRY(scale_check(factor));
    pipeline->scale = factor;
    return KILN_OK;
}
