#include "lang/lanes/lanes.h"

#include "lang/lanes/access.h"
#include "lang/lanes/counters.h"
#include "lang/lanes/indices.h"
#include "lang/lanes/weigh.h"
#include "lang/threads/spread.h"

/* In operations on one vector. A compiler takes about a millisecond for ten. */
#define LARGEST_KERNEL 20000
#define LARGEST_GANG 1000
#define LARGEST_FAST_KERNEL 2000 /* its further loops take the least code */
#define LARGEST_UNROLLED 600

#define TINY_LOOP 16
#define SMALL_LOOP 200
#define LONGEST_OVERLAPPED 400

#define FEWEST_THREADS 4
#define MOST_LIVE_VECTORS 26
#define MOST_LIVE_MASKS 8
#define MOST_BYTES_SPREAD ((int64_t)(192 * KIB)) /* in a kernel */

struct planning {
    struct lowering *l;
    lane_notes *notes;
    int64_t bytes_spread, size;
    bool has_scalar_loop;
};

static bool needs_spreading(const struct variable *variable)
{
    return variable->usage->stride != 0 &&
           (variable->usage->escapes || type_is_aggregate(variable->type));
}

static int64_t bytes_to_spread(const struct flow *flow, int vectors)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < flow->variables.count; i++)
        if (needs_spreading(flow->variables.items[i]))
            bytes += spread_bytes(flow->variables.items[i], (int64_t)vectors * WIDEST_VECTOR);
    return bytes;
}

static void spread_locals(struct planning *p, const struct flow *flow, int vectors)
{
    struct lowering *l = p->l;
    struct spreading spreading = {l, flow, (int64_t)vectors * WIDEST_VECTOR,
                                  expr_builtin(l->job, BUILTIN_LANE, &type_long, NULL, NULL, 0)};
    p->bytes_spread += bytes_to_spread(flow, vectors);
    for (size_t i = 0; i < flow->variables.count; i++) {
        struct variable *variable = flow->variables.items[i];
        if ((variable->usage->crosses = needs_spreading(variable)))
            variable->usage->places = spread_on_stack(l, variable, spreading.count);
    }
    stmt_rewrite(flow->root, spread_rewrite, &spreading);
    stmt_rewrite(flow->root, narrow_indices, l);
}

/* More vectors hide the latency of a chain of operations, until the registers run out. */
static int choose_vectors(const struct stmt *lanes, const struct weight *weight)
{
    const int64_t length = lanes_length(lanes);
    int vectors = (weight->has_parting_loop || weight->has_tile) && !weight->has_gather ? 2 : 4;
    /* A CPU overlaps so short a body by itself, and fetches ahead best for accesses in order. */
    if (length == 0 && !weight->has_loop && !weight->has_gather && weight->size < TINY_LOOP)
        return 1;
    /* The second is worth some spills. */
    while (vectors > 1 &&
           ((vectors == 2 ? 1 : vectors) * weight->pressure > MOST_LIVE_VECTORS ||
            vectors * weight->masks > MOST_LIVE_MASKS || vectors * weight->size > LARGEST_GANG))
        vectors /= 2;
    while (vectors > 1 && ((lanes->widest > 0 && vectors * WIDEST_VECTOR > lanes->widest) ||
                           (length > 0 && length < 8 * vectors * WIDEST_VECTOR &&
                            length % (vectors * WIDEST_VECTOR) != 0)))
        vectors /= 2;
    return vectors;
}

static void note_loop(struct planning *p, struct place place, enum lane_fate fate, const char *text)
{
    if (p->notes && place.origin)
        LIST_ADD(p->l->job, p->notes, (struct lane_note){place, fate, text});
}

/* A CPU overlaps one thread's work with the next one's only if that is short. */
static bool is_slower(const struct weight *weight)
{
    return weight->as_vectors > weight->as_scalars * (weight->size > LONGEST_OVERLAPPED ? 2 : 1);
}

static const char *reason_to_stay(const struct planning *p, const struct stmt *lanes,
                                  const struct flow *flow, const struct weight *weight)
{
    if (p->size + weight->size > LARGEST_KERNEL)
        return "the kernel is too large";
    if (p->bytes_spread + bytes_to_spread(flow, 1) > MOST_BYTES_SPREAD)
        return "its local arrays are too large to have one for each lane";
    if (lanes_length(lanes) > 0 && lanes_length(lanes) < WIDEST_VECTOR && weight->size < 8 &&
        !weight->has_loop)
        return "it is too short to gain from a mask";
    if (is_slower(weight))
        return "vectors would be slower, as most of its work is gathered or done lane by lane";
    return NULL;
}

/* Why the C compiler's own vectors will be better than lanes, or null. */
static const char *advantage_of_compiler(const struct stmt *lanes, const struct weight *weight)
{
    if (weight->is_plain && weight->has_tile)
        return "by the compiler, along each thread's row, whose elements do not wait for each "
               "other";
    if (!weight->is_plain || weight->size == 0 ||
        (lanes_length(lanes) != 0 && lanes_length(lanes) < 64))
        return NULL;
    if (!weight->has_wide)
        return "by the compiler, which packs straight code on 8- and 16-bit values more tightly "
               "than lanes";
    return weight->has_spaced_store
               ? "by the compiler, which can join its stores where arguments do not overlap"
               : NULL;
}

/* A compiler would take long to make the slow vectors that Kiln has declined. */
static void keep_scalar(struct lowering *l, struct stmt *lanes, int unrolled)
{
    struct stmt_list list = {0}, *outer = open_list(l, &list);
    add_builtin(l, BUILTIN_STAY_SCALAR, NULL, NULL, 0);
    add_moved(l, lanes->body);
    lanes->body = close_list(l, outer);
    if (!lanes->unroll && unrolled)
        lanes->unroll = make_int(l, unrolled);
}

static struct stmt *copy_list(struct job *job, const struct stmt *first)
{
    struct stmt_list list = {0};
    for (const struct stmt *stmt = first; stmt; stmt = stmt->next) {
        struct stmt *copy = memcpy(job_allocate(job, sizeof *stmt), stmt, sizeof *stmt);
        copy->next = NULL;
        copy->body = copy_list(job, stmt->body);
        copy->other = copy_list(job, stmt->other);
        stmt_list_add(&list, copy);
    }
    return list.first;
}

/* The gangs keep their constant length, and a plain loop takes the rare runs that are shorter. */
static void add_loop_for_short_runs(struct lowering *l, struct stmt *stmt)
{
    struct stmt *next = stmt->next;
    stmt->next = NULL;
    struct stmt *gangs = memcpy(job_allocate(l->job, sizeof *stmt), stmt, sizeof *stmt),
                *plain = copy_list(l->job, stmt);
    plain->gang = NULL;
    keep_scalar(l, plain, 1);
    gangs->a = stmt->starts_at_zero ? make_long(l, 0) : stmt->a;
    gangs->b = make_op(l, gangs->a, '+', make_long(l, stmt->length));
    struct expr *is_whole = make_op(l, make_op(l, stmt->a, OP_EQUAL, gangs->a), '&',
                                    make_op(l, stmt->b, OP_EQUAL, gangs->b));
    *stmt = (struct stmt){.kind = STMT_IF,
                          .place = stmt->place,
                          .next = next,
                          .a = make_nearly_always(l, is_whole),
                          .body = gangs,
                          .other = plain};
}

static void plan_loop(struct planning *p, struct stmt *stmt)
{
    struct lowering *l = p->l;
    struct weight weight;
    if (!l->form.has_lanes) {
        note_loop(p, stmt->place, FATE_SCALAR, "a block of fewer than 16 threads has no lanes");
        return;
    }
    if (stmt->widest == 1 || (lanes_length(stmt) != 0 && lanes_length(stmt) < FEWEST_THREADS))
        return;
    stmt_rewrite(stmt->body, narrow_indices, l);
    join_arms(l, stmt->body);
    split_pointers(l, lanes_analyse(l->job, stmt));
    keep_accumulators(l, lanes_analyse(l->job, stmt));
    split_counters(l, lanes_analyse(l->job, stmt));
    struct flow *flow = lanes_analyse(l->job, stmt);
    if (!flow->is_blind)
        unroll_short_loops(flow, LARGEST_UNROLLED / 4);
    weigh_lanes(flow, &weight, NULL);
    if (weight.obstacle) {
        p->has_scalar_loop = true;
        const struct place place = place_in_file(weight.obstacle_place);
        note_loop(p, stmt->place, FATE_SCALAR,
                  place.origin ? job_format(l->job, "%s (line %u)", weight.obstacle, place.line)
                               : weight.obstacle);
        return;
    }
    const char *advantage = advantage_of_compiler(stmt, &weight);
    if (advantage) {
        p->has_scalar_loop = true;
        note_loop(p, stmt->place, FATE_VECTORS, advantage);
        return;
    }
    struct stmt *lanes = cut_into_runs(l, stmt, flow);
    narrow_divisions(l, lanes_analyse(l->job, lanes));
    flow = lanes_analyse(l->job, lanes);
    weigh_lanes(flow, &weight, NULL);
    const char *reason =
        weight.obstacle ? weight.obstacle : reason_to_stay(p, lanes, flow, &weight);
    if (reason) {
        p->has_scalar_loop |= lanes_length(lanes) == 0 || lanes_length(lanes) >= WIDEST_VECTOR;
        note_loop(p, lanes->place, FATE_SCALAR, reason);
        weigh_lanes(flow, &weight, p->notes);
        if (!weight.obstacle && is_slower(&weight))
            keep_scalar(l, lanes, weight.size < TINY_LOOP && !weight.has_loop ? 8 : 0);
        return;
    }
    const bool is_late = p->size > LARGEST_FAST_KERNEL;
    int vectors = is_late ? 1 : choose_vectors(lanes, &weight);
    while (vectors > 1 && p->bytes_spread + bytes_to_spread(flow, vectors) > MOST_BYTES_SPREAD / 8)
        vectors /= 2;
    const int64_t length = lanes_length(lanes), gang = (int64_t)vectors * WIDEST_VECTOR;
    const bool has_rest = length == 0 || length % gang != 0;
    const bool has_full = !has_rest || vectors > 1 || (weight.size <= LARGEST_GANG && !is_late);
    const bool unrolls = !has_rest && !is_late && length <= 256 && !weight.has_loop &&
                         weight.size * length / WIDEST_VECTOR <= SMALL_LOOP;
    p->size += weight.size * (unrolls ? length / WIDEST_VECTOR : has_full * vectors + has_rest);
    l->function->kernel->has_lanes = true;
    lanes->gang = NEW(l->job, struct gang, vectors, has_full, has_rest, unrolls);
    note_loop(p, lanes->place, FATE_VECTORS,
              job_format(l->job, "threads run as lanes, %d vector%s at a time", vectors,
                         vectors > 1 ? "s" : ""));
    weigh_lanes(flow, &weight, p->notes);
    unroll_short_loops(flow, LARGEST_UNROLLED / vectors);
    spread_locals(p, flow, vectors);
    if (lanes->may_be_short)
        add_loop_for_short_runs(l, lanes);
}

static void plan_list(struct planning *p, struct stmt *first)
{
    for (struct stmt *stmt = first; stmt; stmt = stmt->next) {
        if (stmt->kind == STMT_LANES) {
            plan_loop(p, stmt);
        } else {
            plan_list(p, stmt->body);
            plan_list(p, stmt->other);
        }
    }
}

void lanes_plan(struct lowering *l, lane_notes *notes)
{
    for (size_t i = 0; i < l->reach->functions.count; i++) {
        l->function = l->reach->functions.items[i];
        struct kernel *kernel = l->function->kernel;
        struct planning planning = {.l = l, .notes = notes};
        if (!kernel)
            continue;
        plan_list(&planning, l->function->body);
        kernel->is_all_lanes = kernel->has_lanes && !planning.has_scalar_loop;
    }
}
