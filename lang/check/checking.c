#include "lang/check/checking.h"

/* An expression's place may be that of a constant which was declared elsewhere. */
#define MOST_LINES_OF_STATEMENT 50

struct watched *watched_of(struct checking *c, struct variable *variable)
{
    if (!variable->watched)
        variable->watched = job_allocate(c->l->job, sizeof *variable->watched);
    return variable->watched;
}

struct expr *as_bytes(struct checking *c, struct expr *pointer)
{
    return expr_convert(c->l->job, pointer, c->bytes_type);
}

struct expr *at_offset(struct checking *c, struct expr *pointer, int64_t bytes,
                       const struct type *type)
{
    struct job *job = c->l->job;
    if (bytes != 0)
        pointer = expr_offset(job, as_bytes(c, pointer), make_long(c->l, bytes));
    return expr_deref(job, expr_convert(job, pointer, type_pointer(job, type)));
}

struct expr *object_numbered(struct checking *c, int number)
{
    return at_offset(c, at_offset(c, c->port, PORT(objects), c->bytes_type),
                     number * (int64_t)sizeof(void *), c->bytes_type);
}

struct expr *line_here(struct checking *c, const struct expr *expr)
{
    struct lowering *l = c->l;
    if (c->is_library)
        return make_op(l, c->caller_line, '|', make_int(l, CHECK_IN_LIBRARY));
    struct place place = place_in_file(l->place);
    const struct place own = expr ? place_in_file(expr->place) : place;
    if (own.origin && own.origin == place.origin &&
        own.line - place.line <= MOST_LINES_OF_STATEMENT)
        place = own;
    return make_int(l, table_line(&c->table, place));
}

struct expr *level_here(struct checking *c)
{
    struct lowering *l = c->l;
    struct expr *level = make_op(l, c->caller_level, '+', make_int(l, c->level));
    return c->sharing ? make_op(l, level, '|', make_int(l, CHECK_IN_SHARE)) : level;
}

struct expr *add_hook(struct checking *c, size_t hook, const struct type *result,
                      struct expr *const *arguments, size_t count)
{
    struct job *job = c->l->job;
    const struct type *type =
        NEW(job, struct type, .kind = TYPE_FUNCTION, .alignment = 1, .bytes = 1, .base = result);
    struct expr *all[8] = {c->port};
    for (size_t i = 0; i < count; i++)
        all[i + 1] =
            arguments[i]->type->kind == TYPE_POINTER ? as_bytes(c, arguments[i]) : arguments[i];
    struct expr *call = expr_call(
        job, at_offset(c, c->port, (int64_t)hook, type_pointer(job, type)), all, count + 1);
    if (result->kind != TYPE_VOID)
        return add_copy(c->l, call);
    add_stmt(c->l, STMT_EXPR, call);
    return NULL;
}

void open_branch(struct checking *c, struct expr *test, struct branch *branch)
{
    *branch = (struct branch){.stmt = add_stmt(c->l, STMT_IF, test)};
    branch->outer = open_list(c->l, &branch->list);
}

void close_branch(struct checking *c, struct branch *branch)
{
    branch->stmt->body = close_list(c->l, branch->outer);
}

void add_slip_if(struct checking *c, struct expr *test, enum check_slip slip, struct expr *object,
                 struct expr *a, int64_t b, struct expr *line)
{
    struct lowering *l = c->l;
    struct branch branch;
    if (expr_is_integer(test, 0))
        return;
    open_branch(c, test, &branch);
    add_hook(c, PORT(slip), &type_void,
             ARGUMENTS(make_int(l, (int)slip),
                       object ? object : expr_integer(l->job, c->bytes_type, 0), as_long(l, a),
                       make_long(l, b), line));
    close_branch(c, &branch);
}

void add_mark(struct checking *c)
{
    add_hook(c, PORT(mark), &type_void, ARGUMENTS(level_here(c), make_int(c->l, ++c->places)));
}

struct expr *add_pause(struct checking *c)
{
    struct lowering *l = c->l;
    struct expr *fuel = at_offset(c, c->port, PORT(fuel), &type_long),
                *leaves = add_copy(l, make_int(l, 0));
    struct branch branch;
    add_assignment(l, fuel, make_op(l, fuel, '-', make_long(l, 1)));
    open_branch(c, make_op(l, fuel, '<', make_long(l, 0)), &branch);
    add_assignment(l, leaves, add_hook(c, PORT(pause), &type_int, NULL, 0));
    close_branch(c, &branch);
    return leaves;
}
