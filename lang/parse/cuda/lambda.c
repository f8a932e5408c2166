/* A lambda is written out as a class, with a member for each capture and an operator(), and that is
 * read as any other. */
#include "lang/parse/cuda/cxx.h"

struct closure {
    struct parser *p;
    struct space *space; /* round the class: its members' types, and what needs no capturing */
    token_list tokens;
    expr_list values; /* of the members */
    int usual;        /* '&', '=' or 0 */
};

static void add_text(struct closure *c, const char *text)
{
    for (const struct token *token = tokens_of_text(c->p, "<kiln>", text); token->kind != TOKEN_END;
         token++)
        LIST_ADD(c->p->job, &c->tokens, *token);
}

static void add_tokens(struct closure *c, const struct token *from, const struct token *end)
{
    spend(c->p, (size_t)(end - from));
    for (; from < end; from++)
        LIST_ADD(c->p->job, &c->tokens, *from);
}

static struct entity *entity_in(const struct closure *c, const struct name *name)
{
    return entity_of(c->p, c->space, ORDINARY, name);
}

static void capture(struct closure *c, const struct name *name, struct expr *value, bool refers)
{
    struct parser *p = c->p;
    const char *alias = job_format(p->job, "kiln_capture_%zu", c->values.count);
    const struct type *type = refers ? cxx_make_reference(p, value->type, LVALUE_REFERENCE)
                                     : type_unqualified(p->job, cxx_type_of(value));
    entity_in(c, name_of(p->job, alias))->binding.type = type;
    entity_in(c, name)->was_sought = true;
    add_text(c, job_format(p->job, "%s %s;", alias, name->text));
    LIST_ADD(p->job, &c->values, value);
}

static void parse_capture(struct closure *c)
{
    struct parser *p = c->p;
    if (at(p, '=') || (at(p, '&') && peek(p)->kind != TOKEN_NAME)) {
        c->usual = advance(p).kind;
        return;
    }
    if (accept_keyword(p, KEYWORD_THIS))
        return;
    if (at(p, '*'))
        fail_foreign(p, here(p), "a lambda that copies '*this'");
    const bool refers = accept_token(p, '&');
    const struct token name = expect_name(p);
    if (!accept_token(p, '='))
        seek(p, position(p) - 1);
    capture(c, name.name, parse_assignment(p), refers);
}

/* In a lambda that stands in another, what that has captured is found as its member. */
static void consider_name(struct closure *c, const struct token *token)
{
    struct parser *p = c->p;
    struct entity *entity = entity_in(c, token->name);
    const struct binding *local = look_up_local(p, token->name);
    const struct variable *variable = local ? local->variable : NULL;
    const struct type *outer = p->function.self ? p->function.self->type->base : NULL;
    const bool is_captured =
        !local && outer && outer->space->is_closure && find_member(outer->record, token->name);
    if (entity->was_sought || (!local && !is_captured))
        return;
    if (local && (!variable || variable->constant || variable->storage == STORAGE_STATIC)) {
        entity->binding = variable && variable->constant
                              ? (struct binding){.constant = variable->constant}
                              : *local;
    } else if (c->usual) {
        struct expr *value =
            local ? use_variable(p, local->variable)
                  : follow(p, make_member(p, expr_deref(p->job, p->function.self), token));
        capture(c, token->name, value, c->usual == '&');
    }
}

/* Each `auto` among the parameters is one of a template's. */
static void add_operator(struct closure *c, const struct token *from, const struct token *body)
{
    struct parser *p = c->p;
    const struct token *end = from->kind == '(' ? past_brackets(from) : from, *result = end;
    bool is_mutable = false;
    int count = 0;
    for (; result < body && result->kind != ARROW; result++)
        is_mutable |= token_is(result, "mutable");
    for (const struct token *token = from; token < end; token++)
        if (keyword_of(token) == KEYWORD_AUTO_TYPE)
            add_text(c, job_format(p->job, "%s class kiln_auto_%d", count > 0 ? "," : "template <",
                                   count)),
                count++;
    add_text(c, count > 0     ? "> constexpr auto operator()"
                : from == end ? "constexpr auto operator()()"
                              : "constexpr auto operator()");
    count = 0;
    for (const struct token *token = from; token < end; token++) {
        if (keyword_of(token) == KEYWORD_AUTO_TYPE)
            add_text(c, job_format(p->job, "kiln_auto_%d", count++));
        else
            add_tokens(c, token, token + 1);
    }
    add_text(c, is_mutable ? "" : "const");
    add_tokens(c, result, past_brackets(body));
}

static void read_class(struct parser *p, void *type)
{
    *(const struct type **)type = parse_class(p);
}

struct expr *parse_lambda(struct parser *p)
{
    struct closure c = {.p = p, .space = make_space(p, SPACE_BLOCK, p->around.space)};
    const struct place place = advance(p).place;
    add_text(&c, "struct {");
    for (bool more = !at(p, ']'); more; more = accept_token(p, ','))
        parse_capture(&c);
    expect(p, ']');
    while (keyword_of(position(p)) == KEYWORD_DEVICE || keyword_of(position(p)) == KEYWORD_NEEDLESS)
        advance(p);
    const struct token *from = position(p);
    while (!at(p, '{') && !at(p, ';') && !at(p, TOKEN_END))
        seek(p, past_brackets(position(p)));
    const struct token *body = position(p), *end = past_brackets(body);
    expect(p, '{');
    for (const struct token *token = from; token < end; token++)
        if (token->kind == TOKEN_NAME && !keyword_of(token) && token[-1].kind != '.' &&
            token[-1].kind != ARROW)
            consider_name(&c, token);
    struct expr *self = self_of(p, p->function.self ? expr_deref(p->job, p->function.self) : NULL);
    if (self)
        capture(&c, name_of(p->job, "kiln_this"), self, true);
    add_operator(&c, from, body);
    add_text(&c, "};");
    LIST_ADD(p->job, &c.tokens, *p->cxx->end);
    const struct type *type = NULL;
    replay(p, c.tokens.items, c.space, ALOUD, read_class, &type);
    type->space->is_closure = true;
    seek(p, end);

    struct stmt_list stores = {0};
    struct expr *object = make_object(p, type, place);
    for (size_t i = 0; i < c.values.count; i++) {
        struct expr *member = expr_member(p->job, object, &type->record->members.items[i]);
        if (member->type->kind == TYPE_ARRAY)
            copy_members(p, member, c.values.items[i], false, &stores);
        else
            add_expression(
                p, &stores,
                expr_assign(p->job, member,
                            convert_implicitly(p, c.values.items[i], member->type, "a capture")));
    }
    return make_result(p, object, &stores);
}

struct expr *self_of(struct parser *p, struct expr *object)
{
    if (!object || !object->type->space || !object->type->space->is_closure)
        return object;
    const struct member *member = find_member(object->type->record, name_of(p->job, "kiln_this"));
    return member ? follow(p, expr_member(p->job, object, member)) : NULL;
}
