/* Running the native compiler. */
#include "base/common.h"
#include "base/cpu_features.h"
#include "base/file.h"
#include "rtc/compilers/cc/cc.h"
#include "rtc/compilers/cc/shared_object.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define LARGEST_BUILD (1024 * MIB)

/* clang-format off */
static const char *const common_flags[] = {
    "-x", "c", "-", "-o", "/proc/self/fd/1", "-pipe",
    "-std=gnu11", "-D_ISOC11_SOURCE", /* keeps POSIX's names (y1, index...) free for kernels */
    "-O3",
    "-gdwarf-4", "-g1", /* lines for debuggers; in DWARF 5, objdump misreads their files' names */
#if defined(__x86_64__)
    "-march=native",
#elif defined(__aarch64__)
    "-mcpu=native",
#endif
    "-fwrapv", "-fno-strict-aliasing",       /* signed sums wrap, and any pointer may reach any type */
    "-fno-math-errno", "-fno-trapping-math", /* change no value, and let more loops vectorise */
    "-fPIC", "-shared", "-fvisibility=hidden", "-fno-stack-protector",
    "-fstack-clash-protection", /* a frame that the front end has not seen cannot jump a guard page */
    "-nostartfiles", /* with -ffast-math they would set flush-to-zero in the thread that loads them */
    "-Wl,-z,defs",
    NULL};

static const char *const emitted_flags[] = {"-w", NULL};
static const char *const as_written_flags[] = {
    "-Werror=implicit-function-declaration", "-Werror=implicit-int", "-Werror=int-conversion",
    "-Werror=incompatible-pointer-types", /* these four as later compilers have them */
    "-Wfatal-errors", /* one mistake in a declaration would bring a hundred lines more */
    NULL};

/* Compilers fold libm's functions to other bits than libm computes. */
static const char *const strict_flags[] = {"-ffp-contract=off", "-fno-builtin", NULL};

/* Not -ffast-math: infinities and NaNs keep their meaning. */
static const char *const fast_flags[] = {
    "-ffp-contract=fast", "-fassociative-math", "-freciprocal-math", "-fno-signed-zeros", NULL};

/* Hooks take most of the time, so more optimising would only make the build slower. Without the
 * second flag gcc leaves out vzeroupper, and on Intel's CPUs each hook takes ten times as long. */
static const char *const check_flags[] = {"-O1", "-fexpensive-optimizations", NULL};
/* clang-format on */

/* Flaws of some compilers. A run that fails with the symptom is repeated with the cure. */
static const struct {
    const char *symptom, *cure;
} repairs[] = {
    /* See <kiln/detail/unfused.h>. */
    {"kiln: fused against -ffp-contract=off", "-DKILN_UNFUSED_"},
    /* clang calls vector functions, whose names start so, without asking whether glibc has them. */
    {"_ZGV", "-fveclib=none"},
    /* A compiler may drop a builtin that vector code uses. */
    {"<kiln/detail/lane", "-DKILN_PORTABLE_"},
    /* gcc 12 trips over about one in a hundred kernels with tangled loops. */
    {"internal compiler error", "-O1"},
};

static const struct cc *cc_of(const struct compiler *compiler)
{
    return CONTAINER_OF(compiler, struct cc, compiler);
}

static void list_flags(struct text *out)
{
    const char *const *const lists[] = {common_flags, emitted_flags, as_written_flags,
                                        strict_flags, fast_flags,    check_flags};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        text_add_lines(out, lists[i]);
}

/* A word that is no option may be an object or an archive, which `-x c` must not reach. It may
 * also be an option's value, and clang warns of a `-x` that no file follows. */
static kiln_status add_user_flags(const struct compilation *job, struct string_list *argv)
{
    const char *const *flags = (const char *const *)string_list_array(job->request.flags);
    bool may_name_files = false;
    for (size_t i = 0; flags[i]; i++)
        may_name_files |= flags[i][0] != '-';
    const char *quiet = cc_of(job->compiler)->is_clang ? "-Qunused-arguments" : NULL;
    if (may_name_files)
        TRY(string_list_add_all(argv, (const char *const[]){"-x", "none", quiet, NULL}));
    return string_list_add_all(argv, flags);
}

static kiln_status list_arguments(const struct compilation *job, struct string_list *argv)
{
    const bool is_clang = cc_of(job->compiler)->is_clang;
    TRY(string_list_add(argv, job->compiler->path));
    TRY(string_list_add_all(argv, common_flags));
    TRY(string_list_add_all(argv, job->request.is_as_written ? as_written_flags : emitted_flags));
    if (is_clang) /* for a long chain of `else if` */
        TRY(string_list_add(argv, "-fbracket-depth=30000"));
    /* The code may need no more than the CPU that its key names. */
    TRY(cpu_features_add_flags(argv));
    TRY(string_list_add_all(argv, job->request.fast_math ? fast_flags : strict_flags));
#if defined(__x86_64__)
    /* Its scheduler would undo the interleaving of vectors, which hides their latency. */
    if (is_clang && !job->request.is_as_written)
        TRY(string_list_add_all(argv,
                                (const char *const[]){"-mllvm", "-enable-misched=false", NULL}));
    /* An estimate makes 1 / sqrtf(0) a NaN. For gcc's vector functions, see cpu_libc.h. */
    if (job->request.fast_math && is_clang)
        TRY(string_list_add_all(argv,
                                (const char *const[]){"-mrecip=none", "-fveclib=libmvec", NULL}));
#endif
    TRY(add_user_flags(job, argv));
    for (size_t i = 0; i < COUNT_OF(repairs); i++)
        if (job->repairs >> i & 1)
            TRY(string_list_add(argv, repairs[i].cure));
    if (job->request.checked && !job->request.is_as_written)
        TRY(string_list_add_all(argv, check_flags));
    return string_list_add(argv, "-lm");
}

static kiln_status spawn(struct compilation *job, int input)
{
    if (!file_write_at(input, job->request.text->data, job->request.text->length, 0))
        return FAIL_SYSTEM("cannot pass a source on: %m");
    TRY(process_start(&job->process, job->command.items, cc_of(job->compiler)->environment.items,
                      input, job->output));
    job->running = true;
    return KILN_OK;
}

static kiln_status start(struct compilation *job)
{
    TRY(list_arguments(job, &job->command));
    const int input = file_create_in_memory("kiln-source");
    job->output = input < 0 ? -1 : file_create_in_memory("kiln-kernel");
    const kiln_status status =
        job->output < 0 ? FAIL_SYSTEM("cannot make a file in memory: %m") : spawn(job, input);
    if (input >= 0)
        close(input);
    return status;
}

static kiln_status report_failure(const struct compilation *job, int wait_status)
{
    const struct text *log = &job->process.log;
    int length = (int)log->length;
    while (length > 0 && log->data[length - 1] == '\n')
        length--;
    const char *path = job->compiler->path;
    const char *file = job->request.file;
    if (length > 0)
        return FAIL(KILN_ERR_COMPILE, "%s could not compile %s:\n%.*s", path, file, length,
                    log->data);
    if (WIFSIGNALED(wait_status))
        return FAIL(KILN_ERR_COMPILE, "%s was killed by signal %d while it compiled %s", path,
                    WTERMSIG(wait_status), file);
    return FAIL(KILN_ERR_COMPILE, "%s made no library from %s, and said nothing (exit status %d)",
                path, file, WEXITSTATUS(wait_status));
}

static kiln_status repair_or_fail(struct compilation *job, int wait_status)
{
    unsigned needed = job->repairs;
    for (size_t i = 0; i < COUNT_OF(repairs); i++)
        if (strstr(text_string(&job->process.log), repairs[i].symptom))
            needed |= 1U << i;
    if (needed == job->repairs)
        return report_failure(job, wait_status);
    compilation_end(job);
    *job = (struct compilation){
        .compiler = job->compiler, .request = job->request, .output = -1, .repairs = needed};
    return start(job);
}

static kiln_status resume(struct compilation *job)
{
    if (!process_collect(&job->process))
        return KILN_OK;
    const int wait_status = process_finish(&job->process);
    job->running = false;
    if (wait_status != 0 || !shared_object_is_whole(job->output))
        return repair_or_fail(job, wait_status);
    lseek(job->output, 0, SEEK_SET);
    TRY(text_read(&job->code, job->output, "the build", LARGEST_BUILD));
    return shared_object_load(job->output, cc_of(job->compiler)->leaves_files, &job->image);
}

static kiln_status load(const struct compiler *compiler, const char *code, size_t length,
                        struct image **out)
{
    return shared_object_load_copy(code, length, cc_of(compiler)->leaves_files, out);
}

static bool runs(const struct compiler *compiler, const char *machine)
{
    return cpu_features_cover(compiler->machine, machine);
}

const struct compiler_calls cc_calls = {.dialect = DIALECT_GNU,
                                        .start = start,
                                        .resume = resume,
                                        .load = load,
                                        .runs = runs,
                                        .list_flags = list_flags};
