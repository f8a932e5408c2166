#include "base/clock.h"
#include "src/device/inspect.h"
#include "tools/kiln/cache/catalog.h"
#include "tools/kiln/cache/difference.h"
#include "tools/kiln/cache/filter.h"
#include "tools/kiln/cache/history.h"
#include "tools/kiln/command.h"
#include "tools/kiln/display.h"
#include "tools/kiln/probe.h"
#include "tools/kiln/table.h"

#include <stdlib.h>
#include <string.h>

#define MISSES_SHOWN 20

/* A build that was asked for: an entry, a recent miss, or both. Times are seconds since the epoch.
 */
struct sighting {
    json_t *facts; /* null for a miss whose note is damaged */
    const struct record *record;
    const struct journal_miss *miss;
    double known_by, last_seen;
    bool was_lost; /* it was missed after it had been stored */
};

struct inquiry {
    struct catalog catalog;
    struct history history;
    const struct request *request;
    struct sighting *sightings; /* first one for each of the history's misses */
    size_t count;
    json_t *versions; /* of compilers, by id; "" where it cannot be had */
};

/* The journal has only the latest time of a miss that came again. */
static bool came_again(const struct journal_miss *miss)
{
    return miss->count != 1 || miss->tries > 0;
}

static void add_entry(struct inquiry *inquiry, const struct record *record)
{
    struct sighting *sighting = inquiry->sightings;
    while (sighting < inquiry->sightings + inquiry->history.count &&
           sighting->miss->key != record->file.key.low)
        sighting++;
    if (sighting == inquiry->sightings + inquiry->history.count)
        sighting = &inquiry->sightings[inquiry->count++];
    sighting->record = record;
    if (record->status != KILN_OK)
        return;
    /* The time of creation is in whole seconds. */
    const double used = report_number_at(record->facts, "last_used");
    const double built_by = MIN(used, report_number_at(record->facts, "created") + 1);
    const json_t *compiler = json_object_get(record->facts, "compiler");
    sighting->facts = record->facts;
    sighting->known_by = sighting->miss ? MIN(sighting->known_by, built_by) : built_by;
    sighting->last_seen = MAX(sighting->last_seen, used);
    document_set(&inquiry->versions, report_text_at(compiler, "id"),
                 json_string(report_text_at(compiler, "version")));
}

static kiln_status gather_sightings(struct inquiry *inquiry)
{
    inquiry->sightings =
        calloc(inquiry->history.count + inquiry->catalog.count + 1, sizeof *inquiry->sightings);
    if (!inquiry->sightings)
        return FAIL_NO_MEMORY();
    for (size_t i = 0; i < inquiry->history.count; i++) {
        const struct past_miss *miss = &inquiry->history.recent[i];
        const double time = (double)miss->slot.time / SECOND;
        inquiry->sightings[inquiry->count++] =
            (struct sighting){miss->note, NULL, &miss->slot, time, time, miss->was_lost};
    }
    for (size_t i = 0; i < inquiry->catalog.count; i++)
        add_entry(inquiry, &inquiry->catalog.records[i]);
    return KILN_OK;
}

/* The version of the compiler `name`, if that is still the one that `id` stands for. */
static json_t *ask_compiler(const char *name, const char *id)
{
    SCOPED(text) option = {0};
    kiln_device *device = NULL;
    text_format(&option, "cc=%s", name);
    if (kiln_device_open("host", (const char *const[]){PROBE_OPTIONS, option.data, NULL},
                         &device) != KILN_OK)
        return NULL;
    const bool is_same = starts_with(key_format(device_compiler_identity(device)).text, id);
    json_auto_t *facts = is_same ? probe_compiler(device, "rtc=native") : NULL;
    kiln_device_close(device);
    return json_incref(json_object_get(facts, "version"));
}

/* A path in a journal that another user could have written is not started. */
static json_t *find_version(const struct inquiry *inquiry, const char *path, const char *id)
{
    struct options options;
    if (!*id || options_resolve(&options, inquiry->request->device_options.items) != KILN_OK)
        return NULL;
    json_t *version = ask_compiler(options.values[OPTION_CC].text, id);
    options_free(&options);
    struct stat info;
    if (!version &&
        lstat(folder_path_of(&inquiry->catalog.cache.folder, "journal").text, &info) == 0 &&
        folder_trusts_file(&(struct folder){.named = false}, &info))
        version = ask_compiler(path, id);
    return version;
}

/* A note knows its compiler only by path and id. */
static void learn_version(struct inquiry *inquiry, json_t *compiler)
{
    const char *id = report_text_at(compiler, "id");
    if (json_object_get(compiler, "version"))
        return;
    if (!json_object_get(inquiry->versions, id)) {
        json_t *version = find_version(inquiry, report_text_at(compiler, "path"), id);
        document_set(&inquiry->versions, id, version ? version : json_string(""));
    }
    json_object_set(compiler, "version", json_object_get(inquiry->versions, id));
}

/* The one with the fewest differences among those from before the miss, and of these the one that
 * was wanted last. */
static const struct sighting *find_nearest(const struct inquiry *inquiry,
                                           const struct sighting *missed, double time)
{
    const struct sighting *best = NULL;
    size_t best_count = SIZE_MAX;
    double best_seen = 0;
    for (size_t i = 0; i < inquiry->count; i++) {
        const struct sighting *other = &inquiry->sightings[i];
        const bool earlier = other->known_by < time;
        if (other == missed || !(earlier || (other->miss && came_again(other->miss))) ||
            !difference_is_meaningful(other->facts, missed->facts))
            continue;
        const size_t count = difference_count(other->facts, missed->facts);
        const double seen = other->last_seen < time ? other->last_seen
                            : earlier               ? other->known_by
                                                    : 0;
        if (count < best_count || (count == best_count && seen > best_seen)) {
            best = other;
            best_count = count;
            best_seen = seen;
        }
    }
    return best;
}

static json_t *list_differences(struct inquiry *inquiry, const json_t *before, const json_t *after)
{
    json_t *old = json_object_get(before, "compiler"), *new = json_object_get(after, "compiler");
    if (strcmp(report_text_at(old, "id"), report_text_at(new, "id")) != 0) {
        learn_version(inquiry, old);
        learn_version(inquiry, new);
    }
    return difference_describe(before, after);
}

enum cause { CAUSE_UNKNOWN, CAUSE_FIRST, CAUSE_CHANGED, CAUSE_UNBUILT, CAUSE_LOST };

#define NOT_YET_BUILT "asked for before, but not yet built"

static const struct {
    const char *name, *words;
} causes[] = {
    [CAUSE_UNKNOWN] = {"unknown", "unknown: the note of this miss is damaged"},
    [CAUSE_FIRST] = {"first", "first time this kernel was seen"},
    [CAUSE_CHANGED] = {"changed", ""},
    [CAUSE_UNBUILT] = {"identical", NOT_YET_BUILT},
    [CAUSE_LOST] = {"identical", "nothing changed: its build was evicted or damaged"},
};

static json_t *put_in_words(enum cause cause, const json_t *differences, bool is_repeated)
{
    SCOPED(text) words = {0};
    text_add(&words, causes[cause].words);
    for (size_t i = 0; i < json_array_size(differences); i++)
        text_format(&words, "%s%s", i ? ", " : "", report_text(json_array_get(differences, i)));
    text_add(&words, cause == CAUSE_CHANGED && is_repeated ? " (" NOT_YET_BUILT ")" : "");
    return words.failed ? NULL : document_string(words.data);
}

static json_t *explain(struct inquiry *inquiry, const struct sighting *missed)
{
    const double time = (double)missed->miss->time / SECOND;
    const struct record *record = missed->record;
    const bool is_repeated = came_again(missed->miss),
               was_lost = missed->was_lost || missed->known_by < time;
    const struct sighting *nearest = was_lost ? NULL : find_nearest(inquiry, missed, time);
    json_auto_t *differences =
        nearest ? list_differences(inquiry, nearest->facts, missed->facts) : json_array();
    const enum cause cause = was_lost        ? CAUSE_LOST
                             : nearest       ? CAUSE_CHANGED
                             : is_repeated   ? CAUSE_UNBUILT
                             : missed->facts ? CAUSE_FIRST
                                             : CAUSE_UNKNOWN;
    const char *state = !record ? "absent" : record->status == KILN_OK ? "stored" : "damaged";
    return json_pack(
        "{s:f, s:O?, s:O?, s:O?, s:O?, s:s, s:s, s:O?, s:O, s:o}", "time", time, "key",
        json_object_get(missed->facts, "key"), "kernel", json_object_get(missed->facts, "kernel"),
        "file", json_object_get(missed->facts, "file"), "values",
        json_object_get(missed->facts, "values"), "now", state, "cause", causes[cause].name,
        "nearest", nearest ? json_object_get(nearest->facts, "key") : NULL, "differences",
        differences, "reason", put_in_words(cause, differences, is_repeated));
}

static kiln_status print_misses(const struct inquiry *inquiry, const json_t *misses,
                                size_t left_out)
{
    SCOPED(table) table = {.columns = "rllpll"};
    if (json_array_size(misses) == 0)
        return display_print_line("no recent miss%s in %s%s",
                                  inquiry->history.count > 0 ? " that passes the filters" : "",
                                  inquiry->catalog.cache.folder.path,
                                  inquiry->history.damaged ? ": its journal is damaged" : "");
    table_add_titles(&table, "MISSED\tKEY\tKERNEL\tFILE\tNOW\tWHY");
    for (size_t i = 0; i < json_array_size(misses); i++) {
        const json_t *miss = json_array_get(misses, i);
        table_add(&table, "%s", report_age(report_number_at(miss, "time")).text);
        table_add(&table, "%.*s", SHORT_KEY, report_text_at(miss, "key"));
        table_add(&table, "%s", facts_kernel(miss));
        table_add(&table, "%s", report_text_at(miss, "file"));
        table_add(&table, "%s", report_text_at(miss, "now"));
        table_add(&table, "%s", report_text_at(miss, "reason"));
    }
    TRY(table_print(&table));
    if (left_out > 0)
        printf("and %zu earlier; --limit shows more\n", left_out);
    return KILN_OK;
}

static kiln_status inquire(struct inquiry *inquiry, struct request *request)
{
    const struct folder *folder = &inquiry->catalog.cache.folder;
    struct filter filter;
    int64_t limit = MISSES_SHOWN;
    TRY(request_expect_operand(request, NULL));
    TRY(request_number(request, FLAG_LIMIT, 1, INT64_MAX, &limit));
    TRY(filter_read(&filter, request));
    TRY(catalog_open(&inquiry->catalog, request->device_options.items));
    TRY(history_read(&inquiry->history, folder, false));
    TRY(catalog_read(&inquiry->catalog, CATALOG_METADATA));
    TRY(gather_sightings(inquiry));
    json_auto_t *misses = json_array(), *all = json_array();
    size_t count = 0;
    for (size_t i = 0; i < inquiry->history.count; i++) {
        document_append(&all, json_incref(inquiry->sightings[i].facts));
        if (filter_passes(&filter, inquiry->sightings[i].facts) && (int64_t)count++ < limit)
            document_append(&misses, explain(inquiry, &inquiry->sightings[i]));
    }
    filter_warn_of_unmatched(&filter, all);
    const size_t left_out = count - json_array_size(misses);
    if (!request->values[FLAG_JSON] && misses)
        return print_misses(inquiry, misses, left_out);
    return report_print_json(json_pack("{s:o, s:O, s:I}", "folder", document_string(folder->path),
                                       "misses", misses, "left_out", (json_int_t)left_out));
}

static kiln_status why(struct request *request)
{
    struct inquiry inquiry = {.request = request, .versions = json_object()};
    const kiln_status status = inquire(&inquiry, request);
    catalog_free(&inquiry.catalog);
    history_free(&inquiry.history);
    free(inquiry.sightings);
    json_decref(inquiry.versions);
    return status;
}

const struct command cache_why_command = {
    .name = "cache why",
    .summary = "explain the recent misses: what differed from the nearest entry",
    .synopsis = "[FLAG]...",
    .details =
        "For each recent miss, the newest first, it names what differed from the nearest entry or\n"
        "earlier miss of that kernel: baked values, files, defines, math, cflags, the compiler,\n"
        "the CPU or Kiln itself. NOW says whether its build has been stored since. It shows 20\n"
        "unless --limit says otherwise.\n",
    .examples = "  kiln cache why\n"
                "  kiln cache why --kernel blur --limit 1 --json\n",
    .notes =
        "The cache remembers up to 254 misses, in 4 KiB each, and compares those whose files\n"
        "have the same name or text. If others can write to the journal, a compiler that it\n"
        "names is not asked for its version.\n"
        "\n"
        "--json gives folder, left_out and misses, each with time, key, kernel, file, values,\n"
        "now, cause (changed, first, identical or unknown), nearest (a key or null), differences\n"
        "and reason.\n",
    .flags = CACHE_FLAGS | FLAG(KERNEL) | FLAG(FILE) | FLAG(VALUE) | FLAG(LIMIT),
    .run = why,
};
