#include "tools/kiln/verify.h"

#include "tools/kiln/compare.h"
#include "tools/kiln/report.h"

static kiln_status compare(const struct binding *binding, const struct lap *lap,
                           const struct array *found, kiln_tier tier)
{
    const struct array *expected = &binding->result;
    size_t first = 0;
    const size_t count = compare_arrays(expected, found->data, (struct tolerance){0}, &first);
    if (count == 0)
        return KILN_OK;

    struct text text = {0};
    text_add(&text, binding->field->name);
    array_locate(found, first, &text);
    text_add(&text, " is ");
    element_format(found->type, array_at(expected, first), &text);
    text_format(&text, " on %s", report_tier(lap->first));
    if (lap->last != lap->first)
        text_format(&text, " then %s", report_tier(lap->last));
    text_add(&text, " but ");
    element_format(found->type, array_at(found, first), &text);
    error_describe("the results differ: %s on %s%s (%zu of %zu elements differ)\n"
                   "Tiers agree except for --math fast, the order of atomics, races, uninitialised "
                   "memory, undefined behaviour and tier-guarded code.",
                   text_string(&text), report_tier(tier),
                   tier == lap->first && tier == lap->last ? " the next time" : "", count,
                   found->count);
    text_free(&text);
    return KILN_ERR_HAZARD;
}

static kiln_status select_tier(struct job *job, kiln_tier tier)
{
    static const char *const modes[] = {[KILN_TIER_AOT] = "rtc=off",
                                        [KILN_TIER_TCC] = "rtc=tcc",
                                        [KILN_TIER_NATIVE] = "rtc=native"};
    TRY(kiln_device_set(job->device, modes[tier]));
    return kiln_kernel_wait(job->kernel);
}

static kiln_status run_tier(struct job *job, const struct lap *lap, kiln_tier tier)
{
    struct lap again;
    TRY(job_launch(job, &again));
    for (size_t i = 0; i < job->bindings.held_count; i++) {
        const struct binding *binding = &job->bindings.items[i];
        if (!binding_is_written(binding))
            continue;
        struct array found;
        kiln_status status = job_fetch(job, binding, &found);
        if (status == KILN_OK)
            status = compare(binding, lap, &found, tier);
        if (!job->stuck)
            array_free(&found);
        TRY(status);
    }
    return KILN_OK;
}

static kiln_status refuse_one_tier(const struct verdict *verdict)
{
    error_describe("--verify needs two tiers to compare");
    for (kiln_tier tier = 0; tier < TIER_COUNT; tier++)
        if (verdict->unable[tier].message)
            error_describe("%s\n%s cannot run: %s", kiln_last_error(), report_tier(tier),
                           verdict->unable[tier].message);
    return KILN_ERR_UNAVAILABLE;
}

kiln_status verify_tiers(struct job *job, const struct lap *lap, struct verdict *verdict)
{
    int agreed = 0;
    for (kiln_tier tier = job->library ? KILN_TIER_AOT : KILN_TIER_TCC; tier < TIER_COUNT; tier++) {
        outcome_keep(&verdict->unable[tier], select_tier(job, tier));
        if (verdict->unable[tier].status != KILN_OK)
            continue;
        TRY(run_tier(job, lap, tier));
        verdict->agreed[tier] = true;
        agreed++;
    }
    return agreed >= 2 ? KILN_OK : refuse_one_tier(verdict);
}

void verdict_free(struct verdict *verdict)
{
    for (kiln_tier tier = 0; tier < TIER_COUNT; tier++)
        outcome_clear(&verdict->unable[tier]);
}
