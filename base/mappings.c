#include "base/mappings.h"

#include "base/error.h"
#include "base/file.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#define USUAL_LIMIT 65530
#define FEW 1024 /* most programs stay below this, and are spared reading the limit */

static atomic_size_t taken;

static size_t limit(void)
{
    static atomic_size_t known;
    if (known == 0) {
        char digits[32] = "";
        const int file = open("/proc/sys/vm/max_map_count", O_RDONLY | O_CLOEXEC);
        const bool found = file >= 0 && read(file, digits, sizeof digits - 1) > 0;
        if (file >= 0)
            close(file);
        known = found ? strtoul(digits, NULL, 10) : USUAL_LIMIT;
    }
    return known;
}

kiln_status mappings_take(size_t count)
{
    const size_t total = atomic_fetch_add(&taken, count) + count;
    if (total <= FEW || total <= limit() / 8 * 7)
        return KILN_OK;
    taken -= count;
    return FAIL(KILN_ERR_NO_MEMORY,
                "kernels hold %zu of the %zu mappings that vm.max_map_count allows a process: "
                "destroy some, or use bake=off so that they share their code",
                total - count, limit());
}

void mappings_give_back(size_t count)
{
    taken -= count;
}

bool mappings_exceed_share(size_t held)
{
    const size_t total = taken;
    return held > 0 && total > FEW && total + held > limit() / 2;
}
