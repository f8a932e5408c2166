/* The state of the check pass, and the calls of hooks. */
#ifndef KILN_LANG_CHECK_CHECKING_H
#define KILN_LANG_CHECK_CHECKING_H

#include "lang/check/table.h"
#include "lang/threads/build.h"

struct pointer {
    struct expr *address, *object;
};

/* What goes with a variable. */
struct watched {
    int number;           /* in the table, or 0 */
    bool is_in_memory;    /* the device's; it is then reached by `place` */
    struct pointer place; /* of any other pointer, `object` is that of its value */
    struct expr *doubt;   /* null if it always has a value */
    struct suspect *suspect;
    bool may_lack_result; /* of a function */
    unsigned purposes;    /* see purposes.c */
};

struct checking {
    struct lowering *l;
    struct table table;
    const struct type *bytes_type; /* char *, which stands for all of abi.h's pointers */
    int places;                    /* for the hook `mark`, so far */
    bool has_finer_order;          /* than barriers: see `has_only_barriers` */
    struct suspects *suspects;     /* null in CUDA */

    /* Of the function that is being rewritten. */
    bool is_library;
    const struct stmt *stmt;
    struct stmt *loop, *searched_loop; /* the innermost, or null; and see purposes.c */
    struct expr *port;
    struct expr *caller_line, *caller_level;
    int level;                  /* past the caller's */
    int loops;                  /* round this point, but for those among threads */
    const struct stmt *sharing; /* the outermost loop among threads or KILN_ONCE, or null */
    struct expr *round;         /* of that */
};

#define PORT(member) offsetof(struct check_port, member)
#define ARGUMENTS(...)                                                                             \
    (struct expr *const[]){__VA_ARGS__}, COUNT_OF(((struct expr *const[]){__VA_ARGS__}))

struct watched *watched_of(struct checking *c, struct variable *variable);

struct expr *as_bytes(struct checking *c, struct expr *pointer);
struct expr *at_offset(struct checking *c, struct expr *pointer, int64_t bytes,
                       const struct type *type);
struct expr *object_numbered(struct checking *c, int number);

/* The number of an expression's line, or of the statement's if that is null. */
struct expr *line_here(struct checking *c, const struct expr *expr);
struct expr *level_here(struct checking *c);

/* The port comes before the arguments. It returns the result, unless that is void. */
struct expr *add_hook(struct checking *c, size_t hook, const struct type *result,
                      struct expr *const *arguments, size_t count);

/* Statements go into `if (test)` until close_branch(). */
struct branch {
    struct stmt *stmt;
    struct stmt_list list, *outer;
};
void open_branch(struct checking *c, struct expr *test, struct branch *branch);
void close_branch(struct checking *c, struct branch *branch);

void add_slip_if(struct checking *c, struct expr *test, enum check_slip slip, struct expr *object,
                 struct expr *a, int64_t b, struct expr *line);

/* Tells where the thread is, before a meeting or what holds one. */
void add_mark(struct checking *c);

/* Whether the thread is to leave, as an int. */
struct expr *add_pause(struct checking *c);

#endif
