#include "base/cpus.h"

#include "base/cgroup.h"
#include "base/common.h"
#include "base/openmp.h"
#include "base/text.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define MASK_BYTES sizeof((struct cpus){0}.mask)

int cpus_in_mask(const struct cpus *cpus)
{
    return CPU_COUNT_S(MASK_BYTES, cpus->mask);
}

void cpus_find(struct cpus *out)
{
    *out = (struct cpus){0};
    if (sched_getaffinity(0, MASK_BYTES, out->mask) == 0)
        openmp_widen_mask(out->mask, MASK_BYTES);
    const int quota = cgroup_cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup");
    out->count = MAX(1, MIN(cpus_in_mask(out), quota));
}

/* Reads a file with a list such as "0-7,16-23". */
static void read_list(const char *folder, const char *file, struct cpus *out)
{
    char path[PATH_MAX];
    struct text list = {0};
    snprintf(path, sizeof path, "%s/%s", folder, file);
    *out = (struct cpus){0};
    char *rest = text_read_if_present(&list, path) ? list.data : NULL;
    while (rest && *rest >= '0' && *rest <= '9') {
        const size_t first = strtoul(rest, &rest, 10);
        const size_t last = *rest == '-' ? strtoul(rest + 1, &rest, 10) : first;
        for (size_t number = first; number <= last && number < MAX_CPUS; number++)
            CPU_SET_S(number, MASK_BYTES, out->mask);
        rest += *rest == ',';
    }
    text_free(&list);
}

int cpus_split_by_node(const struct cpus *all, const char *folder, struct cpus **out)
{
    struct cpus nodes;
    read_list(folder, "has_cpu", &nodes);
    *out = calloc((size_t)cpus_in_mask(&nodes) + 1, sizeof **out);
    int count = 0, covered = 0;
    for (size_t node = 0; *out && node < MAX_CPUS; node++) {
        if (!CPU_ISSET_S(node, MASK_BYTES, nodes.mask))
            continue;
        struct cpus *part = &(*out)[count];
        char file[32];
        snprintf(file, sizeof file, "node%zu/cpulist", node);
        read_list(folder, file, part);
        CPU_AND_S(MASK_BYTES, part->mask, part->mask, all->mask);
        part->count = cpus_in_mask(part);
        covered += part->count;
        count += part->count > 0;
    }
    return covered == cpus_in_mask(all) ? count : 0;
}

int cpus_next_vacant(const struct cpus *cpus, const struct cpus *taken, int start)
{
    const size_t bits = 8 * MASK_BYTES;
    for (size_t i = 0; i < bits; i++) {
        const size_t cpu = ((size_t)start + i) % bits;
        if (CPU_ISSET_S(cpu, MASK_BYTES, cpus->mask) && !CPU_ISSET_S(cpu, MASK_BYTES, taken->mask))
            return (int)cpu;
    }
    return NO_CPU;
}

void cpus_move_thread(pid_t thread, const struct cpus *allowed, int cpu)
{
    struct cpus only = {0};
    CPU_SET_S((size_t)cpu, MASK_BYTES, only.mask);
    if (sched_setaffinity(thread, MASK_BYTES, only.mask) == 0)
        sched_setaffinity(thread, MASK_BYTES, allowed->mask);
}
