#include "tools/kiln/cache/catalog.h"
#include "tools/kiln/cache/disassembly.h"
#include "tools/kiln/command.h"
#include "tools/kiln/display.h"
#include "tools/kiln/table.h"

#include <string.h>
#include <strings.h>
#include <time.h>

#define CANDIDATES_SHOWN 10

static kiln_status find(struct catalog *catalog, const char *prefix, struct record **out)
{
    SCOPED(text) candidates = {0};
    size_t count = 0;
    for (size_t i = 0; i < catalog->count; i++) {
        const char *key = report_text_at(catalog->records[i].facts, "key");
        if (strncasecmp(key, prefix, strlen(prefix)) != 0)
            continue;
        *out = &catalog->records[i];
        if (count++ < CANDIDATES_SHOWN)
            text_format(&candidates, "\n  %s", key);
    }
    if (count == 0)
        return FAIL(KILN_ERR_NOT_FOUND,
                    "the key `%s` is not found in %s; `kiln cache ls` lists all", prefix,
                    catalog->cache.folder.path);
    if (count > 1)
        return FAIL(KILN_ERR_INVALID, "the key `%s` is ambiguous: %zu entries start with it%s%s",
                    prefix, count, text_string(&candidates),
                    count > CANDIDATES_SHOWN ? "\n  ..." : "");
    return KILN_OK;
}

/* As a shell would read them back. */
static void add_words(struct table *table, const char *title, const json_t *words)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=/.,:@%";
    SCOPED(text) line = {0};
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *word = report_text(json_array_get(words, i));
        const char *quote = *word && !word[strspn(word, plain)] ? "" : "'";
        text_format(&line, "%s%s", i ? " " : "", quote);
        for (; *word; word++)
            text_append(&line, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
        text_add(&line, quote);
    }
    TABLE_ADD_FACT(table, title, "%s", line.data ? line.data : "none");
}

static void add_moment(struct table *table, const char *title, double seconds)
{
    char date[64] = "?";
    struct tm parts;
    if (seconds > 0 && seconds < 1e11 && localtime_r(&(time_t){(time_t)seconds}, &parts))
        strftime(date, sizeof date, "%F %T %Z", &parts);
    TABLE_ADD_FACT(table, title, "%s (%s)", date, report_age(seconds).text);
}

static void add_inputs(struct table *table, const json_t *facts)
{
    const json_t *compiler = json_object_get(facts, "compiler");
    const json_t *kiln = json_object_get(facts, "kiln"), *hash = NULL;
    const char *title = "sources", *path = NULL;
    SCOPED(text) values = {0};
    facts_add_values(facts, &values);
    TABLE_ADD_FACT(table, "kernel", "%s", facts_kernel(facts));
    TABLE_ADD_FACT(table, "file", "%s", report_text_at(facts, "file"));
    TABLE_ADD_FACT(table, "values", "%s", values.length > 0 ? values.data : "none");
    json_object_foreach(json_object_get(facts, "files"), path, hash) {
        TABLE_ADD_FACT(table, title, "%s  %s", report_text(hash), path);
        title = "";
    }
    add_words(table, "defines", json_object_get(facts, "defines"));
    TABLE_ADD_FACT(table, "math", "%s", report_text_at(facts, "math"));
    add_words(table, "cflags", json_object_get(facts, "cflags"));
    TABLE_ADD_FACT(table, "compiler", "%s, %s (%s)", report_text_at(compiler, "version"),
                   report_text_at(compiler, "path"), report_text_at(compiler, "id"));
    TABLE_ADD_FACT(table, "cpu", "%s", report_text_at(facts, "cpu"));
    if (json_object_get(facts, "threads"))
        TABLE_ADD_FACT(table, "bounds", "threads %.0f, min_blocks %.0f",
                       report_number_at(facts, "threads"), report_number_at(facts, "min_blocks"));
    if (json_object_get(facts, "block_y") || json_object_get(facts, "block_z"))
        TABLE_ADD_FACT(table, "block", "y %.0f, z %.0f", MAX(1, report_number_at(facts, "block_y")),
                       MAX(1, report_number_at(facts, "block_z")));
    TABLE_ADD_FACT(table, "kiln", "%s (%s), ABI %.0f", report_text_at(kiln, "version"),
                   report_text_at(kiln, "id"), report_number_at(facts, "abi"));
}

static kiln_status print_facts(const json_t *facts)
{
    SCOPED(table) table = {.columns = "ll"};
    const char *log = report_text_at(facts, "log");
    TABLE_ADD_FACT(&table, "key", "%s", report_text_at(facts, "key"));
    add_inputs(&table, facts);
    add_moment(&table, "built", report_number_at(facts, "created"));
    TABLE_ADD_FACT(&table, "compile", "%s",
                   report_seconds(report_number_at(facts, "compile_seconds")).text);
    add_moment(&table, "last use", report_number_at(facts, "last_used"));
    if (json_is_integer(json_object_get(facts, "hits")))
        TABLE_ADD_FACT(&table, "hits", "%.0f", report_number_at(facts, "hits"));
    else
        TABLE_ADD_FACT(&table, "hits", "unknown: the count is damaged");
    TABLE_ADD_FACT(&table, "size", "%s", report_size(report_number_at(facts, "bytes")).text);
    TABLE_ADD_FACT(&table, "path", "%s", report_text_at(facts, "path"));
    add_words(&table, "command", json_object_get(facts, "command"));
    TABLE_ADD_FACT(&table, "log", "%s", *log ? "" : "empty");
    TRY(table_print(&table));
    display_print(log, strlen(log), stdout);
    return KILN_OK;
}

static kiln_status print_entry(const struct request *request, struct record *record,
                               const struct disk_entry *entry)
{
    SCOPED(text) source = {0};
    SCOPED(text) code = {0};
    if (request->values[FLAG_SOURCE]) {
        text_append(&source, entry->parts[ENTRY_SOURCE].data, entry->parts[ENTRY_SOURCE].length);
        TRY(text_check(&source));
        document_set(&record->facts, "source", document_string(source.data));
    }
    if (request->values[FLAG_DISASSEMBLE]) {
        if (strncmp(report_text_at(record->facts, "cpu"), "sm_", 3) == 0)
            return FAIL(KILN_ERR_UNAVAILABLE, "this is a GPU's code, which objdump cannot read");
        TRY(disassembly_make(entry->parts[ENTRY_CODE].data, entry->parts[ENTRY_CODE].length,
                             &code));
        document_set(&record->facts, "disassembly", document_string(code.data));
    }
    document_set(&record->facts, "path", document_string(record->file.path));
    if (request->values[FLAG_JSON] || !record->facts)
        return report_print_json(json_incref(record->facts));
    if (!source.data && !code.data)
        return print_facts(record->facts);
    display_print(text_string(&source), source.length, stdout);
    display_print(text_string(&code), code.length, stdout);
    return KILN_OK;
}

static kiln_status show(struct request *request)
{
    SCOPED(catalog) catalog = {0};
    struct record *record = NULL;
    TRY(request_expect_operand(request, "KEY"));
    TRY(catalog_open(&catalog, request->device_options.items));
    TRY(catalog_read(&catalog, CATALOG_NAMES));
    TRY(find(&catalog, request->operands.items[0], &record));
    struct disk_entry entry;
    kiln_status status = record_load(record, &catalog, &entry);
    if (status == KILN_OK)
        status = print_entry(request, record, &entry);
    else
        error_describe("%s%s: %s", record->file.path,
                       status == KILN_ERR_INVALID ? " is damaged" : "", kiln_last_error());
    entry_free(&entry);
    return status;
}

const struct command cache_show_command = {
    .name = "cache show",
    .summary = "show all about one entry, or its source or machine code",
    .synopsis = "KEY [FLAG]...",
    .details =
        "Checks one entry, and shows all that went into its key, and the compiler's command and\n"
        "log. KEY is any start of a key that only one entry has.\n",
    .examples = "  kiln cache show 3fa9\n"
                "  kiln cache show 3fa9 --source > specialised.c\n"
                "  kiln cache show 3fa9 --disassemble | grep -c vmulps\n",
    .notes =
        "--disassemble is for a CPU's entries. With --json, it and --source become the members\n"
        "disassembly and source.\n",
    .flags = CACHE_FLAGS | FLAG(SOURCE) | FLAG(DISASSEMBLE),
    .run = show,
};
