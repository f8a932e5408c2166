/* Names, literals, and the keywords that stand for a value. */
#include "lang/parse/parser.h"
#include "lang/read/literal.h"

static const struct type *type_of_integer(struct number number)
{
    static const struct type *const types[] = {&type_int,   &type_uint,  &type_long,
                                               &type_ulong, &type_llong, &type_ullong};
    for (size_t i = 2 * (size_t)number.longs; i < COUNT_OF(types); i++) {
        const struct type *type = types[i];
        const bool may_be =
            type->is_signed ? !number.is_unsigned : number.is_unsigned || !number.is_decimal;
        if (may_be && number.integer <= UINT64_MAX >> (64 - 8 * type->bytes + type->is_signed))
            return type;
    }
    return &type_ullong;
}

static struct expr *parse_number(struct parser *p)
{
    const struct token token = advance(p);
    const struct number number = literal_number(p->job, &token);
    if (number.is_imaginary)
        fail_foreign(p, token.place, "the suffix of this number");
    if (!number.is_real)
        return expr_integer(p->job, type_of_integer(number), number.integer);
    return expr_real(p->job,
                     number.longs < 0          ? &type_float
                     : number.longs && !p->cxx ? &type_long_double
                                               : &type_double,
                     number.real);
}

static const struct type *type_of_unit(const struct token *token, const struct type *plain)
{
    const int width = literal_width(token);
    return width == 1              ? plain
           : width == 2            ? &type_ushort
           : token->text[0] == 'U' ? &type_uint
                                   : &type_int;
}

static struct expr *parse_string(struct parser *p)
{
    struct job *job = p->job;
    token_list pieces = {0};
    unit_list units = {0};
    const struct type *unit = &type_char;
    while (at(p, TOKEN_STRING)) {
        unit = type_of_unit(&p->cursor.token, unit);
        LIST_ADD(job, &pieces, p->cursor.token);
        expander_spend(&p->pp.expander, p->cursor.token.length / 8, here(p));
        advance(p);
    }
    for (size_t i = 0; i < pieces.count; i++)
        literal_decode(job, &pieces.items[i], (int)unit->bytes, &units);
    struct variable *string =
        variable_make(job, p->program, STORAGE_STATIC,
                      type_array(job, type_qualified(job, unit, p->cxx ? QUALIFIER_CONST : 0),
                                 (int64_t)units.count + 1));
    string->is_literal = string->is_defined = string->is_initialised = true;
    string->place = p->cursor.previous.place;
    string->data.bytes.count = (size_t)string->type->bytes;
    string->data.bytes.items = job_allocate(job, string->data.bytes.count);
    for (size_t i = 0; i < units.count; i++)
        memcpy(string->data.bytes.items + i * (size_t)unit->bytes, &units.items[i],
               (size_t)unit->bytes);
    count_static(p, string);
    job_recycle(job, pieces.items, pieces.capacity * sizeof *pieces.items);
    job_recycle(job, units.items, units.capacity * sizeof *units.items);
    return expr_variable(job, string);
}

static struct expr *parse_name(struct parser *p)
{
    const struct token token = p->cursor.token;
    const struct binding *binding = look_up(p, token.name);
    if (!binding)
        fail_undeclared(p, &token,
                        peek(p)->kind == '('          ? "call to the undeclared function"
                        : peek(p)->kind == TOKEN_NAME ? "unknown type name"
                                                      : "use of the undeclared identifier");
    if (binding->type)
        fail_expected(p, "an expression");
    advance(p);
    if (binding->constant)
        return expr_integer(p->job, binding->constant->type, binding->constant->integer);
    struct expr *variable = expr_variable(p->job, binding->variable);
    if (!binding->array)
        return variable;
    return expr_deref(p->job, expr_convert(p->job, variable, type_pointer(p->job, binding->array)));
}

struct expr *make_block(struct parser *p, struct stmt *body, struct expr *value)
{
    const struct type *type = value ? type_unqualified(p->job, value->type) : &type_void;
    struct expr *block = expr_make(p->job, EXPR_BLOCK, type, value, NULL);
    block->body = body;
    block->has_effects = true;
    /* The passes recurse through its statements too. */
    block->height = MAX(block->height, p->function.tallest) + MAX_NESTING / 4;
    return block;
}

struct expr *parse_compound_literal(struct parser *p, const struct type *type, struct place place)
{
    struct job *job = p->job;
    if (p->cxx)
        return cxx_parse_temporary(p, type, place);
    if (type->count || (!type_is_complete(type) && type->kind != TYPE_ARRAY))
        fail(p, place, "a compound literal cannot have the type '%s'", type_spell(job, type));
    struct variable *variable = variable_make(
        job, p->program, p->function.variable ? STORAGE_TEMPORARY : STORAGE_STATIC, type);
    variable->place = place;
    if (!p->function.variable) {
        variable->is_defined = variable->is_initialised = true;
        parse_static_initializer(p, variable);
        count_static(p, variable);
        return as_placed(expr_variable(job, variable), place);
    }
    struct stmt_list stores = {0};
    const int tallest = p->function.tallest;
    p->function.tallest = 0;
    parse_local_initializer(p, variable, &stores);
    count_local(p, variable);
    struct expr *address =
        expr_address(job, expr_variable(job, variable), type_pointer(job, variable->type));
    struct expr *literal = expr_deref(job, make_block(p, stores.first, address));
    p->function.tallest = tallest;
    return as_placed(literal, place);
}

/* GNU's ({ ...; value; }) */
static struct expr *parse_statement_expression(struct parser *p)
{
    const struct surroundings around = p->around;
    const int tallest = p->function.tallest;
    if (!p->function.variable)
        fail(p, here(p), "a statement expression can stand only in a function");
    struct expr *sizes = take_sizes(p), *value = NULL;
    p->function.tallest = 0;
    scope_enter(p);
    enclose(p, false);
    struct stmt_list list = parse_block(p);
    if (list.last && list.last->kind == STMT_EXPR && list.last->is_written) {
        value = list.last->a;
        list.last->kind = STMT_BLOCK;
        list.last->a = NULL;
    }
    scope_leave_to(p, around.depth);
    p->around = around;
    p->sizes = sizes;
    struct expr *block = make_block(p, list.first, value);
    p->function.tallest = tallest;
    return block;
}

static struct expr *parse_generic(struct parser *p)
{
    const struct place place = here(p);
    struct expr *chosen = NULL, *otherwise = NULL;
    struct expr *subject = parse_assignment(p);
    const struct type *type =
        expr_is_bit_field(subject) ? subject->type : value_of(p, subject)->type;
    while (accept_token(p, ',')) {
        const struct type *option = accept_keyword(p, KEYWORD_DEFAULT) ? NULL : parse_type_name(p);
        expect(p, ':');
        struct expr *value = parse_assignment(p);
        if (!option)
            otherwise = value;
        else if (!chosen && !option->qualifiers && types_match(type, option))
            chosen = value;
    }
    if (!chosen && !otherwise)
        fail(p, place, "_Generic has no case for '%s'", type_spell(p->job, type));
    return chosen ? chosen : otherwise;
}

static struct expr *parse_offsetof(struct parser *p)
{
    struct job *job = p->job;
    struct expr *object =
        expr_deref(job, expr_integer(job, type_pointer(job, parse_type_name(p)), 0));
    expect(p, ',');
    do {
        const struct token name = expect_name(p);
        for (object = make_member(p, object, &name); accept_token(p, '['); expect(p, ']'))
            object = make_unary(
                p, '*', make_binary(p, '+', object, parse_expression(p), name.place), name.place);
    } while (accept_token(p, '.'));
    return expr_convert(job, make_unary(p, '&', object, here(p)), &type_ulong);
}

/* A va_list points into the bytes that the caller has laid the extra arguments out in. */
static struct expr *parse_variadic(struct parser *p, enum keyword keyword, struct place place)
{
    struct job *job = p->job;
    struct expr *list = parse_assignment(p), *result = list;
    if (!types_match(list->type, type_pointer(job, &type_char)))
        fail(p, list->place, "expected a va_list, not '%s'", type_spell(job, list->type));
    if (keyword != KEYWORD_VA_END)
        expect(p, ',');
    if (keyword == KEYWORD_VA_ARG) {
        const struct type *type = parse_type_name(p);
        make_size(p, type, place);
        struct expr *bytes =
            expr_integer(job, &type_long, (uint64_t)roundup(type_bytes(type), VARIADIC_SLOT));
        struct expr *slot = make_assignment(p, '+', list, bytes, place);
        slot->gives_old = true;
        return as_result(
            p, value_of(p, expr_deref(job, expr_convert(job, slot, type_pointer(job, type)))),
            place);
    }
    if (keyword == KEYWORD_VA_START && !p->function.rest)
        fail(p, place, "va_start stands in a function that has no '...'");
    if (keyword != KEYWORD_VA_END) {
        struct expr *other = parse_assignment(p);
        result = make_assignment(
            p, 0, list, keyword == KEYWORD_VA_START ? expr_variable(job, p->function.rest) : other,
            place);
    }
    return expr_convert(job, result, &type_void);
}

static struct expr *parse_keyword_call(struct parser *p, enum keyword keyword, struct place place)
{
    if (keyword == KEYWORD_GENERIC)
        return parse_generic(p);
    if (keyword == KEYWORD_OFFSETOF)
        return parse_offsetof(p);
    if (keyword == KEYWORD_TYPES_MATCH) {
        const struct type *first = parse_type_name(p);
        expect(p, ',');
        return expr_integer(p->job, &type_int, types_match(first, parse_type_name(p)));
    }
    if (keyword != KEYWORD_CHOOSE)
        return parse_variadic(p, keyword, place);
    const bool takes_first = parse_integer_constant(p)->integer != 0;
    expect(p, ',');
    struct expr *first = parse_assignment(p);
    expect(p, ',');
    struct expr *second = parse_assignment(p);
    return takes_first ? first : second;
}

static struct expr *parse_unplaced(struct parser *p)
{
    const struct token token = p->cursor.token;
    const enum keyword keyword = keyword_of(&token);
    if (token.kind == TOKEN_NUMBER)
        return parse_number(p);
    if (token.kind == TOKEN_STRING)
        return parse_string(p);
    if (accept_token(p, TOKEN_CHARACTER))
        return expr_integer(
            p->job, type_of_unit(&token, p->cxx && token.length <= 6 ? &type_char : &type_int),
            (uint64_t)literal_character(p->job, &token));
    struct expr *own = p->cxx ? cxx_parse_primary(p) : NULL;
    if (own)
        return own;
    if (token.name && !keyword)
        return parse_name(p);
    if (keyword >= KEYWORD_PARAM)
        return parse_dialect_expression(p);
    if (accept_keyword(p, KEYWORD_FUNC))
        return expr_text(p->job, p->program,
                         p->function.variable ? p->function.variable->name->text : "")
            ->a;
    if (keyword < KEYWORD_GENERIC || keyword > KEYWORD_VA_END)
        fail_expected(p, "an expression");
    advance(p);
    expect(p, '(');
    struct expr *expr = parse_keyword_call(p, keyword, token.place);
    expect(p, ')');
    return expr;
}

struct expr *parse_primary(struct parser *p)
{
    const struct place place = here(p);
    if (!accept_token(p, '('))
        return as_placed(parse_unplaced(p), place);
    struct expr *expr =
        at(p, '{') ? as_placed(parse_statement_expression(p), place) : parse_expression(p);
    expect(p, ')');
    return expr;
}
