/* Memory that is handed out in small pieces, and freed all at once. */
#ifndef KILN_LANG_CHUNKS_H
#define KILN_LANG_CHUNKS_H

#include <stddef.h>

/* Zeroed, it is empty. */
struct chunks {
    struct chunk *last;
    char *next, *end;
    size_t bytes; /* of all its chunks */
};

/* Zeroed bytes, aligned for any type; null if memory ran out. */
void *chunks_take(struct chunks *chunks, size_t bytes);
void chunks_free(struct chunks *chunks);

#endif
