/* Binary operators, assignments and commas. */
#include "rtc/guard/parser.h"

int token_precedence(const struct token *token)
{
    static const uint8_t precedences[UINT8_MAX + 1] = {[TOKEN_OR] = 1,
                                                       [TOKEN_AND] = 2,
                                                       ['|'] = 3,
                                                       ['^'] = 4,
                                                       ['&'] = 5,
                                                       [TOKEN_EQUAL] = 6,
                                                       [TOKEN_UNEQUAL] = 6,
                                                       ['<'] = 7,
                                                       ['>'] = 7,
                                                       [TOKEN_AT_MOST] = 7,
                                                       [TOKEN_AT_LEAST] = 7,
                                                       [TOKEN_SHIFT_LEFT] = 8,
                                                       [TOKEN_SHIFT_RIGHT] = 8,
                                                       ['+'] = 9,
                                                       ['-'] = 9,
                                                       ['*'] = 10,
                                                       ['/'] = 10,
                                                       ['%'] = 10};
    return precedences[token->kind];
}

struct value parse_binary(struct parser *parser, int least_precedence)
{
    struct value left = parse_unary(parser);
    for (int precedence; (precedence = token_precedence(parser->at)) >= least_precedence;) {
        const int operation = parser->at->kind;
        if (operation == TOKEN_AND || operation == TOKEN_OR) {
            parse_logical(parser, &left);
            continue;
        }
        parser->at++;
        parser->is_flags_on_top = value_is_condition(&left);
        struct value right = parse_binary(parser, precedence + 1);
        operator_apply(parser, operation, &left, &right);
    }
    return left;
}

struct value parse_assignment(struct parser *parser)
{
    const struct value target = parse_conditional(parser);
    const struct token *sign = parser->at;
    if (sign->kind != '=' && sign->kind != TOKEN_UPDATE)
        return target;
    parser->at++;
    parser_descend(parser);
    struct value value = parse_assignment(parser);
    parser_ascend(parser);
    if (sign->kind == TOKEN_UPDATE) {
        struct value right = value;
        value = target;
        operator_apply(parser, sign->operation, &value, &right);
    }
    value_convert(parser, &value, target.type);
    struct value result = value_stored(&target);
    value_doubt(&result, value.doubt, value.trap);
    return result;
}

struct value parse_expression(struct parser *parser)
{
    struct value value = parse_assignment(parser);
    while (parser_accept(parser, ',')) {
        value = parse_assignment(parser);
        value_load(parser, &value);
    }
    return value;
}

struct value parse_integer(struct parser *parser)
{
    const struct value value = parse_conditional(parser);
    if (!value_is_constant(&value) || !type_is_integer(value.type))
        parser_stop(parser, STOP_REFUSED, "error: constant expression expected");
    if (value.doubt >= DOUBT_WIDTH)
        trap_meet(parser, value.trap, parser->at - 1);
    return value;
}

int64_t parse_constant(struct parser *parser)
{
    return (int64_t)parse_integer(parser).bits;
}
