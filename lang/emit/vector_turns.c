/* What has no vector form. Its operands go to arrays, and a loop takes the lanes that are on:
 *
 *     y = f(x + 1);        a = x + 1;  for (each lane that is on) r[lane] = f(a[lane]);  y = r;
 */
#include "lang/emit/vector.h"

static const char *element_of(enum vector_kind kind, struct job *job, const char *array)
{
    static const char *const types[] = {"int",  "unsigned",      "float", "",
                                        "long", "unsigned long", "double"};
    return job_format(job, "((%s *)%s)[kiln_lane]", types[kind], array);
}

struct expr *value_of_lane(struct vectors *v, struct vector values, const struct type *type)
{
    const char *array = new_name(v);
    text_format(v->t->out, " const kiln_v%s_ %s[] = {", kind_name(values.kind), array);
    put_pieces(v, values.kind, "$1", &values, ", ");
    put(v->t, "};");
    return expr_of_text(v, type,
                        FORMAT("((%s)%s)",
                               spell_declaration(v->t, type_unqualified(v->job, type), ""),
                               element_of(values.kind, v->job, array)));
}

/* The same operand as the lane `kiln_lane` has it. */
static struct expr *of_lane(void *context, struct expr *expr)
{
    struct vectors *v = context;
    const int64_t stride = flow_stride(v->flow, expr);
    if (stride == 0)
        return expr;
    /* An address is worked out as it is used, which scalar code does for nothing. */
    const bool is_address = expr->kind == EXPR_OFFSET ||
                            (expr->kind == EXPR_CONVERT && expr->type->bytes == 8 &&
                             expr->type->kind != TYPE_REAL && expr->a->type->kind != TYPE_REAL);
    if (!type_is_scalar(expr->type) || (is_address && stride == VARYING))
        return expr_map(v->job, expr, of_lane, v);
    if (stride == VARYING)
        return value_of_lane(v, vector_of(v, expr), expr->type);
    return expr_of_text(v, expr->type,
                        FORMAT("((%s)((unsigned long)%s + kiln_lane * %ldL))",
                               spell_declaration(v->t, type_unqualified(v->job, expr->type), ""),
                               define_scalar(v, expr), (long)stride));
}

static struct expr *with_lanes_operands(struct vectors *v, struct expr *expr)
{
    if (expr->kind != EXPR_ASSIGN)
        return expr_map(v->job, expr, of_lane, v);
    struct expr *value = of_lane(v, expr->b);
    return expr_assign(v->job, expr_map(v->job, expr->a, of_lane, v), value);
}

void open_lane_loop(struct vectors *v)
{
    if (v->is_masked) {
        put(v->t, " for (unsigned long kiln_on = ");
        put_pieces(v, KIND_M32, "(unsigned long)kiln_bits32_($1) << $#", &v->mask, " | ");
        put(v->t, "; kiln_on; kiln_on &= kiln_on - 1) { const long kiln_lane = "
                  "__builtin_ctzl(kiln_on); ");
    } else {
        text_format(v->t->out,
                    " KILN_UNROLL_(8) for (long kiln_lane = 0; kiln_lane < %d * KILN_LANES_; "
                    "kiln_lane++) { ",
                    v->count);
    }
}

static void put_turns(struct vectors *v, const struct expr *scalar, const char *target)
{
    open_lane_loop(v);
    if (target)
        text_format(v->t->out, "%s = %s", target,
                    scalar->type->kind == TYPE_POINTER ? "(uintptr_t)" : "");
    (target ? put_operand : put_expr)(v->t, scalar);
    put(v->t, "; }");
}

/* Each lane gets what it would have got, had they taken turns. */
static struct vector add_jointly(struct vectors *v, struct expr *atomic)
{
    const enum vector_kind kind = kind_of(atomic->type);
    const struct expr *term = of_lane(v, atomic->arguments[1]);
    const char *before = new_name(v),
               *sum = define_scalar(v, expr_integer(v->job, atomic->type, 0));
    text_format(v->t->out, " kiln_v%s_ %s[%d] = {0};", kind_name(kind), before,
                v->count * kind_bits(kind) / 32);
    open_lane_loop(v);
    text_format(v->t->out, "%s = %s; %s += ", element_of(kind, v->job, before), sum, sum);
    put_expr(v->t, term);
    put(v->t, "; }");
    struct expr *const arguments[] = {atomic->arguments[0], expr_of_text(v, atomic->type, sum)};
    const char *old = define_scalar(
        v, expr_builtin(v->job, (enum builtin)atomic->op, atomic->type, NULL, arguments, 2));
    return define_vector(v, kind, FORMAT("%s[$_] + kiln_all_%s_(%s)", before, kind_name(kind), old),
                         NULL);
}

struct vector run_by_lane(struct vectors *v, struct expr *expr, bool is_used)
{
    if (is_joint_atomic(v->flow, expr))
        return add_jointly(v, expr);
    const struct expr *scalar = with_lanes_operands(v, expr);
    const enum vector_kind kind = is_used ? kind_of(expr->type) : KIND_I32;
    const char *results = new_name(v), *target = is_used ? element_of(kind, v->job, results) : NULL;
    if (is_used)
        text_format(v->t->out, " kiln_v%s_ %s[%d] = {0};", kind_name(kind), results,
                    v->count * kind_bits(kind) / 32);
    if (v->is_masked && !v->is_rest) { /* a counted loop is quicker than one over bits */
        put(v->t, " if (");
        put_all(v, v->mask);
        put(v->t, ")");
        v->is_masked = false;
        put_turns(v, scalar, target);
        v->is_masked = true;
        put(v->t, " else");
    }
    put_turns(v, scalar, target);
    return is_used ? define_vector(v, kind, FORMAT("%s[$_]", results), NULL) : (struct vector){0};
}

struct vector run_rarely(struct vectors *v, struct expr *expr, bool is_used)
{
    struct vectors masked = *v; /* a compiler leaves the loop over a mask's bits alone */
    if (!v->is_masked)
        masked.mask = define_vector(v, KIND_M32, "KILN_ON32_", NULL);
    masked.is_masked = masked.is_rest = true;
    return run_by_lane(&masked, expr, is_used);
}
