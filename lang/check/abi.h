/* What a build for check=on and the checking device agree on. LANG_VERSION covers it.
 *
 * Such a build's entry point runs one thread: `kiln_caller`, whose struct check_port is in
 * `kiln_sink`. For a negative thread it only describes itself. A pointer travels with its *object*:
 * the device's record of the buffer or variable that it came from. Shared variables, and locals
 * that have an address, lie in the device's memory.
 *
 * Every hook returns. After a mistake that a thread cannot survive, it is lent other memory until
 * it has left. */
#ifndef KILN_LANG_CHECK_ABI_H
#define KILN_LANG_CHECK_ABI_H

#include <stdint.h>

/* ---- A build's description of itself ---- */

enum check_kind {
    CHECK_UNKNOWN, /* each of these three is the variable of that number */
    CHECK_PARAMS,
    CHECK_CONSTANT_MEMORY,
    CHECK_ARGUMENT, /* `offset` is its number */
    CHECK_STATIC,
    CHECK_GLOBAL, /* at `offset` among the program's variables */
    CHECK_GLOBAL_CONSTANT,
    CHECK_SHARED,
    CHECK_DYNAMIC_SHARED,
    CHECK_PRIVATE,
    CHECK_LOCAL,
    CHECK_NAME,  /* of a local that findings speak of, and that needs no object */
    CHECK_RESULT /* likewise, of a function that may come to its end with no `return` */
};

#define CHECK_ROWS 3

/* A text is an offset from the table's `texts`. */
struct check_variable {
    int64_t bytes, offset;
    int64_t element;          /* its size; 0 for what is no array, or -1 if that is not known */
    int64_t rows[CHECK_ROWS]; /* the lengths of its inner arrays, from the innermost; then 0 */
    int32_t kind, name, line, alignment;
    int64_t is_input; /* of an argument */
};

struct check_line {
    int32_t file, number, text;
};

/* The variables follow it, and then the lines. */
struct check_table {
    int64_t stack_bytes, texts;
    int32_t variable_count, line_count;
    int32_t has_other_pointers; /* than those that come from its pointer arguments */
    int32_t has_only_barriers;  /* no warp call, no fence, and no atomic that may test a value */
};

/* ---- The hooks' arguments ---- */

/* Added to a line's number where Kiln's own code acts for that line. */
#define CHECK_IN_LIBRARY (1 << 30)

/* Added to that of a read: see purposes.h. The last two are for volatile ones. */
#define CHECK_IS_DATA (1 << 29)     /* it goes on into memory, or into a store's address */
#define CHECK_IS_AWAITED (1 << 28)  /* it may end the loop that it is in */
#define CHECK_IS_UNTESTED (1 << 27) /* it decides nothing */

/* Added to that of an atomic which is one only among a block's threads. */
#define CHECK_FOR_BLOCK (1 << 26)

/* A *level* counts the calls and loops, of those that hold meetings, that a thread is in. This is
 * added within a loop among threads or KILN_ONCE. */
#define CHECK_IN_SHARE (1 << 30)

enum check_touch {
    CHECK_READ,
    CHECK_WRITE, /* of `value`, as the next is too */
    CHECK_VOLATILE_WRITE,
    CHECK_VOLATILE_READ,
    CHECK_PASS,      /* a read for a shuffle, which sets `doubt` */
    CHECK_OVERWRITE, /* with anything */
    CHECK_ATOMIC_ADD,
    CHECK_ATOMIC_EXCHANGE,
    CHECK_ATOMIC_CAS,
    CHECK_ATOMIC_UPDATE, /* any other */
    CHECK_OF_BLOCK = 16, /* added to an atomic that is one only in shared memory */
    CHECK_IS_USED = 32   /* added to an atomic whose result is */
};

/* Which bytes of a copy's source must have been written. A positive one is a text: 0 or 1 for each.
 */
enum { CHECK_SOME_BYTES = 0, CHECK_ALL_BYTES = -1 };

enum check_slip {
    CHECK_DIVISION,
    CHECK_SHIFT,     /* with the count and the width */
    CHECK_ALIGNMENT, /* with the address and the alignment */
    CHECK_NESTING,
    CHECK_CALL,  /* with the address; it is a mistake only if no build has described it */
    CHECK_FORMAT /* with the letter of a conversion that is given no pointer */
};

/* A *doubt* goes with a number that may be no value: 0 if it is one, the variable's number if it
 * was never set, or negative if a shuffle has taken it from nowhere. */

/* Besides an enum kiln_exchange_. */
enum { CHECK_EXCHANGE_PRESENT = -4, CHECK_EXCHANGE_FENCE = -5 };

/* What happens to a local that is set in KILN_ONCE or a thread loop, and outlives it. */
enum check_sharing {
    CHECK_SET,
    CHECK_SUMMED,    /* set, from itself, once in an iteration */
    CHECK_USED_ONCE, /* in KILN_ONCE, after a thread loop has set it */
    CHECK_USED,      /* as the block's: with an iteration's data, or after KILN_ONCE has set it */
    CHECK_STEERS,    /* it decides whether a thread loop or KILN_ONCE runs, or how far */
    CHECK_HANDED,    /* on, as the thread's own */
    CHECK_HANDED_BY_ALL /* likewise, where no data picks the threads that do so */
};

#define CHECK_TAGS 8

/* It starts with a pointer to its first byte. */
struct object;

/* A thread's. */
struct check_port {
    int64_t fuel; /* each round of a loop takes one, and pause() is called once it is negative */
    union {
        int64_t value; /* that is stored or exchanged */
        unsigned char bytes[8];
    };
    int32_t doubt;                 /* that of `value` in a meeting; or of a function's result */
    int32_t has_left;              /* by a `return` that a barrier may follow */
    struct object *const *objects; /* by variable, for those that are no locals */
    struct object *result;         /* that of a pointer which a function returns */

    /* Of a function's result, and then of its arguments: see suspects.h. */
    int64_t tags[CHECK_TAGS];

    /* For an aligned number of 1, 2, 4 or 8 bytes. The first returns where to read it. */
    const void *(*read[4])(struct check_port *, struct object *, uintptr_t, int line);
    void (*write[4])(struct check_port *, struct object *, uintptr_t, int line);
    /* Before any other access. Returns where to make it, or for over 16 bytes null if nowhere. */
    void *(*touch)(struct check_port *, struct object *, uintptr_t, uint64_t bytes, int how,
                   int line);
    /* These two do the work too. A null `source` is trusted. */
    void (*copy)(struct check_port *, struct object *, uintptr_t, struct object *source,
                 uintptr_t from, uint64_t bytes, int needed, int line);
    void (*fill)(struct check_port *, struct object *, uintptr_t, int byte, uint64_t bytes,
                 int line);
    /* Of two ranges of one object, with what is unwritten in them. */
    void (*swap)(struct check_port *, struct object *, uintptr_t, uintptr_t other, uint64_t bytes,
                 int line);
    /* Reads up to the byte `end`, or `most` bytes. Returns how many came before that. */
    uint64_t (*measure)(struct check_port *, struct object *, uintptr_t, int end, uint64_t most,
                        int line);
    /* realloc(), which frees for a negative size. */
    void *(*reallocate)(struct check_port *, uintptr_t, int64_t bytes, int clears, int line);

    /* A pointer goes into memory, without its object; and one comes out. */
    void (*escape)(struct check_port *, struct object *, uintptr_t);
    struct object *(*resolve)(struct check_port *, uintptr_t);

    /* The objects of a function's locals, which are `count` variables in a row. */
    struct object *const *(*enter)(struct check_port *, int first, int count);
    void (*leave)(struct check_port *);
    /* A declaration is reached again, or is one of variable length. */
    void (*renew)(struct check_port *, struct object *, int64_t bytes);

    /* The thread is at this place of its level, in the order of the source. */
    void (*mark)(struct check_port *, int level, int place);
    /* An enum builtin, on `value`, which is an enum kiln_kind_. */
    void (*meet)(struct check_port *, int builtin, int kind, int source, int mask, int level,
                 int line);
    void (*fence)(struct check_port *);
    /* True if the thread is to leave. */
    int (*pause)(struct check_port *);

    void (*slip)(struct check_port *, int slip, struct object *, int64_t a, int64_t b, int line);
    /* An index leaves the array at that address, which lies within the object. */
    void (*overrun)(struct check_port *, struct object *, uintptr_t, int64_t index, int64_t length,
                    int64_t element_bytes, int line);
    void (*use_doubtful)(struct check_port *, int doubt, int line);
    /* After a store of such a number, which is a use unless it goes into a local. */
    void (*keep_doubt)(struct check_port *, struct object *, uintptr_t, uint64_t bytes, int doubt,
                       int line);
    /* `round` counts the thread's iterations of the loop. */
    void (*share)(struct check_port *, int sharing, int variable, int64_t offset, int64_t round,
                  int line);

    /* First of the table, as variable 0; then of each static variable; and as -1, of each function
     * whose address is taken. */
    void (*describe)(struct check_port *, int variable, const void *address);
};

#endif
