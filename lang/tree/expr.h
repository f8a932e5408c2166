/* Making expressions from operands that already have the right types. Constants are folded here, by
 * the same meanings that a kernel has when it runs: see <kiln/detail/meanings.h>. */
#ifndef KILN_LANG_TREE_EXPR_H
#define KILN_LANG_TREE_EXPR_H

#include "lang/read/lexer.h"
#include "lang/tree/tree.h"

#define EXPR_MAX_HEIGHT 20000

/* An operator is its token's kind. */
enum {
    OP_SHIFT_LEFT = PAIR('<', '<'),
    OP_SHIFT_RIGHT = PAIR('>', '>'),
    OP_AT_MOST = PAIR('<', '='),
    OP_AT_LEAST = PAIR('>', '='),
    OP_EQUAL = PAIR('=', '='),
    OP_UNEQUAL = PAIR('!', '='),
    OP_AND = PAIR('&', '&'),
    OP_OR = PAIR('|', '|')
};

static inline bool op_compares(int op)
{
    return op == '<' || op == '>' || op == OP_AT_MOST || op == OP_AT_LEAST || op == OP_EQUAL ||
           op == OP_UNEQUAL;
}

static inline bool op_shifts(int op)
{
    return op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT;
}

static inline bool op_is_logical(int op)
{
    return op == OP_AND || op == OP_OR;
}

static inline bool expr_is_constant(const struct expr *expr)
{
    return expr->kind == EXPR_CONSTANT;
}

/* Whether it is a comparison, !, && or ||. */
static inline bool expr_is_truth(const struct expr *expr)
{
    return (expr->kind == EXPR_UNARY && expr->op == '!') ||
           (expr->kind == EXPR_BINARY && (op_compares(expr->op) || op_is_logical(expr->op)));
}

static inline bool expr_is_bit_field(const struct expr *expr)
{
    return expr->kind == EXPR_MEMBER && expr->member && expr->member->is_bit_field;
}

/* The function that a call names, or null for a call through a pointer. */
struct variable *expr_callee(const struct expr *call);

/* Its place is that of `a`, if that is not null. */
struct expr *expr_make(struct job *job, enum expr_kind kind, const struct type *type,
                       struct expr *a, struct expr *b);

struct expr *expr_integer(struct job *job, const struct type *type, uint64_t value);
struct expr *expr_real(struct job *job, const struct type *type, long double value);
struct expr *expr_variable(struct job *job, struct variable *variable);
struct expr *expr_member(struct job *job, struct expr *record, const struct member *member);
struct expr *expr_deref(struct job *job, struct expr *pointer);
struct expr *expr_address(struct job *job, struct expr *object, const struct type *pointer);
struct expr *expr_offset(struct job *job, struct expr *pointer, struct expr *count);
struct expr *expr_element(struct job *job, struct expr *array, int64_t index);
struct expr *expr_convert(struct job *job, struct expr *value, const struct type *type);
struct expr *expr_unary(struct job *job, int op, struct expr *a);
struct expr *expr_binary(struct job *job, int op, struct expr *a, struct expr *b);
struct expr *expr_choice(struct job *job, struct expr *test, struct expr *yes, struct expr *no);
struct expr *expr_assign(struct job *job, struct expr *target, struct expr *value);

/* If `first` is null, it is `second`. */
struct expr *expr_comma(struct job *job, struct expr *first, struct expr *second);

/* These two copy `arguments`. */
struct expr *expr_call(struct job *job, struct expr *function, struct expr *const *arguments,
                       size_t count);
struct expr *expr_builtin(struct job *job, enum builtin builtin, const struct type *type,
                          struct expr *context, struct expr *const *arguments, size_t count);

/* An integer that is 0 if the scalar is. */
struct expr *expr_test(struct job *job, struct expr *scalar);

/* A constant from the bytes of a number in memory, and the reverse. */
struct expr *expr_load(struct job *job, const struct type *type, const void *bytes);
void expr_store(const struct expr *constant, void *bytes);

struct variable *variable_make(struct job *job, struct program *program, enum storage storage,
                               const struct type *type);

/* A pointer to a new static string. */
struct expr *expr_text(struct job *job, struct program *program, const char *text);

/* Fails the launch with a message, whose string it adds to `statics`. `context` may be null. */
struct expr *expr_failure(struct job *job, struct program *program, variable_list *statics,
                          struct expr *context, const char *message);

#endif
