/* What the host sees of a source: KILN_KERNEL, KILN_PARAMS and KILN_BOUNDS. */
#include "lang/limits.h"
#include "lang/parse/parser.h"

#include <stdlib.h>

/* Reads "KILN_IN(" or one of its like, from `first` to `last`. */
static kiln_role parse_role(struct parser *p, kiln_role first, kiln_role last, const char *advice)
{
    static const char *const words[] = {"",         "KILN_IN",     "KILN_OUT",  "KILN_INOUT",
                                        "KILN_VAL", "KILN_SCALAR", "KILN_SIZE", "KILN_TABLE"};
    for (kiln_role role = first; role <= last; role++) {
        if (token_is(&p->cursor.token, words[role])) {
            advance(p);
            expect(p, '(');
            return role;
        }
    }
    fail(p, here(p), "%s", advice);
}

/* Reads "type, name", or for a size the name alone. */
static struct field parse_field(struct parser *p, kiln_role role)
{
    struct field field = {.role = role, .type = &type_int, .spelling = "int32_t"};
    if (role != KILN_ROLE_SIZE) {
        token_list tokens = {0};
        p->cursor.copy = &tokens;
        field.type = parse_type_name(p);
        p->cursor.copy = NULL;
        field.spelling = tokens_spell(p->job, tokens.items, tokens.count);
        job_recycle(p->job, tokens.items, tokens.capacity * sizeof *tokens.items);
        expect(p, ',');
    }
    const struct token name = expect_name(p);
    const char *text = name.name->text;
    field.name = name.name;
    field.place = name.place;
    if (at(p, '['))
        fail(p, here(p), "write the name '%s' without its brackets", text);
    const bool points = role < KILN_ROLE_VAL;
    if (type_is_variable(field.type) ||
        (!type_is_complete(field.type) && !(points && field.type->kind == TYPE_VOID)))
        fail(p, field.place, "'%s' has the type '%s', whose size is not known", text,
             field.spelling);
    if (role == KILN_ROLE_VAL && field.type->kind == TYPE_ARRAY)
        fail(p, field.place, "an array cannot be passed by value: put '%s' in a struct", text);
    if (!points && (size_t)type_alignment(field.type) > LAYOUT_MAX_ALIGNMENT)
        refuse_limit(p->job, field.place, "`%s` is aligned past the limit of %zu bytes", text,
                     LAYOUT_MAX_ALIGNMENT);
    return field;
}

void add_field(struct parser *p, struct field_list *fields, struct field field,
               const struct type *type)
{
    field.offset = roundup(fields->bytes, (int64_t)type_alignment(type));
    fields->bytes = field.offset + type_bytes(type);
    LIST_ADD(p->job, &fields->list, field);
}

void add_program_variable(struct parser *p, struct variable *variable, struct name *name)
{
    struct field_list *list = &p->program->variables;
    list->bytes = roundup(list->bytes, MAX(16, variable->alignment));
    add_field(
        p, list,
        (struct field){.role = variable->home == HOME_CONSTANT ? KILN_ROLE_IN : KILN_ROLE_INOUT,
                       .name = name,
                       .type = variable->type,
                       .spelling = type_spell(p->job, variable->type),
                       .place = variable->place,
                       .initial = &variable->data},
        variable->type);
    variable->offset = list->bytes - type_bytes(variable->type);
}

/* ---- Kernels ---- */

static void parse_argument(struct parser *p, struct kernel *kernel)
{
    struct job *job = p->job;
    if (kernel->arguments.list.count == DIALECT_MAX_ARGUMENTS)
        fail(p, here(p), "a kernel takes at most %d arguments", DIALECT_MAX_ARGUMENTS);
    const kiln_role role = parse_role(
        p, KILN_ROLE_IN, KILN_ROLE_VAL,
        "write each argument of a kernel as KILN_IN, KILN_OUT, KILN_INOUT or KILN_VAL(type, name)");
    const struct field field = parse_field(p, role);
    expect(p, ')');
    const struct type *type = field.type;
    if (role != KILN_ROLE_VAL)
        type = type_pointer(job,
                            type_qualified(job, type, role == KILN_ROLE_IN ? QUALIFIER_CONST : 0));
    struct variable *parameter =
        declare_local(p, &(struct token){.name = field.name, .place = field.place}, type);
    LIST_ADD(job, &kernel->function->parameters, parameter);
    add_field(p, &kernel->arguments, field, type);
    if (kernel->arguments.bytes > DIALECT_MAX_ARGUMENT_BYTES)
        refuse_limit(p->job, field.place,
                     "the arguments of `%s` take %ld bytes, past the limit of %d",
                     kernel->name->text, (long)kernel->arguments.bytes, DIALECT_MAX_ARGUMENT_BYTES);
}

static void parse_kernel(struct parser *p)
{
    static const struct type function_type = {.kind = TYPE_FUNCTION, .base = &type_void};
    struct job *job = p->job;
    const int depth = p->around.depth;
    if (!at(p, TOKEN_NAME)) /* any word will do, since no code can call a kernel */
        fail_expected(p, "the kernel's name");
    const struct token name = advance(p);
    struct kernel *kernel =
        NEW(job, struct kernel, .name = name.name,
            .function = variable_make(job, p->program, STORAGE_FUNCTION, &function_type));
    kernel->function->kernel = kernel;
    kernel->function->name = name.name;
    kernel->function->place = name.place;
    scope_enter(p);
    struct variable *context =
        declare_local(p, &(struct token){.name = name_of(job, "kiln"), .place = name.place},
                      p->program->context_type);
    LIST_ADD(job, &kernel->function->parameters, context);
    while (accept_token(p, ','))
        parse_argument(p, kernel);
    expect(p, ')');
    scope_leave_to(p, depth);
    if (!at(p, '{'))
        fail_expected(p, "the kernel's body in braces");
    LIST_ADD(job, &p->program->kernels, kernel);
    parse_function_body(p, kernel->function, NULL);
}

/* ---- Parameters ---- */

static void add_default(struct parser *p, const struct field *field, const void *bytes,
                        size_t count)
{
    struct data *defaults = &p->program->defaults;
    while (defaults->bytes.count < (size_t)field->offset)
        LIST_ADD(p->job, &defaults->bytes, 0);
    for (size_t i = 0; i < MIN(count, (size_t)type_bytes(field->type)); i++)
        LIST_ADD(p->job, &defaults->bytes, ((const unsigned char *)bytes)[i]);
}

static void parse_size(struct parser *p, struct field *field)
{
    const int64_t given = (int64_t)parse_integer_constant(p)->integer;
    expect(p, ',');
    field->extent = field->limit = parse_bounded(p, "a size's max", INT32_MIN, INT32_MAX);
    if (given < 1 || given > field->limit)
        refuse_limit(p->job, field->place, "the default of `%s` is %ld, not 1 to its max of %ld",
                     field->name->text, (long)given, (long)field->limit);
    int32_t size = (int32_t)given;
    add_default(p, field, &size, sizeof size);
    if (p->baking.values && (size_t)field->offset + sizeof size <= p->baking.bytes) {
        memcpy(&size, p->baking.values + field->offset, sizeof size);
        field->extent = size;
    }
}

static struct member parse_parameter(struct parser *p)
{
    struct field_list *params = &p->program->params;
    if (params->list.count == LAYOUT_MAX_PARAMETERS)
        fail(p, here(p), "a file has at most %d parameters", LAYOUT_MAX_PARAMETERS);
    const kiln_role role = parse_role(
        p, KILN_ROLE_SCALAR, KILN_ROLE_TABLE,
        "KILN_PARAMS takes one or more of KILN_SCALAR, KILN_SIZE and KILN_TABLE, and nothing else");
    struct field given = parse_field(p, role);
    const struct type *type = given.type;
    expect(p, ',');
    if (role == KILN_ROLE_TABLE) {
        struct expr *capacity = parse_integer_constant(p);
        type = make_array(p, type, capacity, given.place);
        given.limit = type->length;
        if (type->bytes == 0)
            refuse_limit(p->job, given.place, "the table `%s` holds nothing", given.name->text);
    }
    add_field(p, params, given, type);
    struct field *field = &params->list.items[params->list.count - 1];
    if (params->bytes > LAYOUT_MAX_PARAMETER_BYTES)
        fail(p, field->place, "parameters take at most 1 MiB");
    if (role == KILN_ROLE_SIZE)
        parse_size(p, field);
    if (role == KILN_ROLE_SCALAR) {
        struct data value = {0};
        parse_data(p, type, &value);
        if (value.relocations.count > 0)
            fail(p, field->place, "a parameter's default cannot hold an address");
        add_default(p, field, value.bytes.items, value.bytes.count);
    }
    expect(p, ')');
    return (struct member){.name = field->name, .type = type, .place = field->place};
}

static void parse_params(struct parser *p, struct place place)
{
    if (p->program->params.list.count > 0)
        fail(p, place, "a file has one KILN_PARAMS: list all parameters there");
    struct record *record = NEW(p->job, struct record, .tag = name_of(p->job, "kiln_params"));
    do {
        const struct member member = parse_parameter(p);
        LIST_ADD(p->job, &record->members, member);
    } while (accept_token(p, ','));
    expect(p, ')');
    complete_record(p, record, place);
    p->program->params_type = NEW(p->job, struct type, .kind = TYPE_RECORD,
                                  .qualifiers = QUALIFIER_CONST, .record = record);
}

/* ---- Bounds ---- */

static void parse_bounds(struct parser *p)
{
    int32_t values[3];
    if (!at(p, TOKEN_NAME))
        fail_expected(p, "a kernel's name");
    const struct token kernel = advance(p);
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        expect(p, ',');
        values[i] = (int32_t)parse_bounded(p, "a value of KILN_BOUNDS", 0, INT32_MAX);
    }
    expect(p, ')');
    LIST_ADD(p->job, &p->bounds, (struct bounds_given){kernel, {values[0], values[1], values[2]}});
}

static int compare_kernels(const void *left, const void *right)
{
    return strcmp((*(struct kernel *const *)left)->name->text,
                  (*(struct kernel *const *)right)->name->text);
}

void apply_bounds(struct parser *p)
{
    struct kernel **kernels = p->program->kernels.items;
    const size_t count = p->program->kernels.count;
    if (count > 1)
        qsort(kernels, count, sizeof(struct kernel *), compare_kernels);
    for (size_t i = 1; i < count; i++)
        if (kernels[i - 1]->name == kernels[i]->name)
            report_error(p->job, kernels[i]->function->place, "redefinition of the kernel '%s'",
                         kernels[i]->name->text);
    for (size_t i = 0; i < p->bounds.count && !p->job->errors; i++) {
        const struct bounds_given *given = &p->bounds.items[i];
        const struct kernel wanted = {.name = given->kernel.name}, *key = &wanted;
        struct kernel **found =
            count > 0 ? bsearch(&key, kernels, count, sizeof(struct kernel *), compare_kernels)
                      : NULL;
        if (!found)
            report_error(p->job, given->kernel.place, "KILN_BOUNDS names `%s`, which is no kernel",
                         wanted.name->text);
        else if ((*found)->has_bounds)
            report_error(p->job, given->kernel.place, "`%s` has KILN_BOUNDS already",
                         wanted.name->text);
        if (found) {
            (*found)->bounds = given->bounds;
            (*found)->has_bounds = true;
        }
    }
}

bool parse_interface(struct parser *p)
{
    const enum keyword keyword = keyword_of(&p->cursor.token);
    if (keyword < KEYWORD_KERNEL || keyword > KEYWORD_BOUNDS)
        return false;
    p->is_quiet = false;
    const struct place place = advance(p).place;
    expect(p, '(');
    if (keyword == KEYWORD_KERNEL)
        parse_kernel(p);
    else if (keyword == KEYWORD_PARAMS)
        parse_params(p, place);
    else
        parse_bounds(p);
    return true;
}
