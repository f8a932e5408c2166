/* Taking a snapshot, and writing one out as a single text. */
#ifndef KILN_LANG_READ_SNAPSHOT_H
#define KILN_LANG_READ_SNAPSHOT_H

#include "lang/job.h"

/* Reads the file `path`, or takes `text` for it, and the headers of all its #if branches: a tier or
 * a define may lead to any of them. Both lists are null-terminated. The caller frees the snapshot,
 * also on failure. */
kiln_status snapshot_take(struct snapshot *out, const char *path, const char *text,
                          char *const *folders, char *const *defines, bool is_cuda);

/* Adds the body that a macro has at the end of the source, if it has one, and the source can be
 * read that far. */
kiln_status snapshot_spell_macro(const struct snapshot *snapshot, char *const *defines,
                                 bool is_cuda, bool is_for_gpu, const char *name, struct text *out);

/* Adds the source for a compiler that reads it as it was written: its headers stand in place of
 * their #includes, in all branches, and #line directives keep files and lines right. */
void snapshot_paste(struct job *job, const struct snapshot *snapshot, struct text *out);

/* Adds an #undef for each name that the directives use, but for the compiler's own and Kiln's. */
void snapshot_clear_macros(struct job *job, const struct snapshot *snapshot, struct text *out);

#endif
