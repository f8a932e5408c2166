#include "base/clock.h"
#include "tools/kiln/cache/removal.h"
#include "tools/kiln/command.h"

static kiln_status prune(struct request *request)
{
    SCOPED(catalog) catalog = {0};
    int64_t bytes = -1, age = -1;
    TRY(request_expect_operand(request, NULL));
    TRY(request_size(request, FLAG_MAX_SIZE, &bytes));
    TRY(request_age(request, FLAG_OLDER_THAN, &age));
    TRY(catalog_open(&catalog, request->device_options.items));
    if (bytes < 0 && age < 0) {
        if (catalog.cache.limit < DISK_CACHE_LEAST_LIMIT)
            return MISUSE(request, "cache_size says that the cache is only read: give --max-size "
                                   "or --older-than");
        bytes = (int64_t)catalog.cache.limit;
    }
    return removal_perform(
        request, &catalog.cache,
        (struct disk_cache_pruning){.most_bytes = bytes < 0 ? UINT64_MAX : (uint64_t)bytes,
                                    .used_since = age < 0 ? INT64_MIN : clock_wall() - age});
}

const struct command cache_prune_command = {
    .name = "cache prune",
    .summary = "remove the least recently used entries, by size or by age",
    .synopsis = "[--max-size SIZE] [--older-than AGE] [FLAG]...",
    .details =
        "Removes entries, the least recently used first, until both bounds hold; with neither,\n"
        "until cache_size does. It also removes what killed writers left. Running programs are\n"
        "not harmed, and no file but Kiln's own is touched.\n",
    .examples = "  kiln cache prune --max-size 200M\n"
                "  kiln cache prune --older-than 30d\n",
    .notes = "--json gives folder, removed, removed_bytes, kept and kept_bytes.\n",
    .flags = CACHE_FLAGS | FLAG(MAX_SIZE) | FLAG(OLDER_THAN),
    .run = prune,
};
