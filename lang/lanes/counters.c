#include "lang/lanes/counters.h"

#include "lang/lanes/access.h"

#define MOST_STARTS 8

struct search {
    const struct flow *flow;
    counter_visitor *visit;
    void *context;
    struct stmt *starts[MOST_STARTS]; /* the latest assignments that have surely run */
    size_t count;
};

/* The integer that a statement sets, if just one other does. */
static struct variable *variable_set_by(const struct search *s, const struct stmt *stmt)
{
    const struct expr *expr = stmt->kind == STMT_EXPR ? stmt->a : NULL;
    if (!expr || expr->kind != EXPR_ASSIGN || !expr_is_register(expr->a) ||
        expr->type->kind != TYPE_INTEGER)
        return NULL;
    const struct usage *usage = flow_usage(s->flow, expr->a->variable);
    return usage && usage->writes == 2 && !usage->escapes ? expr->a->variable : NULL;
}

static void find_steps(const struct search *s, struct stmt *loop, struct stmt *first)
{
    for (struct stmt *stmt = first; stmt; stmt = stmt->next) {
        struct variable *variable = variable_set_by(s, stmt);
        const struct expr *value = variable ? stmt->a->b : NULL;
        if (stmt->kind == STMT_BLOCK)
            find_steps(s, loop, stmt->body);
        if (!value || value->kind != EXPR_BINARY || (value->op != '+' && value->op != '-') ||
            !exprs_are_alike(value->a, stmt->a->a) || !expr_is_constant(value->b))
            continue;
        for (size_t i = 0; i < MIN(s->count, MOST_STARTS); i++)
            if (s->starts[i]->a->a->variable == variable)
                s->visit(s->context, &(struct counter){variable, s->starts[i], loop, stmt});
    }
}

static void search_list(struct search *s, struct stmt *first)
{
    for (struct stmt *stmt = first; stmt; stmt = stmt->next) {
        if (variable_set_by(s, stmt))
            s->starts[s->count++ % MOST_STARTS] = stmt;
        if (stmt->kind == STMT_LOOP) {
            find_steps(s, stmt, stmt->body);
            find_steps(s, stmt, stmt->other);
        }
        if (stmt->kind == STMT_BLOCK) {
            search_list(s, stmt->body);
            s->count = stmt->label ? 0 : s->count;
        } else if (stmt->body) {
            s->count = 0;
            search_list(s, stmt->body);
            s->count = 0;
            search_list(s, stmt->other);
            s->count = 0;
        }
    }
}

void counters_visit(const struct flow *flow, counter_visitor *visit, void *context)
{
    if (!flow->is_blind)
        search_list(&(struct search){.flow = flow, .visit = visit, .context = context}, flow->root);
}

static void insert_after(struct lowering *l, struct stmt *stmt, struct expr *target,
                         struct expr *value)
{
    stmt->next = NEW(l->job, struct stmt, .kind = STMT_EXPR, .place = stmt->place,
                     .next = stmt->next, .a = expr_assign(l->job, target, value));
}

struct expr *add_twin_counter(struct lowering *l, const struct counter *counter, struct expr *first)
{
    struct expr *twin = make_variable(l, first->type), *step = counter->step->a->b;
    insert_after(l, counter->start, twin, first);
    insert_after(l, counter->step, twin, expr_binary(l->job, step->op, twin, step->b));
    return twin;
}

struct splitting {
    struct lowering *l;
    const struct flow *flow;
};

static void split(void *context, const struct counter *counter)
{
    const struct splitting *s = context;
    struct expr *first = counter->start->a->b, *step = counter->step->a;
    if (!counter->step->facts->blends || first->has_effects ||
        flow_stride(s->flow, first) == VARYING)
        return;
    struct stmt alone = *counter->loop;
    alone.next = NULL;
    counter->variable->stand_in = add_twin_counter(s->l, counter, first);
    stmt_rewrite(&alone, expr_substitute, s->l->job);
    counter->variable->stand_in = NULL;
    counter->loop->a = alone.a;
    counter->step->a = step;
}

void split_counters(struct lowering *l, const struct flow *flow)
{
    counters_visit(flow, split, &(struct splitting){l, flow});
}
