#include "src/check/history.h"

#include <stdlib.h>
#include <string.h>

static void forget_up_to(struct record *record, uint64_t serial)
{
    while (record->first < record->end && record->deeds[record->first].serial <= serial) {
        struct routine *routine = record->deeds[record->first++].routine;
        if (routine && refcount_release(&routine->owners))
            routine_destroy(routine);
    }
}

bool history_settle(struct history *history, const struct order *settled)
{
    bool empty = true;
    for (size_t slot = 0; slot < history->slots; slot++) {
        struct record *record = &history->records[slot];
        forget_up_to(record, order_at(settled, slot));
        empty &= record->first == record->end;
    }
    return empty;
}

/* The index of the first deed that is past the serial or the epoch. */
static size_t first_past(const struct record *record, uint64_t serial, uint64_t epoch)
{
    size_t low = record->first, high = record->end;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (record->deeds[middle].serial > serial || record->deeds[middle].first_epoch > epoch)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static bool add_slots(struct history *history, size_t slots)
{
    if (slots <= history->slots)
        return true;
    struct record *records = reallocarray(history->records, slots, sizeof *records);
    if (!records)
        return false;
    memset(records + history->slots, 0, (slots - history->slots) * sizeof *records);
    history->records = records;
    history->slots = slots;
    return true;
}

static bool make_room(struct record *record)
{
    if (record->end < record->capacity)
        return true;
    const size_t count = record->end - record->first, capacity = 2 * count + 16;
    struct deed *deeds = calloc(capacity, sizeof *deeds);
    if (!deeds)
        return false;
    if (count > 0)
        memcpy(deeds, record->deeds + record->first, count * sizeof *deeds);
    free(record->deeds);
    *record = (struct record){.deeds = deeds, .end = count, .capacity = capacity};
    return true;
}

static void find_unordered(struct history *history, const struct order *order)
{
    for (size_t i = 0; i < history->slots; i++) {
        struct record *record = &history->records[i];
        const size_t next = first_past(record, order_at(order, i), NO_EPOCH);
        record->unordered = next < record->end ? record->deeds[next].first_epoch : NO_EPOCH;
    }
}

void history_resume(struct history *history, size_t slot, const struct order *order)
{
    find_unordered(history, order);
    struct record *own = &history->records[slot];
    own->unordered = own->deeds[own->end - 1].first_epoch;
}

struct deed *history_begin(struct history *history, size_t slot, const struct order *order,
                           struct deed deed)
{
    if (!add_slots(history, order->slots) || !make_room(&history->records[slot]))
        return NULL;
    find_unordered(history, order);
    struct record *own = &history->records[slot];
    own->unordered = deed.first_epoch = ++history->epoch;
    if (deed.routine)
        refcount_retain(&deed.routine->owners);
    own->deeds[own->end] = deed;
    return &own->deeds[own->end++];
}

bool history_has_forgotten(const struct history *history, size_t slot, uint64_t epoch)
{
    const struct record *record = &history->records[slot];
    return record->first == record->end || epoch < record->deeds[record->first].first_epoch;
}

const struct deed *history_find(const struct history *history, size_t slot, uint64_t epoch)
{
    const struct record *record = &history->records[slot];
    return &record->deeds[first_past(record, UINT64_MAX, epoch) - 1];
}

void history_clear(struct history *history)
{
    for (size_t slot = 0; slot < history->slots; slot++) {
        forget_up_to(&history->records[slot], UINT64_MAX);
        free(history->records[slot].deeds);
    }
    free(history->records);
    *history = (struct history){0};
}
