/* What a program declares: its kernels, their arguments, its parameters, and the types of those.
 * <kiln.h> includes this, and kiln_program_declarations() gives them. */
#ifndef KILN_DECLARATIONS_H
#define KILN_DECLARATIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum kiln_type_kind {
    KILN_TYPE_STRUCT,
    KILN_TYPE_BOOL,
    KILN_TYPE_SIGNED, /* an enum is its integer */
    KILN_TYPE_UNSIGNED,
    KILN_TYPE_REAL, /* float or double */
    KILN_TYPE_UNION,
    KILN_TYPE_ARRAY,
    KILN_TYPE_POINTER, /* one that is itself data, as in a struct */
    KILN_TYPE_OPAQUE,  /* bytes with a size, such as a long double or a complex number */
    KILN_TYPE_HALF,    /* CUDA's; these two are passed as their bytes */
    KILN_TYPE_BFLOAT16
} kiln_type_kind;

typedef enum kiln_role {
    KILN_ROLE_MEMBER, /* of a struct or a union */
    KILN_ROLE_IN,     /* these three are pointers, and their `type` is that of an element */
    KILN_ROLE_OUT,
    KILN_ROLE_INOUT,
    KILN_ROLE_VAL,
    KILN_ROLE_SCALAR,
    KILN_ROLE_SIZE,
    KILN_ROLE_TABLE /* its `type` is that of an element too */
} kiln_role;

/* An argument, a parameter or a member. */
typedef struct kiln_field {
    const char *name; /* "" for a struct or a union that is a member without a name */
    const struct kiln_type *type;
    kiln_role role;
    int32_t bits, first_bit; /* of a bit-field, from the lowest of the byte at `offset`; else 0 */
    size_t offset;           /* in the bytes of its list */
    int64_t limit;           /* a table's capacity, or a size's maximum; else 0 */
    uint64_t reserved[2];
} kiln_field;

typedef struct kiln_field_list {
    const kiln_field *fields; /* in the order of their declaration */
    size_t count;
    size_t bytes; /* up to the end of the last */
} kiln_field_list;

typedef struct kiln_type {
    const char *name; /* in C; as the source spells it, for an argument or a parameter */
    kiln_type_kind kind;
    size_t bytes, alignment;
    kiln_field_list members;         /* of a struct or a union */
    const struct kiln_type *element; /* of an array, which holds `length` of them */
    size_t length;                   /* a struct such as float4 has one too */
    uint64_t shape; /* a hash that is equal for types with the same layout and members' names */
} kiln_type;

/* What KILN_BOUNDS gives; 0 leaves one to the device. In CUDA they are __launch_bounds__, so no
 * block may have more `threads`. */
typedef struct kiln_bounds {
    int32_t threads, min_blocks, forced_blocks;
} kiln_bounds;

typedef struct kiln_signature {
    const char *name;
    kiln_field_list arguments;
    kiln_bounds bounds;
    uint32_t
        shared_bytes; /* of CUDA's static __shared__ variables, from kiln_program_signature() */
    uint64_t reserved[4];
} kiln_signature;

typedef struct kiln_declarations {
    const kiln_signature *kernels; /* sorted by name */
    size_t kernel_count;
    kiln_field_list params;
    const void *defaults; /* `params.bytes` of them */

    /* A __constant__ variable's role is KILN_ROLE_IN. That of a __device__ one, or of a static one
     * that the dialect writes, is KILN_ROLE_INOUT. */
    kiln_field_list variables;
    uint64_t start_hash; /* of the values that the dialect's start with; 0 for CUDA */

    /* CUDA's kernels that have no signature yet, such as "reduce<...>". The list ends in null. */
    const char *const *others;
    bool is_cuda;
} kiln_declarations;

#endif
