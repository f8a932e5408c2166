#include "lang/check/locals.h"

#include "lang/check/calls.h"

/* How far past a declaration its first value is looked for. */
#define STATEMENTS_SEARCHED 16

/* ---- Surveying ---- */

static void note_address(void *context, const struct expr *expr)
{
    const struct expr *object = expr->kind == EXPR_ADDRESS ? expr->a : NULL;
    if (object && object->kind == EXPR_VARIABLE && object->variable->storage <= STORAGE_TEMPORARY)
        watched_of(context, object->variable)->is_in_memory = true;
}

struct search {
    const struct variable *variable;
    bool is_found;
};

static void note_mention(void *context, const struct expr *expr)
{
    struct search *search = context;
    search->is_found |= expr->kind == EXPR_VARIABLE && expr->variable == search->variable;
}

static bool is_set_at_once(const struct stmt *declaration)
{
    struct search search = {declaration->variable, false};
    const struct stmt *stmt = declaration->next;
    for (int i = 0; stmt && i < STATEMENTS_SEARCHED; i++, stmt = stmt->next) {
        if (stmt->kind != STMT_EXPR && stmt->kind != STMT_DECLARE)
            return false;
        const bool assigns = stmt->a && stmt->a->kind == EXPR_ASSIGN &&
                             stmt->a->a->kind == EXPR_VARIABLE &&
                             stmt->a->a->variable == search.variable;
        expr_visit(assigns ? stmt->a->b : stmt->a, note_mention, &search);
        if (assigns || search.is_found)
            return !search.is_found;
    }
    return false;
}

static void give_doubt(struct checking *c, struct variable *variable)
{
    struct watched *watched = watched_of(c, variable);
    if (!watched->doubt && !watched->is_in_memory && variable->storage <= STORAGE_TEMPORARY)
        watched->doubt = add_copy(c->l, make_int(c->l, 0));
}

static bool may_be_doubtful(const struct expr *value)
{
    while (value->kind == EXPR_CONVERT)
        value = value->a;
    if (value->kind == EXPR_BUILTIN)
        return builtins[value->op].form == FORM_BROADCAST || value->op == BUILTIN_EXCHANGE;
    if (value->kind == EXPR_CALL)
        return passes_doubts(expr_callee(value));
    return value->kind == EXPR_VARIABLE && value->variable->watched &&
           value->variable->watched->doubt;
}

static void find_doubts(void *context, struct stmt *stmt)
{
    struct checking *c = context;
    struct variable *variable = stmt->variable;
    if (stmt->kind == STMT_DECLARE && !stmt->a && !c->is_library && variable->name &&
        !watched_of(c, variable)->is_in_memory && !is_set_at_once(stmt)) {
        give_doubt(c, variable);
        variable->watched->number =
            table_variable(&c->table, CHECK_NAME, variable->name, variable->type, variable->place);
    } else if (stmt->kind == STMT_EXPR && stmt->a->kind == EXPR_ASSIGN &&
               stmt->a->a->kind == EXPR_VARIABLE && may_be_doubtful(stmt->a->b)) {
        give_doubt(c, stmt->a->a->variable);
    }
}

/* The variable of such an array is a pointer to it. */
static void find_variable_array(void *context, struct stmt *stmt)
{
    if (stmt->kind == STMT_DECLARE && stmt->a)
        watched_of(context, stmt->variable)->is_in_memory = false;
    if (stmt->kind == STMT_DECLARE && stmt->a)
        stmt->variable->watched->number = -1;
}

/* ---- Objects ---- */

static int list_variable(struct checking *c, const struct variable *variable, bool has_length)
{
    const enum check_kind kind =
        variable->home == HOME_DYNAMIC_SHARED ? CHECK_DYNAMIC_SHARED
        : !variable->is_of_block              ? CHECK_LOCAL
        : variable->name && starts_with(variable->name->text, "kiln_private_") ? CHECK_PRIVATE
                                                                               : CHECK_SHARED;
    const int number =
        table_variable(&c->table, kind, variable->name,
                       has_length ? variable->type : type_array(c->l->job, variable->type->base, 0),
                       variable->place);
    struct check_variable *listed = &c->table.variables.items[number];
    listed->alignment = MAX(listed->alignment, variable->alignment);
    listed->element = kind == CHECK_DYNAMIC_SHARED ? -1 : listed->element;
    return number;
}

static void set_place(struct checking *c, struct variable *variable, struct expr *object)
{
    struct watched *watched = variable->watched;
    watched->place.object = add_copy(c->l, object);
    if (watched->is_in_memory)
        watched->place.address =
            add_copy(c->l, at_offset(c, watched->place.object, 0, c->bytes_type));
}

/* Returns whether the thread has any of its own. */
static bool add_objects(struct checking *c, const variable_list *variables)
{
    struct lowering *l = c->l;
    variable_list own = {0};
    for (size_t i = 0; i < variables->count; i++) {
        struct variable *variable = variables->items[i];
        const struct watched *watched = variable->watched;
        if (!watched->is_in_memory && watched->number >= 0)
            continue;
        if (variable->is_of_block)
            set_place(c, variable,
                      object_numbered(c, list_variable(c, variable, watched->is_in_memory)));
        else
            LIST_ADD(l->job, &own, variable);
    }
    if (own.count == 0)
        return false;
    struct expr *objects = add_hook(
        c, PORT(enter), c->bytes_type,
        ARGUMENTS(make_int(l, (int)c->table.variables.count), make_int(l, (int)own.count)));
    for (size_t i = 0; i < own.count; i++) {
        list_variable(c, own.items[i], own.items[i]->watched->is_in_memory);
        set_place(c, own.items[i],
                  at_offset(c, objects, (int64_t)(i * sizeof(void *)), c->bytes_type));
    }
    return true;
}

/* ---- Parameters ---- */

static struct expr *add_parameter(struct checking *c, const struct type *type)
{
    struct lowering *l = c->l;
    struct variable *parameter = variable_make(l->job, l->program, STORAGE_LOCAL, type);
    LIST_ADD(l->job, &l->function->failure_parameters, parameter);
    return expr_variable(l->job, parameter);
}

static struct expr *object_of_argument(struct checking *c, size_t index)
{
    const struct field *field = &c->l->function->kernel->arguments.list.items[index];
    if (field->role == KILN_ROLE_VAL)
        return add_resolving(c,
                             expr_variable(c->l->job, c->l->function->parameters.items[index + 1]));
    const int number = table_variable(&c->table, CHECK_ARGUMENT, field->name,
                                      type_array(c->l->job, field->type, 0), field->place);
    const struct variable *kernel = c->l->function;
    c->table.variables.items[number].offset = (int64_t)index;
    /* CUDA may cast `const` away, unless the pointer is `__restrict__`. */
    c->table.variables.items[number].is_input =
        field->role == KILN_ROLE_IN && (!c->l->job->is_cuda || !kernel->makes_pointers ||
                                        kernel->parameters.items[index + 1]->type->is_restrict);
    return object_numbered(c, number);
}

static void take_struct(struct checking *c, size_t index)
{
    struct lowering *l = c->l;
    struct job *job = l->job;
    struct variable *own = l->function->parameters.items[index];
    const bool is_kernel = l->function->kernel;
    struct variable *given = l->function->parameters.items[index] =
        variable_make(job, l->program, STORAGE_LOCAL, is_kernel ? own->type : c->bytes_type);
    struct expr *from = expr_variable(job, given);
    add_copying(c, own->watched->place,
                is_kernel ? (struct pointer){expr_address(job, from, type_pointer(job, own->type)),
                                             expr_integer(job, c->bytes_type, 0)}
                          : (struct pointer){from, add_parameter(c, c->bytes_type)},
                own->type, c->caller_line);
}

static void take_parameter(struct checking *c, size_t index)
{
    struct lowering *l = c->l;
    struct variable *own = l->function->parameters.items[index];
    struct watched *watched = own->watched;
    struct value value = {.expr = expr_variable(l->job, own)};
    if (has_object(c, own->type))
        value.object = l->function->kernel ? add_copy(l, object_of_argument(c, index - 1))
                                           : add_parameter(c, c->bytes_type);
    if (passes_doubts(l->function) && type_is_number(own->type))
        value.doubt = add_parameter(c, &type_int);
    if (!watched->is_in_memory) {
        watched->place.object = value.object;
        watched->doubt = value.doubt;
        return;
    }
    struct expr *target = value.expr;
    value.expr = expr_variable(l->job, l->function->parameters.items[index] = variable_make(
                                           l->job, l->program, STORAGE_LOCAL, own->type));
    check_store(c, target, value);
}

static void add_hidden_parameters(struct checking *c, struct frame *frame)
{
    struct variable *function = c->l->function;
    c->port = add_parameter(c, c->bytes_type);
    c->caller_line = add_parameter(c, &type_int);
    c->caller_level = add_parameter(c, &type_int);
    if (!function->type->base->record)
        return;
    frame->result.address = add_parameter(c, c->bytes_type);
    frame->result.object = add_parameter(c, c->bytes_type);
    struct type *type = memcpy(job_allocate(c->l->job, sizeof *type), function->type, sizeof *type);
    type->base = &type_void;
    function->type = type;
}

struct frame locals_open(struct checking *c)
{
    struct lowering *l = c->l;
    struct variable *function = l->function;
    const variable_list *const lists[] = {&function->parameters, &function->facts->locals};
    variable_list all = {0};
    struct frame frame = {0};
    if (!function->kernel)
        add_hidden_parameters(c, &frame);
    for (size_t k = 0; k < COUNT_OF(lists); k++) {
        for (size_t i = 0; i < lists[k]->count; i++) {
            struct variable *variable = lists[k]->items[i];
            watched_of(c, variable)->is_in_memory =
                type_is_aggregate(variable->type) || variable->is_of_block;
            LIST_ADD(l->job, &all, variable);
        }
    }
    stmt_visit(function->body, note_address, c);
    stmt_walk(function->body, find_variable_array, c);
    frame.has_locals = add_objects(c, &all);
    for (size_t i = 0; i < function->parameters.count; i++)
        (function->parameters.items[i]->type->record ? take_struct : take_parameter)(c, i);
    for (size_t i = function->parameters.count; i < all.count; i++) {
        struct variable *variable = all.items[i];
        variable->shadows = true;
        variable->storage = STORAGE_TEMPORARY;
        if (has_object(c, variable->type) && !variable->watched->place.object)
            variable->watched->place.object = add_copy(l, object_numbered(c, CHECK_UNKNOWN));
    }
    stmt_walk(function->body, find_doubts, c);
    return frame;
}

void locals_declare(struct checking *c, const struct stmt *declaration, bool may_repeat)
{
    struct lowering *l = c->l;
    struct variable *variable = declaration->variable;
    const struct watched *watched = variable->watched;
    struct expr *own = expr_variable(l->job, variable);
    if (declaration->a) {
        add_hook(c, PORT(renew), &type_void,
                 ARGUMENTS(watched->place.object,
                           make_op(l, as_long(l, check_value(c, declaration->a).expr), '*',
                                   make_long(l, type_bytes(variable->type->base)))));
        add_assignment(l, own, at_offset(c, watched->place.object, 0, own->type));
    } else if (watched->is_in_memory && may_repeat && !variable->is_of_block) {
        add_hook(c, PORT(renew), &type_void,
                 ARGUMENTS(watched->place.object, make_long(l, type_bytes(variable->type))));
    } else if (watched->doubt && watched->number > 0) {
        add_assignment(l, own, expr_convert(l->job, make_int(l, 0), own->type));
        add_assignment(l, watched->doubt, make_int(l, watched->number));
    }
}
