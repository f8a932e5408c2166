#include "lang/tree/walk.h"

#include <math.h>

void expr_visit(const struct expr *expr, expr_visitor *visit, void *context)
{
    if (!expr)
        return;
    visit(context, expr);
    expr_visit(expr->a, visit, context);
    expr_visit(expr->b, visit, context);
    if (expr->kind == EXPR_CHOICE)
        expr_visit(expr->c, visit, context);
    if (expr->kind == EXPR_BLOCK)
        stmt_visit(expr->body, visit, context);
    if (expr->kind == EXPR_CALL || expr->kind == EXPR_BUILTIN)
        for (size_t i = 0; i < expr->argument_count; i++)
            expr_visit(expr->arguments[i], visit, context);
}

void stmt_visit(const struct stmt *first, expr_visitor *visit, void *context)
{
    for (const struct stmt *stmt = first; stmt; stmt = stmt->next) {
        expr_visit(stmt->a, visit, context);
        expr_visit(stmt->b, visit, context);
        stmt_visit(stmt->body, visit, context);
        stmt_visit(stmt->other, visit, context);
    }
}

void stmt_walk(struct stmt *first, void (*visit)(void *context, struct stmt *stmt), void *context)
{
    for (struct stmt *stmt = first; stmt; stmt = stmt->next) {
        visit(context, stmt);
        stmt_walk(stmt->body, visit, context);
        stmt_walk(stmt->other, visit, context);
    }
}

static struct expr *map_arguments(struct job *job, struct expr *expr, struct expr *a,
                                  expr_rewriter *rewrite, void *context)
{
    struct expr **arguments = job_allocate(job, expr->argument_count * sizeof(struct expr *));
    bool is_same = a == expr->a;
    for (size_t i = 0; i < expr->argument_count; i++) {
        arguments[i] = rewrite(context, expr->arguments[i]);
        is_same &= arguments[i] == expr->arguments[i];
    }
    if (is_same)
        return expr;
    struct expr *copy = memcpy(job_allocate(job, sizeof *copy), expr, sizeof *copy);
    copy->a = a;
    copy->arguments = arguments;
    return copy;
}

static struct expr *remake(struct job *job, const struct expr *expr, struct expr *a, struct expr *b)
{
    /* clang-format off */
    switch (expr->kind) {
    case EXPR_MEMBER: return expr_member(job, a, expr->member);
    case EXPR_DEREF: return expr_deref(job, a);
    case EXPR_ADDRESS: return expr_address(job, a, expr->type);
    case EXPR_OFFSET: return expr_offset(job, a, b);
    case EXPR_CONVERT: return expr_convert(job, a, expr->type);
    case EXPR_UNARY: return expr_unary(job, expr->op, a);
    case EXPR_BINARY: return expr_binary(job, expr->op, a, b);
    default: return expr_assign(job, a, b);
    }
    /* clang-format on */
}

struct expr *expr_map(struct job *job, struct expr *expr, expr_rewriter *rewrite, void *context)
{
    struct expr *a = expr->a ? rewrite(context, expr->a) : NULL;
    if (expr->kind == EXPR_CALL || expr->kind == EXPR_BUILTIN)
        return map_arguments(job, expr, a, rewrite, context);
    struct expr *b = expr->b ? rewrite(context, expr->b) : NULL;
    struct expr *c = expr->kind == EXPR_CHOICE ? rewrite(context, expr->c) : NULL;
    if (!a || (a == expr->a && b == expr->b && (!c || c == expr->c)))
        return expr;
    struct expr *made = c ? expr_choice(job, a, b, c) : remake(job, expr, a, b);
    if (made->kind == expr->kind && expr->place.origin)
        made->place = expr->place;
    return made;
}

void stmt_rewrite(struct stmt *first, expr_rewriter *rewrite, void *context)
{
    for (struct stmt *stmt = first; stmt; stmt = stmt->next) {
        stmt->a = stmt->a ? rewrite(context, stmt->a) : NULL;
        stmt->b = stmt->b ? rewrite(context, stmt->b) : NULL;
        stmt_rewrite(stmt->body, rewrite, context);
        stmt_rewrite(stmt->other, rewrite, context);
    }
}

struct expr *expr_substitute(void *context, struct expr *expr)
{
    if (expr->kind == EXPR_VARIABLE && expr->variable->stand_in)
        return expr->variable->stand_in;
    return expr_map(context, expr, expr_substitute, context);
}

bool exprs_are_alike(const struct expr *a, const struct expr *b)
{
    if (!a || !b)
        return a == b;
    if (a->kind != b->kind || a->op != b->op || a->type->name != b->type->name || a->has_effects)
        return false;
    if (a->kind == EXPR_CONSTANT)
        return a->type->kind == TYPE_REAL
                   ? a->real == b->real && !signbit(a->real) == !signbit(b->real)
                   : a->integer == b->integer;
    if (a->kind == EXPR_VARIABLE)
        return a->variable == b->variable;
    if ((a->kind == EXPR_MEMBER && a->member != b->member) ||
        (a->kind == EXPR_OFFSET && !types_match(a->type, b->type)))
        return false;
    return a->kind <= EXPR_BINARY && exprs_are_alike(a->a, b->a) && exprs_are_alike(a->b, b->b);
}

struct expr *stmt_action(const struct stmt *stmt)
{
    if (stmt->kind != STMT_EXPR)
        return NULL;
    struct expr *value = stmt->a->kind == EXPR_ASSIGN ? stmt->a->b : stmt->a;
    return (value->kind == EXPR_CALL || value->kind == EXPR_BUILTIN) && value->has_effects ? value
                                                                                           : NULL;
}

bool call_writes_through(const struct expr *call, size_t argument)
{
    if (call->kind == EXPR_BUILTIN)
        return argument == 0 && builtins[call->op].form == FORM_ATOMIC;
    const struct variable *callee = expr_callee(call);
    if (!callee || !callee->import || (int64_t)argument >= callee->type->length)
        return false;
    const struct type *type = callee->type->parameters[argument];
    return type->kind == TYPE_POINTER && type->base->kind != TYPE_FUNCTION &&
           !(type->base->qualifiers & QUALIFIER_CONST);
}
