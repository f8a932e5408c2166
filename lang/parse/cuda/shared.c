/* A __shared__ variable is one for its block, whichever functions name it. So it becomes a local of
 * each kernel that reaches it, and a pointer to it one more parameter of the functions between. */
#include "lang/limits.h"
#include "lang/parse/cuda/cxx.h"
#include "lang/tree/walk.h"

struct lifting {
    struct parser *p;
    struct function *function;
    bool has_grown;
};

static void add_use(struct lifting *lifting, struct variable *variable)
{
    struct entity *entity = entity_of(lifting->p, lifting->function, MADE, variable);
    spend(lifting->p, 1);
    if (!entity->was_sought)
        LIST_ADD(lifting->p->job, &lifting->function->shared, variable);
    lifting->has_grown |= !entity->was_sought;
    entity->was_sought = true;
}

static void note_use(void *context, const struct expr *expr)
{
    struct variable *variable = expr->kind == EXPR_VARIABLE ? expr->variable : NULL;
    if (variable && variable->home == HOME_SHARED)
        add_use(context, variable);
    for (size_t i = 0; variable && variable->source && i < variable->source->shared.count; i++)
        add_use(context, variable->source->shared.items[i]);
}

static struct expr *object_for(const struct lifting *lifting, const struct variable *shared)
{
    struct variable *own = entity_of(lifting->p, lifting->function, MADE, shared)->binding.variable;
    struct expr *object = expr_variable(lifting->p->job, own);
    return own->is_shared ? object : expr_deref(lifting->p->job, object);
}

/* A node may stand in the tree twice. */
static void redirect(void *context, const struct expr *expr)
{
    const struct lifting *lifting = context;
    struct job *job = lifting->p->job;
    struct expr *node = (struct expr *)(uintptr_t)expr;
    const struct variable *callee = expr->kind == EXPR_CALL ? expr_callee(expr) : NULL;
    if (expr->kind == EXPR_VARIABLE && expr->variable->home == HOME_SHARED)
        *node = *as_placed(object_for(lifting, expr->variable), expr->place);
    if (!callee || !callee->source || expr->argument_count == callee->parameters.count)
        return;
    const variable_list *shared = &callee->source->shared;
    struct expr **arguments = job_allocate(job, callee->parameters.count * sizeof(struct expr *));
    node->arguments =
        memcpy(arguments, expr->arguments, expr->argument_count * sizeof(struct expr *));
    for (size_t i = 0; i < shared->count; i++)
        arguments[node->argument_count++] = expr_address(job, object_for(lifting, shared->items[i]),
                                                         type_pointer(job, shared->items[i]->type));
}

static void give_variables(struct parser *p, struct function *function)
{
    struct variable *variable = function->variable;
    struct kernel *kernel = variable->kernel;
    if (function->is_address_taken && function->shared.count > 0)
        report_error(p->job, variable->place,
                     "Kiln does not support the address of a function that uses __shared__ "
                     "variables, as '%s' does",
                     variable->name->text);
    for (size_t i = 0; i < function->shared.count; i++) {
        const struct variable *shared = function->shared.items[i];
        struct variable *own =
            variable_make(p->job, p->program, STORAGE_LOCAL,
                          kernel ? shared->type : type_pointer(p->job, shared->type));
        entity_of(p, function, MADE, shared)->binding.variable = own;
        own->name = shared->name;
        own->place = shared->place;
        own->shadows = true;
        if (!kernel) {
            LIST_ADD(p->job, &variable->parameters, own);
            continue;
        }
        own->is_shared = own->is_of_block = true;
        own->alignment = shared->alignment;
        variable->body =
            NEW(p->job, struct stmt, .kind = STMT_DECLARE, .variable = own, .next = variable->body);
        if (shared == p->cxx->dynamic_shared)
            own->home = HOME_DYNAMIC_SHARED;
        else
            kernel->shared_bytes =
                roundup(kernel->shared_bytes,
                        (int64_t)MAX(own->alignment, type_alignment(own->type))) +
                type_bytes(own->type);
        if (kernel->shared_bytes > BLOCK_MAX_SHARED_BYTES)
            refuse_limit(p->job, shared->place,
                         "the __shared__ variables of '%s' take %ld bytes, past CUDA's limit of %d",
                         kernel->name->text, (long)kernel->shared_bytes, BLOCK_MAX_SHARED_BYTES);
    }
}

void lift_shared_variables(struct parser *p)
{
    struct function *const *functions = p->cxx->reached.items;
    const size_t count = p->cxx->reached.count;
    struct lifting lifting = {.p = p, .has_grown = true};
    while (lifting.has_grown) {
        lifting.has_grown = false;
        for (size_t i = count; i-- > 0;) {
            lifting.function = functions[i];
            stmt_visit(functions[i]->variable->body, note_use, &lifting);
        }
        spend(p, p->cxx->steps / 64);
    }
    for (size_t i = 0; i < count; i++)
        give_variables(p, functions[i]);
    for (size_t i = 0; i < count; i++) {
        lifting.function = functions[i];
        stmt_visit(functions[i]->variable->body, redirect, &lifting);
    }
}
