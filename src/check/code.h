/* What the checker knows of a checked build. It is kept with the routine, and is the worker's own.
 */
#ifndef KILN_CHECK_CODE_H
#define KILN_CHECK_CODE_H

#include "src/backend.h"
#include "src/check/extent.h"

struct shared_variable {
    struct extent extent;
    char *name;
};

struct line {
    struct line *next;
    uint32_t site;
    char *text;
};

struct code {
    struct routine_extra extra;
    kiln_entry_ *entry;
    const struct module *module;
    const struct checked_build *build;
    struct extent statics; /* its code and constants, which end where its shared variables start */
    struct shared_variable *shared;
    size_t shared_count;
    bool loads_to_store; /* it has bit-fields, and tells of the load before a store to one */
    bool was_remarked;   /* the log has said which checks it escapes */
    struct line *lines;  /* those that were looked up */
};

/* The code behind one of the routine's entry points. Null if memory ran out. */
struct code *code_obtain(struct routine *routine, kiln_entry_ *entry);

/* lines.c: "file.c:12: the text of that line", or why that is not known. */
const char *code_line(struct code *code, uint32_t site);

#endif
