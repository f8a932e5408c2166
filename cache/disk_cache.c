#include "cache/disk_cache.h"

#include "base/clock.h"
#include "base/error.h"
#include "cache/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Writing an entry takes milliseconds. This allows for a stalled writer and for clocks that differ.
 */
#define ABANDONED_AFTER (600 * SECOND)

#define MAX_TRIES_COUNTED 8

/* The journal takes about a sixteenth of the limit at most. */
size_t disk_cache_miss_slots(const struct disk_cache *cache)
{
    return MIN(cache->limit / DISK_CACHE_LEAST_LIMIT + 1, JOURNAL_MAX_MISSES);
}

static bool open_journal(const struct disk_cache *cache, struct journal *journal)
{
    return cache->limit >= DISK_CACHE_LEAST_LIMIT && journal_open(journal, &cache->folder, true);
}

/* ---- Reading ---- */

static kiln_status read_path(const struct disk_cache *cache, const char *path,
                             uint64_t request_high, struct key key,
                             kiln_status (*read_entry)(int, struct disk_entry *),
                             struct disk_entry *out)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0)
        return errno == ENOENT || errno == ENOTDIR ? KILN_ERR_NOT_FOUND
                                                   : FAIL_SYSTEM("it cannot be read: %m");
    struct stat info;
    const kiln_status status =
        fstat(descriptor, &info) == 0 && folder_trusts_file(&cache->folder, &info)
            ? read_entry(descriptor, out)
            : FAIL(KILN_ERR_INVALID, "others could have written it");
    close(descriptor);
    TRY(status);
    if (out->id.request.high == request_high && key_equal(out->id.key, key))
        return KILN_OK;
    entry_free(out);
    return FAIL(KILN_ERR_INVALID, "it holds another entry than its name says");
}

kiln_status disk_cache_read_file(const struct disk_cache *cache, const struct folder_file *file,
                                 struct disk_entry *out)
{
    return read_path(cache, file->path, file->request_high, file->key, entry_read, out);
}

kiln_status disk_cache_peek_file(const struct disk_cache *cache, const struct folder_file *file,
                                 struct disk_entry *out)
{
    return read_path(cache, file->path, file->request_high, file->key, entry_peek, out);
}

kiln_status disk_cache_find(const struct disk_cache *cache, struct entry_id id,
                            struct disk_entry *out)
{
    const struct path path = folder_path_of_entry(&cache->folder, id);
    TRY(folder_check_way(&cache->folder, path));
    return read_path(cache, path.text, id.request.high, id.key, entry_read, out);
}

struct search {
    const struct disk_cache *cache;
    struct key request;
    disk_cache_judge *suits;
    const void *context;
    struct disk_entry *found;
};

static kiln_status consider(const struct folder_file *file, void *context)
{
    const struct search *search = context;
    struct disk_entry *entry = search->found;
    if (!entry->storage && !file->temporary &&
        disk_cache_read_file(search->cache, file, entry) == KILN_OK &&
        !(key_equal(entry->id.request, search->request) && search->suits(entry, search->context)))
        entry_free(entry);
    return KILN_OK;
}

kiln_status disk_cache_find_any(const struct disk_cache *cache, struct key request,
                                disk_cache_judge *suits, const void *context,
                                struct disk_entry *out)
{
    *out = (struct disk_entry){0};
    struct search search = {cache, request, suits, context, out};
    TRY(folder_walk_request(&cache->folder, request, consider, &search));
    return out->storage ? KILN_OK : KILN_ERR_NOT_FOUND;
}

/* ---- Counting ---- */

/* The kernel's own stamps are too coarse to order uses that are close together. */
static void stamp_use(int descriptor)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    futimens(descriptor, (const struct timespec[]){{.tv_nsec = UTIME_OMIT}, now});
}

void disk_cache_count_hit(const struct disk_cache *cache, const struct disk_entry *entry)
{
    if (cache->limit < DISK_CACHE_LEAST_LIMIT)
        return;
    /* Under the journal's lock, and read again, so that ranks that start together lose no count.
     * Without the journal, the entry must still be marked as used. */
    struct journal journal;
    const bool locked = open_journal(cache, &journal);
    const int descriptor =
        folder_open(&cache->folder, folder_path_of_entry(&cache->folder, entry->id), O_RDWR);
    if (descriptor >= 0) {
        entry_count_hit(descriptor);
        stamp_use(descriptor);
        close(descriptor);
    }
    if (!locked)
        return;
    journal.data.hits++;
    journal.data.time_saved += entry->compile_time;
    journal_close(&journal, true);
}

bool disk_cache_count_miss(const struct disk_cache *cache, struct key key, const char *note,
                           int period, bool may_act)
{
    struct journal journal;
    if (!open_journal(cache, &journal))
        return false;
    journal.data.misses++;
    struct journal_miss *miss =
        note ? journal_add_miss(&journal, disk_cache_miss_slots(cache), key, note) : NULL;
    const bool due = miss && may_act &&
                     miss->count >= (int64_t)period << 2 * MIN(miss->tries, MAX_TRIES_COUNTED);
    if (due) {
        miss->count = 0;
        miss->tries++;
    }
    journal_close(&journal, true);
    return due;
}

/* ---- Pruning ---- */

struct candidate {
    char *path;
    int64_t used;
    uint64_t bytes;
};

struct census {
    struct candidate *entries;
    size_t count, capacity;
    int64_t now;
};

static kiln_status enrol(const struct folder_file *file, void *context)
{
    struct census *census = context;
    const int64_t used = clock_from_timespec(file->info.st_mtim);
    if (file->temporary) {
        if (census->now - used > ABANDONED_AFTER)
            folder_remove(file->path);
        return KILN_OK;
    }
    if (census->count == census->capacity) {
        census->capacity = 2 * census->capacity + 64;
        struct candidate *entries =
            reallocarray(census->entries, census->capacity, sizeof *entries);
        if (!entries)
            return FAIL_NO_MEMORY();
        census->entries = entries;
    }
    char *path = strdup(file->path);
    if (!path)
        return FAIL_NO_MEMORY();
    census->entries[census->count++] =
        (struct candidate){path, used, disk_cache_footprint((uint64_t)file->info.st_size)};
    return KILN_OK;
}

static int compare_use(const void *left, const void *right)
{
    const int64_t a = ((const struct candidate *)left)->used;
    const int64_t b = ((const struct candidate *)right)->used;
    return (a > b) - (a < b);
}

static kiln_status evict(struct census *census, struct disk_cache_pruning *pruning)
{
    kiln_status status = KILN_OK;
    pruning->kept_count = census->count;
    for (size_t i = 0; i < census->count; i++)
        pruning->kept_bytes += census->entries[i].bytes;
    if (census->count > 0)
        qsort(census->entries, census->count, sizeof *census->entries, compare_use);
    for (size_t i = 0; i < census->count; i++) {
        const struct candidate *entry = &census->entries[i];
        if (pruning->kept_bytes <= pruning->most_bytes && entry->used >= pruning->used_since)
            break;
        if (!folder_remove(entry->path)) {
            status = FAIL_SYSTEM("cannot remove %s: %m", entry->path);
            continue;
        }
        pruning->kept_count--;
        pruning->kept_bytes -= entry->bytes;
        pruning->removed_count++;
        pruning->removed_bytes += entry->bytes;
    }
    return status;
}

kiln_status disk_cache_prune(const struct disk_cache *cache, struct disk_cache_pruning *pruning)
{
    *pruning = (struct disk_cache_pruning){.most_bytes = pruning->most_bytes,
                                           .used_since = pruning->used_since};
    struct census census = {.now = clock_wall()};
    kiln_status status = folder_walk(&cache->folder, enrol, &census);
    if (status == KILN_OK)
        status = evict(&census, pruning);
    for (size_t i = 0; i < census.count; i++)
        free(census.entries[i].path);
    free(census.entries);
    return status;
}

/* ---- Publishing ---- */

/* What is left for entries beside the journal and the folders themselves, of which there are 258
 * at most, and in a small cache one for each entry. */
static uint64_t budget_of(const struct disk_cache *cache)
{
    if (cache->limit < DISK_CACHE_LEAST_LIMIT)
        return 0;
    return cache->limit - journal_file_bytes(disk_cache_miss_slots(cache)) -
           MIN(cache->limit / 4, 258 * (4 * KIB) + cache->limit / 128);
}

uint64_t disk_cache_room(const struct disk_cache *cache)
{
    return budget_of(cache) - budget_of(cache) / 8;
}

struct estimate {
    int64_t bytes; /* -1 if a walk must find it out */
    int64_t ever_added;
};

static struct estimate add_to_estimate(const struct disk_cache *cache, struct key key,
                                       int64_t bytes)
{
    struct journal journal;
    if (!open_journal(cache, &journal))
        return (struct estimate){-1, 0};
    journal_keep(&journal, disk_cache_miss_slots(cache));
    journal_settle_miss(&journal, key);
    journal.data.bytes_added += bytes;
    if (journal.data.entry_bytes >= 0)
        journal.data.entry_bytes += bytes;
    journal_close(&journal, true);
    return (struct estimate){journal.data.entry_bytes, journal.data.bytes_added};
}

/* What others added during the walk may be counted twice, but is never left out. */
static void correct_estimate(const struct disk_cache *cache, struct estimate before, int64_t found)
{
    struct journal journal;
    if (!open_journal(cache, &journal))
        return;
    const int64_t meanwhile = journal.data.bytes_added - before.ever_added;
    journal.data.entry_bytes = meanwhile < 0 ? -1 : found + meanwhile;
    journal_close(&journal, true);
}

/* A walk costs time in proportion to the cache, so it makes room for many entries at once. The
 * estimate stays high until the walk is over, since its process may be killed. */
static void keep_within(const struct disk_cache *cache, struct key key, uint64_t added)
{
    const uint64_t budget = budget_of(cache);
    const struct estimate before = add_to_estimate(cache, key, (int64_t)added);
    if (before.bytes >= 0 && (uint64_t)before.bytes <= budget)
        return;
    struct disk_cache_pruning pruning = {.most_bytes = MAX(disk_cache_room(cache), added)};
    if (disk_cache_prune(cache, &pruning) == KILN_OK)
        correct_estimate(cache, before, (int64_t)pruning.kept_bytes);
}

kiln_status disk_cache_publish(const struct disk_cache *cache, const struct disk_entry *entry)
{
    const uint64_t bytes = disk_cache_footprint(entry_file_bytes(entry));
    if (bytes > MIN(budget_of(cache), ENTRY_MAX_BYTES))
        return FAIL(KILN_ERR_NO_MEMORY,
                    "an entry of %" PRIu64 " bytes does not fit a cache_size of %" PRIu64, bytes,
                    cache->limit);
    const struct path path = folder_path_of_entry(&cache->folder, entry->id);
    TRY(folder_check_way(&cache->folder, path));
    struct path temporary;
    const int descriptor = folder_open_temporary(&cache->folder, entry->id, &temporary);
    if (descriptor < 0)
        return FAIL_SYSTEM("cannot write to %s: %m", cache->folder.path);
    /* No fsync: after a crash, the checksum finds what did not reach the disk. */
    bool stored = entry_write(descriptor, entry);
    if (stored)
        stamp_use(descriptor);
    stored = close(descriptor) == 0 && stored; /* where NFS reports a full disk */
    if (!stored || rename(temporary.text, path.text) != 0) {
        error_describe("cannot write to %s: %m", cache->folder.path);
        folder_remove(temporary.text);
        return KILN_ERR_IO;
    }
    keep_within(cache, entry->id.key, bytes);
    return KILN_OK;
}
