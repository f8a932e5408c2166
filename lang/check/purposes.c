#include "lang/check/purposes.h"

/* How far past a read a loop that repeats it is looked for. */
#define STATEMENTS_SEARCHED 8

enum purpose {
    PURPOSE_STORE = 1, /* it is stored in memory, or says where */
    PURPOSE_TEST = 2,  /* it decides a branch, or a caller may test it */
    PURPOSE_EXIT = 4   /* it decides whether the loop in question goes on */
};

struct search {
    struct checking *c;
    enum purpose purpose;
    bool has_grown;
    LIST_OF(const struct stmt *) stmts;
};

/* ---- Statements ---- */

static const struct expr *root_of(const struct expr *object)
{
    while (object->kind != EXPR_VARIABLE && object->kind != EXPR_BUILTIN && object->a)
        object = object->a;
    return object;
}

static bool is_own(const struct expr *target)
{
    const struct expr *root = root_of(target);
    return root->kind == EXPR_VARIABLE && !root->variable->is_of_block &&
           (root == target || root->type->kind != TYPE_POINTER);
}

static void note_jump(void *context, struct stmt *stmt)
{
    *(bool *)context |=
        stmt->kind == STMT_BREAK || stmt->kind == STMT_GOTO || stmt->kind == STMT_RETURN;
}

static bool may_end_loop(const struct checking *c, const struct stmt *stmt)
{
    bool ends = stmt == c->searched_loop;
    if (stmt->kind == STMT_IF) {
        stmt_walk(stmt->body, note_jump, &ends);
        stmt_walk(stmt->other, note_jump, &ends);
    }
    return ends;
}

static bool assignment_serves(struct checking *c, const struct stmt *stmt, enum purpose purpose)
{
    const struct expr *target = stmt->a->a, *value = stmt->a->b, *root = root_of(target);
    while (value->kind == EXPR_CONVERT)
        value = value->a;
    if (purpose == PURPOSE_STORE && (stmt_action(stmt) || expr_is_truth(value)))
        return false;
    if (purpose == PURPOSE_STORE && !is_own(target))
        return true;
    if (purpose == PURPOSE_TEST && !is_own(target) && !c->l->function->kernel &&
        !(target->type->qualifiers & QUALIFIER_VOLATILE))
        return true;
    return root->kind == EXPR_VARIABLE && watched_of(c, root->variable)->purposes & purpose;
}

/* Whether what the statement's own expression reads has that purpose. */
static bool serves(struct checking *c, const struct stmt *stmt, enum purpose purpose)
{
    if (stmt->kind == STMT_EXPR && stmt->a->kind == EXPR_ASSIGN)
        return assignment_serves(c, stmt, purpose);
    return purpose == PURPOSE_TEST || (purpose == PURPOSE_EXIT && may_end_loop(c, stmt));
}

/* ---- Variables ---- */

/* To test what one reads of a volatile array does not make all that is stored there a flag. */
static void give_purpose(void *context, const struct expr *expr)
{
    struct search *search = context;
    if (expr->kind != EXPR_VARIABLE || expr->type->qualifiers & QUALIFIER_VOLATILE ||
        (expr->type->kind == TYPE_POINTER && expr->type->base->qualifiers & QUALIFIER_VOLATILE))
        return;
    struct watched *watched = watched_of(search->c, expr->variable);
    search->has_grown |= !(watched->purposes & search->purpose);
    watched->purposes |= search->purpose;
}

static void take_purpose(void *context, const struct expr *expr)
{
    const struct search *search = context;
    if (expr->kind == EXPR_VARIABLE)
        watched_of(search->c, expr->variable)->purposes &= ~(unsigned)search->purpose;
}

static void list_stmt(void *context, struct stmt *stmt)
{
    struct search *search = context;
    if (stmt->a && stmt->kind != STMT_DECLARE)
        LIST_ADD(search->c->l->job, &search->stmts, stmt);
}

/* From each variable that has the purpose to those that it is computed from. `loop` may be null. */
static void spread(struct checking *c, enum purpose purpose, struct stmt *body, struct stmt *loop)
{
    struct search search = {c, purpose, true, {0}};
    stmt_walk(body, list_stmt, &search);
    if (loop) {
        stmt_walk(loop->other, list_stmt, &search);
        list_stmt(&search, loop);
    }
    for (size_t i = 0; i < search.stmts.count; i++)
        expr_visit(search.stmts.items[i]->a, take_purpose, &search);
    while (search.has_grown) {
        search.has_grown = false;
        for (size_t i = search.stmts.count; i-- > 0;)
            if (serves(c, search.stmts.items[i], purpose))
                expr_visit(search.stmts.items[i]->a, give_purpose, &search);
    }
}

void purposes_find(struct checking *c)
{
    if (c->is_library)
        return;
    spread(c, PURPOSE_STORE, c->l->function->body, NULL);
    spread(c, PURPOSE_TEST, c->l->function->body, NULL);
}

/* ---- Reads ---- */

static bool is_awaited_in(struct checking *c, struct stmt *loop, const struct stmt *stmt)
{
    if (loop != c->searched_loop)
        spread(c, PURPOSE_EXIT, loop->body, c->searched_loop = loop);
    return serves(c, stmt, PURPOSE_EXIT);
}

struct repeat {
    struct checking *c;
    struct stmt *loop;
    const struct expr *root;
    bool is_awaited;
};

/* Each volatile read is a statement of its own. */
static void note_repeat(void *context, struct stmt *stmt)
{
    struct repeat *repeat = context;
    const struct expr *read =
        stmt->kind == STMT_EXPR && stmt->a->kind == EXPR_ASSIGN ? stmt->a->b : NULL;
    if (read && read->type->qualifiers & QUALIFIER_VOLATILE &&
        root_of(read)->kind == EXPR_VARIABLE && root_of(read)->variable == repeat->root->variable)
        repeat->is_awaited |= is_awaited_in(repeat->c, repeat->loop, stmt);
}

/* The first of a wait's reads may stand before its loop. */
static bool is_awaited(struct checking *c, const struct expr *object)
{
    struct repeat repeat = {c, c->stmt->next, root_of(object), false};
    for (int i = 0; i < STATEMENTS_SEARCHED && repeat.loop && !repeat.loop->body; i++)
        repeat.loop = repeat.loop->next;
    if (repeat.loop && repeat.loop->kind == STMT_LOOP && repeat.root->kind == EXPR_VARIABLE)
        stmt_walk(repeat.loop->body, note_repeat, &repeat);
    return repeat.is_awaited || (c->loop && is_awaited_in(c, c->loop, c->stmt));
}

struct expr *line_of_read(struct checking *c, const struct expr *object)
{
    if (c->is_library)
        return line_here(c, object);
    int flags = serves(c, c->stmt, PURPOSE_STORE) ? CHECK_IS_DATA : 0;
    if (object->type->qualifiers & QUALIFIER_VOLATILE)
        flags |= is_awaited(c, object)              ? CHECK_IS_AWAITED
                 : serves(c, c->stmt, PURPOSE_TEST) ? 0
                                                    : CHECK_IS_UNTESTED;
    return make_op(c->l, line_here(c, object), '|', make_int(c->l, flags));
}
