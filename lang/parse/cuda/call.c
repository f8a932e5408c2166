/* Calls, and the operators that may be calls. */
#include "lang/parse/cuda/cxx.h"

struct expr *cxx_context(struct parser *p)
{
    const struct variable *function = p->function.variable;
    return function ? expr_variable(p->job, function->parameters.items[0])
                    : expr_integer(p->job, p->program->context_type, 0);
}

struct expr *cxx_finish_call(struct parser *p, struct expr *function, struct expr *self,
                             const expr_list *arguments, struct place place)
{
    expr_list all = {0};
    struct expr *context = cxx_context(p);
    LIST_ADD(p->job, &all, context);
    if (self)
        LIST_ADD(p->job, &all, self);
    for (size_t i = 0; i < arguments->count; i++)
        LIST_ADD(p->job, &all, arguments->items[i]);
    struct expr *call = as_placed(expr_call(p->job, function, all.items, all.count), place);
    job_recycle(p->job, all.items, all.capacity * sizeof(struct expr *));
    is_complete(p, call->type);
    refuse_destructor(p, call->type, place);
    return as_placed(follow(p, call), place);
}

struct found members_named(struct parser *p, const struct type *class, const char *name,
                           struct place place)
{
    struct found found = {.name = {.name = name_of(p->job, name), .place = place}};
    if (!class->space || class->space->kind != SPACE_CLASS)
        return found;
    look_in(p, class->space, &found);
    /* A base's constructors and assignments are not the class's. */
    if (found.functions.count > 0 && found.functions.items[0]->space != class->space &&
        (strcmp(name, "constructor of") == 0 || strcmp(name, "operator=") == 0))
        found.functions.count = 0;
    return found;
}

struct fallback {
    const struct type *type;
    struct expr *value;
};

static void read_fallback(struct parser *p, void *context)
{
    struct fallback *fallback = context;
    fallback->value =
        convert_implicitly(p, parse_assignment(p), fallback->type, "a default argument");
}

static struct expr *self_for(struct parser *p, const struct function *function, struct expr *object,
                             struct place place)
{
    if (!object || !derives_from(p, object->type, function->owner->type))
        fail(p, place, "'%s' needs an object", function->variable->name->text);
    const struct type *class =
        type_qualified(p->job, function->owner->type, function->declarator.qualifiers);
    return expr_convert(p->job, address_of(p, object), type_pointer(p->job, class));
}

struct expr *call_function(struct parser *p, struct function *function, const struct call *call)
{
    const struct place place = call->callees.name.place;
    const size_t first = call->is_operator && function->owner;
    struct expr *object = first ? call->arguments[0] : call->object;
    struct variable *variable = function->variable;
    expr_list arguments = {0};
    for (size_t i = first; i < call->count; i++)
        LIST_ADD(p->job, &arguments, call->arguments[i]);
    if (!function->item)
        return make_call(p, expr_variable(p->job, variable), &arguments, place);
    if (function->item->marks & MARK_GLOBAL)
        fail_foreign(p, place, "launches from a kernel");
    if (function->item->marks & (MARK_DELETED | MARK_DEFAULTED))
        fail(p, place, "'%s' is deleted", variable->name->text);
    want(p, function, place);
    struct expr *self = function->has_self ? self_for(p, function, object, place) : NULL;
    for (size_t i = 0; i < (size_t)variable->type->length; i++) {
        struct fallback given = {variable->type->parameters[i], NULL};
        if (i < arguments.count) {
            arguments.items[i] =
                convert_implicitly(p, arguments.items[i], given.type, "an argument");
            continue;
        }
        replay(p, function->declarator.parameters.items[i]->fallback, function->space, IN_FUNCTION,
               read_fallback, &given);
        LIST_ADD(p->job, &arguments, given.value);
    }
    struct expr *result =
        cxx_finish_call(p, value_of(p, expr_variable(p->job, variable)), self, &arguments, place);
    job_recycle(p->job, arguments.items, arguments.capacity * sizeof(struct expr *));
    if (self || !object || !object->has_effects)
        return result;
    return expr_comma(p->job, value_of(p, object), result);
}

struct expr *resolve_and_call(struct parser *p, const struct call *call)
{
    struct function *function = resolve(p, call);
    if (!function)
        fail_to_resolve(p, call);
    return call_function(p, function, call);
}

struct expr *cxx_call_object(struct parser *p, struct expr *object, expr_list *arguments,
                             struct place place)
{
    const struct call call = {.callees = members_named(p, object->type, "operator()", place),
                              .object = object,
                              .arguments = arguments->items,
                              .count = arguments->count};
    if (call.callees.functions.count == 0)
        fail(p, place, "cannot call '%s', which has no operator() for the device",
             type_spell(p->job, object->type));
    return resolve_and_call(p, &call);
}

/* ---- Operators ---- */

static const char *spell_operator(struct parser *p, int op)
{
    const char text[] = {(char)(op >> 16), (char)(op >> 8), (char)op, op == '[' ? ']' : '\0', '\0'};
    return job_format(p->job, "operator%s", text + !text[0] + !text[1]);
}

static struct call operator_call(struct parser *p, int op, struct expr *const *operands,
                                 size_t count, struct place place)
{
    struct call call = {.callees =
                            members_named(p, operands[0]->type, spell_operator(p, op), place),
                        .arguments = operands,
                        .count = count,
                        .is_operator = true,
                        .is_direct = true};
    struct found others = {.name = call.callees.name};
    struct space *space = p->around.space;
    for (size_t i = 0; i < count; i++)
        call.is_direct &= !operands[i]->type->record;
    if (op == '=' || op == '[' || op == ARROW)
        return call;
    for (; space && others.functions.count == 0; space = space->outer)
        if (space->kind != SPACE_CLASS)
            look_in(p, space, &others);
    for (size_t i = 0; i < count; i++)
        look_beside(p, operands[i]->type, &others);
    for (size_t i = 0; i < others.functions.count; i++)
        LIST_ADD(p->job, &call.callees.functions, others.functions.items[i]);
    job_recycle(p->job, others.functions.items, others.functions.capacity * sizeof(struct item *));
    return call;
}

struct expr *cxx_operator(struct parser *p, int op, struct expr **operands, size_t count,
                          struct place place)
{
    const struct type *last = operands[count - 1]->type;
    if (!operands[0]->type->record && !operands[0]->type->space && !last->record && !last->space)
        return NULL;
    const struct call call = operator_call(p, op, operands, count, place);
    struct function *function = p->around.is_pattern ? NULL : resolve(p, &call);
    if (function && !(function->item->marks & MARK_DEFAULTED))
        return call_function(p, function, &call);
    job_recycle(p->job, call.callees.functions.items,
                call.callees.functions.capacity * sizeof(struct item *));
    const bool assigns = (op & 0xff) == '=' && !op_compares(op);
    for (size_t i = assigns; i < count && op != '=' && op != '!' && op != ',' && !op_is_logical(op);
         i++)
        operands[i] = cxx_as_builtin(p, operands[i]);
    return NULL;
}

static struct expr *as_truth(struct parser *p, int op, struct expr *result)
{
    const bool is_truth = op == '!' || op_compares(op) || op_is_logical(op);
    return is_truth && !expr_is_truth(result)
               ? as_placed(expr_convert(p->job, result, &type_bool), result->place)
               : result;
}

struct expr *cxx_unary(struct parser *p, int op, struct expr *a, struct place place)
{
    if (op == '&') {
        struct expr *own = members_named(p, a->type, "operator&", place).functions.count > 0
                               ? cxx_operator(p, op, &(struct expr *){a}, 1, place)
                               : NULL;
        return own ? own : make_unary(p, op, cxx_as_object(p, a), place);
    }
    struct expr *call = cxx_operator(p, op, &a, 1, place);
    return call ? call : as_truth(p, op, make_unary(p, op, a, place));
}

/* An expression for the same value that can be used twice. It adds to *effects. */
static struct expr *evaluate_once(struct parser *p, struct expr *value, struct expr **effects)
{
    struct expr *copy =
        expr_variable(p->job, make_temporary(p, type_unqualified(p->job, value->type)));
    *effects = expr_comma(p->job, *effects, expr_assign(p->job, copy, value));
    return copy;
}

/* On a GPU, a count past the width shifts all bits out. */
static struct expr *make_shift(struct parser *p, int op, struct expr *a, struct expr *b,
                               struct place place)
{
    struct job *job = p->job;
    struct expr *shift = make_binary(p, op, a, b, place), *effects = NULL;
    const struct type *type = shift->type;
    struct expr *count = expr_convert(job, value_of(p, b), &type_uint),
                *last = expr_integer(job, &type_uint, (uint64_t)(8 * type->bytes - 1));
    if (expr_is_constant(count) && count->integer <= last->integer)
        return shift;
    a = expr_convert(job, value_of(p, a), type);
    if (count->has_effects || count->height > 3 || job->is_checked) {
        a = evaluate_once(p, a, &effects);
        count = evaluate_once(p, count, &effects);
    }
    struct expr *is_within = expr_binary(job, OP_AT_MOST, count, last);
    struct expr *zero = expr_integer(job, type, 0);
    const bool keeps_sign = op == OP_SHIFT_RIGHT && type->is_signed;
    if (!keeps_sign || job->is_checked) /* which must see the count as it is */
        shift = expr_binary(job, '&', make_binary(p, op, a, count, place),
                            expr_choice(job, is_within, expr_integer(job, type, UINT64_MAX), zero));
    if (keeps_sign) {
        struct expr *clamped =
            make_binary(p, op, a, expr_choice(job, is_within, count, last), place);
        shift = job->is_checked ? expr_binary(job, '|', shift, clamped) : clamped;
    }
    return as_placed(expr_comma(job, effects, shift), place);
}

struct expr *cxx_binary(struct parser *p, int op, struct expr *a, struct expr *b,
                        struct place place)
{
    struct expr *operands[] = {a, b};
    struct expr *call = cxx_operator(p, op, operands, 2, place);
    return call ? call
                : as_truth(p, op,
                           (op_shifts(op) ? make_shift : make_binary)(p, op, operands[0],
                                                                      operands[1], place));
}

struct expr *cxx_choice(struct parser *p, struct expr *test, struct expr *yes, struct expr *no,
                        struct place place)
{
    if (yes->type->record != no->type->record &&
        fit_of(p, no, decayed(p, yes->type), true) < fit_of(p, yes, decayed(p, no->type), true))
        no = convert_implicitly(p, no, decayed(p, yes->type), "'?:'");
    else if (yes->type->record != no->type->record)
        yes = convert_implicitly(p, yes, decayed(p, no->type), "'?:'");
    if (yes->type->record && is_lvalue(yes) != is_lvalue(no)) {
        yes = convert_implicitly(p, yes, decayed(p, yes->type), "'?:'");
        no = convert_implicitly(p, no, decayed(p, no->type), "'?:'");
    }
    yes = value_of(p, yes);
    no = value_of(p, no);
    const struct type *type = cxx_type_of(yes);
    if (!is_same_unqualified(type, cxx_type_of(no)) || type->kind == TYPE_VOID)
        return make_choice(p, test, yes, no, place);
    return as_placed(expr_choice(p->job, condition_of(p, test), expr_convert(p->job, yes, type),
                                 expr_convert(p->job, no, type)),
                     place);
}

static struct expr *assign_class(struct parser *p, struct expr *target, struct expr *value,
                                 struct place place)
{
    if (!derives_from(p, value->type, target->type) || value->type->record != target->type->record)
        value =
            convert_implicitly(p, value, type_unqualified(p->job, target->type), "an assignment");
    if (!has_custom(p, target->type, OWN_ASSIGNMENT)) {
        struct expr *plain =
            make_assignment(p, 0, target, make_object(p, target->type, place), place);
        plain = expr_assign(p->job, plain->a, value);
        plain->overwrites = true;
        return as_placed(plain, place);
    }
    struct stmt_list stores = {0};
    struct expr *effects = NULL, *from = evaluate_once(p, address_of(p, value), &effects),
                *to = evaluate_once(p, address_of(p, target), &effects);
    add_expression(p, &stores, effects);
    copy_members(p, expr_deref(p->job, to), expr_deref(p->job, from), true, &stores);
    return as_placed(expr_deref(p->job, expr_comma(p->job, make_block(p, stores.first, NULL), to)),
                     place);
}

/* In C++ the right side is evaluated first. */
struct expr *cxx_assignment(struct parser *p, int op, struct expr *target, struct expr *value,
                            struct place place)
{
    struct job *job = p->job;
    struct expr *operands[] = {cxx_as_object(p, target), value}, *effects = NULL;
    target = operands[0];
    if (value->type == &type_braces && op == 0)
        operands[1] =
            convert_implicitly(p, value, type_unqualified(job, target->type), "an assignment");
    const bool is_copy = op == 0 && derives_from(p, operands[1]->type, target->type) &&
                         !has_custom(p, target->type, OWN_ASSIGNMENT);
    struct expr *call = is_copy ? NULL : cxx_operator(p, op << 8 | '=', operands, 2, place);
    if (call)
        return call;
    value = value_of(p, operands[1]);
    if (op == 0 && has_custom(p, target->type, OWN_ASSIGNMENT) && target->type->record)
        return assign_class(p, target, value, place);
    if (!expr_is_constant(value) && (target->has_effects || value->has_effects) &&
        (op != 0 || target->kind != EXPR_VARIABLE) && value->type->kind != TYPE_VOID)
        value = evaluate_once(p, value, &effects);
    if (op == 0 && target->type->record)
        return expr_comma(job, effects, assign_class(p, target, value, place));
    if (!op_shifts(op) || !type_is_integer(target->type))
        return expr_comma(job, effects, make_assignment(p, op, target, value, place));
    struct expr *assignment = make_assignment(p, op, target, value, place),
                *old = expr_make(job, EXPR_OLD, assignment->type, NULL, NULL);
    old->member = expr_is_bit_field(target) ? target->member : NULL;
    assignment = expr_assign(
        job, target, expr_convert(job, make_shift(p, op, old, value, place), assignment->type));
    assignment->reads_old = true;
    return expr_comma(job, effects, as_placed(assignment, place));
}
