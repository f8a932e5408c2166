/* The checking device beside Oclgrind with --data-races. Each runs as a command, and must give the
 * results of Kiln's plain `cpu` device and report nothing. */
#include "bench/support.h"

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
static bool measure(const struct trial *trial)
{
    struct cost idle = {0}, theirs = {0};
    run_oclgrind(trial, SMALL_SIDE, false, &idle);
    run_oclgrind(trial, trial->side, false, &theirs);
    const double seconds = theirs.seconds - idle.seconds;
    const double least = measure_kiln(trial, SMALL_SIDE, 1).megabytes;
    const struct cost ours = measure_kiln(trial, trial->side, TURNS);
    const double larger =
        measure_kiln(trial, (int)(sqrt(10) * trial->side / 16 + 0.5) * 16, 1).megabytes;
    const double buffers = 4.0 * (trial->side * trial->side + outputs_of(trial, trial->side)) / MIB;
    const double ratio = seconds / ours.seconds,
                 growth = (larger - least) / (ours.megabytes - least);
    printf("%-12s %5d %9.3f %10.1f %6.0f %8.1f %7.0f %9.0f %8.1f\n", trial->kernel, trial->side,
           ours.seconds, seconds, ratio, buffers, ours.megabytes - least,
           theirs.megabytes - idle.megabytes, growth);
    fflush(stdout);
    return ratio >= LEAST_RATIO && (growth <= MOST_GROWTH || buffers < 1);
}

int main(int count, char **arguments)
{
    const char *only = count == 3 ? arguments[2] : NULL;
    const bool is_quick = only && strcmp(only, "--quick") == 0;
    if (count < 2 || count > 3)
        stop("usage: check /PATH/TO/kiln [KERNEL | --quick]");
    kiln = arguments[1];
    if (chdir(scratch_folder()) != 0 || symlink(KERNELS ".cl", "kernels.cl") != 0)
        stop("cannot use a scratch folder: %m");
    setenv("KILN_CACHE_DIR", "cache", 1);
    if (!is_quick)
        printf("%-12s %5s %9s %10s %6s %8s %7s %9s %8s\n%19s%9s %10s %6s %8s %7s %9s %8s\n",
               "kernel", "side", "Kiln", "Oclgrind", "ratio", "buffers", "Kiln", "Oclgrind",
               "growth", "", "s", "s", "", "MiB", "MiB", "MiB", "at 10x");
    int done = 0;
    bool met = true, has_peer = true;
    for (const struct trial *trial = trials; trial < trials + COUNT_OF(trials); trial++) {
        if (only && !is_quick && strcmp(only, trial->kernel) != 0)
            continue;
        has_peer = compare_results(trial);
        if (!is_quick && !has_peer)
            stop("oclgrind-kernel is not on the PATH: install the package oclgrind");
        met &= is_quick || measure(trial);
        done++;
    }
    if (done == 0)
        stop("no kernel is called %s: see " KERNELS ".c", only);
    if (!met)
        stop("a target is missed: %d times Oclgrind's speed, and a growth of %g at most",
             LEAST_RATIO, MOST_GROWTH);
    if (is_quick)
        printf("bench-check: %d kernels are clean, and agree with `cpu`%s\n", done,
               has_peer ? " and Oclgrind" : "; there is no Oclgrind");
    return 0;
}
