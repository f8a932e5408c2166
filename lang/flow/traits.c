#include "lang/flow/traits.h"

#include "lang/flow/path.h"
#include "lang/tree/library.h"

#define HEAVIEST ((size_t)1 << 30)

static unsigned traits_of_builtin(enum builtin builtin)
{
    const enum builtin_form form = builtins[builtin].form;
    if (builtin_is_collective(builtin))
        return TRAIT_THREADS | TRAIT_MEETS;
    if (builtin == BUILTIN_THREAD_ID || builtin == BUILTIN_CALLER || builtin == BUILTIN_SET_CALLER)
        return TRAIT_THREADS;
    if (form == FORM_BLOCK_NUMBER || form == FORM_RAISE || builtin == BUILTIN_FAIL ||
        builtin == BUILTIN_PLACE || builtin == BUILTIN_SHARE)
        return TRAIT_BLOCK;
    return form == FORM_ATOMIC ? TRAIT_COUNTS : builtin == BUILTIN_ROOM ? TRAIT_ALLOCATES : 0;
}

static unsigned traits_of_import(const struct import *import)
{
    const char *name = import->name;
    if (import->is_pure)
        return 0;
    if (strcmp(name, "printf") == 0 || starts_with(name, "put"))
        return TRAIT_COUNTS;
    return strstr(name, "alloc") ? TRAIT_ALLOCATES : TRAIT_STORES;
}

unsigned traits_of(const struct expr *expr)
{
    if (expr->kind == EXPR_BUILTIN)
        return traits_of_builtin((enum builtin)expr->op);
    if (expr->kind != EXPR_CALL)
        return expr->type->qualifiers & QUALIFIER_VOLATILE ? TRAIT_WAITS : 0;
    const struct variable *callee = expr_callee(expr);
    return !callee          ? (unsigned)expr->op
           : callee->import ? traits_of_import(callee->import)
                            : callee->facts->traits;
}

struct summing {
    struct function_facts *facts;
    unsigned of_anyone;
};

static void add_store(void *context, const struct mention *mention)
{
    struct function_facts *facts = context;
    if (mention->kind == MENTION_WRITE && !variable_is_own(mention->path->root))
        facts->traits |= TRAIT_STORES;
}

static void add_expr(void *context, const struct expr *expr)
{
    const struct summing *summing = context;
    struct function_facts *facts = summing->facts;
    const struct variable *callee = expr->kind == EXPR_CALL ? expr_callee(expr) : NULL;
    if (expr->kind == EXPR_CALL && !callee) /* it keeps the traits of all that it may call */
        ((struct expr *)(uintptr_t)expr)->op = (int)summing->of_anyone;
    facts->traits |= traits_of(expr) & (call_moves_bytes(expr) ? 0 : ~0U);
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
            stmt_visit(function->body, add_expr,
                       &(struct summing){facts, reach->anyone.facts->traits});
            mentions_visit_all(function->body, add_store, facts);
            for (size_t k = 0; k < facts->callees.count; k++)
                facts->traits |= facts->callees.items[k]->facts->traits;
            has_grown |= facts->traits != before;
            has_cycle |= facts->recurses;
        }
        may_grow = has_grown && has_cycle;
    }
}
