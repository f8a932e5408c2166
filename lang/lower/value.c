/* Normalising expressions. */
#include "lang/diagnostic.h"
#include "lang/lower/lowering.h"
#include "lang/tree/library.h"
#include "lang/tree/walk.h"

#include <kiln/detail/abi.h>

/* A taller expression is cut up, since compilers limit the nesting of brackets. */
#define TALLEST 40

/* From left to right: one that is followed by effects is kept as it was before them. */
static void lower_operands(struct lowering *l, struct expr **operands, size_t count)
{
    size_t with_effects = count;
    while (with_effects > 0 && !operands[with_effects - 1]->has_effects)
        with_effects--;
    for (size_t i = 0; i < count; i++) {
        operands[i] = lower_value(l, operands[i]);
        if (i + 1 < with_effects)
            operands[i] = keep(l, operands[i]);
    }
}

/* ---- Objects ---- */

static struct expr *lower_object(struct lowering *l, struct expr *expr)
{
    struct expr *object = expr;
    if (expr->kind == EXPR_MEMBER)
        object = expr_member(l->job, lower_object(l, expr->a), expr->member);
    else if (expr->kind == EXPR_DEREF)
        object = expr_deref(l->job, lower_value(l, expr->a));
    else if (expr->kind != EXPR_VARIABLE)
        return lower_value(l, expr); /* a struct, which comes as a variable */
    else if (expr->variable->storage == STORAGE_TEMPORARY)
        note_local(l, expr->variable);
    else if (expr->variable->storage == STORAGE_FUNCTION)
        object = expr_variable(l->job, reach_address_of(expr->variable));
    object->place = expr->place;
    return object;
}

/* The same object, by an expression that is cheap to repeat and, with `for_good`, that no effect
 * can lead elsewhere. An array stays one, so that compilers still know its bounds. */
static struct expr *pin(struct lowering *l, struct expr *object, bool for_good)
{
    if (object->kind == EXPR_VARIABLE)
        return object;
    struct expr *copy = memcpy(job_allocate(l->job, sizeof *object), object, sizeof *object);
    if (object->kind == EXPR_MEMBER || object->kind == EXPR_ADDRESS) {
        copy->a = pin(l, object->a, for_good);
        return copy;
    }
    struct expr **const parts[] = {&copy->a, &copy->b};
    for (size_t i = 0; i < COUNT_OF(parts) && *parts[i]; i++) {
        struct expr *part = *parts[i];
        if (part->kind == EXPR_OFFSET || part->kind == EXPR_ADDRESS)
            *parts[i] = pin(l, part, for_good);
        else if (for_good || part->height > 1)
            *parts[i] = keep(l, part);
    }
    return copy;
}

static struct expr *load(struct lowering *l, struct expr *object)
{
    return object->type->qualifiers & QUALIFIER_VOLATILE ? copy_value(l, object) : object;
}

static bool is_parameter(const struct expr *expr)
{
    return expr->kind == EXPR_MEMBER && expr->a->kind == EXPR_DEREF &&
           expr->a->a->kind == EXPR_BUILTIN && expr->a->a->op == BUILTIN_PARAMS;
}

static struct expr *lower_load(struct lowering *l, struct expr *expr)
{
    if (l->form.values && is_parameter(expr) && type_is_number(expr->type))
        return expr_load(l->job, expr->type, l->form.values + expr->member->offset);
    struct expr *object = lower_object(l, expr);
    return expr->type->kind == TYPE_VOID ? NULL : load(l, object);
}

static struct expr *lower_assignment(struct lowering *l, struct expr *expr, bool is_used)
{
    struct expr *target = lower_object(l, expr->a), *outer_old = l->old, *old = NULL;
    const bool rereads = is_used && !expr->gives_old && expr_is_bit_field(target);
    if (expr->b->has_effects || expr->reads_old || rereads)
        target = pin(l, target, expr->b->has_effects || rereads);
    if (expr->reads_old) {
        old = load(l, target);
        l->old = old = expr->b->has_effects || (is_used && expr->gives_old) ? keep(l, old) : old;
    }
    struct expr *value = lower_value(l, expr->b);
    l->old = outer_old;
    if (is_used && !expr->gives_old)
        value = keep(l, value);
    add_assignment(l, target, value);
    return expr->gives_old ? old : rereads ? copy_value(l, target) : value;
}

/* ---- Operators ---- */

/* libtcc folds x * 0 and its like, and so would meet a constant in a condition after all. */
static bool may_fold(const struct expr *binary)
{
    const struct expr *constant = expr_is_constant(binary->a) ? binary->a : binary->b;
    return expr_is_constant(constant) && type_is_integer(constant->type) && binary->op != '+' &&
           binary->op != '-' && (constant->integer + 1 <= 2 || constant->integer == UINT32_MAX);
}

static bool is_address(const struct expr *expr)
{
    while (expr->kind == EXPR_CONVERT)
        expr = expr->a;
    return expr->kind == EXPR_ADDRESS || expr->kind == EXPR_OFFSET;
}

/* Folded with a baked value, it would be hidden from check=on. */
static bool is_slip(const struct expr *binary, const struct expr *right)
{
    if (!expr_is_constant(right) || !type_is_integer(right->type))
        return false;
    return op_shifts(binary->op) ? right->integer >= 8 * (uint64_t)binary->type->bytes
                                 : (binary->op == '/' || binary->op == '%') && right->integer == 0;
}

static struct expr *lower_binary(struct lowering *l, struct expr *expr)
{
    struct expr *sides[] = {expr->a, expr->b};
    lower_operands(l, sides, 2);
    for (size_t i = 0; i < 2 && l->form.is_flat; i++)
        if (is_address(sides[i]))
            sides[i] = copy_value(l, sides[i]);
    if (l->job->is_checked && !l->is_again && is_slip(expr, sides[1]))
        sides[1] = copy_value(l, sides[1]);
    struct expr *result = expr_binary(l->job, expr->op, sides[0], sides[1]);
    const bool hides = l->form.is_flat && result->kind == EXPR_BINARY && !op_compares(expr->op) &&
                       may_fold(result);
    return hides ? copy_value(l, result) : result;
}

static struct expr *as_number(struct lowering *l, struct expr *truth)
{
    return expr_is_truth(truth) || expr_is_constant(truth)
               ? expr_unary(l->job, '!', expr_unary(l->job, '!', truth))
               : expr_convert(l->job, expr_convert(l->job, truth, &type_bool), &type_int);
}

static void note_access(void *context, const struct expr *expr)
{
    *(bool *)context |= expr->kind == EXPR_DEREF;
}

/* Whether it may stay within an expression that only sometimes evaluates it. */
static bool may_stay_conditional(const struct lowering *l, const struct expr *value)
{
    bool reads_memory = false;
    if (l->form.has_lanes)
        expr_visit(value, note_access, &reads_memory);
    return !reads_memory && (!l->job->is_checked || l->is_again); /* hooks are statements */
}

/* a && f()   becomes   t = a != 0; if (t) { u = f(); t = u != 0; } */
static struct expr *lower_logical(struct lowering *l, struct expr *expr)
{
    struct job *job = l->job;
    struct expr *a = lower_condition(l, expr->a);
    if (expr_is_constant(a) && (a->integer != 0) == (expr->op == OP_OR))
        return expr_integer(job, &type_int, expr->op == OP_OR);
    struct stmt_list list = {0}, *outer = open_list(l, &list);
    struct expr *b = lower_condition(l, expr->b);
    l->out = outer;
    if (!list.first && may_stay_conditional(l, b))
        return expr_binary(job, expr->op, a, b);
    struct expr *result = copy_value(l, as_number(l, a));
    struct stmt *branch =
        add_stmt(l, STMT_IF, expr->op == OP_AND ? result : expr_unary(job, '!', result));
    open_list(l, &list);
    add_assignment(l, result, as_number(l, b));
    branch->body = close_list(l, outer);
    return result;
}

struct expr *lower_condition(struct lowering *l, struct expr *expr)
{
    if (!expr_is_truth(expr)) {
        struct expr *value = lower_value(l, expr);
        return l->form.is_flat && is_address(value) ? copy_value(l, value) : value;
    }
    struct expr *truth = expr->kind == EXPR_UNARY
                             ? expr_unary(l->job, '!', lower_condition(l, expr->a))
                         : op_is_logical(expr->op) ? lower_logical(l, expr)
                                                   : lower_binary(l, expr);
    return truth->height > TALLEST ? copy_value(l, truth) : truth;
}

static struct expr *lower_choice(struct lowering *l, struct expr *expr)
{
    struct expr *test = lower_condition(l, expr->a), *arms[] = {expr->b, expr->c};
    if (expr_is_constant(test))
        return lower_value(l, arms[!test->integer]);
    struct stmt_list lists[2] = {0}, *outer = l->out;
    for (size_t i = 0; i < 2; i++) {
        open_list(l, &lists[i]);
        arms[i] = lower_value(l, arms[i]);
    }
    l->out = outer;
    if (!lists[0].first && !lists[1].first && type_is_scalar(expr->type) && !l->form.is_flat &&
        may_stay_conditional(l, arms[0]) && may_stay_conditional(l, arms[1]))
        return expr_choice(l->job, test, arms[0], arms[1]);
    struct expr *result = expr->type->kind == TYPE_VOID ? NULL : new_temporary(l, expr->type);
    struct stmt *branch = add_stmt(l, STMT_IF, test);
    for (size_t i = 0; i < 2; i++) {
        open_list(l, &lists[i]);
        if (result)
            add_assignment(l, result, arms[i]);
        *(i == 0 ? &branch->body : &branch->other) = close_list(l, outer);
    }
    return result;
}

static struct expr *lower_block(struct lowering *l, struct expr *expr)
{
    struct expr *array_bytes = l->array_bytes;
    const struct place place = l->place;
    struct stmt_list list = {0}, *outer = open_list(l, &list);
    lower_statements(l, expr->body);
    struct expr *value = expr->a ? lower_value(l, expr->a) : NULL;
    const bool is_literal = value && value->kind == EXPR_ADDRESS &&
                            value->a->kind == EXPR_VARIABLE &&
                            value->a->variable->storage == STORAGE_TEMPORARY;
    if (value && !is_literal)
        value = copy_value(l, value);
    stmt_list_add(outer, close_list(l, outer));
    l->array_bytes = array_bytes;
    l->place = place;
    return value;
}

/* ---- Calls ---- */

/* For a call or a builtin that has effects. */
static struct expr *perform(struct lowering *l, struct expr *expr, bool is_used)
{
    const struct type *type = expr->type;
    if (type->record || (is_used && type->kind != TYPE_VOID))
        return copy_value(l, expr);
    add_stmt(l, STMT_EXPR, expr);
    return NULL;
}

/* Lays the arguments for `...` out in memory, and returns their address. */
static struct expr *pack(struct lowering *l, struct expr *const *arguments, size_t count)
{
    struct job *job = l->job;
    int64_t bytes = 0, offset = 0;
    for (size_t i = 0; i < count; i++)
        bytes += roundup(type_bytes(arguments[i]->type), VARIADIC_SLOT);
    struct expr *store = new_temporary(l, type_array(job, &type_char, bytes + VARIADIC_SLOT));
    struct expr *start = expr_address(job, store, type_pointer(job, &type_char));
    store->variable->alignment = VARIADIC_SLOT;
    for (size_t i = 0; i < count; i++) {
        const struct type *type = type_unqualified(job, arguments[i]->type);
        struct expr *slot =
            expr_offset(job, start, expr_integer(job, &type_long, (uint64_t)offset));
        add_assignment(l, expr_deref(job, expr_convert(job, slot, type_pointer(job, type))),
                       arguments[i]);
        offset += roundup(type_bytes(type), VARIADIC_SLOT);
    }
    return start;
}

static struct expr *fit(struct lowering *l, struct expr *value, const struct type *type,
                        const struct expr *call)
{
    const bool mixes = (type->kind == TYPE_POINTER) != (value->type->kind == TYPE_POINTER) &&
                       !expr_is_constant(value);
    if (type->record != value->type->record || mixes) {
        report_error(l->job, call->place,
                     "this call does not fit the function's definition: give that a prototype");
        stop_at_errors(l->job);
    }
    return expr_convert(l->job, value, type);
}

/* The arguments as the callee takes them. One that was declared as `f()` has not been checked. */
static expr_list arrange(struct lowering *l, const struct expr *call, const struct variable *callee,
                         struct expr *const *given)
{
    const struct type *type = callee ? callee->type : call->a->type->base;
    const bool has_body = callee && !callee->import;
    const size_t fixed =
        has_body ? callee->parameters.count - type->is_variadic : (size_t)type->length;
    expr_list list = {0};
    if (callee &&
        (call->argument_count < fixed || (call->argument_count > fixed && !type->is_variadic))) {
        report_error(l->job, call->place, "the function takes %zu arguments, not %zu", fixed,
                     call->argument_count);
        stop_at_errors(l->job);
    }
    const bool packs = type->is_variadic && (!callee || has_body);
    for (size_t i = 0; i < (packs ? fixed : call->argument_count); i++) {
        struct expr *argument = given[i];
        if (callee && i < fixed)
            argument =
                fit(l, argument, has_body ? callee->parameters.items[i]->type : type->parameters[i],
                    call);
        LIST_ADD(l->job, &list, argument);
    }
    if (packs) {
        struct expr *rest = pack(l, given + fixed, call->argument_count - fixed);
        LIST_ADD(l->job, &list, rest);
    }
    return list;
}

static struct expr *lower_call_again(struct lowering *l, struct expr *expr, bool is_used)
{
    struct expr *call = memcpy(job_allocate(l->job, sizeof *expr), expr, sizeof *expr);
    call->arguments = job_allocate(l->job, expr->argument_count * sizeof(struct expr *));
    for (size_t i = 0; i < expr->argument_count; i++)
        call->arguments[i] = lower_value(l, expr->arguments[i]);
    if (expr->kind == EXPR_CALL && !expr_callee(expr))
        call->a = lower_value(l, expr->a);
    return call->has_effects ? perform(l, call, is_used) : call;
}

static struct expr *lower_call(struct lowering *l, struct expr *expr, bool is_used)
{
    struct job *job = l->job;
    struct variable *callee = expr_callee(expr);
    struct expr **operands = job_allocate(job, (expr->argument_count + 1) * sizeof(struct expr *));
    operands[0] =
        callee ? expr_address(job, expr_variable(job, callee), type_pointer(job, callee->type))
               : expr->a;
    memcpy(operands + 1, expr->arguments, expr->argument_count * sizeof(struct expr *));
    lower_operands(l, operands + (callee != NULL), expr->argument_count + !callee);
    if (!callee && operands[0]->kind == EXPR_ADDRESS)
        operands[0] = copy_value(l, operands[0]); /* so that it stays a call through a pointer */
    expr_list list = arrange(l, expr, callee, operands + 1);
    const struct variable *target = callee ? callee : &l->reach->anyone;
    const bool may_fail = target->facts && takes_failure_parameters(l->reach, target);
    if (may_fail) {
        LIST_ADD(job, &list, l->run ? l->run : expr_integer(job, l->program->context_type, 0));
        LIST_ADD(job, &list, l->run ? l->array_bytes : expr_integer(job, &type_long, 0));
    }
    if (target->facts && l->form.checks_stack &&
        (call_may_recurse(l->function, target) || (!callee && target->facts->recurses)))
        add_failure_if(l, lacks_stack(l, target, NULL),
                       job_format(job, "the stack is full: `%s` recurses too deeply",
                                  l->function->name->text));
    struct expr *call = expr_call(job, operands[0], list.items, list.count);
    job_recycle(job, list.items, list.capacity * sizeof(struct expr *));
    call->place = expr->place;
    struct expr *result = call->has_effects ? perform(l, call, is_used) : call;
    if (may_fail && target->facts->may_fail)
        add_failure_if(l, expr_builtin(job, BUILTIN_FAILED, &type_int, l->run, NULL, 0), NULL);
    if (!is_used || expr->type->kind == TYPE_VOID)
        return NULL;
    return fit(l, result ? result : expr_integer(job, &type_int, 0), expr->type, expr);
}

/* The numbers that follow from a CPU's thread and the size of its block. Null for any other. */
static struct expr *derive_position(struct lowering *l, struct expr *expr)
{
    struct job *job = l->job;
    if (builtins[expr->op].form != FORM_THREAD_NUMBER || expr->op == BUILTIN_RANGE_INDEX)
        return NULL;
    struct expr *count = thread_count(l, expr->a), *warp = expr_integer(job, &type_int, 32);
    struct expr *id = l->form.threads == 1
                          ? expr_integer(job, &type_int, 0)
                          : expr_builtin(job, BUILTIN_THREAD_ID, &type_int, expr->a, NULL, 0);
    /* clang-format off */
    switch (expr->op) {
    case BUILTIN_THREAD_ID: return id;
    case BUILTIN_THREAD_COUNT: return count;
    case BUILTIN_WARP_ID: return expr_binary(job, OP_SHIFT_RIGHT, id, expr_integer(job, &type_int, 5));
    case BUILTIN_LANE_ID: return expr_binary(job, '&', id, expr_integer(job, &type_int, 31));
    default: return expr_choice(job, expr_binary(job, '<', count, warp), count, warp);
    }
    /* clang-format on */
}

static struct expr *place_at(struct lowering *l, struct expr *context, int place)
{
    struct expr *which = expr_integer(l->job, &type_int, (uint64_t)place);
    if (l->form.shape && place / 3 * 3 == KILN_BLOCK_DIM_)
        return expr_integer(l->job, &type_uint, (uint64_t)shape_axis(l->form.shape, place % 3));
    return expr_builtin(l->job, BUILTIN_PLACE, &type_uint, context, &which, 1);
}

/* threadIdx and its like. A CPU's threads have a number, from which their three follow. */
static struct expr *derive_place(struct lowering *l, struct expr *expr)
{
    struct job *job = l->job;
    const int place = (int)expr->arguments[0]->integer, axis = place % 3;
    struct expr *size = place_at(l, expr->a, KILN_BLOCK_DIM_ + axis);
    if (place < KILN_BLOCK_IDX_ && expr_is_constant(size) && size->integer == 1)
        return expr_integer(job, &type_uint, 0);
    if (place >= KILN_BLOCK_IDX_ || l->form.threads == THREADS_LEFT_OPEN)
        return place_at(l, expr->a, place);
    struct expr *index = expr_builtin(job, BUILTIN_THREAD_ID, &type_int, expr->a, NULL, 0),
                *before = expr_integer(job, &type_int, 1);
    for (int i = 0; i < axis; i++)
        before =
            expr_binary(job, '*', before,
                        expr_convert(job, place_at(l, expr->a, KILN_BLOCK_DIM_ + i), &type_int));
    if (!expr_is_constant(before) || before->integer > 1)
        index = expr_binary(job, '/', index, before);
    if (axis < 2 &&
        (!l->form.shape || (int64_t)(before->integer * size->integer) < l->form.threads))
        index = expr_binary(job, '%', index, expr_convert(job, size, &type_int));
    return expr_convert(job, index, &type_uint);
}

static struct expr *lower_builtin(struct lowering *l, struct expr *expr, bool is_used)
{
    struct job *job = l->job;
    if (expr->op == BUILTIN_PARAMS && l->baked) {
        if (!l->baked->is_reached)
            LIST_ADD(job, &l->reach->statics, l->baked);
        l->baked->is_reached = true;
        return expr_address(job, expr_variable(job, l->baked), expr->type);
    }
    if (expr->op == BUILTIN_PLACE)
        return derive_place(l, expr);
    struct expr *operands[4];
    struct expr *position = l->form.threads == THREADS_LEFT_OPEN ? NULL : derive_position(l, expr);
    if (position)
        return position;
    memcpy(operands, expr->arguments, expr->argument_count * sizeof(struct expr *));
    lower_operands(l, operands, expr->argument_count);
    struct expr *builtin =
        expr_builtin(job, (enum builtin)expr->op, expr->type,
                     builtin_needs_run(expr) ? l->run : expr->a, operands, expr->argument_count);
    builtin->place = expr->place;
    struct expr *result =
        builtin_is_pure((enum builtin)expr->op) ? builtin : perform(l, builtin, is_used);
    if (expr->op == BUILTIN_FAIL)
        add_empty_return(l);
    return result;
}

/* ---- Any expression ---- */

static struct expr *lower_conversion(struct lowering *l, struct expr *expr)
{
    if (expr->type->kind != TYPE_VOID)
        return expr_convert(l->job, lower_value(l, expr->a), expr->type);
    lower_effects(l, expr->a);
    return NULL;
}

static struct expr *lower_any(struct lowering *l, struct expr *expr, bool is_used)
{
    struct expr *sides[] = {expr->a, expr->b};
    switch (expr->kind) {
    case EXPR_CONSTANT:
        return expr;
    case EXPR_ADDRESS:
        return expr_address(l->job, lower_object(l, expr->a), expr->type);
    case EXPR_OFFSET:
        lower_operands(l, sides, 2);
        return expr_offset(l->job, sides[0], sides[1]);
    case EXPR_CONVERT:
        return lower_conversion(l, expr);
    case EXPR_UNARY:
    case EXPR_BINARY:
        if (expr_is_truth(expr))
            return lower_condition(l, expr);
        return expr->b ? lower_binary(l, expr)
                       : expr_unary(l->job, expr->op, lower_value(l, expr->a));
    case EXPR_CHOICE:
        return lower_choice(l, expr);
    case EXPR_COMMA:
        lower_effects(l, expr->a);
        return lower_any(l, expr->b, is_used);
    case EXPR_ASSIGN:
        return lower_assignment(l, expr, is_used);
    case EXPR_OLD:
        return l->old;
    case EXPR_CALL:
        return (l->is_again ? lower_call_again : lower_call)(l, expr, is_used);
    case EXPR_BUILTIN:
        return (l->is_again ? lower_call_again : lower_builtin)(l, expr, is_used);
    case EXPR_BLOCK:
        return lower_block(l, expr);
    default:
        return lower_load(l, expr);
    }
}

struct expr *lower_value(struct lowering *l, struct expr *expr)
{
    struct expr *value = lower_any(l, expr, true);
    if (!value || expr->type->kind == TYPE_VOID)
        return NULL;
    const struct expr *inner = value->kind == EXPR_CONVERT ? value->a : value;
    return value->height > TALLEST || (l->form.is_flat && expr_is_truth(inner))
               ? copy_value(l, value)
               : value;
}

void lower_effects(struct lowering *l, struct expr *expr)
{
    if (expr->has_effects)
        lower_any(l, expr, false);
}
