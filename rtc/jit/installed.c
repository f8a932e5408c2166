#include "rtc/jit/installed.h"

#include "base/common.h"
#include "base/error.h"
#include "lang/read/headers.h"
#include "lang/read/snapshot.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

kiln_status installed_headers_hash(const struct snapshot *snapshot, char *const *folders,
                                   struct key *out)
{
    struct text includes = {0};
    struct snapshot installed = {0};
    *out = (struct key){0};
    for (size_t i = 0; i < snapshot->inclusion_count; i++) {
        const struct inclusion *inclusion = snapshot->inclusions[i];
        if (!inclusion->found && !headers_find(inclusion->name + 1))
            text_format(&includes, "#include <%s>\n", inclusion->name + 1);
    }
    kiln_status status = includes.failed ? FAIL_NO_MEMORY() : KILN_OK;
    if (status == KILN_OK && includes.length > 0)
        status = snapshot_take(&installed, "<installed>", includes.data, folders,
                               (char *const[]){NULL}, false);
    for (size_t i = 1; i < installed.file_count; i++)
        key_add(out, installed.files[i]->text.data, installed.files[i]->text.length);
    snapshot_free(&installed);
    text_free(&includes);
    return status;
}

void installed_archives_add(const struct string_list *flags, char *const *folders, struct key *key)
{
    for (size_t i = 0; i < flags->count; i++) {
        for (size_t k = 0; folders[k] && starts_with(flags->items[i], "-l"); k++) {
            char path[PATH_MAX];
            struct stat info;
            snprintf(path, sizeof path, "%s/lib%s.a", folders[k], flags->items[i] + strlen("-l"));
            if (stat(path, &info) != 0)
                continue;
            const int64_t facts[] = {info.st_size, info.st_mtim.tv_sec, info.st_mtim.tv_nsec};
            key_add(key, facts, sizeof facts);
        }
    }
}
