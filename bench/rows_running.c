/* The rows that time code which is already built. */
#include "bench/heat.h"
#include "bench/report.h"
#include "bench/workloads.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#define LARGE_SCALE 10

enum { OPENMP, POCL, TALLIES };

static void race_workload(const struct plan *plan, const struct workload *workload, bool large,
                          struct tally *tallies)
{
    struct problem *problem = pose(plan, workload, large ? LARGE_SCALE : 1);
    for (int fast = 0; fast < 2; fast++) {
        const char *maths = fast ? "fast" : "strict";
        if (!is_listed(plan->maths, maths))
            continue;
        const struct heat heat =
            run_heat(plan, problem, FIELD(&on_openmp, &on_tbb, &on_pocl),
                     (struct setting){fast, .threads = plan->threads}, pace_of(plan, 1, 1));
        char *name = format_text("%s, %s, %s", workload->name, maths, large ? "large" : "small");
        report_case("%s", name);
        report_heat(&heat, 1);
        tally_add(&tallies[OPENMP], lead_over(&heat, &on_openmp), name);
        tally_add(&tallies[POCL], lead_over(&heat, &on_pocl), name);
        free(name);
    }
    problem_destroy(problem);
}

void row_steady(const struct plan *plan)
{
    struct tally tallies[TALLIES] = {0};
    report_chosen_row(plan, "steady", "Kernels tuned on every side", "ms");
    for (const struct workload *const *workload = workloads; *workload; workload++)
        for (int large = 0; large < (plan->quick ? 1 : 2); large++)
            if (is_listed(plan->kernels, (*workload)->name) &&
                is_listed(plan->sizes, large ? "large" : "small"))
                race_workload(plan, *workload, large, tallies);
    report_least(&tallies[OPENMP], 0.95, "speed over OpenMP with constants");
    report_target(tally_mean(&tallies[OPENMP]), ABOVE, 1,
                  "speed over OpenMP with constants, geometric mean");
    report_target(tally_mean(&tallies[POCL]), AT_LEAST, 2, "speed over PoCL, geometric mean");
    report_least(&tallies[POCL], 1, "speed over PoCL");
}

void row_bandwidth(const struct plan *plan)
{
    /* Scale 1 is 6 MiB. This is 8 times the last-level cache, within 256 to 768 MiB. */
    const double cache = (double)sysconf(_SC_LEVEL3_CACHE_SIZE) / (double)MIB;
    struct problem *problem = pose(plan, &triad_workload, fmin(fmax(8 * cache, 256), 768) / 6);
    const struct heat heat =
        run_heat(plan, problem, FIELD(&on_openmp, &on_tbb, &on_pocl),
                 (struct setting){.threads = plan->threads}, pace_of(plan, 1, 1));
    const double megabytes = (double)problem_bytes(problem) / 1e6;
    report_row("bandwidth", "Triad out of cache", "GB/s");
    report_case("%.0f MB", megabytes);
    for (const struct entrant *entrant = heat.entrants; entrant < heat.entrants + heat.count;
         entrant++)
        report_figure(entrant->contestant->key, entrant->contestant->label,
                      (struct spread){megabytes / entrant->time.high,
                                      megabytes / entrant->time.median,
                                      megabytes / entrant->time.low});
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
    report_case("%d blocks", (int)problem->values.count);
    report_heat(&heat, 1000);
    problem_destroy(problem);
    return heat;
}

void row_launch(const struct plan *plan)
{
    report_row("launch", "An empty launch and sync", "µs");
    const struct heat heat =
        race_empty(plan, FIELD(&on_openmp, &on_tbb, &on_pocl), pace_of(plan, 100, 1));
    report_target(lead_over(&heat, &on_openmp), AT_LEAST, 2, "launch and sync, speed over OpenMP");
}

void row_queued(const struct plan *plan)
{
    report_row("queued", "One of 1,000 queued", "µs");
    const struct heat heat = race_empty(plan, FIELD(&on_pocl), pace_of(plan, 1, 1000));
    report_target(lead_over(&heat, &on_pocl), AT_LEAST, 20, "queued launches, speed over PoCL");
}
