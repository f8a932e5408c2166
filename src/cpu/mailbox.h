/* How a runner hands a share to a worker that spins, and hears back, through that worker's own
 * cache lines. The *helper* takes no lock, and touches no line that all the others write. */
#ifndef KILN_CPU_MAILBOX_H
#define KILN_CPU_MAILBOX_H

#include "src/cpu/shares.h"

enum mail_state {
    MAIL_DONE,      /* nothing is asked, or `effort` holds the answer */
    MAIL_POSTED,    /* by the leader, who may take it back until it is accepted */
    MAIL_WITHDRAWN, /* by the leader, who has done so */
    MAIL_ACCEPTED,  /* by the helper, who runs the blocks */
    MAIL_ABANDONED, /* by the leader, who no longer waits: the helper must leave the op itself */
    MAIL_DISMISSED  /* the worker is to stop spinning */
};

/* All that crosses for one share lies in one cache line. */
struct mailbox {
    /* A mail_state, and above it the ticket of the leader's turn. It orders the rest of its line.
     */
    _Alignas(CACHE_PAIR) atomic_uint_least64_t word;
    const void *payload; /* the op's, so that the helper can fetch both at once */
    union {
        struct deal deal;     /* from the leader */
        struct effort effort; /* from the helper */
    };

    _Alignas(CACHE_LINE) atomic_bool watches; /* written under the lock: see struct pool */
    atomic_int cpu; /* where the worker was last seen, or NO_CPU: see spread.h */
};

_Static_assert(offsetof(struct mailbox, watches) == CACHE_LINE, "a deal fits its line");

#define MAIL_STATE_BITS 3

static inline uint64_t mail_word(uint64_t ticket, enum mail_state state)
{
    return ticket << MAIL_STATE_BITS | state;
}

static inline uint64_t mailbox_read(const struct mailbox *mailbox)
{
    return atomic_load_explicit(&mailbox->word, memory_order_acquire);
}

static inline enum mail_state mail_state(uint64_t word)
{
    return word & ((1 << MAIL_STATE_BITS) - 1);
}

static inline uint64_t mail_ticket(uint64_t word)
{
    return word >> MAIL_STATE_BITS;
}

static inline void mailbox_write(struct mailbox *mailbox, uint64_t ticket, enum mail_state state)
{
    atomic_store_explicit(&mailbox->word, mail_word(ticket, state), memory_order_release);
}

static inline void mailbox_note_cpu(struct mailbox *mailbox, int cpu)
{
    if (atomic_load_explicit(&mailbox->cpu, memory_order_relaxed) != cpu)
        atomic_store_explicit(&mailbox->cpu, cpu, memory_order_relaxed);
}

/* Changes the state, unless the other side has changed it first. */
static inline bool mailbox_change(struct mailbox *mailbox, uint64_t ticket, enum mail_state from,
                                  enum mail_state to)
{
    uint64_t word = mail_word(ticket, from);
    return atomic_compare_exchange_strong(&mailbox->word, &word, mail_word(ticket, to));
}

#endif
