/* Preloaded into kiln-reco, this counts its allocations, and gives them and its peak memory in KiB
 * as it exits. The tests compile it. */
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static atomic_long allocations;

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): glibc's own entry points */
#define COUNTED(name, inner, formals, actuals)                                                     \
    void *inner formals;                                                                           \
    void *name formals                                                                             \
    {                                                                                              \
        allocations++;                                                                             \
        return inner actuals;                                                                      \
    }
COUNTED(malloc, __libc_malloc, (size_t size), (size))
COUNTED(calloc, __libc_calloc, (size_t nmemb, size_t size), (nmemb, size))
COUNTED(realloc, __libc_realloc, (void *ptr, size_t size), (ptr, size))
COUNTED(aligned_alloc, __libc_memalign, (size_t alignment, size_t size), (alignment, size))
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */

int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    *memptr = aligned_alloc(alignment, size);
    return *memptr ? 0 : ENOMEM;
}

/* getrusage() would give the peak of the shell that became this process. */
__attribute__((destructor)) static void census_print(void)
{
    if (!strstr(program_invocation_short_name, "kiln-reco"))
        return;
    char line[256];
    long peak = 0;
    FILE *status = fopen("/proc/self/status", "re");
    while (status && fgets(line, sizeof line, status)) {
        if (strncmp(line, "VmHWM:", 6) == 0)
            peak = strtol(line + 6, NULL, 10);
        if (strncmp(line, "RssFile:", 8) == 0) /* how much code is mapped differs from run to run */
            fprintf(stderr, "census %ld %ld\n", (long)allocations,
                    peak - strtol(line + 8, NULL, 10));
    }
    if (status)
        fclose(status);
}
