#include "rtc/compilers/tcc/sandbox.h"

#include "base/error.h"
#include "rtc/compilers/tcc/heap.h"

#include <errno.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#pragma GCC visibility push(hidden)
extern char libtcc_data[], libtcc_data_end[], libtcc_bss[], libtcc_bss_end[];
#pragma GCC visibility pop

static struct {
    const struct tcc_job *job;
    jmp_buf exit;
    kiln_status status;
} sandbox;

/* ---- Ending a job ---- */

void tcc_sandbox_leave(kiln_status status)
{
    sandbox.status = status;
    longjmp(sandbox.exit, 1);
}

/* The front end has checked the text, so this is Kiln's fault. The native tier may still serve. */
static void take_message(void *unused, const char *message)
{
    (void)unused;
    if (!strstr(message, "warning: "))
        tcc_sandbox_leave(
            FAIL(KILN_ERR_COMPILE, "libtcc refused what Kiln wrote for it: %s", message));
}

/* ---- The hooks, which libtcc.names lists. Only libtcc calls them. ---- */

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

/* libtcc.a is not position-independent, so it cannot reach the C library's variables. */
FILE *hook_stdout = (FILE *)(void *)&hook_stdout, *hook_stderr;
char **hook_environ;

void hook_exit(int status)
{
    tcc_sandbox_leave(FAIL(KILN_ERR_COMPILE, "libtcc gave up, with status %d", status));
}

void hook_abort(void)
{
    tcc_sandbox_leave(FAIL(KILN_ERR_COMPILE, "libtcc aborted"));
}

void hook_assert_fail(const char *condition, const char *file, unsigned line, const char *function)
{
    tcc_sandbox_leave(FAIL(KILN_ERR_COMPILE, "libtcc failed its own check `%s` (%s:%u, %s)",
                           condition, file, line, function));
}

void *hook_realloc(void *memory, size_t bytes)
{
    void *resized = tcc_heap_resize(memory, bytes);
    if (!resized)
        tcc_sandbox_leave(FAIL(KILN_ERR_COMPILE,
                               "the kernel is too large for libtcc: it takes over %zu MiB",
                               TCC_HEAP_BYTES / MIB));
    return resized;
}

void *hook_malloc(size_t bytes)
{
    return hook_realloc(NULL, bytes);
}

void *hook_tcc_malloc(size_t bytes)
{
    const struct tcc_job *job = sandbox.job;
    void *placed = job->place_block ? job->place_block(job->context, bytes) : NULL;
    return placed ? placed : hook_malloc(bytes);
}

void *hook_calloc(size_t count, size_t size)
{
    const size_t bytes = size && count > SIZE_MAX / size ? SIZE_MAX : count * size;
    return memset(hook_malloc(bytes), 0, bytes);
}

void hook_free(void *memory)
{
    tcc_heap_free(memory);
}

int hook_mprotect(void *start, size_t bytes, int protection)
{
    if (protection & PROT_EXEC)
        sandbox.job->take_code(sandbox.job->context, start, bytes);
    return 0;
}

int hook_open(void)
{
    errno = ENOENT;
    return -1;
}

/* libtcc prints only when it is about to exit. */
#define SILENT(name)                                                                               \
    int hook_##name(void)                                                                          \
    {                                                                                              \
        return 0;                                                                                  \
    }
SILENT(fputs)
SILENT(fputc)
SILENT(fprintf)
SILENT(print_chk)
SILENT(fflush)

#pragma GCC diagnostic pop

/* ---- Running a job ---- */

/* A job that was cut short leaves libtcc's lock held, and its variables pointing at freed memory.
 */
static kiln_status reset_variables(void)
{
    static char *initial_data;
    const size_t data_bytes = (uintptr_t)libtcc_data_end - (uintptr_t)libtcc_data;
    if (initial_data) {
        memcpy(libtcc_data, initial_data, data_bytes);
        memset(libtcc_bss, 0, (uintptr_t)libtcc_bss_end - (uintptr_t)libtcc_bss);
        return KILN_OK;
    }
    initial_data = malloc(data_bytes + 1);
    if (!initial_data)
        return FAIL_NO_MEMORY();
    memcpy(initial_data, libtcc_data, data_bytes);
    return KILN_OK;
}

kiln_status tcc_sandbox_run(const struct tcc_job *job)
{
    TRY(tcc_heap_open());
    TRY(reset_variables());
    sandbox.job = job;
    sandbox.status = KILN_OK;
    if (setjmp(sandbox.exit) == 0) {
        TCCState *state = tcc_new();
        tcc_set_error_func(state, NULL, take_message);
        tcc_set_options(state, "-std=c11 -nostdinc -nostdlib");
        tcc_set_output_type(state, TCC_OUTPUT_MEMORY);
        job->run(state, job->context);
    }
    tcc_heap_close();
    return sandbox.status;
}
