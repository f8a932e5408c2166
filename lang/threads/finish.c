/* From the form of unfold.h back to the normaliser's. */
#include "lang/lower/normalise.h"
#include "lang/threads/build.h"
#include "lang/threads/threads.h"

static void add_plain(struct lowering *l, struct stmt *first);

static struct stmt *plain_scope(struct lowering *l, struct stmt *first)
{
    struct stmt_list list = {0}, *outer = open_list(l, &list);
    add_plain(l, first);
    struct stmt *block = close_list(l, outer);
    return list.first && list.first == list.last && list.first->kind == STMT_BLOCK ? list.first
                                                                                   : block;
}

static bool is_real_declaration(const struct stmt *stmt)
{
    return stmt->kind == STMT_DECLARE && (stmt->a || stmt->variable->storage == STORAGE_LOCAL);
}

/* It keeps its braces only if they end a variable's life. */
static void add_block(struct lowering *l, struct stmt *block)
{
    bool is_scope = false;
    for (const struct stmt *stmt = block->body; stmt; stmt = stmt->next)
        is_scope |= is_real_declaration(stmt);
    if (is_scope)
        add_moved(l, plain_scope(l, block->body));
    else
        add_plain(l, block->body);
    if (block->label)
        add_stmt(l, STMT_LABEL, NULL)->label = block->label;
}

static void add_counted_loop(struct lowering *l, struct stmt *lanes)
{
    struct expr *index = expr_variable(l->job, lanes->variable);
    add_assignment(l, index, lanes->a);
    struct stmt *loop = add_stmt(l, STMT_LOOP, make_op(l, index, '<', lanes->b));
    loop->other = NEW(l->job, struct stmt, .kind = STMT_EXPR, .place = l->place,
                      .a = expr_assign(l->job, index, make_op(l, index, '+', make_long(l, 1))));
    loop->unroll = lanes->unroll;
    loop->body = plain_scope(l, lanes->body);
}

static void add_plain(struct lowering *l, struct stmt *first)
{
    for (struct stmt *stmt = first, *next = NULL; stmt; stmt = next) {
        next = stmt->next;
        l->place = stmt->place;
        if (stmt->kind == STMT_BLOCK) {
            add_block(l, stmt);
        } else if (stmt->kind == STMT_LANES && !stmt->gang) {
            add_counted_loop(l, stmt);
        } else if (stmt->kind != STMT_DECLARE || is_real_declaration(stmt)) {
            add_moved(l, stmt);
            if (stmt->body && !stmt->gang)
                stmt->body = plain_scope(l, stmt->body);
            if (stmt->kind == STMT_IF && stmt->other)
                stmt->other = plain_scope(l, stmt->other);
        }
    }
}

static void list_variable(void *context, const struct expr *expr)
{
    if (expr->kind == EXPR_VARIABLE && expr->variable->storage == STORAGE_TEMPORARY)
        note_local(context, expr->variable);
}

static void list_declared(void *context, struct stmt *stmt)
{
    if (is_real_declaration(stmt) || stmt->kind == STMT_LANES)
        note_local(context, stmt->variable);
}

void threads_finish(struct lowering *l)
{
    for (size_t i = 0; i < l->reach->functions.count; i++) {
        struct variable *function = l->function = l->reach->functions.items[i];
        variable_list *locals = &function->facts->locals;
        if (!function->facts->is_rewritten)
            continue;
        while (locals->count > 0)
            locals->items[--locals->count]->is_listed = false;
        function->body = plain_scope(l, function->body);
        stmt_visit(function->body, list_variable, l);
        stmt_walk(function->body, list_declared, l);
        normalise_again(l, function);
    }
}
