/* The C library as kernels see it. Some functions are the platform's, and some are written in the
 * kernel language, so that they run on a GPU too. */
#ifndef KILN_LANG_TREE_LIBRARY_H
#define KILN_LANG_TREE_LIBRARY_H

#include "lang/tree/type.h"

/* A function that emitted code calls by its name. */
struct import {
    const char *name;
    bool is_pure;
    bool gives_order;  /* only the sign of its result counts, and compilers differ in the rest */
    bool needs_stdlib; /* <stdlib.h> declares it */
};

enum library_kind {
    LIBRARY_NONE,
    LIBRARY_IMPORT,
    LIBRARY_SOURCE,
    LIBRARY_FOREIGN /* the platform has the name, and Kiln does not */
};

struct library_entry {
    enum library_kind kind;
    struct import import;
    const char *signature; /* see library_type() */
    bool is_float;
    bool is_own; /* only libtcc imports it; the others compile kiln_NAME_, a LIBRARY_SOURCE */
    const char *source; /* starts with its declaration, which uses no macro */
};

struct library_entry library_lookup(const struct name *name);

/* An import's. */
const struct type *library_type(struct job *job, const struct library_entry *entry);

#endif
