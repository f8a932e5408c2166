/* What this machine has for the GPU's tests. Each returns null, or why the tests are skipped. */
#ifndef KILN_TESTS_CUDA_PROBE_H
#define KILN_TESTS_CUDA_PROBE_H

#include "tests/support/test.h"

const char *gpu_absence(void);
const char *nvrtc_absence(void);

/* In a TEST_GROUP: adds `count` runs of a test, or skips it if `absence` is not null. */
#define ADD_UNLESS(absence, test, count)                                                           \
    ((absence) ? test_skip(#test, absence) : tcase_add_loop_test(group, test, 0, count))

#endif
