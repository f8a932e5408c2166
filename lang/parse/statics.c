/* Each build of a kernel has static variables of its own, so what it wrote there would be lost as
 * another tier took over. Those that may be written therefore become the program's, as CUDA's
 * __device__ variables are:
 *
 *     static int count;  ...  count++;              (*(int *)(variables + 16))++;
 */
#include "lang/limits.h"
#include "lang/parse/parser.h"
#include "lang/tree/walk.h"

/* ---- Which may be written ---- */

enum use { USE_READ, USE_ESCAPE, USE_WRITE };

static bool is_writable(const struct variable *variable)
{
    return variable->storage == STORAGE_STATIC && variable->is_defined && variable->name &&
           !(variable->type->qualifiers & QUALIFIER_CONST);
}

/* Addresses in initialisers differ from build to build. */
static const char *reason_to_stay(const struct variable *variable)
{
    if (variable->data.relocations.count > 0)
        return "its initialiser holds an address";
    if (variable->is_in_initialiser)
        return "its address is in a static variable's initialiser";
    if ((int64_t)variable->data.bytes.count > type_bytes(variable->type))
        return "it ends in a flexible array";
    return variable->alignment > VARIABLE_MAX_ALIGNMENT ? "its alignment is so large" : NULL;
}

static void note_variable(struct parser *p, const struct expr *expr, enum use use)
{
    struct variable *variable = expr->variable;
    if (use == USE_READ || !is_writable(variable))
        return;
    const char *reason = reason_to_stay(variable);
    if (!reason)
        variable->home = HOME_DEVICE;
    else if (use == USE_WRITE)
        report_error(p->job, expr->place.origin ? expr->place : variable->place,
                     "Kiln cannot write the static variable '%s', since %s", variable->name->text,
                     reason);
}

static void search_value(struct parser *p, const struct expr *expr, enum use use);

static void search_list(struct parser *p, const struct stmt *first)
{
    for (const struct stmt *stmt = first; stmt; stmt = stmt->next) {
        search_value(p, stmt->a, USE_ESCAPE);
        search_value(p, stmt->b, USE_ESCAPE);
        search_list(p, stmt->body);
        search_list(p, stmt->other);
    }
}

static void search_object(struct parser *p, const struct expr *object, enum use use)
{
    while (object->kind == EXPR_MEMBER)
        object = object->a;
    if (object->kind == EXPR_VARIABLE)
        note_variable(p, object, use);
    else if (object->kind == EXPR_DEREF)
        search_value(p, object->a, use);
    else
        search_value(p, object, USE_ESCAPE);
}

static void search_operands(struct parser *p, const struct expr *expr)
{
    if (expr->kind == EXPR_BLOCK)
        search_list(p, expr->body);
    search_value(p, expr->a, USE_ESCAPE);
    search_value(p, expr->b, USE_ESCAPE);
    if (expr->kind == EXPR_CALL || expr->kind == EXPR_BUILTIN)
        for (size_t i = 0; i < expr->argument_count; i++)
            search_value(p, expr->arguments[i], USE_ESCAPE);
}

/* `use` is that of what the value points to, if it is a pointer. */
static void search_value(struct parser *p, const struct expr *expr, enum use use)
{
    if (!expr)
        return;
    const bool is_pointer = expr->type->kind == TYPE_POINTER;
    if (use == USE_ESCAPE && is_pointer && expr->type->base->qualifiers & QUALIFIER_CONST)
        use = USE_READ;
    if (expr->kind == EXPR_VARIABLE || expr->kind == EXPR_MEMBER || expr->kind == EXPR_DEREF) {
        search_object(p, expr, USE_READ);
    } else if (expr->kind == EXPR_ADDRESS) {
        search_object(p, expr->a, use);
    } else if (expr->kind == EXPR_ASSIGN) {
        search_object(p, expr->a, USE_WRITE);
        search_value(p, expr->b, USE_ESCAPE);
    } else if (expr->kind == EXPR_CHOICE) {
        search_value(p, expr->a, USE_ESCAPE);
        search_value(p, expr->b, use);
        search_value(p, expr->c, use);
    } else if (is_pointer && (expr->kind == EXPR_OFFSET || expr->kind == EXPR_CONVERT)) {
        search_value(p, expr->a, use);
        search_value(p, expr->b, USE_ESCAPE);
    } else {
        search_operands(p, expr);
    }
}

/* ---- Moving them ---- */

static void add_to_program(struct parser *p, struct variable *variable)
{
    struct field_list *list = &p->program->variables;
    list->bytes = roundup(list->bytes, MAX(16, variable->alignment));
    add_field(p, list,
              (struct field){.role = KILN_ROLE_INOUT,
                             .name = variable->name,
                             .type = variable->type,
                             .spelling = type_spell(p->job, variable->type),
                             .place = variable->place,
                             .initial = &variable->data},
              variable->type);
    variable->offset = list->bytes - type_bytes(variable->type);
}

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
        has_any |= is_writable(p->statics.items[i]);
    if (!has_any || p->job->reads_outline)
        return;
    for (size_t i = 0; i < p->functions.count; i++)
        search_list(p, p->functions.items[i]->body);
    for (size_t i = 0; i < p->statics.count; i++)
        if (p->statics.items[i]->home == HOME_DEVICE)
            add_to_program(p, p->statics.items[i]);
    for (size_t i = 0; i < p->functions.count; i++)
        stmt_visit(p->functions.items[i]->body, redirect,
                   &(struct moving){p->job, p->functions.items[i]});
}
