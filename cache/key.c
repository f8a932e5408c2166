#include "cache/key.h"

#include <string.h>
#include <xxhash.h>

void key_add(struct key *key, const void *bytes, size_t length)
{
    const XXH128_hash_t part = XXH3_128bits(bytes, length);
    const uint64_t chain[] = {key->low, key->high, part.low64, part.high64};
    const XXH128_hash_t mixed = XXH3_128bits(chain, sizeof chain);
    *key = (struct key){mixed.low64, mixed.high64};
}

void key_add_string(struct key *key, const char *string)
{
    key_add(key, string, strlen(string));
}
