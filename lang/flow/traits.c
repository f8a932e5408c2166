#include "lang/flow/traits.h"

#include "lang/flow/path.h"
#include "lang/tree/library.h"

#define HEAVIEST ((size_t)1 << 30)

static unsigned traits_of_builtin(enum builtin builtin)
{
    const enum builtin_form form = builtins[builtin].form;
    if (builtin == BUILTIN_THREAD_ID || builtin == BUILTIN_CALLER ||
        builtin == BUILTIN_SET_CALLER || builtin_is_collective(builtin))
        return TRAIT_THREADS;
    if (form == FORM_BLOCK_NUMBER || form == FORM_RAISE || builtin == BUILTIN_FAIL ||
        builtin == BUILTIN_SHARE)
        return TRAIT_BLOCK;
    return form == FORM_ATOMIC || builtin == BUILTIN_ROOM || builtin == BUILTIN_NOTE ? TRAIT_COUNTS
                                                                                     : 0;
}

unsigned traits_of(const struct expr *expr)
{
    if (expr->kind == EXPR_BUILTIN)
        return traits_of_builtin((enum builtin)expr->op);
    if (expr->kind != EXPR_CALL)
        return expr->type->qualifiers & QUALIFIER_VOLATILE ? TRAIT_COUNTS | TRAIT_WAITS : 0;
    const struct variable *callee = expr_callee(expr);
    if (!callee)
        return ~0U;
    if (callee->import)
        return callee->import->is_pure || call_moves_bytes(expr) ? 0 : TRAIT_COUNTS;
    return callee->facts->traits;
}

static void add_expr(void *context, const struct expr *expr)
{
    struct function_facts *facts = context;
    const struct variable *callee = expr->kind == EXPR_CALL ? expr_callee(expr) : NULL;
    facts->traits |= traits_of(expr);
    if (expr->kind == EXPR_ASSIGN && expr->b->kind == EXPR_BUILTIN &&
        builtins[expr->b->op].form == FORM_ATOMIC)
        facts->traits |= TRAIT_WAITS;
    if (callee && callee->facts)
        facts->weight = MIN(facts->weight + callee->facts->weight, HEAVIEST);
}

static void add_stmt(void *context, struct stmt *stmt)
{
    struct function_facts *facts = context;
    facts->weight++;
    if (stmt->kind == STMT_SHARE || stmt->kind == STMT_ONCE ||
        (stmt->variable && stmt->variable->is_of_block))
        facts->traits |= stmt->kind == STMT_SHARE ? TRAIT_THREADS | TRAIT_BLOCK : TRAIT_THREADS;
}

/* Callees come first, so only a cycle takes another round. */
void traits_find(const struct reach *reach)
{
    for (bool may_grow = true; may_grow;) {
        bool has_grown = false, has_cycle = false;
        for (size_t i = 0; i < reach->functions.count; i++) {
            struct variable *function = reach->functions.items[i];
            struct function_facts *facts = function->facts;
            const unsigned before = facts->traits;
            facts->weight = 0;
            stmt_walk(function->body, add_stmt, facts);
            stmt_visit(function->body, add_expr, facts);
            has_grown |= facts->traits != before;
            has_cycle |= facts->recurses;
        }
        may_grow = has_grown && has_cycle;
    }
}
