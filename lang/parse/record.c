/* Structs, unions and enums. */
#include "lang/parse/parser.h"

#include <stdlib.h>

/* ---- Finding members ---- */

static int compare_members(const void *left, const void *right)
{
    const struct name *a = (*(const struct member *const *)left)->name;
    const struct name *b = (*(const struct member *const *)right)->name;
    return (a > b) - (a < b);
}

static bool is_nameless_record(const struct member *member)
{
    return !member->name && !member->is_bit_field;
}

/* An entry for a name inside a member that has none is a copy of that member, with the name. */
static void make_index(struct parser *p, struct record *record)
{
    LIST_OF(const struct member *) index = {0};
    for (size_t i = 0; i < record->members.count; i++) {
        const struct member *member = &record->members.items[i];
        if (member->name)
            LIST_ADD(p->job, &index, member);
        const struct record *inner = is_nameless_record(member) ? member->type->record : NULL;
        for (size_t k = 0; inner && k < inner->indexed; k++)
            LIST_ADD(p->job, &index,
                     NEW(p->job, struct member, .name = inner->index[k]->name,
                         .place = inner->index[k]->place, .number = i));
    }
    if (index.count > 1)
        qsort(index.items, index.count, sizeof(struct member *), compare_members);
    record->index = index.items;
    record->indexed = index.count;
    for (size_t i = 1; i < index.count; i++) {
        const struct member *a = index.items[i - 1], *b = index.items[i];
        if (a->name == b->name)
            fail(p, (a->number > b->number ? a : b)->place, "duplicate member '%s'", a->name->text);
    }
}

const struct member *find_member(const struct record *record, const struct name *name)
{
    const struct member wanted = {.name = (struct name *)name}, *key = &wanted;
    const struct member **found = record->indexed > 0
                                      ? bsearch(&key, record->index, record->indexed,
                                                sizeof(struct member *), compare_members)
                                      : NULL;
    return found ? &record->members.items[(*found)->number] : NULL;
}

/* ---- Structs and unions ---- */

void complete_record(struct parser *p, struct record *record, struct place place)
{
    for (size_t i = 0; i < record->members.count; i++) {
        const struct member *member = &record->members.items[i];
        const struct type *type = member->type;
        if (!type_is_complete(type) && (record->is_union || i + 1 < record->members.count))
            fail(p, member->place, "an array of unknown length must be a struct's last member");
        while (type->kind == TYPE_ARRAY)
            type = type->base;
        record->depth =
            MAX(record->depth, member->type->weight + (type->record ? type->record->depth + 1 : 0));
    }
    if (record->depth > MAX_NESTING)
        refuse_limit(p->job, place, "structs are nested too deeply: the limit is %d", MAX_NESTING);
    record_lay_out(record);
    record->number = p->program->records.count;
    LIST_ADD(p->job, &p->program->records, record);
    if (record->bytes > TYPE_MAX_BYTES)
        refuse_limit(p->job, place, "this struct is too large: the limit is 2^40 bytes");
    make_index(p, record);
}

struct member parse_member(struct parser *p, const struct specifiers *specifiers)
{
    struct declarator declarator = {
        .name.place = here(p), .type = specifiers->type, .attributes = specifiers->attributes};
    if (!at(p, ':'))
        declarator = parse_declarator(p, specifiers);
    const struct type *type = declarator.type;
    struct member member = {
        .name = declarator.name.name, .type = type, .place = declarator.name.place};
    if (accept_token(p, ':')) {
        if (!type_is_integer(type))
            fail(p, member.place, "a bit-field must be an integer");
        member.is_bit_field = true;
        member.bits = (int)parse_bounded(p, "a bit-field's width", member.name != NULL,
                                         type->kind == TYPE_BOOL ? 1 : 8 * type->bytes);
        parse_attributes(p, &declarator.attributes);
    } else if (!member.name) {
        fail_expected(p, "a member's name");
    }
    if (type_is_variable(type))
        fail(p, member.place, "a member's size must be a constant");
    if (!is_complete(p, type) && type->kind != TYPE_ARRAY)
        fail(p, member.place, "a member cannot have the incomplete type '%s'",
             type_spell(p->job, type));
    member.alignment = declarator.attributes.alignment;
    member.is_packed = declarator.attributes.is_packed;
    return member;
}

static void parse_members(struct parser *p, struct record *record)
{
    expect(p, '{');
    while (!accept_token(p, '}')) {
        if (accept_token(p, ';'))
            continue;
        if (keyword_of(&p->cursor.token) == KEYWORD_STATIC_ASSERT) {
            parse_static_assertion(p);
            continue;
        }
        const struct place place = here(p);
        const struct specifiers specifiers = parse_specifiers(p);
        if (specifiers.storage || specifiers.is_shared || specifiers.is_inferred)
            fail(p, place, "a member cannot have a storage class");
        if (!at(p, ';')) {
            do {
                const struct member member = parse_member(p, &specifiers);
                LIST_ADD(p->job, &record->members, member);
            } while (accept_token(p, ','));
        } else if (specifiers.type->record && !specifiers.type->record->tag) {
            LIST_ADD(p->job, &record->members,
                     (struct member){.type = specifiers.type,
                                     .place = place,
                                     .alignment = specifiers.attributes.alignment});
        }
        if (!at(p, '}'))
            expect(p, ';');
    }
}

/* Reads the tag, if there is one. Returns its binding, or null if this declares it. */
static struct binding *parse_tag(struct parser *p, enum keyword kind, struct token *tag)
{
    *tag = (struct token){.place = here(p)};
    if (at(p, '{'))
        return NULL;
    *tag = expect_name(p);
    struct binding *binding =
        at(p, '{') || at(p, ';') ? bound_here(p, &tag->name->tag) : look_up_tag(p, tag->name);
    if (binding && kind != (binding->is_enum                  ? KEYWORD_ENUM
                            : binding->type->record->is_union ? KEYWORD_UNION
                                                              : KEYWORD_STRUCT))
        fail(p, tag->place, "'%s' was declared as another kind of tag", tag->name->text);
    return binding;
}

const struct type *parse_record(struct parser *p)
{
    const enum keyword kind = keyword_of(&p->cursor.token);
    const int packing = p->pp.packing;
    struct attributes attributes = {0};
    struct token tag;
    advance(p);
    parse_attributes(p, &attributes);
    const struct binding *binding = parse_tag(p, kind, &tag);
    const struct type *type = binding ? binding->type : NULL;
    if (!type) {
        struct record *record = NEW(p->job, struct record, .tag = tag.name, .has_tag = tag.name,
                                    .is_union = kind == KEYWORD_UNION, .alignment = 1);
        type = NEW(p->job, struct type, .kind = TYPE_RECORD, .record = record);
        if (tag.name)
            bind_name(p, &tag.name->tag, (struct binding){.type = type});
    }
    if (!at(p, '{'))
        return type;
    struct record *record = type->record;
    if (record->is_open)
        fail(p, tag.place, "redefinition of '%s'", type_spell(p->job, type));
    record->is_open = true;
    parse_members(p, record);
    parse_attributes(p, &attributes);
    record->packing = packing;
    record->is_packed = attributes.is_packed;
    record->asked_alignment = attributes.alignment;
    complete_record(p, record, tag.place);
    return type;
}

/* ---- Enums ---- */

struct range {
    int64_t least;
    uint64_t most;
};

static bool holds(const struct type *type, struct range range)
{
    const uint64_t most = UINT64_MAX >> (64 - 8 * type->bytes + type->is_signed);
    return range.most <= most && range.least >= (type->is_signed ? -(int64_t)most - 1 : 0);
}

static struct range range_of(const struct expr *value)
{
    const bool is_negative = value->type->is_signed && (int64_t)value->integer < 0;
    return is_negative ? (struct range){(int64_t)value->integer, 0}
                       : (struct range){0, value->integer};
}

/* As gcc chooses it. */
static const struct type *type_for_range(struct range range, bool is_packed)
{
    static const struct type *const types[] = {&type_uchar, &type_schar, &type_ushort, &type_short,
                                               &type_uint,  &type_int,   &type_ulong};
    for (size_t i = is_packed ? 0 : 4; i < COUNT_OF(types); i++)
        if (holds(types[i], range))
            return types[i];
    return &type_long;
}

const struct type *parse_enum(struct parser *p)
{
    struct attributes attributes = {0};
    struct token tag;
    advance(p);
    parse_attributes(p, &attributes);
    struct binding *binding = parse_tag(p, KEYWORD_ENUM, &tag);
    if (!binding && tag.name)
        binding =
            bind_name(p, &tag.name->tag, (struct binding){.type = &type_uint, .is_enum = true});
    if (!at(p, '{') && binding)
        return binding->type;
    expect(p, '{');
    struct range range = {0};
    LIST_OF(struct binding *) wide = {0};
    struct expr *value = expr_integer(p->job, &type_long, 0);
    do {
        const struct token name = expect_name(p);
        parse_attributes(p, &(struct attributes){0});
        value = accept_token(p, '=') ? parse_integer_constant(p) : value;
        const struct range own = range_of(value);
        range = (struct range){MIN(range.least, own.least), MAX(range.most, own.most)};
        const bool is_int = holds(&type_int, own);
        struct binding *constant = bind_new(
            p, &name,
            (struct binding){.constant = is_int ? expr_convert(p->job, value, &type_int) : value});
        if (!is_int)
            LIST_ADD(p->job, &wide, constant);
        value = expr_integer(p->job, own.most >= INT64_MAX ? &type_ulong : &type_long,
                             value->integer + 1);
    } while (accept_token(p, ',') && !at(p, '}'));
    expect(p, '}');
    parse_attributes(p, &attributes);
    const struct type *type = type_for_range(range, attributes.is_packed);
    for (size_t i = 0; i < wide.count; i++)
        wide.items[i]->constant = expr_convert(p->job, wide.items[i]->constant, type);
    if (binding)
        binding->type = type;
    return type;
}
