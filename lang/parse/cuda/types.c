/* C++'s rules for types. */
#include "lang/parse/cuda/cxx.h"

const struct type *cxx_type_of(const struct expr *expr)
{
    return expr_is_truth(expr) ? &type_bool : expr->type;
}

const struct type *cxx_make_reference(struct parser *p, const struct type *type,
                                      enum reference kind)
{
    if (type->reference)
        return type->reference == LVALUE_REFERENCE ? type : cxx_make_reference(p, type->base, kind);
    if (type->kind == TYPE_VOID)
        fail(p, here(p), "nothing can refer to void");
    struct type *reference =
        memcpy(job_allocate(p->job, sizeof *type), type_pointer(p->job, type), sizeof *type);
    reference->reference = kind;
    return reference;
}

bool is_same_type(const struct type *a, const struct type *b)
{
    return a->qualifiers == b->qualifiers && is_same_unqualified(a, b);
}

bool is_same_unqualified(const struct type *a, const struct type *b)
{
    if (a->kind != b->kind || a->reference != b->reference || a->space != b->space ||
        a->record != b->record || a->name != b->name || a->length != b->length)
        return false;
    for (int64_t i = 0; a->kind == TYPE_FUNCTION && i < a->length; i++)
        if (!is_same_unqualified(a->parameters[i], b->parameters[i]))
            return false;
    return !a->base ||
           (a->kind == TYPE_POINTER ? is_same_type : is_same_unqualified)(a->base, b->base);
}

bool derives_from(struct parser *p, const struct type *type, const struct type *base)
{
    if (!type->record || !base->record || type->record == base->record)
        return type->record && type->record == base->record;
    if (!type->space)
        return false;
    open_class(p, type->space);
    spend(p, type->space->used.count);
    for (size_t i = 0; i < type->space->used.count; i++)
        if (derives_from(p, type->space->used.items[i]->type, base))
            return true;
    return false;
}

const struct type *decayed(struct parser *p, const struct type *type)
{
    return type_unqualified(p->job, adjust_parameter(p, type));
}

/* ---- Placeholders ---- */

const struct type *make_placeholder(struct parser *p, enum space_kind kind, struct item *template)
{
    struct space *space = make_space(p, kind, NULL);
    space->template = template;
    return space->type = NEW(p->job, struct type, .kind = TYPE_OPAQUE, .bytes = 1, .alignment = 1,
                             .name = "auto", .space = space);
}

struct expr *make_open_value(struct parser *p, const struct type *type)
{
    return expr_variable(p->job, variable_make(p->job, p->program, STORAGE_LOCAL, type));
}

const struct type *cxx_auto(const struct parser *p)
{
    return p->cxx->placeholder;
}

const struct type *cxx_make_pattern_array(struct parser *p, const struct type *element,
                                          struct expr *length)
{
    struct type *array = type_array(p->job, element, 1);
    array->space = length->kind == EXPR_VARIABLE && length->type->space
                       ? length->type->space
                       : make_placeholder(p, SPACE_PARAMETER, NULL)->space;
    return array;
}

bool is_dependent(const struct type *type)
{
    for (int64_t i = 0; type->kind == TYPE_FUNCTION && i < type->length; i++)
        if (is_dependent(type->parameters[i]))
            return true;
    return (type->space && type->space->kind >= SPACE_PARAMETER) ||
           (type->base && is_dependent(type->base));
}

static const struct type *replace_auto(struct parser *p, const struct type *type,
                                       const struct type *given)
{
    if (type->kind == TYPE_OPAQUE)
        return type_qualified(p->job, given, type->qualifiers);
    if (type->kind != TYPE_POINTER || given->kind != TYPE_POINTER)
        fail(p, here(p), "'%s' cannot be deduced from '%s'", type_spell(p->job, type),
             type_spell(p->job, given));
    return type_qualified(p->job, type_pointer(p->job, replace_auto(p, type->base, given->base)),
                          type->qualifiers | (type->is_restrict ? QUALIFIER_RESTRICT : 0));
}

const struct type *resolve_auto(struct parser *p, const struct type *type, struct expr *value)
{
    if (!is_dependent(type))
        return type;
    if (value->type == &type_braces)
        fail(p, value->place, "a type cannot be deduced from a list in braces");
    if (type->reference)
        return cxx_make_reference(p, replace_auto(p, type->base, cxx_type_of(value)),
                                  is_lvalue(value) ? LVALUE_REFERENCE : type->reference);
    return replace_auto(p, type, decayed(p, cxx_type_of(value)));
}
