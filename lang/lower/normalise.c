/* Normalising statements and functions. */
#include "lang/lower/normalise.h"

#include "lang/diagnostic.h"
#include "lang/tree/walk.h"

#define MAX_ARRAY_BYTES ((int64_t)(4 * MIB))
#define CALL_BYTES 256 /* that a frame takes besides its variables */

static struct stmt *lower_scope(struct lowering *l, const struct stmt *first)
{
    struct expr *array_bytes = l->array_bytes;
    struct stmt_list list = {0}, *outer = open_list(l, &list);
    lower_statements(l, first && first->kind == STMT_BLOCK && !first->next ? first->body : first);
    l->array_bytes = array_bytes;
    return close_list(l, outer);
}

static struct expr *lower_test(struct lowering *l, struct expr *expr)
{
    struct expr *test = lower_condition(l, expr);
    return l->form.is_flat && expr_is_constant(test) ? copy_value(l, test) : test;
}

/* Every tier counts the same bytes, so an array that is too large is so on all. */
static void lower_variable_array(struct lowering *l, const struct stmt *stmt)
{
    struct job *job = l->job;
    const struct variable *variable = stmt->variable;
    const int64_t size = MAX(1, type_bytes(variable->type->base));
    const int64_t padding = MAX(16, MAX(variable->alignment, type_alignment(variable->type->base)));
    const char *message = job_format(
        job,
        "the array `%s` in `%s` is too large: its length is negative, or arrays of variable length "
        "would take over the limit of 4 MiB",
        variable->name->text, l->function->name->text);
    struct expr *count = lower_value(l, stmt->a);
    add_failure_if(l,
                   expr_binary(job, '>', expr_convert(job, count, &type_ulong),
                               expr_integer(job, &type_ulong, (uint64_t)(MAX_ARRAY_BYTES / size))),
                   message);
    struct expr *bytes = copy_value(
        l, expr_binary(job, '+',
                       expr_binary(job, '*', count, expr_integer(job, &type_long, (uint64_t)size)),
                       expr_integer(job, &type_long, (uint64_t)padding)));
    struct expr *total = copy_value(l, expr_binary(job, '+', l->array_bytes, bytes));
    add_failure_if(l, expr_binary(job, '>', total, l->array_budget), message);
    if (!l->form.is_flat) /* where the arrays lie on the stack itself */
        add_failure_if(l, lacks_stack(l, l->function, bytes), message);
    struct stmt *declaration = add_stmt(l, STMT_DECLARE, count);
    declaration->variable = stmt->variable;
    declaration->b = l->array_bytes;
    declaration->context = l->run;
    l->array_bytes = total;
}

static void lower_if(struct lowering *l, const struct stmt *stmt)
{
    struct stmt *branch = add_stmt(l, STMT_IF, lower_test(l, stmt->a));
    branch->body = lower_scope(l, stmt->body);
    branch->other = stmt->other ? lower_scope(l, stmt->other) : NULL;
}

static struct expr *lower_unroll(struct lowering *l, const struct stmt *loop)
{
    struct stmt_list unused = {0}, *outer = open_list(l, &unused);
    struct expr *count = loop->unroll ? lower_value(l, loop->unroll) : NULL;
    l->out = outer;
    return count && expr_is_constant(count) ? count : NULL;
}

static void append(struct lowering *l, struct stmt_list list)
{
    if (!list.first)
        return;
    stmt_list_add(l->out, list.first);
    l->out->last = list.last;
}

/* Where a test or a step needs statements, they move into the body:
 *
 *     while (f()) body          for (;;) { t = f(); if (!t) break; body }
 *     do body while (f());      for (;;) { body next: t = f(); if (!t) break; }
 */
static void lower_loop(struct lowering *l, const struct stmt *stmt)
{
    struct stmt_list before = {0}, after = {0}, body = {0}, *outer = l->out;
    struct stmt *loop = add_stmt(l, stmt->kind, NULL);
    struct stmt_list *testing = stmt->kind == STMT_DO ? &after : &before;
    loop->unroll = lower_unroll(l, stmt);
    open_list(l, testing);
    const bool is_endless = !stmt->a || (expr_is_constant(stmt->a) && stmt->a->integer);
    loop->a = is_endless ? NULL : lower_test(l, stmt->a);
    if (loop->a && testing->first) {
        struct stmt *branch = add_stmt(l, STMT_IF, expr_unary(l->job, '!', loop->a));
        branch->body = NEW(l->job, struct stmt, .kind = STMT_BLOCK,
                           .body = NEW(l->job, struct stmt, .kind = STMT_BREAK));
        loop->a = NULL;
    }
    loop->kind = loop->a ? loop->kind : STMT_LOOP;
    open_list(l, &after);
    lower_statements(l, stmt->other);
    bool is_simple = true;
    for (const struct stmt *step = after.first; step; step = step->next)
        is_simple &= step->kind == STMT_EXPR;

    struct label *outer_round = l->next_round;
    struct label *next_round = l->next_round =
        is_simple ? NULL : NEW(l->job, struct label, .number = ++l->program->last_number);
    open_list(l, &body);
    append(l, before);
    stmt_list_add(&body, lower_scope(l, stmt->body));
    if (is_simple) {
        loop->other = after.first;
    } else {
        add_stmt(l, STMT_LABEL, NULL)->label = next_round;
        append(l, after);
    }
    l->next_round = outer_round;
    loop->body = close_list(l, outer);
    if (!body.first->next)
        loop->body = body.first;
}

static void lower_shared_loop(struct lowering *l, const struct stmt *stmt)
{
    struct expr *count = lower_value(l, stmt->a);
    count = stmt->b && stmt->b->has_effects ? keep(l, count) : count;
    struct expr *inner_count = stmt->b ? lower_value(l, stmt->b) : NULL;
    struct stmt *loop = add_stmt(l, STMT_SHARE, count);
    struct label *outer_round = l->next_round;
    loop->b = inner_count;
    loop->share = stmt->share;
    loop->is_over_threads = stmt->share == SHARE_THREADS && stmt->a->kind == EXPR_CONVERT &&
                            expr_is_builtin(stmt->a->a, BUILTIN_THREAD_COUNT);
    loop->context = stmt->context;
    loop->unroll = lower_unroll(l, stmt);
    note_local(l, loop->variable = stmt->variable);
    if (stmt->inner)
        note_local(l, loop->inner = stmt->inner);
    l->next_round = NULL;
    loop->body = lower_scope(l, stmt->body);
    l->next_round = outer_round;
}

static void lower_statement(struct lowering *l, const struct stmt *stmt)
{
    struct stmt *made = NULL;
    switch (stmt->kind) {
    case STMT_BLOCK:
        if (stmt->body)
            stmt_list_add(l->out, lower_scope(l, stmt->body));
        break;
    case STMT_EXPR:
        lower_effects(l, stmt->a);
        break;
    case STMT_DECLARE:
        note_local(l, stmt->variable);
        if (stmt->a && !l->is_again) {
            lower_variable_array(l, stmt);
            break;
        }
        made = add_stmt(l, STMT_DECLARE, stmt->a);
        made->variable = stmt->variable;
        made->b = stmt->b;
        made->context = stmt->context;
        break;
    case STMT_IF:
        lower_if(l, stmt);
        break;
    case STMT_LOOP:
    case STMT_DO:
        lower_loop(l, stmt);
        break;
    case STMT_SHARE:
        lower_shared_loop(l, stmt);
        break;
    case STMT_ONCE:
    case STMT_SWITCH:
        made = add_stmt(l, stmt->kind, stmt->a ? lower_value(l, stmt->a) : NULL);
        made->context = stmt->context;
        made->body = lower_scope(l, stmt->body);
        break;
    case STMT_RETURN:
        add_stmt(l, STMT_RETURN, stmt->a ? lower_value(l, stmt->a) : NULL);
        break;
    case STMT_CONTINUE:
        add_stmt(l, l->next_round ? STMT_GOTO : STMT_CONTINUE, NULL)->label = l->next_round;
        break;
    default:
        made = add_stmt(l, stmt->kind, stmt->a);
        made->b = stmt->b;
        made->label = stmt->label;
    }
}

void lower_statements(struct lowering *l, const struct stmt *first)
{
    for (const struct stmt *stmt = first; stmt; stmt = stmt->next) {
        l->place = stmt->place.origin ? stmt->place : l->place;
        lower_statement(l, stmt);
    }
}

static struct expr *add_parameter(struct lowering *l, const struct type *type)
{
    struct variable *parameter = variable_make(l->job, l->program, STORAGE_LOCAL, type);
    LIST_ADD(l->job, &l->function->failure_parameters, parameter);
    return expr_variable(l->job, parameter);
}

static void lower_function(struct lowering *l, struct variable *function)
{
    const bool fails = takes_failure_parameters(l->reach, function);
    struct stmt_list list = {0};
    l->function = function;
    l->place = function->place;
    l->run = fails ? add_parameter(l, l->program->context_type) : NULL;
    l->array_bytes = fails ? add_parameter(l, &type_long) : NULL;
    open_list(l, &list);
    const struct stmt *last = function->body;
    for (; last->next; last = last->next)
        lower_statement(l, last);
    lower_statements(l, last->kind == STMT_BLOCK ? last->body : last);
    if (function->type->base->kind != TYPE_VOID && (!list.last || list.last->kind != STMT_RETURN))
        add_empty_return(l);
    function->body = close_list(l, NULL);
}

void normalise_again(struct lowering *l, struct variable *function)
{
    if (!l->form.is_flat)
        return;
    l->function = function;
    l->is_again = true;
    function->body = lower_scope(l, function->body);
}

int64_t frame_bytes_of(const struct variable *function)
{
    const variable_list *locals = &function->facts->locals;
    int64_t bytes = CALL_BYTES;
    for (size_t i = 0; i < function->parameters.count; i++) /* a struct is in both frames */
        bytes += 2 * roundup(type_bytes(function->parameters.items[i]->type), 8);
    for (size_t i = 0; i < locals->count; i++)
        bytes += roundup(type_bytes(locals->items[i]->type), 8) +
                 MAX(locals->items[i]->alignment, type_alignment(locals->items[i]->type)) / 16 * 16;
    return bytes;
}

static void measure_stack(struct lowering *l, const struct variable *function)
{
    struct function_facts *facts = function->facts;
    facts->frame_bytes = function->body ? frame_bytes_of(function) : 0;
    for (size_t i = 0; i < facts->callees.count; i++)
        if (!call_may_recurse(function, facts->callees.items[i]))
            facts->stack_bytes =
                MAX(facts->stack_bytes, facts->callees.items[i]->facts->stack_bytes);
    facts->stack_bytes += facts->frame_bytes;
    if (facts->stack_bytes > STACK_BUDGET && function->name)
        refuse_limit(
            l->job, function->place,
            "'%s' and the functions that it calls need %ld bytes of stack: the limit is 5.5 MiB",
            function->name->text, (long)facts->stack_bytes);
}

struct lowering *normalise(struct job *job, struct program *program, struct reach *reach,
                           struct normal_form form)
{
    struct lowering *l = NEW(job, struct lowering, .job = job, .program = program, .reach = reach,
                             .form = form, .array_budget = expr_integer(job, &type_long, 0));
    if (form.values && program->params_type && !form.is_flat) {
        l->baked = variable_make(job, program, STORAGE_STATIC, program->params_type);
        l->baked->data.bytes.items = (unsigned char *)form.values;
        l->baked->data.bytes.count = (size_t)program->params.bytes;
    }
    for (size_t i = 0; i < reach->functions.count; i++)
        if (reach->functions.items[i] != &reach->anyone)
            lower_function(l, reach->functions.items[i]);
    return l;
}

int64_t measure_stacks(struct lowering *l)
{
    struct reach *reach = l->reach;
    int64_t deepest = 0;
    for (size_t i = 0; i < reach->functions.count; i++) {
        measure_stack(l, reach->functions.items[i]);
        deepest = MAX(deepest, reach->functions.items[i]->facts->stack_bytes);
    }
    /* A call through a pointer that closes a cycle may reach any function. */
    if (reach->anyone.facts->recurses)
        for (size_t i = 0; i < reach->anyone.facts->callees.count; i++)
            reach->anyone.facts->stack_bytes =
                MAX(reach->anyone.facts->stack_bytes,
                    reach->anyone.facts->callees.items[i]->facts->stack_bytes);
    for (size_t i = 0; i < l->needs.count; i++) {
        const struct stack_need *need = &l->needs.items[i];
        need->bytes->integer =
            (uint64_t)(need->caller->facts->frame_bytes + need->callee->facts->stack_bytes);
    }
    l->array_budget->integer =
        (uint64_t)MIN(MAX_ARRAY_BYTES + (int64_t)(64 * KIB), STACK_BUDGET - deepest);
    return reach->has_variable_arrays ? (int64_t)l->array_budget->integer : 0;
}
