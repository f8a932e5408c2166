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

/* `kiln_thread_id() == 0` only asks for one thread of the block, as does `t == 0`. */
static bool is_compared(const struct token *word, const struct token *end)
{
    const struct token *next = word + (word + 1 < end && word[1].kind == '(' ? 3 : 1);
    return word[-1].kind == '!' ||
           (next < end && (next->kind == PAIR('=', '=') || next->kind == PAIR('!', '=')));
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
    if (is_builtin(token, BUILTIN_BLOCK_ID, BUILTIN_BLOCK_ID))
        return HABIT_NUMBERS_BLOCKS;
    if (is_builtin(token, BUILTIN_WARP_SHUFFLE, BUILTIN_WARP_XOR))
        return HABIT_SHUFFLES;
    if (keyword >= KEYWORD_SHARE_GRID && keyword <= KEYWORD_SHARE_GRID_3D)
        return keyword == KEYWORD_SHARE_BLOCKS ? 0 : HABIT_SHARES_LOOPS;
    if (keyword == KEYWORD_FOR)
        return has_open_step(token, end) ? HABIT_STRIDES : 0;
    return meaning && meaning->variable ? meaning->variable->habits : 0;
}

/* ---- Where a thread's number goes ----
 *
 * A name gets the habits of the words that are assigned to it. Work that is shared out for any
 * number of threads has their count in each index of the kernel's buffers, and steps along the grid
 * if that names the block:
 *
 *     x[start + t], with start += count        x[t]        x[kiln_block_id() * count + t]
 *     will do; these two will not.
 */

#define OF_VALUES (HABIT_NUMBERS_THREADS | HABIT_COUNTS_THREADS | HABIT_NUMBERS_BLOCKS)
#define DEEPEST 256

enum { IS_STEPPED = 64, IS_BUFFER = 128 }; /* beside a name's habits */

struct reading_of_body {
    const struct token *token, *end;
    bool misses_work;
};

static bool is_name(const struct token *token)
{
    return token->name && keyword_of(token) == KEYWORD_NONE;
}

static bool is_atomic(const struct token *token)
{
    const int builtin = (int)keyword_of(token) - KEYWORD_BUILTIN;
    return builtin >= 0 && builtins[builtin].form == FORM_ATOMIC;
}

static void check_index(struct reading_of_body *r, unsigned habits)
{
    r->misses_work |=
        habits & HABIT_NUMBERS_THREADS && !(habits & IS_STEPPED) &&
        (habits & HABIT_NUMBERS_BLOCKS || (habits & IS_BUFFER && !(habits & HABIT_COUNTS_THREADS)));
}

static unsigned follow_clause(struct reading_of_body *r, int depth);

/* From just after an opening bracket, to just after its partner. */
static unsigned follow_brackets(struct reading_of_body *r, int depth)
{
    const struct token *open = r->token - 1;
    const bool is_index = open->kind == '[' && is_name(open - 1),
               is_call = open->kind == '(' && (is_name(open - 1) || is_atomic(open - 1));
    unsigned habits = 0;
    for (int last = 0; r->token < r->end && last != ')' && last != ']' && last != '}';) {
        const unsigned own = follow_clause(r, depth);
        if (is_index || is_call)
            check_index(r, own | (is_index ? open[-1].name->habits : 0));
        habits |= own;
        last = r->token < r->end ? r->token++->kind : 0;
    }
    return open->kind == '(' ? habits : 0;
}

static void follow_assignment(struct name *target, int op, unsigned value)
{
    const bool steps = op != '=' && value & HABIT_COUNTS_THREADS;
    target->habits &= op == '=' ? IS_STEPPED : ~0U;
    target->habits |= value | (steps ? IS_STEPPED : 0);
}

/* Up to a comma, a semicolon or a closing bracket. Returns the habits of its value. */
static unsigned follow_clause(struct reading_of_body *r, int depth)
{
    unsigned habits = 0;
    while (r->token < r->end) {
        const struct token *token = r->token;
        const int kind = token->kind;
        if (kind == ',' || kind == ';' || kind == ')' || kind == ']' || kind == '}')
            break;
        r->token++;
        if (depth < DEEPEST && (kind == '(' || kind == '[' || kind == '{')) {
            habits |= follow_brackets(r, depth + 1);
        } else if (depth < DEEPEST && (kind == '=' || kind == PAIR('+', '=')) &&
                   is_name(token - 1)) {
            follow_assignment(token[-1].name, kind, follow_clause(r, depth + 1));
        } else if (token->name && !is_compared(token, r->end)) {
            const bool is_element =
                r->token < r->end && r->token->kind == '[' && token[-1].kind != '&';
            habits |= is_element ? 0 : (habits_of(token, r->end) & OF_VALUES) | token->name->habits;
        }
    }
    return habits;
}

static bool names_buffer(const struct kernel *kernel, const struct token *token)
{
    for (size_t i = 0; i < kernel->arguments.list.count; i++)
        if (kernel->arguments.list.items[i].name == token->name)
            return kernel->arguments.list.items[i].role != KILN_ROLE_VAL;
    return false;
}

/* The first reading finds the steps, which may come after the indices that they make right. */
static bool misses_work(const struct variable *function, const token_list *body)
{
    struct reading_of_body r = {.end = body->items + body->count};
    for (int pass = 0; pass < 2; pass++) {
        r.misses_work = false;
        for (size_t i = 0; function->kernel && i < body->count; i++)
            if (body->items[i].name && names_buffer(function->kernel, &body->items[i]))
                body->items[i].name->habits |= IS_BUFFER;
        for (r.token = body->items + 1; r.token < r.end; r.token++)
            follow_clause(&r, 0);
        for (size_t i = 0; i < body->count; i++)
            if (body->items[i].name)
                body->items[i].name->habits &= pass == 0 ? IS_STEPPED : 0;
    }
    return r.misses_work;
}

void skim_body(struct parser *p, struct variable *function)
{
    token_list body = {0};
    p->cursor.copy = &body;
    skip_brackets(p);
    p->cursor.copy = NULL;
    for (size_t i = 1; i < body.count; i++)
        function->habits |= habits_of(body.items + i, body.items + body.count);
    function->habits |= misses_work(function, &body) ? HABIT_MISSES_WORK : 0;
}
