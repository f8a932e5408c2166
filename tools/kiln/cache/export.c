#include "tools/kiln/cache/transfer.h"
#include "tools/kiln/command.h"

static kiln_status export_entries(struct request *request)
{
    return transfer_perform(request, TRANSFER_EXPORT);
}

const struct command cache_export_command = {
    .name = "cache export",
    .summary = "copy entries to a folder, for another machine",
    .synopsis = "DIR [FLAG]...",
    .details =
        "Adds the entries that pass the filters, or all, to DIR, which is made if need be. DIR is\n"
        "itself a cache: import it, or name it as KILN_CACHE_DIR, even read-only and with no\n"
        "compiler. Entries hold their source, and others may read them as your umask allows.\n",
    .examples = "  kiln cache export ./kernels\n"
                "  kiln cache export /shared/kiln --file filter.c --newer-than 1h\n",
    .notes =
        "Hit counts start again from 0. The status is 1 if there is nothing to copy, or damage.\n"
        "--json gives from, to, copied, already_there, evicted and problems.\n",
    .flags = TRANSFER_FLAGS,
    .run = export_entries,
};
