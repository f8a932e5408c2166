/* The default's outputs, and how a setting's are compared with them. */
#ifndef KILN_TOOLS_KILN_TUNE_REFERENCE_H
#define KILN_TOOLS_KILN_TUNE_REFERENCE_H

#include "tools/kiln/compare.h"
#include "tools/kiln/tune/setting.h"

/* The outputs themselves are the `result`s of the job's bindings. */
struct reference {
    struct space *space;
    struct tolerance tolerance;
    bool is_ignored[LAYOUT_MAX_ARGUMENTS + LAYOUT_MAX_PARAMETERS]; /* by the bindings' order */

    /* Other first contents for each KILN_OUT buffer, with junk wherever the default overwrites
     * them. On a buffer of zeros, a setting that skips a zero, or adds to it, would seem right. */
    char *junk[LAYOUT_MAX_ARGUMENTS];

    char *fetched; /* in the child: room for the largest buffer */
};

/* In the parent: makes the memory for the results and the junk, which the children share. */
kiln_status reference_share(struct reference *reference);
void reference_unshare(struct reference *reference);
bool reference_has_junk(const struct reference *reference);

/* The rest is for the child that has the device. */
kiln_status reference_load(struct reference *reference, bool is_gpu);

/* Makes the outputs of the last launch the reference. */
kiln_status reference_keep(const struct reference *reference);

/* Adds "out[3] is 1, not 2 (...)" if the last launch's outputs differ, and else nothing. */
kiln_status reference_compare(const struct reference *reference, struct text *difference);

/* KILN_ERR_HAZARD if a buffer that the kernel may only read has changed. */
kiln_status reference_check_inputs(const struct reference *reference);

/* Puts junk in all elements. After the default has run on that, the second puts the inputs back in
 * those that came out otherwise. */
void reference_spread_junk(const struct reference *reference);
kiln_status reference_trim_junk(const struct reference *reference);

#endif
