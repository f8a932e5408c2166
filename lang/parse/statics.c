/* Each build of a kernel has static variables of its own, so what it wrote there would be lost as
 * another tier took over. Those that are written by name therefore become the program's, as CUDA's
 * __device__ variables are. For writes to the rest, see lang/lower/statics.h.
 *
 *     static int count;  ...  count++;              (*(int *)(variables + 16))++;
 */
#include "lang/limits.h"
#include "lang/parse/parser.h"
#include "lang/tree/walk.h"

/* ---- Which are written ---- */

/* An address may be of what lies in one build, and lasts no longer. */
static bool may_move(const struct variable *variable)
{
    return static_is_writable(variable) && variable->is_defined && variable->name &&
           !type_holds_pointer(variable->type) && variable->data.relocations.count == 0 &&
           !variable->is_in_initialiser && static_bytes(variable) == type_bytes(variable->type) &&
           variable->alignment <= VARIABLE_MAX_ALIGNMENT;
}

/* For an object, or a pointer to one. */
static void note_target(const struct expr *expr, bool is_object)
{
    for (; expr->kind != EXPR_VARIABLE; expr = expr->a) {
        if (is_object ? expr->kind != EXPR_MEMBER && expr->kind != EXPR_DEREF
                      : expr->kind != EXPR_OFFSET && expr->kind != EXPR_CONVERT &&
                            expr->kind != EXPR_ADDRESS)
            return;
        is_object = expr->kind == EXPR_MEMBER || expr->kind == EXPR_ADDRESS;
    }
    if (is_object && may_move(expr->variable))
        expr->variable->home = HOME_DEVICE;
}

static void note_writes(void *context, const struct expr *expr)
{
    (void)context;
    if (expr->kind == EXPR_ASSIGN)
        note_target(expr->a, true);
    if (expr->kind == EXPR_CALL || expr->kind == EXPR_BUILTIN)
        for (size_t i = 0; i < expr->argument_count; i++)
            if (call_writes_through(expr, i))
                note_target(expr->arguments[i], false);
}

/* ---- Moving them ---- */

struct moving {
    struct job *job;
    struct variable *function;
};

/* The normaliser gives the builtin its context. */
static void redirect(void *context, const struct expr *expr)
{
    const struct moving *moving = context;
    struct job *job = moving->job;
    const struct variable *variable = expr->kind == EXPR_VARIABLE ? expr->variable : NULL;
    if (!variable || variable->home != HOME_DEVICE)
        return;
    struct expr *start = expr_offset(
        job, expr_builtin(job, BUILTIN_VARIABLES, type_pointer(job, &type_char), NULL, NULL, 0),
        expr_integer(job, &type_long, (uint64_t)variable->offset));
    struct expr *object = expr_deref(job, expr_convert(job, start, type_pointer(job, expr->type)));
    object->place = expr->place;
    *(struct expr *)(uintptr_t)expr = *object;
    moving->function->makes_pointers = true;
}

void move_written_statics(struct parser *p)
{
    bool has_any = false;
    for (size_t i = 0; i < p->statics.count; i++)
        has_any |= may_move(p->statics.items[i]);
    if (!has_any || p->job->reads_outline)
        return;
    for (size_t i = 0; i < p->functions.count; i++)
        stmt_visit(p->functions.items[i]->body, note_writes, NULL);
    for (size_t i = 0; i < p->statics.count; i++)
        if (p->statics.items[i]->home == HOME_DEVICE)
            add_program_variable(p, p->statics.items[i], p->statics.items[i]->name);
    for (size_t i = 0; i < p->functions.count; i++)
        stmt_visit(p->functions.items[i]->body, redirect,
                   &(struct moving){p->job, p->functions.items[i]});
}
