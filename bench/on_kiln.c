/* Kiln, as an application uses it: the `cpu` device, its memory and one stream. */
#include "bench/contestant.h"

#include <stdlib.h>
#include <string.h>

static const char *absence(void)
{
    return NULL;
}

static kiln_device *open_device(const struct setting *setting)
{
    char *threads = format_text("threads=%d", setting->threads);
    char *cache = format_text("cache_dir=%s", setting->cache ? setting->cache : "off");
    char *rtc = format_text("rtc=%s", setting->rtc ? setting->rtc : "native");
    kiln_device *device = NULL;
    MUST(kiln_device_open("cpu", OPTIONS(threads, cache, rtc), &device));
    free(threads);
    free(cache);
    free(rtc);
    return device;
}

static void specialize(struct kiln_entry *entry, const struct setting *setting)
{
    const struct problem *problem = entry->problem;
    const struct workload *workload = problem->workload;
    const char *const *options = OPTIONS(setting->fast ? "math=fast" : "math=strict");
    kiln_program *program = NULL;
    if (strchr(workload->program, '/')) {
        char *path = format_text("%s/%s", KILN_SOURCE_DIR, workload->program);
        MUST(kiln_program_from_file(entry->device, path, options, &program));
        free(path);
    } else {
        MUST(kiln_program_from_library(entry->device, workload->program, options, &program));
    }
    for (int i = 0; i < MAX_STEPS && workload->kernels[i]; i++)
        MUST(kiln_specialize(program, workload->kernels[i], problem->params, problem->param_count,
                             &entry->launcher.kernels[i]));
    kiln_program_destroy(program);
}

static void *open_entry(const struct problem *problem, const struct setting *setting)
{
    struct kiln_entry *entry = allocate(sizeof *entry);
    struct launcher *launcher = &entry->launcher;
    entry->problem = problem;
    entry->device = open_device(setting);
    MUST(kiln_stream_create(entry->device, &launcher->stream));
    const double started = now();
    specialize(entry, setting);
    entry->build_time = now() - started;
    for (int i = 0; i < problem->buffer_count; i++) {
        const struct buffer *buffer = &problem->buffers[i];
        MUST(kiln_malloc(entry->device, buffer->bytes, &launcher->buffers[i]));
        MUST(kiln_copy_to_device(launcher->stream, launcher->buffers[i], buffer->data,
                                 buffer->bytes));
    }
    MUST(kiln_stream_sync(launcher->stream));
    return entry;
}

static void launch_plainly(const struct launcher *on, const struct problem *problem)
{
    kiln_arg arguments[MAX_BUFFERS + MAX_NUMBERS];
    size_t count = 0;
    for (int i = 0; i < problem->buffer_count; i++)
        arguments[count++] = kiln_arg_pointer(on->buffers[i]);
    for (int i = 0; i < problem->number_count; i++)
        arguments[count++] = kiln_arg_int(problem->numbers[i]);
    MUST(kiln_launch(on->stream, on->kernels[0], problem->grid, arguments, count));
}

static void enqueue(void *opaque)
{
    const struct kiln_entry *entry = opaque;
    const struct problem *problem = entry->problem;
    if (problem->workload->launch)
        problem->workload->launch(&entry->launcher, &problem->values);
    else
        launch_plainly(&entry->launcher, problem);
}

static void finish(void *opaque)
{
    const struct kiln_entry *entry = opaque;
    MUST(kiln_stream_sync(entry->launcher.stream));
}

static void copy_outputs(struct kiln_entry *entry, bool to_device)
{
    const struct launcher *on = &entry->launcher;
    for (int i = 0; i < entry->problem->buffer_count; i++) {
        const struct buffer *buffer = &entry->problem->buffers[i];
        if (buffer->role != INPUT && to_device)
            MUST(kiln_copy_to_device(on->stream, on->buffers[i], buffer->data, buffer->bytes));
        else if (buffer->role != INPUT)
            MUST(kiln_copy_to_host(on->stream, buffer->data, on->buffers[i], buffer->bytes));
    }
    finish(entry);
}

static void upload(void *entry)
{
    copy_outputs(entry, true);
}

static void download(void *entry)
{
    copy_outputs(entry, false);
}

static void close_entry(void *opaque)
{
    struct kiln_entry *entry = opaque;
    for (int i = 0; i < MAX_STEPS; i++)
        kiln_kernel_destroy(entry->launcher.kernels[i]);
    kiln_stream_destroy(entry->launcher.stream);
    kiln_device_close(entry->device);
    free(entry);
}

const struct contestant on_kiln = {"kiln",      "Kiln", absence, open_entry,          enqueue,
                                   close_entry, finish, upload,  .download = download};
