#include "tools/kiln/output.h"

#include "base/common.h"
#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_LINKS 40 /* as in Linux */

struct output {
    struct output *next;
    const char *path;
    char target[PATH_MAX];    /* absolute and past all links; empty for a pipe or a device */
    char temporary[PATH_MAX]; /* empty until it is staged */
};

/* Static, because a signal handler walks it. */
static struct output *volatile outputs;

static kiln_status refuse(const char *path)
{
    return FAIL(KILN_ERR_IO, "cannot write %s: %m",
                strcmp(path, "-") == 0 ? "to standard output" : path);
}

static bool is_file(const char *path, const struct stat *file)
{
    struct stat info;
    return stat(path, &info) == 0 && info.st_dev == file->st_dev && info.st_ino == file->st_ino;
}

bool output_is_stdout(const char *path)
{
    struct stat info;
    return strcmp(path, "-") == 0 ||
           (fstat(STDOUT_FILENO, &info) == 0 && !S_ISCHR(info.st_mode) && is_file(path, &info));
}

static bool join(char out[PATH_MAX], const char *folder, const char *name)
{
    if (snprintf(out, PATH_MAX, "%s/%s", folder, name) < PATH_MAX)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

/* realpath(), for a file that need not exist yet, even at the end of a link. */
static bool resolve(const char *path, char target[PATH_MAX])
{
    char current[PATH_MAX], copy[PATH_MAX], folder[PATH_MAX];
    if (!join(current, *path == '/' ? "" : ".", path))
        return false;
    for (int links = 0; links < MAX_LINKS; links++) {
        memcpy(copy, current, PATH_MAX);
        if (!realpath(dirname(copy), folder) || !join(target, folder, strrchr(current, '/') + 1))
            return false;
        const ssize_t length = readlink(target, copy, PATH_MAX - 1);
        if (length < 0)
            return errno == EINVAL || errno == ENOENT;
        copy[length] = '\0';
        if (!join(current, *copy == '/' ? "" : folder, copy))
            return false;
    }
    errno = ELOOP;
    return false;
}

static kiln_status find_target(const char *path, const char *source, char target[PATH_MAX])
{
    struct stat info;
    if (output_is_stdout(path))
        return KILN_OK;
    const bool exists = stat(path, &info) == 0;
    if (exists && is_file(source, &info))
        return FAIL(KILN_ERR_INVALID, "%s is the kernel's source, and would be overwritten", path);
    if ((exists && S_ISDIR(info.st_mode)) || path[strlen(path) - 1] == '/')
        return FAIL(KILN_ERR_IO, "cannot write %s: it names a directory", path);
    if (exists && access(path, W_OK) != 0)
        return refuse(path);
    if (exists && !S_ISREG(info.st_mode))
        return KILN_OK;
    char folder[PATH_MAX];
    if (!resolve(path, target) || access(dirname(memcpy(folder, target, PATH_MAX)), W_OK) != 0)
        return refuse(path);
    return KILN_OK;
}

kiln_status output_reserve(const char *path, const char *source)
{
    struct output *output = calloc(1, sizeof *output);
    if (!output)
        return FAIL_NO_MEMORY();
    output->path = path;
    output->next = outputs;
    outputs = output;
    TRY(find_target(path, source, output->target));
    for (const struct output *other = output->next; other; other = other->next)
        if (*output->target && strcmp(other->target, output->target) == 0)
            return FAIL(KILN_ERR_INVALID, "%s would be written twice", path);
    return KILN_OK;
}

static void remove_staged_and_end(int signal_number)
{
    for (const struct output *output = outputs; output; output = output->next)
        unlink(output->temporary);
    raise(signal_number);
}

static void clean_up_on_signals(void)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    const struct sigaction action = {.sa_handler = remove_staged_and_end,
                                     .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction before;
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(signals[i], &action, NULL);
    }
}

/* The new file gets the permissions of the one that it replaces, else those of any new file. */
static FILE *open_temporary(struct output *output)
{
    char folder[PATH_MAX];
    struct stat info;
    const mode_t mask = umask(0);
    umask(mask);
    const mode_t mode = stat(output->target, &info) == 0 ? info.st_mode & 0777 : 0666 & ~mask;
    clean_up_on_signals();
    if (!join(output->temporary, dirname(memcpy(folder, output->target, PATH_MAX)), ".kiln-XXXXXX"))
        return NULL;
    const int descriptor = mkostemp(output->temporary, O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    fchmod(descriptor, mode); /* some file systems have no permissions */
    return fdopen(descriptor, "wb");
}

kiln_status output_stage(const char *path, const struct text *head, const void *body, size_t bytes)
{
    struct output *output = outputs;
    while (output->path != path)
        output = output->next;
    const bool staged = *output->target;
    FILE *file = staged                   ? open_temporary(output)
                 : output_is_stdout(path) ? stdout
                                          : fopen(path, "wbe");
    if (!file)
        return refuse(path);
    const bool written = fwrite(head->data, 1, head->length, file) == head->length &&
                         fwrite(body, 1, bytes, file) == bytes && fflush(file) == 0 &&
                         (!staged || fsync(fileno(file)) == 0);
    const kiln_status status = written ? KILN_OK : refuse(path);
    if (file != stdout && fclose(file) != 0 && written)
        return refuse(path);
    return status;
}

kiln_status output_flush(void)
{
    return fflush(stdout) != 0 || ferror(stdout) ? refuse("-") : KILN_OK;
}

int output_divert(void)
{
    const int kept = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
    if (kept >= 0)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    return kept;
}

void output_restore(int kept)
{
    if (kept < 0)
        return;
    fflush(stdout);
    dup2(kept, STDOUT_FILENO);
    close(kept);
}

kiln_status output_finish(kiln_status status)
{
    if (status == KILN_OK)
        status = output_flush();
    else
        fflush(stdout); /* so that the error comes last */
    while (outputs) {
        struct output *output = outputs;
        if (*output->temporary && status == KILN_OK &&
            rename(output->temporary, output->target) != 0)
            status = refuse(output->path);
        if (status != KILN_OK)
            unlink(output->temporary);
        outputs = output->next;
        free(output);
    }
    return status;
}
