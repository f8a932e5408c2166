#include "lang/tree/expr.h"

#include "lang/diagnostic.h"
#include "lang/tree/library.h"

#include <float.h>
#include <math.h>

#define BUILTIN_DESCRIPTION(symbol, name, form) {name, FORM_##form},
const struct builtin_description builtins[BUILTIN_COUNT] = {BUILTINS(BUILTIN_DESCRIPTION)};

static void adopt(struct job *job, struct expr *parent, const struct expr *child)
{
    if (!child)
        return;
    parent->has_effects |= child->has_effects;
    parent->height = MAX(parent->height, child->height + 1);
    if (!parent->place.origin)
        parent->place = child->place;
    if (parent->height > EXPR_MAX_HEIGHT)
        refuse_limit(job, parent->place,
                     "an expression is nested too deeply: the limit is %d operators",
                     EXPR_MAX_HEIGHT);
}

struct expr *expr_make(struct job *job, enum expr_kind kind, const struct type *type,
                       struct expr *a, struct expr *b)
{
    struct expr *expr = job_allocate(job, sizeof *expr);
    expr->kind = kind;
    expr->type = type;
    expr->a = a;
    expr->b = b;
    expr->has_effects = type->qualifiers & QUALIFIER_VOLATILE;
    adopt(job, expr, a);
    adopt(job, expr, b);
    return expr;
}

/* ---- Constants ---- */

struct expr *expr_integer(struct job *job, const struct type *type, uint64_t value)
{
    struct expr *expr = expr_make(job, EXPR_CONSTANT, type_unqualified(job, type), NULL, NULL);
    const int spare = 64 - 8 * (int)type->bytes;
    value <<= spare;
    expr->integer = type->is_signed ? (uint64_t)((int64_t)value >> spare) : value >> spare;
    return expr;
}

struct expr *expr_real(struct job *job, const struct type *type, long double value)
{
    struct expr *expr = expr_make(job, EXPR_CONSTANT, type_promoted(type), NULL, NULL);
    expr->real = type->rank == type_float.rank    ? (float)value
                 : type->rank == type_double.rank ? (double)value
                                                  : value;
    return expr;
}

struct expr *expr_load(struct job *job, const struct type *type, const void *bytes)
{
    union {
        uint64_t integer;
        float narrow;
        double wide;
        long double widest;
    } value = {0};
    memcpy(&value, bytes, (size_t)type->bytes);
    if (type->kind != TYPE_REAL)
        return expr_integer(job, type, value.integer);
    return expr_real(job, type,
                     type->rank == type_float.rank    ? value.narrow
                     : type->rank == type_double.rank ? value.wide
                                                      : value.widest);
}

void expr_store(const struct expr *constant, void *bytes)
{
    const struct type *type = constant->type;
    if (type->kind != TYPE_REAL)
        memcpy(bytes, &constant->integer, (size_t)type->bytes);
    else if (type->rank == type_float.rank)
        memcpy(bytes, &(float){(float)constant->real}, sizeof(float));
    else if (type->rank == type_double.rank)
        memcpy(bytes, &(double){(double)constant->real}, sizeof(double));
    else /* x87's has six bytes of padding */
        memcpy(bytes, &constant->real, LDBL_MANT_DIG == 64 ? 10 : sizeof(long double));
}

static uint64_t saturate(long double value, const struct type *type)
{
    const uint64_t most = UINT64_MAX >> (64 - 8 * type->bytes + type->is_signed);
    const int64_t least = type->is_signed ? -(int64_t)most - 1 : 0;
    if (isnan(value))
        return 0;
    if (value >= (long double)most)
        return most;
    return value <= (long double)least ? (uint64_t)least
           : value < 0                 ? (uint64_t)(int64_t)value
                                       : (uint64_t)value;
}

static struct expr *convert_constant(struct job *job, const struct expr *value,
                                     const struct type *type)
{
    const bool from_real = value->type->kind == TYPE_REAL;
    if (type->kind != TYPE_REAL)
        return expr_integer(job, type, from_real ? saturate(value->real, type) : value->integer);
    /* A long double holds any integer, so this rounds once. */
    return expr_real(job, type,
                     from_real                ? value->real
                     : value->type->is_signed ? (long double)(int64_t)value->integer
                                              : (long double)value->integer);
}

static bool compare(int op, bool less, bool equal, bool greater)
{
    return op == '<'           ? less
           : op == '>'         ? greater
           : op == OP_AT_MOST  ? less || equal
           : op == OP_AT_LEAST ? greater || equal
                               : equal == (op == OP_EQUAL);
}

#define ARITHMETIC(op, a, b)                                                                       \
    ((op) == '+' ? (a) + (b) : (op) == '-' ? (a) - (b) : (op) == '*' ? (a) * (b) : (a) / (b))

static struct expr *fold_reals(struct job *job, int op, const struct type *type, long double a,
                               long double b)
{
    if (op_compares(op))
        return expr_integer(job, &type_int, compare(op, a<b, a == b, a> b));
    const long double result = type->rank == type_float.rank ? ARITHMETIC(op, (float)a, (float)b)
                               : type->rank == type_double.rank
                                   ? ARITHMETIC(op, (double)a, (double)b)
                                   : ARITHMETIC(op, a, b);
    return expr_real(job, type, isnan(result) ? NAN : result); /* without the machine's sign */
}

static uint64_t fold_integers(int op, const struct type *type, uint64_t a, uint64_t b)
{
    const uint64_t count = b & (uint64_t)(8 * type->bytes - 1);
    const bool less = type->is_signed ? (int64_t)a < (int64_t)b : a < b;
    const uint64_t quotient = b == 0             ? 0
                              : !type->is_signed ? a / b
                              : (int64_t)b == -1 ? -a
                                                 : (uint64_t)((int64_t)a / (int64_t)b);
    /* clang-format off */
    switch (op) {
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '/': return quotient;
    case '%': return a - quotient * b;
    case '&': return a & b;
    case '|': return a | b;
    case '^': return a ^ b;
    case OP_SHIFT_LEFT: return a << count;
    case OP_SHIFT_RIGHT: return type->is_signed ? (uint64_t)((int64_t)a >> count) : a >> count;
    default: return compare(op, less, a == b, !less && a != b);
    }
    /* clang-format on */
}

/* ---- Objects ---- */

struct variable *variable_make(struct job *job, struct program *program, enum storage storage,
                               const struct type *type)
{
    struct variable *variable = job_allocate(job, sizeof *variable);
    variable->type = type;
    variable->storage = storage;
    variable->number = ++program->last_number;
    return variable;
}

struct expr *expr_variable(struct job *job, struct variable *variable)
{
    struct expr *expr = expr_make(job, EXPR_VARIABLE, variable->type, NULL, NULL);
    expr->variable = variable;
    return expr;
}

struct expr *expr_text(struct job *job, struct program *program, const char *text)
{
    const size_t bytes = strlen(text) + 1;
    struct variable *string =
        variable_make(job, program, STORAGE_STATIC, type_array(job, &type_char, (int64_t)bytes));
    string->is_literal = string->is_defined = true;
    string->data.bytes.items = memcpy(job_allocate(job, bytes), text, bytes);
    string->data.bytes.count = bytes;
    return expr_address(job, expr_variable(job, string), type_pointer(job, &type_char));
}

struct expr *expr_member(struct job *job, struct expr *record, const struct member *member)
{
    struct expr *expr =
        expr_make(job, EXPR_MEMBER, type_qualified(job, member->type, record->type->qualifiers),
                  record, NULL);
    expr->member = member;
    return expr;
}

struct expr *expr_deref(struct job *job, struct expr *pointer)
{
    const struct type *type = pointer->type->base;
    if (pointer->kind == EXPR_ADDRESS && pointer->a->type == type && type->kind != TYPE_FUNCTION)
        return pointer->a;
    return expr_make(job, EXPR_DEREF, type, pointer, NULL);
}

/* The address of a place that is a constant number of bytes from a constant, as offsetof is often
 * written. False if it is no such place. */
static bool find_fixed_address(const struct expr *object, uint64_t *address)
{
    for (*address = 0; object->kind == EXPR_MEMBER; object = object->a)
        *address += (uint64_t)object->member->offset;
    if (object->kind != EXPR_DEREF || !expr_is_constant(object->a))
        return false;
    *address += object->a->integer;
    return true;
}

struct expr *expr_address(struct job *job, struct expr *object, const struct type *pointer)
{
    uint64_t address = 0;
    if (find_fixed_address(object, &address))
        return expr_integer(job, pointer, address);
    const bool is_whole = type_fixed_part(object->type) != object->type ||
                          object->type->kind != TYPE_ARRAY || pointer->base == object->type;
    if (object->kind == EXPR_DEREF && is_whole)
        return expr_make(job, EXPR_CONVERT, pointer, object->a, NULL);
    return expr_make(job, EXPR_ADDRESS, pointer, object, NULL);
}

struct expr *expr_offset(struct job *job, struct expr *pointer, struct expr *count)
{
    const struct type *type = type_unqualified(job, pointer->type);
    if (expr_is_constant(pointer) && expr_is_constant(count))
        return expr_integer(job, type,
                            pointer->integer +
                                count->integer * (uint64_t)type_bytes(type_fixed_part(type->base)));
    return expr_make(job, EXPR_OFFSET, type, pointer, count);
}

struct expr *expr_element(struct job *job, struct expr *array, int64_t index)
{
    struct expr *first = expr_address(job, array, type_pointer(job, array->type->base));
    return expr_deref(job, expr_offset(job, first, expr_integer(job, &type_long, (uint64_t)index)));
}

/* ---- Operators ---- */

struct expr *expr_test(struct job *job, struct expr *scalar)
{
    if (type_is_integer(scalar->type))
        return scalar;
    struct expr *zero = scalar->type->kind == TYPE_REAL ? expr_real(job, scalar->type, 0)
                                                        : expr_integer(job, scalar->type, 0);
    return expr_binary(job, OP_UNEQUAL, scalar, zero);
}

/* 0 or 1, as an int. */
static struct expr *truth_of(struct job *job, struct expr *scalar)
{
    struct expr *test = expr_test(job, scalar);
    if (expr_is_truth(test))
        return test;
    test = expr_convert(job, test, type_promoted(test->type));
    return expr_binary(job, OP_UNEQUAL, test, expr_integer(job, test->type, 0));
}

struct expr *expr_convert(struct job *job, struct expr *value, const struct type *type)
{
    if (types_match(value->type, type) &&
        (type->kind != TYPE_POINTER || value->type->base == type->base))
        return value;
    type = type_unqualified(job, type);
    if (type->kind == TYPE_BOOL)
        value = truth_of(job, value);
    if (expr_is_constant(value) && type->kind != TYPE_VOID)
        return convert_constant(job, value, type);
    return expr_make(job, EXPR_CONVERT, type, value, NULL);
}

struct expr *expr_unary(struct job *job, int op, struct expr *a)
{
    const struct type *type = op == '!' ? &type_int : type_promoted(a->type);
    if (expr_is_constant(a) && type->kind == TYPE_REAL)
        return expr_real(job, type, -a->real);
    if (expr_is_constant(a))
        return expr_integer(job, type,
                            op == '!'   ? !a->integer
                            : op == '-' ? -a->integer
                                        : ~a->integer);
    struct expr *expr = expr_make(job, EXPR_UNARY, type, a, NULL);
    expr->op = op;
    return expr;
}

/* Neither side of the result is a constant, on which libtcc would drop code. */
static struct expr *fold_logical(struct job *job, int op, struct expr *a, struct expr *b)
{
    struct expr *constant = expr_is_constant(a) ? a : b, *other = constant == a ? b : a;
    if ((constant->integer != 0) != (op == OP_OR))
        return truth_of(job, other);
    struct expr *result = expr_integer(job, &type_int, op == OP_OR);
    return constant == b && a->has_effects ? expr_comma(job, a, result) : result;
}

struct expr *expr_binary(struct job *job, int op, struct expr *a, struct expr *b)
{
    const bool gives_truth = op_compares(op) || op_is_logical(op);
    const struct type *type = gives_truth ? &type_int : type_promoted(a->type);
    if (op_is_logical(op) && (expr_is_constant(a) || expr_is_constant(b)))
        return fold_logical(job, op, a, b);
    if (expr_is_constant(a) && expr_is_constant(b))
        return a->type->kind == TYPE_REAL
                   ? fold_reals(job, op, a->type, a->real, b->real)
                   : expr_integer(job, type, fold_integers(op, a->type, a->integer, b->integer));
    struct expr *expr = expr_make(job, EXPR_BINARY, type, a, b);
    expr->op = op;
    return expr;
}

struct expr *expr_choice(struct job *job, struct expr *test, struct expr *yes, struct expr *no)
{
    if (expr_is_constant(test))
        return test->integer ? yes : no;
    struct expr *expr = expr_make(job, EXPR_CHOICE, type_unqualified(job, yes->type), test, yes);
    expr->c = no;
    adopt(job, expr, no);
    return expr;
}

struct expr *expr_assign(struct job *job, struct expr *target, struct expr *value)
{
    struct expr *expr =
        expr_make(job, EXPR_ASSIGN, type_unqualified(job, target->type), target, value);
    expr->has_effects = true;
    return expr;
}

struct expr *expr_comma(struct job *job, struct expr *first, struct expr *second)
{
    return first ? expr_make(job, EXPR_COMMA, type_unqualified(job, second->type), first, second)
                 : second;
}

static void take_arguments(struct job *job, struct expr *expr, struct expr *const *arguments,
                           size_t count)
{
    expr->arguments = job_allocate(job, count * sizeof(struct expr *));
    expr->argument_count = count;
    for (size_t i = 0; i < count; i++)
        adopt(job, expr, expr->arguments[i] = arguments[i]);
}

struct variable *expr_callee(const struct expr *call)
{
    const struct expr *pointer = call->a;
    if (pointer->kind != EXPR_ADDRESS || pointer->a->kind != EXPR_VARIABLE)
        return NULL;
    return pointer->a->variable->meaning ? pointer->a->variable->meaning : pointer->a->variable;
}

struct expr *expr_call(struct job *job, struct expr *function, struct expr *const *arguments,
                       size_t count)
{
    const struct type *result = type_unqualified(job, function->type->base->base);
    struct expr *expr = expr_make(job, EXPR_CALL, result, function, NULL);
    const struct variable *callee = expr_callee(expr);
    take_arguments(job, expr, arguments, count);
    expr->has_effects |= !callee || !callee->import || !callee->import->is_pure;
    return expr;
}

struct expr *expr_builtin(struct job *job, enum builtin builtin, const struct type *type,
                          struct expr *context, struct expr *const *arguments, size_t count)
{
    struct expr *expr = expr_make(job, EXPR_BUILTIN, type, context, NULL);
    expr->op = (int)builtin;
    take_arguments(job, expr, arguments, count);
    expr->has_effects |= !builtin_is_pure(builtin);
    return expr;
}

struct expr *expr_failure(struct job *job, struct program *program, variable_list *statics,
                          struct expr *context, const char *message)
{
    struct expr *text = expr_text(job, program, message);
    LIST_ADD(job, statics, text->a->variable);
    return expr_builtin(job, BUILTIN_FAIL, &type_void, context, &text, 1);
}
