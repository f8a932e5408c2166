#include "lang/lower/nesting.h"

struct guarding {
    struct job *job;
    struct program *program;
    struct variable *function;
    variable_list *statics;
    struct place place; /* of the latest statement that has one */
};

struct position {
    const char *divider; /* the construct that has left this code to some threads, or null */
    bool is_sure; /* no branch comes before it, so it counts against the function's callers */
};

/* Notes that `need` stands here. Returns the failure to put in front of it, or null. */
static struct expr *meet_need(struct guarding *g, const char *need, struct position at)
{
    const struct place place = place_in_file(g->place);
    if (need && at.is_sure)
        g->function->block_need = need;
    if (!need || !at.divider || !place.origin)
        return NULL;
    return expr_failure(
        g->job, g->program, g->statics, NULL,
        job_format(g->job, "%s:%u: %s needs the whole block, so it cannot stand in %s: %s",
                   place.origin->path, place.line, need, at.divider,
                   starts_with(need, "KILN_") ? "use a plain `for` there" : "move it out"));
}

static const char *need_of(const struct expr *expr)
{
    const struct variable *callee = expr->kind == EXPR_CALL ? expr_callee(expr) : NULL;
    const int op = expr->kind == EXPR_BUILTIN ? expr->op : -1;
    if (op == BUILTIN_BARRIER || (op >= BUILTIN_BLOCK_SUM && op <= BUILTIN_BLOCK_BROADCAST))
        return builtins[op].name;
    return callee ? callee->block_need : NULL;
}

static void guard_list(struct guarding *g, struct stmt *first, struct position *at);

static void guard_expr(struct guarding *g, struct expr *expr, struct position at)
{
    if (!expr || !expr->has_effects)
        return;
    guard_expr(g, expr->a, at);
    const bool is_lazy = expr->kind == EXPR_BINARY && (expr->op == OP_AND || expr->op == OP_OR);
    at.is_sure &= !is_lazy && expr->kind != EXPR_CHOICE;
    guard_expr(g, expr->b, at);
    if (expr->kind == EXPR_CHOICE)
        guard_expr(g, expr->c, at);
    if (expr->kind == EXPR_BLOCK)
        guard_list(g, expr->body, &at);
    if (expr->kind != EXPR_CALL && expr->kind != EXPR_BUILTIN)
        return;
    for (size_t i = 0; i < expr->argument_count; i++)
        guard_expr(g, expr->arguments[i], at);
    struct expr *failure = meet_need(g, need_of(expr), at);
    if (failure)
        *expr = *expr_comma(g->job, failure,
                            memcpy(job_allocate(g->job, sizeof *expr), expr, sizeof *expr));
}

static void put_in_front(struct job *job, struct expr *failure, struct stmt *stmt)
{
    struct stmt *moved = memcpy(job_allocate(job, sizeof *stmt), stmt, sizeof *stmt);
    *stmt = (struct stmt){
        .kind = STMT_BLOCK,
        .next = moved->next,
        .body = NEW(job, struct stmt, .kind = STMT_EXPR, .a = failure, .next = moved)};
    moved->next = NULL;
}

static void guard_list(struct guarding *g, struct stmt *first, struct position *at)
{
    static const char *const loops[] = {[SHARE_GRID] = "KILN_FOR",
                                        [SHARE_THREADS] = "KILN_FOR_THREADS",
                                        [SHARE_THREADS_2D] = "KILN_FOR_THREADS_2D",
                                        [SHARE_GRID_2D] = "KILN_FOR"};
    for (struct stmt *stmt = first; stmt; stmt = stmt->next) {
        const char *loop = stmt->kind == STMT_SHARE ? loops[stmt->share] : NULL,
                   *outer = at->divider;
        g->place = stmt->place.origin ? stmt->place : g->place;
        guard_expr(g, stmt->a, *at);
        guard_expr(g, stmt->b, *at);
        struct expr *failure = meet_need(g, loop, *at);
        at->is_sure &= stmt->kind != STMT_IF && stmt->kind != STMT_SWITCH;
        at->divider = stmt->kind == STMT_ONCE ? "KILN_ONCE" : loop ? loop : outer;
        guard_list(g, stmt->body, at);
        guard_list(g, stmt->other, at);
        at->divider = outer;
        if (failure)
            put_in_front(g->job, failure, stmt);
    }
}

bool nesting_guard(struct job *job, struct program *program, struct variable *function,
                   variable_list *statics)
{
    const size_t before = statics->count;
    guard_list(&(struct guarding){job, program, function, statics, function->place}, function->body,
               &(struct position){.is_sure = true});
    return statics->count > before;
}
