/* Statements as vectors. A variable holds the mask of the lanes that are on, and at least one is,
 * except in arms so short that skipping them would cost more:
 *
 *     if (x > 0) a; else b;        rest = on & ~(x > 0);  on &= x > 0;  if (any(on)) a;
 *                                  done = on;  on = rest;  if (any(on)) b;  on |= done;
 */
#include "lang/emit/vector.h"

#include "lang/lanes/lanes.h"

#define LONGEST_UNTESTED_ARM 12 /* in operations */

/* `resume` names the label to go to once no lane is on: the next place where some are parked. */
static void put_list(struct vectors *v, const struct stmt *first, const char *resume);

static void put_skip_if_none(struct vectors *v, const char *resume)
{
    put(v->t, " if (!");
    put_any(v, v->mask);
    text_format(v->t->out, ") goto %s;", resume);
}

/* Tells the compiler what it could not work out: that all lanes have come together again. */
static void restate_mask(struct vectors *v)
{
    if (!v->is_masked)
        set_vector(v, v->mask, "KILN_ON32_", NULL);
}

/* ---- Assignments ---- */

static void assign_variable(struct vectors *v, const struct stmt *stmt)
{
    const struct vector target = vector_of_variable(v, stmt->a->a->variable);
    const bool is_mask = kind_is_mask(target.kind);
    const struct vector value =
        is_mask ? resize_mask(v, mask_of(v, stmt->a->b), 32) : vector_of(v, stmt->a->b);
    if (!stmt->facts->blends) {
        set_vector(v, target, "$1", &value);
        return;
    }
    const struct vector mask = mask_for(v, kind_bits(target.kind));
    set_vector(v, target,
               is_mask ? "($1 & $2) | (~$1 & $3)"
                       : FORMAT("kiln_pick_%s_($1, $2, $3)", kind_name(target.kind)),
               OPERANDS(mask, value, target));
}

static void put_effect(struct vectors *v, const struct stmt *stmt)
{
    struct expr *expr = stmt->a, *target = expr->kind == EXPR_ASSIGN ? expr->a : NULL;
    if (stmt->facts->is_uniform ||
        (target && expr_is_register(target) && flow_stride(v->flow, target) != VARYING)) {
        put(v->t, " ");
        put_expr(v->t, expr);
        put(v->t, ";");
    } else if (!target) {
        run_by_lane(v, expr, false);
    } else if (expr_is_register(target)) {
        assign_variable(v, stmt);
    } else {
        store_vector(v, target, expr->b);
    }
}

/* ---- Branches ---- */

static void count_operation(void *context, const struct expr *expr)
{
    int *cost = context;
    const bool is_costly = (expr_is_object(expr) && !expr_is_register(expr)) ||
                           expr->kind == EXPR_CALL || expr->kind == EXPR_BUILTIN ||
                           (expr->kind == EXPR_BINARY && (expr->op == '/' || expr->op == '%'));
    if (*cost <= LONGEST_UNTESTED_ARM)
        *cost += is_costly ? LONGEST_UNTESTED_ARM + 1
                           : expr->kind != EXPR_VARIABLE && expr->kind != EXPR_CONSTANT;
}

static void count_stop(void *context, struct stmt *stmt)
{
    if (stmt->kind == STMT_LOOP || (stmt->kind == STMT_GOTO && stmt->label->ends_block))
        *(int *)context = LONGEST_UNTESTED_ARM + 1;
}

/* Whether it is short, and does no harm with all lanes off. */
static bool may_run_idle(struct stmt *arm)
{
    int cost = arm->facts->last - arm->facts->first > 4 * LONGEST_UNTESTED_ARM
                   ? LONGEST_UNTESTED_ARM + 1
                   : 0;
    if (cost == 0) {
        stmt_walk(arm, count_stop, &cost);
        stmt_visit(arm, count_operation, &cost);
    }
    return cost <= LONGEST_UNTESTED_ARM;
}

static void put_arm(struct vectors *v, struct stmt *arm)
{
    const char *end = new_name(v);
    if (!may_run_idle(arm)) {
        put(v->t, " if (");
        put_any(v, v->mask);
        put(v->t, ")");
    }
    put(v->t, " {");
    put_list(v, arm, end);
    text_format(v->t->out, " %s:; }", end);
}

static void put_parting_if(struct vectors *v, const struct stmt *stmt)
{
    restate_mask(v);
    const struct vector test = resize_mask(v, mask_of(v, stmt->a), 32);
    const struct vector all = define_vector(v, KIND_M32, "$1", &v->mask);
    struct vector waiting = define_vector(v, KIND_M32, "$1 & ~$2", OPERANDS(all, test));
    set_vector(v, v->mask, "$1 & $2", OPERANDS(all, test));
    put_arm(v, stmt->body);
    if (stmt->other) {
        const struct vector done = define_vector(v, KIND_M32, "$1", &v->mask);
        set_vector(v, v->mask, "$1", &waiting);
        put_arm(v, stmt->other);
        waiting = done;
    }
    set_vector(v, v->mask, stmt_jumps_apart(stmt) ? "$1 | $2" : "$3",
               OPERANDS(v->mask, waiting, all));
}

static void put_if(struct vectors *v, const struct stmt *stmt, const char *resume)
{
    if (stmt->facts->parts) {
        put_parting_if(v, stmt);
        return;
    }
    put(v->t, " if (");
    put_expr(v->t, stmt->a);
    put(v->t, ") {");
    put_list(v, stmt->body, resume);
    put(v->t, stmt->other ? " } else {" : "");
    put_list(v, stmt->other, resume);
    put(v->t, " }");
}

/* ---- Loops and jumps ---- */

static void put_even_loop(struct vectors *v, const struct stmt *loop, const char *resume)
{
    put(v->t, " ");
    put_unroll(v->t, loop);
    put(v->t, "for (; ");
    if (loop->a)
        put_expr(v->t, loop->a);
    put(v->t, ";) {");
    put_list(v, loop->body, resume);
    put_list(v, loop->other, resume);
    put(v->t, " }");
}

static void put_tiled_loop(struct vectors *v, const struct stmt *loop, const struct rows *rows,
                           const char *resume)
{
    struct tiling tiling = {rows, v->tiling, NULL, NULL};
    const bool is_masked = v->is_masked;
    const size_t remembered = v->remembered_count;
    const bool may_fail = open_tiling(v, loop, &tiling);
    open_tile(v, &tiling);
    v->remembered_count = remembered;
    v->tiling = &tiling;
    put_list(v, loop->body, resume);
    put_list(v, loop->other, resume);
    v->tiling = tiling.outer;
    v->is_masked = is_masked;
    close_tile(v, &tiling);
    put(v->t, " } else {");
    if (may_fail)
        put_even_loop(v, loop, resume);
    put(v->t, " } }");
}

static void put_loop(struct vectors *v, const struct stmt *loop, const char *resume)
{
    const struct rows *rows = rows_find(v->flow, loop);
    if (rows) {
        put_tiled_loop(v, loop, rows, resume);
        return;
    }
    if (!loop->facts->parts) {
        put_even_loop(v, loop, resume);
        return;
    }
    const char *end = new_name(v);
    restate_mask(v);
    const struct vector all = define_vector(v, KIND_M32, "$1", &v->mask),
                        ended = declare_vector(v, KIND_M32, new_name(v));
    put(v->t, " for (;;) {");
    v->is_masked = true;
    const struct vector test = resize_mask(v, mask_of(v, loop->a), 32);
    set_vector(v, ended, "$1 | ($2 & ~$3)", OPERANDS(ended, v->mask, test));
    set_vector(v, v->mask, "$1 & $2", OPERANDS(v->mask, test));
    put_skip_if_none(v, end);
    put_list(v, loop->body, end);
    put_list(v, loop->other, end);
    text_format(v->t->out, " } %s:;", end);
    set_vector(v, v->mask, "$1", stmt_jumps_apart(loop) ? &ended : &all);
}

static struct vector parked_at(struct vectors *v, const struct label *label)
{
    return (struct vector){KIND_M32, FORMAT("kiln_%zu_parked", label->facts->number), false};
}

static void put_block(struct vectors *v, const struct stmt *block, const char *resume)
{
    const struct label *label = block->label;
    if (!label) {
        put_list(v, block->body, resume);
        return;
    }
    label->facts->number = ++v->t->emission->program->last_number;
    const char *end = FORMAT("kiln_%zu", label->facts->number);
    const struct vector parked = parked_at(v, label);
    struct vector all = {0};
    if (label->facts->is_divergent) {
        restate_mask(v);
        all = define_vector(v, KIND_M32, "$1", &v->mask);
        declare_vector(v, KIND_M32, parked.name);
    }
    put(v->t, " {");
    put_list(v, block->body, label->facts->is_divergent ? end : resume);
    text_format(v->t->out, " } %s:;", end);
    if (label->facts->is_divergent)
        set_vector(v, v->mask, stmt_jumps_apart(block) ? "$1 | $2" : "$3",
                   OPERANDS(v->mask, parked, all));
}

static void put_goto(struct vectors *v, const struct stmt *stmt, const char *resume)
{
    const struct label *label = stmt->label;
    if (!stmt->facts->parts) {
        text_format(v->t->out, " goto kiln_%zu;",
                    label->ends_block ? label->number : label->facts->number);
        return;
    }
    const struct vector parked = parked_at(v, label);
    set_vector(v, parked, "$1 | $2", OPERANDS(parked, v->mask));
    set_vector(v, v->mask, "(kiln_vm32_){0}", NULL);
    text_format(v->t->out, " goto %s;", resume);
}

static void put_list(struct vectors *v, const struct stmt *first, const char *resume)
{
    const size_t remembered = v->remembered_count;
    for (const struct stmt *stmt = first, *last = NULL; stmt; stmt = stmt->next) {
        if (stmt->kind == STMT_DECLARE)
            continue;
        if (stmt->kind == STMT_LOOP)
            forget_gathers(v, NULL);
        go_to(v->t, stmt->place);
        v->is_masked = v->is_rest || stmt->facts->is_divergent;
        if ((last = store_fields(v, stmt)))
            stmt = last;
        else if (stmt->kind == STMT_EXPR)
            put_effect(v, stmt);
        else if (stmt->kind == STMT_IF)
            put_if(v, stmt, resume);
        else if (stmt->kind == STMT_LOOP)
            put_loop(v, stmt, resume);
        else if (stmt->kind == STMT_BLOCK)
            put_block(v, stmt, resume);
        else
            put_goto(v, stmt, resume);
        if (stmt->kind == STMT_EXPR)
            forget_gathers(v, !stmt_action(stmt) && expr_is_register(stmt->a->a)
                                  ? stmt->a->a->variable
                                  : NULL);
        else if (stmt->kind == STMT_LOOP)
            forget_gathers(v, NULL);
        const bool has_joined = stmt->kind == STMT_BLOCK
                                    ? stmt->label && stmt->label->facts->is_divergent
                                    : stmt->kind != STMT_GOTO && stmt->facts->parts;
        if (has_joined && stmt_jumps_apart(stmt))
            put_skip_if_none(v, resume);
    }
    v->remembered_count = remembered;
}

/* ---- Gangs ---- */

static void put_gangs(struct vectors *v, const struct stmt *lanes, const char *index,
                      const char *end)
{
    go_to(v->t, lanes->place);
    if (v->is_rest)
        text_format(v->t->out, "for (; %s < %s; %s += KILN_LANES_) {", index, end, index);
    else
        text_format(v->t->out, "%sfor (; %s - %s >= %d * KILN_LANES_; %s += %d * KILN_LANES_) {",
                    lanes->gang->unrolls ? "KILN_UNROLL_(8) " : "", end, index, v->count, index,
                    v->count);
    v->mask = declare_vector(v, KIND_M32, new_name(v));
    set_vector(v, v->mask,
               v->is_rest ? FORMAT("kiln_less_i32_(kiln_iota32_, kiln_all_i32_(%s - %s < "
                                   "KILN_LANES_ ? %s - %s : KILN_LANES_))",
                                   end, index, end, index)
                          : "KILN_ON32_",
               NULL);
    for (size_t i = 0; i < v->flow->variables.count; i++) {
        struct variable *variable = v->flow->variables.items[i];
        if (variable->usage->stride == VARYING && type_is_scalar(variable->type)) {
            const struct vector own = vector_of_variable(v, variable);
            declare_vector(v, own.kind, own.name);
        }
    }
    v->t->indent++;
    put_list(v, lanes->body, NULL);
    v->t->indent--;
    put(v->t, " }");
}

void put_lanes(struct typed *t, const struct stmt *lanes)
{
    struct stmt copy = *lanes;
    const struct gang *gang = lanes->gang;
    struct vectors v = {
        .t = t, .job = t->job, .flow = lanes_analyse(t->job, &copy), .count = gang->vectors};
    const char *index = spell_variable(t, lanes->variable);
    text_format(t->out, "{ %s = ", index);
    put_expr(t, lanes->a);
    put(t, ";");
    const char *end = define_scalar(&v, lanes->b);
    if (gang->has_whole)
        put_gangs(&v, lanes, index, end);
    v.count = 1;
    v.is_rest = true;
    if (gang->has_rest)
        put_gangs(&v, lanes, index, end);
    put(t, " }");
}
