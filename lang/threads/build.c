#include "lang/threads/build.h"

#include "lang/limits.h"

/* Lanes that are off may reach this far past the last thread's place. */
#define PADDING 16

struct expr *make_op(struct lowering *l, struct expr *a, int op, struct expr *b)
{
    if (((op == '+' || op == '-') && expr_is_integer(b, 0)) || (op == '*' && expr_is_integer(b, 1)))
        return a;
    return op == '+' && expr_is_integer(a, 0) ? b : expr_binary(l->job, op, a, b);
}

struct expr *make_min(struct lowering *l, struct expr *a, struct expr *b)
{
    return expr_choice(l->job, make_op(l, a, '<', b), a, b);
}

struct expr *make_max(struct lowering *l, struct expr *a, struct expr *b)
{
    return expr_choice(l->job, make_op(l, a, '>', b), a, b);
}

struct expr *make_context(struct lowering *l)
{
    return expr_variable(l->job, l->function->parameters.items[0]);
}

struct expr *make_thread_id(struct lowering *l)
{
    return expr_builtin(l->job, BUILTIN_THREAD_ID, &type_int, make_context(l), NULL, 0);
}

struct expr *make_variable(struct lowering *l, const struct type *type)
{
    return expr_variable(l->job, variable_make(l->job, l->program, STORAGE_TEMPORARY,
                                               type_unqualified(l->job, type)));
}

struct expr *make_block_variable(struct lowering *l, const struct type *type)
{
    struct expr *variable = make_variable(l, type);
    variable->variable->is_of_block = true;
    return variable;
}

int64_t thread_capacity(const struct lowering *l)
{
    return l->form.threads > 0 ? l->form.threads : BLOCK_MAX_THREADS;
}

struct expr *make_thread_array(struct lowering *l, const struct type *element)
{
    struct expr *array = make_block_variable(
        l, type_array(l->job, type_unqualified(l->job, element), thread_capacity(l) + PADDING));
    array->variable->is_padded = true;
    array->variable->alignment = l->form.has_lanes ? 64 : 0;
    return array;
}

struct expr *make_pointer_to(struct lowering *l, struct expr *array)
{
    return expr_address(l->job, array, type_pointer(l->job, array->type->base));
}

struct expr *make_element(struct lowering *l, struct expr *array, struct expr *index)
{
    return expr_deref(l->job, expr_offset(l->job, make_pointer_to(l, array), as_long(l, index)));
}

struct label *make_label(struct lowering *l)
{
    return NEW(l->job, struct label, .number = ++l->program->last_number);
}

struct expr *add_copy(struct lowering *l, struct expr *value)
{
    struct expr *copy = make_variable(l, value->type);
    add_assignment(l, copy, value);
    return copy;
}

struct expr *add_snapshot(struct lowering *l, struct expr *value)
{
    return expr_is_constant(value) ? value : add_copy(l, value);
}

void add_goto(struct lowering *l, struct label *label)
{
    add_stmt(l, STMT_GOTO, NULL)->label = label;
}

void add_goto_if(struct lowering *l, struct expr *test, struct label *label)
{
    if (expr_is_integer(test, 0))
        return;
    struct stmt *branch = add_stmt(l, STMT_IF, test);
    struct stmt_list list = {0}, *outer = open_list(l, &list);
    add_goto(l, label);
    branch->body = close_list(l, outer);
}

void add_assignment_if(struct lowering *l, struct expr *test, struct expr *target,
                       struct expr *value)
{
    struct stmt *branch = add_stmt(l, STMT_IF, test);
    struct stmt_list list = {0}, *outer = open_list(l, &list);
    add_assignment(l, target, value);
    branch->body = close_list(l, outer);
}

void add_builtin(struct lowering *l, enum builtin builtin, struct expr *context,
                 struct expr *const *arguments, size_t count)
{
    add_stmt(l, STMT_EXPR, expr_builtin(l->job, builtin, &type_void, context, arguments, count));
}

void add_failure(struct lowering *l, struct expr *context, const char *message)
{
    add_stmt(l, STMT_EXPR, expr_failure(l->job, l->program, &l->reach->statics, context, message));
}

void add_moved(struct lowering *l, struct stmt *stmt)
{
    stmt->next = NULL;
    stmt_list_add(l->out, stmt);
}

void replace_with_list(struct lowering *l, struct stmt *stmt, struct stmt_list *outer)
{
    *stmt = (struct stmt){
        .kind = STMT_BLOCK, .next = stmt->next, .body = l->out->first, .facts = stmt->facts};
    l->out = outer;
}
