/* The `native` tier's compiler: gcc or clang, in a child process.
 *
 * The source and the result are files in memory. So Kiln has no file to leave behind however the
 * application ends, and needs no folder that is writable or allows execution. */
#ifndef KILN_RTC_COMPILERS_CC_CC_H
#define KILN_RTC_COMPILERS_CC_CC_H

#include "rtc/compilers/compiler.h"

struct cc {
    struct compiler compiler;
    struct string_list environment;
    bool is_clang;
    bool leaves_files; /* the option `symbols` */
};

extern const struct compiler_calls cc_calls;

/* Looks `name` up on the PATH; "auto" tries the usual ones. Finding none is not a failure here.
 * The environment is copied, since other threads may change it while a build starts. Call
 * cc_free() even if this fails. */
kiln_status cc_init(struct cc *cc, const char *name, bool leaves_files);
void cc_free(struct cc *cc);

#endif
