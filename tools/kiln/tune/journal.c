#include "tools/kiln/tune/journal.h"

#include "base/clock.h"
#include "base/document.h"
#include "base/file.h"
#include "tools/kiln/cache/catalog.h"
#include "tools/kiln/scoped.h"

#include <dirent.h>
#include <ftw.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#define BUILDS_PREFIX "builds-"
#define SUFFIX ".journal"
#define BUILDS_GRACE 60 /* seconds between the making of their folder and its lock, at the most */
#define JOURNAL_LIFE (30 * 86400)

/* Code is loaded from there, so it must be the user's alone. */
static bool make_private(const struct text *folder)
{
    struct stat info;
    return !folder->failed && file_make_parents(folder->data, 0700) &&
           (mkdir(folder->data, 0700) == 0 || errno == EEXIST) && lstat(folder->data, &info) == 0 &&
           S_ISDIR(info.st_mode) && info.st_uid == geteuid() &&
           !(info.st_mode & (S_IWGRP | S_IWOTH)) && access(folder->data, W_OK) == 0;
}

static kiln_status find_folder(const char *const *options, struct text *folder)
{
    SCOPED(catalog) catalog = {0};
    if (catalog_open(&catalog, options) == KILN_OK && catalog.cache.limit > 0) {
        text_format(folder, "%s/tuning", catalog.cache.folder.path);
        if (make_private(folder))
            return KILN_OK;
        text_free(folder);
    }
    const char *temporary = secure_getenv("TMPDIR");
    text_format(folder, "%s/kiln-tuning-%u", temporary && *temporary ? temporary : "/tmp",
                geteuid());
    return make_private(folder)
               ? KILN_OK
               : FAIL(KILN_ERR_IO,
                      "cannot make %s a folder of yours alone: set KILN_CACHE_DIR or TMPDIR",
                      text_string(folder));
}

static int remove_one(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    (void)info, (void)kind, (void)walk;
    remove(path);
    return 0;
}

static void remove_all(const char *path)
{
    nftw(path, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

/* False if another process holds it. A file system without locks lets all pass. */
static bool try_lock(FILE *file)
{
    return flock(fileno(file), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

/* Removes the builds of searches that were killed, and journals that nobody has come back to. */
static void sweep(const char *folder)
{
    DIR *list = opendir(folder);
    for (const struct dirent *entry; list && (entry = readdir(list));) {
        const bool is_builds = starts_with(entry->d_name, BUILDS_PREFIX);
        SCOPED(text) path = {0};
        struct stat info;
        text_format(&path, "%s/%s", folder, entry->d_name);
        if (path.failed || (!is_builds && !strstr(entry->d_name, SUFFIX)) ||
            lstat(path.data, &info) != 0 ||
            clock_wall() / SECOND - info.st_mtime < (is_builds ? BUILDS_GRACE : JOURNAL_LIFE))
            continue;
        FILE *file = fopen(path.data, "re");
        if (file && flock(fileno(file), LOCK_EX | LOCK_NB) == 0)
            remove_all(path.data);
        if (file)
            fclose(file);
    }
    if (list)
        closedir(list);
}

kiln_status tuning_journal_open(struct tuning_journal *journal, const char *const *options,
                                struct key key, bool is_fresh)
{
    TRY(find_folder(options, &journal->folder));
    sweep(journal->folder.data);
    text_format(&journal->builds, "%s/" BUILDS_PREFIX "XXXXXX", journal->folder.data);
    text_format(&journal->path, "%s/%s" SUFFIX, journal->folder.data, key_format(key).text);
    TRY(text_check(&journal->builds));
    TRY(text_check(&journal->path));
    if (!mkdtemp(journal->builds.data) ||
        !(journal->builds_lock = fopen(journal->builds.data, "re")) ||
        !(journal->file = fopen(journal->path.data, "a+e")))
        return FAIL_SYSTEM("cannot write in %s: %m", journal->folder.data);
    try_lock(journal->builds_lock);
    if (!try_lock(journal->file)) {
        fclose(journal->file);
        journal->file = NULL;
    } else if (is_fresh && ftruncate(fileno(journal->file), 0) != 0) {
        return FAIL_SYSTEM("cannot empty %s: %m", journal->path.data);
    }
    return KILN_OK;
}

static struct key_text checksum(const char *text)
{
    struct key key = {0};
    key_add_string(&key, text);
    return key_format(key);
}

/* A line is a checksum, a blank and an object. */
static kiln_status replay_line(char *line, struct trials *trials, size_t *count)
{
    const char *sum = strsep(&line, " "), *text = strsep(&line, "\n"), *reason = NULL;
    json_auto_t *json =
        text && strcmp(sum, checksum(text).text) == 0 ? json_loads(text, 0, NULL) : NULL;
    json_t *indices = NULL;
    json_int_t launches = 0;
    struct trial read = {0}, *trial = NULL;
    int fate = 0;
    if (!json || json_unpack(json, "[oiffIs]", &indices, &fate, &read.seconds, &read.fastest,
                             &launches, &reason) != 0)
        return KILN_OK;
    for (size_t i = 0; i < trials->space->axis_count; i++)
        read.setting.at[i] = (uint32_t)json_integer_value(json_array_get(indices, i));
    if (fate < FATE_OK || fate >= FATE_UNLUCKY || !setting_is_listed(trials->space, &read.setting))
        return KILN_OK;
    TRY(trials_add(trials, &read.setting, &trial));
    if (!trial)
        return KILN_OK;
    read.fate = FATE_OK;
    read.launches = launches;
    *trial = read;
    if (fate != FATE_OK)
        trial_fail(trial, (enum fate)fate, reason);
    ++*count;
    return KILN_OK;
}

/* From the last line back, since that is the latest word on its setting. */
kiln_status tuning_journal_replay(struct tuning_journal *journal, struct trials *trials,
                                  size_t *count)
{
    SCOPED(text) text = {0};
    if (!journal->file)
        return KILN_OK;
    TRY(text_read(&text, fileno(journal->file), journal->path.data, SIZE_MAX / 2));
    for (char *end; (end = memrchr(text.data, '\n', text.length));
         text.length = (size_t)(end - text.data)) {
        *end = '\0';
        TRY(replay_line(end + 1, trials, count));
    }
    return KILN_OK;
}

/* It starts with the end of a line, which parts it from one that a crash has cut short. */
void tuning_journal_add(struct tuning_journal *journal, const struct space *space,
                        const struct trial *trial)
{
    if (!journal->file || trial->fate == FATE_PENDING)
        return;
    json_t *indices = json_array();
    for (size_t i = 0; i < space->axis_count; i++)
        document_append(&indices, json_integer(trial->setting.at[i]));
    json_auto_t *json =
        json_pack("[oiffIo]", indices, (int)trial->fate, trial->seconds, trial->fastest,
                  (json_int_t)trial->launches, document_string(trial->reason ? trial->reason : ""));
    char *text = json ? document_text(json, JSON_COMPACT) : NULL;
    if (text)
        dprintf(fileno(journal->file), "\n%s %s", checksum(text).text, text);
    free(text);
}

void tuning_journal_close(struct tuning_journal *journal, bool is_finished)
{
    struct stat info;
    if (journal->file &&
        (is_finished || (fstat(fileno(journal->file), &info) == 0 && info.st_size == 0)))
        unlink(journal->path.data);
    if (journal->file)
        fclose(journal->file);
    if (journal->builds_lock) {
        remove_all(journal->builds.data);
        fclose(journal->builds_lock);
    }
    text_free(&journal->folder);
    text_free(&journal->path);
    text_free(&journal->builds);
    *journal = (struct tuning_journal){0};
}
