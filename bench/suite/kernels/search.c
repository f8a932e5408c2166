/* Binary search: the first place in `sorted` that is not below each key. */
#include <kiln/kernel.h>

KILN_KERNEL(search, KILN_IN(int, sorted), KILN_IN(int, keys), KILN_OUT(int, places),
            KILN_VAL(int, n), KILN_VAL(int, size))
{
    KILN_FOR(i, n) {
        int key = keys[i];
        int low = 0, high = size;
        while (low < high) {
            int middle = (low + high) / 2;
            if (sorted[middle] < key)
                low = middle + 1;
            else
                high = middle;
        }
        places[i] = low;
    }
}
