#include "lang/lanes/access.h"
#include "lang/lanes/indices.h"

#define MOST_ACCUMULATORS 4
#define LONGEST_LOOP 200 /* in statements */

#define STEADY SIZE_MAX /* the stamp of an index that each round works out alike */

struct accumulator {
    struct lowering *l;
    const struct flow *flow;
    struct stmt loop; /* alone */
    struct expr *object, *kept;
    const struct variable *base;
    bool is_unfit;
    bool may_be_read, may_be_written; /* through another argument */
    bool is_named;
};

/* The variable or the kernel's argument that it is in, or null. */
static const struct variable *base_of(const struct path *path)
{
    const struct variable *pointer =
        path->pointer && path->pointer->kind == EXPR_VARIABLE ? path->pointer->variable : NULL;
    return path->root ? path->root : pointer && pointer->storage == STORAGE_LOCAL ? pointer : NULL;
}

static void note_change(void *context, const struct mention *mention)
{
    const struct variable **variable = context;
    if (mention->kind != MENTION_READ && mention->path->root == *variable)
        *variable = NULL;
}

static void check_address(void *context, const struct mention *mention)
{
    struct accumulator *a = context;
    const struct variable *variable = mention->path->root;
    if (mention->object == a->object)
        return;
    const struct usage *usage = flow_usage(a->flow, variable);
    if (!usage || usage->stamp != STEADY)
        mentions_visit_all(&a->loop, note_change, &variable);
    a->is_unfit |= !usage || usage->escapes || !variable;
}

static void check_access(void *context, const struct mention *mention)
{
    struct accumulator *a = context;
    const struct variable *base = base_of(mention->path);
    if (exprs_are_alike(mention->object, a->object))
        return;
    a->is_unfit |=
        !base || (base == a->base &&
                  mention->path->root == (base->type->kind == TYPE_POINTER ? NULL : base));
    if (!mention->path->root && a->base->type->kind == TYPE_POINTER)
        *(mention->kind == MENTION_WRITE ? &a->may_be_written : &a->may_be_read) = true;
}

static void check_action(void *context, const struct expr *expr)
{
    struct accumulator *a = context;
    a->is_unfit |= (expr->kind == EXPR_CALL && !vector_function_of(expr)) ||
                   (expr->kind == EXPR_BUILTIN && expr->has_effects) ||
                   expr->type->qualifiers & QUALIFIER_VOLATILE;
}

static bool is_fit(struct accumulator *a)
{
    struct path path;
    path_of_object(a->object, &path);
    a->base = base_of(&path);
    if (!a->base || variable_is_own(path.root) ||
        (path.root && path.root->type->kind == TYPE_POINTER) || !type_is_scalar(a->object->type) ||
        expr_is_bit_field(a->object) || flow_stride_of_path(a->flow, &path) == 0)
        return false;
    mentions_visit(a->object, check_address, a);
    mentions_visit_all(&a->loop, check_access, a);
    stmt_visit(&a->loop, check_action, a);
    return !a->is_unfit;
}

static struct expr *put_variable(void *context, struct expr *expr)
{
    struct accumulator *a = context;
    const bool is_it = exprs_are_alike(expr, a->object);
    a->is_named |= is_it;
    return is_it ? a->kept : expr_map(a->l->job, expr, put_variable, a);
}

static struct expr *is_aliased(struct lowering *l)
{
    return expr_builtin(l->job, BUILTIN_ALIASED, &type_int, make_context(l), NULL, 0);
}

static void redirect_list(struct accumulator *a, struct stmt *first)
{
    struct lowering *l = a->l;
    for (struct stmt *stmt = first; stmt; stmt = stmt->next) {
        const bool stores = stmt->kind == STMT_EXPR && stmt->a->kind == EXPR_ASSIGN &&
                            exprs_are_alike(stmt->a->a, a->object);
        redirect_list(a, stmt->body);
        redirect_list(a, stmt->other);
        a->is_named = false;
        stmt->a = stmt->a ? put_variable(a, stmt->a) : NULL;
        if (!a->is_named || !(a->may_be_read || a->may_be_written))
            continue;
        struct stmt_list list = {0}, *outer = open_list(l, &list);
        struct stmt *next = stmt->next;
        l->place = stmt->place;
        if (a->may_be_written)
            add_assignment_if(l, is_aliased(l), a->kept, a->object);
        add_moved(l, memcpy(job_allocate(l->job, sizeof *stmt), stmt, sizeof *stmt));
        if (stores)
            add_assignment_if(l, is_aliased(l), a->object, a->kept);
        *stmt = (struct stmt){.kind = STMT_BLOCK, .next = next, .body = list.first};
        l->out = outer;
    }
}

static bool sets_steady_index(const struct accumulator *blank, const struct expr *assignment)
{
    struct accumulator a = *blank;
    const struct usage *usage = flow_usage(a.flow, assignment->a->variable);
    if (!usage || usage->writes != 1 || usage->escapes || assignment->type->kind != TYPE_INTEGER ||
        assignment->b->has_effects || flow_is_live(a.flow, a.loop.facts->before, usage))
        return false;
    mentions_visit(assignment->b, check_address, &a);
    expr_visit(assignment->b, check_action, &a);
    return !a.is_unfit;
}

/* Moves those indices to the open list. */
static void add_steady_indices(struct lowering *l, struct stmt *first)
{
    for (struct stmt *stmt = first; stmt; stmt = stmt->next) {
        const struct expr *target =
            stmt->kind == STMT_EXPR && stmt->a->kind == EXPR_ASSIGN ? stmt->a->a : NULL;
        if (stmt->kind == STMT_BLOCK && !stmt->label)
            add_steady_indices(l, stmt->body);
        const struct variable *variable = stmt->kind == STMT_DECLARE           ? stmt->variable
                                          : target && expr_is_register(target) ? target->variable
                                                                               : NULL;
        if (!variable || !variable->usage || variable->usage->stamp != STEADY)
            continue;
        struct stmt *next = stmt->next;
        add_moved(l, memcpy(job_allocate(l->job, sizeof *stmt), stmt, sizeof *stmt));
        *stmt = (struct stmt){.kind = STMT_BLOCK, .next = next};
    }
}

/* Among the stores that every round makes. */
static void find_in(const struct accumulator *blank, struct stmt *first, struct accumulator *found,
                    size_t *count)
{
    for (struct stmt *stmt = first; stmt && *count < MOST_ACCUMULATORS; stmt = stmt->next) {
        if (stmt->kind == STMT_BLOCK && !stmt->label)
            find_in(blank, stmt->body, found, count);
        if (stmt->kind != STMT_EXPR || stmt->a->kind != EXPR_ASSIGN)
            continue;
        if (expr_is_register(stmt->a->a) && sets_steady_index(blank, stmt->a))
            stmt->a->a->variable->usage->stamp = STEADY;
        struct accumulator *a = &found[*count];
        *a = *blank;
        a->object = stmt->a->a;
        for (size_t i = 0; i < *count; i++)
            a->is_unfit |= exprs_are_alike(found[i].object, a->object);
        *count += is_fit(a);
    }
}

static void note_memory(void *context, const struct mention *mention)
{
    *(bool *)context |= !variable_is_own(mention->path->root);
}

static void keep_in_loop(struct lowering *l, const struct flow *flow, struct stmt *stmt)
{
    struct accumulator blank = {.l = l, .flow = flow, .loop = *stmt}, found[MOST_ACCUMULATORS];
    size_t count = 0;
    bool reads = false;
    blank.loop.next = NULL;
    mentions_visit(stmt->a, note_memory, &reads);
    if (reads || stmt->facts->last - stmt->facts->first > LONGEST_LOOP || stmt_jumps_apart(stmt) ||
        stmt_jumps_together(stmt))
        return;
    find_in(&blank, stmt->body, found, &count);
    if (count == 0)
        return;
    struct stmt_list list = {0}, *outer = open_list(l, &list);
    struct stmt *next = stmt->next;
    add_steady_indices(l, stmt->body);
    for (size_t i = 0; i < count; i++) {
        l->place = stmt->place;
        found[i].kept = add_copy(l, found[i].object);
        redirect_list(&found[i], stmt->body);
        redirect_list(&found[i], stmt->other);
    }
    add_moved(l, memcpy(job_allocate(l->job, sizeof *stmt), stmt, sizeof *stmt));
    l->place = stmt->place;
    for (size_t i = 0; i < count; i++)
        add_assignment_if(
            l, found[i].may_be_written ? expr_unary(l->job, '!', is_aliased(l)) : make_int(l, 1),
            found[i].object, found[i].kept);
    *stmt = (struct stmt){.kind = STMT_IF,
                          .place = l->place,
                          .next = next,
                          .a = stmt->a ? stmt->a : make_int(l, 1),
                          .body = close_list(l, outer)};
}

static void keep_in_list(struct lowering *l, const struct flow *flow, struct stmt *first)
{
    for (struct stmt *stmt = first; stmt; stmt = stmt->next) {
        if (stmt->kind == STMT_LOOP && !(stmt->body->facts->holds & HOLDS_LOOP)) {
            keep_in_loop(l, flow, stmt);
        } else {
            keep_in_list(l, flow, stmt->body);
            keep_in_list(l, flow, stmt->other);
        }
    }
}

void keep_accumulators(struct lowering *l, const struct flow *flow)
{
    if (!flow->is_blind)
        keep_in_list(l, flow, flow->root);
}
