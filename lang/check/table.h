/* Writing a build's description of itself: see struct check_table. */
#ifndef KILN_LANG_CHECK_TABLE_H
#define KILN_LANG_CHECK_TABLE_H

#include "lang/check/abi.h"
#include "lang/tree/tree.h"

struct table {
    struct job *job;
    LIST_OF(struct check_variable) variables;
    LIST_OF(struct check_line) lines;
    struct text *texts;
    LIST_OF(struct need) needs;
};

void table_start(struct table *table, struct job *job);

/* These two return a number. `name` may be null; an argument's type is an array of its elements. */
int table_line(struct table *table, struct place place);
int table_variable(struct table *table, enum check_kind kind, const struct name *name,
                   const struct type *type, struct place place);

/* What the hook `copy` needs of a struct: all of it but padding, unions and bit-fields. */
int table_needed_bytes(struct table *table, const struct type *type);

/* Makes it the data of a static variable. */
void table_finish(struct table *table, struct check_table head, struct variable *variable);

#endif
