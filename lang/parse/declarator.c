/* Declarators: the pointers, arrays and functions round a name. */
#include "lang/parse/parser.h"

#define MAX_TYPE_WEIGHT 2048

/* One step from a name out to its specifiers. */
struct derivation {
    enum type_kind kind;
    struct place place;
    unsigned qualifiers;
    struct expr *length;
    bool has_prototype, is_variadic, has_old_style_names;
    variable_list parameters;
    struct expr *sizes;
    enum reference reference;
    const struct type *result; /* after C++'s -> */
};

typedef LIST_OF(struct derivation) derivation_list;

struct expr *take_sizes(struct parser *p)
{
    struct expr *sizes = p->sizes;
    p->sizes = NULL;
    return sizes;
}

const struct type *adjust_parameter(struct parser *p, const struct type *type)
{
    if (type->kind == TYPE_ARRAY)
        return type_pointer(p->job, type->base);
    return type->kind == TYPE_FUNCTION ? type_pointer(p->job, type) : type;
}

/* It is -1 if either is negative or the product could wrap, so that such an array is refused. */
static struct expr *product_of_counts(struct job *job, struct variable *outer,
                                      struct variable *inner)
{
    struct expr *a = expr_variable(job, outer), *b = expr_variable(job, inner);
    struct expr *size = expr_binary(job, '*', expr_convert(job, a, &type_double),
                                    expr_convert(job, b, &type_double));
    struct expr *is_sound =
        expr_binary(job, '&',
                    expr_binary(job, OP_AT_LEAST, expr_binary(job, '|', a, b),
                                expr_integer(job, &type_long, 0)),
                    expr_binary(job, '<', size, expr_real(job, &type_double, 0x1p62)));
    return expr_choice(job, is_sound, expr_binary(job, '*', a, b),
                       expr_integer(job, &type_long, UINT64_MAX));
}

/* `float a[n][m]` gives two counts, `inner = m` and `outer = n * inner`. */
const struct type *make_array(struct parser *p, const struct type *element, struct expr *length,
                              struct place place)
{
    struct job *job = p->job;
    if (!is_complete(p, element))
        fail(p, place, "an array cannot hold the incomplete type '%s'", type_spell(job, element));
    if (type_bytes(element) % type_alignment(element) != 0)
        fail(p, place, "an array's elements cannot be aligned to more than their size");
    if (!length)
        return type_array(job, element, UNKNOWN_LENGTH);
    if (p->around.is_pattern && !expr_is_constant(length))
        return cxx_make_pattern_array(p, element, length);
    length = p->cxx ? cxx_constant(p, length, "an array's length") : length;
    const bool is_fixed = expr_is_constant(length);
    if (is_fixed && length->type->is_signed && (int64_t)length->integer < 0)
        fail(p, place, "an array's length is negative");
    if (is_fixed && length->integer > (uint64_t)(TYPE_MAX_BYTES / MAX(1, type_bytes(element))))
        refuse_limit(job, place, "this array is too large: the limit is 2^40 bytes");
    struct type *array = type_array(job, element, is_fixed ? (int64_t)length->integer : 0);
    if (is_fixed && !element->count)
        return array;
    if (at_file_scope(p))
        fail(p, place,
             "an array's length must be a constant here: KILN_EXTENT gives one for a KILN_SIZE");
    struct expr *count = expr_convert(job, length, &type_long);
    array->count = make_temporary(p, &type_long);
    p->sizes = expr_comma(job, p->sizes, expr_assign(job, expr_variable(job, array->count), count));
    if (element->count)
        p->sizes = expr_comma(job, p->sizes,
                              expr_assign(job, expr_variable(job, array->count),
                                          product_of_counts(job, array->count, element->count)));
    return array;
}

static void parse_parameter(struct parser *p, struct derivation *function)
{
    const struct specifiers specifiers = parse_specifiers(p);
    const struct declarator declarator = parse_declarator(p, &specifiers);
    const bool is_void = declarator.type->kind == TYPE_VOID;
    if (is_void && !declarator.name.name && function->parameters.count == 0 && at(p, ')'))
        return;
    if (is_void || (specifiers.storage && specifiers.storage != KEYWORD_REGISTER) ||
        specifiers.is_shared || specifiers.is_inferred)
        fail(p, declarator.name.place, "a parameter cannot be void, or have a storage class");
    struct variable *parameter =
        declare_local(p, &declarator.name, adjust_parameter(p, declarator.type));
    LIST_ADD(p->job, &function->parameters, parameter);
    if (p->cxx && accept_token(p, '='))
        parameter->fallback = cxx_skip_value(p);
}

static void parse_parameters(struct parser *p, struct derivation *function)
{
    struct expr *outer_sizes = take_sizes(p);
    const int depth = p->around.depth;
    const struct token *first = &p->cursor.token;
    scope_enter(p);
    function->has_old_style_names = !p->cxx && first->name && !keyword_of(first) &&
                                    !starts_type(p, first) &&
                                    (peek(p)->kind == ',' || peek(p)->kind == ')');
    function->has_prototype = p->cxx || (!at(p, ')') && !function->has_old_style_names);
    for (bool more = !at(p, ')'); more && !function->is_variadic; more = accept_token(p, ',')) {
        if (function->has_old_style_names) {
            const struct token name = expect_name(p);
            struct variable *parameter = declare_local(p, &name, &type_void);
            LIST_ADD(p->job, &function->parameters, parameter);
        } else if (function->parameters.count > 0 && accept_token(p, ELLIPSIS)) {
            function->is_variadic = true;
        } else {
            parse_parameter(p, function);
        }
    }
    expect(p, ')');
    if (p->cxx)
        function->result = cxx_parse_function_tail(p, &function->qualifiers);
    scope_leave_to(p, depth);
    function->sizes = take_sizes(p);
    p->sizes = outer_sizes;
}

static struct expr *parse_length(struct parser *p)
{
    do
        parse_qualifiers(p);
    while (accept_keyword(p, KEYWORD_STATIC));
    struct expr *length = NULL, *outer_sizes = take_sizes(p);
    if (at(p, '*') && peek(p)->kind == ']') {
        advance(p);
        length = expr_variable(p->job, make_temporary(p, &type_long));
    } else if (!at(p, ']')) {
        length = integer_of(p, parse_assignment(p), NULL);
    }
    p->sizes = outer_sizes;
    expect(p, ']');
    return length;
}

/* At a `(` where a name could stand: it opens either an inner declarator or parameters. */
static bool opens_inner_declarator(struct parser *p)
{
    const struct token next = *peek(p);
    if (p->cxx)
        return next.kind == '*' || next.kind == '&';
    return next.kind != ')' && (keyword_of(&next) == KEYWORD_ATTRIBUTE || !starts_type(p, &next));
}

static void parse_derivations(struct parser *p, struct declarator *out, derivation_list *list)
{
    nest(p);
    parse_attributes(p, &out->attributes);
    const struct place place = here(p);
    const enum reference reference = !p->cxx         ? NO_REFERENCE
                                     : at(p, '&')    ? LVALUE_REFERENCE
                                     : at(p, OP_AND) ? RVALUE_REFERENCE
                                                     : NO_REFERENCE;
    if (reference || at(p, '*')) {
        advance(p);
        const unsigned qualifiers = parse_qualifiers(p);
        parse_derivations(p, out, list);
        LIST_ADD(p->job, list,
                 (struct derivation){.kind = TYPE_POINTER,
                                     .place = place,
                                     .qualifiers = qualifiers,
                                     .reference = reference});
        unnest(p);
        return;
    }
    out->name = (struct token){.place = place};
    bool is_open = true;
    if (at(p, '(') && opens_inner_declarator(p)) {
        advance(p);
        parse_derivations(p, out, list);
        expect(p, ')');
    } else if (p->cxx) {
        is_open = cxx_parse_declared_name(p, &out->name);
    } else if (at(p, TOKEN_NAME) && !keyword_of(&p->cursor.token)) {
        out->name = advance(p);
    }
    while (is_open && (at(p, '[') || at(p, '('))) {
        struct derivation step = {.kind = at(p, '[') ? TYPE_ARRAY : TYPE_FUNCTION};
        advance(p);
        step.place = here(p);
        if (step.kind == TYPE_ARRAY)
            step.length = parse_length(p);
        else
            parse_parameters(p, &step);
        LIST_ADD(p->job, list, step);
    }
    unnest(p);
}

static const struct type *make_function(struct parser *p, const struct type *result,
                                        const struct derivation *step)
{
    result = step->result ? step->result : result;
    if (result->kind == TYPE_ARRAY || result->kind == TYPE_FUNCTION)
        fail(p, step->place, "a function cannot return '%s'", type_spell(p->job, result));
    const size_t count = step->has_prototype ? step->parameters.count : 0;
    const struct type **parameters = job_allocate(p->job, count * sizeof(struct type *));
    int weight = 1 + result->weight;
    for (size_t i = 0; i < count; i++) {
        parameters[i] = step->parameters.items[i]->type;
        weight = MIN(weight + 1 + parameters[i]->weight, 2 * MAX_TYPE_WEIGHT);
    }
    return NEW(p->job, struct type, .kind = TYPE_FUNCTION, .alignment = 1, .bytes = 1,
               .weight = weight, .has_prototype = step->has_prototype,
               .is_variadic = step->is_variadic, .base = result, .length = (int64_t)count,
               .parameters = parameters);
}

static const struct type *derive(struct parser *p, const struct type *type,
                                 const struct derivation *step)
{
    if (type->weight > MAX_TYPE_WEIGHT)
        refuse_limit(p->job, step->place, "this type is nested too deeply: the limit is %d parts",
                     MAX_TYPE_WEIGHT);
    if (step->reference)
        return cxx_make_reference(p, type, step->reference);
    if (step->kind == TYPE_POINTER)
        return type_qualified(p->job, type_pointer(p->job, type), step->qualifiers);
    return step->kind == TYPE_ARRAY ? make_array(p, type, step->length, step->place)
                                    : make_function(p, type, step);
}

struct declarator parse_declarator(struct parser *p, const struct specifiers *specifiers)
{
    struct declarator out = {.type = specifiers->type, .attributes = specifiers->attributes};
    derivation_list list = {0};
    parse_derivations(p, &out, &list);
    if (keyword_of(&p->cursor.token) == KEYWORD_ASM)
        fail_foreign(p, here(p), "names for the assembler");
    parse_attributes(p, &out.attributes);
    if (out.attributes.vector_bytes > 0)
        out.type =
            NEW(p->job, struct type, .kind = TYPE_OPAQUE, .bytes = out.attributes.vector_bytes,
                .alignment = (int)out.attributes.vector_bytes, .name = "(vector)");
    for (size_t i = list.count; i-- > 0;)
        out.type = derive(p, out.type, &list.items[i]);
    if (list.count > 0) {
        out.parameters = list.items->parameters;
        out.parameter_sizes = list.items->sizes;
        out.qualifiers = list.items->qualifiers;
        out.has_old_style_names = list.items->has_old_style_names;
    }
    job_recycle(p->job, list.items, list.capacity * sizeof *list.items);
    return out;
}

const struct type *parse_type_name(struct parser *p)
{
    const struct place place = here(p);
    const struct specifiers specifiers = parse_specifiers(p);
    const struct declarator declarator = parse_declarator(p, &specifiers);
    if (specifiers.storage || specifiers.is_shared || specifiers.is_inferred)
        fail(p, place, "expected a type with no storage class");
    if (declarator.name.name)
        fail(p, declarator.name.place, "expected ',' or ')' after the type, before '%s'",
             declarator.name.name->text);
    return declarator.type;
}
