/* A variable is live at a point if a thread may go on from there to read what it then holds. One
 * whose address escapes is live throughout its scope. */
#include "lang/flow/flow.h"

struct sweep {
    struct flow *flow;
    const uint64_t *nothing;
    uint64_t *set; /* that is being changed */
    bool has_grown;
};

static void add_all(const struct flow *flow, uint64_t *set, const uint64_t *more)
{
    for (size_t i = 0; i < flow->words; i++)
        set[i] |= more[i];
}

static void mark(uint64_t *set, const struct usage *usage, bool is_live)
{
    const uint64_t bit = UINT64_C(1) << usage->slot % 64;
    set[usage->slot / 64] = is_live ? set[usage->slot / 64] | bit : set[usage->slot / 64] & ~bit;
}

static void end_life(const struct sweep *sweep, const struct variable *variable)
{
    const struct usage *usage = flow_usage(sweep->flow, variable);
    if (usage)
        mark(sweep->set, usage, false);
}

static void note_read(void *context, const struct mention *mention)
{
    const struct sweep *sweep = context;
    const struct usage *usage = flow_usage(sweep->flow, mention->path->root);
    if (usage && mention->kind != MENTION_WRITE)
        mark(sweep->set, usage, true);
}

static const uint64_t *sweep_stmt(struct sweep *sweep, struct stmt *stmt, const uint64_t *after);

static const uint64_t *sweep_list(struct sweep *sweep, struct stmt *first, const uint64_t *after)
{
    struct stmt *stmt = first;
    while (stmt && stmt->next)
        stmt = stmt->next;
    for (; stmt; stmt = stmt->facts->previous)
        after = sweep_stmt(sweep, stmt, after);
    return after;
}

/* A loop keeps its set from sweep to sweep, until none adds to it. */
static void sweep_loop(struct sweep *sweep, struct stmt *loop, uint64_t *head)
{
    const struct flow *flow = sweep->flow;
    sweep->set = head;
    if (loop->a)
        add_all(flow, head, loop->facts->after);
    mentions_visit(loop->a, note_read, sweep);
    mentions_visit(loop->b, note_read, sweep);
    const uint64_t *body = sweep_list(sweep, loop->body, sweep_list(sweep, loop->other, head));
    int growth = 0;
    for (size_t i = 0; i < flow->words; i++)
        growth -= __builtin_popcountll(head[i]);
    add_all(flow, head, body);
    sweep->set = head;
    end_life(sweep, loop->variable);
    end_life(sweep, loop->inner);
    for (size_t i = 0; i < flow->words; i++)
        growth += __builtin_popcountll(head[i]);
    sweep->has_grown |= growth > 0;
}

static const uint64_t *sweep_stmt(struct sweep *sweep, struct stmt *stmt, const uint64_t *after)
{
    const struct flow *flow = sweep->flow;
    struct stmt_facts *facts = stmt->facts;
    if (!facts->before)
        facts->before = job_allocate(flow->job, flow->words * sizeof(uint64_t));
    facts->after = after;
    if (stmt->kind == STMT_LOOP || stmt->kind == STMT_SHARE) {
        sweep_loop(sweep, stmt, facts->before);
        return facts->before;
    }
    const uint64_t *next = sweep_list(sweep, stmt->body, after);
    if (stmt->kind == STMT_GOTO)
        next = stmt->label->ends_block ? sweep->nothing : stmt->label->facts->block->facts->after;
    memcpy(facts->before, next, flow->words * sizeof(uint64_t));
    if (stmt->kind == STMT_IF)
        add_all(flow, facts->before, sweep_list(sweep, stmt->other, after));
    sweep->set = facts->before;
    end_life(sweep, stmt->variable);
    if (stmt->a && stmt->a->kind == EXPR_ASSIGN && stmt->a->a->kind == EXPR_VARIABLE)
        end_life(sweep, stmt->a->a->variable);
    mentions_visit(stmt->a, note_read, sweep);
    mentions_visit(stmt->b, note_read, sweep);
    return facts->before;
}

struct scopes {
    const struct flow *flow;
    LIST_OF(const struct usage *) escaping;
};

static void keep_escaping_alive(void *context, struct stmt *stmt)
{
    const struct scopes *scopes = context;
    for (size_t i = 0; i < scopes->escaping.count; i++) {
        const struct usage *usage = scopes->escaping.items[i];
        if (stmt->facts->first > usage->declaration->facts->first &&
            stmt->facts->first <= usage->scope->facts->last)
            mark(stmt->facts->before, usage, true);
    }
}

void liveness_find(struct flow *flow)
{
    struct sweep sweep = {.flow = flow,
                          .nothing = job_allocate(flow->job, flow->words * sizeof(uint64_t))};
    do {
        sweep.has_grown = false;
        sweep_stmt(&sweep, flow->root, sweep.nothing);
    } while (sweep.has_grown);
    struct scopes scopes = {.flow = flow};
    for (size_t i = 0; i < flow->variables.count && !flow->lane; i++) {
        const struct usage *usage = flow->variables.items[i]->usage;
        if (usage->escapes && usage->declaration && usage->scope)
            LIST_ADD(flow->job, &scopes.escaping, usage);
    }
    if (scopes.escaping.count > 0)
        stmt_walk(flow->root, keep_escaping_alive, &scopes);
}
