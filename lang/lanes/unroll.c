/* Compilers unroll by the size of a loop, which vectors multiply, so they give up too early.
 * Unrolled, a local array lies in registers, and baked coefficients become operands. */
#include "lang/lanes/access.h"
#include "lang/lanes/weigh.h"

#define MOST_ROUNDS 32

struct unrolling {
    const struct flow *flow;
    int64_t budget;
    const struct stmt *previous; /* the last statement that did something */
    int64_t size;
};

static void count_operation(void *context, const struct expr *expr)
{
    struct unrolling *u = context;
    u->size += expr->kind != EXPR_VARIABLE && expr->kind != EXPR_CONSTANT &&
               expr->kind != EXPR_CONVERT && expr->kind != EXPR_OFFSET &&
               expr->kind != EXPR_ADDRESS && expr->kind != EXPR_ASSIGN &&
               flow_stride(u->flow, (struct expr *)(uintptr_t)expr) == VARYING;
}

static const struct expr *counter_of(const struct expr *expr)
{
    while (expr->kind == EXPR_CONVERT)
        expr = expr->a;
    return expr_is_register(expr) && type_is_integer(expr->type) ? expr : NULL;
}

/* For `k = start; k < constant; k++` and its like, where start is a constant or follows from the
 * counter of such a loop round it. Else 0. */
static int64_t count_rounds(const struct unrolling *u, const struct stmt *loop, bool is_within_one)
{
    const struct expr *test = loop->a, *start = u->previous ? u->previous->a : NULL;
    const struct expr *counter =
        test && test->kind == EXPR_BINARY && op_compares(test->op) && expr_is_constant(test->b)
            ? counter_of(test->a)
            : NULL;
    if (!counter || loop->facts->parts || stmt_jumps_apart(loop) || !start ||
        start->kind != EXPR_ASSIGN || start->a->kind != EXPR_VARIABLE ||
        start->a->variable != counter->variable || counter->variable->usage->writes != 2)
        return 0;
    if (!expr_is_constant(start->b) && (!is_within_one || start->b->height > 2))
        return 0;
    const int64_t span =
        (int64_t)(test->b->integer - (expr_is_constant(start->b) ? start->b->integer : 0));
    return span < -MOST_ROUNDS || span > MOST_ROUNDS
               ? 0
               : (span < 0 ? -span : span) + (test->op == OP_AT_MOST || test->op == OP_AT_LEAST);
}

/* Returns the size of the list once it is unrolled. */
static int64_t unroll_list(struct unrolling *u, struct stmt *first, bool is_within_one)
{
    int64_t size = 0;
    for (struct stmt *stmt = first; stmt; stmt = stmt->next) {
        const int64_t rounds = stmt->kind == STMT_LOOP ? count_rounds(u, stmt, is_within_one) : 0;
        const bool is_inside = stmt->kind == STMT_LOOP ? rounds > 0 : is_within_one;
        u->size = 0;
        expr_visit(stmt->a, count_operation, u);
        int64_t own = u->size;
        u->previous = stmt->kind == STMT_EXPR                                  ? stmt
                      : stmt->kind == STMT_BLOCK || stmt->kind == STMT_DECLARE ? u->previous
                                                                               : NULL;
        own += unroll_list(u, stmt->body, is_inside) + unroll_list(u, stmt->other, is_inside);
        if (rounds > 1 && own * rounds <= u->budget &&
            (!stmt->unroll || stmt->unroll->integer == (uint64_t)rounds)) {
            stmt->unroll = expr_integer(u->flow->job, &type_int, (uint64_t)rounds);
            own *= rounds;
        } else if (stmt->kind ==
                   STMT_LOOP) { /* nothing is gained by unrolling round a loop that stays */
            own += u->budget;
        }
        size += own;
    }
    return size;
}

void unroll_short_loops(const struct flow *flow, int64_t budget)
{
    unroll_list(&(struct unrolling){.flow = flow, .budget = budget}, flow->root, false);
}
