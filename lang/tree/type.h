/* C's types, laid out as gcc and clang lay them out on 64-bit machines. An enum is its integer. */
#ifndef KILN_LANG_TREE_TYPE_H
#define KILN_LANG_TREE_TYPE_H

#include "lang/job.h"

#define TYPE_MAX_BYTES ((int64_t)1 << 40)
#define UNKNOWN_LENGTH (-1)

enum type_kind {
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_INTEGER,
    TYPE_REAL,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_FUNCTION,
    TYPE_RECORD,
    TYPE_OPAQUE /* a foreign one, such as a vector, of which an outline needs only the size */
};

/* No type's `qualifiers` hold the last: it changes no rule, and `is_restrict` keeps it. */
enum { QUALIFIER_CONST = 1, QUALIFIER_VOLATILE = 2, QUALIFIER_RESTRICT = 4 };

/* A reference of C++ is a pointer to all passes after the parser. */
enum reference { NO_REFERENCE, LVALUE_REFERENCE, RVALUE_REFERENCE };

struct type {
    enum type_kind kind;
    enum reference reference;
    unsigned qualifiers; /* an array's are its element's */
    int alignment;       /* see type_alignment() */
    int rank;            /* of a number: it converts to one of a higher rank */
    int weight;          /* how many types it is made of, not counting a record's members */
    bool is_signed, is_restrict;
    bool has_prototype, is_variadic;
    int64_t bytes;           /* see type_bytes() */
    const char *name;        /* of a basic type; qualified copies have the same pointer */
    const struct type *base; /* what it points to, holds or returns */
    int64_t length;          /* of an array; a function's number of parameters */
    const struct type *const *parameters;
    struct record *record;
    struct space *space; /* of C++'s class or enum, for the parser */

    /* Of an array whose size is known only at run time: how many of type_fixed_part() it holds. */
    struct variable *count;
};

struct member {
    struct name *name; /* null for padding bits, and for a struct or a union with no name */
    const struct type *type;
    struct place place;
    int64_t offset;
    int first_bit, bits; /* as in kiln_field; `bits` counts only in a bit-field */
    int alignment;       /* that was asked for, or 0 */
    bool is_bit_field, is_packed;
    size_t number;
};

/* A struct or a union. */
struct record {
    struct name *tag; /* or the first typedef's name, if it has none */
    bool has_tag, is_union, is_complete, is_open;
    bool is_packed;
    int packing, asked_alignment; /* from #pragma pack and from attributes; else 0 */
    LIST_OF(struct member) members;
    int64_t bytes;
    int alignment, depth;
    int64_t scalars; /* see type_scalars() */
    bool holds_pointer, holds_const, holds_padding;
    size_t number; /* in the order of their completion */

    const struct member **index;      /* the named members, for the parser to search */
    size_t indexed;                   /* how many those are */
    const struct kiln_type *exported; /* for lang/declarations.c */
    bool is_pinned;                   /* see lang/parse/cuda/elision.c */
    bool is_emitted;                  /* for lang/emit/ */
};

extern const struct type type_void, type_bool, type_char, type_schar, type_uchar, type_short,
    type_ushort, type_int, type_uint, type_long, type_ulong, type_llong, type_ullong, type_float,
    type_double, type_long_double;

/* Of code that goes to a compiler as it was written. */
extern const struct type type_half, type_bfloat;

const struct type *type_pointer(struct job *job, const struct type *base);
struct type *type_array(struct job *job, const struct type *element, int64_t length);
const struct type *type_qualified(struct job *job, const struct type *type, unsigned qualifiers);
const struct type *type_unqualified(struct job *job, const struct type *type);

/* Sets each member's place and the record's size. */
void record_lay_out(struct record *record);

static inline bool type_is_integer(const struct type *type)
{
    return type->kind == TYPE_BOOL || type->kind == TYPE_INTEGER;
}

static inline bool type_is_number(const struct type *type)
{
    return type_is_integer(type) || type->kind == TYPE_REAL;
}

static inline bool type_is_scalar(const struct type *type)
{
    return type_is_number(type) || type->kind == TYPE_POINTER;
}

static inline bool type_is_aggregate(const struct type *type)
{
    return type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD;
}

/* As in GNU C, `void` and a function have one byte. */
static inline int64_t type_bytes(const struct type *type)
{
    return type->record ? type->record->bytes : type->bytes;
}

static inline int type_alignment(const struct type *type)
{
    return type->record ? MAX(type->record->alignment, type->alignment) : type->alignment;
}

bool type_is_complete(const struct type *type);

/* Whether the size of an array in it is known only at run time. */
bool type_is_variable(const struct type *type);

/* For `float[n][m][3]` it is `float[3]`. */
const struct type *type_fixed_part(const struct type *type);

/* How many numbers and pointers it holds. For one with a union or bit-fields it is huge. */
int64_t type_scalars(const struct type *type);
bool type_holds_pointer(const struct type *type);
bool type_holds_padding(const struct type *type);

/* The qualifiers of the two themselves do not count. */
bool types_match(const struct type *a, const struct type *b);

const struct type *type_promoted(const struct type *type);

/* The usual arithmetic conversions. */
const struct type *type_common(const struct type *a, const struct type *b);
const struct type *type_unsigned(const struct type *integer);

/* As C writes it, for messages. */
const char *type_spell(struct job *job, const struct type *type);

#endif
