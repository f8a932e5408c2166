/* Structs, unions and enums: their tags, members and layout. */
#include "base/common.h"
#include "rtc/guard/parser.h"

/* libtcc visits every member of a small struct, at every depth, each time that one is passed. */
#define SMALL_RECORD_PARTS_LIMIT 4096

static struct member **member_bucket(struct parser *parser, const struct record *record,
                                     const struct name *name)
{
    const uint64_t key = (uintptr_t)record * 31 + (uintptr_t)name;
    return &parser->members[key * UINT64_C(0x9e3779b97f4a7c15) >> 32 & parser->member_mask];
}

const struct member *parse_member(struct parser *parser, const struct type *type)
{
    if (type->kind != TYPE_RECORD)
        parser_stop(parser, STOP_SYNTAX, "error: struct or union expected");
    const struct name *name = parser_expect_name(parser);
    const struct member *member = *member_bucket(parser, type->record, name);
    for (; member; member = member->in_hash)
        if (member->owner == type->record && member->name == name)
            return member;
    parser->at--;
    parser_stop(parser, STOP_SYNTAX, "error: field not found: %.*s", (int)name->length, name->text);
}

/* Makes the members of `source`, which is `record` or an anonymous part of it, known by name. */
static void record_publish(struct parser *parser, const struct record *record,
                           struct record *source, int64_t bit_offset, struct branch branch)
{
    for (struct member *member = source->members; member; member = member->next) {
        member->is_near_bit_field = source->has_bit_field;
        if (source->is_union)
            branch = (struct branch){source, member};
        if (!member->name) {
            record_publish(parser, record, member->type->record, bit_offset + member->bit_offset,
                           branch);
            continue;
        }
        struct member *entry = member;
        if (source != record) {
            entry = NEW(parser, struct member);
            *entry = *member;
            entry->bit_offset += bit_offset;
            entry->is_inherited = true;
        }
        struct member **bucket = member_bucket(parser, record, member->name);
        entry->owner = record;
        entry->branch = branch;
        entry->in_hash = *bucket;
        *bucket = entry;
    }
}

/* Reads the tag, if there is one, and finds or declares its type. */
static struct type *parse_tag(struct parser *parser, enum type_kind kind)
{
    struct name *tag = parser->at->kind == '{' ? NULL : parser_expect_name(parser);
    const bool is_definition = parser->at->kind == '{';
    if (is_definition && parser->is_in_control && (tag || kind != TYPE_RECORD))
        parser_refuse(parser, parser->at,
                      "libtcc gives the wrong scope to a type that is defined in a condition");
    if (tag && tag->tag && (!is_definition || tag->tag->scope == parser->scope)) {
        struct type *known = (struct type *)tag->tag->type;
        if ((known->kind == TYPE_RECORD) != (kind == TYPE_RECORD) ||
            (is_definition && known->record->is_defined))
            parser_stop(parser, STOP_SYNTAX, "error: redefinition of '%.*s'", (int)tag->length,
                        tag->text);
        if (parser->at->kind == ';' && tag->tag->scope != parser->scope)
            parser_refuse(parser, parser->at, "libtcc does not let a declaration hide a tag");
        known->record->is_defined |= is_definition;
        return known;
    }
    struct type *type = NEW(parser, struct type);
    *type = (struct type){.kind = (uint8_t)kind, .size = 4, .record = NEW(parser, struct record)};
    type->record->alignment = 1;
    type->record->is_defined = is_definition;
    if (tag)
        scope_declare(parser, tag, SYMBOL_TAG, type);
    return type;
}

static int8_t parse_bit_width(struct parser *parser, const struct record *record,
                              struct declarator *declarator)
{
    const int64_t width = parse_constant(parser), bits = 8 * (int64_t)declarator->type->size;
    if (!type_is_integer(declarator->type) || width < 0 || width > bits)
        parser_stop(parser, STOP_SYNTAX, "error: invalid bit-field");
    parse_attributes(parser, &declarator->attributes);
    /* gcc computes in a wide field's own width, and libtcc takes a narrow one for 4 bytes. */
    if (declarator->name && bits == 64 && width < 64)
        trap_meet(parser, TRAP_WIDE_BIT_FIELD, parser->at - 1);
#if defined(__x86_64__)
    const bool differs_if_unnamed = width == bits || record->is_union;
#else /* on Arm it aligns its struct, as a named one does */
    const bool differs_if_unnamed = true;
    (void)record;
#endif
    if (!declarator->name && differs_if_unnamed)
        parser_refuse(parser, parser->at - 1,
                      "libtcc lays out this unnamed bit-field otherwise than gcc; give it a name");
    return (int8_t)width;
}

static struct member *parse_member_declarator(struct parser *parser, const struct record *record,
                                              const struct specifiers *specifiers)
{
    struct declarator declarator = parse_declarator(parser, specifiers);
    struct member *member = NEW(parser, struct member);
    member->width = -1;
    if (parser_accept(parser, ':'))
        member->width = parse_bit_width(parser, record, &declarator);
    member->name = declarator.name;
    member->type = declarator.type;
    member->alignment = declarator.attributes.alignment;
    member->is_packed = declarator.attributes.is_packed;

    const struct type *element = type_element(member->type);
    if (element->kind == TYPE_RECORD && !element->record->is_complete)
        parser_stop(parser, STOP_SYNTAX, "error: a field has an incomplete type");
    if (member->type->is_variable)
        parser_refuse(parser, parser->at - 1,
                      "the tcc tier does not take a member of variable size");
    if (parser->at->kind == ',' && (member->alignment != specifiers->attributes.alignment ||
                                    member->is_packed != specifiers->attributes.is_packed))
        parser_refuse(parser, parser->at,
                      "libtcc applies a member's attribute to the next one "
                      "too; declare them apart");
    return member;
}

static void parse_members(struct parser *parser, struct record *record)
{
    struct member **link = &record->members;
    while (!parser_accept(parser, '}')) {
        if (parser_accept(parser, ';'))
            continue;
        if (parser->at->kind == TOKEN_STATIC_ASSERT) {
            parse_declaration(parser);
            continue;
        }
        const struct token *start = parser->at;
        const struct specifiers specifiers = parse_specifiers(parser);
        do {
            *link = parse_member_declarator(parser, record, &specifiers);
            const bool is_anonymous = (start->kind == TOKEN_STRUCT || start->kind == TOKEN_UNION) &&
                                      start[1].kind != TOKEN_NAME &&
                                      (*link)->type->kind == TYPE_RECORD;
            if (!(*link)->name && (*link)->width < 0 && !is_anonymous)
                parser_stop(parser, STOP_REFUSED, "error: a member has no name");
            link = &(*link)->next;
        } while (parser_accept(parser, ','));
        parser_expect(parser, ';');
    }
}

/* Sums up what a member holds. */
static void record_absorb(struct parser *parser, struct record *record, const struct member *member)
{
    const struct type *element = type_element(member->type);
    const struct record *inner = element->kind == TYPE_RECORD ? element->record : NULL;
    const int depth = member->type->depth + (inner ? inner->depth : 0) + 1;
    if (depth > NESTING_LIMIT)
        parser_stop_nesting(parser);
    record->depth = (uint16_t)MAX(record->depth, depth);
    record->parts = MIN(record->parts + 1 + (inner ? inner->parts : 0), SMALL_RECORD_PARTS_LIMIT);
    record->has_bit_field |= member->width >= 0;
    record->has_real |= inner ? inner->has_real : type_is_real(element);
    record->has_integer |=
        element != member->type || (inner ? inner->has_integer : !type_is_real(element));
}

static int32_t member_alignment(struct parser *parser, const struct member *member, bool is_packed,
                                int pack)
{
    const int32_t natural = is_packed || member->is_packed ? 1 : type_alignment(member->type);
    if (member->width >= 0 ? is_packed || member->is_packed || member->alignment || pack
                           : member->alignment && (member->alignment < natural || pack))
        parser_refuse(parser, parser->at - 1,
                      "libtcc may lay out this mix of packing, alignments and bit-fields otherwise "
                      "than gcc");
    const int32_t alignment = MAX(natural, member->alignment);
    return MAX(pack ? MIN(alignment, pack) : alignment, 1);
}

static void record_lay_out(struct parser *parser, struct record *record,
                           struct attributes attributes, int pack)
{
    int64_t end = 0;
    record->alignment = MAX(attributes.alignment, 1);
    for (struct member **link = &record->members, *member; (member = *link);) {
        const int32_t alignment = member_alignment(parser, member, attributes.is_packed, pack);
        const int64_t unit = 8 * (int64_t)alignment, start = record->is_union ? 0 : end;
        const bool fits = member->width > 0 && start % unit + member->width <= unit;
        member->bit_offset = fits ? start : roundup(start, unit);
        const int64_t bits = member->width >= 0 ? member->width : 8 * type_bytes(member->type);
        end = MAX(end, member->bit_offset + bits);
        record_absorb(parser, record, member);
        if (!member->name && member->width >= 0) {
            *link = member->next;
            continue;
        }
        record->alignment = MAX(record->alignment, alignment);
        record->member_count++;
        link = &member->next;
    }
    record->size = type_limit_bytes(parser, roundup(howmany(end, 8), record->alignment));
    record->is_complete = true;
    if (record->size <= 16 && record->parts == SMALL_RECORD_PARTS_LIMIT)
        parser_stop(parser, STOP_REFUSED, "a union has too many members for libtcc");
}

const struct type *parse_record(struct parser *parser)
{
    const bool is_union = parser->at[-1].kind == TOKEN_UNION;
    struct attributes attributes = {0};
    parse_attributes(parser, &attributes);
    const struct type *type = parse_tag(parser, TYPE_RECORD);
    const int pack = parser->at->pack;
    if (!parser_accept(parser, '{'))
        return type;
    type->record->is_union = is_union;
    parse_members(parser, type->record);
    parse_attributes(parser, &attributes);
    if (pack != parser->at->pack) /* libtcc takes it from the token after the struct */
        parser_refuse(parser, parser->at - 1, "libtcc may apply another '#pragma pack' here");
    parser->has_alignments |= pack != 0;
    record_lay_out(parser, type->record, attributes, pack);
    record_publish(parser, type->record, type->record, 0, (struct branch){0});
    return type;
}

const struct type *parse_enum(struct parser *parser)
{
    struct attributes attributes = {0};
    parse_attributes(parser, &attributes);
    struct type *type = parse_tag(parser, TYPE_UINT);
    if (!parser_accept(parser, '{')) {
        if (!type->record->is_complete)
            parser_refuse(parser, parser->at - 1, "the tcc tier does not take an incomplete enum");
        return type;
    }
    int64_t number = 0, lowest = 0, highest = 0;
    do {
        struct name *name = parser_expect_name(parser);
        if (parser_accept(parser, '=')) {
            const struct value value = parse_integer(parser);
            number =
                (int64_t)(type_is_signed(value.type) ? value.bits : MIN(value.bits, INT64_MAX));
        }
        lowest = MIN(lowest, number);
        highest = MAX(highest, number);
        if (lowest < INT32_MIN || highest > (lowest < 0 ? INT32_MAX : UINT32_MAX))
            parser_refuse(parser, parser->at - 1, "the tcc tier does not take a 64-bit enum");
        const struct type *own = number > INT32_MAX ? type : BASIC(TYPE_INT);
        scope_declare(parser, name, SYMBOL_ENUMERATOR, own)->number = number;
        number = (int64_t)((uint64_t)number + 1);
    } while (parser_accept(parser, ',') && parser->at->kind != '}');
    parser_expect(parser, '}');
    parse_attributes(parser, &attributes);
    if (attributes.is_packed || attributes.alignment)
        parser_refuse(parser, parser->at - 1, "libtcc ignores the packing or alignment of an enum");
    type->kind = lowest < 0 ? TYPE_INT : TYPE_UINT;
    type->record->is_complete = true;
    return type;
}
