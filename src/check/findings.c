#include "src/check/findings.h"

#include "base/common.h"
#include "base/error.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

json_t *finding_json(const char *kind, const char *what, const char *cure)
{
    return json_pack("{ss so sn s[] s[] ss}", "kind", kind, "what", document_string(what),
                     "variable", "index", "accesses", "cure", cure);
}

/* The place of a finding, with a count of 0 if it is new. Null if there is no room. */
static struct finding *place_of(struct findings *findings, const struct finding *finding)
{
    for (size_t i = 0; i < findings->count; i++)
        if (key_equal(findings->items[i].key, finding->key))
            return &findings->items[i];
    if (findings->count == MAX_FINDINGS) {
        findings->has_more = true;
        return NULL;
    }
    char *text = finding->text && finding->json ? strdup(finding->text) : NULL;
    findings->starved |= !text;
    if (!text)
        return NULL;
    findings->items[findings->count] =
        (struct finding){finding->key, 0, text, json_incref(finding->json)};
    return &findings->items[findings->count++];
}

void findings_add(struct findings *findings, struct finding finding)
{
    struct finding *place = place_of(findings, &finding);
    if (place)
        place->count += finding.count;
}

static void merge(struct findings *into, const struct findings *other, bool are_new)
{
    for (size_t i = 0; i < other->count; i++) {
        struct finding *place = place_of(into, &other->items[i]);
        const uint64_t count = other->items[i].count;
        if (place)
            place->count = are_new ? place->count + count : MAX(place->count, count);
    }
    into->has_more |= other->has_more;
    into->starved |= other->starved;
    fault_merge_earliest(&into->fault, &other->fault);
}

void findings_add_all(struct findings *into, const struct findings *other)
{
    merge(into, other, true);
}

void findings_inherit(struct findings *into, const struct findings *other)
{
    merge(into, other, false);
}

static char *json_of(const struct findings *findings)
{
    json_auto_t *all = json_array();
    for (size_t i = 0; i < findings->count; i++) {
        json_t *json = json_copy(findings->items[i].json);
        document_set(&json, "count", json_integer((json_int_t)findings->items[i].count));
        document_append(&all, json);
    }
    return all ? document_text(all, JSON_COMPACT) : NULL;
}

kiln_status findings_report(const struct findings *findings)
{
    if (findings->count == 0 && findings->starved)
        return FAIL(KILN_ERR_NO_MEMORY, "check=on ran out of memory, so not all work was done");
    if (findings->count == 0)
        return fault_report(&findings->fault);
    struct text text = {0};
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        text_format(&text, "%s%s", i > 0 ? "\n" : "", finding->text);
        if (finding->count > 1)
            text_format(&text, "\n  and %" PRIu64 " more like it", finding->count - 1);
    }
    if (findings->has_more)
        text_add(&text, "\nand other findings: mend these first");
    if (fault_report(&findings->fault) != KILN_OK)
        text_format(&text, "\nbesides, %s", kiln_last_error());
    char *json = json_of(findings);
    error_describe_findings(text.failed ? findings->items[0].text : text.data, json);
    free(json);
    text_free(&text);
    return KILN_ERR_HAZARD;
}

void findings_clear(struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        free(findings->items[i].text);
        json_decref(findings->items[i].json);
    }
    *findings = (struct findings){0};
}
