/* The rows that time code which is already built. */
#include "bench/report.h"
#include "bench/rows.h"
#include "bench/workloads.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#define TURN_MILLISECONDS 12
#define QUICK_SCALE 0.125
#define LARGE_SCALE 10
#define FIELD(...) ((const struct contestant *const[]){&on_kiln, __VA_ARGS__, NULL})

/* What the targets ask where they say "no collapse". */
#define LEAST_EFFICIENCY 0.8
#define LEAST_SHARE 0.8

struct heat {
    struct lane lanes[MAX_LANES];
    int count;
};

/* Kiln's speed over a peer's, across cases. */
struct tally {
    double logs, least;
    int count;
    char *worst;
};

static struct problem *pose(const struct plan *plan, const struct workload *workload, double scale)
{
    struct problem *problem = problem_create(workload, plan->quick ? QUICK_SCALE : scale);
    twin_solve(problem);
    return problem;
}

struct pace pace_of(const struct plan *plan, int syncs, int queued)
{
    return (struct pace){plan->rounds, plan->quick ? 0 : TURN_MILLISECONDS, syncs, queued};
}

static struct heat run_heat(const struct plan *plan, const struct problem *problem,
                            const struct contestant *const *field, struct setting setting,
                            struct pace pace)
{
    struct heat heat = {0};
    for (; *field; field++)
        if (plan_includes(plan, *field))
            heat.lanes[heat.count++] = (struct lane){*field, .setting = setting};
    race_run(problem, pace, heat.lanes, heat.count);
    return heat;
}

static struct heat run_on_threads(const struct plan *plan, const struct problem *problem,
                                  const struct contestant *const *field, int threads)
{
    return run_heat(plan, problem, field, (struct setting){.threads = threads},
                    pace_of(plan, 1, 1));
}

static void report_heat(const struct heat *heat, double units_per_millisecond)
{
    for (int i = 0; i < heat->count; i++) {
        const struct lane *lane = &heat->lanes[i];
        report_figure(lane->contestant->key, lane->contestant->label,
                      (struct spread){lane->time.low * units_per_millisecond,
                                      lane->time.median * units_per_millisecond,
                                      lane->time.high * units_per_millisecond});
    }
    report_case_end();
}

/* NaN if it did not run. */
static double time_of(const struct heat *heat, const struct contestant *contestant)
{
    for (int i = 0; i < heat->count; i++)
        if (heat->lanes[i].contestant == contestant)
            return heat->lanes[i].time.median;
    return NAN;
}

static double lead_over(const struct heat *heat, const struct contestant *peer)
{
    return time_of(heat, peer) / time_of(heat, &on_kiln);
}

static double lead_over_best(const struct heat *heat)
{
    double least = NAN;
    for (int i = 1; i < heat->count; i++)
        least = fmin(least, lead_over(heat, heat->lanes[i].contestant));
    return least;
}

static void tally_add(struct tally *tally, double lead, const char *name)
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

static double tally_mean(const struct tally *tally)
{
    return tally->count ? exp(tally->logs / tally->count) : NAN;
}

static void report_least(const struct tally *tally, double target, const char *peer)
{
    report_target(tally->count ? tally->least : NAN, AT_LEAST, target,
                  "speed over %s, in the worst case%s", peer, tally->count ? tally->worst : "");
}

enum { OPENMP, OPENMP_RUNTIME, POCL, TALLIES };

static void race_workload(const struct plan *plan, const struct workload *workload, bool large,
                          struct tally *tallies)
{
    struct problem *problem = pose(plan, workload, large ? LARGE_SCALE : 1);
    for (int fast = 0; fast < 2; fast++) {
        const char *maths = fast ? "fast" : "strict";
        if (!is_listed(plan->maths, maths))
            continue;
        const struct heat heat =
            run_heat(plan, problem, FIELD(&on_openmp, &on_openmp_runtime, &on_tbb, &on_pocl),
                     (struct setting){fast, .threads = plan->threads}, pace_of(plan, 1, 1));
        char *name = format_text("%s, %s, %s", workload->name, maths, large ? "large" : "small");
        report_case("%s", name);
        report_heat(&heat, 1);
        tally_add(&tallies[OPENMP], lead_over(&heat, &on_openmp), name);
        tally_add(&tallies[POCL], lead_over(&heat, &on_pocl), name);
        if (problem->param_count > 0)
            tally_add(&tallies[OPENMP_RUNTIME], lead_over(&heat, &on_openmp_runtime), name);
        free(name);
    }
    problem_destroy(problem);
}

void row_steady(const struct plan *plan)
{
    struct tally tallies[TALLIES] = {0};
    report_row("steady", "Steady state; OpenMP, TBB and PoCL have the constants written in", "ms");
    for (const struct workload *const *workload = workloads; *workload; workload++)
        for (int large = 0; large < (plan->quick ? 1 : 2); large++)
            if (is_listed(plan->kernels, (*workload)->name) &&
                is_listed(plan->sizes, large ? "large" : "small"))
                race_workload(plan, *workload, large, tallies);
    report_least(&tallies[OPENMP], 0.95, "OpenMP with constants");
    report_target(tally_mean(&tallies[OPENMP]), ABOVE, 1,
                  "speed over OpenMP with constants, geometric mean");
    report_target(
        tally_mean(&tallies[OPENMP_RUNTIME]), AT_LEAST, 3,
        "speed over OpenMP with run-time sizes, geometric mean where there are parameters");
    report_target(tally_mean(&tallies[POCL]), AT_LEAST, 2, "speed over PoCL, geometric mean");
    report_least(&tallies[POCL], 1, "PoCL");
    for (int i = 0; i < TALLIES; i++)
        free(tallies[i].worst);
}

void row_bandwidth(const struct plan *plan)
{
    /* Scale 1 is 6 MiB. This is 8 times the last-level cache, within 256 to 768 MiB. */
    const double cache = (double)sysconf(_SC_LEVEL3_CACHE_SIZE) / (double)MIB;
    struct problem *problem = pose(plan, &triad_workload, fmin(fmax(8 * cache, 256), 768) / 6);
    const struct heat heat =
        run_on_threads(plan, problem, FIELD(&on_openmp, &on_tbb, &on_pocl), plan->threads);
    const double megabytes = (double)problem_bytes(problem) / 1e6;
    report_row("bandwidth", "Triad out of cache; more is better", "GB/s");
    report_case("%.0f MB", megabytes);
    for (const struct lane *lane = heat.lanes; lane < heat.lanes + heat.count; lane++)
        report_figure(lane->contestant->key, lane->contestant->label,
                      (struct spread){megabytes / lane->time.high, megabytes / lane->time.median,
                                      megabytes / lane->time.low});
    report_case_end();
    report_target(lead_over_best(&heat), AT_LEAST, 0.95, "triad's bandwidth over the best peer's");
    problem_destroy(problem);
}

static struct heat race_empty(const struct plan *plan, const struct contestant *const *field,
                              struct pace pace)
{
    struct problem *problem = pose(plan, &empty_workload, 1);
    const struct heat heat =
        run_heat(plan, problem, field, (struct setting){.threads = plan->threads}, pace);
    report_case("%d empty blocks", (int)problem->values.count);
    report_heat(&heat, 1000);
    problem_destroy(problem);
    return heat;
}

void row_launch(const struct plan *plan)
{
    report_row("launch", "A launch and a sync", "µs");
    const struct heat heat =
        race_empty(plan, FIELD(&on_openmp, &on_tbb, &on_pocl), pace_of(plan, 100, 1));
    report_target(lead_over(&heat, &on_openmp), AT_LEAST, 2, "launch and sync, speed over OpenMP");
}

void row_queued(const struct plan *plan)
{
    report_row("queued", "One of 1,000 launches before a sync", "µs");
    const struct heat heat = race_empty(plan, FIELD(&on_pocl), pace_of(plan, 1, 1000));
    report_target(lead_over(&heat, &on_pocl), AT_LEAST, 20, "queued launches, speed over PoCL");
}

/* PoCL sits out where the number of threads changes, since it has one for the whole process. */
static struct heat race_threads(const struct plan *plan, const struct problem *problem, int threads)
{
    const struct heat heat = run_on_threads(plan, problem, FIELD(&on_openmp, &on_tbb), threads);
    report_case("%s, %d thread%s", problem->workload->name, threads, threads == 1 ? "" : "s");
    report_heat(&heat, 1);
    return heat;
}

static void scale_up(const struct plan *plan, const struct workload *workload, bool every_step)
{
    struct problem *problem = pose(plan, workload, 1);
    const struct heat one = race_threads(plan, problem, 1);
    struct heat all = one;
    for (int threads = 1; threads < plan->threads;) {
        threads = every_step ? MIN(2 * threads, plan->threads) : plan->threads;
        all = race_threads(plan, problem, threads);
    }
    report_target(time_of(&one, &on_kiln) / time_of(&all, &on_kiln) / plan->threads, AT_LEAST,
                  LEAST_EFFICIENCY, "%s, speed-up on %d threads over their number", workload->name,
                  plan->threads);
    problem_destroy(problem);
}

void row_scaling(const struct plan *plan)
{
    report_row("scaling", "From one thread to all", "ms");
    scale_up(plan, &convolution_workload, true);
}

void row_uneven(const struct plan *plan)
{
    report_row("uneven", "Blocks that differ 100-fold in cost; the peers schedule dynamically",
               "ms");
    scale_up(plan, &uneven_workload, false);
}

void row_oversubscribed(const struct plan *plan)
{
    report_row("oversubscribed", "Four times more threads than cores", "ms");
    const struct workload *const chosen[] = {&convolution_workload, &uneven_workload, NULL};
    for (size_t i = 0; chosen[i]; i++) {
        struct problem *problem = pose(plan, chosen[i], 1);
        const struct heat usual = race_threads(plan, problem, plan->threads);
        const struct heat crowded = race_threads(plan, problem, 4 * plan->threads);
        report_target(time_of(&usual, &on_kiln) / time_of(&crowded, &on_kiln), AT_LEAST,
                      LEAST_SHARE, "%s, share of its speed left on 4 times the threads",
                      chosen[i]->name);
        problem_destroy(problem);
    }
}
