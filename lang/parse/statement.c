/* Statements. */
#include "lang/parse/parser.h"
#include "lang/tree/walk.h"

#include <stdlib.h>

#define MAX_ELSE_IFS 10000

struct switching {
    const struct type *type;
    const struct enclosure *enclosure;
    LIST_OF(struct stmt *) cases;
    bool has_default;
};

static struct stmt *parse_statement(struct parser *p);

struct stmt *make_stmt(struct parser *p, enum stmt_kind kind, struct place place)
{
    struct stmt *stmt = job_allocate(p->job, sizeof *stmt);
    stmt->kind = kind;
    stmt->place = place;
    return stmt;
}

/* For an expression that stands in a statement. */
static struct expr *measured(struct parser *p, struct expr *expr)
{
    p->function.tallest = MAX(p->function.tallest, expr->height);
    return expr;
}

void add_expression(struct parser *p, struct stmt_list *list, struct expr *expr)
{
    if (!expr)
        return;
    struct stmt *stmt = make_stmt(p, STMT_EXPR, expr->place);
    stmt->a = measured(p, expr);
    stmt_list_add(list, stmt);
}

void enclose(struct parser *p, bool is_shared_loop)
{
    const struct enclosure *outer = p->around.enclosure;
    p->around.enclosure =
        NEW(p->job, struct enclosure, .outer = outer, .is_shared_loop = is_shared_loop,
            .depth = outer ? outer->depth + 1 : 1);
    if (p->around.enclosure->depth > MAX_NESTING)
        refuse_limit(p->job, here(p),
                     "loops, statement expressions and arrays of variable length are nested too "
                     "deeply: the limit is %d",
                     MAX_NESTING);
    if (is_shared_loop)
        p->around.shared_loop = p->around.enclosure;
}

static void leave(struct parser *p, const struct surroundings *around)
{
    scope_leave_to(p, around->depth);
    p->around = *around;
}

/* ---- Jumps and labels ---- */

static bool lies_within(const struct enclosure *inner, const struct enclosure *outer)
{
    while (inner && inner != outer)
        inner = inner->outer;
    return inner == outer;
}

static bool follows_raise(const struct parser *p)
{
    const struct stmt *previous = p->function.previous;
    return previous && previous->kind == STMT_EXPR && previous->a->kind == EXPR_BUILTIN &&
           previous->a->op == BUILTIN_RAISE;
}

static void report_leaving(struct parser *p, const char *word, struct place place)
{
    report_error(
        p->job, place,
        "'%s' cannot leave a shared-out loop, as it would drop iterations that depend on the "
        "grid: use 'continue' to end this iteration",
        word);
}

static struct label *label_of(struct parser *p, const struct token *token)
{
    struct name *name = token->name;
    if (!name->label) {
        name->label = NEW(p->job, struct label, .number = ++p->program->last_number, .name = name);
        LIST_ADD(p->job, &p->function.labels, name->label);
    }
    return name->label;
}

void check_jumps(struct parser *p)
{
    for (size_t i = 0; i < p->function.jumps.count; i++) {
        const struct jump *jump = &p->function.jumps.items[i];
        const struct label *label = jump->stmt->label;
        if (!label->is_defined && !label->name->was_reported)
            report_error(p->job, jump->stmt->place, "use of the undeclared label '%s'",
                         label->name->text);
        else if (!lies_within(jump->enclosure, label->enclosure))
            report_error(p->job, jump->stmt->place,
                         "cannot jump into a shared-out loop or a statement expression, or past an "
                         "array of variable length");
        else if (label->is_defined && !lies_within(label->enclosure, jump->shared_loop) &&
                 !jump->follows_raise)
            report_leaving(p, "goto", jump->stmt->place);
    }
    for (size_t i = 0; i < p->function.labels.count; i++)
        p->function.labels.items[i]->name->label = NULL;
    p->function.labels.count = p->function.jumps.count = 0;
}

static struct expr *parse_returned(struct parser *p, struct place place)
{
    const struct type *result =
        p->cxx && at(p, ';') ? cxx_deduce_result(p, NULL) : p->function.variable->type->base;
    const char *name = p->function.variable->name->text;
    if (at(p, ';') && result->kind != TYPE_VOID)
        fail(p, place, "'%s' must return a value", name);
    if (at(p, ';'))
        return NULL;
    struct expr *value = measured(p, parse_expression(p));
    if (p->cxx)
        result = cxx_deduce_result(p, value);
    if (p->cxx && result->record)
        value = cxx_as_returned(p, value, result);
    if (result->kind != TYPE_VOID)
        return convert_implicitly(p, value, result, "a return");
    if (value->type->kind != TYPE_VOID)
        fail(p, place, "'%s' cannot return a value", name);
    return value;
}

static struct stmt *parse_jump(struct parser *p, enum stmt_kind kind)
{
    const struct surroundings *around = &p->around;
    const bool is_excused = follows_raise(p);
    const struct token word = advance(p);
    struct stmt *stmt = make_stmt(p, kind, word.place);
    if (kind == STMT_GOTO) {
        if (at(p, '*'))
            fail_foreign(p, word.place, "a computed goto");
        const struct token name = expect_name(p);
        stmt->label = label_of(p, &name);
        LIST_ADD(p->job, &p->function.jumps,
                 (struct jump){stmt, around->enclosure, around->shared_loop, is_excused});
    } else if (kind == STMT_RETURN) {
        stmt->a = parse_returned(p, word.place);
    } else if (!(kind == STMT_BREAK ? around->breaks : around->continues)) {
        fail(p, word.place, "'%s' stands in no loop%s", word.name->text,
             kind == STMT_BREAK ? " or switch" : "");
    }
    const bool leaves = kind == STMT_BREAK ? around->breaks->kind == STMT_SHARE
                                           : kind == STMT_RETURN && around->shared_loop;
    if (leaves && !is_excused)
        report_leaving(p, word.name->text, word.place);
    expect(p, ';');
    return stmt;
}

static struct stmt *parse_case(struct parser *p)
{
    struct switching *switching = p->around.switching;
    const struct token word = advance(p);
    struct stmt *stmt = make_stmt(p, STMT_CASE, word.place);
    if (!switching)
        fail(p, word.place, "'%s' stands in no switch", word.name->text);
    if (switching->enclosure != p->around.enclosure)
        fail(p, word.place,
             "a switch cannot jump into a shared-out loop or a statement expression, or past an "
             "array of variable length");
    if (keyword_of(&word) == KEYWORD_CASE) {
        stmt->a = stmt->b = expr_convert(p->job, parse_integer_constant(p), switching->type);
        if (accept_token(p, ELLIPSIS))
            stmt->b = expr_convert(p->job, parse_integer_constant(p), switching->type);
        if (expr_binary(p->job, '>', stmt->a, stmt->b)->integer)
            fail(p, word.place, "this range of cases is empty");
        LIST_ADD(p->job, &switching->cases, stmt);
    } else if (switching->has_default) {
        fail(p, word.place, "a switch can have one default");
    }
    switching->has_default |= !stmt->a;
    expect(p, ':');
    return stmt;
}

/* Null if none stands here. */
static struct stmt *parse_label(struct parser *p)
{
    const enum keyword keyword = keyword_of(&p->cursor.token);
    if (keyword == KEYWORD_CASE || keyword == KEYWORD_DEFAULT)
        return parse_case(p);
    if (keyword || !at(p, TOKEN_NAME) || peek(p)->kind != ':')
        return NULL;
    const struct token name = advance(p);
    struct stmt *stmt = make_stmt(p, STMT_LABEL, name.place);
    stmt->label = label_of(p, &name);
    advance(p);
    if (stmt->label->is_defined)
        fail(p, name.place, "redefinition of the label '%s'", name.name->text);
    stmt->label->is_defined = true;
    stmt->label->enclosure = p->around.enclosure;
    return stmt;
}

/* ---- Blocks ---- */

static void parse_item(struct parser *p, struct stmt_list *list)
{
    struct stmt *label = parse_label(p);
    const enum keyword keyword = keyword_of(&p->cursor.token);
    if (label) {
        stmt_list_add(list, label);
    } else if (keyword == KEYWORD_STATIC_ASSERT) {
        parse_static_assertion(p);
    } else if (keyword == KEYWORD_USING || keyword == KEYWORD_NAMESPACE) {
        cxx_parse_using(p);
    } else if (keyword == KEYWORD_PRIVATE) {
        parse_private(p, list);
    } else if (keyword == KEYWORD_ATTRIBUTE) { /* as in __attribute__((fallthrough)); */
        struct attributes attributes = {0};
        parse_attributes(p, &attributes);
        p->leading_attributes = at(p, ';') ? (struct attributes){0} : attributes;
    } else if (starts_type(p, &p->cursor.token)) {
        parse_declaration(p, list);
    } else {
        p->function.previous = list->last;
        stmt_list_add(list, parse_statement(p));
    }
}

struct stmt_list parse_block(struct parser *p)
{
    struct stmt_list *list = job_allocate(p->job, sizeof *list);
    struct variable *function = p->function.variable;
    const struct surroundings outer = p->around;
    jmp_buf recovery;
    expect(p, '{');
    const long braces = p->cursor.braces, brackets = p->cursor.brackets;
    if (setjmp(recovery) != 0) {
        leave(p, &outer);
        if (p->cxx && p->is_quiet)
            fail_quietly(p);
        p->function.variable = function;
        p->sizes = NULL;
        skip_statement(p, braces, brackets);
    }
    p->around.recovery = &recovery;
    while (!at(p, '}') && !at(p, TOKEN_END))
        parse_item(p, list);
    p->around = outer;
    expect(p, '}');
    return *list;
}

/* A block, whether or not the source has braces. */
struct stmt *parse_body(struct parser *p)
{
    const struct surroundings around = p->around;
    struct stmt *block = make_stmt(p, STMT_BLOCK, here(p));
    struct stmt_list list = {0};
    nest(p);
    scope_enter(p);
    if (at(p, '{')) {
        list = parse_block(p);
    } else {
        for (struct stmt *label; (label = parse_label(p));)
            stmt_list_add(&list, label);
        p->function.previous = NULL;
        stmt_list_add(&list, parse_statement(p));
    }
    leave(p, &around);
    block->body = list.first;
    return block;
}

void parse_loop_body(struct parser *p, struct stmt *stmt)
{
    const struct surroundings around = p->around;
    p->around.breaks = p->around.continues = stmt;
    stmt->body = parse_body(p);
    p->around = around;
}

/* ---- Branches and loops ---- */

static struct expr *parse_condition(struct parser *p)
{
    expect(p, '(');
    scope_enter(p); /* it ends with the statement */
    struct expr *condition = measured(p, condition_of(p, parse_expression(p)));
    expect(p, ')');
    return condition;
}

static void note_label(void *context, struct stmt *stmt)
{
    *(bool *)context |= stmt->kind == STMT_LABEL || stmt->kind == STMT_CASE;
}

/* What only an arm that is never taken calls, such as another tier's helpers, is then not reached.
 */
static struct stmt *drop_dead_arms(struct stmt *first)
{
    for (struct stmt *stmt = first; stmt && stmt->kind == STMT_IF; stmt = stmt->other) {
        bool is_entered = !expr_is_constant(stmt->a);
        if (!is_entered)
            stmt_walk(stmt->a->integer ? stmt->other : stmt->body, note_label, &is_entered);
        if (!is_entered && stmt->a->integer)
            stmt->other = NULL;
        else if (!is_entered)
            *stmt->body = (struct stmt){.kind = STMT_BLOCK};
    }
    return first;
}

static struct stmt *parse_if(struct parser *p)
{
    struct stmt *first = NULL, **next = &first;
    while (keyword_of(&p->cursor.token) == KEYWORD_IF && !(p->cxx && cxx_has_own_if(p))) {
        struct stmt *stmt = *next = make_stmt(p, STMT_IF, advance(p).place);
        if (++p->around.else_ifs > MAX_ELSE_IFS)
            refuse_limit(p->job, stmt->place, "a chain of 'else if' is too long: the limit is %d",
                         MAX_ELSE_IFS);
        stmt->a = parse_condition(p);
        stmt->body = parse_body(p);
        next = &stmt->other;
        if (!accept_keyword(p, KEYWORD_ELSE))
            return drop_dead_arms(first);
    }
    *next = parse_body(p);
    return drop_dead_arms(first);
}

static int compare_cases(const void *left, const void *right)
{
    const struct expr *a = (*(struct stmt *const *)left)->a, *b = (*(struct stmt *const *)right)->a;
    const uint64_t sign = (uint64_t)a->type->is_signed << 63;
    return ((a->integer ^ sign) > (b->integer ^ sign)) -
           ((a->integer ^ sign) < (b->integer ^ sign));
}

static struct stmt *parse_switch(struct parser *p)
{
    struct stmt *stmt = make_stmt(p, STMT_SWITCH, advance(p).place);
    expect(p, '(');
    scope_enter(p);
    stmt->a = measured(p, integer_of(p, parse_expression(p), NULL));
    expect(p, ')');
    struct switching switching = {.type = stmt->a->type, .enclosure = p->around.enclosure};
    p->around.switching = &switching;
    p->around.breaks = stmt;
    stmt->body = parse_body(p);
    p->around.switching = NULL;
    if (switching.cases.count > 1)
        qsort(switching.cases.items, switching.cases.count, sizeof(struct stmt *), compare_cases);
    for (size_t i = 1; i < switching.cases.count; i++) {
        const struct stmt *low = switching.cases.items[i - 1], *high = switching.cases.items[i];
        if (expr_binary(p->job, OP_AT_LEAST, low->b, high->a)->integer)
            report_error(p->job, high->place, "duplicate case value");
    }
    return stmt;
}

static struct stmt *parse_while(struct parser *p)
{
    const bool tests_first = keyword_of(&p->cursor.token) == KEYWORD_WHILE;
    struct stmt *stmt = make_stmt(p, tests_first ? STMT_LOOP : STMT_DO, advance(p).place);
    if (tests_first)
        stmt->a = parse_condition(p);
    parse_loop_body(p, stmt);
    if (tests_first)
        return stmt;
    if (!accept_keyword(p, KEYWORD_WHILE))
        fail_expected(p, "'while'");
    stmt->a = parse_condition(p);
    expect(p, ';');
    return stmt;
}

/* A block of what comes first, and the loop. */
static struct stmt *parse_for(struct parser *p)
{
    struct stmt *loop = make_stmt(p, STMT_LOOP, advance(p).place);
    struct stmt_list list = {0}, step = {0};
    expect(p, '(');
    scope_enter(p);
    if (p->cxx && cxx_has_range(p))
        return cxx_parse_range_loop(p, loop);
    if (starts_type(p, &p->cursor.token)) {
        parse_declaration(p, &list);
    } else {
        add_expression(p, &list, at(p, ';') ? NULL : value_of(p, parse_expression(p)));
        expect(p, ';');
    }
    loop->a = at(p, ';') ? NULL : measured(p, condition_of(p, parse_expression(p)));
    expect(p, ';');
    add_expression(p, &step, at(p, ')') ? NULL : value_of(p, parse_expression(p)));
    expect(p, ')');
    loop->other = step.first;
    parse_loop_body(p, loop);
    stmt_list_add(&list, loop);
    struct stmt *block = make_stmt(p, STMT_BLOCK, loop->place);
    block->body = list.first;
    return block;
}

static struct stmt *parse_unrolled(struct parser *p)
{
    advance(p);
    expect(p, '(');
    struct expr *count = at(p, ')') ? expr_integer(p->job, &type_long, 0)
                                    : integer_of(p, parse_expression(p), &type_long);
    expect(p, ')');
    count = p->cxx ? cxx_fold(p, count) : count;
    struct stmt *block = parse_body(p), *loop = block;
    while (loop && loop->kind == STMT_BLOCK)
        for (loop = loop->body; loop && loop->next;)
            loop = loop->next;
    if (loop && !count->has_effects)
        loop->unroll = count;
    return block;
}

static struct stmt *parse_simple_statement(struct parser *p)
{
    struct stmt *stmt = make_stmt(p, at(p, ';') ? STMT_BLOCK : STMT_EXPR, here(p));
    stmt->is_written = true;
    if (stmt->kind == STMT_EXPR)
        stmt->a = measured(p, value_of(p, parse_expression(p)));
    expect(p, ';');
    return stmt;
}

static struct stmt *dispatch(struct parser *p)
{
    const enum keyword keyword = keyword_of(&p->cursor.token);
    /* clang-format off */
    switch (keyword) {
    case KEYWORD_IF: return p->cxx && cxx_has_own_if(p) ? cxx_parse_if(p) : parse_if(p);
    case KEYWORD_SWITCH: return parse_switch(p);
    case KEYWORD_WHILE: case KEYWORD_DO: return parse_while(p);
    case KEYWORD_FOR: return parse_for(p);
    case KEYWORD_GOTO: return parse_jump(p, STMT_GOTO);
    case KEYWORD_BREAK: return parse_jump(p, STMT_BREAK);
    case KEYWORD_CONTINUE: return parse_jump(p, STMT_CONTINUE);
    case KEYWORD_RETURN: return parse_jump(p, STMT_RETURN);
    case KEYWORD_UNROLL: return parse_unrolled(p);
    case KEYWORD_ASM: fail_foreign(p, here(p), p->cxx ? "inline PTX" : "inline assembly");
    default: break;
    }
    /* clang-format on */
    if (keyword >= KEYWORD_KERNEL && keyword <= KEYWORD_BOUNDS)
        fail(p, here(p), "%s stands inside a function: is a '}' missing?",
             p->cursor.token.name->text);
    if (keyword >= KEYWORD_SHARE_GRID && keyword <= KEYWORD_ONCE)
        return parse_dialect_statement(p);
    return at(p, '{') ? parse_body(p) : parse_simple_statement(p);
}

static struct stmt *parse_statement(struct parser *p)
{
    const struct surroundings around = p->around;
    struct stmt *stmt = dispatch(p);
    leave(p, &around);
    return stmt;
}
