/* A device on which to try the calls of <kiln/algorithms.h>. */
#ifndef KILN_TESTS_KERNELS_CALLS_SITE_H
#define KILN_TESTS_KERNELS_CALLS_SITE_H

#include "tests/kernels/rig.h"

#include <kiln/algorithms.h>

/* CHECKED runs the code that a GPU does, and finds its races. KILN_TEST_DEVICE=cuda puts a GPU in
 * the place of that and NATIVE, beside the results of a CPU. */
enum way { TCC, CHECKED, NATIVE, BUILT_IN, WAYS };

struct site {
    kiln_device *device;
    kiln_stream *stream;
    enum way way;
    void *buffers[256];
    size_t buffer_count;
};

struct site *site_open(enum way way);
void site_close(struct site *site);

/* Whether inputs of many thousands of elements take long. */
bool site_is_slow(const struct site *site);

/* These last until the site is closed. Each ends with its allocation, and starts `skip` elements
 * into it. An output holds rubbish. */
kiln_span site_input(struct site *site, struct array array, int skip);
kiln_span site_output(struct site *site, enum type type, int64_t count);

/* For a result in the host's memory. */
kiln_span span_of(struct array array);

struct array site_read(struct site *site, kiln_span span, enum type type);
void site_expect(struct site *site, kiln_span span, struct array expected); /* bit for bit */

#endif
