/* Short ways to make the expressions and statements of the passes that follow the normaliser. */
#ifndef KILN_LANG_THREADS_BUILD_H
#define KILN_LANG_THREADS_BUILD_H

#include "lang/flow/path.h"
#include "lang/lower/lowering.h"

static inline struct expr *make_int(struct lowering *l, int value)
{
    return expr_integer(l->job, &type_int, (uint64_t)value);
}

static inline struct expr *make_long(struct lowering *l, int64_t value)
{
    return expr_integer(l->job, &type_long, (uint64_t)value);
}

static inline struct expr *as_long(struct lowering *l, struct expr *value)
{
    return expr_convert(l->job, value, &type_long);
}

static inline bool expr_is_integer(const struct expr *expr, int64_t value)
{
    return expr_is_constant(expr) && expr->type->kind != TYPE_REAL &&
           (int64_t)expr->integer == value;
}

/* Both sides have one type. Adding 0 and multiplying by 1 are left out. */
struct expr *make_op(struct lowering *l, struct expr *a, int op, struct expr *b);
struct expr *make_min(struct lowering *l, struct expr *a, struct expr *b);
struct expr *make_max(struct lowering *l, struct expr *a, struct expr *b);

/* The `kiln` of the function that is being rewritten, which must have one. */
struct expr *make_context(struct lowering *l);
struct expr *make_thread_id(struct lowering *l);

struct expr *make_variable(struct lowering *l, const struct type *type);

/* A variable that a block has one of. */
struct expr *make_block_variable(struct lowering *l, const struct type *type);

/* How many places an array needs to have one for each thread. */
int64_t thread_capacity(const struct lowering *l);
struct expr *make_thread_array(struct lowering *l, const struct type *element);

struct expr *make_pointer_to(struct lowering *l, struct expr *array);
struct expr *make_element(struct lowering *l, struct expr *array, struct expr *index);
struct label *make_label(struct lowering *l);

/* A new variable that holds the value as it is now. The second makes none for a constant. */
struct expr *add_copy(struct lowering *l, struct expr *value);
struct expr *add_snapshot(struct lowering *l, struct expr *value);

void add_goto(struct lowering *l, struct label *label);
void add_goto_if(struct lowering *l, struct expr *test, struct label *label);
void add_assignment_if(struct lowering *l, struct expr *test, struct expr *target,
                       struct expr *value);
void add_builtin(struct lowering *l, enum builtin builtin, struct expr *context,
                 struct expr *const *arguments, size_t count);

/* Reports the message as the launch's failure. */
void add_failure(struct lowering *l, struct expr *context, const char *message);

/* Adds a statement that has been in another list. */
void add_moved(struct lowering *l, struct stmt *stmt);

/* Closes the open list, and makes a statement the block of it. */
void replace_with_list(struct lowering *l, struct stmt *stmt, struct stmt_list *outer);

#endif
