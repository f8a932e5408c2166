/* libFuzzer's way in. KILN_TEST_FUZZ names the target. */
#include "tests/fuzz/target.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    const char *name = getenv("KILN_TEST_FUZZ");
    const struct fuzz_target *target = fuzz_targets;
    while (target->name && (!name || strcmp(name, target->name) != 0))
        target++;
    if (!target->name)
        errx(2, "KILN_TEST_FUZZ names no target");
    fuzz_run(target, bytes, length);
    return 0;
}
