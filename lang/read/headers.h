/* The standard headers, as Kiln has them: no file on the machine is read for these. */
#ifndef KILN_LANG_READ_HEADERS_H
#define KILN_LANG_READ_HEADERS_H

#include <stdbool.h>

/* The macros and types that come before every source. */
const char *headers_prelude(void);

/* What including `name` adds to those; null if it is none of Kiln's. */
const char *headers_find(const char *name);

/* Whether no file of the user's can stand in for it. `name` is as in struct inclusion. */
bool headers_is_fixed(const char *name, bool is_cuda);

/* What follows the prelude in CUDA. */
const char *headers_cuda_prelude(void);

/* Whether it is of NVIDIA's toolkit, which is never read. */
bool headers_is_cudas(const char *name);

/* In CUDA, what a header that is not found adds; mostly nothing. */
const char *headers_for_cuda(const char *name);

/* For an outline: the types from another system header that a kernel's arguments may have. */
const char *headers_sketch(const char *name);

#endif
