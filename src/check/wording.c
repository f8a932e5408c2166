#include "src/check/wording.h"

#include "base/common.h"
#include "src/check/code.h"

#include <inttypes.h>

static const struct {
    const char *title, *cure;
} kinds[] = {
    [HAZARD_BOUNDS] = {"out of bounds", "mend the index, its test, or the size"},
    [HAZARD_FREED] = {"freed memory", "kiln_free was called before this was queued: free later"},
    [HAZARD_HOST] = {"host pointer", "it is neither device memory nor registered host memory: copy "
                                     "the data, or use kiln_host_register"},
    [HAZARD_UNMAPPED] = {"bad pointer", "the process has no memory there, or has freed it"},
    [HAZARD_READ_ONLY] = {"write to read-only memory",
                          "kernels write no constant memory, parameter or const variable"},
    [HAZARD_MISALIGNED] = {"misaligned access",
                           "a GPU needs the type's alignment: align the address, or use a smaller "
                           "type or memcpy"},
    [HAZARD_INPUT] = {"write to a KILN_IN",
                      "declare the argument KILN_INOUT, or in CUDA without const"},
    [HAZARD_PRIVATE] = {"another thread's value",
                        "on a GPU only the thread that runs that iteration has it: use KILN_SHARED "
                        "and a kiln_barrier()"},
    [HAZARD_STREAMS] = {"race between streams", "no event or sync orders the two"},
    [HAZARD_BLOCKS] = {"race between blocks",
                       "use atomics for both, a fence and then an atomic between them, or two "
                       "launches"},
    [HAZARD_THREADS] = {"race between threads", NULL},
    [HAZARD_DIVISION] = {"division by zero", "test the divisor first"},
    [HAZARD_SHIFT] = {"oversized shift", "keep the count below the width, or widen the left side"},
    [HAZARD_NESTED] = {"nested loops",
                       "use KILN_FOR_BLOCKS outside, a plain `for` inside, or KILN_FOR_THREADS_2D"},
    [HAZARD_MASK] = {"wrong mask", "name each lane that makes the call, and no other"},
    [HAZARD_UNWRITTEN] = {"uninitialised read", "nothing has written there: set it first"},
    [HAZARD_BARRIER] = {"misplaced barrier",
                        "move it to where all threads come, and put only the work under the test"},
    [HAZARD_WARP_CALL] = {"misplaced warp call",
                          "move it to where the whole warp comes, and put only the work under the "
                          "test"},
    [HAZARD_ABSENT] = {"shuffle from an absent lane",
                       "let that lane take part, with a neutral value, or leave the result unused"},
    [HAZARD_UNSHARED] = {"unshared local", NULL},
};

static const char *const acts[] = {
    [ACT_READ] = "read",        [ACT_WRITE] = "written", [ACT_ATOMIC] = "updated atomically",
    [ACT_REACH] = "reached",    [ACT_SKIP] = "skipped",  [ACT_DECLARE] = "declared",
    [ACT_SHUFFLE] = "shuffled", [ACT_SET] = "set",       [ACT_USE] = "used",
    [ACT_SIGNAL] = "written"};

const char *wording_cure(enum hazard_kind kind)
{
    return kinds[kind].cure;
}

/* In a grid or a block of more than one axis, it is x, y and z. */
static json_t *add_position(struct text *out, const char *name, uint32_t number,
                            const uint32_t *sizes)
{
    const uint32_t x = number % sizes[0], y = number / sizes[0] % sizes[1],
                   z = number / sizes[0] / sizes[1];
    if (sizes[1] * sizes[2] == 1)
        text_format(out, ", %s %" PRIu32, name, x);
    else
        text_format(out, ", %s (%" PRIu32 ", %" PRIu32 ", %" PRIu32 ")", name, x, y, z);
    return json_pack("[III]", (json_int_t)x, (json_int_t)y, (json_int_t)z);
}

/* Returns the key of its line. */
static struct key add_side(const struct side *side, struct text *out, json_t **sides)
{
    const struct deed *deed = side->deed;
    struct key key = {0};
    json_t *json =
        json_pack("{ss sI}", "action", acts[side->act], "stream", (json_int_t)deed->stream);
    if (!deed->table) {
        text_format(out, "\n  %s by %s on stream %" PRIu64, acts[side->act], deed->call,
                    deed->stream);
        document_set(&json, "call", json_string(deed->call));
        key_add_string(&key, deed->call);
    } else {
        const struct check_line *line = code_line(deed->table, (int)side->stamp.site);
        const char *kernel = deed->routine->kernel->name,
                   *file = code_text(deed->table, line->file),
                   *source = code_text(deed->table, line->text);
        text_format(out, "\n  %s by kernel `%s` on stream %" PRIu64, acts[side->act], kernel,
                    deed->stream);
        document_set(&json, "kernel", document_string(kernel));
        document_set(&json, "block", add_position(out, "block", side->stamp.block, deed->grid));
        document_set(&json, "thread", add_position(out, "thread", side->stamp.thread, deed->block));
        text_format(out, "\n    %s:%" PRId32 ": %s", file, line->number, source);
        document_set(&json, "file", document_string(file));
        document_set(&json, "line", json_integer(line->number));
        document_set(&json, "source", document_string(source));
        key_add_string(&key, kernel);
        key_add_string(&key, file);
        key_add(&key, &line->number, sizeof line->number);
    }
    document_append(sides, json);
    return key;
}

/* The same two lines are the same mistake, whichever came first. */
void wording_add(const struct hazard *hazard, struct findings *findings)
{
    const struct side *const sides[] = {&hazard->before, &hazard->now};
    struct finding finding = {.count = hazard->count};
    struct text text = {0};
    json_t *accesses = json_array(), *index = json_array();
    text_format(&text, "%s: %s", kinds[hazard->kind].title, hazard->what);
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        const struct key key =
            sides[i]->deed ? add_side(sides[i], &text, &accesses) : (struct key){0};
        finding.key = (struct key){finding.key.low + key.low, finding.key.high + key.high};
    }
    key_add_string(&finding.key, kinds[hazard->kind].title);
    text_format(&text, "\n  %s", hazard->cure);
    for (size_t i = 0; i < hazard->index_count; i++)
        document_append(&index, json_integer(hazard->index[i]));
    finding.text = text.failed ? NULL : text.data;
    finding.json = finding_json(kinds[hazard->kind].title, hazard->what, hazard->cure);
    document_set(&finding.json, "variable", document_string(hazard->variable));
    document_set(&finding.json, "index", index);
    document_set(&finding.json, "accesses", accesses);
    findings_add(findings, finding);
    json_decref(finding.json);
    text_free(&text);
}
