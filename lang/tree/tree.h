/* The typed tree. Sugar goes while it is parsed: every conversion is a node, `a[i]` is `*(a + i)`,
 * `p->m` is `(*p).m`, `a += b` and `a++` are assignments, and an initialiser is a list of them. */
#ifndef KILN_LANG_TREE_TREE_H
#define KILN_LANG_TREE_TREE_H

#include "lang/tree/builtin.h"
#include "lang/tree/type.h"

#include <kiln/declarations.h>

/* The extra arguments of a call with `...` each take a multiple of this many bytes. */
#define VARIADIC_SLOT ((int64_t)16)

enum expr_kind {
    EXPR_CONSTANT, /* `integer`, which a pointer has too, or `real` */
    EXPR_VARIABLE,
    EXPR_MEMBER,  /* a.member */
    EXPR_DEREF,   /* *a */
    EXPR_ADDRESS, /* &a; or, if the type says so, the address of an array's first element */
    EXPR_OFFSET,  /* the pointer a plus b, a long, of type_fixed_part() of what it points to */
    EXPR_CONVERT,
    EXPR_UNARY,  /* `op` is - or ~ on a number of the result's type, or ! on an integer */
    EXPR_BINARY, /* both sides have one type, but for shifts; && and || take any integers */
    EXPR_CHOICE, /* a ? b : c, where a is an integer */
    EXPR_COMMA,
    EXPR_ASSIGN,  /* a = b; with `gives_old` its value is that of a before */
    EXPR_OLD,     /* within the b of an assignment that `reads_old`: the value of its a */
    EXPR_CALL,    /* a, a pointer to a function, with `arguments` */
    EXPR_BUILTIN, /* `op` is an enum builtin; `a` is the kiln_context, if it takes one */
    EXPR_BLOCK    /* `body`, and then the value a, if there is one; both in one scope */
};

typedef LIST_OF(struct expr *) expr_list;

struct expr {
    enum expr_kind kind : 8;
    bool has_effects : 1, reads_old : 1, gives_old : 1;
    bool overwrites : 1;  /* it is CUDA's assignment to an object of a class, and makes none */
    bool never_wraps : 1; /* it widens an int that does not wrap within a gang */
    int op;
    int height;
    const struct type *type;
    struct place place;
    struct expr *a, *b;
    union {
        struct expr *c;
        uint64_t integer; /* extended to 64 bits as its type's sign says */
        long double real;
        struct variable *variable;
        const struct member *member;
        struct stmt *body;
        struct {
            struct expr **arguments;
            size_t argument_count;
        };
    };
};

enum stmt_kind {
    STMT_BLOCK,   /* `body` is the first of a list; it is a scope. See lang/threads/unfold.h for
                     `label` */
    STMT_EXPR,    /* a */
    STMT_DECLARE, /* `variable`; with a, it points to that many elements, after b bytes of others */
    STMT_IF,      /* if (a) body else other */
    STMT_LOOP,    /* for (; a; other) body, where a may be null */
    STMT_DO,      /* do body while (a) */
    STMT_SHARE,   /* a shared-out loop of `variable` up to a, and perhaps of `inner` up to b */
    STMT_ONCE,
    STMT_LANES, /* `variable` from a up to b, where the iterations may run side by side */
    STMT_SWITCH,
    STMT_CASE, /* from the constant a to b; both are null for `default` */
    STMT_LABEL,
    STMT_GOTO,
    STMT_BREAK,
    STMT_CONTINUE,
    STMT_RETURN
};

/* Among whom a loop is shared out. */
enum share_kind { SHARE_GRID, SHARE_BLOCKS, SHARE_THREADS, SHARE_THREADS_2D, SHARE_GRID_2D };

struct stmt {
    enum stmt_kind kind;
    enum share_kind share;
    bool is_written;      /* it is an expression of the source's, and no part of a declaration */
    bool is_over_threads; /* it is a thread loop up to kiln_thread_count() */
    struct place place;
    struct stmt *next, *body, *other;
    struct expr *a, *b;
    struct expr *context; /* the `kiln` of a shared-out loop or of KILN_ONCE */
    struct expr *unroll;  /* of a loop with #pragma unroll; 0 stands for all */
    struct variable *variable, *inner;
    struct label *label;
    int highest;    /* of STMT_LANES: a bound on `variable`, which is then not negative; or 0 */
    int64_t length; /* likewise: b - a, if that is a constant; or 0 */
    bool may_be_short, starts_at_zero; /* see cut_into_runs() */
    int widest;               /* of STMT_LANES: how many may run together, or 0 for any number */
    struct stmt_facts *facts; /* see lang/flow/flow.h */
    struct gang *gang;        /* see lang/lanes/lanes.h */
};

struct stmt_list {
    struct stmt *first, *last;
};

struct label {
    size_t number;
    bool is_return;  /* a thread that goes there has returned from the kernel */
    bool ends_block; /* all threads stop once one goes there */
    struct label_facts *facts;
    struct label *copy; /* in the function that is being inlined */
    /* For the parser. */
    struct name *name;
    bool is_defined;
    const struct enclosure *enclosure;
};

/* A pointer among a static variable's bytes. */
struct relocation {
    int64_t offset, addend;
    struct variable *target;
};

/* What a static variable starts as. Past its `bytes` it is zero. */
struct data {
    LIST_OF(unsigned char) bytes;
    LIST_OF(struct relocation) relocations; /* by offset */
};

typedef LIST_OF(struct variable *) variable_list;

enum storage {
    STORAGE_LOCAL,     /* a STMT_DECLARE, a loop or a list of parameters declares it */
    STORAGE_TEMPORARY, /* the front end has made it; it is declared at the top of its function */
    STORAGE_STATIC,
    STORAGE_FUNCTION
};

/* Where CUDA keeps a variable that is no thread's own. */
enum home { HOME_NONE, HOME_DEVICE, HOME_CONSTANT, HOME_SHARED, HOME_DYNAMIC_SHARED };

enum inlining { INLINE_FREELY, INLINE_HINTED, INLINE_ALWAYS, INLINE_NEVER };

/* What a function does about threads, itself or through helpers: see lang/parse/outline.c. */
enum habit {
    HABIT_NUMBERS_THREADS = 1, /* it computes with its thread's, its lane's or its warp's number */
    HABIT_COUNTS_THREADS = 2,
    HABIT_STRIDES = 4, /* a `for` takes steps that may be that count */
    HABIT_SHARES_LOOPS = 8,
    HABIT_SHUFFLES = 16,
    HABIT_NUMBERS_BLOCKS = 32,
    HABIT_COUNTS_BLOCKS = 64,
    HABIT_INDEXES_BY_THREAD = 128,
    HABIT_MISSES_WORK = 256, /* one of its tests expects a thread for each value */
    HABIT_ONLY_RETURNS = 512
};

struct variable {
    struct name *name; /* null for one that the front end has made */
    const struct type *type;
    struct place place;
    enum storage storage;
    size_t number;
    int alignment;    /* that was asked for, or 0 */
    bool shadows;     /* its name means something else too where it is declared */
    bool is_shared;   /* KILN_SHARED */
    bool is_of_block; /* one for all of a CPU block's threads, as KILN_PRIVATE is too */
    bool is_padded;   /* lanes that are off may read it past a row's end, and write that back */
    bool is_counter;  /* it counts iterations, so it does not wrap from one thread to the next */
    bool is_literal;  /* a string */
    bool is_defined, is_initialised, is_internal;
    bool is_in_initialiser;   /* a static variable starts with its address */
    struct expr *constant;    /* the value of a const number, if that is a constant */
    struct data data;         /* of a static variable */
    struct variable *meaning; /* the library's, where the source has only declared it again */

    /* For the parser of CUDA. */
    struct function *source;      /* of a function */
    const struct token *fallback; /* a parameter's default argument */
    enum home home;
    int64_t offset; /* among the program's variables */

    /* Of a function. One of the C library's has an `import` in place of a body. */
    const struct import *import;
    struct kernel *kernel; /* if it is the body of one */
    variable_list parameters;
    struct stmt *body;
    enum inlining inlining;
    unsigned habits; /* in an outline */
    bool has_variable_arrays;
    bool makes_pointers;              /* from integers or from bytes, so they may point anywhere */
    variable_list failure_parameters; /* see lang/lower/reach.h */

    /* For the passes after the parser. */
    struct function_facts *facts;
    const char *block_need; /* what each call of the function needs the whole block for, or null */
    struct variable *wrapper; /* of an import whose address is taken */
    bool is_reached, is_listed;
    bool leads_to_static; /* see lang/lower/statics.c */
    bool is_snapshot;     /* a temporary that keeps its value while an expression is evaluated */
    const char *spelling;
    const struct stmt *scope; /* the block that declares it, once it is unfolded */
    struct usage *usage;      /* see lang/flow/flow.h */
    int changes;              /* 1 if it gets one value, and that as a whole */
    bool is_exposed;          /* its address is taken */
    bool is_named;            /* the copy that is being made has used it */
    struct parts *parts;      /* see lang/threads/scalars.c */
    struct watched *watched;  /* see lang/check/checking.h */
    struct expr *stand_in;    /* what a pass writes in its place */
};

/* An argument of a kernel, or a parameter or a variable of the file. */
struct field {
    kiln_role role;
    struct name *name;
    const struct type *type; /* as in kiln_field */
    const char *spelling;    /* of that type */
    struct place place;
    int64_t offset, limit;
    int64_t extent;             /* of a KILN_SIZE */
    const struct data *initial; /* of a variable */
};

struct field_list {
    LIST_OF(struct field) list;
    int64_t bytes;
};

struct kernel {
    struct name *name;
    const char *symbol;        /* for the emitters: see name_mangle() */
    struct variable *function; /* its parameters are `kiln`, and then the arguments */
    struct field_list arguments;
    kiln_bounds bounds;
    int64_t shared_bytes; /* of CUDA's __shared__ variables that have a size */
    bool has_bounds;
    bool has_lanes;
    bool is_all_lanes; /* no loop over threads is left for a compiler to vectorise */
    bool spans_blocks; /* one call of its body can do the work of a run of blocks */
};

/* A whole source. */
struct program {
    LIST_OF(struct kernel *) kernels; /* by name */
    struct field_list params;
    const struct type *params_type; /* a struct of them all; null if there are none */
    struct data defaults;
    struct field_list variables;      /* CUDA's, or the static ones that the dialect writes */
    LIST_OF(struct record *) records; /* the complete ones, by their numbers */
    const struct type *context_type;  /* kiln_context */
    bool has_undefined; /* it declares a function or a variable that nothing defines */
    size_t last_number; /* of variables and labels */

    /* Of CUDA, where the parser goes on once it is told which kernels are wanted. */
    struct parser *parser; /* null for Kiln's dialect */
    bool has_chosen;       /* `kernels` are those, with their bodies */
    LIST_OF(struct name *) templates;
};

/* The size of a static variable, which a flexible array can make larger than its type. */
static inline int64_t static_bytes(const struct variable *variable)
{
    return MAX(type_bytes(variable->type), (int64_t)variable->data.bytes.count);
}

/* Whether it is a static variable that C lets a program write. */
static inline bool static_is_writable(const struct variable *variable)
{
    return variable->storage == STORAGE_STATIC && !variable->is_literal &&
           !(variable->type->qualifiers & QUALIFIER_CONST);
}

static inline void stmt_list_add(struct stmt_list *list, struct stmt *stmt)
{
    *(list->last ? &list->last->next : &list->first) = stmt;
    list->last = stmt;
}

#endif
