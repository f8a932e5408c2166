/* What a build of a kernel file and the library agree on. Part of <kiln/kernel.h>; not for users.
 *
 * Members that the dialect's macros name start with kiln_, so that no macro of a user's hits them.
 */
#ifndef KILN_DETAIL_ABI_H
#define KILN_DETAIL_ABI_H

#include <stddef.h>
#include <stdint.h>

/* Raised by any change to this file. Code built for another version is never run. */
#define KILN_ABI_VERSION_ 1

/* One block's view of its launch. */
struct kiln_block_ {
    int64_t kiln_id, kiln_count;
    uint64_t kiln_step; /* 2^63 / kiln_count, rounded up: spares KILN_FOR two divisions */
    const void *kiln_params, *kiln_constant;
    int32_t kiln_index;
    int32_t kiln_thread, kiln_threads; /* 0 and 1, where libtcc cannot fold them */
    void (*kiln_report)(void *sink, int64_t block, int64_t code, int64_t a, int64_t b, int64_t c);
    void *kiln_sink;
};

/* Runs the blocks first..end-1. Only pointers and integers cross, on which all compilers agree. */
typedef void kiln_entry_(const struct kiln_block_ *launch, const void *args, int64_t first,
                         int64_t end);

enum kiln_role_ {
    KILN_ROLE_IN_ = 1,
    KILN_ROLE_OUT_,
    KILN_ROLE_INOUT_,
    KILN_ROLE_VAL_,
    KILN_ROLE_SCALAR_,
    KILN_ROLE_SIZE_,
    KILN_ROLE_TABLE_
};

enum kiln_class_ { KILN_STRUCT_, KILN_BOOL_, KILN_SIGNED_, KILN_UNSIGNED_, KILN_REAL_ };

/* An argument or a parameter. Class, size and alignment are the element's for pointers and tables.
 */
struct kiln_field_ {
    const char *name, *type;
    int32_t role, type_class;
    int64_t size, alignment, offset;
    int64_t limit; /* a table's capacity, a size's maximum, else 0 */
};

enum kiln_record_kind_ { KILN_RECORD_KERNEL_ = 1, KILN_RECORD_PARAMS_, KILN_RECORD_BOUNDS_ };

/* One KILN_KERNEL, KILN_PARAMS or KILN_BOUNDS. A build is the list of its records. */
struct kiln_record_ {
    struct kiln_record_ *kiln_next;
    int32_t kind, field_count;
    const char *name; /* the kernel's */
    const struct kiln_field_ *(*fields)(void);
    int64_t bytes;      /* of the struct that holds the fields */
    kiln_entry_ *entry; /* null where the build was asked for another kernel */
    const void *defaults;
    int64_t bounds[3];
};

/* What `kiln embed` defines. The members up to `options` keep their places in every version, so
 * that the source of a file built for another version can still be compiled at run time. */
struct kiln_embedded {
    int32_t abi_version;
    const char *name;
    const char *source;         /* a snapshot: headers are already in place */
    const char *const *options; /* program options, null-terminated */
    struct kiln_record_ *const *records;
    int (*is_strict)(const double *probe); /* see <kiln/detail/embed.h> */
};

#endif
