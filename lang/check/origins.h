/* What the values of the dialect's locals may come from, on any way through the program. */
#ifndef KILN_LANG_CHECK_ORIGINS_H
#define KILN_LANG_CHECK_ORIGINS_H

#include "lang/check/checking.h"

enum value_origin {
    FROM_SUSPECT = 1, /* a local that outlives the KILN_ONCE or loop among threads that sets it */
    FROM_INDEX = 2,   /* that of such a loop, within it */
    FROM_ELEMENT = 4, /* what that index picks from an array */
    FROM_DATA = 8,    /* more than the thread's place, the arguments and the parameters */
    FROM_LOAD = 16,   /* memory, in this very expression */
    FROM_OTHERS = 32  /* a meeting, or memory where other threads may have put theirs */
};

/* Of any local. A function's own stands for its result. */
struct suspect {
    unsigned origins;
    const struct stmt *home;  /* the loop among threads or KILN_ONCE that declares it, or null */
    bool is_aliased;          /* a pointer to it is kept, so it is not followed */
    variable_list parameters; /* of a function, as they were before it was rewritten */
    int slot;                 /* of a parameter: see `tags` in struct check_port; or 0 */

    /* For suspects.c. */
    struct expr *tag;
    int numbers[2]; /* in the table: as a loop has set it, and as KILN_ONCE has */
    int loops;      /* round its declaration */
    const struct stmt *read_in, *setter;
};

/* The branches round a point of a function. Zeroed, it is at the start. */
struct choosing {
    const struct stmt *branch; /* the outermost that depends on data, or null */
    bool has_jumped;           /* from within one, so that all that follows depends on data */
};

/* Before any function is rewritten. */
void origins_find(struct checking *c);

struct suspect *suspect_of(struct checking *c, struct variable *variable);
bool is_users(const struct variable *function);

/* Of all that an expression of l->function reads, but for the object that it assigns to. */
unsigned origins_of(struct checking *c, struct expr *expr);

/* The thread's own variable that holds an object, or null. */
struct variable *local_of(struct expr *object);

/* The part of a local that a statement sets, which is in `sharing` or in nothing; or null. */
struct expr *local_set_by(const struct stmt *stmt, const struct stmt *sharing);

/* Whether `sharing`, which may be null, sets the local for what comes after it. */
bool outlives(struct checking *c, struct variable *local, const struct stmt *sharing);

static inline bool is_sharing(const struct stmt *stmt)
{
    return stmt->kind == STMT_ONCE || (stmt->kind == STMT_SHARE && stmt->share != SHARE_BLOCKS);
}

void choosing_enter(struct checking *c, struct choosing *choosing, const struct stmt *stmt);

static inline void choosing_leave(struct choosing *choosing, const struct stmt *stmt)
{
    choosing->branch = choosing->branch == stmt ? NULL : choosing->branch;
}

static inline bool is_chosen(const struct choosing *choosing)
{
    return choosing->branch || choosing->has_jumped;
}

#endif
