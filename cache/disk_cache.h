/* Entries on disk, bounded in size, for any number of threads, processes and machines at once.
 *
 * An entry appears whole, by a rename, and is checked whole before it is used. Nothing here is
 * needed for a right result, so callers treat every failure as a miss. */
#ifndef KILN_CACHE_DISK_CACHE_H
#define KILN_CACHE_DISK_CACHE_H

#include "cache/folder.h"

/* Under a smaller limit, nothing is written. */
#define DISK_CACHE_LEAST_LIMIT (64 * KIB)

struct disk_cache {
    struct folder folder;
    uint64_t limit;
};

/* Opens and checks one file of a walk, which must hold the entry that its name promises. */
kiln_status disk_cache_read_file(const struct disk_cache *cache, const struct folder_file *file,
                                 struct disk_entry *out);

/* The same with entry_peek(). */
kiln_status disk_cache_peek_file(const struct disk_cache *cache, const struct folder_file *file,
                                 struct disk_entry *out);

/* KILN_ERR_NOT_FOUND sets no message: it is the usual case. The caller frees the entry. */
kiln_status disk_cache_find(const struct disk_cache *cache, struct entry_id id,
                            struct disk_entry *out);

/* The first sound entry for the request that `suits`, whatever made it. */
typedef bool disk_cache_judge(const struct disk_entry *entry, const void *context);
kiln_status disk_cache_find_any(const struct disk_cache *cache, struct key request,
                                disk_cache_judge *suits, const void *context,
                                struct disk_entry *out);

/* Records that an entry was used, in the entry and in the totals. */
void disk_cache_count_hit(const struct disk_cache *cache, const struct disk_entry *entry);

/* How many recent misses are remembered. */
size_t disk_cache_miss_slots(const struct disk_cache *cache);

/* Records a miss, with a note for `kiln cache why`; without a note, only in the total. True the
 * `period`th time for one key, if the caller `may_act` on that; else the count goes on. Each time
 * that no entry follows, the period becomes four times as long. */
bool disk_cache_count_miss(const struct disk_cache *cache, struct key key, const char *note,
                           int period, bool may_act);

/* Stores an entry, and then removes the least recently used if the limit is passed. */
kiln_status disk_cache_publish(const struct disk_cache *cache, const struct disk_entry *entry);

/* The bytes of entries, the last used, that stay when the limit makes others go. */
uint64_t disk_cache_room(const struct disk_cache *cache);

struct disk_cache_pruning {
    uint64_t most_bytes; /* of entries that stay; the least recently used go first */
    int64_t used_since;  /* entries that were last used earlier go; nanoseconds since the epoch */
    /* Results. */
    uint64_t removed_count, removed_bytes, kept_count, kept_bytes;
};

/* Also removes what killed writers left. It goes on past a file that it cannot remove, and then
 * fails. Sizes are counted in whole pages, as disk_cache_footprint() does. */
kiln_status disk_cache_prune(const struct disk_cache *cache, struct disk_cache_pruning *pruning);

static inline uint64_t disk_cache_footprint(uint64_t file_bytes)
{
    return roundup(file_bytes, 4 * KIB);
}

#endif
