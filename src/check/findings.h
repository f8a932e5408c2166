/* What a stream or an event holds for the next sync: the checker's findings, and a kernel's own
 * error. Zeroed, it holds none. */
#ifndef KILN_CHECK_FINDINGS_H
#define KILN_CHECK_FINDINGS_H

#include "base/document.h"
#include "cache/key.h"
#include "src/fault.h"

#define MAX_FINDINGS 32

struct finding {
    struct key key; /* the same for repeats of one mistake */
    uint64_t count;
    char *text;
    json_t *json; /* the same, but for the count */
};

/* A finding's JSON, with no variable and no accesses. Null if memory ran out. */
json_t *finding_json(const char *kind, const char *what, const char *cure);

struct findings {
    struct finding items[MAX_FINDINGS];
    size_t count;
    bool has_more; /* that found no room */
    bool starved;  /* memory ran out, so some checks did not run */
    struct fault fault;
};

/* Copies the text and retains the JSON, unless it repeats an earlier finding. */
void findings_add(struct findings *findings, struct finding finding);

/* The first counts repeats up. The second is for findings that may have come by two ways. */
void findings_add_all(struct findings *into, const struct findings *other);
void findings_inherit(struct findings *into, const struct findings *other);

/* Makes them the calling thread's result. */
kiln_status findings_report(const struct findings *findings);
void findings_clear(struct findings *findings);

#endif
