/* C's types, laid out for a 64-bit Linux. */
#ifndef KILN_RTC_GUARD_TYPE_H
#define KILN_RTC_GUARD_TYPE_H

#include "rtc/guard/token.h"

struct parser;

/* libtcc counts a type's bits in an int. Larger sizes are refused, and stop just above this. */
#define TYPE_BYTES_LIMIT ((int64_t)256 << 20)

/* In order of rank, each unsigned type after its signed one. */
enum type_kind {
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_CHAR,
    TYPE_SCHAR,
    TYPE_UCHAR,
    TYPE_SHORT,
    TYPE_USHORT,
    TYPE_INT,
    TYPE_UINT,
    TYPE_LONG,
    TYPE_ULONG,
    TYPE_LLONG,
    TYPE_ULLONG,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_LDOUBLE,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_FUNCTION,
    TYPE_RECORD
};

enum { QUALIFIER_CONST = 1, QUALIFIER_VOLATILE = 2 };
enum { COUNT_UNKNOWN = -1, COUNT_VARIABLE = -2 };

struct parameter {
    struct parameter *next;
    struct name *name;
    const struct type *type;
};

struct type {
    uint8_t kind, qualifiers;
    bool is_variable; /* an array whose size is known only at run time */
    uint16_t depth;
    uint32_t parts;            /* how many types a comparison visits */
    int32_t size, count;       /* use type_bytes(); an array's elements */
    const struct type *target; /* what is pointed to, repeated or returned */
    union {
        struct record *record; /* of a struct or a union; it also tells enums apart */
        const struct parameter *parameters;
    };
};

/* One of a union's own members. */
struct branch {
    struct record *owner;
    const struct member *member;
};

struct member {
    struct member *next;    /* the next one that takes an initialiser */
    struct member *in_hash; /* see parse_member() */
    const struct record *owner;
    struct branch branch; /* of the nearest union round it, if there is one */
    struct name *name;    /* null for an anonymous struct or union */
    const struct type *type;
    int64_t bit_offset;
    int32_t alignment; /* as an attribute asks, or 0 */
    int8_t width;      /* of a bit-field, else -1 */
    bool is_packed;
    bool is_inherited;      /* from an anonymous member */
    bool is_near_bit_field; /* declared in a struct that has one */
};

struct record {
    struct member *members;
    const struct member *chosen; /* of a union, by the initialiser list that starts at: */
    const struct token *chosen_in;
    int32_t size, alignment, member_count;
    uint32_t parts; /* members at every depth */
    uint16_t depth;
    bool is_union, has_bit_field;
    bool is_defined, is_complete; /* from its opening brace on, and from its closing one */
    bool has_real, has_integer;   /* as libtcc picks registers: it takes any array for an integer */
};

extern const struct type basic_types[TYPE_POINTER];
#define BASIC(kind) (&basic_types[kind])

static inline bool type_is_integer(const struct type *type)
{
    return type->kind >= TYPE_BOOL && type->kind <= TYPE_ULLONG;
}

static inline bool type_is_real(const struct type *type)
{
    return type->kind >= TYPE_FLOAT && type->kind <= TYPE_LDOUBLE;
}

static inline bool type_is_arithmetic(const struct type *type)
{
    return type_is_integer(type) || type_is_real(type);
}

static inline int64_t type_bytes(const struct type *type)
{
    return type->kind == TYPE_RECORD ? type->record->size : type->size;
}

bool type_is_signed(const struct type *type);
int32_t type_alignment(const struct type *type);

/* The innermost element of an array; any other type is its own. */
const struct type *type_element(const struct type *type);

/* Refuses a size past the limit, and returns one that cannot overflow. */
int32_t type_limit_bytes(struct parser *parser, int64_t bytes);

const struct type *type_qualify(struct parser *parser, const struct type *type, int qualifiers);
const struct type *type_unqualify(struct parser *parser, const struct type *type);
const struct type *type_pointer(struct parser *parser, const struct type *target);
const struct type *type_array(struct parser *parser, const struct type *element, int64_t count);
const struct type *type_function(struct parser *parser, const struct type *result,
                                 const struct parameter *parameters);

/* An array or a function becomes a pointer. */
const struct type *type_decay(struct parser *parser, const struct type *type);

/* Qualifiers count below the top level only. */
bool type_matches(const struct type *a, const struct type *b);

#endif
