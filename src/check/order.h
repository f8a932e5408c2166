/* What comes before what. Each stream has a slot, and its ops have rising serials. An order is a
 * vector clock: for each slot, the latest op that is known to be done at some point. It never
 * changes once shared, and null is the order in which nothing is. The checker's lock guards owners.
 */
#ifndef KILN_CHECK_ORDER_H
#define KILN_CHECK_ORDER_H

#include <stddef.h>
#include <stdint.h>

struct order {
    size_t owners, slots;
    uint64_t serials[];
};

static inline uint64_t order_at(const struct order *order, size_t slot)
{
    return order && slot < order->slots ? order->serials[slot] : 0;
}

/* A new order of `slots` slots, with the later op of the two in each. Null if memory ran out. */
struct order *order_join(const struct order *left, const struct order *right, size_t slots);

struct order *order_retain(struct order *order);
void order_release(struct order *order);

#endif
