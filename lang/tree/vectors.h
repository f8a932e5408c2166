/* CUDA's vector types, such as float4, and their make_ functions. Both languages have them. */
#ifndef KILN_LANG_TREE_VECTORS_H
#define KILN_LANG_TREE_VECTORS_H

#include "lang/job.h"

/* The declaration of one, in C; or null. */
const char *vectors_find(struct job *job, const struct name *name);

#endif
