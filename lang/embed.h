/* The C file that `kiln embed` writes: a snapshot, and an ahead-of-time build of it. */
#ifndef KILN_LANG_EMBED_H
#define KILN_LANG_EMBED_H

#include "lang/lang.h"

/* It defines `const kiln_embedded symbol`. `options` are the program's, null-terminated. `expected`
 * may be null. The caller frees `out`, also on failure. */
kiln_status lang_embed(const struct lang_source *source, const kiln_declarations *expected,
                       const char *symbol, char *const *options, struct text *out);

/* Fills an empty snapshot from such a file, of any version. */
kiln_status lang_unpack(const kiln_embedded *embedded, struct snapshot *out);

#endif
