/* C++'s objects and values, references and casts. */
#include "lang/parse/cuda/cxx.h"

const struct type type_braces = {.kind = TYPE_OPAQUE, .alignment = 1, .bytes = 1, .name = "{...}"};

/* Its value is the address of its first token. */
struct expr *parse_braces(struct parser *p)
{
    struct expr *list = expr_make(p->job, EXPR_CONSTANT, &type_braces, NULL, NULL);
    list->integer = (uintptr_t)position(p);
    seek(p, past_brackets(position(p)));
    return list;
}

static struct expr *convert_braces(struct parser *p, const struct expr *list,
                                   const struct type *type)
{
    const struct token *resume = position(p);
    seek(p, (const struct token *)(uintptr_t)list->integer);
    struct expr *value = cxx_parse_temporary(p, type, list->place);
    seek(p, resume);
    return value;
}

/* ---- Objects ---- */

/* The pointer that an object, or the one that it is a member of, is reached through; or null. */
static const struct expr *way_to(const struct expr *object)
{
    while (object->kind == EXPR_MEMBER)
        object = object->a;
    return object->kind == EXPR_DEREF ? object->a : NULL;
}

bool has_identity(const struct expr *expr)
{
    if (expr->kind == EXPR_CHOICE)
        return is_lvalue(expr->b) && is_lvalue(expr->c);
    if (expr->kind == EXPR_COMMA)
        return has_identity(expr->b);
    return expr->kind == EXPR_ASSIGN
               ? !expr->gives_old
               : is_object(expr) && (!way_to(expr) || way_to(expr)->kind != EXPR_BLOCK);
}

/* What a call or a cast gives as && is none, but a name always is. */
bool is_lvalue(const struct expr *expr)
{
    const struct expr *way = way_to(expr);
    return has_identity(expr) && (!way || way->type->reference != RVALUE_REFERENCE ||
                                  way->kind == EXPR_VARIABLE || way->kind == EXPR_MEMBER);
}

static struct expr *pointer_to(struct parser *p, struct expr *object)
{
    return expr_address(p->job, object, type_pointer(p->job, object->type));
}

struct expr *cxx_as_object(struct parser *p, struct expr *expr)
{
    struct job *job = p->job;
    struct expr *pointer = NULL;
    if (is_object(expr) || !is_lvalue(expr))
        return expr;
    if (expr->kind == EXPR_CHOICE) {
        struct expr *yes = address_of(p, expr->b);
        pointer =
            expr_choice(job, expr->a, yes, expr_convert(job, address_of(p, expr->c), yes->type));
    } else if (expr->kind == EXPR_COMMA) {
        pointer = expr_comma(job, expr->a, address_of(p, expr->b));
    } else if (!expr->a->has_effects) {
        pointer = expr_comma(job, expr, address_of(p, expr->a));
    } else {
        struct expr *address = address_of(p, expr->a),
                    *kept = expr_variable(job, make_temporary(p, address->type));
        struct expr *assignment = expr_assign(job, expr_deref(job, kept), expr->b);
        assignment->reads_old = expr->reads_old;
        assignment->overwrites = expr->overwrites;
        pointer =
            expr_comma(job, expr_comma(job, expr_assign(job, kept, address), assignment), kept);
    }
    return as_placed(expr_deref(job, pointer), expr->place);
}

struct expr *address_of(struct parser *p, struct expr *expr)
{
    expr = cxx_as_object(p, expr);
    if (is_object(expr) && !expr_is_bit_field(expr))
        return pointer_to(p, expr);
    if (expr->kind == EXPR_MEMBER && !expr_is_bit_field(expr))
        return pointer_to(
            p, expr_member(p->job, expr_deref(p->job, address_of(p, expr->a)), expr->member));
    struct stmt_list stores = {0};
    struct expr *object = make_object(p, expr->type, expr->place);
    add_expression(p, &stores, expr_assign(p->job, object, expr));
    return make_result(p, object, &stores)->a;
}

struct expr *as_base(struct parser *p, struct expr *object, const struct type *base)
{
    if (object->type->record == base->record)
        return object;
    const struct type *pointer =
        type_pointer(p->job, type_qualified(p->job, base, object->type->qualifiers));
    return expr_deref(p->job, expr_convert(p->job, address_of(p, object), pointer));
}

struct expr *follow(struct parser *p, struct expr *expr)
{
    return expr->type->reference ? expr_deref(p->job, expr) : expr;
}

/* ---- Implicit conversions ---- */

static struct expr *convert_by(struct parser *p, struct function *function, struct expr *value)
{
    struct call call = {.callees.name.place = value->place, .object = value};
    if (!function->is_constructor)
        return call_function(p, function, &call);
    if (function->item->marks & MARK_DEFAULTED)
        return construct_temporary(p, function->owner->type, &value, 1, value->place);
    struct stmt_list stores = {0};
    call.object = make_object(p, function->owner->type, value->place);
    call.arguments = &value;
    call.count = 1;
    add_expression(p, &stores, call_function(p, function, &call));
    return make_result(p, call.object, &stores);
}

static struct expr *bind_reference(struct parser *p, struct expr *value, const struct type *type)
{
    const struct type *to = type->base;
    struct function *conversion = value->type->record && !derives_from(p, value->type, to)
                                      ? find_conversion(p, value, to, true)
                                      : NULL;
    value = conversion ? convert_by(p, conversion, value) : value;
    const bool is_related =
        is_same_unqualified(value->type, to) || derives_from(p, value->type, to);
    if (type->reference == LVALUE_REFERENCE &&
        (is_related && is_lvalue(value)
             ? value->type->qualifiers & ~to->qualifiers & QUALIFIER_CONST
             : !(to->qualifiers & QUALIFIER_CONST)))
        fail(p, value->place, "'%s' cannot refer to %s '%s'", type_spell(p->job, type),
             is_lvalue(value) ? "a" : "a temporary", type_spell(p->job, value->type));
    if (!is_related)
        value =
            as_result(p, convert_implicitly(p, value, type_unqualified(p->job, to), "a reference"),
                      value->place);
    return expr_convert(p->job, address_of(p, value), type);
}

static struct expr *convert_to_class(struct parser *p, struct expr *value, const struct type *type)
{
    if (derives_from(p, value->type, type)) {
        value = as_base(p, value, type);
        return needs_copying(p, value, type) ? construct_temporary(p, type, &value, 1, value->place)
                                             : value;
    }
    struct function *conversion = find_conversion(p, value, type, true);
    return conversion ? convert_to_class(p, convert_by(p, conversion, value), type) : NULL;
}

struct expr *cxx_convert(struct parser *p, struct expr *expr, const struct type *type)
{
    const struct type *from = expr->type;
    if (type->reference)
        return bind_reference(p, expr, type);
    if (from == &type_braces)
        return value_of(p, convert_braces(p, expr, type));
    if (type->record)
        return convert_to_class(p, expr, type);
    struct function *conversion = from->record ? find_conversion(p, expr, type, true) : NULL;
    if (conversion)
        return convert_implicitly(p, convert_by(p, conversion, expr), type, "a conversion");
    from = adjust_parameter(p, from);
    if (from->kind != TYPE_POINTER || type->kind != TYPE_POINTER)
        return NULL;
    if (from->base->kind == TYPE_FUNCTION && expr->kind == EXPR_VARIABLE &&
        expr->type->kind == TYPE_FUNCTION && !expr->variable->source)
        fail_foreign(p, expr->place, "the address of a function of CUDA's");
    return derives_from(p, from->base, type->base) ? expr_convert(p->job, value_of(p, expr), type)
                                                   : NULL;
}

bool cxx_converts(struct parser *p, struct expr *expr, const struct type *type)
{
    return cxx_has_constructors(p, type) || fit_of(p, expr, type, true) != FIT_NONE;
}

struct expr *cxx_as_builtin(struct parser *p, struct expr *expr)
{
    struct function *conversion = expr->type->record ? find_conversion(p, expr, NULL, true) : NULL;
    return conversion ? convert_by(p, conversion, expr) : expr;
}

/* ---- Casts ---- */

struct expr *reinterpret(struct parser *p, struct expr *expr, const struct type *type,
                         struct place place)
{
    if (!type->reference)
        return make_cast(p, expr, type, place);
    struct expr *pointer =
        make_cast(p, address_of(p, expr), type_pointer(p->job, type->base), place);
    return as_placed(expr_deref(p->job, pointer), place);
}

struct expr *cxx_cast(struct parser *p, struct expr *expr, const struct type *type,
                      struct place place)
{
    if (type->reference) {
        const bool is_same = is_same_unqualified(expr->type, type->base);
        if (!is_same && fit_of(p, expr, type, true) == FIT_NONE)
            return reinterpret(p, expr, type, place);
        struct expr *address = is_same ? address_of(p, expr) : bind_reference(p, expr, type);
        return follow(p, expr_make(p->job, EXPR_CONVERT, type, address, NULL));
    }
    if (type->record)
        return construct_temporary(p, type, &expr, 1, place);
    struct function *conversion = expr->type->record && type->kind != TYPE_VOID
                                      ? find_conversion(p, expr, type, false)
                                      : NULL;
    struct expr *value =
        make_cast(p, conversion ? convert_by(p, conversion, expr) : expr, type, place);
    type = type_unqualified(p->job, type);
    if (type->kind == TYPE_VOID ||
        (is_same_unqualified(cxx_type_of(value), type) && !is_lvalue(value)))
        return value;
    return as_placed(expr_is_constant(value) ? expr_integer(p->job, type, value->integer)
                                             : expr_make(p->job, EXPR_CONVERT, type, value, NULL),
                     place);
}
