/* Output files, which appear whole or not at all. The path "-" is standard output. */
#ifndef KILN_TOOLS_KILN_OUTPUT_H
#define KILN_TOOLS_KILN_OUTPUT_H

#include "base/text.h"

bool output_is_stdout(const char *path);

/* Fails now, before any long work, if `path` could not be written, is the file `source`, or was
 * already reserved. */
kiln_status output_reserve(const char *path, const char *source);

/* Writes `head` and `body` beside `path`. A pipe or a device gets them at once. */
kiln_status output_stage(const char *path, const struct text *head, const void *body, size_t bytes);

/* Fails if standard output did not take all that was printed; call it while errno still says why.
 */
kiln_status output_flush(void);

/* Sends standard output to standard error, until output_restore() is given the result. That does
 * nothing with -1. */
int output_divert(void);
void output_restore(int kept);

/* If `status` is success and standard output took all that was printed, puts the staged files in
 * their places; else removes them. */
kiln_status output_finish(kiln_status status);

#endif
