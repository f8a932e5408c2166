/* Variables: a thread's, a block's, the program's, and constants. */
#include "lang/limits.h"
#include "lang/parse/cuda/cxx.h"

static struct variable *declare_static(struct parser *p, const struct declarator *declarator,
                                       enum home home)
{
    struct variable *variable = variable_make(p->job, p->program, STORAGE_STATIC, declarator->type);
    variable->name = declarator->name.name;
    variable->place = declarator->name.place;
    variable->alignment = declarator->attributes.alignment;
    variable->shadows = variable->is_internal = variable->is_defined = true;
    variable->home = home;
    return variable;
}

static void require_complete(struct parser *p, const struct variable *variable)
{
    if (!is_complete(p, variable->type))
        fail(p, variable->place, "'%s' has the incomplete type '%s'", variable->name->text,
             type_spell(p->job, variable->type));
}

static void define_shared(struct parser *p, const struct declarator *declarator, bool is_dynamic)
{
    struct variable *variable =
        declare_static(p, declarator, is_dynamic ? HOME_DYNAMIC_SHARED : HOME_SHARED);
    if (at(p, '=') || at(p, '{'))
        fail(p, here(p), "a __shared__ variable cannot have an initialiser");
    if (!is_dynamic)
        require_complete(p, variable);
    bind_new(p, &declarator->name, (struct binding){.variable = variable});
}

/* ---- What lasts ---- */

static void take_value(struct parser *p, struct variable *variable, struct expr *value)
{
    const struct data *data = cxx_evaluate_object(p, value);
    if (!data)
        fail(p, variable->place, "the initialiser of '%s' must be a constant",
             variable->name->text);
    variable->data = *data;
    if (type_is_number(variable->type) && variable->type->qualifiers == QUALIFIER_CONST)
        variable->constant = expr_load(p->job, variable->type, data->bytes.items);
}

static void parse_lasting_value(struct parser *p, struct variable *variable)
{
    struct job *job = p->job;
    struct stmt_list stores = {0};
    if (is_dependent(variable->type)) {
        expect(p, '=');
        struct expr *value = parse_assignment(p);
        variable->type = resolve_auto(p, variable->type, value);
        take_value(p, variable, convert_implicitly(p, value, variable->type, "initialising"));
    } else if (at(p, '(') || has_custom(p, variable->type, OWN_START)) {
        struct variable *object = make_temporary(p, type_unqualified(job, variable->type));
        if (is_complete(p, object->type))
            initialise(p, as_placed(expr_variable(job, object), variable->place), &stores);
        else if (accept_token(p, '=') || at(p, '{'))
            parse_local_initializer(p, object, &stores);
        variable->type = type_qualified(job, object->type, variable->type->qualifiers);
        take_value(p, variable, make_result(p, expr_variable(job, object), &stores));
    } else if (accept_token(p, '=') || at(p, '{')) {
        parse_static_initializer(p, variable);
    }
    variable->is_initialised = true;
}

static void add_to_program(struct parser *p, struct variable *variable)
{
    struct program *program = p->program;
    const struct space *space = p->around.space;
    const char *name = variable->name->text;
    for (; space && space != p->cxx->global; space = space->outer)
        name = space->name ? job_format(p->job, "%s::%s", space->name->text, name) : name;
    const int64_t bytes = type_bytes(variable->type);
    if (variable->alignment > VARIABLE_MAX_ALIGNMENT)
        fail(p, variable->place, "'%s' is aligned past the limit of %d bytes", name,
             VARIABLE_MAX_ALIGNMENT);
    if (differs_from_host(variable->type))
        fail_foreign(p, variable->place,
                     "a variable with members in the padding at the end of a base");
    p->cxx->constant_bytes += variable->home == HOME_CONSTANT ? bytes : 0;
    if (p->cxx->constant_bytes > PROGRAM_MAX_CONSTANT_BYTES)
        refuse_limit(p->job, variable->place,
                     "__constant__ variables are too large: the limit is 64 KiB");
    add_program_variable(p, variable, name_of(p->job, name));
    if (program->variables.bytes > TYPE_MAX_BYTES)
        refuse_limit(p->job, variable->place,
                     "__device__ variables are too large: the limit is 2^40 bytes");
}

/* One that holds addresses has another value in each build, so it can only be a constant. */
static void define_lasting(struct parser *p, const struct declarator *declarator, unsigned marks)
{
    const bool has_value =
        at(p, '=') || at(p, '{') || at(p, '(') || cxx_has_constructors(p, declarator->type);
    const bool is_const = declarator->type->qualifiers & QUALIFIER_CONST && has_value;
    const enum home home = is_const                ? HOME_NONE
                           : marks & MARK_CONSTANT ? HOME_CONSTANT
                                                   : HOME_DEVICE;
    struct variable *variable = declare_static(p, declarator, home);
    const char *name = variable->name->text;
    if (!is_const && at_file_scope(p) && p->around.space->kind == SPACE_BLOCK)
        fail_foreign(p, variable->place, "templates of variables that change");
    if (!is_const && (!at_file_scope(p) || p->around.space->kind != SPACE_NAMESPACE))
        fail(p, variable->place,
             "Kiln does not support static variables that change, such as '%s': make it a "
             "__device__ variable of the file",
             name);
    if ((!is_const && !(marks & (MARK_DEVICE | MARK_CONSTANT))) || variable->type->reference)
        fail(p, variable->place, "'%s' is the host's: device code needs it to be __device__", name);
    struct variable *function = p->function.variable;
    p->function.variable = NULL;
    parse_lasting_value(p, variable);
    p->function.variable = function;
    require_complete(p, variable);
    if (is_const || variable->data.relocations.count > 0) {
        variable->home = HOME_NONE;
        variable->type = type_qualified(p->job, variable->type, QUALIFIER_CONST);
        count_static(p, variable);
    } else if (p->program->has_chosen) {
        fail(p, variable->place, "Kiln cannot read the declaration of '%s'", name);
    } else {
        add_to_program(p, variable);
    }
    bind_new(p, &declarator->name, (struct binding){.variable = variable});
}

struct expr *use_variable(struct parser *p, struct variable *variable)
{
    struct job *job = p->job;
    const struct type *type = variable->type, *bytes = type_pointer(job, &type_char);
    struct expr *start = NULL;
    if (variable->home == HOME_NONE || variable->home == HOME_SHARED)
        return follow(p, expr_variable(job, variable));
    if (p->function.variable)
        p->function.variable->makes_pointers |=
            variable->home == HOME_DEVICE || type_holds_pointer(type);
    if (variable->home == HOME_DYNAMIC_SHARED && p->pp.reading.tier == TIER_GPU) {
        start = call_on_gpu(p, "kiln_dynamic_shared_", bytes, &(expr_list){0});
    } else if (variable->home == HOME_DYNAMIC_SHARED) {
        if (job->is_checked && !p->cxx->dynamic_shared->name) /* for its findings */
            p->cxx->dynamic_shared->name = variable->name;
        start = value_of(p, expr_variable(job, p->cxx->dynamic_shared));
    } else {
        start = expr_builtin(
            job, variable->home == HOME_CONSTANT ? BUILTIN_CONSTANT_MEMORY : BUILTIN_VARIABLES,
            bytes, cxx_context(p), NULL, 0);
        start = expr_offset(job, start, expr_integer(job, &type_long, (uint64_t)variable->offset));
    }
    /* Casting its constness away is common, and harmless until something is written. */
    return expr_deref(job, expr_convert(job, start, type_pointer(job, type)));
}

/* ---- A thread's ---- */

static struct variable *add_local(struct parser *p, const struct declarator *declarator,
                                  const struct type *type, struct stmt_list *out)
{
    struct stmt *stmt = make_stmt(p, STMT_DECLARE, declarator->name.place);
    struct variable *variable = stmt->variable = declare_local(p, &declarator->name, type);
    variable->alignment = declarator->attributes.alignment;
    stmt_list_add(out, stmt);
    if (type->kind != TYPE_ARRAY)
        require_complete(p, variable);
    refuse_destructor(p, type, variable->place);
    return variable;
}

void define_with(struct parser *p, const struct declarator *declarator, struct expr *value,
                 struct stmt_list *out)
{
    const struct type *type = resolve_auto(p, declarator->type, value);
    value = convert_implicitly(p, value, type, "initialising");
    struct variable *variable = add_local(p, declarator, type, out);
    value = type->qualifiers == QUALIFIER_CONST ? cxx_fold(p, value) : value;
    if (type->qualifiers == QUALIFIER_CONST && type_is_number(type) && expr_is_constant(value))
        variable->constant = value;
    add_expression(
        p, out,
        as_placed(expr_assign(p->job, expr_variable(p->job, variable), value), variable->place));
    count_local(p, variable);
}

static struct expr *parse_one_value(struct parser *p)
{
    if (accept_token(p, '='))
        return parse_assignment(p);
    if (!at(p, '(') && !at(p, '{'))
        fail_expected(p, "an initialiser");
    const int closing = advance(p).kind == '{' ? '}' : ')';
    struct expr *value = parse_assignment(p);
    expect(p, closing);
    return value;
}

/* Nothing may write to a const one, so that is a copy of what its constructor has made. */
static void define_own(struct parser *p, const struct declarator *declarator, struct stmt_list *out)
{
    const struct type *type = declarator->type;
    const bool is_const = type->qualifiers & QUALIFIER_CONST;
    if (is_dependent(type) || type->reference) {
        define_with(p, declarator, parse_one_value(p), out);
    } else if (is_const && (at(p, '(') || at(p, '{')) && type->kind != TYPE_ARRAY) {
        define_with(p, declarator, cxx_parse_temporary(p, type, here(p)), out);
    } else {
        const bool is_constructed = has_custom(p, type, OWN_START);
        struct variable *variable = add_local(
            p, declarator,
            is_constructed && type->kind == TYPE_ARRAY ? type_unqualified(p->job, type) : type,
            out);
        struct stmt_list stores = {0};
        if (!at(p, '(') && !cxx_has_constructors(p, type) && (accept_token(p, '=') || at(p, '{'))) {
            parse_local_initializer(p, variable, out);
        } else if (is_const && type->record) {
            struct expr *object = make_object(p, type, variable->place);
            initialise(p, object, &stores);
            add_expression(p, out,
                           expr_assign(p->job, expr_variable(p->job, variable),
                                       make_result(p, object, &stores)));
        } else {
            initialise(p, as_placed(expr_variable(p->job, variable), variable->place), out);
        }
        require_complete(p, variable);
        count_local(p, variable);
    }
}

void cxx_declare(struct parser *p, const struct specifiers *specifiers,
                 const struct declarator *declarator, struct stmt_list *out)
{
    struct declarator own = *declarator;
    if (own.type->kind == TYPE_FUNCTION)
        return;
    if (specifiers->marks & MARK_CONSTEXPR)
        own.type = type_qualified(p->job, own.type, QUALIFIER_CONST);
    if (specifiers->is_shared)
        define_shared(p, &own, specifiers->storage == KEYWORD_EXTERN);
    else if (!out || specifiers->storage == KEYWORD_STATIC ||
             (specifiers->marks & MARK_CONSTEXPR && type_is_aggregate(own.type)))
        define_lasting(p, &own, specifiers->marks);
    else if (specifiers->storage != KEYWORD_EXTERN)
        define_own(p, &own, out);
}
