#include "lang/check/table.h"

#define LONGEST_LINE 200
#define LINES_SEARCHED 32
#define LARGEST_MASK 4096

struct need {
    const struct record *record;
    int needed;
};

static int add_text(struct table *table, const char *text, size_t length)
{
    const int offset = (int)table->texts->length;
    text_append(table->texts, text, length);
    text_append(table->texts, "", 1);
    job_try(table->job, text_check(table->texts));
    return offset;
}

void table_start(struct table *table, struct job *job)
{
    *table = (struct table){.job = job, .texts = job_text(job)};
    add_text(table, "", 0);
    LIST_ADD(job, &table->lines, (struct check_line){0});
    for (enum check_kind kind = CHECK_UNKNOWN; kind <= CHECK_CONSTANT_MEMORY; kind++)
        table_variable(table, kind, NULL, &type_void, (struct place){0});
}

/* A line that a program has written may be very long. */
static int add_source_text(struct table *table, struct place place)
{
    const struct text *file = &place.origin->file->text;
    const char *at = file->data + MIN(place.offset, file->length), *start = at;
    while (start > file->data && start[-1] != '\n' && at - start < LONGEST_LINE - 40)
        start--;
    start += strspn(start, " \t");
    const char *end = start + strnlen(start, LONGEST_LINE);
    const char *newline = memchr(start, '\n', (size_t)(end - start));
    return add_text(table, start, (size_t)((newline ? newline : end) - start));
}

int table_line(struct table *table, struct place place)
{
    place = place_in_file(place);
    if (!place.origin || !place.origin->file)
        return 0;
    const char *path = place.origin->path;
    int file = 0;
    for (size_t i = table->lines.count; i-- > 1 && table->lines.count - i <= LINES_SEARCHED;) {
        const struct check_line *line = &table->lines.items[i];
        if (strcmp(table->texts->data + line->file, path) != 0)
            continue;
        if (line->number == (int32_t)place.line)
            return (int)i;
        file = line->file;
    }
    file = file ? file : add_text(table, path, strlen(path));
    const struct check_line line = {file, (int32_t)place.line, add_source_text(table, place)};
    LIST_ADD(table->job, &table->lines, line);
    return (int)table->lines.count - 1;
}

static void set_shape(struct check_variable *variable, const struct type *type)
{
    size_t depth = 0;
    for (const struct type *inner = type; inner->kind == TYPE_ARRAY; inner = inner->base)
        depth++;
    if (depth == 0)
        return;
    for (type = type->base; --depth > 0; type = type->base)
        if (depth <= CHECK_ROWS)
            variable->rows[depth - 1] = type->length;
    variable->element = type->kind == TYPE_VOID || type_bytes(type) == 0 ? -1 : type_bytes(type);
}

int table_variable(struct table *table, enum check_kind kind, const struct name *name,
                   const struct type *type, struct place place)
{
    const char *text = name ? name->text : "";
    text += starts_with(text, "kiln_private_") ? strlen("kiln_private_") : 0;
    struct check_variable variable = {.bytes = MAX(0, type_bytes(type)),
                                      .kind = (int32_t)kind,
                                      .name = *text ? add_text(table, text, strlen(text)) : 0,
                                      .line = kind >= CHECK_LOCAL ? table_line(table, place) : 0,
                                      .alignment = type_alignment(type)};
    set_shape(&variable, type);
    LIST_ADD(table->job, &table->variables, variable);
    return (int)table->variables.count - 1;
}

static void mark_members(const struct type *type, char *mask)
{
    if (type_is_scalar(type))
        memset(mask, 1, (size_t)MIN(type->bytes, 10));
    for (int64_t i = 0; type->kind == TYPE_ARRAY && type_bytes(type) > 0 && i < type->length; i++)
        mark_members(type->base, mask + i * type_bytes(type->base));
    for (size_t i = 0; type->record && !type->record->is_union && i < type->record->members.count;
         i++) {
        const struct member *member = &type->record->members.items[i];
        if (!member->is_bit_field)
            mark_members(member->type, mask + member->offset);
    }
}

int table_needed_bytes(struct table *table, const struct type *type)
{
    const size_t bytes = (size_t)type_bytes(type);
    char mask[LARGEST_MASK];
    if (bytes > sizeof mask)
        return CHECK_SOME_BYTES;
    for (size_t i = 0; i < table->needs.count; i++)
        if (table->needs.items[i].record == type->record)
            return table->needs.items[i].needed;
    mark_members(type, memset(mask, 0, bytes));
    const int needed = memchr(mask, 0, bytes) ? add_text(table, mask, bytes) : CHECK_ALL_BYTES;
    LIST_ADD(table->job, &table->needs, (struct need){type->record, needed});
    return needed;
}

void table_finish(struct table *table, struct check_table head, struct variable *variable)
{
    const size_t variables = table->variables.count * sizeof(struct check_variable),
                 lines = table->lines.count * sizeof(struct check_line);
    head.variable_count = (int32_t)table->variables.count;
    head.line_count = (int32_t)table->lines.count;
    head.texts = (int64_t)(sizeof head + variables + lines);
    const size_t bytes = (size_t)head.texts + table->texts->length;
    unsigned char *data = job_allocate(table->job, bytes);
    memcpy(data, &head, sizeof head);
    memcpy(data + sizeof head, table->variables.items, variables);
    memcpy(data + sizeof head + variables, table->lines.items, lines);
    memcpy(data + head.texts, table->texts->data, table->texts->length);
    variable->type = type_array(table->job, type_qualified(table->job, &type_char, QUALIFIER_CONST),
                                (int64_t)bytes);
    variable->alignment = 8;
    variable->data.bytes.items = data;
    variable->data.bytes.count = bytes;
}
