/* What a source declares, in the public structs, and apart from any job. */
#ifndef KILN_LANG_DECLARATIONS_H
#define KILN_LANG_DECLARATIONS_H

#include "lang/chunks.h"
#include "lang/limits.h"

#include <kiln.h>

struct job;
struct program;

/* Zeroed, it is empty. */
struct declarations {
    kiln_declarations all;
    struct chunks memory; /* that holds them */

    /* What each of `all.variables` starts as. Past its `count` it is zero. */
    const struct initial_bytes {
        const void *bytes;
        size_t count;
    } * initial;

    /* A native compiler gets the source as it was written, so its blocks have one thread. So that a
     * change of tier cannot be seen, they then have one on every tier of a CPU. */
    bool has_one_thread;
};

void declarations_export(struct job *job, const struct program *program, bool exports_variables,
                         struct declarations *out);
void declarations_free(struct declarations *declarations);

/* Ends the job unless the program's parameters and `kernel`, or all kernels if that is null, are
 * those that were `expected`. */
void declarations_match(struct job *job, const struct program *program,
                        const kiln_declarations *expected, const char *kernel);

/* Null if there is none, or if `name` is null. */
const kiln_field *field_named(const kiln_field_list *list, const char *name);

/* An unknown name is KILN_ERR_NOT_FOUND, with the valid ones. `file` is for that message. */
kiln_status declarations_find_kernel(const kiln_declarations *declarations, const char *name,
                                     const char *file, const kiln_signature **out);

#endif
