/* What a build of a kernel file and the library agree on. Part of <kiln/kernel.h>; not for users.
 *
 * Members that the dialect's macros name start with kiln_, so that no macro of a user's hits them.
 */
#ifndef KILN_DETAIL_ABI_H
#define KILN_DETAIL_ABI_H

#include <stddef.h>
#include <stdint.h>

/* Raised by any change to this file. Code built for another version is never run. */
#define KILN_ABI_VERSION_ 3

/* Where CUDA's built-in variables start among `kiln_places`. Each has an x, a y and a z. */
enum kiln_place_ {
    KILN_THREAD_IDX_ = 0,
    KILN_BLOCK_IDX_ = 3,
    KILN_BLOCK_DIM_ = 6,
    KILN_GRID_DIM_ = 9,
    KILN_PLACES_ = 12
};

/* One block's view of its launch. */
struct kiln_block_ {
    int64_t kiln_id, kiln_count;
    uint64_t kiln_step; /* 2^63 / kiln_count, rounded up: spares KILN_FOR two divisions */
    const void *kiln_params, *kiln_constant;
    int32_t kiln_index;
    int32_t kiln_threads;
    int32_t kiln_aliased; /* an argument that is written may overlap another */

    /* Reports kiln_raise()'s four values or, if they are null, a failure such as an assert's. */
    void (*kiln_report)(void *sink, int64_t block, const int64_t *values, const char *failure);
    void *kiln_sink;

    /* The entry point's own. They come as zeros. */
    int64_t kiln_span;     /* how many blocks this call of the body stands for */
    uintptr_t kiln_floor;  /* the lowest address that the stack may reach */
    uintptr_t kiln_arrays; /* room for arrays of variable length, under libtcc */
    int32_t kiln_failed;
    int32_t kiln_caller; /* the thread that has called a helper which is not inlined */

    /* CUDA's. The entry point fills in the block's index, and a thread's is never there. */
    void *kiln_variables;
    uint32_t kiln_places[KILN_PLACES_];
};

/* Runs the blocks first..end-1. Only pointers and integers cross, on which all compilers agree. */
typedef void kiln_entry_(const struct kiln_block_ *launch, const void *args, int64_t first,
                         int64_t end);

enum kiln_op_ {
    KILN_OP_ADD_,
    KILN_OP_MIN_,
    KILN_OP_MAX_,
    KILN_OP_OR_,
    KILN_OP_AND_,
    KILN_OP_EXCHANGE_,
    KILN_OP_CAS_,
    KILN_OP_PLAIN_ = 8 /* added to another: the memory is the block's own */
};

/* For <kiln/detail/cpu_threads.h>. */
enum kiln_meeting_ {
    KILN_MEET_BARRIER_,
    KILN_MEET_SUM_,
    KILN_MEET_MIN_,
    KILN_MEET_MAX_,
    KILN_MEET_SCAN_,
    KILN_MEET_TAKE_,
    KILN_MEET_BALLOT_,
    KILN_MEET_HELD_,    /* see kiln_release_() */
    KILN_MEET_WARP_ = 8 /* added to another: each warp does it by itself */
};

/* In place of the lane whose value CUDA's warp call takes. */
enum kiln_exchange_ {
    KILN_EXCHANGE_YIELD_ = -3,
    KILN_EXCHANGE_NOTHING_ = -2,
    KILN_EXCHANGE_VOTES_ = -1
};

/* A thread's part in such a call, where lanes have parted. */
struct kiln_exchange_slot_ {
    int64_t kiln_mask, kiln_source, kiln_value, kiln_result;
};

enum kiln_kind_ {
    KILN_KIND_I32_,
    KILN_KIND_U32_,
    KILN_KIND_F32_,
    KILN_KIND_I64_,
    KILN_KIND_U64_,
    KILN_KIND_F64_
};

/* A thread's state is 0 while it keeps up with its block, and positive if it goes its own way. */
enum kiln_state_ {
    KILN_STATE_STUCK_ = -2,
    KILN_STATE_GONE_ = -1,       /* it has returned */
    KILN_STATE_HELD_ = 1 << 29,  /* added to a positive one: for the lanes of its mask */
    KILN_STATE_WAITS_ = 1 << 30, /* likewise: at a barrier */
};

struct kiln_room_ {
    void *kiln_start;
    int64_t kiln_bytes;
};

/* The three lists below each end in an item of zeros. */
struct kiln_header_ {
    const char *path, *text;
};

/* The source is file 0, and the headers follow. */
struct kiln_inclusion_ {
    const char *name;
    size_t from, found;
};

struct kiln_built_ {
    const char *name;
    kiln_entry_ *entry;
};

/* What `kiln embed` defines. The members up to `inclusions` keep their places in later versions, so
 * that the source of a file built for another version can still be compiled at run time. Version 1
 * ended at `options`. */
struct kiln_embedded {
    int32_t abi_version;
    const char *name;
    const char *source;
    const char *const *options; /* program options, null-terminated */
    const struct kiln_header_ *headers;
    const struct kiln_inclusion_ *inclusions;
    const struct kiln_built_ *kernels;
    int (*is_strict)(const double *probe); /* see <kiln/detail/embed.h> */
};

#endif
