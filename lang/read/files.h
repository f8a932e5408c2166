/* A snapshot: a source and the headers that it may include, as they were when the program was
 * made. Every tier then reads the same text, whatever happens to the files later. */
#ifndef KILN_LANG_READ_FILES_H
#define KILN_LANG_READ_FILES_H

#include "base/common.h"
#include "base/text.h"

#define SNAPSHOT_MAX_BYTES (16 * MIB)
#define SNAPSHOT_MAX_FILES 4096

struct source_file {
    char *path;
    struct text text; /* with LF line ends, and no line continuation inside a token */
    size_t number;    /* its place in the snapshot */
    dev_t device;
    ino_t inode;
};

/* What one file's #include finds. */
struct inclusion {
    const struct source_file *from;
    char *name;                      /* with its opening " or <, and without the closing one */
    const struct source_file *found; /* null for a header of the system's */
};

/* Zeroed, it is empty. The first file is the source. */
struct snapshot {
    struct source_file **files;
    struct inclusion **inclusions;
    size_t file_count, inclusion_count, bytes;
    void *index; /* of the inclusions, for tfind() */
};

/* Adds the file `path`, with `text` as it is: that of an earlier snapshot. */
kiln_status snapshot_add_file(struct snapshot *snapshot, const char *path, const char *text);

/* The same for text as people save it. If `text` is null, the file is read. */
kiln_status snapshot_load_file(struct snapshot *snapshot, const char *path, const char *text);

kiln_status snapshot_add_inclusion(struct snapshot *snapshot, const struct source_file *from,
                                   const char *name, const struct source_file *found);

/* Searches as compilers do, and loads and records what it finds: beside `from` for a "name, and
 * then in the null-terminated `folders`. */
kiln_status snapshot_search(struct snapshot *snapshot, const struct source_file *from,
                            const char *name, char *const *folders);

/* What has been recorded, or null. */
const struct inclusion *snapshot_find(const struct snapshot *snapshot,
                                      const struct source_file *from, const char *name);

void snapshot_free(struct snapshot *snapshot);

#endif
