/* What a function's tokens tell, where its body is not parsed: whether it counts on a block having
 * more than the one thread that a source gets which goes to a CPU's compiler as it was written. */
#include "lang/parse/parser.h"
#include "lang/tree/builtin.h"

static bool is_builtin(const struct token *token, enum builtin first, enum builtin last)
{
    const int builtin = (int)keyword_of(token) - KEYWORD_BUILTIN;
    return builtin >= (int)first && builtin <= (int)last;
}

/* Whether the head of the `for` at `token` has a `+=` of what is no plain number. */
static bool has_open_step(const struct token *token, const struct token *end)
{
    bool has = false;
    for (int depth = 0;
         ++token + 1 < end && (depth += (token->kind == '(') - (token->kind == ')'));)
        has |= token->kind == PAIR('+', '=') && token[1].kind != TOKEN_NUMBER;
    return has;
}

/* `kiln_thread_id() == 0` only asks for one thread of the block. */
static bool is_compared(const struct token *call, const struct token *end)
{
    return call[-1].kind == '!' ||
           (call + 3 < end && (call[3].kind == PAIR('=', '=') || call[3].kind == PAIR('!', '=')));
}

static unsigned habits_of(const struct token *token, const struct token *end)
{
    const enum keyword keyword = keyword_of(token);
    const struct binding *meaning = token->name ? token->name->ordinary : NULL;
    if (is_builtin(token, BUILTIN_THREAD_ID, BUILTIN_THREAD_ID) ||
        is_builtin(token, BUILTIN_WARP_ID, BUILTIN_LANE_ID))
        return is_compared(token, end) ? 0 : HABIT_NUMBERS_THREADS;
    if (is_builtin(token, BUILTIN_THREAD_COUNT, BUILTIN_THREAD_COUNT) ||
        is_builtin(token, BUILTIN_WARP_SIZE, BUILTIN_WARP_SIZE))
        return HABIT_COUNTS_THREADS;
    if (is_builtin(token, BUILTIN_WARP_SHUFFLE, BUILTIN_WARP_XOR))
        return HABIT_SHUFFLES;
    if (keyword >= KEYWORD_SHARE_GRID && keyword <= KEYWORD_SHARE_GRID_3D)
        return keyword == KEYWORD_SHARE_BLOCKS ? 0 : HABIT_SHARES_LOOPS;
    if (keyword == KEYWORD_FOR)
        return has_open_step(token, end) ? HABIT_STRIDES : 0;
    return meaning && meaning->variable ? meaning->variable->habits : 0;
}

void skim_body(struct parser *p, struct variable *function)
{
    token_list body = {0};
    p->cursor.copy = &body;
    skip_brackets(p);
    p->cursor.copy = NULL;
    for (size_t i = 1; i < body.count; i++)
        function->habits |= habits_of(body.items + i, body.items + body.count);
}
