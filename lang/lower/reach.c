#include "lang/lower/reach.h"

#include "lang/diagnostic.h"
#include "lang/lower/nesting.h"
#include "lang/lower/statics.h"
#include "lang/tree/library.h"
#include "lang/tree/walk.h"

#define MAX_CALL_DEPTH 10000
#define BEING_ORDERED SIZE_MAX

struct search {
    struct job *job;
    struct program *program;
    struct reach *reach;
    variable_list found;       /* functions, whose bodies are searched in turn */
    struct variable *function; /* the one that is being searched */
    const struct expr *callee; /* the name in the latest call, which takes no address */
    int depth;
};

struct variable *reach_address_of(struct variable *variable)
{
    variable = variable->meaning ? variable->meaning : variable;
    return variable->wrapper ? variable->wrapper : variable;
}

static void require_definition(struct search *search, const struct variable *variable,
                               struct place place)
{
    if (variable->is_defined)
        return;
    if (!variable->is_internal)
        report_foreign(search->job, place, "'%s' is declared, but not defined",
                       variable->name->text);
    report_error(search->job, place, "'%s' is declared, but not defined", variable->name->text);
    stop_at_errors(search->job);
}

static void find_function(struct search *search, struct variable *function, struct place place)
{
    require_definition(search, function, place);
    if (function->facts)
        return;
    function->facts = job_allocate(search->job, sizeof *function->facts);
    LIST_ADD(search->job, &search->found, function);
}

/* An import may be a macro, and takes no extra parameters, so a pointer goes to one that calls it.
 */
static void wrap(struct search *search, struct variable *import, struct place place)
{
    struct job *job = search->job;
    const struct type *type = import->type;
    struct expr *arguments[4];
    if (type->is_variadic)
        report_foreign(job, place, "Kiln cannot take the address of '%s'", import->name->text);
    struct variable *wrapper = import->wrapper =
        variable_make(job, search->program, STORAGE_FUNCTION, type);
    wrapper->is_defined = true;
    for (int64_t i = 0; i < type->length; i++) {
        struct variable *parameter =
            variable_make(job, search->program, STORAGE_LOCAL, type->parameters[i]);
        LIST_ADD(job, &wrapper->parameters, parameter);
        arguments[i] = expr_variable(job, parameter);
    }
    struct expr *function = expr_address(job, expr_variable(job, import), type_pointer(job, type));
    wrapper->body = NEW(job, struct stmt, .kind = STMT_RETURN,
                        .a = expr_call(job, function, arguments, (size_t)type->length));
}

static void go_deeper(struct search *search, struct place place)
{
    if (++search->depth > MAX_CALL_DEPTH)
        refuse_limit(search->job, place,
                     "calls or static pointers are nested too deeply: the limit is %d",
                     MAX_CALL_DEPTH);
}

static void find_use(struct search *search, struct variable *variable, struct place place)
{
    variable = reach_address_of(variable);
    if (variable->import)
        wrap(search, variable, place);
    variable = reach_address_of(variable);
    if (variable->storage == STORAGE_FUNCTION) {
        find_function(search, variable, place);
        if (!variable->facts->is_address_taken)
            LIST_ADD(search->job, &search->reach->anyone.facts->callees, variable);
        variable->facts->is_address_taken = true;
    } else if (variable->storage == STORAGE_STATIC && !variable->is_reached) {
        require_definition(search, variable, place);
        variable->is_reached = true;
        go_deeper(search, place);
        for (size_t i = 0; i < variable->data.relocations.count; i++)
            find_use(search, variable->data.relocations.items[i].target, variable->place);
        search->depth--;
        LIST_ADD(search->job, &search->reach->statics, variable);
    }
}

static void visit(void *context, const struct expr *expr)
{
    struct search *search = context;
    struct function_facts *facts = search->function->facts;
    if (expr->kind == EXPR_VARIABLE && expr != search->callee)
        find_use(search, expr->variable, expr->place);
    facts->may_fail |= builtin_needs_run(expr);
    if (expr->kind != EXPR_CALL)
        return;
    struct variable *callee = expr_callee(expr);
    search->callee = callee ? expr->a->a : NULL;
    if (callee && callee->import) {
        search->reach->needs_stdlib |= callee->import->needs_stdlib;
        return;
    }
    if (callee)
        find_function(search, callee, expr->place);
    LIST_ADD(search->job, &facts->callees, callee ? callee : &search->reach->anyone);
}

static void put_in_order(struct search *search, struct variable *function)
{
    struct function_facts *facts = function->facts;
    if (facts->order != 0)
        return;
    facts->order = BEING_ORDERED;
    go_deeper(search, function->place);
    for (size_t i = 0; i < facts->callees.count; i++) {
        const struct function_facts *callee = facts->callees.items[i]->facts;
        put_in_order(search, facts->callees.items[i]);
        facts->recurses |= callee->order == BEING_ORDERED;
        facts->may_fail |= callee->may_fail || facts->recurses;
        function->makes_pointers |= facts->callees.items[i]->makes_pointers || facts->recurses;
    }
    search->depth--;
    if (!search->job->is_cuda && !search->job->is_checked) /* whose own report says more */
        facts->may_fail |=
            nesting_guard(search->job, search->program, function, &search->reach->statics);
    LIST_ADD(search->job, &search->reach->functions, function);
    facts->order = search->reach->functions.count;
}

struct reach *reach_find(struct job *job, struct program *program, struct kernel *const *kernels,
                         size_t count)
{
    struct reach *reach = job_allocate(job, sizeof *reach);
    struct search search = {.job = job, .program = program, .reach = reach};
    reach->anyone.facts = job_allocate(job, sizeof *reach->anyone.facts);
    for (size_t i = 0; i < count; i++)
        find_function(&search, kernels[i]->function, (struct place){0});
    for (size_t i = 0; i < search.found.count; i++) {
        search.function = search.found.items[i];
        search.function->facts->may_fail = search.function->has_variable_arrays;
        reach->has_variable_arrays |= search.function->has_variable_arrays;
        stmt_visit(search.function->body, visit, &search);
    }
    if (!job->is_cuda && !job->is_checked) /* CUDA's are const, and the checker says more */
        statics_guard(job, program, &search.found, &reach->statics);
    for (size_t i = 0; i < count; i++)
        put_in_order(&search, kernels[i]->function);
    put_in_order(&search, &reach->anyone);
    return reach;
}
