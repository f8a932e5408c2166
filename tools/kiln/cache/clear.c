#include "tools/kiln/cache/removal.h"
#include "tools/kiln/command.h"

#include <unistd.h>

static kiln_status remove_file(const char *path)
{
    return folder_remove(path) ? KILN_OK : FAIL(KILN_ERR_IO, "cannot remove %s: %m", path);
}

/* A writer that is still at work takes the loss of its file as any other failure to store. */
static kiln_status remove_if_temporary(const struct folder_file *file, void *context)
{
    (void)context;
    return file->temporary ? remove_file(file->path) : KILN_OK;
}

static kiln_status clear(struct request *request)
{
    static const char *const bookkeeping[] = {"journal", "claims"};
    SCOPED(catalog) catalog = {0};
    const struct folder *folder = &catalog.cache.folder;
    TRY(request_expect_operand(request, NULL));
    TRY(catalog_open(&catalog, request->device_options.items));
    TRY(removal_perform(request, &catalog.cache,
                        (struct disk_cache_pruning){.used_since = INT64_MAX}));
    TRY(folder_walk(folder, remove_if_temporary, NULL));
    for (size_t i = 0; i < COUNT_OF(bookkeeping); i++) {
        const struct path path = folder_path_of(folder, bookkeeping[i]);
        struct stat info;
        if (lstat(path.text, &info) == 0 && S_ISREG(info.st_mode))
            TRY(remove_file(path.text));
    }
    return KILN_OK;
}

const struct command cache_clear_command = {
    .name = "cache clear",
    .summary = "remove all entries, and the record of hits and misses",
    .synopsis = "[FLAG]...",
    .details = "Running programs are not harmed. The folder itself stays, and so does every file\n"
               "in it that is not Kiln's.\n",
    .examples = "  kiln cache clear\n"
                "  kiln cache clear --cache-dir ./test-cache\n",
    .notes = "--json gives folder, removed, removed_bytes, kept and kept_bytes.\n",
    .flags = CACHE_FLAGS,
    .run = clear,
};
