#include "src/check/hooks.h"

#include "src/check/code.h"
#include "src/check/report.h"
#include "src/check/thread.h"

#include <dlfcn.h>
#include <inttypes.h>

/* Twice a block's stack, since frames are laid out more loosely here. */
#define MOST_FRAME_BYTES (12 * MIB)

/* ---- Locals ---- */

static void starve(struct thread *thread)
{
    thread->run->findings->starved = true;
    thread_stop(thread);
}

static struct object *const *enter(struct check_port *port, int first, int count)
{
    struct thread *thread = thread_of(port);
    struct execution *execution = thread->execution;
    const bool is_full = thread->frame_bytes > MOST_FRAME_BYTES;
    struct frame *frame =
        is_full || thread->lost_frames > 0 ? NULL : frames_take(&execution->frames, first, count);
    if (frame) {
        frame->caller = thread->frame;
        thread->frame = frame;
        thread->frame_bytes += frame->bytes;
        return frame->objects;
    }
    if (is_full)
        execution->grid.kiln_report(port, thread->run->stamp.block, NULL,
                                    "the stack is full: a function recurses too deeply");
    else
        starve(thread);
    thread->lost_frames++;
    return execution->objects.by_number + first;
}

static void leave(struct check_port *port)
{
    struct thread *thread = thread_of(port);
    struct frame *frame = thread->frame;
    if (thread->lost_frames > 0) {
        thread->lost_frames--;
        return;
    }
    thread->frame = frame->caller;
    thread->frame_bytes -= frame->bytes;
    frames_give(&thread->execution->frames, frame);
}

/* Each thread comes to the declaration of what the block shares. */
static void renew(struct check_port *port, struct object *object, int64_t bytes)
{
    struct thread *thread = thread_of(port);
    if (thread->is_stopped)
        return;
    if ((size_t)bytes != object->extent.bytes) {
        if (!object_provide(object, (size_t)bytes, (size_t)object->variable->alignment,
                            object_is(object, CHECK_SHARED) ? &thread->run->checker->memory.slabs
                                                            : NULL))
            starve(thread);
    } else if (object_is(object, CHECK_LOCAL) && bytes > 0) {
        memset(object->marks, MARK_BLANK, (size_t)bytes);
    }
}

static void share(struct check_port *port, int what, int variable, int64_t offset, int64_t round,
                  int line)
{
    struct thread *thread = thread_of(port);
    thread->run->stamp.site = site_of(line);
    sharing_note(&thread->execution->sharing, thread->run, (enum check_sharing)what, variable,
                 offset, round);
}

/* ---- Mistakes ---- */

static struct hazard *add_hazard(struct thread *thread, enum hazard_kind kind, enum act act)
{
    return report_add(thread->run, kind, NO_SIDE, report_side(thread->run, act));
}

/* How many indices of a variable lead to such a row; 0 if it has none. */
static size_t depth_of_row(const struct check_variable *variable, int64_t length, int64_t bytes)
{
    size_t depth = 0;
    int64_t stride = variable->element;
    for (size_t i = 0; i < CHECK_ROWS && variable->rows[i] > 0; stride *= variable->rows[i++])
        depth = stride == bytes && variable->rows[i] == length ? 1 : depth + (depth > 0);
    return depth;
}

static void overrun(struct check_port *port, struct object *object, uintptr_t array, int64_t index,
                    int64_t length, int64_t element_bytes, int line)
{
    struct thread *thread = thread_of(port);
    if (thread->is_stopped)
        return;
    thread->run->stamp.site = site_of(line);
    struct hazard *hazard = add_hazard(thread, HAZARD_BOUNDS, ACT_REACH);
    thread_stop(thread);
    if (!hazard)
        return;
    report_element(thread->run, hazard, object->variable,
                   (int64_t)(array - (uintptr_t)object->start), 1);
    hazard->index_count =
        hazard->variable ? depth_of_row(object->variable, length, element_bytes) : 0;
    hazard->index[hazard->index_count++] = index;
    report_words(hazard, NULL, "index %" PRId64 " of an array of %" PRId64 "%s%.100s%s", index,
                 length, hazard->variable ? ", in `" : "", hazard->variable ? hazard->variable : "",
                 hazard->variable ? "`" : "");
}

static void report_alignment(struct thread *thread, const struct object *object, uintptr_t address,
                             size_t alignment)
{
    struct hazard *hazard = add_hazard(thread, HAZARD_MISALIGNED, ACT_REACH);
    report_place(thread->run, hazard, object, object->area, address, alignment);
}

/* On `host`, a kernel may be given one of the program's own functions. */
static void admit_call(struct thread *thread, uintptr_t address)
{
    const struct checker *checker = thread->run->checker;
    if (map_get(&checker->functions, address) ||
        (checker->memory.is_hosts && !arena_covers(&checker->memory.arena, address) &&
         dladdr((void *)address, &(Dl_info){0})))
        return;
    report_words(add_hazard(thread, address ? HAZARD_UNMAPPED : HAZARD_HOST, ACT_REACH),
                 address
                     ? "set the pointer to a function of the kernel's, before any thread calls it"
                     : "the pointer is null",
                 "a call of address 0x%" PRIxPTR ", where no function is", address);
    thread_stop(thread);
}

static void slip(struct check_port *port, int what, struct object *object, int64_t a, int64_t b,
                 int line)
{
    struct thread *thread = thread_of(port);
    if (thread->is_stopped)
        return;
    thread->run->stamp.site = site_of(line);
    if (what == CHECK_DIVISION)
        report_words(add_hazard(thread, HAZARD_DIVISION, ACT_REACH), NULL,
                     "an integer's divisor is 0");
    else if (what == CHECK_SHIFT)
        report_words(add_hazard(thread, HAZARD_SHIFT, ACT_REACH), NULL,
                     "a number of %" PRId64 " bits is shifted by %" PRId64, b, a);
    else if (what == CHECK_NESTING && a > 1 && thread->execution->grid.kiln_threads > 1)
        report_words(add_hazard(thread, HAZARD_NESTED, ACT_REACH), NULL,
                     "a thread that comes here alone would run only its share of this loop");
    else if (what == CHECK_ALIGNMENT)
        report_alignment(thread, object, (uintptr_t)a, (size_t)b);
    else if (what == CHECK_CALL)
        admit_call(thread, (uintptr_t)a);
    else if (what == CHECK_FORMAT)
        report_words(add_hazard(thread, HAZARD_UNMAPPED, ACT_REACH),
                     "give each conversion an argument of its type",
                     "the format's %%%c is given no pointer", (int)a);
    if (what == CHECK_ALIGNMENT || what == CHECK_FORMAT)
        thread_stop(thread);
}

/* A doubt does not tell which part. */
static void report_part(const struct run *run, struct hazard *hazard,
                        const struct check_variable *variable)
{
    if (hazard && variable->name)
        hazard->variable = code_text(run->deed->table, variable->name);
    report_words(hazard, "set it first, in every thread that it is taken from",
                 "a part of local `%.100s` has no value",
                 code_text(run->deed->table, variable->name));
}

/* Kiln's own reductions read every lane, and pass over the absent ones. */
static void use_doubtful(struct check_port *port, int doubt, int line)
{
    struct thread *thread = thread_of(port);
    struct run *run = thread->run;
    if (thread->is_stopped || (doubt < 0 && line & CHECK_IN_LIBRARY))
        return;
    const struct check_variable *variable = code_variable(run->deed->table, MAX(doubt, 0));
    run->stamp.site = doubt < 0 ? (uint32_t)~doubt >> 5 : (uint32_t)variable->line;
    const struct side before = report_side(run, doubt < 0 ? ACT_SHUFFLE : ACT_DECLARE);
    run->stamp.site = site_of(line);
    struct hazard *hazard = report_add(run, doubt < 0 ? HAZARD_ABSENT : HAZARD_UNWRITTEN, before,
                                       report_side(run, doubt < 0 ? ACT_USE : ACT_READ));
    if (doubt < 0)
        report_words(hazard, NULL, "lane %d takes no part, so its value is undefined", ~doubt & 31);
    else if (variable->kind == CHECK_RESULT)
        report_words(hazard, "let each of its paths return a value",
                     "function `%.100s` has come to its end with no `return`",
                     code_text(run->deed->table, variable->name));
    else if (variable->kind == CHECK_LOCAL)
        report_part(run, hazard, variable);
    else
        report_words(hazard,
                     run->deed->routine->declarations->is_cuda
                         ? "set it first, in every thread that uses it"
                         : "each thread has its own: set it first, or declare it KILN_SHARED",
                     "local `%s` has no value", report_element(run, hazard, variable, 0, 1).text);
}

void hooks_install(struct check_port *port)
{
    port->enter = enter;
    port->leave = leave;
    port->renew = renew;
    port->share = share;
    port->slip = slip;
    port->overrun = overrun;
    port->use_doubtful = use_doubtful;
}
