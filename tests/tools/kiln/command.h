/* Running the built `kiln`, and the files that it reads. */
#ifndef KILN_TESTS_TOOLS_KILN_COMMAND_H
#define KILN_TESTS_TOOLS_KILN_COMMAND_H

#include "base/common.h"
#include "tests/support/test.h"

#include <jansson.h>

#define KILN(...) RUN(test_build_path("kiln"), __VA_ARGS__)

/* For pipes, redirections and limits; the script calls the command as "$0". */
#define SHELL(script) RUN("sh", "-c", (script), test_build_path("kiln"))

/* Fail the test unless the command ends with that status. The first yields its standard output;
 * the others also need `part` in its standard error. */
#define OUTPUT(run) command_output(run, __FILE__, __LINE__)
#define REFUSED(run, part) command_expect(run, 1, part, __FILE__, __LINE__)
#define MISUSED(run, part) command_expect(run, 2, part, __FILE__, __LINE__)
const char *command_output(struct test_run run, const char *file, int line);
struct test_run command_expect(struct test_run run, int status, const char *part, const char *file,
                               int line);

/* Writes k.c, with the dialect's header in front of `body`. */
void write_kernel(const char *body);

/* Writes k.c with kernels `keep`, which leaves its buffer `x` alone, and `value`, which puts its
 * argument `v` and its parameter `p` into `x`; all are of the type that -DT= names. */
void write_generic_kernels(void);

/* Runs `keep` on x=VALUE, and prints x. */
struct test_run keep(const char *type, const char *value);

/* Writes a.npy, with `header` exactly as given. */
void write_npy(int version, const char *header, const void *data, size_t bytes);

/* The dictionary of an array in C order. */
const char *npy_header(const char *descr, const char *shape);

void assert_same_file(const char *actual, const char *expected);

/* The text must be one JSON value, and the value must fit json_unpack's `format`. */
void unpack_json(const char *text, const char *format, ...);

#endif
