/* C's tree moves an object bit by bit from where it is made to where it is wanted. That will not do
 * for a *pinned* class, whose objects keep or hand on their address as they are made. They are made
 * in their final place, and functions take and return them by pointers. */
#include "lang/parse/cuda/cxx.h"
#include "lang/tree/walk.h"

#define MAX_CALLS_FOLLOWED 32

/* The temporary, if this is what make_result() gives. */
static struct variable *made_by(const struct expr *expr)
{
    const struct expr *address =
        expr->kind == EXPR_DEREF && expr->a->kind == EXPR_BLOCK ? expr->a->a : NULL;
    return address && address->kind == EXPR_ADDRESS && address->a->kind == EXPR_VARIABLE &&
                   address->a->variable->storage == STORAGE_TEMPORARY
               ? address->a->variable
               : NULL;
}

/* ---- Which classes are pinned ---- */

/* For the address of a variable, or for the one that it holds. */
struct search {
    struct parser *p;
    const struct variable *variable;
    int depth;
    bool escapes;
};

static void search_stmt(void *context, struct stmt *stmt);

/* Returning it does not count. */
static bool lets_escape(const struct search *outer, const struct variable *callee, size_t index)
{
    if (!callee || !callee->source)
        return !callee;
    if (index >= callee->parameters.count || outer->depth > MAX_CALLS_FOLLOWED)
        return true;
    struct search search = {outer->p, callee->parameters.items[index], outer->depth + 1, false};
    struct entity *known = entity_of(outer->p, search.variable, MADE, callee);
    if (!known->was_sought) {
        known->was_sought = true;
        stmt_walk(callee->body, search_stmt, &search);
        known->made = search.escapes ? NULL : known;
    }
    return !known->made;
}

/* With `is_kept`, the value may outlast the expression. */
static void search_value(struct search *s, const struct expr *expr, bool is_kept)
{
    if (!expr || s->escapes)
        return;
    const struct expr *object = expr->a;
    is_kept &= expr->type->kind == TYPE_POINTER;
    switch (expr->kind) {
    case EXPR_VARIABLE:
        s->escapes = is_kept && expr->variable == s->variable;
        return;
    case EXPR_ADDRESS:
        while (object->kind == EXPR_MEMBER)
            object = object->a;
        s->escapes = object->kind == EXPR_VARIABLE && object->variable == s->variable &&
                     (is_kept || object->type->kind == TYPE_POINTER);
        search_value(s, object->kind == EXPR_DEREF ? object->a : object, is_kept);
        return;
    case EXPR_CALL:
    case EXPR_BUILTIN:
        for (size_t i = 0; i < expr->argument_count; i++)
            search_value(s, expr->arguments[i],
                         is_kept || (expr->kind == EXPR_CALL &&
                                     expr->arguments[i]->type->kind == TYPE_POINTER &&
                                     lets_escape(s, expr_callee(expr), i)));
        return;
    case EXPR_BLOCK:
        stmt_walk(expr->body, search_stmt, s);
        search_value(s, expr->a, is_kept);
        return;
    case EXPR_OFFSET:
    case EXPR_CONVERT:
    case EXPR_BINARY:
        search_value(s, expr->a, is_kept || type_is_number(expr->type));
        search_value(s, expr->b, true);
        return;
    default:
        search_value(s, expr->a, false);
        search_value(s, expr->b, is_kept || expr->kind == EXPR_ASSIGN);
        search_value(s, expr->kind == EXPR_CHOICE ? expr->c : NULL, is_kept);
    }
}

static void search_stmt(void *context, struct stmt *stmt)
{
    search_value(context, stmt->a, false);
}

static void find_pinned(void *context, const struct expr *expr)
{
    struct search search = {.p = context, .variable = made_by(expr)};
    if (!search.variable || !expr->type->record)
        return;
    stmt_walk(expr->a->body, search_stmt, &search);
    expr->type->record->is_pinned |= search.escapes;
}

static bool is_pinned(const struct type *type)
{
    return type->record && type->record->is_pinned;
}

/* Members are complete before their class is. Returns whether any class is pinned. */
static bool pin_holders(const struct program *program)
{
    bool has_any = false;
    for (size_t i = 0; i < program->records.count; i++) {
        struct record *record = program->records.items[i];
        for (size_t k = 0; k < record->members.count; k++) {
            const struct record *part = element_of(record->members.items[k].type)->record;
            record->is_pinned |= part && part->is_pinned;
        }
        has_any |= record->is_pinned;
    }
    return has_any;
}

/* ---- Making their objects in place ---- */

struct placing {
    struct parser *p;
    struct expr *result; /* where the function's is wanted; or null */
};

static struct expr *rewrite(struct placing *pl, struct expr *expr);

static const struct type *pointer_for(struct parser *p, const struct type *class)
{
    return type_pointer(p->job, type_unqualified(p->job, class));
}

static struct expr *place_of(struct parser *p, struct expr *object)
{
    const struct type *pointer = type_pointer(p->job, object->type);
    return expr_convert(p->job, expr_address(p->job, object, pointer),
                        pointer_for(p, object->type));
}

static struct expr *make_at(struct placing *pl, struct expr *address, struct expr *value);

static struct expr *make_anywhere(struct placing *pl, struct expr *value)
{
    return make_at(pl, place_of(pl->p, make_object(pl->p, value->type, value->place)), value);
}

static struct stmt *rewrite_list(struct placing *pl, const struct stmt *first)
{
    struct stmt_list list = {0};
    for (; first; first = first->next) {
        struct stmt *stmt = memcpy(job_allocate(pl->p->job, sizeof *stmt), first, sizeof *stmt);
        if (stmt->kind == STMT_DECLARE && is_pinned(stmt->variable->type))
            stmt->variable->type = type_unqualified(pl->p->job, stmt->variable->type);
        stmt->a = stmt->kind == STMT_RETURN && pl->result ? make_at(pl, pl->result, stmt->a)
                                                          : rewrite(pl, stmt->a);
        stmt->b = rewrite(pl, stmt->b);
        stmt->body = rewrite_list(pl, stmt->body);
        stmt->other = rewrite_list(pl, stmt->other);
        stmt_list_add(&list, stmt);
    }
    return list.first;
}

static void refuse(struct job *job, struct place place, const char *what)
{
    report_error(job, place, "Kiln does not support %s an object which keeps its own address",
                 what);
    stop_at_errors(job);
}

static bool passes_pinned(const struct type *function)
{
    bool passes = is_pinned(function->base);
    for (int64_t i = 0; i < function->length; i++)
        passes |= is_pinned(function->parameters[i]);
    return passes;
}

/* `result` is null unless that is pinned. */
static struct expr *rewrite_call(struct placing *pl, const struct expr *call, struct expr *result)
{
    struct job *job = pl->p->job;
    struct variable *callee = expr_callee(call);
    expr_list arguments = {0};
    for (size_t i = 0; i < call->argument_count; i++) {
        struct expr *given = call->arguments[i];
        given = is_pinned(given->type) ? make_anywhere(pl, given) : rewrite(pl, given);
        LIST_ADD(job, &arguments, given);
    }
    if (result)
        LIST_ADD(job, &arguments, result);
    if (!callee && passes_pinned(call->a->type->base))
        refuse(job, call->place, "a call through a pointer that takes or returns");
    struct expr *function =
        callee ? value_of(pl->p, expr_variable(job, callee)) : rewrite(pl, call->a);
    return as_placed(expr_call(job, function, arguments.items, arguments.count), call->place);
}

static struct expr *make_in_block(struct placing *pl, struct expr *address,
                                  const struct expr *given)
{
    struct job *job = pl->p->job;
    if (needs_copying(pl->p, given->a, given->type))
        refuse(job, given->a->place, "a statement expression that ends by copying");
    struct expr *block = memcpy(job_allocate(job, sizeof *block), given, sizeof *block);
    block->body = rewrite_list(pl, given->body);
    block->a = make_at(pl, address, given->a);
    block->type = address->type;
    return block;
}

/* Its value is `address`, which must have no effects. */
static struct expr *make_at(struct placing *pl, struct expr *address, struct expr *value)
{
    struct job *job = pl->p->job;
    struct variable *temporary = made_by(value);
    struct expr *object = as_placed(expr_deref(job, address), value->place);
    if (temporary) {
        temporary->stand_in = object;
        struct expr *block = rewrite(pl, value->a);
        temporary->stand_in = NULL;
        return block;
    }
    switch (value->kind) {
    case EXPR_CALL:
        return rewrite_call(pl, value, address);
    case EXPR_BLOCK:
        return make_in_block(pl, address, value);
    case EXPR_CONVERT:
        return make_at(pl, address, value->a);
    case EXPR_COMMA:
        return expr_comma(job, rewrite(pl, value->a), make_at(pl, address, value->b));
    case EXPR_CHOICE:
        return expr_choice(job, rewrite(pl, value->a), make_at(pl, address, value->b),
                           make_at(pl, address, value->c));
    default:
        return expr_comma(job, expr_assign(job, object, rewrite(pl, value)), address);
    }
}

static struct expr *rewrite_initialisation(struct placing *pl, const struct expr *assignment)
{
    struct job *job = pl->p->job;
    struct expr *address = place_of(pl->p, rewrite(pl, assignment->a)),
                *kept = expr_variable(job, make_temporary(pl->p, address->type));
    return expr_deref(
        job, expr_comma(job, expr_assign(job, kept, address), make_at(pl, kept, assignment->b)));
}

static struct expr *rewrite_operands(struct placing *pl, const struct expr *expr)
{
    struct job *job = pl->p->job;
    struct expr *copy = memcpy(job_allocate(job, sizeof *copy), expr, sizeof *copy);
    copy->a = rewrite(pl, expr->a);
    copy->b = rewrite(pl, expr->b);
    if (expr->kind == EXPR_CHOICE)
        copy->c = rewrite(pl, expr->c);
    if (expr->kind == EXPR_BLOCK)
        copy->body = rewrite_list(pl, expr->body);
    if (expr->kind == EXPR_BUILTIN)
        copy->arguments = job_allocate(job, expr->argument_count * sizeof(struct expr *));
    for (size_t i = 0; expr->kind == EXPR_BUILTIN && i < expr->argument_count; i++)
        copy->arguments[i] = rewrite(pl, expr->arguments[i]);
    copy->has_effects |= (copy->a && copy->a->has_effects) || (copy->b && copy->b->has_effects);
    return copy;
}

static struct expr *rewrite(struct placing *pl, struct expr *expr)
{
    if (!expr || expr_is_constant(expr))
        return expr;
    if (expr->kind == EXPR_VARIABLE)
        return expr->variable->stand_in ? expr->variable->stand_in : expr;
    if (expr->kind == EXPR_ASSIGN && !expr->overwrites && is_pinned(expr->type))
        return rewrite_initialisation(pl, expr);
    if (is_pinned(expr->type) && (expr->kind == EXPR_CALL || expr->kind == EXPR_BLOCK ||
                                  (expr->kind == EXPR_CHOICE && !has_identity(expr))))
        return expr_deref(pl->p->job, make_anywhere(pl, expr));
    return expr->kind == EXPR_CALL ? rewrite_call(pl, expr, NULL) : rewrite_operands(pl, expr);
}

/* Returns the parameter for its result, if it gets one. */
static struct expr *give_pointers(struct parser *p, struct variable *function)
{
    struct job *job = p->job;
    for (size_t i = 0; i < function->parameters.count; i++) {
        struct variable *own = function->parameters.items[i];
        if (!is_pinned(own->type))
            continue;
        struct variable *pointer = function->parameters.items[i] =
            variable_make(job, p->program, STORAGE_LOCAL, pointer_for(p, own->type));
        own->stand_in = as_placed(expr_deref(job, expr_variable(job, pointer)), own->place);
    }
    if (!is_pinned(function->type->base))
        return NULL;
    struct type *type = memcpy(job_allocate(job, sizeof *type), function->type, sizeof *type);
    type->base = pointer_for(p, type->base);
    function->type = type;
    struct variable *result = variable_make(job, p->program, STORAGE_LOCAL, type->base);
    LIST_ADD(job, &function->parameters, result);
    return expr_variable(job, result);
}

void place_pinned_objects(struct parser *p)
{
    struct function *const *functions = p->cxx->reached.items;
    const size_t count = p->cxx->reached.count;
    for (size_t i = 0; i < count; i++)
        stmt_visit(functions[i]->variable->body, find_pinned, p);
    if (!pin_holders(p->program))
        return;
    struct expr **results = job_allocate(p->job, count * sizeof(struct expr *));
    for (size_t i = 0; i < count; i++)
        if (!functions[i]->variable->kernel)
            results[i] = give_pointers(p, functions[i]->variable);
    for (size_t i = 0; i < count; i++)
        functions[i]->variable->body =
            rewrite_list(&(struct placing){p, results[i]}, functions[i]->variable->body);
}
