/* One file of the disk cache. docs/internals/cache-format.md describes it. */
#ifndef KILN_CACHE_ENTRY_H
#define KILN_CACHE_ENTRY_H

#include "base/common.h"
#include "cache/key.h"

#include <kiln.h>

#define ENTRY_FORMAT_VERSION 1
#define ENTRY_MAX_BYTES (256 * MIB)

struct entry_id {
    struct key request; /* what was asked for: source, options, kernel and values */
    struct key key;     /* that, and the compiler and CPU that it was built with */
};

enum entry_part { ENTRY_METADATA, ENTRY_SOURCE, ENTRY_CODE, ENTRY_PARTS };

struct disk_entry {
    struct entry_id id;
    int64_t compile_time; /* in nanoseconds */
    int64_t hits;         /* -1 if that count alone is damaged, which does not harm the rest */
    struct {
        const char *data; /* not null-terminated */
        size_t length;
    } parts[ENTRY_PARTS];
    char *storage; /* behind the parts of an entry that was read */
};

/* Reads a whole file, and checks it. Damage is KILN_ERR_INVALID, with a clause that says what is
 * wrong. */
kiln_status entry_read(int descriptor, struct disk_entry *out);

/* The same for the header and the metadata alone, which are not checked against the checksum. */
kiln_status entry_peek(int descriptor, struct disk_entry *out);
void entry_free(struct disk_entry *entry);

uint64_t entry_file_bytes(const struct disk_entry *entry);

/* These return false with errno set. */
bool entry_write(int descriptor, const struct disk_entry *entry);
bool entry_write_hits(int descriptor, int64_t hits);
bool entry_count_hit(int descriptor);

#endif
