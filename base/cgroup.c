#include "base/cgroup.h"

#include "base/common.h"
#include "base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Reads up to two numbers. "max", and what is missing, read as 0. */
static void read_numbers(const char *folder, const char *file, long long numbers[2])
{
    struct text path = {0};
    struct text content = {0};
    text_format(&path, "%s/%s", folder, file);
    numbers[0] = numbers[1] = 0;
    if (!path.failed && text_read_if_present(&content, path.data)) {
        char *rest = NULL;
        numbers[0] = strtoll(content.data, &rest, 10);
        numbers[1] = strtoll(rest, NULL, 10);
    }
    text_free(&content);
    text_free(&path);
}

static int quota_of_group(const char *folder, bool unified)
{
    long long quota[2];
    read_numbers(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", quota);
    if (!unified && quota[0] > 0) {
        long long period[2];
        read_numbers(folder, "cpu.cfs_period_us", period);
        quota[1] = period[0];
    }
    if (quota[0] <= 0 || quota[1] <= 0)
        return INT_MAX;
    return (int)MIN((quota[0] - 1) / quota[1] + 1, INT_MAX);
}

/* Walking up also finds a container's own group, which is mounted at the top whatever its path. */
static int quota_of_lineage(const char *mount, const char *group, bool unified)
{
    struct text folder = {0};
    text_format(&folder, "%s%s", mount, unified ? "" : "/cpu");
    const size_t top = folder.length;
    if (strcmp(group, "/") != 0)
        text_add(&folder, group);
    int least = INT_MAX;
    while (!folder.failed) {
        const int quota = quota_of_group(folder.data, unified);
        least = MIN(least, quota);
        char *slash = strrchr(folder.data + top, '/');
        if (!slash)
            break;
        *slash = '\0';
    }
    text_free(&folder);
    return least;
}

static bool lists_cpu(char *controllers)
{
    for (const char *name = strsep(&controllers, ","); name; name = strsep(&controllers, ","))
        if (strcmp(name, "cpu") == 0)
            return true;
    return false;
}

int cgroup_cpu_quota(const char *membership, const char *mount)
{
    struct text content = {0};
    int least = INT_MAX;
    char *rest = text_read_if_present(&content, membership) ? content.data : NULL;
    for (char *line = strsep(&rest, "\n"); line; line = strsep(&rest, "\n")) {
        strsep(&line, ":"); /* a line is ID:CONTROLLERS:PATH */
        char *controllers = strsep(&line, ":");
        const bool unified = line && *controllers == '\0';
        if (line && (unified || lists_cpu(controllers))) {
            const int quota = quota_of_lineage(mount, line, unified);
            least = MIN(least, quota);
        }
    }
    text_free(&content);
    return least;
}
