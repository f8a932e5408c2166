#include "lang/lower/bake.h"

static struct expr *value_at(struct job *job, struct program *program, const struct type *type,
                             const unsigned char *bytes)
{
    if (type_is_scalar(type))
        return expr_load(job, type, bytes);
    struct variable *constant =
        variable_make(job, program, STORAGE_STATIC, type_qualified(job, type, QUALIFIER_CONST));
    constant->is_defined = true;
    constant->data.bytes.items = (unsigned char *)(uintptr_t)bytes;
    constant->data.bytes.count = (size_t)type_bytes(type);
    return expr_variable(job, constant);
}

void bake_arguments(struct job *job, struct program *program, const struct kernel *kernel,
                    const kiln_field_list *baked, const unsigned char *values)
{
    struct variable *function = kernel->function;
    for (size_t i = 0, next = 0; i < kernel->arguments.list.count && next < baked->count; i++) {
        if (strcmp(kernel->arguments.list.items[i].name->text, baked->fields[next].name) != 0)
            continue;
        struct variable *local = function->parameters.items[i + 1];
        struct expr *value =
            value_at(job, program, local->type, values + baked->fields[next++].offset);
        function->parameters.items[i + 1] = variable_make(job, program, STORAGE_LOCAL, local->type);
        function->body =
            NEW(job, struct stmt, .kind = STMT_EXPR,
                .a = expr_assign(job, expr_variable(job, local), value), .next = function->body);
        function->body =
            NEW(job, struct stmt, .kind = STMT_DECLARE, .variable = local, .next = function->body);
    }
}
