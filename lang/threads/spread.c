#include "lang/threads/spread.h"

/* Lanes that are off may reach this far past the last copy. */
#define PADDING_BYTES 128

int spread_alignment(const struct variable *variable)
{
    return MAX(variable->alignment, type_alignment(variable->type));
}

static int64_t copy_bytes(const struct variable *variable)
{
    return roundup(MAX(1, type_bytes(variable->type)), spread_alignment(variable));
}

int64_t spread_bytes(const struct variable *variable, int64_t count)
{
    return copy_bytes(variable) * count + PADDING_BYTES;
}

struct expr *spread_on_stack(struct lowering *l, const struct variable *variable, int64_t count)
{
    struct expr *array =
        make_block_variable(l, type_array(l->job, &type_char, spread_bytes(variable, count)));
    array->variable->alignment = MAX(spread_alignment(variable), l->form.has_lanes ? 64 : 8);
    array->variable->is_padded = true;
    array->variable->name = variable->name;
    array->variable->shadows = true;
    return make_pointer_to(l, array);
}

static struct expr *object_at(const struct spreading *spreading, const struct variable *variable,
                              struct path path, int64_t step, const struct type *type)
{
    path.root = NULL;
    path.pointer = variable->usage->places;
    memmove(path.terms + 1, path.terms, path.term_count++ * sizeof *path.terms);
    path.terms[0].index = spreading->index;
    path.terms[0].scale = step;
    return path_object(spreading->l->job, &path, type);
}

struct expr *spread_object(const struct spreading *spreading, const struct variable *variable)
{
    return object_at(spreading, variable, (struct path){0}, copy_bytes(variable), variable->type);
}

struct expr *spread_rewrite(void *context, struct expr *expr)
{
    const struct spreading *spreading = context;
    struct path path = {0};
    if (expr_is_object(expr))
        path_of_object(expr, &path);
    const struct usage *usage = flow_usage(spreading->flow, path.root);
    if (!path.root || !usage || !usage->crosses)
        return expr_map(spreading->l->job, expr, spread_rewrite, context);
    if (expr->kind == EXPR_VARIABLE)
        return spread_object(spreading, path.root);
    if (usage->escapes || usage->grain <= 0)
        return expr_map(spreading->l->job, expr, spread_rewrite, context);
    path.offset *= spreading->count;
    for (size_t i = 0; i < path.term_count; i++) {
        path.terms[i].index = spread_rewrite(context, path.terms[i].index);
        path.terms[i].scale *= spreading->count;
    }
    return object_at(spreading, path.root, path, usage->grain, expr->type);
}
