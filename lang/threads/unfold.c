#include "lang/threads/unfold.h"

#include "lang/flow/traits.h"
#include "lang/lower/normalise.h"
#include "lang/threads/meetings.h"
#include "lang/threads/rounds.h"
#include "lang/threads/shares.h"

/* Limits on the helpers that need not be inlined: in statements, and in bytes of their frames. */
#define HEAVIEST_HELPER 3000
#define HEAVIEST_IN_ALL 6000
#define MOST_BYTES_INLINED ((int64_t)(64 * KIB))
#define DEEPEST_INLINING 64

/* What differs between one inlined call and the next. */
struct frame {
    struct expr *result;
    struct label *returns, *breaks, *continues; /* the first is null in the kernel itself */
    const struct stmt *scope;
    bool is_in_share;
    bool has_labels; /* or cases */
};

struct unfolding {
    struct lowering *l;
    struct label *stop;
    struct frame frame;
    struct stmt *scope;
    LIST_OF(struct label *) returns; /* of the kernel: one for each, so that each block is short */
    size_t weight;
    int64_t bytes;
    size_t unrolled; /* statements, so far */
    int depth;
    struct place users_place; /* of the latest statement that is not in Kiln's own library */
};

/* ---- Variables ---- */

static void count_change(void *context, const struct mention *mention)
{
    struct variable *root = mention->path->root;
    const bool is_whole = mention->object && mention->object->kind == EXPR_VARIABLE;
    (void)context;
    if (mention->kind == MENTION_ESCAPE)
        root->is_exposed = true;
    if (root && (mention->kind != MENTION_READ || (type_is_scalar(root->type) && !is_whole)))
        root->changes += mention->kind == MENTION_WRITE && is_whole ? 1 : 2;
}

static void reset_label(void *context, struct stmt *stmt)
{
    *(bool *)context |= stmt->kind == STMT_LABEL || stmt->kind == STMT_CASE;
    if (stmt->label)
        stmt->label->copy = NULL;
    if (stmt->kind == STMT_SHARE || (stmt->kind == STMT_DECLARE && stmt->a))
        stmt->variable->changes += 2;
    if (stmt->inner)
        stmt->inner->changes += 2;
}

/* Returns whether it has labels. */
static bool reset_variables(struct variable *function)
{
    bool has_labels = false;
    const variable_list *const lists[] = {&function->parameters, &function->failure_parameters,
                                          &function->facts->locals};
    for (size_t k = 0; k < COUNT_OF(lists); k++) {
        for (size_t i = 0; i < lists[k]->count; i++) {
            lists[k]->items[i]->stand_in = NULL;
            lists[k]->items[i]->is_named = false;
            lists[k]->items[i]->changes = k < 2; /* the call sets it */
        }
    }
    mentions_visit_all(function->body, count_change, NULL);
    stmt_walk(function->body, reset_label, &has_labels);
    return has_labels;
}

static struct variable *clone(struct unfolding *u, struct variable *variable)
{
    struct lowering *l = u->l;
    struct variable *copy = variable_make(l->job, l->program, STORAGE_TEMPORARY, variable->type);
    struct name *name = variable->name;
    copy->place = variable->place;
    copy->alignment = variable->alignment;
    copy->is_shared = variable->is_shared;
    copy->is_of_block = variable->is_of_block;
    copy->scope = u->scope;
    if (name && strcmp(name->text, "kiln") != 0) {
        copy->name = name;
        copy->shadows = variable->shadows || name->external || name->claimant == l->function;
        name->claimant = l->function;
    }
    variable->stand_in = expr_variable(l->job, copy);
    variable->is_named = false;
    return copy;
}

static void declare(struct unfolding *u, struct variable *variable)
{
    add_stmt(u->l, STMT_DECLARE, NULL)->variable = clone(u, variable);
}

static struct expr *copy_expr(void *context, struct expr *expr)
{
    struct unfolding *u = context;
    struct variable *variable = expr->kind == EXPR_VARIABLE ? expr->variable : NULL;
    if (expr->kind == EXPR_ADDRESS && expr->a->kind == EXPR_VARIABLE &&
        expr->a->variable->storage > STORAGE_TEMPORARY)
        return expr;
    if (variable && variable->storage == STORAGE_STATIC && variable->constant && !expr->has_effects)
        return variable->constant;
    if (!variable || variable->storage > STORAGE_TEMPORARY)
        return expr_map(u->l->job, expr, copy_expr, u);
    if (!variable->stand_in) { /* a temporary */
        declare(u, variable);
        variable->stand_in->variable->scope = u->frame.scope;
    }
    variable->is_named = true;
    return variable->stand_in;
}

/* The same address for good: each index in it is kept in a variable of its own. */
static struct expr *freeze_address(void *context, struct expr *expr)
{
    struct lowering *l = context;
    if (expr->kind == EXPR_OFFSET)
        return expr_offset(l->job, freeze_address(l, expr->a), add_snapshot(l, expr->b));
    return expr_map(l->job, expr, freeze_address, l);
}

/* Lets `value` stand for a variable that has no other, if it is a constant or an address. */
static bool bind(struct unfolding *u, struct variable *variable, struct expr *value)
{
    struct path path = {0};
    if (variable->changes != 1 || variable->is_named || !variable_is_own(variable) ||
        variable->type->qualifiers & QUALIFIER_VOLATILE)
        return false;
    if (value->type->kind == TYPE_POINTER)
        path_of_pointer(value, &path);
    const bool is_parameter =
        value->kind == EXPR_VARIABLE && value->variable->storage == STORAGE_LOCAL;
    if (variable_is_own(path.root) || (path.root && path.root->storage != STORAGE_FUNCTION &&
                                       (u->l->form.has_lanes || u->l->job->is_cuda)))
        value = freeze_address(u->l, value);
    else if (!expr_is_constant(value) && !is_parameter)
        return false;
    variable->stand_in = expr_convert(u->l->job, value, variable->type);
    return true;
}

static void pass(struct unfolding *u, struct variable *parameter, struct expr *value)
{
    if (bind(u, parameter, value))
        return;
    declare(u, parameter);
    add_assignment(u->l, parameter->stand_in, value);
}

/* ---- Calls ---- */

static void copy_stmt(struct unfolding *u, const struct stmt *stmt);
static void copy_list(struct unfolding *u, const struct stmt *first);

static void note_own_address(void *context, const struct mention *mention)
{
    *(bool *)context |= mention->kind == MENTION_ESCAPE && variable_is_own(mention->path->root);
}

/* A helper that gets a variable's address would make that variable each thread's own. */
static bool should_inline(struct unfolding *u, struct expr *call)
{
    const struct variable *callee = call->kind == EXPR_CALL ? expr_callee(call) : NULL;
    const struct function_facts *facts = callee ? callee->facts : NULL;
    if (!facts || facts->is_being_inlined || facts->recurses)
        return false;
    if (facts->traits & (TRAIT_THREADS | (u->l->job->is_cuda ? TRAIT_WAITS : 0))) /* see warps.c */
        return true;
    bool gains = u->l->form.has_lanes;
    mentions_visit(call, note_own_address, &gains);
    return gains && callee->inlining != INLINE_NEVER && !callee->has_variable_arrays &&
           u->depth < DEEPEST_INLINING && facts->weight <= HEAVIEST_HELPER &&
           u->weight + facts->weight <= HEAVIEST_IN_ALL &&
           u->bytes + frame_bytes_of(callee) <= MOST_BYTES_INLINED;
}

static struct stmt_list *open_scope(struct unfolding *u, struct stmt_list *list)
{
    struct stmt *scope = NEW(u->l->job, struct stmt, .kind = STMT_BLOCK, .next = u->scope);
    u->scope = scope;
    return open_list(u->l, list);
}

static struct stmt *close_scope(struct unfolding *u, struct stmt_list *outer)
{
    struct stmt *scope = u->scope;
    u->scope = scope->next;
    scope->next = NULL;
    scope->body = u->l->out->first;
    u->l->out = outer;
    return scope;
}

static void add_label(struct unfolding *u, struct label *label)
{
    add_stmt(u->l, STMT_LABEL, NULL)->label = label;
}

static void note_aggregate(struct unfolding *u, const struct variable *callee)
{
    for (size_t i = 0; i < callee->facts->locals.count; i++)
        if (type_is_aggregate(callee->facts->locals.items[i]->type))
            u->bytes += type_bytes(callee->facts->locals.items[i]->type);
}

/* Returns the result, if there is one. */
static struct expr *inline_call(struct unfolding *u, struct expr *call)
{
    struct lowering *l = u->l;
    struct variable *callee = expr_callee(call);
    const struct frame caller = u->frame;
    const struct place place = l->place;
    struct expr *result = call->type->kind == TYPE_VOID ? NULL : make_variable(l, call->type);
    if (result)
        add_stmt(l, STMT_DECLARE, NULL)->variable = result->variable;
    struct stmt_list list = {0}, *outer = open_scope(u, &list);
    const bool has_labels = reset_variables(callee);
    const size_t given = callee->parameters.count;
    for (size_t i = 0; i < call->argument_count; i++)
        pass(u,
             i < given ? callee->parameters.items[i] : callee->failure_parameters.items[i - given],
             call->arguments[i]);
    u->frame = (struct frame){
        .result = result, .returns = make_label(l), .scope = u->scope, .has_labels = has_labels};
    callee->facts->is_being_inlined = true;
    note_aggregate(u, callee);
    u->depth++;
    copy_list(u, callee->body->body);
    if (l->out->last && l->out->last->kind == STMT_GOTO && l->out->last->label == u->frame.returns)
        *l->out->last = (struct stmt){.kind = STMT_BLOCK};
    u->depth--;
    callee->facts->is_being_inlined = false;
    add_label(u, u->frame.returns);
    u->frame = caller;
    l->place = place;
    struct stmt *scope = close_scope(u, outer);
    stmt_list_add(outer, scope);
    return result;
}

/* Whether an assignment here is one that all later reads come after. The variable can then be
 * another from here on, and `sum = kiln_block_sum(sum)` makes it uniform. */
static bool starts_new_life(const struct unfolding *u, const struct variable *variable)
{
    const struct expr *copy = variable->stand_in;
    return variable->storage == STORAGE_LOCAL && variable_is_own(variable) &&
           type_is_scalar(variable->type) && variable->is_named && !variable->is_exposed &&
           !u->frame.has_labels && copy->kind == EXPR_VARIABLE && copy->variable->scope == u->scope;
}

static void copy_effect(struct unfolding *u, const struct stmt *stmt)
{
    struct lowering *l = u->l;
    struct expr *target = stmt->a->kind == EXPR_ASSIGN ? stmt->a->a : NULL;
    struct expr *value = copy_expr(u, target ? stmt->a->b : stmt->a);
    if (should_inline(u, value)) {
        value = inline_call(u, value);
    } else if (value->kind == EXPR_BUILTIN && builtin_is_collective((enum builtin)value->op) &&
               value->op != BUILTIN_EXCHANGE) {
        l->place = u->users_place; /* which a failure names */
        value = add_meeting(l, value);
    } else if (!target) {
        add_stmt(l, STMT_EXPR, value);
    }
    if (expr_is_builtin(value, BUILTIN_FAIL))
        add_goto(l, u->stop);
    if (!target)
        return;
    struct variable *variable = target->kind == EXPR_VARIABLE ? target->variable : NULL;
    if (variable && bind(u, variable, value))
        return;
    if (variable && starts_new_life(u, variable))
        declare(u, variable);
    add_assignment(l, copy_expr(u, target), value);
}

/* ---- Statements ---- */

static struct stmt *copy_scope(struct unfolding *u, const struct stmt *block)
{
    struct stmt_list list = {0}, *outer = open_scope(u, &list);
    copy_list(u, block->body);
    return close_scope(u, outer);
}

static struct label *copy_label(struct unfolding *u, struct label *label)
{
    return label->copy = label->copy ? label->copy : make_label(u->l);
}

static void copy_declaration(struct unfolding *u, const struct stmt *stmt)
{
    struct variable *variable = stmt->variable;
    if (!stmt->a) {
        declare(u, variable);
        return;
    }
    struct expr *count = add_copy(u->l, copy_expr(u, stmt->a)), *before = copy_expr(u, stmt->b);
    struct stmt *declaration = add_stmt(u->l, STMT_DECLARE, count);
    declaration->b = before;
    declaration->context = make_context(u->l);
    declaration->variable = clone(u, variable);
}

static void note_label(void *context, struct stmt *stmt)
{
    *(bool *)context |= stmt->kind == STMT_LABEL || stmt->kind == STMT_CASE;
}

static void copy_if(struct unfolding *u, const struct stmt *stmt)
{
    struct lowering *l = u->l;
    struct expr *test = copy_expr(u, stmt->a);
    if (expr_is_builtin(test, BUILTIN_FAILED)) {
        add_goto_if(l, test, u->stop);
        return;
    }
    bool keeps_both = !expr_is_constant(test);
    if (!keeps_both)
        stmt_walk(test->integer ? stmt->other : stmt->body, note_label, &keeps_both);
    if (!keeps_both) {
        copy_list(u, test->integer ? stmt->body : stmt->other);
        return;
    }
    struct stmt *branch = add_stmt(l, STMT_IF, test);
    branch->body = copy_scope(u, stmt->body);
    branch->other = stmt->other ? copy_scope(u, stmt->other) : NULL;
}

static void copy_loop_body(struct unfolding *u, const struct stmt *from, struct stmt *to)
{
    struct lowering *l = u->l;
    struct stmt_list list = {0}, *outer = open_scope(u, &list);
    u->frame.continues = make_label(l);
    copy_list(u, from->body);
    add_label(u, u->frame.continues);
    copy_list(u, from->other);
    if (from->kind == STMT_DO)
        add_goto_if(l, expr_unary(l->job, '!', copy_expr(u, from->a)), u->frame.breaks);
    to->body = close_scope(u, outer);
    to->unroll = from->unroll;
}

/* The counter is a constant in each copy of the body. It is set too, for what follows a break. */
static void copy_rounds(struct unfolding *u, const struct stmt *loop, const struct rounds *rounds)
{
    struct lowering *l = u->l;
    struct expr *counter = rounds->counter->stand_in;
    for (size_t i = 0; i < rounds->count; i++) {
        struct label *next = u->frame.continues = make_label(l);
        rounds_start_anew(loop);
        rounds->counter->stand_in = rounds->values[i];
        copy_stmt(u, loop->body);
        add_label(u, next);
        add_assignment(l, counter, rounds->values[i + 1]);
    }
    rounds->counter->stand_in = counter;
}

static void copy_loop(struct unfolding *u, const struct stmt *stmt)
{
    const struct frame outer = u->frame;
    struct expr *test = stmt->a && stmt->kind == STMT_LOOP ? copy_expr(u, stmt->a) : NULL;
    struct rounds rounds;
    bool may_run = !test || !expr_is_integer(test, 0);
    if (!may_run)
        stmt_walk(stmt->body, note_label, &may_run);
    if (!may_run)
        return;
    u->frame.breaks = make_label(u->l);
    if (u->l->form.has_lanes &&
        rounds_find(u->l->job, stmt, test, u->l->out->last, &u->unrolled, &rounds))
        copy_rounds(u, stmt, &rounds);
    else
        copy_loop_body(u, stmt, add_stmt(u->l, STMT_LOOP, test));
    add_label(u, u->frame.breaks);
    u->frame = outer;
}

/* Only a launch that fails leaves one early, so that may as well stop the block. */
static void copy_share(struct unfolding *u, const struct stmt *stmt)
{
    struct lowering *l = u->l;
    const struct frame outer = u->frame;
    struct expr *count = copy_expr(u, stmt->a),
                *inner_count = stmt->b ? copy_expr(u, stmt->b) : NULL;
    struct stmt *loop = NEW(l->job, struct stmt, .kind = STMT_SHARE, .place = l->place,
                            .share = stmt->share, .a = count, .b = inner_count,
                            .context = make_context(l), .variable = clone(u, stmt->variable),
                            .inner = stmt->inner ? clone(u, stmt->inner) : NULL);
    u->frame.breaks = u->stop;
    u->frame.is_in_share = true;
    const bool is_among_threads = stmt->share != SHARE_BLOCKS;
    copy_loop_body(u, stmt, loop);
    u->frame = outer;
    l->place = loop->place;
    if (is_among_threads)
        add_moved(l, loop);
    else
        add_share_by_thread(l, loop, NULL);
}

struct cases {
    struct lowering *l;
    struct expr *value;
    struct label *otherwise;
};

static void add_case_tests(struct cases *cases, struct stmt *first)
{
    struct lowering *l = cases->l;
    for (struct stmt *stmt = first; stmt; stmt = stmt->next) {
        if (stmt->kind != STMT_SWITCH) {
            add_case_tests(cases, stmt->body);
            add_case_tests(cases, stmt->other);
        }
        if (stmt->kind != STMT_CASE)
            continue;
        stmt->label = make_label(l);
        if (!stmt->a)
            cases->otherwise = stmt->label;
        else if (stmt->a->integer == stmt->b->integer)
            add_goto_if(l, make_op(l, cases->value, OP_EQUAL, stmt->a), stmt->label);
        else
            add_goto_if(l,
                        make_op(l, make_op(l, cases->value, OP_AT_LEAST, stmt->a), OP_AND,
                                make_op(l, cases->value, OP_AT_MOST, stmt->b)),
                        stmt->label);
    }
}

static void copy_switch(struct unfolding *u, const struct stmt *stmt)
{
    struct lowering *l = u->l;
    struct label *outer_breaks = u->frame.breaks, *end = make_label(l);
    struct stmt_list list = {0}, *outer = open_scope(u, &list);
    struct cases cases = {l, add_snapshot(l, copy_expr(u, stmt->a)), end};
    add_case_tests(&cases, stmt->body);
    add_goto(l, cases.otherwise);
    u->frame.breaks = end;
    copy_list(u, stmt->body->body);
    u->frame.breaks = outer_breaks;
    add_label(u, end);
    stmt_list_add(outer, close_scope(u, outer));
}

static void copy_return(struct unfolding *u, const struct stmt *stmt)
{
    struct lowering *l = u->l;
    struct label *label = u->frame.is_in_share ? u->stop : u->frame.returns;
    if (stmt->a && u->frame.result)
        add_assignment(l, u->frame.result, copy_expr(u, stmt->a));
    if (!label) {
        label = make_label(l);
        label->is_return = true;
        LIST_ADD(l->job, &u->returns, label);
    }
    add_goto(l, label);
}

static void copy_stmt(struct unfolding *u, const struct stmt *stmt)
{
    struct lowering *l = u->l;
    struct stmt *made = NULL;
    /* clang-format off */
    switch (stmt->kind) {
    case STMT_BLOCK:
        made = copy_scope(u, stmt);
        stmt_list_add(l->out, made);
        break;
    case STMT_ONCE:
        made = add_stmt(l, STMT_IF, make_op(l, make_thread_id(l), OP_EQUAL, make_int(l, 0)));
        made->body = copy_scope(u, stmt->body);
        break;
    case STMT_EXPR: copy_effect(u, stmt); break;
    case STMT_DECLARE: copy_declaration(u, stmt); break;
    case STMT_IF: copy_if(u, stmt); break;
    case STMT_SHARE: copy_share(u, stmt); break;
    case STMT_SWITCH: copy_switch(u, stmt); break;
    case STMT_CASE: add_label(u, stmt->label); break;
    case STMT_LABEL: add_label(u, copy_label(u, stmt->label)); break;
    case STMT_GOTO: add_goto(l, copy_label(u, stmt->label)); break;
    case STMT_BREAK: add_goto(l, u->frame.breaks); break;
    case STMT_CONTINUE: add_goto(l, u->frame.continues); break;
    case STMT_RETURN: copy_return(u, stmt); break;
    default: copy_loop(u, stmt);
    }
    /* clang-format on */
}

static void copy_list(struct unfolding *u, const struct stmt *first)
{
    for (const struct stmt *stmt = first; stmt; stmt = stmt->next) {
        const struct stmt *last = u->l->out->last;
        const bool is_dead = last && last->kind == STMT_GOTO;
        u->l->place = stmt->place.origin ? stmt->place : u->l->place;
        const struct origin *file = place_in_file(stmt->place).origin;
        u->users_place = file && !file->is_kilns ? stmt->place : u->users_place;
        u->weight++;
        if (!is_dead || (stmt->kind != STMT_RETURN && stmt->kind != STMT_BREAK))
            copy_stmt(u, stmt);
    }
}

struct stmt *unfold_kernel(struct lowering *l, struct label *stop)
{
    struct variable *kernel = l->function;
    struct unfolding u = {.l = l, .stop = stop};
    struct stmt_list list = {0}, *outer = open_scope(&u, &list);
    const size_t given = kernel->parameters.count;
    u.frame.scope = u.scope;
    u.frame.has_labels = reset_variables(kernel);
    l->place = kernel->place;
    for (size_t i = 0; i < given + kernel->failure_parameters.count; i++) {
        struct variable *parameter =
            i < given ? kernel->parameters.items[i] : kernel->failure_parameters.items[i - given];
        if (parameter->name)
            parameter->name->claimant = kernel;
        pass(&u, parameter, expr_variable(l->job, parameter));
    }
    copy_list(&u, kernel->body->body);
    for (size_t i = u.returns.count; i-- > 0;)
        add_label(&u, u.returns.items[i]);
    for (size_t i = 0; i < given + kernel->failure_parameters.count; i++)
        (i < given ? kernel->parameters.items[i] : kernel->failure_parameters.items[i - given])
            ->stand_in = NULL;
    return close_scope(&u, outer);
}
