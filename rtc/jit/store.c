#include "rtc/jit/store.h"

#include "base/clock.h"
#include "cache/journal.h"
#include "rtc/jit/describe.h"

#include <stdlib.h>
#include <string.h>

/* A job that is run this often will be run again, so its build is worth one wait. */
#define MISSES_THAT_EARN_A_BUILD 3
#define NOTING_PERIOD (60 * SECOND)

kiln_status store_init(struct store *store, const char *cache_dir, uint64_t cache_size,
                       const struct log *log)
{
    *store = (struct store){.disk = {.limit = cache_size},
                            .wanted = strcmp(cache_dir, "off") != 0,
                            .log = log,
                            .lock = PTHREAD_MUTEX_INITIALIZER};
    const struct error_state earlier = error_set_aside();
    kiln_status status = folder_locate(&store->disk.folder, cache_dir);
    if (status == KILN_OK)
        status = folder_check_trust(&store->disk.folder);
    outcome_keep(&store->absence, status);
    error_restore(earlier);
    return status == KILN_ERR_NO_MEMORY ? FAIL_NO_MEMORY() : KILN_OK;
}

void store_destroy(struct store *store)
{
    folder_free(&store->disk.folder);
    outcome_clear(&store->absence);
    outcome_clear(&store->last_fault);
    pthread_mutex_destroy(&store->lock);
}

/* The request leaves out the dialect's text, so that an export serves later versions too, for as
 * long as the ABI holds. A change that makes old code wrong must raise KILN_ABI_VERSION_. */
static bool names_threads(const struct unit *unit)
{
    return unit->gpu.architecture > 0 || unit->shape != BLOCK_USUAL_THREADS;
}

void store_identify(struct stored_source source, struct unit *unit)
{
    struct key key = source.key;
    key_add(&key, &(const uint8_t){KILN_ABI_VERSION_}, 1);
    key_add_string(&key, unit->kernel);
    key_add(&key, unit->values, unit->params ? unit->params->bytes : 0);
    unit_add_baked_names(unit->declarations, unit->params, &key);
    unit->storable = source.storable;
    const struct toolchain *toolchain = unit->toolchain;
    if (names_threads(unit))
        key_add(&key, (const int32_t[]){unit->gpu.architecture, unit->shape, unit->gpu.min_blocks},
                sizeof(int32_t[3]));
    unit->id.request = key;
    key_add_string(&key, key_format(toolchain->recipe).text);
    key_add_string(&key, key_format(toolchain->identity).text);
    key_add_string(&key, toolchain->compiler->machine);
    unit->installed = source.installed;
    if (!key_equal(unit->installed, (struct key){0}))
        key_add_string(&key, key_format(unit->installed).text);
    unit->id.key = key;
}

static bool serves(const struct store *store, const struct unit *unit)
{
    return unit->storable && store->absence.status == KILN_OK;
}

static kiln_status check_serves(const struct store *store, const struct unit *unit)
{
    TRY(outcome_report(&store->absence));
    return unit->storable ? KILN_OK
                          : FAIL(KILN_ERR_UNAVAILABLE,
                                 "a cflag, CPATH or .incbin lets the compiler read files that Kiln "
                                 "cannot watch: use include=DIR for headers");
}

static bool suits_this_machine(const struct disk_entry *entry, const void *context)
{
    const struct compiler *compiler = context;
    json_auto_t *metadata =
        json_loadb(entry->parts[ENTRY_METADATA].data, entry->parts[ENTRY_METADATA].length, 0, NULL);
    const char *needed = json_string_value(json_object_get(metadata, "cpu"));
    return needed && compiler->calls->runs(compiler, needed);
}

static kiln_status find(const struct store *store, const struct unit *unit, bool may_build,
                        struct disk_entry *out)
{
    const kiln_status status = disk_cache_find(&store->disk, unit->id, out);
    /* Where nothing will be built, any compiler's code that runs here is better than none. */
    const struct compiler *compiler = unit->toolchain->compiler;
    if (status == KILN_OK || (may_build && compiler->path && !store->miss_is_error) ||
        disk_cache_find_any(&store->disk, unit->id.request, suits_this_machine, compiler, out) !=
            KILN_OK)
        return status;
    return KILN_OK;
}

static struct image *load(const struct store *store, const struct unit *unit, bool may_build)
{
    struct disk_entry entry;
    struct image *image = NULL;
    const int64_t started = clock_now();
    kiln_status status = find(store, unit, may_build, &entry);
    if (status == KILN_OK) {
        const struct compiler *compiler = unit->toolchain->compiler;
        status = compiler->calls->load(compiler, entry.parts[ENTRY_CODE].data,
                                       entry.parts[ENTRY_CODE].length, &image);
        if (status == KILN_OK) {
            image->compile_time = entry.compile_time;
            image->from_disk = true;
            disk_cache_count_hit(&store->disk, &entry);
        }
        entry_free(&entry);
        unit_trace(unit, store->log, "load", started, 0);
    }
    if (status != KILN_OK && status != KILN_ERR_NOT_FOUND)
        log_write(store->log, KILN_LOG_INFO, "the cache's entry %s is passed over: %s",
                  key_format(unit->id.key).text, kiln_last_error());
    return image;
}

kiln_status store_load(struct store *store, const struct unit *unit, bool may_build,
                       struct image **out)
{
    const struct error_state earlier = error_set_aside();
    *out = serves(store, unit) ? load(store, unit, may_build) : NULL;
    error_restore(earlier);
    if (*out || !store->miss_is_error || !may_build)
        return KILN_OK;
    const bool searched = check_serves(store, unit) == KILN_OK;
    return FAIL(KILN_ERR_NOT_FOUND, "cache_miss=error, and %s: %s is not in the disk cache%s%s",
                unit->source->name, unit->kernel, searched ? " " : ": ",
                searched ? store->disk.folder.path : kiln_last_error());
}

/* All that goes into the key. */
static json_t *describe(const struct unit *unit)
{
    const struct toolchain *toolchain = unit->toolchain;
    json_t *about = describe_unit(unit);
    document_set(&about, "key", json_string(key_format(unit->id.key).text));
    document_set(&about, "abi", json_integer(KILN_ABI_VERSION_));
    document_set(&about, "kiln",
                 json_pack("{ss ss#}", "version", kiln_version(), "id",
                           key_format(toolchain->recipe).text, 8));
    document_set(&about, "compiler",
                 json_pack("{so ss#}", "path", document_string(toolchain->compiler->real_path),
                           "id", key_format(toolchain->identity).text, 8));
    document_set(&about, "cpu", json_string(toolchain->compiler->machine));
    if (!key_equal(unit->installed, (struct key){0}))
        document_set(&about, "installed", json_string(key_format(unit->installed).text));
    if (names_threads(unit))
        document_set(&about, "threads", json_integer(shape_threads(unit->shape)));
    if (shape_axis(unit->shape, 1) > 1)
        document_set(&about, "block_y", json_integer(shape_axis(unit->shape, 1)));
    if (shape_axis(unit->shape, 2) > 1)
        document_set(&about, "block_z", json_integer(shape_axis(unit->shape, 2)));
    if (unit->gpu.architecture > 0)
        document_set(&about, "min_blocks", json_integer(unit->gpu.min_blocks));
    return about;
}

/* Leaves out the longest members until it fits. */
static void write_note(json_t *about, char note[JOURNAL_NOTE_BYTES + 1])
{
    static const char *const spare[] = {"files", "values", "defines", "cflags", "file"};
    for (size_t i = 0; i <= COUNT_OF(spare); i++) {
        const size_t length = json_dumpb(about, note, JOURNAL_NOTE_BYTES, JSON_COMPACT);
        note[length <= JOURNAL_NOTE_BYTES ? length : 0] = '\0';
        if (length <= JOURNAL_NOTE_BYTES || i == COUNT_OF(spare))
            return;
        json_object_del(about, spare[i]);
    }
}

/* A job with more kernels than the journal has slots would push its own misses out before they
 * came again, and never earn a build. So it gets half the slots, for its first misses. */
static bool may_note(struct store *store)
{
    const int64_t now = clock_now();
    pthread_mutex_lock(&store->lock);
    if (store->misses_noted == 0 || now - store->noting_since > NOTING_PERIOD) {
        store->noting_since = now;
        store->misses_noted = 0;
    }
    const bool may = store->misses_noted++ < disk_cache_miss_slots(&store->disk) / 2;
    pthread_mutex_unlock(&store->lock);
    return may;
}

bool store_count_miss(struct store *store, const struct unit *unit, bool may_build)
{
    if (!serves(store, unit))
        return false;
    if (!may_note(store))
        return disk_cache_count_miss(&store->disk, unit->id.key, NULL, 0, false);
    json_auto_t *about = describe(unit);
    char note[JOURNAL_NOTE_BYTES + 1];
    write_note(about, note);
    return disk_cache_count_miss(&store->disk, unit->id.key, note, MISSES_THAT_EARN_A_BUILD,
                                 may_build && unit->toolchain->compiler->path &&
                                     !store->miss_is_error);
}

void store_open_claim(const struct store *store, const struct unit *unit, struct claim *claim)
{
    const bool shared = serves(store, unit) && unit->toolchain->compiler->path &&
                        store->disk.limit >= DISK_CACHE_LEAST_LIMIT;
    claim_open(claim, shared ? &store->disk.folder : NULL, unit->id.key);
}

static char *write_metadata(const struct unit *unit, const struct compilation *compilation)
{
    json_auto_t *about = describe(unit);
    json_object_set_new(json_object_get(about, "compiler"), "version",
                        document_string(compilation->image->compiler));
    document_set(&about, "command", document_strings(string_list_array(&compilation->command)));
    document_set(&about, "log", document_string(text_string(&compilation->process.log)));
    document_set(&about, "created", json_integer(clock_wall() / SECOND));
    return document_text(about, JSON_COMPACT);
}

static kiln_status save(struct store *store, const struct unit *unit,
                        const struct compilation *compilation)
{
    TRY(check_serves(store, unit));
    struct text source = {0};
    const struct text *code = &compilation->code;
    char *metadata = write_metadata(unit, compilation);
    source_write(unit->source, &source);
    kiln_status status = metadata ? text_check(&source) : FAIL_NO_MEMORY();
    if (status == KILN_OK)
        status = disk_cache_publish(
            &store->disk,
            &(struct disk_entry){.id = unit->id,
                                 .compile_time = compilation->image->compile_time,
                                 .parts = {[ENTRY_METADATA] = {metadata, strlen(metadata)},
                                           [ENTRY_SOURCE] = {source.data, source.length},
                                           [ENTRY_CODE] = {code->data, code->length}}});
    free(metadata);
    text_free(&source);
    return status;
}

void store_save(struct store *store, const struct unit *unit, const struct compilation *compilation)
{
    const kiln_status status = save(store, unit, compilation);
    if (status == KILN_OK)
        return;
    pthread_mutex_lock(&store->lock);
    outcome_keep(&store->last_fault, status);
    pthread_mutex_unlock(&store->lock);
    /* What the user chose is no news. */
    const bool chosen = !store->wanted || store->disk.limit == 0 || !unit->storable;
    log_write(store->log,
              chosen || atomic_exchange(&store->warned, true) ? KILN_LOG_INFO : KILN_LOG_WARN,
              "a native build is not kept on disk: %s", kiln_last_error());
}

kiln_status store_confirm(struct store *store, const struct unit *unit)
{
    TRY(check_serves(store, unit));
    struct disk_entry entry;
    if (find(store, unit, true, &entry) == KILN_OK) {
        entry_free(&entry);
        return KILN_OK;
    }
    pthread_mutex_lock(&store->lock);
    const kiln_status status = outcome_report(&store->last_fault);
    pthread_mutex_unlock(&store->lock);
    return status != KILN_OK ? status
                             : FAIL(KILN_ERR_IO, "it was removed again: is cache_size too small?");
}
