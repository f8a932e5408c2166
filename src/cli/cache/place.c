#include "src/cli/cache/place.h"

#include "base/error.h"
#include "base/options.h"

kiln_status place_find(const char *const *options, struct disk_cache *cache)
{
    *cache = (struct disk_cache){0};
    struct options resolved;
    TRY(options_resolve(&resolved, options));
    cache->limit = (uint64_t)resolved.values[OPTION_CACHE_SIZE].number;
    const kiln_status status =
        folder_locate(&cache->folder, resolved.values[OPTION_CACHE_DIR].text);
    options_free(&resolved);
    TRY(status);
    return folder_check_trust(&cache->folder);
}
