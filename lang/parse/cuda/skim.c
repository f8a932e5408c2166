/* Cutting tokens into items. It never fails: what it cannot make out is an item that nothing finds.
 */
#include "lang/parse/cuda/cxx.h"

static bool is_name(const struct token *token)
{
    return token->kind == TOKEN_NAME && !keyword_of(token);
}

static bool is_end(const struct token *token)
{
    return token->kind == TOKEN_END || token->kind == '}';
}

static struct item *keep_item(struct parser *p, const struct item *item)
{
    struct item *kept = memcpy(job_allocate(p->job, sizeof *item), item, sizeof *item);
    if (item->space->kind == SPACE_CLASS)
        LIST_ADD(p->job, &item->space->items, kept);
    return kept;
}

static void file_under(struct parser *p, struct item *item, enum table table, struct name *name)
{
    const void *owner = table == BODIES || table == SPECIALS ? NULL : item->space;
    item_list *items = &entity_of(p, owner, table, name)->items;
    LIST_ADD(p->job, items, item);
}

static unsigned mark_of(enum keyword keyword)
{
    if (keyword >= KEYWORD_CONSTEXPR && keyword <= KEYWORD_VIRTUAL)
        return 1U << (keyword - KEYWORD_CONSTEXPR);
    /* clang-format off */
    switch (keyword) {
    case KEYWORD_SHARED: return MARK_SHARED;
    case KEYWORD_STATIC: return MARK_STATIC;
    case KEYWORD_EXTERN: return MARK_EXTERN;
    case KEYWORD_TYPEDEF: return MARK_TYPEDEF;
    case KEYWORD_CONST: return MARK_CONST;
    default: return 0;
    }
    /* clang-format on */
}

static bool takes_brackets(const struct token *token)
{
    const enum keyword keyword = keyword_of(token);
    return (keyword == KEYWORD_ATTRIBUTE || keyword == KEYWORD_ALIGNAS ||
            keyword == KEYWORD_TYPEOF || keyword == KEYWORD_DECLTYPE || keyword == KEYWORD_ASM ||
            keyword == KEYWORD_UNROLL) &&
           token[1].kind == '(';
}

static const struct token *past_attributes(const struct token *token)
{
    while (takes_brackets(token))
        token = past_brackets(token + 1);
    return token;
}

static const struct token *past_semicolon(const struct token *token)
{
    while (!is_end(token) && token->kind != ';')
        token = past_brackets(token);
    return token + (token->kind == ';');
}

/* ---- Classes and enums ---- */

const struct token *skim_type(struct parser *p, struct item *item, const struct token *token)
{
    item->kind = ITEM_TYPE;
    item->start = token++;
    token = past_attributes(
        token + (keyword_of(item->start) == KEYWORD_ENUM && keyword_of(token) == KEYWORD_STRUCT));
    for (item->id = token; is_name(token) && !item->word; token += token->kind == SCOPE) {
        const struct token *word = token++;
        item->arguments = token->kind == '<' ? token : NULL;
        token = item->arguments ? past_angles(token) : token;
        item->is_qualified |= token->kind == SCOPE;
        item->word = token->kind == SCOPE ? NULL : word;
    }
    item->name = item->word ? item->word->name : NULL;
    const struct token *start = token + token_is(token, "final"), *brace = start;
    while (start->kind == ':' && !is_end(brace) && brace->kind != '{' && brace->kind != ';')
        brace = past_brackets(brace);
    if (brace->kind != '{')
        return start->kind == ':' ? brace : token;
    item->body = start;
    token = past_brackets(brace);
    spend(p, (size_t)(token - brace) / 8);
    return token;
}

static const struct token *file_type(struct parser *p, const struct item *whole,
                                     const struct token *token)
{
    struct item type = {.space = whole->space,
                        .first = whole->first,
                        .headers = whole->headers,
                        .is_template = whole->is_template};
    const struct token *end = skim_type(p, &type, token);
    if ((!type.body && end->kind != ';') || (type.is_qualified && !type.arguments) ||
        whole->marks & MARK_FRIEND)
        return end;
    struct item *kept = memcpy(job_allocate(p->job, sizeof type), &type, sizeof type);
    entity_of(p, whole->space, MADE, token)->made = kept;
    if (type.name && (type.body || !type.arguments))
        file_under(p, kept, type.arguments ? SPECIALS : TAGS, type.name);
    if (keyword_of(token) != KEYWORD_ENUM || keyword_of(token + 1) == KEYWORD_STRUCT || !type.body)
        return end;
    for (token = type.body; token->kind != '{';)
        token++;
    for (; (token->kind == '{' || token->kind == ',') && is_name(token + 1);
         token = past_value(token + 1))
        file_under(p, kept, ORDINARY, token[1].name);
    return end;
}

/* ---- Functions ---- */

struct name *name_of_operator(struct parser *p, const struct token **token)
{
    const struct token *first = *token + 1, *end = first;
    if (first->kind == TOKEN_NAME || first->kind == SCOPE) {
        while (!is_end(end) && end->kind != '(' && end->kind != ';')
            end++;
        *token = end;
        return name_of(p->job,
                       keyword_of(first) == KEYWORD_UNSUPPORTED ? "operator new" : "operator type");
    }
    const bool has_two =
        first->kind == '(' || first->kind == '[' || (first->kind == '>' && first->length == 2);
    *token = is_end(first) || (has_two && is_end(first + 1)) ? first : first + 1 + has_two;
    return name_of(p->job, job_format(p->job, "operator%.*s%s", (int)first->length, first->text,
                                      first->kind == '('   ? ")"
                                      : first->kind == '[' ? "]"
                                                           : ""));
}

/* A macro that a missing header defines looks like a function, with no semicolon after it. */
static bool starts_another(const struct token *token)
{
    const enum keyword keyword = keyword_of(token);
    return (mark_of(keyword) & ~(unsigned)MARK_CONST) || keyword == KEYWORD_TEMPLATE ||
           keyword == KEYWORD_NAMESPACE || keyword == KEYWORD_USING;
}

static const struct token *past_function(struct item *item, const struct token *token)
{
    bool has_result = false;
    for (token = past_brackets(token); !is_end(token) && token->kind != ';';
         token = past_brackets(token)) {
        if (!item->body && starts_another(token))
            return token;
        if (token->kind == '=' && !item->body)
            item->marks |= keyword_of(token + 1) == KEYWORD_DEFAULT ? MARK_DEFAULTED : MARK_DELETED;
        if ((token->kind == '&' || token->kind == OP_AND) && !item->body && !has_result)
            item->marks |= token->kind == '&' ? MARK_OF_LVALUES : MARK_OF_RVALUES;
        has_result |= token->kind == ARROW;
        const bool initialises =
            item->body && (token[-1].kind == TOKEN_NAME || token[-1].kind == '>');
        if (!item->body && (token->kind == ':' || token->kind == '{'))
            item->body = token;
        if (token->kind == '{' && !initialises)
            return past_brackets(token);
    }
    item->body = NULL;
    return token;
}

static bool is_constructor(const struct item *item)
{
    const struct token *before = item->word - 2;
    if (!item->is_qualified)
        return item->space->kind == SPACE_CLASS && item->name == item->space->name;
    for (long depth = 0;
         before > item->id &&
         (depth += (before->kind == '>') - (before->kind == '<')) + (before->kind == '<') > 0;)
        before--;
    return before >= item->id && before->name == item->name;
}

static const struct token *file_function(struct parser *p, struct item *item,
                                         const struct token *token)
{
    item->kind = ITEM_FUNCTION;
    item->parameters = token;
    item->is_qualified = item->id != item->word && item->id->kind != '~';
    token = past_function(item, token);
    if (item->word > item->start && item->word[-1].kind == '~')
        item->name = name_of(p->job, "destructor of");
    else if (is_constructor(item))
        item->name = name_of(p->job, "constructor of");
    if (item->space->texts || item->marks & (MARK_CONSTEXPR | MARK_DEFAULTED | MARK_DELETED) ||
        (item->space->kind == SPACE_CLASS && item->first->place.origin->is_kilns &&
         !item->first->place.origin->macro))
        item->marks |= MARK_DEVICE;
    struct item *kept = keep_item(p, item);
    if (item->body && item->space->kind == SPACE_NAMESPACE)
        file_under(p, kept, BODIES, item->name);
    if (item->is_qualified || (item->headers > 0 && !item->is_template) ||
        (item->marks & MARK_FRIEND && !item->body))
        return token;
    file_under(p, kept, ORDINARY, item->name);
    if (item->marks & MARK_GLOBAL)
        LIST_ADD(p->job, &p->cxx->kernels, kept);
    return token;
}

/* ---- Any declaration ---- */

struct skimming {
    struct parser *p;
    struct item item;
    struct item *kept; /* once it has declared a variable */
};

static void file_variable(struct skimming *s)
{
    struct parser *p = s->p;
    const struct token *word = s->item.word;
    const bool is_in_class = s->item.space->kind == SPACE_CLASS;
    s->item.space->hides_data |= s->item.space->is_private && word &&
                                 !(s->item.marks & (MARK_STATIC | MARK_TYPEDEF | MARK_FRIEND));
    if (!s->kept) {
        s->kept = keep_item(p, &s->item);
        if (s->item.marks & (MARK_DEVICE | MARK_CONSTANT) && !(s->item.marks & MARK_SHARED) &&
            !is_in_class && s->item.headers == 0)
            LIST_ADD(p->job, &p->cxx->variables, s->kept);
    }
    if (word && s->item.headers > 0 && word[1].kind == '<')
        file_under(p, s->kept, SPECIALS, word->name);
    else if (word && word == s->item.id &&
             (!is_in_class || s->item.marks & (MARK_STATIC | MARK_TYPEDEF)))
        file_under(p, s->kept, ORDINARY, word->name);
    s->item.word = NULL;
}

static const struct token *skim_name(struct item *item, const struct token *token)
{
    const struct token *before = token > item->start ? token - 1 : token;
    const bool goes_on = before->kind == SCOPE ||
                         (before->kind == '~' && before > item->start && before[-1].kind == SCOPE);
    if (!goes_on || !item->word)
        item->id = before->kind == '~' ? before : token;
    item->word = token;
    item->name = token->name;
    return token + 1;
}

static const struct token *skim_arguments(struct item *item, const struct token *token)
{
    item->arguments = token->kind == '<' ? token : NULL;
    return item->arguments ? past_angles(token) : token;
}

/* As in `float (*rows)[4]` and `int (*pick)(int)`. */
static const struct token *skim_inner_declarator(struct skimming *s, const struct token *token)
{
    const struct token *end = past_brackets(token);
    while (token < end && !is_name(token))
        token++;
    s->item.id = s->item.word = token < end ? token : NULL;
    file_variable(s);
    return end->kind == '(' ? past_brackets(end) : end;
}

/* As in `constexpr int half(whole / 2);`, where no type stands in the brackets. */
static bool holds_value(const struct item *item, const struct token *token)
{
    const struct token *end = past_brackets(token);
    if (!(item->marks & MARK_CONSTEXPR) || end->kind != ';' || end == token + 2 ||
        item->space->kind == SPACE_CLASS || item->headers > 0)
        return false;
    for (token++; token < end - 1; token = past_brackets(token))
        if (keyword_of(token) || (is_name(token + 1) && (is_name(token) || token->kind == '&')))
            return false;
    return true;
}

static bool opens_parameters(const struct item *item, const struct token *token)
{
    return item->word && !holds_value(item, token) &&
           !(item->marks & (MARK_TYPEDEF | MARK_CONSTANT)) &&
           (token[1].kind == TOKEN_NAME || token[1].kind == ')' || token[1].kind == SCOPE ||
            token[1].kind == ELLIPSIS) &&
           keyword_of(token + 1) != KEYWORD_LITERAL && keyword_of(token + 1) != KEYWORD_SIZEOF;
}

static const struct token *skim_declarators(struct skimming *s, const struct token *token)
{
    struct item *item = &s->item;
    while (!is_end(token) && token->kind != ';') {
        const enum keyword keyword = keyword_of(token);
        if (keyword >= KEYWORD_STRUCT && keyword <= KEYWORD_ENUM) {
            token = file_type(s->p, item, token);
        } else if (keyword == KEYWORD_OPERATOR) {
            skim_name(item, token);
            item->name = name_of_operator(s->p, &token);
            token = skim_arguments(item, token);
        } else if (is_name(token)) {
            token = skim_arguments(item, skim_name(item, token));
        } else if (token->kind == '(' && (token[1].kind == '*' || token[1].kind == '&')) {
            token = skim_inner_declarator(s, token);
        } else if (token->kind == '(' && opens_parameters(item, token)) {
            return file_function(s->p, item, token);
        } else if (token->kind > ' ' && token->kind < 128 && strchr("=:{([,", token->kind)) {
            file_variable(s);
            token = token->kind == ',' ? token + 1 : past_value(token);
        } else {
            const bool is_linkage = keyword == KEYWORD_EXTERN && token[1].kind == TOKEN_STRING;
            item->marks |= is_linkage ? 0 : mark_of(keyword);
            token = takes_brackets(token) ? past_brackets(token + 1) : token + 1;
        }
    }
    file_variable(s);
    return token;
}

static const struct token *skim_using(struct parser *p, struct item *item,
                                      const struct token *token)
{
    const struct token *end = past_semicolon(token), *word = token + 1;
    item->kind = ITEM_USING;
    struct item *kept = keep_item(p, item);
    if (keyword_of(word) == KEYWORD_NAMESPACE) {
        LIST_ADD(p->job, &item->space->directives, kept);
        return end;
    }
    if (!is_name(word) || past_attributes(word + 1)->kind != '=')
        word = end - 2;
    kept->name = word->name;
    if (is_name(word))
        file_under(p, kept, ORDINARY, word->name);
    return end;
}

static const struct token *skim_declaration(struct parser *p, struct space *space,
                                            const struct token *token)
{
    struct skimming s = {.p = p, .item = {.space = space, .first = token}};
    for (; keyword_of(token) == KEYWORD_TEMPLATE; token = past_angles(token + 1)) {
        if (token[1].kind != '<')
            return past_semicolon(token); /* an instance is made when it is asked for */
        s.item.headers++;
        s.item.is_template |= token[2].kind != '>';
    }
    s.item.start = token;
    if (keyword_of(token) == KEYWORD_USING || keyword_of(token) == KEYWORD_NAMESPACE)
        return skim_using(p, &s.item, token);
    if (keyword_of(token) != KEYWORD_STATIC_ASSERT)
        return skim_declarators(&s, token);
    s.item.kind = ITEM_ASSERTION;
    struct item *kept = keep_item(p, &s.item);
    if (space->kind == SPACE_NAMESPACE)
        LIST_ADD(p->job, &p->cxx->assertions, kept);
    return past_semicolon(token);
}

/* ---- Namespaces ---- */

static struct space *enter_namespace(struct parser *p, struct space *outer, struct name *name)
{
    struct entity *entity = entity_of(p, outer, ORDINARY, name);
    if (!entity->space && outer == p->cxx->global)
        entity->space = entity_of(p, p->cxx->library, ORDINARY, name)->space;
    if (!entity->space) {
        entity->space = make_space(p, SPACE_NAMESPACE, outer);
        entity->space->name = name;
    }
    return entity->space;
}

/* The brace that opens a namespace or an `extern "C"`, or null. One that is inline or has no name
 * is taken for the space round it. */
static const struct token *opening_of(struct parser *p, struct space **space,
                                      const struct token *token)
{
    const bool is_inline = keyword_of(token) == KEYWORD_INLINE;
    if (keyword_of(token) == KEYWORD_EXTERN && token[1].kind == TOKEN_STRING)
        return token[2].kind == '{' ? token + 2 : NULL;
    if (keyword_of(token + is_inline) != KEYWORD_NAMESPACE)
        return NULL;
    const struct token *brace = token += is_inline + 1;
    while (is_name(brace) || brace->kind == SCOPE)
        brace++;
    for (; brace->kind == '{' && token < brace && !is_inline; token++)
        if (is_name(token))
            *space = enter_namespace(p, *space, token->name);
    return brace->kind == '{' ? brace : NULL;
}

const struct token *skim(struct parser *p, struct space *space, const struct token *token)
{
    nest(p);
    while (!is_end(token)) {
        struct space *inner = space;
        const struct token *brace = opening_of(p, &inner, token), *start = token;
        if (space->kind == SPACE_NAMESPACE)
            ((struct token *)(uintptr_t)token)->follows_doubt = false;
        if (brace) {
            token = skim(p, inner, brace + 1);
            token += token->kind == '}';
        } else if (space->kind == SPACE_CLASS && is_name(token) && token[1].kind == ':' &&
                   (token_is(token, "public") || token_is(token, "private") ||
                    token_is(token, "protected"))) {
            space->is_private = !token_is(token, "public");
            token += 2;
        } else if (token->kind != ';') {
            token = skim_declaration(p, space, token);
        }
        token += token == start;
    }
    unnest(p);
    return token;
}
