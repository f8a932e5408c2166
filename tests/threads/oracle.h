/* Compares Kiln's results with those of the same text, compiled by cc and run as fibers. */
#ifndef KILN_TESTS_THREADS_ORACLE_H
#define KILN_TESTS_THREADS_ORACLE_H

#include <stdint.h>

/* A kernel takes `in`, of IN_WORDS words; `own`, of OWN_WORDS for each thread of the grid; `items`,
 * of n words; and n. All words have 32 bits. */
enum { IN_WORDS = 256, OWN_WORDS = 64 };

struct launch {
    const char *name;
    int blocks, threads, n;
    const char *text; /* to show if it fails */
};

struct batch {
    const char *source;
    const struct launch *launches;
    int count;
};

/* Runs it on libtcc and on `tier`. */
void compare_with_fibers(const struct batch *batch, int tier, uint64_t seed);

#endif
