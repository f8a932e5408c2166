#include "lang/check/suspects.h"

#include "lang/flow/traits.h"

struct note {
    struct stmt *stmt;          /* that calls the hook */
    const struct stmt *sharing; /* that it is in */
    const struct suspect *by;   /* the local that it names */
    bool is_use;
};

/* Of any local. */
struct suspect {
    const struct stmt *home; /* the loop or KILN_ONCE that declares it, or null */
    int loops;               /* round its declaration */
    struct suspect *source;  /* whose value it holds, in part: perhaps itself; or null */
    const struct stmt *read_in;

    /* Of one that is a source. */
    const struct stmt *setter; /* null once the values have been pooled */
    int number;                /* in the table */
    struct expr *offset;       /* of the part that was last read */
    LIST_OF(struct note) notes;
};

/* What a statement does with what it reads. */
enum purpose {
    PURPOSE_USE,
    PURPOSE_DERIVE, /* it only sets a local or a result */
    PURPOSE_POOL    /* it hands each thread's value to the others */
};

struct suspects {
    LIST_OF(struct suspect *) sources;
    const struct stmt *stmt;
    enum purpose purpose;
    struct suspect *found; /* a source that the statement has read */
};

struct suspects *suspects_create(struct checking *c)
{
    return c->l->job->is_cuda ? NULL : job_allocate(c->l->job, sizeof(struct suspects));
}

static struct suspect *suspect_of(struct checking *c, struct variable *variable)
{
    struct watched *watched = watched_of(c, variable);
    if (!watched->suspect)
        watched->suspect = job_allocate(c->l->job, sizeof *watched->suspect);
    return watched->suspect;
}

/* Whether an arm of ?: is taken shows only as it runs. */
static enum purpose purpose_of(const struct checking *c, const struct stmt *stmt)
{
    const struct expr *action = stmt_action(stmt);
    struct path path = {0};
    if (action && traits_of(action) & (TRAIT_MEETS | TRAIT_COUNTS) && action->kind != EXPR_CALL)
        return PURPOSE_POOL;
    if (action && traits_of(action) & (TRAIT_MEETS | TRAIT_WAITS))
        return PURPOSE_POOL;
    if (stmt->kind == STMT_EXPR && stmt->a->kind == EXPR_ASSIGN)
        path_of_object(stmt->a->a, &path);
    if (variable_is_own(path.root) && !path.root->name && !action && c->branches > 0)
        return PURPOSE_USE;
    return stmt->kind == STMT_RETURN || variable_is_own(path.root) ? PURPOSE_DERIVE : PURPOSE_USE;
}

/* A function's own record stands for its result. */
void suspects_begin(struct checking *c, const struct stmt *stmt)
{
    struct suspects *s = c->suspects;
    if (!s || c->is_library)
        return;
    if (s->stmt && s->stmt->kind == STMT_RETURN && s->found)
        suspect_of(c, c->l->function)->source = s->found;
    const struct expr *action = stmt_action(stmt);
    struct variable *callee = action && action->kind == EXPR_CALL ? expr_callee(action) : NULL;
    s->stmt = stmt;
    s->purpose = purpose_of(c, stmt);
    s->found = callee ? suspect_of(c, callee)->source : NULL;
    struct variable *const declared[] = {stmt->variable, stmt->inner};
    for (size_t i = 0; i < COUNT_OF(declared) && declared[i]; i++)
        *suspect_of(c, declared[i]) = (struct suspect){
            .home = stmt->kind == STMT_SHARE && !c->sharing ? stmt : c->sharing, .loops = c->loops};
}

static void add_note(struct checking *c, struct suspect *source, const struct suspect *by,
                     enum check_sharing what, struct expr *offset, const struct expr *where)
{
    struct lowering *l = c->l;
    add_hook(c, PORT(share), &type_void,
             ARGUMENTS(make_int(l, what), make_int(l, source->number), offset,
                       c->round ? c->round : make_long(l, 0), line_here(c, where)));
    LIST_ADD(l->job, &source->notes,
             (struct note){l->out->last, c->sharing, by, what >= CHECK_USED_ONCE});
}

static void drop(struct note *note)
{
    *note->stmt = (struct stmt){.kind = STMT_BLOCK, .next = note->stmt->next};
    note->is_use = false;
}

/* Storing each thread's own value where the others can read it is how a reduction starts. */
static bool stores_for_block(const struct stmt *stmt)
{
    struct path path = {0};
    if (stmt->kind == STMT_EXPR && stmt->a->kind == EXPR_ASSIGN)
        path_of_object(stmt->a->a, &path);
    return path.root && path.root->is_of_block;
}

static void note_read(struct checking *c, struct suspect *own, struct expr *offset,
                      const struct expr *object)
{
    struct suspects *s = c->suspects;
    struct suspect *source = own->source;
    own->read_in = c->sharing;
    if (!source || !source->setter || source->setter == c->sharing)
        return;
    const bool was_once = source->setter->kind == STMT_ONCE,
               is_once = c->sharing && c->sharing->kind == STMT_ONCE;
    const bool pools = s->purpose == PURPOSE_POOL && (!c->sharing || expr_is_constant(offset));
    offset = source == own ? offset : source->offset;
    if (is_once) {
        if (!was_once)
            add_note(c, source, own, CHECK_USED_ONCE, offset, object);
    } else if (!c->sharing && s->purpose == PURPOSE_DERIVE) {
        s->found = source;
        source->offset = expr_is_constant(offset) ? offset : add_copy(c->l, offset);
    } else if (pools || (!was_once && (!c->sharing || stores_for_block(s->stmt)))) {
        source->setter = was_once ? source->setter : NULL;
    } else {
        add_note(c, source, own, CHECK_USED, offset, object);
    }
}

static void note_write(struct checking *c, struct variable *variable, struct expr *offset,
                       const struct expr *object)
{
    struct suspects *s = c->suspects;
    struct suspect *own = suspect_of(c, variable);
    if (!c->sharing || own->home == c->sharing || !variable->name) {
        const bool adds_own =
            s->found && s->found->setter && s->found->setter->kind == STMT_ONCE && s->found == own;
        if (object->kind == EXPR_VARIABLE || s->found)
            own->source = adds_own ? NULL : s->found;
        return;
    }
    /* What a loop goes on with is each thread's own by intent. */
    for (size_t i = own->source ? own->source->notes.count : 0;
         i-- > 0 && own->source->notes.items[i].sharing == c->sharing;)
        if (own->source->notes.items[i].is_use && own->source->notes.items[i].by == own &&
            c->sharing->kind != STMT_ONCE)
            drop(&own->source->notes.items[i]);
    if (!own->number) {
        own->number =
            table_variable(&c->table, CHECK_NAME, variable->name, variable->type, variable->place);
        LIST_ADD(c->l->job, &s->sources, own);
    }
    const bool sums = own->read_in == c->sharing && own->loops == c->loops && !own->setter;
    const bool is_same_sum = own->read_in == c->sharing && own->setter == c->sharing;
    own->source = own;
    own->setter = c->sharing;
    add_note(c, own, own, sums && !is_same_sum ? CHECK_SUMMED : CHECK_SET, offset, object);
}

static struct variable *local_of(struct checking *c, struct expr *object, struct expr *address,
                                 struct expr **offset)
{
    struct lowering *l = c->l;
    struct path path;
    path_of_object(object, &path);
    if (!c->suspects || c->is_library || !c->suspects->stmt || !variable_is_own(path.root))
        return NULL;
    *offset =
        !address || object->kind == EXPR_VARIABLE
            ? make_long(l, 0)
            : make_op(l, as_long(l, address), '-', as_long(l, path.root->watched->place.address));
    return path.root;
}

void suspects_note(struct checking *c, struct expr *object, struct expr *address, bool writes)
{
    struct expr *offset = NULL;
    struct variable *variable = local_of(c, object, address, &offset);
    if (variable && writes)
        note_write(c, variable, offset, object);
    else if (variable)
        note_read(c, suspect_of(c, variable), offset, object);
}

/* What happens through the address is not seen. Handing on a number's is taken to set it, and a
 * function that meets may pool it. */
void suspects_note_address(struct checking *c, struct expr *object, struct expr *address)
{
    struct expr *offset = NULL;
    struct variable *variable = local_of(c, object, address, &offset);
    if (!variable)
        return;
    struct suspect *own = suspect_of(c, variable);
    const bool is_once = c->sharing && c->sharing->kind == STMT_ONCE;
    if (is_once && own->setter && own->setter->kind != STMT_ONCE && type_is_scalar(object->type))
        note_read(c, own, offset, object);
    else if (is_once && type_is_scalar(object->type) && stmt_action(c->suspects->stmt))
        note_write(c, variable, offset, object);
    else if (!is_once)
        own->source = NULL;
}

void suspects_finish(struct checking *c)
{
    for (size_t i = 0; c->suspects && i < c->suspects->sources.count; i++) {
        const struct suspect *source = c->suspects->sources.items[i];
        bool is_used = false;
        for (size_t k = 0; k < source->notes.count; k++)
            is_used |= source->notes.items[k].is_use;
        for (size_t k = 0; k < source->notes.count && !is_used; k++)
            drop(&source->notes.items[k]);
    }
}
