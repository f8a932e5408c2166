/* Kiln's front end: what a kernel means. It reads a snapshot with its own preprocessor, parses it
 * to a typed tree, fixes all that C leaves open, and writes plain C for one compiler.
 *
 * It has no state, so any threads may call it at once. Each call reads the source anew, but that
 * the first build for libtcc may go on from where lang_declare() has stopped. */
#ifndef KILN_LANG_LANG_H
#define KILN_LANG_LANG_H

#include "base/error.h"
#include "base/string_list.h"
#include "lang/declarations.h"
#include "lang/read/files.h"
#include "lang/tier.h"

/* Raised by any change to what is emitted. Cache keys hold it. */
#define LANG_VERSION 8

struct lang_source {
    const struct snapshot *snapshot;
    char *const *defines; /* NAME=VALUE; both lists are null-terminated */
    char *const *cflags;  /* one that changes what the preprocessor sees makes the source foreign */
    char *const *kernels; /* of CUDA: all that it is to declare; if there are none, those that are
                             no templates */
    bool is_cuda;
    bool is_checked; /* for check=on; a build is then of one kernel, with a shape, for a CPU */
};

/* A source that has been read for libtcc, and not yet built. Freeing null does nothing. */
struct job;
void lang_free_reading(struct job *reading);

/* Reads the declarations, as `tier` sees them. If only a native compiler can build the source, and
 * Kiln can still read those, it succeeds, and *refusal says why libtcc cannot. Unless `reading` is
 * null, it gets one or null, also on some failures. */
kiln_status lang_declare(const struct lang_source *source, enum tier tier, struct declarations *out,
                         struct outcome *refusal, struct job **reading);

/* Of CUDA: reads one kernel with all that it reaches, and declares it alone. It goes on from
 * *reading, if it can, and leaves one or null there. */
kiln_status lang_declare_kernel(const struct lang_source *source, enum tier tier,
                                const char *kernel, struct declarations *out, struct job **reading);

/* For a source whose declarations say `has_one_thread`: fails if the kernel plainly needs more. */
kiln_status lang_check_one_thread(const struct lang_source *source, const char *kernel);

/* What becomes of a line of the source on a CPU's vectors. */
struct lang_remark {
    const char *path;
    uint32_t line;
    const char *kind; /* a word or two, such as "gathered" */
    const char *text;
};

struct lang_remarks {
    void (*take)(void *context, const struct lang_remark *remark); /* null if none are wanted */
    void *context;
};

struct lang_build {
    enum tier tier;
    const kiln_declarations *expected; /* what it must declare; null if anything will do */
    const char *kernel;                /* null for all; TIER_TCC takes one */
    const void *values;                /* the parameters' bytes; null to bake nothing */
    block_shape shape;                 /* 0 ahead of time, where the grid says */
    const char *symbol;                /* that the text round an ahead-of-time build defines */
    struct lang_remarks remarks;
    struct job *reading; /* from lang_declare(), which the call takes over; or null */
};

/* Zeroed, it is empty. */
struct lang_output {
    struct text text;           /* see lang/emit/emit.h */
    struct string_list imports; /* of libtcc's text */
    struct string_list kernels;
    bool has_lanes;         /* the text needs <kiln/detail/lanes.h> */
    bool has_leavers;       /* it needs <kiln/detail/gpu_leavers.h> */
    struct outcome foreign; /* why the text is the source as it was written, if it is */
};

/* The caller frees the output, also on failure. */
kiln_status lang_emit(const struct lang_source *source, const struct lang_build *build,
                      struct lang_output *out);
void lang_output_free(struct lang_output *output);

#endif
