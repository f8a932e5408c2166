/* `kiln tune`. Its parts are in tune/: `plan` turns the command line into a space of settings, and
 * a `study` has its `crew` try those that `search` proposes, until a `race` picks the winner. */
#include "base/clock.h"
#include "base/common.h"
#include "base/cpus.h"
#include "tools/kiln/command.h"
#include "tools/kiln/output.h"
#include "tools/kiln/report.h"
#include "tools/kiln/saving.h"
#include "tools/kiln/summary.h"
#include "tools/kiln/tune/entry.h"
#include "tools/kiln/tune/plan.h"
#include "tools/kiln/tune/study.h"

#include <sys/stat.h>

#define USUAL_BUDGET 60
#define MAX_SECONDS 1e8
#define USUAL_LAUNCHES 3
#define MAX_LAUNCHES 10000000
#define USUAL_ROWS 10

struct tuner {
    struct request *request;
    struct study study;
    int64_t rows;
    bool stdout_is_data;
};

static kiln_status read_seconds(struct request *request, enum flag_id flag, double seconds,
                                int64_t *out)
{
    TRY(request_real(request, flag, &seconds));
    if (request->values[flag] && seconds == 0)
        return MISUSE(request, "--%s takes more than 0 seconds", request_flag_name(flag));
    *out = seconds > 0 ? MAX(1, (int64_t)(MIN(seconds, MAX_SECONDS) * SECOND)) : 0;
    return KILN_OK;
}

static kiln_status read_numbers(struct tuner *tuner)
{
    struct request *request = tuner->request;
    struct study *study = &tuner->study;
    struct cpus cpus;
    cpus_find(&cpus);
    int64_t jobs = MIN(cpus.count, MAX_JOBS);
    study->launches = USUAL_LAUNCHES;
    tuner->rows = USUAL_ROWS;
    TRY(request_number(request, FLAG_JOBS, 1, MAX_JOBS, &jobs));
    study->crew.jobs = (size_t)jobs;
    TRY(request_number(request, FLAG_REPEAT, 1, MAX_LAUNCHES, &study->launches));
    TRY(request_number(request, FLAG_LIMIT, 1, INT64_MAX, &tuner->rows));
    TRY(request_real(request, FLAG_RTOL, &study->crew.watch.reference.tolerance.relative));
    TRY(request_real(request, FLAG_ATOL, &study->crew.watch.reference.tolerance.absolute));
    TRY(read_seconds(request, FLAG_BUDGET, USUAL_BUDGET, &study->budget));
    return read_seconds(request, FLAG_TIMEOUT, 0, &study->timeout);
}

static kiln_status read_request(struct tuner *tuner)
{
    struct request *request = tuner->request;
    const char *output = request->values[FLAG_OUTPUT];
    struct stat info;
    TRY(request_expect_values(request));
    if (!request_names_kernel(request))
        return MISUSE(request, "KERNEL is missing; `kiln run %s` lists them",
                      request->operands.items[0]);
    TRY(read_numbers(tuner));
    TRY(plan_read_axes(&tuner->study.space, request));
    const char *file = request->operands.items[0];
    if (stat(file, &info) == 0 && !S_ISREG(info.st_mode))
        return FAIL(KILN_ERR_INVALID, "%s is read for each setting, so it must be a regular file",
                    file);
    TRY(saving_reserve(request, &tuner->stdout_is_data));
    if (output && output_is_stdout(output) && tuner->stdout_is_data)
        return MISUSE(request, "-o %s needs standard output for itself", output);
    tuner->stdout_is_data |= output && output_is_stdout(output);
    return output ? entry_reserve(output, file) : KILN_OK;
}

/* Only a flag can ask for another tier, since KILN_RTC is meant for the programs. The study adds
 * its own cache. */
static kiln_status list_device_options(const struct request *request, struct words *out)
{
    static const char *const fixed[] = {"check=off",        "timeout=none", "trace=off",
                                        "symbols=off",      "log=off",      "cache_dir=off",
                                        "cache_miss=build", "cache_size=1G"};
    TRY(words_add(out, "rtc=native", "", ""));
    for (size_t i = 0; i < request->device_options.count; i++)
        if (strcmp(request->device_options.items[i], "rtc=auto") != 0)
            TRY(words_add(out, request->device_options.items[i], "", ""));
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        TRY(words_add(out, fixed[i], "", ""));
    return KILN_OK;
}

static kiln_status mark_ignored(const struct request *request, struct stopwatch *watch)
{
    const struct bindings *bindings = &watch->space->job.bindings;
    for (size_t i = 0; i < request->ignores.count; i++) {
        const struct binding *binding = bindings_find(bindings, request->ignores.items[i]);
        if (!binding || binding->field->role > KILN_ROLE_INOUT)
            return FAIL(KILN_ERR_NOT_FOUND, "--ignore %s: %s has no such buffer",
                        request->ignores.items[i], bindings->kernel);
        watch->reference.is_ignored[binding - bindings->items] = true;
    }
    return KILN_OK;
}

/* The device is closed again, so that this process has no other thread when it forks. */
static kiln_status plan(struct tuner *tuner)
{
    struct crew *crew = &tuner->study.crew;
    struct space *space = &tuner->study.space;
    crew->watch.space = crew->watch.reference.space = space;
    TRY(list_device_options(tuner->request, &crew->options));
    TRY(crew_find_device(crew));
    TRY(device_open_to_build_for(crew->device.target, crew->options.items, &space->job.device));
    TRY(plan_complete(space, crew->watch.is_gpu));
    kiln_device_close(space->job.device);
    space->job.device = NULL;
    return mark_ignored(tuner->request, &crew->watch);
}

/* The table goes to standard error while standard output is for data. */
static kiln_status print_table(const struct tuner *tuner)
{
    TRY(output_flush());
    const int kept = tuner->stdout_is_data ? output_divert() : -1;
    const kiln_status status = ranking_print(&tuner->study.ranking, (size_t)tuner->rows);
    output_restore(kept);
    return status;
}

static kiln_status tune_steps(struct tuner *tuner)
{
    struct request *request = tuner->request;
    struct study *study = &tuner->study;
    const struct bindings *bindings = &study->space.job.bindings;
    TRY(read_request(tuner));
    TRY(plan(tuner));
    TRY(study_run(study));
    TRY(saving_stage(request, bindings));
    if (request->values[FLAG_OUTPUT])
        TRY(entry_save(&study->ranking, request->values[FLAG_OUTPUT]));
    if (request->values[FLAG_JSON]) {
        json_t *report = ranking_to_json(&study->ranking);
        document_set(&report, "printed", summary_values_to_json(bindings, &request->prints));
        TRY(report_print_json(report));
    } else {
        TRY(print_table(tuner));
        TRY(summary_print_values(bindings, &request->prints));
    }
    return output_flush();
}

static kiln_status tune(struct request *request)
{
    static struct tuner tuner; /* large */
    const struct ranking *ranking = &tuner.study.ranking;
    tuner.request = request;
    tuner.study.started = clock_now();
    const kiln_status status = tune_steps(&tuner);
    study_end(&tuner.study,
              status == KILN_OK && ranking->is_exhaustive && !ranking->is_interrupted);
    request->interruption = crew_interruption();
    return status;
}

const struct command tune_command = {
    .name = "tune",
    .summary = "find the fastest parameters, defines, template arguments and block shape",
    .synopsis = "FILE KERNEL [NAME=VALUE]... --over NAME=LIST... [FLAG]...",
    .details =
        "Runs KERNEL as `kiln run` does, for the settings that the axes span, rejects those whose\n"
        "output is not the default's, and ranks the rest. -o adds the best to a file, which the\n"
        "program option tuned=FILE, or --tuned, applies. An axis's NAME is:\n"
        "  a parameter    or a by-value argument, which in CUDA is baked\n"
        "  a define       that the source leaves to -D, or guards with #ifndef\n"
        "  a word         among KERNEL's template arguments, or in a formula\n"
        "  block          with values such as 256 or 16x16; or block.x, block.y and block.z\n"
        "A LIST has values and ranges between commas: 1,2,8 or 1..8 or 32..256:32 or 1..64:x2.\n"
        "--grid, --block, --shared, --blocks, --items and --where take formulas. Those have C's\n"
        "integer operators, cdiv(a, b), min and max, and may name axes, integer arguments and\n"
        "parameters, a -D, block.x, block.y, block.z, and block for their product.\n"
        "After Ctrl-C, or at the end of the budget, the same command goes on where it stopped.\n",
    .examples =
        "  kiln tune f.c k x=random:50000 out=zeros:50000 n=50000 --over way=0,1,2 -o tuned.json\n"
        "  kiln tune f.c k x=x.npy sum=0 n=4096 --over UNROLL=1..8 --over block=64,256 --rtol "
        "1e-5\n"
        "  kiln tune map.cu 'map<EACH>' x=random:9999 n=9999 --over EACH=1..8:x2 \\\n"
        "      --over block=32..1024:32 --grid 'cdiv(n, block * EACH)' --where 'block * EACH <= "
        "n'\n",
    .notes =
        "The default is what `kiln run` would take: NAME=VALUE, -D, --block, or the source's own\n"
        "value. Where there is none, it is the first in the list that --where allows. A default "
        "that\n"
        "the lists lack wins only if it is clearly faster. In the dialect, a by-value argument "
        "can\n"
        "be an axis, but each launch must still give it. =VALUE is for the next argument that\n"
        "is no axis and is not named. The VALUE same:x is the buffer of the argument x itself, "
        "and\n"
        "same:1 that of the first VALUE.\n"
        "\n"
        "All buffers and __device__ variables are compared, and inputs must stay as they are. A\n"
        "setting must write each KILN_OUT element that the default writes. Any two NaNs are\n"
        "equal, and integers must agree whatever the tolerance. --save and --print give the\n"
        "winner's. A kernel's printf is discarded.\n"
        "\n"
        "Times are the native tier's unless --rtc names another. A setting is timed --repeat "
        "times,\n"
        "3 if left out, or once if it is 1.5 times slower than the best. Up to 16 close ones then "
        "run\n"
        "in turns, for up to 40 rounds. Without --timeout, a launch has hung after 20 times the\n"
        "default's time, but at least 2 s; the default's after 60 s; a build after 20 times the\n"
        "default's, but at least 20 s. The budget ends no build or launch that has begun.\n"
        "\n"
        "There are at most 32 axes, with 2,000,000,000 values each. An unfinished search is kept "
        "for\n"
        "30 days in tuning/ in the disk cache or, with that off, under TMPDIR. It is resumed only\n"
        "for the same source, inputs, axes, tolerance, device and compiler. After a signal the "
        "exit\n"
        "status is 128 and its number, and -o replaces no entry of a search that was not cut "
        "short.\n"
        "\n"
        "--json gives best and default (each axis's value), seconds, default_seconds, file, "
        "kernel,\n"
        "device, space (its size before --where), tried, resumed, exhaustive, interrupted, close "
        "(how\n"
        "many were not shown to be slower), settled (those are all within 1%), elapsed_seconds,\n"
        "output, printed, and results. Those are ranked, and have a setting and a status: ok, "
        "with\n"
        "seconds and runs; or differs, compile, refused, failed, crashed, hung or error, with a "
        "reason.\n",
    .flags = FLAG(OVER) | FLAG(WHERE) | FLAG(RTOL) | FLAG(ATOL) | FLAG(IGNORE) | FLAG(BUDGET) |
             FLAG(TIMEOUT) | FLAG(JOBS) | FLAG(FRESH) | FLAG(SAVE) | FLAG(PRINT) | FLAG(OUTPUT) |
             PROGRAM_FLAGS | FLAG(CFLAG) | DEVICE_FLAGS | FLAG(LIMIT) | FLAG(GRID) | FLAG(BLOCK) |
             FLAG(SHARED) | FLAG(BAKE) | FLAG(BLOCKS) | FLAG(ITEMS) | FLAG(BLOCK_SIZE) |
             FLAG(REPEAT) | FLAG(JSON),
    .run = tune,
};
