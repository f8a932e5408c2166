/* The fuzz targets. Each gives one input to a parser, and aborts if a promise of its is broken.
 * They write in the working folder, and neither run nor load code from their input. */
#ifndef KILN_TESTS_FUZZ_TARGET_H
#define KILN_TESTS_FUZZ_TARGET_H

#include "base/common.h"
#include "base/text.h"

#include <assert.h>

/* `input` has a null after its last byte, and may be changed. */
typedef void fuzz_function(struct text *input);
fuzz_function fuzz_cuda, fuzz_entry, fuzz_includes, fuzz_npy, fuzz_options, fuzz_source;

/* tests/fuzz/seeds has a folder of each name. The last has none. */
extern const struct fuzz_target {
    const char *name;
    fuzz_function *run;
} fuzz_targets[];

void fuzz_run(const struct fuzz_target *target, const void *bytes, size_t length);

/* A file in memory with these bytes, which stays open until the next call; and a path to one. */
int fuzz_file(const void *bytes, size_t length);
const char *fuzz_path(int descriptor);

#endif
