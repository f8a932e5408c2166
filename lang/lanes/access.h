/* How the lanes of a gang reach memory, and what else they cannot do as one. */
#ifndef KILN_LANG_LANES_ACCESS_H
#define KILN_LANG_LANES_ACCESS_H

#include "lang/flow/flow.h"

/* In elements: the longest constant step that loads and shuffles take. */
#define LONGEST_STEP 8

enum access_kind {
    ACCESS_UNIFORM,
    ACCESS_STEPPED, /* by `step` elements from lane to lane: -1, or 1 to LONGEST_STEP */
    ACCESS_LIKELY,  /* most gangs step by `step`, here 0 too; a test tells, and the rest gather */
    ACCESS_GATHERED,
    ACCESS_BY_LANE
};

struct access {
    enum access_kind kind;
    int64_t step;
    struct path path;
};

/* Analyses the body of a STMT_LANES, with what access_of() needs besides. */
struct flow *lanes_analyse(struct job *job, struct stmt *lanes);

/* Whether the expression is a variable that lies in vectors or scalars, and not in memory. */
static inline bool expr_is_register(const struct expr *expr)
{
    return expr->kind == EXPR_VARIABLE && variable_is_own(expr->variable) &&
           type_is_scalar(expr->type);
}

/* Whether a linear value is sure not to wrap within a gang. */
bool is_counter(const struct flow *flow, const struct expr *expr);

/* For an object that is no such variable. */
void access_of(const struct flow *flow, struct expr *object, bool stores, struct access *out);

/* Whether the statements from `first` on are stores that together fill all that lies between one
 * lane's place and the next's. If so it returns the last, and lists them by their addresses. */
const struct stmt *find_field_stores(const struct flow *flow, const struct stmt *first,
                                     struct expr *stores[LONGEST_STEP]);

/* The name in <kiln/detail/lanes.h> of a function of the C library's that takes vectors, or null.
 */
const char *vector_function_of(const struct expr *call);

/* Whether it is an atomic sum of integers at one place, of which a gang can make one. */
bool is_joint_atomic(const struct flow *flow, struct expr *expr);

/* Whether it divides an integer that rises by 1 by a uniform one that is no constant. */
bool divides_in_step(const struct flow *flow, struct expr *expr);

/* Why a varying operation, other than an access, runs lane by lane; or null if it does not. */
const char *reason_for_turns(struct job *job, const struct expr *expr);

#endif
