#include "lang/flow/path.h"

#include "lang/tree/library.h"

static void follow_pointer(struct expr *pointer, struct path *path);

static void follow_object(struct expr *object, struct path *path)
{
    for (; object->kind == EXPR_MEMBER; object = object->a)
        path->offset += object->member->offset;
    if (object->kind == EXPR_VARIABLE)
        path->root = object->variable;
    else
        follow_pointer(object->a, path);
}

static void follow_pointer(struct expr *pointer, struct path *path)
{
    for (;; pointer = pointer->a) {
        if (pointer->kind == EXPR_CONVERT && pointer->a->type->kind == TYPE_POINTER)
            continue;
        if (pointer->kind != EXPR_OFFSET || path->term_count == PATH_MAX_TERMS)
            break;
        const int64_t scale = type_bytes(type_fixed_part(pointer->type->base));
        if (expr_is_constant(pointer->b)) {
            path->offset =
                (int64_t)((uint64_t)path->offset + pointer->b->integer * (uint64_t)scale);
        } else {
            path->terms[path->term_count].index = pointer->b;
            path->terms[path->term_count++].scale = scale;
        }
    }
    if (pointer->kind == EXPR_ADDRESS)
        follow_object(pointer->a, path);
    else
        path->pointer = pointer;
}

void path_of_object(struct expr *object, struct path *out)
{
    *out = (struct path){0};
    follow_object(object, out);
}

void path_of_pointer(struct expr *pointer, struct path *out)
{
    *out = (struct path){0};
    follow_pointer(pointer, out);
}

static struct expr *advance(struct job *job, struct expr *pointer, struct expr *count,
                            int64_t scale)
{
    const struct type *step = scale == 1 ? &type_char : type_array(job, &type_char, scale);
    return expr_offset(job, expr_convert(job, pointer, type_pointer(job, step)), count);
}

struct expr *path_object(struct job *job, const struct path *path, const struct type *type)
{
    struct expr *pointer = path->root ? expr_address(job, expr_variable(job, path->root),
                                                     type_pointer(job, path->root->type))
                                      : path->pointer;
    for (size_t i = path->term_count; i-- > 0;)
        pointer = advance(job, pointer, path->terms[i].index, path->terms[i].scale);
    if (path->offset != 0)
        pointer = advance(job, pointer, expr_integer(job, &type_long, (uint64_t)path->offset), 1);
    return expr_deref(job, expr_convert(job, pointer, type_pointer(job, type)));
}

bool call_moves_bytes(const struct expr *expr)
{
    const struct variable *callee = expr->kind == EXPR_CALL ? expr_callee(expr) : NULL;
    const char *name = callee && callee->import ? callee->import->name : "";
    return strcmp(name, "memset") == 0 || strcmp(name, "memcpy") == 0 ||
           strcmp(name, "memmove") == 0;
}

/* ---- Mentions ---- */

struct search {
    mention_visitor *visit;
    void *context;
};

static void search_value(const struct search *search, struct expr *expr);

static void search_path(const struct search *search, enum mention_kind kind,
                        const struct path *path, const struct expr *object)
{
    search_value(search, path->pointer);
    for (size_t i = 0; i < path->term_count; i++)
        search_value(search, path->terms[i].index);
    if (kind != MENTION_ESCAPE || path->root)
        search->visit(search->context, &(struct mention){kind, path, object});
}

static void search_object(const struct search *search, enum mention_kind kind, struct expr *object)
{
    struct path path;
    path_of_object(object, &path);
    search_path(search, kind, &path, kind == MENTION_ESCAPE ? NULL : object);
}

static void search_value(const struct search *search, struct expr *expr)
{
    if (!expr)
        return;
    if (expr_is_object(expr)) {
        search_object(search, MENTION_READ, expr);
    } else if (expr->kind == EXPR_ADDRESS) {
        search_object(search, MENTION_ESCAPE, expr->a);
    } else if (expr->kind == EXPR_ASSIGN) {
        search_value(search, expr->b);
        search_object(search, MENTION_WRITE, expr->a);
    } else {
        search_value(search, expr->a);
        search_value(search, expr->b);
        search_value(search, expr->kind == EXPR_CHOICE ? expr->c : NULL);
        if (expr->kind == EXPR_CALL || expr->kind == EXPR_BUILTIN)
            for (size_t i = 0; i < expr->argument_count; i++)
                search_value(search, expr->arguments[i]);
    }
}

void mentions_visit(struct expr *expr, mention_visitor *visit, void *context)
{
    const struct search search = {visit, context};
    if (!expr || !call_moves_bytes(expr)) {
        search_value(&search, expr);
        return;
    }
    struct path path;
    search_value(&search, expr->arguments[2]);
    if (expr->arguments[1]->type->kind == TYPE_POINTER) {
        path_of_pointer(expr->arguments[1], &path);
        search_path(&search, MENTION_READ, &path, NULL);
    } else {
        search_value(&search, expr->arguments[1]);
    }
    path_of_pointer(expr->arguments[0], &path);
    search_path(&search, MENTION_WRITE, &path, NULL);
}

void mentions_visit_all(struct stmt *first, mention_visitor *visit, void *context)
{
    for (struct stmt *stmt = first; stmt; stmt = stmt->next) {
        mentions_visit(stmt->a, visit, context);
        mentions_visit(stmt->b, visit, context);
        mentions_visit_all(stmt->body, visit, context);
        mentions_visit_all(stmt->other, visit, context);
    }
}
