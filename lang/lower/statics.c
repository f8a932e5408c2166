#include "lang/lower/statics.h"

#include "lang/lower/reach.h"
#include "lang/tree/library.h"
#include "lang/tree/walk.h"

#define MOST_PASSES 16 /* after which every pointer is suspected */

struct tracing {
    struct job *job;
    struct program *program;
    variable_list writable, *statics;
    struct variable *function;
    struct place place; /* of the latest statement that has one */
    bool is_in_memory;  /* such an address may have been stored through a pointer */
    bool suspects_all, has_changed;
    bool guards; /* this is the last pass */
};

static void raise_flag(struct tracing *t, bool *flag, bool is_due)
{
    t->has_changed |= is_due && !*flag;
    *flag |= is_due;
}

/* ---- Guards ---- */

static struct expr *make_failure(struct tracing *t, const struct variable *variable)
{
    const struct place place = place_in_file(t->place);
    t->function->facts->may_fail = true;
    return expr_failure(
        t->job, t->program, t->statics, NULL,
        job_format(t->job,
                   "%s:%u: the static variable `%s` can only be read, as it is never written by "
                   "name, or holds a pointer, or is in an initialiser: use a buffer",
                   place.origin ? place.origin->path : t->job->path, place.line,
                   variable->name ? variable->name->text : "(unnamed)"));
}

static struct expr *is_within(struct job *job, struct expr *pointer, struct variable *variable)
{
    struct expr *start =
        expr_address(job, expr_variable(job, variable), type_pointer(job, variable->type));
    return expr_binary(job, '<',
                       expr_binary(job, '-', expr_convert(job, pointer, &type_ulong),
                                   expr_convert(job, start, &type_ulong)),
                       expr_integer(job, &type_ulong, (uint64_t)static_bytes(variable)));
}

static struct expr *guard_pointer(struct tracing *t, struct expr *pointer)
{
    struct job *job = t->job;
    struct variable *copy =
        variable_make(job, t->program, STORAGE_LOCAL, type_unqualified(job, pointer->type));
    struct stmt_list list = {0};
    stmt_list_add(&list, NEW(job, struct stmt, .kind = STMT_DECLARE, .variable = copy));
    stmt_list_add(&list, NEW(job, struct stmt, .kind = STMT_EXPR,
                             .a = expr_assign(job, expr_variable(job, copy), pointer)));
    for (size_t i = 0; i < t->writable.count; i++) {
        struct variable *variable = t->writable.items[i];
        stmt_list_add(&list, NEW(job, struct stmt, .kind = STMT_IF,
                                 .a = is_within(job, expr_variable(job, copy), variable),
                                 .body = NEW(job, struct stmt, .kind = STMT_EXPR,
                                             .a = make_failure(t, variable))));
    }
    struct expr *block = expr_make(job, EXPR_BLOCK, copy->type, expr_variable(job, copy), NULL);
    block->body = list.first;
    block->has_effects = true;
    return block;
}

/* ---- Where addresses go ---- */

static bool trace(struct tracing *t, struct expr *expr);
static void trace_list(struct tracing *t, struct stmt *first);

static struct expr *whole_of(struct expr *object)
{
    while (object->kind == EXPR_MEMBER)
        object = object->a;
    return object;
}

static bool trace_assignment(struct tracing *t, struct expr *expr)
{
    struct expr *whole = whole_of(expr->a);
    const bool leads = trace(t, expr->b);
    if (whole->kind == EXPR_VARIABLE) {
        raise_flag(t, &whole->variable->leads_to_static, leads);
        if (t->guards && static_is_writable(whole->variable))
            *expr = *expr_comma(t->job, make_failure(t, whole->variable),
                                memcpy(job_allocate(t->job, sizeof *expr), expr, sizeof *expr));
        return whole->variable->leads_to_static;
    }
    const bool is_suspect = trace(t, whole->kind == EXPR_DEREF ? whole->a : whole);
    raise_flag(t, &t->is_in_memory, leads);
    if (t->guards && is_suspect && whole->kind == EXPR_DEREF) {
        whole->a = guard_pointer(t, whole->a);
        for (struct expr *part = expr->a; part != whole->a; part = part->a)
            part->has_effects = true;
    }
    return leads || is_suspect || t->is_in_memory;
}

/* What a call through a pointer takes and gives counts as being in memory. */
static bool trace_call(struct tracing *t, struct expr *call)
{
    struct variable *callee = call->kind == EXPR_CALL ? expr_callee(call) : NULL;
    const bool has_body = callee && !callee->import;
    bool any = false;
    trace(t, call->a);
    for (size_t i = 0; i < call->argument_count; i++) {
        const bool leads = trace(t, call->arguments[i]);
        if (has_body && (int64_t)i < callee->type->length && i < callee->parameters.count)
            raise_flag(t, &callee->parameters.items[i]->leads_to_static, leads);
        else if (call->kind == EXPR_CALL && !(callee && callee->import && callee->import->is_pure))
            raise_flag(t, &t->is_in_memory, leads);
        if (t->guards && leads && call_writes_through(call, i)) {
            call->arguments[i] = guard_pointer(t, call->arguments[i]);
            call->has_effects = true;
        }
        any |= leads;
    }
    if (has_body)
        return callee->leads_to_static;
    return any || (call->kind == EXPR_CALL && !callee && t->is_in_memory);
}

static bool trace_address(struct tracing *t, struct expr *object)
{
    struct expr *whole = whole_of(object);
    if (whole->kind != EXPR_VARIABLE)
        return trace(t, whole->kind == EXPR_DEREF ? whole->a : whole);
    struct variable *variable = whole->variable;
    if (variable->storage == STORAGE_FUNCTION)
        return false;
    raise_flag(t, &variable->leads_to_static,
               t->is_in_memory && type_holds_pointer(variable->type));
    return variable->leads_to_static;
}

static bool trace_operands(struct tracing *t, struct expr *expr)
{
    if (expr->kind == EXPR_BLOCK)
        trace_list(t, expr->body);
    const bool a = trace(t, expr->a), b = trace(t, expr->b);
    if (expr->kind == EXPR_CHOICE)
        return trace(t, expr->c) || b;
    if (expr->kind == EXPR_DEREF)
        return (a || t->is_in_memory) && type_holds_pointer(expr->type);
    return expr->kind == EXPR_OFFSET ? a : expr->kind == EXPR_COMMA ? b : a || b;
}

/* Whether its value may hold the address of a writable static variable, or of what holds one. */
static bool trace(struct tracing *t, struct expr *expr)
{
    if (!expr)
        return false;
    const bool leads = expr->kind == EXPR_VARIABLE  ? expr->variable->leads_to_static
                       : expr->kind == EXPR_ADDRESS ? trace_address(t, expr->a)
                       : expr->kind == EXPR_ASSIGN  ? trace_assignment(t, expr)
                       : expr->kind == EXPR_CALL || expr->kind == EXPR_BUILTIN
                           ? trace_call(t, expr)
                           : trace_operands(t, expr);
    const struct type *type = expr->type;
    return (leads || t->suspects_all) &&
           (type_holds_pointer(type) || (type->kind == TYPE_INTEGER && type->bytes == 8));
}

static void trace_list(struct tracing *t, struct stmt *first)
{
    for (struct stmt *stmt = first; stmt; stmt = stmt->next) {
        t->place = stmt->place.origin ? stmt->place : t->place;
        const bool leads = trace(t, stmt->a);
        raise_flag(t, &t->function->leads_to_static, leads && stmt->kind == STMT_RETURN);
        trace(t, stmt->b);
        trace_list(t, stmt->body);
        trace_list(t, stmt->other);
    }
}

static void trace_functions(struct tracing *t, const variable_list *functions)
{
    for (size_t i = 0; i < functions->count; i++) {
        struct variable *function = t->function = functions->items[i];
        const bool is_open = function->facts->is_address_taken;
        for (size_t k = 0; k < function->parameters.count; k++)
            raise_flag(t, &function->parameters.items[k]->leads_to_static,
                       is_open && t->is_in_memory);
        t->place = function->place;
        trace_list(t, function->body);
        raise_flag(t, &t->is_in_memory, is_open && function->leads_to_static);
    }
}

void statics_guard(struct job *job, struct program *program, const variable_list *functions,
                   variable_list *statics)
{
    struct tracing t = {.job = job, .program = program, .statics = statics};
    for (size_t i = 0; i < statics->count; i++) {
        struct variable *variable = statics->items[i];
        variable->leads_to_static =
            static_is_writable(variable) || variable->data.relocations.count > 0;
        if (static_is_writable(variable))
            LIST_ADD(job, &t.writable, variable);
    }
    if (t.writable.count == 0)
        return;
    for (int pass = 0; pass == 0 || (t.has_changed && !t.suspects_all); pass++) {
        t.has_changed = false;
        t.suspects_all = pass == MOST_PASSES;
        trace_functions(&t, functions);
    }
    t.guards = true;
    trace_functions(&t, functions);
}
