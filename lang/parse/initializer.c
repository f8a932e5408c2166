/* Initialisers. A static variable's becomes bytes, and a local's becomes assignments:
 *
 *     struct { int a, b[2]; } s = {1, {[1] = n}};     s.a = 0; s.b[0] = 0; s.b[1] = 0;
 *                                                     s.a = 1; s.b[1] = n;
 */
#include "lang/parse/parser.h"

/* Compilers keep a small object in registers only if it is cleared member by member. */
#define MOST_SCALARS_CLEARED_SINGLY 64

/* An object, or a part of one. */
struct part {
    const struct type *type;
    int64_t offset;
    const struct member *member; /* if it is one */
    struct expr *target;         /* null in static data */
};

/* An aggregate whose parts are being filled. */
struct level {
    struct part part;
    int64_t index; /* of the present element or member; -1 before the first */
};

struct filling {
    struct parser *p;
    struct data *data; /* or null, and then `stores` are made */
    struct stmt_list stores;
    int64_t end;     /* of the last part that has been given, in bytes */
    int64_t scalars; /* how many have been given; negative once that says nothing */
    int64_t length;  /* of the outermost array, so far */
    LIST_OF(struct level) levels;
    struct level last_union;
};

/* ---- Static data ---- */

static unsigned char *bytes_at(struct filling *f, int64_t offset, int64_t count)
{
    struct data *data = f->data;
    const size_t end = (size_t)(offset + count);
    if (offset + count > MAX_STATIC_BYTES)
        refuse_limit(f->p->job, here(f->p), "static variables are too large: the limit is 64 MiB");
    while (data->bytes.capacity < MAX(end, 1))
        data->bytes.items = job_grow(f->p->job, data->bytes.items, &data->bytes.capacity, 1);
    if (end > data->bytes.count)
        memset(data->bytes.items + data->bytes.count, 0, end - data->bytes.count);
    data->bytes.count = MAX(data->bytes.count, end);
    return data->bytes.items + offset;
}

/* Drops the relocations within a range, and returns the place where one there belongs. */
static size_t drop_relocations(struct filling *f, int64_t offset, int64_t count)
{
    struct relocation *items = f->data->relocations.items;
    size_t end = f->data->relocations.count;
    while (end > 0 && items[end - 1].offset >= offset + count)
        end--;
    size_t first = end;
    while (first > 0 && items[first - 1].offset + 8 > offset)
        first--;
    expander_spend(&f->p->pp.expander, (f->data->relocations.count - first) / 16, here(f->p));
    if (first < end)
        memmove(items + first, items + end, (f->data->relocations.count - end) * sizeof *items);
    f->data->relocations.count -= end - first;
    return first;
}

static void add_relocation(struct filling *f, struct relocation relocation)
{
    if (relocation.offset % 8 != 0)
        fail_foreign(f->p, here(f->p), "a static pointer that is not aligned");
    const size_t place = drop_relocations(f, relocation.offset, 8);
    LIST_ADD(f->p->job, &f->data->relocations, relocation);
    relocation.target->is_in_initialiser = true;
    struct relocation *items = f->data->relocations.items;
    memmove(items + place + 1, items + place,
            (f->data->relocations.count - 1 - place) * sizeof *items);
    items[place] = relocation;
    memset(bytes_at(f, relocation.offset, 8), 0, 8);
}

static void clear_data(struct filling *f, int64_t offset, int64_t count)
{
    drop_relocations(f, offset, count);
    count = MIN(count, (int64_t)f->data->bytes.count - offset);
    expander_spend(&f->p->pp.expander, (size_t)MAX(count, 0) / 256, here(f->p));
    if (count > 0)
        memset(f->data->bytes.items + offset, 0, (size_t)count);
}

static void copy_data(struct filling *f, int64_t to, const struct data *source, int64_t from,
                      int64_t count)
{
    const int64_t held = MIN(count, (int64_t)source->bytes.count - from);
    clear_data(f, to, count);
    expander_spend(&f->p->pp.expander, (size_t)MAX(held, 0) / 256, here(f->p));
    if (held > 0) {
        unsigned char *bytes = bytes_at(f, to, held);
        memcpy(bytes, source->bytes.items + from, (size_t)held);
    }
    for (size_t i = 0; i < source->relocations.count; i++) {
        struct relocation relocation = source->relocations.items[i];
        if (relocation.offset >= from + count)
            break;
        expander_spend(&f->p->pp.expander, 1, here(f->p));
        relocation.offset += to - from;
        if (relocation.offset >= to)
            add_relocation(f, relocation);
    }
}

static bool find_address(const struct expr *pointer, struct relocation *out);

static bool find_object(const struct expr *object, struct relocation *out)
{
    for (; object->kind == EXPR_MEMBER && !object->member->is_bit_field; object = object->a)
        out->addend += object->member->offset;
    if (object->kind == EXPR_DEREF)
        return find_address(object->a, out);
    out->target = object->kind == EXPR_VARIABLE ? object->variable : NULL;
    return out->target && out->target->storage >= STORAGE_STATIC;
}

static bool find_address(const struct expr *pointer, struct relocation *out)
{
    if (type_bytes(pointer->type) != 8 || pointer->type->kind == TYPE_REAL)
        return false;
    if (pointer->kind == EXPR_OFFSET && expr_is_constant(pointer->b)) {
        out->addend = (int64_t)((uint64_t)out->addend +
                                pointer->b->integer * (uint64_t)type_bytes(pointer->type->base));
        return find_address(pointer->a, out);
    }
    return pointer->kind == EXPR_CONVERT
               ? find_address(pointer->a, out)
               : pointer->kind == EXPR_ADDRESS && find_object(pointer->a, out);
}

static void store_bits(struct filling *f, struct part part, uint64_t value)
{
    const int first = part.member->first_bit;
    unsigned char *bytes = bytes_at(f, part.offset, howmany(first + part.member->bits, 8));
    for (int i = 0; i < part.member->bits; i++) {
        unsigned char *byte = &bytes[(first + i) / 8];
        const unsigned mask = 1U << (first + i) % 8;
        *byte = (unsigned char)(value >> i & 1 ? *byte | mask : *byte & ~mask);
    }
}

/* As in GNU C, the value may also be a constant object, such as "abc"[1] or a compound literal. */
static void store_data(struct filling *f, struct part part, struct expr *value)
{
    struct relocation found = {.offset = part.offset};
    const int64_t bytes = type_bytes(part.type);
    const struct data *computed =
        f->p->cxx && part.type->record ? cxx_evaluate_object(f->p, value) : NULL;
    value = f->p->cxx ? cxx_fold(f->p, value) : value;
    const bool is_bit_field = part.member && part.member->is_bit_field;
    if (computed) {
        copy_data(f, part.offset, computed, 0, bytes);
    } else if (expr_is_constant(value) && is_bit_field) {
        store_bits(f, part, value->integer);
    } else if (expr_is_constant(value)) {
        drop_relocations(f, part.offset, bytes);
        expr_store(value, bytes_at(f, part.offset, bytes));
    } else if (!is_bit_field && find_address(value, &found)) {
        add_relocation(f, found);
    } else if (!is_bit_field && (found.addend = 0, find_object(value, &found)) &&
               found.target->is_initialised && &found.target->data != f->data &&
               found.addend >= 0 &&
               (!found.target->name || found.target->type->qualifiers == QUALIFIER_CONST)) {
        copy_data(f, part.offset, &found.target->data, found.addend, bytes);
    } else {
        fail(f->p, value->place, "a static variable's initialiser must be a constant");
    }
}

/* ---- Either kind ---- */

static void call_on_bytes(struct filling *f, struct stmt_list *out, const char *function,
                          struct expr *target, struct expr *operand, int64_t bytes)
{
    struct job *job = f->p->job;
    /* NOLINTNEXTLINE(*NullDereference): only a static variable's parts have no target */
    struct expr *const arguments[] = {expr_address(job, target, type_pointer(job, target->type)),
                                      operand, expr_integer(job, &type_ulong, (uint64_t)bytes)};
    add_expression(f->p, out, call_library(f->p, function, arguments, COUNT_OF(arguments)));
}

static void clear_object(struct filling *f, struct expr *target, struct stmt_list *out)
{
    struct job *job = f->p->job;
    const struct type *type = target->type;
    struct expr *zero = expr_integer(job, &type_int, 0);
    if (type_scalars(type) == 0)
        return;
    if (type_scalars(type) > MOST_SCALARS_CLEARED_SINGLY || type_holds_padding(type))
        call_on_bytes(f, out, "memset", target, zero, type_bytes(type));
    else if (type->kind == TYPE_ARRAY)
        for (int64_t i = 0; i < type->length; i++)
            clear_object(f, expr_element(job, target, i), out);
    else if (type->record)
        for (size_t i = 0; i < type->record->members.count; i++)
            clear_object(f, expr_member(job, target, &type->record->members.items[i]), out);
    else
        add_expression(f->p, out, expr_assign(job, target, expr_convert(job, zero, type)));
}

void add_clearing_of(struct parser *p, struct expr *target, struct stmt_list *out)
{
    clear_object(&(struct filling){.p = p}, target, out);
}

/* For a part that is given anew, after designators have gone back. */
static void forget(struct filling *f, struct part part)
{
    if (part.offset >= f->end || !type_is_aggregate(part.type))
        return;
    if (f->data)
        clear_data(f, part.offset, type_bytes(part.type));
    else
        clear_object(f, part.target, &f->stores);
}

static bool is_string(const struct expr *value)
{
    return value->kind == EXPR_VARIABLE && value->variable->is_literal;
}

static void store_string(struct filling *f, struct part part, struct expr *string)
{
    int64_t bytes = type_bytes(string->type);
    if (part.type->length == UNKNOWN_LENGTH && part.offset == 0)
        f->length = string->type->length;
    if (part.type->length != UNKNOWN_LENGTH)
        bytes = MIN(bytes, type_bytes(part.type));
    forget(f, part);
    f->scalars += bytes / part.type->base->bytes;
    if (f->data)
        copy_data(f, part.offset, &string->variable->data, 0, bytes);
    else
        call_on_bytes(f, &f->stores, "memcpy", part.target, value_of(f->p, string), bytes);
}

static void store(struct filling *f, struct part part, struct expr *value)
{
    if (part.type->kind == TYPE_ARRAY) {
        store_string(f, part, value);
    } else {
        value = convert_implicitly(f->p, value, part.type, "initialising");
        f->scalars += type_scalars(part.type);
        if (f->data)
            store_data(f, part, value);
        else
            add_expression(
                f->p, &f->stores,
                as_result(f->p, expr_assign(f->p->job, part.target, value), value->place));
    }
    f->end = MAX(f->end, part.offset + type_bytes(part.type));
}

/* Whether the value is for the whole part, and not for its first member or element. */
static bool fits(struct parser *p, const struct type *type, struct expr *value)
{
    if (type->kind == TYPE_ARRAY)
        return is_string(value) && type->base->kind == TYPE_INTEGER &&
               type->base->bytes == value->type->base->bytes;
    return !type->record || type->record == value->type->record ||
           (p->cxx && cxx_converts(p, value, type));
}

/* ---- Walking through an aggregate ---- */

static struct level *top(const struct filling *f)
{
    return &f->levels.items[f->levels.count - 1];
}

static void enter(struct filling *f, struct part part)
{
    if (!type_is_complete(part.type) && f->levels.count > 0 && !f->data)
        fail(f->p, here(f->p),
             "a flexible array can have an initialiser only in a static variable");
    LIST_ADD(f->p->job, &f->levels, (struct level){part, -1});
}

static bool step_on(struct level *level)
{
    const struct type *type = level->part.type;
    if (type->kind == TYPE_ARRAY)
        return ++level->index < type->length || type->length == UNKNOWN_LENGTH;
    const struct record *record = type->record;
    if (record->is_union && level->index >= 0)
        return false;
    do
        level->index++;
    while (level->index < (int64_t)record->members.count &&
           record->members.items[level->index].is_bit_field &&
           !record->members.items[level->index].name);
    return level->index < (int64_t)record->members.count;
}

static struct part present_part(struct filling *f)
{
    struct job *job = f->p->job;
    const struct level *level = top(f);
    const struct part *whole = &level->part;
    if (whole->type->kind == TYPE_ARRAY) {
        if (f->levels.count == 1)
            f->length = MAX(f->length, level->index + 1);
        return (struct part){whole->type->base,
                             whole->offset + level->index * type_bytes(whole->type->base), NULL,
                             whole->target ? expr_element(job, whole->target, level->index) : NULL};
    }
    if (whole->type->record->is_union) {
        const struct level *last = &f->last_union;
        if (last->part.type == whole->type && last->part.offset == whole->offset &&
            last->index != level->index)
            forget(f, *whole);
        f->last_union = *level;
        f->scalars = INT32_MIN;
    }
    const struct member *member = &whole->type->record->members.items[level->index];
    return (struct part){member->type, whole->offset + member->offset, member,
                         whole->target ? expr_member(job, whole->target, member) : NULL};
}

static void designate_member(struct filling *f)
{
    const struct token name = expect_name(f->p);
    for (const struct member *member = NULL; !member || !member->name;) {
        if (member)
            enter(f, present_part(f));
        const struct type *type = top(f)->part.type;
        member = type->record ? find_member(type->record, name.name) : NULL;
        if (!member)
            fail(f->p, name.place, "'%s' has no member '%s'", type_spell(f->p->job, type),
                 name.name->text);
        top(f)->index = (int64_t)member->number;
    }
}

/* Returns how many more elements a range such as [2 ... 5] holds. */
static int64_t designate_element(struct filling *f)
{
    struct parser *p = f->p;
    const struct type *type = top(f)->part.type;
    if (type->kind != TYPE_ARRAY)
        fail(p, here(p), "'%s' is no array", type_spell(p->job, type));
    const int64_t most = type->length == UNKNOWN_LENGTH
                             ? TYPE_MAX_BYTES / MAX(1, type_bytes(type->base)) - 1
                             : type->length - 1;
    const int64_t first = top(f)->index = parse_bounded(p, "the index", 0, most);
    const int64_t last =
        accept_token(p, ELLIPSIS) ? parse_bounded(p, "the index", first, most) : first;
    expect(p, ']');
    if (last > first && (at(p, '.') || at(p, '[')))
        fail_foreign(p, here(p), "a designator after a range");
    return last - first;
}

static int64_t parse_designators(struct filling *f)
{
    struct parser *p = f->p;
    int64_t repeats = 0;
    f->scalars = INT32_MIN;
    for (;;) {
        if (accept_token(p, '.'))
            designate_member(f);
        else if (accept_token(p, '['))
            repeats = designate_element(f);
        if (!at(p, '.') && !at(p, '['))
            break;
        const struct part part = present_part(f);
        if (!type_is_aggregate(part.type))
            fail(p, here(p), "'%s' has no members or elements", type_spell(p->job, part.type));
        enter(f, part);
    }
    accept_token(p, '=');
    return repeats;
}

static void repeat(struct filling *f, int64_t repeats)
{
    const struct part first = present_part(f);
    const int64_t bytes = type_bytes(first.type);
    for (; repeats > 0; repeats--) {
        top(f)->index++;
        const struct part next = present_part(f);
        expander_spend(&f->p->pp.expander, f->data ? 1 : 64, here(f->p));
        if (f->data)
            copy_data(f, next.offset, f->data, next.offset - bytes, bytes);
        else
            call_on_bytes(f, &f->stores, "memcpy", next.target,
                          make_unary(f->p, '&', first.target, here(f->p)), bytes);
        f->end = MAX(f->end, next.offset + bytes);
    }
}

static void parse_list(struct filling *f, struct part part);

static void place_value(struct filling *f, struct expr *value)
{
    struct part part = present_part(f);
    for (; !fits(f->p, part.type, value); part = present_part(f)) {
        enter(f, part);
        if (!step_on(top(f)))
            fail(f->p, value->place, "an empty struct or array needs braces");
    }
    store(f, part, value);
}

/* One item of the list whose aggregate is at `base` among the levels. */
static void parse_item(struct filling *f, size_t base)
{
    struct parser *p = f->p;
    int64_t repeats = 0;
    const bool is_first = f->levels.items[base].index < 0;
    if (at(p, '.') || at(p, '[')) {
        f->levels.count = base + 1;
        repeats = parse_designators(f);
    } else {
        bool has_room = step_on(top(f));
        for (; !has_room && f->levels.count > base + 1; has_room = step_on(top(f)))
            f->levels.count--;
        if (!has_room && !(is_first && at(p, TOKEN_NUMBER)))
            fail(p, here(p), "there are more initialisers than '%s' holds",
                 type_spell(p->job, top(f)->part.type));
        if (!has_room) {
            parse_assignment(p); /* {0} for an empty struct */
            return;
        }
    }
    const size_t depth = f->levels.count;
    if (at(p, '{')) {
        parse_list(f, present_part(f));
    } else {
        struct expr *value = parse_assignment(p);
        const struct part whole = f->levels.items[base].part;
        if (is_first && depth == base + 1 && whole.type->kind == TYPE_ARRAY &&
            fits(p, whole.type, value))
            store(f, whole, value); /* char text[] = {"abc"} */
        else
            place_value(f, value);
    }
    if (repeats > 0) {
        f->levels.count = depth;
        repeat(f, repeats);
    }
}

static void parse_list(struct filling *f, struct part part)
{
    struct parser *p = f->p;
    const size_t base = f->levels.count;
    if (p->cxx && cxx_has_constructors(p, part.type)) {
        store(f, part, cxx_parse_temporary(p, part.type, here(p)));
        return;
    }
    nest(p);
    expect(p, '{');
    if (type_is_aggregate(part.type)) {
        forget(f, part);
        enter(f, part);
        for (bool more = true; more && !at(p, '}'); more = accept_token(p, ','))
            parse_item(f, base);
        f->levels.count = base;
    } else if (at(p, '{')) {
        parse_list(f, part);
    } else {
        store(f, part, at(p, '}') ? expr_integer(p->job, &type_int, 0) : parse_assignment(p));
        accept_token(p, ',');
    }
    expect(p, '}');
    unnest(p);
}

/* Returns the value, if the part is a number and it had no braces. */
static struct expr *fill(struct filling *f, struct part part)
{
    struct parser *p = f->p;
    struct expr *value = at(p, '{') ? NULL : parse_assignment(p);
    if (!value)
        parse_list(f, part);
    else if (part.type->kind == TYPE_ARRAY && !fits(p, part.type, value))
        fail(p, value->place, "an array's initialiser is a list in braces, or a string");
    else
        store(f, part, value);
    job_recycle(p->job, f->levels.items, f->levels.capacity * sizeof *f->levels.items);
    return value && type_is_number(part.type) && type_is_number(value->type)
               ? convert_implicitly(p, value, part.type, "initialising")
               : NULL;
}

static void finish(struct filling *f, struct variable *variable, struct expr *value)
{
    struct job *job = f->p->job;
    if (!type_is_complete(variable->type))
        variable->type =
            make_array(f->p, variable->type->base,
                       expr_integer(job, &type_long, (uint64_t)f->length), variable->place);
    if (value && f->p->cxx && variable->type->qualifiers == QUALIFIER_CONST)
        value = cxx_fold(f->p, value);
    if (value && expr_is_constant(value) && variable->type->qualifiers == QUALIFIER_CONST)
        variable->constant = value;
}

void parse_data(struct parser *p, const struct type *type, struct data *data)
{
    fill(&(struct filling){.p = p, .data = data}, (struct part){.type = type});
}

void parse_static_initializer(struct parser *p, struct variable *variable)
{
    struct filling f = {.p = p, .data = &variable->data};
    struct variable *function = p->function.variable;
    p->function.variable = NULL; /* so that compound literals are static too */
    struct expr *value = fill(&f, (struct part){.type = variable->type});
    p->function.variable = function;
    finish(&f, variable, value);
}

/* What the list has not given comes first. */
static void add_stores(struct filling *f, struct expr *target, bool is_list, struct stmt_list *out)
{
    const bool has_gaps = f->scalars != type_scalars(target->type);
    if (has_gaps || (is_list && type_holds_padding(target->type)))
        clear_object(f, target, out);
    if (has_gaps && is_list && f->p->cxx)
        cxx_add_defaults(f->p, target, out);
    if (f->stores.first) {
        stmt_list_add(out, f->stores.first);
        out->last = f->stores.last;
    }
}

void parse_object_initializer(struct parser *p, struct expr *target, struct stmt_list *out)
{
    struct filling f = {.p = p};
    const bool is_list = at(p, '{');
    fill(&f, (struct part){.type = target->type, .target = target});
    add_stores(&f, target, is_list, out);
}

void parse_local_initializer(struct parser *p, struct variable *variable, struct stmt_list *out)
{
    struct filling f = {.p = p};
    struct expr *target = expr_variable(p->job, variable);
    const bool is_list = at(p, '{');
    target->place = variable->place;
    finish(&f, variable, fill(&f, (struct part){.type = variable->type, .target = target}));
    target->type = variable->type;
    add_stores(&f, target, is_list, out);
}
