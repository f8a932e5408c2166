#include "src/check/report.h"

#include "src/check/code.h"
#include "src/check/findings.h"
#include "src/check/run.h"
#include "src/check/shadow.h"

#include <inttypes.h>

static const struct {
    const char *title, *advice;
} kinds[] = {
    [HAZARD_BOUNDS] = {"out of bounds", NULL},
    [HAZARD_INDEX] = {"out of bounds", NULL},
    [HAZARD_FREED] = {"freed memory", "kiln_free was called before this was queued"},
    [HAZARD_HOST] = {"host pointer", "it is neither device memory nor registered host memory"},
    [HAZARD_UNMAPPED] = {"bad pointer", "the process has no memory there, or has freed it"},
    [HAZARD_READ_ONLY] = {"write to read-only memory",
                          "kernels write no constant memory, parameter or static variable"},
    [HAZARD_INPUT] = {"write to a KILN_IN", "declare the argument KILN_INOUT"},
    [HAZARD_UNWRITTEN] = {"uninitialised read", "nothing has written there"},
    [HAZARD_STREAMS] = {"race between streams", "no event or sync orders the two"},
    [HAZARD_BLOCKS] = {"race between blocks", "use atomics for both, or two launches"},
    [HAZARD_THREADS] = {"race between threads", "no kiln_barrier() stands between the two"},
    [HAZARD_BARRIER] = {"misplaced barrier",
                        "move it out of the KILN_FOR, thread loop or KILN_ONCE"},
    [HAZARD_NESTED] = {"nested loops",
                       "use KILN_FOR_BLOCKS outside, a plain `for` inside, or KILN_FOR_THREADS_2D"},
};

struct hazard report_describe(const struct run *run, enum hazard_kind kind, const struct area *area,
                              uintptr_t address, size_t bytes, enum way way)
{
    return (struct hazard){.kind = kind,
                           .area = area,
                           .address = address,
                           .bytes = bytes,
                           .now = {run->deed, way, run->stamp, NULL},
                           .count = 1};
}

static bool is_like(const struct side *left, const struct side *right)
{
    return left->stamp.site == right->stamp.site &&
           (left->deed == right->deed ||
            (left->deed && right->deed && left->deed->code == right->deed->code &&
             left->deed->call == right->deed->call));
}

/* A copy is checked page by page, but is one access. */
struct hazard *report_add(struct run *run, struct hazard hazard)
{
    for (struct hazard *known = run->hazards; known < run->hazards + run->hazard_count; known++) {
        if (known->kind == hazard.kind && is_like(&known->now, &hazard.now) &&
            is_like(&known->before, &hazard.before)) {
            known->count += run->op->kind == OP_LAUNCH;
            return known;
        }
    }
    if (run->hazard_count == MAX_HAZARDS) {
        run->findings->has_more = true;
        return NULL;
    }
    run->hazards[run->hazard_count] = hazard;
    return &run->hazards[run->hazard_count++];
}

/* Names the element, if one argument alone points into the same memory. */
static void write_element(const struct run *run, const struct hazard *hazard, struct text *out)
{
    const struct pointer *only = NULL;
    for (const struct pointer *p = run->pointers; p < run->pointers + run->pointer_count; p++) {
        if (p->area ? p->area != hazard->area : hazard->address - p->extent.start > p->extent.bytes)
            continue;
        if (only)
            return;
        only = p;
    }
    if (!only || only->field->type->bytes == 0)
        return;
    const int64_t offset = (int64_t)(hazard->address - only->address),
                  size = (int64_t)only->field->type->bytes;
    text_format(out, ", in `%s[%" PRId64 "]`", only->field->name,
                offset / size - (offset % size < 0));
}

static void write_place(const struct run *run, const struct hazard *hazard, struct text *out)
{
    if (hazard->kind == HAZARD_BARRIER) {
        text_add(out, "not all of a block's threads reach it together");
        return;
    }
    if (hazard->kind == HAZARD_NESTED) {
        text_add(out, "a thread that comes here alone would run only its share of this loop");
        return;
    }
    if (hazard->kind == HAZARD_INDEX) {
        text_format(out, "index %" PRId64 " of an array of type %s", (int64_t)hazard->address,
                    hazard->type);
        return;
    }
    text_format(out, "%zu byte%s at ", hazard->bytes, hazard->bytes == 1 ? "" : "s");
    if (hazard->area)
        text_add(out, area_describe(hazard->area, hazard->address).text);
    else
        text_format(out, "address 0x%" PRIxPTR, hazard->address);
    write_element(run, hazard, out);
}

static const char *line_of(const struct side *side)
{
    return side->deed->code ? code_line(side->deed->code, side->stamp.site) : side->deed->call;
}

static void write_side(const struct hazard *hazard, const struct side *side, struct text *out)
{
    static const char *const verbs[] = {
        [WAY_READ] = "read", [WAY_WRITE] = "written", [WAY_ATOMIC] = "updated atomically"};
    const struct deed *deed = side->deed;
    text_format(out, "\n  %s", hazard->bytes > 0 ? verbs[side->way] : "reached");
    if (side->through)
        text_format(out, " through `%s`", side->through);
    if (!deed->code) {
        text_format(out, " by %s on stream %" PRIu64, deed->call, deed->stream);
        return;
    }
    text_format(out, " by kernel `%s` on stream %" PRIu64, deed->routine->kernel->name,
                deed->stream);
    if (side->stamp.block != NO_BLOCK)
        text_format(out, ", block %" PRIu32, side->stamp.block);
    if (hazard->kind == HAZARD_THREADS && side->stamp.thread == EVERY_THREAD)
        text_add(out, ", every thread");
    else if (hazard->kind == HAZARD_THREADS)
        text_format(out, ", thread %u", (unsigned)side->stamp.thread);
    text_format(out, "\n    %s", line_of(side));
}

static const char *advice_for(const struct hazard *hazard)
{
    if (hazard->kind == HAZARD_HOST && hazard->address < MIB)
        return "the pointer is null";
    if (hazard->kind != HAZARD_THREADS)
        return kinds[hazard->kind].advice;
    if (hazard->before.stamp.thread == EVERY_THREAD && hazard->now.stamp.thread == EVERY_THREAD &&
        hazard->before.way == WAY_READ)
        return "every thread runs what stands outside the loops: use KILN_ONCE or an atomic";
    return hazard->is_in_one_loop ? "iterations of one loop run at once: use atomics, or two loops "
                                    "with a kiln_barrier() between them"
                                  : kinds[hazard->kind].advice;
}

static struct key key_of_side(const struct side *side)
{
    struct key key = {0};
    if (side->deed && side->deed->routine)
        key_add_string(&key, side->deed->routine->kernel->name);
    if (side->deed)
        key_add_string(&key, line_of(side));
    return key;
}

/* The same two lines are the same mistake, whichever came first. */
static struct key key_of(const struct hazard *hazard)
{
    const struct key now = key_of_side(&hazard->now), before = key_of_side(&hazard->before);
    struct key key = {now.low + before.low, now.high + before.high};
    key_add_string(&key, kinds[hazard->kind].title);
    return key;
}

static bool is_peek(const struct run *run, const struct side *side, const struct side *other)
{
    if (!side->deed || side->deed->code != run->deed->code || side->way != WAY_READ ||
        other->way != WAY_ATOMIC)
        return false;
    for (size_t i = 0; i < run->peek_count; i++)
        if (run->peeks[i] == side->stamp.site)
            return true;
    return false;
}

void report_hazards(struct run *run)
{
    for (const struct hazard *hazard = run->hazards; hazard < run->hazards + run->hazard_count;
         hazard++) {
        if (hazard->count == 0 || is_peek(run, &hazard->now, &hazard->before) ||
            is_peek(run, &hazard->before, &hazard->now))
            continue;
        struct text text = {0};
        text_format(&text, "%s: ", kinds[hazard->kind].title);
        write_place(run, hazard, &text);
        if (hazard->before.deed)
            write_side(hazard, &hazard->before, &text);
        write_side(hazard, &hazard->now, &text);
        if (advice_for(hazard))
            text_format(&text, "\n  %s", advice_for(hazard));
        findings_add(run->findings, (struct finding){key_of(hazard), hazard->count,
                                                     text.failed ? NULL : text.data});
        text_free(&text);
    }
}
