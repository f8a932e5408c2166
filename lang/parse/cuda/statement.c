/* The forms of `if` and `for` that C lacks. */
#include "lang/parse/cuda/cxx.h"

static const struct token *past_statement(struct parser *p, const struct token *token)
{
    const enum keyword keyword = keyword_of(token);
    if (token->kind == '{')
        return past_brackets(token);
    nest(p);
    if (keyword == KEYWORD_IF || keyword == KEYWORD_FOR || keyword == KEYWORD_WHILE ||
        keyword == KEYWORD_SWITCH || keyword == KEYWORD_UNROLL) {
        token = past_statement(
            p, past_brackets(token + 1 + (keyword_of(token + 1) == KEYWORD_CONSTEXPR)));
        token = keyword == KEYWORD_IF && keyword_of(token) == KEYWORD_ELSE
                    ? past_statement(p, token + 1)
                    : token;
    } else {
        token = keyword == KEYWORD_DO ? past_statement(p, token + 1) : token;
        while (token->kind != ';' && token->kind != '}' && token->kind != TOKEN_END)
            token = past_brackets(token);
        token += token->kind == ';';
    }
    unnest(p);
    return token;
}

/* The first of those two kinds that stands right within the brackets that `token` is in. */
static const struct token *find_either(const struct token *token, int one, int other)
{
    while (token->kind != one && token->kind != other && token->kind != ')' &&
           token->kind != TOKEN_END)
        token = past_brackets(token);
    return token;
}

bool cxx_has_own_if(struct parser *p)
{
    const struct token *start = position(p);
    if (start[1].kind != '(')
        return keyword_of(start + 1) == KEYWORD_CONSTEXPR;
    const int kind = find_either(start + 2, ';', '=')->kind;
    if (kind != '=')
        return kind == ';';
    seek(p, start + 2);
    const bool declares = starts_type(p, &p->cursor.token);
    seek(p, start);
    return declares || find_either(start + 2, ';', ';')->kind == ';';
}

static struct expr *parse_declared_condition(struct parser *p, struct stmt_list *out)
{
    if (find_either(position(p), ';', ';')->kind == ';' && starts_type(p, &p->cursor.token)) {
        parse_declaration(p, out);
    } else if (find_either(position(p), ';', ';')->kind == ';') {
        add_expression(p, out, value_of(p, parse_expression(p)));
        expect(p, ';');
    }
    if (!starts_type(p, &p->cursor.token))
        return parse_expression(p);
    const struct specifiers specifiers = parse_specifiers(p);
    const struct declarator declarator = parse_declarator(p, &specifiers);
    if (!declarator.name.name)
        fail_expected(p, "a name");
    expect(p, '=');
    define_with(p, &declarator, parse_assignment(p), out);
    return use_variable(p, declarator.name.name->ordinary->variable);
}

/* The arm that `if constexpr` does not take is not read. */
static struct stmt *parse_arm(struct parser *p, bool is_read)
{
    if (is_read)
        return parse_body(p);
    seek(p, past_statement(p, position(p)));
    return make_stmt(p, STMT_BLOCK, here(p));
}

struct stmt *cxx_parse_if(struct parser *p)
{
    struct stmt *branch = make_stmt(p, STMT_IF, advance(p).place),
                *block = make_stmt(p, STMT_BLOCK, branch->place);
    struct stmt_list list = {0};
    const bool is_constant = accept_keyword(p, KEYWORD_CONSTEXPR);
    expect(p, '(');
    scope_enter(p);
    branch->a = condition_of(p, parse_declared_condition(p, &list));
    branch->a =
        is_constant ? cxx_constant(p, branch->a, "the condition of 'if constexpr'") : branch->a;
    expect(p, ')');
    branch->body = parse_arm(p, !is_constant || branch->a->integer);
    if (accept_keyword(p, KEYWORD_ELSE))
        branch->other = parse_arm(p, !is_constant || !branch->a->integer);
    struct stmt *taken = !is_constant ? branch : branch->a->integer ? branch->body : branch->other;
    if (taken)
        stmt_list_add(&list, taken);
    block->body = list.first;
    return block;
}

bool cxx_has_range(struct parser *p)
{
    return find_either(position(p), ';', ';')->kind == ')' &&
           find_either(position(p), ':', ':')->kind == ':';
}

struct stmt *cxx_parse_range_loop(struct parser *p, struct stmt *loop)
{
    struct job *job = p->job;
    const struct specifiers specifiers = parse_specifiers(p);
    const struct declarator declarator = parse_declarator(p, &specifiers);
    if (!declarator.name.name)
        fail_expected(p, "a name");
    expect(p, ':');
    struct expr *array = parse_expression(p), *index = NULL;
    expect(p, ')');
    if (array->type->kind != TYPE_ARRAY || !type_is_complete(array->type))
        fail_foreign(p, array->place, "a loop over a range that is no array");
    struct stmt_list list = {0}, body = {0};
    struct expr *first = value_of(p, array),
                *kept = expr_variable(job, make_temporary(p, first->type));
    add_expression(p, &list, expr_assign(job, kept, first));
    struct stmt *block = make_stmt(p, STMT_BLOCK, loop->place);
    loop = add_counting(p, array->type->length, &index, &list);
    struct stmt *scope = loop->body;
    define_with(p, &declarator, expr_deref(job, expr_offset(job, kept, index)), &body);
    parse_loop_body(p, loop);
    stmt_list_add(&body, loop->body);
    scope->body = body.first;
    loop->body = scope;
    block->body = list.first;
    return block;
}
