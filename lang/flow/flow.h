/* What is live where, and what differs between threads, in a tree from lang/threads/unfold.h.
 *
 * Threads are thought of as running in step. Where they part, some are *parked* at a later point,
 * such as the end of an `if`, while the others go on. A statement is *divergent* if any may be
 * parked as it runs. A value is *uniform* if it is the same in all threads that run, *linear* if it
 * grows by a constant from each thread to the next, and else *varying*. */
#ifndef KILN_LANG_FLOW_FLOW_H
#define KILN_LANG_FLOW_FLOW_H

#include "lang/flow/path.h"

/* In place of a stride, which is 0 for what is uniform. */
#define VARYING INT64_MIN

/* Of a thread's own variable. */
struct usage {
    const struct flow *flow; /* that it is of */
    size_t slot;
    int64_t stride;
    bool has_stride; /* an assignment has been seen */
    int writes;
    bool escapes;
    int64_t grain; /* the size of each access, if all are aligned ones of one size; else -1 */
    const struct stmt *declaration, *scope;

    /* For the passes. */
    size_t stamp, written_stamp, sure_stamp;
    struct expr *places; /* the address of an array that holds it for each thread or lane */
    bool crosses;
    struct expr *definition; /* its value, if it has only one */
    struct progression *progression;
    int64_t likely_stride;
    bool is_number; /* it is given something else than 0, 1 or a condition */
};

enum {
    HOLDS_BARRIER = 1, /* or a block's collective */
    HOLDS_WARP_CALL = 2,
    HOLDS_LABEL = 4, /* one that ends no block */
    HOLDS_LOOP = 8,
    HOLDS_LEAVER = 16, /* a return of some threads that a barrier may follow */
    HOLDS_MEETING = HOLDS_BARRIER | HOLDS_WARP_CALL
};

struct stmt_facts {
    int first, last; /* its position, and that of the last statement in it */
    unsigned holds;
    struct stmt *previous;
    uint64_t *before; /* the variables that are live, by slot */
    const uint64_t *after;

    bool is_divergent;
    bool is_uniform; /* all in it is, so that running it once does the work of all threads */
    bool parts;      /* threads may go different ways at this if, loop or goto */
    bool blends;     /* it assigns what parked threads will read, so theirs must be left alone */

    /* The position of the outermost block whose end a goto in it leads to, or INT_MAX: for gotos
     * that all threads take together, and for those where they part. */
    int jump, parting_jump;

    bool is_cut; /* for lang/threads/regions.c */
};

struct label_facts {
    const struct stmt *block; /* that it ends */
    bool is_divergent;

    /* For the passes. */
    int first_jump, last_jump;
    struct expr *state;
    size_t number; /* in the text, where a statement may stand several times */
};

struct flow {
    struct job *job;
    struct stmt *root;
    struct variable *lane; /* of a STMT_LANES whose body `root` is; null for a kernel's body */
    variable_list variables;
    size_t words; /* in a set of them */

    /* With stray labels, or past a limit of size, all is taken as live and as varying. */
    bool is_blind;
};

/* Fills in the facts of a block and of all in it. Those of an earlier call are then void. */
struct flow *flow_analyse(struct job *job, struct stmt *root, struct variable *lane);

/* Takes every statement as divergent, and every variable that the tree sets as varying. */
void flow_assume_all_varies(struct flow *flow);

/* Null unless it is a thread's own, and the tree names it. */
static inline struct usage *flow_usage(const struct flow *flow, const struct variable *variable)
{
    return variable && variable->usage && variable->usage->flow == flow ? variable->usage : NULL;
}

/* A null set is empty. */
static inline bool flow_is_live(const struct flow *flow, const uint64_t *set,
                                const struct usage *usage)
{
    return set && (flow->is_blind || (set[usage->slot / 64] >> usage->slot % 64 & 1));
}

/* Whether a goto of that kind leads out of the statement. */
static inline bool stmt_jumps_together(const struct stmt *stmt)
{
    return stmt->facts->jump < stmt->facts->first;
}

static inline bool stmt_jumps_apart(const struct stmt *stmt)
{
    return stmt->facts->parting_jump < stmt->facts->first;
}

/* In bytes, for a pointer. */
int64_t flow_stride(const struct flow *flow, struct expr *expr);

/* Of an access's address, in bytes. It holds while none of the path's rising ints wraps. */
int64_t flow_stride_of_path(const struct flow *flow, const struct path *path);

/* The int indices of a path that has a stride, which grow by `step` from thread to thread. */
struct rising_ints {
    struct rising_int {
        struct expr *index;
        int64_t step;
    } items[PATH_MAX_TERMS];
    size_t count;
};

void flow_find_rising_ints(const struct flow *flow, const struct path *path,
                           struct rising_ints *out);

/* ---- The steps of flow_analyse() ---- */

void liveness_find(struct flow *flow);

/* False if it takes too long. */
bool variance_find(struct flow *flow);

#endif
