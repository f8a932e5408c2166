/* Functions and statements. */
#include "lang/check/check.h"

#include "lang/check/calls.h"
#include "lang/check/locals.h"
#include "lang/check/purposes.h"
#include "lang/check/suspects.h"
#include "lang/flow/traits.h"
#include "lang/lower/normalise.h"
#include "lang/threads/shares.h"

#include <kiln/detail/abi.h>

struct body {
    struct checking *c;
    struct frame frame;
    struct value result; /* the variables that hold it until the end */
    struct label *end;
    const struct stmt *last; /* of the function */
    bool has_labels;
};

/* ---- Statements ---- */

static void check_list(struct body *b, struct stmt *first);

static struct stmt *check_scope(struct body *b, struct stmt *first)
{
    struct stmt_list list = {0}, *outer = open_list(b->c->l, &list);
    check_list(b, first);
    return close_list(b->c->l, outer);
}

static void check_effect(struct checking *c, const struct stmt *stmt)
{
    struct expr *action = stmt_action(stmt),
                *target = stmt->a->kind == EXPR_ASSIGN ? stmt->a->a : NULL;
    if (action) {
        check_action(c, action, target);
    } else if (target && target->type->record) {
        const struct pointer from = check_struct(c, stmt->a->b, false);
        add_copying(c, check_struct(c, target, true), from, target->type, line_here(c, NULL));
    } else if (target) {
        check_store(c, target, check_move(c, stmt->a->b));
    }
}

static void check_return(struct body *b, const struct stmt *stmt)
{
    struct checking *c = b->c;
    struct lowering *l = c->l;
    const struct value *result = &b->result;
    if (stmt->a && stmt->a->type->record) {
        add_copying(c, b->frame.result, check_struct(c, stmt->a, false), stmt->a->type,
                    line_here(c, NULL));
    } else if (stmt->a && result->expr) {
        const struct value value = (l->function->type->base->reference ? check_reference
                                    : result->doubt                    ? check_move
                                                                       : check_value)(c, stmt->a);
        add_assignment(l, result->expr, value.expr);
        if (result->object)
            add_assignment(l, result->object, value.object);
        if (value.doubt)
            add_assignment(l, result->doubt, value.doubt);
    }
    if (stmt == b->last && result->doubt && l->function->watched->may_lack_result)
        add_assignment(l, result->doubt,
                       make_int(l, table_variable(&c->table, CHECK_RESULT, l->function->name,
                                                  &type_void, l->function->place)));
    if (stmt != b->last && !c->is_library && l->function->facts->traits & TRAIT_MEETS)
        add_assignment(l, at_offset(c, c->port, PORT(has_left), &type_int), make_int(l, 1));
    add_goto(l, b->end);
}

static void note_meeting(void *context, const struct expr *expr)
{
    *(bool *)context |= traits_of(expr) & TRAIT_MEETS;
}

/* With what starts each round. */
static struct stmt *check_loop_body(struct body *b, const struct stmt *loop)
{
    struct checking *c = b->c;
    struct stmt_list list = {0}, *outer = open_list(c->l, &list);
    bool meets = false;
    if (c->l->function->facts->traits & TRAIT_MEETS)
        stmt_visit(loop->body, note_meeting, &meets);
    add_goto_if(c->l, add_pause(c), b->end);
    if (meets)
        add_mark(c);
    c->level += meets;
    check_list(b, loop->body);
    c->level -= meets;
    return close_list(c->l, outer);
}

/* normalise_again() moves its hooks into the loop. */
static struct expr *check_loop_test(struct checking *c, const struct stmt *loop)
{
    struct lowering *l = c->l;
    struct stmt_list list = {0}, *outer = open_list(l, &list);
    l->place = loop->place;
    c->stmt = loop;
    suspects_begin(c, loop);
    struct expr *test = check_value(c, loop->a).expr;
    l->out = outer;
    if (!list.first)
        return test;
    test = expr_make(l->job, EXPR_BLOCK, type_unqualified(l->job, test->type), test, NULL);
    test->body = list.first;
    test->has_effects = true;
    return test;
}

static void check_loop(struct body *b, struct stmt *stmt)
{
    struct checking *c = b->c;
    struct stmt *loop = add_stmt(c->l, stmt->kind, NULL), *outer = c->loop;
    c->loop = stmt;
    c->loops++;
    if (stmt->a && stmt->kind == STMT_LOOP)
        loop->a = check_loop_test(c, stmt);
    loop->body = check_loop_body(b, stmt);
    loop->other = check_scope(b, stmt->other)->body;
    if (stmt->kind == STMT_DO)
        loop->a = check_loop_test(c, stmt);
    c->loops--;
    c->loop = outer;
}

static struct expr *caller_in(struct lowering *l, const struct stmt *stmt)
{
    return expr_builtin(l->job, BUILTIN_CALLER, &type_int, stmt->context, NULL, 0);
}

static void add_nesting_test(struct checking *c, const struct stmt *share)
{
    struct lowering *l = c->l;
    struct expr *count = share->b ? make_op(l, share->a, '*', share->b) : share->a;
    add_slip_if(c, make_op(l, level_here(c), '&', make_int(l, CHECK_IN_SHARE)), CHECK_NESTING, NULL,
                count, 0, line_here(c, NULL));
}

static void check_share(struct body *b, struct stmt *stmt)
{
    struct checking *c = b->c;
    struct lowering *l = c->l;
    const bool is_among_threads = stmt->share != SHARE_BLOCKS,
               is_outermost = is_among_threads && !c->sharing;
    struct stmt share = *stmt;
    share.a = add_snapshot(l, check_value(c, stmt->a).expr);
    share.b = stmt->b ? add_snapshot(l, check_value(c, stmt->b).expr) : NULL;
    share.unroll = NULL;
    if (is_among_threads)
        add_nesting_test(c, &share);
    if (is_outermost) {
        c->sharing = stmt;
        c->round = add_copy(l, make_long(l, 0));
    }
    struct stmt_list body = {0}, *outer = open_list(l, &body);
    if (is_outermost)
        add_assignment(l, c->round, make_op(l, c->round, '+', make_long(l, 1)));
    struct variable **const indices[] = {&share.variable, &share.inner};
    for (size_t i = 0; i < COUNT_OF(indices) && *indices[i]; i++) {
        if (!(*indices[i])->watched->is_in_memory)
            continue;
        struct expr *index = make_variable(l, &type_long);
        check_store(c, expr_variable(l->job, *indices[i]), (struct value){.expr = index});
        *indices[i] = index->variable;
    }
    c->loops += !is_outermost;
    stmt_list_add(&body, check_loop_body(b, stmt));
    c->loops -= !is_outermost;
    share.body = close_list(l, outer);
    add_share_by_thread(l, &share, is_among_threads ? caller_in(l, stmt) : NULL);
    c->sharing = is_outermost ? NULL : c->sharing;
    c->round = is_outermost ? NULL : c->round;
}

static void check_once(struct body *b, const struct stmt *stmt)
{
    struct checking *c = b->c;
    const struct stmt *outer = c->sharing;
    struct stmt *branch =
        add_stmt(c->l, STMT_IF, expr_unary(c->l->job, '!', caller_in(c->l, stmt)));
    c->sharing = outer ? outer : stmt;
    branch->body = check_scope(b, stmt->body);
    c->sharing = outer;
}

static void check_stmt(struct body *b, struct stmt *stmt)
{
    struct checking *c = b->c;
    struct lowering *l = c->l;
    struct stmt *made = NULL;
    c->stmt = stmt;
    /* clang-format off */
    switch (stmt->kind) {
    case STMT_BLOCK: check_list(b, stmt->body); break;
    case STMT_EXPR: check_effect(c, stmt); break;
    case STMT_DECLARE: locals_declare(c, stmt, b->has_labels || c->loops > 0 || c->sharing); break;
    case STMT_LOOP: case STMT_DO: check_loop(b, stmt); break;
    case STMT_SHARE: check_share(b, stmt); break;
    case STMT_ONCE: check_once(b, stmt); break;
    case STMT_RETURN: check_return(b, stmt); break;
    case STMT_IF: case STMT_SWITCH:
        made = add_stmt(l, stmt->kind, check_value(c, stmt->a).expr);
        made->body = check_scope(b, stmt->body);
        made->other = stmt->other ? check_scope(b, stmt->other) : NULL;
        break;
    default:
        made = add_stmt(l, stmt->kind, stmt->a);
        made->b = stmt->b;
        made->label = stmt->label;
        if (stmt->kind == STMT_LABEL)
            add_goto_if(l, add_pause(c), b->end);
    }
    /* clang-format on */
}

static void check_list(struct body *b, struct stmt *first)
{
    for (struct stmt *stmt = first; stmt; stmt = stmt->next) {
        b->c->l->place = stmt->place.origin ? stmt->place : b->c->l->place;
        suspects_begin(b->c, stmt);
        check_stmt(b, stmt);
        suspects_end(b->c, stmt);
    }
}

/* ---- Functions ---- */

static bool is_library(const struct variable *function)
{
    const struct origin *origin = place_in_file(function->place).origin;
    return !origin || origin->is_kilns;
}

/* Kiln's own functions of numbers alone, such as the maths, need no hooks. Callees come first. */
static bool needs_no_hooks(const struct program *program, const struct variable *function)
{
    const struct function_facts *facts = function->facts;
    bool is_plain = is_library(function) && !facts->is_address_taken && !facts->may_fail &&
                    facts->traits == 0 && !function->makes_pointers &&
                    type_is_number(function->type->base);
    for (size_t i = 0; i < function->parameters.count; i++) {
        const struct type *type = function->parameters.items[i]->type;
        is_plain &= type_is_number(type) || types_match(type, program->context_type);
    }
    for (size_t i = 0; i < facts->callees.count; i++)
        is_plain &= facts->callees.items[i]->facts->is_unwatched;
    return is_plain;
}

static void add_address_of(struct checking *c, int number, struct variable *variable)
{
    struct job *job = c->l->job;
    add_hook(c, PORT(describe), &type_void,
             ARGUMENTS(make_int(c->l, number), expr_address(job, expr_variable(job, variable),
                                                            type_pointer(job, variable->type))));
}

/* Only the kernel runs for a negative thread. */
static void add_description(struct checking *c, struct variable *table)
{
    struct lowering *l = c->l;
    struct job *job = l->job;
    struct branch branch;
    c->port = add_copy(
        l, at_offset(c, make_context(l), offsetof(struct kiln_block_, kiln_sink), c->bytes_type));
    c->caller_line = line_here(c, NULL);
    c->caller_level = make_int(l, 0);
    open_branch(c,
                make_op(l, expr_builtin(job, BUILTIN_CALLER, &type_int, make_context(l), NULL, 0),
                        '<', make_int(l, 0)),
                &branch);
    for (size_t i = 0; i <= l->reach->statics.count; i++) {
        struct variable *variable = i == 0 ? table : l->reach->statics.items[i - 1];
        add_address_of(c, watched_of(c, variable)->number, variable);
    }
    for (size_t i = 0; i < l->reach->functions.count; i++)
        if (l->reach->functions.items[i]->facts->is_address_taken)
            add_address_of(c, -1, l->reach->functions.items[i]);
    add_stmt(l, STMT_RETURN, NULL);
    close_branch(c, &branch);
}

static void note_label(void *context, struct stmt *stmt)
{
    *(bool *)context |= stmt->kind == STMT_LABEL;
}

static void open_result(struct body *b)
{
    struct lowering *l = b->c->l;
    const struct type *type = l->function->type->base;
    if (type->kind == TYPE_VOID)
        return;
    b->result.expr = add_copy(l, expr_convert(l->job, make_int(l, 0), type));
    if (has_object(b->c, type))
        b->result.object = add_copy(l, object_numbered(b->c, CHECK_UNKNOWN));
    if (passes_doubts(l->function))
        b->result.doubt = add_copy(l, make_int(l, 0));
}

static bool stand_together(const struct stmt *left, const struct stmt *right)
{
    return left->place.origin == right->place.origin && left->place.offset == right->place.offset;
}

struct ending {
    const struct stmt *last;
    bool is_added;
};

static void note_ending(void *context, struct stmt *stmt)
{
    struct ending *ending = context;
    ending->is_added |= stand_together(stmt, ending->last);
}

/* normalise() ends such a function with `return 0`, at the place of the last statement in the
 * branch or the loop before. */
static bool may_lack_result(const struct variable *function)
{
    const struct stmt *before = NULL, *last = function->body->body;
    if (is_library(function) || !type_is_number(function->type->base))
        return false;
    for (; last && last->next; last = last->next)
        before = last;
    if (!before || last->kind != STMT_RETURN || !expr_is_constant(last->a) ||
        stand_together(before, last))
        return false;
    struct ending ending = {last, false};
    stmt_walk(before->body, note_ending, &ending);
    stmt_walk(before->other, note_ending, &ending);
    return ending.is_added;
}

static void add_end(struct body *b)
{
    struct checking *c = b->c;
    struct lowering *l = c->l;
    add_stmt(l, STMT_LABEL, NULL)->label = b->end;
    suspects_close(c);
    if (b->frame.has_locals)
        add_hook(c, PORT(leave), &type_void, NULL, 0);
    if (b->result.object)
        add_assignment(l, at_offset(c, c->port, PORT(result), c->bytes_type), b->result.object);
    if (b->result.doubt)
        add_assignment(l, at_offset(c, c->port, PORT(doubt), &type_int), b->result.doubt);
    add_stmt(l, STMT_RETURN, b->result.expr);
}

/* Such as CUDA's atomicAdd_block(). */
static bool is_atomic_of_block(const struct checking *c)
{
    const struct name *name = c->l->function->name;
    return c->is_library && name && starts_with(name->text, "atomic") &&
           strstr(name->text, "_block");
}

static void check_function(struct checking *c, struct variable *table)
{
    struct lowering *l = c->l;
    struct variable *function = l->function;
    struct body b = {.c = c, .end = make_label(l), .last = function->body->body};
    struct stmt_list list = {0};
    c->is_library = is_library(function);
    l->place = function->place;
    while (b.last && b.last->next)
        b.last = b.last->next;
    stmt_walk(function->body, note_label, &b.has_labels);
    open_list(l, &list);
    if (function->kernel)
        add_description(c, table);
    purposes_find(c);
    b.frame = locals_open(c);
    if (is_atomic_of_block(c))
        c->caller_line = add_copy(l, make_op(l, c->caller_line, '|', make_int(l, CHECK_FOR_BLOCK)));
    suspects_open(c);
    open_result(&b);
    if (b.frame.has_locals || function->facts->may_fail)
        add_goto_if(l, add_pause(c), b.end);
    check_list(&b, function->body);
    add_end(&b);
    function->body = close_list(l, NULL);
}

static void list_file_variables(struct checking *c)
{
    const struct field_list *globals = &c->l->program->variables;
    for (size_t i = 0; i < globals->list.count; i++) {
        const struct field *field = &globals->list.items[i];
        const int number = table_variable(
            &c->table, field->role == KILN_ROLE_IN ? CHECK_GLOBAL_CONSTANT : CHECK_GLOBAL,
            field->name, field->type, field->place);
        c->table.variables.items[number].offset = field->offset;
    }
    for (size_t i = 0; i < c->l->reach->statics.count; i++) {
        struct variable *variable = c->l->reach->statics.items[i];
        variable->is_literal = false; /* so that it has one address */
        const int number = watched_of(c, variable)->number = table_variable(
            &c->table, CHECK_STATIC, variable->name, variable->type, variable->place);
        struct check_variable *listed = &c->table.variables.items[number];
        listed->bytes = MAX(listed->bytes, (int64_t)variable->data.bytes.count);
    }
}

void check_apply(struct lowering *l, const struct kernel *kernel, bool has_other_pointers)
{
    struct checking c = {.l = l, .bytes_type = type_pointer(l->job, &type_char)};
    const variable_list *functions = &l->reach->functions;
    struct variable *table = variable_make(l->job, l->program, STORAGE_STATIC, &type_char);
    bool recurses = false;
    measure_stacks(l); /* for its limits */
    traits_find(l->reach);
    table_start(&c.table, l->job);
    c.suspects = suspects_create(&c);
    list_file_variables(&c);
    for (size_t i = 0; i < functions->count; i++) {
        struct variable *function = functions->items[i];
        if (!function->body)
            continue;
        function->facts->is_unwatched = needs_no_hooks(l->program, function);
        watched_of(&c, function)->may_lack_result = may_lack_result(function);
    }
    for (size_t i = 0; i < functions->count; i++)
        if ((l->function = functions->items[i])->body && !l->function->facts->is_unwatched)
            check_function(&c, table);
    for (size_t i = 0; i < functions->count; i++) {
        struct function_facts *facts = functions->items[i]->facts;
        recurses |= facts->recurses;
        facts->stack_bytes = 0;
        if (!functions->items[i]->body || facts->is_unwatched)
            continue;
        while (facts->locals.count > 0)
            facts->locals.items[--facts->locals.count]->is_listed = false;
        normalise_again(l, functions->items[i]);
    }
    const int64_t array_budget = (int64_t)l->array_budget->integer;
    measure_stacks(l);
    l->array_budget->integer = (uint64_t)array_budget;
    table_finish(&c.table,
                 (struct check_table){
                     .stack_bytes = recurses ? STACK_BUDGET : kernel->function->facts->stack_bytes,
                     .has_other_pointers = has_other_pointers,
                     .has_only_barriers = !c.has_finer_order},
                 table);
    LIST_ADD(l->job, &l->reach->statics, table);
}
