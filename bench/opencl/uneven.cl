#include "common.h"

kernel void uneven(IN(int, steps), OUT(uint, out))
{
    const size_t i = get_global_id(0);
    uint state = i;
    for (int step = 0; step < steps[i]; step++)
        state = (state ^ (state >> 15)) * 2654435761U + 1;
    out[i] = state;
}
