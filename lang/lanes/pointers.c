#include "lang/lanes/access.h"
#include "lang/lanes/indices.h"

struct splitting {
    struct lowering *l;
    const struct flow *flow;
};

struct setters {
    const struct variable *pointer;
    int count; /* of the assignments that do more than move it */
};

static struct variable *pointer_set_by(const struct stmt *stmt)
{
    const struct expr *expr = stmt->kind == STMT_EXPR ? stmt->a : NULL;
    return expr && expr->kind == EXPR_ASSIGN && expr_is_register(expr->a) &&
                   expr->type->kind == TYPE_POINTER
               ? expr->a->variable
               : NULL;
}

static bool starts_at(const struct path *path, const struct variable *pointer)
{
    return path->pointer && path->pointer->kind == EXPR_VARIABLE &&
           path->pointer->variable == pointer;
}

static struct expr *address_of(struct job *job, const struct path *path, const struct type *type)
{
    return expr_convert(job, path_object(job, path, &type_char)->a, type);
}

static void count_setter(void *context, struct stmt *stmt)
{
    struct setters *setters = context;
    struct path path;
    if (pointer_set_by(stmt) != setters->pointer)
        return;
    path_of_pointer(stmt->a->b, &path);
    setters->count += !starts_at(&path, setters->pointer);
}

/* Whether all its other assignments only move it. */
static bool is_set_once(const struct flow *flow, const struct usage *usage,
                        const struct variable *pointer)
{
    struct setters setters = {pointer, 0};
    if (usage->writes > 1)
        stmt_walk(flow->root, count_setter, &setters);
    return setters.count <= 1;
}

static void split(void *context, struct stmt *stmt)
{
    const struct splitting *s = context;
    struct lowering *l = s->l;
    struct variable *pointer = pointer_set_by(stmt);
    const struct usage *usage = flow_usage(s->flow, pointer);
    if (!usage || usage->stride != VARYING || usage->escapes || pointer->stand_in ||
        pointer->storage != STORAGE_TEMPORARY || stmt->a->b->has_effects ||
        flow_is_live(s->flow, stmt->facts->before, usage))
        return;
    struct path value, kept = {0};
    path_of_pointer(expr_substitute(l->job, stmt->a->b), &value);
    size_t others = 0;
    for (size_t i = 0; i < value.term_count; i++) {
        if (index_is_int(value.terms[i].index))
            kept.terms[kept.term_count++] = value.terms[i];
        else
            value.terms[others++] = value.terms[i];
    }
    value.term_count = others;
    if (kept.term_count == 0 || value.root || !is_set_once(s->flow, usage, pointer))
        return;
    struct stmt_list list = {0}, *outer = open_list(l, &list);
    l->place = stmt->place;
    for (size_t i = 0; i < kept.term_count; i++)
        kept.terms[i].index = as_long(l, add_copy(l, kept.terms[i].index->a));
    kept.pointer = add_copy(l, address_of(l->job, &value, pointer->type));
    pointer->stand_in = address_of(l->job, &kept, pointer->type);
    replace_with_list(l, stmt, outer);
}

/* p = p + n moves the base. */
static void move_base(void *context, struct stmt *stmt)
{
    struct job *job = context;
    const struct variable *pointer = pointer_set_by(stmt);
    struct path split, value;
    if (!pointer || !pointer->stand_in)
        return;
    path_of_pointer(pointer->stand_in, &split);
    path_of_pointer(stmt->a->b, &value);
    value.pointer = split.pointer;
    stmt->a = expr_assign(job, split.pointer, address_of(job, &value, split.pointer->type));
}

void split_pointers(struct lowering *l, const struct flow *flow)
{
    if (flow->is_blind)
        return;
    stmt_walk(flow->root, split, &(struct splitting){l, flow});
    stmt_walk(flow->root, move_base, l->job);
    stmt_rewrite(flow->root, expr_substitute, l->job);
    for (size_t i = 0; i < flow->variables.count; i++)
        flow->variables.items[i]->stand_in = NULL;
}
