/* The function by which the library starts a kernel, for gcc, clang and NVRTC. */
#ifndef KILN_LANG_EMIT_ENTRY_H
#define KILN_LANG_EMIT_ENTRY_H

#include "lang/emit/emit.h"

/* Whether it may come by a pointer that the launch has not seen, which may overlap any argument. */
bool kernel_has_other_pointers(const struct emission *emission, const struct kernel *kernel);

/* Whether the kernel is built twice: once for arguments that are known not to overlap, which lets
 * compilers reorder their accesses, and once, as kiln_aliased_kiln_body_NAME, for the rest. */
bool kernel_has_two_bodies(const struct emission *emission, const struct kernel *kernel);

/* Whether CUDA's __restrict__ on an argument goes to NVRTC. */
bool is_promised(const struct emission *emission, const struct kernel *kernel, size_t argument);

/* `types` are the arguments' own, or for a pointer its element's, as typedefs can name them. */
void emit_entry(const struct emission *emission, struct text *out, const struct kernel *kernel,
                const char *const *types, bool has_two_bodies);

#endif
