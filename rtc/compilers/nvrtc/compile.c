/* Running NVRTC. */
#include "base/common.h"
#include "base/stack.h"
#include "rtc/compilers/nvrtc/cubin.h"
#include "rtc/compilers/nvrtc/signals.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STACK_BYTES (64 * MIB) /* its parser recurses; only what it touches is memory */

/* The text holds all that these would declare. */
static const char *const header_names[] = {"assert.h", "float.h",  "limits.h",  "math.h",
                                           "stddef.h", "stdint.h", "stdbool.h", "stdalign.h",
                                           "stdio.h",  "string.h"};

static const char *const common_flags[] = {
    "--std=c++17", "--device-as-default-execution-space", "--disable-warnings",
    "--modify-stack-limit=false", /* or it lifts the limit of the whole process */
    NULL};
static const char *const strict_flags[] = {"--fmad=false", NULL};
/* Not --use_fast_math: subnormals stay, and so does the accuracy of the maths library. */
static const char *const fast_flags[] = {"--prec-div=false", "--prec-sqrt=false", NULL};

/* Leaves out the padding of shared arrays: see KILN_SHARED in <kiln/detail/gpu_dialect.h>. */
#define PACKED_FLAG "-DKILN_PACKED_"

static const struct nvrtc *nvrtc_of(const struct compiler *compiler)
{
    return CONTAINER_OF(compiler, struct nvrtc, compiler);
}

static void list_flags(struct text *out)
{
    const char *const *const lists[] = {common_flags, strict_flags, fast_flags};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        text_add_lines(out, lists[i]);
}

static kiln_status list_arguments(const struct compilation *job, struct string_list *out)
{
    const struct nvrtc *nvrtc = nvrtc_of(job->compiler);
    char architecture[48];
    snprintf(architecture, sizeof architecture, "--gpu-architecture=%s_%d",
             nvrtc->makes_ptx ? "compute" : "sm", nvrtc->architecture);
    TRY(string_list_add(out, architecture));
    TRY(string_list_add_all(out, common_flags));
    TRY(string_list_add_all(out, job->request.fast_math ? fast_flags : strict_flags));
    if (nvrtc->major > 12 || nvrtc->minor >= 4) /* it then parses no textures and the like */
        TRY(string_list_add(out, "--minimal"));
    if (nvrtc->major > 12 || nvrtc->minor >= 9) /* its own cache would start the GPU's driver */
        TRY(string_list_add(out, "--no-cache"));
    if (nvrtc->makes_ptx) /* only the driver would find that the arrays do not fit */
        TRY(string_list_add(out, PACKED_FLAG));
    return string_list_add_all(out, (const char *const *)string_list_array(job->request.flags));
}

/* Reads the log or the code. */
static kiln_status fetch(nvrtc_program program, unsigned (*get_size)(nvrtc_program, size_t *),
                         unsigned (*get)(nvrtc_program, char *), struct text *out)
{
    size_t size = 0;
    get_size(program, &size);
    *out = (struct text){calloc(1, size + 1), size, size + 1, false};
    if (!out->data)
        return FAIL_NO_MEMORY();
    if (size > 0)
        get(program, out->data);
    return KILN_OK;
}

/* Turns "file(12): error" into "file:12: error", as the other tiers say and editors follow. */
static void respell_places(char *log)
{
    for (char *close = log; (close = strstr(close, "): ")); close++) {
        char *open = close;
        while (open > log && open[-1] >= '0' && open[-1] <= '9')
            open--;
        if (open == close || open == log || open[-1] != '(')
            continue;
        open[-1] = ':';
        memmove(close, close + 1, strlen(close));
    }
}

static kiln_status report_failure(const struct compilation *job, nvrtc_program program,
                                  unsigned result)
{
    const struct nvrtc *nvrtc = nvrtc_of(job->compiler);
    struct text log;
    TRY(fetch(program, nvrtc->call.nvrtcGetProgramLogSize, nvrtc->call.nvrtcGetProgramLog, &log));
    respell_places(log.data);
    size_t length = strlen(log.data);
    while (length > 0 && log.data[length - 1] == '\n')
        log.data[--length] = '\0';
    error_describe("NVRTC could not compile %s:\n%s", job->request.file,
                   length > 0 ? log.data
                   : result   ? nvrtc->call.nvrtcGetErrorString(result)
                              : "it made no code");
    text_free(&log);
    if (result == NV_RTC_ERROR_BUILTIN_OPERATION_FAILURE) /* libnvrtc-builtins.so is missing */
        return KILN_ERR_UNAVAILABLE;
    return result == NV_RTC_ERROR_OUT_OF_MEMORY ? KILN_ERR_NO_MEMORY : KILN_ERR_COMPILE;
}

static kiln_status compile(struct compilation *job)
{
    const struct nvrtc *nvrtc = nvrtc_of(job->compiler);
    const char *headers[COUNT_OF(header_names)];
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        headers[i] = "";
    nvrtc_program program = NULL;
    if (nvrtc->call.nvrtcCreateProgram(&program, job->request.text->data, "unit", COUNT_OF(headers),
                                       headers, header_names) != 0)
        return FAIL_NO_MEMORY();
    const unsigned result = nvrtc->call.nvrtcCompileProgram(
        program, (int)job->command.count, (const char *const *)job->command.items);
    kiln_status status = KILN_OK;
    if (result == 0 && nvrtc->makes_ptx)
        status = fetch(program, nvrtc->call.nvrtcGetPTXSize, nvrtc->call.nvrtcGetPTX, &job->code);
    else if (result == 0)
        status =
            fetch(program, nvrtc->call.nvrtcGetCUBINSize, nvrtc->call.nvrtcGetCUBIN, &job->code);
    if (status == KILN_OK && job->code.length == 0)
        status = report_failure(job, program, result);
    nvrtc->call.nvrtcDestroyProgram(&program);
    return status;
}

static kiln_status compile_to_fit(void *context)
{
    struct compilation *job = context;
    const kiln_status status = compile(job);
    if (status != KILN_ERR_COMPILE || !strstr(kiln_last_error(), "uses too much shared data"))
        return status;
    TRY(string_list_add(&job->command, PACKED_FLAG));
    return compile(job);
}

static kiln_status load(const struct compiler *compiler, const char *code, size_t length,
                        struct image **out)
{
    return cubin_create(nvrtc_of(compiler), code, length, out);
}

/* NVRTC calls dlopen(), so it runs on the caller's thread, which may hold the loader's lock. */
static kiln_status start(struct compilation *job)
{
    struct stack *stack = NULL;
    TRY(list_arguments(job, &job->command));
    TRY(stack_create(STACK_BYTES, &stack));
    nvrtc_signals_withhold(true);
    const kiln_status status = stack_call(stack, true, compile_to_fit, job);
    nvrtc_signals_withhold(false);
    stack_destroy(stack);
    TRY(status);
    return load(job->compiler, job->code.data, job->code.length, &job->image);
}

static bool runs(const struct compiler *compiler, const char *machine)
{
    return strcmp(compiler->machine, machine) == 0;
}

const struct compiler_calls nvrtc_calls = {
    .dialect = DIALECT_CUDA, .start = start, .load = load, .runs = runs, .list_flags = list_flags};
