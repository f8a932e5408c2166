/* Expressions as vectors. Lanes that are off compute too, which no operation here minds. */
#include "lang/emit/spell.h"
#include "lang/emit/vector.h"

static struct vector cast(struct vectors *v, struct vector x, enum vector_kind kind)
{
    return x.kind == kind ? x
                          : define_vector(v, kind, FORMAT("(kiln_v%s_)$1", kind_name(kind)), &x);
}

static struct vector splat(struct vectors *v, enum vector_kind kind, const char *scalar)
{
    const struct vector made = {kind, new_name(v), true};
    text_format(v->t->out, " const kiln_v%s_ %s = kiln_all_%s_(%s);", kind_name(kind), made.name,
                kind_name(kind), scalar);
    return made;
}

static struct vector vector_of_linear(struct vectors *v, struct expr *expr, int64_t stride)
{
    const enum vector_kind kind = kind_of(expr->type);
    const char *name = kind_name(kind);
    const struct vector first = splat(
        v, kind,
        FORMAT(expr->type->kind == TYPE_POINTER ? "(uintptr_t)%s" : "%s", define_scalar(v, expr)));
    if (stride == 0)
        return first;
    return define_vector(
        v, kind,
        FORMAT("$1 + (kiln_v%s_)((kiln_iota%d_ + $#) * %ld)", name, kind_bits(kind), (long)stride),
        &first);
}

struct vector vector_of_variable(struct vectors *v, struct variable *variable)
{
    return (struct vector){variable->usage->is_number ? kind_of(variable->type) : KIND_M32,
                           FORMAT("kiln_%zu_%s", variable->number,
                                  variable->name ? spell_variable(v->t, variable) : "v"),
                           false};
}

/* ---- Conditions ---- */

/* `index < u` and its like, where the index has 64 bits and rises by 1, needs no 64-bit vectors:
 * the distance to u says which lanes hold. False if the comparison is of another kind. */
static bool compare_index(struct vectors *v, struct expr *expr, struct vector *out)
{
    const bool is_left = flow_stride(v->flow, expr->b) == 0;
    struct expr *index = is_left ? expr->a : expr->b, *bound = is_left ? expr->b : expr->a;
    if (kind_of(index->type) != KIND_I64 || flow_stride(v->flow, index) != 1 ||
        flow_stride(v->flow, bound) != 0)
        return false;
    const int op = expr->op;
    const bool is_ordered = op != OP_EQUAL && op != OP_UNEQUAL,
               is_below = is_left == (op == '<' || op == OP_AT_MOST);
    if (is_ordered && !is_counter(v->flow, index))
        return false;
    const char *first = define_scalar(v, index), *last = define_scalar(v, bound);
    const struct vector distance =
        splat(v, KIND_I32,
              FORMAT(is_ordered ? "kiln_distance_(%s, %s)" : "kiln_wrapped_distance_(%s, %s)",
                     first, last));
    const char *name = op == OP_EQUAL           ? "equal"
                       : op == OP_UNEQUAL       ? "unequal"
                       : op == '<' || op == '>' ? "less"
                                                : "at_most";
    *out = define_vector(v, KIND_M32,
                         FORMAT(is_below ? "kiln_%s_i32_(kiln_iota32_ + $#, $1)"
                                         : "kiln_%s_i32_($1, kiln_iota32_ + $#)",
                                name),
                         &distance);
    return true;
}

static struct vector compare(struct vectors *v, struct expr *expr)
{
    struct vector mask;
    if (compare_index(v, expr, &mask))
        return mask;
    const bool swaps = expr->op == '>' || expr->op == OP_AT_LEAST;
    const struct vector a = vector_of(v, expr->a), b = vector_of(v, expr->b);
    const char *name = expr->op == OP_EQUAL                 ? "equal"
                       : expr->op == OP_UNEQUAL             ? "unequal"
                       : expr->op == '<' || expr->op == '>' ? "less"
                                                            : "at_most";
    return define_vector(
        v, kind_bits(a.kind) == 64 ? KIND_M64 : KIND_M32,
        FORMAT(swaps ? "kiln_%s_%s_($2, $1)" : "kiln_%s_%s_($1, $2)", name, kind_name(a.kind)),
        OPERANDS(a, b));
}

static struct vector combine_masks(struct vectors *v, struct expr *expr, int op)
{
    struct vector a = mask_of(v, expr->a), b = mask_of(v, expr->b);
    const int bits = a.kind == b.kind ? kind_bits(a.kind) : 32;
    a = resize_mask(v, a, bits);
    b = resize_mask(v, b, bits);
    return define_vector(v, a.kind, FORMAT("$1 %c $2", op), OPERANDS(a, b));
}

/* Whether mask_of() says all there is to know of it. */
static bool is_condition(const struct vectors *v, const struct expr *expr)
{
    if (expr->kind == EXPR_CONVERT)
        return type_is_integer(expr->type) && is_condition(v, expr->a);
    if (expr->kind == EXPR_BINARY && (expr->op == '&' || expr->op == '|' || expr->op == '^'))
        return is_condition(v, expr->a) && is_condition(v, expr->b);
    const struct usage *usage = expr_is_register(expr) ? flow_usage(v->flow, expr->variable) : NULL;
    return expr_is_truth(expr) || (usage && usage->stride == VARYING && !usage->is_number);
}

struct vector mask_of(struct vectors *v, struct expr *expr)
{
    if (flow_stride(v->flow, expr) == 0) {
        const struct vector made = {KIND_M32, new_name(v), true};
        const char *scalar = define_scalar(v, expr);
        text_format(v->t->out, " const kiln_vm32_ %s = %s ? KILN_ON32_ : (kiln_vm32_){0};",
                    made.name, scalar);
        return made;
    }
    if (!is_condition(v, expr)) {
        const struct vector x = vector_of(v, expr);
        return define_vector(
            v, kind_bits(x.kind) == 64 ? KIND_M64 : KIND_M32,
            FORMAT("kiln_unequal_%s_($1, (kiln_v%s_){0})", kind_name(x.kind), kind_name(x.kind)),
            &x);
    }
    if (expr->kind == EXPR_VARIABLE)
        return vector_of_variable(v, expr->variable);
    const bool tests_zero = (expr->op == OP_EQUAL || expr->op == OP_UNEQUAL) &&
                            expr->b->kind == EXPR_CONSTANT && type_is_integer(expr->b->type) &&
                            expr->b->integer == 0 && is_condition(v, expr->a);
    if (expr->kind == EXPR_CONVERT || (tests_zero && expr->op == OP_UNEQUAL))
        return mask_of(v, expr->a);
    if (expr->kind == EXPR_UNARY || tests_zero) {
        const struct vector a = mask_of(v, expr->a);
        return define_vector(v, a.kind, "~$1", &a);
    }
    return op_compares(expr->op) ? compare(v, expr) : combine_masks(v, expr, expr->op & 0xff);
}

/* ---- Conversions ---- */

static struct vector call_on(struct vectors *v, struct vector x, enum vector_kind kind)
{
    return define_vector(v, kind, FORMAT("kiln_v%s_to_%s_($1)", kind_name(x.kind), kind_name(kind)),
                         &x);
}

static struct vector resize_integer(struct vectors *v, struct vector x, enum vector_kind kind)
{
    if (kind_bits(x.kind) < kind_bits(kind))
        x = call_on(v, x, KIND_I64);
    else if (kind_bits(x.kind) > kind_bits(kind))
        x = call_on(v, cast(v, x, KIND_I64), KIND_I32);
    return cast(v, x, kind);
}

static struct vector real_to_integer(struct vectors *v, struct vector x, const struct type *to)
{
    const enum vector_kind kind = kind_of(to);
    const int most = to->bytes < 4 ? (1 << (8 * to->bytes - to->is_signed)) - 1 : 0;
    if (x.kind == KIND_F32 && to->bytes < 4 && !to->is_signed)
        return define_vector(v, kind, FORMAT("kiln_vf32_to_small_($1, %d)", most), &x);
    x = call_on(v, x.kind == KIND_F32 && kind_bits(kind) == 64 ? call_on(v, x, KIND_F64) : x, kind);
    if (to->bytes >= 4)
        return x;
    x = define_vector(
        v, kind, FORMAT("KILN_MAX_i32($1, kiln_all_i32_(%d))", to->is_signed ? -most - 1 : 0), &x);
    return define_vector(v, kind, FORMAT("KILN_MIN_i32($1, kiln_all_i32_(%d))", most), &x);
}

static struct vector convert(struct vectors *v, struct expr *expr)
{
    const struct type *from = expr->a->type, *to = expr->type;
    const enum vector_kind kind = kind_of(to);
    struct vector x = vector_of(v, expr->a);
    if (from->kind == TYPE_REAL)
        return to->kind != TYPE_REAL ? real_to_integer(v, x, to)
               : x.kind == kind      ? x
                                     : call_on(v, x, kind);
    if (to->kind == TYPE_REAL) {
        x = kind_bits(x.kind) == 64 || kind == KIND_F64
                ? call_on(v, x, kind)
                : define_vector(v, kind, FORMAT("KILN_AS_($1, v%s)", kind_name(kind)), &x);
        return define_vector(v, kind, FORMAT("kiln_veil_%s_($1)", kind_name(kind)), &x);
    }
    x = resize_integer(v, x, kind);
    const int spare = to->kind == TYPE_INTEGER && to->bytes < 4 ? 32 - 8 * (int)to->bytes : 0;
    if (spare == 0)
        return x;
    return define_vector(v, kind,
                         to->is_signed ? FORMAT("$1 << %d >> %d", spare, spare)
                                       : FORMAT("$1 & %d", (int)(UINT32_MAX >> spare)),
                         &x);
}

/* ---- Arithmetic ---- */

static struct vector shift(struct vectors *v, struct expr *expr)
{
    const struct vector a = vector_of(v, expr->a);
    const char *op = expr->op == OP_SHIFT_LEFT ? "<<" : ">>";
    const int last = kind_bits(a.kind) - 1;
    if (flow_stride(v->flow, expr->b) == 0)
        return define_vector(
            v, a.kind, FORMAT("$1 %s (int)(%s & %d)", op, define_scalar(v, expr->b), last), &a);
    const struct vector count = resize_integer(v, vector_of(v, expr->b), a.kind);
    return define_vector(v, a.kind, FORMAT("$1 %s ($2 & %d)", op, last), OPERANDS(a, count));
}

/* Whether a 64-bit integer is from 0 to UINT32_MAX. */
static bool is_short(const struct expr *expr)
{
    return expr_is_constant(expr) ? expr->integer <= UINT32_MAX
                                  : expr->kind == EXPR_CONVERT && type_is_integer(expr->a->type) &&
                                        expr->a->type->bytes <= 4 && !expr->a->type->is_signed;
}

static struct vector operate(struct vectors *v, struct expr *expr)
{
    if (op_shifts(expr->op))
        return shift(v, expr);
    const struct vector a = cast(v, vector_of(v, expr->a), kind_of(expr->type));
    const char *name = kind_name(a.kind);
    if (!expr->b)
        return define_vector(v, a.kind,
                             expr->type->kind == TYPE_REAL ? FORMAT("kiln_minus_%s_($1)", name)
                                                           : FORMAT("%c$1", expr->op),
                             &a);
    const struct vector b = cast(v, vector_of(v, expr->b), a.kind);
    if (expr->op == '*' && kind_bits(a.kind) == 64 && a.kind != KIND_F64 && is_short(expr->a) &&
        is_short(expr->b))
        return define_vector(v, a.kind, FORMAT("(kiln_v%s_)KILN_SHORT_PRODUCT_($1, $2)", name),
                             OPERANDS(a, b));
    if ((expr->op != '/' && expr->op != '%') || is_safe_divisor(expr->b))
        return define_vector(v, a.kind, FORMAT("$1 %c $2", expr->op), OPERANDS(a, b));
    return define_vector(
        v, a.kind,
        FORMAT(expr->op == '/' ? "kiln_vdivide_%s_($1, $2)" : "$1 - kiln_vdivide_%s_($1, $2) * $2",
               name),
        OPERANDS(a, b));
}

/* "MIN" or "MAX" for `a < b ? a : b` and its like, else null. */
static const char *extreme_of(const struct expr *choice)
{
    const struct expr *test = choice->a;
    if (test->kind != EXPR_BINARY || (test->op != '<' && test->op != '>'))
        return NULL;
    if (exprs_are_alike(test->a, choice->b) && exprs_are_alike(test->b, choice->c))
        return test->op == '<' ? "MIN" : "MAX";
    return exprs_are_alike(test->b, choice->b) && exprs_are_alike(test->a, choice->c)
               ? (test->op == '<' ? "MAX" : "MIN")
               : NULL;
}

static struct vector choose(struct vectors *v, struct expr *expr)
{
    const struct vector yes = vector_of(v, expr->b), no = vector_of(v, expr->c);
    const char *name = kind_name(yes.kind), *extreme = extreme_of(expr);
    if (flow_stride(v->flow, expr->a) == 0)
        return define_vector(v, yes.kind, FORMAT("%s ? $1 : $2", define_scalar(v, expr->a)),
                             OPERANDS(yes, no));
    if (extreme)
        return define_vector(v, yes.kind, FORMAT("KILN_%s_%s($1, $2)", extreme, name),
                             OPERANDS(yes, no));
    const struct vector test = resize_mask(v, mask_of(v, expr->a), kind_bits(yes.kind));
    return define_vector(v, yes.kind, FORMAT("kiln_pick_%s_($3, $1, $2)", name),
                         OPERANDS(yes, no, test));
}

static struct vector call(struct vectors *v, struct expr *expr)
{
    static const char *const lists[] = {"", "$1", "$1, $2", "$1, $2, $3"};
    const enum vector_kind kind = kind_of(expr->type), given = kind_of(expr->arguments[0]->type);
    struct vector arguments[3];
    for (size_t i = 0; i < expr->argument_count; i++)
        arguments[i] = vector_of(v, expr->arguments[i]);
    if (expr->kind == EXPR_BUILTIN)
        return cast(v, arguments[0], kind); /* NOLINT(*CallAndMessage): BUILTIN_BITS has one */
    const struct vector result =
        define_vector(v, given,
                      FORMAT("kiln_%s_%s_(%s)", vector_function_of(expr), kind_name(given),
                             lists[expr->argument_count]),
                      arguments);
    return given == kind ? result : resize_integer(v, result, kind);
}

static struct vector address(struct vectors *v, struct expr *pointer)
{
    struct path path;
    path_of_pointer(pointer, &path);
    struct expr *start = path.pointer ? path.pointer
                                      : expr_address(v->job, expr_variable(v->job, path.root),
                                                     type_pointer(v->job, path.root->type));
    struct vector sum = vector_of(v, start);
    sum = define_vector(v, KIND_U64, FORMAT("$1 + (unsigned long long)%ldLL", (long)path.offset),
                        &sum);
    for (size_t i = 0; i < path.term_count; i++) {
        const struct vector index = vector_of(v, path.terms[i].index);
        sum = define_vector(v, KIND_U64,
                            FORMAT("$1 + (kiln_vu64_)$2 * %ldULL", (long)path.terms[i].scale),
                            OPERANDS(sum, index));
    }
    return sum;
}

/* One scalar division serves all lanes if they pass at most one multiple of the divisor. */
static struct vector divide_in_step(struct vectors *v, struct expr *expr)
{
    const enum vector_kind kind = kind_of(expr->type);
    const char *name = kind_name(kind), *a = define_scalar(v, expr->a),
               *b = define_scalar(v, expr->b);
    const struct vector result = declare_vector(v, kind, new_name(v));
    text_format(v->t->out, " if (__builtin_expect(KILN_DIVIDES_IN_STEP_(%s, %s, %d), 1)) {", a, b,
                v->count);
    const struct vector rest = define_vector(
        v, kind,
        FORMAT("(kiln_v%s_)(kiln_iota%d_ + $#) + kiln_all_%s_((unsigned)%s %% (unsigned)%s)", name,
               kind_bits(kind), name, a, b),
        NULL);
    const char *below = FORMAT("kiln_less_%s_($1, kiln_all_%s_(%s))", name, name, b);
    const char *quotient = FORMAT("kiln_all_%s_((unsigned)%s / (unsigned)%s)", name, a, b);
    set_vector(v, result,
               expr->op == '%'
                   ? FORMAT("kiln_pick_%s_(%s, $1, $1 - %s)", name, below, b)
                   : FORMAT("kiln_pick_%s_(%s, %s, %s + 1)", name, below, quotient, quotient),
               &rest);
    put(v->t, " } else {");
    const struct vector general =
        kind_bits(kind) == 64 ? run_by_lane(v, expr, true) : operate(v, expr);
    set_vector(v, result, "$1", &general);
    put(v->t, " }");
    return result;
}

struct vector vector_of(struct vectors *v, struct expr *expr)
{
    const int64_t stride = flow_stride(v->flow, expr);
    const enum vector_kind kind = kind_of(expr->type);
    if (stride != VARYING)
        return vector_of_linear(v, expr, stride);
    if (is_condition(v, expr)) {
        const struct vector mask = resize_mask(v, mask_of(v, expr), kind_bits(kind));
        const char *name = kind_name(kind);
        return define_vector(
            v, kind,
            FORMAT("kiln_pick_%s_($1, kiln_all_%s_(1), kiln_all_%s_(0))", name, name, name), &mask);
    }
    if (divides_in_step(v->flow, expr))
        return divide_in_step(v, expr);
    if (reason_for_turns(v->job, expr))
        return run_by_lane(v, expr, true);
    /* clang-format off */
    switch (expr->kind) {
    case EXPR_CONVERT: return convert(v, expr);
    case EXPR_UNARY: case EXPR_BINARY: return operate(v, expr);
    case EXPR_CHOICE: return choose(v, expr);
    case EXPR_CALL: case EXPR_BUILTIN: return call(v, expr);
    case EXPR_ADDRESS: case EXPR_OFFSET: return address(v, expr);
    default: return expr_is_register(expr) ? vector_of_variable(v, expr->variable) : load_vector(v, expr);
    }
    /* clang-format on */
}
