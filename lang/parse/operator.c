/* C's rules for the types of operands. What gcc 14 or clang 20 reject is an error here. */
#include "lang/parse/parser.h"
#include "lang/tree/library.h"

static const char *spell(struct parser *p, const struct expr *expr)
{
    return type_spell(p->job, expr->type);
}

bool is_object(const struct expr *expr)
{
    while (expr->kind == EXPR_MEMBER)
        expr = expr->a;
    return expr->kind == EXPR_VARIABLE || expr->kind == EXPR_DEREF;
}

bool is_complete(struct parser *p, const struct type *type)
{
    if (p->cxx && type->record && type->space)
        cxx_complete(p, type);
    return type_is_complete(type);
}

struct expr *as_result(struct parser *p, struct expr *expr, struct place place)
{
    if (is_object(expr))
        expr = expr_make(p->job, EXPR_CONVERT, type_unqualified(p->job, expr->type), expr, NULL);
    return as_placed(expr, place);
}

/* The bit-field that it reads or has assigned to, or null. */
static const struct member *bit_field_of(const struct expr *expr)
{
    if (expr->kind == EXPR_ASSIGN)
        expr = expr->a;
    return expr_is_bit_field(expr) || (expr->kind == EXPR_OLD && expr->member) ? expr->member
                                                                               : NULL;
}

struct expr *value_of(struct parser *p, struct expr *expr)
{
    struct job *job = p->job;
    const struct type *type = expr->type;
    const struct member *bit_field = bit_field_of(expr);
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION)
        return as_placed(
            expr_address(job, expr,
                         type_pointer(job, type->kind == TYPE_ARRAY ? type->base : type)),
            expr->place);
    if (type->record && !is_complete(p, type))
        fail(p, expr->place, "this has the incomplete type '%s'", spell(p, expr));
    if (expr->kind == EXPR_VARIABLE && expr->variable->constant)
        return as_placed(
            memcpy(job_allocate(job, sizeof *expr), expr->variable->constant, sizeof *expr),
            expr->place);
    if (bit_field && bit_field->bits <= 32)
        return expr_convert(job, expr,
                            bit_field->bits < 32 || type->is_signed ? &type_int : &type_uint);
    return expr;
}

struct expr *condition_of(struct parser *p, struct expr *expr)
{
    expr = value_of(p, p->cxx && expr->type->record ? cxx_cast(p, expr, &type_bool, expr->place)
                                                    : expr);
    if (!type_is_scalar(expr->type))
        fail(p, expr->place, "a condition is a number or a pointer, not '%s'", spell(p, expr));
    return expr_test(p->job, expr);
}

struct expr *integer_of(struct parser *p, struct expr *expr, const struct type *type)
{
    expr = value_of(p, p->cxx ? cxx_as_builtin(p, expr) : expr);
    if (!type_is_integer(expr->type))
        fail(p, expr->place, "expected an integer, not '%s'", spell(p, expr));
    return expr_convert(p->job, expr, type ? type : type_promoted(expr->type));
}

/* ---- Conversions ---- */

bool is_null(const struct expr *expr)
{
    const struct type *type = expr->type;
    return expr_is_constant(expr) &&
           (type_is_integer(type) || (type->kind == TYPE_POINTER && type->base->kind == TYPE_VOID &&
                                      !type->base->qualifiers)) &&
           expr->integer == 0;
}

/* Compilers only warn of a qualifier that is lost, and of a difference in sign. */
static bool pointers_agree(const struct type *a, const struct type *b)
{
    a = a->base;
    b = b->base;
    return a->kind == TYPE_VOID || b->kind == TYPE_VOID || types_match(a, b) ||
           (a->kind == TYPE_INTEGER && b->kind == TYPE_INTEGER && a->rank == b->rank);
}

static struct expr *convert(struct parser *p, struct expr *value, const struct type *type)
{
    if (type->kind == TYPE_POINTER && !expr_is_constant(value) && p->function.variable)
        p->function.variable->makes_pointers |=
            value->type->kind != TYPE_POINTER ||
            (p->cxx && value->type->base->qualifiers & ~type->base->qualifiers & QUALIFIER_CONST) ||
            (type_holds_pointer(type->base) && !type_holds_pointer(value->type->base) &&
             !p->cursor.library);
    return expr_convert(p->job, value, type);
}

struct expr *convert_implicitly(struct parser *p, struct expr *expr, const struct type *type,
                                const char *doing)
{
    struct expr *value = p->cxx ? cxx_convert(p, expr, type) : NULL;
    if (value)
        return value;
    value = value_of(p, expr);
    const struct type *from = value->type;
    const bool to_pointer = type->kind == TYPE_POINTER, from_pointer = from->kind == TYPE_POINTER;
    if ((type_is_number(type) && type_is_number(from)) ||
        (type->kind == TYPE_BOOL && from_pointer) ||
        (to_pointer && (is_null(value) || (from_pointer && pointers_agree(type, from)))) ||
        (type->record && type->record == from->record)) {
        value = convert(p, value, type);
        return expr_is_constant(value) ? as_placed(value, expr->place) : value;
    }
    const char *kind = to_pointer && from_pointer ? " pointer" : "";
    fail(p, expr->place, "incompatible%s types in %s: '%s' is wanted, not '%s'", kind, doing,
         type_spell(p->job, type), spell(p, value));
}

struct expr *make_cast(struct parser *p, struct expr *expr, const struct type *type,
                       struct place place)
{
    struct expr *value = value_of(p, expr);
    const struct type *from = value->type;
    const bool mixes = (type->kind == TYPE_POINTER && from->kind == TYPE_REAL) ||
                       (type->kind == TYPE_REAL && from->kind == TYPE_POINTER);
    if (type->kind == TYPE_VOID || (type_is_scalar(type) && type_is_scalar(from) && !mixes) ||
        (type->record && type->record == from->record))
        return as_result(p, convert(p, value, type), place);
    if (type->record && type->record->is_union)
        fail_foreign(p, place, "a cast to a union");
    fail(p, place, "cannot cast '%s' to '%s'", spell(p, value), type_spell(p->job, type));
}

/* ---- Operators ---- */

struct expr *make_size(struct parser *p, const struct type *type, struct place place)
{
    if (!is_complete(p, type) && type->kind != TYPE_VOID && type->kind != TYPE_FUNCTION)
        fail(p, place, "the size of the incomplete type '%s' is not known",
             type_spell(p->job, type));
    struct expr *size =
        expr_integer(p->job, &type_ulong, (uint64_t)type_bytes(type_fixed_part(type)));
    if (type->count)
        size = expr_binary(p->job, '*',
                           expr_convert(p->job, expr_variable(p->job, type->count), &type_ulong),
                           size);
    return as_placed(size, place);
}

static struct expr *make_address(struct parser *p, struct expr *object, struct place place)
{
    if (!is_object(object) || expr_is_bit_field(object))
        fail(p, place, "cannot take the address of %s",
             is_object(object) ? "a bit-field" : "a value");
    return as_placed(expr_address(p->job, object, type_pointer(p->job, object->type)), place);
}

struct expr *make_unary(struct parser *p, int op, struct expr *a, struct place place)
{
    if (op == '&')
        return make_address(p, a, place);
    if (op == '!')
        return as_placed(expr_unary(p->job, op, condition_of(p, a)), place);
    a = value_of(p, a);
    if (op == '*' && a->type->kind == TYPE_POINTER)
        return as_placed(expr_deref(p->job, a), place);
    if (op == '*' || (op == '~' ? !type_is_integer(a->type) : !type_is_number(a->type)))
        fail(p, place, "invalid operand of unary '%c': '%s'", op, spell(p, a));
    a = expr_convert(p->job, a, type_promoted(a->type));
    return as_result(p, op == '+' ? a : expr_unary(p->job, op, a), place);
}

static struct expr *move_pointer(struct parser *p, int op, struct expr *pointer, struct expr *count,
                                 struct place place)
{
    struct job *job = p->job;
    const struct type *type = pointer->type, *element = type->base;
    make_size(p, element, place);
    count = expr_convert(job, count, &type_long);
    if (op == '-')
        count = expr_unary(job, '-', count);
    if (element->count)
        count = expr_binary(job, '*', count, expr_variable(job, element->count));
    if (type_is_complete(element))
        return expr_offset(job, pointer, count);
    pointer = expr_convert(job, pointer, type_pointer(job, &type_char));
    return expr_convert(job, expr_offset(job, pointer, count), type);
}

/* `i + p` evaluates i first, as `p + i` would not. */
static struct expr *add_to_integer(struct parser *p, struct expr *count, struct expr *pointer,
                                   struct place place)
{
    struct job *job = p->job;
    if (expr_is_constant(count) || (!count->has_effects && !pointer->has_effects))
        return move_pointer(p, '+', pointer, count, place);
    struct expr *kept = expr_variable(job, make_temporary(p, &type_long));
    return expr_comma(job, expr_assign(job, kept, expr_convert(job, count, &type_long)),
                      move_pointer(p, '+', pointer, kept, place));
}

static struct expr *make_pointer_binary(struct parser *p, int op, struct expr *a, struct expr *b,
                                        struct place place)
{
    struct job *job = p->job;
    const bool a_points = a->type->kind == TYPE_POINTER, b_points = b->type->kind == TYPE_POINTER;
    if ((!a_points && !type_is_integer(a->type)) || (!b_points && !type_is_integer(b->type)))
        return NULL;
    if (op_compares(op) && (a_points || b_points))
        return expr_binary(job, op, expr_convert(job, a, &type_ulong),
                           expr_convert(job, b, &type_ulong));
    if ((op == '+' || op == '-') && a_points && !b_points)
        return move_pointer(p, op, a, b, place);
    if (op == '+' && !a_points && b_points)
        return add_to_integer(p, a, b, place);
    if (op != '-' || !a_points || !b_points || !types_match(a->type->base, b->type->base))
        return NULL;
    struct expr *bytes =
        expr_binary(job, '-', expr_convert(job, a, &type_long), expr_convert(job, b, &type_long));
    return expr_binary(job, '/', bytes,
                       expr_convert(job, make_size(p, a->type->base, place), &type_long));
}

struct expr *make_binary(struct parser *p, int op, struct expr *a, struct expr *b,
                         struct place place)
{
    struct job *job = p->job;
    if (op_is_logical(op)) {
        a = condition_of(p, a);
        return as_result(p, expr_binary(job, op, a, condition_of(p, b)), place);
    }
    a = value_of(p, a);
    b = value_of(p, b);
    struct expr *result = NULL;
    const bool takes_reals = op == '+' || op == '-' || op == '*' || op == '/' || op_compares(op);
    if (!type_is_number(a->type) || !type_is_number(b->type)) {
        result = make_pointer_binary(p, op, a, b, place);
    } else if (takes_reals || (type_is_integer(a->type) && type_is_integer(b->type))) {
        const struct type *type =
            op_shifts(op) ? type_promoted(a->type) : type_common(a->type, b->type);
        result = expr_binary(job, op, expr_convert(job, a, type),
                             expr_convert(job, b, op_shifts(op) ? &type_int : type));
    }
    const char text[] = {(char)(op >> 8), (char)op, '\0'};
    if (!result)
        fail(p, place, "invalid operands of '%s': '%s' and '%s'%s", text + !text[0], spell(p, a),
             spell(p, b), op == '%' ? "; fmod() takes floats" : "");
    return as_result(p, result, place);
}

static const struct type *type_of_choice(struct parser *p, const struct expr *yes,
                                         const struct expr *no)
{
    const struct type *a = yes->type, *b = no->type;
    if (type_is_number(a) && type_is_number(b))
        return type_common(a, b);
    if (a->kind == TYPE_VOID || b->kind == TYPE_VOID)
        return &type_void;
    if ((a->record && a->record == b->record) || (a->kind == TYPE_POINTER && is_null(no)))
        return a;
    if (b->kind == TYPE_POINTER && is_null(yes))
        return b;
    if (a->kind != TYPE_POINTER || b->kind != TYPE_POINTER)
        return NULL;
    const bool takes_b =
        b->base->kind == TYPE_VOID || (a->base->kind != TYPE_VOID && !type_is_complete(a->base));
    if (a->base->kind != TYPE_VOID && b->base->kind != TYPE_VOID && !types_match(a->base, b->base))
        return NULL;
    return type_pointer(p->job, type_qualified(p->job, takes_b ? b->base : a->base,
                                               a->base->qualifiers | b->base->qualifiers));
}

struct expr *make_choice(struct parser *p, struct expr *test, struct expr *yes, struct expr *no,
                         struct place place)
{
    test = condition_of(p, test);
    yes = value_of(p, yes);
    no = value_of(p, no);
    const struct type *type = type_of_choice(p, yes, no);
    if (!type)
        fail(p, place, "the two sides of '?:' have the incompatible types '%s' and '%s'",
             spell(p, yes), spell(p, no));
    return as_result(
        p,
        expr_choice(p->job, test, expr_convert(p->job, yes, type), expr_convert(p->job, no, type)),
        place);
}

static const char *cure_for_const(const struct parser *p, const struct expr *target)
{
    while (target->kind != EXPR_VARIABLE && target->kind != EXPR_BUILTIN && target->a)
        target = target->a;
    if (target->kind == EXPR_BUILTIN && target->op == BUILTIN_PARAMS)
        return ": a parameter is set by the host";
    const struct kernel *kernel = p->program->kernels.count > 0 && !p->job->is_cuda
                                      ? p->program->kernels.items[p->program->kernels.count - 1]
                                      : NULL;
    for (size_t i = 0; kernel && target->kind == EXPR_VARIABLE && i < kernel->arguments.list.count;
         i++)
        if (kernel->function->parameters.items[i + 1] == target->variable &&
            kernel->arguments.list.items[i].role == KILN_ROLE_IN)
            return ": declare the argument as KILN_INOUT";
    return "";
}

struct expr *make_assignment(struct parser *p, int op, struct expr *target, struct expr *value,
                             struct place place)
{
    const struct type *type = target->type;
    if (!is_object(target) || type->kind == TYPE_ARRAY || !is_complete(p, type))
        fail(p, place, "cannot assign to %s",
             type->kind == TYPE_ARRAY ? "an array" : "this expression");
    if (type->qualifiers & QUALIFIER_CONST || (type->record && type->record->holds_const))
        fail(p, place, "cannot assign to the read-only '%s'%s", spell(p, target),
             cure_for_const(p, target));
    if (op) {
        struct expr *old = expr_make(p->job, EXPR_OLD, type_unqualified(p->job, type), NULL, NULL);
        old->member = expr_is_bit_field(target) ? target->member : NULL;
        value = make_binary(p, op, as_placed(old, place), value, place);
    }
    struct expr *result =
        expr_assign(p->job, target, convert_implicitly(p, value, type, "an assignment"));
    result->reads_old = op != 0;
    return as_placed(result, place);
}

struct expr *make_member(struct parser *p, struct expr *record, const struct token *name)
{
    const struct type *type = record->type;
    if (type->kind == TYPE_POINTER && type->base->record)
        fail(p, name->place, "'%s' is a pointer: use '->'", spell(p, record));
    if (!type->record || !is_complete(p, type))
        fail(p, name->place, "'%s' is not a complete struct or union", spell(p, record));
    for (const struct member *member = NULL; !member || !member->name;) {
        member = find_member(record->type->record, name->name);
        if (!member)
            fail(p, name->place, "'%s' has no member '%s'", spell(p, record), name->name->text);
        record = as_placed(expr_member(p->job, record, member), name->place);
    }
    return record;
}

/* ---- Calls ---- */

static struct expr *promote_argument(struct parser *p, struct expr *argument)
{
    argument = value_of(p, argument);
    if (argument->type->kind == TYPE_VOID)
        fail(p, argument->place, "an argument cannot be void");
    const bool is_float =
        argument->type->kind == TYPE_REAL && argument->type->rank == type_float.rank;
    return expr_convert(p->job, argument, is_float ? &type_double : type_promoted(argument->type));
}

static void check_count(struct parser *p, const struct expr *function, size_t count,
                        struct place place)
{
    const struct type *type = function->type->base;
    const size_t wanted = (size_t)type->length;
    if (!type->has_prototype || count == wanted || (count > wanted && type->is_variadic))
        return;
    const bool lacks_context =
        count + 1 == wanted && types_match(type->parameters[0], p->program->context_type);
    fail(p, place, "too %s arguments: the function takes %zu, not %zu%s",
         count < wanted ? "few" : "many", wanted, count,
         lacks_context ? "; pass `kiln` first" : "");
}

struct expr *make_call(struct parser *p, struct expr *function, expr_list *arguments,
                       struct place place)
{
    if (p->cxx && function->type->record)
        return cxx_call_object(p, function, arguments, place);
    function = value_of(p, function);
    const struct type *type = function->type->base;
    if (function->type->kind != TYPE_POINTER || type->kind != TYPE_FUNCTION)
        fail(p, place, "cannot call '%s', which is no function", spell(p, function));
    if (type->base->kind != TYPE_VOID)
        make_size(p, type->base, place);
    check_count(p, function, arguments->count, place);
    for (size_t i = 0; i < arguments->count; i++) {
        struct expr **argument = &arguments->items[i];
        *argument = i < (size_t)type->length
                        ? convert_implicitly(p, *argument, type->parameters[i], "an argument")
                        : promote_argument(p, *argument);
    }
    struct expr *call =
        as_placed(expr_call(p->job, function, arguments->items, arguments->count), place);
    const struct variable *callee = expr_callee(call);
    if (p->cxx && (!callee || callee->source))
        return cxx_finish_call(p, function, NULL, arguments, place);
    return callee && callee->import && callee->import->gives_order
               ? call_library(p, "kiln_sign_", &call, 1)
               : call;
}

struct expr *call_library(struct parser *p, const char *name, struct expr *const *arguments,
                          size_t count)
{
    struct expr *copies[3];
    expr_list list = {.items = memcpy(copies, arguments, count * sizeof(struct expr *)),
                      .count = count};
    struct variable *function = look_up_in_library(p, name_of(p->job, name))->variable;
    return make_call(p, expr_variable(p->job, function), &list, arguments[0]->place);
}
