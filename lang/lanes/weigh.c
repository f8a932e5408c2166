#include "lang/lanes/weigh.h"

#include "lang/flow/traits.h"
#include "lang/lanes/access.h"
#include "lang/lanes/latency.h"
#include "lang/lanes/rows.h"

/* In cycles, for one vector's threads. */
#define SCALAR_OPERATION 6
#define SCALAR_COUNTING 2 /* on what is uniform or linear, which compilers mostly fold away */
#define SCALAR_BRANCH 24  /* one that threads take differently is often mispredicted */
#define SCALAR_STRIDE 24
#define GATHER 24
#define SCATTER 60
#define TILE 6
#define BY_LANE (WIDEST_VECTOR * 1.5)
#define ATOMIC 10
#define ROUNDS 8
#define MOST_WAYS 24   /* that lanes may have parted into, each with a mask */
#define IDLE_LANES 1.4 /* by which a loop of differing lengths takes longer */

struct scales {
    const struct flow *flow;
    struct weight *weight;
    lane_notes *notes;
    struct place place;
    double rounds, idleness;
    int depth, ways;
    const struct rows *rows;          /* of the present loop */
    const struct stmt *last_field;    /* of the stores that go together, within those */
    const struct expr *last_gathered; /* a second read of it costs nothing */
    bool is_masked;
    bool is_in_library; /* in one of Kiln's own functions, of which the user need not hear */
};

static void note(struct scales *s, enum lane_fate fate, const char *text)
{
    if (s->notes && !s->is_in_library)
        LIST_ADD(s->flow->job, s->notes, (struct lane_note){s->place, fate, text});
}

static void object(struct scales *s, const char *obstacle)
{
    if (!s->weight->obstacle)
        s->weight->obstacle_place = s->place;
    s->weight->obstacle = s->weight->obstacle ? s->weight->obstacle : obstacle;
}

static void charge(struct scales *s, double as_vectors, double as_scalars, int size)
{
    s->weight->as_vectors += as_vectors * s->rounds * s->idleness;
    s->weight->as_scalars += as_scalars * s->rounds;
    s->weight->size += size;
}

static const char *name_of_memory(struct job *job, const struct path *path)
{
    const struct variable *variable = path->root ? path->root
                                      : path->pointer->kind == EXPR_VARIABLE
                                          ? path->pointer->variable
                                          : NULL;
    if (!variable || !variable->name)
        return "memory";
    const char *name = variable->name->text, *prefix = "kiln_private_";
    return job_format(job, "`%s`", name + (starts_with(name, prefix) ? strlen(prefix) : 0));
}

static void note_access(struct scales *s, const struct access *access, bool stores)
{
    struct job *job = s->flow->job;
    const struct variable *root = access->path.root;
    const char *what =
        job_format(job, "%s %s", stores ? "writes" : "reads", name_of_memory(job, &access->path));
    const int64_t stride = flow_stride_of_path(s->flow, &access->path);
    if (root && access->kind <= ACCESS_STEPPED && (root->is_padded || !root->name))
        return;
    if (access->kind == ACCESS_UNIFORM)
        note(s, FATE_UNIFORM, job_format(job, "%s once for all lanes", what));
    else if (access->kind == ACCESS_BY_LANE)
        note(s, FATE_BY_LANE,
             job_format(job, "%s: %s", what,
                        stride == 0 ? "all lanes store to one place"
                                    : "a bit-field or a large struct"));
    else if (access->kind == ACCESS_LIKELY)
        note(s, FATE_CONTIGUOUS,
             job_format(job, "%s where a test finds the index even, and else lane by lane", what));
    else if (access->kind == ACCESS_STEPPED && access->step <= 1)
        note(s, FATE_CONTIGUOUS,
             job_format(job, "%s%s", what, access->step < 0 ? " backwards" : ""));
    else if (access->kind == ACCESS_STEPPED)
        note(s, FATE_STRIDED,
             job_format(job, "%s in steps of %d elements", what, (int)access->step));
    else if (stride != VARYING)
        note(s, FATE_GATHERED,
             job_format(job, "%s: neighbouring threads are %ld bytes apart", what, (long)stride));
    else
        note(
            s, FATE_GATHERED,
            job_format(job, "%s: the index is no constant step from one thread to the next", what));
}

static void weigh_expr(struct scales *s, struct expr *expr);

struct int_search {
    const struct flow *flow;
    bool is_found;
};

static void note_int(void *context, const struct expr *expr)
{
    struct int_search *search = context;
    search->is_found |=
        expr->type->bytes < 8 && flow_stride(search->flow, (struct expr *)(uintptr_t)expr) != 0;
}

/* An int index may wrap, for all that a compiler knows. */
static bool is_stream(const struct flow *flow, const struct access *access)
{
    struct int_search search = {flow, false};
    for (size_t i = 0; i < access->path.term_count; i++)
        expr_visit(access->path.terms[i].index, note_int, &search);
    return access->kind == ACCESS_UNIFORM || (access->kind == ACCESS_STEPPED && access->step >= 1 &&
                                              access->step <= 4 && !search.is_found);
}

static void weigh_access(struct scales *s, struct expr *object, bool stores)
{
    struct access access;
    const struct usage *usage = NULL;
    access_of(s->flow, object, stores, &access);
    const double halves = type_bytes(object->type) == 8 ? 2 : 1;
    if ((usage = flow_usage(s->flow, access.path.root)) &&
        usage->stride != 0) { /* it is yet to be spread */
        bool is_even = !usage->escapes && usage->grain > 0;
        for (size_t i = 0; i < access.path.term_count; i++)
            is_even &= flow_stride(s->flow, access.path.terms[i].index) == 0;
        access.kind = is_even ? ACCESS_STEPPED : ACCESS_GATHERED;
        access.step = 1;
    }
    const struct walk *walk = rows_tile_of(s->rows, object);
    if (walk) {
        s->weight->is_plain &= walk->is_wide;
        s->weight->has_tile = true;
        charge(s, TILE * halves, SCALAR_OPERATION, 8);
        if (s->notes)
            note(s, FATE_CONTIGUOUS,
                 job_format(s->flow->job, "%s %s along each thread's row, and transposes",
                            stores ? "writes" : "reads",
                            name_of_memory(s->flow->job, &access.path)));
        return;
    }
    const double costs[] = {1, halves * (double)MAX(access.step, 1) * (stores ? 2 : 1), 6 * halves,
                            stores ? SCATTER : GATHER, BY_LANE};
    const double cost =
        !stores && exprs_are_alike(s->last_gathered, object) ? 0 : costs[access.kind];
    s->last_gathered = access.kind == ACCESS_GATHERED ? object : s->last_gathered;
    s->weight->is_plain &=
        is_stream(s->flow, &access) && !usage && (!s->rows || access.kind == ACCESS_UNIFORM);
    s->weight->has_wide |= access.kind != ACCESS_UNIFORM && type_bytes(object->type) > 2;
    s->weight->has_spaced_store |= stores && access.step > 1 && !s->last_field;
    s->weight->pressure = MAX(s->weight->pressure, 2 * (int)access.step);
    if (s->is_masked && halves > 1 && access.kind != ACCESS_UNIFORM)
        s->weight->masks = MAX(s->weight->masks, 4);
    s->weight->has_gather |= access.kind == ACCESS_GATHERED;
    /* A thread that ran a loop alone would use one element of each cache line. */
    const bool is_shared = s->depth > 0 && access.kind == ACCESS_STEPPED && !access.path.root;
    charge(s, cost, is_shared ? SCALAR_STRIDE : SCALAR_OPERATION, (int)MIN(cost, 8));
    if (s->notes)
        note_access(s, &access, stores);
    weigh_expr(s, access.path.pointer);
    for (size_t i = 0; i < access.path.term_count; i++)
        if (access.kind >= ACCESS_LIKELY || usage)
            weigh_expr(s, access.path.terms[i].index);
}

/* By a constant that is no power of two, which compilers multiply for, one lane after the other. */
static bool divides_longs(const struct expr *expr)
{
    return expr->kind == EXPR_BINARY && (expr->op == '/' || expr->op == '%') &&
           expr->type->kind == TYPE_INTEGER && expr->type->bytes == 8 &&
           expr_is_constant(expr->b) && (expr->b->integer & (expr->b->integer - 1)) != 0;
}

/* They give up on conditions of mixed widths, and on what Kiln guards: a division, and a float made
 * an integer. */
static bool suits_compilers(const struct expr *expr)
{
    if (expr->kind == EXPR_CONVERT)
        return expr->type->kind == TYPE_REAL || expr->a->type->kind != TYPE_REAL;
    if (expr->kind != EXPR_BINARY)
        return expr->kind != EXPR_CALL && expr->kind != EXPR_BUILTIN;
    const bool divides = (expr->op == '/' || expr->op == '%') && expr->type->kind != TYPE_REAL;
    return !op_is_logical(expr->op) && (!divides || expr_is_constant(expr->b));
}

static void weigh_expr(struct scales *s, struct expr *expr)
{
    if (!expr || expr_is_constant(expr) || expr_is_register(expr) || expr->kind == EXPR_ADDRESS)
        return;
    if (expr_is_object(expr)) {
        weigh_access(s, expr, false);
        return;
    }
    const bool varies = flow_stride(s->flow, expr) == VARYING,
               is_free = expr->kind == EXPR_CONVERT && expr->type->kind != TYPE_REAL;
    const char *reason =
        varies && !divides_in_step(s->flow, expr) ? reason_for_turns(s->flow->job, expr) : NULL;
    if (is_joint_atomic(s->flow, expr)) {
        note(s, FATE_UNIFORM, "the lanes add up their terms, and make one atomic");
        s->weight->as_scalars += WIDEST_VECTOR * ATOMIC * s->rounds;
    } else if (reason) {
        note(s, FATE_BY_LANE, reason);
    }
    s->weight->is_plain &= !varies || (!reason && suits_compilers(expr));
    s->weight->has_wide |= varies && (expr->type->kind == TYPE_REAL || expr->type->bytes > 4);
    if (reason && expr->kind == EXPR_CALL) /* its own work, the same either way */
        s->weight->as_scalars += BY_LANE * s->rounds, s->weight->as_vectors += BY_LANE * s->rounds;
    if (varies && expr->kind == EXPR_BINARY && op_compares(expr->op) && expr->a->type->bytes == 8)
        s->weight->masks = MAX(s->weight->masks, 4); /* two halves, and the next two on their way */
    const int halves = expr->type->bytes == 8 ? 2 : 1;
    if (!varies)
        charge(s, is_free ? 0 : 0.25, is_free ? 0 : SCALAR_COUNTING, 0);
    else if (reason || divides_longs(expr))
        charge(s, BY_LANE, reason ? SCALAR_OPERATION : BY_LANE, 4);
    else if (!is_free)
        charge(s, 0.5 * halves, SCALAR_OPERATION, halves);
    weigh_expr(s, expr->a);
    weigh_expr(s, expr->b);
    weigh_expr(s, expr->kind == EXPR_CHOICE ? expr->c : NULL);
    for (size_t i = 0;
         (expr->kind == EXPR_CALL || expr->kind == EXPR_BUILTIN) && i < expr->argument_count; i++)
        weigh_expr(s, expr->arguments[i]);
}

static void find_obstacle(void *context, const struct expr *expr)
{
    struct scales *s = context;
    if (expr->type->kind == TYPE_REAL && expr->type->bytes > 8)
        object(s, "it uses long double");
    if (expr_is_builtin(expr, BUILTIN_SET_CALLER))
        object(s, "a helper that cannot be inlined asks which thread runs it");
    const bool awaits_atomic = s->depth > 0 && expr->kind == EXPR_ASSIGN &&
                               expr->b->kind == EXPR_BUILTIN &&
                               builtins[expr->b->op].form == FORM_ATOMIC;
    if (traits_of(expr) & TRAIT_WAITS || awaits_atomic)
        object(s, "it may wait for another thread, on an atomic's result or a volatile");
}

static void count_live(struct scales *s, const uint64_t *set)
{
    const struct flow *flow = s->flow;
    int vectors = 0, masks = 0;
    for (size_t i = 0; i < flow->words; i++) {
        for (uint64_t bits = set[i]; bits; bits &= bits - 1) {
            const struct variable *variable =
                flow->variables.items[64 * i + (size_t)__builtin_ctzll(bits)];
            if (variable->usage->stride != VARYING || !type_is_scalar(variable->type))
                continue;
            masks += !variable->usage->is_number;
            vectors += variable->usage->is_number ? (int)howmany(type_bytes(variable->type), 4) : 0;
        }
    }
    s->weight->pressure = MAX(s->weight->pressure, vectors);
    s->weight->masks = MAX(s->weight->masks, masks);
}

static void weigh_list(struct scales *s, struct stmt *first);

static void weigh_loop(struct scales *s, struct stmt *loop)
{
    const struct scales outer = *s;
    const bool parts = loop->facts->parts || stmt_jumps_apart(loop);
    if (parts)
        note(s, FATE_MASKED,
             "threads leave the loop at different times, and a gang stays until its last one does");
    else
        note(s, FATE_UNIFORM, "all lanes go round the loop together");
    s->weight->has_loop = true;
    const int latency = latency_of_round(s->flow, loop);
    s->rows = rows_find(s->flow, loop);
    s->weight->is_plain &=
        s->rows ? latency <= 1 && !(loop->body->facts->holds & HOLDS_LOOP) : loop->unroll != NULL;
    s->weight->has_parting_loop |= parts;
    s->rounds *= ROUNDS;
    s->idleness *= parts ? IDLE_LANES : 1;
    s->depth++;
    charge(s, 1, parts ? SCALAR_BRANCH / 2.0 : 0, 1);
    const double least = s->weight->as_scalars + s->rounds * WIDEST_VECTOR * latency;
    weigh_expr(s, loop->a);
    weigh_list(s, loop->body);
    weigh_list(s, loop->other);
    s->weight->as_scalars = MAX(s->weight->as_scalars, least);
    *s = outer;
}

static void weigh_list(struct scales *s, struct stmt *first)
{
    for (struct stmt *stmt = first; stmt; stmt = stmt->next) {
        const struct origin *origin = place_in_file(stmt->place).origin;
        s->is_in_library = origin ? origin->is_kilns : s->is_in_library;
        s->place = origin && !origin->is_kilns ? stmt->place : s->place;
        s->is_masked = stmt->facts->is_divergent;
        expr_visit(stmt->a, find_obstacle, s);
        count_live(s, stmt->facts->before);
        if (stmt->kind == STMT_DECLARE && stmt->a)
            object(s, "it has an array of variable length");
        if (stmt->kind == STMT_LOOP) {
            weigh_loop(s, stmt);
            continue;
        }
        if (expr_is_builtin(stmt->a, BUILTIN_ALIASED)) { /* which is rare */
            charge(s, 0, 0, 4);
            continue;
        }
        struct expr *fields[LONGEST_STEP];
        s->last_field = s->last_field ? s->last_field : find_field_stores(s->flow, stmt, fields);
        const bool assigns = stmt->a && stmt->a->kind == EXPR_ASSIGN;
        weigh_expr(s, assigns ? stmt->a->b : stmt->a);
        if (assigns && !expr_is_register(stmt->a->a) && !stmt->facts->is_uniform)
            weigh_access(s, stmt->a->a, true);
        s->last_field = s->last_field == stmt ? NULL : s->last_field;
        if (stmt->kind == STMT_IF && stmt->facts->parts) {
            note(s, FATE_MASKED, "threads may take different branches");
            charge(s, 2, SCALAR_BRANCH, 3);
            s->weight->is_plain = false;
        }
        const bool parts = stmt->kind == STMT_BLOCK
                               ? stmt->label && stmt->label->facts->is_divergent
                               : stmt->facts->parts;
        if ((s->ways += parts) > MOST_WAYS)
            object(s, "its threads part into too many cases");
        weigh_list(s, stmt->body);
        weigh_list(s, stmt->other);
        s->ways -= parts;
    }
}

void weigh_lanes(const struct flow *flow, struct weight *out, lane_notes *notes)
{
    struct scales s = {.flow = flow, .weight = out, .notes = notes, .rounds = 1, .idleness = 1};
    *out = (struct weight){.is_plain = true};
    if (flow->is_blind)
        object(&s, flow->root->facts->holds & HOLDS_LABEL
                       ? "a goto or a case leads backwards or into a statement"
                       : "it is too large");
    else
        weigh_list(&s, flow->root);
}
