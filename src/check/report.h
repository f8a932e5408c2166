/* Collecting a run's hazards, and putting them into words. */
#ifndef KILN_CHECK_REPORT_H
#define KILN_CHECK_REPORT_H

#include "src/check/object.h"
#include "src/check/run.h"

#define NO_SIDE ((struct side){0})

/* That of the access which is being checked. */
static inline struct side report_side(const struct run *run, enum act act)
{
    return (struct side){run->deed, act, run->stamp};
}

/* Returns the hazard, with its kind's usual cure, for the caller to describe. Null if it repeats
 * another, or is left out. */
struct hazard *report_add(struct run *run, enum hazard_kind kind, struct side before,
                          struct side now);

/* These describe it, and do nothing with null. `object` and `area` may be null. */
void report_place(const struct run *run, struct hazard *hazard, const struct object *object,
                  const struct area *area, uintptr_t address, size_t bytes);
__attribute__((format(printf, 3, 4))) void report_words(struct hazard *hazard, const char *cure,
                                                        const char *format, ...);

/* Names the element at `offset` of a variable; `bytes` are the access's. Returns such as "a[2][3]".
 */
struct element_words {
    char text[200];
};
struct element_words report_element(const struct run *run, struct hazard *hazard,
                                    const struct check_variable *variable, int64_t offset,
                                    size_t bytes);

/* Whether the run will have a finding, whatever comes next. */
bool report_is_certain(const struct run *run);

/* Moves them to the run's findings. */
void report_hazards(struct run *run);

#endif
