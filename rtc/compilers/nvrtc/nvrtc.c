#include "rtc/compilers/nvrtc/nvrtc.h"

#include "base/common.h"
#include "base/error.h"
#include "base/thread.h"

#include <dlfcn.h>
#include <fenv.h>
#include <link.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STACK_BYTES (64 * MIB) /* its parser recurses; only what it touches is memory */
#define MAX_ARCHITECTURES 256

/* The unit holds all that these would declare. */
static const char *const header_names[] = {"assert.h", "float.h",  "limits.h",  "math.h",
                                           "stddef.h", "stdint.h", "stdbool.h", "stdalign.h",
                                           "stdio.h",  "string.h"};

static const char *const common_flags[] = {"--std=c++17", "--device-as-default-execution-space",
                                           "--disable-warnings", NULL};
static const char *const strict_flags[] = {"--fmad=false", NULL};
/* Not --use_fast_math: subnormals stay, and so does the accuracy of the maths library. */
static const char *const fast_flags[] = {"--prec-div=false", "--prec-sqrt=false", NULL};

static void *open_library(int newest_major)
{
    /* NVIDIA's installers do not always tell the loader of the toolkit's folder. */
    static const char *const folders[] = {"", "/usr/local/cuda/lib64/"};
    void *library = NULL;
    for (int major = newest_major; major >= NVRTC_OLDEST_MAJOR && !library; major--)
        for (size_t i = 0; i < COUNT_OF(folders) && !library; i++) {
            char name[64];
            snprintf(name, sizeof name, "%slibnvrtc.so.%d", folders[i], major);
            library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
        }
    return library;
}

kiln_status nvrtc_load(struct nvrtc *nvrtc, int newest_major)
{
    static const char *const names[] = {NVRTC_FUNCTIONS(SYMBOL_NAME) NULL};
    *nvrtc = (struct nvrtc){0};
    void *library = open_library(newest_major);
    if (!library)
        return FAIL(KILN_ERR_UNAVAILABLE,
                    "no NVRTC: no libnvrtc.so.N with N from %d to %d could be loaded; install the "
                    "CUDA toolkit's, or add its folder to LD_LIBRARY_PATH (%s)",
                    NVRTC_OLDEST_MAJOR, newest_major, dlerror());
    if (symbols_find(library, names, &nvrtc->call) != KILN_OK)
        return FAIL(KILN_ERR_UNAVAILABLE, "no usable NVRTC: %s", kiln_last_error());
    struct link_map *map = NULL;
    nvrtc->path = dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "libnvrtc.so";
    nvrtc->call.nvrtcVersion(&nvrtc->major, &nvrtc->minor);
    return KILN_OK;
}

kiln_status nvrtc_aim(struct nvrtc *nvrtc, const char *architecture)
{
    int count = 0;
    int known[MAX_ARCHITECTURES];
    if (nvrtc->call.nvrtcGetNumSupportedArchs(&count) != 0 || count > MAX_ARCHITECTURES ||
        nvrtc->call.nvrtcGetSupportedArchs(known) != 0)
        count = 0;
    struct text names = {0};
    nvrtc->architecture = 0;
    for (int i = 0; i < count; i++) {
        char name[16];
        snprintf(name, sizeof name, "sm_%d", known[i]);
        text_add_item(&names, name);
        if (strcmp(name, architecture) == 0)
            nvrtc->architecture = known[i];
    }
    if (!nvrtc->architecture)
        error_describe("NVRTC %d.%d cannot compile for \"%s\"; it knows: %s", nvrtc->major,
                       nvrtc->minor, architecture, text_string(&names));
    text_free(&names);
    return nvrtc->architecture ? KILN_OK : KILN_ERR_UNAVAILABLE;
}

kiln_status nvrtc_list_flags(const struct nvrtc *nvrtc, const struct source *source,
                             struct string_list *out)
{
    char architecture[48];
    snprintf(architecture, sizeof architecture, "--gpu-architecture=sm_%d", nvrtc->architecture);
    TRY(string_list_add(out, architecture));
    TRY(string_list_add_all(out, common_flags));
    TRY(string_list_add_all(out, source->options.fast_math ? fast_flags : strict_flags));
    if (nvrtc->major > 12 || nvrtc->minor >= 4) /* it then parses no textures and the like */
        TRY(string_list_add(out, "--minimal"));
    return string_list_add_all(out,
                               (const char *const *)string_list_array(&source->options.cflags));
}

void nvrtc_add_identity(const struct nvrtc *nvrtc, struct key *key)
{
    const char *const *const lists[] = {common_flags, strict_flags, fast_flags};
    key_add(key, (const uint8_t[]){(uint8_t)nvrtc->major, (uint8_t)nvrtc->minor}, 2);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        key_add_strings(key, lists[i]);
}

struct job {
    const struct nvrtc *nvrtc;
    const char *file, *unit;
    const struct string_list *flags;
    struct text *cubin;
    struct outcome outcome;
};

/* Reads the log or the cubin. */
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

static kiln_status report_failure(const struct job *job, nvrtc_program program, unsigned result)
{
    const struct nvrtc *nvrtc = job->nvrtc;
    struct text log;
    TRY(fetch(program, nvrtc->call.nvrtcGetProgramLogSize, nvrtc->call.nvrtcGetProgramLog, &log));
    respell_places(log.data);
    size_t length = strlen(log.data);
    while (length > 0 && log.data[length - 1] == '\n')
        log.data[--length] = '\0';
    error_describe("NVRTC could not compile %s:\n%s", job->file,
                   length > 0 ? log.data
                   : result   ? nvrtc->call.nvrtcGetErrorString(result)
                              : "it made no cubin");
    text_free(&log);
    if (result == NV_RTC_ERROR_BUILTIN_OPERATION_FAILURE) /* libnvrtc-builtins.so is missing */
        return KILN_ERR_UNAVAILABLE;
    return result == NV_RTC_ERROR_OUT_OF_MEMORY ? KILN_ERR_NO_MEMORY : KILN_ERR_COMPILE;
}

static kiln_status compile(const struct job *job)
{
    const struct nvrtc *nvrtc = job->nvrtc;
    const char *headers[COUNT_OF(header_names)];
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        headers[i] = "";
    nvrtc_program program = NULL;
    if (nvrtc->call.nvrtcCreateProgram(&program, job->unit, "unit", COUNT_OF(headers), headers,
                                       header_names) != 0)
        return FAIL_NO_MEMORY();
    const unsigned result = nvrtc->call.nvrtcCompileProgram(program, (int)job->flags->count,
                                                            (const char *const *)job->flags->items);
    kiln_status status = KILN_OK;
    if (result == 0)
        status =
            fetch(program, nvrtc->call.nvrtcGetCUBINSize, nvrtc->call.nvrtcGetCUBIN, job->cubin);
    if (status == KILN_OK && job->cubin->length == 0)
        status = report_failure(job, program, result);
    nvrtc->call.nvrtcDestroyProgram(&program);
    return status;
}

/* A thread of its own keeps the caller's stack, rounding and locale out of the compiler. */
static void *run(void *context)
{
    struct job *job = context;
    fesetmode(FE_DFL_MODE);
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (plain)
        uselocale(plain);
    outcome_keep(&job->outcome, plain ? compile(job) : FAIL_NO_MEMORY());
    uselocale(LC_GLOBAL_LOCALE);
    if (plain)
        freelocale(plain);
    return NULL;
}

kiln_status nvrtc_compile(const struct nvrtc *nvrtc, const char *file, const char *unit,
                          const struct string_list *flags, struct text *out)
{
    *out = (struct text){0};
    struct job job = {.nvrtc = nvrtc, .file = file, .unit = unit, .flags = flags, .cubin = out};
    pthread_t thread;
    kiln_status status = thread_start(&thread, STACK_BYTES, run, &job);
    if (status == KILN_OK) {
        pthread_join(thread, NULL);
        status = outcome_report(&job.outcome);
    }
    if (status != KILN_OK)
        text_free(out);
    outcome_clear(&job.outcome);
    return status;
}
