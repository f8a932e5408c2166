#include "base/clock.h"
#include "tools/kiln/cache/catalog.h"
#include "tools/kiln/cache/history.h"
#include "tools/kiln/command.h"
#include "tools/kiln/table.h"

static json_t *gather(const struct catalog *catalog, const struct history *history)
{
    json_int_t damaged = 0, unused = 0;
    double compile_seconds = 0;
    for (size_t i = 0; i < catalog->count; i++) {
        const json_t *facts = catalog->records[i].facts, *hits = json_object_get(facts, "hits");
        damaged += catalog->records[i].status != KILN_OK;
        unused += json_is_integer(hits) && json_integer_value(hits) == 0;
        compile_seconds += report_number_at(facts, "compile_seconds");
    }
    const double lookups = (double)history->hits + (double)history->misses;
    return json_pack(
        "{s:o, s:I, s:I, s:I, s:I, s:I, s:f, s:I, s:I, s:o, s:f, s:b}", "folder",
        document_string(catalog->cache.folder.path), "entries", (json_int_t)catalog->count,
        "damaged", damaged, "never_hit", unused, "bytes", (json_int_t)catalog_disk_bytes(catalog),
        "limit_bytes", (json_int_t)catalog->cache.limit, "compile_seconds", compile_seconds, "hits",
        (json_int_t)history->hits, "misses", (json_int_t)history->misses, "hit_rate",
        lookups > 0 ? json_real((double)history->hits / lookups) : json_null(), "saved_seconds",
        (double)history->time_saved / SECOND, "journal_damaged", history->damaged);
}

static kiln_status print_facts(const json_t *facts)
{
    SCOPED(table) table = {.columns = "ll"};
    TABLE_ADD_FACT(&table, "folder", "%s", report_text_at(facts, "folder"));
    TABLE_ADD_FACT(&table, "entries", "%.0f (%.0f never hit, %.0f damaged)",
                   report_number_at(facts, "entries"), report_number_at(facts, "never_hit"),
                   report_number_at(facts, "damaged"));
    TABLE_ADD_FACT(&table, "size", "%s of %s", report_size(report_number_at(facts, "bytes")).text,
                   report_size(report_number_at(facts, "limit_bytes")).text);
    TABLE_ADD_FACT(&table, "built in", "%s",
                   report_seconds(report_number_at(facts, "compile_seconds")).text);
    if (json_is_true(json_object_get(facts, "journal_damaged"))) {
        TABLE_ADD_FACT(&table, "hit rate", "unknown: the journal is damaged");
        return table_print(&table);
    }
    TABLE_ADD_FACT(&table, "hits", "%.0f", report_number_at(facts, "hits"));
    TABLE_ADD_FACT(&table, "misses", "%.0f", report_number_at(facts, "misses"));
    if (json_is_real(json_object_get(facts, "hit_rate")))
        TABLE_ADD_FACT(&table, "hit rate", "%.1f%%", 100 * report_number_at(facts, "hit_rate"));
    TABLE_ADD_FACT(&table, "time saved", "%s",
                   report_seconds(report_number_at(facts, "saved_seconds")).text);
    return table_print(&table);
}

static kiln_status stats(struct request *request)
{
    SCOPED(catalog) catalog = {0};
    SCOPED(history) history = {0};
    TRY(request_expect_operand(request, NULL));
    TRY(catalog_open(&catalog, request->device_options.items));
    TRY(catalog_read(&catalog, CATALOG_METADATA));
    TRY(history_read(&history, &catalog.cache.folder, false));
    json_auto_t *facts = gather(&catalog, &history);
    return request->values[FLAG_JSON] || !facts ? report_print_json(json_incref(facts))
                                                : print_facts(facts);
}

const struct command cache_stats_command = {
    .name = "cache stats",
    .summary = "show the size, the hit rate and the time saved",
    .synopsis = "[FLAG]...",
    .details =
        "Hits and misses are those of all programs that could write to the cache since it was\n"
        "last cleared. The time saved is the sum of the compile times of all hits.\n",
    .examples = "  kiln cache stats\n"
                "  kiln cache stats --cache-dir /shared/kiln --json\n",
    .notes =
        "Sizes count whole 4 KiB pages, as cache_size does. --json gives folder, entries,\n"
        "damaged, never_hit, bytes, limit_bytes, compile_seconds, hits, misses, hit_rate (null\n"
        "before the first look-up), saved_seconds and journal_damaged.\n",
    .flags = CACHE_FLAGS,
    .run = stats,
};
