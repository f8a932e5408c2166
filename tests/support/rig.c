#include "tests/support/rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

atomic_int rig_warnings;
char rig_last_warning[4096];

static void collect(void *user, kiln_log_level level, const char *message)
{
    (void)user;
    if (level == KILN_LOG_WARN) {
        snprintf(rig_last_warning, sizeof rig_last_warning, "%s", message);
        rig_warnings++;
    }
}

void rig_watch_log(void)
{
    kiln_log_set_callback(collect, NULL);
}

struct rig rig_open(const char *const *options)
{
    return rig_open_on("cpu", options);
}

struct rig rig_open_on(const char *device, const char *const *options)
{
    struct rig rig = {.out = calloc(64, sizeof *rig.out)};
    rig_watch_log();
    OK(kiln_device_open(device, options, &rig.device));
    OK(kiln_stream_create(rig.device, &rig.stream));
    OK(kiln_host_register(rig.device, rig.out, 64 * sizeof *rig.out));
    return rig;
}

void rig_close(struct rig *rig)
{
    kiln_stream_destroy(rig->stream);
    kiln_device_close(rig->device);
    free(rig->out);
}

int64_t rig_stat(const struct rig *rig, const char *name)
{
    int64_t value = -1;
    OK(kiln_device_stat(rig->device, name, &value));
    return value;
}

kiln_kernel *rig_kernel(const struct rig *rig, const char *source, int64_t p)
{
    kiln_program *program = NULL;
    kiln_kernel *kernel = NULL;
    const kiln_param param = kiln_param_int("p", p);
    OK(kiln_program_from_source(rig->device, "k.c", source, NULL, &program));
    OK(kiln_specialize(program, "k", &param, p >= 0, &kernel));
    kiln_program_destroy(program);
    return kernel;
}

int64_t rig_run(const struct rig *rig, kiln_kernel *kernel)
{
    rig->out[0] = -1;
    OK(KILN_LAUNCH(rig->stream, kernel, kiln_grid_blocks(1), rig->out));
    OK(kiln_stream_sync(rig->stream));
    return rig->out[0];
}

const char *rig_write_compiler(const char *script)
{
    test_write("runs", "");
    test_write("cc", test_format("#!/bin/sh\necho $$ >>runs\n%s\nexec cc \"$@\"\n", script));
    ck_assert_int_eq(chmod("cc", 0755), 0);
    return "cc=./cc";
}

int rig_compiler_runs(void)
{
    int runs = 0;
    for (const char *c = test_read("runs", NULL); *c; c++)
        runs += *c == '\n';
    return runs;
}
