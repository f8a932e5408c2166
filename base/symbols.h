/* Functions of a library that was opened with dlopen(). */
#ifndef KILN_BASE_SYMBOLS_H
#define KILN_BASE_SYMBOLS_H

#include <kiln.h>

/* For a list of X(result, name, symbol's suffix, parameters): the members of a table of function
 * pointers, and the names by which they are found. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are types and declarators */
#define SYMBOL_MEMBER(result, name, suffix, parameters) result(*name) parameters;
#define SYMBOL_NAME(result, name, suffix, parameters) #name #suffix,

/* Fills `table`, which has one function pointer for each of the null-terminated `names`. A missing
 * one is KILN_ERR_UNAVAILABLE. */
kiln_status symbols_find(void *library, const char *const *names, void *table);

#endif
