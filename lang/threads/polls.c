/* Loops in which a CUDA thread waits for another, as for a lock. After each round it lets the
 * block's other threads go on. A loop polls if what it reads from outside decides when it ends. */
#include "lang/threads/cutting.h"

#include <kiln/detail/abi.h>

struct polling {
    struct lowering *l;
    variable_list learnt;                 /* whose values depend on what is polled */
    LIST_OF(const struct label *) labels; /* inside the loop */
    bool writes_volatile, depends, ends_by_poll;
};

static bool is_volatile(const struct expr *expr)
{
    return expr->type->qualifiers & QUALIFIER_VOLATILE && expr->kind != EXPR_ASSIGN;
}

/* A compare-and-swap that expects what it has just seen waits for nobody, nor does a counter. */
static bool is_atomic_poll(const struct expr *expr)
{
    if (expr_is_builtin(expr, BUILTIN_ATOMIC_CAS))
        return expr_is_constant(expr->arguments[1]) || expr_is_constant(expr->arguments[2]);
    return expr_is_builtin(expr, BUILTIN_ATOMIC_EXCHANGE) ||
           (expr->kind == EXPR_BUILTIN && expr->op >= BUILTIN_ATOMIC_ADD &&
            expr->op < BUILTIN_ATOMIC_CAS && expr_is_constant(expr->arguments[1]) &&
            (expr->op != BUILTIN_ATOMIC_ADD || expr->arguments[1]->integer == 0));
}

static bool is_learnt(const struct polling *s, const struct variable *variable)
{
    for (size_t i = 0; i < s->learnt.count; i++)
        if (s->learnt.items[i] == variable)
            return true;
    return false;
}

static void note_dependence(void *context, const struct expr *expr)
{
    struct polling *s = context;
    s->depends |= is_atomic_poll(expr) || (is_volatile(expr) && !s->writes_volatile) ||
                  (expr->kind == EXPR_VARIABLE && is_learnt(s, expr->variable));
}

static bool depends(struct polling *s, const struct expr *expr)
{
    s->depends = false;
    expr_visit(expr, note_dependence, s);
    return s->depends;
}

static void survey(void *context, struct stmt *stmt)
{
    struct polling *s = context;
    if (stmt->label && stmt->kind != STMT_GOTO)
        LIST_ADD(s->l->job, &s->labels, stmt->label);
    s->writes_volatile |=
        stmt->kind == STMT_EXPR && stmt->a->kind == EXPR_ASSIGN && is_volatile(stmt->a->a);
}

static bool leaves(const struct polling *s, const struct stmt *jump)
{
    for (size_t i = 0; i < s->labels.count; i++)
        if (s->labels.items[i] == jump->label)
            return false;
    return true;
}

/* `is_decided`: what is polled says whether these statements run. */
static void spread(struct polling *s, const struct stmt *first, bool is_decided)
{
    for (const struct stmt *stmt = first; stmt; stmt = stmt->next) {
        const bool is_swayed = is_decided || depends(s, stmt->a);
        struct path path = {0};
        if (stmt->kind == STMT_EXPR && stmt->a->kind == EXPR_ASSIGN && is_swayed)
            path_of_object(stmt->a->a, &path);
        if (path.root && !is_learnt(s, path.root))
            LIST_ADD(s->l->job, &s->learnt, path.root);
        s->ends_by_poll |= stmt->kind == STMT_GOTO && is_swayed && leaves(s, stmt);
        spread(s, stmt->body, is_swayed);
        spread(s, stmt->other, is_swayed);
    }
}

static bool polls(struct lowering *l, struct stmt *loop)
{
    struct polling s = {.l = l};
    stmt_walk(loop->body, survey, &s);
    stmt_walk(loop->other, survey, &s);
    for (size_t known = SIZE_MAX; known != s.learnt.count && !s.ends_by_poll;) {
        known = s.learnt.count;
        spread(&s, loop->body, false);
        spread(&s, loop->other, false);
        s.ends_by_poll |= depends(&s, loop->a);
    }
    return s.ends_by_poll;
}

static void yield_if_polling(void *context, struct stmt *stmt)
{
    struct cutting *c = context;
    struct lowering *l = c->l;
    if (stmt->kind != STMT_LOOP || !polls(l, stmt))
        return;
    struct stmt_list list = {0}, *outer = open_list(l, &list);
    l->place = stmt->place;
    add_stmt(l, STMT_BLOCK, NULL)->body = stmt->other;
    add_warp_step(l, KILN_EXCHANGE_YIELD_);
    stmt->other = close_list(l, outer);
    c->yields = true;
}

void add_yields(struct cutting *c, struct stmt *root)
{
    stmt_walk(root, yield_if_polling, c);
}
