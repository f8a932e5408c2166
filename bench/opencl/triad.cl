#include "common.h"

kernel void triad(IN(double, b), IN(double, c), OUT(double, a))
{
    const size_t i = get_global_id(0);
    a[i] = b[i] + doubles[0] * c[i];
}
