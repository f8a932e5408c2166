/* Statements, functions and static variables in the typed emitter's text. */
#include "lang/emit/typed.h"

#include "lang/emit/entry.h"
#include "lang/emit/spell.h"
#include "lang/limits.h"

#define MOST_BLANK_LINES 3
#define MOST_INDENTS 16
#define MOST_UNROLLED 1024

/* The frames of a function that recurses must not be merged into larger ones than were counted. */
#define LARGEST_FRAME_INLINED 1024

/* ---- Lines ---- */

void go_to(struct typed *t, struct place place)
{
    place = place_in_file(place);
    const struct origin *origin = place.origin;
    if (!origin || (origin->path == t->path && place.line == t->line)) {
        put(t, " ");
        return;
    }
    if (origin->path == t->path && place.line > t->line &&
        place.line <= t->line + MOST_BLANK_LINES) {
        for (; t->line < place.line; t->line++)
            put(t, "\n");
    } else {
        text_format(t->out, "\n#line %u", MAX(place.line, 1));
        if (origin->path != t->path) {
            put(t, " ");
            text_add_literal(t->out, origin->path, strlen(origin->path));
        }
        put(t, "\n");
    }
    t->path = origin->path;
    t->line = place.line;
    text_format(t->out, "%*s", 4 * MIN(t->indent, MOST_INDENTS), "");
}

/* ---- Statements ---- */

static void put_stmt(struct typed *t, const struct stmt *stmt);

static void put_between(struct typed *t, const char *before, const struct expr *expr,
                        const char *after)
{
    put(t, before);
    if (expr)
        put_expr(t, expr);
    put(t, after);
}

static void put_rest_of_block(struct typed *t, const struct stmt *block)
{
    t->indent++;
    for (const struct stmt *stmt = block->body; stmt; stmt = stmt->next)
        put_stmt(t, stmt);
    t->indent--;
    put(t, " }");
}

static void put_block(struct typed *t, const struct stmt *block)
{
    put(t, "{");
    put_rest_of_block(t, block);
}

static void put_variable(struct typed *t, struct variable *variable)
{
    put(t, variable->is_shared ? "KILN_SHARED " : "");
    put(t, spell_declaration(t, variable->type, spell_variable(t, variable)));
    put(t, spell_alignment(t, variable->type, variable->alignment));
    put(t, ";");
}

static void put_variable_array(struct typed *t, const struct stmt *stmt)
{
    struct variable *variable = stmt->variable;
    const struct type *element = variable->type->base;
    const char *count = spell_variable(t, stmt->a->variable);
    put(t, spell_declaration(
               t, element,
               job_format(t->job, "kiln_%zu_array[%s ? %s : 1]", variable->number, count, count)));
    put(t, spell_alignment(t, element, variable->alignment));
    text_format(t->out, "; %s = kiln_%zu_array;",
                variable->storage == STORAGE_TEMPORARY
                    ? spell_variable(t, variable)
                    : spell_declaration(t, variable->type, spell_variable(t, variable)),
                variable->number);
}

static void put_if(struct typed *t, const struct stmt *stmt)
{
    for (;;) {
        put_between(t, "if (", stmt->a, ") ");
        put_block(t, stmt->body);
        const struct stmt *other = stmt->other;
        if (!other)
            return;
        put(t, " else ");
        stmt = other->body;
        if (!stmt || stmt->kind != STMT_IF || stmt->next) {
            put_block(t, other);
            return;
        }
        go_to(t, stmt->place);
    }
}

void put_unroll(struct typed *t, const struct stmt *loop)
{
    const int64_t count = loop->unroll ? (int64_t)loop->unroll->integer : -1;
    if (count == 0)
        put(t, "KILN_UNROLL_ALL_ ");
    else if (count > 0)
        text_format(t->out, "KILN_UNROLL_(%d) ", (int)MIN(count, MOST_UNROLLED));
}

static void put_loop(struct typed *t, const struct stmt *loop)
{
    static const char *const macros[] = {"KILN_FOR(", "KILN_FOR_BLOCKS(", "KILN_FOR_THREADS(",
                                         "KILN_FOR_THREADS_2D(", "KILN_FOR_2D("};
    put_unroll(t, loop);
    if (loop->kind == STMT_DO) {
        put(t, "do ");
        put_block(t, loop->body);
        put_between(t, " while (", loop->a, ");");
        return;
    }
    if (loop->kind == STMT_LOOP) {
        put_between(t, "for (; ", loop->a, "; ");
        for (const struct stmt *step = loop->other; step; step = step->next)
            put_between(t, "", step->a, step->next ? ", " : "");
    } else {
        put(t, macros[loop->share]);
        put(t, spell_variable(t, loop->variable));
        put_between(t, ", ", loop->a, loop->inner ? ", " : "");
        if (loop->inner) {
            put(t, spell_variable(t, loop->inner));
            put_between(t, ", ", loop->b, "");
        }
    }
    put(t, ") ");
    put_block(t, loop->body);
}

static void put_case(struct typed *t, const struct stmt *stmt)
{
    put_between(t, stmt->a ? "case " : "default", stmt->a, "");
    const uint64_t more = stmt->a ? stmt->b->integer - stmt->a->integer : 0;
    if (t->emission->tier == TIER_GPU && more <= MOST_UNROLLED) /* NVRTC has no ranges */
        for (uint64_t i = 1; i <= more; i++)
            put_between(t, ": case ", expr_integer(t->job, stmt->a->type, stmt->a->integer + i),
                        "");
    else if (more > 0)
        put_between(t, " ... ", stmt->b, "");
    put(t, ":;");
}

static void put_stmt(struct typed *t, const struct stmt *stmt)
{
    go_to(t, stmt->place);
    /* clang-format off */
    switch (stmt->kind) {
    case STMT_DECLARE:
        if (stmt->a)
            put_variable_array(t, stmt);
        else
            put_variable(t, stmt->variable);
        break;
    case STMT_ONCE:
        put(t, "KILN_ONCE ");
        put_block(t, stmt->body);
        break;
    case STMT_SWITCH:
        put_between(t, "switch (", stmt->a, ") ");
        put_block(t, stmt->body);
        break;
    case STMT_BLOCK: put_block(t, stmt); break;
    case STMT_EXPR: put_between(t, "", stmt->a, ";"); break;
    case STMT_IF: put_if(t, stmt); break;
    case STMT_LOOP: case STMT_DO: case STMT_SHARE: put_loop(t, stmt); break;
    case STMT_LANES: put_lanes(t, stmt); break;
    case STMT_CASE: put_case(t, stmt); break;
    case STMT_LABEL: text_format(t->out, "kiln_%zu:;", stmt->label->number); break;
    case STMT_GOTO: text_format(t->out, "goto kiln_%zu;", stmt->label->number); break;
    case STMT_BREAK: put(t, "break;"); break;
    case STMT_CONTINUE: put(t, "continue;"); break;
    case STMT_RETURN: put_between(t, stmt->a ? "return " : "return", stmt->a, ";"); break;
    }
    /* clang-format on */
}

/* ---- Functions ---- */

static bool is_restricted(const struct typed *t, const struct variable *function, size_t index)
{
    const struct kernel *kernel = function->kernel;
    const struct emission *emission = t->emission;
    if (t->is_aliased || emission->job->is_checked || (kernel && kernel->is_all_lanes))
        return false;
    if (!kernel || index == 0)
        return index < function->parameters.count &&
               function->parameters.items[index]->type->is_restrict;
    const kiln_role role = index <= kernel->arguments.list.count
                               ? kernel->arguments.list.items[index - 1].role
                               : KILN_ROLE_VAL;
    if (emission->tier == TIER_GPU)
        return role == KILN_ROLE_IN && kernel_has_two_bodies(emission, kernel);
    return (role == KILN_ROLE_OUT || role == KILN_ROLE_INOUT) &&
           !kernel_has_other_pointers(emission, kernel);
}

static const char *kind_of_function(const struct variable *function)
{
    const struct function_facts *facts = function->facts;
    if (function->kernel)
        return "KILN_BODY_ ";
    if (function->inlining == INLINE_NEVER ||
        (facts->may_fail && facts->frame_bytes > LARGEST_FRAME_INLINED))
        return "KILN_NEVER_INLINE_ ";
    if (function->inlining == INLINE_ALWAYS && !facts->may_fail && !facts->is_address_taken)
        return "KILN_ALWAYS_INLINE_ ";
    return function->inlining == INLINE_FREELY ? "static " : "static inline ";
}

static void put_head(struct typed *t, struct variable *function)
{
    struct job *job = t->job;
    struct text *declarator = job_text(job), *out = t->out;
    const size_t given = function->parameters.count,
                 count = given + function->failure_parameters.count;
    t->out = declarator;
    put_function_name(t, function);
    put(t, count == 0 ? "(void" : "(");
    for (size_t i = 0; i < count; i++) {
        struct variable *parameter = i < given ? function->parameters.items[i]
                                               : function->failure_parameters.items[i - given];
        const char *name = spell_variable(t, parameter);
        const bool restricts =
            is_restricted(t, function, i) && parameter->type->base->kind != TYPE_FUNCTION;
        put(t, i > 0 ? ", " : "");
        put(t, spell_declaration(t, parameter->type,
                                 restricts ? job_format(job, "__restrict %s", name) : name));
    }
    put(t, ")");
    t->out = out;
    put(t, t->is_aliased ? "KILN_COPY_ " : "");
    put(t, kind_of_function(function));
    put(t,
        spell_declaration(t, type_unqualified(job, function->type->base), text_string(declarator)));
    job_try(job, text_check(declarator));
    text_free(declarator);
}

static void put_function(struct typed *t, struct variable *function)
{
    t->path = NULL;
    if (function->place.origin)
        go_to(t, function->place);
    else
        put(t, "\n");
    put_head(t, function);
    put(t, " {");
    for (size_t i = 0; i < function->facts->locals.count; i++) {
        if (function->facts->locals.items[i]->storage == STORAGE_TEMPORARY) {
            put(t, " ");
            put_variable(t, function->facts->locals.items[i]);
        }
    }
    put_rest_of_block(t, function->body);
    put(t, "\n");
}

static void put_functions(struct typed *t, bool defines)
{
    const struct reach *reach = t->emission->reach;
    for (size_t i = 0; i < reach->functions.count; i++) {
        struct variable *function = reach->functions.items[i];
        if (function == &reach->anyone || function->facts->is_unused ||
            (t->is_aliased && function->kernel &&
             !kernel_has_two_bodies(t->emission, function->kernel)))
            continue;
        if (defines) {
            put_function(t, function);
        } else if (!function->kernel) {
            put_head(t, function);
            put(t, ";\n");
        }
    }
}

/* ---- Static variables ---- */

static void put_target(void *context, struct variable *target)
{
    struct typed *t = context;
    if (target->is_literal && !is_wrapped(target) && target->type->base->bytes == 1) {
        put_expr(t, expr_variable(t->job, target));
    } else {
        put(t, "&");
        put(t, spell_variable(t, target));
    }
}

/* Bytes are exact for every type, and gcc, clang and NVRTC all fold through the union. */
static void put_static(struct typed *t, struct variable *variable, bool defines)
{
    const struct type *type = variable->type;
    const bool has_pointers = variable->data.relocations.count > 0;
    const char *name = spell_variable(t, variable);
    const char *start = type->qualifiers == QUALIFIER_CONST ? "static const" : "static";
    const char *alignment = spell_alignment(t, type, variable->alignment);
    if (!defines && is_wrapped(variable)) {
        const long bytes = (long)static_bytes(variable) + 1;
        text_format(t->out, "union kiln_data_%zu { %s[%ld]; %s; };\n", variable->number,
                    has_pointers ? "char *kiln_words" : "char kiln_bytes",
                    has_pointers ? howmany(bytes, 8) : bytes,
                    spell_declaration(t, type, "kiln_value"));
        if (has_pointers && t->emission->tier != TIER_GPU)
            text_format(t->out, "%s union kiln_data_%zu %s%s;\n", start, variable->number, name,
                        alignment);
    } else if (!defines || (variable->is_literal && type->base->bytes == 1)) {
        return;
    } else if (is_wrapped(variable)) {
        text_format(t->out, "%s union kiln_data_%zu %s%s = {", start, variable->number, name,
                    alignment);
        spell_data(t->out, variable, put_target, t);
        put(t, "};\n");
    } else if (data_is_zero(&variable->data)) {
        text_format(t->out, "%s %s%s%s;\n", start, spell_declaration(t, type, name), alignment,
                    type->qualifiers != QUALIFIER_CONST ? ""
                    : type_is_scalar(type)              ? " = 0"
                                                        : " = {}");
    } else {
        text_format(t->out, "%s %s%s = ", start, spell_declaration(t, type, name), alignment);
        put_between(t, "", expr_load(t->job, type, variable->data.bytes.items), ";\n");
    }
}

void emit_typed(const struct emission *emission)
{
    struct job *job = emission->job;
    struct text *code = job_text(job), *records = job_text(job);
    struct typed t = {.emission = emission, .job = job, .out = code, .undefs = emission->out};
    bool any_has_two = false;
    if (emission->reach->needs_stdlib && emission->tier != TIER_GPU)
        text_add(emission->out, "#include <stdlib.h>\n");
    for (size_t i = 0; i < emission->kernel_count; i++) {
        const struct kernel *kernel = emission->kernels[i];
        kernel->function->spelling = job_format(job, "kiln_body_%s", kernel->symbol);
        any_has_two |= kernel_has_two_bodies(emission, kernel);
    }
    put_functions(&t, false);
    for (int defines = 0; defines < 2; defines++)
        for (size_t i = 0; i < emission->reach->statics.count; i++)
            put_static(&t, emission->reach->statics.items[i], defines);
    put_functions(&t, true);
    /* The helpers are copied too, since compilers inline one more readily if it has one caller. */
    t.is_aliased = any_has_two;
    for (int defines = 0; defines < 2 && any_has_two; defines++)
        put_functions(&t, defines);
    for (size_t i = 0; i < emission->kernel_count; i++) {
        const struct kernel *kernel = emission->kernels[i];
        const char *types[LAYOUT_MAX_ARGUMENTS];
        for (size_t k = 0; k < kernel->arguments.list.count; k++)
            types[k] = spell_declaration(&t, kernel->arguments.list.items[k].type, "");
        emit_entry(emission, code, kernel, types, kernel_has_two_bodies(emission, kernel));
    }
    t.out = records;
    put_records(&t);
    text_append(emission->out, text_string(records), records->length);
    text_append(emission->out, text_string(code), code->length);
}
