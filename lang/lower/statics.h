/* The static variables that lang/parse/statics.c has left to each build can only be read: a write
 * would be lost as another tier took over. A failure is put in front of each store that can reach
 * one:
 *
 *     name++;                  fail("..."), name++;
 *     p[i] = 0;                *({ q = p + i; if (q is within table) fail("..."); q; }) = 0;
 *
 * The second is only for a pointer that may have been made from such a variable's address. */
#ifndef KILN_LANG_LOWER_STATICS_H
#define KILN_LANG_LOWER_STATICS_H

#include "lang/tree/expr.h"

/* Rewrites all the parsed functions that kernels reach, and sets their `may_fail`. `statics` holds
 * the variables that they reach, and gains the texts of the failures. */
void statics_guard(struct job *job, struct program *program, const variable_list *functions,
                   variable_list *statics);

#endif
