#include "bench/support.h"

#include "base/clock.h"

#include <ftw.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define NAP_MICROSECONDS 5000 /* more than a tick, at which a running thread's time is booked */
#define MOST_NAPS 200
#define LINE_BYTES 256

static char *scratch_root;

void stop(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

void must(kiln_status status, const char *call)
{
    if (status != KILN_OK)
        stop("%s: %s", call, kiln_last_error());
}

void *allocate(size_t bytes)
{
    void *memory = calloc(1, bytes);
    if (!memory)
        stop("out of memory");
    return memory;
}

char *format_text(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        stop("out of memory");
    return text;
}

void append_text(char **text, char *more)
{
    char *both = format_text("%s%s", *text, more);
    free(*text);
    free(more);
    *text = both;
}

double now(void)
{
    return (double)clock_now() / (double)MILLISECOND;
}

void settle(void)
{
    for (int nap = 0; nap < MOST_NAPS; nap++) {
        const int64_t before = clock_read(CLOCK_PROCESS_CPUTIME_ID);
        usleep(NAP_MICROSECONDS);
        if (clock_read(CLOCK_PROCESS_CPUTIME_ID) - before < NAP_MICROSECONDS * MICROSECOND / 10)
            return;
    }
    stop("threads keep spinning between turns; is OMP_WAIT_POLICY set?");
}

static int compare(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

struct spread spread_of(double *samples, int count)
{
    qsort(samples, (size_t)count, sizeof *samples, compare);
    const double median = (samples[(count - 1) / 2] + samples[count / 2]) / 2;
    return (struct spread){samples[count / 4], median, samples[count - 1 - count / 4]};
}

int try_program(const char *const *argv)
{
    const int output = memfd_create("output", MFD_CLOEXEC);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    pid_t child = 0;
    int status = 0;
    const bool worked =
        posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ) == 0 &&
        waitpid(child, &status, 0) == child && status == 0;
    posix_spawn_file_actions_destroy(&actions);
    if (!worked)
        close(output);
    return worked ? output : -1;
}

int run_program(const char *const *argv)
{
    const int output = try_program(argv);
    if (output < 0)
        stop("%s failed", argv[0]);
    return output;
}

char *read_program(const char *const *argv)
{
    const int output = run_program(argv);
    char *text = allocate(LINE_BYTES);
    if (pread(output, text, LINE_BYTES - 1, 0) <= 0)
        stop("%s printed nothing", argv[0]);
    close(output);
    return text;
}

int usable_threads(void)
{
    kiln_device *device = NULL;
    int64_t threads = 0;
    MUST(kiln_device_open("cpu", OPTIONS("cache_dir=off"), &device));
    MUST(kiln_device_stat(device, "threads", &threads));
    kiln_device_close(device);
    return (int)threads;
}

const char *compiler_name(void)
{
    const char *name = getenv("KILN_CC");
    return name && *name && strcmp(name, "auto") != 0 ? name : "cc";
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_scratch(void)
{
    nftw(scratch_root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static char *make_folder(const char *parent)
{
    char *path = format_text("%s/kiln-bench-XXXXXX", parent);
    if (!mkdtemp(path))
        stop("cannot make %s: %m", path);
    return path;
}

char *scratch_folder(void)
{
    if (!scratch_root) {
        const char *parent = getenv("TMPDIR");
        scratch_root = make_folder(parent && *parent ? parent : "/tmp");
        atexit(remove_scratch);
    }
    return make_folder(scratch_root);
}
