/* The text of Kiln's maths functions, which is that of kernels-src/maths/. */
#ifndef KILN_LANG_TREE_MATHS_H
#define KILN_LANG_TREE_MATHS_H

#include "lang/job.h"

/* Where the declaration of a function, type or constant starts, or null. Other text follows it. */
const char *maths_find(const struct name *name);

#endif
