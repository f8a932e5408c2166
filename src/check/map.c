#include "src/check/map.h"

#include <stdbool.h>
#include <stdlib.h>

struct map_entry {
    uint64_t key, value;
    uint64_t age; /* the map's, plus 1 */
};

static bool is_taken(const struct map *map, const struct map_entry *entry)
{
    return entry->age == map->age + 1;
}

static struct map_entry *find(const struct map *map, uint64_t key)
{
    size_t at = (key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    for (;; at++) {
        struct map_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (!is_taken(map, entry) || entry->key == key)
            return entry;
    }
}

uint64_t map_get(const struct map *map, uint64_t key)
{
    const struct map_entry *entry = map->count > 0 ? find(map, key) : NULL;
    return entry && is_taken(map, entry) ? entry->value : 0;
}

static bool grow(struct map *map)
{
    struct map larger = *map;
    larger.capacity = map->capacity ? 2 * map->capacity : 16;
    larger.entries = calloc(larger.capacity, sizeof *larger.entries);
    if (!larger.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (is_taken(map, &map->entries[i]))
            *find(&larger, map->entries[i].key) = map->entries[i];
    free(map->entries);
    *map = larger;
    return true;
}

uint64_t *map_put(struct map *map, uint64_t key)
{
    if (2 * map->count >= map->capacity && !grow(map))
        return NULL;
    struct map_entry *entry = find(map, key);
    if (!is_taken(map, entry)) {
        *entry = (struct map_entry){key, 0, map->age + 1};
        map->count++;
    }
    return &entry->value;
}

void map_free(struct map *map)
{
    free(map->entries);
    *map = (struct map){0};
}
