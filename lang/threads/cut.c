/* Choosing where regions start and end. Uniform control round a barrier runs once for the block:
 *
 *     for (s = 128; s > 0; s /= 2) {             for (s = 128; s > 0; s /= 2) {
 *         if (tid < s) a[tid] += a[tid + s];         for (t = 0; t < s; t++)
 *         kiln_barrier();                                a[t] += a[t + s];
 *     }                                          }
 */
#include "lang/flow/traits.h"
#include "lang/threads/cutting.h"
#include "lang/threads/meetings.h"

/* A cut that is not needed is not worth keeping more than this for each thread. */
#define MOST_BYTES_CARRIED 256

enum placing { IN_REGION, ONCE_FOR_BLOCK, CUT };

struct item {
    struct stmt *stmt;
    enum placing placing;
};

struct sequence {
    struct cutting *c;
    LIST_OF(struct item) items;
    struct stmt_list region; /* that is open */
    struct stretch stretch;
    size_t stamp; /* of the variables that it names */
    bool writes_memory;
};

static void note_store(void *context, const struct mention *mention)
{
    *(bool *)context |= mention->kind == MENTION_WRITE && !variable_is_own(mention->path->root);
}

static void note_call(void *context, const struct expr *expr)
{
    *(bool *)context |=
        (expr->kind == EXPR_BUILTIN && expr->has_effects) ||
        (!call_moves_bytes(expr) && traits_of(expr) & (TRAIT_STORES | TRAIT_COUNTS));
}

static bool writes_memory(const struct stmt *stmt)
{
    struct stmt alone = *stmt;
    bool writes = false;
    alone.next = NULL;
    mentions_visit_all(&alone, note_store, &writes);
    stmt_visit(&alone, note_call, &writes);
    return writes;
}

/* ---- Cuts ---- */

/* Whether it is `if (tid < u)` or the like, with no else. Then `bound` is u. */
static int narrowing_of(const struct cutting *c, const struct stmt *stmt, struct expr **bound)
{
    const struct expr *test = stmt->a;
    if (stmt->kind != STMT_IF || stmt->other || test->kind != EXPR_BINARY ||
        (test->op != '<' && test->op != OP_EQUAL) ||
        stmt->facts->holds & (HOLDS_MEETING | HOLDS_LEAVER) || !type_is_integer(test->a->type))
        return 0;
    const struct expr *side =
        test->a->kind == EXPR_CONVERT && test->a->type->bytes >= 4 ? test->a->a : test->a;
    *bound = test->b;
    const bool fits_a_long = test->b->type->is_signed || test->b->type->bytes < 8;
    return expr_is_builtin(side, BUILTIN_THREAD_ID) && fits_a_long &&
                   flow_stride(c->flow, test->b) == 0
               ? test->op
               : 0;
}

static bool carries_little(const struct cutting *c, const struct stmt *stmt)
{
    const struct flow *flow = c->flow;
    int64_t bytes = 0;
    for (size_t i = 0; i < flow->words; i++) {
        for (uint64_t bits = stmt->facts->before[i] | stmt->facts->after[i]; bits;
             bits &= bits - 1) {
            const struct variable *variable =
                flow->variables.items[64 * i + (size_t)__builtin_ctzll(bits)];
            const struct stmt *declaration = variable->usage->declaration;
            if (declaration && declaration->kind == STMT_DECLARE && declaration->a)
                return false;
            bytes += variable->usage->stride && type_is_aggregate(variable->type)
                         ? type_bytes(variable->type)
                         : 0;
        }
    }
    return bytes <= MOST_BYTES_CARRIED;
}

static bool is_own_region(const struct cutting *c, const struct stmt *stmt)
{
    struct expr *bound = NULL;
    if (stmt->kind != STMT_SHARE)
        return narrowing_of(c, stmt, &bound) == OP_EQUAL && !stmt_jumps_apart(stmt) &&
               carries_little(c, stmt);
    return flow_stride(c->flow, stmt->a) == 0 && (!stmt->b || flow_stride(c->flow, stmt->b) == 0) &&
           !stmt_jumps_apart(stmt) && carries_little(c, stmt);
}

/* Whether threads may go different ways right within it. */
static bool is_parting(const struct stmt *stmt)
{
    return stmt->kind == STMT_BLOCK ? stmt->label && stmt->label->facts->is_divergent
                                    : stmt->facts->parts;
}

static bool mark_cuts(const struct cutting *c, struct stmt *first)
{
    bool has_any = false;
    for (struct stmt *stmt = first; stmt; stmt = stmt->next) {
        bool is_cut = stmt->facts->holds & HOLDS_MEETING;
        if (stmt->kind == STMT_EXPR) { /* a store that all threads make alike is made once */
            is_cut |= stmt->facts->is_uniform && writes_memory(stmt);
        } else if (is_parting(stmt)) {
            is_cut = is_cut || is_own_region(c, stmt);
        } else {
            is_cut |= mark_cuts(c, stmt->body);
            is_cut |= mark_cuts(c, stmt->other);
        }
        has_any |= stmt->facts->is_cut = is_cut;
    }
    return has_any;
}

/* ---- What must run outside regions ---- */

struct need {
    const struct cutting *c;
    const uint64_t *live; /* at the next point outside a region */
    const uint64_t *after;
    bool is_needed;
};

static void note_needed_write(void *context, const struct mention *mention)
{
    struct need *need = context;
    const struct flow *flow = need->c->flow;
    const struct variable *root = mention->path->root;
    const struct usage *usage = flow_usage(flow, root);
    if (mention->kind == MENTION_WRITE && usage && usage->stride == 0)
        need->is_needed |=
            type_is_aggregate(root->type) || usage->escapes ||
            (flow_is_live(flow, need->live, usage) && flow_is_live(flow, need->after, usage));
}

static bool must_leave_region(const struct cutting *c, struct stmt *stmt, const uint64_t *live)
{
    struct need need = {c, live, stmt->facts->after, stmt_jumps_together(stmt)};
    if (stmt->facts->is_uniform && stmt->kind == STMT_DECLARE)
        return true;
    mentions_visit_all(stmt, note_needed_write, &need);
    return need.is_needed && !is_parting(stmt);
}

static void place_items(struct sequence *s)
{
    const uint64_t *live =
        s->items.count > 0 ? s->items.items[s->items.count - 1].stmt->facts->after : NULL;
    for (size_t i = s->items.count; i-- > 0;) {
        struct item *item = &s->items.items[i];
        const struct stmt_facts *facts = item->stmt->facts;
        if (!facts->is_cut && !must_leave_region(s->c, item->stmt, live))
            continue;
        item->placing = facts->is_uniform ? ONCE_FOR_BLOCK : CUT;
        live = facts->before;
    }
}

/* ---- The open region ---- */

static void stamp_mention(void *context, const struct mention *mention)
{
    const struct sequence *s = context;
    struct usage *usage = flow_usage(s->c->flow, mention->path->root);
    if (usage)
        usage->stamp = s->stamp;
    if (usage && mention->kind == MENTION_WRITE)
        usage->written_stamp = s->stamp;
}

struct conflict {
    const struct sequence *s;
    bool is_found;
};

static void note_conflict(void *context, const struct mention *mention)
{
    struct conflict *conflict = context;
    const struct sequence *s = conflict->s;
    const struct usage *usage = flow_usage(s->c->flow, mention->path->root);
    const struct variable *root = mention->path->root;
    if (usage)
        conflict->is_found |=
            (mention->kind == MENTION_WRITE ? usage->stamp : usage->written_stamp) == s->stamp;
    else if (!root || root->storage != STORAGE_STATIC || mention->path->term_count > 0)
        conflict->is_found |= s->writes_memory;
}

/* A function may read any memory. */
static void note_conflicting_call(void *context, const struct expr *expr)
{
    struct conflict *conflict = context;
    conflict->is_found |= expr->kind == EXPR_CALL && conflict->s->writes_memory;
}

/* Whether a uniform statement may run before the open region, which then goes on past it. */
static bool may_hoist(const struct sequence *s, struct stmt *stmt)
{
    struct conflict conflict = {s, stmt->kind != STMT_EXPR || writes_memory(stmt)};
    mentions_visit_all(stmt, note_conflict, &conflict);
    stmt_visit(stmt, note_conflicting_call, &conflict);
    return !conflict.is_found;
}

static void note_stop(void *context, struct stmt *stmt)
{
    *(bool *)context |=
        stmt->kind == STMT_GOTO && (stmt->label->ends_block || stmt->label->is_return);
}

static void add_to_region(struct sequence *s, struct stmt *stmt)
{
    if (!s->region.first) {
        s->stamp = ++s->c->stamp;
        s->stretch = (struct stretch){.first = stmt->facts->first, .before = stmt->facts->before};
        s->writes_memory = false;
    }
    s->stretch.last = stmt->facts->last;
    s->stretch.after = stmt->facts->after;
    mentions_visit_all(stmt, stamp_mention, s);
    s->writes_memory |= writes_memory(stmt);
    stmt_walk(stmt, note_stop, &s->writes_memory); /* a read that it guards must stay behind it */
    stmt_list_add(&s->region, stmt);
}

static void note_hoisted_write(void *context, const struct mention *mention)
{
    struct sequence *s = context;
    const struct flow *flow = s->c->flow;
    const struct usage *usage = flow_usage(flow, mention->path->root);
    if (mention->kind != MENTION_WRITE || !usage || flow_is_live(flow, s->stretch.before, usage))
        return;
    const size_t bytes = flow->words * sizeof(uint64_t);
    uint64_t *before = memcpy(job_allocate(flow->job, bytes), s->stretch.before, bytes);
    before[usage->slot / 64] |= (uint64_t)1 << usage->slot % 64;
    s->stretch.before = before;
}

/* What it sets then comes into the open region from outside. */
static void add_ahead_of_region(struct sequence *s, struct stmt *stmt)
{
    if (s->region.first)
        mentions_visit_all(stmt, note_hoisted_write, s);
    add_moved(s->c->l, stmt);
}

/* Only the threads that pass the test of a lone `if (tid < u)` need be visited. */
static void add_narrowed_region(struct cutting *c, struct stmt *stmt, struct stretch *stretch)
{
    struct lowering *l = c->l;
    struct expr *bound = NULL, *count = as_long(l, thread_count(l, make_context(l))),
                *zero = make_long(l, 0);
    const int op =
        stmt->next || c->may_have_left || c->flow->is_blind ? 0 : narrowing_of(c, stmt, &bound);
    stretch->state = c->may_have_left ? make_int(l, 0) : NULL;
    l->place = stmt->place.origin ? stmt->place : l->place;
    if (op == 0) {
        add_whole_region(c, NEW(l->job, struct stmt, .kind = STMT_BLOCK, .body = stmt), stretch);
        return;
    }
    bound = add_snapshot(l, as_long(l, bound));
    struct expr *first = op == '<' ? zero : add_snapshot(l, make_max(l, bound, zero));
    struct expr *end =
        op == '<' ? bound : make_op(l, make_min(l, bound, count), '+', make_long(l, 1));
    add_region(c, stmt->body, stretch, first, add_snapshot(l, make_min(l, end, count)));
    c->regions.items[c->regions.count - 1].lanes->widest = op == '<' ? 0 : 1;
}

static void close_region(struct sequence *s)
{
    struct stmt *first = s->region.first;
    s->region = (struct stmt_list){0};
    bool does_work = false;
    for (const struct stmt *stmt = first; stmt; stmt = stmt->next)
        does_work |= stmt->kind != STMT_DECLARE || stmt->a;
    if (does_work)
        add_narrowed_region(s->c, first, &s->stretch);
}

/* ---- Sequences ---- */

static void add_sequence(struct cutting *c, struct stmt *first);

static struct stmt *cut_scope(struct cutting *c, struct stmt *first, struct stmt *step)
{
    struct stmt_list list = {0}, *outer = open_list(c->l, &list);
    add_sequence(c, first);
    add_sequence(c, step);
    return close_list(c->l, outer);
}

static void add_cut(struct cutting *c, struct stmt *stmt)
{
    struct lowering *l = c->l;
    const struct stmt_facts *facts = stmt->facts;
    l->place = stmt->place.origin ? stmt->place : l->place;
    if (stmt->kind == STMT_EXPR) {
        add_meeting_call(l, stmt, c->may_have_left ? cutting_states(c) : NULL, make_int(l, 0));
    } else if (is_parting(stmt) && facts->holds & HOLDS_MEETING) {
        add_resumable(c, stmt);
    } else if (stmt->kind == STMT_SHARE) {
        c->l->function->kernel->spans_blocks &= !share_needs_thread(c, stmt);
        add_shared_regions(c, stmt, c->l->function->kernel->spans_blocks);
    } else if (is_parting(stmt)) {
        add_narrowed_region(
            c, stmt,
            &(struct stretch){facts->first, facts->last, facts->before, facts->after, NULL});
    } else {
        c->may_have_left |= stmt->kind == STMT_LOOP && facts->holds & HOLDS_LEAVER;
        add_moved(l, stmt);
        stmt->body = cut_scope(c, stmt->body, stmt->kind == STMT_LOOP ? stmt->other : NULL);
        stmt->other = stmt->kind == STMT_IF && stmt->other ? cut_scope(c, stmt->other, NULL) : NULL;
    }
}

static bool is_plain_block(const struct stmt *stmt)
{
    if (stmt->kind != STMT_BLOCK || stmt->label)
        return false;
    for (const struct stmt *inner = stmt->body; inner; inner = inner->next)
        if (inner->kind == STMT_DECLARE && inner->a)
            return false;
    return true;
}

static void list_items(struct sequence *s, struct stmt *first)
{
    for (struct stmt *stmt = first, *next = NULL; stmt; stmt = next) {
        next = stmt->next;
        stmt->next = NULL;
        if (is_plain_block(stmt))
            list_items(s, stmt->body);
        else if (stmt->kind != STMT_DECLARE || stmt->a || !stmt->facts->is_uniform)
            LIST_ADD(s->c->l->job, &s->items, (struct item){stmt, IN_REGION});
    }
}

/* A constant that starts a counter stays with its loop, where it shows how long that runs. */
static bool starts_counter(const struct stmt *stmt)
{
    return stmt->kind == STMT_EXPR && stmt->a->kind == EXPR_ASSIGN &&
           stmt->a->a->kind == EXPR_VARIABLE && expr_is_constant(stmt->a->b) &&
           variable_is_own(stmt->a->a->variable);
}

static void add_sequence(struct cutting *c, struct stmt *first)
{
    struct sequence s = {.c = c};
    bool has_started = false; /* the open region holds more than declarations */
    list_items(&s, first);
    place_items(&s);
    for (size_t i = 0; i < s.items.count; i++) {
        struct stmt *stmt = s.items.items[i].stmt;
        enum placing placing = s.items.items[i].placing;
        if (placing == IN_REGION && !has_started && stmt->facts->is_uniform &&
            !starts_counter(stmt))
            placing = ONCE_FOR_BLOCK;
        if (placing == IN_REGION) {
            add_to_region(&s, stmt);
            has_started |= stmt->kind != STMT_DECLARE || stmt->a;
            continue;
        }
        if (placing == CUT || (has_started && !may_hoist(&s, stmt))) {
            close_region(&s);
            has_started = false;
        }
        if (placing == CUT)
            add_cut(c, stmt);
        else
            add_ahead_of_region(&s, stmt);
    }
    close_region(&s);
    job_recycle(c->l->job, s.items.items, s.items.capacity * sizeof(struct item));
}

/* ---- The whole kernel ---- */

struct survey {
    bool has_parted_barrier;
    bool is_tied_to_block;
    int shares;
};

static void survey_expr(void *context, const struct expr *expr)
{
    struct survey *survey = context;
    survey->is_tied_to_block |= traits_of(expr) & TRAIT_BLOCK;
}

static void survey_stmt(void *context, struct stmt *stmt)
{
    struct survey *survey = context;
    survey->has_parted_barrier |=
        stmt->kind == STMT_EXPR && stmt->facts->holds & HOLDS_BARRIER && stmt->facts->is_divergent;
    survey->is_tied_to_block |= stmt->variable && stmt->variable->is_of_block;
    survey->shares += stmt->kind == STMT_SHARE;
}

/* Whether all else is uniform, and changes nothing outside the block. */
static bool is_only_a_grid_loop(struct stmt *first)
{
    for (struct stmt *stmt = first; stmt; stmt = stmt->next) {
        const bool is =
            stmt->kind == STMT_SHARE
                ? stmt->facts->is_cut && (stmt->share == SHARE_GRID || stmt->share == SHARE_GRID_2D)
            : stmt->kind == STMT_BLOCK || stmt->kind == STMT_IF
                ? !is_parting(stmt) && is_only_a_grid_loop(stmt->body) &&
                      is_only_a_grid_loop(stmt->other)
                : stmt->kind == STMT_DECLARE || (stmt->facts->is_uniform && !writes_memory(stmt));
        if (!is)
            return false;
    }
    return true;
}

void add_cut_kernel(struct cutting *c)
{
    struct flow *flow = c->flow;
    struct stmt *root = flow->root;
    struct survey survey = {0};
    stmt_walk(root, survey_stmt, &survey);
    if (root->facts->holds & HOLDS_MEETING &&
        (flow->is_blind || survey.has_parted_barrier || c->yields)) {
        flow_assume_all_varies(flow);
        add_resumable(c, root);
    } else if (flow->is_blind) {
        add_whole_region(c, root, &(struct stretch){.last = root->facts->last});
    } else {
        mark_cuts(c, root);
        stmt_visit(root, survey_expr, &survey);
        c->l->function->kernel->spans_blocks = survey.shares == 1 && !survey.is_tied_to_block &&
                                               !(root->facts->holds & HOLDS_MEETING) &&
                                               is_only_a_grid_loop(root);
        add_sequence(c, root);
    }
}
