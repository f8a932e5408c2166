/* Room for stamps. Faulting it in by small pages took as long as all else that the checker does, so
 * it comes from huge ones, which are kept until the device is destroyed. Zeroed, it holds none. */
#ifndef KILN_CHECK_SLABS_H
#define KILN_CHECK_SLABS_H

#include <stddef.h>

#define SLAB_SMALLEST ((size_t)16)
#define SLAB_SIZES 13

struct slabs {
    void *chunks;             /* a list through their first words, as are the next */
    void *spares[SLAB_SIZES]; /* by size */
    char *next;
    size_t left;
};

/* SLAB_SMALLEST << `size` bytes, which are not cleared. Null if memory ran out. */
void *slabs_take(struct slabs *slabs, int size);

/* `slab` may be null. */
void slabs_give(struct slabs *slabs, void *slab, int size);
void slabs_free(struct slabs *slabs);

#endif
