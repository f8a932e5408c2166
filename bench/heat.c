#include "bench/heat.h"

#include "bench/report.h"

#include <math.h>
#include <stdlib.h>

#define TURN_MILLISECONDS 12
#define QUICK_SCALE 0.125

struct problem *pose(const struct plan *plan, const struct workload *workload, double scale)
{
    struct problem *problem = problem_create(workload, plan->quick ? QUICK_SCALE : scale);
    twin_solve(problem);
    return problem;
}

struct pace pace_of(const struct plan *plan, int syncs, int queued)
{
    return (struct pace){plan->rounds, plan->quick ? 0 : TURN_MILLISECONDS, syncs, queued};
}

struct heat run_heat(const struct plan *plan, const struct problem *problem,
                     const struct contestant *const *field, struct setting setting,
                     struct pace pace)
{
    struct heat heat = {0};
    for (; *field; field++)
        if (plan_includes(plan, *field))
            heat.entrants[heat.count++] = (struct entrant){*field, .setting = setting};
    race_run(problem, pace, heat.entrants, heat.count);
    return heat;
}

void report_chosen_row(const struct plan *plan, const char *key, const char *title,
                       const char *unit)
{
    char *whole = format_text("%s", title);
    if (plan->maths)
        append_text(&whole, format_text(", %s", plan->maths));
    if (plan->sizes)
        append_text(&whole, format_text(", %s", plan->sizes));
    report_row(key, whole, unit);
    free(whole);
}

void report_heat(const struct heat *heat, double units_per_millisecond)
{
    for (int i = 0; i < heat->count; i++) {
        const struct entrant *entrant = &heat->entrants[i];
        report_figure(entrant->contestant->key, entrant->contestant->label,
                      (struct spread){entrant->time.low * units_per_millisecond,
                                      entrant->time.median * units_per_millisecond,
                                      entrant->time.high * units_per_millisecond});
    }
    report_case_end();
}

/* NaN if it did not run. */
double time_of(const struct heat *heat, const struct contestant *contestant)
{
    for (int i = 0; i < heat->count; i++)
        if (heat->entrants[i].contestant == contestant)
            return heat->entrants[i].time.median;
    return NAN;
}

double lead_over(const struct heat *heat, const struct contestant *peer)
{
    return time_of(heat, peer) / time_of(heat, &on_kiln);
}

double lead_over_best(const struct heat *heat)
{
    double least = NAN;
    for (int i = 1; i < heat->count; i++)
        least = fmin(least, lead_over(heat, heat->entrants[i].contestant));
    return least;
}

void tally_add(struct tally *tally, double lead, const char *name)
{
    if (isnan(lead))
        return;
    if (tally->count++ == 0 || lead < tally->least) {
        free(tally->worst);
        tally->worst = format_text(" (%s)", name);
        tally->least = lead;
    }
    tally->logs += log(lead);
}

double tally_mean(const struct tally *tally)
{
    return tally->count ? exp(tally->logs / tally->count) : NAN;
}

void report_least(struct tally *tally, double target, const char *what)
{
    report_target(tally->count ? tally->least : NAN, AT_LEAST, target, "%s, in the worst case%s",
                  what, tally->count ? tally->worst : "");
    free(tally->worst);
}
