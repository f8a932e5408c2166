#include "tools/kiln/cache/history.h"

#include "base/error.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define LOCK_TRIES 40
#define MICROSECONDS_BETWEEN_TRIES 25000

/* A launch does not wait long for the lock, but a person would rather wait than ask again. */
static bool open_patiently(struct journal *journal, const struct folder *folder, bool writable)
{
    for (int i = 1; !journal_open(journal, folder, writable); i++) {
        if (errno != EBUSY || i == LOCK_TRIES)
            return false;
        usleep(MICROSECONDS_BETWEEN_TRIES);
    }
    return true;
}

static int compare_times(const void *left, const void *right)
{
    const int64_t a = ((const struct past_miss *)left)->slot.time;
    const int64_t b = ((const struct past_miss *)right)->slot.time;
    return (a < b) - (a > b);
}

static void copy(struct history *history, const struct journal *journal)
{
    char note[JOURNAL_NOTE_BYTES + 1];
    *history = (struct history){.hits = journal->data.hits,
                                .misses = journal->data.misses,
                                .time_saved = journal->data.time_saved,
                                .damaged = journal->damaged};
    for (size_t i = 0; i < JOURNAL_MAX_MISSES; i++) {
        if (journal->data.recent[i].time == 0)
            continue;
        const bool sound = journal_read_note(journal, i, note);
        history->damaged_notes += !sound;
        history->recent[history->count++] =
            (struct past_miss){journal->data.recent[i], sound ? json_loads(note, 0, NULL) : NULL,
                               journal->data.fates[i] == JOURNAL_MISSED_SINCE};
    }
    qsort(history->recent, history->count, sizeof *history->recent, compare_times);
}

static kiln_status mend(const struct folder *folder)
{
    char note[JOURNAL_NOTE_BYTES + 1];
    struct journal journal;
    if (!open_patiently(&journal, folder, true))
        return FAIL(KILN_ERR_IO, "cannot write %s: %m", folder_path_of(folder, "journal").text);
    for (size_t i = 0; i < JOURNAL_MAX_MISSES; i++)
        if (!journal_read_note(&journal, i, note))
            journal.data.recent[i] = (struct journal_miss){0};
    journal_close(&journal, true);
    return KILN_OK;
}

kiln_status history_read(struct history *history, const struct folder *folder, bool repair)
{
    struct journal journal;
    if (!open_patiently(&journal, folder, false))
        return errno == ENOENT || errno == ENOTDIR ? KILN_OK
                                                   : FAIL(KILN_ERR_IO, "cannot read %s: %m",
                                                          folder_path_of(folder, "journal").text);
    copy(history, &journal);
    journal_close(&journal, false);
    return repair && (history->damaged || history->damaged_notes > 0) ? mend(folder) : KILN_OK;
}

void history_free(struct history *history)
{
    for (size_t i = 0; i < history->count; i++)
        json_decref(history->recent[i].note);
}
