#include "rtc/tcc/sandbox.h"

#include "base/error.h"
#include "rtc/tcc/heap.h"
#include "rtc/tcc/stage.h"

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* A step is a macro, an argument or a token. This many take about a second. */
#define MAX_STEPS ((size_t)1 << 25)

#define HEADER_FOLDER "kiln"
#define HEADER_DESCRIPTOR 3

#pragma GCC visibility push(hidden)
extern char libtcc_data[], libtcc_data_end[], libtcc_bss[], libtcc_bss_end[];
__attribute__((format(printf, 1, 2))) void libtcc_report(const char *format, ...);
void libtcc_next(void);
void *libtcc_sym_push2(void *list, int name, int type, int value);
#pragma GCC visibility pop

static struct {
    const struct tcc_job *job;
    jmp_buf exit;
    kiln_status status; /* not KILN_OK once the job is ending */
    uintptr_t stack_top;
    size_t steps;
    const char *unread; /* of the open header; none includes another */
} sandbox;

/* ---- Ending a job ---- */

void tcc_sandbox_leave(kiln_status status)
{
    sandbox.status = status;
    longjmp(sandbox.exit, 1);
}

void tcc_sandbox_refuse(kiln_status status, const char *format, ...)
{
    if (sandbox.status != KILN_OK) /* libtcc failed again while it reported */
        tcc_sandbox_leave(sandbox.status);
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    sandbox.status = FAIL(status, "%s", message);
    libtcc_report("%s", message);
    tcc_sandbox_leave(status);
}

/* gcc and clang accept these too, and give them the same meaning. Every other warning is an error.
 */
static bool is_harmless(const char *message)
{
    static const char *const warnings[] = {
        "warning: #warning",
        "warning: assignment discards qualifiers",
        "warning: assignment from incompatible pointer type",
        "warning: cast between pointer and integer of different size",
        "warning: deprecated use of label",
        "warning: function might return no value",
        "warning: multi-character character constant",
        "warning: void function returns a value",
    };
    for (size_t i = 0; i < COUNT_OF(warnings); i++)
        if (strstr(message, warnings[i]))
            return true;
    const char *last_word = strrchr(message, ' ');
    return strstr(message, ": warning: ") && strcmp(last_word, " redefined") == 0;
}

static void take_message(void *unused, const char *message)
{
    (void)unused;
    if (is_harmless(message))
        return;
    const kiln_status status = sandbox.status == KILN_OK ? KILN_ERR_COMPILE : sandbox.status;
    const char *label = strstr(message, ": warning: ");
    if (label)
        tcc_sandbox_leave(FAIL(status, "%.*s: error: %s", (int)(label - message), message,
                               label + strlen(": warning: ")));
    tcc_sandbox_leave(FAIL(status, "%s", message));
}

/* ---- The hooks, which libtcc.names lists. Only libtcc calls them. ---- */

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

/* libtcc.a is not position-independent, so it cannot reach the C library's variables. */
FILE *hook_stdout = (FILE *)(void *)&hook_stdout, *hook_stderr;
char **hook_environ;

void hook_exit(int status)
{
    tcc_sandbox_refuse(KILN_ERR_COMPILE, "libtcc gave up, with status %d", status);
}

void hook_abort(void)
{
    tcc_sandbox_refuse(KILN_ERR_COMPILE, "libtcc aborted");
}

void hook_assert_fail(const char *condition, const char *file, unsigned line, const char *function)
{
    tcc_sandbox_refuse(KILN_ERR_COMPILE, "libtcc failed its own check `%s` (%s:%u, %s)", condition,
                       file, line, function);
}

static void spend(size_t steps)
{
    sandbox.steps += steps;
    if (sandbox.steps > MAX_STEPS && sandbox.status == KILN_OK)
        tcc_sandbox_refuse(KILN_ERR_INVALID,
                           "the source is too large: with its macros it takes over %zu steps",
                           MAX_STEPS);
}

static size_t measure_depth(void)
{
    const size_t depth = sandbox.stack_top - (uintptr_t)__builtin_frame_address(0);
    if (depth > sandbox.job->stack_bytes)
        tcc_sandbox_refuse(KILN_ERR_INVALID, "macros or expressions are nested too deeply");
    return depth;
}

/* The parser calls this for each token, so no recursion of it goes unseen, even in an #if. */
void hook_next(void)
{
    measure_depth();
    spend(1);
    if (tcc_stage_misrounded())
        tcc_sandbox_refuse(KILN_ERR_COMPILE, "libtcc may round a constant that underflows wrongly");
    libtcc_next();
}

/* The preprocessor calls this for each macro and argument, and searches all the open ones. */
void *hook_sym_push2(void *list, int name, int type, int value)
{
    spend(1 + measure_depth() / (2 * KIB));
    return libtcc_sym_push2(list, name, type, value);
}

void *hook_realloc(void *memory, size_t bytes)
{
    void *resized = tcc_heap_resize(memory, bytes);
    if (!resized)
        tcc_sandbox_refuse(KILN_ERR_INVALID,
                           "the source is too large: its macros and data take over %zu MiB",
                           TCC_HEAP_BYTES / MIB);
    spend(bytes / 64);
    return resized;
}

void *hook_malloc(size_t bytes)
{
    return hook_realloc(NULL, bytes);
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

int hook_open(const char *path, int flags, ...)
{
    (void)flags;
    const size_t length = strlen(HEADER_FOLDER "/");
    const bool served = sandbox.job->find_header && strncmp(path, HEADER_FOLDER "/", length) == 0;
    sandbox.unread = served ? sandbox.job->find_header(path + length) : NULL;
    errno = ENOENT;
    return sandbox.unread ? HEADER_DESCRIPTOR : -1;
}

/* `#include "-"` reads descriptor 0 without opening it. */
ssize_t hook_read(int descriptor, void *buffer, size_t bytes)
{
    if (descriptor != HEADER_DESCRIPTOR)
        tcc_sandbox_refuse(KILN_ERR_COMPILE, "the standard input cannot be included");
    bytes = strnlen(sandbox.unread, bytes);
    memcpy(buffer, sandbox.unread, bytes);
    sandbox.unread += bytes;
    return (ssize_t)bytes;
}

off_t hook_lseek(void)
{
    errno = ESPIPE;
    return -1;
}

int hook_close(void)
{
    return 0;
}

/* The preprocessor writes each token, and each run of blanks, by a call of its own. */
int hook_fputs(const char *string, FILE *stream)
{
    if (stream == hook_stdout)
        sandbox.job->take_token(sandbox.job->context, string);
    return 0;
}

int hook_fputc(int character, FILE *stream)
{
    hook_fputs((const char[]){(char)character, '\0'}, stream);
    return character;
}

/* Apart from line markers, libtcc prints only when it is about to exit. */
static int print(const char *format, va_list arguments)
{
    const char *marker = "# %d \"%s\"";
    if (strncmp(format, marker, strlen(marker)) == 0) {
        const int line = va_arg(arguments, int);
        sandbox.job->take_place(sandbox.job->context, line, va_arg(arguments, const char *));
    }
    return 0;
}

int hook_fprintf(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int result = stream == hook_stdout ? print(format, arguments) : 0;
    va_end(arguments);
    return result;
}

int hook_fprintf_chk(FILE *stream, int level, const char *format, ...)
{
    (void)level;
    va_list arguments;
    va_start(arguments, format);
    const int result = stream == hook_stdout ? print(format, arguments) : 0;
    va_end(arguments);
    return result;
}

int hook_fflush(void)
{
    return 0;
}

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
    sandbox.stack_top = (uintptr_t)__builtin_frame_address(0);
    sandbox.steps = 0;
    tcc_stage_misrounded();
    if (setjmp(sandbox.exit) == 0) {
        TCCState *state = tcc_new();
        tcc_set_error_func(state, NULL, take_message);
        tcc_set_options(state, "-std=c11 -nostdinc -nostdlib -I" HEADER_FOLDER);
        tcc_set_output_type(state, job->output_type);
        job->run(state, job->context);
    }
    tcc_heap_close();
    return sandbox.status;
}
