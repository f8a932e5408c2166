#include "lang/check/calls.h"

#include "lang/check/imports.h"
#include "lang/flow/traits.h"
#include "lang/threads/meetings.h"

bool passes_doubts(const struct variable *function)
{
    return function && function->facts &&
           (function->facts->traits & TRAIT_MEETS ||
            (function->watched && function->watched->may_lack_result)) &&
           !function->facts->is_address_taken && !function->kernel;
}

/* ---- Functions ---- */

static void add_argument(struct checking *c, struct expr *argument, bool has_doubt, expr_list *own,
                         expr_list *more)
{
    struct job *job = c->l->job;
    if (argument->type->record) {
        const struct pointer pointer = check_struct(c, argument, false);
        LIST_ADD(job, own, pointer.address);
        LIST_ADD(job, more, pointer.object);
        return;
    }
    has_doubt &= type_is_number(argument->type);
    const struct value value = (has_doubt ? check_passing : check_value)(c, argument);
    LIST_ADD(job, own, value.expr);
    if (has_object(c, argument->type))
        LIST_ADD(job, more, value.object);
    if (has_doubt)
        LIST_ADD(job, more, value.doubt ? value.doubt : make_int(c->l, 0));
}

/* A thread that is leaving may hold rubbish in place of the pointer. */
static void open_guarded_call(struct checking *c, struct expr *pointer, struct branch *branch)
{
    struct job *job = c->l->job;
    add_slip_if(c, make_int(c->l, 1), CHECK_CALL, NULL, pointer, 0, line_here(c, NULL));
    open_branch(c, expr_unary(job, '!', add_pause(c)), branch);
}

static struct expr *make_call(struct checking *c, struct expr *call, struct expr *target)
{
    struct lowering *l = c->l;
    struct job *job = l->job;
    const struct variable *callee = expr_callee(call);
    const size_t given = callee ? callee->parameters.count : call->argument_count;
    const bool meets = traits_of(call) & TRAIT_MEETS;
    struct expr *made = memcpy(job_allocate(job, sizeof *made), call, sizeof *made);
    expr_list own = {0}, more = {0};
    LIST_ADD(job, &more, c->port);
    LIST_ADD(job, &more, line_here(c, call));
    LIST_ADD(job, &more, make_op(l, level_here(c), '+', make_int(l, meets)));
    if (call->type->record) {
        const struct pointer result = check_struct(c, target, true);
        LIST_ADD(job, &more, result.address);
        LIST_ADD(job, &more, result.object);
        made->type = &type_void;
    }
    if (!callee)
        made->a = add_copy(l, check_value(c, call->a).expr);
    for (size_t i = 0; i < call->argument_count; i++)
        add_argument(c, call->arguments[i], i < given && passes_doubts(callee), &own, &more);
    for (size_t i = 0; i < more.count; i++)
        LIST_ADD(job, &own, more.items[i]);
    made->arguments = own.items;
    made->argument_count = own.count;
    if (meets)
        add_mark(c);
    return made;
}

static struct value check_call(struct checking *c, struct expr *call, struct expr *target)
{
    struct lowering *l = c->l;
    const struct variable *callee = expr_callee(call);
    struct expr *made = make_call(c, call, target);
    struct value result = {0};
    struct branch branch;
    if (target && !call->type->record)
        result.expr = add_copy(l, expr_convert(l->job, make_int(l, 0), call->type));
    if (result.expr && call->type->kind == TYPE_POINTER)
        result.object = add_copy(l, object_numbered(c, CHECK_UNKNOWN));
    if (!callee)
        open_guarded_call(c, made->a, &branch);
    add_stmt(l, STMT_EXPR, result.expr ? expr_assign(l->job, result.expr, made) : made);
    if (result.object && has_object(c, call->type))
        add_assignment(l, result.object, at_offset(c, c->port, PORT(result), c->bytes_type));
    if (!callee)
        close_branch(c, &branch);
    if (result.expr && passes_doubts(callee))
        result.doubt = add_copy(l, at_offset(c, c->port, PORT(doubt), &type_int));
    return result;
}

/* ---- Builtins ---- */

static struct value check_meeting(struct checking *c, struct expr *meeting)
{
    struct lowering *l = c->l;
    const enum builtin_form form = builtins[meeting->op].form;
    const bool moves = form == FORM_BROADCAST || form == FORM_EXCHANGE;
    struct expr *value =
                    form == FORM_BARRIER ? NULL : at_offset(c, c->port, PORT(value), meeting->type),
                *doubt = at_offset(c, c->port, PORT(doubt), &type_int),
                *others[] = {make_int(l, 0), make_int(l, 0)};
    for (size_t i = 1; i < meeting->argument_count; i++)
        others[i - 1] = add_snapshot(l, check_value(c, meeting->arguments[i]).expr);
    if (value) {
        const struct value given = (moves ? check_passing : check_value)(c, meeting->arguments[0]);
        add_assignment(l, value, expr_convert(l->job, given.expr, value->type));
        add_assignment(l, doubt, given.doubt ? given.doubt : make_int(l, 0));
    }
    c->has_finer_order |= meeting->op > BUILTIN_BLOCK_BROADCAST;
    add_mark(c);
    add_hook(c, PORT(meet), &type_void,
             ARGUMENTS(make_int(l, meeting->op), make_int(l, meeting_kind(meeting->type)),
                       others[0], others[1], level_here(c), line_here(c, meeting)));
    return (struct value){value ? add_copy(l, value) : NULL, NULL,
                          moves ? add_copy(l, doubt) : NULL};
}

static struct expr *check_atomic(struct checking *c, struct expr *atomic, bool is_used)
{
    struct job *job = c->l->job;
    const bool is_of_block = atomic->op >= BUILTIN_SHARED_ATOMIC_ADD;
    const int op = atomic->op - (is_of_block ? BUILTIN_SHARED_ATOMIC_ADD - BUILTIN_ATOMIC_ADD : 0);
    const int how = op == BUILTIN_ATOMIC_ADD        ? CHECK_ATOMIC_ADD
                    : op == BUILTIN_ATOMIC_EXCHANGE ? CHECK_ATOMIC_EXCHANGE
                    : op == BUILTIN_ATOMIC_CAS      ? CHECK_ATOMIC_CAS
                                                    : CHECK_ATOMIC_UPDATE;
    c->has_finer_order |= how != CHECK_ATOMIC_ADD;
    struct expr *arguments[3];
    struct pointer pointer = check_pointer(c, atomic->arguments[0]);
    pointer.address = add_copy(c->l, pointer.address);
    for (size_t i = 1; i < atomic->argument_count; i++)
        arguments[i] = check_value(c, atomic->arguments[i]).expr;
    arguments[0] = expr_convert(
        job,
        add_touch(c, pointer, make_long(c->l, atomic->type->bytes), (int)atomic->type->bytes,
                  how + is_of_block * CHECK_OF_BLOCK + is_used * CHECK_IS_USED,
                  line_here(c, atomic)),
        atomic->arguments[0]->type);
    return expr_builtin(job, (enum builtin)atomic->op, atomic->type, NULL, arguments,
                        atomic->argument_count);
}

static void add_fence(struct checking *c)
{
    c->has_finer_order = true;
    add_hook(c, PORT(fence), &type_void, NULL, 0);
}

/* qsort() moves its items by this function, which would read their padding. */
static bool swaps_bytes(const struct variable *callee)
{
    return callee && callee->name && strcmp(callee->name->text, "kiln_swap_bytes_") == 0;
}

static void add_swapping(struct checking *c, struct expr *call)
{
    const struct pointer first = check_pointer(c, call->arguments[0]);
    struct expr *second = check_value(c, call->arguments[1]).expr,
                *bytes = check_value(c, call->arguments[2]).expr;
    add_hook(c, PORT(swap), &type_void,
             ARGUMENTS(first.object, first.address, second, bytes, line_here(c, call)));
}

static struct expr *check_operand(void *context, struct expr *expr)
{
    return check_value(context, expr).expr;
}

void check_action(struct checking *c, struct expr *action, struct expr *target)
{
    struct lowering *l = c->l;
    const struct variable *callee = action->kind == EXPR_CALL ? expr_callee(action) : NULL;
    const enum builtin builtin = action->kind == EXPR_BUILTIN ? (enum builtin)action->op : 0;
    struct expr *rest = NULL;
    struct value result = {0};
    if (callee && callee->import)
        result = check_import(c, action);
    else if (swaps_bytes(callee))
        add_swapping(c, action);
    else if (action->kind == EXPR_CALL && !(callee && callee->facts->is_unwatched))
        result = check_call(c, action, target);
    else if (builtin == BUILTIN_FENCE)
        add_fence(c);
    else if (builtin_is_collective(builtin))
        result = check_meeting(c, action);
    else if (builtins[builtin].form == FORM_ATOMIC)
        rest = check_atomic(c, action, target != NULL);
    else
        rest = expr_map(l->job, action, check_operand, c);
    if (rest && target)
        result.expr = add_copy(l, rest);
    else if (rest)
        add_stmt(l, STMT_EXPR, rest);
    if (target && result.expr)
        check_store(c, target, result);
}
