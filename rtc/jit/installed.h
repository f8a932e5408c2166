/* Headers and archives that are installed on the machine, which a compiler reads for a source that
 * it gets as it was written. They change with no change to the compiler, so they are part of a
 * build's key. */
#ifndef KILN_RTC_JIT_INSTALLED_H
#define KILN_RTC_JIT_INSTALLED_H

#include "base/string_list.h"
#include "cache/key.h"
#include "lang/read/files.h"

/* Hashes what the snapshot includes and does not hold, as far as `folders` have it, and all that
 * those files include. *out is zero if there is none. `folders` ends in null. */
kiln_status installed_headers_hash(const struct snapshot *snapshot, char *const *folders,
                                   struct key *out);

/* Adds the size and time of each static library in `folders` that a flag such as -lm names. A
 * shared one is loaded anew by each process. */
void installed_archives_add(const struct string_list *flags, char *const *folders, struct key *key);

#endif
