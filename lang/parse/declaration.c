/* Declarations of variables, functions and types. */
#include "lang/parse/parser.h"
#include "lang/read/literal.h"

void parse_static_assertion(struct parser *p)
{
    const struct place place = advance(p).place;
    expect(p, '(');
    const bool holds = parse_integer_constant(p)->integer != 0;
    const char *message = "";
    for (accept_token(p, ','); at(p, TOKEN_STRING); advance(p))
        if (strlen(message) < 400)
            message = job_format(p->job, "%s%s", message, literal_text(p->job, &p->cursor.token));
    expect(p, ')');
    if (!holds)
        fail(p, place, "static assertion failed%s%s", *message ? ": " : "", message);
    expect(p, ';');
}

static void require_complete(struct parser *p, const struct variable *variable)
{
    if (!is_complete(p, variable->type))
        fail(p, variable->place, "'%s' has the incomplete type '%s'",
             variable->name ? variable->name->text : "this", type_spell(p->job, variable->type));
}

void count_static(struct parser *p, const struct variable *variable)
{
    p->static_bytes += type_bytes(variable->type);
    if (p->static_bytes > MAX_STATIC_BYTES)
        refuse_limit(p->job, variable->place,
                     "static variables are too large: the limit is 64 MiB");
}

void count_local(struct parser *p, const struct variable *variable)
{
    p->function.frame_bytes += type_is_aggregate(variable->type) ? type_bytes(variable->type) : 0;
    if (p->function.frame_bytes > MAX_FRAME_BYTES && p->function.variable)
        refuse_limit(
            p->job, variable->place,
            "the local, shared and private arrays of '%s' are too large: the limit is 4 MiB",
            p->function.variable->name->text);
}

/* ---- In a function ---- */

/* `float a[n][m]` is a pointer to n * m floats, which the binding presents as the array. */
static void define_variable_array(struct parser *p, const struct declarator *declarator,
                                  bool is_of_block, struct stmt_list *out)
{
    const struct type *array = declarator->type;
    if (at(p, '='))
        fail(p, here(p), "an array of variable length cannot have an initialiser");
    if (p->pp.reading.tier == TIER_GPU)
        report_error(p->job, declarator->name.place,
                     "a GPU has no arrays of variable length: use a constant, such as KILN_EXTENT");
    struct stmt *stmt = make_stmt(p, STMT_DECLARE, declarator->name.place);
    stmt->variable =
        declare_local(p, &declarator->name, type_pointer(p->job, type_fixed_part(array)));
    stmt->variable->alignment = declarator->attributes.alignment;
    stmt->variable->is_of_block = is_of_block;
    stmt->a = expr_variable(p->job, array->count);
    declarator->name.name->ordinary->array = array;
    stmt_list_add(out, stmt);
    enclose(p, false);
    p->function.variable->has_variable_arrays = true;
}

void define_local(struct parser *p, const struct declarator *declarator, enum holder holder,
                  struct stmt_list *out)
{
    if (declarator->type->count) {
        define_variable_array(p, declarator, holder != OF_THREAD, out);
        return;
    }
    struct stmt *stmt = make_stmt(p, STMT_DECLARE, declarator->name.place);
    struct variable *variable = stmt->variable =
        declare_local(p, &declarator->name, declarator->type);
    variable->alignment = declarator->attributes.alignment;
    variable->is_shared = holder == OF_BLOCK;
    variable->is_of_block = holder != OF_THREAD;
    stmt_list_add(out, stmt);
    if (variable->is_shared && at(p, '=') && p->pp.reading.tier == TIER_GPU)
        fail(p, here(p),
             "KILN_SHARED memory cannot have an initialiser on a GPU: fill it in a loop");
    if (variable->type->kind != TYPE_ARRAY)
        require_complete(p, variable);
    if (accept_token(p, '='))
        parse_local_initializer(p, variable, out);
    require_complete(p, variable);
    count_local(p, variable);
}

static void define_inferred(struct parser *p, const struct declarator *declarator,
                            struct stmt_list *out)
{
    expect(p, '=');
    struct expr *value = value_of(p, parse_assignment(p));
    const struct type *type =
        type_qualified(p->job, type_unqualified(p->job, value->type), declarator->type->qualifiers);
    struct stmt *stmt = make_stmt(p, STMT_DECLARE, declarator->name.place);
    stmt->variable = declare_local(p, &declarator->name, type);
    require_complete(p, stmt->variable);
    count_local(p, stmt->variable);
    stmt_list_add(out, stmt);
    add_expression(p, out, expr_assign(p->job, expr_variable(p->job, stmt->variable), value));
}

/* ---- For the whole run ---- */

static struct variable *make_global(struct parser *p, const struct declarator *declarator)
{
    const bool is_function = declarator->type->kind == TYPE_FUNCTION;
    struct variable *variable = variable_make(
        p->job, p->program, is_function ? STORAGE_FUNCTION : STORAGE_STATIC, declarator->type);
    variable->name = declarator->name.name;
    variable->place = declarator->name.place;
    return variable;
}

/* All declarations of the name mean one function or variable. */
static struct variable *declare_external(struct parser *p, const struct declarator *declarator,
                                         bool is_static)
{
    struct name *name = declarator->name.name;
    const struct type *type = declarator->type;
    struct variable *variable = p->cursor.library ? NULL : name->external;
    if (!variable) {
        variable = make_global(p, declarator);
        variable->shadows = p->cursor.library || name->ordinary;
        if (!p->cursor.library) {
            name->external = variable;
            LIST_ADD(p->job, &p->externals, variable);
        }
    } else if (!types_match(variable->type, type) ||
               variable->type->qualifiers != type->qualifiers) {
        fail(p, declarator->name.place, "conflicting types for '%s': it was declared as '%s'",
             name->text, type_spell(p->job, variable->type));
    } else if (type->kind == TYPE_FUNCTION ? type->has_prototype : type_is_complete(type)) {
        variable->type = type;
    }
    variable->is_internal |= is_static;
    variable->alignment = MAX(variable->alignment, declarator->attributes.alignment);
    if (declarator->attributes.inlining)
        variable->inlining = declarator->attributes.inlining;
    const struct binding *earlier = bound_here(p, &name->ordinary);
    if (!earlier || earlier->variable != variable)
        bind_new(p, &declarator->name, (struct binding){.variable = variable});
    return variable;
}

static void define_static(struct parser *p, const struct declarator *declarator,
                          enum keyword storage)
{
    if (type_is_variable(declarator->type))
        fail(p, declarator->name.place, "a static variable's size must be a constant");
    struct variable *variable = NULL;
    if (at_file_scope(p) || storage == KEYWORD_EXTERN) {
        variable = declare_external(p, declarator, storage == KEYWORD_STATIC);
    } else {
        variable = make_global(p, declarator);
        variable->shadows = true;
        variable->alignment = declarator->attributes.alignment;
        bind_new(p, &declarator->name, (struct binding){.variable = variable});
    }
    if (at(p, '=') &&
        (variable->is_initialised || (storage == KEYWORD_EXTERN && !at_file_scope(p))))
        fail(p, declarator->name.place, "redefinition of '%s'", variable->name->text);
    if (storage == KEYWORD_EXTERN && !at(p, '='))
        return;
    const bool was_counted = variable->is_defined;
    variable->is_defined = true;
    if (accept_token(p, '=')) {
        if (variable->type->kind != TYPE_ARRAY)
            require_complete(p, variable);
        variable->is_initialised = true;
        parse_static_initializer(p, variable);
    }
    if (!at_file_scope(p))
        require_complete(p, variable);
    if (was_counted)
        return;
    count_static(p, variable);
    LIST_ADD(p->job, &p->statics, variable);
}

static void define_type(struct parser *p, const struct declarator *declarator)
{
    const struct type *type = declarator->type;
    const int alignment = declarator->attributes.alignment;
    const struct binding *earlier = bound_here(p, &declarator->name.name->ordinary);
    if (alignment > 0 && is_complete(p, type) && alignment < type_alignment(type))
        fail_foreign(p, declarator->name.place, "a typedef that lowers an alignment");
    if (alignment > type_alignment(type)) {
        struct type *aligned = memcpy(job_allocate(p->job, sizeof *type), type, sizeof *type);
        aligned->alignment = alignment;
        type = aligned;
    }
    if (type->record && !type->record->tag)
        type->record->tag = declarator->name.name;
    if (!earlier || !earlier->type || !types_match(earlier->type, type))
        bind_new(p, &declarator->name, (struct binding){.type = type});
}

/* ---- Functions ---- */

/* The declarations in `int f(a, b) float a; int b; { ... }`. */
static void parse_old_style_parameters(struct parser *p, const variable_list *parameters)
{
    while (starts_type(p, &p->cursor.token)) {
        const struct specifiers specifiers = parse_specifiers(p);
        do {
            const struct declarator declarator = parse_declarator(p, &specifiers);
            size_t i = 0;
            while (i < parameters->count && parameters->items[i]->name != declarator.name.name)
                i++;
            if (i == parameters->count)
                fail(p, declarator.name.place, "this is none of the function's parameters");
            parameters->items[i]->type = adjust_parameter(p, declarator.type);
        } while (accept_token(p, ','));
        expect(p, ';');
    }
    for (size_t i = 0; i < parameters->count; i++)
        if (parameters->items[i]->type->kind == TYPE_VOID)
            fail(p, parameters->items[i]->place,
                 "'%s' has no type: C has had no implicit int since C99",
                 parameters->items[i]->name->text);
}

void parse_function_body(struct parser *p, struct variable *function, struct expr *sizes)
{
    const int depth = p->around.depth;
    function->is_defined = true;
    if (p->job->reads_outline && !p->cursor.library) {
        skim_body(p, function);
        return;
    }
    p->function = (struct function_state){.variable = function};
    scope_enter(p);
    for (size_t i = 0; i < function->parameters.count; i++) {
        struct variable *parameter = function->parameters.items[i];
        require_complete(p, parameter);
        count_local(p, parameter);
        if (parameter->name)
            bind_name(p, &parameter->name->ordinary, (struct binding){.variable = parameter});
    }
    if (function->type->is_variadic) {
        p->function.rest =
            variable_make(p->job, p->program, STORAGE_LOCAL, type_pointer(p->job, &type_char));
        LIST_ADD(p->job, &function->parameters, p->function.rest);
    }
    struct stmt_list body = {0};
    add_expression(p, &body, sizes);
    if (p->cxx)
        cxx_start_body(p, &body);
    struct stmt *block = make_stmt(p, STMT_BLOCK, here(p));
    block->body = parse_block(p).first;
    stmt_list_add(&body, block);
    function->body = body.first;
    LIST_ADD(p->job, &p->functions, function);
    scope_leave_to(p, depth);
    check_jumps(p);
    p->function.variable = NULL;
}

static void define_function(struct parser *p, const struct declarator *declarator)
{
    const struct type *result = declarator->type->base;
    if (!at_file_scope(p))
        fail_foreign(p, here(p), "a function inside a function (is a '}' missing?)");
    struct variable *function = declare_external(p, declarator, false);
    if (function->is_defined)
        fail(p, declarator->name.place, "redefinition of '%s'", function->name->text);
    if (result->kind != TYPE_VOID && !type_is_complete(result))
        fail(p, declarator->name.place, "it returns the incomplete type '%s'",
             type_spell(p->job, result));
    if (declarator->has_old_style_names)
        parse_old_style_parameters(p, &declarator->parameters);
    if ((int64_t)declarator->parameters.count != function->type->length &&
        (function->type->has_prototype || declarator->type->has_prototype))
        fail(p, declarator->name.place, "conflicting types for '%s'", function->name->text);
    if (!at(p, '{'))
        fail_expected(p, "'{'");
    function->place = declarator->name.place;
    function->parameters = declarator->parameters;
    parse_function_body(p, function, declarator->parameter_sizes);
}

static void declare(struct parser *p, const struct specifiers *specifiers,
                    const struct declarator *declarator, struct stmt_list *out)
{
    const enum keyword storage = specifiers->storage;
    const bool is_function = declarator->type->kind == TYPE_FUNCTION;
    if (p->cxx && storage != KEYWORD_TYPEDEF) {
        cxx_declare(p, specifiers, declarator, out);
        return;
    }
    const bool is_local = out && !is_function && storage != KEYWORD_TYPEDEF &&
                          (specifiers->is_shared || !storage || storage == KEYWORD_REGISTER);
    if (!is_local && (specifiers->is_shared || specifiers->is_inferred))
        fail(p, declarator->name.place,
             "%s declares a variable in the body of a kernel or a helper",
             specifiers->is_shared ? "KILN_SHARED" : "__auto_type");
    if (declarator->has_old_style_names)
        fail(p, declarator->parameters.items[0]->place, "unknown type name '%s'",
             declarator->parameters.items[0]->name->text);
    if (out)
        add_expression(p, out, take_sizes(p));
    if (storage == KEYWORD_TYPEDEF)
        define_type(p, declarator);
    else if (is_function)
        declare_external(p, declarator, storage == KEYWORD_STATIC);
    else if (!is_local)
        define_static(p, declarator, storage);
    else if (specifiers->is_inferred)
        define_inferred(p, declarator, out);
    else
        define_local(p, declarator, specifiers->is_shared ? OF_BLOCK : OF_THREAD, out);
}

void parse_declaration(struct parser *p, struct stmt_list *out)
{
    const struct specifiers specifiers = parse_specifiers(p);
    for (bool is_first = true, more = !at(p, ';'); more;
         more = accept_token(p, ','), is_first = false) {
        const struct declarator declarator = parse_declarator(p, &specifiers);
        if (!declarator.name.name)
            fail_expected(p, is_first && specifiers.type->record ? "';' or a name" : "a name");
        const bool has_body =
            at(p, '{') || (declarator.has_old_style_names && starts_type(p, &p->cursor.token));
        if (is_first && has_body && !p->cxx && declarator.type->kind == TYPE_FUNCTION &&
            specifiers.storage != KEYWORD_TYPEDEF) {
            define_function(p, &declarator);
            return;
        }
        declare(p, &specifiers, &declarator, out);
    }
    expect(p, ';');
}
