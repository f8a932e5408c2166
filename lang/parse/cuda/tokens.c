/* The kept tokens, and going back to them. */
#include "lang/parse/cuda/cxx.h"

#define MAX_STEPS ((size_t)1 << 24) /* besides a few for each token of the source */
#define STEPS_PER_TOKEN 8
#define MAX_READINGS 1024

/* Joins ::, splits >>, and drops [[attributes]]. */
static void keep(struct parser *p, token_list *list, struct token token)
{
    struct token *last = list->count > 0 ? &list->items[list->count - 1] : NULL;
    if (token.kind == ':' && last && last->kind == ':' && last->text + 1 == token.text) {
        last->kind = SCOPE;
        last->length = 2;
        return;
    }
    if (token.kind == OP_SHIFT_RIGHT) {
        token.kind = '>';
        LIST_ADD(p->job, list, token);
        token.length = 1;
        token.follows_space = false;
    }
    if (keyword_of(&token) != KEYWORD_EXTENSION)
        LIST_ADD(p->job, list, token);
    if (token.kind != ']' || !last || list->items[list->count - 2].kind != ']')
        return;
    size_t start = list->count - 2;
    while (start > 1 && list->items[start].kind != '[' && list->items[start - 1].kind != ']')
        start--;
    if (start > 0 && list->items[start].kind == '[' && list->items[start - 1].kind == '[')
        list->count = start - 1;
}

void read_all_tokens(struct parser *p)
{
    struct cxx *cxx = p->cxx;
    token_list list = {0};
    int packing = 0;
    for (struct token token = p->cursor.token;; preprocessor_next(&p->pp, &token)) {
        if (p->pp.packing != packing)
            LIST_ADD(p->job, &cxx->packings,
                     (__typeof__(*cxx->packings.items)){list.count, packing = p->pp.packing});
        keep(p, &list, token);
        if (token.kind == TOKEN_END)
            break;
    }
    cxx->tokens = list.items;
    cxx->end = list.items + list.count - 1;
    seek(p, cxx->end);
}

const struct token *tokens_of_text(struct parser *p, const char *path, const char *text)
{
    struct lexer lexer = lexer_start(p->job, origin_of_text(p->job, path, text));
    token_list list = {0};
    struct token token;
    do {
        lexer_next(&lexer, &token);
        keep(p, &list, token);
    } while (token.kind != TOKEN_END);
    return list.items;
}

void seek(struct parser *p, const struct token *token)
{
    p->cursor.token = *token;
    p->cursor.next = token + 1;
}

void spend(struct parser *p, size_t steps)
{
    struct cxx *cxx = p->cxx;
    cxx->steps += steps;
    if (cxx->steps > MAX_STEPS + STEPS_PER_TOKEN * (size_t)(cxx->end - cxx->tokens))
        refuse_limit(p->job, cxx_blame(p, here(p)),
                     "templates and constant expressions take too long: the limit is %zu steps",
                     MAX_STEPS);
}

void cxx_step(struct parser *p)
{
    const struct token passed = p->cursor.token;
    spend(p, 1);
    if (passed.kind != TOKEN_END)
        seek(p, p->cursor.next);
    if (passed.is_doubtful || passed.follows_doubt) {
        if (!p->is_quiet)
            report_error(p->job, passed.place,
                         "an #if decides this by a macro that '%s' may define, and that header was "
                         "not found: give its folder with include=",
                         p->pp.missing);
        if (!p->is_quiet)
            stop_at_errors(p->job);
        fail_quietly(p);
    }
}

struct place cxx_blame(const struct parser *p, struct place place)
{
    const struct origin *origin = place_in_file(place).origin;
    return origin && !origin->is_kilns ? place : p->cxx->use;
}

/* ---- Passing over tokens ---- */

static int depth_change(const struct token *token)
{
    const int kind = token->kind;
    return (kind == '(' || kind == '[' || kind == '{') -
           (kind == ')' || kind == ']' || kind == '}');
}

const struct token *past_brackets(const struct token *token)
{
    for (long depth = 0; token->kind != TOKEN_END;)
        if ((depth += depth_change(token++)) <= 0)
            break;
    return token;
}

static bool opens_angles(const struct token *token)
{
    return token->kind == '<' && token[-1].kind == TOKEN_NAME;
}

const struct token *past_angles(const struct token *token)
{
    long depth = 1;
    for (token++; depth > 0 && token->kind != TOKEN_END && token->kind != ';' &&
                  token->kind != '{' && depth_change(token) >= 0;
         token = past_brackets(token))
        depth += opens_angles(token) - (token->kind == '>');
    return token;
}

const struct token *past_value(const struct token *token)
{
    bool may_have_angles = true;
    while (token->kind != TOKEN_END && token->kind != ',' && token->kind != ';' &&
           depth_change(token) >= 0) {
        const struct token *end =
            may_have_angles && opens_angles(token) ? past_angles(token) : NULL;
        may_have_angles &= !end || end[-1].kind == '>';
        token = end && may_have_angles ? end : past_brackets(token);
    }
    return token;
}

const struct token *cxx_skip_value(struct parser *p)
{
    const struct token *start = position(p);
    seek(p, past_value(start));
    return start;
}

/* ---- Going back ---- */

static bool read_guarded(struct parser *p, reader *read, void *context)
{
    jmp_buf recovery;
    if (setjmp(recovery) != 0)
        return false;
    p->around.recovery = &recovery;
    read(p, context);
    return true;
}

static void show_labels(const struct function_state *function, bool shows)
{
    for (size_t i = 0; i < function->labels.count; i++)
        function->labels.items[i]->name->label = shows ? function->labels.items[i] : NULL;
}

bool attempt(struct parser *p, const struct token *from, struct space *space, unsigned manner,
             reader *read, void *context)
{
    struct cxx *cxx = p->cxx;
    const struct cursor cursor = p->cursor;
    const struct surroundings around = p->around;
    const struct function_state function = p->function;
    const struct place use = cxx->use;
    const int file_depth = p->file_depth;
    const bool was_quiet = p->is_quiet;
    cxx->use = cxx_blame(p, cursor.previous.place);
    if (++cxx->depth > MAX_READINGS)
        refuse_limit(
            p->job, cxx->use,
            "templates, or declarations that need others, are nested too deeply: the limit is %d",
            MAX_READINGS);
    spend(p, 8 + function.labels.count);
    p->cursor = (struct cursor){0};
    seek(p, from);
    p->around = (struct surroundings){.depth = around.depth + 1,
                                      .nesting = MAX(0, around.nesting - 6),
                                      .space = space,
                                      .is_pattern = space->is_pattern};
    p->file_depth = p->around.depth;
    p->is_quiet |= manner & QUIETLY;
    show_labels(&function, false);
    p->function = manner & IN_FUNCTION ? (struct function_state){.variable = function.variable,
                                                                 .self = function.self}
                                       : (struct function_state){0};
    const bool has_succeeded = read_guarded(p, read, context);
    show_labels(&p->function, false);
    show_labels(&function, true);
    scope_leave_to(p, around.depth);
    p->cxx = cxx; /* the C library may have been in the middle of failing */
    p->cursor = cursor;
    p->around = around;
    p->function = function;
    p->file_depth = file_depth;
    p->is_quiet = was_quiet;
    cxx->use = use;
    cxx->depth--;
    return has_succeeded;
}

void replay(struct parser *p, const struct token *from, struct space *space, unsigned manner,
            reader *read, void *context)
{
    if (!attempt(p, from, space, manner, read, context))
        fail_quietly(p);
}

void try_template(struct parser *p, const struct token *from, struct space *space, reader *read,
                  void *context)
{
    struct cxx *cxx = p->cxx;
    cxx->lack.what = NULL;
    if (!attempt(p, from, space, QUIETLY, read, context) && cxx->lack.what)
        fail_foreign(p, cxx->lack.place, cxx->lack.what);
}

void cxx_note_lack(struct parser *p, struct place place, const char *what)
{
    p->cxx->lack = (struct lack){place, what};
}
