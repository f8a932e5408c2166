#include "lang/threads/threads.h"

#include "lang/flow/traits.h"
#include "lang/threads/cutting.h"
#include "lang/threads/meetings.h"
#include "lang/threads/shares.h"
#include "lang/threads/simplify.h"
#include "lang/threads/unfold.h"

/* ---- Kernels ---- */

/* Threads leave it one at a time, so a barrier in it is theirs to reach together. */
static void unshare_if_cut(void *context, struct stmt *stmt)
{
    struct lowering *l = context;
    if (stmt->kind != STMT_SHARE || !(stmt->facts->holds & (HOLDS_MEETING | HOLDS_LABEL)))
        return;
    struct stmt_list list = {0}, *outer = open_list(l, &list);
    l->place = stmt->place;
    add_share_by_thread(l, stmt, make_thread_id(l));
    replace_with_list(l, stmt, outer);
}

static void add_clearing(struct lowering *l, struct expr *array)
{
    struct expr *index = make_variable(l, &type_long);
    struct stmt *lanes = add_stmt(l, STMT_LANES, make_long(l, 0));
    struct stmt_list list = {0}, *outer = open_list(l, &list);
    add_assignment(l, make_element(l, array, index), expr_integer(l->job, array->type->base, 0));
    lanes->variable = index->variable;
    lanes->b = make_long(l, array->type->length);
    lanes->body = close_list(l, outer);
}

static void note_trait(void *context, const struct expr *expr)
{
    *(bool *)context |=
        traits_of(expr) & (TRAIT_THREADS | TRAIT_COUNTS) || expr_is_builtin(expr, BUILTIN_MEET);
}

static void note_share(void *context, struct stmt *stmt)
{
    *(bool *)context |= stmt->kind == STMT_SHARE;
}

/* If not, one thread does the work of all. */
static bool may_threads_differ(struct stmt *root)
{
    bool may = false;
    stmt_walk(root, note_share, &may);
    stmt_visit(root, note_trait, &may);
    return may;
}

static void add_regions(struct cutting *c, struct stmt *root)
{
    struct lowering *l = c->l;
    if (l->form.has_lanes)
        split_aggregates(l, root);
    c->flow = flow_analyse(l->job, root, NULL);
    if (root->facts->holds & HOLDS_MEETING) {
        stmt_walk(root, unshare_if_cut, l);
        if (l->job->is_cuda)
            warps_expand(c, root);
        c->flow = flow_analyse(l->job, root, NULL);
    }
    if (recompute_indices(l, c->flow))
        c->flow = flow_analyse(l->job, root, NULL);
    if (l->form.has_lanes && turn_strided_loops(l, c->flow))
        c->flow = flow_analyse(l->job, root, NULL);
    add_cut_kernel(c);
    regions_complete(c);
}

static void cut_kernel(struct lowering *l)
{
    struct cutting c = {.l = l, .stop = make_label(l)};
    c.stop->ends_block = true;
    struct stmt *root = unfold_kernel(l, c.stop);
    nest_labels(l->job, root);
    if (l->job->is_cuda) {
        add_yields(&c, root);
        warps_prepare(l, root);
    }
    struct stmt_list work = {0}, whole = {0};
    open_list(l, &work);
    if (may_threads_differ(root))
        add_regions(&c, root);
    else
        add_moved(l, root);
    open_list(l, &whole);
    l->place = l->function->place;
    if (c.states)
        add_clearing(l, c.states);
    if (c.rooms)
        add_clearing(l, c.rooms);
    add_stmt(l, STMT_BLOCK, NULL)->body = c.opening.first;
    add_stmt(l, STMT_BLOCK, NULL)->body = work.first;
    add_stmt(l, STMT_LABEL, NULL)->label = c.stop;
    add_freeing_of_rooms(&c);
    l->function->body = close_list(l, NULL);
}

bool threads_may_leave(struct lowering *l, struct variable *kernel)
{
    traits_find(l->reach);
    if (!(kernel->facts->traits & TRAIT_MEETS))
        return false;
    l->function = kernel;
    struct label *stop = make_label(l);
    stop->ends_block = true;
    struct stmt *root = unfold_kernel(l, stop);
    nest_labels(l->job, root);
    return flow_analyse(l->job, root, NULL)->is_blind || root->facts->holds & HOLDS_LEAVER;
}

/* ---- Functions that one thread runs from start to end ---- */

static struct expr *ask_for_caller(void *context, struct expr *expr)
{
    struct lowering *l = context;
    if (expr_is_builtin(expr, BUILTIN_THREAD_ID))
        return expr_builtin(l->job, BUILTIN_CALLER, &type_int, expr->a, NULL, 0);
    return expr_map(l->job, expr, ask_for_caller, l);
}

static struct expr *caller_of(struct lowering *l, struct expr *context)
{
    return l->form.threads == 1 ? make_int(l, 0)
                                : expr_builtin(l->job, BUILTIN_CALLER, &type_int, context, NULL, 0);
}

static void add_lone_meeting(struct lowering *l, const struct stmt *stmt, struct expr *collective)
{
    struct expr *is_many = make_op(l, thread_count(l, collective->a), '>', make_int(l, 1));
    if (!expr_is_integer(is_many, 0)) {
        struct stmt *branch = add_stmt(l, STMT_IF, is_many);
        struct stmt_list list = {0}, *outer = open_list(l, &list);
        add_failure(l, collective->a,
                    job_format(l->job,
                               "`%s` has a barrier or a collective, and recurses or is called "
                               "through a pointer, which needs a grid with threads = 1",
                               l->function->name->text));
        branch->body = close_list(l, outer);
    }
    if (stmt->a && stmt->a != collective)
        add_assignment(l, stmt->a->a, meeting_of_one(l, collective));
}

static void lower_alone(void *context, struct stmt *stmt)
{
    struct lowering *l = context;
    struct expr *action = stmt_action(stmt);
    const bool meets =
        action && action->kind == EXPR_BUILTIN && builtin_is_collective((enum builtin)action->op);
    if (stmt->kind == STMT_ONCE) {
        stmt->kind = l->form.threads == 1 ? STMT_BLOCK : STMT_IF;
        stmt->a = l->form.threads == 1
                      ? NULL
                      : make_op(l, caller_of(l, stmt->context), OP_EQUAL, make_int(l, 0));
    }
    if (!meets && stmt->kind != STMT_SHARE)
        return;
    struct stmt_list list = {0}, *outer = open_list(l, &list);
    l->place = stmt->place;
    if (meets)
        add_lone_meeting(l, stmt, action);
    else if (l->form.threads == 1)
        add_share_by_block(l, stmt, false, false);
    else
        add_share_by_thread(l, stmt,
                            stmt->share == SHARE_BLOCKS ? NULL : caller_of(l, stmt->context));
    replace_with_list(l, stmt, outer);
}

/* ---- All functions ---- */

static void note_callee(void *context, const struct expr *expr)
{
    struct lowering *l = context;
    struct variable *callee = expr->kind == EXPR_CALL ? expr_callee(expr) : NULL;
    if (expr->kind == EXPR_CALL && (!callee || !callee->import))
        LIST_ADD(l->job, &l->function->facts->callees, callee ? callee : &l->reach->anyone);
}

static void mark_used(struct variable *function)
{
    struct function_facts *facts = function->facts;
    if (!facts->is_unused)
        return;
    facts->is_unused = false;
    for (size_t i = 0; i < facts->callees.count; i++)
        mark_used(facts->callees.items[i]);
}

void threads_apply(struct lowering *l)
{
    const variable_list *functions = &l->reach->functions;
    traits_find(l->reach);
    for (size_t i = 0; i < functions->count; i++) {
        l->function = functions->items[i];
        l->function->facts->is_unused = true;
        if (!l->function->kernel || l->form.threads == 1 ||
            !(l->function->facts->traits & (TRAIT_THREADS | TRAIT_COUNTS)))
            continue;
        cut_kernel(l);
        l->function->facts->is_rewritten = true;
        l->function->facts->callees.count = 0;
        stmt_visit(l->function->body, note_callee, l);
    }
    for (size_t i = 0; i < functions->count; i++)
        if (functions->items[i]->kernel || functions->items[i] == &l->reach->anyone)
            mark_used(functions->items[i]);
    for (size_t i = 0; i < functions->count; i++) {
        struct function_facts *facts = (l->function = functions->items[i])->facts;
        if (facts->is_unused || facts->is_rewritten || !(facts->traits & TRAIT_THREADS) ||
            !l->function->body)
            continue;
        stmt_walk(l->function->body, lower_alone, l);
        stmt_rewrite(l->function->body, ask_for_caller, l);
        facts->is_rewritten = true;
    }
}
