#include "lang/threads/simplify.h"

#define MOST_STEPS 24

struct recomputing {
    struct lowering *l;
    const struct flow *flow;
    variable_list replaced;
};

/* How many operations the value takes, or more than MOST_STEPS if it cannot be repeated. */
static int count_steps(const struct recomputing *r, struct expr *expr)
{
    if (expr->kind == EXPR_VARIABLE && expr->variable->stand_in)
        expr = expr->variable->stand_in;
    if (expr_is_builtin(expr, BUILTIN_THREAD_ID) || flow_stride(r->flow, expr) == 0)
        return expr->has_effects ? MOST_STEPS + 1 : 0;
    const bool divides = expr->kind == EXPR_BINARY && (expr->op == '/' || expr->op == '%');
    const bool is_simple = expr->kind == EXPR_OFFSET || expr->kind == EXPR_CONVERT ||
                           expr->kind == EXPR_UNARY || expr->kind == EXPR_CHOICE ||
                           (expr->kind == EXPR_BINARY && !op_is_logical(expr->op));
    if (!is_simple || expr->type->kind == TYPE_REAL)
        return MOST_STEPS + 1;
    const int first = count_steps(r, expr->a);
    if (first > MOST_STEPS)
        return first;
    return 1 + 2 * divides + first + (expr->b ? count_steps(r, expr->b) : 0) +
           (expr->kind == EXPR_CHOICE ? count_steps(r, expr->c) : 0);
}

/* The same value for good: each uniform part of it is kept in a variable of its own. */
static struct expr *freeze(void *context, struct expr *expr)
{
    struct recomputing *r = context;
    const struct variable *variable = expr->kind == EXPR_VARIABLE ? expr->variable : NULL;
    struct path path = {0};
    if (variable && variable->stand_in)
        return freeze(r, variable->stand_in);
    if (expr->type->kind == TYPE_POINTER)
        path_of_pointer(expr, &path);
    if (expr_is_builtin(expr, BUILTIN_THREAD_ID) ||
        (variable && variable->storage == STORAGE_LOCAL) || (path.root && path.term_count == 0))
        return expr;
    if (flow_stride(r->flow, expr) == 0)
        return add_snapshot(r->l, expr);
    return expr_map(r->l->job, expr, freeze, r);
}

static void replace_definition(void *context, struct stmt *stmt)
{
    struct recomputing *r = context;
    struct lowering *l = r->l;
    const struct expr *assignment =
        stmt->kind == STMT_EXPR && stmt->facts && !stmt->facts->is_divergent ? stmt->a : NULL;
    if (!assignment || assignment->kind != EXPR_ASSIGN || assignment->a->kind != EXPR_VARIABLE)
        return;
    struct variable *variable = assignment->a->variable;
    const struct usage *usage = flow_usage(r->flow, variable);
    if (!usage || usage->stride == 0 || usage->writes > 1 || usage->escapes ||
        !type_is_scalar(variable->type) || count_steps(r, assignment->b) > MOST_STEPS)
        return;
    struct stmt_list list = {0}, *outer = open_list(l, &list);
    l->place = stmt->place;
    variable->stand_in = freeze(r, assignment->b);
    LIST_ADD(l->job, &r->replaced, variable);
    *stmt = (struct stmt){.kind = STMT_BLOCK, .next = stmt->next, .body = list.first};
    l->out = outer;
}

bool recompute_indices(struct lowering *l, const struct flow *flow)
{
    struct recomputing r = {.l = l, .flow = flow};
    if (!flow->is_blind)
        stmt_walk(flow->root, replace_definition, &r);
    if (r.replaced.count > 0)
        stmt_rewrite(flow->root, expr_substitute, l->job);
    return r.replaced.count > 0;
}
