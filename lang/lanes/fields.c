/* out[3 * i] = x;  out[3 * i + 1] = y;  out[3 * i + 2] = z;      fill whole vectors together. */
#include "lang/lanes/access.h"

/* Moves the constant that is added to each index into the offset. An int's sum may wrap, so it has
 * to be the path's one term, which the gang tests before it stores. */
static void take_out_constants(const struct flow *flow, struct path *path)
{
    for (size_t i = 0; i < path->term_count; i++) {
        struct expr *index = path->terms[i].index;
        if (index_is_int(index) &&
            (path->root || (path->term_count == 1 && flow_stride(flow, index->a) > 0)))
            index = index->a;
        for (; index->kind == EXPR_BINARY && index->op == '+' && expr_is_constant(index->b);
             index = index->a)
            path->offset = (int64_t)((uint64_t)path->offset +
                                     index->b->integer * (uint64_t)path->terms[i].scale);
        path->terms[i].index = index;
    }
}

static bool differ_by_offset(const struct path *a, const struct path *b)
{
    bool is_same = a->root == b->root && exprs_are_alike(a->pointer, b->pointer) &&
                   a->term_count == b->term_count;
    for (size_t i = 0; i < a->term_count && is_same; i++)
        is_same = a->terms[i].scale == b->terms[i].scale &&
                  exprs_are_alike(a->terms[i].index, b->terms[i].index);
    return is_same;
}

static void note_memory(void *context, const struct expr *expr)
{
    *(bool *)context |= expr->has_effects || (expr_is_object(expr) && !expr_is_register(expr));
}

static bool is_field_store(const struct flow *flow, const struct stmt *stmt, struct access *access)
{
    if (!stmt || stmt->kind != STMT_EXPR || stmt->a->kind != EXPR_ASSIGN ||
        expr_is_register(stmt->a->a))
        return false;
    bool reads_memory = false; /* which an earlier one of the stores might change */
    expr_visit(stmt->a->b, note_memory, &reads_memory);
    access_of(flow, stmt->a->a, true, access);
    expr_visit(access->path.pointer, note_memory, &reads_memory);
    for (size_t i = 0; i < access->path.term_count; i++)
        expr_visit(access->path.terms[i].index, note_memory, &reads_memory);
    take_out_constants(flow, &access->path);
    return !reads_memory && access->kind == ACCESS_STEPPED && access->step > 1;
}

const struct stmt *find_field_stores(const struct flow *flow, const struct stmt *first,
                                     struct expr *stores[LONGEST_STEP])
{
    struct access lead, other;
    if (!is_field_store(flow, first, &lead))
        return NULL;
    const int64_t bytes = first->a->type->bytes;
    struct expr *found[LONGEST_STEP];
    int64_t offsets[LONGEST_STEP], least = lead.path.offset;
    const struct stmt *last = NULL;
    for (int64_t k = 0; k < lead.step; k++) {
        last = last ? last->next : first;
        if (!is_field_store(flow, last, &other) || last->a->type->bytes != bytes ||
            !differ_by_offset(&lead.path, &other.path))
            return NULL;
        found[k] = last->a;
        offsets[k] = other.path.offset;
        least = MIN(least, offsets[k]);
        stores[k] = NULL;
    }
    for (int64_t k = 0; k < lead.step; k++) {
        const uint64_t distance = (uint64_t)offsets[k] - (uint64_t)least,
                       place = distance / (uint64_t)bytes;
        if (distance % (uint64_t)bytes != 0 || place >= (uint64_t)lead.step || stores[place])
            return NULL;
        stores[place] = found[k];
    }
    return last;
}
