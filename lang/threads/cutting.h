/* What the files that cut a kernel into regions share.
 *
 * A *region* is a stretch of a kernel that has no barrier, and runs as a loop over the threads.
 * What stands between regions is uniform, and runs once for the block. A thread's variable that
 * lives from one region into another is kept in an array by thread. */
#ifndef KILN_LANG_THREADS_CUTTING_H
#define KILN_LANG_THREADS_CUTTING_H

#include "lang/flow/flow.h"
#include "lang/threads/build.h"

struct region {
    struct stmt *lanes;
    struct expr *thread; /* a long */
};

struct cutting {
    struct lowering *l;
    struct flow *flow;
    struct label *stop;
    struct stmt_list opening; /* what must run first */
    LIST_OF(struct region) regions;
    size_t stamp;

    struct expr *states; /* of the threads, if they need any: see <kiln/detail/cpu_threads.h> */
    bool may_have_left;  /* some threads may have returned by now */

    bool yields;        /* a thread may wait for others, which must then be free to run ahead */
    struct expr *slots; /* a struct kiln_exchange_slot_ for each thread, or null */
    struct expr *rooms; /* for what is too large for the stack; or null */
    struct type *rooms_type;
    int64_t stack_bytes;
};

/* What a region covers of the analysed tree. */
struct stretch {
    int first, last; /* positions */
    const uint64_t *before, *after;
    struct expr *state; /* that a thread must be in to take part, or null */
};

/* ---- region.c ---- */

struct expr *cutting_states(struct cutting *c);

/* Adds a STMT_LANES over the threads first..end-1, with that body. */
void add_region(struct cutting *c, struct stmt *body, const struct stretch *stretch,
                struct expr *first, struct expr *end);

/* The same for all threads. */
void add_whole_region(struct cutting *c, struct stmt *body, const struct stretch *stretch);

/* Adds a shared-out loop, as regions. */
void add_shared_regions(struct cutting *c, struct stmt *share, bool spans);

/* Whether the iterations of a shared-out loop must know their threads. */
bool share_needs_thread(struct cutting *c, struct stmt *share);

/* Ends the block if all its threads have returned. */
void add_roll_call(struct cutting *c);

/* After the last region: puts each thread's number and variables into all. */
void regions_complete(struct cutting *c);

/* ---- storage.c ---- */

/* Sets the variable's `places`, unless it has them. */
void provide_places(struct cutting *c, struct variable *variable);

/* In place of the declaration of an array of variable length that outlives its region. */
void add_array_in_room(struct cutting *c, const struct stmt *declaration);
void add_freeing_of_rooms(struct cutting *c);

/* ---- warps.c ---- */

/* For a CUDA kernel. The second, once that is analysed, leaves no BUILTIN_EXCHANGE. */
void warps_prepare(struct lowering *l, struct stmt *root);
void warps_expand(struct cutting *c, struct stmt *root);

/* An exchange with no value, among the lanes that come. `kind` is an enum kiln_exchange_. */
void add_warp_step(struct lowering *l, int kind);

/* ---- polls.c ---- */

void add_yields(struct cutting *c, struct stmt *root);

/* ---- resume.c ---- */

/* Adds a statement in the form that is right however its threads part. */
void add_resumable(struct cutting *c, struct stmt *stmt);

/* ---- cut.c ---- */

/* Adds the analysed kernel. */
void add_cut_kernel(struct cutting *c);

#endif
