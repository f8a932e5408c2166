#include "lang/read/condition.h"

#include "lang/diagnostic.h"
#include "lang/read/literal.h"
#include "lang/read/precedence.h"

struct value {
    uint64_t bits;
    bool is_unsigned;
};

static void advance(struct condition *condition)
{
    expander_next(condition->expander, &condition->token);
}

static void complain(struct condition *condition, const char *message)
{
    if (!condition->has_failed)
        report_error(condition->expander->job, condition->token.place, "%s in #if", message);
    condition->has_failed = true;
}

static void doubt(struct condition *condition, const struct token *name, bool counts)
{
    if (counts && condition->doubt.kind == TOKEN_END && name->text[0] == '_')
        condition->doubt = *name;
    condition->lacks_macro |= counts && name->text[0] != '_';
}

static bool is_question(const struct token *token)
{
    return starts_with(token->name->text, "__has_");
}

static bool is_defined(struct condition *condition, const struct token *name, bool counts)
{
    const char *text = name->name->text;
    const bool is_dialect = starts_with(text, "KILN_") || starts_with(text, "kiln_");
    if (name->name->macro || (name->name->keyword && is_dialect) || token_is(name, "__has_include"))
        return true;
    doubt(condition, name, counts);
    return false;
}

bool condition_is_defined(struct condition *condition, const struct token *name)
{
    return is_defined(condition, name, true);
}

static bool read_defined(struct condition *condition, bool counts)
{
    expander_next_unexpanded(condition->expander, &condition->token);
    const bool has_brackets = condition->token.kind == '(';
    if (has_brackets)
        expander_next_unexpanded(condition->expander, &condition->token);
    const struct token name = condition->token;
    if (has_brackets)
        expander_next_unexpanded(condition->expander, &condition->token);
    if (name.kind == TOKEN_NAME && (!has_brackets || condition->token.kind == ')'))
        return is_defined(condition, &name, counts);
    complain(condition, "expected one name after 'defined'");
    return false;
}

/* __has_include, and __has_builtin and its like, to which Kiln says no. */
static bool read_question(struct condition *condition, bool counts)
{
    struct expander *expander = condition->expander;
    const struct token question = condition->token;
    token_list operand = {0}, expanded = {0};
    size_t used = 0;
    expander_next_unexpanded(expander, &condition->token);
    for (size_t depth = condition->token.kind == '('; depth > 0;) {
        expander_next_unexpanded(expander, &condition->token);
        depth = condition->token.kind == TOKEN_END
                    ? 0
                    : depth + (condition->token.kind == '(') - (condition->token.kind == ')');
        if (depth > 0)
            LIST_ADD(expander->job, &operand, condition->token);
    }
    if (operand.count == 0 || condition->token.kind != ')')
        complain(condition, "expected an operand in brackets");
    if (token_is(&question, "__has_include") && !condition->has_failed) {
        const char *name = tokens_header_name(expander->job, operand.items, operand.count, &used);
        if (!name) {
            expander_expand(expander, operand.items, operand.count, &expanded);
            name = tokens_header_name(expander->job, expanded.items, expanded.count, &used);
        }
        if (!name)
            complain(condition, "expected \"FILE\" or <FILE>");
        else if (condition->has_header(expander, name))
            return true;
    }
    doubt(condition, &question, counts);
    return false;
}

static struct value read_choice(struct condition *condition, bool counts);

static struct value read_primary(struct condition *condition, bool counts)
{
    struct job *job = condition->expander->job;
    const struct token token = condition->token;
    struct value value = {0};
    if (token.kind == TOKEN_NUMBER) {
        const struct number number = literal_number(job, &token);
        if (number.is_real || number.is_imaginary)
            complain(condition, "only integers can stand");
        value = (struct value){number.integer, number.is_unsigned || number.integer > INT64_MAX};
    } else if (token.kind == TOKEN_CHARACTER) {
        value.bits = (uint64_t)literal_character(job, &token);
    } else if (token.kind == '(') {
        advance(condition);
        value = read_choice(condition, counts);
        if (condition->token.kind != ')')
            complain(condition, "expected ')'");
    } else if (token.kind != TOKEN_NAME) {
        complain(condition, "expected an integer");
    } else if (token_is(&token, "defined")) {
        value.bits = read_defined(condition, counts);
    } else if (is_question(&token)) {
        value.bits = read_question(condition, counts);
    } else if (token_is(&token, "true") || token_is(&token, "false")) {
        value.bits = token.text[0] == 't';
    } else {
        doubt(condition, &token, counts);
    }
    advance(condition);
    return value;
}

static void go_deeper(struct condition *condition)
{
    if (++condition->depth > 2 * MACRO_MAX_DEPTH)
        refuse_limit(condition->expander->job, condition->token.place,
                     "an #if is nested too deeply: the limit is %d", MACRO_MAX_DEPTH);
}

static struct value read_unary(struct condition *condition, bool counts)
{
    const int op = condition->token.kind;
    if (op != '-' && op != '+' && op != '~' && op != '!')
        return read_primary(condition, counts);
    go_deeper(condition);
    advance(condition);
    struct value value = read_unary(condition, counts);
    condition->depth--;
    if (op == '!')
        return (struct value){value.bits == 0, false};
    value.bits = op == '-' ? -value.bits : op == '~' ? ~value.bits : value.bits;
    return value;
}

static uint64_t divide(uint64_t a, uint64_t b, bool is_unsigned)
{
    if (is_unsigned || b == 0)
        return b ? a / b : 0;
    return (int64_t)b == -1 ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

static struct value apply(int op, struct value left, struct value right)
{
    const bool is_unsigned = left.is_unsigned || right.is_unsigned;
    const uint64_t a = left.bits, b = right.bits;
    const bool less = is_unsigned ? a < b : (int64_t)a < (int64_t)b;
    const bool is_negative = !left.is_unsigned && (int64_t)a < 0;
    /* clang-format off */
    switch (op) {
    case '*': return (struct value){a * b, is_unsigned};
    case '/': return (struct value){divide(a, b, is_unsigned), is_unsigned};
    case '%': return (struct value){a - divide(a, b, is_unsigned) * b, is_unsigned};
    case '+': return (struct value){a + b, is_unsigned};
    case '-': return (struct value){a - b, is_unsigned};
    case '&': return (struct value){a & b, is_unsigned};
    case '^': return (struct value){a ^ b, is_unsigned};
    case '|': return (struct value){a | b, is_unsigned};
    case PAIR('<', '<'): return (struct value){b < 64 ? a << b : 0, left.is_unsigned};
    case PAIR('>', '>'):
        return (struct value){is_negative ? ~(~a >> MIN(b, 63)) : b < 64 ? a >> b : 0, left.is_unsigned};
    case '<': return (struct value){less, false};
    case '>': return (struct value){!less && a != b, false};
    case PAIR('<', '='): return (struct value){less || a == b, false};
    case PAIR('>', '='): return (struct value){!less, false};
    case PAIR('=', '='): return (struct value){a == b, false};
    case PAIR('!', '='): return (struct value){a != b, false};
    case PAIR('&', '&'): return (struct value){a && b, false};
    default: return (struct value){a || b, false};
    }
    /* clang-format on */
}

static struct value read_binary(struct condition *condition, int least, bool counts)
{
    struct value left = read_unary(condition, counts);
    for (int op = condition->token.kind; precedence_of(op) >= least; op = condition->token.kind) {
        const bool is_decided = op == (left.bits ? PAIR('|', '|') : PAIR('&', '&'));
        advance(condition);
        const struct value right =
            read_binary(condition, precedence_of(op) + 1, counts && !is_decided);
        if (counts && (op == '/' || op == '%') && right.bits == 0)
            complain(condition, "division by zero");
        left = apply(op, left, right);
    }
    return left;
}

static struct value read_choice(struct condition *condition, bool counts)
{
    go_deeper(condition);
    struct value value = read_binary(condition, 1, counts);
    if (condition->token.kind == '?') {
        advance(condition);
        const struct value first = read_choice(condition, counts && value.bits);
        if (condition->token.kind != ':')
            complain(condition, "expected ':'");
        advance(condition);
        const struct value second = read_choice(condition, counts && !value.bits);
        value = (struct value){value.bits ? first.bits : second.bits,
                               first.is_unsigned || second.is_unsigned};
    }
    condition->depth--;
    return value;
}

bool condition_holds(struct condition *condition, const token_list *line, struct place directive)
{
    if (line->count == 0) {
        report_error(condition->expander->job, directive, "expected a condition");
        return false;
    }
    expander_push(condition->expander, line->items, line->count, true);
    advance(condition);
    const struct value value = read_choice(condition, true);
    if (condition->token.kind != TOKEN_END)
        complain(condition, "expected an operator");
    expander_pop(condition->expander);
    return value.bits != 0 && !condition->has_failed;
}
