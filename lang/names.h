/* Kernels' names. CUDA's may have qualifiers, a template's arguments and parameters' types. */
#ifndef KILN_LANG_NAMES_H
#define KILN_LANG_NAMES_H

#include "base/text.h"

/* With a space after each comma and between words, and no other: "reduce<unsigned int, 256>". */
void name_tidy(const char *name, struct text *out);

/* What stands for it in C's names. That of a plain one is itself. */
void name_mangle(const char *name, struct text *out);

#endif
