#include "rtc/jit/perf_map.h"

#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Anyone can put a file under this name first. Other compilers in the process append to it too. */
static bool append(const char *path, const struct text *line)
{
    const int descriptor = file_keep_clear(
        open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600));
    if (descriptor < 0)
        return false;
    struct stat info;
    errno = EACCES;
    const bool written = fstat(descriptor, &info) == 0 && S_ISREG(info.st_mode) &&
                         info.st_uid == geteuid() && info.st_nlink == 1 &&
                         file_may_reach((uint64_t)info.st_size + line->length) &&
                         write(descriptor, line->data, line->length) == (ssize_t)line->length;
    close(descriptor);
    return written;
}

void perf_map_add(struct image *image, const char *kernel, const struct log *log)
{
    char path[32];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    struct text line = {0};
    text_format(&line, "%zx %zx kiln_body_%s [tcc]\n", (size_t)image->code, image->code_bytes,
                kernel);
    image->keeps_addresses = true;
    if (line.failed || !append(path, &line))
        log_write(log, KILN_LOG_WARN, "symbols=on: cannot name kernel `%s` in %s: %m", kernel,
                  path);
    text_free(&line);
}
