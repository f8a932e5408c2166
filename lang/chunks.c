#include "lang/chunks.h"

#include "base/common.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_CHUNK (4 * KIB)
#define LARGEST_CHUNK (64 * KIB) /* malloc() keeps these for the next job, and would map more */

struct chunk {
    struct chunk *earlier;
    max_align_t bytes[];
};

void *chunks_take(struct chunks *chunks, size_t bytes)
{
    bytes = roundup(MAX(bytes, 1), _Alignof(max_align_t));
    if (bytes > (size_t)(chunks->end - chunks->next)) {
        const size_t usual = MAX(LEAST_CHUNK, MIN(chunks->bytes, LARGEST_CHUNK));
        const bool is_alone = bytes > usual / 4;
        const size_t size = is_alone ? bytes : usual;
        struct chunk *chunk =
            is_alone ? calloc(1, sizeof *chunk + size) : malloc(sizeof *chunk + size);
        if (!chunk)
            return NULL;
        chunk->earlier = chunks->last;
        chunks->last = chunk;
        chunks->bytes += size;
        if (is_alone)
            return chunk->bytes;
        chunks->next = (char *)chunk->bytes;
        chunks->end = chunks->next + size;
    }
    chunks->next += bytes;
    return memset(chunks->next - bytes, 0, bytes);
}

void chunks_free(struct chunks *chunks)
{
    for (struct chunk *chunk = chunks->last, *earlier; chunk; chunk = earlier) {
        earlier = chunk->earlier;
        free(chunk);
    }
    *chunks = (struct chunks){0};
}
