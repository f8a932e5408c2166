/* A newcomer's demonstration, in a few seconds: Kiln beside `cc -O3` and OpenMP on one kernel. */
#include "bench/rows.h"
#include "bench/workloads.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LONG_LAUNCH_MILLISECONDS 3000.0
#define COLD_TARGET 30
#define STEADY_TARGET 0.9

static const char *verdict(double ratio, double target)
{
    return ratio >= target ? "met" : "NOT MET";
}

static void show_cold_start(const struct plan *plan)
{
    double kiln = 0, cc = 0;
    cold_start_measure(plan, &kiln, &cc);
    printf("First result from a cold start (32x32)\n");
    printf("  Kiln               %8.2f ms\n", kiln);
    printf("  cc -O3 + dlopen    %8.2f ms   Kiln is %.0f times sooner (target %d: %s)\n", cc,
           cc / kiln, COLD_TARGET, verdict(cc / kiln, COLD_TARGET));
}

static void show_steady_state(const struct plan *plan, const struct problem *problem)
{
    enum { NATIVE, ONE_THREAD, OPENMP };
    struct entrant entrants[] = {
        [NATIVE] = {&on_kiln, .setting = {.threads = plan->threads}},
        [ONE_THREAD] = {&on_kiln, .setting = {.threads = 1}},
        [OPENMP] = {&on_openmp, .setting = {.threads = plan->threads}},
    };
    const bool has_openmp = plan_includes(plan, &on_openmp);
    race_run(problem, pace_of(plan, 1, 1), entrants, OPENMP + has_openmp);

    const double native = entrants[NATIVE].time.median, openmp = entrants[OPENMP].time.median;
    printf("Steady state (%dx%d, %d threads)\n", problem->values.width, (int)problem->values.count,
           plan->threads);
    printf("  Kiln, native       %8.2f ms   its threads give %.1f times\n", native,
           entrants[ONE_THREAD].time.median / native);
    if (has_openmp)
        printf("  OpenMP, constants  %8.2f ms   Kiln is %.2f times as fast (target %.1f: %s)\n",
               openmp, openmp / native, STEADY_TARGET, verdict(openmp / native, STEADY_TARGET));
    else
        printf("  OpenMP is missing\n");
}

static void show_takeover(const struct plan *plan, const struct problem *convolution)
{
    static const struct workload takeover = {"takeover", "bench/kernels/takeover.c",
                                             .kernels = {"takeover"}};
    const double once = tcc_time(plan, convolution);
    const int repeats = 1 + (int)(LONG_LAUNCH_MILLISECONDS / once);
    const int blocks = (int)convolution->values.count - 2 * convolution->values.order;
    struct problem problem = *convolution;
    problem.workload = &takeover;
    memset(problem.buffers[1].data, 0, problem.buffers[1].bytes); /* this kernel leaves the edge */
    struct kiln_entry *entry =
        on_kiln.open(&problem, &(struct setting){.threads = plan->threads, .rtc = "auto"});
    const struct launcher *on = &entry->launcher;
    uint8_t *was_native = allocate((size_t)blocks);
    MUST(kiln_host_register(entry->device, was_native, (size_t)blocks));

    const double started = now();
    MUST(KILN_LAUNCH(on->stream, on->kernels[0], kiln_grid_blocks(blocks), on->buffers[0],
                     on->buffers[1], repeats, was_native));
    on_kiln.finish(entry);
    const double time = now() - started;
    on_kiln.download(entry);
    problem_check(&problem, true, on_kiln.label);
    on_kiln.close(entry);

    int native = 0;
    for (int i = 0; i < blocks; i++)
        native += was_native[i];
    free(was_native);
    printf("One long launch (%d convolutions, each %.0f ms on tcc)\n", repeats, once);
    printf("  Kiln               %8.2f ms   %d blocks ran on tcc, then %d on native\n", time,
           blocks - native, native);
}

void first_show(const struct plan *plan)
{
    printf("A 5x5 convolution of floats:\n");
    show_cold_start(plan);
    struct problem *problem = problem_create(&convolution_workload, 1);
    twin_solve(problem);
    show_steady_state(plan, problem);
    show_takeover(plan, problem);
    problem_destroy(problem);
    printf("Every result had the same bits as a plain serial loop's.\n");
}
