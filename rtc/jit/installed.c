#include "rtc/jit/installed.h"

#include "base/error.h"
#include "lang/read/headers.h"
#include "lang/read/snapshot.h"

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
