/* C for libtcc. It has no structs, no arrays but of bytes, no pointers but to char and no float
 * literals, and so meets none of libtcc's faults with those:
 *
 *     p->v[i] = s.x * 0.5f;      *(float *)(v1 + 8 + v2 * 4) = *(float *)v3 * *(float *)(k + 0);
 */
#include "lang/emit/emit.h"
#include "lang/emit/spell.h"
#include "lang/tree/library.h"

#include <kiln/detail/abi.h>

struct flat {
    struct job *job;
    struct text *out, *prototypes;
    struct string_list *imports;
    LIST_OF(uint64_t) constants; /* the bytes of floats */
};

static void put(struct flat *f, const char *text)
{
    text_add(f->out, text);
}

static const char *name_of_type(const struct type *type)
{
    return type->kind == TYPE_BOOL ? type_uchar.name : type->name ? type->name : "char *";
}

/* A struct goes by its address, both ways. */
static const char *name_of_result(const struct type *type)
{
    return type->record ? "void" : name_of_type(type_promoted(type));
}

static void put_name(struct flat *f, const char *prefix, size_t number)
{
    put(f, prefix);
    spell_number(f->out, number);
}

static void put_cast(struct flat *f, const struct type *type)
{
    put(f, "(");
    put(f, name_of_type(type));
    put(f, ")");
}

static int alignment_of(const struct variable *variable)
{
    return MAX(variable->alignment, type_alignment(variable->type));
}

/* Its name then stands for its address. */
static bool is_in_memory(const struct variable *variable)
{
    return variable->storage >= STORAGE_STATIC || !type_is_scalar(variable->type) ||
           alignment_of(variable) > variable->type->bytes;
}

/* Writes the start of a call, and declares the function the first time. */
static void open_import(struct flat *f, const char *result, const char *name,
                        const char *parameters)
{
    struct name *symbol = name_of(f->job, job_format(f->job, "c_%s", name));
    if (!symbol->is_cleared) {
        text_format(f->prototypes, "%s %s(%s);\n", result, symbol->text, parameters);
        job_try(f->job, string_list_add(f->imports, name));
    }
    symbol->is_cleared = true;
    put(f, symbol->text);
    put(f, "(");
}

/* ---- Expressions ---- */

static void put_value(struct flat *f, const struct expr *expr);

static void put_address(struct flat *f, const struct expr *object)
{
    uint64_t offset = 0;
    for (; object->kind == EXPR_MEMBER; object = object->a)
        offset += (uint64_t)object->member->offset;
    put(f, "(");
    if (object->kind == EXPR_DEREF)
        put_value(f, object->a);
    else
        put_name(f, is_in_memory(object->variable) ? "(char *)v" : "(char *)&v",
                 object->variable->number);
    if (offset > 0)
        put_name(f, " + ", offset);
    put(f, ")");
}

static void put_at(struct flat *f, const struct type *type)
{
    put(f, "(*(");
    put(f, name_of_type(type));
    put(f, " *)");
}

static void put_bit_field(struct flat *f, const struct expr *object)
{
    put_address(f, object);
    text_format(f->out, ", %d, %d, ", object->member->first_bit, object->member->bits);
}

static void put_object(struct flat *f, const struct expr *object)
{
    if (object->kind == EXPR_VARIABLE && !is_in_memory(object->variable)) {
        put_name(f, "v", object->variable->number);
    } else if (object->type->record) {
        put_address(f, object);
    } else if (expr_is_bit_field(object)) {
        put(f, "(");
        put_cast(f, type_promoted(object->type));
        open_import(f, "long", "kiln_get_bits_", "char *, int, int, int");
        put_bit_field(f, object);
        put(f, object->type->is_signed ? "1))" : "0))");
    } else {
        put_at(f, object->type);
        put_address(f, object);
        put(f, ")");
    }
}

static void put_constant(struct flat *f, const struct expr *constant)
{
    if (constant->type->kind != TYPE_REAL) {
        put(f, constant->type->kind == TYPE_POINTER ? "((char *)" : "");
        spell_integer(f->out, constant->type, constant->integer);
        put(f, constant->type->kind == TYPE_POINTER ? ")" : "");
        return;
    }
    uint64_t words[2] = {0};
    expr_store(constant, words);
    put_at(f, constant->type);
    put_name(f, "(k + ", f->constants.count);
    put(f, "))");
    for (int64_t i = 0; i < howmany(constant->type->bytes, 8); i++)
        LIST_ADD(f->job, &f->constants, words[i]);
}

static void put_conversion(struct flat *f, const struct expr *value, const struct type *to)
{
    const struct type *from = value->type;
    const bool from_real = from->kind == TYPE_REAL, to_real = to->kind == TYPE_REAL;
    const int spare = type_is_integer(to) && to->bytes < 4 ? 32 - 8 * (int)to->bytes : 0;
    const char *end = ")";
    put(f, "(");
    if (from_real != to_real && (from_real || (from->bytes == 8 && !from->is_signed))) {
        put_cast(f, type_promoted(to));
        open_import(f, name_of_type(to),
                    job_format(f->job, "kiln_%s_to_%s_", spell_suffix(from), spell_suffix(to)),
                    name_of_type(from));
        end = "))";
    } else if (spare > 0) {
        put(f, "((int)");
        end = to->is_signed ? job_format(f->job, " << %d) >> %d)", spare, spare)
                            : job_format(f->job, ") & %u)", UINT32_MAX >> spare);
    } else {
        put_cast(f, to);
        if (type_is_integer(from) && from->bytes < 8 &&
            (to_real ? !from->is_signed : to->kind == TYPE_POINTER))
            put(f, "(long)");
        if (type_is_integer(from) && from->bytes < 4)
            put(f, "(int)");
    }
    put_value(f, value);
    put(f, end);
}

static void put_unary(struct flat *f, const struct expr *expr)
{
    put(f, "(");
    if (expr->type->kind == TYPE_REAL) /* -0 - x is -x, zeros included */
        put_constant(f, expr_real(f->job, expr->type, -0.0L));
    spell_operator(f->out, expr->op);
    put_value(f, expr->a);
    put(f, ")");
}

static void put_binary(struct flat *f, const struct expr *expr)
{
    const char *type = name_of_type(expr->type);
    const bool divides = (expr->op == '/' || expr->op == '%') && !is_safe_divisor(expr->b);
    const uint64_t mask = (uint64_t)(8 * expr->type->bytes - 1);
    if (divides)
        open_import(f, type,
                    job_format(f->job, "kiln_%s_%s_", expr->op == '/' ? "divide" : "remainder",
                               spell_suffix(expr->type)),
                    job_format(f->job, "%s, %s", type, type));
    else
        put(f, "(");
    put_value(f, expr->a);
    spell_operator(f->out, divides ? ',' : expr->op);
    if (op_shifts(expr->op) && expr_is_constant(expr->b)) {
        spell_number(f->out, expr->b->integer & mask);
    } else if (op_shifts(expr->op)) {
        put(f, "(");
        put_value(f, expr->b);
        put_name(f, " & ", mask);
        put(f, ")");
    } else {
        put_value(f, expr->b);
    }
    put(f, ")");
}

static void put_offset(struct flat *f, const struct expr *expr)
{
    const uint64_t size = (uint64_t)type_bytes(type_fixed_part(expr->type->base));
    put(f, "(");
    put_value(f, expr->a);
    put(f, " + ");
    if (expr_is_constant(expr->b) || size == 0) {
        spell_integer(f->out, &type_long, size ? expr->b->integer * size : 0);
    } else {
        put_value(f, expr->b);
        put_name(f, " * ", size);
    }
    put(f, ")");
}

static void put_arguments(struct flat *f, const struct expr *expr, bool has_earlier)
{
    for (size_t i = 0; i < expr->argument_count; i++) {
        put(f, i > 0 || has_earlier ? ", " : "");
        put_value(f, expr->arguments[i]);
    }
    put(f, ")");
}

/* `result` is where a struct goes. */
static void put_call(struct flat *f, const struct expr *call, const struct expr *result)
{
    const struct variable *callee = expr_callee(call);
    const size_t count =
        callee && callee->import ? (size_t)callee->type->length : call->argument_count;
    const char *types = result ? "char *" : "";
    for (size_t i = 0; i < count && (!callee || callee->import); i++)
        types = job_format(f->job, "%s%s%s", types, *types ? ", " : "",
                           name_of_type(call->arguments[i]->type));
    if (callee && callee->import) {
        open_import(f, name_of_type(call->type), callee->import->name,
                    callee->type->is_variadic ? job_format(f->job, "%s, ...", types) : types);
    } else if (callee) {
        put_name(f, "v", callee->number);
        put(f, "(");
    } else {
        text_format(f->out, "((%s (*)(%s))", name_of_result(call->type), types);
        put_value(f, call->a);
        put(f, ")(");
    }
    if (result)
        put_address(f, result);
    put_arguments(f, call, result != NULL);
}

static void put_field(struct flat *f, const struct expr *context, const struct type *type,
                      size_t offset)
{
    put_at(f, type);
    put(f, "(");
    put_value(f, context);
    put_name(f, " + ", offset);
    put(f, "))");
}

static void put_atomic(struct flat *f, const struct expr *expr)
{
    const char *type = name_of_type(expr->type);
    const bool is_plain = expr->op >= BUILTIN_SHARED_ATOMIC_ADD;
    open_import(f, type, job_format(f->job, "kiln_update_%s_", spell_suffix(expr->type)),
                job_format(f->job, "int, char *, %s, %s", type, type));
    spell_number(f->out, (uint64_t)(is_plain ? expr->op - BUILTIN_SHARED_ATOMIC_ADD + KILN_OP_PLAIN_
                                             : expr->op - BUILTIN_ATOMIC_ADD));
    const struct expr *const order[] = {
        expr->arguments[0], expr->arguments[expr->argument_count - 1], expr->arguments[1]};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        put(f, ", ");
        put_value(f, order[i]);
    }
    put(f, ")");
}

static void put_builtin(struct flat *f, const struct expr *expr)
{
    static const size_t fields[BUILTIN_COUNT] = {
        [BUILTIN_BLOCK_ID] = offsetof(struct kiln_block_, kiln_id),
        [BUILTIN_BLOCK_COUNT] = offsetof(struct kiln_block_, kiln_count),
        [BUILTIN_RANGE_INDEX] = offsetof(struct kiln_block_, kiln_index),
        [BUILTIN_CONSTANT_MEMORY] = offsetof(struct kiln_block_, kiln_constant),
        [BUILTIN_VARIABLES] = offsetof(struct kiln_block_, kiln_variables),
        [BUILTIN_PLACE] = offsetof(struct kiln_block_, kiln_places),
        [BUILTIN_PARAMS] = offsetof(struct kiln_block_, kiln_params),
        [BUILTIN_GRID_THREADS] = offsetof(struct kiln_block_, kiln_threads),
        [BUILTIN_SPAN] = offsetof(struct kiln_block_, kiln_span),
        [BUILTIN_CALLER] = offsetof(struct kiln_block_, kiln_caller),
        [BUILTIN_FAILED] = offsetof(struct kiln_block_, kiln_failed)};
    static const char *const functions[BUILTIN_COUNT] = {[BUILTIN_RAISE] = "kiln_raise_",
                                                         [BUILTIN_FAIL] = "kiln_fail_",
                                                         [BUILTIN_LACKS_STACK] =
                                                             "kiln_lacks_stack_",
                                                         [BUILTIN_FENCE] = "kiln_fence_"};
    if (builtins[expr->op].form == FORM_ATOMIC) {
        put_atomic(f, expr);
        return;
    }
    const char *name = expr->op >= BUILTIN_SHARE ? builtins[expr->op].name : functions[expr->op];
    if (!name) {
        put_field(f, expr->a, expr->type,
                  fields[expr->op] + (expr->op == BUILTIN_PLACE
                                          ? sizeof(uint32_t) * expr->arguments[0]->integer
                                          : 0));
        return;
    }
    const char *types = expr->a ? "char *" : "";
    for (size_t i = 0; i < expr->argument_count; i++)
        types = job_format(f->job, "%s%s%s", types, *types ? ", " : "",
                           name_of_type(expr->arguments[i]->type));
    open_import(f, name_of_type(expr->type), name, types);
    if (expr->a)
        put_value(f, expr->a);
    put_arguments(f, expr, expr->a != NULL);
}

static void put_assignment(struct flat *f, const struct expr *target, const struct expr *value)
{
    if (value->type->record && value->kind == EXPR_CALL) {
        put_call(f, value, target);
    } else if (value->type->record) {
        open_import(f, "char *", "memmove", "char *, char *, unsigned long");
        put_address(f, target);
        put(f, ", ");
        put_value(f, value);
        put_name(f, ", ", (size_t)type_bytes(value->type));
        put(f, ")");
    } else if (expr_is_bit_field(target)) {
        open_import(f, "void", "kiln_put_bits_", "char *, int, int, long");
        put_bit_field(f, target);
        put_conversion(f, value, &type_long);
        put(f, ")");
    } else {
        put_object(f, target);
        put(f, " = ");
        put_value(f, value);
    }
}

static void put_value(struct flat *f, const struct expr *expr)
{
    /* clang-format off */
    switch (expr->kind) {
    case EXPR_CONSTANT: put_constant(f, expr); break;
    case EXPR_ADDRESS: put_address(f, expr->a); break;
    case EXPR_OFFSET: put_offset(f, expr); break;
    case EXPR_UNARY: put_unary(f, expr); break;
    case EXPR_BINARY: put_binary(f, expr); break;
    case EXPR_ASSIGN: put_assignment(f, expr->a, expr->b); break;
    case EXPR_CALL: put_call(f, expr, NULL); break;
    case EXPR_BUILTIN: put_builtin(f, expr); break;
    case EXPR_CONVERT:
        if (expr->a->type->kind == TYPE_POINTER && expr->type->kind == TYPE_POINTER)
            put_value(f, expr->a);
        else
            put_conversion(f, expr->a, expr->type);
        break;
    default: put_object(f, expr);
    }
    /* clang-format on */
}

/* ---- Statements ---- */

static void put_stmt(struct flat *f, const struct stmt *stmt);

static void put_between(struct flat *f, const char *before, const struct expr *expr,
                        const char *after)
{
    put(f, before);
    if (expr)
        put_value(f, expr);
    put(f, after);
}

/* libtcc's own arrays of variable length corrupt the stack, so these lie in the entry's frame. */
static void put_variable_array(struct flat *f, const struct stmt *stmt)
{
    const struct variable *variable = stmt->variable;
    const int alignment = MAX(16, MAX(variable->alignment, type_alignment(variable->type->base)));
    put_object(f, expr_variable(f->job, stmt->variable));
    put(f, " = (char *)((");
    put_field(f, stmt->context, &type_long, offsetof(struct kiln_block_, kiln_arrays));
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
    open_import(f, "char *", "memmove", "char *, char *, unsigned long");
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
            put(f, name_of_type(parameter->type));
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
        put(f, name_of_type(variable->type));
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
        open_import(f, "char *", "memmove", "char *, char *, unsigned long");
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
    open_import(f, "char *", "memmove", "char *, char *, unsigned long");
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
        open_import(f, "void", "kiln_locate_", "char *");
        put(f, "(char *)here);\n");
    }
    text_format(f->out, "v%zu((char *)here", kernel->function->number);
    for (size_t i = 0; i < kernel->arguments.list.count; i++) {
        const struct type *type = kernel->function->parameters.items[i + 1]->type;
        put(f, ", ");
        if (!type->record)
            put_at(f, type);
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
