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

/* `kiln_thread_id() == 0` only asks for one thread of the block, as do `t == 0` and `t < 1`. */
static bool is_compared(const struct token *word, const struct token *end)
{
    const struct token *next = word + (word + 1 < end && word[1].kind == '(' ? 3 : 1);
    return word[-1].kind == '!' ||
           (next + 1 < end && (next->kind == OP_EQUAL || next->kind == OP_UNEQUAL ||
                               (next->kind == '<' && next[1].length == 1 && *next[1].text == '1')));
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
    if (is_builtin(token, BUILTIN_BLOCK_COUNT, BUILTIN_BLOCK_COUNT))
        return HABIT_COUNTS_BLOCKS;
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
 * number of threads compares a thread's number only with what follows from their count:
 *
 *     if (t < half), with half = count / 2                 if (t < 128)
 *     if (i < n), with i += count * blocks                 if (block * count + t < n)
 *     These will do.                                       These will not.
 */

#define OF_SIZES (HABIT_COUNTS_THREADS | HABIT_COUNTS_BLOCKS)
#define OF_VALUES (HABIT_NUMBERS_THREADS | HABIT_NUMBERS_BLOCKS | OF_SIZES)
#define DEEPEST 256

struct following {
    const struct token *token, *end;
    unsigned found; /* habits of the function's */
};

static bool is_name(const struct token *token)
{
    return token->name && keyword_of(token) == KEYWORD_NONE;
}

static bool is_any_of(int kind, const int *kinds)
{
    while (*kinds && *kinds != kind)
        kinds++;
    return *kinds;
}

/* Of a word as an operand. Only a helper that is a single `return` passes its habits on. */
static unsigned habits_of_operand(const struct following *f, const struct token *token)
{
    const unsigned own = habits_of(token, f->end);
    if (is_compared(token, f->end) || (f->token < f->end && f->token->kind == '['))
        return 0;
    return token->name->habits |
           (!is_name(token) || own & HABIT_ONLY_RETURNS ? own & OF_VALUES : 0);
}

static unsigned follow_clause(struct following *f, int depth);

/* From just after an opening bracket, to just after its partner. */
static unsigned follow_brackets(struct following *f, int depth)
{
    const struct token *open = f->token - 1;
    unsigned habits = 0;
    for (int last = 0; f->token < f->end && last != ')' && last != ']' && last != '}';) {
        habits |= follow_clause(f, depth);
        last = f->token < f->end ? f->token++->kind : 0;
    }
    if (open->kind == '[' &&
        (habits | (open[-1].name ? open[-1].name->habits : 0)) & HABIT_NUMBERS_THREADS)
        f->found |= HABIT_INDEXES_BY_THREAD;
    if (keyword_of(open - 1) == KEYWORD_SHARE_BLOCKS && habits & HABIT_COUNTS_THREADS)
        f->found |= HABIT_SHARES_LOOPS; /* over tiles of one element for each thread */
    const bool is_call = is_name(open - 1) || keyword_of(open - 1) >= KEYWORD_BUILTIN;
    return open->kind == '(' && !is_call ? habits : habits & OF_SIZES;
}

/* A step that is no plain number may be any size; and a name keeps the sizes that it ever gets. */
static void follow_assignment(struct following *f, int depth)
{
    const struct token *op = f->token - 1;
    struct name *target = op[-1].name;
    const bool steps = op->kind != '=' && f->token < f->end && f->token->kind != TOKEN_NUMBER;
    const unsigned value = follow_clause(f, depth);
    target->habits &= op->kind == '=' ? OF_SIZES : OF_VALUES;
    target->habits |= value | (steps ? OF_SIZES : 0);
}

/* Up to a comma, a semicolon or a closing bracket. Returns the habits of its value. */
static unsigned follow_clause(struct following *f, int depth)
{
    static const int ends[] = {',', ';', ')', ']', '}', 0}, opens[] = {'(', '[', '{', 0},
                     assigns[] = {'=', PAIR('+', '='), PAIR('-', '='), 0},
                     orders[] = {'<', '>', OP_AT_MOST, OP_AT_LEAST, 0},
                     mixes[] = {'^', '%', '&', OP_SHIFT_RIGHT, 0};
    unsigned habits = 0;
    bool compares = false, is_mixed = false;
    while (f->token < f->end && !is_any_of(f->token->kind, ends)) {
        const struct token *token = f->token++;
        compares |= is_any_of(token->kind, orders);
        is_mixed |= is_any_of(token->kind, mixes);
        if (depth < DEEPEST && is_any_of(token->kind, opens))
            habits |= follow_brackets(f, depth + 1);
        else if (depth < DEEPEST && is_any_of(token->kind, assigns) && is_name(token - 1))
            follow_assignment(f, depth + 1);
        else if (token->name)
            habits |= habits_of_operand(f, token);
    }
    const unsigned needed =
        habits & HABIT_NUMBERS_BLOCKS ? HABIT_COUNTS_BLOCKS : HABIT_COUNTS_THREADS;
    if (compares && !is_mixed && habits & HABIT_NUMBERS_THREADS && !(habits & needed))
        f->found |= HABIT_MISSES_WORK;
    return compares || is_mixed ? habits & OF_SIZES : habits;
}

/* The first reading finds the steps, which may come after the tests that they make right. */
static unsigned follow_numbers(const token_list *body)
{
    struct following f = {.end = body->items + body->count};
    for (int pass = 0; pass < 2; pass++) {
        f.found = 0;
        for (f.token = body->items + 1; f.token < f.end; f.token++)
            follow_clause(&f, 0);
        for (size_t i = 0; i < body->count; i++)
            if (body->items[i].name)
                body->items[i].name->habits &= pass == 0 ? OF_SIZES : 0;
    }
    return f.found;
}

void skim_body(struct parser *p, struct variable *function)
{
    token_list body = {0};
    p->cursor.copy = &body;
    skip_brackets(p);
    p->cursor.copy = NULL;
    for (size_t i = 1; i < body.count; i++)
        function->habits |= habits_of(body.items + i, body.items + body.count);
    function->habits = (function->habits & ~(unsigned)HABIT_ONLY_RETURNS) | follow_numbers(&body);
    if (body.count > 1 && keyword_of(body.items + 1) == KEYWORD_RETURN)
        function->habits |= HABIT_ONLY_RETURNS;
}
