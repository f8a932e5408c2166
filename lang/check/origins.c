#include "lang/check/origins.h"

#include "lang/flow/traits.h"

struct suspect *suspect_of(struct checking *c, struct variable *variable)
{
    struct watched *watched = watched_of(c, variable);
    if (!watched->suspect)
        watched->suspect = job_allocate(c->l->job, sizeof *watched->suspect);
    return watched->suspect;
}

bool is_users(const struct variable *function)
{
    const struct origin *origin = function ? place_in_file(function->place).origin : NULL;
    return origin && !origin->is_kilns && function->body;
}

struct variable *local_of(struct expr *object)
{
    struct path path = {0};
    if (object)
        path_of_object(object, &path);
    return variable_is_own(path.root) ? path.root : NULL;
}

/* ---- Statements ---- */

/* The part of a local that a pointer is the address of, or null. */
static struct expr *local_at(const struct expr *pointer)
{
    while (pointer->kind == EXPR_CONVERT || pointer->kind == EXPR_OFFSET)
        pointer = pointer->a;
    return pointer->kind == EXPR_ADDRESS && local_of(pointer->a) ? pointer->a : NULL;
}

/* An atomic sets what it is given. A call in KILN_ONCE is taken to set a number. */
struct expr *local_set_by(const struct stmt *stmt, const struct stmt *sharing)
{
    const struct expr *action = stmt_action(stmt);
    const bool is_atomic =
        action && action->kind == EXPR_BUILTIN && builtins[action->op].form == FORM_ATOMIC;
    const bool is_once = sharing && sharing->kind == STMT_ONCE;
    for (size_t i = 0; action && (is_atomic || is_once) && i < action->argument_count; i++) {
        const struct type *type = action->arguments[i]->type;
        struct expr *object = type->kind == TYPE_POINTER ? local_at(action->arguments[i]) : NULL;
        if (object && !(type->base->qualifiers & QUALIFIER_CONST) &&
            (is_atomic || type_is_scalar(object->type)))
            return object;
    }
    const bool assigns = stmt->kind == STMT_EXPR && stmt->a->kind == EXPR_ASSIGN;
    return assigns && local_of(stmt->a->a) ? stmt->a->a : NULL;
}

bool outlives(struct checking *c, struct variable *local, const struct stmt *sharing)
{
    return sharing && local && local->name && suspect_of(c, local)->home != sharing;
}

void choosing_enter(struct checking *c, struct choosing *choosing, const struct stmt *stmt)
{
    if (stmt->kind >= STMT_GOTO)
        choosing->has_jumped |= choosing->branch != NULL;
    else if (!choosing->branch && stmt->body && origins_of(c, stmt->a) & (FROM_DATA | FROM_SUSPECT))
        choosing->branch = stmt;
}

/* ---- Expressions ---- */

struct reading {
    struct checking *c;
    const struct expr *target;
    unsigned origins;
};

static bool is_input(const struct variable *function, const struct expr *pointer)
{
    for (size_t i = 0; function->kernel && i < function->parameters.count; i++)
        if (pointer->kind == EXPR_VARIABLE && pointer->variable == function->parameters.items[i])
            return pointer->type->base->qualifiers & QUALIFIER_CONST;
    return expr_is_builtin(pointer, BUILTIN_CONSTANT_MEMORY);
}

static void note_reading(void *context, const struct mention *mention)
{
    struct reading *r = context;
    const struct path *path = mention->path;
    if (mention->kind != MENTION_READ ||
        (!variable_is_own(path->root) && r->target && exprs_are_alike(mention->object, r->target)))
        return;
    unsigned address = origins_of(r->c, path->pointer);
    for (size_t i = 0; i < path->term_count; i++)
        address |= origins_of(r->c, path->terms[i].index);
    r->origins |= address & FROM_INDEX ? FROM_ELEMENT : 0;
    if (variable_is_own(path->root))
        r->origins |= suspect_of(r->c, path->root)->origins;
    else if (path->root)
        r->origins |= FROM_DATA | FROM_LOAD | (path->root->is_of_block ? FROM_OTHERS : 0);
    else if (!expr_is_builtin(path->pointer, BUILTIN_PARAMS))
        r->origins |=
            FROM_DATA | FROM_LOAD | (is_input(r->c->l->function, path->pointer) ? 0 : FROM_OTHERS);
}

unsigned origins_of(struct checking *c, struct expr *expr)
{
    if (!expr)
        return 0;
    struct reading reading = {c, expr->kind == EXPR_ASSIGN ? expr->a : NULL, 0};
    mentions_visit(expr, note_reading, &reading);
    return reading.origins;
}

/* ---- The whole program ---- */

struct survey {
    struct checking *c;
    struct choosing choosing;
    bool has_grown;
};

static void add_origins(struct survey *s, struct variable *variable, unsigned origins)
{
    struct suspect *suspect = suspect_of(s->c, variable);
    origins &= ~(unsigned)FROM_LOAD;
    s->has_grown |= (origins & ~suspect->origins) != 0;
    suspect->origins |= origins;
}

static void note_alias(void *context, const struct mention *mention)
{
    if (mention->kind == MENTION_ESCAPE && variable_is_own(mention->path->root))
        suspect_of(context, mention->path->root)->is_aliased = true;
}

/* Returns the origins of its result. */
static unsigned survey_action(struct survey *s, struct expr *action)
{
    struct variable *callee = action->kind == EXPR_CALL ? expr_callee(action) : NULL;
    const unsigned given = origins_of(s->c, action);
    if (!callee || !is_users(callee))
        return traits_of(action) & (TRAIT_MEETS | TRAIT_COUNTS) ? FROM_DATA | FROM_OTHERS : given;
    for (size_t i = 0; i < MIN(callee->parameters.count, action->argument_count); i++)
        add_origins(s, callee->parameters.items[i],
                    origins_of(s->c, action->arguments[i]) &
                        ~(unsigned)(FROM_INDEX | FROM_ELEMENT));
    return given | FROM_DATA | (given & FROM_INDEX ? FROM_ELEMENT : 0) |
           suspect_of(s->c, callee)->origins;
}

static void survey_effect(struct survey *s, const struct stmt *stmt, const struct stmt *sharing)
{
    struct checking *c = s->c;
    struct expr *action = stmt_action(stmt);
    struct variable *local = local_of(local_set_by(stmt, sharing));
    unsigned origins = action ? survey_action(s, action) : origins_of(c, stmt->a);
    origins |= is_chosen(&s->choosing) ? FROM_DATA : 0;
    if (!action)
        mentions_visit(stmt->a, note_alias, c);
    if (outlives(c, local, sharing))
        origins = FROM_SUSPECT | FROM_DATA;
    if (local || stmt->kind == STMT_RETURN)
        add_origins(s, local ? local : c->l->function, origins);
}

static void survey_list(struct survey *s, const struct stmt *first, const struct stmt *outer)
{
    for (const struct stmt *stmt = first; stmt; stmt = stmt->next) {
        const struct stmt *sharing = !outer && is_sharing(stmt) ? stmt : outer;
        struct variable *const declared[] = {stmt->variable, stmt->inner};
        for (size_t i = 0; i < COUNT_OF(declared) && declared[i]; i++) {
            suspect_of(s->c, declared[i])->home = sharing;
            add_origins(s, declared[i], is_sharing(stmt) ? FROM_INDEX : 0);
        }
        choosing_enter(s->c, &s->choosing, stmt);
        if (stmt->kind == STMT_EXPR || stmt->kind == STMT_RETURN)
            survey_effect(s, stmt, sharing);
        survey_list(s, stmt->body, sharing);
        survey_list(s, stmt->other, sharing);
        choosing_leave(&s->choosing, stmt);
    }
}

/* A call through a pointer fills in no slots. */
static void give_slots(struct checking *c, struct variable *function)
{
    int slot = 0;
    for (size_t i = 0; !function->facts->is_address_taken && i < function->parameters.count; i++) {
        LIST_ADD(c->l->job, &suspect_of(c, function)->parameters, function->parameters.items[i]);
        struct suspect *parameter = suspect_of(c, function->parameters.items[i]);
        if (!function->kernel && parameter->origins & FROM_SUSPECT && ++slot < CHECK_TAGS)
            parameter->slot = slot;
    }
}

void origins_find(struct checking *c)
{
    const variable_list *functions = &c->l->reach->functions;
    struct survey s = {.c = c, .has_grown = true};
    while (s.has_grown) {
        s.has_grown = false;
        for (size_t i = 0; i < functions->count; i++) {
            s.choosing = (struct choosing){0};
            if (is_users(c->l->function = functions->items[i]))
                survey_list(&s, c->l->function->body, NULL);
        }
    }
    for (size_t i = 0; i < functions->count; i++)
        if (is_users(functions->items[i]))
            give_slots(c, functions->items[i]);
}
