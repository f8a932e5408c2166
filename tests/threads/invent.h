/* Invents kernels whose threads part, meet and reach memory in every way, and that have no race and
 * no undefined behaviour. */
#ifndef KILN_TESTS_THREADS_INVENT_H
#define KILN_TESTS_THREADS_INVENT_H

#include "base/text.h"
#include "tests/threads/oracle.h"

#include <stdint.h>

/* An invented kernel's n is ROWS times a number. */
enum { ROWS = 6 };

extern const char invented_prelude[];

/* One for a GPU has no array of variable length, and none of its threads returns early. */
void invent_kernel(uint64_t seed, const char *name, bool is_for_gpu, struct text *out);

#endif
