/* The rows that change the number of threads. PoCL sits out, since it has one for the process. */
#include "bench/heat.h"
#include "bench/report.h"
#include "bench/workloads.h"

#include <stdlib.h>
#include <unistd.h>

#define LEAST_LEAD 0.9

/* What the targets ask where they say "no collapse". */
#define LEAST_EFFICIENCY 0.8
#define LEAST_SHARE 0.8

#define ITEMS_IN_A_SAMPLE 100000 /* so that reading the clock costs nobody much */
#define SWEEP_BYTES_AN_ITEM 64   /* of triad: on the host, on the device, and as expected */

/* The counts are the powers of two, and then all threads; with `odd`, one fewer comes before that.
 * It gives 0 after the last. */
static int next_count(const struct plan *plan, int threads, bool odd)
{
    const int last_but_one = odd && threads < plan->threads - 1 ? plan->threads - 1 : plan->threads;
    return threads == plan->threads ? 0 : MIN(2 * threads, last_but_one);
}

/* Kiln builds each kernel once for all cases. */
static struct heat race_threads(const struct plan *plan, const struct problem *problem,
                                const struct contestant *const *field, int threads, int syncs)
{
    static const char *cache;
    cache = cache ? cache : scratch_folder();
    return run_heat(plan, problem, field, (struct setting){.threads = threads, .cache = cache},
                    pace_of(plan, syncs, 1));
}

/* Reports a case, and returns its name, for free(). It takes `what` over. */
static char *report_threads(const struct heat *heat, char *what, int threads, double units)
{
    char *name = format_text("%s, %d thread%s", what, threads, threads == 1 ? "" : "s");
    report_case("%s", name);
    report_heat(heat, units);
    free(what);
    return name;
}

void row_team(const struct plan *plan)
{
    struct tally tally = {0};
    struct problem *problem = pose(plan, &empty_workload, 1);
    report_row("team", "An empty launch and sync", "µs");
    for (int threads = 1; threads; threads = next_count(plan, threads, true)) {
        const struct heat heat =
            race_threads(plan, problem, FIELD(&on_openmp, &on_tbb), threads, 100);
        char *name = report_threads(&heat, format_text("empty blocks"), threads, 1000);
        tally_add(&tally, lead_over_best(&heat), name);
        free(name);
    }
    report_least(&tally, 1, "launch and sync, speed over the better of OpenMP and TBB");
    problem_destroy(problem);
}

static void sweep_size(const struct plan *plan, const struct workload *workload, double items,
                       struct tally *tally)
{
    struct problem *problem = pose(plan, workload, items / (double)workload->items);
    const int syncs = plan->quick ? 1 : (int)MAX(1, ITEMS_IN_A_SAMPLE / items);
    for (int threads = 1; threads; threads = next_count(plan, threads, false)) {
        const struct heat heat = race_threads(plan, problem, FIELD(&on_openmp), threads, syncs);
        char *name =
            report_threads(&heat, format_text("%s, %.0f", workload->name, items), threads, 1000);
        tally_add(tally, lead_over_best(&heat), name);
        free(name);
    }
    problem_destroy(problem);
}

void row_sweep(const struct plan *plan)
{
    static const double sizes[] = {1e3, 3e3, 1e4, 3e4, 1e5, 3e5, 1e6, 1e7, 1e8};
    const struct workload *const chosen[] = {&triad_workload, &reduce_workload, &scan_workload,
                                             NULL};
    const double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    report_chosen_row(plan, "sweep", "A sweep of items and threads", "µs");
    for (const struct workload *const *workload = chosen; *workload; workload++) {
        struct tally tally = {0};
        if (!is_listed(plan->kernels, (*workload)->name))
            continue;
        for (size_t i = 0; i < (plan->quick ? 1 : COUNT_OF(sizes)); i++)
            if (is_listed(plan->sizes, sizes[i] > 1e6 ? "large" : "small") &&
                sizes[i] * SWEEP_BYTES_AN_ITEM < memory / 2)
                sweep_size(plan, *workload, sizes[i], &tally);
        char *what = format_text("the sweep of %s, speed over OpenMP", (*workload)->name);
        report_least(&tally, LEAST_LEAD, what);
        free(what);
    }
}

void row_uneven(const struct plan *plan)
{
    static const char *const places[COSTLY_PLACES] = {"first", "inside", "last", "scattered"};
    struct tally tally = {0};
    report_row("uneven", "Blocks of 100-fold uneven cost, scheduled dynamically", "ms");
    for (int place = 0; place < COSTLY_PLACES; place++) {
        struct problem *problem = pose(plan, &uneven_workloads[place], 1);
        for (int threads = 1; threads; threads = next_count(plan, threads, false)) {
            const struct heat heat =
                race_threads(plan, problem, FIELD(&on_openmp, &on_tbb), threads, 1);
            char *name = report_threads(&heat, format_text("%s", places[place]), threads, 1);
            tally_add(&tally, lead_over(&heat, &on_openmp), name);
            free(name);
        }
        problem_destroy(problem);
    }
    report_least(&tally, LEAST_LEAD, "uneven blocks, speed over OpenMP");
}

/* Returns Kiln's time. */
static double race_all(const struct plan *plan, const struct problem *problem, int threads)
{
    const struct heat heat = race_threads(plan, problem, FIELD(&on_openmp, &on_tbb), threads, 1);
    free(report_threads(&heat, format_text("%s", problem->workload->name), threads, 1));
    return time_of(&heat, &on_kiln);
}

void row_scaling(const struct plan *plan)
{
    report_row("scaling", "From one thread to all", "ms");
    struct problem *problem = pose(plan, &convolution_workload, 1);
    const double one = race_all(plan, problem, 1);
    double all = one;
    for (int threads = next_count(plan, 1, false); threads;
         threads = next_count(plan, threads, false))
        all = race_all(plan, problem, threads);
    report_target(one / all / plan->threads, AT_LEAST, LEAST_EFFICIENCY,
                  "convolution, speed-up on %d threads over their number", plan->threads);
    problem_destroy(problem);
}

void row_oversubscribed(const struct plan *plan)
{
    report_row("oversubscribed", "One and four threads a core", "ms");
    const struct workload *const chosen[] = {&convolution_workload, uneven_workloads, NULL};
    for (size_t i = 0; chosen[i]; i++) {
        struct problem *problem = pose(plan, chosen[i], 1);
        const double usual = race_all(plan, problem, plan->threads);
        report_target(usual / race_all(plan, problem, 4 * plan->threads), AT_LEAST, LEAST_SHARE,
                      "%s, share of its speed left on 4 times the threads", chosen[i]->name);
        problem_destroy(problem);
    }
}
