/* Finding what is uniform, what is linear, and where threads part.
 *
 * A variable has one stride wherever it is read. It varies if a varying value is assigned to it, or
 * if any value is while threads that will read it are parked:
 *
 *     for (k = 0; k < 9; k++)         k is uniform here: it is the same in all threads that run,
 *         if (a[tid] < b[k]) break;   and those that have left never read it.
 *     out[tid] = k;                   With this line it varies.
 */
#include "lang/flow/flow.h"
#include "lang/flow/traits.h"

#include <limits.h>

#define MOST_STEPS 20000000
#define LARGEST_STRIDE ((int64_t)1 << 24)

/* A point where threads may be parked. */
struct parking {
    const uint64_t *live;
    const struct label *label; /* they wait there only if it is divergent */
    const struct parking *outer;
    bool splits; /* the threads that go on may meet each other, and take turns with the rest */
};

struct sweep {
    struct flow *flow;
    const struct parking *parking;
    size_t steps;
    bool has_changed;
};

/* ---- Expressions ---- */

static int64_t bounded(int64_t stride)
{
    return stride >= -LARGEST_STRIDE && stride <= LARGEST_STRIDE ? stride : VARYING;
}

/* Strides that cancel give no uniform value: it could not be worked out without a thread. */
static int64_t add_strides(int64_t a, int64_t b)
{
    return a == VARYING || b == VARYING || (a != 0 && a + b == 0) ? VARYING : bounded(a + b);
}

static int64_t scale_stride(int64_t stride, int64_t factor)
{
    if (stride == 0)
        return 0;
    return stride == VARYING || factor == 0 || bounded(factor) == VARYING
               ? VARYING
               : bounded(stride * factor);
}

static int64_t stride_of_path(const struct flow *flow, const struct path *path,
                              struct rising_ints *ints)
{
    const struct usage *usage = flow_usage(flow, path->root);
    int64_t stride = path->pointer            ? flow_stride(flow, path->pointer)
                     : usage && usage->stride ? VARYING
                                              : 0;
    ints->count = 0;
    for (size_t i = 0; i < path->term_count; i++) {
        const bool is_int = index_is_int(path->terms[i].index);
        struct expr *index = is_int ? path->terms[i].index->a : path->terms[i].index;
        const int64_t step = flow_stride(flow, index);
        stride = add_strides(stride, is_int && step < 0 ? VARYING
                                                        : scale_stride(step, path->terms[i].scale));
        /* No variable is so large that an index which has just wrapped could lie within it. */
        if (is_int && step > 0 && !path->root && !path->terms[i].index->never_wraps)
            ints->items[ints->count++] = (struct rising_int){index, step};
    }
    ints->count = stride == VARYING ? 0 : ints->count;
    return stride;
}

int64_t flow_stride_of_path(const struct flow *flow, const struct path *path)
{
    struct rising_ints ints;
    return stride_of_path(flow, path, &ints);
}

void flow_find_rising_ints(const struct flow *flow, const struct path *path,
                           struct rising_ints *out)
{
    stride_of_path(flow, path, out);
}

static int64_t stride_of_pointer(const struct flow *flow, struct expr *pointer)
{
    struct path path;
    struct rising_ints ints;
    path_of_pointer(pointer, &path);
    const int64_t stride = stride_of_path(flow, &path, &ints);
    return ints.count > 0 ? VARYING : stride;
}

static int64_t stride_of_object(const struct flow *flow, struct expr *object)
{
    const struct usage *usage =
        object->kind == EXPR_VARIABLE ? flow_usage(flow, object->variable) : NULL;
    if (usage)
        return usage->stride;
    struct path path;
    path_of_object(object, &path);
    return flow_stride_of_path(flow, &path) ? VARYING : 0;
}

static int64_t stride_of_binary(const struct flow *flow, struct expr *expr)
{
    const int64_t a = flow_stride(flow, expr->a), b = flow_stride(flow, expr->b);
    if (a == 0 && b == 0)
        return 0;
    if (expr->op == '+' || expr->op == '-')
        return add_strides(a, scale_stride(b, expr->op == '+' ? 1 : -1));
    const struct expr *constant = a == 0 ? expr->a : expr->b;
    if (!expr_is_constant(constant) || constant->type->kind == TYPE_REAL)
        return VARYING;
    if (expr->op == OP_SHIFT_LEFT && a != 0 && constant->integer < 24)
        return scale_stride(a, (int64_t)1 << constant->integer);
    return expr->op == '*' ? scale_stride(a == 0 ? b : a, (int64_t)constant->integer) : VARYING;
}

static int64_t stride_of_conversion(const struct flow *flow, struct expr *expr)
{
    const int64_t stride = flow_stride(flow, expr->a), bytes = expr->type->bytes;
    const bool keeps = expr->type->kind != TYPE_REAL && bytes >= 4 && bytes <= expr->a->type->bytes;
    return stride == 0 || keeps ? stride : VARYING;
}

static int64_t stride_of_action(const struct flow *flow, struct expr *expr)
{
    if (expr_is_builtin(expr, BUILTIN_THREAD_ID) || expr_is_builtin(expr, BUILTIN_LANE))
        return 1;
    if (action_needs_each_thread(expr))
        return VARYING;
    bool varies = expr->a && flow_stride(flow, expr->a) != 0;
    for (size_t i = 0; i < expr->argument_count && !varies; i++)
        varies = flow_stride(flow, expr->arguments[i]) != 0;
    return varies ? VARYING : 0;
}

int64_t flow_stride(const struct flow *flow, struct expr *expr)
{
    switch (expr->kind) {
    case EXPR_CONSTANT:
        return 0;
    case EXPR_ADDRESS:
    case EXPR_OFFSET:
        return stride_of_pointer(flow, expr);
    case EXPR_CONVERT:
        return stride_of_conversion(flow, expr);
    case EXPR_UNARY:
        return scale_stride(flow_stride(flow, expr->a), expr->op == '-' ? -1 : VARYING);
    case EXPR_BINARY:
        return stride_of_binary(flow, expr);
    case EXPR_CHOICE:
        return flow_stride(flow, expr->a) || flow_stride(flow, expr->b) ||
                       flow_stride(flow, expr->c)
                   ? VARYING
                   : 0;
    case EXPR_CALL:
    case EXPR_BUILTIN:
        return stride_of_action(flow, expr);
    default:
        return stride_of_object(flow, expr);
    }
}

/* ---- Statements ---- */

static bool is_in_use(struct sweep *sweep, const struct parking *parking)
{
    const struct label *label = parking->label;
    sweep->steps++;
    return !label || label->facts->is_divergent;
}

/* Whether any threads are parked short of `label`, which may be null. */
static bool has_parked(struct sweep *sweep, const struct label *label)
{
    for (const struct parking *at = sweep->parking; at && (!label || at->label != label);
         at = at->outer)
        if (is_in_use(sweep, at))
            return true;
    return false;
}

static bool is_awaited(struct sweep *sweep, const struct variable *variable)
{
    /* A loop over threads starts each with the uniform numbers anew, but not with the arrays. */
    const bool is_array = type_is_aggregate(variable->type) && !sweep->flow->lane;
    for (const struct parking *at = sweep->parking; at; at = at->outer)
        if (is_in_use(sweep, at) &&
            (at->splits || is_array || flow_is_live(sweep->flow, at->live, variable->usage)))
            return true;
    return false;
}

static void assign(struct sweep *sweep, struct usage *usage, int64_t stride)
{
    if (usage->has_stride && usage->stride != stride)
        stride = VARYING;
    sweep->has_changed |= usage->stride != stride;
    usage->stride = stride;
    usage->has_stride = true;
}

static void sweep_expr(struct sweep *sweep, struct stmt *stmt)
{
    struct expr *expr = stmt->a, *target = expr->kind == EXPR_ASSIGN ? expr->a : NULL;
    int64_t stride = flow_stride(sweep->flow, target ? expr->b : expr);
    struct path path = {0};
    if (target)
        path_of_object(target, &path);
    else if (call_moves_bytes(expr))
        path_of_pointer(expr->arguments[0], &path);
    if (target && (target->kind != EXPR_VARIABLE || !variable_is_own(path.root)))
        stride = stride || stride_of_object(sweep->flow, target) ? VARYING : 0;
    struct usage *usage = flow_usage(sweep->flow, path.root);
    if (usage) {
        stmt->facts->blends = is_awaited(sweep, path.root);
        assign(sweep, usage, stmt->facts->blends ? VARYING : stride);
        stride = usage->stride;
    }
    stmt->facts->is_uniform = stride == 0 && !(stmt->facts->holds & HOLDS_MEETING);
}

/* Threads that return do not wait anywhere if a barrier may follow: it goes on without them. */
static bool is_exit(const struct label *label)
{
    return label->is_return && label->facts->block->facts->holds & HOLDS_MEETING;
}

static void sweep_goto(struct sweep *sweep, struct stmt *stmt)
{
    struct stmt_facts *facts = stmt->facts;
    const struct label *label = stmt->label;
    facts->parts = !label->ends_block && has_parked(sweep, label);
    facts->is_uniform = !facts->parts;
    if (label->ends_block)
        return;
    *(facts->parts ? &facts->parting_jump : &facts->jump) = label->facts->block->facts->first;
    if (facts->parts && is_exit(label)) {
        facts->holds |= HOLDS_LEAVER;
    } else if (facts->parts && !label->facts->is_divergent) {
        label->facts->is_divergent = true;
        sweep->has_changed = true;
    }
}

static void sweep_stmt(struct sweep *sweep, struct stmt *stmt);

/* Sweeps a list within `parent`, while threads may be parked where `live` is, unless that is null.
 */
static void sweep_within(struct sweep *sweep, struct stmt *parent, struct stmt *first,
                         const uint64_t *live)
{
    struct stmt_facts *facts = parent->facts;
    const struct parking parking = {live, parent->label, sweep->parking,
                                    facts->holds & HOLDS_MEETING};
    sweep->parking = live ? &parking : parking.outer;
    for (struct stmt *stmt = first; stmt && sweep->steps < MOST_STEPS; stmt = stmt->next) {
        sweep_stmt(sweep, stmt);
        const struct stmt_facts *inner = stmt->facts;
        facts->is_uniform &= inner->is_uniform;
        facts->holds |= inner->holds;
        facts->jump = MIN(facts->jump, inner->jump);
        facts->parting_jump = MIN(facts->parting_jump, inner->parting_jump);
    }
    sweep->parking = parking.outer;
}

static void sweep_if(struct sweep *sweep, struct stmt *stmt)
{
    const struct stmt_facts *facts = stmt->facts;
    const uint64_t *join = facts->parts ? facts->after : NULL;
    const struct parking parking = {join, NULL, sweep->parking, false};
    /* In a loop over threads, a uniform value cannot be left to those that take one arm. */
    if (join && !sweep->flow->lane)
        sweep->parking = &parking;
    sweep_within(sweep, stmt, stmt->body, join && stmt->other ? stmt->other->facts->before : join);
    sweep->parking = parking.outer;
    sweep_within(sweep, stmt, stmt->other, join);
}

static void sweep_stmt(struct sweep *sweep, struct stmt *stmt)
{
    const struct flow *flow = sweep->flow;
    struct stmt_facts *facts = stmt->facts;
    sweep->steps++;
    facts->is_divergent = has_parked(sweep, NULL);
    facts->jump = facts->parting_jump = INT_MAX;
    if (stmt->kind == STMT_EXPR) {
        sweep_expr(sweep, stmt);
        return;
    }
    const struct usage *declared = flow_usage(flow, stmt->variable);
    facts->parts = stmt->kind == STMT_SHARE || (stmt->a && flow_stride(flow, stmt->a) != 0);
    facts->is_uniform = !facts->parts && (!declared || declared->stride == 0);
    if (stmt->kind == STMT_GOTO) {
        sweep_goto(sweep, stmt);
    } else if (stmt->kind == STMT_IF) {
        sweep_if(sweep, stmt);
    } else if (stmt->kind == STMT_BLOCK) {
        sweep_within(sweep, stmt, stmt->body, stmt->label ? facts->after : NULL);
    } else {
        /* What a shared-out loop carries from one iteration to the next is the thread's. */
        const uint64_t *exit = stmt->kind == STMT_SHARE ? facts->before
                               : facts->parts           ? facts->after
                                                        : NULL;
        sweep_within(sweep, stmt, stmt->body, exit);
        sweep_within(sweep, stmt, stmt->other, exit);
    }
}

/* One that is const may serve all threads even if its address escapes, since none writes to it. */
static bool varies_anyhow(const struct flow *flow, const struct variable *variable)
{
    const struct usage *usage = variable->usage;
    const struct stmt *declaration = usage->declaration;
    if (declaration && declaration->a)
        return true;
    const bool is_const = variable->type->qualifiers == QUALIFIER_CONST && !flow->lane;
    return usage->escapes && !is_const && (declaration || usage->writes > 0);
}

bool variance_find(struct flow *flow)
{
    struct sweep sweep = {.flow = flow};
    for (size_t i = 0; i < flow->variables.count; i++) {
        struct variable *variable = flow->variables.items[i];
        if (variable == flow->lane || varies_anyhow(flow, variable))
            assign(&sweep, variable->usage, variable == flow->lane ? 1 : VARYING);
    }
    do {
        sweep.has_changed = false;
        sweep_stmt(&sweep, flow->root);
    } while (sweep.has_changed && sweep.steps < MOST_STEPS);
    return sweep.steps < MOST_STEPS;
}
