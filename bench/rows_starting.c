/* The rows that include starting up. Each sample is a new process. */
#include "bench/fresh.h"
#include "bench/report.h"
#include "bench/rows.h"
#include "bench/workloads.h"

#include <math.h>
#include <stdlib.h>

#define LANE_MILLISECONDS 3000 /* a job is not repeated once it has taken this long in all */
#define JOB_SCALE (1.0 / 64)
#define SPECIALISATIONS 100000
#define DEFAULT_CACHE_MIB 256

struct runner {
    const char *key, *label;
    struct job job;
    bool absent;
    /* The results. */
    struct spread time, megabytes;
    double native_share;
};

/* A runner with a cache folder gets one more run first, which fills it with its best code. */
static void run_in_turn(const struct plan *plan, struct runner *runners, int count)
{
    struct problem *solved = problem_create(&convolution_workload, runners->job.scale);
    twin_solve(solved);
    double times[MAX_ENTRANTS][MAX_ROUNDS], sizes[MAX_ENTRANTS][MAX_ROUNDS],
        spent[MAX_ENTRANTS] = {0};
    int taken[MAX_ENTRANTS] = {0};
    for (int i = 0; i < count; i++) {
        struct job filling = runners[i].job;
        filling.rtc = "native";
        runners[i].absent = !plan_includes(plan, filling.contestant);
        if (filling.cache && !runners[i].absent)
            fresh_job(filling, solved);
    }
    for (int round = 0; round < plan->rounds; round++)
        for (int i = 0; i < count; i++) {
            if (runners[i].absent || spent[i] > LANE_MILLISECONDS)
                continue;
            settle();
            const struct job_result result = fresh_job(runners[i].job, solved);
            spent[i] += times[i][taken[i]] = result.time;
            sizes[i][taken[i]++] = result.megabytes;
            runners[i].native_share += result.began_native;
        }
    for (int i = 0; i < count; i++) {
        const struct spread none = {NAN, NAN, NAN};
        runners[i].time = taken[i] ? spread_of(times[i], taken[i]) : none;
        runners[i].megabytes = taken[i] ? spread_of(sizes[i], taken[i]) : none;
        runners[i].native_share /= MAX(taken[i], 1);
    }
    problem_destroy(solved);
}

static void report_runners(const struct runner *runners, int count, bool memory)
{
    for (const struct runner *runner = runners; runner < runners + count; runner++)
        if (!runner->absent)
            report_figure(runner->key, runner->label, memory ? runner->megabytes : runner->time);
    report_case_end();
}

static struct runner starter(const struct plan *plan, const struct contestant *contestant,
                             const char *cache)
{
    return (struct runner){contestant->key, contestant->label,
                           .job = {contestant, "auto", cache, plan->threads, 1, TINY_SCALE, false}};
}

void cold_start_measure(const struct plan *plan, double *kiln, double *cc)
{
    struct runner runners[] = {starter(plan, &on_kiln, NULL), starter(plan, &on_cc, NULL)};
    run_in_turn(plan, runners, 2);
    *kiln = runners[0].time.median;
    *cc = runners[1].time.median;
}

void row_cold(const struct plan *plan)
{
    struct runner runners[] = {starter(plan, &on_kiln, NULL), starter(plan, &on_cc, NULL),
                               starter(plan, &on_pocl, NULL), starter(plan, &on_kiln, NULL)};
    runners[3].job.is_cuda = true;
    run_in_turn(plan, runners, 4);
    report_row("cold", "A first result, cold cache", "ms");
    report_case("convolution");
    report_runners(runners, 3, false);
    report_case("200 lines of CUDA");
    report_runners(runners + 3, 1, false);
    const double own = runners[0].time.median;
    report_target(runners[1].time.median / own, AT_LEAST, 50, "cold start, times sooner than cc");
    report_target(runners[2].time.median / own, AT_LEAST, 400,
                  "cold start, times sooner than PoCL");
    report_target(runners[1].time.median / runners[3].time.median, AT_LEAST, 20,
                  "cold start of CUDA, times sooner than cc");
}

void row_warm(const struct plan *plan)
{
    char *kiln_cache = scratch_folder(), *pocl_cache = scratch_folder();
    struct runner runners[] = {starter(plan, &on_kiln, kiln_cache),
                               starter(plan, &on_pocl, pocl_cache)};
    run_in_turn(plan, runners, 2);
    report_row("warm", "A first result, warm cache", "ms");
    report_case("convolution");
    report_runners(runners, 2, false);
    report_target(runners[1].time.median / runners[0].time.median, AT_LEAST, 50,
                  "warm start, times sooner than PoCL");
    report_target(runners[0].native_share, AT_LEAST, 1,
                  "share of warm starts that begin on native");
    free(pocl_cache);
    free(kiln_cache);
}

double tcc_time(const struct plan *plan, const struct problem *problem)
{
    struct entrant entrant = {&on_kiln, .setting = {.threads = plan->threads, .rtc = "tcc"}};
    race_run(problem, (struct pace){3, 10, 1, 1}, &entrant, 1);
    return entrant.time.median;
}

void row_job(const struct plan *plan)
{
    /* At 300 ms a native build is about to pay, which is the hardest case. */
    static const int lengths[] = {1, 10, 100, 300, 1000, 10000};
    struct problem *problem = problem_create(&convolution_workload, JOB_SCALE);
    twin_solve(problem);
    const double once = tcc_time(plan, problem);
    problem_destroy(problem);
    report_row("job", "Cold jobs, by their time on tcc", "ms");
    double worst = 0;
    for (size_t i = 0; i < (plan->quick ? 1 : COUNT_OF(lengths)); i++) {
        struct runner runners[] = {{"auto", .label = "rtc=auto"},
                                   {"tcc", .label = "rtc=tcc"},
                                   {"native", .label = "rtc=native"}};
        const int launches = (int)MAX(1, lround(lengths[i] / once));
        for (struct runner *runner = runners; runner < runners + 3; runner++)
            runner->job = (struct job){&on_kiln, runner->key, NULL, plan->threads,
                                       launches, JOB_SCALE,   false};
        run_in_turn(plan, runners, 3);
        report_case("%d ms", lengths[i]);
        report_runners(runners, 3, false);
        const double better = fmin(runners[1].time.median, runners[2].time.median);
        worst = fmax(worst, (runners[0].time.median - 2) / better);
    }
    report_target(worst, AT_MOST, 1.3,
                  "a job under auto, less 2 ms, over the better of tcc and native, at worst");
}

void row_memory(const struct plan *plan)
{
    char *kiln_cache = scratch_folder(), *pocl_cache = scratch_folder();
    struct runner cold[] = {starter(plan, &on_kiln, NULL), starter(plan, &on_pocl, NULL)};
    struct runner warm[] = {starter(plan, &on_kiln, kiln_cache),
                            starter(plan, &on_pocl, pocl_cache)};
    run_in_turn(plan, cold, 2);
    run_in_turn(plan, warm, 2);
    report_row("memory", "Resident memory after one kernel", "MB");
    report_case("cold");
    report_runners(cold, 2, true);
    report_case("warm");
    report_runners(warm, 2, true);
    report_target(fmax(cold[0].megabytes.median, warm[0].megabytes.median), BELOW, 8,
                  "resident MB after one kernel");
    free(pocl_cache);
    free(kiln_cache);
}

void row_growth(const struct plan *plan)
{
    /* They take over a millisecond each, so the usual run shrinks them and the cache alike. */
    const int shrink = plan->quick ? 200 : plan->is_long ? 1 : 10;
    const int count = SPECIALISATIONS / shrink, cache_mib = DEFAULT_CACHE_MIB / shrink;
    double megabytes[QUARTERS];
    fresh_specialisations(count, cache_mib, megabytes);
    char *title = format_text("Resident memory by specialisations, caching %d MiB", cache_mib);
    report_row("growth", title, "MB");
    free(title);
    for (int i = 0; i < QUARTERS; i++) {
        report_case("%d", count / QUARTERS * (i + 1));
        report_value(on_kiln.key, on_kiln.label, megabytes[i]);
        report_case_end();
    }
    report_target(megabytes[QUARTERS - 1] / megabytes[QUARTERS - 2], AT_MOST, 1.02,
                  "resident memory after %d specialisations, over that after three quarters",
                  count);
}
