#include "base/file.h"

#include "base/clock.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

int file_keep_clear(int descriptor)
{
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

int file_create_in_memory(const char *name)
{
    return file_keep_clear(memfd_create(name, MFD_CLOEXEC));
}

bool file_may_reach(uint64_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur)
        return true;
    errno = EFBIG;
    return false;
}

bool file_write_at(int descriptor, const void *bytes, size_t length, uint64_t offset)
{
    if (!file_may_reach(offset + length))
        return false;
    for (size_t done = 0; done < length;) {
        const ssize_t written = TEMP_FAILURE_RETRY(
            pwrite(descriptor, (const char *)bytes + done, length - done, (off_t)(offset + done)));
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

bool file_read_at(int descriptor, void *bytes, size_t length, uint64_t offset)
{
    for (size_t done = 0; done < length;) {
        const ssize_t got = TEMP_FAILURE_RETRY(
            pread(descriptor, (char *)bytes + done, length - done, (off_t)(offset + done)));
        if (got == 0)
            errno = ENODATA;
        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

bool file_lock(int descriptor, struct flock range, int64_t patience)
{
    const int64_t give_up = clock_now() + patience;
    while (fcntl(descriptor, F_OFD_SETLK, &range) != 0 && (errno == EAGAIN || errno == EACCES)) {
        if (clock_now() >= give_up)
            return false;
        usleep(100);
    }
    return true;
}

bool file_has_locks(int descriptor, off_t spare)
{
    struct flock range = {.l_type = F_RDLCK, .l_start = spare, .l_len = 1};
    return fcntl(descriptor, F_OFD_SETLK, &range) == 0 || errno == EAGAIN || errno == EACCES;
}

bool file_make_parents(char *path, unsigned mode)
{
    char *slash = strrchr(path, '/');
    if (!slash || slash == path)
        return true;
    *slash = '\0';
    bool made = mkdir(path, mode) == 0 || errno == EEXIST;
    if (!made && errno == ENOENT && file_make_parents(path, mode))
        made = mkdir(path, mode) == 0 || errno == EEXIST;
    *slash = '/';
    return made;
}
