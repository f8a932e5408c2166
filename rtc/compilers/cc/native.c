#include "rtc/compilers/cc/native.h"

#include "base/common.h"
#include "base/cpu_features.h"
#include "base/file.h"
#include "rtc/compilers/cc/shared_object.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* clang-format off */
static const char *const common_flags[] = {
    "-x", "c", "-", "-o", "/proc/self/fd/1", "-pipe",
    "-std=gnu11", "-D_ISOC11_SOURCE", /* keeps POSIX's names (y1, index...) free for kernels */
    "-O3", "-g1", /* lines for debuggers and profilers, which change no code */
#if defined(__x86_64__)
    "-march=native",
#elif defined(__aarch64__)
    "-mcpu=native",
#endif
    "-fwrapv", "-fno-strict-aliasing",       /* as libtcc behaves */
    "-fno-math-errno", "-fno-trapping-math", /* change no value, and let more loops vectorise */
    "-fPIC", "-shared", "-fvisibility=hidden", "-fno-stack-protector",
    "-nostartfiles", /* with -ffast-math they would set flush-to-zero in the thread that loads them */
    "-Werror=implicit-function-declaration", "-Werror=int-conversion", "-Wl,-z,defs",
    "-Wfatal-errors", /* one mistake in a declaration would bring a hundred lines more */
    NULL};

/* Compilers fold libm's functions to other bits than libm computes. */
static const char *const strict_flags[] = {"-ffp-contract=off", "-fno-builtin", NULL};

/* Not -ffast-math: infinities and NaNs keep their meaning. */
static const char *const fast_flags[] = {
    "-ffp-contract=fast", "-fassociative-math", "-freciprocal-math", "-fno-signed-zeros", NULL};

/* For check=on: see <kiln/detail/check_runtime.h>. -nodefaultlibs leaves out the sanitizers'. */
static const char *const check_flags[] = {
    "-fsanitize=thread", "-gdwarf-4", "-fno-optimize-sibling-calls", "-U_FORTIFY_SOURCE",
    "-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset,--wrap=memcmp", "-nodefaultlibs",
    "-lc", "-lgcc", NULL};

/* Optimisers merge accesses, and lose their lines. gcc must inline, for which -Og is the least. */
static const char *const gcc_check_flags[] = {
    "-Og", "-fsanitize=bounds", "--param=tsan-instrument-func-entry-exit=0", "-Wno-tsan", NULL};
static const char *const clang_check_flags[] = {
    "-O0", "-fgnu89-inline", "-fsanitize=array-bounds", "-fno-sanitize-thread-func-entry-exit",
    "-mllvm", "-tsan-instrument-read-before-write", NULL};
/* clang-format on */

/* Sets compiler->path if `name` in `folder` is a program. */
static kiln_status try_path(struct native_compiler *compiler, const char *folder, size_t length,
                            const char *name)
{
    struct text path = {0};
    const bool relative = (length > 0 ? folder[0] : name[0]) != '/';
    char *here = relative ? getcwd(NULL, 0) : NULL;
    if (relative && !here && errno == ENOMEM)
        return FAIL_NO_MEMORY();
    if (here)
        text_format(&path, "%s/", here);
    free(here);
    text_format(&path, "%.*s%s%s", (int)length, folder, length > 0 ? "/" : "", name);
    TRY(text_check(&path));
    struct stat info;
    if (access(path.data, X_OK) == 0 && stat(path.data, &info) == 0 && S_ISREG(info.st_mode))
        compiler->path = path.data;
    else
        text_free(&path);
    return KILN_OK;
}

static kiln_status search_path(struct native_compiler *compiler, const char *name)
{
    if (strchr(name, '/'))
        return try_path(compiler, "", 0, name);
    const char *folders = secure_getenv("PATH");
    for (const char *folder = folders ? folders : ""; *folder && !compiler->path;) {
        const size_t length = strcspn(folder, ":");
        if (length > 0)
            TRY(try_path(compiler, folder, length, name));
        folder += length + (folder[length] == ':');
    }
    return KILN_OK;
}

static kiln_status find(struct native_compiler *compiler, const char *name)
{
    static const char *const usual[] = {"cc", "gcc", "clang"};
    const bool any = strcmp(name, "auto") == 0;
    for (size_t i = 0; i < (any ? COUNT_OF(usual) : 1) && !compiler->path; i++)
        TRY(search_path(compiler, any ? usual[i] : name));
    if (compiler->path)
        return native_compiler_identify(compiler);
    struct text reason = {0};
    if (any)
        text_add(&reason, "no native compiler: none of cc, gcc and clang is on the PATH");
    else
        text_format(&reason, "no native compiler: the program \"%s\" (option cc) was not found",
                    name);
    TRY(text_check(&reason));
    compiler->absence = (struct outcome){KILN_ERR_UNAVAILABLE, reason.data};
    return KILN_OK;
}

kiln_status native_compiler_init(struct native_compiler *compiler, const char *name)
{
    *compiler = (struct native_compiler){0};
    TRY(find(compiler, name));
    TRY(string_list_add(&compiler->environment, "LC_ALL=C"));
    for (char **variable = environ; variable && *variable; variable++)
        if (!starts_with(*variable, "LC_ALL="))
            TRY(string_list_add(&compiler->environment, *variable));
    return KILN_OK;
}

void native_compiler_free(struct native_compiler *compiler)
{
    free(compiler->path);
    free(compiler->real_path);
    outcome_clear(&compiler->absence);
    string_list_free(&compiler->environment);
}

bool native_compiler_is_clang(const struct native_compiler *compiler)
{
    return compiler->path && (strstr(strrchr(compiler->path, '/'), "clang") ||
                              strstr(strrchr(compiler->real_path, '/'), "clang"));
}

void native_add_flags(struct key *key)
{
    const char *const *const lists[] = {common_flags, strict_flags,    fast_flags,
                                        check_flags,  gcc_check_flags, clang_check_flags};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        key_add_strings(key, lists[i]);
}

static kiln_status list_arguments(const struct native_job *job, struct string_list *argv)
{
    const struct source_options *options = &job->unit->source->options;
    TRY(string_list_add(argv, job->compiler->path));
    TRY(string_list_add_all(argv, common_flags));
    /* The code may need no more than the CPU that its key names. */
    TRY(cpu_features_add_flags(argv));
    TRY(string_list_add_all(argv, options->fast_math ? fast_flags : strict_flags));
#if defined(__x86_64__)
    if (options->fast_math && native_compiler_is_clang(job->compiler))
        TRY(string_list_add(argv, "-fveclib=libmvec")); /* for gcc, see cpu_libc.h */
#endif
    TRY(string_list_add_all(argv, (const char *const[]){"-x", "none", NULL}));
    TRY(string_list_add_all(argv, (const char *const *)string_list_array(&options->cflags)));
    if (options->checked) {
        const bool is_clang = native_compiler_is_clang(job->compiler);
        TRY(string_list_add_all(argv, is_clang ? clang_check_flags : gcc_check_flags));
        TRY(string_list_add_all(argv, check_flags));
    }
    return string_list_add(argv, "-lm");
}

static kiln_status spawn(struct native_job *job, int input)
{
    struct text unit;
    TRY(unit_write(job->unit, job->target, &unit));
    const kiln_status status = file_write_at(input, unit.data, unit.length, 0)
                                   ? KILN_OK
                                   : FAIL_SYSTEM("cannot pass a source on: %m");
    text_free(&unit);
    TRY(status);
    TRY(process_start(&job->process, job->command.items, job->compiler->environment.items, input,
                      job->output));
    job->running = true;
    return KILN_OK;
}

static kiln_status start(struct native_job *job)
{
    const int input = file_create_in_memory("kiln-source");
    job->output = input < 0 ? -1 : file_create_in_memory("kiln-kernel");
    const kiln_status status =
        job->output < 0 ? FAIL_SYSTEM("cannot make a file in memory: %m") : spawn(job, input);
    if (input >= 0)
        close(input);
    return status;
}

kiln_status native_job_start(struct native_job *job, const struct native_compiler *compiler,
                             const struct unit *unit)
{
    *job = (struct native_job){
        .compiler = compiler, .unit = unit, .target = UNIT_FOR_NATIVE, .output = -1};
    TRY(outcome_report(&compiler->absence));
    TRY(list_arguments(job, &job->command));
    return start(job);
}

static kiln_status report_failure(const struct native_job *job, int wait_status)
{
    const struct text *log = &job->process.log;
    int length = (int)log->length;
    while (length > 0 && log->data[length - 1] == '\n')
        length--;
    const char *path = job->compiler->path;
    const char *file = job->unit->source->name;
    if (length > 0)
        return FAIL(KILN_ERR_COMPILE, "%s could not compile %s:\n%.*s", path, file, length,
                    log->data);
    if (WIFSIGNALED(wait_status))
        return FAIL(KILN_ERR_COMPILE, "%s was killed by signal %d while it compiled %s", path,
                    WTERMSIG(wait_status), file);
    return FAIL(KILN_ERR_COMPILE, "%s made no library from %s, and said nothing (exit status %d)",
                path, file, WEXITSTATUS(wait_status));
}

static void discard_output(struct native_job *job)
{
    text_free(&job->process.log);
    if (job->output >= 0)
        close(job->output);
    job->output = -1;
}

kiln_status native_job_continue(struct native_job *job, struct image **out)
{
    *out = NULL;
    if (!process_collect(&job->process))
        return KILN_OK;
    const int wait_status = process_finish(&job->process);
    job->running = false;
    if (job->target == UNIT_FOR_NATIVE &&
        strstr(text_string(&job->process.log), "kiln: fused against -ffp-contract=off")) {
        discard_output(job);
        job->target = UNIT_FOR_NATIVE_UNFUSED;
        return start(job);
    }
    return wait_status == 0 && shared_object_is_whole(job->output)
               ? shared_object_load(job->output, job->compiler->leaves_files, out)
               : report_failure(job, wait_status);
}

void native_job_end(struct native_job *job)
{
    if (job->running)
        process_finish(&job->process);
    discard_output(job);
    string_list_free(&job->command);
}
