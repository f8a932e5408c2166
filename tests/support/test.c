#include "tests/support/test.h"

#include "tests/support/usage.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <locale.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Keeps memory reachable until the process ends, so that a leak checker reports only Kiln's. */
static char *keep(char *memory)
{
    struct kept {
        struct kept *next;
        char *memory;
    } *node = malloc(sizeof *node);
    static _Atomic(struct kept *) all;
    if (!node || !memory)
        abort();
    node->memory = memory;
    node->next = atomic_exchange(&all, node);
    return memory;
}

void test_expect(kiln_status actual, kiln_status expected, const char *part, const char *call,
                 const char *file, int line)
{
    const char *message = actual == KILN_OK ? "" : kiln_last_error();
    if (actual != expected || !strstr(message, part))
        ck_abort_msg("%s:%d: %.300s\ngave %s \"%.1500s\"\nnot %s \"...%s...\"", file, line, call,
                     kiln_status_name(actual), message, kiln_status_name(expected), part);
}

char *test_format(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        abort();
    va_end(arguments);
    return keep(text);
}

void test_write_bytes(const char *path, const void *bytes, size_t length)
{
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(test_format("%.*s", (int)(slash - path), path), 0777);
    FILE *file = fopen(path, "wbe");
    ck_assert_msg(file, "cannot write %s", path);
    ck_assert_uint_eq(fwrite(bytes, 1, length, file), length);
    ck_assert_int_eq(fclose(file), 0);
}

void test_write(const char *path, const char *text)
{
    test_write_bytes(path, text, strlen(text));
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *where)
{
    (void)info, (void)kind, (void)where;
    return remove(path);
}

void test_remove(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

char *test_read(const char *path, size_t *length)
{
    FILE *file = fopen(path, "rbe");
    ck_assert_msg(file, "cannot read %s", path);
    char *bytes = NULL;
    size_t size = 0;
    FILE *copy = open_memstream(&bytes, &size);
    for (int c = getc(file); c != EOF; c = getc(file))
        putc(c, copy);
    fclose(copy);
    fclose(file);
    if (length)
        *length = size;
    return keep(bytes);
}

struct test_run test_run(const char *const *argv)
{
    FILE *out = tmpfile();
    FILE *err = tmpfile();
    ck_assert(out && err);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, fileno(out), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(err), STDERR_FILENO);
    pid_t child = 0;
    const int error = posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    ck_assert_msg(error == 0, "cannot run %s: %s", argv[0], strerror(error));

    int status = 0;
    ck_assert_int_eq(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)), child);
    const struct test_run run = {
        WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
        test_read(test_format("/proc/self/fd/%d", fileno(out)), NULL),
        test_read(test_format("/proc/self/fd/%d", fileno(err)), NULL),
    };
    fclose(out);
    fclose(err);
    return run;
}

void test_cap_resources(void)
{
    const rlim_t bytes = (rlim_t)usage_now().mapped_bytes + (1 << 30);
    const rlim_t seconds = TEST_IS_SANITIZED ? 60 : 10;
    if (!TEST_IS_SANITIZED) /* whose programs need terabytes of addresses to start */
        ck_assert_int_eq(setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}), 0);
    ck_assert_int_eq(setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds}), 0);
}

bool test_has_program(const char *name)
{
    char *rest = test_format("%s", getenv("PATH") ? getenv("PATH") : "");
    for (const char *folder = strsep(&rest, ":"); folder; folder = strsep(&rest, ":"))
        if (access(test_format("%s/%s", folder, name), X_OK) == 0)
            return true;
    return false;
}

/* The locale is made here, so that the tests do not depend on those that the machine has. */
void test_use_decimal_comma(void)
{
    test_write("comma.def", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\n"
                            "grouping 3\nEND LC_NUMERIC\n");
    RUN("localedef", "-c", "-i", "./comma.def", "./comma");
    setenv("LOCPATH", keep(getcwd(NULL, 0)), 1);
    ck_assert_msg(setlocale(LC_NUMERIC, "comma"),
                  "no locale was made: install the package locales");
    ck_assert_str_eq(test_format("%.1f", 1.5), "1,5");
}

static const char *path_under(const char *variable, const char *relative)
{
    const char *root = getenv(variable);
    ck_assert_msg(root, "%s is not set: run the tests with `make check`", variable);
    return test_format("%s/%s", root, relative);
}

const char *test_source_path(const char *relative)
{
    return path_under("KILN_TEST_SOURCE", relative);
}

const char *test_build_path(const char *relative)
{
    return path_under("KILN_TEST_BUILD", relative);
}

uint64_t test_random(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
}

void test_choose_seeds(int *first, int *count)
{
    char *rest = getenv("KILN_TEST_SEEDS");
    *first = rest ? (int)strtol(rest, &rest, 10) : *first;
    *count = rest && *rest ? (int)strtol(rest + 1, NULL, 10) : *count;
}
