/* What the files of the vector emitter share. It writes a loop over threads in the operations of
 * <kiln/detail/lanes.h>, one statement for each vector of each operation.
 *
 * What is uniform stays scalar code. So does what is linear: its variable holds the first lane's
 * value. All else is a struct vector, whose pieces are C variables. */
#ifndef KILN_LANG_EMIT_VECTOR_H
#define KILN_LANG_EMIT_VECTOR_H

#include "lang/emit/typed.h"
#include "lang/lanes/access.h"
#include "lang/lanes/rows.h"

/* Kinds of 64 bits, masks among them, take two pieces where the others take one. */
enum vector_kind { KIND_I32, KIND_U32, KIND_F32, KIND_M32, KIND_I64, KIND_U64, KIND_F64, KIND_M64 };

struct vector {
    enum vector_kind kind;
    const char *name; /* piece k is name_k */
    bool is_single;   /* or the name itself stands for every piece */
};

#define MOST_REMEMBERED 16

/* A loop that is being written with tiles. */
struct tiling {
    const struct rows *rows;
    const struct tiling *outer;
    const char *name, *rounds;
};

struct vectors {
    struct typed *t;
    struct job *job;
    const struct flow *flow;
    int count;          /* of vectors of 32-bit values in the gang */
    bool is_rest;       /* lanes may be off from the start */
    bool is_masked;     /* lanes may be off in the present statement */
    struct vector mask; /* a variable: the lanes that are on */
    const struct tiling *tiling;

    /* Gathers that are still good, since compilers do not merge two under different masks. */
    struct gathered {
        struct expr *object; /* null once it is not */
        struct vector value;
    } remembered[MOST_REMEMBERED];
    size_t remembered_count;
};

static inline int kind_bits(enum vector_kind kind)
{
    return kind >= KIND_I64 ? 64 : 32;
}

static inline bool kind_is_mask(enum vector_kind kind)
{
    return kind == KIND_M32 || kind == KIND_M64;
}

#define FORMAT(...) job_format(v->job, __VA_ARGS__)

/* ---- vector_text.c ---- */

enum vector_kind kind_of(const struct type *type);
const char *kind_name(enum vector_kind kind);
const char *new_name(struct vectors *v);

/* Each of these writes `format` once for each piece of a vector of that kind. In it, $1 to $9 stand
 * for the matching piece of that operand: for "low, high" if it has twice as many, and for
 * "piece, half" if it has half as many. $_ is the piece's number, and $# that of its first lane. */
#define OPERANDS(...)                                                                              \
    (const struct vector[])                                                                        \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }
void put_pieces(struct vectors *v, enum vector_kind kind, const char *format,
                const struct vector *operands, const char *between);
struct vector define_vector(struct vectors *v, enum vector_kind kind, const char *format,
                            const struct vector *operands);
void set_vector(struct vectors *v, struct vector target, const char *format,
                const struct vector *operands);

/* A variable that is all zeros. */
struct vector declare_vector(struct vectors *v, enum vector_kind kind, const char *name);

/* The name of a constant that holds a scalar expression's present value. */
const char *define_scalar(struct vectors *v, const struct expr *expr);

/* A scalar of that type which C text stands for. */
struct expr *expr_of_text(struct vectors *v, const struct type *type, const char *text);

/* The lanes that are on, for values of that many bits. */
struct vector mask_for(struct vectors *v, int bits);
struct vector resize_mask(struct vectors *v, struct vector mask, int bits);

/* Writes a condition: whether any lane of the mask is on, and whether all are. */
void put_any(struct vectors *v, struct vector mask);
void put_all(struct vectors *v, struct vector mask);

/* ---- vector_expr.c ---- */

/* Any scalar value, in the kind of its type; and an integer as a mask of where it is not 0. */
struct vector vector_of(struct vectors *v, struct expr *expr);
struct vector mask_of(struct vectors *v, struct expr *expr);

/* A varying variable's own. It is a mask if the variable only ever holds 0 or 1. */
struct vector vector_of_variable(struct vectors *v, struct variable *variable);

/* ---- vector_memory.c ---- */

struct vector load_vector(struct vectors *v, struct expr *object);
void store_vector(struct vectors *v, struct expr *object, struct expr *value);

/* Forgets the gathers whose address depends on a variable; or all, if that is null. */
void forget_gathers(struct vectors *v, const struct variable *variable);

/* If the statements from `first` on fill each thread's struct, or its like, field by field, it
 * writes them as whole vectors and returns the last. Else it returns null. */
const struct stmt *store_fields(struct vectors *v, const struct stmt *first);

/* ---- vector_rows.c ---- */

/* Opens a `while` for a loop that has rounds, and within it an `if` for tiles that meet no other
 * access. Returns whether the second can fail. */
bool open_tiling(struct vectors *v, const struct stmt *loop, struct tiling *tiling);

/* What stands before and after the statements of a round. */
void open_tile(struct vectors *v, const struct tiling *tiling);
void close_tile(struct vectors *v, const struct tiling *tiling);

/* A format for the raw value that stands for an object in the present round, or null. */
const char *spell_in_tile(struct vectors *v, const struct expr *object);

/* ---- vector_turns.c ---- */

/* Opens a loop in which `kiln_lane` is each lane that is on, in turn. */
void open_lane_loop(struct vectors *v);

/* Runs an expression for each lane that is on, in turn. With `is_used`, it returns the values. */
struct vector run_by_lane(struct vectors *v, struct expr *expr, bool is_used);

/* The same in the least code, for a branch that is hardly ever taken. */
struct vector run_rarely(struct vectors *v, struct expr *expr, bool is_used);

/* Within such a loop, the lane's element of the values, as that type. */
struct expr *value_of_lane(struct vectors *v, struct vector values, const struct type *type);

#endif
