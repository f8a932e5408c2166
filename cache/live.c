#include "cache/live.h"

#include "base/clock.h"
#include "base/common.h"
#include "base/error.h"
#include "base/file.h"
#include "base/pages.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_NAME "kiln-live-1" /* the number changes with the layout of a row */
#define TABLE_BYTES ((LIVE_MAX_ROWS + 1) * sizeof(struct live_row))

_Static_assert(sizeof(struct live_row) % CACHE_LINE == 0, "no two counts share a cache line");

/* In the header, `launches` is the number of rows that were ever used, the header included. */

static struct key checksum_of(const struct live_label *label)
{
    struct key sum = {0};
    key_add(&sum, label, sizeof *label);
    return sum;
}

void live_init(struct live *live)
{
    *live = (struct live){.lock = PTHREAD_MUTEX_INITIALIZER, .used = 1};
}

void live_destroy(struct live *live)
{
    if (live->rows) {
        pages_unmap(live->rows, TABLE_BYTES);
        close(live->descriptor);
    }
    pthread_mutex_destroy(&live->lock);
}

/* Only the pages of rows that were used take memory. */
static void create_table(struct live *live)
{
    live->descriptor = file_create_in_memory(FILE_NAME);
    if (live->descriptor < 0) {
        live->error = errno;
        return;
    }
    void *rows = MAP_FAILED;
    if (file_may_reach(TABLE_BYTES) && ftruncate(live->descriptor, TABLE_BYTES) == 0)
        rows = mmap(NULL, TABLE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, live->descriptor, 0);
    if (rows == MAP_FAILED) {
        live->error = errno;
        close(live->descriptor);
        return;
    }
    madvise(rows, TABLE_BYTES, MADV_DONTFORK); /* by which a reader tells that it is the parent's */
    live->rows = rows;
}

struct live_row *live_add(struct live *live, const struct live_label *label)
{
    struct live_row *row = NULL;
    pthread_mutex_lock(&live->lock);
    if (!live->rows && !live->error)
        create_table(live);
    if (live->rows && live->first_free) {
        row = &live->rows[live->first_free];
        live->first_free = row->next_free;
    } else if (live->rows && live->used <= LIVE_MAX_ROWS) {
        row = &live->rows[live->used++];
        live->rows->launches = (int64_t)live->used;
    }
    if (row)
        *row = (struct live_row){.checksum = checksum_of(label), .label = *label};
    pthread_mutex_unlock(&live->lock);
    return row;
}

void live_remove(struct live *live, struct live_row *row)
{
    pthread_mutex_lock(&live->lock);
    row->checksum = (struct key){0};
    row->next_free = live->first_free;
    live->first_free = (uint64_t)(row - live->rows);
    pthread_mutex_unlock(&live->lock);
}

/* What the label had no room for is left out. */
static json_t *describe_values(char *text)
{
    json_t *values = json_object();
    while (text) {
        char *value = strsep(&text, " ");
        json_auto_t *name = document_string(strsep(&value, "="));
        if (value)
            document_set(&values, json_string_value(name), document_string(value));
    }
    return values;
}

static json_t *describe(struct live_row *row)
{
    static const char *const tiers[] = {"none", "tcc", "native"};
    struct live_label *label = &row->label;
    label->kernel[sizeof label->kernel - 1] = '\0';
    label->file[sizeof label->file - 1] = '\0';
    label->values[sizeof label->values - 1] = '\0';
    return json_pack("{ss so so so ss sI sf sI sI}", "key", key_format(label->key).text, "kernel",
                     document_string(label->kernel), "file", document_string(label->file), "values",
                     describe_values(label->values), "tier",
                     row->tier == LIVE_NONE && row->launches > 0
                         ? "aot"
                         : tiers[(uint64_t)row->tier % COUNT_OF(tiers)],
                     "bytes", (json_int_t)row->bytes, "compile_seconds",
                     (double)row->compile_time / (double)SECOND, "hits", (json_int_t)row->hits,
                     "launches", (json_int_t)row->launches);
}

static kiln_status list_table(int descriptor, json_t **list)
{
    struct live_row row;
    const int64_t used = file_read_at(descriptor, &row, sizeof row, 0) ? row.launches : 0;
    for (int64_t i = 1; i < MIN(used, LIVE_MAX_ROWS + 1); i++)
        if (file_read_at(descriptor, &row, sizeof row, (uint64_t)i * sizeof row) &&
            key_equal(row.checksum, checksum_of(&row.label)))
            document_append(list, describe(&row));
    return *list ? KILN_OK : FAIL_NO_MEMORY();
}

kiln_status live_list(struct live *live, json_t **list)
{
    pthread_mutex_lock(&live->lock);
    const bool exists = live->rows != NULL;
    const int error = live->error;
    pthread_mutex_unlock(&live->lock);
    errno = error;
    if (error)
        return FAIL_SYSTEM("the table of kernels could not be made: %m");
    return exists ? list_table(live->descriptor, list) : KILN_OK;
}

/* `maps` is the text of the process's /proc/PID/maps. */
static kiln_status list_if_table(int folder, const char *name, const char *maps, json_t **list)
{
    char target[64] = "";
    if (readlinkat(folder, name, target, sizeof target - 1) < 0 ||
        strcmp(target, "/memfd:" FILE_NAME " (deleted)") != 0)
        return KILN_OK;
    const int descriptor = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return KILN_OK; /* the device has just closed */
    struct stat info = {0};
    fstat(descriptor, &info);
    char inode[32];
    snprintf(inode, sizeof inode, " %llu ", (unsigned long long)info.st_ino);
    const kiln_status status = strstr(maps, inode) ? list_table(descriptor, list) : KILN_OK;
    close(descriptor);
    return status;
}

kiln_status live_list_process(pid_t process, json_t **list)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd", (int)process);
    DIR *descriptors = opendir(path);
    if (!descriptors)
        return errno == ENOENT ? FAIL(KILN_ERR_NOT_FOUND, "there is no process %d", (int)process)
                               : FAIL_SYSTEM("cannot look into process %d: %m", (int)process);
    snprintf(path, sizeof path, "/proc/%d/maps", (int)process);
    struct text maps = {0};
    kiln_status status = text_read_file(&maps, path, 256 * MIB);
    for (const struct dirent *item; status == KILN_OK && (item = readdir(descriptors));)
        status = list_if_table(dirfd(descriptors), item->d_name, maps.data, list);
    text_free(&maps);
    closedir(descriptors);
    return status;
}
