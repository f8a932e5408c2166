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

#define NO_CPU (-1)

/* The first of `cpus` that is not taken, from `start` on and round again; or NO_CPU. */
int cpus_next_vacant(const struct cpus *cpus, const struct cpus *taken, int start);

/* Puts a thread on a CPU, and gives it back the affinity `allowed`. */
void cpus_move_thread(pid_t thread, const struct cpus *allowed, int cpu);

#endif
