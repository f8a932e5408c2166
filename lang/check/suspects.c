#include "lang/check/suspects.h"

#include "lang/check/origins.h"
#include "lang/flow/traits.h"

/* A tag is 0; or one of these, an offset below them, and the variable's number above them. */
#define BY_LOOP ((int64_t)1 << 30)
#define BY_ONCE ((int64_t)1 << 31)
#define NUMBER_SHIFT 32
#define OFFSET_MASK 0xffffff

#define MOST_SCALARS 16 /* of a struct, that are told apart */
#define UNTOLD (-1)

/* What a statement does with a tagged value that it reads. */
struct purpose {
    int of_loop, of_once; /* each an enum check_sharing, or UNTOLD */
    int64_t carries;      /* the kinds of tag that go on to what it sets, returns or calls */
};

struct suspects {
    struct stmt *start; /* of the function; null outside the user's */
    struct choosing choosing;
    const struct stmt *stmt;
    struct purpose purpose;
    struct variable *callee; /* that gets the tags of the statement's arguments */
    struct expr *carried;    /* the tag of the statement's value, or null */
};

struct suspects *suspects_create(struct checking *c)
{
    if (c->l->job->is_cuda)
        return NULL;
    origins_find(c);
    return job_allocate(c->l->job, sizeof(struct suspects));
}

static bool is_following(const struct checking *c)
{
    return c->suspects && c->suspects->start;
}

static bool is_in_once(const struct checking *c)
{
    return c->sharing && c->sharing->kind == STMT_ONCE;
}

/* ---- Tags ---- */

/* It is 0 at the function's start. */
static struct expr *make_shadow(struct checking *c)
{
    struct lowering *l = c->l;
    struct stmt *start = c->suspects->start;
    struct expr *shadow = make_variable(l, &type_long);
    start->body = NEW(l->job, struct stmt, .kind = STMT_EXPR, .next = start->body,
                      .a = expr_assign(l->job, shadow, make_long(l, 0)));
    return shadow;
}

/* Null for a local that never has one. */
static struct expr *tag_of(struct checking *c, struct variable *local)
{
    struct suspect *suspect = local ? suspect_of(c, local) : NULL;
    if (!suspect || !(suspect->origins & FROM_SUSPECT) || suspect->is_aliased)
        return NULL;
    return suspect->tag = suspect->tag ? suspect->tag : make_shadow(c);
}

static void set_tag(struct checking *c, struct variable *local, struct expr *tag)
{
    if (tag_of(c, local))
        add_assignment(c->l, tag_of(c, local), tag ? tag : make_long(c->l, 0));
}

static struct expr *slot_at(struct checking *c, int slot)
{
    return at_offset(c, c->port, (int64_t)(PORT(tags) + (size_t)slot * sizeof(int64_t)),
                     &type_long);
}

static int number_of(struct checking *c, struct variable *local, const struct stmt *sharing)
{
    int *number = &suspect_of(c, local)->numbers[sharing->kind == STMT_ONCE];
    if (!*number)
        *number = table_variable(&c->table, CHECK_NAME, local->name, local->type, local->place);
    return *number;
}

struct tagging {
    struct checking *c;
    const struct stmt *sharing;
    bool is_over;
    LIST_OF(struct variable *) done;
};

/* What a loop goes on with is each thread's own by intent, so within it that has no tag. */
static void tag_local(void *context, struct stmt *stmt)
{
    struct tagging *t = context;
    struct checking *c = t->c;
    struct variable *local = local_of(local_set_by(stmt, t->sharing));
    if (!outlives(c, local, t->sharing) || !tag_of(c, local))
        return;
    for (size_t i = 0; i < t->done.count; i++)
        if (t->done.items[i] == local)
            return;
    LIST_ADD(c->l->job, &t->done, local);
    if (!t->is_over) {
        set_tag(c, local, NULL);
        return;
    }
    const int64_t tag = (int64_t)number_of(c, local, t->sharing) << NUMBER_SHIFT |
                        (t->sharing->kind == STMT_ONCE ? BY_ONCE : BY_LOOP);
    add_assignment_if(c->l, expr_unary(c->l->job, '!', tag_of(c, local)), tag_of(c, local),
                      make_long(c->l, tag));
}

/* ---- Purposes ---- */

static void note_sharing(void *context, struct stmt *stmt)
{
    *(bool *)context |= is_sharing(stmt);
}

static bool steers_block(const struct stmt *stmt)
{
    bool steers = stmt->kind == STMT_SHARE;
    stmt_walk(stmt->body, note_sharing, &steers);
    stmt_walk(stmt->other, note_sharing, &steers);
    return steers;
}

struct search {
    const struct expr *expr;
    bool is_found;
};

static void note_alike(void *context, const struct expr *expr)
{
    struct search *search = context;
    search->is_found |= exprs_are_alike(expr, search->expr);
}

static bool updates_local(const struct stmt *stmt)
{
    if (stmt->kind != STMT_EXPR || stmt->a->kind != EXPR_ASSIGN || !local_of(stmt->a->a))
        return false;
    struct search search = {stmt->a->a, false};
    expr_visit(stmt->a->b, note_alike, &search);
    return search.is_found;
}

static int handing_of(const struct checking *c, const struct stmt *stmt)
{
    return stmt->kind == STMT_EXPR && !local_set_by(stmt, NULL) &&
                   !is_chosen(&c->suspects->choosing)
               ? CHECK_HANDED_BY_ALL
               : CHECK_HANDED;
}

static bool only_computes(const struct stmt *stmt)
{
    const struct expr *action = stmt_action(stmt);
    return (stmt->kind == STMT_RETURN || local_set_by(stmt, NULL)) &&
           !(action && traits_of(action) & (TRAIT_MEETS | TRAIT_COUNTS | TRAIT_STORES));
}

static struct purpose purpose_in_loop(struct checking *c, const struct stmt *stmt)
{
    if (origins_of(c, stmt->a) & FROM_ELEMENT && !c->sharing->is_over_threads)
        return (struct purpose){CHECK_USED, CHECK_USED, 0};
    struct expr *target = local_set_by(stmt, NULL);
    if (only_computes(stmt) && target && target->kind == EXPR_VARIABLE &&
        !outlives(c, target->variable, c->sharing))
        return (struct purpose){UNTOLD, UNTOLD, BY_LOOP | BY_ONCE};
    return (struct purpose){handing_of(c, stmt), CHECK_USED, 0};
}

/* A thread that adds data to what KILN_ONCE has set starts a sum of its own from that. */
static struct purpose purpose_of_computing(struct checking *c, const struct stmt *stmt)
{
    const unsigned origins = origins_of(c, stmt->a);
    const bool pools = origins & FROM_OTHERS, sums = origins & FROM_LOAD && updates_local(stmt);
    return (struct purpose){pools ? CHECK_HANDED : UNTOLD, UNTOLD,
                            (pools ? 0 : BY_LOOP) | (sums ? 0 : BY_ONCE)};
}

static struct purpose purpose_outside(struct checking *c, const struct stmt *stmt)
{
    const struct expr *action = stmt_action(stmt);
    const struct variable *function = c->l->function;
    const bool may_pool = action ? traits_of(action) & (TRAIT_MEETS | TRAIT_COUNTS)
                                 : !function->kernel && function->facts->traits & TRAIT_MEETS;
    const int of_once = may_pool ? UNTOLD : CHECK_USED;
    if (c->suspects->callee)
        return (struct purpose){is_chosen(&c->suspects->choosing) ? CHECK_HANDED : UNTOLD, UNTOLD,
                                BY_LOOP | BY_ONCE};
    if (expr_is_builtin(action, BUILTIN_BLOCK_SUM) || expr_is_builtin(action, BUILTIN_BLOCK_MIN) ||
        expr_is_builtin(action, BUILTIN_BLOCK_MAX))
        return (struct purpose){UNTOLD, UNTOLD, 0};
    if (steers_block(stmt))
        return (struct purpose){CHECK_STEERS, CHECK_USED, 0};
    if (only_computes(stmt))
        return purpose_of_computing(c, stmt);
    return (struct purpose){stmt->kind == STMT_EXPR ? handing_of(c, stmt) : UNTOLD, of_once, 0};
}

static struct purpose purpose_of(struct checking *c, const struct stmt *stmt)
{
    if (!stmt->a || !(origins_of(c, stmt->a) & FROM_SUSPECT ||
                      origins_of(c, stmt->b) & FROM_SUSPECT || stmt_action(stmt)))
        return (struct purpose){UNTOLD, UNTOLD, 0};
    if (!is_in_once(c))
        return (c->sharing ? purpose_in_loop : purpose_outside)(c, stmt);
    return updates_local(stmt) ? (struct purpose){CHECK_HANDED, UNTOLD, BY_LOOP}
                               : (struct purpose){CHECK_USED_ONCE, UNTOLD, 0};
}

/* ---- Statements ---- */

void suspects_open(struct checking *c)
{
    struct suspects *s = c->suspects;
    if (!s || !is_users(c->l->function))
        return;
    *s = (struct suspects){.start = add_stmt(c->l, STMT_BLOCK, NULL)};
    const variable_list *parameters = &suspect_of(c, c->l->function)->parameters;
    for (size_t i = 0; i < parameters->count; i++)
        if (suspect_of(c, parameters->items[i])->slot)
            set_tag(c, parameters->items[i], slot_at(c, suspect_of(c, parameters->items[i])->slot));
}

void suspects_close(struct checking *c)
{
    if (!is_following(c))
        return;
    if (tag_of(c, c->l->function))
        add_assignment(c->l, slot_at(c, 0), tag_of(c, c->l->function));
    c->suspects->start = NULL;
}

/* Within a loop or KILN_ONCE, a call is judged as a whole. */
static void begin_call(struct checking *c, const struct expr *action)
{
    struct variable *callee = action && action->kind == EXPR_CALL ? expr_callee(action) : NULL;
    c->suspects->callee = is_users(callee) && !c->sharing ? callee : NULL;
    const variable_list *parameters = callee ? &suspect_of(c, callee)->parameters : NULL;
    for (size_t i = 0; parameters && i < parameters->count; i++)
        if (suspect_of(c, parameters->items[i])->slot)
            add_assignment(c->l, slot_at(c, suspect_of(c, parameters->items[i])->slot),
                           make_long(c->l, 0));
}

void suspects_begin(struct checking *c, const struct stmt *stmt)
{
    struct suspects *s = c->suspects;
    if (!is_following(c))
        return;
    s->stmt = stmt;
    begin_call(c, stmt_action(stmt));
    s->purpose = purpose_of(c, stmt);
    choosing_enter(c, &s->choosing, stmt);
    s->carried = NULL;
    if (stmt->kind == STMT_RETURN)
        s->carried = tag_of(c, c->l->function);
    else if (s->purpose.carries && tag_of(c, local_of(local_set_by(stmt, NULL))))
        s->carried = add_copy(c->l, make_long(c->l, 0));
    if (stmt->kind == STMT_DECLARE) {
        suspect_of(c, stmt->variable)->loops = c->loops;
        set_tag(c, stmt->variable, NULL);
    }
    if (!c->sharing && is_sharing(stmt) && stmt->kind != STMT_ONCE)
        stmt_walk(stmt->body, tag_local, &(struct tagging){.c = c, .sharing = stmt});
}

void suspects_end(struct checking *c, const struct stmt *stmt)
{
    if (!is_following(c))
        return;
    choosing_leave(&c->suspects->choosing, stmt);
    if (!c->sharing && is_sharing(stmt))
        stmt_walk(stmt->body, tag_local,
                  &(struct tagging){.c = c, .sharing = stmt, .is_over = true});
}

/* ---- Accesses ---- */

/* One hook for each scalar of the object, as long as `most` lasts. */
struct telling {
    int what;
    struct expr *number, *offset, *line;
    int most;
};

static void tell(struct checking *c, struct telling *t, const struct type *type, int64_t offset)
{
    struct lowering *l = c->l;
    for (size_t i = 0; type->record && i < type->record->members.count && t->most > 0; i++)
        tell(c, t, type->record->members.items[i].type,
             offset + type->record->members.items[i].offset);
    for (int64_t i = 0; type->kind == TYPE_ARRAY && i < MIN(type->length, t->most + i); i++)
        tell(c, t, type->base, offset + i * type_bytes(type->base));
    if (!type_is_aggregate(type) && t->most-- > 0)
        add_hook(c, PORT(share), &type_void,
                 ARGUMENTS(make_int(l, t->what), t->number,
                           make_op(l, t->offset, '+', make_long(l, offset)),
                           c->round ? c->round : make_long(l, 0), t->line));
}

static void tell_of_tag(struct checking *c, int what, struct expr *tag, int64_t kind,
                        const struct expr *object)
{
    struct lowering *l = c->l;
    struct branch branch;
    if (what == UNTOLD)
        return;
    struct telling telling = {
        what,
        expr_convert(l->job, make_op(l, tag, OP_SHIFT_RIGHT, make_long(l, NUMBER_SHIFT)),
                     &type_int),
        make_op(l, tag, '&', make_long(l, OFFSET_MASK)), line_here(c, object), MOST_SCALARS};
    open_branch(c, make_op(l, tag, '&', make_long(l, kind)), &branch);
    tell(c, &telling, object->type, 0);
    close_branch(c, &branch);
}

static void note_same(void *context, const struct expr *expr)
{
    struct search *search = context;
    search->is_found |= expr == search->expr;
}

static void pass_tag(struct checking *c, struct expr *tag, const struct expr *object)
{
    const struct expr *call = stmt_action(c->suspects->stmt);
    const variable_list *parameters = &suspect_of(c, c->suspects->callee)->parameters;
    for (size_t i = 0; i < MIN(parameters->count, call->argument_count); i++) {
        const int slot = suspect_of(c, parameters->items[i])->slot;
        struct search search = {object, false};
        expr_visit(call->arguments[i], note_same, &search);
        if (slot && search.is_found && !(origins_of(c, call->arguments[i]) & FROM_OTHERS))
            add_assignment_if(c->l, tag, slot_at(c, slot), tag);
    }
}

static void note_read(struct checking *c, struct variable *local, struct expr *offset,
                      struct expr *object)
{
    struct lowering *l = c->l;
    const struct suspects *s = c->suspects;
    struct expr *tag = tag_of(c, local);
    suspect_of(c, local)->read_in = c->sharing;
    if (outlives(c, local, c->sharing) && suspect_of(c, local)->setter == c->sharing &&
        !is_in_once(c))
        return;
    if (!expr_is_integer(offset, 0)) {
        tag = add_copy(l, tag);
        add_assignment_if(l, tag, tag,
                          make_op(l, tag, '+', make_op(l, offset, '&', make_long(l, OFFSET_MASK))));
    }
    tell_of_tag(c, s->purpose.of_loop, tag, BY_LOOP, object);
    tell_of_tag(c, s->purpose.of_once, tag, BY_ONCE, object);
    if (s->callee)
        pass_tag(c, tag, object);
    else if (s->carried)
        add_assignment_if(l, make_op(l, tag, '&', make_long(l, s->purpose.carries)), s->carried,
                          tag);
}

/* Of one place, the device needs to hear only in the first two rounds that set it. */
static void open_first_rounds(struct checking *c, struct branch *branch)
{
    struct lowering *l = c->l;
    struct expr *told = make_shadow(c), *round = c->round ? c->round : make_long(l, 1);
    open_branch(c, make_op(l, round, '>', told), branch);
    add_assignment_if(l, told, told, make_long(l, INT64_MAX));
    add_assignment_if(l, expr_unary(l->job, '!', told), told, round);
}

static void note_setting(struct checking *c, struct variable *local, struct expr *offset,
                         struct expr *object)
{
    struct suspect *own = suspect_of(c, local);
    const bool sums = own->read_in == c->sharing && own->loops == c->loops && !own->setter;
    struct telling telling = {sums ? CHECK_SUMMED : CHECK_SET,
                              make_int(c->l, number_of(c, local, c->sharing)), offset,
                              line_here(c, object), MOST_SCALARS};
    struct branch branch;
    struct path path;
    path_of_object(object, &path);
    own->setter = c->sharing;
    if (path.term_count == 0)
        open_first_rounds(c, &branch);
    tell(c, &telling, object->type, 0);
    if (path.term_count == 0)
        close_branch(c, &branch);
}

static void note_write(struct checking *c, struct variable *local, struct expr *offset,
                       struct expr *object)
{
    const struct suspects *s = c->suspects;
    const bool is_whole = object->kind == EXPR_VARIABLE;
    if (outlives(c, local, c->sharing))
        note_setting(c, local, offset, object);
    else if (is_whole && !updates_local(s->stmt))
        suspect_of(c, local)->setter = NULL;
    if (!s->callee)
        set_tag(c, local, is_whole ? s->carried : NULL);
    else if (is_whole && !object->type->record && suspect_of(c, s->callee)->origins & FROM_SUSPECT)
        set_tag(c, local, slot_at(c, 0));
    else
        set_tag(c, local, NULL);
}

static struct expr *offset_in(struct checking *c, const struct variable *local,
                              const struct expr *object, struct expr *address)
{
    struct lowering *l = c->l;
    return !address || object->kind == EXPR_VARIABLE
               ? make_long(l, 0)
               : make_op(l, as_long(l, address), '-', as_long(l, local->watched->place.address));
}

void suspects_note(struct checking *c, struct expr *object, struct expr *address, bool writes)
{
    struct variable *local = is_following(c) ? local_of(object) : NULL;
    if (tag_of(c, local))
        (writes ? note_write : note_read)(c, local, offset_in(c, local, object, address), object);
}

/* What happens through the address is not seen, so it may pool the value. */
void suspects_note_address(struct checking *c, struct expr *object, struct expr *address)
{
    struct variable *local = is_following(c) ? local_of(object) : NULL;
    if (!tag_of(c, local) || !stmt_action(c->suspects->stmt))
        return;
    struct expr *offset = offset_in(c, local, object, address);
    if (is_in_once(c) && type_is_scalar(object->type))
        note_read(c, local, offset, object);
    if (outlives(c, local, c->sharing) && object == local_set_by(c->suspects->stmt, c->sharing))
        note_setting(c, local, offset, object);
    set_tag(c, local, NULL);
}
