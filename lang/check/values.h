/* Rewriting expressions that have no effects, and stores. Each function adds the hooks that must
 * come first, and returns what is left. */
#ifndef KILN_LANG_CHECK_VALUES_H
#define KILN_LANG_CHECK_VALUES_H

#include "lang/check/checking.h"

/* A number or a pointer, with what goes with it. */
struct value {
    struct expr *expr;
    struct expr *object; /* of a pointer */
    struct expr *doubt;  /* or null */
};

/* Whether a pointer of this type travels with an object. */
bool has_object(const struct checking *c, const struct type *type);

/* The first uses the value. The second only moves it, and so leaves its doubt to the caller. */
struct value check_value(struct checking *c, struct expr *expr);
struct value check_move(struct checking *c, struct expr *expr);
/* check_move() for what may go to a shuffle, so that a part of a local has a doubt too. */
struct value check_passing(struct checking *c, struct expr *expr);

/* check_value() for a reference of C++, which unlike a pointer cannot be to an array's end. */
struct value check_reference(struct checking *c, struct expr *expr);

struct pointer check_pointer(struct checking *c, struct expr *expr);

void add_use_of(struct checking *c, struct expr *doubt, const struct expr *where);
struct expr *add_resolving(struct checking *c, struct expr *pointer);

/* Where a struct lies, that is to be read or written whole. */
struct pointer check_struct(struct checking *c, struct expr *object, bool writes);
void add_copying(struct checking *c, struct pointer to, struct pointer from,
                 const struct type *type, struct expr *line);

void check_store(struct checking *c, struct expr *target, struct value value);

/* The hook `touch`, after a test of the alignment. Returns the address to use. */
struct expr *add_touch(struct checking *c, struct pointer pointer, struct expr *bytes,
                       int alignment, int how, struct expr *line);

#endif
