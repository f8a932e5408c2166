/* Every atomic on every type. */
#include "atomics.h"
#include "gate.h"
#include "verdict.h"

#include <kiln/kernel.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and members */

#define CONTEND(type, name, base)                                                                  \
    kiln_atomic_add(&t->name.tickets, kiln_atomic_add(&t->name.count, 1));                         \
    kiln_atomic_min(&t->name.least, (type)base + (type)i);                                         \
    kiln_atomic_max(&t->name.most, (type)base + (type)i);                                          \
    kiln_atomic_add(&t->name.taken, kiln_atomic_exchange(&t->name.slot, (type)i));                 \
    for (type guess = 0, seen;                                                                     \
         (seen = kiln_atomic_cas(&t->name.swapped, guess, guess + 1)) != guess;)                   \
        guess = seen;

/* Each block owns a bit, which no other may disturb. */
#define TOGGLE(type, name, base)                                                                   \
    {                                                                                              \
        const type bit = (type)((uint64_t)1 << (8 * sizeof(type) - 1 - (size_t)kiln_block_id()));  \
        EXPECT(!(kiln_atomic_or(&t->name.bits, bit) & bit));                                       \
        EXPECT(kiln_atomic_and(&t->name.bits, ~bit) & bit);                                        \
    }

KILN_KERNEL(contend, KILN_INOUT(struct verdict, verdict), KILN_INOUT(struct gate, gate),
            KILN_INOUT(struct targets, t))
{
    /* The blocks start together. */
    if (kiln_atomic_add(&gate->arrivals, 1) + 1 < kiln_block_count())
        while (kiln_atomic_or(&gate->arrivals, 0) < kiln_block_count())
            kiln_fence();
    EXPECT(kiln_atomic_or(&gate->arrivals, 0) >= kiln_block_count());
    KILN_FOR(i, ATOMIC_ITERATIONS) {
        ATOMIC_NUMBERS(CONTEND)
        if (kiln_thread_count() == 1) {
            ATOMIC_INTEGERS(TOGGLE)
        }
    }
}

#define CHECK_ORDERED(atomic, type, p)                                                             \
    *p = 5;                                                                                        \
    EXPECT(atomic##add(p, 2) == 5 && *p == 7 && HAS_TYPE(atomic##add(p, 0), type));                \
    EXPECT(atomic##min(p, 9) == 7 && atomic##min(p, 3) == 7 && *p == 3);                           \
    EXPECT(atomic##max(p, 1) == 3 && atomic##max(p, 8) == 3 && *p == 8);                           \
    EXPECT(atomic##cas(p, 7, 1) == 8 && *p == 8 && atomic##cas(p, 8, 2) == 8 && *p == 2);          \
    EXPECT(atomic##exchange(p, 12) == 2 && *p == 12);

#define CHECK_BITWISE(atomic, p)                                                                   \
    *p = 12;                                                                                       \
    EXPECT(atomic## or (p, 6) == 12 && atomic## and (p, 7) == 14 && *p == 6);

#define CHECK_NUMBER(type, name, base)                                                             \
    CHECK_ORDERED(kiln_atomic_, type, (&t->name.slot))                                             \
    CHECK_ORDERED(kiln_shared_atomic_, type, (&shared.name.slot))

#define CHECK_INTEGER(type, name, base)                                                            \
    CHECK_BITWISE(kiln_atomic_, (&t->name.slot))                                                   \
    CHECK_BITWISE(kiln_shared_atomic_, (&shared.name.slot))

/* NOLINTEND(bugprone-macro-parentheses) */

KILN_KERNEL(alone, KILN_INOUT(struct verdict, verdict), KILN_INOUT(struct targets, t))
{
    KILN_SHARED struct targets shared;
    KILN_ONCE
    {
        ATOMIC_NUMBERS(CHECK_NUMBER)
        ATOMIC_INTEGERS(CHECK_INTEGER)

        t->f32.slot = NAN;
        kiln_atomic_min(&t->f32.slot, 4);
        kiln_atomic_max(&t->f32.slot, NAN);
        EXPECT(t->f32.slot == 4);
        t->i32.slot = INT32_MAX;
        kiln_atomic_add(&t->i32.slot, 1);
        EXPECT(t->i32.slot == INT32_MIN);

        int32_t *cursor = &t->i32.slot;
        int evaluated = 0;
        kiln_atomic_exchange(cursor++, ++evaluated);
        EXPECT(cursor == &t->i32.slot + 1 && evaluated == 1 && t->i32.slot == 1);
    }
}
