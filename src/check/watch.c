#include "src/check/watch.h"

#include "src/check/arena.h"
#include "src/check/place.h"
#include "src/check/race.h"
#include "src/check/report.h"
#include "src/check/run.h"
#include "src/check/shadow.h"

#include <stdlib.h>
#include <string.h>

#define WORD sizeof(uint64_t)

/* ---- What nothing wrote ---- */

/* Bytes that have changed were written by a function that has no hooks. */
static bool is_blank(const struct area *area, uintptr_t address, size_t bytes)
{
    return !memchr(area->written + (address - area_start(area)), 1, bytes) &&
           is_poison((const void *)address, bytes);
}

/* Nothing writes a struct's padding, so a part of a read must be a whole word to count. */
static void check_written(struct run *run, const struct area *area, uintptr_t address, size_t bytes)
{
    if (!memchr(area->written + (address - area_start(area)), 0, bytes))
        return;
    const uintptr_t end = address + bytes;
    if (!is_blank(area, address, bytes)) {
        address = roundup(address, WORD);
        bytes = WORD;
        while (address + WORD <= end && !is_blank(area, address, WORD))
            address += WORD;
    }
    if (address + bytes <= end)
        run->blank_read =
            report_add(run, report_describe(run, HAZARD_UNWRITTEN, area, address, bytes, WAY_READ));
}

/* ---- Accesses ---- */

/* A pointer that the kernel loads is another way into an allocation than its arguments. */
static void follow_pointers(struct run *run, uintptr_t address, size_t bytes)
{
    for (size_t at = 0; at + sizeof(uintptr_t) <= bytes; at += sizeof(uintptr_t)) {
        uintptr_t value = 0;
        memcpy(&value, (const void *)(address + at), sizeof value);
        struct buffer *buffer = arena_find(&run->checker->memory.arena, value);
        if (buffer)
            buffer->area.input_of = 0;
    }
}

static void note_read(struct run *run, struct area *area, uintptr_t address, size_t bytes)
{
    run->blank_read = NULL;
    if (area->written)
        check_written(run, area, address, bytes);
    if (bytes >= sizeof(uintptr_t) && area->kind != AREA_SHARED)
        follow_pointers(run, address, bytes);
}

static void note_write(struct run *run, struct area *area, uintptr_t address, size_t bytes,
                       enum way way)
{
    if (area->input_of == run->first_epoch)
        report_add(run, report_describe(run, HAZARD_INPUT, area, address, bytes, way));
    if (area->written)
        memset(area->written + (address - area_start(area)), 1, bytes);
    race_note(run, area, address, bytes, way);
}

/* A store to a bit-field keeps its neighbours, which need not have been written. */
static void excuse_load(struct run *run, uintptr_t address)
{
    if (run->deed->code->loads_to_store &&
        run->recent_reads[(run->read_count - 1) % RECENT_READS].address == address)
        run->blank_read->count--;
    run->blank_read = NULL;
}

static void learn_peeks(struct run *run, uintptr_t address)
{
    for (size_t i = 0; i < RECENT_READS; i++) {
        if (run->recent_reads[i].address != address)
            continue;
        size_t known = 0;
        while (known < run->peek_count && run->peeks[known] != run->recent_reads[i].site)
            known++;
        if (known == run->peek_count && known < MAX_PEEKS)
            run->peeks[run->peek_count++] = run->recent_reads[i].site;
    }
}

static void note_atomic(struct run *run, struct area *area, uintptr_t address, size_t bytes,
                        int how)
{
    const int kind = how & ~KILN_TOUCH_OF_BLOCK_;
    const bool is_plain = how & KILN_TOUCH_OF_BLOCK_ && area->kind != AREA_SHARED;
    if (kind != KILN_TOUCH_EXCHANGE_)
        note_read(run, area, address, bytes);
    run->blank_read = NULL;
    if (kind != KILN_TOUCH_ADD_)
        learn_peeks(run, address);
    if (!is_plain)
        race_note_atomic(run);
    note_write(run, area, address, bytes, is_plain ? WAY_WRITE : WAY_ATOMIC);
    run->threads_differ |= run->depth == 0;
}

__attribute__((noreturn)) static void escape(struct run *run, struct hazard hazard)
{
    report_add(run, hazard);
    for (struct kiln_room_ *room = run->rooms; room != run->rooms_end; room++)
        free(room->kiln_start);
    longjmp(run->escape, 1);
}

void watch_touch(struct kiln_hooks_ *hooks, uintptr_t address, size_t bytes, int how,
                 uintptr_t site)
{
    struct run *run = run_of(hooks);
    struct place place;
    const bool writes = how != KILN_TOUCH_READ_;
    if (bytes == 0)
        return;
    const enum hazard_kind kind = place_find(run, address, bytes, writes, &place);
    struct area *area = place.area;
    if (kind == HAZARD_NONE)
        *run_sight(run, site, writes) = place;
    if (kind == HAZARD_NONE && !area)
        return;
    run->stamp.site = run_site(run, site);
    if (kind != HAZARD_NONE)
        escape(run,
               report_describe(run, kind, area, address, bytes, writes ? WAY_WRITE : WAY_READ));
    if (how == KILN_TOUCH_READ_) {
        run_note_read(run, address, run->stamp.site);
        note_read(run, area, address, bytes);
        race_note(run, area, address, bytes, WAY_READ);
    } else if (how == KILN_TOUCH_WRITE_) {
        if (run->blank_read)
            excuse_load(run, address);
        note_write(run, area, address, bytes, WAY_WRITE);
    } else {
        note_atomic(run, area, address, bytes, how);
    }
}

static void touch_suspiciously(struct kiln_hooks_ *hooks, uintptr_t address, size_t bytes, int how,
                               uintptr_t site)
{
    struct run *run = run_of(hooks);
    run->trail = trail_extend(run->trail, site);
    if (--run->suspicion.touches == 0) {
        hooks->touch = run->usual_touch;
        if (run->trail == run->suspicion.trail && address == run->suspicion.hazard.address)
            report_add(run, run->suspicion.hazard);
    }
    run->usual_touch(hooks, address, bytes, how, site);
}

static void stray(struct kiln_hooks_ *hooks, const char *type, int64_t index, uintptr_t site)
{
    struct run *run = run_of(hooks);
    run->stamp.site = run_site(run, site);
    struct hazard hazard = report_describe(run, HAZARD_INDEX, NULL, (uintptr_t)index, 0, WAY_READ);
    hazard.type = type;
    escape(run, hazard);
}

/* ---- Threads ---- */

/* A kernel that knows its thread count may nest loops where that is 1. */
static void enter_loop(struct run *run, int64_t iterations, uintptr_t site)
{
    if (run->depth++ == 0) {
        run->loop_epoch = run_next_epoch(run);
        run->stamp.thread = 0;
    } else if (iterations > 1 && run->threads > 1 && !run->knows_thread) {
        run->stamp.site = run_site(run, site);
        report_add(run, report_describe(run, HAZARD_NESTED, NULL, 0, 0, WAY_READ));
    }
}

static void leave_loops(struct run *run)
{
    run->stamp.thread = run->knows_thread || run->threads == 1 ? SOME_THREAD : EVERY_THREAD;
}

static void meet(struct run *run, uintptr_t site)
{
    run->stamp.site = run_site(run, site);
    if (run->depth > 0)
        report_add(run, report_describe(run, HAZARD_BARRIER, NULL, 0, 0, WAY_READ));
    run->phase_epoch = run_next_epoch(run);
}

static void note(struct kiln_hooks_ *hooks, int what, int64_t value, uintptr_t site)
{
    struct run *run = run_of(hooks);
    if (what == KILN_NOTE_STEP_ && run->depth == 1) {
        run->stamp.thread = (uint16_t)(value < run->threads ? value : value % run->threads);
    } else if (what == KILN_NOTE_ENTER_) {
        enter_loop(run, value, site);
    } else if (what == KILN_NOTE_LEAVE_ && --run->depth == 0) {
        leave_loops(run);
    } else if (what == KILN_NOTE_BARRIER_ || what == KILN_NOTE_COLLECTIVE_) {
        meet(run, site);
        run->threads_differ |= what == KILN_NOTE_COLLECTIVE_ && value == 0;
    } else if (what == KILN_NOTE_FENCE_) {
        run->fence_epoch = run_next_epoch(run);
    } else if (what == KILN_NOTE_ROOM_) {
        struct kiln_room_ *room = (struct kiln_room_ *)value;
        run->rooms_end = !run->rooms || room >= run->rooms_end ? room + 1 : run->rooms_end;
        run->rooms = !run->rooms || room < run->rooms ? room : run->rooms;
    } else if (what == KILN_NOTE_THREAD_) {
        run->knows_thread = true;
        if (run->depth == 0)
            leave_loops(run);
    }
}

void watch_install(struct run *run, touch_hook *touch)
{
    run->usual_touch = touch;
    follow_pointers(run, run->params.start, run->params.bytes);
    const kiln_field_list *arguments = &run->deed->routine->kernel->arguments;
    for (const kiln_field *field = arguments->fields; field < arguments->fields + arguments->count;
         field++)
        if (field->role == KILN_ROLE_VAL)
            follow_pointers(run, run->arguments.start + (size_t)field->offset,
                            (size_t)field->type->bytes);
    run->hooks = (struct kiln_hooks_){
        .touch = run->suspicion.touches ? touch_suspiciously : touch, .note = note, .stray = stray};
}
