/* Builds kernel text with the front end and libtcc, and runs it without a device. */
#ifndef KILN_TESTS_LANG_SNIPPET_H
#define KILN_TESTS_LANG_SNIPPET_H

#include "base/common.h"
#include "base/text.h"
#include "rtc/compilers/tcc/compiler.h"
#include "tests/support/test.h"

/* These results live until the test ends. */

/* Takes `source`, as the file "user.c", through the front end, and builds its first kernel. If it
 * has none, the image is null. */
kiln_status snippet_compile(const char *source, struct image **out);

/* `top`, and on the next line a kernel `run` with this body, which may write to `out`. */
const char *snippet_kernel(const char *top, const char *body);

/* `count` times `piece`, a format that may use %1$d, the index, and %2$d, the next one. */
const char *snippet_repeat(const char *piece, int count);

/* The status of a build of `source`. */
kiln_status snippet_build(const char *source);

/* Runs one block. */
void snippet_launch(const struct image *image, void *out);

/* Builds and launches a kernel, whose `out` is a `long *`, and returns out[0]. */
int64_t snippet_run(const char *top, const char *body);

/* The same on a device, where libtcc, gcc and clang must each give `expected`. */
void snippet_expect(const char *top, const char *body, int64_t expected);

/* The bits of an expression, as a double. */
int64_t snippet_bits(const char *expression);
int64_t bits_of(double value);

#endif
