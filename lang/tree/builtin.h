/* The operations of the dialect that look like calls, and those that the front end adds itself. */
#ifndef KILN_LANG_TREE_BUILTIN_H
#define KILN_LANG_TREE_BUILTIN_H

#include <stdbool.h>

/* What one takes. All up to FORM_RAISE start with the `kiln` in scope, which is not written. */
enum builtin_form {
    FORM_BLOCK_NUMBER,  /* nothing; it gives an int64_t */
    FORM_THREAD_NUMBER, /* nothing; it gives an int32_t */
    FORM_BARRIER,
    FORM_COLLECTIVE, /* a number */
    FORM_BROADCAST,  /* a number and a thread */
    FORM_EXCHANGE,   /* CUDA's: a number, a lane or an enum kiln_exchange_, and a mask */
    FORM_VOTE,       /* a condition */
    FORM_RAISE,
    FORM_FENCE,
    FORM_ATOMIC,
    FORM_HIDDEN, /* the source cannot name these two */
    FORM_HIDDEN_EFFECT
};

/* In the order of enum kiln_op_. */
#define ATOMICS(X, PREFIX, prefix)                                                                 \
    X(PREFIX##_ADD, prefix "_add", ATOMIC)                                                         \
    X(PREFIX##_MIN, prefix "_min", ATOMIC)                                                         \
    X(PREFIX##_MAX, prefix "_max", ATOMIC)                                                         \
    X(PREFIX##_OR, prefix "_or", ATOMIC)                                                           \
    X(PREFIX##_AND, prefix "_and", ATOMIC)                                                         \
    X(PREFIX##_EXCHANGE, prefix "_exchange", ATOMIC)                                               \
    X(PREFIX##_CAS, prefix "_cas", ATOMIC)

#define COLLECTIVES(X, PREFIX, prefix)                                                             \
    X(PREFIX##_SUM, prefix "_sum", COLLECTIVE)                                                     \
    X(PREFIX##_MIN, prefix "_min", COLLECTIVE)                                                     \
    X(PREFIX##_MAX, prefix "_max", COLLECTIVE)                                                     \
    X(PREFIX##_SCAN, prefix "_scan", COLLECTIVE)                                                   \
    X(PREFIX##_BROADCAST, prefix "_broadcast", BROADCAST)

/* Each with the name of its macro in <kiln/kernel.h> or <kiln/detail/meanings.h>. */
#define BUILTINS(X)                                                                                \
    X(BLOCK_ID, "kiln_block_id", BLOCK_NUMBER)                                                     \
    X(BLOCK_COUNT, "kiln_block_count", BLOCK_NUMBER)                                               \
    X(THREAD_ID, "kiln_thread_id", THREAD_NUMBER)                                                  \
    X(THREAD_COUNT, "kiln_thread_count", THREAD_NUMBER)                                            \
    X(WARP_ID, "kiln_warp_id", THREAD_NUMBER)                                                      \
    X(LANE_ID, "kiln_lane_id", THREAD_NUMBER)                                                      \
    X(WARP_SIZE, "kiln_warp_size", THREAD_NUMBER)                                                  \
    X(RANGE_INDEX, "kiln_range_index", THREAD_NUMBER)                                              \
    X(BARRIER, "kiln_barrier", BARRIER)                                                            \
    X(FENCE, "kiln_fence", FENCE)                                                                  \
    X(RAISE, "kiln_raise", RAISE)                                                                  \
    COLLECTIVES(X, BLOCK, "kiln_block")                                                            \
    COLLECTIVES(X, WARP, "kiln_warp")                                                              \
    X(WARP_SHUFFLE, "kiln_warp_shuffle", BROADCAST)                                                \
    X(WARP_UP, "kiln_warp_shuffle_up", BROADCAST)                                                  \
    X(WARP_DOWN, "kiln_warp_shuffle_down", BROADCAST)                                              \
    X(WARP_XOR, "kiln_warp_shuffle_xor", BROADCAST)                                                \
    X(WARP_BALLOT, "kiln_warp_ballot", VOTE)                                                       \
    X(WARP_ANY, "kiln_warp_any", VOTE)                                                             \
    X(WARP_ALL, "kiln_warp_all", VOTE)                                                             \
    X(EXCHANGE, "__kiln_exchange", EXCHANGE)                                                       \
    ATOMICS(X, ATOMIC, "kiln_atomic")                                                              \
    ATOMICS(X, SHARED_ATOMIC, "kiln_shared_atomic")                                                \
    X(CONSTANT_MEMORY, "KILN_CONSTANT_MEMORY_", HIDDEN) /* its address, from `kiln` */             \
    X(PARAMS, "KILN_PARAMS_ADDRESS_", HIDDEN)           /* likewise */                             \
    X(VARIABLES, "KILN_VARIABLES_", HIDDEN)             /* likewise */                             \
    X(PLACE, "KILN_PLACE_", HIDDEN)                     /* its argument is an enum kiln_place_ */  \
    X(SLOT, "KILN_SLOT_", HIDDEN) /* where a GPU's thread keeps an iteration's KILN_PRIVATE */     \
    X(FAIL, "KILN_FAIL_", HIDDEN_EFFECT)        /* ends the block with a message */                \
    X(FAILED, "KILN_FAILED_", HIDDEN)           /* whether a call has done so */                   \
    X(LACKS_STACK, "KILN_LACKS_STACK_", HIDDEN) /* whether fewer bytes are left */                 \
    THREAD_BUILTINS(X)

/* Those of lang/threads and lang/lanes. See <kiln/detail/cpu_threads.h> for most. */
#define THREAD_BUILTINS(X)                                                                         \
    X(GRID_THREADS, "KILN_GRID_THREADS_", HIDDEN)                                                  \
    X(ALIASED, "KILN_ALIASED_", HIDDEN)                                                            \
    X(SPAN, "KILN_SPAN_", HIDDEN)                                                                  \
    X(CALLER, "KILN_CALLER_", HIDDEN) /* the thread's number, in a helper that is not inlined */   \
    X(LANE, "", HIDDEN)               /* the lane's place among those that run together */         \
    X(BITS, "KILN_BITS_", HIDDEN)     /* its argument's bits, as another type of that size */      \
    X(NEARLY_ALWAYS, "KILN_NEARLY_ALWAYS_", HIDDEN) /* a condition, with a hint */                 \
    X(SHARE, "kiln_share_", HIDDEN) /* from here on they are functions of that name */             \
    X(SET_CALLER, "kiln_set_caller_", HIDDEN_EFFECT)                                               \
    X(STAY_SCALAR, "kiln_stay_scalar_", HIDDEN_EFFECT)                                             \
    X(MEET, "kiln_meet_", HIDDEN_EFFECT)                                                           \
    X(NEXT_STATE, "kiln_next_state_", HIDDEN_EFFECT)                                               \
    X(RELEASE, "kiln_release_", HIDDEN_EFFECT)                                                     \
    X(ROOM, "kiln_room_", HIDDEN_EFFECT)                                                           \
    X(FREE_ROOMS, "kiln_free_rooms_", HIDDEN_EFFECT)

#define BUILTIN_ENUMERATOR(symbol, name, form) BUILTIN_##symbol,
enum builtin { BUILTINS(BUILTIN_ENUMERATOR) BUILTIN_COUNT };

extern const struct builtin_description {
    const char *name;
    enum builtin_form form;
} builtins[BUILTIN_COUNT];

/* Whether it changes nothing, and may be moved as arithmetic may. */
static inline bool builtin_is_pure(enum builtin builtin)
{
    return builtins[builtin].form <= FORM_THREAD_NUMBER || builtins[builtin].form == FORM_HIDDEN;
}

/* Whether threads wait for each other in it. */
static inline bool builtin_is_collective(enum builtin builtin)
{
    return builtins[builtin].form >= FORM_BARRIER && builtins[builtin].form <= FORM_VOTE;
}

#endif
