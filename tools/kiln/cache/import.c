#include "tools/kiln/cache/transfer.h"
#include "tools/kiln/command.h"

static kiln_status import_entries(struct request *request)
{
    return transfer_perform(request, TRANSFER_IMPORT);
}

const struct command cache_import_command = {
    .name = "cache import",
    .summary = "copy entries from an export, or from any other cache",
    .synopsis = "DIR [FLAG]...",
    .details =
        "Checks each entry of DIR that passes the filters, and adds it to the cache. Damaged ones\n"
        "are named, and make the status 1. More than cache_size is sure to keep is refused.\n"
        "Entries are machine code that your programs will run: import only what you trust.\n",
    .examples = "  kiln cache import ./kernels\n"
                "  kiln cache import /shared/kiln --kernel blur --cache-dir /scratch/kiln\n",
    .notes =
        "Hit counts start again from 0. The status is 1 if there is nothing to copy, or damage.\n"
        "--json gives from, to, copied, already_there, evicted and problems.\n",
    .flags = TRANSFER_FLAGS,
    .run = import_entries,
};
