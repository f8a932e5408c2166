#include "lang/lanes/latency.h"

#include "lang/lanes/access.h"

#define MOST_CARRIED 8
#define LOAD 5
#define DIVISION 12
#define ARITHMETIC 3 /* on floats, and a product of integers */

/* A usage's `stamp` says when its value is ready, from 1; or 0 if it does not wait for the one that
 * is followed. */
static size_t ready_at(const struct flow *flow, const struct expr *expr)
{
    if (!expr)
        return 0;
    if (expr->kind == EXPR_VARIABLE)
        return flow_usage(flow, expr->variable) ? expr->variable->usage->stamp : 0;
    const size_t a = ready_at(flow, expr->a), b = ready_at(flow, expr->b),
                 c = expr->kind == EXPR_CHOICE ? ready_at(flow, expr->c) : 0;
    size_t ready = MAX(MAX(a, b), c);
    const bool calls = expr->kind == EXPR_CALL;
    for (size_t i = 0; calls && i < expr->argument_count; i++) {
        const size_t argument = ready_at(flow, expr->arguments[i]);
        ready = MAX(ready, argument);
    }
    const int op = expr->kind == EXPR_BINARY ? expr->op : 0;
    const size_t own = expr->kind == EXPR_DEREF                                      ? LOAD
                       : op == '/' || op == '%'                                      ? DIVISION
                       : op == '*' || calls || (op && expr->type->kind == TYPE_REAL) ? ARITHMETIC
                                                                                     : op != 0;
    return ready ? ready + own : 0;
}

static void follow(const struct flow *flow, const struct stmt *first, size_t earliest)
{
    for (const struct stmt *stmt = first; stmt; stmt = stmt->next) {
        const bool assigns = stmt->kind == STMT_EXPR && stmt->a->kind == EXPR_ASSIGN;
        const size_t own = ready_at(flow, assigns ? stmt->a->b : stmt->a),
                     ready = MAX(own, earliest);
        if (assigns && expr_is_register(stmt->a->a))
            stmt->a->a->variable->usage->stamp = ready;
        follow(flow, stmt->body, ready);
        follow(flow, stmt->other, ready);
    }
}

static void clear(void *context, const struct mention *mention)
{
    struct usage *usage = flow_usage(context, mention->path->root);
    if (usage)
        usage->stamp = 0;
}

struct carried {
    const struct flow *flow;
    const struct stmt *loop;
    struct usage *items[MOST_CARRIED];
    size_t count;
    bool has_loop;
};

static void note_carried(void *context, struct stmt *stmt)
{
    struct carried *c = context;
    const bool sets =
        stmt->kind == STMT_EXPR && stmt->a->kind == EXPR_ASSIGN && expr_is_register(stmt->a->a);
    struct usage *usage = sets ? stmt->a->a->variable->usage : NULL;
    c->has_loop |= stmt->kind == STMT_LOOP;
    if (usage && c->count < MOST_CARRIED && flow_is_live(c->flow, c->loop->facts->before, usage))
        c->items[c->count++] = usage;
}

int latency_of_round(const struct flow *flow, const struct stmt *loop)
{
    struct carried carried = {.flow = flow, .loop = loop};
    size_t longest = 0;
    stmt_walk(loop->body, note_carried, &carried);
    for (size_t i = 0; i < carried.count && !carried.has_loop; i++) {
        mentions_visit_all(loop->body, clear, (void *)(uintptr_t)flow);
        carried.items[i]->stamp = 1;
        follow(flow, loop->body, 0);
        longest = MAX(longest, carried.items[i]->stamp);
    }
    return longest > 0 ? (int)longest - 1 : 0;
}
