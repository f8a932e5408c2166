/* Expressions in C for libtcc. */
#include "lang/emit/flat.h"
#include "lang/tree/library.h"

#include <kiln/detail/abi.h>

void flat_open_import(struct flat *f, const char *result, const char *name, const char *parameters)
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

static void put_cast(struct flat *f, const struct type *type)
{
    put(f, "(");
    put(f, flat_type_name(type));
    put(f, ")");
}

static void put_address(struct flat *f, const struct expr *object)
{
    uint64_t offset = 0;
    for (; object->kind == EXPR_MEMBER; object = object->a)
        offset += (uint64_t)object->member->offset;
    put(f, "(");
    if (object->kind == EXPR_DEREF)
        flat_put_value(f, object->a);
    else
        put_name(f, is_in_memory(object->variable) ? "(char *)v" : "(char *)&v",
                 object->variable->number);
    if (offset > 0)
        put_name(f, " + ", offset);
    put(f, ")");
}

void flat_put_at(struct flat *f, const struct type *type)
{
    put(f, "(*(");
    put(f, flat_type_name(type));
    put(f, " *)");
}

static void put_bit_field(struct flat *f, const struct expr *object)
{
    put_address(f, object);
    text_format(f->out, ", %d, %d, ", object->member->first_bit, object->member->bits);
}

void flat_put_object(struct flat *f, const struct expr *object)
{
    if (object->kind == EXPR_VARIABLE && !is_in_memory(object->variable)) {
        put_name(f, "v", object->variable->number);
    } else if (object->type->record) {
        put_address(f, object);
    } else if (expr_is_bit_field(object)) {
        put(f, "(");
        put_cast(f, type_promoted(object->type));
        flat_open_import(f, "long", "kiln_get_bits_", "char *, int, int, int");
        put_bit_field(f, object);
        put(f, object->type->is_signed ? "1))" : "0))");
    } else {
        flat_put_at(f, object->type);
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
    flat_put_at(f, constant->type);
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
        flat_open_import(f, flat_type_name(to),
                         job_format(f->job, "kiln_%s_to_%s_", spell_suffix(from), spell_suffix(to)),
                         flat_type_name(from));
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
    flat_put_value(f, value);
    put(f, end);
}

static void put_unary(struct flat *f, const struct expr *expr)
{
    put(f, "(");
    if (expr->type->kind == TYPE_REAL) /* -0 - x is -x, zeros included */
        put_constant(f, expr_real(f->job, expr->type, -0.0L));
    spell_operator(f->out, expr->op);
    flat_put_value(f, expr->a);
    put(f, ")");
}

static void put_binary(struct flat *f, const struct expr *expr)
{
    const char *type = flat_type_name(expr->type);
    const bool divides = (expr->op == '/' || expr->op == '%') && !is_safe_divisor(expr->b);
    const uint64_t mask = (uint64_t)(8 * expr->type->bytes - 1);
    if (divides)
        flat_open_import(f, type,
                         job_format(f->job, "kiln_%s_%s_", expr->op == '/' ? "divide" : "remainder",
                                    spell_suffix(expr->type)),
                         job_format(f->job, "%s, %s", type, type));
    else
        put(f, "(");
    flat_put_value(f, expr->a);
    spell_operator(f->out, divides ? ',' : expr->op);
    if (op_shifts(expr->op) && expr_is_constant(expr->b)) {
        spell_number(f->out, expr->b->integer & mask);
    } else if (op_shifts(expr->op)) {
        put(f, "(");
        flat_put_value(f, expr->b);
        put_name(f, " & ", mask);
        put(f, ")");
    } else {
        flat_put_value(f, expr->b);
    }
    put(f, ")");
}

static void put_offset(struct flat *f, const struct expr *expr)
{
    const uint64_t size = (uint64_t)type_bytes(type_fixed_part(expr->type->base));
    put(f, "(");
    flat_put_value(f, expr->a);
    put(f, " + ");
    if (expr_is_constant(expr->b) || size == 0) {
        spell_integer(f->out, &type_long, size ? expr->b->integer * size : 0);
    } else {
        flat_put_value(f, expr->b);
        put_name(f, " * ", size);
    }
    put(f, ")");
}

static void put_arguments(struct flat *f, const struct expr *expr, bool has_earlier)
{
    for (size_t i = 0; i < expr->argument_count; i++) {
        put(f, i > 0 || has_earlier ? ", " : "");
        flat_put_value(f, expr->arguments[i]);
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
                           flat_type_name(call->arguments[i]->type));
    if (callee && callee->import) {
        flat_open_import(f, flat_type_name(call->type), callee->import->name,
                         callee->type->is_variadic ? job_format(f->job, "%s, ...", types) : types);
    } else if (callee) {
        put_name(f, "v", callee->number);
        put(f, "(");
    } else {
        text_format(f->out, "((%s (*)(%s))", name_of_result(call->type), types);
        flat_put_value(f, call->a);
        put(f, ")(");
    }
    if (result)
        put_address(f, result);
    put_arguments(f, call, result != NULL);
}

void flat_put_field(struct flat *f, const struct expr *context, const struct type *type,
                    size_t offset)
{
    flat_put_at(f, type);
    put(f, "(");
    flat_put_value(f, context);
    put_name(f, " + ", offset);
    put(f, "))");
}

static void put_atomic(struct flat *f, const struct expr *expr)
{
    const char *type = flat_type_name(expr->type);
    const bool is_plain = expr->op >= BUILTIN_SHARED_ATOMIC_ADD;
    flat_open_import(f, type, job_format(f->job, "kiln_update_%s_", spell_suffix(expr->type)),
                     job_format(f->job, "int, char *, %s, %s", type, type));
    spell_number(f->out, (uint64_t)(is_plain ? expr->op - BUILTIN_SHARED_ATOMIC_ADD + KILN_OP_PLAIN_
                                             : expr->op - BUILTIN_ATOMIC_ADD));
    const struct expr *const order[] = {
        expr->arguments[0], expr->arguments[expr->argument_count - 1], expr->arguments[1]};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        put(f, ", ");
        flat_put_value(f, order[i]);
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
        flat_put_field(f, expr->a, expr->type,
                       fields[expr->op] + (expr->op == BUILTIN_PLACE
                                               ? sizeof(uint32_t) * expr->arguments[0]->integer
                                               : 0));
        return;
    }
    const char *types = expr->a ? "char *" : "";
    for (size_t i = 0; i < expr->argument_count; i++)
        types = job_format(f->job, "%s%s%s", types, *types ? ", " : "",
                           flat_type_name(expr->arguments[i]->type));
    flat_open_import(f, flat_type_name(expr->type), name, types);
    if (expr->a)
        flat_put_value(f, expr->a);
    put_arguments(f, expr, expr->a != NULL);
}

static void put_assignment(struct flat *f, const struct expr *target, const struct expr *value)
{
    if (value->type->record && value->kind == EXPR_CALL) {
        put_call(f, value, target);
    } else if (value->type->record) {
        flat_open_import(f, "char *", "memmove", "char *, char *, unsigned long");
        put_address(f, target);
        put(f, ", ");
        flat_put_value(f, value);
        put_name(f, ", ", (size_t)type_bytes(value->type));
        put(f, ")");
    } else if (expr_is_bit_field(target)) {
        flat_open_import(f, "void", "kiln_put_bits_", "char *, int, int, long");
        put_bit_field(f, target);
        put_conversion(f, value, &type_long);
        put(f, ")");
    } else {
        flat_put_object(f, target);
        put(f, " = ");
        flat_put_value(f, value);
    }
}

void flat_put_value(struct flat *f, const struct expr *expr)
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
            flat_put_value(f, expr->a);
        else
            put_conversion(f, expr->a, expr->type);
        break;
    default: flat_put_object(f, expr);
    }
    /* clang-format on */
}
