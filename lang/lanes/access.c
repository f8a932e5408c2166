#include "lang/lanes/access.h"

#include "lang/tree/library.h"

#include <stdlib.h>

/* ---- Strides that hold in most gangs ----
 *
 * A clamped or wrapped index is linear except at an edge, and i / width is uniform within a row. */

static int64_t likely_stride(const struct flow *flow, struct expr *expr);

/* For values of which each lane takes one. */
static int64_t either(int64_t a, int64_t b)
{
    return a == VARYING || b == VARYING || (a && b && a != b) ? VARYING : a ? a : b;
}

static int64_t likely_of_binary(const struct flow *flow, struct expr *expr)
{
    const int64_t a = likely_stride(flow, expr->a), b = likely_stride(flow, expr->b);
    const struct expr *constant = expr_is_constant(expr->a)   ? expr->a
                                  : expr_is_constant(expr->b) ? expr->b
                                                              : NULL;
    const int64_t value = constant ? (int64_t)constant->integer : 0;
    if (a == VARYING || b == VARYING || llabs(a) > 1024 || llabs(b) > 1024)
        return VARYING;
    if (a == 0 && b == 0)
        return 0;
    /* clang-format off */
    switch (expr->op) {
    case '+': return a + b;
    case '-': return a - b;
    case '*': return constant && value >= -1024 && value <= 1024 ? (a + b) * value : VARYING;
    case '%': return b == 0 && (!constant || value >= 32) ? a : VARYING;
    case '/': return b == 0 && (!constant || value >= 32) ? 0 : VARYING;
    case '&': return b == 0 && (!constant || (value & 31) == 31) ? a : VARYING;
    case '^': return b == 0 && !constant ? a : VARYING;
    default: return VARYING;
    }
    /* clang-format on */
}

static int64_t likely_stride(const struct flow *flow, struct expr *expr)
{
    const int64_t stride = flow_stride(flow, expr);
    const struct usage *usage =
        expr->kind == EXPR_VARIABLE ? flow_usage(flow, expr->variable) : NULL;
    if (stride != VARYING || !type_is_integer(expr->type))
        return stride;
    if (usage)
        return usage->likely_stride || usage->writes == 1 ? usage->likely_stride : VARYING;
    if (expr->kind == EXPR_CONVERT && expr->type->bytes >= 4)
        return likely_stride(flow, expr->a);
    if (expr->kind == EXPR_CHOICE) {
        const int64_t chosen = either(likely_stride(flow, expr->b), likely_stride(flow, expr->c));
        return chosen == 0 ? VARYING : chosen;
    }
    return expr->kind == EXPR_BINARY ? likely_of_binary(flow, expr) : VARYING;
}

static bool is_truth(const struct flow *flow, const struct expr *value)
{
    while (value->kind == EXPR_CONVERT && type_is_integer(value->type))
        value = value->a;
    const struct usage *usage =
        value->kind == EXPR_VARIABLE ? flow_usage(flow, value->variable) : NULL;
    return expr_is_truth(value) ||
           (expr_is_constant(value) && type_is_integer(value->type) && value->integer <= 1) ||
           (usage && usage->writes == 1 && usage->definition && !usage->is_number);
}

static void note_assignment(void *context, struct stmt *stmt)
{
    const struct flow *flow = context;
    struct expr *expr = stmt->kind == STMT_EXPR ? stmt->a : NULL;
    struct usage *usage = expr && expr->kind == EXPR_ASSIGN && expr_is_register(expr->a)
                              ? flow_usage(flow, expr->a->variable)
                              : NULL;
    if (!usage)
        return;
    usage->likely_stride = either(usage->likely_stride, likely_stride(flow, expr->b));
    usage->is_number |= !type_is_integer(expr->type) || !is_truth(flow, expr->b);
    usage->definition = usage->writes == 1 ? expr->b : NULL;
}

struct flow *lanes_analyse(struct job *job, struct stmt *lanes)
{
    struct flow *flow = flow_analyse(job, lanes->body, lanes->variable);
    if (!flow->is_blind)
        stmt_walk(lanes->body, note_assignment, flow);
    return flow;
}

bool is_counter(const struct flow *flow, const struct expr *expr)
{
    const struct usage *usage =
        expr->kind == EXPR_VARIABLE ? flow_usage(flow, expr->variable) : NULL;
    return usage &&
           (expr->variable == flow->lane || (expr->variable->is_counter && usage->writes == 1));
}

/* ---- Accesses ---- */

static int64_t likely_of_path(const struct flow *flow, const struct path *path)
{
    int64_t sum = path->pointer ? flow_stride(flow, path->pointer) : 0;
    for (size_t i = 0; i < path->term_count && sum != VARYING; i++) {
        const int64_t stride = likely_stride(flow, path->terms[i].index);
        sum = stride == VARYING || (stride && (llabs(stride) > 1024 || path->terms[i].scale > 1024))
                  ? VARYING
                  : sum + stride * path->terms[i].scale;
    }
    return sum;
}

static bool is_step(int64_t stride, int64_t bytes, int64_t longest)
{
    return stride != VARYING && stride % bytes == 0 && stride >= -bytes &&
           stride <= longest * bytes;
}

void access_of(const struct flow *flow, struct expr *object, bool stores, struct access *out)
{
    path_of_object(object, &out->path);
    const int64_t bytes = type_bytes(object->type), stride = flow_stride_of_path(flow, &out->path);
    const bool is_plain = type_is_scalar(object->type) && !expr_is_bit_field(object);
    const int64_t likely =
        stride == VARYING && is_plain ? likely_of_path(flow, &out->path) : VARYING;
    out->step = 0;
    if (stride == 0 && !stores) {
        out->kind = ACCESS_UNIFORM;
    } else if (!is_plain || stride == 0) {
        out->kind = ACCESS_BY_LANE;
    } else if (is_step(stride, bytes, LONGEST_STEP)) {
        out->kind = ACCESS_STEPPED;
        out->step = stride / bytes;
    } else if (is_step(likely, bytes, stores ? 1 : 4) && (likely != 0 || !stores)) {
        out->kind = ACCESS_LIKELY;
        out->step = likely / bytes;
    } else {
        out->kind = ACCESS_GATHERED;
    }
}

/* ---- Other operations ---- */

const char *vector_function_of(const struct expr *call)
{
    static const char *const names[][2] = {
        {"sqrt", "sqrt"},   {"fabs", "fabs"}, {"fma", "fma"},        {"copysign", "copysign"},
        {"fmin", "fmin"},   {"fmax", "fmax"}, {"floor", "floor"},    {"ceil", "ceil"},
        {"trunc", "trunc"}, {"rint", "rint"}, {"nearbyint", "rint"}, {"round", "round"}};
    const struct variable *callee = expr_callee(call);
    if (!callee || !callee->import)
        return NULL;
    const char *name = callee->import->name;
    if (call->type->kind != TYPE_REAL)
        return starts_with(name, "__builtin_popcount") ? "popcount"
               : starts_with(name, "kiln_clz")         ? "clz"
               : starts_with(name, "kiln_ctz")         ? "ctz"
                                                       : NULL;
    const size_t length = strlen(name) - (call->type->bytes == 4);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strlen(names[i][0]) == length && strncmp(name, names[i][0], length) == 0)
            return names[i][1];
    return NULL;
}

bool is_joint_atomic(const struct flow *flow, struct expr *expr)
{
    return (expr_is_builtin(expr, BUILTIN_ATOMIC_ADD) ||
            expr_is_builtin(expr, BUILTIN_SHARED_ATOMIC_ADD)) &&
           type_is_integer(expr->type) && flow_stride(flow, expr->arguments[0]) == 0;
}

bool divides_in_step(const struct flow *flow, struct expr *expr)
{
    return expr->kind == EXPR_BINARY && (expr->op == '/' || expr->op == '%') &&
           expr->type->kind == TYPE_INTEGER && !expr_is_constant(expr->b) &&
           flow_stride(flow, expr->a) == 1 && flow_stride(flow, expr->b) == 0;
}

const char *reason_for_turns(struct job *job, const struct expr *expr)
{
    const struct variable *callee = expr->kind == EXPR_CALL ? expr_callee(expr) : NULL;
    if (expr->kind == EXPR_BINARY && (expr->op == '/' || expr->op == '%') &&
        expr->type->kind == TYPE_INTEGER && expr->type->bytes == 8 &&
        (!expr_is_constant(expr->b) || expr->b->integer + 1 <= 1))
        return "no CPU divides vectors of 64-bit integers: use 32 bits, or a KILN_PARAM for the "
               "divisor";
    if (expr->kind == EXPR_BUILTIN && expr->op != BUILTIN_BITS && expr->op != BUILTIN_LANE)
        return job_format(job, "%s has no vector form", builtins[expr->op].name);
    if (expr->kind != EXPR_CALL || vector_function_of(expr))
        return NULL;
    if (!callee)
        return "a call through a pointer";
    return job_format(job,
                      callee->import
                          ? "%s has no vector form"
                          : "`%s` is not inlined: it recurses, is noinline or is very large",
                      callee->name ? callee->name->text : "a function");
}
