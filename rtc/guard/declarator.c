/* Declarators: pointers, arrays and parameter lists round a name. */
#include "rtc/guard/parser.h"

static int parse_qualifiers(struct parser *parser, struct attributes *attributes)
{
    int qualifiers = 0;
    for (;; parser->at++) {
        parse_attributes(parser, attributes);
        if (parser->at->kind < TOKEN_CONST || parser->at->kind > TOKEN_RESTRICT)
            return qualifiers;
        qualifiers |= token_qualifier(parser->at);
    }
}

static const struct parameter *parse_parameters(struct parser *parser)
{
    struct parameter *first = NULL, **link = &first;
    scope_open(parser);
    while (parser->at->kind != ')' && !parser_accept(parser, TOKEN_ELLIPSIS)) {
        const struct specifiers specifiers = parse_specifiers(parser);
        const struct declarator declarator = parse_declarator(parser, &specifiers);
        if (declarator.type->kind == TYPE_VOID)
            break;
        const struct type *type = type_decay(parser, declarator.type);
        if (type->kind == TYPE_POINTER && type->target->is_variable)
            trap_meet(parser, TRAP_VLA_POINTER, parser->at - 1);
        *link = NEW(parser, struct parameter);
        **link = (struct parameter){.name = declarator.name, .type = type};
        link = &(*link)->next;
        if (declarator.name)
            scope_declare(parser, declarator.name, SYMBOL_IN_PROTOTYPE, type);
        if (!parser_accept(parser, ','))
            break;
    }
    scope_close(parser);
    parser_expect(parser, ')');
    return first;
}

static int64_t parse_array_length(struct parser *parser)
{
    struct attributes ignored = {0};
    do
        parse_qualifiers(parser, &ignored);
    while (parser_accept(parser, TOKEN_STATIC));
    if (parser->at->kind == '*' && parser->at[1].kind != ']') /* libtcc passes over the star */
        parser_refuse(parser, parser->at,
                      "libtcc misreads an array length that starts with '*'; put it in brackets");
    else
        parser_accept(parser, '*');
    if (parser_accept(parser, ']'))
        return COUNT_UNKNOWN;

    const struct value length = parse_expression(parser);
    if (!type_is_integer(length.type))
        parser_stop(parser, STOP_REFUSED, "error: the length of an array is not an integer");
    if (value_is_constant(&length) && type_is_signed(length.type) && length.bits > INT64_MAX)
        parser_stop(parser, STOP_REFUSED, "error: the length of an array is negative");
    parser_expect(parser, ']');
    if (value_is_constant(&length))
        return length.bits > INT64_MAX ? INT64_MAX : (int64_t)length.bits;
    /* libtcc evaluates the length even there, and frees the array before the block's value. */
    if (parser->skipping || parser->is_in_block_value)
        parser_refuse(parser, parser->at - 1,
                      "the tcc tier does not take a variable-length array inside an expression");
    return COUNT_VARIABLE;
}

static const struct type *parse_type_suffixes(struct parser *parser, const struct type *type)
{
    if (parser_accept(parser, '(')) {
        const struct parameter *parameters = parse_parameters(parser);
        return type_function(parser, type, parameters);
    }
    if (!parser_accept(parser, '['))
        return type;
    const int64_t length = parse_array_length(parser);
    parser_descend(parser);
    const struct type *element = parse_type_suffixes(parser, type);
    parser_ascend(parser);
    return type_array(parser, element, length);
}

static bool token_opens_declarator(const struct token *token)
{
    return token->kind == '(' && token[1].kind != ')' &&
           (token[1].kind == TOKEN_ATTRIBUTE || !token_starts_type(token + 1));
}

static void declarator_read(struct parser *parser, struct declarator *declarator)
{
    while (parser_accept(parser, '*')) {
        if (declarator->type->is_variable)
            trap_meet(parser, TRAP_VLA_POINTER, parser->at - 1);
        const struct type *pointer = type_pointer(parser, declarator->type);
        declarator->type =
            type_qualify(parser, pointer, parse_qualifiers(parser, &declarator->attributes));
    }
    if (!token_opens_declarator(parser->at)) {
        if (parser->at->kind == TOKEN_NAME)
            declarator->name = parser->at++->name;
        declarator->type = parse_type_suffixes(parser, declarator->type);
        return;
    }
    /* What follows the brackets applies first. */
    const struct token *inner = parser->at + 1;
    parser_skip_brackets(parser);
    declarator->type = parse_type_suffixes(parser, declarator->type);
    const struct token *end = parser->at;
    parser->at = inner;
    parse_attributes(parser, &declarator->attributes);
    declarator_read(parser, declarator);
    parse_attributes(parser, &declarator->attributes);
    parser_expect(parser, ')');
    parser->at = end;
}

struct declarator parse_declarator(struct parser *parser, const struct specifiers *specifiers)
{
    struct declarator declarator = {.type = specifiers->type, .attributes = specifiers->attributes};
    declarator_read(parser, &declarator);
    parse_attributes(parser, &declarator.attributes);
    return declarator;
}

const struct type *parse_type_name(struct parser *parser)
{
    const struct specifiers specifiers = parse_specifiers(parser);
    const struct declarator declarator = parse_declarator(parser, &specifiers);
    if (declarator.name) {
        parser->at--;
        parser_stop_expecting(parser, "')'");
    }
    if (declarator.attributes.alignment)
        parser_refuse(parser, parser->at - 1, "libtcc ignores an alignment in a type's name");
    return declarator.type;
}
