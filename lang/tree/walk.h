/* Going through a tree, and making a changed copy of it. */
#ifndef KILN_LANG_TREE_WALK_H
#define KILN_LANG_TREE_WALK_H

#include "lang/tree/expr.h"

typedef void expr_visitor(void *context, const struct expr *expr);
typedef struct expr *expr_rewriter(void *context, struct expr *expr);

/* Call `visit` for each expression within another, which may be null, or within a list of
 * statements. A call's visit comes before that of its function. */
void expr_visit(const struct expr *expr, expr_visitor *visit, void *context);
void stmt_visit(const struct stmt *first, expr_visitor *visit, void *context);

/* Calls `visit` for each statement of a list, before those that it holds. */
void stmt_walk(struct stmt *first, void (*visit)(void *context, struct stmt *stmt), void *context);

/* A normalised expression with each operand rewritten, and constants folded anew. It is `expr`
 * itself if no operand has changed. */
struct expr *expr_map(struct job *job, struct expr *expr, expr_rewriter *rewrite, void *context);

/* Replaces each whole expression in a list of statements, and in those that they hold. */
void stmt_rewrite(struct stmt *first, expr_rewriter *rewrite, void *context);

/* Replaces each variable that has a `stand_in`. The context is the job. */
struct expr *expr_substitute(void *context, struct expr *expr);

/* Whether they are the same arithmetic and loads, of the same variables and constants. Both may be
 * null. */
bool exprs_are_alike(const struct expr *a, const struct expr *b);

/* The call or the builtin that a normalised statement makes for its effect, or null. */
struct expr *stmt_action(const struct stmt *stmt);

/* Whether an atomic, or a function of the C library's, may write where that argument points. */
bool call_writes_through(const struct expr *call, size_t argument);

static inline bool expr_is_builtin(const struct expr *expr, enum builtin builtin)
{
    return expr && expr->kind == EXPR_BUILTIN && expr->op == (int)builtin;
}

#endif
