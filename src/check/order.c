#include "src/check/order.h"

#include "base/common.h"

#include <stdlib.h>

struct order *order_join(const struct order *left, const struct order *right, size_t slots)
{
    struct order *order = malloc(sizeof *order + slots * sizeof *order->serials);
    if (!order)
        return NULL;
    order->owners = 1;
    order->slots = slots;
    for (size_t slot = 0; slot < slots; slot++)
        order->serials[slot] = MAX(order_at(left, slot), order_at(right, slot));
    return order;
}

struct order *order_retain(struct order *order)
{
    if (order)
        order->owners++;
    return order;
}

void order_release(struct order *order)
{
    if (order && --order->owners == 0)
        free(order);
}
