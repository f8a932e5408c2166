#include "cache/journal.h"

#include "base/clock.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

/* The file is a checksum and `data`, and then a page for each slot: a checksum and a note. Numbers
 * are in the machine's byte order; a machine with the other one starts the journal again. */
#define TABLE_BYTES (8 * KIB)
#define SLOT_BYTES (4 * KIB)

/* It is held for microseconds. A holder that was stopped must not stop everybody else. */
#define LOCK_PATIENCE (50 * MILLISECOND)

struct table {
    struct key checksum;
    char data[sizeof((struct journal *)NULL)->data];
};

struct slot {
    struct key checksum;
    char note[JOURNAL_NOTE_BYTES + 1]; /* the last byte is not in the file */
};

_Static_assert(sizeof(struct table) <= TABLE_BYTES, "the table fits in front of the slots");

uint64_t journal_file_bytes(size_t slots)
{
    return TABLE_BYTES + slots * SLOT_BYTES;
}

/* On a file system without locks, updates go unlocked: checksums catch those that collide. */
static bool lock(int descriptor, short type)
{
    static atomic_bool stuck; /* then the wait is not repeated for each kernel */
    const bool locked =
        file_lock(descriptor, (struct flock){.l_type = type}, stuck ? 0 : LOCK_PATIENCE);
    stuck = !locked;
    return locked;
}

static struct key checksum_of_table(const struct table *table)
{
    struct key sum = {0};
    key_add(&sum, table->data, sizeof table->data);
    return sum;
}

/* The key is in it, so that a note is never taken for another miss's. */
static struct key checksum_of_note(uint64_t key, const char *note)
{
    struct key sum = {.low = key};
    key_add_string(&sum, note);
    return sum;
}

bool journal_open(struct journal *journal, const struct folder *folder, bool writable)
{
    const int descriptor = folder_open(folder, folder_path_of(folder, "journal"),
                                       writable ? O_RDWR | O_CREAT : O_RDONLY);
    if (descriptor < 0)
        return false;
    struct stat info;
    const bool trusted = fstat(descriptor, &info) == 0 && folder_trusts_file(folder, &info);
    if (!trusted || !lock(descriptor, writable ? F_WRLCK : F_RDLCK)) {
        close(descriptor);
        errno = trusted ? EBUSY : EACCES;
        return false;
    }
    *journal = (struct journal){.data = {.entry_bytes = -1}, .descriptor = descriptor};
    struct table table;
    if (file_read_at(descriptor, &table, sizeof table, 0) &&
        key_equal(table.checksum, checksum_of_table(&table)))
        memcpy(&journal->data, table.data, sizeof table.data);
    else
        journal->damaged = lseek(descriptor, 0, SEEK_END) != 0;
    return true;
}

void journal_close(struct journal *journal, bool save)
{
    if (save) {
        struct table table;
        memcpy(table.data, &journal->data, sizeof table.data);
        table.checksum = checksum_of_table(&table);
        file_write_at(journal->descriptor, &table, sizeof table, 0);
    }
    lock(journal->descriptor, F_UNLCK); /* a child that was forked meanwhile shares the lock */
    close(journal->descriptor);
}

struct journal_miss *journal_add_miss(struct journal *journal, size_t slots, struct key key,
                                      const char *note)
{
    struct journal_miss *recent = journal->data.recent;
    size_t chosen = 0;
    for (size_t i = 0; i < slots && recent[chosen].key != key.low; i++)
        if (recent[i].key == key.low || recent[i].time < recent[chosen].time)
            chosen = i;
    struct journal_miss *miss = &recent[chosen];
    uint8_t *fate = &journal->data.fates[chosen];
    *fate =
        miss->key == key.low && *fate != JOURNAL_UNBUILT ? JOURNAL_MISSED_SINCE : JOURNAL_UNBUILT;
    if (miss->key != key.low)
        *miss = (struct journal_miss){.key = key.low};
    miss->time = clock_wall();
    miss->count += miss->count < INT32_MAX;

    struct slot slot = {.checksum = checksum_of_note(key.low, note)};
    const size_t length = strnlen(note, JOURNAL_NOTE_BYTES);
    memcpy(slot.note, note, length);
    file_write_at(journal->descriptor, &slot, MIN(sizeof slot.checksum + length + 1, SLOT_BYTES),
                  journal_file_bytes(chosen));
    return miss;
}

void journal_settle_miss(struct journal *journal, struct key key)
{
    for (size_t i = 0; i < JOURNAL_MAX_MISSES; i++) {
        if (journal->data.recent[i].key != key.low)
            continue;
        journal->data.recent[i].tries = 0;
        if (journal->data.fates[i] == JOURNAL_UNBUILT)
            journal->data.fates[i] = JOURNAL_STORED;
    }
}

bool journal_read_note(const struct journal *journal, size_t slot,
                       char note[JOURNAL_NOTE_BYTES + 1])
{
    struct slot stored = {0};
    if (pread(journal->descriptor, &stored, SLOT_BYTES, (off_t)journal_file_bytes(slot)) < 0)
        return false;
    memcpy(note, stored.note, sizeof stored.note);
    return key_equal(stored.checksum, checksum_of_note(journal->data.recent[slot].key, note));
}

void journal_keep(struct journal *journal, size_t slots)
{
    const off_t bytes = (off_t)journal_file_bytes(slots);
    if (lseek(journal->descriptor, 0, SEEK_END) > bytes &&
        ftruncate(journal->descriptor, bytes) == 0)
        memset(journal->data.recent + slots, 0,
               (JOURNAL_MAX_MISSES - slots) * sizeof(struct journal_miss));
}
