#include "tests/rtc/guard/wary.h"

#include <stdlib.h>

static kiln_status show_bug(const char *source, int *result)
{
    (void)source;
    *result = 0;
    return KILN_OK;
}

kiln_status check_with(guard_probe_runner *run_probe, const char *text)
{
    /* With no null after the copy, a sanitiser sees any read past the end. */
    const size_t length = strlen(text);
    char *copy = malloc(MAX(length, 1));
    if (!copy)
        return KILN_ERR_NO_MEMORY;
    memcpy(copy, text, length); /* NOLINT(bugprone-not-null-terminated-result) */
    bool understood;
    const kiln_status status = guard_check(copy, length, run_probe, &understood);
    free(copy);
    return status == KILN_OK && !understood ? KILN_ERR_UNAVAILABLE : status;
}

kiln_status wary_check(const char *text)
{
    return check_with(show_bug, text);
}

const char *plain_function(const char *top, const char *body)
{
    return test_format("# 1 \"user.c\"\n%s\nvoid run(long *out) { %s }\n", top, body);
}
