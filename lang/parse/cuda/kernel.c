/* What the host sees of a CUDA source: its kernels and its variables. */
#include "lang/limits.h"
#include "lang/names.h"
#include "lang/parse/cuda/cxx.h"

#include <stdlib.h>

static const char *qualify(struct parser *p, const struct item *item)
{
    const char *name = item->name->text;
    for (const struct space *space = item->space; space != p->cxx->global; space = space->outer)
        name = space->name ? job_format(p->job, "%s::%s", space->name->text, name) : name;
    return name;
}

static void add_parameter(struct parser *p, struct kernel *kernel, const struct variable *parameter)
{
    const struct type *type = parameter->type,
                      *element = type->kind == TYPE_POINTER ? type->base : type;
    const size_t count = kernel->arguments.list.count;
    if (count == LAYOUT_MAX_ARGUMENTS)
        fail(p, parameter->place, "a kernel takes at most %d arguments", LAYOUT_MAX_ARGUMENTS);
    if (type->reference || element->kind == TYPE_FUNCTION)
        fail_foreign(p, parameter->place,
                     type->reference ? "a reference as a kernel's argument"
                                     : "a pointer to a function as a kernel's argument");
    if (!is_complete(p, element) && element == type)
        fail(p, parameter->place, "the size of '%s' is not known", type_spell(p->job, type));
    if (differs_from_host(type))
        fail_foreign(p, parameter->place,
                     "an argument with members in the padding at the end of a base: fill that with "
                     "a member of the base");
    if (element == type && (size_t)type_alignment(type) > LAYOUT_MAX_ALIGNMENT)
        fail(p, parameter->place, "an argument is aligned past the limit of %zu bytes",
             LAYOUT_MAX_ALIGNMENT);
    if (roundup(kernel->arguments.bytes, (int64_t)type_alignment(type)) + type_bytes(type) >
        LAYOUT_MAX_ARGUMENT_BYTES)
        fail(p, parameter->place, "a kernel's arguments take at most %d bytes",
             LAYOUT_MAX_ARGUMENT_BYTES);
    const struct type *bare =
        type_unqualified(p->job, type_is_complete(element) ? element : &type_void);
    add_field(
        p, &kernel->arguments,
        (struct field){.role = element == type                         ? KILN_ROLE_VAL
                               : element->qualifiers & QUALIFIER_CONST ? KILN_ROLE_IN
                                                                       : KILN_ROLE_INOUT,
                       .name = parameter->name
                                   ? parameter->name
                                   : name_of(p->job, job_format(p->job, "argument%zu", count + 1)),
                       .type = bare,
                       .spelling = type_spell(p->job, bare),
                       .place = parameter->place},
        type);
}

static void add_kernel(struct parser *p, struct function *function, const char *name,
                       const variable_list *parameters, size_t first)
{
    const struct attributes *attributes = &function->declarator.attributes;
    struct text *tidy = job_text(p->job);
    name_tidy(name, tidy);
    struct kernel *kernel = NEW(
        p->job, struct kernel, .name = name_of(p->job, text_string(tidy)),
        .function = function->variable,
        .bounds = {MIN(attributes->most_threads, BLOCK_MAX_THREADS), attributes->min_blocks, 0});
    if (function->variable->type->base->kind != TYPE_VOID)
        fail(p, function->variable->place, "a kernel returns void");
    for (size_t i = first; i < parameters->count; i++)
        add_parameter(p, kernel, parameters->items[i]);
    function->variable->kernel = kernel;
    LIST_ADD(p->job, &p->program->kernels, kernel);
}

static int compare_kernels(const void *left, const void *right)
{
    return strcmp((*(struct kernel *const *)left)->name->text,
                  (*(struct kernel *const *)right)->name->text);
}

static void sort_kernels(struct program *program)
{
    if (program->kernels.count > 1)
        qsort(program->kernels.items, program->kernels.count, sizeof(struct kernel *),
              compare_kernels);
}

/* ---- All of them ---- */

static size_t count_namesakes(struct parser *p, const struct item *item)
{
    const item_list *items = &entity_of(p, item->space, ORDINARY, item->name)->items;
    size_t count = 0;
    for (size_t i = 0; i < items->count && count < 2; i++)
        count += items->items[i]->marks & MARK_GLOBAL && items->items[i]->body;
    return count;
}

static const char *spell_parameters(struct parser *p, const struct type *type)
{
    const char *list = "";
    for (int64_t i = 0; i < type->length; i++)
        list = job_format(p->job, "%s%s%s", list, i > 0 ? ", " : "",
                          type_spell(p->job, type_unqualified(p->job, type->parameters[i])));
    return list;
}

/* One that is overloaded is told by its parameters' types. */
static void list_kernel(struct parser *p, void *context)
{
    struct item *item = context;
    struct function *function = function_of(p, item, NULL, ALOUD);
    if (!function)
        fail_quietly(p);
    const char *name = qualify(p, item);
    if (count_namesakes(p, item) > 1)
        name = job_format(p->job, "%s(%s)", name, spell_parameters(p, function->variable->type));
    add_kernel(p, function, name, &function->declarator.parameters, 0);
}

static void list_variable(struct parser *p, void *context)
{
    const struct item *item = context;
    struct found found = {.name = *item->word};
    look_in(p, item->space, &found);
}

void cxx_read_source(struct parser *p)
{
    struct job *job = p->job;
    struct cxx *cxx = p->cxx = job_allocate(job, sizeof *cxx);
    p->program->parser = p;
    cxx->library = make_library(p);
    p->around.space = cxx->global = make_space(p, SPACE_NAMESPACE, NULL);
    LIST_ADD(job, &cxx->global->used, cxx->library);
    cxx->placeholder = make_placeholder(p, SPACE_PARAMETER, NULL);
    cxx->dynamic_shared = variable_make(job, p->program, STORAGE_STATIC,
                                        type_array(job, &type_char, BLOCK_MAX_SHARED_BYTES));
    cxx->dynamic_shared->home = HOME_SHARED;
    cxx->dynamic_shared->alignment = 64;
    read_all_tokens(p);
    for (const struct token *token = cxx->tokens; token <= cxx->end; token++)
        if ((token = skim(p, cxx->global, token))->kind == '}')
            report_error(job, token->place, "this '}' closes nothing");
    for (size_t i = 0; i < cxx->variables.count; i++)
        if (cxx->variables.items[i]->word)
            attempt(p, cxx->end, cxx->global, QUIETLY, list_variable, cxx->variables.items[i]);
    for (size_t i = 0; i < cxx->kernels.count; i++) {
        struct item *item = cxx->kernels.items[i];
        if (item->body && (item->is_template ||
                           !attempt(p, item->start, item->space, QUIETLY, list_kernel, item)))
            LIST_ADD(job, &p->program->templates,
                     name_of(job, job_format(job, item->is_template ? "%s<...>" : "%s",
                                             qualify(p, item))));
    }
    check_assertions(p, &cxx->assertions);
}

/* ---- Those that are asked for ---- */

static _Noreturn void refuse_name(struct parser *p, const char *name, const char *why)
{
    struct text *names = job_text(p->job);
    const struct cxx *cxx = p->cxx;
    stop_at_errors(p->job);
    for (size_t i = 0; i < cxx->kernels.count && names->length < 2000; i++)
        if (cxx->kernels.items[i]->body)
            text_add_item(names,
                          job_format(p->job, cxx->kernels.items[i]->is_template ? "%s<...>" : "%s",
                                     qualify(p, cxx->kernels.items[i])));
    job_end(p->job, FAIL(KILN_ERR_NOT_FOUND, "%s has %s \"%s\"; it has: %s", p->job->path, why,
                         name, names->length > 0 ? names->data : "none"));
}

/* The namespace of the one kernel that is called so, if no name says it. */
static struct space *home_of(struct parser *p, const struct name *name)
{
    struct space *home = NULL;
    for (size_t i = 0; i < p->cxx->kernels.count; i++) {
        const struct item *item = p->cxx->kernels.items[i];
        if (item->name == name && item->space != home)
            home = home || item->space == p->cxx->global ? p->cxx->global : item->space;
    }
    return home ? home : p->cxx->global;
}

static void parse_kernel_id(struct parser *p, void *found)
{
    *(struct found *)found = parse_id(p, NULL);
}

static struct function *find_kernel(struct parser *p, const char *name)
{
    struct found found = {0};
    struct function *chosen = NULL;
    const struct token *start = position(p), *brackets = start;
    bool has_kernel = false;
    for (size_t i = 0; i < p->cxx->kernels.count; i++)
        for (const struct token *token = start; token->kind == TOKEN_NAME || token->kind == SCOPE;
             token++)
            has_kernel |= p->cxx->kernels.items[i]->name == token->name;
    if (!has_kernel)
        refuse_name(p, name, "no kernel");
    replay(p, start, home_of(p, start->name), ALOUD, parse_kernel_id, &found);
    while (brackets->kind != TOKEN_END && brackets->kind != '(')
        brackets = brackets->kind == '<' ? past_angles(brackets) : brackets + 1;
    const struct type *type = NULL;
    if (brackets->kind == '(') {
        seek(p, brackets);
        type = parse_declarator(p, &(struct specifiers){.type = &type_void}).type;
    }
    for (size_t i = 0; i < found.functions.count; i++) {
        struct item *item = found.functions.items[i];
        struct function *function =
            item->marks & MARK_GLOBAL && (item->is_template || !found.has_arguments)
                ? function_of(p, item, &found.arguments, QUIETLY)
                : NULL;
        if (!function || (!item->body && !item->is_template && count_namesakes(p, item) > 0) ||
            (type && !is_same_unqualified(type, function->variable->type)))
            continue;
        if (chosen && !have_same_signature(chosen, function))
            job_end(
                p->job,
                FAIL(KILN_ERR_INVALID,
                     "%s has several kernels \"%s\": name one with its parameters, as \"%s(%s)\"",
                     p->job->path, name, name, spell_parameters(p, function->variable->type)));
        chosen = chosen ? chosen : function;
    }
    for (size_t i = 0; i < found.functions.count && !chosen; i++)
        if (found.functions.items[i]->marks & MARK_GLOBAL &&
            !function_of(p, found.functions.items[i], &found.arguments, ALOUD))
            fail_quietly(p);
    if (!chosen)
        refuse_name(p, name, "no kernel");
    return chosen;
}

static void choose_kernel(struct parser *p, void *context)
{
    const char *name = context;
    struct function *function = find_kernel(p, name);
    function->use = function->variable->place;
    define_reached(p, function);
    if (function->variable->body && !p->job->errors &&
        !entity_of(p, function, MADE, NULL)->was_sought)
        add_kernel(p, function, name, &function->variable->parameters, 1);
    entity_of(p, function, MADE, NULL)->was_sought = true;
}

void parse_chosen_kernels(struct program *program, char *const *names)
{
    struct parser *p = program->parser;
    program->has_chosen = true;
    program->kernels.count = 0;
    p->is_quiet = false;
    for (; *names; names++) {
        const struct token *tokens = tokens_of_text(p, "<name>", job_format(p->job, "%s", *names));
        ((struct origin *)(uintptr_t)tokens->place.origin)->is_kilns = false;
        attempt(p, tokens, p->cxx->global, ALOUD, choose_kernel, *names);
    }
    stop_at_errors(p->job);
    place_pinned_objects(p);
    lift_shared_variables(p);
    stop_at_errors(p->job);
    sort_kernels(program);
}
