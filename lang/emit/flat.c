/* C for libtcc. It has no structs, no arrays but of bytes, no pointers but to char and no float
 * literals, and so meets none of libtcc's faults with those:
 *
 *     p->v[i] = s.x * 0.5f;      *(float *)(v1 + 8 + v2 * 4) = *(float *)v3 * *(float *)(k + 0);
 */
#include "lang/emit/flat.h"

#include <kiln/detail/abi.h>

/* ---- Statements ---- */

static void put_stmt(struct flat *f, const struct stmt *stmt);

static void put_between(struct flat *f, const char *before, const struct expr *expr,
                        const char *after)
{
    put(f, before);
    if (expr)
        flat_put_value(f, expr);
    put(f, after);
}

/* libtcc's own arrays of variable length corrupt the stack, so these lie in the entry's frame. */
static void put_variable_array(struct flat *f, const struct stmt *stmt)
{
    const struct variable *variable = stmt->variable;
    const int alignment = MAX(16, MAX(variable->alignment, type_alignment(variable->type->base)));
    flat_put_object(f, expr_variable(f->job, stmt->variable));
    put(f, " = (char *)((");
    flat_put_field(f, stmt->context, &type_long, offsetof(struct kiln_block_, kiln_arrays));
    put_between(f, " + ", stmt->b, "");
    text_format(f->out, " + %d) & -%dL);\n", alignment - 1, alignment);
}

static void put_loop(struct flat *f, const struct stmt *loop)
{
    put_between(f, "for (; ", loop->a, "; ");
    for (const struct stmt *step = loop->other; step; step = step->next)
        put_between(f, "", step->a, step->next ? ", " : "");
    put(f, ") ");
    put_stmt(f, loop->body);
}

/* libtcc compares cases as signed numbers. With this flipped, they keep their order as longs. */
static uint64_t bit_to_flip(const struct type *type)
{
    return (uint64_t)(type->bytes == 8 && !type->is_signed) << 63;
}

static void put_case(struct flat *f, const struct stmt *stmt)
{
    put(f, stmt->a ? "case " : "default");
    if (stmt->a)
        spell_integer(f->out, &type_long, stmt->a->integer ^ bit_to_flip(stmt->a->type));
    if (stmt->a != stmt->b) {
        put(f, " ... ");
        spell_integer(f->out, &type_long, stmt->b->integer ^ bit_to_flip(stmt->b->type));
    }
    put(f, ":;\n");
}

static void put_return(struct flat *f, const struct expr *value)
{
    if (!value || !value->type->record) {
        put_between(f, "return ", value, ";\n");
        return;
    }
    flat_open_import(f, "char *", "memmove", "char *, char *, unsigned long");
    put_between(f, "result, ", value, "");
    text_format(f->out, ", %ld); return;\n", (long)type_bytes(value->type));
}

static void put_if(struct flat *f, const struct stmt *stmt)
{
    put_between(f, "if (", stmt->a, ") ");
    put_stmt(f, stmt->body);
    if (stmt->other) {
        put(f, "else ");
        put_stmt(f, stmt->other);
    }
}

static void put_stmt(struct flat *f, const struct stmt *stmt)
{
    /* clang-format off */
    switch (stmt->kind) {
    case STMT_BLOCK:
        put(f, "{\n");
        for (const struct stmt *inner = stmt->body; inner; inner = inner->next)
            put_stmt(f, inner);
        put(f, "}\n");
        break;
    case STMT_DECLARE:
        if (stmt->a)
            put_variable_array(f, stmt);
        break;
    case STMT_DO:
        put(f, "do ");
        put_stmt(f, stmt->body);
        put_between(f, "while (", stmt->a, ");\n");
        break;
    case STMT_SWITCH:
        put_between(f, "switch ((long)", stmt->a, bit_to_flip(stmt->a->type) ? " ^ -9223372036854775807L - 1) " : ") ");
        put_stmt(f, stmt->body);
        break;
    case STMT_LABEL: case STMT_GOTO:
        put_name(f, stmt->kind == STMT_GOTO ? "goto l" : "l", stmt->label->number);
        put(f, stmt->kind == STMT_GOTO ? ";\n" : ":;\n");
        break;
    case STMT_EXPR: put_between(f, "", stmt->a, ";\n"); break;
    case STMT_IF: put_if(f, stmt); break;
    case STMT_LOOP: put_loop(f, stmt); break;
    case STMT_CASE: put_case(f, stmt); break;
    case STMT_BREAK: put(f, "break;\n"); break;
    case STMT_CONTINUE: put(f, "continue;\n"); break;
    default: put_return(f, stmt->a);
    }
    /* clang-format on */
}

/* ---- Functions and data ---- */

static void put_head(struct flat *f, const struct variable *function)
{
    const variable_list *const lists[] = {&function->parameters, &function->failure_parameters};
    const char *separator = function->type->base->record ? ", " : "";
    text_format(f->out, "static %s v%zu(%s", name_of_result(function->type->base), function->number,
                function->type->base->record ? "char *result" : "");
    for (size_t k = 0; k < COUNT_OF(lists); k++) {
        for (size_t i = 0; i < lists[k]->count; i++, separator = ", ") {
            const struct variable *parameter = lists[k]->items[i];
            put(f, separator);
            put(f, flat_type_name(parameter->type));
            put_name(f, is_in_memory(parameter) ? " a" : " v", parameter->number);
        }
    }
    put(f, ")");
}

static void put_local(struct flat *f, const struct variable *variable)
{
    const size_t number = variable->number;
    const long bytes = (long)type_bytes(variable->type);
    const int alignment = alignment_of(variable);
    if (!is_in_memory(variable)) {
        put(f, flat_type_name(variable->type));
        put_name(f, " v", number);
        put(f, ";\n");
    } else if (alignment <= 8) {
        text_format(f->out, "long v%zu[%ld];\n", number, MAX(1, howmany(bytes, 8)));
    } else {
        text_format(f->out, "char m%zu[%ld], *v%zu = (char *)((long)m%zu + %d & -%dL);\n", number,
                    bytes + alignment, number, number, alignment - 1, alignment);
    }
}

static void put_function(struct flat *f, const struct variable *function)
{
    put_head(f, function);
    put(f, "\n{\n");
    for (size_t i = 0; i < function->facts->locals.count; i++)
        put_local(f, function->facts->locals.items[i]);
    for (size_t i = 0; i < function->parameters.count; i++) {
        const struct variable *parameter = function->parameters.items[i];
        if (!is_in_memory(parameter))
            continue;
        put_local(f, parameter);
        flat_open_import(f, "char *", "memmove", "char *, char *, unsigned long");
        text_format(f->out, "(char *)v%zu, (char *)%sa%zu, %ld);\n", parameter->number,
                    parameter->type->record ? "" : "&", parameter->number,
                    (long)type_bytes(parameter->type));
    }
    put_stmt(f, function->body);
    put(f, "}\n");
}

static void put_target(void *context, struct variable *target)
{
    put_name(context, "v", target->number);
}

static void put_static(struct flat *f, const struct variable *variable, bool defines)
{
    const long bytes = (long)static_bytes(variable) + 1;
    const bool has_pointers = variable->data.relocations.count > 0;
    text_format(f->out, "static char %sv%zu[%ld] __attribute__((aligned(%d)))",
                has_pointers ? "*" : "", variable->number, has_pointers ? howmany(bytes, 8) : bytes,
                MAX(8, alignment_of(variable)));
    if (defines && !data_is_zero(&variable->data)) {
        put(f, " = ");
        spell_data(f->out, variable, put_target, f);
    }
    put(f, ";\n");
}

static void put_entry(struct flat *f, const struct kernel *kernel, int64_t array_bytes)
{
    const bool may_fail = kernel->function->facts->may_fail;
    text_format(f->out,
                "void kiln_entry_point_(char *launch, char *bytes, long first, long end)\n"
                "{\nlong here[%zu];\n",
                sizeof(struct kiln_block_) / 8);
    flat_open_import(f, "char *", "memmove", "char *, char *, unsigned long");
    text_format(f->out, "(char *)here, launch, %zu);\n", sizeof(struct kiln_block_));
    if (may_fail)
        text_format(f->out,
                    "char arrays[%ld];\nhere[%zu] = (long)arrays;\nhere[%zu] = (long)here - %ld;\n",
                    (long)array_bytes + 1, offsetof(struct kiln_block_, kiln_arrays) / 8,
                    offsetof(struct kiln_block_, kiln_floor) / 8, (long)STACK_BUDGET);
    text_format(f->out, "long span = here[%zu] = %s;\n",
                offsetof(struct kiln_block_, kiln_span) / 8,
                kernel->spans_blocks ? "end - first" : "1");
    text_format(f->out, "for (; first < end; first += span) {\nhere[%zu] = first;\n",
                offsetof(struct kiln_block_, kiln_id) / 8);
    if (f->job->is_cuda) {
        flat_open_import(f, "void", "kiln_locate_", "char *");
        put(f, "(char *)here);\n");
    }
    text_format(f->out, "v%zu((char *)here", kernel->function->number);
    for (size_t i = 0; i < kernel->arguments.list.count; i++) {
        const struct type *type = kernel->function->parameters.items[i + 1]->type;
        put(f, ", ");
        if (!type->record)
            flat_put_at(f, type);
        put_name(f, "(bytes + ", (size_t)kernel->arguments.list.items[i].offset);
        put(f, type->record ? ")" : "))");
    }
    if (may_fail)
        text_format(f->out, ", (char *)here, 0);\nif (*(int *)((char *)here + %zu)) break;\n}\n}\n",
                    offsetof(struct kiln_block_, kiln_failed));
    else
        put(f, ");\n}\n}\n");
}

void emit_flat(const struct emission *emission, struct string_list *imports)
{
    struct job *job = emission->job;
    const struct reach *reach = emission->reach;
    struct text *body = job_text(job);
    struct flat f = {
        .job = job, .out = emission->out, .prototypes = emission->out, .imports = imports};
    for (size_t i = 0; i < reach->functions.count; i++) {
        const struct variable *function = reach->functions.items[i];
        if (function != &reach->anyone && !function->facts->is_unused &&
            (function->facts->may_fail || function->facts->is_address_taken)) {
            put_head(&f, function);
            put(&f, ";\n");
        }
    }
    /* Those with pointers may point to each other, so they are defined last. */
    for (size_t i = 0; i < reach->statics.count; i++)
        put_static(&f, reach->statics.items[i],
                   reach->statics.items[i]->data.relocations.count == 0);
    for (size_t i = 0; i < reach->statics.count; i++)
        if (reach->statics.items[i]->data.relocations.count > 0)
            put_static(&f, reach->statics.items[i], true);
    f.out = body;
    for (size_t i = 0; i < reach->functions.count; i++)
        if (reach->functions.items[i] != &reach->anyone &&
            !reach->functions.items[i]->facts->is_unused)
            put_function(&f, reach->functions.items[i]);
    put_entry(&f, emission->kernels[0], emission->array_bytes);
    f.out = emission->out;
    put(&f, "static unsigned long k[] = {");
    for (size_t i = 0; i < f.constants.count; i++) {
        spell_integer(f.out, &type_ulong, f.constants.items[i]);
        put(&f, ", ");
    }
    put(&f, "0};\n");
    text_append(f.out, text_string(body), body->length);
}
