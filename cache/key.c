#include "cache/key.h"

#include <endian.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

void key_add(struct key *key, const void *bytes, size_t length)
{
    const XXH128_hash_t part = XXH3_128bits(bytes, length);
    const uint64_t chain[] = {htole64(key->low), htole64(key->high), htole64(part.low64),
                              htole64(part.high64)};
    const XXH128_hash_t mixed = XXH3_128bits(chain, sizeof chain);
    *key = (struct key){mixed.low64, mixed.high64};
}

void key_add_string(struct key *key, const char *string)
{
    key_add(key, string, strlen(string));
}

struct key_text key_format(struct key key)
{
    struct key_text out;
    snprintf(out.text, sizeof out.text, "%016" PRIx64 "%016" PRIx64, key.high, key.low);
    return out;
}
