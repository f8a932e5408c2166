#include "lang/threads/meetings.h"
#include "lang/threads/simplify.h"

#include <kiln/detail/abi.h>

#define MOST_DEPTH 16

struct turning {
    struct lowering *l;
    const struct flow *flow;
    bool has_turned;
};

/* ---- What the loop starts from, and steps by ---- */

static void note_definition(void *context, struct stmt *stmt)
{
    const struct expr *effect = stmt->kind == STMT_EXPR ? stmt->a : NULL;
    struct usage *usage = effect && effect->kind == EXPR_ASSIGN && effect->a->kind == EXPR_VARIABLE
                              ? flow_usage(context, effect->a->variable)
                              : NULL;
    if (usage && usage->writes == 1 && !usage->escapes)
        usage->definition = effect->b;
}

/* Whether it is made of sums and products of the grid's numbers and of constants that are not
 * negative, so that it wraps only in a grid too large for its type. It sets *spans_grid if one is
 * the grid's size. */
static bool is_plain(const struct flow *flow, const struct expr *expr, int depth, bool *spans_grid)
{
    const struct usage *usage =
        expr->kind == EXPR_VARIABLE ? flow_usage(flow, expr->variable) : NULL;
    const bool is_place = expr_is_builtin(expr, BUILTIN_PLACE);
    *spans_grid |= expr_is_builtin(expr, BUILTIN_BLOCK_COUNT) ||
                   (is_place && expr->arguments[0]->integer >= KILN_GRID_DIM_);
    if (depth > MOST_DEPTH || expr->type->kind != TYPE_INTEGER || expr->type->bytes < 4)
        return false;
    if (usage)
        return usage->definition && is_plain(flow, usage->definition, depth + 4, spans_grid);
    if (expr->kind == EXPR_CONVERT)
        return is_plain(flow, expr->a, depth + 1, spans_grid);
    if (expr->kind == EXPR_BINARY)
        return (expr->op == '+' || expr->op == '*') &&
               is_plain(flow, expr->a, depth + 1, spans_grid) &&
               is_plain(flow, expr->b, depth + 1, spans_grid);
    return expr_is_constant(expr) ? expr->integer <= INT16_MAX
                                  : is_place || expr_is_builtin(expr, BUILTIN_THREAD_ID) ||
                                        expr_is_builtin(expr, BUILTIN_BLOCK_ID) ||
                                        expr_is_builtin(expr, BUILTIN_BLOCK_COUNT);
}

/* The first thread's value, as a long, if each next one has 1 more. Else null. */
static struct expr *first_of(const struct turning *t, struct expr *expr)
{
    if (expr_is_builtin(expr, BUILTIN_THREAD_ID))
        return make_long(t->l, 0);
    if (expr->kind == EXPR_CONVERT)
        return first_of(t, expr->a);
    if (expr->kind != EXPR_BINARY || expr->op != '+')
        return NULL;
    const bool is_left = flow_stride(t->flow, expr->b) == 0;
    struct expr *first = is_left || flow_stride(t->flow, expr->a) == 0
                             ? first_of(t, is_left ? expr->a : expr->b)
                             : NULL;
    return first ? make_op(t->l, first, '+', as_long(t->l, is_left ? expr->b : expr->a)) : NULL;
}

static struct expr *without_conversions(struct expr *expr)
{
    while (expr->kind == EXPR_CONVERT && expr->type->kind == TYPE_INTEGER &&
           expr->a->type->kind == TYPE_INTEGER && expr->type->bytes >= 4)
        expr = expr->a;
    return expr;
}

static bool is_variable(struct expr *expr, const struct variable *variable)
{
    return without_conversions(expr)->kind == EXPR_VARIABLE &&
           without_conversions(expr)->variable == variable;
}

static struct stmt *last_of(struct stmt *stmt)
{
    while (stmt && (stmt->next || (stmt->kind == STMT_BLOCK && !stmt->label)))
        stmt = stmt->next ? stmt->next : stmt->body;
    return stmt;
}

struct steadiness {
    const struct flow *flow;
    bool is_steady;
};

static void note_part_of_end(void *context, const struct mention *mention)
{
    struct steadiness *s = context;
    const struct usage *usage = flow_usage(s->flow, mention->path->root);
    s->is_steady &= usage && !usage->escapes &&
                    (usage->writes == 0 || (usage->definition && usage->stamp != SIZE_MAX));
}

static void stamp_written(void *context, const struct mention *mention)
{
    struct usage *usage = flow_usage(context, mention->path->root);
    if (usage && mention->kind == MENTION_WRITE)
        usage->stamp = SIZE_MAX;
}

/* ---- The loop ---- */

/* A turned loop ends where a thread's own counter would wrap and go on, as it does on a GPU. `at`
 * is the first thread's value after the loop. */
static struct stmt *refuse_wrap(struct lowering *l, const struct variable *counter,
                                struct expr *first, struct expr *at, struct expr *beyond)
{
    struct stmt_list list = {0}, failure = {0}, *outer = open_list(l, &list);
    struct expr *threads = make_long(l, l->form.threads);
    struct expr *top = make_max(l, make_op(l, first, '+', threads),
                                make_min(l, make_op(l, at, '+', threads), beyond));
    const int64_t most = counter->type->is_signed ? INT32_MAX : UINT32_MAX;
    const struct place place = place_in_file(l->place);
    struct stmt *branch = add_stmt(l, STMT_IF, make_op(l, top, '>', make_long(l, most + 1)));
    open_list(l, &failure);
    add_failure(l, make_context(l),
                job_format(l->job,
                           "%s:%u: the counter of this grid-stride loop passes %ld, and wraps: "
                           "give it 64 bits",
                           place.origin ? place.origin->path : l->job->path, place.line,
                           (long)most));
    branch->body = close_list(l, outer);
    return branch;
}

static void turn(struct turning *t, struct stmt *start, struct stmt *loop)
{
    struct lowering *l = t->l;
    struct variable *counter = start->a->a->variable;
    const struct usage *usage = flow_usage(t->flow, counter);
    struct stmt *step = last_of(loop->body);
    struct expr *test = loop->a, *sum = step && step->kind == STMT_EXPR &&
                                                step->a->kind == EXPR_ASSIGN &&
                                                is_variable(step->a->a, counter)
                                            ? without_conversions(step->a->b)
                                            : NULL;
    struct steadiness steadiness = {t->flow, true};
    bool spans_grid = false;
    if (!usage || usage->writes != 2 || usage->escapes ||
        flow_is_live(t->flow, loop->facts->after, usage) || !sum || sum->kind != EXPR_BINARY ||
        sum->op != '+' || !is_variable(sum->a, counter) ||
        !is_plain(t->flow, sum->b, 0, &spans_grid) || !spans_grid ||
        flow_stride(t->flow, sum->b) != 0 || !is_plain(t->flow, start->a->b, 0, &spans_grid) ||
        !test || test->kind != EXPR_BINARY || test->op != '<' || !is_variable(test->a, counter) ||
        flow_stride(t->flow, test->b) != 0 || test->has_effects)
        return;
    mentions_visit_all(loop->body, stamp_written, (void *)(uintptr_t)t->flow);
    mentions_visit(test->b, note_part_of_end, &steadiness);
    mentions_visit(sum->b, note_part_of_end, &steadiness);
    struct expr *first = steadiness.is_steady ? first_of(t, start->a->b) : NULL;
    if (!first)
        return;
    struct expr *at = make_variable(l, &type_long), *thread = as_long(l, make_thread_id(l)),
                *end = as_long(l, test->b);
    struct stmt_list round = {0}, work = {0}, *outer = open_list(l, &round);
    l->place = loop->place;
    struct stmt *branch = add_stmt(l, STMT_IF, make_op(l, thread, '<', make_op(l, end, '-', at)));
    add_warp_barrier(l, KILN_MEET_BARRIER_);
    add_assignment(l, at, make_op(l, at, '+', as_long(l, sum->b)));
    open_list(l, &work);
    add_assignment(l, start->a->a,
                   expr_convert(l->job, make_op(l, at, '+', thread), counter->type));
    *step = (struct stmt){.kind = STMT_BLOCK};
    add_moved(l, loop->body);
    branch->body = close_list(l, &round);
    loop->body = close_list(l, outer);
    loop->a = make_op(l, at, '<', end);
    loop->unroll = NULL;
    if (counter->type->bytes == 4) {
        struct stmt *refusal =
            refuse_wrap(l, counter, first, at, make_op(l, end, '+', as_long(l, sum->b)));
        refusal->next = loop->next;
        loop->next = refusal;
    }
    start->next = NEW(l->job, struct stmt, .kind = STMT_EXPR, .place = start->place,
                      .next = start->next, .a = expr_assign(l->job, at, first));
    t->has_turned = true;
}

static void turn_in_list(struct turning *t, struct stmt *first)
{
    struct stmt *starts[4] = {0}; /* the latest assignments of what varies */
    size_t count = 0;
    for (struct stmt *stmt = first, *next = NULL; stmt; stmt = next) {
        const struct stmt_facts *facts = stmt->facts;
        next = stmt->next; /* past what a turn adds */
        if (facts->is_divergent)
            continue;
        if (stmt->kind == STMT_EXPR && stmt->a->kind == EXPR_ASSIGN &&
            stmt->a->a->kind == EXPR_VARIABLE && !facts->is_uniform)
            starts[count++ % COUNT_OF(starts)] = stmt;
        if (stmt->kind != STMT_LOOP || !facts->parts) {
            turn_in_list(t, stmt->body);
            turn_in_list(t, stmt->other);
        } else if (!(facts->holds & (HOLDS_MEETING | HOLDS_LABEL)) && !stmt_jumps_apart(stmt) &&
                   !stmt_jumps_together(stmt)) {
            for (size_t i = 0; i < MIN(count, COUNT_OF(starts)); i++)
                turn(t, starts[i], stmt);
        }
    }
}

bool turn_strided_loops(struct lowering *l, const struct flow *flow)
{
    struct turning t = {l, flow, false};
    if (flow->is_blind)
        return false;
    stmt_walk(flow->root, note_definition, (void *)(uintptr_t)flow);
    turn_in_list(&t, flow->root);
    return t.has_turned;
}
