#include "lang/lanes/rows.h"

#include "lang/flow/traits.h"
#include "lang/lanes/access.h"

#define FEWEST_ROUNDS 4
#define MOST_TILES 4
#define MOST_PARTS 200 /* of an address */

struct search {
    const struct flow *flow;
    const struct stmt *loop;
    struct variable *counter;
    struct rows *rows;
    int counter_writes;
    bool stores, calls, is_unfit, is_narrow;
    bool is_sure;    /* the present statement runs in every round */
    bool is_nested;  /* it is in an inner loop */
    bool is_guarded; /* the value that is being expanded is not worked out in every round */
    int parts;       /* that the present address may still have; below 0 if it cannot be stated */
};

/* ---- What the loop changes ---- */

static void note_write(void *context, const struct mention *mention)
{
    struct search *s = context;
    struct usage *usage = flow_usage(s->flow, mention->path->root);
    if (mention->kind != MENTION_WRITE)
        return;
    if (usage)
        usage->written_stamp = (size_t)s->loop->facts->first;
    s->counter_writes += mention->path->root == s->counter;
    s->stores |= !usage || usage->escapes || !type_is_scalar(mention->path->root->type);
}

static void note_action(void *context, const struct expr *expr)
{
    struct search *s = context;
    const bool calls = expr->kind == EXPR_CALL && !vector_function_of(expr);
    s->calls |= calls;
    s->is_unfit |= (calls && traits_of(expr)) || (expr->kind == EXPR_BUILTIN && expr->has_effects);
}

static void note_stop(void *context, struct stmt *stmt)
{
    ((struct search *)context)->is_unfit |= stmt->kind == STMT_GOTO && stmt->label->ends_block;
}

/* ---- Addresses ---- */

/* Replaces each variable that the loop sets, but for its counter, with its value. */
static struct expr *expand(void *context, struct expr *expr)
{
    struct search *s = context;
    const struct usage *usage = expr_is_register(expr) ? flow_usage(s->flow, expr->variable) : NULL;
    const bool loads = expr_is_object(expr) && (!usage || usage->escapes);
    if (--s->parts < 0 || expr->has_effects || expr->kind == EXPR_CALL ||
        (loads && (s->stores || s->is_guarded))) {
        s->parts = -1;
        return expr;
    }
    if (expr->kind == EXPR_ADDRESS && expr->a->kind == EXPR_VARIABLE)
        return expr;
    if (!usage)
        return expr_map(s->flow->job, expr, expand, s);
    if (expr->variable == s->counter || usage->written_stamp != (size_t)s->loop->facts->first)
        return expr;
    if (!usage->definition || flow_is_live(s->flow, s->loop->facts->before, usage)) {
        s->parts = -1;
        return expr;
    }
    const bool was_guarded = s->is_guarded;
    s->is_guarded = usage->sure_stamp != usage->written_stamp;
    struct expr *value = expand(s, usage->definition);
    s->is_guarded = was_guarded;
    return value;
}

static void note_counter(void *context, const struct expr *expr)
{
    const struct variable **counter = context;
    if (expr->kind == EXPR_VARIABLE && expr->variable == *counter)
        *counter = NULL;
}

static bool names_counter(const struct search *s, const struct expr *expr)
{
    const struct variable *counter = s->counter;
    expr_visit(expr, note_counter, &counter);
    return !counter;
}

/* One that seldom wraps along a row; a test as the loop starts tells. */
static bool is_index(const struct type *type)
{
    return type->name == type_int.name || (type->kind == TYPE_INTEGER && type->bytes == 8);
}

/* What an index gains from round to round, if that is 0 or 1; else VARYING. */
static int64_t step_of(const struct search *s, const struct expr *expr)
{
    if (!names_counter(s, expr))
        return 0;
    if (!is_index(expr->type))
        return VARYING;
    if (expr->kind == EXPR_VARIABLE)
        return 1;
    if (expr->kind == EXPR_CONVERT)
        return step_of(s, expr->a);
    if (expr->kind != EXPR_BINARY || (expr->op != '+' && expr->op != '-'))
        return VARYING;
    return !names_counter(s, expr->b)                      ? step_of(s, expr->a)
           : expr->op == '+' && !names_counter(s, expr->a) ? step_of(s, expr->b)
                                                           : VARYING;
}

static int64_t step_of_path(const struct search *s, const struct path *path)
{
    int64_t sum = names_counter(s, path->pointer) ? VARYING : 0;
    for (size_t i = 0; i < path->term_count && sum != VARYING; i++) {
        const int64_t step = step_of(s, path->terms[i].index);
        sum = step == 0 ? sum : step == 1 && sum == 0 ? path->terms[i].scale : VARYING;
    }
    return sum;
}

static void note_narrow_sum(void *context, const struct expr *expr)
{
    struct search *s = context;
    s->is_narrow |= (expr->kind == EXPR_BINARY || expr->kind == EXPR_CONVERT) &&
                    expr->type->bytes < 8 && names_counter(s, expr);
}

static const struct variable *base_of(const struct path *path)
{
    const struct variable *pointer =
        path->pointer && path->pointer->kind == EXPR_VARIABLE ? path->pointer->variable : NULL;
    return path->root ? path->root : pointer && pointer->storage == STORAGE_LOCAL ? pointer : NULL;
}

/* ---- Walks ---- */

static struct walk describe(struct search *s, const struct mention *mention)
{
    struct walk walk = {.base = base_of(mention->path), .step = VARYING};
    struct expr *object = (struct expr *)(uintptr_t)mention->object;
    if (!object || !type_is_scalar(object->type) || expr_is_bit_field(object))
        return walk;
    struct job *job = s->flow->job;
    struct path path = *mention->path;
    s->parts = MOST_PARTS;
    path.pointer = path.pointer ? expand(s, path.pointer) : NULL;
    for (size_t i = 0; i < path.term_count; i++)
        path.terms[i].index = expand(s, path.terms[i].index);
    if (s->parts < 0)
        return walk;
    walk.object = path_object(job, &path, object->type);
    path_of_object(walk.object, &path);
    walk.step = step_of_path(s, &path);
    s->is_narrow = false;
    expr_visit(walk.object, note_narrow_sum, s);
    walk.is_wide = !s->is_narrow;
    struct access access;
    access_of(s->flow, object, mention->kind == MENTION_WRITE, &access);
    walk.has_tile = access.kind == ACCESS_GATHERED && walk.step == object->type->bytes &&
                    !flow_usage(s->flow, path.root);
    return walk;
}

static void note_access(void *context, const struct mention *mention)
{
    struct search *s = context;
    struct usage *usage = flow_usage(s->flow, mention->path->root);
    if (usage && mention->kind == MENTION_WRITE)
        usage->sure_stamp = s->is_sure ? usage->written_stamp : SIZE_MAX;
    if (mention->kind == MENTION_ESCAPE || (usage && !usage->escapes))
        return;
    const struct walk found = describe(s, mention);
    struct walk *walk = s->rows->walks, *end = walk + s->rows->count;
    while (walk < end && !(found.object ? exprs_are_alike(walk->object, found.object)
                                        : !walk->object && walk->base == found.base))
        walk++;
    if (walk == s->rows->walks + MOST_WALKS) {
        s->is_unfit = true;
        return;
    }
    if (walk == end)
        s->rows->walks[s->rows->count++] = found;
    const bool writes = mention->kind == MENTION_WRITE;
    walk->has_tile &= found.has_tile;
    walk->reads |= !writes;
    walk->writes |= writes;
    walk->is_sure |= s->is_sure;
    walk->is_nested |= s->is_nested;
    walk->surely_writes |= s->is_sure && writes;
    LIST_ADD(s->flow->job, &walk->mentions, mention->object);
}

static void list_walks(struct search *s, struct stmt *first, bool is_sure)
{
    for (struct stmt *stmt = first; stmt; stmt = stmt->next) {
        const bool was_nested = s->is_nested;
        s->is_sure = is_sure;
        s->is_nested |= stmt->kind == STMT_LOOP;
        mentions_visit(stmt->a, note_access, s);
        list_walks(s, stmt->body, is_sure && stmt->kind == STMT_BLOCK);
        list_walks(s, stmt->other, false);
        s->is_nested = was_nested;
        is_sure &= !stmt_jumps_together(stmt) && !stmt_jumps_apart(stmt);
    }
}

static bool is_argument(const struct variable *base)
{
    return base->storage == STORAGE_LOCAL && base->type->kind == TYPE_POINTER;
}

bool walks_may_meet(const struct walk *a, const struct walk *b)
{
    const bool are_apart =
        a->base && b->base && a->base != b->base && !(is_argument(a->base) && is_argument(b->base));
    return a != b && (a->has_tile || b->has_tile) && (a->writes || b->writes) && !are_apart;
}

static bool may_keep_tile(const struct search *s, const struct walk *walk)
{
    /* A call, or an inner loop as it finds its own rows, would read memory and not the tile. */
    if (!walk->is_sure || (walk->writes && (!walk->surely_writes || s->calls || walk->is_nested)))
        return false;
    for (const struct walk *other = s->rows->walks; other < s->rows->walks + s->rows->count;
         other++)
        if (walks_may_meet(walk, other) &&
            (!other->object || (other->step != 0 && other->step != other->object->type->bytes)))
            return false;
    return true;
}

static bool may_wrap(const struct search *s, const struct walk *walk)
{
    const struct rows *rows = s->rows;
    const bool test_bounds_counter = s->loop->a->a->kind == EXPR_VARIABLE;
    bool counts = walk->has_tile;
    for (size_t i = 0; i < rows->count; i++)
        counts |= walks_may_meet(walk, &rows->walks[i]);
    return counts && walk->step != 0 && !(walk->is_wide && test_bounds_counter) &&
           (!walk->base || is_argument(walk->base));
}

/* ---- The loop ---- */

static struct variable *counter_of(const struct expr *test)
{
    if (!test || test->kind != EXPR_BINARY || (test->op != '<' && test->op != OP_AT_MOST) ||
        test->a->type->kind != TYPE_INTEGER)
        return NULL;
    const struct expr *side = test->a;
    side = side->kind == EXPR_CONVERT && side->type->bytes >= side->a->type->bytes ? side->a : side;
    return expr_is_register(side) && is_index(side->type) ? side->variable : NULL;
}

static bool ends_in_step(const struct stmt *loop, const struct variable *counter)
{
    const struct stmt *last = loop->other ? loop->other : loop->body;
    while (last && (last->next || (last->kind == STMT_BLOCK && !last->label)))
        last = last->next ? last->next : last->body;
    const struct expr *step = last && last->kind == STMT_EXPR ? last->a : NULL;
    return step && step->kind == EXPR_ASSIGN && step->a->variable == counter &&
           step->b->kind == EXPR_BINARY && step->b->op == '+' &&
           exprs_are_alike(step->b->a, step->a) && expr_is_constant(step->b->b) &&
           step->b->b->integer == 1;
}

struct rows *rows_find(const struct flow *flow, const struct stmt *loop)
{
    struct search s = {flow, loop, counter_of(loop->a), .parts = MOST_PARTS};
    if (!s.counter || loop->facts->parts || stmt_jumps_apart(loop) || stmt_jumps_together(loop) ||
        !ends_in_step(loop, s.counter) || s.counter->usage->stride != 0 ||
        (expr_is_constant(loop->a->b) && loop->a->b->integer < FEWEST_ROUNDS))
        return NULL;
    struct stmt alone = *loop;
    alone.next = NULL;
    mentions_visit_all(&alone, note_write, &s);
    stmt_visit(&alone, note_action, &s);
    stmt_walk(&alone, note_stop, &s);
    if (s.is_unfit || s.counter_writes != 1 || names_counter(&s, expand(&s, loop->a->b)) ||
        s.parts < 0)
        return NULL;
    s.rows = job_allocate(flow->job, sizeof *s.rows);
    s.rows->counter = s.counter;
    list_walks(&s, loop->body, true);
    list_walks(&s, loop->other, true);
    int tiles = 0;
    for (struct walk *walk = s.rows->walks; walk < s.rows->walks + s.rows->count; walk++) {
        walk->has_tile = walk->has_tile && tiles < MOST_TILES && may_keep_tile(&s, walk);
        tiles += walk->has_tile;
    }
    for (size_t i = 0; i < s.rows->count; i++)
        s.rows->walks[i].may_wrap = may_wrap(&s, &s.rows->walks[i]);
    return tiles > 0 && !s.is_unfit ? s.rows : NULL;
}

const struct walk *rows_tile_of(const struct rows *rows, const struct expr *object)
{
    for (size_t i = 0; rows && i < rows->count; i++)
        for (size_t k = 0; rows->walks[i].has_tile && k < rows->walks[i].mentions.count; k++)
            if (rows->walks[i].mentions.items[k] == object)
                return &rows->walks[i];
    return NULL;
}
