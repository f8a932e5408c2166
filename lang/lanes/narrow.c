#include "lang/lanes/indices.h"

#include "lang/lanes/access.h"
#include "lang/tree/library.h"

#define LARGEST_OBJECT INT32_MAX

/* The low 32 bits of a 64-bit integer, as that type. */
static struct expr *low_bits(struct lowering *l, struct expr *expr, const struct type *type)
{
    const int op = expr->kind == EXPR_BINARY ? expr->op : 0;
    if (op == '+' || op == '-' || op == '*' || op == '&' || op == '|' || op == '^')
        return make_op(l, low_bits(l, expr->a, type), op, low_bits(l, expr->b, type));
    if (op == OP_SHIFT_LEFT && expr_is_constant(expr->b) && expr->b->integer < 32)
        return make_op(l, low_bits(l, expr->a, type), op, expr->b);
    if (expr->kind == EXPR_CONVERT && type_is_integer(expr->a->type))
        return expr->a->type->bytes == 8 ? low_bits(l, expr->a, type)
                                         : expr_convert(l->job, expr->a, type);
    return expr_convert(l->job, expr, type);
}

static bool is_small(const struct variable *root)
{
    return root && root->type->kind != TYPE_FUNCTION && type_bytes(root->type) <= LARGEST_OBJECT;
}

/* All terms become one int, which counts elements. */
static struct expr *narrow_access(struct lowering *l, struct expr *object, struct path path)
{
    const int64_t bytes = object->type->bytes;
    struct expr *sum = make_int(l, 0);
    for (size_t i = 0; i < path.term_count; i++) {
        if (path.terms[i].scale % bytes != 0)
            return expr_map(l->job, object, narrow_indices, l);
        struct expr *index = low_bits(l, narrow_indices(l, path.terms[i].index), &type_int);
        sum = make_op(l, sum, '+',
                      make_op(l, index, '*', make_int(l, (int)(path.terms[i].scale / bytes))));
    }
    path.term_count = 1;
    path.terms[0].index = as_long(l, sum);
    path.terms[0].scale = bytes;
    struct expr *made = path_object(l->job, &path, object->type);
    made->place = object->place;
    return made;
}

/* The calls that only pass a value on, as it is or as another type. */
static struct expr *see_through(struct lowering *l, struct expr *call)
{
    const struct variable *callee = expr_callee(call);
    const char *name = callee && callee->import ? callee->import->name : "";
    if (strcmp(name, "__builtin_expect") == 0)
        return call->arguments[0];
    if (starts_with(name, "kiln_") && strstr(name, "_bits_"))
        return expr_builtin(l->job, BUILTIN_BITS, call->type, NULL, call->arguments, 1);
    return call;
}

struct expr *narrow_indices(void *context, struct expr *expr)
{
    struct lowering *l = context;
    struct path path = {0};
    if (expr->kind == EXPR_ADDRESS)
        return expr;
    if (expr_is_object(expr) && type_is_scalar(expr->type) && !expr_is_bit_field(expr))
        path_of_object(expr, &path);
    if (path.term_count > 0 && is_small(path.root))
        return narrow_access(l, expr, path);
    expr = expr_map(l->job, expr, narrow_indices, l);
    if (expr->kind == EXPR_CONVERT && expr->type->kind == TYPE_INTEGER && expr->type->bytes == 4 &&
        expr->a->type->kind == TYPE_INTEGER && expr->a->type->bytes == 8)
        return low_bits(l, expr->a, type_promoted(expr->type));
    return expr->kind == EXPR_CALL ? see_through(l, expr) : expr;
}

struct dividing {
    struct lowering *l;
    const struct flow *flow;
};

static struct expr *narrow_division(void *context, struct expr *expr)
{
    const struct dividing *d = context;
    struct lowering *l = d->l;
    const bool divides = expr->kind == EXPR_BINARY && (expr->op == '/' || expr->op == '%') &&
                         expr_is_constant(expr->b) && expr->type->name == type_long.name &&
                         expr->b->integer - 1 < INT16_MAX;
    if (!divides || !is_counter(d->flow, expr->a) || flow_stride(d->flow, expr->a) != 1)
        return expr_map(l->job, expr, narrow_division, context);
    struct expr *lane = expr_builtin(l->job, BUILTIN_LANE, &type_long, NULL, NULL, 0),
                *first = make_op(l, expr->a, '-', lane);
    struct expr *rest =
        low_bits(l, make_op(l, make_op(l, first, '%', expr->b), '+', lane), &type_uint);
    rest = as_long(
        l,
        expr_convert(l->job, make_op(l, rest, expr->op, expr_convert(l->job, expr->b, &type_uint)),
                     &type_int));
    return expr->op == '%' ? rest : make_op(l, make_op(l, first, '/', expr->b), '+', rest);
}

void narrow_divisions(struct lowering *l, const struct flow *flow)
{
    stmt_rewrite(flow->root, narrow_division, &(struct dividing){l, flow});
}
