/* Operands: primary expressions, with their prefixes, casts and suffixes. */
#include "base/common.h"
#include "rtc/guard/parser.h"

static struct value object_at(const struct type *type, enum form address)
{
    return (struct value){.type = type, .form = (uint8_t)address, .is_object = true};
}

static struct value parse_function_name(struct parser *parser, struct name *name)
{
    name->is_called = true;
    if (!parser->finding)
        parser->finding = name->finding;
    /* libtcc names an undeclared function, unless it is one of its builtins. */
    struct value value =
        object_at(name->symbol ? name->symbol->type : type_function(parser, BASIC(TYPE_INT), NULL),
                  FORM_SYMBOL);
    value.is_direct_call = true;
    return value;
}

static struct value parse_name(struct parser *parser)
{
    struct name *name = parser->at->name;
    const struct symbol *symbol = name->symbol;
    const int next = parser->at[1].kind;
    if (next == TOKEN_STRING || next == TOKEN_CHARACTER)
        parser_stop(parser, STOP_REFUSED, "the tcc tier does not take '%.*s' before a literal",
                    (int)name->length, name->text);
    if (!symbol && next != '(')
        parser_stop(parser, STOP_SYNTAX, "error: '%.*s' undeclared", (int)name->length, name->text);
    if (symbol && symbol->kind == SYMBOL_TYPEDEF)
        parser_stop(parser, STOP_REFUSED, "error: expression expected");
    if (symbol && symbol->kind == SYMBOL_IN_PROTOTYPE)
        parser_refuse(parser, parser->at,
                      "libtcc cannot use a parameter in another one's type, as in a "
                      "variable-length array; pass a flat pointer");
    parser->at++;
    if (!symbol || symbol->type->kind == TYPE_FUNCTION)
        return parse_function_name(parser, name);
    if (symbol->kind != SYMBOL_ENUMERATOR)
        return object_at(symbol->type, symbol->kind == SYMBOL_STATIC ? FORM_SYMBOL : FORM_COMPUTED);
    struct value value = value_integer(symbol->type->kind, (uint64_t)symbol->number);
    if (symbol->type->record && !symbol->type->record->is_complete) /* libtcc has it as an int */
        value_doubt(&value, DOUBT_BITS, TRAP_WIDE_ENUM);
    return value;
}

static struct value parse_block_value(struct parser *parser, bool was_flags_on_top)
{
    /* libtcc saves its registers first, and only then loads the condition into one. */
    if (was_flags_on_top && !parser->skipping)
        trap_meet(parser, TRAP_PENDING_COMPARISON, parser->at);
    if (!parser->function.result)
        parser_stop(parser, STOP_REFUSED, "error: a statement expression outside a function");
    const bool was_code_off = parser->is_code_off, was_inside = parser->is_in_block_value;
    parser->is_in_block_value = true;
    struct value value = parse_block(parser);
    parser->is_in_block_value = was_inside;
    parser->is_code_off = was_code_off;
    value_load(parser, &value);
    return value;
}

static void skip_association(struct parser *parser)
{
    for (int kind; (kind = parser->at->kind) != ',' && kind != ')' && kind != TOKEN_END;) {
        if (kind == '(' || kind == '[' || kind == '{')
            parser_skip_brackets(parser);
        else
            parser->at++;
    }
}

static struct value parse_generic(struct parser *parser)
{
    parser_expect(parser, '(');
    const struct value control = parse_skipped(parser, parse_assignment);
    const struct type *type = type_decay(parser, value_exact_type(parser, &control));
    const struct token *chosen = NULL;
    while (parser_accept(parser, ',')) {
        const struct type *listed =
            parser_accept(parser, TOKEN_DEFAULT) ? NULL : parse_type_name(parser);
        parser_expect(parser, ':');
        if (listed ? !listed->qualifiers && type_matches(type, listed) : !chosen)
            chosen = parser->at;
        skip_association(parser);
    }
    if (!chosen)
        parser_stop(parser, STOP_SYNTAX, "error: the type does not match any association");
    parser_expect(parser, ')');
    const struct token *end = parser->at;
    parser->at = chosen;
    const struct value value = parse_assignment(parser);
    if (parser->at->kind != ',')
        parser_expect(parser, ')');
    parser->at = end;
    return value;
}

static struct value parse_choice(struct parser *parser)
{
    parser_expect(parser, '(');
    const bool takes_first = parse_constant(parser) != 0;
    parser_expect(parser, ',');
    const struct value first =
        takes_first ? parse_assignment(parser) : parse_skipped(parser, parse_assignment);
    parser_expect(parser, ',');
    const struct value second =
        takes_first ? parse_skipped(parser, parse_assignment) : parse_assignment(parser);
    parser_expect(parser, ')');
    return takes_first ? first : second;
}

static struct value parse_compatibility(struct parser *parser)
{
    parser_expect(parser, '(');
    const struct type *first = parse_type_name(parser);
    parser_expect(parser, ',');
    const struct type *second = parse_type_name(parser);
    parser_expect(parser, ')');
    if (first->kind == TYPE_FUNCTION || first->qualifiers != second->qualifiers)
        parser_refuse(parser, parser->at - 1, "the tcc tier does not compare such types");
    return value_integer(TYPE_INT, type_matches(first, second));
}

/* gcc converts the value to a long, and libtcc leaves it as it is. */
static struct value parse_expectation(struct parser *parser)
{
    parser_expect(parser, '(');
    const struct value given = parse_assignment(parser);
    parser_expect(parser, ',');
    parser->is_flags_on_top = value_is_condition(&given);
    parse_assignment(parser);
    parser_expect(parser, ')');
    if (!type_is_integer(given.type) || given.type->size == (type_is_signed(given.type) ? 1 : 8))
        trap_meet(parser, TRAP_NARROW_RESULT, parser->at - 1);
    struct value value = given;
    value_convert(parser, &value, BASIC(TYPE_LONG));
    if (parser->skipping && value_is_condition(&given))
        value.form = given.form;
    value_doubt(&value, DOUBT_WIDTH, TRAP_NARROW_RESULT);
    return value;
}

static struct value string_of(struct parser *parser, int64_t size)
{
    return object_at(type_array(parser, BASIC(TYPE_CHAR), size), FORM_SYMBOL);
}

static struct value parse_keyword_operand(struct parser *parser)
{
    const struct name *function = parser->function.name;
    switch (parser->at++->kind) {
    case TOKEN_GENERIC:
        return parse_generic(parser);
    case TOKEN_CHOOSE:
        return parse_choice(parser);
    case TOKEN_COMPATIBLE:
        return parse_compatibility(parser);
    case TOKEN_EXPECT:
        return parse_expectation(parser);
    case TOKEN_FUNCTION_NAME:
        return string_of(parser, function ? function->length + 1 : 1);
    case TOKEN_INFINITY:
        return (struct value){BASIC(TYPE_FLOAT), .real = __builtin_inf(), .form = FORM_CONSTANT};
    case TOKEN_NAN:
        return (struct value){BASIC(TYPE_FLOAT), .real = __builtin_nan(""), .form = FORM_CONSTANT};
    case TOKEN_AND:
        parser_stop(parser, STOP_REFUSED, "the tcc tier does not take the address of a label");
    default:
        parser->at--;
        parser_stop_expecting(parser, "expression");
    }
}

static struct value parse_primary(struct parser *parser)
{
    const bool was_flags_on_top = parser->is_flags_on_top;
    if (parser->at->kind == '(' && parser->at[1].kind != '{') {
        parser->at++;
        const struct value value = parse_expression(parser);
        parser_expect(parser, ')');
        return value;
    }
    if (parser->at->kind > TOKEN_STRING)
        return parse_keyword_operand(parser);
    parser->is_flags_on_top = false;
    switch (parser->at->kind) {
    case TOKEN_NAME:
        return parse_name(parser);
    case TOKEN_NUMBER:
        return literal_number(parser);
    case TOKEN_CHARACTER:
        return literal_character(parser);
    case TOKEN_STRING:
        return string_of(parser, literal_string(parser));
    case '(': {
        parser->at++;
        const struct value value = parse_block_value(parser, was_flags_on_top);
        parser_expect(parser, ')');
        return value;
    }
    default:
        parser_stop_expecting(parser, "expression");
    }
}

static void value_dereference(struct parser *parser, struct value *value)
{
    value_load(parser, value);
    if (value->type->kind != TYPE_POINTER)
        parser_stop(parser, STOP_SYNTAX, "error: pointer expected");
    const uint64_t address = value->bits;
    *value = object_at(value->type->target, value->form);
    value->bits = address;
}

static void parse_selection(struct parser *parser, struct value *value)
{
    const struct member *member = parse_member(parser, value->type);
    const uint64_t address = value->bits + (uint64_t)member->bit_offset / 8;
    *value = object_at(type_qualify(parser, member->type, value->type->qualifiers),
                       value->is_object ? value->form : FORM_COMPUTED);
    value->bits = address;
    value->width = (uint8_t)MAX(member->width, 0);
}

/* A struct that goes by value, either way. */
static void call_check_record(struct parser *parser, const struct value *callee,
                              const struct type *type)
{
    if (type->kind != TYPE_RECORD || type->record->size > 16 || parser->skipping)
        return;
    if (type->record->size == 0)
        parser_refuse(parser, parser->at - 1, "the tcc tier does not pass an empty struct");
    /* Its own functions agree with each other, but a pointer may lead to gcc's code. */
    if (!callee->is_direct_call && type->record->has_real && type->record->has_integer)
        parser_refuse(parser, parser->at - 1,
                      "libtcc and gcc pass this struct in different registers, so it cannot go "
                      "through a function pointer; pass its address");
}

/* libtcc stores whole registers in a temporary that has only the struct's size. */
static void call_check_result(struct parser *parser, const struct type *type,
                              const struct token *where)
{
    if (type->kind != TYPE_RECORD || parser->skipping)
        return;
    const int32_t size = type->record->size;
    parser->function.result_bytes += size;
    if (size < 16 && !powerof2(size) && trap_is_live(parser, TRAP_STRUCT_RETURN))
        parser_refuse(parser, where,
                      "libtcc miscompiles a function that returns a %d-byte struct; pad it to %d "
                      "bytes, or return it through a pointer",
                      size,
                      size < 4   ? 4
                      : size < 8 ? 8
                                 : 16);
}

static void parse_call(struct parser *parser, struct value *callee)
{
    const struct token *start = parser->at - 1;
    const struct type *type = callee->type;
    if (type->kind == TYPE_POINTER)
        type = type->target;
    if (type->kind != TYPE_FUNCTION)
        parser_stop(parser, STOP_SYNTAX, "error: function pointer expected");
    const struct parameter *parameter = type->parameters;
    while (parser->at->kind != ')') {
        struct value argument = parse_assignment(parser);
        if (parameter) {
            value_convert(parser, &argument, parameter->type);
            parameter = parameter->next;
        } else if (argument.doubt == DOUBT_WIDTH) {
            trap_meet(parser, argument.trap, parser->at - 1);
        }
        call_check_record(parser, callee, argument.type);
        if (!parser_accept(parser, ','))
            break;
        parser->is_flags_on_top = value_is_condition(&argument);
    }
    parser_expect(parser, ')');
    call_check_record(parser, callee, type->target);
    call_check_result(parser, type->target, start);
    *callee = value_computed(type->target);
}

static void parse_subscript(struct parser *parser, struct value *value)
{
    parser->is_flags_on_top = value_is_condition(value);
    struct value index = parse_expression(parser);
    parser_expect(parser, ']');
    operator_apply(parser, '+', value, &index);
    value_dereference(parser, value);
}

/* The old value of a bit-field keeps the declared type, where C promotes it to int. */
static void value_step_after(struct value *value)
{
    const bool is_unpromoted = value->width && value->width < 32 && !type_is_signed(value->type);
    *value = (struct value){.type = value->type, .width = value->width};
    if (is_unpromoted)
        value_doubt(value, DOUBT_SIGN, TRAP_BIT_FIELD_STEP);
}

static struct value parse_suffixes(struct parser *parser, struct value value)
{
    for (;;) {
        switch (parser->at++->kind) {
        case TOKEN_ARROW:
            value_dereference(parser, &value);
            parse_selection(parser, &value);
            break;
        case '.':
            parse_selection(parser, &value);
            break;
        case '[':
            parse_subscript(parser, &value);
            break;
        case '(':
            parse_call(parser, &value);
            break;
        case TOKEN_STEP:
            value_step_after(&value);
            break;
        default:
            parser->at--;
            return value;
        }
    }
}

static struct value parse_compound_literal(struct parser *parser, const struct type *type)
{
    const bool is_static = parser->is_static_data || !parser->function.result;
    type = parse_initializer(parser, type, is_static);
    object_reserve(parser, type, 0, is_static);
    return parse_suffixes(parser, object_at(type, is_static ? FORM_SYMBOL : FORM_COMPUTED));
}

static struct value parse_cast(struct parser *parser)
{
    const struct type *type = parse_type_name(parser);
    parser_expect(parser, ')');
    if (parser->at->kind == '{')
        return parse_compound_literal(parser, type);
    struct value value = parse_unary(parser);
    /* libtcc loads a char from memory as an int, and takes that for enough. */
    if (type->kind == TYPE_USHORT && value.type->size == 1 && type_is_signed(value.type) &&
        !value_is_constant(&value) && !parser->skipping)
        trap_meet(parser, TRAP_CHAR_TO_USHORT, parser->at - 1);
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION ||
        (type->kind == TYPE_RECORD && !type_matches(type, value.type)))
        parser_stop(parser, STOP_REFUSED, "the tcc tier does not take a cast to this type");
    value_convert(parser, &value, type_unqualify(parser, type));
    return value;
}

static struct value parse_measure(struct parser *parser, bool is_size)
{
    const struct token *open = parser->at;
    const struct type *type;
    if (open->kind == '(' && token_starts_type(open + 1) && open[open->span + 1].kind != '{') {
        parser->at++;
        parser->skipping++;
        type = parse_type_name(parser);
        parser->skipping--;
        parser_expect(parser, ')');
    } else {
        const struct value value = parse_skipped(parser, parse_unary);
        type = value_exact_type(parser, &value);
        if (!is_size && parser->has_alignments)
            parser_refuse(parser, open,
                          "libtcc may give another alignment than gcc for an "
                          "expression; ask for that of a type");
    }
    parser->is_flags_on_top = false;
    if (!is_size || !type->is_variable)
        return value_integer(TYPE_ULONG,
                             (uint64_t)(is_size ? type_bytes(type) : type_alignment(type)));
    struct value size = value_computed(BASIC(TYPE_ULONG));
    value_doubt(&size, DOUBT_WIDTH, TRAP_NARROW_RESULT);
    return size;
}

static struct value parse_address(struct parser *parser)
{
    const size_t conditions = parser->conditions_loaded, addresses = parser->addresses_computed;
    const struct value object = parse_unary(parser);
    if (object.type->is_variable)
        trap_meet(parser, TRAP_VLA_POINTER, parser->at - 1);
    /* libtcc marks the operand's symbol, through a field that a comparison has overwritten. */
    if (parser->conditions_loaded != conditions && parser->addresses_computed != addresses)
        parser_stop(parser, STOP_REFUSED,
                    "libtcc crashes on & of an address that is made from a comparison; store the "
                    "address first");
    return (struct value){type_pointer(parser, object.type), .bits = object.bits,
                          .form = object.is_object ? object.form : FORM_COMPUTED};
}

static struct value parse_prefixed(struct parser *parser)
{
    const int prefix = parser->at++->kind;
    if (prefix == TOKEN_SIZEOF || prefix == TOKEN_ALIGNOF)
        return parse_measure(parser, prefix == TOKEN_SIZEOF);
    if (prefix == '&')
        return parse_address(parser);
    struct value value = parse_unary(parser);
    if (prefix == '*')
        value_dereference(parser, &value);
    else if (prefix == TOKEN_STEP)
        value = value_stored(&value);
    else
        operator_apply_unary(parser, prefix, &value);
    return value;
}

static bool token_is_prefix(const struct token *token)
{
    const int kind = token->kind;
    return kind == '*' || kind == '&' || kind == '+' || kind == '-' || kind == '~' || kind == '!' ||
           kind == TOKEN_STEP || kind == TOKEN_SIZEOF || kind == TOKEN_ALIGNOF;
}

struct value parse_unary(struct parser *parser)
{
    struct value value;
    parser_descend(parser);
    if (token_is_prefix(parser->at)) {
        value = parse_prefixed(parser);
    } else if (parser->at->kind == '(' && token_starts_type(parser->at + 1)) {
        parser->at++;
        value = parse_cast(parser);
    } else {
        value = parse_suffixes(parser, parse_primary(parser));
    }
    parser_ascend(parser);
    if (value.type->kind == TYPE_LDOUBLE) /* which the conversion refuses */
        value_convert(parser, &(struct value){.type = value.type}, value.type);
    return value;
}
