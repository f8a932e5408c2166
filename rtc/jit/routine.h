/* What a kernel handle runs, and the policy that picks its tier. See rtc/jit/rtc.h. */
#ifndef KILN_RTC_JIT_ROUTINE_H
#define KILN_RTC_JIT_ROUTINE_H

#include "rtc/jit/variant.h"

/* A program's ahead-of-time build. */
struct embedded_build {
    const struct kiln_built_ *kernels; /* null if it has none that serves */
    const char *absence;               /* then why, as a static clause */
};

/* What a back end keeps with a routine. */
struct routine_extra {
    struct routine_extra *next;
    void (*destroy)(struct routine_extra *extra);
};

/* What Kiln knows of a kernel of its own library, whose results are the same on any grid. */
struct grid_freedom {
    bool is_free;       /* it needs a block even on an empty grid, to write a sum of 0, say */
    int count_argument; /* the one that holds its number of items, from 1; or 0 */
    int block_items;    /* fewer than this leave a CPU's block with no work; 0 if that is not so */
};

/* The code for one shape of block. */
struct shape {
    block_shape block;
    _Atomic(struct variant *) variants[2]; /* by `bake`; null until that is first needed */
    _Atomic(struct shape *) next;          /* added to under the routine's lock */
};

struct routine {
    refcount owners; /* the handle, and a back end while launches are queued */
    struct module *module;
    const kiln_declarations *declarations;
    const kiln_signature *kernel;
    kiln_bounds bounds;          /* with the usual threads in place of 0 */
    int32_t own_threads;         /* that the source or an option asks for, or 0 */
    struct grid_freedom freedom; /* set by whoever creates the routine */
    kiln_entry_ *aot_entry;
    const char *aot_absence;
    /* For the back end, under a lock of its own. */
    size_t queued;
    struct routine *next_unused;
    bool was_remarked; /* on in the log */

    pthread_mutex_t lock;
    struct shape usual; /* that of `bounds`, and after it the others that a CPU has launched */
    _Atomic(struct shape *) latest; /* `usual`; in CUDA, whose launches say it, the last one's */
    atomic_bool awaits_native;      /* likewise: it has been waited for, so later shapes are too */
    _Atomic(struct routine_extra *) extras; /* added to under `lock` */
    _Atomic(const char *) traced_tier;      /* of the latest blocks in a trace */
    _Alignas(LAYOUT_MAX_ALIGNMENT) unsigned char values[];
};

/* The code of one launch. It is valid while the routine is. */
struct dispatch {
    kiln_entry_ *entry;
    struct variant *upgrade;       /* if not null, its native build takes over once it is ready */
    const struct variant *variant; /* null where rtc=off runs an embedded build, and on a GPU */
    struct live_row *row;          /* where to count the launch, or null */
};

/* Calls an entry point, and returns false if no more blocks are to run. */
typedef bool entry_caller(kiln_entry_ *entry, const struct kiln_block_ *launch, const void *args,
                          int64_t first, int64_t end);

/* The module must be declared. Code for the device's present mode is ready on return, but in CUDA,
 * where it takes a shape of block. `bounds` are the program's options of that name. */
kiln_status routine_create(struct module *module, struct embedded_build embedded,
                           const struct string_list *bounds, const char *kernel,
                           const kiln_param *params, size_t count, struct routine **out);

/* What a routine's `bounds` would be. */
kiln_bounds routine_bounds(const struct module *module, const struct string_list *given,
                           const kiln_signature *kernel);

/* For the owner whose refcount_release() returned true. It may unload code, which is slow. */
void routine_destroy(struct routine *routine);

/* How many threads a block gets where the grid asks for `wanted`, which may be 0. */
kiln_status routine_choose_threads(const struct routine *routine, int32_t wanted, int32_t *out);

/* Of CUDA: makes that the shape which routine_tier() and routine_wait() are about. */
kiln_status routine_expect(struct routine *routine, block_shape block);

/* Picks the code for a launch under the device's present mode, compiling it if need be. */
kiln_status routine_dispatch(struct routine *routine, block_shape block, struct dispatch *out);

/* On a GPU: the variant for a shape of block, with its native image. The caller releases *out,
 * also on failure. */
kiln_status routine_obtain_for_gpu(struct routine *routine, bool bake, block_shape block,
                                   struct variant **out);

/* See kiln_kernel_tier() and kiln_kernel_wait(). */
kiln_tier routine_tier(struct routine *routine);
kiln_status routine_wait(struct routine *routine);

/* Names the tier of the dispatch's next block. If the routine's last blocks ran on another, that
 * goes into the device's trace. */
const char *routine_trace_tier(struct routine *routine, const struct dispatch *dispatch);

static inline bool dispatch_may_upgrade(const struct dispatch *dispatch)
{
    return dispatch->upgrade && !dispatch->upgrade->native.settled;
}

/* Runs the blocks first..end-1, each on the best tier that is ready when it starts. */
void dispatch_run(const struct dispatch *dispatch, const struct kiln_block_ *launch,
                  const void *args, int64_t first, int64_t end, entry_caller *call);

/* Whether the address is in code that was compiled for it at run time. For a signal's handler. */
bool dispatch_holds(const struct dispatch *dispatch, uintptr_t address);

#endif
