/* The limits on what a source declares, which the host's side counts on too. */
#ifndef KILN_LANG_LIMITS_H
#define KILN_LANG_LIMITS_H

#include <stddef.h>

#define LAYOUT_MAX_ARGUMENTS 32
#define LAYOUT_MAX_ARGUMENT_BYTES 4096 /* what a GPU takes */
#define LAYOUT_MAX_PARAMETERS 64
#define LAYOUT_MAX_PARAMETER_BYTES (1 << 20)
#define LAYOUT_MAX_ALIGNMENT ((size_t)64)

#define BLOCK_MAX_THREADS 1024
#define BLOCK_USUAL_THREADS 256

#endif
