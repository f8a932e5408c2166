/* Statements and blocks. */
#include "rtc/guard/parser.h"

/* libtcc recurses for each `else if`, with a frame of a few hundred bytes. */
#define ELSE_DEPTH_LIMIT 16384

static struct value parse_statement(struct parser *parser);

/* A block is the same level as the statement that it belongs to. */
static void parse_body(struct parser *parser)
{
    if (parser->at->kind == '{')
        parse_block(parser);
    else
        parse_statement(parser);
}

static struct value parse_control(struct parser *parser)
{
    const bool was_in_control = parser->is_in_control;
    parser->is_in_control = true;
    parser_expect(parser, '(');
    const struct value value = parse_expression(parser);
    parser_expect(parser, ')');
    parser->is_in_control = was_in_control;
    return value;
}

static void parse_if(struct parser *parser)
{
    const int depth = parser->else_depth;
    for (;;) {
        parse_control(parser);
        parse_body(parser);
        if (!parser_accept(parser, TOKEN_ELSE))
            break;
        if (!parser_accept(parser, TOKEN_IF)) {
            parse_body(parser);
            break;
        }
        if (++parser->else_depth > ELSE_DEPTH_LIMIT)
            parser_stop(parser, STOP_REFUSED, "an else-if chain passes libtcc's limit of %d",
                        ELSE_DEPTH_LIMIT);
    }
    parser->else_depth = depth;
}

static void parse_clause(struct parser *parser, char end)
{
    if (parser->at->kind != (uint8_t)end)
        parse_expression(parser);
    parser_expect(parser, end);
}

static void parse_for(struct parser *parser)
{
    scope_open(parser);
    parser_expect(parser, '(');
    if (token_starts_declaration(parser->at))
        parse_declaration(parser);
    else
        parse_clause(parser, ';');
    parse_clause(parser, ';');
    parse_clause(parser, ')');
    parse_body(parser);
    scope_close(parser);
}

static void parse_do(struct parser *parser)
{
    parse_body(parser);
    if (!parser_accept(parser, TOKEN_WHILE))
        parser_stop_expecting(parser, "'while'");
    parse_control(parser);
    parser_expect(parser, ';');
}

static void parse_switch(struct parser *parser)
{
    const struct value *outer = parser->function.selector, selector = parse_control(parser);
    if (!type_is_integer(selector.type))
        parser_stop(parser, STOP_REFUSED, "error: a switch needs an integer");
    if (selector.is_uncut)
        trap_meet(parser, TRAP_SWITCH_ASSIGNMENT, parser->at - 1);
    if (selector.doubt >= DOUBT_WIDTH)
        trap_meet(parser, selector.trap, parser->at - 1);
    parser->function.selector = &selector;
    parse_body(parser);
    parser->function.selector = outer;
}

/* libtcc sorts the cases as they are written, and searches them as the selector's type. */
static void parse_case(struct parser *parser)
{
    const struct value *selector = parser->function.selector;
    if (!selector)
        parser_stop_expecting(parser, "switch");
    const int64_t first = parse_constant(parser);
    const int64_t last = parser_accept(parser, TOKEN_ELLIPSIS) ? parse_constant(parser) : first;
    const struct type *type = value_promoted(selector);
    const bool is_unsigned =
        type->kind == TYPE_UINT || (selector->width && !type_is_signed(selector->type));
    if (last < first || (type->size == 4 && (first < (is_unsigned ? 0 : INT32_MIN) ||
                                             last > (is_unsigned ? UINT32_MAX : INT32_MAX))))
        trap_meet(parser, TRAP_CASE_RANGE, parser->at - 1);
}

/* Labels and gotos restore the stack pointer that the first variable-length array saved. */
static void jump_check_stack(struct parser *parser)
{
    if (parser->function.first_vla_scope < 0)
        trap_meet(parser, TRAP_VLA_STACK, parser->at - 1);
}

static bool parse_label(struct parser *parser)
{
    if (parser_accept(parser, TOKEN_CASE))
        parse_case(parser);
    else if (parser->at->kind == TOKEN_DEFAULT ||
             (parser->at->kind == TOKEN_NAME && parser->at[1].kind == ':'))
        parser->at++;
    else
        return false;
    parser_expect(parser, ':');
    jump_check_stack(parser);
    return true;
}

static void parse_goto(struct parser *parser)
{
    if (parser->at->kind == '*')
        parser_stop(parser, STOP_REFUSED, "the tcc tier does not take a computed goto");
    parser_expect_name(parser);
    jump_check_stack(parser);
    parser_expect(parser, ';');
}

static void parse_return(struct parser *parser)
{
    if (parser_accept(parser, ';'))
        return;
    const struct type *type = parser->function.result;
    struct value value = parse_expression(parser);
    /* libtcc frees the arrays first, and then calls memmove over them. */
    if (type->kind == TYPE_RECORD && type->record->size > 16 &&
        parser->function.first_vla_scope > 0)
        trap_meet(parser, TRAP_VLA_RETURN, parser->at - 1);
    if (type->kind == TYPE_VOID &&
        value.form >= FORM_JUMPS) /* it leaves the jumps with no target */
        parser_refuse(parser, parser->at - 1,
                      "libtcc miscompiles a void function that returns a condition");
    value_convert(parser, &value, type);
    parser_expect(parser, ';');
}

/* False if the statement is an expression. */
static bool parse_keyword_statement(struct parser *parser)
{
    switch (parser->at++->kind) {
    case ';':
        return true;
    case TOKEN_IF:
        parse_if(parser);
        return true;
    case TOKEN_WHILE:
        parse_control(parser);
        parse_body(parser);
        return true;
    case TOKEN_DO:
        parse_do(parser);
        return true;
    case TOKEN_FOR:
        parse_for(parser);
        return true;
    case TOKEN_SWITCH:
        parse_switch(parser);
        return true;
    case TOKEN_LEAVE:
        parser_expect(parser, ';');
        return true;
    case TOKEN_GOTO:
        parse_goto(parser);
        return true;
    case TOKEN_RETURN:
        parse_return(parser);
        return true;
    default:
        parser->at--;
        return false;
    }
}

static struct value parse_statement(struct parser *parser)
{
    struct value value = value_computed(BASIC(TYPE_VOID));
    parser_descend(parser);
    bool has_label = false;
    while (parse_label(parser))
        has_label = true;
    if (parser->at->kind == '{') {
        parse_block(parser);
    } else if (has_label && token_starts_declaration(parser->at)) {
        parse_declaration(parser);
    } else if (!(has_label && parser->at->kind == '}') && !parse_keyword_statement(parser)) {
        value = parse_expression(parser);
        parser_expect(parser, ';');
    }
    parser_ascend(parser);
    return value;
}

struct value parse_block(struct parser *parser)
{
    struct value value = value_computed(BASIC(TYPE_VOID));
    parser_expect(parser, '{');
    scope_open(parser);
    while (!parser_accept(parser, '}')) {
        if (token_starts_declaration(parser->at))
            parse_declaration(parser);
        else
            value = parse_statement(parser);
    }
    scope_close(parser);
    return value;
}
