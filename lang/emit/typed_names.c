/* Names and types in the typed emitter's text. */
#include "lang/diagnostic.h"
#include "lang/emit/typed.h"
#include "lang/tree/library.h"

#include <stdlib.h>

/* C++'s and C23's keywords, and what the dialect's macros expand to. */
static const char reserved_words[] =
    " alignas alignof and and_eq bitand bitor bool catch class compl concept const_cast consteval"
    " constexpr constinit co_await co_return co_yield decltype defined delete dynamic_cast explicit"
    " export false friend main mutable namespace new noexcept not not_eq nullptr operator or or_eq"
    " private protected public reinterpret_cast requires static_assert static_cast template this"
    " thread_local throw true try typeid typename typeof_unqual using virtual xor xor_eq NAN"
    " INFINITY NULL threadIdx blockIdx blockDim gridDim ";

static bool is_plain(const struct name *name)
{
    const char *text = name->text;
    if (text[0] == '_' || strncasecmp(text, "kiln", 4) == 0 ||
        (name->length > 2 && strcmp(text + name->length - 2, "_t") == 0))
        return false;
    for (const char *c = text; *c; c++)
        if (*c != '_' && (*c < '0' || *c > '9') && ((*c | 0x20) < 'a' || (*c | 0x20) > 'z'))
            return false;
    for (const char *at = reserved_words; (at = strstr(at, text)); at++)
        if (at[-1] == ' ' && at[name->length] == ' ')
            return false;
    return true;
}

static const char *spell_name(struct typed *t, struct name *name, size_t number, bool may_keep)
{
    if (!name || !is_plain(name))
        return job_format(t->job, "kiln_%zu", number);
    if (!may_keep)
        return job_format(t->job, "kiln_%zu_%s", number, name->text);
    if (!name->is_cleared)
        text_format(t->undefs, "#undef %s\n", name->text);
    name->is_cleared = true;
    return name->text;
}

const char *spell_variable(struct typed *t, struct variable *variable)
{
    struct name *name = variable->name;
    if (variable->spelling)
        return variable->spelling;
    if (name && strcmp(name->text, "kiln") == 0 && variable->storage == STORAGE_LOCAL &&
        types_match(variable->type, t->emission->program->context_type))
        return variable->spelling = name->text; /* the dialect's macros use it */
    return variable->spelling =
               spell_name(t, name, variable->number,
                          name && !variable->shadows && library_lookup(name).kind == LIBRARY_NONE);
}

const char *spell_member(struct typed *t, const struct member *member)
{
    return spell_name(t, member->name, member->number,
                      member->name && (member->name->is_cleared ||
                                       library_lookup(member->name).kind == LIBRARY_NONE));
}

static const char *spell_record(struct typed *t, struct record *record)
{
    if (record == t->emission->program->context_type->base->record)
        return "const struct kiln_block_";
    if (!record->is_complete)
        return "void";
    if (!record->is_emitted)
        LIST_ADD(t->job, &t->records, record);
    record->is_emitted = true;
    return job_format(t->job, "%s kiln_%s_%zu", record->is_union ? "union" : "struct",
                      record->tag && is_plain(record->tag) ? record->tag->text : "record",
                      record->number);
}

/* Ahead of time, clang has no flag that lets any pointer reach any type: see <kiln/detail/embed.h>.
 */
static const char *spell_basic(struct typed *t, const struct type *type)
{
    if (t->emission->tier != TIER_AHEAD || type->kind == TYPE_VOID || type->bytes == 1)
        return type->name;
    char *name = job_format(t->job, "kiln_%s_", type->name);
    for (char *space = name; (space = strchr(space, ' '));)
        *space = '_';
    return name;
}

const char *spell_declaration(struct typed *t, const struct type *type, const char *inner)
{
    struct job *job = t->job;
    const char *qualifier = type->qualifiers & QUALIFIER_VOLATILE ? "volatile " : "";
    if (type->kind == TYPE_POINTER)
        return spell_declaration(t, type_fixed_part(type->base),
                                 job_format(job, "*%s%s", qualifier, inner));
    if (type->kind == TYPE_ARRAY)
        return spell_declaration(t, type->base,
                                 type->length == UNKNOWN_LENGTH
                                     ? job_format(job, "%s[]", inner)
                                     : job_format(job, inner[0] == '*' ? "(%s)[%ld]" : "%s[%ld]",
                                                  inner, (long)type->length));
    if (type->name == type_long_double.name && t->emission->tier == TIER_GPU) {
        report_error(job, (struct place){0}, "a GPU has no long double");
        stop_at_errors(job);
    }
    const char *name = type->record ? spell_record(t, type->record)
                       : type->name ? spell_basic(t, type)
                                    : "kiln_function_";
    return *inner || *qualifier
               ? job_format(job, "%s%s%s%s", qualifier, name, *inner ? " " : "", inner)
               : name;
}

const char *spell_alignment(struct typed *t, const struct type *type, int asked)
{
    const int wanted = MAX(asked, type_alignment(type));
    while (type->kind == TYPE_ARRAY)
        type = type->base;
    const int64_t natural = type->record ? type->record->alignment : type->bytes;
    return wanted > natural ? job_format(t->job, " KILN_ALIGNED_(%d)", wanted) : "";
}

static void put_member(struct typed *t, const struct record *record, const struct member *member)
{
    const bool is_packed = record->is_packed || member->is_packed;
    const bool is_padding = member->is_bit_field && !member->name;
    put(t, "    ");
    put(t, spell_declaration(t, member->type, is_padding ? "" : spell_member(t, member)));
    if (member->is_bit_field)
        text_format(t->out, " : %d", member->bits);
    if (member->is_packed)
        put(t, " __attribute__((__packed__))");
    if (member->alignment > 0 && (is_packed || member->is_bit_field))
        text_format(t->out, " KILN_ALIGNED_(%d)", member->alignment);
    else if (!is_packed)
        put(t, spell_alignment(t, member->type, member->alignment));
    put(t, ";\n");
}

static void put_record(struct typed *t, struct record *record)
{
    const char *name = spell_record(t, record);
    /* NVRTC passes over the attribute. */
    const int packing = record->is_packed && t->emission->tier == TIER_GPU ? 1 : record->packing;
    if (packing > 0)
        text_format(t->out, "#pragma pack(push, %d)\n", packing);
    const char *tag = strchr(name, ' ');
    text_append(t->out, name, (size_t)(tag - name));
    if (record->asked_alignment > 0) /* NVRTC passes over one after the braces */
        text_format(t->out, " KILN_ALIGNED_(%d)", record->asked_alignment);
    text_format(t->out, "%s {\n", tag);
    for (size_t i = 0; i < record->members.count; i++)
        put_member(t, record, &record->members.items[i]);
    put(t, record->is_packed ? "} __attribute__((__packed__))" : "}");
    put(t, packing > 0 ? ";\n#pragma pack(pop)\n" : ";\n");
    if (record->bytes > 0)
        text_format(t->out, "KILN_SIZE_IS_(%ld, %s)\n", (long)record->bytes, name);
}

static int compare_records(const void *left, const void *right)
{
    const size_t a = (*(struct record *const *)left)->number,
                 b = (*(struct record *const *)right)->number;
    return (a > b) - (a < b);
}

void put_records(struct typed *t)
{
    for (size_t i = 0; i < t->records.count; i++) {
        struct record *record = t->records.items[i];
        text_format(t->out, "%s;\n", spell_record(t, record));
        for (size_t k = 0; k < record->members.count; k++)
            spell_declaration(t, record->members.items[k].type, "");
    }
    if (t->records.count > 1)
        qsort(t->records.items, t->records.count, sizeof(struct record *), compare_records);
    for (size_t i = 0; i < t->records.count; i++)
        put_record(t, t->records.items[i]);
}
