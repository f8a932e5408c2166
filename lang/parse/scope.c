/* What names mean. The library's lie in a scope round the user's, so any of them can be redefined.
 */
#include "lang/parse/parser.h"
#include "lang/tree/library.h"
#include "lang/tree/vectors.h"

#define BUILTIN_PREFIX "__builtin_"

void scope_enter(struct parser *p)
{
    p->around.depth++;
}

void scope_leave_to(struct parser *p, int depth)
{
    for (; p->bindings && p->bindings->depth > depth; p->bindings = p->bindings->earlier)
        *p->bindings->slot = p->bindings->hidden;
    p->around.depth = depth;
}

bool at_file_scope(const struct parser *p)
{
    return p->around.depth <= p->file_depth;
}

static struct binding *first_visible(const struct parser *p, struct binding *binding)
{
    while (binding && binding->depth > 0 && binding->depth < p->file_depth)
        binding = binding->hidden;
    return binding;
}

struct binding *bound_here(const struct parser *p, struct binding *const *slot)
{
    return *slot && (*slot)->depth == p->around.depth ? *slot : NULL;
}

static struct binding *bind_in_library(struct parser *p, struct binding **slot,
                                       struct binding binding)
{
    while (*slot)
        slot = &(*slot)->hidden;
    return *slot = memcpy(job_allocate(p->job, sizeof binding), &binding, sizeof binding);
}

struct binding *bind_name(struct parser *p, struct binding **slot, struct binding binding)
{
    if (p->cursor.library && at_file_scope(p))
        return bind_in_library(p, slot, binding);
    binding.depth = p->around.depth;
    binding.slot = slot;
    binding.hidden = *slot;
    binding.earlier = p->bindings;
    return *slot = p->bindings =
               memcpy(job_allocate(p->job, sizeof binding), &binding, sizeof binding);
}

struct binding *bind_new(struct parser *p, const struct token *name, struct binding binding)
{
    if (p->cxx && at_file_scope(p))
        return cxx_bind(p, name->name, binding);
    if (bound_here(p, &name->name->ordinary))
        fail(p, name->place, "redefinition of '%s'", name->name->text);
    return bind_name(p, &name->name->ordinary, binding);
}

/* Sets aside all that the parser is in the middle of. */
static void parse_library_source(struct parser *p, const char *source)
{
    const struct parser outer = *p;
    struct lexer lexer = lexer_start(p->job, origin_of_text(p->job, "<kiln>", source));
    p->cursor = (struct cursor){.library = &lexer};
    p->around =
        (struct surroundings){.depth = outer.around.depth + 1, .recovery = outer.around.recovery};
    p->file_depth = p->around.depth;
    p->function = (struct function_state){0};
    p->sizes = NULL;
    p->cxx = NULL;
    advance(p);
    parse_declaration(p, NULL);
    p->cxx = outer.cxx;
    p->cursor = outer.cursor;
    p->around = outer.around;
    p->file_depth = outer.file_depth;
    p->function = outer.function;
    p->sizes = outer.sizes;
}

static void declare_as(struct parser *p, struct name *name, const char *other)
{
    const struct binding *meaning = look_up_in_library(p, name_of(p->job, other));
    if (meaning && meaning->variable)
        bind_in_library(p, &name->ordinary, (struct binding){.variable = meaning->variable});
}

static void declare_from_library(struct parser *p, struct name *name)
{
    const struct library_entry entry = library_lookup(name);
    const char *vector = entry.kind == LIBRARY_NONE ? vectors_find(p->job, name) : NULL;
    if (vector) {
        parse_library_source(p, vector);
    } else if (entry.kind == LIBRARY_SOURCE) {
        parse_library_source(p, entry.source);
    } else if (entry.is_own && p->pp.reading.tier != TIER_TCC) {
        declare_as(p, name, job_format(p->job, "kiln_%s_", name->text));
    } else if (entry.kind == LIBRARY_IMPORT) {
        struct variable *function =
            variable_make(p->job, p->program, STORAGE_FUNCTION, library_type(p->job, &entry));
        function->name = name;
        function->import =
            memcpy(job_allocate(p->job, sizeof entry.import), &entry.import, sizeof entry.import);
        bind_in_library(p, &name->ordinary, (struct binding){.variable = function});
    } else if (starts_with(name->text, BUILTIN_PREFIX)) {
        declare_as(p, name, name->text + strlen(BUILTIN_PREFIX));
    }
}

struct binding *look_up_in_library(struct parser *p, struct name *name)
{
    if (!name->was_sought && p->around.depth > 0) {
        name->was_sought = true;
        nest(p);
        declare_from_library(p, name);
        unnest(p);
    }
    struct binding *binding = name->ordinary;
    while (binding && binding->depth > 0)
        binding = binding->hidden;
    return binding;
}

struct binding *look_up(struct parser *p, struct name *name)
{
    struct binding *binding = first_visible(p, name->ordinary);
    return binding ? binding : look_up_in_library(p, name);
}

struct binding *look_up_local(const struct parser *p, const struct name *name)
{
    return name->ordinary && name->ordinary->depth >= p->file_depth ? name->ordinary : NULL;
}

struct binding *look_up_tag(const struct parser *p, const struct name *name)
{
    return first_visible(p, name->tag);
}

struct variable *declare_local(struct parser *p, const struct token *name, const struct type *type)
{
    struct variable *variable = variable_make(p->job, p->program, STORAGE_LOCAL, type);
    variable->name = name->name;
    variable->place = name->place;
    if (name->name) {
        variable->shadows = name->name->ordinary || name->name->external;
        bind_new(p, name, (struct binding){.variable = variable});
    }
    return variable;
}

struct variable *make_temporary(struct parser *p, const struct type *type)
{
    return variable_make(p->job, p->program, STORAGE_TEMPORARY, type);
}

static const char *cure_for(const char *name)
{
    static const char *const cures[][2] = {
        {"kiln",
         ": give this function `kiln_context kiln` as its first parameter, and pass `kiln`"},
        {"assert", ": include <assert.h>"},
        {"static_assert", ": include <assert.h>"},
        {"__global__", ": a CUDA source's name ends in .cu, or it is given language=cuda"},
        {"threadIdx", ": Kiln's dialect has KILN_FOR and kiln_thread_id() in its place"},
        {"blockIdx", ": Kiln's dialect has KILN_FOR and kiln_block_id() in its place"},
        {"blockDim", ": Kiln's dialect has kiln_thread_count() in its place"},
        {"gridDim", ": Kiln's dialect has kiln_block_count() in its place"},
    };
    for (size_t i = 0; i < COUNT_OF(cures); i++)
        if (strcmp(name, cures[i][0]) == 0)
            return cures[i][1];
    return "";
}

static bool is_parameter(const struct parser *p, const struct name *name)
{
    for (size_t i = 0; i < p->program->params.list.count; i++)
        if (p->program->params.list.items[i].name == name)
            return true;
    return false;
}

void fail_undeclared(struct parser *p, const struct token *name, const char *what)
{
    const char *text = name->name->text;
    const bool is_reserved =
        text[0] == '_' && (text[1] == '_' || (text[1] >= 'A' && text[1] <= 'Z'));
    if (name->name->was_reported && p->job->errors)
        fail_quietly(p);
    if ((is_reserved && !*cure_for(text)) || library_lookup(name->name).kind == LIBRARY_FOREIGN)
        report_foreign(p->job, name->place, "Kiln does not have '%.100s'", text);
    name->name->was_reported = true;
    if (is_parameter(p, name->name))
        fail(p, name->place, "%s '%s': write KILN_PARAM(%s) for the parameter", what, text, text);
    fail(p, name->place, "%s '%s'%s", what, text, cure_for(text));
}
