/* The statements that the normaliser adds. */
#include "lang/lower/lowering.h"

struct stmt *add_stmt(struct lowering *l, enum stmt_kind kind, struct expr *a)
{
    struct stmt *stmt = NEW(l->job, struct stmt, .kind = kind, .place = l->place, .a = a);
    stmt_list_add(l->out, stmt);
    return stmt;
}

void add_assignment(struct lowering *l, struct expr *target, struct expr *value)
{
    add_stmt(l, STMT_EXPR, expr_assign(l->job, target, value));
}

struct stmt_list *open_list(struct lowering *l, struct stmt_list *list)
{
    struct stmt_list *outer = l->out;
    l->out = list;
    return outer;
}

struct stmt *close_list(struct lowering *l, struct stmt_list *outer)
{
    struct stmt *block = NEW(l->job, struct stmt, .kind = STMT_BLOCK, .body = l->out->first);
    l->out = outer;
    return block;
}

void note_local(struct lowering *l, struct variable *variable)
{
    if (variable->is_listed)
        return;
    variable->is_listed = true;
    LIST_ADD(l->job, &l->function->facts->locals, variable);
}

struct expr *new_temporary(struct lowering *l, const struct type *type)
{
    struct variable *variable =
        variable_make(l->job, l->program, STORAGE_TEMPORARY, type_unqualified(l->job, type));
    variable->is_snapshot = true;
    note_local(l, variable);
    return expr_variable(l->job, variable);
}

struct expr *copy_value(struct lowering *l, struct expr *value)
{
    struct expr *copy = new_temporary(l, value->type);
    add_assignment(l, copy, value);
    return copy;
}

struct expr *keep(struct lowering *l, struct expr *value)
{
    const bool is_fixed = expr_is_constant(value) ||
                          (value->kind == EXPR_VARIABLE && value->variable->is_snapshot) ||
                          (value->kind == EXPR_ADDRESS && value->a->kind == EXPR_VARIABLE);
    return is_fixed ? value : copy_value(l, value);
}

struct expr *thread_count(struct lowering *l, struct expr *context)
{
    return l->form.threads > 0
               ? expr_integer(l->job, &type_int, (uint64_t)l->form.threads)
               : expr_builtin(l->job, BUILTIN_GRID_THREADS, &type_int, context, NULL, 0);
}

void add_empty_return(struct lowering *l)
{
    const struct type *type = l->function->type->base;
    struct expr *zero = expr_integer(l->job, &type_int, 0);
    add_stmt(l, STMT_RETURN,
             type->kind == TYPE_VOID ? NULL
             : type->record          ? new_temporary(l, type)
                                     : expr_convert(l->job, zero, type));
}

void add_failure_if(struct lowering *l, struct expr *test, const char *message)
{
    struct stmt *branch = add_stmt(l, STMT_IF, test);
    struct stmt_list list = {0}, *outer = open_list(l, &list);
    if (message)
        add_stmt(l, STMT_EXPR,
                 expr_failure(l->job, l->program, &l->reach->statics, l->run, message));
    add_empty_return(l);
    branch->body = close_list(l, outer);
}

struct expr *lacks_stack(struct lowering *l, const struct variable *callee, struct expr *extra)
{
    struct expr *bytes = expr_integer(l->job, &type_long, 0);
    LIST_ADD(l->job, &l->needs, (struct stack_need){bytes, l->function, callee});
    if (extra)
        bytes = expr_binary(l->job, '+', extra, bytes);
    return expr_builtin(l->job, BUILTIN_LACKS_STACK, &type_int, l->run, &bytes, 1);
}
