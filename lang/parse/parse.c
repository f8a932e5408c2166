/* The top level of a source. */
#include "lang/parse/parser.h"

static void parse_top_level(struct parser *p)
{
    p->is_quiet = p->job->reads_outline;
    if (p->around.depth == 0 && accept_keyword(p, KEYWORD_SOURCE)) {
        p->program->context_type = name_of(p->job, "kiln_context")->ordinary->type;
        scope_enter(p);
        if (p->job->is_cuda)
            cxx_read_source(p);
    } else if (keyword_of(&p->cursor.token) == KEYWORD_STATIC_ASSERT) {
        parse_static_assertion(p);
    } else if (keyword_of(&p->cursor.token) == KEYWORD_ASM) {
        fail_foreign(p, here(p), "inline assembly");
    } else if (accept_keyword(p, KEYWORD_UNROLL)) {
        skip_brackets(p);
    } else if (!accept_token(p, ';') && !parse_interface(p)) {
        parse_declaration(p, NULL);
    }
}

/* Only now is it known which names the source has declared and not defined. */
static void finish_externals(struct parser *p)
{
    for (size_t i = 0; i < p->externals.count; i++) {
        struct variable *variable = p->externals.items[i];
        const struct binding *library =
            variable->is_defined ? NULL : look_up_in_library(p, variable->name);
        if (library && library->variable && variable->storage == STORAGE_FUNCTION)
            variable->meaning = library->variable;
        p->program->has_undefined |= !variable->is_defined && !variable->meaning;
        if (!variable->is_defined || variable->storage != STORAGE_STATIC ||
            type_is_complete(variable->type))
            continue;
        if (variable->type->kind == TYPE_ARRAY)
            variable->type = type_array(p->job, variable->type->base, 1);
        else if (!p->job->reads_outline && !p->job->errors)
            report_error(p->job, variable->place, "'%s' has the incomplete type '%s'",
                         variable->name->text, type_spell(p->job, variable->type));
    }
}

static void parse_all(struct parser *p)
{
    jmp_buf recovery;
    if (setjmp(recovery) != 0) {
        scope_leave_to(p, p->file_depth);
        check_jumps(p);
        p->around = (struct surroundings){.depth = p->file_depth};
        p->function = (struct function_state){0};
        p->sizes = NULL;
        skip_statement(p, 0, 0);
    }
    p->around.recovery = &recovery;
    while (!at(p, TOKEN_END))
        parse_top_level(p);
    finish_externals(p);
    p->around.recovery = NULL;
}

struct program *parse_program(struct job *job, struct reading reading, struct baking baking)
{
    struct parser *p = job_allocate(job, sizeof *p);
    p->job = job;
    p->baking = baking;
    p->program = job_allocate(job, sizeof *p->program);
    p->file_depth = 1;
    keywords_declare(job);
    preprocessor_start(&p->pp, job, reading);
    advance(p);
    parse_all(p);
    apply_bounds(p);
    if (!job->is_cuda && !job->errors)
        move_written_statics(p);
    stop_at_errors(job);
    return p->program;
}
