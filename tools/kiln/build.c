#include "base/clock.h"
#include "base/cpus.h"
#include "base/thread.h"
#include "src/device/inspect.h"
#include "tools/kiln/binding.h"
#include "tools/kiln/cache/catalog.h"
#include "tools/kiln/command.h"
#include "tools/kiln/table.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_HELPERS 63
#define HELPER_STACK_BYTES (2 * MIB)

struct goal {
    const char *name;
    kiln_kernel *kernel;
    struct key key;
    struct outcome outcome;
    struct bindings *bindings; /* or null */
    json_t *report;            /* with --report */
};

struct batch {
    struct request *request;
    struct catalog catalog;
    kiln_device *device;
    kiln_program *program;
    struct words device_options, assignments;
    kiln_grid grid; /* for the shape of a block */
    struct goal *targets;
    size_t count;
    atomic_size_t next;
};

/* KILN_RTC and KILN_CACHE_MISS are meant for the programs that will use what is built. */
static kiln_status open_device(struct batch *batch)
{
    const struct words *given = &batch->request->device_options;
    struct words *options = &batch->device_options;
    TRY(words_add(options, "cache_miss=build", "", ""));
    for (size_t i = 0; i < given->count; i++)
        TRY(words_add(options, given->items[i], "", ""));
    TRY(words_add(options, "rtc=native", "", ""));
    if (!batch->request->values[FLAG_EMIT])
        TRY(catalog_open(&batch->catalog, options->items));
    const char *name = batch->request->values[FLAG_DEVICE];
    const char *architecture = batch->request->values[FLAG_ARCH];
    if (!architecture)
        return kiln_device_open(name ? name : "cpu", options->items, &batch->device);
    if (!name || strcmp(name, "cuda") != 0)
        return MISUSE(batch->request, "--arch goes with --device cuda");
    return device_open_to_build_for_gpu(architecture, options->items, &batch->device);
}

static void add_target(struct batch *batch, const char *name)
{
    for (size_t i = 0; i < batch->count; i++)
        if (batch->targets[i].name && strcmp(batch->targets[i].name, name) == 0)
            return;
    batch->targets[batch->count++].name = name;
}

/* In CUDA each kernel's by-value arguments are its parameters. */
static kiln_status read_values(struct batch *batch, const kiln_declarations *layout,
                               struct goal *target)
{
    const kiln_signature *kernel = NULL;
    kiln_declarations own = {.params = layout->params};
    if (!(target->bindings = calloc(1, sizeof *target->bindings)))
        return FAIL_NO_MEMORY();
    if (layout->is_cuda) {
        TRY(kiln_program_signature(batch->program, target->name, &kernel));
        own.params = kernel->arguments;
    }
    return bindings_read(
        target->bindings, &own,
        &(kiln_signature){.name = kernel ? kernel->name : batch->request->operands.items[0]},
        batch->assignments.items, batch->request);
}

static kiln_status read_operands(struct batch *batch, const kiln_declarations *layout)
{
    const struct words *operands = &batch->request->operands;
    batch->targets = calloc(layout->kernel_count + operands->count, sizeof *batch->targets);
    if (!batch->targets)
        return FAIL_NO_MEMORY();
    for (size_t i = 1; i < operands->count; i++) {
        const kiln_signature *kernel = NULL;
        if (strchr(operands->items[i], '=')) {
            TRY(words_add(&batch->assignments, operands->items[i], "", ""));
            continue;
        }
        TRY(kiln_program_signature(batch->program, operands->items[i], &kernel));
        add_target(batch, kernel->name);
    }
    if (batch->count == 0)
        for (; batch->count < layout->kernel_count; batch->count++)
            batch->targets[batch->count].name = layout->kernels[batch->count].name;
    if (batch->count == 0 && *layout->others)
        return FAIL(KILN_ERR_NOT_FOUND, "%s: name the kernels to build, such as %s",
                    operands->items[0], *layout->others);
    if (batch->count == 0)
        return FAIL(KILN_ERR_NOT_FOUND, "%s has no kernel", operands->items[0]);
    for (size_t i = 0; i < (layout->is_cuda ? batch->count : 1) && batch->assignments.count > 0;
         i++)
        TRY(read_values(batch, layout, &batch->targets[i]));
    return KILN_OK;
}

static size_t list_params(const struct batch *batch, const struct goal *target,
                          kiln_param params[LAYOUT_MAX_ARGUMENTS])
{
    const struct bindings *bindings =
        target->bindings ? target->bindings : batch->targets->bindings;
    return bindings ? bindings_as_params(bindings, params) : 0;
}

static kiln_status build_target(const struct batch *batch, struct goal *target)
{
    kiln_param params[LAYOUT_MAX_ARGUMENTS];
    const size_t count = list_params(batch, target, params);
    TRY(kiln_specialize(batch->program, target->name, params, count, &target->kernel));
    return kiln_kernel_grid(target->kernel, batch->grid, &(kiln_grid){0});
}

static void *build_targets(void *context)
{
    struct batch *batch = context;
    for (size_t i; (i = batch->next++) < batch->count;)
        outcome_keep(&batch->targets[i].outcome, build_target(batch, &batch->targets[i]));
    return NULL;
}

/* Each thread waits for one build at a time, and the library runs those that are waited for. */
static void build_all(struct batch *batch)
{
    pthread_t helpers[MAX_HELPERS];
    struct cpus cpus;
    cpus_find(&cpus);
    const size_t wanted = MIN(MIN((size_t)cpus.count, batch->count) - 1, MAX_HELPERS);
    size_t started = 0;
    while (started < wanted && thread_start(&helpers[started], &cpus, HELPER_STACK_BYTES,
                                            build_targets, batch) == KILN_OK)
        started++;
    build_targets(batch);
    while (started > 0)
        pthread_join(helpers[--started], NULL);

    /* Only now, since one build may push another out of a small cache. */
    for (struct goal *target = batch->targets; target < batch->targets + batch->count; target++)
        if (target->outcome.status == KILN_OK)
            outcome_keep(&target->outcome, kernel_confirm_stored(target->kernel, &target->key));
}

static json_t *target_to_json(const struct goal *target)
{
    if (target->outcome.status != KILN_OK)
        return json_pack("{s:o, s:o}", "kernel", document_string(target->name), "error",
                         document_string(target->outcome.message));
    const struct image *image = kernel_native_image(target->kernel);
    json_t *entry = json_pack("{s:o, s:s, s:b, s:f}", "kernel", document_string(target->name),
                              "key", key_format(target->key).text, "built", !image->from_disk,
                              "compile_seconds", (double)image->compile_time / SECOND);
    json_object_update(entry, target->report);
    return entry;
}

static kiln_status print_json(const struct batch *batch)
{
    json_t *kernels = json_array();
    for (size_t i = 0; i < batch->count; i++)
        document_append(&kernels, target_to_json(&batch->targets[i]));
    return report_print_json(
        json_pack("{s:o, s:o, s:o}", "file", document_string(batch->request->operands.items[0]),
                  "folder", document_string(batch->catalog.cache.folder.path), "kernels", kernels));
}

static kiln_status print_report(const struct goal *target)
{
    SCOPED(table) table = {.columns = "lll"};
    const char *foreign = json_string_value(json_object_get(target->report, "as_written"));
    size_t index = 0;
    json_t *note = NULL;
    json_array_foreach(json_object_get(target->report, "notes"), index, note) {
        table_add(&table, "  %s:%d", report_text_at(note, "file"),
                  (int)json_integer_value(json_object_get(note, "line")));
        table_add(&table, "%s", report_text_at(note, "kind"));
        table_add(&table, "%s", report_text_at(note, "remark"));
    }
    printf("\n%s:%s\n", target->name,
           index > 0 || foreign ? "" : " it has no loop over threads, and runs as scalar code");
    TRY(table_print(&table));
    if (foreign)
        printf("  It is compiled as it was written, with one thread a block and C's own "
               "meanings:\n%s\n",
               foreign);
    return KILN_OK;
}

static kiln_status print_text(const struct batch *batch)
{
    SCOPED(table) table = {.columns = "lll"};
    for (const struct goal *target = batch->targets; target < batch->targets + batch->count;
         target++) {
        if (target->outcome.status != KILN_OK)
            continue;
        const struct image *image = kernel_native_image(target->kernel);
        table_add(&table, "%s", key_format(target->key).text);
        table_add(&table, "%s", target->name);
        table_add(&table, "%s%s", image->from_disk ? "already there" : "built in ",
                  image->from_disk ? "" : report_duration(image->compile_time).text);
    }
    TRY(table_print(&table));
    for (size_t i = 0; i < batch->count; i++)
        if (batch->targets[i].report)
            TRY(print_report(&batch->targets[i]));
    return KILN_OK;
}

/* An error in the file is every kernel's, and is shown once. */
static kiln_status report_failures(const struct batch *batch)
{
    const struct goal *previous = NULL;
    struct text names = {0}, reasons = {0};
    for (const struct goal *target = batch->targets; target < batch->targets + batch->count;
         target++) {
        const char *message = target->outcome.message;
        if (target->outcome.status == KILN_OK)
            continue;
        text_add_item(&names, target->name);
        if (message && !strstr(text_string(&reasons), message))
            text_format(&reasons, "\n%s", message);
        previous = target;
    }
    if (previous)
        error_describe("not in the disk cache: %s%s", text_string(&names), text_string(&reasons));
    text_free(&names);
    text_free(&reasons);
    return previous ? previous->outcome.status : KILN_OK;
}

static kiln_status print_emitted(const struct batch *batch)
{
    if (batch->request->values[FLAG_JSON] || batch->request->values[FLAG_REPORT])
        return MISUSE(batch->request, "--emit goes with neither --json nor --report");
    kiln_status status = KILN_OK;
    for (size_t i = 0; i < batch->count && status == KILN_OK; i++) {
        struct text text = {0};
        kiln_param params[LAYOUT_MAX_ARGUMENTS];
        const size_t count = list_params(batch, &batch->targets[i], params);
        status = program_emit(batch->program, batch->targets[i].name, params, count,
                              grid_shape(&batch->grid), &text);
        printf("%s%s", i > 0 ? "\n" : "", text_string(&text));
        text_free(&text);
    }
    return status;
}

static kiln_status build_steps(struct batch *batch)
{
    const kiln_declarations *layout = NULL;
    if (batch->request->operands.count == 0)
        return MISUSE(batch->request, "FILE is missing");
    TRY(open_device(batch));
    TRY(request_program(batch->request, batch->device, &batch->program));
    TRY(kiln_program_declarations(batch->program, &layout));
    TRY(read_operands(batch, layout));
    batch->grid = kiln_grid_blocks(1);
    if (batch->request->values[FLAG_BLOCK] || batch->request->values[FLAG_BLOCK_SIZE])
        TRY(request_grid(batch->request, layout->is_cuda, &batch->grid));
    if (batch->request->values[FLAG_EMIT])
        return print_emitted(batch);
    build_all(batch);
    for (size_t i = 0; i < batch->count && batch->request->values[FLAG_REPORT]; i++)
        if (batch->targets[i].outcome.status == KILN_OK)
            TRY(kernel_report_lanes(batch->targets[i].kernel, &batch->targets[i].report));
    TRY(batch->request->values[FLAG_JSON] ? print_json(batch) : print_text(batch));
    return report_failures(batch);
}

static kiln_status build(struct request *request)
{
    struct batch batch = {.request = request};
    const kiln_status status = build_steps(&batch);
    for (size_t i = 0; i < batch.count; i++) {
        kiln_kernel_destroy(batch.targets[i].kernel);
        outcome_clear(&batch.targets[i].outcome);
        json_decref(batch.targets[i].report);
        if (batch.targets[i].bindings)
            bindings_free(batch.targets[i].bindings);
        free(batch.targets[i].bindings);
    }
    free(batch.targets);
    kiln_program_destroy(batch.program);
    kiln_device_close(batch.device);
    words_free(&batch.device_options);
    words_free(&batch.assignments);
    catalog_free(&batch.catalog);
    return status;
}

const struct command build_command = {
    .name = "build",
    .summary = "compile kernels into the disk cache, without running them",
    .synopsis = "FILE [KERNEL]... [NAME=VALUE]... [FLAG]...",
    .details =
        "Builds the KERNELs of FILE, or all of them, with the native compiler, several at once,\n"
        "and shows each one's key. NAME=VALUE sets a parameter, as for `kiln run`. A program that\n"
        "gives the same values and options then starts on the native tier. The status is 1 unless\n"
        "every kernel is in the disk cache at the end.\n"
        "A CUDA kernel is built for the shape in --block, and NAME=VALUE bakes an argument.\n",
    .examples = "  kiln build filter.c\n"
                "  kiln build filter.c blur sharpen radius=3 taps=1,2,1 -D CHANNELS=4\n"
                "  kiln build filter.c blur --report\n"
                "  kiln build filter.c blur --emit\n"
                "  kiln build gemm.cu 'gemm<16>' n=1024 --block 16,16\n"
                "  kiln build kiln:spmv --cache-dir /shared/kiln\n"
                "  kiln build filter.c --device cuda --arch sm_90\n",
    .notes =
        "A program finds a build only if its blocks have as many threads. KILN_RTC and\n"
        "KILN_CACHE_MISS are ignored; --option cache_miss=error checks that all is there, and\n"
        "builds nothing.\n"
        "\n"
        "--json gives file, folder and kernels, each with kernel and either error, or key, built\n"
        "and compile_seconds. --report adds notes (file, line, kind, remark), loops (file, line,\n"
        "text, vectorised, remark) and, if the compiler gets the source as it was written, the\n"
        "reason in as_written.\n",
    .flags = PROGRAM_FLAGS | FLAG(TUNED) | FLAG(CFLAG) | FLAG(DEVICE) | FLAG(ARCH) |
             FLAG(CACHE_DIR) | FLAG(OPTION) | FLAG(BLOCK) | FLAG(BLOCK_SIZE) | FLAG(REPORT) |
             FLAG(EMIT) | FLAG(JSON),
    .run = build,
};
