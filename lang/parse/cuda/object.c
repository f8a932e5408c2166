/* Constructing and copying objects. */
#include "lang/parse/cuda/cxx.h"

const struct type *element_of(const struct type *type)
{
    while (type->kind == TYPE_ARRAY)
        type = type->base;
    return type;
}

static struct space *class_of(struct parser *p, const struct type *type)
{
    return type->record && type->space && is_complete(p, type) ? type->space : NULL;
}

static bool is_written(const struct item *item, const char *name)
{
    return item->kind == ITEM_FUNCTION && item->marks & MARK_DEVICE &&
           !(item->marks & (MARK_DEFAULTED | MARK_DELETED)) && strcmp(item->name->text, name) == 0;
}

bool cxx_has_constructors(struct parser *p, const struct type *type)
{
    const struct space *class = class_of(p, type);
    for (size_t i = 0; class && i < class->items.count; i++)
        if (is_written(class->items.items[i], "constructor of"))
            return true;
    return false;
}

static bool takes_own_class(struct parser *p, struct item *item)
{
    const struct function *function =
        item->is_template ? NULL : function_of(p, item, NULL, QUIETLY);
    const struct type *type = function && function->variable->type->length > 0
                                  ? function->variable->type->parameters[0]
                                  : &type_void;
    return (type->reference ? type->base : type)->space == item->space;
}

static bool declares(struct parser *p, struct item *item, enum custom custom)
{
    if (custom == OWN_END)
        return is_written(item, "destructor of") && (!item->body || item->body[1].kind != '}');
    return is_written(item, custom == OWN_ASSIGNMENT ? "operator=" : "constructor of") &&
           (custom == OWN_START || takes_own_class(p, item));
}

bool has_custom(struct parser *p, const struct type *type, enum custom custom)
{
    struct space *class = class_of(p, element_of(type));
    if (!class || class->known_customs >> custom & 1)
        return class && class->customs >> custom & 1;
    const struct record *record = class->type->record;
    bool has = false;
    for (size_t i = 0; i < class->items.count; i++)
        has |= declares(p, class->items.items[i], custom);
    for (size_t i = 0; i < class->initialisers.count; i++)
        has |= (custom == OWN_START && class->initialisers.items[i]) ||
               (!record->is_union && has_custom(p, record->members.items[i].type, custom));
    class->known_customs |= 1U << custom;
    class->customs |= (unsigned)has << custom;
    return has;
}

bool needs_copying(struct parser *p, const struct expr *value, const struct type *type)
{
    return (has_identity(value) || value->kind == EXPR_MEMBER) && has_custom(p, type, OWN_COPY);
}

void refuse_destructor(struct parser *p, const struct type *type, struct place place)
{
    if (has_custom(p, type, OWN_END))
        fail_foreign(p, place,
                     job_format(p->job, "destructors that do something, as '%s' has",
                                type_spell(p->job, type)));
}

struct expr *make_object(struct parser *p, const struct type *type, struct place place)
{
    if (!is_complete(p, type))
        fail(p, place, "this has the incomplete type '%s'", type_spell(p->job, type));
    refuse_destructor(p, type, place);
    struct variable *variable = make_temporary(p, type_unqualified(p->job, type));
    variable->place = place;
    return as_placed(expr_variable(p->job, variable), place);
}

struct expr *make_result(struct parser *p, struct expr *object, const struct stmt_list *stores)
{
    struct expr *block = make_block(
        p, stores->first, expr_address(p->job, object, type_pointer(p->job, object->type)));
    block->height = 1;
    for (const struct stmt *stmt = stores->first; stmt; stmt = stmt->next)
        block->height = MAX(block->height, (stmt->a ? stmt->a->height : 0) + MAX_NESTING / 4);
    return as_placed(expr_deref(p->job, block), object->place);
}

struct stmt *add_counting(struct parser *p, int64_t count, struct expr **index,
                          struct stmt_list *out)
{
    struct job *job = p->job;
    struct stmt_list step = {0};
    struct stmt *loop = make_stmt(p, STMT_LOOP, here(p));
    *index = expr_variable(job, make_temporary(p, &type_long));
    add_expression(p, out, expr_assign(job, *index, expr_integer(job, &type_long, 0)));
    add_expression(p, &step,
                   make_assignment(p, '+', *index, expr_integer(job, &type_long, 1), here(p)));
    loop->a = expr_binary(job, '<', *index, expr_integer(job, &type_long, (uint64_t)count));
    loop->other = step.first;
    loop->body = make_stmt(p, STMT_BLOCK, here(p));
    stmt_list_add(out, loop);
    return loop;
}

static struct expr *element_at(struct parser *p, struct expr *array, struct expr *index)
{
    return expr_deref(p->job, expr_offset(p->job, value_of(p, array), index));
}

static struct expr *as_moved(struct parser *p, struct expr *object)
{
    const struct type *pointer = type_pointer(p->job, object->type);
    struct type *reference =
        memcpy(job_allocate(p->job, sizeof *pointer), pointer, sizeof *pointer);
    reference->reference = RVALUE_REFERENCE;
    return cxx_cast(p, object, reference, object->place);
}

/* ---- Constructing ---- */

static void construct(struct parser *p, struct expr *target, struct expr *const *arguments,
                      size_t count, struct stmt_list *out);

static struct call constructor_call(struct parser *p, struct expr *target,
                                    struct expr *const *arguments, size_t count)
{
    return (struct call){.callees = members_named(p, target->type, "constructor of", target->place),
                         .object = target,
                         .arguments = arguments,
                         .count = count};
}

struct expr *cxx_as_returned(struct parser *p, struct expr *value, const struct type *result)
{
    if (value->kind != EXPR_VARIABLE || value->variable->storage != STORAGE_LOCAL ||
        !derives_from(p, value->type, result) || !has_custom(p, result, OWN_COPY))
        return value;
    struct expr *moved = as_moved(p, value);
    const struct call call = constructor_call(p, make_object(p, result, value->place), &moved, 1);
    return resolve(p, &call) || !cxx_has_constructors(p, result) ? moved : value;
}

struct initialising {
    struct expr *target;
    struct stmt_list *out;
};

static void read_member_initialiser(struct parser *p, void *context)
{
    const struct initialising *member = context;
    p->function.self = address_of(p, member->target->a);
    initialise(p, member->target, member->out);
}

static void start_member(struct parser *p, struct expr *object, size_t index, struct stmt_list *out)
{
    struct space *class = object->type->space;
    struct initialising member = {
        as_placed(expr_member(p->job, object, &object->type->record->members.items[index]),
                  object->place),
        out};
    if (class->initialisers.items[index])
        replay(p, class->initialisers.items[index], class, IN_FUNCTION, read_member_initialiser,
               &member);
    else if (!object->type->record->is_union)
        cxx_add_defaults(p, member.target, out);
}

/* One that needs arguments is left alone: a list gives it its value. */
void cxx_add_defaults(struct parser *p, struct expr *target, struct stmt_list *out)
{
    if (!has_custom(p, target->type, OWN_START))
        return;
    if (target->type->kind == TYPE_ARRAY) {
        struct expr *index = NULL;
        struct stmt_list body = {0};
        struct stmt *loop = add_counting(p, target->type->length, &index, out);
        cxx_add_defaults(p, element_at(p, target, index), &body);
        loop->body->body = body.first;
        return;
    }
    const struct call call = constructor_call(p, target, NULL, 0);
    struct function *function = resolve(p, &call);
    if (function && !(function->item->marks & MARK_DEFAULTED))
        add_expression(p, out, call_function(p, function, &call));
    else
        for (size_t i = 0; i < target->type->record->members.count; i++)
            start_member(p, target, i, out);
}

void copy_members(struct parser *p, struct expr *target, struct expr *source, bool assigns,
                  struct stmt_list *out)
{
    const struct record *record = target->type->record;
    struct stmt_list body = {0};
    struct expr *index = NULL;
    struct stmt *loop = record ? NULL : add_counting(p, target->type->length, &index, out);
    for (size_t i = 0; i < (record ? record->members.count : 1); i++) {
        struct expr *to = record ? expr_member(p->job, target, &record->members.items[i])
                                 : element_at(p, target, index);
        struct expr *from =
            record ? expr_member(p->job, source, to->member) : element_at(p, source, index);
        if (type_is_aggregate(from->type) && !record && !is_lvalue(source))
            from = as_moved(p, from);
        if (to->type->kind == TYPE_ARRAY)
            copy_members(p, to, from, assigns, &body);
        else if (!to->type->record)
            add_expression(p, &body, expr_assign(p->job, to, from));
        else if (assigns)
            add_expression(p, &body, cxx_assignment(p, 0, to, from, source->place));
        else
            construct(p, to, &from, 1, &body);
    }
    struct stmt *block = loop ? loop->body : make_stmt(p, STMT_BLOCK, source->place);
    block->body = body.first;
    if (!loop)
        stmt_list_add(out, block);
}

/* `defaulted` is the constructor that fits, or null if the class declares none that does. */
static bool moves_members(struct parser *p, const struct expr *target,
                          const struct function *defaulted)
{
    if (defaulted)
        return defaulted->variable->type->parameters[0]->reference == RVALUE_REFERENCE;
    const item_list *items = &target->type->space->items;
    for (size_t i = 0; i < items->count; i++) {
        struct item *item = items->items[i];
        const char *name = item->kind == ITEM_FUNCTION ? item->name->text : "";
        if (strcmp(name, "destructor of") == 0 ||
            (strcmp(name, "operator=") == 0 && takes_own_class(p, item)))
            return false;
    }
    return true;
}

static void add_copy_of(struct parser *p, struct expr *target, struct expr *source,
                        const struct function *defaulted, struct stmt_list *out)
{
    const bool is_spent = !is_lvalue(source);
    source = as_base(p, source, target->type);
    if (!needs_copying(p, source, target->type)) {
        add_expression(p, out, as_placed(expr_assign(p->job, target, source), target->place));
        return;
    }
    struct expr *address = address_of(p, source),
                *kept = expr_variable(p->job, make_temporary(p, address->type));
    add_expression(p, out, expr_assign(p->job, kept, address));
    source = expr_deref(p->job, kept);
    copy_members(p, target,
                 is_spent && moves_members(p, target, defaulted) ? as_moved(p, source) : source,
                 false, out);
}

static void construct(struct parser *p, struct expr *target, struct expr *const *arguments,
                      size_t count, struct stmt_list *out)
{
    const struct type *type = target->type;
    const bool copies = count == 1 && derives_from(p, arguments[0]->type, type);
    const struct call call = constructor_call(p, target, arguments, count);
    struct function *function =
        copies && !needs_copying(p, arguments[0], type) ? NULL : resolve(p, &call);
    if (function && !(function->item->marks & MARK_DEFAULTED)) {
        add_expression(p, out, call_function(p, function, &call));
    } else if (copies) {
        add_copy_of(p, target, arguments[0], function, out);
    } else if (count == 0 && (function || !cxx_has_constructors(p, type))) {
        add_clearing_of(p, target, out);
        cxx_add_defaults(p, target, out);
    } else if (count == 1 && (!cxx_has_constructors(p, type) ||
                              fit_of(p, arguments[0], type, true) != FIT_NONE)) {
        struct expr *value = arguments[0]->type->record && type_is_scalar(type) && !type->reference
                                 ? cxx_cast(p, arguments[0], type, target->place)
                                 : arguments[0];
        add_expression(
            p, out,
            expr_assign(p->job, target, convert_implicitly(p, value, type, "initialising")));
    } else if (call.callees.functions.count > 0 || call.callees.on_host) {
        fail_to_resolve(p, &call);
    } else {
        fail(p, target->place, "'%s' has no constructor for %zu arguments",
             type_spell(p->job, type), count);
    }
}

struct expr *construct_temporary(struct parser *p, const struct type *type,
                                 struct expr *const *arguments, size_t count, struct place place)
{
    struct stmt_list stores = {0};
    struct expr *object = make_object(p, type, place);
    construct(p, object, arguments, count, &stores);
    return make_result(p, object, &stores);
}

static expr_list parse_list(struct parser *p)
{
    const int closing = advance(p).kind == '{' ? '}' : ')';
    expr_list list = {0};
    for (bool more = true; more && !at(p, closing); more = accept_token(p, ',')) {
        struct expr *argument = parse_assignment(p);
        LIST_ADD(p->job, &list, argument);
    }
    expect(p, closing);
    return list;
}

void initialise(struct parser *p, struct expr *target, struct stmt_list *out)
{
    const struct type *type = target->type;
    const bool has_equals = accept_token(p, '=');
    if ((at(p, '(') && !has_equals) ||
        (at(p, '{') && (cxx_has_constructors(p, type) || type->reference))) {
        const expr_list list = parse_list(p);
        construct(p, target, list.items, list.count, out);
        job_recycle(p->job, list.items, list.capacity * sizeof(struct expr *));
    } else if (has_equals || at(p, '{')) {
        parse_object_initializer(p, target, out);
    } else if (cxx_has_constructors(p, type) &&
               !resolve(p, &(struct call){.callees = members_named(p, type, "constructor of",
                                                                   target->place)})) {
        construct(p, target, NULL, 0, out); /* which says why it cannot */
    } else {
        cxx_add_defaults(p, target, out);
    }
}

struct expr *cxx_parse_temporary(struct parser *p, const struct type *type, struct place place)
{
    struct stmt_list stores = {0};
    if (type_is_aggregate(type)) {
        struct expr *object = type_is_complete(type) || type->record
                                  ? make_object(p, type, place)
                                  : expr_variable(p->job, make_temporary(p, type));
        if (type_is_complete(type))
            initialise(p, object, &stores);
        else
            parse_local_initializer(p, object->variable, &stores);
        count_local(p, object->variable);
        return make_result(p, expr_variable(p->job, object->variable), &stores);
    }
    const expr_list list = parse_list(p);
    if (list.count > 1)
        fail(p, place, "'%s' is made from one value", type_spell(p->job, type));
    return cxx_cast(p, list.count > 0 ? list.items[0] : expr_integer(p->job, &type_int, 0), type,
                    place);
}

/* ---- A constructor's own work ---- */

struct mention_of_member {
    const struct member *member; /* null for one inside a member that has no name */
    const struct token *name, *value;
};

/* The class itself stands for a call of another constructor, and gives no member. */
static struct mention_of_member parse_mention(struct parser *p, const struct space *class,
                                              bool *delegates)
{
    const struct record *record = class->type->record;
    struct mention_of_member mention = {.name = position(p),
                                        .member = find_member(record, p->cursor.token.name)};
    const struct type *type = mention.member ? NULL : parse_specifiers(p).type;
    if (!type)
        advance(p);
    else if (!derives_from(p, class->type, type))
        fail(p, mention.name->place, "'%s' is neither a member nor a base",
             type_spell(p->job, type));
    *delegates |= type && type->record == record;
    if (type && record->members.items->type->record == type->record)
        mention.member = record->members.items;
    mention.value = position(p);
    if (!at(p, '(') && !at(p, '{'))
        fail_expected(p, "'(' or '{'");
    seek(p, past_brackets(mention.value));
    return mention;
}

void cxx_start_body(struct parser *p, struct stmt_list *out)
{
    const struct function *function = p->function.variable->source;
    p->function.self =
        function->has_self ? expr_variable(p->job, function->variable->parameters.items[1]) : NULL;
    if (!function->is_constructor)
        return;
    struct expr *object = as_placed(expr_deref(p->job, p->function.self), here(p));
    const struct record *record = object->type->record;
    LIST_OF(struct mention_of_member) mentions = {0};
    bool delegates = false;
    for (bool more = accept_token(p, ':'); more; more = accept_token(p, ',')) {
        const struct mention_of_member mention = parse_mention(p, function->owner, &delegates);
        LIST_ADD(p->job, &mentions, mention);
    }
    const struct token *body = position(p);
    if (delegates) {
        seek(p, mentions.items->value);
        initialise(p, object, out);
    }
    for (size_t i = 0; i < record->members.count && !delegates; i++) {
        const struct member *member = &record->members.items[i];
        bool is_given = false;
        spend(p, mentions.count);
        for (size_t k = 0; k < mentions.count; k++) {
            if (mentions.items[k].member != member)
                continue;
            seek(p, mentions.items[k].value);
            initialise(p,
                       member->name ? as_placed(expr_member(p->job, object, member), here(p))
                                    : make_member(p, object, mentions.items[k].name),
                       out);
            is_given = true;
        }
        if (!is_given)
            start_member(p, object, i, out);
    }
    seek(p, body);
}
