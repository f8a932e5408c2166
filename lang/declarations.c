#include "lang/declarations.h"

#include "lang/tree/tree.h"

#include <stdlib.h>

struct exporting {
    struct job *job;
    struct chunks *memory;
};

static void *take(struct exporting *e, size_t bytes)
{
    void *memory = chunks_take(e->memory, bytes);
    if (!memory)
        job_end(e->job, FAIL_NO_MEMORY());
    return memory;
}

static const char *copy_string(struct exporting *e, const char *string)
{
    return memcpy(take(e, strlen(string) + 1), string, strlen(string));
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

static uint64_t mix_field(uint64_t hash, const kiln_field *field)
{
    for (const char *c = field->name; *c; c++)
        hash = mix(hash, (unsigned char)*c);
    const uint64_t values[] = {field->type->shape,    field->role,
                               field->offset,         (uint64_t)field->limit,
                               (uint64_t)field->bits, (uint64_t)field->first_bit};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        hash = mix(hash, values[i]);
    return hash;
}

/* Whether it is a struct of Kiln's own, with such a first member. */
static bool starts_with_member(const struct type *type, const char *name)
{
    const struct member *first =
        type->record && type->record->members.count > 0 ? type->record->members.items : NULL;
    const struct origin *origin = first ? place_in_file(first->place).origin : NULL;
    return origin && origin->is_kilns && first->name && strcmp(first->name->text, name) == 0;
}

static kiln_type_kind kind_of(const struct type *type)
{
    const char *tag = type->record && type->record->tag && starts_with_member(type, "x")
                          ? type->record->tag->text
                          : "";
    if (type->kind == TYPE_OPAQUE && type->bytes == 2)
        return strcmp(type->name, type_half.name) == 0 ? KILN_TYPE_HALF : KILN_TYPE_BFLOAT16;
    /* It has CUDA's name only once the source has used that. */
    if (strcmp(tag, "__half") == 0 || strcmp(tag, "kiln_half_<0>") == 0)
        return KILN_TYPE_HALF;
    if (strcmp(tag, "__nv_bfloat16") == 0 || strcmp(tag, "kiln_half_<1>") == 0)
        return KILN_TYPE_BFLOAT16;
    /* clang-format off */
    switch (type->kind) {
    case TYPE_BOOL: return KILN_TYPE_BOOL;
    case TYPE_INTEGER: return type->is_signed ? KILN_TYPE_SIGNED : KILN_TYPE_UNSIGNED;
    case TYPE_REAL: return type->rank <= type_double.rank ? KILN_TYPE_REAL : KILN_TYPE_OPAQUE;
    case TYPE_POINTER: return KILN_TYPE_POINTER;
    case TYPE_ARRAY: return KILN_TYPE_ARRAY;
    default: return !type->record ? KILN_TYPE_OPAQUE
                  : type->record->is_union ? KILN_TYPE_UNION : KILN_TYPE_STRUCT;
    }
    /* clang-format on */
}

static const kiln_type *export_type(struct exporting *e, const struct type *type);

static void export_members(struct exporting *e, const struct record *record, kiln_type *out)
{
    kiln_field *fields = take(e, record->members.count * sizeof *fields);
    out->members.fields = fields;
    for (size_t i = 0; i < record->members.count; i++) {
        const struct member *member = &record->members.items[i];
        if (member->is_bit_field && !member->name)
            continue;
        kiln_field *field = &fields[out->members.count++];
        *field = (kiln_field){.name = copy_string(e, member->name ? member->name->text : ""),
                              .type = export_type(e, member->type),
                              .bits = member->is_bit_field ? member->bits : 0,
                              .first_bit = member->first_bit,
                              .offset = (size_t)member->offset};
        const size_t bytes =
            field->bits ? (size_t)howmany(field->first_bit + field->bits, 8) : field->type->bytes;
        out->members.bytes = MAX(out->members.bytes, field->offset + bytes);
        out->shape = mix_field(out->shape, field);
    }
}

static const kiln_type *export_type(struct exporting *e, const struct type *type)
{
    if (type->record && type->record->exported)
        return type->record->exported;
    kiln_type *out = take(e, sizeof *out);
    *out = (kiln_type){.name = copy_string(e, type_spell(e->job, type_unqualified(e->job, type))),
                       .kind = kind_of(type),
                       .bytes = (size_t)type_bytes(type),
                       .alignment = (size_t)type_alignment(type)};
    out->shape = mix(out->kind + 1, out->bytes);
    if (type->kind == TYPE_ARRAY) {
        out->element = export_type(e, type->base);
        out->length = (size_t)MAX(type->length, 0);
        out->shape = mix(out->shape, out->element->shape);
    } else if (type->record && out->kind < KILN_TYPE_HALF) {
        export_members(e, type->record, out);
        out->length = starts_with_member(type, "x") ? out->members.count : 0;
        type->record->exported = out;
    }
    return out;
}

static kiln_field_list export_fields(struct exporting *e, const struct field_list *list)
{
    kiln_field *fields = take(e, list->list.count * sizeof *fields);
    for (size_t i = 0; i < list->list.count; i++) {
        const struct field *field = &list->list.items[i];
        kiln_type *type = take(e, sizeof *type);
        *type = *export_type(e, field->type);
        type->name = copy_string(e, field->spelling);
        type->alignment = (size_t)type_alignment(field->type);
        fields[i] = (kiln_field){.name = copy_string(e, field->name->text),
                                 .type = type,
                                 .role = field->role,
                                 .offset = (size_t)field->offset,
                                 .limit = field->limit};
    }
    return (kiln_field_list){fields, list->list.count, (size_t)list->bytes};
}

static uint64_t hash_values(const struct field_list *variables)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < variables->list.count; i++) {
        const struct data *data = variables->list.items[i].initial;
        hash = mix(hash, data->bytes.count);
        for (size_t k = 0; k < data->bytes.count; k++)
            hash = mix(hash, data->bytes.items[k]);
    }
    return hash;
}

static void export_variables(struct exporting *e, const struct field_list *variables,
                             struct declarations *out)
{
    struct initial_bytes *initial = take(e, variables->list.count * sizeof *initial);
    for (size_t i = 0; i < variables->list.count; i++) {
        const struct data *data = variables->list.items[i].initial;
        if (data->bytes.count > 0)
            initial[i] = (struct initial_bytes){
                memcpy(take(e, data->bytes.count), data->bytes.items, data->bytes.count),
                data->bytes.count};
    }
    out->all.variables = export_fields(e, variables);
    out->all.start_hash = e->job->is_cuda ? 0 : hash_values(variables);
    out->initial = initial;
}

void declarations_export(struct job *job, const struct program *program, bool exports_variables,
                         struct declarations *out)
{
    struct exporting e = {job, &out->memory};
    kiln_signature *kernels = take(&e, program->kernels.count * sizeof *kernels);
    for (size_t i = 0; i < program->kernels.count; i++) {
        const struct kernel *kernel = program->kernels.items[i];
        kernels[i] = (kiln_signature){.name = copy_string(&e, kernel->name->text),
                                      .arguments = export_fields(&e, &kernel->arguments),
                                      .bounds = kernel->bounds,
                                      .shared_bytes = (uint32_t)kernel->shared_bytes};
    }
    void *defaults = take(&e, (size_t)program->params.bytes);
    if (program->defaults.bytes.count > 0)
        memcpy(defaults, program->defaults.bytes.items, program->defaults.bytes.count);
    const char **others = take(&e, (program->templates.count + 1) * sizeof(char *));
    for (size_t i = 0; i < program->templates.count; i++)
        others[i] = copy_string(&e, program->templates.items[i]->text);
    out->all = (kiln_declarations){.kernels = kernels,
                                   .kernel_count = program->kernels.count,
                                   .params = export_fields(&e, &program->params),
                                   .defaults = defaults,
                                   .is_cuda = job->is_cuda,
                                   .others = others};
    if (exports_variables)
        export_variables(&e, &program->variables, out);
}

void declarations_free(struct declarations *declarations)
{
    chunks_free(&declarations->memory);
    declarations->all = (kiln_declarations){0};
}

static int compare_kernels(const void *left, const void *right)
{
    return strcmp(((const kiln_signature *)left)->name, ((const kiln_signature *)right)->name);
}

static const kiln_signature *kernel_named(const kiln_declarations *declarations, const char *name)
{
    return bsearch(&(kiln_signature){.name = name}, declarations->kernels,
                   declarations->kernel_count, sizeof *declarations->kernels, compare_kernels);
}

const kiln_field *field_named(const kiln_field_list *list, const char *name)
{
    for (size_t i = 0; name && i < list->count; i++)
        if (strcmp(list->fields[i].name, name) == 0)
            return &list->fields[i];
    return NULL;
}

kiln_status declarations_find_kernel(const kiln_declarations *declarations, const char *name,
                                     const char *file, const kiln_signature **out)
{
    *out = kernel_named(declarations, name);
    if (*out)
        return KILN_OK;
    struct text names = {0};
    for (size_t i = 0; i < declarations->kernel_count; i++)
        text_add_item(&names, declarations->kernels[i].name);
    error_describe("%s has no kernel \"%s\"; it has: %s", file, name,
                   names.length > 0 ? names.data : "none");
    text_free(&names);
    return KILN_ERR_NOT_FOUND;
}

static _Noreturn void refuse(struct job *job, const char *kernel, const char *name)
{
    job_end(job,
            FAIL(KILN_ERR_COMPILE,
                 "kernel `%s`: the layout of `%s` differs between builds; declarations must not "
                 "depend on the tier, the compiler or KILN_EXTENT",
                 kernel, name));
}

/* The name of the first field that differs, or null. */
static const char *find_difference(struct exporting *e, const struct field_list *own,
                                   const kiln_field_list *expected)
{
    const kiln_field_list found = export_fields(e, own);
    for (size_t i = 0; i < MAX(found.count, expected->count); i++)
        if (i == found.count || i == expected->count ||
            mix_field(0, &found.fields[i]) != mix_field(0, &expected->fields[i]))
            return (i < expected->count ? expected : &found)->fields[i].name;
    return NULL;
}

static void match_fields(struct exporting *e, const char *kernel, const struct field_list *own,
                         const kiln_field_list *expected)
{
    const char *name = find_difference(e, own, expected);
    if (name)
        refuse(e->job, kernel, name);
}

/* It is no error of compilation, after which the source would go to a compiler as it is written. */
static void match_statics(struct exporting *e, const struct field_list *own,
                          const kiln_declarations *expected)
{
    const char *name = find_difference(e, own, &expected->variables);
    if (name || hash_values(own) != expected->start_hash)
        job_end(
            e->job,
            FAIL(KILN_ERR_INVALID,
                 "all tiers share the static variables that kernels write, such as `%s`, but %s",
                 name ? name : own->list.items[0].name->text,
                 e->job->reads_outline
                     ? "this build has code for one compiler, and cannot"
                     : "`#if` or KILN_EXTENT gives them other types, values or uses"));
}

void declarations_match(struct job *job, const struct program *program,
                        const kiln_declarations *expected, const char *kernel)
{
    struct exporting e = {job, &job->memory};
    size_t own = 0;
    if (!job->is_cuda)
        match_statics(&e, &program->variables, expected);
    for (size_t i = 0; i < expected->kernel_count; i++) {
        const kiln_signature *wanted = &expected->kernels[i];
        if (kernel && strcmp(kernel, wanted->name) != 0)
            continue;
        while (own < program->kernels.count &&
               strcmp(program->kernels.items[own]->name->text, wanted->name) < 0)
            own++;
        if (own == program->kernels.count ||
            strcmp(program->kernels.items[own]->name->text, wanted->name) != 0)
            refuse(job, wanted->name, wanted->name);
        if (job->is_cuda) /* whose parameters are arguments */
            match_fields(&e, wanted->name, &program->variables, &expected->variables);
        else
            match_fields(&e, wanted->name, &program->params, &expected->params);
        match_fields(&e, wanted->name, &program->kernels.items[own]->arguments, &wanted->arguments);
    }
}
