#include "base/trace_file.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/pages.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define ENDING "\n]\n"
#define EMPTY "[" ENDING

/* The bytes that are locked: the first by whoever writes, the second by all who have joined. */
enum { WRITING, PRESENT, SPARE };

/* A writer that a debugger has stopped must not stop the others for good. */
#define LOCK_PATIENCE (5 * SECOND)

static bool lock(int descriptor, off_t byte, short type, int64_t patience)
{
    return file_lock(descriptor, (struct flock){.l_type = type, .l_start = byte, .l_len = 1},
                     patience);
}

/* Under the lock. */
static bool join_or_start(int descriptor)
{
    const bool alone = lock(descriptor, PRESENT, F_WRLCK, 0);
    return (!alone || (ftruncate(descriptor, 0) == 0 &&
                       file_write_at(descriptor, EMPTY, strlen(EMPTY), 0))) &&
           lock(descriptor, PRESENT, F_RDLCK, 0);
}

/* A process stays present in its latest trace until it ends, so that its later devices, and ranks
 * that start after its device has closed, add to the file. A mapping holds the lock as a
 * descriptor would, and the application cannot close it. */
static void stay_present(int descriptor)
{
    static _Atomic(void *) latest = MAP_FAILED;
    void *earlier = atomic_exchange(&latest, mmap(NULL, 1, PROT_NONE, MAP_SHARED, descriptor, 0));
    if (earlier != MAP_FAILED)
        pages_unmap(earlier, 1);
}

static kiln_status enter(int descriptor, const char *path)
{
    const bool entered =
        lock(descriptor, WRITING, F_WRLCK, LOCK_PATIENCE) && join_or_start(descriptor);
    const kiln_status status =
        entered ? KILN_OK : FAIL_SYSTEM("trace=%s: cannot write it: %m", path);
    lock(descriptor, WRITING, F_UNLCK, 0);
    if (entered)
        stay_present(descriptor);
    return status;
}

/* Without locks no file can be shared. So the caller gets one of its own in place of *descriptor,
 * and `path` becomes a second name of that. */
static kiln_status enter_own(int *descriptor, const char *path, mode_t mode, const struct log *log)
{
    char real[PATH_MAX], own[PATH_MAX + sizeof ".XXXXXX.json"];
    if (!realpath(path, real)) /* another process may be renewing it */
        snprintf(real, sizeof real, "%s", path);
    snprintf(own, sizeof own, "%s.XXXXXX.json", real);
    close(*descriptor);
    *descriptor = file_keep_clear(mkostemps(own, strlen(".json"), O_CLOEXEC));
    if (*descriptor < 0 || !file_write_at(*descriptor, EMPTY, strlen(EMPTY), 0))
        return FAIL_SYSTEM("trace=%s: cannot write %s, for a file system without locks: %m", path,
                           own);
    fchmod(*descriptor, mode & ACCESSPERMS);
    unlink(real);
    const bool is_linked = link(own, real) == 0;
    log_write(log, KILN_LOG_WARN,
              "trace=%s: its file system has no locks, so this device writes %s%s", path, own,
              is_linked ? ", which has both names until another device starts" : "");
    return KILN_OK;
}

kiln_status trace_file_open(const char *path, const struct log *log, int *out)
{
    *out = file_keep_clear(open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0666));
    if (*out < 0)
        return FAIL_SYSTEM("trace=%s: cannot open it: %m", path);
    struct stat info;
    kiln_status status = KILN_OK;
    if (fstat(*out, &info) != 0 || !S_ISREG(info.st_mode))
        status = FAIL(KILN_ERR_INVALID, "trace=%s: a trace needs a regular file", path);
    else if (file_has_locks(*out, SPARE))
        status = enter(*out, path);
    else
        status = enter_own(out, path, info.st_mode, log);
    if (status != KILN_OK && *out >= 0)
        close(*out);
    return status;
}

/* Under the lock. */
static bool append(int descriptor, const struct text *events)
{
    const off_t size = lseek(descriptor, 0, SEEK_END);
    if (size < (off_t)strlen(EMPTY)) {
        errno = ENODATA;
        return false;
    }
    const uint64_t offset = (uint64_t)size - strlen(ENDING);
    const bool first = size == strlen(EMPTY);
    if (file_write_at(descriptor, events->data + first, events->length - first, offset))
        return true;
    const int error = errno;
    if (ftruncate(descriptor, size) == 0)
        file_write_at(descriptor, ENDING, strlen(ENDING), offset);
    errno = error;
    return false;
}

bool trace_file_add(int descriptor, struct text *events)
{
    text_add(events, ENDING);
    errno = ENOMEM;
    if (events->failed || !lock(descriptor, WRITING, F_WRLCK, LOCK_PATIENCE))
        return false;
    const bool added = append(descriptor, events);
    lock(descriptor, WRITING, F_UNLCK, 0);
    return added;
}
