/* The CPUs that this process may use. */
#ifndef KILN_BASE_CPUS_H
#define KILN_BASE_CPUS_H

#include <sched.h>
#include <stdbool.h>

#define MAX_CPUS 8192 /* Linux's own limit */

struct cpus {
    cpu_set_t mask[MAX_CPUS / CPU_SETSIZE];
    int count; /* those in the mask, or fewer under a cgroup's quota; at least 1 */
};

/* Those of the calling thread, or of the whole process if OpenMP has bound the thread to a part.
 * For the application's threads only: it may enter the loader. */
void cpus_find(struct cpus *out);

int cpus_in_mask(const struct cpus *cpus);

/* Splits CPUs by the NUMA nodes that `folder` lists, as /sys/devices/system/node does. Returns how
 * many parts *out has, for free(); 0 if the nodes are not known. */
int cpus_split_by_node(const struct cpus *all, const char *folder, struct cpus **out);

/* Moves the calling thread to a CPU of its mask that is not among `taken`, if there is one, and
 * leaves the mask as it was. */
void cpus_move_off(const struct cpus *taken);

#endif
