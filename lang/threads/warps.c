/* CUDA's warps on a CPU: calls with masks, lockstep through volatile memory, and atomics on memory
 * that is the block's own. */
#include "lang/threads/cutting.h"
#include "lang/threads/meetings.h"

#include <kiln/detail/abi.h>

enum { VALUE, SOURCE, MASK };

/* ---- Before the analysis ---- */

struct preparing {
    struct lowering *l;
    bool has_shared;
};

static void survey(void *context, struct stmt *stmt)
{
    struct preparing *preparing = context;
    struct expr *action = stmt_action(stmt);
    struct path path;
    preparing->has_shared |= stmt->variable && stmt->variable->is_shared;
    if (!action || action->kind != EXPR_BUILTIN || action->op < BUILTIN_ATOMIC_ADD ||
        action->op > BUILTIN_ATOMIC_CAS)
        return;
    path_of_pointer(action->arguments[0], &path);
    if (!path.root || !path.root->is_shared)
        return;
    struct expr *plain =
        expr_builtin(preparing->l->job,
                     (enum builtin)(action->op - BUILTIN_ATOMIC_ADD + BUILTIN_SHARED_ATOMIC_ADD),
                     action->type, NULL, action->arguments, action->argument_count);
    stmt->a = stmt->a == action ? plain : expr_assign(preparing->l->job, stmt->a->a, plain);
}

void add_warp_step(struct lowering *l, int kind)
{
    add_builtin(l, BUILTIN_EXCHANGE, make_context(l),
                (struct expr *const[]){make_int(l, 0), make_int(l, kind), make_int(l, 0)}, 3);
}

static bool is_volatile_store(const struct stmt *stmt)
{
    struct path path;
    if (stmt->a->kind != EXPR_ASSIGN || !(stmt->a->a->type->qualifiers & QUALIFIER_VOLATILE))
        return false;
    path_of_object(stmt->a->a, &path);
    return !path.root || path.root->is_shared;
}

/* All of a warp's lanes read before any writes, and write before any goes on. Old code takes a
 * fence for such a step too. */
static void keep_in_step(void *context, struct stmt *stmt)
{
    const struct preparing *preparing = context;
    struct lowering *l = preparing->l;
    const bool is_fence =
        preparing->has_shared && expr_is_builtin(stmt_action(stmt), BUILTIN_FENCE);
    if (stmt->kind != STMT_EXPR || stmt->is_written || !(is_fence || is_volatile_store(stmt)))
        return;
    struct stmt_list list = {0}, *outer = open_list(l, &list);
    struct expr *effect = stmt->a;
    l->place = stmt->place;
    if (!is_fence) {
        effect = expr_assign(l->job, effect->a, add_copy(l, effect->b));
        add_warp_step(l, KILN_EXCHANGE_NOTHING_);
    }
    add_stmt(l, STMT_EXPR, effect)->is_written = true; /* and so is passed over */
    add_warp_step(l, KILN_EXCHANGE_NOTHING_);
    replace_with_list(l, stmt, outer);
}

void warps_prepare(struct lowering *l, struct stmt *root)
{
    struct preparing preparing = {.l = l};
    stmt_walk(root, survey, &preparing);
    stmt_walk(root, keep_in_step, &preparing);
}

/* ---- After it ---- */

static struct expr *add_plain_exchange(struct lowering *l, const struct expr *call)
{
    struct expr *const *given = call->arguments;
    if (expr_is_integer(given[SOURCE], KILN_EXCHANGE_NOTHING_)) {
        add_warp_barrier(l, KILN_MEET_BARRIER_);
        return given[VALUE];
    }
    if (!expr_is_integer(given[SOURCE], KILN_EXCHANGE_VOTES_))
        return add_meeting(
            l, expr_builtin(l->job, BUILTIN_WARP_SHUFFLE, call->type, call->a, given, 2));
    struct expr *mask = add_snapshot(l, expr_convert(l->job, given[MASK], &type_uint));
    struct expr *votes =
        add_meeting(l, expr_builtin(l->job, BUILTIN_WARP_BALLOT, call->type, call->a, given, 1));
    return expr_is_integer(mask, 0) ? votes : make_op(l, votes, '&', mask);
}

static struct expr *slot_at(struct cutting *c, size_t offset, const struct type *type)
{
    struct lowering *l = c->l;
    const int64_t words = sizeof(struct kiln_exchange_slot_) / 8;
    if (!c->slots)
        c->slots =
            make_block_variable(l, type_array(l->job, &type_long, words * thread_capacity(l)));
    struct expr *index =
        make_op(l, make_op(l, as_long(l, make_thread_id(l)), '*', make_long(l, words)), '+',
                make_long(l, (int64_t)offset / 8));
    return expr_deref(l->job,
                      expr_convert(l->job, expr_offset(l->job, make_pointer_to(l, c->slots), index),
                                   type_pointer(l->job, type)));
}

/* Lanes that have parted may meet at different calls, so they wait for those of their mask. */
static struct expr *add_held_exchange(struct cutting *c, const struct expr *call)
{
    struct lowering *l = c->l;
    add_assignment(
        l,
        slot_at(c, offsetof(struct kiln_exchange_slot_, kiln_value), call->arguments[VALUE]->type),
        call->arguments[VALUE]);
    add_assignment(l, slot_at(c, offsetof(struct kiln_exchange_slot_, kiln_source), &type_long),
                   as_long(l, call->arguments[SOURCE]));
    add_assignment(l, slot_at(c, offsetof(struct kiln_exchange_slot_, kiln_mask), &type_long),
                   as_long(l, call->arguments[MASK]));
    add_warp_barrier(l, KILN_MEET_HELD_);
    return slot_at(c, offsetof(struct kiln_exchange_slot_, kiln_result),
                   call->arguments[VALUE]->type);
}

static void expand(void *context, struct stmt *stmt)
{
    struct cutting *c = context;
    struct lowering *l = c->l;
    const struct expr *call = stmt_action(stmt);
    if (!expr_is_builtin(call, BUILTIN_EXCHANGE))
        return;
    struct stmt_list list = {0}, *outer = open_list(l, &list);
    const bool may_part = c->flow->is_blind || c->yields || stmt->facts->is_divergent;
    l->place = stmt->place;
    const bool is_held = (may_part && !expr_is_integer(call->arguments[MASK], 0)) ||
                         expr_is_integer(call->arguments[SOURCE], KILN_EXCHANGE_YIELD_);
    struct expr *result = is_held ? add_held_exchange(c, call) : add_plain_exchange(l, call);
    if (stmt->a != call)
        add_assignment(l, stmt->a->a, result);
    replace_with_list(l, stmt, outer);
}

void warps_expand(struct cutting *c, struct stmt *root)
{
    stmt_walk(root, expand, c);
}
