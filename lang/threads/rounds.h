/* Finds the loops that are worth unrolling while a kernel is unfolded: the short ones that index a
 * small local array, whose elements then become variables, and those that #pragma unroll names. */
#ifndef KILN_LANG_THREADS_ROUNDS_H
#define KILN_LANG_THREADS_ROUNDS_H

#include "lang/flow/path.h"

#define MOST_ROUNDS 64

struct rounds {
    struct variable *counter; /* the source's */
    size_t count;
    struct expr *values[MOST_ROUNDS + 1]; /* in each round, and after the last */
};

/* `loop` is the source's, `test` the copy of its condition, and `previous` the last statement that
 * has been copied, or null. It adds to *spent, the kernel's statements in such loops. */
bool rounds_find(struct job *job, const struct stmt *loop, struct expr *test,
                 const struct stmt *previous, size_t *spent, struct rounds *out);

/* Readies the body's variables for another copy. */
void rounds_start_anew(const struct stmt *loop);

#endif
