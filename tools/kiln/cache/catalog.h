/* What a disk cache holds, as JSON objects that reports are made from. Reading changes nothing. */
#ifndef KILN_TOOLS_KILN_CACHE_CATALOG_H
#define KILN_TOOLS_KILN_CACHE_CATALOG_H

#include "cache/disk_cache.h"
#include "tools/kiln/report.h"
#include "tools/kiln/request.h"
#include "tools/kiln/scoped.h"

#define CACHE_FLAGS (FLAG(CACHE_DIR) | FLAG(OPTION) | FLAG(JSON))
#define SHORT_KEY 12 /* digits that tables show */

struct record {
    struct folder_file file;
    /* The metadata, whose members may be of any type, and over it: key, tier, bytes, last_used,
     * compile_seconds, hits (null if that count is damaged) and damage (null or a clause). A
     * damaged entry has only key, bytes, last_used and damage. */
    json_t *facts;
    kiln_status status; /* KILN_ERR_INVALID if it is damaged, KILN_ERR_IO if it cannot be read */
};

/* Zeroed, it is empty. */
struct catalog {
    struct disk_cache cache;
    struct record *records;
    size_t count, capacity;
};

/* Finds the cache that a device with these options would use, or says why it would use none. */
kiln_status catalog_open(struct catalog *catalog, const char *const *options);

/* The same for a folder that an operand names, which has no limit. */
kiln_status catalog_open_operand(struct catalog *catalog, const char *path);

enum catalog_depth {
    CATALOG_NAMES,    /* opens no file: only key, bytes and last_used */
    CATALOG_METADATA, /* without the command and the log */
    CATALOG_CHECKED   /* the same, after checking the whole file */
};

/* Adds a record for each entry. */
kiln_status catalog_read(struct catalog *catalog, enum catalog_depth depth);

/* Takes the record's facts over, and copies its path. */
kiln_status catalog_add(struct catalog *catalog, struct record record);

/* A new array of the records' facts. */
json_t *catalog_facts(const struct catalog *catalog);

/* What the records take on disk, as cache_size counts it. */
uint64_t catalog_disk_bytes(const struct catalog *catalog);
void catalog_free(struct catalog *catalog);

/* Reads and checks all of a record's entry, and renews its facts and status, with the command and
 * the log. The caller frees the entry. */
kiln_status record_load(struct record *record, const struct catalog *catalog,
                        struct disk_entry *entry);

/* The kernel's name for a table, and "radius=2 width=640". */
const char *facts_kernel(const json_t *facts);
void facts_add_values(const json_t *facts, struct text *out);

/* A path without its folders. */
const char *path_last_part(const char *path);

#endif
