/* The `native` tier's compiler: gcc or clang, in a child process.
 *
 * The source and the result are files in memory. So Kiln has no file to leave behind however the
 * application ends, and needs no folder that is writable or allows execution. */
#ifndef KILN_RTC_NATIVE_H
#define KILN_RTC_NATIVE_H

#include "base/error.h"
#include "base/process.h"
#include "rtc/compilers/image.h"
#include "rtc/jit/unit.h"

struct native_compiler {
    char *path;             /* absolute, or null */
    struct outcome absence; /* why it is null */
    char *real_path;        /* with links followed */
    struct key identity;    /* changes when the compiler does */
    struct string_list environment;
    bool leaves_files; /* the option `symbols` */
};

/* Looks `name` up on the PATH; "auto" tries the usual ones. Finding none is not a failure here.
 * The environment is copied, since other threads may change it while a build starts. */
kiln_status native_compiler_init(struct native_compiler *compiler, const char *name);
void native_compiler_free(struct native_compiler *compiler);

bool native_compiler_is_clang(const struct native_compiler *compiler);

/* Sets `real_path` and `identity` from `path`. */
kiln_status native_compiler_identify(struct native_compiler *compiler);

/* Whether a cflag or the environment lets the compiler read a file of the user's that is not in
 * the snapshot, so that a stored build could go stale. */
bool native_reads_other_files(const struct native_compiler *compiler, const struct source *source);

/* Mixes the flags that Kiln itself passes into a key. */
void native_add_flags(struct key *key);

struct native_job {
    const struct native_compiler *compiler;
    const struct unit *unit;
    enum unit_target target;
    struct string_list command;
    struct process process; /* poll its `diagnostics` */
    bool running;
    int output; /* what it has built, or -1 */
};

/* Call native_job_end() even if this fails. */
kiln_status native_job_start(struct native_job *job, const struct native_compiler *compiler,
                             const struct unit *unit);

/* Call it when there are diagnostics to read. The job is over once this fails or sets *out. */
kiln_status native_job_continue(struct native_job *job, struct image **out);

/* Frees a job, and stops it if it is not over. */
void native_job_end(struct native_job *job);

#endif
