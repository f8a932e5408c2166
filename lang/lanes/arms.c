#include "lang/lanes/access.h"
#include "lang/lanes/indices.h"

/* The store to memory that an arm ends in, or null. */
static struct stmt *last_store(struct stmt *stmt)
{
    for (; stmt && (stmt->next || (stmt->kind == STMT_BLOCK && !stmt->label));)
        stmt = stmt->next ? stmt->next : stmt->body;
    const bool stores = stmt && stmt->kind == STMT_EXPR && stmt->a->kind == EXPR_ASSIGN &&
                        !stmt_action(stmt) && !expr_is_register(stmt->a->a) &&
                        type_is_scalar(stmt->a->type) && !expr_is_bit_field(stmt->a->a);
    return stores ? stmt : NULL;
}

static void note_memory(void *context, const struct expr *expr)
{
    *(bool *)context |= expr->kind == EXPR_DEREF;
}

/* Whether the arm is that store alone, and its value reads no memory. */
static bool is_only(const struct stmt *arm, const struct stmt *store)
{
    bool reads = false;
    while (arm != store && !arm->next)
        arm = arm->body;
    expr_visit(store->a->b, note_memory, &reads);
    return arm == store && !reads;
}

static void join(struct lowering *l, struct stmt *stmt)
{
    struct stmt *yes = stmt->kind == STMT_IF ? last_store(stmt->body) : NULL,
                *no = yes ? last_store(stmt->other) : NULL;
    if (!no || !exprs_are_alike(yes->a->a, no->a->a))
        return;
    struct expr *target = yes->a->a;
    struct stmt_list list = {0}, *outer = open_list(l, &list);
    struct stmt *next = stmt->next;
    l->place = yes->place;
    if (is_only(stmt->body, yes) && is_only(stmt->other, no)) {
        add_assignment(l, target, expr_choice(l->job, stmt->a, yes->a->b, no->a->b));
    } else {
        struct expr *value = make_variable(l, target->type);
        yes->a = expr_assign(l->job, value, yes->a->b);
        no->a = expr_assign(l->job, value, no->a->b);
        add_stmt(l, STMT_DECLARE, NULL)->variable = value->variable;
        add_moved(l, memcpy(job_allocate(l->job, sizeof *stmt), stmt, sizeof *stmt));
        add_assignment(l, target, value);
    }
    *stmt = (struct stmt){.kind = STMT_BLOCK, .next = next, .body = list.first};
    l->out = outer;
}

static void choose(struct lowering *l, struct stmt *stmt)
{
    const struct stmt *arm = stmt->kind == STMT_IF && !stmt->other ? stmt->body : NULL;
    while (arm && !arm->next && arm->kind == STMT_BLOCK && !arm->label)
        arm = arm->body;
    const struct expr *effect = arm && !arm->next && arm->kind == STMT_EXPR ? arm->a : NULL;
    if (!effect || effect->kind != EXPR_ASSIGN || !expr_is_register(effect->a) ||
        !expr_is_register(effect->b) || effect->a->has_effects || effect->b->has_effects ||
        stmt->a->has_effects)
        return;
    *stmt = (struct stmt){
        .kind = STMT_EXPR,
        .place = stmt->place,
        .next = stmt->next,
        .a = expr_assign(l->job, effect->a, expr_choice(l->job, stmt->a, effect->b, effect->a))};
}

/* From the inside out, so that a chain of `else if` comes to one store. */
void join_arms(struct lowering *l, struct stmt *body)
{
    for (struct stmt *stmt = body; stmt; stmt = stmt->next) {
        join_arms(l, stmt->body);
        join_arms(l, stmt->other);
        join(l, stmt);
        choose(l, stmt);
    }
}
