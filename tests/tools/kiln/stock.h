/* A disk cache to inspect, in the folder "cache". */
#ifndef KILN_TESTS_TOOLS_KILN_STOCK_H
#define KILN_TESTS_TOOLS_KILN_STOCK_H

#include "tests/tools/kiln/command.h"

/* Names the cache, and writes k.c: kernels `blur` and `edge`, which put the parameter `radius`
 * times filter.h's WEIGHT, and its negative, into `x`. */
void stock_prepare(void);

/* Builds one of them, and returns its key. */
const char *stock_build(const char *kernel, int radius);

/* The file of that key's entry under `folder`, or "". */
const char *stock_path(const char *folder, const char *key);

void stock_flip_bit(const char *path, long offset);
void stock_set_age(const char *key, int hours);

/* One member of each object in the report's array `list`, with blanks between. */
const char *stock_column(struct test_run run, const char *list, const char *member);

/* Every name, size, time and checksum under `folder`. */
const char *stock_fingerprint(const char *folder);

#endif
