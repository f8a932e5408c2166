/* Opening and closing a pipeline, and its options. */
#include "src/chain/pipeline.h"

#include "base/options.h"
#include "src/chain/checks.h"
#include "src/chain/declarations.h"
#include "src/chain/devices.h"
#include "src/chain/runner.h"
#include "src/chain/seal.h"
#include "src/chain/streams.h"

#include <stdlib.h>
#include <string.h>

enum { DEPTH, PLACE, POOL, KEEP, TIMERS, DEBUG, SPECS };
static const struct option_spec specs[SPECS] = {
    [DEPTH] = {"depth", .minimum = 1, .maximum = MAX_DEPTH, .type = OPTION_TYPE_COUNT},
    [PLACE] = {"place", .words = {"host", "device"}},
    [POOL] = {"pool", .words = {"auto", "off"}, .minimum = 1, .maximum = INT64_C(1) << 60,
              .type = OPTION_TYPE_BYTES},
    [KEEP] = {"keep", .words = {"needed", "all"}},
    [TIMERS] = {"timers", .words = {"off", "on"}},
    [DEBUG] = {"debug", .words = {"0", "1", "2", "3"}}};
static const struct option_table table = {"option", specs, SPECS, &device_option_table};

static kiln_status read_place(kiln_pipeline *pipeline, const char *value)
{
    const char *equals = strchr(value, '=');
    int64_t side = 0;
    TRY(option_read(&specs[PLACE], "place", equals ? equals + 1 : value, &side));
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

static kiln_status read_option(kiln_pipeline *pipeline, const char *option)
{
    int *const numbers[SPECS] = {[DEPTH] = &pipeline->depth,
                                 [KEEP] = &pipeline->keep_all,
                                 [TIMERS] = &pipeline->timed,
                                 [DEBUG] = &pipeline->debug};
    const struct option_spec *spec = NULL;
    const char *text = NULL;
    int64_t number = 0;
    TRY(option_find(&table, option, &spec, &text));
    if (spec->variable) /* a device's */
        return string_list_add(&pipeline->device_options, option);
    if (spec == &specs[PLACE])
        return read_place(pipeline, text);
    TRY(option_read(spec, spec->key, text, &number));
    if (spec == &specs[POOL]) {
        struct pool *pool = &pipeline->pools[HOST];
        pool->mode = *text == 'a' ? POOL_GROWING : *text == 'o' ? POOL_SINGLE : POOL_FIXED;
        pool->fixed_bytes = pool->mode == POOL_FIXED ? (size_t)number : 0;
    } else {
        *numbers[spec - specs] = (int)number;
    }
    return KILN_OK;
}

static kiln_status start(kiln_pipeline *pipeline, const char *name, const char *const *options)
{
    for (; options && *options; options++)
        TRY(read_option(pipeline, *options));
    pipeline->log.level = pipeline->debug >= DEBUG_LOG ? KILN_LOG_DEBUG : 0;
    TRY(pipeline_open_device(pipeline, name, DEVICE));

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
    return kiln_event_create(pipeline->devices[DEVICE], &pipeline->streams.prepared);
}

static void destroy(kiln_pipeline *pipeline)
{
    pipeline_unseal(pipeline);
    chain_declarations_free(pipeline);
    streams_destroy(&pipeline->streams);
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

void kiln_pipeline_close(kiln_pipeline *pipeline)
{
    if (!pipeline || pipeline_check(pipeline, __func__) != KILN_OK)
        return;
    runner_stop(pipeline);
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
