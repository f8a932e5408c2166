/* One run of the front end: its memory, its names and its way out.
 *
 * All that a job allocates is freed when it ends. So any function may end it at once, by longjmp,
 * and no caller has to look at a result. */
#ifndef KILN_LANG_JOB_H
#define KILN_LANG_JOB_H

#include "base/error.h"
#include "lang/chunks.h"
#include "lang/read/files.h"

#include <setjmp.h>

#define JOB_MAX_BYTES (1024 * MIB)

/* A position in a file. A null `origin` is nowhere. */
struct place {
    const struct origin *origin;
    uint32_t offset, line;
};

/* One reading of a file, or one expansion of a macro that a file defines. */
struct origin {
    const struct source_file *file;
    const char *path;         /* the file's, unless a #line has given another */
    const struct name *macro; /* null unless it is an expansion */
    struct place from;        /* the #include, or the macro's use */
    bool is_kilns;            /* the file is none of the user's */
};

/* Each spelling has one, which holds all that the identifier means at the moment. */
struct name {
    struct name *next; /* in its bucket */
    uint32_t hash, length;
    int keyword;                     /* an enum keyword, or 0 */
    bool was_sought;                 /* in the library */
    bool was_reported;               /* as undeclared */
    bool is_cleared;                 /* the emitted text has an #undef for it */
    unsigned habits;                 /* see lang/parse/outline.c */
    const struct variable *claimant; /* the last kernel that has a local of this name */
    struct macro *macro;
    struct variable *external; /* the function or variable of the whole file */
    struct binding *ordinary, *tag;
    struct label *label;
    char text[];
};

/* A growing array. Zeroed, it is empty. */
#define LIST_OF(type)                                                                              \
    struct {                                                                                       \
        type *items; /* NOLINT(*-parentheses) */                                                   \
        size_t count, capacity;                                                                    \
    }
#define LIST_ADD(job, list, ...)                                                                   \
    do {                                                                                           \
        if ((list)->count == (list)->capacity)                                                     \
            (list)->items = job_grow(job, (list)->items, &(list)->capacity,                        \
                                     sizeof *(list)->items); /* NOLINT(*-sizeof-expression) */     \
        (list)->items[(list)->count] = __VA_ARGS__;                                                \
        (list)->count++;                                                                           \
    } while (0)

struct job {
    struct chunks memory;
    void *spare[64]; /* blocks that lists have outgrown, by the logarithm of their size */
    struct job_text *texts;
    struct name **buckets;
    size_t bucket_count, name_count;
    jmp_buf exit;
    kiln_status status;
    struct stack *stack;
    struct program *program; /* once it has been parsed */
    const char *path;        /* the source's */

    /* See diagnostic.h. */
    struct text *errors;
    LIST_OF(struct place) error_places;
    bool reads_outline;
    bool is_checked; /* the build is for check=on */
    bool is_cuda;    /* then nothing is foreign: what Kiln cannot read is an error */

    /* Set, if they are not null: when the source is found to be foreign, when it uses KILN_ON_TCC
     * or one of its like, and when that is any but KILN_ON_GPU. */
    bool *was_foreign, *tested_tier, *tested_cpu_tier;
};

/* Calls `run` with a new job, in the C locale and the default floating-point mode, on a stack that
 * is deep enough for the limits of nesting. */
kiln_status job_perform(const char *path, void (*run)(struct job *job, void *context),
                        void *context);

/* The same in steps. A job whose run has succeeded may be run again, on any thread. */
kiln_status job_create(const char *path, struct job **out);
kiln_status job_continue(struct job *job, void (*run)(struct job *job, void *context),
                         void *context);
void job_destroy(struct job *job);

/* Ends the job with the error that has been described: job_end(job, FAIL(...)). */
_Noreturn void job_end(struct job *job, kiln_status status);
void job_try(struct job *job, kiln_status status);

/* Zeroed. */
__attribute__((returns_nonnull)) void *job_allocate(struct job *job, size_t bytes);
#define NEW(job, type, ...)                                                                        \
    ((type *)memcpy(job_allocate(job, sizeof(type)), &(type){__VA_ARGS__}, sizeof(type)))

/* For lists. The first raises the capacity; the second lets another list have the items. */
__attribute__((returns_nonnull)) void *job_grow(struct job *job, void *items, size_t *capacity,
                                                size_t size);
void job_recycle(struct job *job, void *items, size_t bytes);

/* Empty. If memory runs out while it grows, the job fails. */
struct text *job_text(struct job *job);
__attribute__((format(printf, 2, 3))) char *job_format(struct job *job, const char *format, ...);

struct name *job_name(struct job *job, const char *text, size_t length);

static inline struct name *name_of(struct job *job, const char *text)
{
    return job_name(job, text, strlen(text));
}

/* Where the user wrote it: for a place inside a macro, the outermost use. */
static inline struct place place_in_file(struct place place)
{
    while (place.origin && place.origin->macro)
        place = place.origin->from;
    return place;
}

#endif
