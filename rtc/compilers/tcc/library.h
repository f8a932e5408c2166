/* The C library as kernels see it under libtcc, which needs no file on the machine. */
#ifndef KILN_RTC_COMPILERS_TCC_LIBRARY_H
#define KILN_RTC_COMPILERS_TCC_LIBRARY_H

#include <kiln.h>

struct tcc_function {
    const char *name;
    const char *result, *parameters; /* null where the unit or libtcc declares it */
    void (*address)(void);
};

/* A set of the library's functions. Zeroed, it is empty. */
#define TCC_FUNCTION_CAPACITY 255
struct tcc_imports {
    uint8_t count, members[TCC_FUNCTION_CAPACITY];
};

extern const struct tcc_function tcc_functions[];

/* Adds the function of this name; false if there is none. */
bool tcc_imports_add(struct tcc_imports *imports, const char *name);

/* Adds the functions that libtcc's code calls without the source naming them. */
void tcc_imports_add_implicit(struct tcc_imports *imports);

/* The types and macros that come before every unit. */
const char *tcc_library_prelude(void);

/* What a system header adds to the prelude; null if there is no such header. */
const char *tcc_library_header(const char *name);

#endif
