#include "tools/kiln/cache/catalog.h"
#include "tools/kiln/cache/history.h"
#include "tools/kiln/command.h"
#include "tools/kiln/display.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

struct audit {
    struct catalog catalog;
    bool repairs;
    json_t *problems;
    size_t left; /* unrepaired */
};

static void audit_free(struct audit *audit)
{
    catalog_free(&audit->catalog);
    json_decref(audit->problems);
}

/* `repair` is what was done about it, or null. */
static void add_problem(struct audit *audit, const char *path, const json_t *facts,
                        const char *problem, const char *repair)
{
    audit->left += !repair;
    document_append(&audit->problems,
                    json_pack("{s:o, s:O?, s:o, s:s?}", "path", document_string(path), "key",
                              json_object_get(facts, "key"), "problem", document_string(problem),
                              "repair", repair));
}

/* A repair is not a use, so the entry keeps its place in the order of eviction. */
static bool reset_hits(const struct folder_file *file)
{
    const int descriptor = open(file->path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    const bool written = entry_write_hits(descriptor, 0);
    if (written)
        futimens(descriptor, (const struct timespec[]){file->info.st_atim, file->info.st_mtim});
    return close(descriptor) == 0 && written;
}

static void examine_entry(struct audit *audit, const struct record *record)
{
    const bool sound = record->status == KILN_OK;
    if (sound && json_is_integer(json_object_get(record->facts, "hits")))
        return;
    SCOPED(text) problem = {0};
    text_add(&problem,
             sound ? "its hit count is damaged" : report_text_at(record->facts, "damage"));
    /* What this user cannot read may be sound. */
    const bool tried = audit->repairs && record->status != KILN_ERR_IO;
    const bool done =
        tried && (sound ? reset_hits(&record->file) : folder_remove(record->file.path));
    if (tried && !done)
        text_format(&problem, ", and it cannot be repaired: %m");
    const char *repair = sound ? "reset" : "removed";
    add_problem(audit, record->file.path, record->facts, text_string(&problem),
                done ? repair : NULL);
}

static void examine_journal(struct audit *audit)
{
    const struct folder *folder = &audit->catalog.cache.folder;
    const struct path path = folder_path_of(folder, "journal");
    SCOPED(history) history = {0};
    SCOPED(text) notes = {0};
    const bool failed = history_read(&history, folder, audit->repairs) != KILN_OK;
    const bool mended = audit->repairs && !failed;
    if (failed)
        add_problem(audit, path.text, NULL, kiln_last_error(), NULL);
    if (history.damaged)
        add_problem(audit, path.text, NULL, "its totals are damaged", mended ? "reset" : NULL);
    text_format(&notes, "%zu of its notes on misses %s damaged", history.damaged_notes,
                history.damaged_notes == 1 ? "is" : "are");
    if (history.damaged_notes > 0)
        add_problem(audit, path.text, NULL, text_string(&notes), mended ? "removed" : NULL);
}

static kiln_status print_audit(const struct audit *audit)
{
    const size_t count = json_array_size(audit->problems);
    for (size_t i = 0; i < count; i++) {
        const json_t *problem = json_array_get(audit->problems, i);
        const char *repair = report_text_at(problem, "repair");
        TRY(display_print_line("%s: %s%s%s", report_text_at(problem, "path"),
                               report_text_at(problem, "problem"), *repair ? "; " : "", repair));
    }
    return display_print_line("checked %s in %s: %s", report_entries(audit->catalog.count).text,
                              audit->catalog.cache.folder.path,
                              count == 0        ? "no damage"
                              : audit->left > 0 ? "damage found"
                                                : "all damage is repaired");
}

static kiln_status verify(struct request *request)
{
    SCOPED(audit) audit = {.repairs = request->values[FLAG_REPAIR], .problems = json_array()};
    struct catalog *catalog = &audit.catalog;
    TRY(request_expect_operand(request, NULL));
    TRY(catalog_open(catalog, request->device_options.items));
    const struct folder *folder = &catalog->cache.folder;
    if (request->values[FLAG_CACHE_DIR] && access(folder->path, F_OK) != 0)
        return FAIL(KILN_ERR_NOT_FOUND, "cannot verify %s: %m", folder->path);
    TRY(catalog_read(catalog, CATALOG_CHECKED));
    for (size_t i = 0; i < catalog->count; i++)
        examine_entry(&audit, &catalog->records[i]);
    examine_journal(&audit);
    if (request->values[FLAG_JSON] || !audit.problems)
        TRY(report_print_json(json_pack("{s:o, s:I, s:O}", "folder",
                                        document_string(catalog->cache.folder.path), "entries",
                                        (json_int_t)catalog->count, "problems", audit.problems)));
    else
        TRY(print_audit(&audit));
    if (audit.left == 0)
        return KILN_OK;
    return FAIL(KILN_ERR_INVALID, "the cache has %zu problem%s%s", audit.left,
                audit.left == 1 ? "" : "s",
                audit.repairs ? " left" : "; `kiln cache verify --repair` removes damage");
}

const struct command cache_verify_command = {
    .name = "cache verify",
    .summary = "check every file, and on request repair the cache",
    .synopsis = "[--repair] [FLAG]...",
    .details =
        "Checks all of each entry, its hit count, and the journal of hits and misses. The status\n"
        "is 1 if damage is left. Programs never load a damaged entry: they build it again.\n",
    .examples = "  kiln cache verify\n"
                "  kiln cache verify --repair --cache-dir /shared/kiln\n",
    .notes = "A file that you may not read stays. --json gives folder, entries and problems, each\n"
             "with path, key, problem and repair (null if none was made).\n",
    .flags = CACHE_FLAGS | FLAG(REPAIR),
    .run = verify,
};
