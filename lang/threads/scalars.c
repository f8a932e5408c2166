#include "lang/threads/simplify.h"

#define MOST_PARTS 64

struct part {
    int64_t offset;
    const struct type *type;
    struct expr *variable;
};

struct parts {
    bool is_whole; /* the variable must stay in one piece */
    size_t count;
    struct part items[MOST_PARTS];
};

/* ---- Copies ---- */

static void add_part(struct parts *parts, int64_t offset, const struct type *type)
{
    parts->is_whole |= parts->count == MOST_PARTS || offset % type->bytes != 0 || type->bytes > 8;
    if (!parts->is_whole)
        parts->items[parts->count++] = (struct part){offset, type, NULL};
}

/* Bytes of no one type, in words of at most `widest`. */
static void list_words(struct parts *parts, int64_t offset, int64_t end, int64_t widest)
{
    static const struct type *const words[] = {&type_uchar, &type_ushort, &type_uint, &type_ulong};
    while (offset < end && !parts->is_whole) {
        int order = 3;
        while ((1 << order) > MIN(widest, end - offset) || offset % (1 << order) != 0)
            order--;
        add_part(parts, offset, words[order]);
        offset += 1 << order;
    }
}

static void list_parts(struct parts *parts, const struct type *type, int64_t offset)
{
    const struct record *record = type->record;
    const int64_t end = offset + type_bytes(type);
    parts->is_whole |=
        type->qualifiers & QUALIFIER_VOLATILE || (record && (record->is_packed || record->packing));
    if (type_is_scalar(type)) {
        add_part(parts, offset, type->kind == TYPE_BOOL ? &type_uchar : type);
    } else if (!record) {
        for (int64_t i = 0; i < type->length && !parts->is_whole && end > offset; i++)
            list_parts(parts, type->base, offset + i * type_bytes(type->base));
    } else {
        int64_t reached = offset;
        for (size_t i = 0; i < record->members.count && !record->is_union && !parts->is_whole;
             i++) {
            const struct member *member = &record->members.items[i];
            parts->is_whole |= member->is_bit_field || member->is_packed;
            list_words(parts, reached, offset + member->offset, record->alignment);
            list_parts(parts, member->type, offset + member->offset);
            reached = offset + member->offset + type_bytes(member->type);
        }
        list_words(parts, reached, end, record->alignment);
    }
}

/* No store can then lead it elsewhere. */
static void pin(struct lowering *l, struct path *path)
{
    if (path->pointer)
        path->pointer = add_snapshot(l, path->pointer);
    for (size_t i = 0; i < path->term_count; i++)
        path->terms[i].index = add_snapshot(l, path->terms[i].index);
}

static struct expr *part_of(struct lowering *l, struct path path, const struct part *part)
{
    path.offset += part->offset;
    return path_object(l->job, &path, type_unqualified(l->job, part->type));
}

static const struct type *pointee_of(const struct expr *pointer)
{
    while (pointer->kind == EXPR_CONVERT && pointer->a->type->kind == TYPE_POINTER)
        pointer = pointer->a;
    return pointer->kind == EXPR_ADDRESS ? pointer->a->type : pointer->type->base;
}

/* The type that a call of memcpy or memset moves or clears whole; or null. */
static const struct type *type_moved(const struct expr *call)
{
    const struct expr *from = call->arguments[1], *bytes = call->arguments[2];
    const struct type *type = pointee_of(call->arguments[0]);
    if (!expr_is_constant(bytes) || type->kind == TYPE_VOID || type->kind == TYPE_FUNCTION ||
        !type_is_complete(type) || type_is_variable(type) ||
        type_bytes(type) != (int64_t)bytes->integer)
        return NULL;
    if (from->type->kind != TYPE_POINTER)
        return expr_is_integer(from, 0) ? type : NULL;
    const bool may_overlap =
        strcmp(expr_callee(call)->name->text, "memmove") == 0 && !type_is_scalar(type);
    return !may_overlap && type_alignment(pointee_of(from)) >= type_alignment(type) ? type : NULL;
}

static void expand_copy(void *context, struct stmt *stmt)
{
    struct lowering *l = context;
    struct expr *expr = stmt->kind == STMT_EXPR ? stmt->a : NULL;
    const bool assigns =
        expr && expr->kind == EXPR_ASSIGN && expr->type->record && expr_is_object(expr->b);
    const struct type *type = assigns                          ? expr->type
                              : expr && call_moves_bytes(expr) ? type_moved(expr)
                                                               : NULL;
    if (!type ||
        (assigns && (expr->a->type->qualifiers | expr->b->type->qualifiers) & QUALIFIER_VOLATILE))
        return;
    struct parts parts = {0};
    list_parts(&parts, type, 0);
    if (parts.is_whole)
        return;
    struct path to, from = {0};
    (assigns ? path_of_object : path_of_pointer)(assigns ? expr->a : expr->arguments[0], &to);
    if (assigns || expr->arguments[1]->type->kind == TYPE_POINTER)
        (assigns ? path_of_object : path_of_pointer)(assigns ? expr->b : expr->arguments[1], &from);
    struct stmt_list list = {0}, *outer = open_list(l, &list);
    l->place = stmt->place;
    pin(l, &to);
    pin(l, &from);
    for (const struct part *part = parts.items; part < parts.items + parts.count; part++)
        add_assignment(l, part_of(l, to, part),
                       from.root || from.pointer
                           ? part_of(l, from, part)
                           : expr_convert(l->job, make_int(l, 0), part->type));
    *stmt = (struct stmt){.kind = STMT_BLOCK, .next = stmt->next, .body = list.first};
    l->out = outer;
}

/* ---- Variables ---- */

static struct part *find_part(struct parts *parts, int64_t offset, int64_t bytes)
{
    for (struct part *part = parts->items; part < parts->items + parts->count; part++)
        if (part->offset < offset + bytes && offset < part->offset + part->type->bytes)
            return part;
    return NULL;
}

static void note_part(void *context, const struct mention *mention)
{
    struct lowering *l = context;
    struct variable *root = mention->path->root;
    const struct expr *object = mention->object;
    const int64_t offset = mention->path->offset;
    if (!variable_is_own(root) || root->storage == STORAGE_LOCAL)
        return;
    if (type_is_scalar(root->type) && object && object->kind == EXPR_VARIABLE && !root->parts)
        return;
    if (!root->parts) {
        root->parts = job_allocate(l->job, sizeof *root->parts);
        if (type_is_scalar(root->type))
            add_part(root->parts, 0, root->type);
        root->parts->is_whole |= root->type->kind == TYPE_BOOL;
    }
    struct parts *parts = root->parts;
    parts->is_whole |= !object || !type_is_scalar(object->type) || expr_is_bit_field(object) ||
                       object->has_effects || mention->path->term_count > 0 || offset < 0 ||
                       offset >= type_bytes(root->type);
    if (parts->is_whole)
        return;
    const struct type *type = object->type->kind == TYPE_BOOL ? &type_uchar : object->type;
    struct part *part = find_part(parts, offset, type->bytes);
    if (!part)
        add_part(parts, offset, type);
    else
        parts->is_whole |= part->offset != offset || part->type->bytes != type->bytes;
}

static struct expr *reinterpret(struct lowering *l, struct expr *value, const struct type *type)
{
    if ((value->type->kind == TYPE_REAL) == (type->kind == TYPE_REAL))
        return expr_convert(l->job, value, type);
    return expr_builtin(l->job, BUILTIN_BITS, type_unqualified(l->job, type), NULL, &value, 1);
}

/* The variable that stands for an object, or null. */
static struct expr *variable_for(struct lowering *l, struct expr *object)
{
    struct path path;
    path_of_object(object, &path);
    if (!path.root || !path.root->parts || path.root->parts->is_whole)
        return NULL;
    struct part *part = find_part(path.root->parts, path.offset, 1);
    if (!part->variable) {
        part->variable = make_variable(l, part->type);
        part->variable->variable->name = path.root->name;
        part->variable->variable->shadows = true;
    }
    return part->variable;
}

static struct expr *use_parts(void *context, struct expr *expr)
{
    struct lowering *l = context;
    struct expr *object = expr->kind == EXPR_ASSIGN ? expr->a : expr;
    struct expr *variable = expr_is_object(object) ? variable_for(l, object) : NULL;
    if (!variable)
        return expr_map(l->job, expr, use_parts, l);
    if (expr == object)
        return reinterpret(l, variable, expr->type);
    return expr_assign(l->job, variable, reinterpret(l, use_parts(l, expr->b), variable->type));
}

/* A call's result goes to a variable of its own type first, so that the call stands alone. */
static void separate_action(void *context, struct stmt *stmt)
{
    struct lowering *l = context;
    struct expr *action = stmt_action(stmt);
    if (!action || action == stmt->a || !type_is_scalar(action->type) ||
        !variable_for(l, stmt->a->a))
        return;
    struct stmt_list list = {0}, *outer = open_list(l, &list);
    l->place = stmt->place;
    struct expr *result = add_copy(l, action);
    add_assignment(l, stmt->a->a, result);
    *stmt = (struct stmt){.kind = STMT_BLOCK, .next = stmt->next, .body = list.first};
    l->out = outer;
}

static void declare_parts(void *context, struct stmt *stmt)
{
    struct lowering *l = context;
    const struct parts *parts = stmt->kind == STMT_DECLARE ? stmt->variable->parts : NULL;
    if (!parts || parts->is_whole)
        return;
    struct stmt_list list = {0}, *outer = open_list(l, &list);
    for (size_t i = 0; i < parts->count; i++)
        if (parts->items[i].variable)
            add_stmt(l, STMT_DECLARE, NULL)->variable = parts->items[i].variable->variable;
    *stmt = (struct stmt){.kind = STMT_BLOCK, .next = stmt->next, .body = list.first};
    l->out = outer;
}

void split_aggregates(struct lowering *l, struct stmt *root)
{
    stmt_walk(root, expand_copy, l);
    mentions_visit_all(root, note_part, l);
    stmt_walk(root, separate_action, l);
    stmt_rewrite(root, use_parts, l);
    stmt_walk(root, declare_parts, l);
}
