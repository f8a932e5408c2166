/* Kiln's maths functions as this program's compiler builds them from kernels-src/maths/, with no
 * part of Kiln between. The accuracy tests hold these to the oracle, and kernels must match them.
 */
#ifndef KILN_TESTS_MATHS_COPIES_H
#define KILN_TESTS_MATHS_COPIES_H

#include "tests/maths/oracle.h"

#include <kiln.h>

/* `function` is one of `functions`. */
double copies_call(const struct function *function, bool is_float, struct arguments at);

/* Runs a kernel of tests/conformance/kernels/functions.c, and fails the test unless each result has
 * the bits of its copy's. NaNs may differ in sign and payload. */
void copies_compare(kiln_device *device, kiln_program *program, bool is_float);

#endif
