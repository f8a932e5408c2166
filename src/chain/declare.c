/* Declaring processors, resources, chains and steps. */
#include "base/option.h"
#include "src/chain/checks.h"
#include "src/chain/declarations.h"
#include "src/chain/devices.h"
#include "src/chain/pipeline.h"

#include <stdlib.h>
#include <string.h>

static kiln_status check_open(const kiln_pipeline *pipeline, const char *call)
{
    TRY(pipeline_check(pipeline, call));
    if (pipeline->sealed)
        return FAIL(KILN_ERR_INVALID, "%s: declarations must come before the first job", call);
    return KILN_OK;
}

/* ---- Processors and resources ---- */

static kiln_status check_room(kiln_pipeline *pipeline, const kiln_processor *fresh)
{
    size_t end = 0;
    if (fresh->bytes == 0 || fresh->count == 0 ||
        __builtin_mul_overflow(fresh->bytes, fresh->count, &end) ||
        __builtin_add_overflow(end, fresh->offset, &end))
        return FAIL(KILN_ERR_INVALID, "processor `%s`: %zu instances of %zu bytes are not valid",
                    fresh->name, fresh->count, fresh->bytes);
    for (size_t i = 0; i < pipeline->processors.count; i++) {
        const kiln_processor *old = pipeline->processors.items[i];
        if (old->offset < end && fresh->offset < old->offset + old->bytes * old->count)
            return FAIL(KILN_ERR_INVALID, "processor `%s` overlaps `%s` in constant memory",
                        fresh->name, old->name);
    }
    /* An empty write is checked against the device's size, and queues nothing. */
    kiln_stream *stream = NULL;
    TRY(kiln_stream_create(pipeline->devices[DEVICE], &stream));
    const kiln_status status = kiln_write_constant(stream, end, NULL, 0);
    kiln_stream_destroy(stream);
    if (status != KILN_OK)
        return FAIL(status, "processor `%s` does not fit in constant memory: %s", fresh->name,
                    kiln_last_error());
    return KILN_OK;
}

kiln_status kiln_processor_create(kiln_pipeline *pipeline, const char *name, const char *type,
                                  size_t bytes, size_t count, size_t offset, kiln_processor **out)
{
    REQUIRE(out);
    *out = NULL;
    TRY(check_open(pipeline, __func__));
    REQUIRE(type);
    kiln_processor fresh = {.pipeline = pipeline, .bytes = bytes, .count = count, .offset = offset};
    TRY(name_copy(fresh.name, "processor", name));
    TRY(check_room(pipeline, &fresh));
    const size_t room = roundup(bytes * count, BLOCK_ALIGNMENT);
    fresh.first = pipeline->instance_count;
    fresh.start = pipeline->image_bytes;
    fresh.type = strdup(type);
    fresh.built_in = aligned_alloc(BLOCK_ALIGNMENT, room);
    const kiln_status status =
        fresh.type && fresh.built_in
            ? roster_add(&pipeline->processors, "processor", &fresh, sizeof fresh)
            : FAIL_NO_MEMORY();
    if (status != KILN_OK) {
        free(fresh.type);
        free(fresh.built_in);
        return status;
    }
    memset(fresh.built_in, 0, room);
    pipeline->instance_count += count;
    pipeline->image_bytes += room;
    *out = roster_last(&pipeline->processors);
    return KILN_OK;
}

static kiln_status check_combination(const kiln_resource *resource)
{
    const int kind = resource->kind;
    const char *fault = NULL;
    if ((resource->lifetime == LIFETIME_STACK || *resource->group) &&
        (kind == KIND_INPUT || kind == KIND_OUTPUT || kind == KIND_EXTERNAL))
        fault = "only scratch, host and custom resources can be on the stack or in a group";
    else if (resource->lifetime == LIFETIME_PERMANENT && *resource->group)
        fault = "a permanent resource cannot be in a group";
    else if (kind == KIND_EXTERNAL && resource->zero)
        fault = "an external resource starts with the caller's contents, not with zeros";
    return fault ? FAIL(KILN_ERR_INVALID, "resource `%s`: %s", resource->name, fault) : KILN_OK;
}

static kiln_status read_resource_options(kiln_resource *resource, const char *const *options)
{
    enum { KIND, LIFETIME, REUSE, ZERO, SPECS };
    static const struct option_spec specs[SPECS] = {
        [KIND] = {"kind", .words = {"scratch", "input", "output", "host", "external", "custom"}},
        [LIFETIME] = {"lifetime", .words = {"event", "permanent", "stack"}},
        [REUSE] = {"reuse", .type = OPTION_TYPE_TEXT},
        [ZERO] = {"zero", .words = {"off", "on"}}};
    int64_t chosen[SPECS] = {0};
    const char *texts[SPECS] = {0};
    TRY(option_read_all(&(struct option_table){"option", specs, SPECS, NULL}, options, chosen,
                        texts));
    resource->kind = (int)chosen[KIND];
    resource->lifetime = (int)chosen[LIFETIME];
    resource->zero = (int)chosen[ZERO];
    return texts[REUSE] ? name_copy(resource->group, "reuse", texts[REUSE]) : KILN_OK;
}

kiln_status kiln_resource_create(kiln_processor *processor, const char *name,
                                 kiln_layout_function layout, void *user,
                                 const char *const *options, kiln_resource **out)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE(processor);
    REQUIRE(layout);
    kiln_pipeline *pipeline = processor->pipeline;
    TRY(check_open(pipeline, __func__));
    kiln_resource fresh = {.processor = processor, .layout = layout, .user = user};
    TRY(name_copy(fresh.name, "resource", name));
    TRY(read_resource_options(&fresh, options));
    TRY(check_combination(&fresh));
    const bool permanent = fresh.lifetime == LIFETIME_PERMANENT;
    size_t *total = permanent ? &pipeline->permanent_count : &pipeline->holding_count;
    fresh.zero |= permanent && fresh.kind != KIND_EXTERNAL;
    fresh.first = *total;
    TRY(roster_add(&pipeline->resources, "resource", &fresh, sizeof fresh));
    *total += processor->count;
    *out = roster_last(&pipeline->resources);
    return KILN_OK;
}

/* ---- Chains ---- */

kiln_status kiln_chain_create(kiln_pipeline *pipeline, const char *name, kiln_chain **out)
{
    REQUIRE(out);
    *out = NULL;
    TRY(check_open(pipeline, __func__));
    kiln_chain fresh = {.pipeline = pipeline};
    TRY(name_copy(fresh.name, "chain", name));
    TRY(roster_add(&pipeline->chains, "chain", &fresh, sizeof fresh));
    *out = roster_last(&pipeline->chains);
    return KILN_OK;
}

kiln_status kiln_chain_push(kiln_chain *chain, const char *tag)
{
    REQUIRE(chain);
    TRY(check_open(chain->pipeline, __func__));
    char name[NAME_BYTES] = "";
    TRY(name_copy(name, "tag", tag));
    return roster_add(&chain->tags, "tag", name, sizeof name);
}

kiln_status kiln_chain_pop(kiln_chain *chain, const char *tag)
{
    REQUIRE(chain);
    REQUIRE(tag);
    TRY(check_open(chain->pipeline, __func__));
    char *innermost = roster_last(&chain->tags);
    if (!innermost)
        return FAIL(KILN_ERR_INVALID, "chain `%s`: cannot pop `%s`: no tag is open", chain->name,
                    tag);
    if (strcmp(innermost, tag) != 0)
        return FAIL(KILN_ERR_INVALID, "chain `%s`: cannot pop `%s`: the innermost tag is `%s`",
                    chain->name, tag, innermost);
    free(innermost);
    chain->tags.count--;
    kiln_step *last = roster_last(&chain->steps);
    if (last)
        last->scope_after = MIN(last->scope_after, chain->tags.count);
    return KILN_OK;
}

/* ---- Steps ---- */

static kiln_status choose_place(kiln_step *step, const char *const *options)
{
    enum { ANYWHERE = SIDES };
    static const struct option_spec spec = {"place", .words = {"host", "device", "any"}};
    int64_t fixed = ANYWHERE;
    TRY(option_read_all(&(struct option_table){"option", &spec, 1, NULL}, options, &fixed, NULL));
    const struct named_place *named = roster_find(&step->pipeline->places, step->name);
    if (fixed == ANYWHERE)
        step->place = named ? named->place : step->pipeline->place;
    else
        step->place = (kiln_side)fixed;
    if (named && named->place != step->place)
        return FAIL(KILN_ERR_INVALID, "place=%s=%s: that step runs only on the %s", step->name,
                    side_name(named->place), side_name(step->place));
    step->side = step->pipeline->unified ? HOST : step->place;
    return KILN_OK;
}

kiln_status kiln_step_create(kiln_chain *chain, const char *name, kiln_step_function function,
                             void *user, const char *const *options, kiln_step **out)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE(chain);
    REQUIRE(function);
    kiln_pipeline *pipeline = chain->pipeline;
    TRY(check_open(pipeline, __func__));
    kiln_step fresh = {.pipeline = pipeline, .function = function, .user = user};
    fresh.scope = fresh.scope_after = chain->tags.count;
    TRY(name_copy(fresh.name, "step", name));
    if (step_find(pipeline, name))
        return FAIL(KILN_ERR_INVALID, "there already is a step `%s`", name);
    TRY(choose_place(&fresh, options));
    TRY(pipeline_open_side(pipeline, fresh.side));
    TRY(roster_add(&chain->steps, NULL, &fresh, sizeof fresh));
    pipeline->step_count++;
    *out = roster_last(&chain->steps);
    return KILN_OK;
}

kiln_status kiln_step_use(kiln_step *step, kiln_resource *resource, kiln_access access)
{
    REQUIRE(step);
    REQUIRE(resource);
    TRY(check_open(step->pipeline, __func__));
    TRY(access_check(access));
    if (resource->processor->pipeline != step->pipeline)
        return FAIL(KILN_ERR_INVALID, "resource `%s` belongs to another pipeline", resource->name);
    if (resource->lifetime == LIFETIME_STACK && step->scope == 0)
        return FAIL(KILN_ERR_INVALID, "step `%s` has no open tag for the stack resource `%s`",
                    step->name, resource->name);
    for (size_t i = 0; i < step->uses.count; i++) {
        struct use *use = step->uses.items[i];
        if (use->resource == resource) {
            use->access |= access;
            return KILN_OK;
        }
        if (*resource->group && strcmp(use->resource->group, resource->group) == 0)
            return FAIL(KILN_ERR_INVALID, "step `%s` cannot use both `%s` and `%s` of group `%s`",
                        step->name, use->resource->name, resource->name, resource->group);
    }
    return roster_add(&step->uses, NULL, &(struct use){resource, access, false},
                      sizeof(struct use));
}

kiln_side kiln_step_side(const kiln_step *step)
{
    return step ? step->place : HOST;
}

kiln_device *kiln_step_device(const kiln_step *step)
{
    return step ? step->pipeline->devices[step->side] : NULL;
}

kiln_status kiln_step_specialize(kiln_step *step, kiln_program *program, const char *kernel,
                                 const kiln_param *params, size_t count, kiln_kernel **out)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE(step);
    TRY(check_open(step->pipeline, __func__));
    struct step_kernel fresh = {0};
    TRY(kiln_specialize(program, kernel, params, count, &fresh.kernel));
    fresh.name = strdup(kernel);
    const kiln_status status =
        fresh.name ? roster_add(&step->kernels, NULL, &fresh, sizeof fresh) : FAIL_NO_MEMORY();
    if (status != KILN_OK) {
        kiln_kernel_destroy(fresh.kernel);
        free(fresh.name);
        return status;
    }
    *out = fresh.kernel; /* NOLINT(clang-analyzer-unix.Malloc): the roster's copy has the name */
    return KILN_OK;
}
