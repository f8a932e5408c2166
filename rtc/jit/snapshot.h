/* A snapshot is a source with its headers in place of their #includes, so that every tier compiles
 * the same text whatever happens to the files later.
 *
 * The includes of all #if branches are taken, since each compiler takes its own branches. #line
 * directives keep files and lines right. System headers stay as #include <...>. */
#ifndef KILN_RTC_JIT_SNAPSHOT_H
#define KILN_RTC_JIT_SNAPSHOT_H

#include "base/common.h"
#include "base/text.h"

#define SNAPSHOT_MAX_BYTES (16 * MIB)
#define SNAPSHOT_MAX_FILES 4096
#define SNAPSHOT_MAX_DEPTH 64

/* `source` is the text of the file `name`; if null, it is read. `folders` is null-terminated. */
kiln_status snapshot_take(struct text *out, const char *name, const char *source,
                          char *const *folders);

/* A run of lines from one file, up to the next #line. */
struct snapshot_piece {
    const char *start; /* its #line */
    const char *path;  /* the string literal there; null if the snapshot starts without one */
    const char *text, *end;
};

/* Start with `end` at the snapshot's text. False after the last piece. */
bool snapshot_next_piece(struct snapshot_piece *piece);

#endif
