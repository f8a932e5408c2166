#include "tools/kiln/cache/removal.h"

#include "tools/kiln/display.h"

kiln_status removal_perform(const struct request *request, const struct disk_cache *cache,
                            struct disk_cache_pruning pruning)
{
    const kiln_status status = disk_cache_prune(cache, &pruning);
    if (status != KILN_OK && pruning.removed_count == 0)
        return status;
    if (request->values[FLAG_JSON])
        TRY(report_print_json(json_pack(
            "{s:o, s:I, s:I, s:I, s:I}", "folder", document_string(cache->folder.path), "removed",
            (json_int_t)pruning.removed_count, "removed_bytes", (json_int_t)pruning.removed_bytes,
            "kept", (json_int_t)pruning.kept_count, "kept_bytes", (json_int_t)pruning.kept_bytes)));
    else
        TRY(display_print_line("removed %s (%s) from %s, and kept %ju (%s)",
                               report_entries(pruning.removed_count).text,
                               report_size((double)pruning.removed_bytes).text, cache->folder.path,
                               (uintmax_t)pruning.kept_count,
                               report_size((double)pruning.kept_bytes).text));
    return status;
}
