/* The checking device beside Oclgrind with --data-races. Each runs as a command, and must give the
 * results of Kiln's plain `cpu` device and report nothing. */
#include "bench/report.h"

#include <fcntl.h>
#include <jansson.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define KERNELS KILN_SOURCE_DIR "/bench/check/kernels"
#define METHOD                                                                                     \
    "Kiln's time is a launch's on one thread, the median of five; Oclgrind's, with "               \
    "`--data-races`, is one run's on all cores. A tiny run is taken off that, and off both peak "  \
    "memories."
#define LEAST_RATIO 50
#define TOLERANCE 1e-4 /* Oclgrind prints six digits, and may fuse */

/* At ten times the buffers. A tenth more allows for huge pages, which hide the growth of buffers
 * below a megabyte. */
#define MOST_GROWTH 11.0

enum { SMALL_SIDE = 32, BINS = 256, TURNS = 5 };

/* Each reads `side` by `side` floats. */
static const struct trial {
    const char *kernel;
    int side;
    bool gives_bins;
} trials[] = {
    {"convolution", 1024, false},
    {"matmul", 256, false},
    {"transpose", 2048, false},
    {"histogram", 2048, true},
};

struct cost {
    double seconds, megabytes;
};

struct outcome {
    const struct trial *trial;
    struct cost ours, theirs;
    double buffers; /* MiB */
    double growth;  /* of Kiln's memory, at ten times the buffers */
};

static const char *kiln;

static int outputs_of(const struct trial *trial, int side)
{
    return trial->gives_bins ? BINS : side * side;
}

/* Leaves what it printed in the file `out`. False if there is no such program. */
static bool run(const char *const *argv, struct cost *cost)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int to = STDOUT_FILENO; to <= STDERR_FILENO; to++)
        posix_spawn_file_actions_addopen(&actions, to, to == STDOUT_FILENO ? "out" : "err",
                                         O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t child = 0;
    const double start = now();
    const int error = posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0)
        return false;
    int status = 0;
    struct rusage usage;
    struct stat complaints;
    if (wait4(child, &status, 0, &usage) != child || status != 0 || stat("err", &complaints) != 0 ||
        complaints.st_size > 0)
        stop("%s failed or complained:\n%s", argv[0], read_program(OPTIONS("cat", "err")));
    *cost = (struct cost){(now() - start) / 1000, (double)usage.ru_maxrss / KIB};
    return true;
}

/* Gives the launch's own time, and the report as JSON. */
static json_t *run_kiln(const struct trial *trial, int side, const char *check, bool prints,
                        struct cost *cost)
{
    char *in = format_text("in=iota:%d", side * side), *n = format_text("n=%d", side);
    char *out = format_text("out=zeros:%d", outputs_of(trial, side));
    const char *source = KERNELS ".c";
    if (!run(OPTIONS(kiln, "run", source, trial->kernel, in, out, n, "--json", "--option", check,
                     prints ? "--print" : NULL, "out"),
             cost))
        stop("cannot run %s", kiln);
    free(in);
    free(out);
    free(n);
    json_t *report = json_load_file("out", 0, NULL);
    if (json_unpack(report, "{s[{sF}]}", "runs", "median_seconds", &cost->seconds) != 0)
        stop("%s gave no time", kiln);
    return report;
}

static bool run_oclgrind(const struct trial *trial, int side, bool prints, struct cost *cost)
{
    FILE *script = fopen("script", "we");
    if (!script)
        stop("cannot write a file: %m");
    fprintf(script,
            "kernels.cl\n%s\n%d %d 1\n16 16 1\n<size=%d range=0:1:%d>\n<size=%d fill=0%s>\n"
            "<size=4> %d\n",
            trial->kernel, side, side, 4 * side * side, side * side - 1,
            4 * outputs_of(trial, side), prints ? " dump" : "", side);
    fclose(script);
    return run(OPTIONS("oclgrind-kernel", "--data-races", "script"), cost);
}

static void compare_with_dump(const struct trial *trial, const json_t *values)
{
    FILE *dump = fopen("out", "re");
    size_t count = 0;
    for (char line[256]; dump && fgets(line, sizeof line, dump);) {
        if (!strstr(line, "] = "))
            continue;
        const double expected = json_number_value(json_array_get(values, count++));
        if (!(fabs(strtod(strchr(line, '=') + 1, NULL) - expected) <= TOLERANCE * fabs(expected)))
            stop("%s: Kiln has %g where Oclgrind has%s", trial->kernel, expected, line);
    }
    if (!dump || count != (size_t)outputs_of(trial, SMALL_SIDE))
        stop("%s: Oclgrind printed %zu values", trial->kernel, count);
    fclose(dump);
}

static const json_t *printed_values(const json_t *report)
{
    return json_object_get(json_object_get(json_object_get(report, "printed"), "out"), "values");
}

/* At a small size, since printing would count towards Oclgrind's time. False without Oclgrind. */
static bool compare_results(const struct trial *trial)
{
    struct cost cost;
    json_auto_t *plain = run_kiln(trial, SMALL_SIDE, "check=off", true, &cost);
    json_auto_t *checked = run_kiln(trial, SMALL_SIDE, "check=on", true, &cost);
    const json_t *values = printed_values(plain);
    if (!json_equal(values, printed_values(checked)))
        stop("%s: check=on changes the result", trial->kernel);
    if (!run_oclgrind(trial, SMALL_SIDE, true, &cost))
        return false;
    compare_with_dump(trial, values);
    return true;
}

static struct cost measure_kiln(const struct trial *trial, int side, int turns)
{
    double seconds[TURNS];
    struct cost cost = {0};
    for (int turn = 0; turn < turns; turn++) {
        json_decref(run_kiln(trial, side, "check=on", false, &cost));
        seconds[turn] = cost.seconds;
    }
    cost.seconds = spread_of(seconds, turns).median;
    return cost;
}

/* What a small run takes is taken off: starting and compiling for Oclgrind, and the memory of both.
 */
static struct outcome measure(const struct trial *trial)
{
    struct cost idle = {0}, theirs = {0};
    run_oclgrind(trial, SMALL_SIDE, false, &idle);
    run_oclgrind(trial, trial->side, false, &theirs);
    const double least = measure_kiln(trial, SMALL_SIDE, 1).megabytes;
    const struct cost ours = measure_kiln(trial, trial->side, TURNS);
    const double larger =
        measure_kiln(trial, (int)(sqrt(10) * trial->side / 16 + 0.5) * 16, 1).megabytes;
    return (struct outcome){
        .trial = trial,
        .ours = {ours.seconds, ours.megabytes - least},
        .theirs = {theirs.seconds - idle.seconds, theirs.megabytes - idle.megabytes},
        .buffers = 4.0 * (trial->side * trial->side + outputs_of(trial, trial->side)) / MIB,
        .growth = (larger - least) / (ours.megabytes - least),
    };
}

static void report_pair(const struct outcome *outcome, double ours, double theirs)
{
    report_case("%s, side %d", outcome->trial->kernel, outcome->trial->side);
    report_value("kiln", "Kiln", ours);
    report_value("oclgrind", "Oclgrind", theirs);
}

/* Returns whether the targets are met. */
static bool report_outcomes(const struct outcome *outcomes, int count)
{
    double ratio = INFINITY, growth = 0;
    report_row("check-time", "Time", "s");
    for (const struct outcome *each = outcomes; each < outcomes + count; each++) {
        report_pair(each, each->ours.seconds, each->theirs.seconds);
        report_case_end();
        ratio = fmin(ratio, each->theirs.seconds / each->ours.seconds);
    }
    report_target(ratio, AT_LEAST, LEAST_RATIO, "speed over Oclgrind, in the worst case");
    report_row("check-memory", "Memory", "MiB");
    for (const struct outcome *each = outcomes; each < outcomes + count; each++) {
        report_pair(each, each->ours.megabytes, each->theirs.megabytes);
        report_note("buffers of %.3g MiB", each->buffers);
        report_case_end();
    }
    report_row("check-growth", "Memory at ten times the buffers", "times");
    for (const struct outcome *each = outcomes; each < outcomes + count; each++) {
        report_case("%s", each->trial->kernel);
        report_value("kiln", "Kiln", each->growth);
        report_case_end();
        growth = each->buffers < 1 ? growth : fmax(growth, each->growth);
    }
    report_target(growth, AT_MOST, MOST_GROWTH, "growth from buffers of 1 MiB or more, at worst");
    return ratio >= LEAST_RATIO && growth <= MOST_GROWTH;
}

static void compare_all(void)
{
    bool has_peer = true;
    for (size_t i = 0; i < COUNT_OF(trials); i++)
        has_peer = compare_results(&trials[i]);
    printf("bench-check: %zu kernels are clean, and agree with `cpu`%s\n", COUNT_OF(trials),
           has_peer ? " and Oclgrind" : "; there is no Oclgrind");
}

/* `only` is a kernel's name, or null for all. */
static bool measure_all(const char *only, const char *json)
{
    struct outcome outcomes[COUNT_OF(trials)];
    int done = 0;
    report_open(usable_threads(), false);
    report_method("Checking", "make bench-check", METHOD);
    for (const struct trial *trial = trials; trial < trials + COUNT_OF(trials); trial++) {
        if (only && strcmp(only, trial->kernel) != 0)
            continue;
        if (!compare_results(trial))
            stop("oclgrind-kernel is not on the PATH: install the package oclgrind");
        printf("Measuring %s\n", trial->kernel);
        outcomes[done++] = measure(trial);
    }
    if (done == 0)
        stop("no kernel is called %s: see " KERNELS ".c", only);
    const bool met = report_outcomes(outcomes, done);
    return report_close(json) && met;
}

int main(int count, char **arguments)
{
    if (count < 3 || count > 4 || arguments[1][0] != '/' || arguments[2][0] != '/')
        stop("usage: check /PATH/OF/kiln /PATH/OF/RESULTS.json [KERNEL | --quick]");
    const char *only = arguments[3];
    kiln = arguments[1];
    if (chdir(scratch_folder()) != 0 || symlink(KERNELS ".cl", "kernels.cl") != 0)
        stop("cannot use a scratch folder: %m");
    setenv("KILN_CACHE_DIR", "cache", 1);
    if (only && strcmp(only, "--quick") == 0) {
        compare_all();
        return EXIT_SUCCESS;
    }
    return measure_all(only, arguments[2]) ? EXIT_SUCCESS : EXIT_FAILURE;
}
