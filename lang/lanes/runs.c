#include "lang/lanes/indices.h"

#include "lang/lanes/counters.h"
#include "lang/lanes/lanes.h"

/* Runs of another constant length would leave too many lanes off. */
#define SHORTEST_ODD_RUN 48
#define SHORTEST_RUN_OF_INTS 128
#define LARGEST_STRIDE 4096

/* An integer within a run: `start` in its first iteration, and `stride` more in each next. */
struct progression {
    struct expr *start; /* null if it is no such thing */
    int64_t stride;
    int64_t most; /* it stays from 0 to this; -1 if that is not known */
};

struct cutter {
    struct lowering *l;
    const struct flow *flow;
    struct stmt *lanes;
    struct expr *start; /* of the run */
    struct expr *room;  /* how many iterations may follow its first, unsigned */
    bool has_cuts;
    struct stmt_list rare_cuts; /* where a rising int wraps; they do not count among the others */
    struct expr *int_bits;      /* the starts of those ints, joined by | */
    bool cuts_ints;             /* of accesses, which can also test their own */
    int64_t period;             /* of the cuts, if they are all at its multiples; else -1 */
    LIST_OF(struct known {
        const struct expr *expr;
        struct progression value;
    })
    known;
};

static const struct progression unknown = {NULL, 0, -1};

static struct expr *as_unsigned(struct cutter *c, struct expr *value)
{
    return expr_convert(c->l->job, value, &type_ulong);
}

static struct expr *largest_of(struct cutter *c, const struct type *type)
{
    return expr_integer(c->l->job, type, UINT64_MAX >> (64 - 8 * type->bytes + type->is_signed));
}

static void shrink_room(struct cutter *c, struct expr *room)
{
    room = add_snapshot(c->l, as_unsigned(c, room));
    add_assignment(c->l, c->room, make_min(c->l, c->room, room));
}

static void limit_room(struct cutter *c, struct expr *room, int64_t period)
{
    shrink_room(c, room);
    const bool is_nested = period > 0 && c->period >= 0 &&
                           (!c->has_cuts || MAX(period, c->period) % MIN(period, c->period) == 0);
    c->period = !is_nested ? -1 : c->has_cuts ? MIN(period, c->period) : period;
    c->has_cuts = true;
}

/* Ends the run before the value wraps. */
static void limit_to_type(struct cutter *c, struct progression value)
{
    struct lowering *l = c->l;
    const struct type *type = value.start->type;
    struct expr *top = largest_of(c, type), *at = as_unsigned(c, value.start);
    if (value.most >= 0 || value.stride == 0)
        return;
    struct expr *distance = value.stride > 0
                                ? make_op(l, as_unsigned(c, top), '-', at)
                                : make_op(l, at, '-', as_unsigned(c, expr_unary(l->job, '~', top)));
    struct expr *room =
        make_op(l, distance, '/',
                as_unsigned(c, make_long(l, value.stride > 0 ? value.stride : -value.stride)));
    if (type->name != type_int.name || value.stride < 0) {
        limit_room(c, room, -1);
        return;
    }
    c->int_bits =
        add_copy(l, c->int_bits ? make_op(l, c->int_bits, '|', value.start) : value.start);
    struct stmt_list *outer = open_list(l, &c->rare_cuts);
    shrink_room(c, room);
    l->out = outer;
}

/* Ints from 0 to 2^30 cannot wrap in a short run, and that is quickly seen. */
static void add_rare_cuts(struct cutter *c)
{
    struct lowering *l = c->l;
    struct expr *top_bits = make_op(l, c->int_bits, OP_SHIFT_RIGHT, make_int(l, 30)),
                *longest = as_unsigned(c, make_long(l, (1 << 29) / LARGEST_STRIDE));
    struct expr *is_safe = make_op(l, make_op(l, top_bits, OP_EQUAL, make_int(l, 0)), '&',
                                   make_op(l, c->room, '<', longest));
    add_stmt(l, STMT_IF, expr_unary(l->job, '!', make_nearly_always(l, is_safe)))->body =
        NEW(l->job, struct stmt, .kind = STMT_BLOCK, .body = c->rare_cuts.first);
}

static bool is_run_start(const struct cutter *c, const struct expr *expr)
{
    while (expr->kind == EXPR_CONVERT)
        expr = expr->a;
    return expr == c->start;
}

/* The constant that the operation takes multiples of; 0 if that is known only at run time; else -1.
 */
static int64_t divisor_of(int op, const struct expr *b)
{
    const int64_t value = expr_is_constant(b) ? (int64_t)b->integer : 0;
    if (op == '/' || op == '%')
        return !expr_is_constant(b) ? 0 : value > 0 ? value : -1;
    if (op == OP_SHIFT_RIGHT)
        return value > 0 && value < 31 ? (int64_t)1 << value : -1;
    return op == '&' && value > 0 && value < INT32_MAX && (value & (value + 1)) == 0 ? value + 1
                                                                                     : -1;
}

static struct progression divide(struct cutter *c, struct expr *expr, struct progression a,
                                 struct progression b)
{
    struct lowering *l = c->l;
    const struct type *type = expr->type;
    const int64_t divisor = divisor_of(expr->op, b.start);
    if (a.stride != 1 || b.stride != 0 || divisor < 0 ||
        (divisor % WIDEST_VECTOR != 0 && divisor < SHORTEST_ODD_RUN))
        return unknown;
    const bool truncates = expr->op == '/' || expr->op == '%',
               is_rest = expr->op == '%' || expr->op == '&';
    struct expr *zero = expr_integer(l->job, type, 0),
                *whole = truncates ? b.start : expr_integer(l->job, type, (uint64_t)divisor);
    struct expr *last = make_op(l, whole, '-', expr_integer(l->job, type, 1));
    struct expr *rest =
        add_copy(l, truncates ? make_op(l, a.start, '%', whole) : make_op(l, a.start, '&', last));
    struct expr *room = make_op(l, last, '-', rest);
    if (truncates && a.most < 0) /* below 0 a remainder rises to 0, and not from it */
        room = expr_choice(l->job, make_op(l, a.start, '<', zero), expr_unary(l->job, '-', rest),
                           room);
    limit_room(c, expr_choice(l->job, make_op(l, whole, '>', zero), room, zero),
               is_run_start(c, a.start) && a.most >= 0 && divisor > 0 ? divisor : -1);
    if (truncates)
        limit_to_type(c, a);
    if (is_rest)
        return (struct progression){
            rest, 1,
            divisor > 0 && divisor <= INT32_MAX && (a.most >= 0 || !truncates) ? divisor - 1 : -1};
    return (struct progression){add_copy(l, make_op(l, a.start, expr->op, b.start)), 0,
                                divisor > 0 && a.most >= 0 ? a.most / divisor : -1};
}

/* A uniform quotient seldom changes from one run to the next, and checking the last is quicker than
 * dividing. */
static struct expr *divide_again(struct cutter *c, struct expr *a, int op, struct expr *b)
{
    struct lowering *l = c->l;
    struct stmt *kernel = l->function->body;
    struct expr *last = make_variable(l, &type_ulong),
                *most = as_unsigned(c, make_long(l, INT32_MAX));
    kernel->body = NEW(l->job, struct stmt, .kind = STMT_EXPR, .next = kernel->body,
                       .a = expr_assign(l->job, last, as_unsigned(c, make_long(l, 0))));
    a = add_snapshot(l, a);
    b = add_snapshot(l, b);
    struct expr *x = as_unsigned(c, a), *y = as_unsigned(c, b);
    struct expr *rest = make_op(l, x, '-', make_op(l, last, '*', y));
    struct expr *is_large = make_op(l, make_op(l, make_op(l, x, '|', y), '|', last), '>', most);
    add_assignment_if(l, make_op(l, is_large, OP_OR, make_op(l, rest, OP_AT_LEAST, y)), last,
                      as_unsigned(c, make_op(l, a, '/', b)));
    return add_copy(l, expr_convert(l->job, op == '/' ? last : rest, a->type));
}

static struct progression combine(struct cutter *c, struct expr *expr, struct progression a,
                                  struct progression b)
{
    const struct progression *constant = expr_is_constant(a.start)   ? &a
                                         : expr_is_constant(b.start) ? &b
                                                                     : NULL;
    const int64_t factor = constant ? (int64_t)constant->start->integer : 0;
    const bool is_bounded = a.most >= 0 && b.most >= 0;
    struct progression made = {NULL, 0, -1};
    if (expr->op == '+' || expr->op == '-') {
        made.stride = expr->op == '+' ? a.stride + b.stride : a.stride - b.stride;
        made.most = is_bounded && expr->op == '+' ? a.most + b.most : -1;
    } else if (expr->op == '*' && constant && factor >= -LARGEST_STRIDE &&
               factor <= LARGEST_STRIDE) {
        made.stride = (a.stride + b.stride) * factor;
        made.most = is_bounded ? a.most * b.most : -1;
    } else if (a.stride != 0 || b.stride != 0) {
        return divide(c, expr, a, b);
    } else if ((expr->op == '/' || expr->op == '%') && !expr_is_constant(b.start) &&
               c->lanes->highest == 0) {
        return (struct progression){divide_again(c, a.start, expr->op, b.start), 0, -1};
    }
    made.most = made.most <= INT32_MAX ? made.most : -1;
    if (made.stride >= -LARGEST_STRIDE && made.stride <= LARGEST_STRIDE)
        made.start = make_op(c->l, a.start, expr->op, b.start);
    return made;
}

static struct progression progression_of(struct cutter *c, struct expr *expr);

static struct progression progression_of_variable(struct cutter *c, struct expr *expr)
{
    struct usage *usage = flow_usage(c->flow, expr->variable);
    if (expr->variable == c->lanes->variable)
        return (struct progression){c->start, 1, c->lanes->highest > 0 ? c->lanes->highest : -1};
    if (!usage || usage->escapes)
        return unknown;
    if (usage->writes == 0)
        return (struct progression){expr, 0, -1};
    if (!usage->progression) {
        usage->progression =
            NEW(c->l->job, struct progression, .most = -1); /* in case it leads back here */
        if (usage->definition)
            *usage->progression = progression_of(c, usage->definition);
        if (usage->progression->start && usage->progression->start->height > 2)
            usage->progression->start = add_copy(c->l, usage->progression->start);
    }
    return *usage->progression;
}

static struct progression convert(struct cutter *c, struct expr *expr)
{
    struct progression value = progression_of(c, expr->a);
    if (!value.start || (value.stride != 0 && expr->type->bytes < 4))
        return unknown;
    if (expr->type->bytes > expr->a->type->bytes)
        limit_to_type(c, value);
    value.start = expr_convert(c->l->job, value.start, expr->type);
    value.most = expr->type->bytes < 4 ? -1 : value.most;
    return value;
}

static bool is_widening(const struct expr *expr)
{
    return expr->kind == EXPR_CONVERT && expr->type->bytes == 8 && expr->a->type->bytes == 4;
}

static bool may_cut(const struct expr *expr)
{
    return type_is_integer(expr->type) &&
           (is_widening(expr) || (expr->kind == EXPR_BINARY && divisor_of(expr->op, expr->b) >= 0));
}

static struct progression find_progression(struct cutter *c, struct expr *expr)
{
    if (expr->kind == EXPR_CONVERT)
        return convert(c, expr);
    if (expr->kind != EXPR_BINARY || expr_is_truth(expr))
        return unknown;
    const struct progression a = progression_of(c, expr->a),
                             b = a.start ? progression_of(c, expr->b) : unknown;
    return b.start ? combine(c, expr, a, b) : unknown;
}

static struct progression progression_of(struct cutter *c, struct expr *expr)
{
    if (expr->type->kind != TYPE_INTEGER)
        return unknown;
    if (expr_is_constant(expr))
        return (struct progression){expr, 0,
                                    expr->integer <= INT32_MAX ? (int64_t)expr->integer : -1};
    if (expr->kind == EXPR_VARIABLE)
        return progression_of_variable(c, expr);
    for (size_t i = 0; i < c->known.count && may_cut(expr); i++)
        if (exprs_are_alike(c->known.items[i].expr, expr))
            return c->known.items[i].value;
    const struct progression value = find_progression(c, expr);
    if (value.start && may_cut(expr) && c->known.count < 64)
        LIST_ADD(c->l->job, &c->known, (struct known){expr, value});
    return value;
}

static struct expr *rewrite(void *context, struct expr *expr);

static bool needs_cut(const struct cutter *c, struct expr *offset)
{
    struct path path;
    path_of_pointer(offset, &path);
    return c->cuts_ints && !path.root;
}

/* An index that is a rising int is linear as it stands: see flow_stride_of_path(). As a long it
 * would take a register of its own, which pays only in a loop of constant length. */
static bool keeps_int_index(struct cutter *c, struct expr *offset)
{
    return index_is_int(offset->b) && progression_of(c, offset->b->a).stride >= 0 &&
           !(needs_cut(c, offset) && lanes_length(c->lanes) > 0);
}

static struct expr *rewrite_int_index(struct cutter *c, struct expr *offset)
{
    struct job *job = c->l->job;
    struct expr *wide = as_long(c->l, rewrite(c, offset->b->a));
    if (needs_cut(c, offset) && progression_of(c, offset->b).start && is_widening(wide)) {
        wide = memcpy(job_allocate(job, sizeof *wide), wide, sizeof *wide);
        wide->never_wraps = true;
    }
    return expr_offset(job, rewrite(c, offset->a), wide);
}

static struct expr *rewrite(void *context, struct expr *expr)
{
    struct cutter *c = context;
    struct lowering *l = c->l;
    if (expr->kind == EXPR_OFFSET && keeps_int_index(c, expr))
        return rewrite_int_index(c, expr);
    /* Compilers do not move a division out of a loop, even if it is uniform. */
    const bool is_worth_it = may_cut(expr) && (flow_stride(c->flow, expr) == VARYING ||
                                               expr->op == '/' || expr->op == '%');
    const struct progression value = is_worth_it ? progression_of(c, expr) : unknown;
    if (!value.start)
        return expr_map(l->job, expr, rewrite, c);
    struct expr *start = add_snapshot(l, value.start);
    if (value.stride == 0)
        return start;
    struct expr *steps = expr_convert(
        l->job, make_op(l, expr_variable(l->job, c->lanes->variable), '-', c->start), start->type);
    return make_op(
        l, start, '+',
        make_op(l, steps, '*', expr_integer(l->job, start->type, (uint64_t)value.stride)));
}

/* In `for (k = i - r; k <= i + r; k++)` all threads of a run take as many rounds as its first. */
static void even_out(void *context, const struct counter *counter)
{
    struct cutter *c = context;
    struct expr *test = counter->loop->a;
    if (!test || test->kind != EXPR_BINARY || !op_compares(test->op))
        return;
    const struct expr *side = is_widening(test->a) ? test->a->a : test->a;
    const struct progression first =
        side->kind == EXPR_VARIABLE && side->variable == counter->variable
            ? progression_of(c, counter->start->a->b)
            : unknown;
    const struct progression end =
        first.start && first.stride ? progression_of(c, test->b) : unknown;
    if (!end.start || end.stride != first.stride || !side->type->is_signed ||
        !test->b->type->is_signed)
        return;
    limit_to_type(c, first);
    limit_to_type(c, end);
    struct expr *twin = add_twin_counter(c->l, counter, add_snapshot(c->l, first.start));
    counter->loop->a = make_op(c->l, expr_convert(c->l->job, twin, test->a->type), test->op,
                               add_snapshot(c->l, end.start));
}

static void note_array_by_thread(void *context, const struct mention *mention)
{
    *(bool *)context |= mention->path->root && mention->path->root->is_padded;
}

static void note_short_period(void *context, const struct expr *expr)
{
    const int64_t divisor = expr->kind == EXPR_BINARY ? divisor_of(expr->op, expr->b) : -1;
    *(bool *)context |= divisor >= WIDEST_VECTOR && divisor < SHORTEST_RUN_OF_INTS;
}

/* A cut costs more than a gang's test, so it pays only in a long run. And the loop that short runs
 * need would keep arrays by thread out of registers. */
static bool may_cut_ints(struct stmt *lanes)
{
    const int64_t length = lanes_length(lanes);
    bool is_unfit = length > 0 && length < SHORTEST_RUN_OF_INTS;
    stmt_visit(lanes->body, note_short_period, &is_unfit);
    if (length > 0)
        mentions_visit_all(lanes->body, note_array_by_thread, &is_unfit);
    return !is_unfit;
}

struct stmt *cut_into_runs(struct lowering *l, struct stmt *stmt, const struct flow *flow)
{
    struct stmt *lanes = memcpy(job_allocate(l->job, sizeof *stmt), stmt, sizeof *stmt);
    struct cutter c = {.l = l,
                       .flow = flow,
                       .lanes = lanes,
                       .cuts_ints = may_cut_ints(lanes),
                       .start = make_variable(l, &type_long),
                       .room = make_variable(l, &type_ulong)};
    struct stmt_list whole = {0}, run = {0}, *outer = open_list(l, &run);
    struct expr *one = make_long(l, 1), *end = stmt->b;
    l->place = stmt->place;
    add_assignment(l, c.room, as_unsigned(&c, make_op(l, make_op(l, end, '-', c.start), '-', one)));
    counters_visit(flow, even_out, &c);
    stmt_rewrite(lanes->body, rewrite, &c);
    const bool has_runs = c.has_cuts || c.int_bits;
    if (c.int_bits)
        add_rare_cuts(&c);
    if (has_runs) {
        const bool is_even = c.period > 0 && expr_is_integer(stmt->a, 0) && expr_is_constant(end) &&
                             (int64_t)end->integer % c.period == 0;
        lanes->length = is_even ? c.period : c.has_cuts ? 0 : lanes_length(stmt);
        lanes->may_be_short = c.int_bits && lanes->length > 0;
        lanes->starts_at_zero = !c.has_cuts && expr_is_integer(stmt->a, 0);
        lanes->a = c.start;
        lanes->b =
            add_copy(l, make_op(l, c.start, '+',
                                is_even && !c.int_bits ? make_long(l, c.period)
                                                       : make_op(l, as_long(l, c.room), '+', one)));
    }
    add_moved(l, lanes);
    if (has_runs)
        add_assignment(l, c.start, lanes->b);
    struct stmt *body = close_list(l, &whole);
    add_assignment(l, c.start, stmt->a);
    add_stmt(l, has_runs ? STMT_LOOP : STMT_BLOCK, has_runs ? make_op(l, c.start, '<', end) : NULL)
        ->body = body;
    *stmt = (struct stmt){.kind = STMT_BLOCK, .next = stmt->next, .body = whole.first};
    l->out = outer;
    return lanes;
}
