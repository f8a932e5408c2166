/* Every way that a kernel runs. */
#ifndef KILN_TESTS_THREADS_TIERS_H
#define KILN_TESTS_THREADS_TIERS_H

#include "tests/support/rig.h"

/* From FIRST_NATIVE on they are gcc and clang, each for vectors of every width. */
enum { ON_TCC, AHEAD_OF_TIME, ON_CHECKER, FIRST_NATIVE, TIER_COUNT = FIRST_NATIVE + 8 };
enum { ON_GPU = TIER_COUNT };

struct trial {
    struct rig rig;
    kiln_program *program;
    const char *name; /* of the tier */
};

/* The ending of `name` gives the language. */
struct trial trial_open(int tier, const char *name, const char *source);
void trial_close(struct trial *trial);

/* Zeroed memory that ends at a page which cannot be touched, and that the trial's kernels may use.
 */
void *trial_buffer(const struct trial *trial, size_t bytes);

#endif
