/* Loops in which a CUDA thread may wait for another, as for a lock: those whose end is decided by
 * what they read from outside. A warp stays together for their first rounds, since most only
 * search. After those a thread lets the block's others go on, at each round. */
#include "lang/threads/cutting.h"

#include <kiln/detail/abi.h>

#define ROUNDS_TOGETHER 32

struct inner_label {
    const struct label *label;
    bool is_sought; /* by a jump that depends on the source, so that all up to it does too */
};

/* What a loop's statements learn from a source. */
struct learning {
    struct lowering *l;
    const struct learning *loaded; /* the source is a poll; or, if this is null, any memory */
    variable_list learnt;
    LIST_OF(struct inner_label) labels;
    int sought;
    bool writes_volatile, depends, decides_end;
};

static bool is_volatile(const struct expr *expr)
{
    return expr->type->qualifiers & QUALIFIER_VOLATILE && expr->kind != EXPR_ASSIGN;
}

static bool is_atomic(const struct expr *expr)
{
    return expr->kind == EXPR_BUILTIN && expr->op >= BUILTIN_ATOMIC_ADD &&
           expr->op <= BUILTIN_ATOMIC_CAS;
}

static bool depends(const struct learning *s, const struct expr *expr);

/* A compare-and-swap that expects what it has just seen waits for nobody. Nor does a counter, or a
 * loop that writes what it reads. */
static bool is_poll(const struct learning *s, const struct expr *expr)
{
    if (!is_atomic(expr))
        return is_volatile(expr) && !s->writes_volatile;
    const struct expr *value = expr->arguments[1];
    if (expr->op == BUILTIN_ATOMIC_CAS)
        return !depends(s->loaded, value) || expr_is_constant(expr->arguments[2]);
    return expr->op == BUILTIN_ATOMIC_EXCHANGE ||
           (expr_is_constant(value) && (expr->op != BUILTIN_ATOMIC_ADD || value->integer == 0));
}

static bool is_learnt(const struct learning *s, const struct variable *variable)
{
    for (size_t i = 0; i < s->learnt.count; i++)
        if (s->learnt.items[i] == variable)
            return true;
    return false;
}

static void note_dependence(void *context, const struct expr *expr)
{
    struct learning *s = context;
    s->depends |= (s->loaded ? is_poll(s, expr)
                             : is_atomic(expr) || expr->kind == EXPR_DEREF || is_volatile(expr)) ||
                  (expr->kind == EXPR_VARIABLE && is_learnt(s, expr->variable));
}

static bool depends(const struct learning *s, const struct expr *expr)
{
    struct learning search = *s;
    expr_visit(expr, note_dependence, &search);
    return search.depends;
}

static void survey(void *context, struct stmt *stmt)
{
    struct learning *s = context;
    if (stmt->label && stmt->kind != STMT_GOTO)
        LIST_ADD(s->l->job, &s->labels, (struct inner_label){stmt->label, false});
    s->writes_volatile |=
        stmt->kind == STMT_EXPR && stmt->a->kind == EXPR_ASSIGN && is_volatile(stmt->a->a);
}

/* False if the label is outside the loop. */
static bool set_sought(struct learning *s, const struct label *label, bool is_sought)
{
    for (size_t i = 0; i < s->labels.count; i++) {
        struct inner_label *inner = &s->labels.items[i];
        if (inner->label == label) {
            s->sought += is_sought - inner->is_sought;
            inner->is_sought = is_sought;
            return true;
        }
    }
    return false;
}

/* `is_decided`: a poll says whether these statements run. */
static void spread(struct learning *s, const struct stmt *first, bool is_decided)
{
    for (const struct stmt *stmt = first; stmt; stmt = stmt->next) {
        const bool is_swayed = is_decided || s->sought > 0 || depends(s, stmt->a);
        struct path path = {0};
        if (stmt->kind == STMT_EXPR && stmt->a->kind == EXPR_ASSIGN && is_swayed)
            path_of_object(stmt->a->a, &path);
        if (path.root && !is_learnt(s, path.root))
            LIST_ADD(s->l->job, &s->learnt, path.root);
        if (stmt->kind == STMT_GOTO && is_swayed && s->loaded)
            s->decides_end |= !set_sought(s, stmt->label, true);
        spread(s, stmt->body, is_swayed && s->loaded);
        spread(s, stmt->other, is_swayed && s->loaded);
        if (stmt->label && stmt->kind != STMT_GOTO && s->sought > 0)
            set_sought(s, stmt->label, false);
    }
}

static void learn(struct learning *s, struct stmt *loop)
{
    stmt_walk(loop->body, survey, s);
    stmt_walk(loop->other, survey, s);
    for (size_t known = SIZE_MAX; known != s->learnt.count && !s->decides_end;) {
        known = s->learnt.count;
        spread(s, loop->body, false);
        spread(s, loop->other, false);
        s->decides_end |= s->loaded && depends(s, loop->a);
    }
}

/* ---- Yielding ---- */

struct finding {
    struct lowering *l;
    LIST_OF(struct stmt *) turns; /* loops that poll, and labels that a goto may go back to */
};

static void note_source(void *context, const struct expr *expr)
{
    *(bool *)context |= is_atomic(expr) || is_volatile(expr);
}

static bool has_source(const struct stmt *first)
{
    bool has = false;
    stmt_visit(first, note_source, &has);
    return has;
}

static void find_turn(void *context, struct stmt *stmt)
{
    struct finding *finding = context;
    struct learning loaded = {.l = finding->l}, polled = {.l = finding->l, .loaded = &loaded};
    struct stmt alone = *stmt;
    alone.next = NULL;
    if (stmt->kind == STMT_LOOP && has_source(&alone)) {
        learn(&loaded, stmt);
        learn(&polled, stmt);
    }
    if (polled.decides_end || (stmt->kind == STMT_LABEL && has_source(stmt)))
        LIST_ADD(finding->l->job, &finding->turns, stmt);
}

static void add_yield(struct lowering *l, struct expr *rounds)
{
    struct stmt *branch =
        add_stmt(l, STMT_IF, make_op(l, rounds, '<', make_int(l, ROUNDS_TOGETHER)));
    struct stmt_list early = {0}, late = {0}, *outer = open_list(l, &early);
    add_assignment(l, rounds, make_op(l, rounds, '+', make_int(l, 1)));
    branch->body = close_list(l, &late);
    add_warp_step(l, KILN_EXCHANGE_YIELD_);
    branch->other = close_list(l, outer);
}

/* A label's rounds are counted from the kernel's start. */
static void make_yielding(struct lowering *l, struct stmt *turn, struct stmt *root)
{
    struct expr *rounds = make_variable(l, &type_int);
    struct stmt *place = turn->kind == STMT_LOOP ? turn : root;
    struct stmt_list after = {0}, before = {0}, *outer = open_list(l, &after);
    l->place = turn->place;
    if (turn->kind == STMT_LOOP)
        add_stmt(l, STMT_BLOCK, NULL)->body = turn->other;
    add_yield(l, rounds);
    if (turn->kind == STMT_LOOP) {
        turn->other = after.first;
    } else {
        after.last->next = turn->next;
        turn->next = after.first;
    }
    open_list(l, &before);
    add_assignment(l, rounds, make_int(l, 0));
    struct stmt *moved = add_stmt(l, STMT_BLOCK, NULL);
    *moved = *place;
    moved->next = NULL;
    *place = (struct stmt){.kind = STMT_BLOCK, .next = place->next, .body = close_list(l, outer)};
}

void add_yields(struct cutting *c, struct stmt *root)
{
    struct finding finding = {.l = c->l};
    stmt_walk(root, find_turn, &finding);
    for (size_t i = 0; i < finding.turns.count; i++)
        make_yielding(c->l, finding.turns.items[i], root);
    c->yields = finding.turns.count > 0;
}
