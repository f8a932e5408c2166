/* A source with foreign code, for a compiler that reads it through the macros of <kiln/kernel.h>.
 */
#include "lang/emit/entry.h"
#include "lang/limits.h"
#include "lang/read/snapshot.h"

static void put_params(const struct emission *emission, const unsigned char *values)
{
    const struct field_list *params = &emission->program->params;
    struct text *out = emission->out;
    for (size_t i = 0; i < params->list.count; i++) {
        const struct field *field = &params->list.items[i];
        text_format(out, "#define KILN_OFFSET_%s %ld\n", field->name->text, (long)field->offset);
        if (field->role == KILN_ROLE_SIZE)
            text_format(out, "#define KILN_EXTENT_OF_%s %ld\n", field->name->text,
                        (long)field->extent);
    }
    if (!values || params->bytes == 0) {
        text_add(out, "#define KILN_VALUES_ kiln->kiln_params\n");
        return;
    }
    text_format(out,
                "#define KILN_VALUES_ ((void)kiln, kiln_baked_)\n"
                "static const char kiln_baked_[%ld] KILN_ALIGNED_(%zu) = ",
                (long)params->bytes + 1, LAYOUT_MAX_ALIGNMENT);
    size_t length = (size_t)params->bytes;
    while (length > 0 && values[length - 1] == 0)
        length--;
    text_add_literal(out, values, length);
    text_add(out, ";\n");
}

/* The compiler may take other branches than the outline did. */
static void put_sizes(struct text *out, const struct field_list *fields)
{
    for (size_t i = 0; i < fields->list.count; i++)
        if (fields->list.items[i].type->kind != TYPE_VOID)
            text_format(out, "KILN_SIZE_IS_(%ld, %s)\n",
                        (long)type_bytes(fields->list.items[i].type),
                        fields->list.items[i].spelling);
}

void emit_as_written(const struct emission *emission, struct reading reading,
                     const unsigned char *values)
{
    struct text *out = emission->out;
    put_params(emission, values);
    text_add(out, "#line 1 \"<defines>\"\n");
    preprocessor_write_defines(reading.defines, out);
    snapshot_paste(emission->job, reading.snapshot, out);
    text_add(out, "#line 1 \"<kiln>\"\n");
    put_sizes(out, &emission->program->params);
    for (size_t i = 0; i < emission->kernel_count; i++) {
        const struct kernel *kernel = emission->kernels[i];
        const char *types[LAYOUT_MAX_ARGUMENTS];
        for (size_t k = 0; k < kernel->arguments.list.count; k++)
            types[k] = kernel->arguments.list.items[k].spelling;
        put_sizes(out, &kernel->arguments);
        emit_entry(emission, out, kernel, types, false);
    }
}
