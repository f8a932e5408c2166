/* Expressions, from the comma down to postfix operators. */
#include "lang/parse/parser.h"
#include "lang/read/precedence.h"

#define INCREMENT PAIR('+', '+')
#define DECREMENT PAIR('-', '-')

static struct expr *parse_unary(struct parser *p);

void parse_arguments(struct parser *p, expr_list *out)
{
    expect(p, '(');
    for (bool more = !at(p, ')'); more; more = accept_token(p, ',')) {
        struct expr *argument = parse_assignment(p);
        LIST_ADD(p->job, out, argument);
    }
    expect(p, ')');
}

static struct expr *make_step(struct parser *p, const struct token *op, struct expr *target,
                              bool gives_old)
{
    struct expr *operands[] = {target, expr_integer(p->job, &type_int, 1)};
    struct expr *step =
        p->cxx ? cxx_operator(p, op->kind, operands, 1 + gives_old, op->place) : NULL;
    if (step)
        return step;
    step = make_assignment(p, op->kind & 0xff, p->cxx ? cxx_as_object(p, target) : target,
                           operands[1], op->place);
    step->gives_old = gives_old;
    return step;
}

static struct expr *parse_subscript(struct parser *p, struct expr *base)
{
    const struct place place = advance(p).place;
    struct expr *operands[] = {base, parse_expression(p)};
    expect(p, ']');
    struct expr *call = p->cxx ? cxx_operator(p, '[', operands, 2, place) : NULL;
    if (call)
        return call;
    struct expr *index = value_of(p, operands[1]);
    base = value_of(p, operands[0]);
    if (base->type->kind != TYPE_POINTER && index->type->kind != TYPE_POINTER)
        fail(p, place, "'%s' is neither an array nor a pointer", type_spell(p->job, base->type));
    if (base->type->kind == TYPE_POINTER && !type_is_integer(index->type))
        fail(p, index->place, "an index is an integer, not '%s'", type_spell(p->job, index->type));
    return make_unary(p, '*', make_binary(p, '+', base, index, place), base->place);
}

static struct expr *parse_postfixes(struct parser *p, struct expr *expr)
{
    for (;;) {
        const struct token token = p->cursor.token;
        if (token.kind == '[') {
            expr = parse_subscript(p, expr);
        } else if (token.kind == '(') {
            expr_list arguments = {0};
            parse_arguments(p, &arguments);
            expr = make_call(p, expr, &arguments, expr->place);
            job_recycle(p->job, arguments.items, arguments.capacity * sizeof(struct expr *));
        } else if (p->cxx && (token.kind == '.' || token.kind == PAIR('-', '>'))) {
            expr = cxx_parse_member_access(p, expr);
        } else if (accept_token(p, '.') || accept_token(p, PAIR('-', '>'))) {
            const struct token name = expect_name(p);
            if (token.kind != '.' && expr->type->record)
                fail(p, token.place, "'%s' is no pointer: use '.'", type_spell(p->job, expr->type));
            expr = make_member(p, token.kind == '.' ? expr : make_unary(p, '*', expr, token.place),
                               &name);
        } else if (accept_token(p, INCREMENT) || accept_token(p, DECREMENT)) {
            expr = make_step(p, &token, expr, true);
        } else {
            return expr;
        }
    }
}

static bool opens_type(struct parser *p)
{
    if (!at(p, '('))
        return false;
    const struct token next = *peek(p);
    return starts_type(p, &next);
}

/* Sets *sizes to what must run before the type is used, or to null. */
static const struct type *parse_bracketed_type(struct parser *p, struct expr **sizes)
{
    struct expr *outer = take_sizes(p);
    expect(p, '(');
    const struct type *type = parse_type_name(p);
    expect(p, ')');
    *sizes = take_sizes(p);
    p->sizes = outer;
    return type;
}

static struct expr *parse_size_or_alignment(struct parser *p)
{
    const struct token word = advance(p);
    struct expr *sizes = NULL, *operand = NULL;
    const struct type *type = NULL;
    p->around.unevaluated++;
    if (at(p, ELLIPSIS))
        fail_foreign(p, here(p), "parameter packs");
    if (opens_type(p))
        type = parse_bracketed_type(p, &sizes);
    if (!type || at(p, '{')) {
        operand =
            type ? parse_postfixes(p, parse_compound_literal(p, type, word.place)) : parse_unary(p);
        type = p->cxx ? cxx_type_of(operand) : operand->type;
    }
    type = type->reference ? type->base : type;
    p->around.unevaluated--;
    if (operand && expr_is_bit_field(operand))
        fail(p, word.place, "a bit-field has no size or alignment");
    struct expr *size = make_size(p, type, word.place);
    if (keyword_of(&word) == KEYWORD_SIZEOF) {
        if (operand && type->count) /* only then is it evaluated */
            sizes = value_of(p, operand);
        return as_result(p, expr_comma(p->job, type->count ? sizes : NULL, size), word.place);
    }
    const int asked = operand && operand->kind == EXPR_VARIABLE ? operand->variable->alignment : 0;
    return as_result(p,
                     expr_integer(p->job, &type_ulong, (uint64_t)MAX(asked, type_alignment(type))),
                     word.place);
}

static struct expr *parse_cast(struct parser *p)
{
    const struct place place = here(p);
    struct expr *sizes = NULL;
    const struct type *type = parse_bracketed_type(p, &sizes);
    if (at(p, '{'))
        return parse_postfixes(p, parse_compound_literal(p, type, place));
    return expr_comma(p->job, sizes,
                      (p->cxx ? cxx_cast : make_cast)(p, parse_unary(p), type, place));
}

static struct expr *parse_prefixed(struct parser *p)
{
    const struct token token = p->cursor.token;
    if (accept_token(p, INCREMENT) || accept_token(p, DECREMENT))
        return make_step(p, &token, parse_unary(p), false);
    if (token.kind > ' ' && token.kind < 128 && strchr("&*+-~!", token.kind)) {
        advance(p);
        return (p->cxx ? cxx_unary : make_unary)(p, token.kind, parse_unary(p), token.place);
    }
    if (token.kind == OP_AND)
        fail_foreign(p, token.place, "the address of a label");
    if (keyword_of(&token) == KEYWORD_SIZEOF || keyword_of(&token) == KEYWORD_ALIGNOF)
        return parse_size_or_alignment(p);
    return opens_type(p) ? parse_cast(p) : parse_postfixes(p, parse_primary(p));
}

static struct expr *parse_unary(struct parser *p)
{
    nest(p);
    struct expr *expr = parse_prefixed(p);
    unnest(p);
    return expr;
}

/* CUDA's >> comes as two tokens, of which the first is as long as both. */
static int next_operator(const struct parser *p)
{
    const struct cursor *cursor = &p->cursor;
    if (!at(p, '>'))
        return cursor->token.kind;
    return p->around.angle_depth == cursor->braces + cursor->brackets + 1 ? 0
           : cursor->token.length == 2                                    ? OP_SHIFT_RIGHT
                                                                          : '>';
}

static struct expr *parse_binary(struct parser *p, int least)
{
    struct expr *left = parse_unary(p);
    for (int op = next_operator(p); precedence_of(op) >= least; op = next_operator(p)) {
        const struct token first = advance(p);
        if (first.kind != op)
            advance(p);
        struct expr *right = parse_binary(p, precedence_of(op) + 1);
        left = (p->cxx ? cxx_binary : make_binary)(p, op, left, right, first.place);
    }
    return left;
}

static struct expr *parse_choice(struct parser *p)
{
    struct expr *test = parse_binary(p, 1), *yes = NULL;
    const struct place place = here(p);
    if (!accept_token(p, '?'))
        return test;
    nest(p);
    test = value_of(p, test);
    yes = at(p, ':') ? test : parse_expression(p);
    if (yes == test && !expr_is_constant(test) && type_is_scalar(test->type)) {
        /* GNU's `a ?: b` evaluates a once. */
        yes = expr_variable(p->job, make_temporary(p, type_unqualified(p->job, test->type)));
        test = expr_assign(p->job, yes, test);
    }
    expect(p, ':');
    struct expr *no = p->cxx ? parse_assignment(p) : parse_choice(p);
    unnest(p);
    return (p->cxx ? cxx_choice : make_choice)(p, test, yes, no, place);
}

struct expr *parse_assignment(struct parser *p)
{
    struct expr *target = parse_choice(p);
    const int kind = p->cursor.token.kind;
    if ((kind & 0xff) != '=' || op_compares(kind))
        return target;
    const struct place place = advance(p).place;
    nest(p);
    struct expr *value = parse_assignment(p);
    unnest(p);
    return (p->cxx ? cxx_assignment : make_assignment)(p, kind >> 8, target, value, place);
}

struct expr *parse_expression(struct parser *p)
{
    struct expr *expr = parse_assignment(p);
    while (at(p, ',')) {
        const struct place place = advance(p).place;
        struct expr *sides[] = {expr, parse_assignment(p)};
        expr = p->cxx ? cxx_operator(p, ',', sides, 2, place) : NULL;
        expr = expr ? expr : expr_comma(p->job, value_of(p, sides[0]), value_of(p, sides[1]));
    }
    return expr;
}

struct expr *parse_integer_constant(struct parser *p)
{
    const struct place place = here(p);
    struct expr *expr = integer_of(p, parse_choice(p), NULL);
    if (p->cxx)
        return cxx_constant(p, expr, "this");
    if (!expr_is_constant(expr))
        fail(p, place, "expected a constant%s",
             p->program->params_type ? ": KILN_PARAM is never one, but KILN_EXTENT is" : "");
    return expr;
}

int64_t parse_bounded(struct parser *p, const char *what, int64_t least, int64_t most)
{
    const struct place place = here(p);
    const struct expr *expr = parse_integer_constant(p);
    const int64_t value = (int64_t)expr->integer;
    if (value < least || value > most || (value < 0 && !expr->type->is_signed))
        fail(p, place, "%s is %ld, not %ld to %ld", what, (long)value, (long)least, (long)most);
    return value;
}
