#include "src/check/order.h"

#include "base/common.h"

#include <stdlib.h>

struct order *order_join(const struct order *left, const struct order *right, size_t lanes)
{
    struct order *order = malloc(sizeof *order + lanes * sizeof *order->serials);
    if (!order)
        return NULL;
    order->owners = 1;
    order->lanes = lanes;
    for (size_t lane = 0; lane < lanes; lane++)
        order->serials[lane] = MAX(order_at(left, lane), order_at(right, lane));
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
