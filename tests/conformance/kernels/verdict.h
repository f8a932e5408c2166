/* Assertions inside a kernel that has the argument KILN_INOUT(struct verdict, verdict). */
#ifndef KILN_TESTS_VERDICT_H
#define KILN_TESTS_VERDICT_H

#include <stdint.h>

struct verdict {
    int32_t checks, failed_line;
};

#define EXPECT(condition)                                                                          \
    (kiln_atomic_add(&verdict->checks, 1),                                                         \
     (void)kiln_atomic_cas(&verdict->failed_line, 0, (condition) ? 0 : __LINE__))

/* `type` is a type name, which cannot stand in parentheses. */
#define HAS_TYPE(value, type) _Generic(value, type : 1, default : 0) /* NOLINT */

#endif
