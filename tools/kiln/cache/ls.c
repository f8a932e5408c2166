#include "base/clock.h"
#include "cache/live.h"
#include "tools/kiln/cache/catalog.h"
#include "tools/kiln/cache/filter.h"
#include "tools/kiln/command.h"
#include "tools/kiln/table.h"

#include <stdlib.h>
#include <string.h>

enum source { ON_DISK = 1, IN_PROCESS = 2 };

static const struct column {
    const char *name, *member;
    unsigned sources;
} sortable[] = {
    {"used", "last_used", ON_DISK},
    {"launches", "launches", IN_PROCESS},
    {"hits", "hits", ON_DISK | IN_PROCESS},
    {"size", "bytes", ON_DISK | IN_PROCESS},
    {"compile", "compile_seconds", ON_DISK | IN_PROCESS},
    {"kernel", "kernel", ON_DISK | IN_PROCESS},
    {"file", "file", ON_DISK | IN_PROCESS},
    {"key", "key", ON_DISK | IN_PROCESS},
};

struct listing {
    struct catalog catalog;
    struct filter filter;
    int64_t process, limit;
    const char *sorted_by;
    bool reversed;
    json_t *rows;
};

static void listing_free(struct listing *listing)
{
    catalog_free(&listing->catalog);
    json_decref(listing->rows);
}

static kiln_status read_order(struct listing *listing, struct request *request)
{
    const char *name = request->values[FLAG_SORT];
    SCOPED(text) valid = {0};
    listing->reversed = request->values[FLAG_REVERSE];
    for (size_t i = 0; i < COUNT_OF(sortable); i++) {
        if (!(sortable[i].sources & (listing->process ? IN_PROCESS : ON_DISK)))
            continue;
        listing->sorted_by = sortable[i].member;
        if (!name || strcmp(name, sortable[i].name) == 0)
            return KILN_OK;
        text_add_item(&valid, sortable[i].name);
    }
    return MISUSE(request, "--sort takes one of %s, not `%s`", text_string(&valid), name);
}

static kiln_status read_process(struct listing *listing)
{
    json_auto_t *kernels = json_array();
    TRY(live_list_process((pid_t)listing->process, &kernels));
    for (size_t i = 0; i < json_array_size(kernels); i++)
        TRY(catalog_add(&listing->catalog,
                        (struct record){.facts = json_incref(json_array_get(kernels, i))}));
    return KILN_OK;
}

/* Numbers fall and names rise. */
static int compare_records(const void *left, const void *right, void *context)
{
    const struct listing *listing = context;
    const json_t *a = ((const struct record *)left)->facts;
    const json_t *b = ((const struct record *)right)->facts;
    const char *member = listing->sorted_by;
    const double x = report_number_at(a, member), y = report_number_at(b, member);
    int order =
        x != y ? (x < y) - (x > y) : strcmp(report_text_at(a, member), report_text_at(b, member));
    if (order == 0)
        order = strcmp(report_text_at(a, "key"), report_text_at(b, "key"));
    return listing->reversed ? -order : order;
}

static kiln_status select_rows(struct listing *listing)
{
    struct catalog *catalog = &listing->catalog;
    if (catalog->count > 0)
        qsort_r(catalog->records, catalog->count, sizeof *catalog->records, compare_records,
                listing);
    json_auto_t *all = catalog_facts(catalog);
    filter_warn_of_unmatched(&listing->filter, all);
    listing->rows = json_array();
    for (size_t i = 0; i < catalog->count; i++)
        if ((int64_t)json_array_size(listing->rows) < listing->limit &&
            filter_passes(&listing->filter, catalog->records[i].facts))
            document_append(&listing->rows, json_incref(catalog->records[i].facts));
    return listing->rows ? KILN_OK : FAIL_NO_MEMORY();
}

static void add_row(struct table *table, const json_t *facts)
{
    const char *damage = report_text_at(facts, "damage");
    const double compile_seconds = report_number_at(facts, "compile_seconds");
    SCOPED(text) values = {0};
    facts_add_values(facts, &values);
    table_add(table, "%.*s", SHORT_KEY, report_text_at(facts, "key"));
    table_add(table, "%s", *damage ? "(damaged)" : facts_kernel(facts));
    table_add(table, "%s", report_text_at(facts, "file"));
    table_add(table, "%s", report_text_at(facts, "tier"));
    table_add(table, "%s", report_size(report_number_at(facts, "bytes")).text);
    table_add(table, "%s", *damage ? "" : report_seconds(compile_seconds).text);
    if (json_is_integer(json_object_get(facts, "hits")))
        table_add(table, "%.0f", report_number_at(facts, "hits"));
    else
        table_add(table, "%s", *damage ? "" : "?");
    if (json_object_get(facts, "last_used"))
        table_add(table, "%s", report_age(report_number_at(facts, "last_used")).text);
    else
        table_add(table, "%.0f", report_number_at(facts, "launches"));
    table_add(table, "%s%s", damage, text_string(&values));
}

static kiln_status print_rows(const struct listing *listing)
{
    SCOPED(table) table = {.columns = "llplrrrrl"};
    table_add_titles(&table, "KEY\tKERNEL\tFILE\tTIER\tSIZE\tCOMPILE\tHITS");
    table_add_titles(&table, listing->process ? "LAUNCHES\tVALUES" : "LAST USE\tVALUES");
    for (size_t i = 0; i < json_array_size(listing->rows); i++)
        add_row(&table, json_array_get(listing->rows, i));
    return table_print(&table);
}

static kiln_status ls(struct request *request)
{
    SCOPED(listing) listing = {.limit = INT64_MAX};
    TRY(request_expect_operand(request, NULL));
    TRY(request_number(request, FLAG_PID, 1, INT32_MAX, &listing.process));
    TRY(request_number(request, FLAG_LIMIT, 1, INT64_MAX, &listing.limit));
    TRY(filter_read(&listing.filter, request));
    TRY(read_order(&listing, request));
    if (listing.process) {
        if (request->values[FLAG_OLDER_THAN] || request->values[FLAG_NEWER_THAN])
            return MISUSE(request, "with --pid there is no time of last use to filter by");
        TRY(read_process(&listing));
    } else {
        TRY(catalog_open(&listing.catalog, request->device_options.items));
        TRY(catalog_read(&listing.catalog, CATALOG_METADATA));
    }
    TRY(select_rows(&listing));
    if (!request->values[FLAG_JSON])
        return print_rows(&listing);
    return report_print_json(json_pack("{s:o, s:O}", listing.process ? "pid" : "folder",
                                       listing.process
                                           ? json_integer(listing.process)
                                           : document_string(listing.catalog.cache.folder.path),
                                       "entries", listing.rows));
}

const struct command cache_ls_command = {
    .name = "cache ls",
    .summary = "list the entries on disk, or the kernels of a running program",
    .synopsis = "[FLAG]...",
    .details =
        "Lists the disk cache, the last used first. It reads only the start of each entry: `kiln\n"
        "cache verify` finds all damage. With --pid it lists the kernels in the memory of one of\n"
        "your running programs, the most launched first, and does not disturb it.\n"
        "COLUMN is used, hits, size, compile or launches, which fall, or kernel, file or key.\n",
    .examples = "  kiln cache ls\n"
                "  kiln cache ls --kernel 'blur*' --value radius=3\n"
                "  kiln cache ls --sort compile --limit 10\n"
                "  kiln cache ls --pid 4242 --json\n",
    .notes =
        "Repeat --kernel or --file for any of several, and --value for all. Paths match if they\n"
        "end alike, and values as numbers; give a table of more than 4 as it is shown here. An\n"
        "entry too damaged to name its kernel passes those three. AGE takes s, min, h, d, w, mo\n"
        "(30 days) and y, or the words in full.\n"
        "\n"
        "--json gives folder or pid, and entries, each with key, kernel, file, values, tier,\n"
        "bytes, compile_seconds and hits. On disk they also have last_used (seconds since 1970),\n"
        "damage (null or the reason) and the rest of their metadata; in a process, launches. The\n"
        "kernel (declarations), or \"\" in JSON, is an entry of 0.1.0 that holds none.\n",
    .flags = CACHE_FLAGS | FILTER_FLAGS | FLAG(PID) | FLAG(SORT) | FLAG(REVERSE) | FLAG(LIMIT),
    .run = ls,
};
