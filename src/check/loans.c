#include "src/check/loans.h"

#include "base/common.h"
#include "src/check/shadow.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static struct key hash_of(struct extent extent)
{
    struct key key = {0};
    key_add(&key, (const void *)extent.start, extent.bytes);
    return key;
}

static void report(const struct loan *loan, const char *deed, struct findings *findings)
{
    const char *role = loan->is_destination ? "destination of a kiln_copy_to_host"
                                            : "source of a kiln_copy_to_device";
    const char *cure = "they belong to the copy until its stream, or an event behind it, is synced";
    struct text text = {0};
    text_format(&text,
                "missing sync: the host %s the %s\n  %zu bytes at %p, queued on stream %" PRIu64,
                deed, role, loan->extent.bytes, (void *)loan->extent.start, loan->stream);
    json_auto_t *json =
        text.failed ? NULL : finding_json("missing sync", strchr(text.data, ':') + 2, cure);
    text_format(&text, "\n  %s", cure);
    struct key key = {0};
    key_add_string(&key, role);
    findings_add(findings, (struct finding){key, 1, text.failed ? NULL : text.data, json});
    text_free(&text);
}

/* False if the host has changed or freed a destination. */
static bool disarm(struct loan *loan, struct findings *findings)
{
    void *start = (void *)loan->extent.start;
    if (!loan->is_armed)
        return !loan->is_lost;
    const bool is_mapped = extent_is_mapped(loan->extent);
    const bool is_intact =
        is_mapped && (loan->is_destination ? is_poison(start, loan->extent.bytes)
                                           : key_equal(loan->hash, hash_of(loan->extent)));
    if (!is_intact)
        report(loan, is_mapped ? "changed or freed" : "freed", findings);
    else if (loan->is_destination)
        memcpy(start, loan->kept, loan->extent.bytes);
    free(loan->kept);
    loan->kept = NULL;
    loan->is_armed = false;
    loan->is_lost = loan->is_destination && !is_intact;
    return !loan->is_lost;
}

static bool lift(struct loans *loans, struct extent extent, struct findings *findings)
{
    bool is_ours = true;
    for (size_t i = 0; i < loans->count; i++)
        if (extents_overlap(loans->items[i].extent, extent))
            is_ours &= disarm(&loans->items[i], findings);
    return is_ours;
}

bool loans_lift(struct loans *loans, struct extent extent, struct findings *findings)
{
    const struct extent used = loans->in_use.bytes > 0 ? loans->in_use : extent;
    const uintptr_t start = MIN(used.start, extent.start);
    loans->in_use =
        (struct extent){start, MAX(used.start + used.bytes, extent.start + extent.bytes) - start};
    return lift(loans, extent, findings);
}

/* An armed destination overlaps no other armed loan. Its poison guards those bytes for them all. */
static void arm(struct loans *loans, struct loan *loan, struct findings *findings)
{
    for (const struct loan *other = loans->items; other < loans->items + loans->count; other++)
        if (other->kept && extents_overlap(other->extent, loan->extent))
            return;
    if (loan->is_lost || extents_overlap(loans->in_use, loan->extent) ||
        !extent_is_mapped(loan->extent))
        return;
    if (!loan->is_destination) {
        loan->hash = hash_of(loan->extent);
        loan->is_armed = true;
        return;
    }
    lift(loans, loan->extent, findings);
    loan->kept = malloc(loan->extent.bytes);
    loan->is_armed = loan->kept != NULL;
    if (loan->is_armed) {
        memcpy(loan->kept, (void *)loan->extent.start, loan->extent.bytes);
        memset((void *)loan->extent.start, POISON, loan->extent.bytes);
    }
}

void loans_add(struct loans *loans, struct loan loan, struct findings *findings)
{
    if (loans->count == MAX_LOANS)
        return;
    loans->items[loans->count++] = loan;
    arm(loans, &loans->items[loans->count - 1], findings);
}

void loans_arm(struct loans *loans, struct findings *findings)
{
    for (size_t i = 0; i < loans->count; i++)
        if (!loans->items[i].is_armed)
            arm(loans, &loans->items[i], findings);
}

void loans_end(struct loans *loans, const struct order *known, struct findings *findings)
{
    size_t left = 0;
    for (size_t i = 0; i < loans->count; i++) {
        struct loan *loan = &loans->items[i];
        if (!known || loan->serial <= order_at(known, loan->slot))
            disarm(loan, findings);
        else
            loans->items[left++] = *loan;
    }
    loans->count = left;
}
