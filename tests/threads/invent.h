/* Invents kernels whose threads part, meet and reach memory in every way, and that have no race and
 * no undefined behaviour. */
#ifndef KILN_TESTS_THREADS_INVENT_H
#define KILN_TESTS_THREADS_INVENT_H

#include "base/text.h"

#include <stdint.h>

/* A kernel takes `in`, of IN_WORDS words; `own`, of OWN_WORDS for each thread of the grid; `items`,
 * of n words, where n is ROWS times a number; and n. All words have 32 bits. */
enum { IN_WORDS = 256, OWN_WORDS = 24, ROWS = 6 };

extern const char invented_prelude[];

void invent_kernel(uint64_t seed, const char *name, struct text *out);

#endif
