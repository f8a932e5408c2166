#include "src/check/access.h"

#include "src/check/code.h"
#include "src/check/race.h"
#include "src/check/report.h"
#include "src/check/thread.h"

#define ALL_WRITTEN (UINT64_C(0x0101010101010101) * MARK_WRITTEN)
#define LARGEST_SCALAR 16
#define SLOW __attribute__((noinline)) static

/* A thread that polls in vain lets the others on after this many times. */
#define POLLS_A_TURN 64

/* ---- Objects ---- */

/* A pointer that has strayed to where another variable or piece lies may as well be that one's. */
static bool is_ambiguous(const struct object *stray, const struct object *found, uintptr_t address)
{
    if (found->holder == HELD_BY_POOL)
        return found->area == stray->area;
    return found->holder >= HELD_BY_HEAP && object_reaches(found, address);
}

static struct object *resolve(struct check_port *port, uintptr_t address)
{
    struct thread *thread = thread_of(port);
    struct objects *objects = &thread->execution->objects;
    if (address == 0)
        return &objects->hosts;
    struct object *stray = objects->strays.count > 0 ? objects_find_stray(objects, address) : NULL;
    struct object *found = arena_covers(&thread->run->checker->memory.arena, address)
                               ? NULL
                               : frame_find(thread->frame, address);
    found = found ? found : objects_find(objects, address);
    if (!stray)
        return found;
    return is_ambiguous(stray, found, address) ? objects->by_number[CHECK_UNKNOWN] : stray;
}

static void escape(struct check_port *port, struct object *object, uintptr_t address)
{
    objects_note_escape(&thread_of(port)->execution->objects, object, address);
}

static const char *cure_for(const struct thread *thread, enum hazard_kind kind,
                            const struct access *access)
{
    const struct object *local =
        kind == HAZARD_HOST ? frames_find(&thread->execution->frames, access->address) : NULL;
    if (local && !local->is_freed)
        return "it points to another thread's local, which a GPU cannot reach: use shared memory";
    if (local || (kind == HAZARD_FREED && access->object->holder == HELD_BY_VARIABLE))
        return "it points to a local of a function that has returned";
    if (kind == HAZARD_FREED && access->object->holder == HELD_BY_HEAP)
        return "free() was called before";
    if (kind == HAZARD_BOUNDS && object_is(access->object, CHECK_DYNAMIC_SHARED))
        return "mend the index, or launch with more bytes of dynamic shared memory";
    return (kind == HAZARD_HOST || kind == HAZARD_UNMAPPED) && access->address < MIB
               ? "the pointer is null"
               : NULL;
}

static void report(struct thread *thread, enum hazard_kind kind, const struct access *access)
{
    struct run *run = thread->run;
    struct hazard *hazard = report_add(run, kind, NO_SIDE, report_side(run, (enum act)access->way));
    if (!hazard)
        return;
    const char *cure = cure_for(thread, kind, access);
    report_place(run, hazard, access->object, access->area, access->address, access->bytes);
    hazard->cure = cure ? cure : hazard->cure;
}

/* Sets the run's site, and the access's object and area. False if it cannot be made. */
static bool admit(struct thread *thread, struct object *object, struct access *access, int line)
{
    struct objects *objects = &thread->execution->objects;
    const bool writes = access->way != WAY_READ;
    if (thread->is_stopped)
        return false;
    if (object->holder == HELD_BY_NONE) {
        object = frame_find(thread->frame, access->address);
        object = object ? object : objects_find(objects, access->address);
    }
    const enum hazard_kind kind =
        extent_holds(object->window, access->address, access->bytes) &&
                (object->is_writable || !writes)
            ? HAZARD_NONE
            : objects_admit(objects, object, (struct extent){access->address, access->bytes},
                            writes);
    thread->run->stamp.site = site_of(line);
    access->object = object;
    access->area = object->area;
    if (kind == HAZARD_NONE)
        return true;
    report(thread, kind, access);
    if (kind < HAZARD_INPUT)
        thread_stop(thread);
    return kind >= HAZARD_INPUT;
}

/* ---- What nothing wrote ---- */

static unsigned char *marks_of(const struct access *access)
{
    const struct object *object = access->object;
    return object->marks ? object->marks + (access->address - object->extent.start) : NULL;
}

static void report_unwritten(struct thread *thread, struct access access, size_t first)
{
    const unsigned char *marks = marks_of(&access);
    if (marks[first] == MARK_DOUBTFUL) {
        thread->port.use_doubtful(&thread->port, access.object->doubt,
                                  (int)(thread->run->stamp.site & ~SITE_FLAGS));
        return;
    }
    size_t end = first;
    while (end < access.bytes && marks[end] == marks[first])
        end++;
    struct run *run = thread->run;
    struct hazard *hazard =
        report_add(run, HAZARD_UNWRITTEN, NO_SIDE, report_side(run, (enum act)access.way));
    report_place(run, hazard, access.object, access.area, access.address + first, end - first);
    if (!hazard)
        return;
    hazard->is_of_copy = marks[first] == MARK_COPIED;
    if (hazard->is_of_copy)
        hazard->cure = "it is a copy of what nothing has written: set that first";
    else if (object_is(access.object, CHECK_LOCAL) && !run->deed->routine->declarations->is_cuda)
        hazard->cure = "this thread has not written there: set it first, or declare it KILN_SHARED";
}

/* Kiln's own code shuffles a struct word by word, with its padding. */
static void need_written(struct thread *thread, const struct access *access, int line)
{
    const unsigned char *marks = marks_of(access);
    const bool may_be_copy = line & CHECK_IN_LIBRARY && object_is(access->object, CHECK_LOCAL);
    for (size_t i = 0; marks && i < access->bytes; i++) {
        if (marks[i] == MARK_BLANK || (marks[i] != MARK_WRITTEN && !may_be_copy)) {
            report_unwritten(thread, *access, i);
            return;
        }
    }
}

static bool is_written(const unsigned char *marks, size_t bytes)
{
    return !marks || (marks[0] == MARK_WRITTEN && memcmp(marks, marks + 1, bytes - 1) == 0);
}

/* Only a local can keep a doubt. False if a member with one is copied elsewhere. */
static bool need_no_doubt(struct thread *thread, const struct access *from, const struct access *to,
                          int needed)
{
    const unsigned char *marks = marks_of(from);
    const char *mask = needed > 0 ? code_text(thread->run->deed->table, needed) : NULL;
    if (!from->object->doubt || object_is(to->object, CHECK_LOCAL))
        return true;
    for (size_t i = 0; i < from->bytes; i++) {
        if (marks[i] == MARK_DOUBTFUL && (mask ? mask[i] : needed == CHECK_ALL_BYTES)) {
            report_unwritten(thread, *from, i);
            return false;
        }
    }
    return true;
}

/* A local may be copied unfinished, and so may shared memory into one. From elsewhere, the members
 * must have been written. False if they have not. */
static bool need_members(struct thread *thread, const struct access *from, const struct access *to,
                         int needed)
{
    const unsigned char *marks = marks_of(from);
    const char *mask = needed > 0 ? code_text(thread->run->deed->table, needed) : NULL;
    const bool is_local = object_is(from->object, CHECK_LOCAL);
    const unsigned char *blank = marks ? memchr(marks, MARK_BLANK, from->bytes) : NULL;
    if (!blank || (is_local && object_is(to->object, CHECK_LOCAL)))
        return true;
    const bool is_shared = from->area && from->area->kind == AREA_SHARED;
    if ((needed == CHECK_SOME_BYTES || is_local ||
         (is_shared && object_is(to->object, CHECK_LOCAL))) &&
        (blank != marks || memcmp(marks, marks + 1, from->bytes - 1) != 0))
        return true;
    for (size_t i = (size_t)(blank - marks); i < from->bytes; i++) {
        if (marks[i] == MARK_BLANK && (!mask || mask[i])) {
            report_unwritten(thread, *from, i);
            return false;
        }
    }
    return true;
}

/* A shuffle may pass on what a local has not got; or padding, with the member beside it. */
static int doubt_of(struct thread *thread, const struct access *access, int line)
{
    const struct object *object = access->object;
    const unsigned char *marks = marks_of(access);
    if (!object_is(object, CHECK_LOCAL)) {
        need_written(thread, access, line);
        return 0;
    }
    if (!marks || memchr(marks, MARK_WRITTEN, access->bytes))
        return 0;
    return *marks == MARK_DOUBTFUL
               ? object->doubt
               : (int)(object->variable - code_variable(thread->run->deed->table, 0));
}

static void keep_doubt(struct check_port *port, struct object *object, uintptr_t address,
                       uint64_t bytes, int doubt, int line)
{
    if (!object_is(object, CHECK_LOCAL) || !extent_holds(object->window, address, bytes)) {
        port->use_doubtful(port, doubt, line);
        return;
    }
    memset(object->marks + (address - object->extent.start), MARK_DOUBTFUL, bytes);
    object->doubt = doubt;
}

/* ---- Any access ---- */

static void note_read(struct thread *thread, const struct access *access)
{
    if (!access->area)
        return;
    race_note_read(thread->run, access->address, thread->run->stamp.site);
    race_note(thread->run, *access);
}

static void note_write(struct thread *thread, const struct access *access)
{
    if (access->area)
        race_note(thread->run, *access);
    if (access->object->marks)
        memset(marks_of(access), MARK_WRITTEN, access->bytes);
}

static bool is_aligned(const struct access *access)
{
    return ((access->address | access->bytes) & (access->bytes - 1)) == 0;
}

static void poll(struct thread *thread, const struct access *access)
{
    struct run *run = thread->run;
    if (is_aligned(access) && spin_poll(&thread->execution->spin, access->address, access->bytes))
        thread->port.fuel -= FULL_FUEL / POLLS_A_TURN;
    if (access->area && run->handovers.records.count > 0 && !(run->stamp.site & CHECK_IS_UNTESTED))
        handovers_acquire(&run->handovers, run->view, race_key(run, access->area, access->address));
}

static void note_atomic(struct thread *thread, const struct access *access, int how, int line)
{
    struct run *run = thread->run;
    const int kind = how & ~(CHECK_OF_BLOCK | CHECK_IS_USED);
    if (kind >= CHECK_ATOMIC_ADD && kind != CHECK_ATOMIC_EXCHANGE)
        need_written(thread, access, line);
    if (kind != CHECK_ATOMIC_ADD)
        race_learn_peeks(run, access->address,
                         kind == CHECK_ATOMIC_CAS ||
                             (kind == CHECK_VOLATILE_WRITE && line & CHECK_IN_LIBRARY));
    poll(thread, access);
    const bool orders = access->area && access->way == WAY_ATOMIC;
    run->has_block_atomics |= orders && line & CHECK_FOR_BLOCK && access->area->kind != AREA_SHARED;
    if (!orders || run->has_block_atomics || !is_aligned(access) ||
        !is_written(marks_of(access), access->bytes) ||
        !race_pass(run, access->area, access->address, __builtin_ctzl(access->bytes), WAY_ATOMIC,
                   run->stamp.site))
        note_write(thread, access);
    if (!orders)
        return;
    run->last_atomic = how & CHECK_IS_USED ? access->address : 0;
    if (run->last_atomic && access->area->kind != AREA_SHARED)
        run->ticket = (struct ticket){access->address, run->stamp};
    if (run->view->fence.thread == 0)
        return;
    run_next_epoch(run);
    run->findings->starved |= !handovers_publish(
        &run->handovers, run->view, race_key(run, access->area, access->address), run->stamp);
}

/* A volatile store after a fence is how a flag is raised, and Kiln's own are atomics. */
static bool is_atomic(const struct thread *thread, int how, int line)
{
    return how >= CHECK_ATOMIC_ADD ||
           (how == CHECK_VOLATILE_WRITE && (thread->view.fence.thread || line & CHECK_IN_LIBRARY));
}

SLOW void *touch(struct check_port *port, struct object *object, uintptr_t address, uint64_t bytes,
                 int how, int line)
{
    struct thread *thread = thread_of(port);
    const bool reads = how == CHECK_READ || how == CHECK_VOLATILE_READ || how == CHECK_PASS;
    struct access access = {.address = address,
                            .bytes = bytes,
                            .way = reads                          ? WAY_READ
                                   : is_atomic(thread, how, line) ? WAY_ATOMIC
                                                                  : WAY_WRITE};
    if (bytes == 0)
        return NULL;
    if (!admit(thread, object, &access, line))
        return (char *)memset(thread->scratch, 0, sizeof thread->scratch) + LARGEST_SCALAR;
    if (how == CHECK_VOLATILE_READ) {
        poll(thread, &access);
        thread->run->stamp.site |= SITE_POLLS;
    }
    if (how == CHECK_VOLATILE_WRITE && !(line & CHECK_IN_LIBRARY))
        thread->run->stamp.site |= SITE_SIGNALS;
    if (reads) {
        if (how == CHECK_PASS)
            port->doubt = doubt_of(thread, &access, line);
        else
            need_written(thread, &access, line);
        note_read(thread, &access);
    } else if (access.way == WAY_ATOMIC) {
        if (how & CHECK_OF_BLOCK && access.area && access.area->kind != AREA_SHARED) {
            access.way = WAY_WRITE;
            thread->run->stamp.site |= CHECK_FOR_BLOCK;
        }
        note_atomic(thread, &access, how, line);
    } else {
        access.changes_nothing =
            how != CHECK_OVERWRITE && memcmp((void *)address, port->bytes, bytes) == 0;
        note_write(thread, &access);
    }
    return (void *)address;
}

/* ---- Numbers ---- */

SLOW void *touch_number(struct check_port *port, struct object *object, uintptr_t address,
                        size_t bytes, int how, int line)
{
    if (address % bytes != 0)
        port->slip(port, CHECK_ALIGNMENT, object, (int64_t)address, (int64_t)bytes, line);
    return touch(port, object, address, bytes, how, line);
}

RACE_INLINE bool is_plain(const struct object *object, uintptr_t address, size_t bytes)
{
    return extent_holds(object->window, address, bytes) && address % bytes == 0;
}

RACE_INLINE bool has_value(const struct object *object, uintptr_t address, size_t bytes)
{
    const uint64_t all = ALL_WRITTEN;
    return !object->marks ||
           memcmp(object->marks + (address - object->window.start), &all, bytes) == 0;
}

RACE_INLINE const void *stamp_read(struct check_port *port, struct object *object,
                                   uintptr_t address, int shift, int line)
{
    struct run *run = thread_of(port)->run;
    if (race_pass_again(run, object->area, address, shift, site_of(line)) ||
        race_pass(run, object->area, address, shift, WAY_READ, site_of(line)))
        return (const void *)address;
    return touch(port, object, address, (size_t)1 << shift, CHECK_READ, line);
}

/* Most reads end here, so it calls the rest only in place of returning. */
RACE_INLINE const void *
read_number(struct check_port *port, struct object *object, uintptr_t address, int shift, int line,
            const void *(*stamp)(struct check_port *, struct object *, uintptr_t, int))
{
    const size_t bytes = (size_t)1 << shift;
    if (!is_plain(object, address, bytes) || !has_value(object, address, bytes))
        return touch_number(port, object, address, bytes, CHECK_READ, line);
    if (object->area && !race_is_repeat(thread_of(port)->run, object->area, address, shift))
        return stamp(port, object, address, line);
    return (const void *)address;
}

RACE_INLINE void write_number(struct check_port *port, struct object *object, uintptr_t address,
                              int shift, int line)
{
    const size_t bytes = (size_t)1 << shift;
    void *to = (void *)address;
    if (!is_plain(object, address, bytes) || !object->is_writable ||
        (object->area &&
         !race_pass(thread_of(port)->run, object->area, address, shift, WAY_WRITE, site_of(line))))
        to = touch_number(port, object, address, bytes, CHECK_WRITE, line);
    else if (object->marks)
        memset(object->marks + (address - object->window.start), MARK_WRITTEN, bytes);
    memcpy(to, port->bytes, bytes);
}

#define NUMBER_HOOKS(shift)                                                                        \
    SLOW const void *stamp_##shift(struct check_port *port, struct object *object,                 \
                                   uintptr_t address, int line)                                    \
    {                                                                                              \
        return stamp_read(port, object, address, shift, line);                                     \
    }                                                                                              \
    static const void *read_##shift(struct check_port *port, struct object *object,                \
                                    uintptr_t address, int line)                                   \
    {                                                                                              \
        return read_number(port, object, address, shift, line, stamp_##shift);                     \
    }                                                                                              \
    static void write_##shift(struct check_port *port, struct object *object, uintptr_t address,   \
                              int line)                                                            \
    {                                                                                              \
        write_number(port, object, address, shift, line);                                          \
    }
NUMBER_HOOKS(0)
NUMBER_HOOKS(1)
NUMBER_HOOKS(2)
NUMBER_HOOKS(3)

/* In a launch with no fence, a sum whose result is not used has no further meaning. */
static void *touch_or_add(struct check_port *port, struct object *object, uintptr_t address,
                          uint64_t bytes, int how, int line)
{
    struct thread *thread = thread_of(port);
    struct run *run = thread->run;
    const struct area *area = object->area;
    if (area && bytes == 4 &&
        (area->kind == AREA_SHARED
             ? (how & ~CHECK_OF_BLOCK) == CHECK_ATOMIC_ADD
             : how == CHECK_ATOMIC_ADD && !(line & CHECK_FOR_BLOCK) && !run->has_block_atomics) &&
        is_plain(object, address, 4) && object->is_writable && has_value(object, address, 4) &&
        thread->view.fence.thread == 0 && run->handovers.records.count == 0 &&
        race_pass(run, area, address, 2, WAY_ATOMIC, site_of(line)))
        return (void *)address;
    return touch(port, object, address, bytes, how, line);
}

/* ---- Ranges ---- */

static void copy(struct check_port *port, struct object *object, uintptr_t address,
                 struct object *source, uintptr_t start, uint64_t bytes, int needed, int line)
{
    struct thread *thread = thread_of(port);
    struct access to = {.address = address, .bytes = bytes, .way = WAY_WRITE},
                  from = {.address = start, .bytes = bytes, .way = WAY_READ};
    if (bytes == 0 || (source && !admit(thread, source, &from, line)) ||
        !admit(thread, object, &to, line))
        return;
    const unsigned char *given = source ? marks_of(&from) : NULL;
    unsigned char *marks = marks_of(&to);
    /* What has been reported once is not again. */
    const bool is_whole = is_written(given, bytes) || !need_members(thread, &from, &to, needed) ||
                          !need_no_doubt(thread, &from, &to, needed);
    note_read(thread, &from);
    to.changes_nothing = to.area && memcmp((void *)address, (void *)start, bytes) == 0;
    if (to.area)
        race_note(thread->run, to);
    memmove((void *)address, (void *)start, bytes);
    if (marks && is_whole)
        memset(marks, MARK_WRITTEN, bytes);
    else if (marks)
        memmove(marks, given, bytes);
    if (!marks || is_whole)
        return;
    const bool keeps_doubt = to.object == object && object_is(object, CHECK_LOCAL);
    if (keeps_doubt && memchr(marks, MARK_DOUBTFUL, bytes))
        object->doubt = from.object->doubt;
    for (size_t i = 0; i < bytes; i++)
        if (marks[i] == MARK_BLANK || (marks[i] == MARK_DOUBTFUL && !keeps_doubt))
            marks[i] = MARK_COPIED;
}

static void exchange_bytes(unsigned char *left, unsigned char *right, size_t bytes)
{
    for (size_t i = 0; left && right && i < bytes; i++) {
        const unsigned char kept = left[i];
        left[i] = right[i];
        right[i] = kept;
    }
}

static void swap(struct check_port *port, struct object *object, uintptr_t address, uintptr_t other,
                 uint64_t bytes, int line)
{
    struct thread *thread = thread_of(port);
    struct access left = {.address = address, .bytes = bytes, .way = WAY_WRITE}, right = left;
    right.address = other;
    if (bytes == 0 || !admit(thread, object, &left, line) || !admit(thread, object, &right, line))
        return;
    if (left.area)
        race_note(thread->run, left);
    if (right.area)
        race_note(thread->run, right);
    exchange_bytes((unsigned char *)address, (unsigned char *)other, bytes);
    exchange_bytes(marks_of(&left), marks_of(&right), bytes);
}

static void fill(struct check_port *port, struct object *object, uintptr_t address, int byte,
                 uint64_t bytes, int line)
{
    struct access access = {.address = address, .bytes = bytes, .way = WAY_WRITE};
    unsigned char *start = (unsigned char *)address;
    if (bytes == 0 || !admit(thread_of(port), object, &access, line))
        return;
    access.changes_nothing =
        access.area && *start == (unsigned char)byte && memcmp(start, start + 1, bytes - 1) == 0;
    note_write(thread_of(port), &access);
    memset(start, byte, bytes);
}

static uint64_t measure(struct check_port *port, struct object *object, uintptr_t address, int end,
                        uint64_t most, int line)
{
    uint64_t length = 0;
    while (length < most && !thread_of(port)->is_stopped &&
           *(const unsigned char *)read_0(port, object, address + length, line) !=
               (unsigned char)end)
        length++;
    return length;
}

static void *reallocate(struct check_port *port, uintptr_t address, int64_t bytes, int clears,
                        int line)
{
    struct thread *thread = thread_of(port);
    struct run *run = thread->run;
    struct heap *heap = &run->checker->heap;
    struct object *old = heap_find(heap, address);
    if (address != 0 && !thread->is_stopped && (!old || old->extent.start != address)) {
        run->stamp.site = site_of(line);
        report_words(report_add(run, HAZARD_UNMAPPED, NO_SIDE, report_side(run, ACT_REACH)),
                     "free only what malloc() has given, and that once",
                     "%p is freed, but is no block of malloc()'s", (void *)address);
        thread_stop(thread);
    }
    if (thread->is_stopped)
        return NULL;
    struct object *made = bytes >= 0 && bytes < INT32_MAX
                              ? heap_allocate(heap, (size_t)bytes, &run->checker->memory.slabs)
                              : NULL;
    if (made && clears)
        fill(port, made, made->extent.start, 0, (uint64_t)bytes, line);
    if (made && old) {
        memcpy(made->start, old->start, MIN(old->extent.bytes, made->extent.bytes));
        memcpy(made->marks, old->marks, MIN(old->extent.bytes, made->extent.bytes));
    }
    if (old && (made || bytes < 0))
        heap_free(heap, old);
    return made ? made->start : NULL;
}

void access_install(struct check_port *port)
{
    *port = (struct check_port){.read = {read_0, read_1, read_2, read_3},
                                .write = {write_0, write_1, write_2, write_3},
                                .touch = touch_or_add,
                                .copy = copy,
                                .fill = fill,
                                .swap = swap,
                                .keep_doubt = keep_doubt,
                                .measure = measure,
                                .reallocate = reallocate,
                                .escape = escape,
                                .resolve = resolve};
}
