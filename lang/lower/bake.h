/* Baking arguments of a CUDA kernel, before it is normalised. */
#ifndef KILN_LANG_LOWER_BAKE_H
#define KILN_LANG_LOWER_BAKE_H

#include "lang/tree/expr.h"

/* Each that `baked` names becomes a local, which starts as its bytes among `values`. */
void bake_arguments(struct job *job, struct program *program, const struct kernel *kernel,
                    const kiln_field_list *baked, const unsigned char *values);

#endif
