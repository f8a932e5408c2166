/* Kernels with a mistake that their argument `bug` turns on. Without it, each is its own clean
 * twin.
 *
 * The other arguments are COUNT integers each: `x` (KILN_IN, allocation 1) and `y` (KILN_INOUT, 2)
 * count from 0, and nothing has written `z` (KILN_OUT, 3). There are 4 blocks. */
#ifndef KILN_TESTS_CHECK_PLANTED_H
#define KILN_TESTS_CHECK_PLANTED_H

#include "tests/check/site.h"

struct planted {
    const char *finding; /* how the report starts */
    const char *body;    /* the report must quote each line that ends in //! */
    const char *preamble;
};

/* libtcc builds all, and gcc and clang some: this is the option for the next build, or null. */
const char *planted_compiler(int index, int round);

void planted_run(const struct planted *table, int index);

/* The latest report starts so, and quotes the marked lines from `start` to `end` of a file. */
void planted_expect(const char *finding, const char *file, const char *source, const char *start,
                    const char *end);

#endif
