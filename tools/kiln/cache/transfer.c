#include "tools/kiln/cache/transfer.h"

#include "tools/kiln/display.h"

#include <fcntl.h>
#include <string.h>

#define PROBLEMS_SHOWN 20

struct transfer {
    struct catalog from, to; /* the records of `to` are what it held before */
    struct catalog chosen;
    size_t copied, present, evicted;
    json_t *problems;
};

static void transfer_free(struct transfer *transfer)
{
    catalog_free(&transfer->from);
    catalog_free(&transfer->to);
    catalog_free(&transfer->chosen);
    json_decref(transfer->problems);
}

static void add_problem(struct transfer *transfer, const struct record *record, const char *problem)
{
    document_append(&transfer->problems,
                    json_pack("{s:o, s:s, s:o}", "path", document_string(record->file.path), "key",
                              key_format(record->file.key).text, "problem",
                              document_string(problem)));
}

/* The same for all entries of one source text, wherever its files were. */
static struct key_text name_source(const json_t *facts)
{
    struct key key = {0};
    const char *path = NULL;
    const json_t *hash = NULL;
    json_object_foreach(json_object_get(facts, "files"), path, hash)
        key_add_string(&key, report_text(hash));
    return key_format(key);
}

/* A source that libtcc refuses cannot be opened without the entry of its declarations, so that
 * comes along with any of its kernels. */
static kiln_status choose(struct transfer *transfer, const struct filter *filter)
{
    const struct catalog *from = &transfer->from;
    json_auto_t *sources = json_object(), *all = catalog_facts(from);
    filter_warn_of_unmatched(filter, all);
    for (size_t i = 0; i < from->count; i++)
        if (from->records[i].status == KILN_OK && filter_passes(filter, from->records[i].facts))
            document_set(&sources, name_source(from->records[i].facts).text, json_true());
    if (!sources)
        return FAIL_NO_MEMORY();
    for (size_t i = 0; i < from->count; i++) {
        struct record record = from->records[i];
        if (!filter_passes(filter, record.facts) &&
            (*report_text_at(record.facts, "kernel") ||
             !json_object_get(sources, name_source(record.facts).text)))
            continue;
        json_incref(record.facts);
        TRY(catalog_add(&transfer->chosen, record));
    }
    if (transfer->chosen.count == 0)
        return FAIL(KILN_ERR_NOT_FOUND, "%s holds no entry%s", from->cache.folder.path,
                    from->count > 0 ? " that passes the filters"
                                    : ": a cache has them in its subfolder " FOLDER_FORMAT);
    return KILN_OK;
}

/* What cannot fit is refused before it has pushed anything out. */
static kiln_status check_room(const struct transfer *transfer)
{
    const uint64_t needed = catalog_disk_bytes(&transfer->chosen);
    const uint64_t room = disk_cache_room(&transfer->to.cache);
    if (needed <= room)
        return KILN_OK;
    return FAIL(KILN_ERR_NO_MEMORY,
                "nothing was copied: the entries take %s, and a cache_size of %s is sure to keep "
                "only %s. Raise KILN_CACHE_SIZE, or pick fewer with the filters",
                report_size((double)needed).text,
                report_size((double)transfer->to.cache.limit).text, report_size((double)room).text);
}

static struct path path_in(const struct catalog *catalog, const struct folder_file *file)
{
    return folder_path_of_entry(&catalog->cache.folder,
                                (struct entry_id){{.high = file->request_high}, file->key});
}

static kiln_status store(struct transfer *transfer, struct disk_entry *entry)
{
    const struct disk_cache *cache = &transfer->to.cache;
    const struct path path = folder_path_of_entry(&cache->folder, entry->id);
    struct disk_entry there;
    if (disk_cache_find(cache, entry->id, &there) == KILN_OK) {
        entry_free(&there);
        utimensat(AT_FDCWD, path.text, NULL, AT_SYMLINK_NOFOLLOW); /* lest the rest evict it */
        transfer->present++;
        return KILN_OK;
    }
    entry->hits = 0;
    TRY(disk_cache_publish(cache, entry));
    transfer->copied++;
    return KILN_OK;
}

/* A fault of the destination would be every entry's, so it ends the copying. */
static kiln_status copy_all(struct transfer *transfer)
{
    for (size_t i = 0; i < transfer->chosen.count; i++) {
        struct record *record = &transfer->chosen.records[i];
        struct disk_entry entry;
        kiln_status status = KILN_OK;
        if (record_load(record, &transfer->from, &entry) == KILN_OK)
            status = store(transfer, &entry);
        else
            add_problem(transfer, record, kiln_last_error());
        entry_free(&entry);
        json_decrefp(&record->facts);
        if (status != KILN_OK)
            return FAIL(status, "stopped after %zu of %s: %s", i,
                        report_entries(transfer->chosen.count).text, kiln_last_error());
    }
    return KILN_OK;
}

static void count_losses(struct transfer *transfer)
{
    struct stat info;
    for (size_t i = 0; i < transfer->to.count; i++)
        transfer->evicted += lstat(transfer->to.records[i].file.path, &info) != 0;
    for (size_t i = 0; i < transfer->chosen.count; i++) {
        const struct record *record = &transfer->chosen.records[i];
        if (record->status == KILN_OK &&
            lstat(path_in(&transfer->to, &record->file).text, &info) != 0)
            add_problem(transfer, record, "it was evicted again: is cache_size too small?");
    }
}

static kiln_status print_report(const struct transfer *transfer, bool json)
{
    const char *from = transfer->from.cache.folder.path, *to = transfer->to.cache.folder.path;
    if (json || !transfer->problems)
        return report_print_json(
            json_pack("{s:o, s:o, s:I, s:I, s:I, s:O}", "from", document_string(from), "to",
                      document_string(to), "copied", (json_int_t)transfer->copied, "already_there",
                      (json_int_t)transfer->present, "evicted", (json_int_t)transfer->evicted,
                      "problems", transfer->problems));
    SCOPED(text) rest = {0};
    if (transfer->present > 0)
        text_format(&rest, "; %zu already there", transfer->present);
    if (transfer->evicted > 0)
        text_format(&rest, "; %zu evicted to make room", transfer->evicted);
    return display_print_line("copied %s to %s%s", report_entries(transfer->copied).text, to,
                              text_string(&rest));
}

static kiln_status report_problems(const json_t *problems)
{
    const size_t count = json_array_size(problems);
    SCOPED(text) list = {0};
    for (size_t i = 0; i < MIN(count, PROBLEMS_SHOWN); i++)
        text_format(&list, "\n  %s: %s", report_text_at(json_array_get(problems, i), "path"),
                    report_text_at(json_array_get(problems, i), "problem"));
    if (count == 0)
        return KILN_OK;
    return FAIL(KILN_ERR_INVALID, "%s left out, as damaged or lost:%s%s",
                report_entries(count).text, text_string(&list),
                count > PROBLEMS_SHOWN ? "\n  ... (--json names all)" : "");
}

kiln_status transfer_perform(struct request *request, enum transfer_way way)
{
    SCOPED(transfer) transfer = {.problems = json_array()};
    struct catalog *cache = way == TRANSFER_EXPORT ? &transfer.from : &transfer.to;
    struct catalog *operand = way == TRANSFER_EXPORT ? &transfer.to : &transfer.from;
    struct filter filter;
    TRY(request_expect_operand(request, "DIR"));
    TRY(filter_read(&filter, request));
    TRY(catalog_open(cache, request->device_options.items));
    TRY(catalog_open_operand(operand, request->operands.items[0]));
    struct stat info;
    if (way == TRANSFER_IMPORT && stat(operand->cache.folder.path, &info) != 0)
        return FAIL(KILN_ERR_NOT_FOUND, "cannot read %s: %m", operand->cache.folder.path);
    TRY(catalog_read(&transfer.from, CATALOG_METADATA));
    TRY(catalog_read(&transfer.to, CATALOG_NAMES));
    TRY(choose(&transfer, &filter));
    TRY(check_room(&transfer));
    TRY(copy_all(&transfer));
    count_losses(&transfer);
    TRY(print_report(&transfer, request->values[FLAG_JSON]));
    return report_problems(transfer.problems);
}
