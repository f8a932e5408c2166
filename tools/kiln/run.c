#include "base/clock.h"
#include "src/device/inspect.h"
#include "tools/kiln/command.h"
#include "tools/kiln/crash.h"
#include "tools/kiln/library.h"
#include "tools/kiln/output.h"
#include "tools/kiln/saving.h"
#include "tools/kiln/scoped.h"
#include "tools/kiln/summary.h"

#include <stdlib.h>
#include <string.h>

#define MAX_REPEATS 10000000

struct run {
    struct request *request;
    struct job job;
    struct summary summary;
    int64_t repeats;
    bool stdout_is_data; /* then nothing else may go there */
};

static kiln_status read_request(struct run *run)
{
    struct request *request = run->request;
    TRY(request_expect_values(request));
    TRY(request_grid(request, true, &run->job.grid));
    TRY(request_number(request, FLAG_REPEAT, 1, MAX_REPEATS, &run->repeats));
    run->summary.file = request->operands.items[0];
    return saving_reserve(request, &run->stdout_is_data);
}

static kiln_status list_kernels(struct run *run, const kiln_declarations *layout)
{
    struct text list = {0};
    for (size_t i = 0; i < layout->kernel_count; i++) {
        text_format(&list, "\n  %s(", layout->kernels[i].name);
        fields_describe(&layout->kernels[i].arguments, &list);
        text_add(&list, ")");
    }
    for (const char *const *name = layout->others; *name; name++)
        text_format(&list, "\n  %s", *name);
    for (size_t i = 0; i < layout->variables.count; i++)
        text_format(&list, "%s%s",
                    i > 0 ? ", " : "\n  variables: ", layout->variables.fields[i].name);
    if (layout->params.count > 0)
        text_add(&list, "\n  parameters: ");
    fields_describe(&layout->params, &list);
    const kiln_status status = MISUSE(run->request, "KERNEL is missing; %s has%s",
                                      run->summary.file, list.data ? list.data : " none");
    text_free(&list);
    return status;
}

/* Null if --tuned has nothing for the kernel with the values that have been read so far. */
static kiln_status find_tuned(const struct run *run, json_t **entry)
{
    kiln_param params[LAYOUT_MAX_ARGUMENTS];
    const size_t count = bindings_as_params(&run->job.bindings, params);
    char *text = NULL;
    TRY(kiln_program_tuned(run->job.program, run->request->operands.items[1], params, count,
                           &text));
    *entry = text ? json_loads(text, 0, NULL) : NULL;
    const bool failed = text && !*entry;
    free(text);
    return failed ? FAIL_NO_MEMORY() : KILN_OK;
}

/* A CUDA kernel's tuned parameters are among its arguments, all of which need a value here. */
static kiln_status add_tuned_arguments(struct run *run)
{
    json_auto_t *entry = NULL;
    const char *name = NULL;
    const json_t *value = NULL;
    TRY(find_tuned(run, &entry));
    json_object_foreach(json_object_get(entry, "parameters"), name, value) {
        SCOPED(text) number = {0};
        document_add_text(&number, value, JSON_ENCODE_ANY);
        TRY(text_check(&number));
        TRY(words_add(&run->request->bakes, name, "", ""));
        if (!request_value_of(run->request, name))
            TRY(words_add(&run->request->operands, name, "=", number.data));
    }
    return KILN_OK;
}

/* Where a CUDA kernel is tuned, a --grid or --block that is left out is open, and not 1. */
static kiln_status open_tuned_grid(struct run *run)
{
    struct request *request = run->request;
    const char *const *given = request->values;
    json_auto_t *entry = NULL;
    TRY(find_tuned(run, &entry));
    if (entry && run->job.grid.flags == KILN_GRID_DIMS) {
        run->job.grid.blocks = given[FLAG_GRID] ? run->job.grid.blocks : 0;
        run->job.grid.threads =
            given[FLAG_BLOCK] || given[FLAG_BLOCK_SIZE] ? run->job.grid.threads : 0;
    }
    return KILN_OK;
}

/* Reading the inputs stands between the two steps of compiling, and is not counted with them. */
static kiln_status prepare(struct run *run)
{
    struct request *request = run->request;
    struct job *job = &run->job;
    const kiln_declarations *layout = NULL;
    const kiln_signature *kernel = NULL;
    TRY(kiln_device_open(request->values[FLAG_DEVICE], request->device_options.items,
                         &job->device));
    if (request->values[FLAG_VERIFY] && device_options(job->device)->values[OPTION_CHECK].number)
        return MISUSE(request, "--verify compares tiers, and check=on runs one build only");

    int64_t start = clock_now();
    request->misused = !request_names_kernel(request);
    TRY(request_program(request, job->device, &job->program));
    TRY(kiln_program_declarations(job->program, &layout));
    if (!request_names_kernel(request))
        return list_kernels(run, layout);
    TRY(kiln_program_signature(job->program, request->operands.items[1], &kernel));
    run->summary.compile_nanoseconds = clock_now() - start;
    TRY(request_grid(request, layout->is_cuda, &job->grid));
    if (layout->is_cuda)
        TRY(add_tuned_arguments(run));
    TRY(bindings_read(&job->bindings, layout, kernel, request->operands.items + 2, request));
    if (layout->is_cuda)
        TRY(open_tuned_grid(run));
    if ((job->library = request_library_name(request)))
        TRY(library_check_lengths(job->library, &job->bindings, layout->defaults));

    start = clock_now();
    TRY(job_specialize(job));
    run->summary.compile_nanoseconds += clock_now() - start;

    const struct image *image = kernel_native_image(job->kernel);
    run->summary.from_disk = image && image->from_disk;

    TRY(kiln_device_stat(job->device, "threads", &run->summary.threads));
    run->summary.blocks = job->actual.blocks;
    run->summary.block_size = layout->is_cuda ? job->actual.threads : 0;
    run->summary.device = device_name(job->device);
    return job_load(job);
}

static kiln_status launch_all(struct run *run)
{
    struct job *job = &run->job;
    struct summary *summary = &run->summary;
    summary->lap_count = (size_t)run->repeats;
    summary->laps = calloc(summary->lap_count, sizeof *summary->laps);
    if (!summary->laps)
        return FAIL_NO_MEMORY();
    for (size_t i = 0; i < summary->lap_count; i++)
        TRY(job_launch(job, &summary->laps[i]));
    for (size_t i = 0; i < job->bindings.held_count; i++) {
        struct binding *binding = &job->bindings.items[i];
        if (binding_is_written(binding))
            TRY(job_fetch(job, binding, &binding->result));
    }
    summary->verified = run->request->values[FLAG_VERIFY];
    if (!summary->verified)
        return KILN_OK;
    return verify_tiers(job, &summary->laps[summary->lap_count - 1], &summary->verdict);
}

/* A kernel's printf goes to standard error while standard output is for data. It is written at
 * once, since the kernel may crash, or hang until it is killed. */
static kiln_status launch_shielded(struct run *run)
{
    const int kept = run->stdout_is_data ? output_divert() : -1;
    setvbuf(stdout, NULL, _IONBF, 0);
    crash_expect(&run->job.bindings);
    const kiln_status status = launch_all(run);
    crash_forget();
    static char buffer[BUFSIZ];
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    output_restore(kept);
    return status;
}

static kiln_status run_steps(struct run *run)
{
    const struct request *request = run->request;
    TRY(read_request(run));
    TRY(prepare(run));
    TRY(launch_shielded(run));
    TRY(saving_stage(request, &run->job.bindings));
    if (request->values[FLAG_JSON])
        return summary_print_json(&run->summary, &run->job.bindings, &request->prints);
    summary_print(&run->summary, &run->job.bindings, run->stdout_is_data ? stderr : stdout);
    TRY(summary_print_values(&run->job.bindings, &request->prints));
    return output_flush();
}

static kiln_status run_kernel(struct request *request)
{
    static struct run run; /* large, and a stuck launch outlives this call */
    run.request = request;
    run.repeats = 1;
    const kiln_status status = run_steps(&run);
    free(run.summary.laps);
    verdict_free(&run.summary.verdict);
    job_free(&run.job);
    return status;
}

const struct command run_command = {
    .name = "run",
    .summary = "compile a kernel, run it on arrays, and show its times",
    .synopsis = "FILE KERNEL [NAME=VALUE]... [FLAG]...",
    .details =
        "Compiles KERNEL from FILE and runs it. FILE may be kiln:NAME, a program of the library;\n"
        "without KERNEL, its kernels are listed. Each argument needs a NAME=VALUE, and parameters\n"
        "may have one. A VALUE is:\n"
        "  a number       3, -0.5, 1e6, 0xff, inf, nan, true\n"
        "  a list         1,2,3\n"
        "  a .npy file    converted to the kernel's type only if no value changes; - is stdin\n"
        "  zeros:SHAPE    with a SHAPE such as 1000 or 1024x1024; this is how to size an output\n"
        "  ones:SHAPE     1 in each element\n"
        "  iota:SHAPE     0, 1, 2...\n"
        "  random:SHAPE   floats in [0, 1), integers below 100; the same for a NAME every time\n"
        "  null           a null pointer\n"
        "A CUDA kernel runs on --grid and --block, and a template is named as in C++. Its file's\n"
        "__constant__ and __device__ variables take values and are shown by their names too.\n"
        "With --print, only values go to standard output, and the times to standard error.\n",
    .examples = "  kiln run scale.c scale x=1,2,3 y=zeros:3 factor=0.5 n=3 --print y\n"
                "  kiln run blur.c blur src=image.npy dst=zeros:1024x1024 --save dst=blurred.npy\n"
                "  kiln run scale.c scale x=random:1000000 y=zeros:1000000 n=1e6 --repeat 20\n"
                "  kiln run sum.cu 'sum<int, 128>' x=iota:1024 out=zeros:8 --grid 8 --block 128\n"
                "  kiln run kiln:spmv\n",
    .notes =
        "A float is rounded once, and refused if it would become infinite or zero; 0x1p-3 is one\n"
        "too. An integer must be whole and in range, and 010 is ten. Element i of random: is\n"
        "XXH64 of NAME with the seed i: its top 24 or 53 bits, or its remainder by 100 or 2.\n"
        "\n"
        "A library kernel's buffers must be as long as its counts say. For the second of two\n"
        "launches, unless `parts` is null, the first is run beforehand, untimed.\n"
        "\n"
        "--repeat takes up to 10,000,000. --verify takes any two NaNs as equal, fails if fewer\n"
        "than two tiers can run, and does not go with --check. --option timeout=SECONDS ends an\n"
        "endless kernel on cpu.\n"
        "\n"
        "--json gives file, kernel, device, threads, blocks, compile_seconds, from_disk_cache,\n"
        "tier, and:\n"
        "  runs     for each stretch on the same tiers: first_tier, last_tier, count,\n"
        "           median_seconds, min_seconds and max_seconds\n"
        "  verify   null, or same (tiers) and unable (tier: reason)\n"
        "  printed  for each --print: dtype, shape and flat values; NaN, infinities,\n"
        "           integers from 2^63 and structs are strings\n"
        "  error    alone, after a failure: status, message, and raise (code and values) or\n"
        "           findings (as from kiln_last_findings)\n"
        "Bytes that are not UTF-8 become U+FFFD.\n",
    .flags = FLAG(SAVE) | FLAG(PRINT) | PROGRAM_FLAGS | FLAG(TUNED) | FLAG(CFLAG) | DEVICE_FLAGS |
             FLAG(GRID) | FLAG(BLOCK) | FLAG(SHARED) | FLAG(BAKE) | FLAG(BLOCKS) | FLAG(ITEMS) |
             FLAG(BLOCK_SIZE) | FLAG(REPEAT) | FLAG(VERIFY) | FLAG(CHECK) | FLAG(JSON),
    .run = run_kernel,
};
