#include "tests/support/usage.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static long count_entries(const char *path)
{
    long count = 0;
    DIR *folder = opendir(path);
    if (!folder)
        abort();
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

struct usage usage_now(void)
{
    struct usage usage = {count_entries("/proc/self/fd"), count_entries("/proc/self/task"), 0, 0,
                          0};
    FILE *maps = fopen("/proc/self/maps", "re"), *pages = fopen("/proc/self/statm", "re");
    char line[256], *rest = NULL;
    if (!maps || !pages || !fgets(line, sizeof line, pages))
        abort();
    usage.mapped_bytes = strtol(line, &rest, 10) * getpagesize();
    usage.resident_bytes = strtol(rest, NULL, 10) * getpagesize();
    for (int c = getc(maps); c != EOF; c = getc(maps))
        usage.mappings += c == '\n';
    fclose(maps);
    fclose(pages);
    return usage;
}
