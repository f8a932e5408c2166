#include "tests/guest/job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT 1000
#define LARGE_BYTES (8 << 20) /* so that it is a mapping of its own */

static const char source[] =
    "#include \"" JOB_HEADER "\"\n"
    "#include <math.h>\n"
    "KILN_PARAMS(KILN_SCALAR(int, gain, 1), KILN_TABLE(float, squares, 2))\n"
    "KILN_KERNEL(k, KILN_INOUT(int32_t, x), KILN_VAL(int, n))\n"
    "{\n"
    "    if (n < 0)\n"
    "        kiln_raise(1, 0, 0, 0);\n"
    "    const int root = (int)sqrtf(KILN_PARAM(squares)[1]);\n"
    "    KILN_FOR(i, n) { x[i] = x[i] * KILN_PARAM(gain) + OFFSET + *KILN_CONSTANT(int) + root; }\n"
    "}\n";

struct state {
    struct job *job;
    kiln_device *device;
    kiln_stream *stream, *other;
    kiln_event *event;
    kiln_program *program, *library;
    kiln_kernel *kernel, *sequence;
    void *small, *large;
    int32_t *result;
};

static bool may_retry(struct job *job, kiln_status status, const char *call)
{
    if (job->may_retry && job->may_retry(status))
        return true;
    snprintf(job->failure, sizeof job->failure, "%.60s gave %s: %s", call, kiln_status_name(status),
             kiln_last_error());
    return false;
}

#define EXPECT(call, expected)                                                                     \
    for (kiln_status status; (status = (call)) != (expected);)                                     \
        if (!may_retry(s->job, status, #call))                                                     \
    return false
#define STEP(call) EXPECT(call, KILN_OK)

static bool open_device(struct state *s)
{
    const char *const options[] = {"threads=3", ("cache_dir=" JOB_CACHE), "rtc=off",
                                   s->job->untraced ? NULL : "trace=trace.json", NULL};
    STEP(kiln_device_open(s->job->device, options, &s->device));
    STEP(kiln_stream_create(s->device, &s->stream));
    STEP(kiln_stream_create(s->device, &s->other));
    STEP(kiln_event_create(s->device, &s->event));
    STEP(kiln_malloc(s->device, COUNT * sizeof *s->result, &s->small));
    STEP(kiln_malloc(s->device, LARGE_BYTES, &s->large));
    STEP(kiln_host_register(s->device, s->result, COUNT * sizeof *s->result));
    return true;
}

static bool launch_on_each_tier(struct state *s)
{
    STEP(kiln_program_from_library(s->device, "sequence", NULL, &s->library));
    STEP(kiln_specialize(s->library, "sequence", NULL, 0, &s->sequence));
    STEP(KILN_LAUNCH(s->stream, s->sequence, kiln_grid_blocks(4), s->small, COUNT, 0, 1));
    STEP(kiln_write_constant(s->stream, 0, &(const int){20}, sizeof(int)));

    static const char *const options[] = {"include=.", "define=UNUSED=1", "cflag=-O1", NULL};
    static const float squares[] = {0, 90000};
    const kiln_param params[] = {kiln_param_int("gain", 2),
                                 kiln_param_table("squares", squares, sizeof squares)};
    STEP(kiln_device_set(s->device, "rtc=auto"));
    STEP(kiln_program_from_source(s->device, "k.c", source, options, &s->program));
    STEP(kiln_specialize(s->program, "k", params, 2, &s->kernel));
    STEP(kiln_device_set(s->device, "rtc=tcc"));
    STEP(KILN_LAUNCH(s->stream, s->kernel, kiln_grid_blocks(4), s->small, COUNT));
    STEP(kiln_device_set(s->device, "rtc=native"));
    STEP(KILN_LAUNCH(s->stream, s->kernel, kiln_grid_blocks(4), s->small, COUNT));
    return true;
}

/* A device that lacked the means to make its table of kernels stays without one. */
static kiln_status list_kernels(const struct state *s, char **list)
{
    const kiln_status status = kiln_device_list_cache(s->device, list);
    return status != KILN_OK && s->job->may_retry && strstr(kiln_last_error(), "table of kernels")
               ? KILN_OK
               : status;
}

static bool collect(struct state *s)
{
    STEP(kiln_event_record(s->event, s->stream));
    STEP(kiln_stream_wait(s->other, &s->event, 1));
    STEP(kiln_copy_on_device(s->other, s->large, s->small, COUNT * sizeof *s->result));
    STEP(kiln_zero(s->other, s->small, COUNT * sizeof *s->result));
    STEP(kiln_copy_to_host(s->other, s->result, s->large, COUNT * sizeof *s->result));
    STEP(kiln_free(s->device, s->large));
    STEP(kiln_event_record(s->event, s->other));
    STEP(kiln_event_sync(s->event));
    for (int i = 0; i < COUNT; i++)
        if (s->result[i] != (i * 2 + 325) * 2 + 325)
            snprintf(s->job->failure, sizeof s->job->failure, "x[%d] is %d", i, s->result[i]);
    char *list = NULL;
    STEP(list_kernels(s, &list));
    free(list);
    if (s->job->inspect)
        s->job->inspect();
    return true;
}

static bool make_mistakes(struct state *s)
{
    kiln_program *broken = NULL;
    STEP(KILN_LAUNCH(s->stream, s->kernel, kiln_grid_blocks(1), s->small, -1));
    EXPECT(kiln_device_sync(s->device), KILN_ERR_KERNEL);
    EXPECT(kiln_device_set(s->device, "timeout=soon"), KILN_ERR_INVALID);
    STEP(kiln_device_set(s->device, "rtc=tcc"));
    EXPECT(kiln_program_from_source(s->device, "broken.c", "int a = ;", NULL, &broken),
           KILN_ERR_COMPILE);
    STEP(kiln_host_unregister(s->device, s->result));
    return true;
}

void job_run(struct job *job)
{
    int32_t result[COUNT] = {0};
    struct state s = {.job = job, .result = result};
    job->failure[0] = '\0';
    if (open_device(&s) && launch_on_each_tier(&s) && collect(&s))
        make_mistakes(&s);
    kiln_kernel_destroy(s.kernel);
    kiln_kernel_destroy(s.sequence);
    kiln_program_destroy(s.program);
    kiln_program_destroy(s.library);
    kiln_event_destroy(s.event);
    kiln_stream_destroy(s.other);
    kiln_stream_destroy(s.stream);
    kiln_device_close(s.device);
}
