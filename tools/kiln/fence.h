/* A buffer that is too small is the commonest mistake, and left alone it corrupts the heap or gives
 * a wrong result. So on a CPU each buffer ends in known bytes, and then in pages that fault. It
 * has known bytes in front too. */
#ifndef KILN_TOOLS_KILN_FENCE_H
#define KILN_TOOLS_KILN_FENCE_H

#include "tools/kiln/array.h"

/* The known bytes run from `front` to `first` and from `start` to `wall`, and the pages from there
 * to `end`. Zeroed, it is no fence, and always intact. */
struct fence {
    char *front, *first, *start, *wall, *end;
};

/* Room for `array`, with a fence where the device allows one. Remove it before the device closes.
 */
kiln_status fence_allocate(kiln_device *device, const struct array *array, void **buffer,
                           struct fence *fence);

/* Where the known bytes have changed, as in "past the end"; or null. */
const char *fence_find_damage(const struct fence *fence);

void fence_remove(const struct fence *fence);

#endif
