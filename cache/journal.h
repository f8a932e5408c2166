/* The disk cache's running totals and its recent misses, in one small file of bounded size.
 *
 * It is advice: a journal that is missing or damaged starts again from nothing, and an update that
 * cannot be made in time is left out. */
#ifndef KILN_CACHE_JOURNAL_H
#define KILN_CACHE_JOURNAL_H

#include "cache/folder.h"

#define JOURNAL_MAX_MISSES 254
#define JOURNAL_NOTE_BYTES (4 * KIB - 16)

struct journal_miss {
    uint64_t key;   /* the low half of the entry's */
    int64_t time;   /* of the latest, in nanoseconds since the epoch; 0 in a free slot */
    int32_t count;  /* since it was last acted on */
    uint32_t tries; /* how often it was acted on, with no entry to show for it */
};

/* What became of the build that a slot's miss asked for. */
enum journal_fate { JOURNAL_UNBUILT, JOURNAL_STORED, JOURNAL_MISSED_SINCE };

struct journal {
    struct {
        int64_t hits, misses;
        int64_t time_saved;  /* the compile times of all hits, in nanoseconds */
        int64_t entry_bytes; /* an estimate, which is never too low for long; -1 if unknown */
        int64_t bytes_added; /* ever: tells a walk what was stored while it went on */
        struct journal_miss recent[JOURNAL_MAX_MISSES];
        uint8_t fates[JOURNAL_MAX_MISSES];
        unsigned char unused[1282]; /* kept as it is found */
    } data;
    int descriptor;
    bool damaged; /* when it was opened; `data` is then that of a new journal */
};

/* Opens, locks and reads it. False, with errno set, means that it cannot be had now. Without
 * `writable` it creates nothing. */
bool journal_open(struct journal *journal, const struct folder *folder, bool writable);

/* Unlocks it, with `save` after writing `data` back. */
void journal_close(struct journal *journal, bool save);

/* Records a miss, in its own slot or the oldest of the first `slots`, and keeps a note with it that
 * is at most JOURNAL_NOTE_BYTES long. Returns the slot. */
struct journal_miss *journal_add_miss(struct journal *journal, size_t slots, struct key key,
                                      const char *note);

/* Notes that the entry for a miss has been stored. */
void journal_settle_miss(struct journal *journal, struct key key);

/* The note of `data.recent[slot]`, null-terminated; false if it is missing or damaged. */
bool journal_read_note(const struct journal *journal, size_t slot,
                       char note[JOURNAL_NOTE_BYTES + 1]);

/* Forgets the misses in all but the first `slots`, and gives their room back. */
void journal_keep(struct journal *journal, size_t slots);

/* The most that the file takes with that many slots. */
uint64_t journal_file_bytes(size_t slots);

#endif
