/* Expressions in the typed emitter's text. Where C leaves a result open, it calls a function of
 * <kiln/detail/meanings.h>. */
#include "lang/emit/spell.h"
#include "lang/emit/typed.h"
#include "lang/tree/library.h"

#include <math.h>

/* How far a statement is followed on to its later lines, so that a finding names the right one. */
#define MOST_LINES_FOLLOWED 50

static void follow_line(struct typed *t, struct place place)
{
    place = place_in_file(place);
    if (!place.origin || place.origin->path != t->path ||
        place.line > t->line + MOST_LINES_FOLLOWED)
        return;
    for (; t->line < place.line; t->line++)
        put(t, "\n");
}

static void put_cast(struct typed *t, const struct type *type)
{
    put(t, "(");
    put(t, spell_declaration(t, type_unqualified(t->job, type), ""));
    put(t, ")");
}

static void put_constant(struct typed *t, const struct expr *constant)
{
    const struct type *type = constant->type;
    if (type->kind != TYPE_REAL) {
        if (type->kind == TYPE_POINTER)
            put_cast(t, type);
        spell_integer(t->out, type, constant->integer);
        return;
    }
    const long double size = fabsl(constant->real);
    const char *suffix = type->rank == type_float.rank    ? "f"
                         : type->rank == type_double.rank ? ""
                                                          : "L";
    put(t, signbit(constant->real) ? "-" : "");
    if (isnan(size * 0)) { /* under valgrind, every long double passes isfinite() */
        put_cast(t, type);
        put(t, isnan(size) ? "NAN" : "INFINITY");
    } else if (size < 0x1p24 && size == (int)size) {
        text_format(t->out, "%d.0%s", (int)size, suffix);
    } else if (*suffix == 'L') {
        text_format(t->out, "%LaL", size);
    } else {
        text_format(t->out, "%a%s", (double)size, suffix);
    }
}

bool is_wrapped(const struct variable *variable)
{
    const bool is_text = variable->is_literal && variable->type->base->bytes == 1;
    return variable->storage == STORAGE_STATIC && !is_text && !data_is_zero(&variable->data) &&
           (!type_is_number(variable->type) || variable->data.relocations.count > 0);
}

void put_function_name(struct typed *t, struct variable *function)
{
    put(t, t->is_aliased ? "kiln_aliased_" : "");
    put(t, spell_variable(t, function));
}

static void put_variable(struct typed *t, struct variable *variable)
{
    if (variable->is_literal && variable->type->base->bytes == 1) {
        text_add_literal(t->out, variable->data.bytes.items, variable->data.bytes.count - 1);
        return;
    }
    put(t, spell_variable(t, variable));
    put(t, is_wrapped(variable) ? ".kiln_value" : "");
}

static bool is_decay(const struct expr *pointer)
{
    return pointer->kind == EXPR_ADDRESS && pointer->a->type->kind == TYPE_ARRAY &&
           pointer->type->base != pointer->a->type;
}

static void put_object(struct typed *t, const struct expr *object)
{
    const struct expr *a = object->a;
    if (object->kind == EXPR_VARIABLE) {
        put_variable(t, object->variable);
    } else if (object->kind == EXPR_MEMBER) {
        const bool is_arrow = a->kind == EXPR_DEREF && a->a->kind != EXPR_OFFSET;
        follow_line(t, a->place);
        if (is_arrow)
            put_operand(t, a->a);
        else
            put_object(t, a);
        put(t, is_arrow ? "->" : ".");
        put(t, spell_member(t, object->member));
    } else if (a->kind == EXPR_OFFSET) {
        follow_line(t, object->place);
        put_operand(t, is_decay(a->a) ? a->a->a : a->a);
        put(t, "[");
        put_expr(t, a->b);
        put(t, "]");
    } else {
        follow_line(t, object->place);
        put_operand(t, is_decay(a) ? a->a : a);
        put(t, "[0]");
    }
}

static void put_conversion(struct typed *t, const struct expr *expr)
{
    const struct type *from = expr->a->type, *to = expr->type;
    if (from->kind == TYPE_REAL && to->kind == TYPE_INTEGER) {
        put_cast(t, to);
        text_format(t->out, "kiln_%s_to_%s_(", spell_suffix(from), spell_suffix(to));
        put_expr(t, expr->a);
        put(t, ")");
        return;
    }
    const bool hides = from->kind == TYPE_REAL && to->kind == TYPE_REAL && to->bytes <= 8;
    if (hides)
        text_format(t->out, "kiln_hide_%s_(", spell_suffix(to));
    put_cast(t, to);
    if ((from->kind == TYPE_POINTER) != (to->kind == TYPE_POINTER) && from->bytes != to->bytes)
        put(t, "(long)");
    put_operand(t, expr->a);
    put(t, hides ? ")" : "");
}

/* Only a native build has -fwrapv. */
static bool needs_unsigned(const struct typed *t, const struct expr *expr)
{
    const bool may_overflow = expr->op == '+' || expr->op == '-' || expr->op == '*';
    return expr->type->kind == TYPE_INTEGER && expr->type->is_signed &&
           (expr->op == OP_SHIFT_LEFT || (may_overflow && t->emission->tier != TIER_NATIVE));
}

/* Compilers know more of pointers that are compared or subtracted as pointers. */
static bool is_on_pointers(const struct expr *binary)
{
    const struct expr *a = binary->a, *b = binary->b;
    return (op_compares(binary->op) || binary->op == '-') && a->type->bytes == 8 &&
           a->type->is_signed == (binary->op == '-') && a->kind == EXPR_CONVERT &&
           a->a->type->kind == TYPE_POINTER && b->kind == EXPR_CONVERT &&
           b->a->type->kind == TYPE_POINTER;
}

static void put_shift_count(struct typed *t, const struct expr *shift)
{
    const uint64_t mask = (uint64_t)(8 * shift->type->bytes - 1);
    if (expr_is_constant(shift->b)) {
        spell_number(t->out, shift->b->integer & mask);
        return;
    }
    put(t, "(");
    put_operand(t, shift->b);
    text_format(t->out, " & %d)", (int)mask);
}

static void put_operation(struct typed *t, const struct expr *expr)
{
    if ((expr->op == '/' || expr->op == '%') && !is_safe_divisor(expr->b)) {
        put_cast(t, expr->type);
        text_format(t->out, "kiln_%s_%s_(", expr->op == '/' ? "divide" : "remainder",
                    spell_suffix(expr->type));
        put_expr(t, expr->a);
        put(t, ", ");
        put_expr(t, expr->b);
        put(t, ")");
        return;
    }
    if (expr->op == '/' && expr->type->kind == TYPE_REAL && expr->type->bytes <= 8 &&
        (!expr_is_constant(expr->b) || expr->b->real == 0)) {
        put_operand(t, expr->a);
        text_format(t->out, " / kiln_divisor_%s_(", spell_suffix(expr->type));
        put_expr(t, expr->b);
        put(t, ")");
        return;
    }
    const bool wraps = needs_unsigned(t, expr), points = expr->b && is_on_pointers(expr);
    const char *cast = points  ? "(char *)"
                       : wraps ? job_format(t->job, "(%s)", type_unsigned(expr->type)->name)
                               : "";
    if (wraps || (points && expr->op == '-'))
        put_cast(t, expr->type);
    put(t, wraps || points ? "(" : "");
    if (!expr->b)
        text_append(t->out, &(char){(char)expr->op}, 1);
    put(t, cast);
    put_operand(t, points ? expr->a->a : expr->a);
    if (expr->b) {
        spell_operator(t->out, expr->op);
        put(t, op_shifts(expr->op) ? "" : cast);
        if (op_shifts(expr->op))
            put_shift_count(t, expr);
        else
            put_operand(t, points ? expr->b->a : expr->b);
    }
    put(t, wraps || points ? ")" : "");
}

/* With `casts`, each has exactly its type, for C++'s overloads. */
static void put_arguments(struct typed *t, const struct expr *expr, bool has_earlier, bool casts)
{
    for (size_t i = 0; i < expr->argument_count; i++) {
        put(t, i > 0 || has_earlier ? ", " : "");
        if (casts)
            put_cast(t, expr->arguments[i]->type);
        (casts ? put_operand : put_expr)(t, expr->arguments[i]);
    }
    put(t, ")");
}

static void put_call(struct typed *t, const struct expr *call)
{
    struct variable *callee = expr_callee(call);
    follow_line(t, call->place);
    if (callee && callee->import) {
        if (call->type->kind == TYPE_POINTER)
            put_cast(t, call->type);
        put(t, callee->import->name);
    } else if (callee) {
        put_function_name(t, callee);
    } else {
        const char *types = call->argument_count == 0 ? "void" : "";
        for (size_t i = 0; i < call->argument_count; i++)
            types = job_format(
                t->job, "%s%s%s", types, i > 0 ? ", " : "",
                spell_declaration(t, type_unqualified(t->job, call->arguments[i]->type), ""));
        text_format(t->out, "((%s)",
                    spell_declaration(t, call->type, job_format(t->job, "(*)(%s)", types)));
        put_operand(t, call->a);
        put(t, ")");
    }
    put(t, "(");
    put_arguments(t, call, false, false);
}

static void put_builtin(struct typed *t, const struct expr *expr)
{
    if (expr->op == BUILTIN_LANE) { /* as for all that is linear, the first lane's */
        put(t, "0L");
        return;
    }
    const bool names_context = builtins[expr->op].form >= FORM_HIDDEN && expr->a;
    if (expr->type->kind == TYPE_POINTER)
        put_cast(t, expr->type);
    put(t, builtins[expr->op].name);
    put(t, "(");
    if (names_context)
        put_expr(t, expr->a);
    if (expr->op == BUILTIN_BITS)
        put(t, spell_declaration(t, expr->type, ""));
    put_arguments(t, expr, names_context || expr->op == BUILTIN_BITS,
                  t->emission->tier == TIER_GPU);
}

static void put_address(struct typed *t, const struct expr *expr)
{
    put_cast(t, expr->type);
    put(t, is_decay(expr) ? "" : "&");
    put_object(t, expr->a);
}

static bool is_object(const struct expr *expr)
{
    return expr->kind == EXPR_VARIABLE || expr->kind == EXPR_MEMBER || expr->kind == EXPR_DEREF;
}

/* See KILN_SEALED_ in <kiln/detail/meanings.h>. */
static bool needs_seal(const struct expr *expr)
{
    if (expr->type->kind != TYPE_REAL)
        return false;
    if (expr->kind == EXPR_CONVERT || expr->kind == EXPR_CHOICE)
        return type_is_integer(expr->a->type);
    const struct variable *callee = expr->kind == EXPR_CALL ? expr_callee(expr) : NULL;
    const char *name = callee && callee->import ? callee->import->name : "";
    return starts_with(name, "fabs") || strcmp(name, "fma") == 0 || strcmp(name, "fmaf") == 0;
}

/* C++ has no assignment for a volatile struct. */
static void put_assignment(struct typed *t, const struct expr *expr)
{
    const bool copies =
        t->emission->tier == TIER_GPU && expr->a->type->record &&
        (expr->a->type->qualifiers | expr->b->type->qualifiers) & QUALIFIER_VOLATILE;
    put(t, copies ? "kiln_copy_volatile_(" : "");
    put_object(t, expr->a);
    put(t, copies ? ", " : " = ");
    put_expr(t, expr->b);
    put(t, copies ? ")" : "");
}

void put_expr(struct typed *t, const struct expr *expr)
{
    const bool is_sealed = needs_seal(expr);
    if (is_sealed)
        text_format(t->out, "kiln_seal_%s_(", spell_suffix(expr->type));
    /* clang-format off */
    switch (expr->kind) {
    case EXPR_CONSTANT: put_constant(t, expr); break;
    case EXPR_ADDRESS: put_address(t, expr); break;
    case EXPR_CONVERT: put_conversion(t, expr); break;
    case EXPR_UNARY: case EXPR_BINARY: put_operation(t, expr); break;
    case EXPR_CALL: put_call(t, expr); break;
    case EXPR_BUILTIN: put_builtin(t, expr); break;
    case EXPR_OFFSET:
        put_operand(t, expr->a);
        put(t, " + ");
        put_operand(t, expr->b);
        break;
    case EXPR_CHOICE:
        put_operand(t, expr->a);
        put(t, " ? ");
        put_operand(t, expr->b);
        put(t, " : ");
        put_operand(t, expr->c);
        break;
    case EXPR_ASSIGN: put_assignment(t, expr); break;
    default:
        if (expr_is_bit_field(expr)) /* gcc would compute in the field's own width */
            put_cast(t, expr->type);
        put_object(t, expr);
    }
    /* clang-format on */
    put(t, is_sealed ? ")" : "");
}

void put_operand(struct typed *t, const struct expr *expr)
{
    const bool is_primary =
        (is_object(expr) && !expr_is_bit_field(expr)) ||
        (expr_is_constant(expr) &&
         (type_is_integer(expr->type) ||
          (expr->type->kind == TYPE_REAL && isfinite(expr->real) && !signbit(expr->real))));
    put(t, is_primary ? "" : "(");
    put_expr(t, expr);
    put(t, is_primary ? "" : ")");
}
