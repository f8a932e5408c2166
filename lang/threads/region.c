/* One region. It takes each thread's live variables from their arrays, and puts them back:
 *
 *     for (t = 0; t < threads; t++) {
 *         if (states[t] != 0) continue;      only if some threads may have returned
 *         x = x_places[t];  k = k_before;    k is uniform, but the body changes it
 *         body
 *         x_places[t] = x;
 *     }
 */
#include "lang/flow/traits.h"
#include "lang/threads/cutting.h"
#include "lang/threads/shares.h"
#include "lang/threads/spread.h"

#include <kiln/detail/abi.h>

struct filling {
    struct cutting *c;
    const struct stretch *stretch;
    variable_list named;
    struct label *next_thread;
    bool has_leavers;
};

struct expr *cutting_states(struct cutting *c)
{
    return c->states = c->states ? c->states : make_thread_array(c->l, &type_int);
}

/* ---- Its variables ---- */

static void name_variable(struct filling *f, struct variable *variable, bool writes)
{
    struct usage *usage = flow_usage(f->c->flow, variable);
    if (!usage)
        return;
    if (usage->stamp != f->c->stamp)
        LIST_ADD(f->c->l->job, &f->named, variable);
    usage->stamp = f->c->stamp;
    usage->written_stamp = writes ? f->c->stamp : usage->written_stamp;
}

static void note_mention(void *context, const struct mention *mention)
{
    name_variable(context, mention->path->root, mention->kind == MENTION_WRITE);
}

static void note_array(void *context, struct stmt *stmt)
{
    if (stmt->kind == STMT_DECLARE && stmt->a)
        name_variable(context, stmt->variable, true);
}

static void list_variables(struct filling *f, struct stmt *body)
{
    f->c->stamp++;
    mentions_visit_all(body, note_mention, f);
    stmt_walk(body, note_array, f);
}

static bool outlives(const struct filling *f, const struct usage *usage)
{
    const struct stretch *stretch = f->stretch;
    if (usage->escapes && usage->declaration && usage->scope)
        return usage->declaration->facts->first < stretch->first ||
               usage->scope->facts->last > stretch->last;
    return flow_is_live(f->c->flow, stretch->before, usage) ||
           flow_is_live(f->c->flow, stretch->after, usage);
}

/* Adds what comes before the body. What must come before the loop goes to `ahead`. */
static void add_loads(struct filling *f, struct stmt_list *ahead, struct stmt_list *stores)
{
    struct cutting *c = f->c;
    struct lowering *l = c->l;
    const struct spreading spreading = {l, c->flow, 0, as_long(l, make_thread_id(l))};
    struct stmt_list *loads = l->out;
    for (size_t i = 0; i < f->named.count; i++, l->out = loads) {
        struct variable *variable = f->named.items[i];
        struct usage *usage = variable->usage;
        struct expr *own = expr_variable(l->job, variable);
        const bool is_written = usage->written_stamp == c->stamp;
        const bool comes_in = flow_is_live(c->flow, f->stretch->before, usage);
        if (usage->stride == 0 && is_written && comes_in && type_is_scalar(variable->type)) {
            l->out = ahead;
            struct expr *before = add_copy(l, own);
            l->out = loads;
            add_assignment(l, own, before);
        }
        if (usage->stride == 0 || !outlives(f, usage))
            continue;
        provide_places(c, variable);
        usage->crosses |= usage->escapes || type_is_aggregate(variable->type);
        if (!usage->crosses && comes_in)
            add_assignment(l, own, spread_object(&spreading, variable));
        l->out = stores;
        if (!usage->crosses && is_written && flow_is_live(c->flow, f->stretch->after, usage))
            add_assignment(l, spread_object(&spreading, variable), own);
    }
}

/* ---- Its statements ---- */

static void lower_within(void *context, struct stmt *stmt)
{
    struct filling *f = context;
    struct lowering *l = f->c->l;
    const bool leaves = stmt->kind == STMT_GOTO && stmt->label->is_return &&
                        stmt->label->facts->block->facts->first < f->stretch->first;
    if (!leaves && stmt->kind != STMT_SHARE)
        return;
    struct stmt_list list = {0}, *outer = open_list(l, &list);
    l->place = stmt->place;
    if (leaves) {
        add_assignment(l, make_element(l, cutting_states(f->c), make_thread_id(l)),
                       make_int(l, KILN_STATE_GONE_));
        add_goto(l, f->next_thread);
        f->has_leavers = true;
    } else {
        add_share_by_thread(l, stmt, make_thread_id(l));
    }
    replace_with_list(l, stmt, outer);
}

/* Completes the body of `lanes`. What it adds to the open list must run before that loop. */
static bool fill(struct cutting *c, struct stmt *lanes, struct expr *thread,
                 const struct stretch *stretch)
{
    struct lowering *l = c->l;
    struct filling f = {.c = c, .stretch = stretch, .next_thread = make_label(l)};
    struct stmt_list body = {0}, stores = {0}, *ahead = open_list(l, &body);
    list_variables(&f, lanes->body);
    l->place = lanes->place;
    if (stretch->state)
        add_goto_if(l,
                    make_op(l, make_element(l, cutting_states(c), make_thread_id(l)), OP_UNEQUAL,
                            stretch->state),
                    f.next_thread);
    add_loads(&f, ahead, &stores);
    stmt_walk(lanes->body, lower_within, &f);
    add_moved(l, lanes->body);
    add_stmt(l, STMT_BLOCK, NULL)->body = stores.first;
    lanes->body = close_list(l, ahead);
    lanes->body->label = stretch->state || f.has_leavers ? f.next_thread : NULL;
    LIST_ADD(l->job, &c->regions, (struct region){lanes, thread});
    job_recycle(l->job, f.named.items, f.named.capacity * sizeof(struct variable *));
    return f.has_leavers;
}

void add_roll_call(struct cutting *c)
{
    struct lowering *l = c->l;
    struct expr *const arguments[] = {make_pointer_to(l, cutting_states(c)),
                                      thread_count(l, make_context(l))};
    struct expr *next =
        add_copy(l, expr_builtin(l->job, BUILTIN_NEXT_STATE, &type_int, NULL, arguments, 2));
    add_goto_if(l, make_op(l, next, OP_EQUAL, make_int(l, KILN_STATE_GONE_)), c->stop);
    c->may_have_left = true;
}

void add_region(struct cutting *c, struct stmt *body, const struct stretch *stretch,
                struct expr *first, struct expr *end)
{
    struct lowering *l = c->l;
    struct expr *thread = make_variable(l, &type_long);
    struct stmt *lanes = NEW(l->job, struct stmt, .kind = STMT_LANES, .place = l->place,
                             .variable = thread->variable, .a = first, .b = end,
                             .highest = (int)thread_capacity(l), .body = body);
    const bool has_leavers = fill(c, lanes, thread, stretch);
    l->place = lanes->place;
    add_moved(l, lanes);
    if (has_leavers)
        add_roll_call(c);
}

void add_whole_region(struct cutting *c, struct stmt *body, const struct stretch *stretch)
{
    struct lowering *l = c->l;
    add_region(c, body, stretch, make_long(l, 0), as_long(l, thread_count(l, make_context(l))));
}

/* ---- Shared-out loops ---- */

static void note_thread(void *context, const struct expr *expr)
{
    *(bool *)context |= traits_of(expr) & TRAIT_THREADS;
}

static void note_share(void *context, struct stmt *stmt)
{
    *(bool *)context |= stmt->kind == STMT_SHARE;
}

static struct stretch stretch_of_share(const struct cutting *c, const struct stmt *share)
{
    const struct stmt_facts *facts = share->facts;
    return (struct stretch){facts->first, facts->last, facts->before, facts->before,
                            c->may_have_left ? make_int(c->l, 0) : NULL};
}

bool share_needs_thread(struct cutting *c, struct stmt *share)
{
    const struct stretch stretch = stretch_of_share(c, share);
    struct filling f = {.c = c, .stretch = &stretch};
    bool needs = c->may_have_left;
    stmt_visit(share->body, note_thread, &needs);
    stmt_walk(share->body, note_share, &needs);
    list_variables(&f, share->body);
    for (size_t i = 0; i < f.named.count; i++)
        needs |= f.named.items[i]->usage->stride != 0 && outlives(&f, f.named.items[i]->usage);
    return needs;
}

void add_shared_regions(struct cutting *c, struct stmt *share, bool spans)
{
    struct lowering *l = c->l;
    const struct stretch stretch = stretch_of_share(c, share);
    struct stmt_list loops = {0}, *outer = open_list(l, &loops);
    l->place = share->place;
    const struct share_loop made =
        add_share_by_block(l, share, share_needs_thread(c, share), spans);
    l->out = outer;
    fill(c, made.lanes, made.thread, &stretch);
    add_stmt(l, STMT_BLOCK, NULL)->body = loops.first;
}

/* ---- When all are known ---- */

static void complete_stmt(void *context, struct stmt *stmt)
{
    struct cutting *c = context;
    struct lowering *l = c->l;
    const struct expr *action = stmt_action(stmt);
    const struct usage *usage =
        stmt->kind == STMT_DECLARE ? flow_usage(c->flow, stmt->variable) : NULL;
    const bool needs_room = stmt->kind == STMT_DECLARE && stmt->a && (!usage || usage->crosses);
    if (!needs_room && !(action && action->kind == EXPR_CALL && traits_of(action) & TRAIT_THREADS &&
                         !stmt->is_written))
        return;
    struct stmt_list list = {0}, *outer = open_list(l, &list);
    l->place = stmt->place;
    if (needs_room) {
        add_array_in_room(c, stmt);
    } else {
        add_builtin(l, BUILTIN_SET_CALLER, make_context(l),
                    (struct expr *const[]){make_thread_id(l)}, 1);
        add_stmt(l, STMT_EXPR, stmt->a)->is_written = true; /* and so is passed over from here on */
    }
    replace_with_list(l, stmt, outer);
}

static struct expr *put_thread(void *context, struct expr *expr)
{
    const struct spreading *spreading = context;
    const struct expr *inner = expr->kind == EXPR_CONVERT ? expr->a : expr;
    if (expr_is_builtin(inner, BUILTIN_THREAD_ID))
        return expr_convert(spreading->l->job, spreading->index, expr->type);
    return expr_map(spreading->l->job, expr, put_thread, context);
}

void regions_complete(struct cutting *c)
{
    for (size_t i = 0; i < c->regions.count; i++) {
        const struct region *region = &c->regions.items[i];
        struct spreading spreading = {c->l, c->flow, thread_capacity(c->l), region->thread};
        stmt_walk(region->lanes->body, complete_stmt, c);
        if (!region->thread)
            continue;
        stmt_rewrite(region->lanes->body, spread_rewrite, &spreading);
        stmt_rewrite(region->lanes->body, put_thread, &spreading);
    }
}
