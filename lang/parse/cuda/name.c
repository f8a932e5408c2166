/* Names with their qualifiers, names of types, and `using`. */
#include "lang/parse/cuda/cxx.h"

void fail_unknown(struct parser *p, const struct found *found)
{
    const struct token *name = &found->name;
    const char *text = name->name->text, *lacked = library_lacks(text), *missing = p->pp.missing;
    if (name->name->was_reported && p->job->errors)
        fail_quietly(p);
    name->name->was_reported = !p->is_quiet;
    if (lacked && (!found->on_host || found->on_host->kind == ITEM_FUNCTION))
        fail(p, name->place, "Kiln does not support %s, such as '%s'", lacked, text);
    if (found->on_host &&
        (lacked =
             library_lacks(found->on_host->start->name ? found->on_host->start->name->text : "")))
        fail(p, name->place, "Kiln does not support %s, such as '%s'", lacked, text);
    if (found->on_host)
        fail(p, name->place, "'%s' is the host's: device code needs it to be __device__", text);
    fail(p, name->place, "use of the undeclared name '%s'%s", text,
         missing ? job_format(
                       p->job,
                       "; the header '%s' was not found, so give its folder with include=", missing)
                 : "");
}

static struct token parse_word(struct parser *p)
{
    if (keyword_of(&p->cursor.token) != KEYWORD_OPERATOR)
        return expect_name(p);
    struct token word = p->cursor.token;
    const struct token *end = position(p);
    word.name = name_of_operator(p, &end);
    seek(p, end);
    return word;
}

static bool has_templates(const struct found *found)
{
    for (size_t i = 0; i < found->functions.count; i++)
        if (found->functions.items[i]->is_template)
            return true;
    return false;
}

static void parse_arguments_of(struct parser *p, struct found *found)
{
    const struct type *type = found->binding.type;
    /* Within a class template, its name stands for the instance and for the template alike. */
    if (type && type->space && type->space->kind == SPACE_CLASS &&
        type->space->name == found->name.name)
        found->template = type->space->template;
    if (!at(p, '<') || (!found->template && !has_templates(found)))
        return;
    parse_template_arguments(p, &found->arguments);
    found->has_arguments = true;
    if (found->template)
        found->binding = instantiate(p, found->template, &found->arguments);
    found->template = NULL;
}

static bool is_template_parameter(struct parser *p, const struct type *type)
{
    const struct space *space = type->space;
    return space && space->kind == SPACE_PARAMETER && space->template &&
           template_of(p, space->template)->parameters.items[space->index].kind == TAKES_TEMPLATE;
}

/* In a pattern: an instance of whichever template the parameter stands for. */
static const struct type *make_open_instance(struct parser *p, const struct type *parameter,
                                             const argument_list *arguments)
{
    const struct type *type = make_placeholder(p, SPACE_INSTANCE, NULL);
    type->space->outer = parameter->space;
    type->space->arguments = *arguments;
    return type;
}

static struct space *space_of(struct parser *p, const struct found *found)
{
    const struct type *type = found->binding.type;
    if (!is_found(found))
        fail_unknown(p, found);
    if (!found->space && (!type || !type->space))
        fail(p, found->name.place, "'%s' is no class, enum or namespace",
             type ? type_spell(p->job, type) : found->name.name->text);
    return found->space ? found->space : type->space;
}

/* A type that Kiln lacks is no kernel's, so what takes one cannot fit. A trait might have held. */
static _Noreturn void fail_in_library(struct parser *p, const struct space *space,
                                      const struct token *name)
{
    const char *text = name->name->text, *end = text + MAX(name->name->length, 2) - 2,
               *what = job_format(p->job, "'%s::%s'", space->name->text, text);
    if (at(p, '<') && (past_angles(position(p))->kind == SCOPE || starts_with(text, "is_") ||
                       strcmp(end, "_t") == 0 || strcmp(end, "_v") == 0))
        fail_foreign(p, name->place, what);
    fail(p, name->place, "Kiln does not support %s", what);
}

static struct found parse_components(struct parser *p, struct space *class)
{
    struct space *space = accept_token(p, SCOPE) ? p->cxx->global : NULL;
    for (;;) {
        accept_keyword(p, KEYWORD_TEMPLATE);
        struct found found = {.name = parse_word(p), .is_qualified = space != NULL};
        if (space && space->kind >= SPACE_PARAMETER) {
            found.binding.type = make_placeholder(p, SPACE_PARAMETER, NULL);
            seek(p, at(p, '<') ? past_angles(position(p)) : position(p));
        } else if (space || (class && !at(p, SCOPE))) {
            space = space ? space : class;
            if (!look_in(p, space, &found) &&
                ((space->kind == SPACE_NAMESPACE && !space->texts) || found.on_host))
                fail_unknown(p, &found);
            if (!is_found(&found) && space->kind == SPACE_NAMESPACE)
                fail_in_library(p, space, &found.name);
            if (!is_found(&found))
                fail(p, found.name.place, "'%s' has no member '%s'",
                     type_spell(p->job, space->type), found.name.name->text);
        } else {
            look_around(p, &found);
        }
        if (!space && at(p, SCOPE) && found.binding.variable)
            look_past_variables(p, &found);
        if (found.binding.type && at(p, '<') && is_template_parameter(p, found.binding.type)) {
            parse_template_arguments(p, &found.arguments);
            found.binding.type = make_open_instance(p, found.binding.type, &found.arguments);
        }
        parse_arguments_of(p, &found);
        if (!at(p, SCOPE) || (is_found(&found) && !found.space && !found.binding.type))
            return found;
        advance(p);
        space = space_of(p, &found);
    }
}

struct found parse_id(struct parser *p, struct space *class)
{
    struct cxx *cxx = p->cxx;
    const struct token *from = position(p);
    if (!class && cxx->last.from == from && cxx->last.space == p->around.space) {
        while (position(p) < cxx->last.to - 1)
            seek(p, p->cursor.next);
        advance(p);
        cxx->last.from = NULL;
        return cxx->last.found;
    }
    nest(p);
    const struct found found = parse_components(p, class);
    unnest(p);
    return found;
}

struct space *parse_qualifier(struct parser *p, const struct item *item)
{
    struct token *last = (struct token *)(uintptr_t)item->word - 1;
    token_list tokens = {0};
    for (const struct token *token = item->id; token < last; token++)
        LIST_ADD(p->job, &tokens, *token);
    LIST_ADD(p->job, &tokens, *p->cxx->end);
    seek(p, tokens.items);
    const struct found found = parse_id(p, NULL);
    return found.binding.type ? found.binding.type->space : found.space;
}

/* ---- Types ---- */

static bool starts_id(const struct token *token)
{
    return token->kind == SCOPE || (token->kind == TOKEN_NAME && !keyword_of(token));
}

/* Reads the name at `from`, and leaves it for parse_id() to take. */
static const struct found *look_ahead(struct parser *p, const struct token *from)
{
    struct cxx *cxx = p->cxx;
    const struct cursor cursor = p->cursor;
    seek(p, from);
    const struct found found = parse_id(p, NULL);
    cxx->last = (__typeof__(cxx->last)){from, position(p), p->around.space, found};
    p->cursor = cursor;
    return &cxx->last.found;
}

/* After a type's name: whether `(` opens a declarator, as in `float (*rows)[4]`, and no value. */
static bool opens_declarator(const struct token *token)
{
    if (token[1].kind != '*' && token[1].kind != '&')
        return false;
    const struct token *inner = token + 2;
    while (inner->kind == '*' ||
           (keyword_of(inner) >= KEYWORD_CONST && keyword_of(inner) <= KEYWORD_RESTRICT))
        inner++;
    inner += starts_id(inner);
    while (inner->kind == '[')
        inner = past_brackets(inner);
    return inner->kind == ')' &&
           (inner[1].kind == '(' || inner[1].kind == '[' || inner[1].kind == '=');
}

bool cxx_starts_type(struct parser *p, bool is_next)
{
    const struct token *token = position(p) + (is_next && !at(p, TOKEN_END)), *end = token + 1;
    const enum keyword keyword = keyword_of(token);
    if (keyword == KEYWORD_DECLTYPE && end->kind == '(') {
        end = past_brackets(end);
    } else if (keyword == KEYWORD_TYPENAME || starts_id(token)) {
        if (!look_ahead(p, token + (keyword == KEYWORD_TYPENAME))->binding.type)
            return false;
        end = p->cxx->last.to;
    } else if (!keyword || keyword > KEYWORD_UNSIGNED) {
        return keyword && keyword <= KEYWORD_AUTO_TYPE;
    }
    return end->kind != '{' && (end->kind != '(' || opens_declarator(end));
}

static const struct type *parse_decltype(struct parser *p)
{
    advance(p);
    expect(p, '(');
    const struct token *first = position(p);
    if (keyword_of(first) == KEYWORD_AUTO_TYPE)
        fail_foreign(p, first->place, "decltype(auto)");
    p->around.unevaluated++;
    const struct expr *expr = parse_expression(p);
    p->around.unevaluated--;
    const bool is_named = starts_id(first) && position(p)[-1].kind == TOKEN_NAME &&
                          (expr->kind == EXPR_VARIABLE || expr->kind == EXPR_MEMBER);
    expect(p, ')');
    if (is_named)
        return expr->kind == EXPR_MEMBER ? expr->member->type : expr->type;
    return is_lvalue(expr) ? cxx_make_reference(p, expr->type, LVALUE_REFERENCE)
                           : cxx_type_of(expr);
}

const struct type *cxx_parse_named_type(struct parser *p)
{
    const enum keyword keyword = keyword_of(&p->cursor.token);
    if (keyword == KEYWORD_STRUCT || keyword == KEYWORD_UNION)
        return parse_class(p);
    if (keyword == KEYWORD_ENUM)
        return parse_enumeration(p);
    if (keyword == KEYWORD_DECLTYPE)
        return parse_decltype(p);
    accept_keyword(p, KEYWORD_TYPENAME);
    if (!starts_id(position(p)) || !look_ahead(p, position(p))->binding.type)
        return NULL;
    return parse_id(p, NULL).binding.type;
}

void cxx_fail_without_type(struct parser *p)
{
    const struct found found = parse_id(p, NULL);
    if (!is_found(&found))
        fail_unknown(p, &found);
    fail(p, found.name.place,
         found.template ? "the template '%s' needs its arguments" : "'%s' is no type",
         found.name.name->text);
}

/* ---- using ---- */

static struct space *parse_namespace_name(struct parser *p)
{
    const struct found found = parse_id(p, NULL);
    return space_of(p, &found);
}

void add_directive(struct parser *p, void *space)
{
    advance(p);
    advance(p);
    struct space *used = parse_namespace_name(p);
    LIST_ADD(p->job, &((struct space *)space)->used, used);
}

static void take_over(struct parser *p, const struct found *found)
{
    struct entity *entity = entity_of(p, p->around.space, ORDINARY, found->name.name);
    if (!is_found(found))
        fail_unknown(p, found);
    entity->binding = found->import ? (struct binding){.variable = found->import} : found->binding;
    entity->space = found->space;
    entity->made = found->template;
    for (size_t i = 0; i < found->functions.count; i++)
        LIST_ADD(p->job, &entity->items, found->functions.items[i]);
}

/* A class of the library's goes by the name that CUDA has for it. */
static void define_alias(struct parser *p, const struct token *name)
{
    const struct type *type = bind_new(p, name, (struct binding){.type = parse_type_name(p)})->type;
    if (p->around.space->texts && type->record && starts_with(name->text, "__"))
        type->record->tag = name->name;
}

void cxx_parse_using(struct parser *p)
{
    const bool is_alias = peek(p)->kind == TOKEN_NAME && peek(p)[1].kind == '=';
    const bool names_type = is_alias && keyword_of(&p->cursor.token) == KEYWORD_USING;
    if (!at_file_scope(p) && !names_type)
        p->around.space = make_space(p, SPACE_BLOCK, p->around.space);
    if (keyword_of(peek(p)) == KEYWORD_NAMESPACE) {
        add_directive(p, p->around.space);
    } else if (is_alias) {
        advance(p);
        const struct token name = expect_name(p);
        advance(p);
        if (names_type)
            define_alias(p, &name);
        else
            entity_of(p, p->around.space, ORDINARY, name.name)->space = parse_namespace_name(p);
    } else {
        advance(p);
        accept_keyword(p, KEYWORD_TYPENAME);
        const struct found found = parse_id(p, NULL);
        take_over(p, &found);
    }
    expect(p, ';');
}
