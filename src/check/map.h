/* A hash table from numbers to numbers. Zeroed, it is empty. */
#ifndef KILN_CHECK_MAP_H
#define KILN_CHECK_MAP_H

#include <stddef.h>
#include <stdint.h>

struct map {
    struct map_entry *entries;
    size_t count, capacity;
    uint64_t age; /* entries of another are empty, so that clearing takes no time */
};

/* 0 for a key that it lacks. */
uint64_t map_get(const struct map *map, uint64_t key);

/* Where a key's value lies until the next call, which adds it as 0. Null if memory ran out. */
uint64_t *map_put(struct map *map, uint64_t key);

static inline void map_clear(struct map *map)
{
    map->age++;
    map->count = 0;
}

void map_free(struct map *map);

#endif
