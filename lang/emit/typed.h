/* What the files of the typed emitter share. It keeps the user's types, names and lines, for the
 * compiler's sake and for debuggers, and writes the dialect's own operations as their macros. */
#ifndef KILN_LANG_EMIT_TYPED_H
#define KILN_LANG_EMIT_TYPED_H

#include "lang/emit/emit.h"

struct typed {
    const struct emission *emission;
    struct job *job;
    struct text *out;
    struct text *undefs; /* for the user's names, which may be macros of a header or of a flag */
    LIST_OF(struct record *) records; /* that have been named */
    bool is_aliased; /* it is writing the copy of the functions for arguments that overlap */

    /* What the compiler takes the present line for. */
    const char *path;
    uint32_t line;
    int indent;
};

static inline void put(struct typed *t, const char *text)
{
    text_add(t->out, text);
}

/* ---- typed.c ---- */

/* Starts a statement on the line that the user wrote it on. */
void go_to(struct typed *t, struct place place);
void put_unroll(struct typed *t, const struct stmt *loop);

/* ---- vector.c ---- */

void put_lanes(struct typed *t, const struct stmt *lanes);

/* ---- typed_names.c ---- */

const char *spell_variable(struct typed *t, struct variable *variable);
const char *spell_member(struct typed *t, const struct member *member);

/* `inner`, which may be "", declared with that type. Nothing is const, a pointer to an array of
 * variable length points to its elements, and all pointers to functions have one type. */
const char *spell_declaration(struct typed *t, const struct type *type, const char *inner);

/* An attribute with a space before it, or "". */
const char *spell_alignment(struct typed *t, const struct type *type, int asked);

/* Defines the records that have been named, and those that they name. */
void put_records(struct typed *t);

/* ---- typed_expr.c ---- */

/* The first has no brackets round it. */
void put_expr(struct typed *t, const struct expr *expr);
void put_operand(struct typed *t, const struct expr *expr);
void put_function_name(struct typed *t, struct variable *function);

/* Whether a static variable is a union of its bytes and its `value`. */
bool is_wrapped(const struct variable *variable);

#endif
