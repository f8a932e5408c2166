#include "base/trace_file.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/pages.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define ENDING "\n]\n"
#define EMPTY "[" ENDING

/* The bytes that are locked: the first by whoever writes, the second by all who have joined. */
enum { WRITING, PRESENT };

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
    struct stat info;
    if (fstat(descriptor, &info) != 0 || !S_ISREG(info.st_mode))
        return FAIL(KILN_ERR_INVALID, "trace=%s: a trace needs a regular file", path);
    const bool entered =
        lock(descriptor, WRITING, F_WRLCK, LOCK_PATIENCE) && join_or_start(descriptor);
    const kiln_status status =
        entered ? KILN_OK : FAIL_SYSTEM("trace=%s: cannot write it: %m", path);
    lock(descriptor, WRITING, F_UNLCK, 0);
    return status;
}

kiln_status trace_file_open(const char *path, int *out)
{
    *out = file_keep_clear(open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0666));
    if (*out < 0)
        return FAIL_SYSTEM("trace=%s: cannot open it: %m", path);
    const kiln_status status = enter(*out, path);
    if (status == KILN_OK)
        stay_present(*out);
    else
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
