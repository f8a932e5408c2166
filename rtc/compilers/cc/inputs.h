/* What decides a native build's code besides its text: the compiler, and files that it may read. */
#ifndef KILN_RTC_COMPILERS_CC_INPUTS_H
#define KILN_RTC_COMPILERS_CC_INPUTS_H

#include "rtc/compilers/cc/cc.h"

/* Sets `real_path` and `identity` from `path`. */
kiln_status cc_identify(struct compiler *compiler);

/* Whether a flag or the environment lets the compiler read a file of the user's, so that a stored
 * build could go stale. `headers` are those that it would look for. */
bool cc_reads_other_files(const struct cc *cc, const struct string_list *flags,
                          const struct string_list *headers);

#endif
