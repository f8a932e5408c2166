#include "lang/read/macro.h"

#include "lang/diagnostic.h"

#define PASTE PAIR('#', '#')
#define ELLIPSIS TRIPLE('.', '.', '.')
#define MAX_PARAMETERS 1024

/* ---- Definitions ---- */

typedef LIST_OF(const struct name *) name_list;

/* Reads "(a, b, ...)" from `at`, and returns what follows it; null after an error. */
static const struct token *read_parameters(struct job *job, struct macro *macro, name_list *names,
                                           const struct token *at, const struct token *end)
{
    if (++at < end && at->kind == ')')
        return at + 1;
    while (at < end && (at->kind == TOKEN_NAME || at->kind == ELLIPSIS) &&
           names->count < MAX_PARAMETERS) {
        LIST_ADD(job, names, at->name ? at->name : name_of(job, "__VA_ARGS__"));
        at += at->name && at + 1 < end && at[1].kind == ELLIPSIS;
        macro->is_variadic = at++->kind == ELLIPSIS;
        if (at < end && at->kind == ')')
            return at + 1;
        if (at == end || at->kind != ',' || macro->is_variadic)
            break;
        at++;
    }
    report_error(job, (at < end ? at : end - 1)->place,
                 "expected up to %d names with commas between them, and ')'", MAX_PARAMETERS);
    return NULL;
}

static bool check_body(struct job *job, const struct macro *macro)
{
    for (size_t i = 0; i < macro->length; i++) {
        const struct token *token = &macro->body[i];
        const bool is_last = i + 1 == macro->length;
        if (token->kind == PASTE && (i == 0 || is_last)) {
            report_error(job, token->place, "'##' cannot stand at either end of a macro");
            return false;
        }
        if (token->kind == '#' && macro->parameters >= 0 &&
            (is_last || token[1].kind != TOKEN_PARAMETER)) {
            report_error(job, token->place, "'#' is not followed by a macro parameter");
            return false;
        }
    }
    return true;
}

void macro_define(struct job *job, const token_list *line, struct place directive)
{
    if (line->count == 0 || line->items->kind != TOKEN_NAME || token_is(line->items, "defined")) {
        report_error(job, line->count ? line->items->place : directive,
                     "a macro's name must be an identifier other than 'defined'");
        return;
    }
    const struct token *at = line->items + 1, *end = line->items + line->count;
    struct macro *macro = NEW(job, struct macro, .parameters = -1);
    name_list names = {0};
    if (at < end && at->kind == '(' && !at->follows_space) {
        at = read_parameters(job, macro, &names, at, end);
        if (!at)
            return;
        macro->parameters = (int)names.count;
    }
    macro->length = (size_t)(end - at);
    struct token *body = job_allocate(job, macro->length * sizeof *body);
    for (size_t i = 0; i < macro->length; i++) {
        body[i] = at[i];
        for (uint32_t k = 0; k < names.count; k++) {
            if (at[i].name == names.items[k]) {
                body[i].kind = TOKEN_PARAMETER;
                body[i].length = k;
            }
        }
    }
    job_recycle(job, names.items, names.capacity * sizeof(struct name *));
    macro->body = body;
    if (check_body(job, macro))
        line->items->name->macro = macro;
}

/* ---- The stack of expansions ---- */

void expander_spend(struct expander *expander, size_t steps, struct place place)
{
    expander->steps += steps;
    if (expander->steps > MACRO_MAX_STEPS)
        refuse_limit(
            expander->job, place,
            "the source is too large: with its macros it takes over the limit of %zu steps",
            MACRO_MAX_STEPS);
}

static void release(struct job *job, token_list *list)
{
    job_recycle(job, list->items, list->capacity * sizeof *list->items);
}

static void append(struct job *job, token_list *list, const struct token *tokens, size_t count)
{
    for (size_t i = 0; i < count; i++)
        LIST_ADD(job, list, tokens[i]);
}

void expander_push(struct expander *expander, const struct token *tokens, size_t count, bool alone)
{
    struct expansion expansion = {.stands_alone = alone};
    append(expander->job, &expansion.tokens, tokens, count);
    LIST_ADD(expander->job, &expander->stack, expansion);
}

/* Returns whether it stood alone. */
static bool pop_one(struct expander *expander)
{
    struct expansion *top = &expander->stack.items[--expander->stack.count];
    if (top->macro)
        top->macro->is_expanding = false;
    release(expander->job, &top->tokens);
    return top->stands_alone;
}

void expander_pop(struct expander *expander)
{
    while (!pop_one(expander)) {
    }
}

void expander_next_unexpanded(struct expander *expander, struct token *token)
{
    for (; expander->stack.count > 0; pop_one(expander)) {
        struct expansion *top = &expander->stack.items[expander->stack.count - 1];
        if (top->next < top->tokens.count) {
            *token = top->tokens.items[top->next++];
            token->is_spent |=
                token->name && token->name->macro && token->name->macro->is_expanding;
            expander_spend(expander, 1, token->place);
            return;
        }
        if (top->stands_alone) {
            *token = (struct token){.text = ""};
            if (top->next > 0)
                token->place = top->tokens.items[top->next - 1].place;
            return;
        }
    }
    expander->read(expander, token);
}

void expander_expand(struct expander *expander, const struct token *tokens, size_t count,
                     token_list *out)
{
    if (++expander->depth > MACRO_MAX_DEPTH)
        refuse_limit(expander->job, count ? tokens->place : (struct place){0},
                     "macros are nested too deeply: the limit is %d", MACRO_MAX_DEPTH);
    struct token token;
    expander_push(expander, tokens, count, true);
    for (expander_next(expander, &token); token.kind != TOKEN_END; expander_next(expander, &token))
        LIST_ADD(expander->job, out, token);
    expander_pop(expander);
    expander->depth--;
}

/* ---- One use of a macro ---- */

struct argument {
    size_t first, count; /* in the call's tokens */
    token_list expanded;
    bool is_expanded;
};

struct use {
    struct expander *expander;
    const struct macro *macro;
    const struct token *name;
    const struct origin *origin;
    token_list tokens;
    LIST_OF(struct argument) arguments;
    token_list result;
};

/* After the opening bracket. False after an error. */
static bool read_arguments(struct use *use)
{
    struct job *job = use->expander->job;
    const struct macro *macro = use->macro;
    const size_t wanted = (size_t)macro->parameters;
    LIST_ADD(job, &use->arguments, (struct argument){0});
    struct token token;
    for (size_t depth = 0;;) {
        expander_next_unexpanded(use->expander, &token);
        if (token.kind == TOKEN_END) {
            report_error(job, use->name->place, "the arguments of macro '%s' have no ')'",
                         use->name->name->text);
            return false;
        }
        if (token.kind == ')' && depth-- == 0)
            break;
        depth += token.kind == '(';
        if (depth > MACRO_MAX_DEPTH)
            refuse_limit(job, token.place,
                         "a macro's arguments are nested too deeply: the limit is %d",
                         MACRO_MAX_DEPTH);
        if (token.kind == ',' && depth == 0 &&
            !(macro->is_variadic && use->arguments.count == wanted)) {
            LIST_ADD(job, &use->arguments, (struct argument){.first = use->tokens.count});
        } else {
            LIST_ADD(job, &use->tokens, token);
            use->arguments.items[use->arguments.count - 1].count++;
        }
    }
    if (macro->is_variadic && use->arguments.count + 1 == wanted)
        LIST_ADD(job, &use->arguments, (struct argument){0});
    if (use->arguments.count == MAX(wanted, 1) && (wanted > 0 || use->tokens.count == 0))
        return true;
    report_error(job, use->name->place, "macro '%s' takes %zu argument%s, not %zu",
                 use->name->name->text, wanted, wanted == 1 ? "" : "s", use->arguments.count);
    return false;
}

static const struct token *tokens_of(const struct use *use, const struct argument *argument)
{
    return argument->count > 0 ? use->tokens.items + argument->first : NULL;
}

static struct token stringify(struct use *use, const struct argument *argument, struct token like)
{
    const struct token *tokens = tokens_of(use, argument);
    size_t bytes = 3;
    for (size_t i = 0; i < argument->count; i++)
        bytes += 2 * tokens[i].length + 1;
    expander_spend(use->expander, bytes / 16, use->name->place);
    char *text = job_allocate(use->expander->job, bytes), *out = text;
    *out++ = '"';
    for (size_t i = 0; i < argument->count; i++) {
        if (i > 0 && tokens[i].follows_space)
            *out++ = ' ';
        for (const char *c = tokens[i].text; c < tokens[i].text + tokens[i].length; c++) {
            if (*c == '"' || *c == '\\')
                *out++ = '\\';
            *out++ = *c;
        }
    }
    *out++ = '"';
    like.kind = TOKEN_STRING;
    like.text = text;
    like.length = (uint32_t)(out - text);
    return like;
}

/* Joins the result's tokens `at` - 1 and `at`. */
static void paste(struct use *use, size_t at)
{
    struct job *job = use->expander->job;
    struct token *left = &use->result.items[at - 1], *right = left + 1, joined = {0};
    expander_spend(use->expander, 1 + (left->length + right->length) / 16, use->name->place);
    const char *text =
        job_format(job, "%.*s%.*s", (int)left->length, left->text, (int)right->length, right->text);
    const struct source_file file = {.text.data = (char *)text};
    const struct origin origin = {.file = &file};
    struct lexer lexer = lexer_start(job, &origin);
    if (!starts_with(text, "/*"))
        lexer_next(&lexer, &joined);
    if (joined.length != strlen(text)) {
        report_error(job, right->place, "pasting gives '%s', which is not one token", text);
        return;
    }
    joined.place = left->place;
    joined.follows_space = left->follows_space;
    *left = joined;
    memmove(right, right + 1, (--use->result.count - at) * sizeof *right);
}

static void add_argument(struct use *use, const struct token *parameter, bool as_written)
{
    struct argument *argument = &use->arguments.items[parameter->length];
    const size_t start = use->result.count;
    if (!as_written && !argument->is_expanded) {
        expander_expand(use->expander, tokens_of(use, argument), argument->count,
                        &argument->expanded);
        argument->is_expanded = true;
    }
    const size_t count = as_written ? argument->count : argument->expanded.count;
    expander_spend(use->expander, count, use->name->place);
    append(use->expander->job, &use->result,
           as_written ? tokens_of(use, argument) : argument->expanded.items, count);
    if (count > 0)
        use->result.items[start].follows_space = parameter->follows_space;
}

static bool has_extra_arguments(const struct use *use)
{
    return use->arguments.count > 0 && use->arguments.items[use->arguments.count - 1].count > 0;
}

static void substitute(struct use *use, const struct token *at, const struct token *end);

/* Adds one operand of `##`, or any other token of the body. Returns the next. */
static const struct token *add_operand(struct use *use, const struct token *at,
                                       const struct token *end, bool follows_paste)
{
    struct token token = *at;
    token.place.origin = use->origin;
    if (at->kind == TOKEN_PARAMETER) {
        add_argument(use, at, follows_paste || (at + 1 < end && at[1].kind == PASTE));
        return at + 1;
    }
    if (use->macro->is_variadic && token_is(at, "__VA_OPT__") && at + 1 < end &&
        at[1].kind == '(') {
        const struct token *close = at + 2;
        for (size_t depth = 0; close < end && (close->kind != ')' || depth-- > 0); close++)
            depth += close->kind == '(';
        if (has_extra_arguments(use))
            substitute(use, at + 2, close);
        return close + (close < end);
    }
    if (at->kind == '#' && use->macro->parameters >= 0)
        token = stringify(use, &use->arguments.items[(++at)->length], token);
    LIST_ADD(use->expander->job, &use->result, token);
    return at + 1;
}

static void substitute(struct use *use, const struct token *at, const struct token *end)
{
    if (++use->expander->depth > MACRO_MAX_DEPTH)
        refuse_limit(use->expander->job, use->name->place,
                     "macros are nested too deeply: the limit is %d", MACRO_MAX_DEPTH);
    while (at < end) {
        const size_t start = use->result.count;
        at = add_operand(use, at, end, false);
        while (at + 1 < end && at->kind == PASTE) {
            /* In `, ## __VA_ARGS__` the comma goes if nothing follows it, as in GNU C. */
            const bool is_comma = use->macro->is_variadic && at[-1].kind == ',' &&
                                  at[1].kind == TOKEN_PARAMETER &&
                                  (int)at[1].length == use->macro->parameters - 1;
            const size_t joint = use->result.count;
            at = add_operand(use, at + 1, end, true);
            if (is_comma)
                use->result.count -= !has_extra_arguments(use);
            else if (joint > start && use->result.count > joint)
                paste(use, joint);
        }
    }
    use->expander->depth--;
}

static void expand(struct expander *expander, struct macro *macro, const struct token *name)
{
    struct job *job = expander->job;
    struct use use = {.expander = expander, .macro = macro, .name = name};
    if ((macro->parameters < 0 || read_arguments(&use)) && macro->length > 0) {
        struct origin origin = *macro->body->place.origin;
        origin.macro = name->name;
        origin.from = name->place;
        use.origin = memcpy(job_allocate(job, sizeof origin), &origin, sizeof origin);
        expander_spend(expander, 2 + macro->length, name->place);
        substitute(&use, macro->body, macro->body + macro->length);
    }
    for (size_t i = 0; i < use.arguments.count; i++)
        release(job, &use.arguments.items[i].expanded);
    job_recycle(job, use.arguments.items, use.arguments.capacity * sizeof *use.arguments.items);
    release(job, &use.tokens);
    if (use.result.count > 0)
        use.result.items->follows_space = name->follows_space;
    macro->is_expanding = true;
    expander->is_in_doubt |= macro->is_doubtful;
    LIST_ADD(job, &expander->stack, (struct expansion){.tokens = use.result, .macro = macro});
}

static void compute(struct expander *expander, enum macro_kind kind, struct token *token)
{
    const struct place place = place_in_file(token->place);
    token->name = NULL;
    if (kind == MACRO_LINE || kind == MACRO_COUNTER) {
        token->kind = TOKEN_NUMBER;
        token->text = job_format(expander->job, "%u",
                                 kind == MACRO_LINE ? place.line : (unsigned)expander->counter++);
    } else {
        const char *path = place.origin->path;
        struct text *literal = job_text(expander->job);
        path = kind == MACRO_FILE_NAME ? basename(path) : path;
        text_add_literal(literal, path, strlen(path));
        job_try(expander->job, text_check(literal));
        expander_spend(expander, 16 + literal->length, place);
        token->kind = TOKEN_STRING;
        token->text = literal->data;
    }
    token->length = (uint32_t)strlen(token->text);
}

static bool accept_bracket(struct expander *expander)
{
    struct token next;
    expander_next_unexpanded(expander, &next);
    if (next.kind != '(' && next.kind != TOKEN_END)
        expander_push(expander, &next, 1, false);
    return next.kind == '(';
}

void expander_next(struct expander *expander, struct token *token)
{
    for (;;) {
        expander_next_unexpanded(expander, token);
        struct macro *macro = token->name && !token->is_spent ? token->name->macro : NULL;
        if (!macro || (macro->parameters >= 0 && !accept_bracket(expander)))
            return;
        if (macro->kind != MACRO_PLAIN && macro->kind != MACRO_TIER) {
            compute(expander, macro->kind, token);
            return;
        }
        expander->tier_tests += macro->kind == MACRO_TIER;
        if (macro->kind == MACRO_TIER && expander->job->tested_tier) {
            *expander->job->tested_tier = true;
            *expander->job->tested_cpu_tier |= strcmp(token->name->text, "KILN_ON_GPU") != 0;
        }
        expand(expander, macro, token);
    }
}
