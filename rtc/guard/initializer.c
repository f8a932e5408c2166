/* Initialisers. libtcc clears only the gaps between the values that it is given, a storage unit at
 * a time, and it ORs static values into place. */
#include "base/common.h"
#include "rtc/guard/parser.h"

#include <stdlib.h>

struct filler {
    struct parser *parser;
    bool is_static;
    bool has_value; /* read already, and waiting for the member that takes it */
    struct value value;
};

/* Bits of an aggregate that values in a row have filled. */
struct run {
    struct run *older;
    int64_t start, end;
};

/* One level of an aggregate, with or without its braces. */
struct list {
    const struct token *start;
    const struct type *type;
    const struct member *next_member;
    int64_t next_index, length, given;
    struct run *runs;
    size_t run_count;
    bool has_gone_back; /* to bits before the end of an earlier run */
    bool is_inside;     /* the last designator went more than one level down */
};

struct slot {
    const struct type *type;
    int64_t start, bits;
};

static int64_t filler_fill(struct filler *filler, const struct type *type);

static bool token_is_lone_string(const struct token *token)
{
    if (token->kind != TOKEN_STRING)
        return false;
    while (token->kind == TOKEN_STRING)
        token++;
    return token->kind == ',' || token->kind == '}' || token->kind == ';';
}

static struct slot slot_of_member(const struct member *member, int64_t base)
{
    return (struct slot){member->type, base + member->bit_offset,
                         member->width >= 0 ? member->width : 8 * type_bytes(member->type)};
}

static struct slot slot_of_elements(const struct type *array, int64_t base, int64_t first,
                                    int64_t count)
{
    const int64_t bits = 8 * type_bytes(array->target);
    return (struct slot){array->target, base + first * bits, count * bits};
}

static bool list_is_full(const struct list *list)
{
    if (list->type->kind == TYPE_RECORD)
        return !list->next_member;
    return list->type->count >= 0 && list->next_index >= list->type->count;
}

static struct slot list_take_member(struct list *list, const struct member *member)
{
    list->next_member = list->type->record->is_union ? NULL : member->next;
    return slot_of_member(member, 0);
}

static struct slot list_take_next(struct parser *parser, struct list *list)
{
    if (list->is_inside) /* C goes on inside, and libtcc outside */
        trap_meet(parser, TRAP_DESIGNATOR_ORDER, parser->at);
    if (list_is_full(list))
        parser_stop(parser, STOP_REFUSED, "error: too many initialisers");
    if (list->type->kind == TYPE_RECORD)
        return list_take_member(list, list->next_member);
    return slot_of_elements(list->type, 0, list->next_index++, 1);
}

/* Reads `first]` or `first ... last]`, and returns the last index. */
static int64_t parse_indices(struct parser *parser, struct slot *slot)
{
    const struct type *array = slot->type;
    const int64_t first = parse_constant(parser);
    const int64_t last = parser_accept(parser, TOKEN_ELLIPSIS) ? parse_constant(parser) : first;
    if (array->kind != TYPE_ARRAY || first < 0 || last < first ||
        (array->count >= 0 && last >= array->count))
        parser_stop(parser, STOP_REFUSED, "error: invalid index");
    if (last > TYPE_BYTES_LIMIT)
        parser_stop(parser, STOP_LIMIT, "an array is larger than the limit of %d MiB",
                    (int)(TYPE_BYTES_LIMIT >> 20));
    parser_expect(parser, ']');
    if (last > first && !type_is_arithmetic(array->target))
        trap_meet(parser, TRAP_RANGE_INITIALIZER, parser->at - 1);
    *slot = slot_of_elements(array, slot->start, first, last - first + 1);
    return last;
}

/* In C, a second member of a union discards the first, even where their bytes are apart. */
static void list_choose_branch(struct parser *parser, const struct list *list, struct branch branch)
{
    if (branch.owner->chosen_in == list->start && branch.owner->chosen != branch.member)
        trap_meet(parser, TRAP_REPEATED_INITIALIZER, parser->at - 1);
    branch.owner->chosen_in = list->start;
    branch.owner->chosen = branch.member;
}

static struct slot list_take_designated(struct filler *filler, struct list *list)
{
    struct parser *parser = filler->parser;
    struct slot slot = {.type = list->type};
    list->is_inside = false;
    for (bool is_first = true;; is_first = false) {
        if (parser_accept(parser, '[')) {
            const int64_t last = parse_indices(parser, &slot);
            if (is_first)
                list->next_index = last + 1;
            list->is_inside |= !is_first;
        } else if (parser_accept(parser, '.')) {
            const struct member *member = parse_member(parser, slot.type);
            slot = is_first ? list_take_member(list, member) : slot_of_member(member, slot.start);
            list->is_inside |= !is_first || member->is_inherited;
            if (member->branch.owner)
                list_choose_branch(parser, list, member->branch);
            if (list->is_inside && member->is_near_bit_field && !filler->is_static)
                trap_meet(parser, TRAP_BIT_FIELD_INITIALIZER, parser->at - 1);
        } else {
            parser_accept(parser, '=');
            return slot;
        }
    }
}

static void list_mark(struct parser *parser, struct list *list, struct slot slot,
                      bool is_designated)
{
    list->given += !list->is_inside;
    list->length = MAX(list->length, list->next_index);
    if (is_designated || !list->runs) {
        struct run *run = NEW(parser, struct run);
        *run = (struct run){.older = list->runs, .start = slot.start};
        list->has_gone_back |= list->runs && slot.start < list->runs->end;
        list->runs = run;
        list->run_count++;
    }
    list->runs->end = slot.start + slot.bits;
}

static int run_compare(const void *a, const void *b)
{
    const int64_t first = ((const struct run *)a)->start, second = ((const struct run *)b)->start;
    return (first > second) - (first < second);
}

static bool list_has_overlap(struct parser *parser, const struct list *list)
{
    if (!list->has_gone_back)
        return false;
    struct run *sorted = parser_allocate(parser, list->run_count * sizeof *sorted), *to = sorted;
    for (const struct run *run = list->runs; run; run = run->older)
        *to++ = *run;
    qsort(sorted, list->run_count, sizeof *sorted, run_compare);
    for (size_t i = 1; i < list->run_count; i++)
        if (sorted[i].start < sorted[i - 1].end)
            return true;
    return false;
}

static void list_check(struct filler *filler, const struct list *list)
{
    if (list_has_overlap(filler->parser, list))
        trap_meet(filler->parser, TRAP_REPEATED_INITIALIZER, list->start);
    if (list->type->kind != TYPE_RECORD || filler->is_static || !list->runs)
        return;
    const struct record *record = list->type->record;
    if (record->has_bit_field && (record->is_union || list->given < record->member_count))
        trap_meet(filler->parser, TRAP_BIT_FIELD_INITIALIZER, list->start);
}

/* Stops before the closing brace or, with no braces, after the last value. Returns the length. */
static int64_t filler_fill_list(struct filler *filler, const struct type *type, bool has_braces)
{
    struct parser *parser = filler->parser;
    struct list list = {.start = parser->at - 1, .type = type};
    if (type->kind == TYPE_RECORD)
        list.next_member = type->record->members;
    while (filler->has_value || parser->at->kind != '}') {
        const int kind = filler->has_value ? 0 : parser->at->kind;
        const bool is_designated = kind == '[' || kind == '.';
        if (kind == TOKEN_NAME && parser->at[1].kind == ':')
            parser_stop(parser, STOP_REFUSED, "the tcc tier does not take 'member: value'");
        if (is_designated && !has_braces) { /* C applies it to the braces, and libtcc here */
            trap_meet(parser, TRAP_DESIGNATOR_ORDER, parser->at--);
            break;
        }
        const struct slot slot =
            is_designated ? list_take_designated(filler, &list) : list_take_next(parser, &list);
        if (slot.type->kind == TYPE_ARRAY && slot.type->count < 0)
            parser_stop(parser, STOP_REFUSED, "the tcc tier does not initialise a flexible array");
        list_mark(parser, &list, slot, is_designated);
        filler_fill(filler, slot.type);
        if ((!has_braces && list_is_full(&list)) || !parser_accept(parser, ','))
            break;
    }
    list_check(filler, &list);
    return list.length;
}

static bool filler_takes_string(const struct filler *filler, const struct type *type)
{
    return !filler->has_value && type->kind == TYPE_ARRAY && type_is_integer(type->target) &&
           type->target->size == 1 && token_is_lone_string(filler->parser->at);
}

/* Returns the length that the initialiser gives to an array. */
static int64_t filler_fill(struct filler *filler, const struct type *type)
{
    struct parser *parser = filler->parser;
    const bool is_aggregate = type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD;
    if (filler_takes_string(filler, type))
        return literal_string(parser);
    if (!filler->has_value && parser_accept(parser, '{')) {
        const int64_t length = is_aggregate && !filler_takes_string(filler, type)
                                   ? filler_fill_list(filler, type, true)
                                   : filler_fill(filler, type);
        parser_accept(parser, ',');
        parser_expect(parser, '}');
        return length;
    }
    if (!filler->has_value && !(is_aggregate && token_is_lone_string(parser->at))) {
        filler->value = parse_assignment(parser);
        filler->has_value = true;
    }
    if (is_aggregate &&
        !(type->kind == TYPE_RECORD && filler->has_value && type_matches(type, filler->value.type)))
        return filler_fill_list(filler, type, false);
    filler->has_value = false;
    value_convert(parser, &filler->value, type);
    return 0;
}

const struct type *parse_initializer(struct parser *parser, const struct type *type, bool is_static)
{
    struct filler filler = {.parser = parser, .is_static = is_static};
    const bool was_static = parser->is_static_data;
    parser->is_static_data = is_static;
    if (parser->at->kind == '{' || filler_takes_string(&filler, type)) {
        const int64_t length = filler_fill(&filler, type);
        if (type->kind == TYPE_ARRAY && type->count == COUNT_UNKNOWN)
            type = type_array(parser, type->target, length);
    } else {
        filler.value = parse_assignment(parser);
        value_convert(parser, &filler.value, type);
    }
    parser->is_static_data = was_static;
    return type;
}
