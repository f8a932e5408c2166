/* Classes and enums. */
#include "lang/parse/cuda/cxx.h"

const struct type *make_class(struct parser *p, struct item *item, struct space *outer)
{
    struct entity *entity = entity_of(p, item, MADE, outer);
    if (entity->binding.type)
        return entity->binding.type;
    struct space *class = make_space(p, SPACE_CLASS, outer);
    struct record *record =
        NEW(p->job, struct record, .tag = item->name,
            .is_union = keyword_of(item->start) == KEYWORD_UNION, .alignment = 1);
    class->name = item->name;
    class->definition = item;
    return entity->binding.type = class->type =
               NEW(p->job, struct type, .kind = TYPE_RECORD, .record = record, .space = class);
}

/* The item that starts here, which a skim has made unless it stands in a function. */
static struct item *item_here(struct parser *p, const struct token **end)
{
    struct item head = {.space = p->around.space, .first = position(p)};
    *end = skim_type(p, &head, position(p));
    struct entity *entity = entity_of(p, p->around.space, MADE, position(p));
    return entity->made = entity->made
                              ? entity->made
                              : memcpy(job_allocate(p->job, sizeof head), &head, sizeof head);
}

/* After `struct` or `enum`, with no body. Null if nothing has declared it. */
static const struct type *parse_mention(struct parser *p, const struct item *item)
{
    seek(p, item->id);
    if (!item->word)
        fail_expected(p, "a name");
    struct found found = {.name = *item->word};
    if (!item->is_qualified && !item->arguments && look_for_tag(p, &found) && found.binding.type) {
        advance(p);
        return found.binding.type;
    }
    return parse_id(p, NULL).binding.type;
}

const struct type *parse_class(struct parser *p)
{
    const struct token *end = NULL;
    struct item *item = item_here(p, &end);
    const struct type *type = item->body ? NULL : parse_mention(p, item);
    if (type)
        return type;
    type = make_class(p, item, item->space);
    if (item->name && (!at_file_scope(p) || !item->body))
        bind_new(p, item->word, (struct binding){.type = type});
    seek(p, end);
    while (keyword_of(&p->cursor.token) == KEYWORD_ATTRIBUTE)
        parse_attributes(p, &(struct attributes){0});
    if (!at_file_scope(p) && item->body) { /* while the function's own types are in sight */
        type->space->sees_locals = true;
        cxx_complete(p, type);
        type->space->sees_locals = false;
    }
    return type;
}

/* ---- Its names ---- */

static void parse_bases(struct parser *p, struct space *class)
{
    for (bool more = accept_token(p, ':'); more; more = accept_token(p, ',')) {
        if (token_is(&p->cursor.token, "public") || token_is(&p->cursor.token, "private") ||
            token_is(&p->cursor.token, "protected"))
            advance(p);
        if (keyword_of(&p->cursor.token) == KEYWORD_VIRTUAL)
            fail_foreign(p, here(p), "virtual bases");
        const struct place place = here(p);
        const struct token *token = position(p);
        const struct type *base = parse_specifiers(p).type;
        for (; token < position(p) && class->outer->kind == SPACE_BLOCK; token++)
            class->has_dependent_base |=
                token->name &&
                is_bound(&entity_of(p, class->outer, ORDINARY, token->name)->binding);
        if (!base->record || (base->space && base->space->opening == BEING_READ) ||
            !is_complete(p, base))
            fail(p, place, "'%s' is no complete class", type_spell(p->job, base));
        struct space *space = base->space;
        if (!space) { /* one of C's, such as float4 */
            space = make_space(p, SPACE_CLASS, p->cxx->library);
            space->type = base;
            space->opening = space->layout = READ;
        }
        LIST_ADD(p->job, &class->used, space);
    }
}

static void read_head(struct parser *p, void *context)
{
    struct space *class = context;
    if (class->template)
        choose_specialisation(p, class->template, &class->arguments, &class->definition,
                              &class->outer);
    if (!class->definition->body)
        return;
    class->used.count = 0;
    p->around.space = class->outer;
    seek(p, class->definition->body);
    parse_bases(p, class);
    expect(p, '{');
    class->is_private = token_is(class->definition->start, "class");
    if (class->name)
        entity_of(p, class, ORDINARY, class->name)->binding.type = class->type;
    spend(p, (size_t)(skim(p, class, position(p)) - position(p)) / 4);
}

void open_class(struct parser *p, struct space *class)
{
    if (class->opening != UNREAD)
        return;
    class->opening = BEING_READ;
    const bool has_succeeded =
        attempt(p, class->definition->start, class->outer, ALOUD, read_head, class);
    class->opening = has_succeeded ? READ : UNREAD;
    if (!has_succeeded)
        fail_quietly(p);
    check_assertions(p, &class->items);
}

static void read_condition(struct parser *p, void *holds)
{
    advance(p);
    expect(p, '(');
    *(bool *)holds = parse_integer_constant(p)->integer != 0;
}

static void read_assertion(struct parser *p, void *context)
{
    (void)context;
    parse_static_assertion(p);
}

/* One about what Kiln cannot read is passed over. */
void check_assertions(struct parser *p, const item_list *items)
{
    for (size_t i = 0; i < items->count; i++) {
        const struct item *item = items->items[i];
        bool holds = true;
        if (item->kind == ITEM_ASSERTION &&
            attempt(p, item->start, item->space, QUIETLY, read_condition, &holds) && !holds)
            replay(p, item->start, item->space, ALOUD, read_assertion, NULL);
    }
}

/* ---- Its members ---- */

static void add_member(struct parser *p, struct space *class, struct member member,
                       const struct token *initialiser)
{
    LIST_ADD(p->job, &class->type->record->members, member);
    LIST_ADD(p->job, &class->initialisers, initialiser);
}

static void read_members(struct parser *p, void *context)
{
    struct space *class = context;
    const struct place place = here(p);
    const struct specifiers specifiers = parse_specifiers(p);
    const struct type *type = specifiers.type;
    if (at(p, ';') && type->record && !type->record->tag && is_complete(p, type))
        add_member(p, class, (struct member){.type = type, .place = place}, NULL);
    for (bool more = !at(p, ';'); more; more = accept_token(p, ',')) {
        const struct member member = parse_member(p, &specifiers);
        add_member(p, class, member, at(p, '=') || at(p, '{') ? cxx_skip_value(p) : NULL);
    }
    expect(p, ';');
}

static bool is_empty(const struct record *record)
{
    return record->members.count == 1 && record->members.items->name &&
           strcmp(record->members.items->name->text, "kiln_empty") == 0;
}

static void add_bases(struct parser *p, struct space *class)
{
    for (size_t i = 0; i < class->used.count; i++) {
        const struct type *base = class->used.items[i]->type;
        if (is_empty(base->record))
            continue;
        if (class->initialisers.count > 0)
            fail_foreign(p, here(p), "a class with several bases that hold data");
        add_member(p, class, (struct member){.name = name_of(p->job, "kiln_base"), .type = base},
                   NULL);
    }
}

static int packing_at(const struct cxx *cxx, const struct token *token)
{
    int bytes = 0;
    for (size_t i = 0; i < cxx->packings.count &&
                       token >= cxx->tokens + cxx->packings.items[i].position && token < cxx->end;
         i++)
        bytes = cxx->packings.items[i].bytes;
    return bytes;
}

static void read_attributes(struct parser *p, const struct item *item, struct record *record)
{
    struct attributes attributes = {0};
    const struct token *end = skim_type(p, &(struct item){0}, item->start);
    seek(p, item->start + 1);
    while (position(p) < item->id)
        parse_type_attribute(p, &attributes);
    seek(p, end);
    parse_attributes(p, &attributes);
    record->packing = packing_at(p->cxx, item->start);
    record->is_packed = attributes.is_packed;
    record->asked_alignment = attributes.alignment;
}

/* C++ lays a member into the padding at the end of a base, unless that is as plain as one of C's.
 */
static bool may_lend_padding(const struct space *class)
{
    const struct member *base = class->type->record->members.items, *own = base + 1;
    if (class->initialisers.count < 2 || !base->name || strcmp(base->name->text, "kiln_base") != 0)
        return false;
    const struct record *inner = base->type->record;
    const struct member *last = &inner->members.items[inner->members.count - 1];
    return roundup(last->offset + type_bytes(last->type), (int64_t)type_alignment(own->type)) <
           own->offset;
}

static bool is_plain_data(struct parser *p, const struct type *type)
{
    const struct space *class = type->space;
    return !class ||
           (class->used.count == 0 && !class->hides_data && !has_custom(p, type, OWN_START));
}

static void read_layout(struct parser *p, void *context)
{
    struct space *class = context;
    struct record *record = class->type->record;
    if (class->sees_locals)
        p->file_depth = class->local_depth;
    record->members.count = class->initialisers.count = 0;
    add_bases(p, class);
    for (size_t i = 0; i < class->items.count; i++) {
        const struct item *item = class->items.items[i];
        seek(p, item->start);
        if (item->marks & MARK_VIRTUAL)
            fail_foreign(p, here(p), "virtual functions");
        if (item->kind == ITEM_VARIABLES && item->headers == 0 &&
            !(item->marks & (MARK_STATIC | MARK_TYPEDEF | MARK_FRIEND)))
            read_members(p, class);
    }
    if (record->members.count == 0)
        add_member(p, class,
                   (struct member){.name = name_of(p->job, "kiln_empty"), .type = &type_char},
                   NULL);
    read_attributes(p, class->definition, record);
    complete_record(p, record, class->definition->start->place);
    class->differs_from_host =
        may_lend_padding(class) && !is_plain_data(p, record->members.items->type);
    for (size_t i = 0; i < record->members.count; i++)
        class->differs_from_host |= differs_from_host(record->members.items[i].type);
}

bool differs_from_host(const struct type *type)
{
    while (type->base)
        type = type->base;
    return type->space && type->space->differs_from_host;
}

void cxx_complete(struct parser *p, const struct type *type)
{
    struct space *class = type->space;
    open_class(p, class);
    if (class->layout != UNREAD || class->opening != READ || !class->definition->body)
        return;
    class->layout = BEING_READ;
    class->local_depth = p->file_depth;
    const bool has_succeeded =
        attempt(p, class->definition->start, class, ALOUD, read_layout, class);
    class->layout = has_succeeded ? READ : UNREAD;
    if (!has_succeeded)
        fail_quietly(p);
}

/* ---- Enums ---- */

static const struct type *type_for(const struct expr *value, const struct type *so_far)
{
    const bool is_negative = value->type->is_signed && (int64_t)value->integer < 0;
    if (is_negative ? (int64_t)value->integer < INT32_MIN || !so_far->is_signed
                    : value->integer > UINT32_MAX)
        return !is_negative && value->integer > INT64_MAX ? &type_ulong : &type_long;
    return !is_negative && value->integer > INT32_MAX && so_far->bytes == 4 ? &type_uint : so_far;
}

static void parse_enumerators(struct parser *p, struct type *type, bool is_fixed)
{
    struct space *space = type->space;
    struct expr *value = expr_integer(p->job, &type_long, 0);
    struct space *outer = p->around.space;
    expect(p, '{');
    for (bool more = true; more && !at(p, '}'); more = accept_token(p, ',')) {
        const struct token name = expect_name(p);
        parse_attributes(p, &(struct attributes){0});
        p->around.space = space;
        value = accept_token(p, '=') ? parse_integer_constant(p) : value;
        p->around.space = outer;
        if (!is_fixed) { /* the earlier ones point to it, and so grow with it */
            *type = *type_for(value, type);
            type->space = space;
        }
        const struct binding binding = {.constant = expr_integer(p->job, type, value->integer)};
        entity_of(p, space, ORDINARY, name.name)->binding = binding;
        if (!space->is_scoped)
            bind_new(p, &name, binding);
        value = expr_integer(p->job, value->type->is_signed ? &type_long : &type_ulong,
                             value->integer + 1);
    }
    expect(p, '}');
}

const struct type *parse_enumeration(struct parser *p)
{
    const struct token *end = NULL;
    struct item *item = item_here(p, &end);
    struct entity *entity = entity_of(p, item, MADE, NULL);
    const struct type *known = item->body                 ? entity->binding.type
                               : item->progress == UNREAD ? parse_mention(p, item)
                                                          : NULL;
    if (known || !item->body) {
        seek(p, item->body || !known ? end : position(p));
        return entity->binding.type = known ? known : &type_int;
    }
    seek(p, item->body);
    const bool is_scoped = keyword_of(item->start + 1) == KEYWORD_STRUCT,
               has_base = accept_token(p, ':');
    const struct type *base = has_base ? parse_specifiers(p).type : &type_int;
    if (!type_is_integer(base))
        fail(p, here(p), "an enum's type is an integer");
    struct type *type = memcpy(job_allocate(p->job, sizeof *type), base, sizeof *type);
    type->space = make_space(p, SPACE_ENUM, p->around.space);
    type->space->type = type;
    type->space->is_scoped = is_scoped;
    if (item->name && !at_file_scope(p))
        bind_new(p, item->word, (struct binding){.type = type});
    parse_enumerators(p, type, is_scoped || has_base);
    return entity->binding.type = type;
}
