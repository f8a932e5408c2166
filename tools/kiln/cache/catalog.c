#include "tools/kiln/cache/catalog.h"

#include "base/clock.h"
#include "base/options.h"

#include <stdlib.h>
#include <string.h>

static kiln_status check_shape(const struct folder *folder)
{
    struct stat info;
    if (stat(folder->path, &info) == 0 && !S_ISDIR(info.st_mode))
        return FAIL(KILN_ERR_INVALID, "%s is not a folder", folder->path);
    return folder_check_way(folder, folder_path_of(folder, ""));
}

kiln_status catalog_open(struct catalog *catalog, const char *const *options)
{
    struct folder *folder = &catalog->cache.folder;
    struct options resolved;
    TRY(options_resolve(&resolved, options));
    catalog->cache.limit = (uint64_t)resolved.values[OPTION_CACHE_SIZE].number;
    kiln_status status = folder_locate(folder, resolved.values[OPTION_CACHE_DIR].text);
    options_free(&resolved);
    if (status == KILN_OK)
        status = folder_check_trust(folder);
    if (status != KILN_OK)
        return FAIL(status, "no disk cache: %s", kiln_last_error());
    return check_shape(folder);
}

kiln_status catalog_open_operand(struct catalog *catalog, const char *path)
{
    /* As an operand, these are names like any other. */
    const bool is_word = strcmp(path, "off") == 0 || strcmp(path, "auto") == 0;
    SCOPED(text) option = {0};
    text_format(&option, "%s%s", path, is_word ? "/." : "");
    TRY(text_check(&option));
    catalog->cache.limit = (uint64_t)option_specs[OPTION_CACHE_SIZE].maximum;
    TRY(folder_locate(&catalog->cache.folder, option.data));
    return check_shape(&catalog->cache.folder);
}

static kiln_status describe_entry(const struct disk_entry *entry, json_t **facts)
{
    json_error_t error;
    *facts = json_loadb(entry->parts[ENTRY_METADATA].data, entry->parts[ENTRY_METADATA].length, 0,
                        &error);
    if (!*facts && json_error_code(&error) == json_error_out_of_memory)
        return FAIL_NO_MEMORY();
    if (!json_is_object(*facts)) {
        json_decrefp(facts);
        return FAIL(KILN_ERR_INVALID, "its metadata is not a JSON object");
    }
    document_set(facts, "tier", json_string(report_tier(KILN_TIER_NATIVE)));
    document_set(facts, "compile_seconds", json_real((double)entry->compile_time / SECOND));
    document_set(facts, "hits", entry->hits < 0 ? json_null() : json_integer(entry->hits));
    return *facts ? KILN_OK : FAIL_NO_MEMORY();
}

/* `status` is that of reading the entry, which is null if it was not read. */
static kiln_status describe(struct record *record, kiln_status status,
                            const struct disk_entry *entry)
{
    const struct stat *info = &record->file.info;
    json_t **facts = &record->facts;
    json_decrefp(facts);
    if (entry && status == KILN_OK)
        status = describe_entry(entry, facts);
    if (status == KILN_ERR_NOT_FOUND)
        error_describe("it has just been removed");
    record->status = status;
    if (!*facts)
        *facts = json_object();
    document_set(facts, "key", json_string(key_format(record->file.key).text));
    document_set(facts, "bytes", json_integer(info->st_size));
    document_set(facts, "last_used",
                 json_real((double)info->st_mtim.tv_sec + (double)info->st_mtim.tv_nsec / SECOND));
    document_set(facts, "damage", document_string(status == KILN_OK ? NULL : kiln_last_error()));
    return *facts && status != KILN_ERR_NO_MEMORY ? KILN_OK : FAIL_NO_MEMORY();
}

kiln_status record_load(struct record *record, const struct catalog *catalog,
                        struct disk_entry *entry)
{
    *entry = (struct disk_entry){0};
    TRY(describe(record, disk_cache_read_file(&catalog->cache, &record->file, entry), entry));
    return record->status;
}

kiln_status catalog_add(struct catalog *catalog, struct record record)
{
    json_auto_t *facts = record.facts;
    if (catalog->count == catalog->capacity) {
        const size_t capacity = 2 * catalog->capacity + 64;
        struct record *records = reallocarray(catalog->records, capacity, sizeof *records);
        if (!records)
            return FAIL_NO_MEMORY();
        catalog->records = records;
        catalog->capacity = capacity;
    }
    if (record.file.path && !(record.file.path = strdup(record.file.path)))
        return FAIL_NO_MEMORY();
    record.facts = json_incref(facts);
    catalog->records[catalog->count++] = record;
    return KILN_OK;
}

struct reading {
    struct catalog *catalog;
    enum catalog_depth depth;
};

static kiln_status read_file(const struct folder_file *file, void *context)
{
    const struct reading *reading = context;
    const struct disk_cache *cache = &reading->catalog->cache;
    struct record record = {.file = *file};
    struct disk_entry entry = {0};
    if (file->temporary)
        return KILN_OK;
    kiln_status status =
        reading->depth == CATALOG_CHECKED    ? disk_cache_read_file(cache, file, &entry)
        : reading->depth == CATALOG_METADATA ? disk_cache_peek_file(cache, file, &entry)
                                             : KILN_OK;
    status = describe(&record, status, reading->depth == CATALOG_NAMES ? NULL : &entry);
    entry_free(&entry);
    if (status != KILN_OK || record.status == KILN_ERR_NOT_FOUND) {
        json_decref(record.facts);
        return status;
    }
    json_object_del(record.facts, "command");
    json_object_del(record.facts, "log");
    return catalog_add(reading->catalog, record);
}

kiln_status catalog_read(struct catalog *catalog, enum catalog_depth depth)
{
    return folder_walk(&catalog->cache.folder, read_file, &(struct reading){catalog, depth});
}

json_t *catalog_facts(const struct catalog *catalog)
{
    json_t *all = json_array();
    for (size_t i = 0; i < catalog->count; i++)
        document_append(&all, json_incref(catalog->records[i].facts));
    return all;
}

uint64_t catalog_disk_bytes(const struct catalog *catalog)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < catalog->count; i++)
        bytes += disk_cache_footprint((uint64_t)catalog->records[i].file.info.st_size);
    return bytes;
}

void catalog_free(struct catalog *catalog)
{
    for (size_t i = 0; i < catalog->count; i++) {
        free((char *)catalog->records[i].file.path);
        json_decref(catalog->records[i].facts);
    }
    free(catalog->records);
    folder_free(&catalog->cache.folder);
}

const char *facts_kernel(const json_t *facts)
{
    const char *name = json_string_value(json_object_get(facts, "kernel"));
    return !name ? "?" : *name ? name : "(declarations)";
}

void facts_add_values(const json_t *facts, struct text *out)
{
    json_t *values = json_object_get(facts, "values"), *value = NULL;
    const char *name = NULL, *before = "";
    json_object_foreach(values, name, value) {
        text_format(out, "%s%s=%s", before, name, report_text(value));
        before = " ";
    }
}

const char *path_last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
