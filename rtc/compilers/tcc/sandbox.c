#include "rtc/compilers/tcc/sandbox.h"

#include "base/error.h"
#include "base/text.h"
#include "rtc/compilers/tcc/heap.h"
#include "rtc/compilers/tcc/stage.h"

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* A step is a macro, an argument or a token. This many take under a second. */
#define MAX_STEPS ((size_t)1 << 25)

/* libtcc adds the sizes of its sections up in 32 bits. */
#define MAX_SECTION_BYTES (64 * MIB)

#define ERROR_LABEL ": error: "
#define WARNING_LABEL ": warning: "

#define HEADER_FOLDER "kiln"
#define HEADER_DESCRIPTOR 3

#pragma GCC visibility push(hidden)
extern char libtcc_data[], libtcc_data_end[], libtcc_bss[], libtcc_bss_end[];
__attribute__((format(printf, 1, 2))) void libtcc_report(const char *format, ...);
extern int libtcc_token, libtcc_token_flags;
extern uint64_t libtcc_token_value;
int libtcc_expr_const(void);
void libtcc_next(void);
void libtcc_skip(int token);
size_t libtcc_section_add(void *section, uintptr_t bytes, int alignment);
void *libtcc_sym_push2(void *list, int name, int type, int value);
#pragma GCC visibility pop

static struct {
    const struct tcc_job *job;
    jmp_buf exit;
    kiln_status status; /* not KILN_OK once the job is ending */
    uintptr_t stack_top;
    size_t steps;
    size_t tokens, last_token; /* how many the parser has asked for, and where to stop it, or 0 */
    int token_flags;           /* libtcc's, as an #if found them */
    bool saw_ambiguous, saw_negation; /* in this #if */
    const char *unread;               /* of the open header; none includes another */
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

/* gcc and clang accept these too, and mean the same by them. Any other warning is an error. */
static bool is_harmless(const char *warning)
{
    static const char *const openings[] = {
        "#warning",
        "assignment discards qualifiers",
        "assignment from incompatible pointer type",
        "cast between pointer and integer of different size",
        "deprecated use of label",
        "function might return no value",
        "multi-character character constant",
        "void function returns a value",
    };
    for (size_t i = 0; i < COUNT_OF(openings); i++)
        if (starts_with(warning, openings[i]))
            return true;
    return strcmp(strchrnul(warning, ' '), " redefined") == 0;
}

static void take_message(void *unused, const char *message)
{
    (void)unused;
    const char *error = strstr(message, ERROR_LABEL);
    const char *label = error ? error : strstr(message, WARNING_LABEL);
    if (!label)
        tcc_sandbox_leave(FAIL(KILN_ERR_COMPILE, "%s", message));
    const char *cause = label + strlen(error ? ERROR_LABEL : WARNING_LABEL);
    if (!error && is_harmless(cause))
        return;
    const bool refusing = sandbox.status != KILN_OK; /* then only the place is libtcc's */
    tcc_sandbox_leave(FAIL(refusing ? sandbox.status : KILN_ERR_COMPILE, "%.*s" ERROR_LABEL "%s",
                           (int)(label - message), message, refusing ? kiln_last_error() : cause));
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

/* libtcc parses an #if as it parses code. So it gives numbers 32 bits where they should have 64,
 * and crashes on whatever needs instructions or data. And it has read the whole line by then: the
 * flags that say so would move an error in mid-line to the line before. */
static void mend_condition(void)
{
    enum { INT = 0xc2, UNSIGNED_INT, LONG_LONG, STRING = 0xc8, LONG_DOUBLE = 0xcc }; /* libtcc's */
    if (sandbox.job->output_type != TCC_OUTPUT_PREPROCESS)
        return;
    libtcc_token_flags = libtcc_token == '\n' || libtcc_token == EOF ? sandbox.token_flags : 0;
    /* 0x80000000 is signed in an #if, but by now cannot be told from 0x80000000u. */
    sandbox.saw_ambiguous |= libtcc_token == UNSIGNED_INT && libtcc_token_value > INT32_MAX;
    sandbox.saw_negation |= libtcc_token == '-' || libtcc_token == '~';
    if (sandbox.saw_ambiguous && sandbox.saw_negation)
        tcc_sandbox_refuse(KILN_ERR_COMPILE, "libtcc may misjudge an #if with - or ~ and a number "
                                             "from 0x80000000 to 0xffffffff: give that an L");
    if (libtcc_token == INT || libtcc_token == UNSIGNED_INT)
        libtcc_token += LONG_LONG - INT;
    if ((libtcc_token >= STRING && libtcc_token <= LONG_DOUBLE) || libtcc_token == '{')
        tcc_sandbox_refuse(KILN_ERR_COMPILE, "an #if can compute only with integers");
}

/* The preprocessor calls this for an #if, once it has read the first token. */
int hook_expr_const(void)
{
    sandbox.token_flags = libtcc_token_flags;
    sandbox.saw_ambiguous = sandbox.saw_negation = false;
    mend_condition();
    const int value = libtcc_expr_const();
    libtcc_token_flags = sandbox.token_flags;
    return value;
}

static void watch_parser(void)
{
    measure_depth();
    spend(1);
    if (++sandbox.tokens == sandbox.last_token)
        tcc_sandbox_refuse(KILN_ERR_COMPILE, "%s",
                           strstr(kiln_last_error(), ERROR_LABEL) + strlen(ERROR_LABEL));
    if (tcc_stage_misrounded())
        tcc_sandbox_refuse(KILN_ERR_COMPILE, "libtcc may round a constant that underflows wrongly");
}

/* The parser calls one of these two for each token, so no recursion of it goes unseen. */
void hook_next(void)
{
    watch_parser();
    libtcc_next();
    mend_condition();
}

void hook_skip(int token)
{
    if (libtcc_token == token)
        watch_parser();
    libtcc_skip(token);
    mend_condition();
}

/* The preprocessor calls this for each macro and argument, and searches all the open ones. */
void *hook_sym_push2(void *list, int name, int type, int value)
{
    spend(1 + measure_depth() / (2 * KIB));
    return libtcc_sym_push2(list, name, type, value);
}

/* The parser calls this for each static variable. */
size_t hook_section_add(void *section, uintptr_t bytes, int alignment)
{
    const size_t offset =
        bytes <= MAX_SECTION_BYTES ? libtcc_section_add(section, bytes, alignment) : 0;
    if (bytes > MAX_SECTION_BYTES || offset + bytes > MAX_SECTION_BYTES)
        tcc_sandbox_refuse(KILN_ERR_INVALID, "static variables are too large: over %zu MiB",
                           MAX_SECTION_BYTES / MIB);
    return offset;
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
    const bool blank = (unsigned char)string[0] <= ' ' && string[0] != '\n';
    if (stream == hook_stdout && !blank)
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
    if (starts_with(format, marker)) {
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

static kiln_status attempt(const struct tcc_job *job, size_t last_token)
{
    TRY(tcc_heap_open());
    TRY(reset_variables());
    sandbox.job = job;
    sandbox.status = KILN_OK;
    sandbox.stack_top = (uintptr_t)__builtin_frame_address(0);
    sandbox.steps = sandbox.tokens = 0;
    sandbox.last_token = last_token;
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

/* libtcc reports these errors once it has read the next token, which may be lines further on. */
static bool is_reported_late(const char *message)
{
    const char *cause = strstr(message, ERROR_LABEL);
    return cause && (strstr(cause, "identifier expected") || strstr(cause, "';' expected") ||
                     strstr(cause, "' undeclared"));
}

kiln_status tcc_sandbox_run(const struct tcc_job *job)
{
    const kiln_status status = attempt(job, 0);
    if (status == KILN_ERR_COMPILE && job->output_type == TCC_OUTPUT_MEMORY &&
        is_reported_late(kiln_last_error()))
        return attempt(job, sandbox.tokens);
    return status;
}
