/* The installed copy, whose folders KILN_TEST_PREFIX and KILN_TEST_LIBDIR name. These tests read
 * nothing from the source or the build. */
#ifndef KILN_TESTS_INSTALL_INSTALLED_H
#define KILN_TESTS_INSTALL_INSTALLED_H

#include "tests/support/test.h"

/* Runs a bash script as a user of that copy would: with its commands on the PATH, its kiln.pc on
 * pkg-config's, $prefix and $libdir set, and its examples copied into the current folder. It
 * must succeed. */
struct test_run as_user(const char *script);

#define AXPY_RESULT "10.5 21 31.5 42\n"

/* Adds a test that needs a program, or skips it. */
void add_test_needing(const char *program, TCase *group, const TTest *test);

#endif
