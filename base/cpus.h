/* The CPUs that this process may use. */
#ifndef KILN_BASE_CPUS_H
#define KILN_BASE_CPUS_H

/* The lesser of the affinity mask and the cgroup CPU quota, and at least 1. */
int cpus_usable(void);

/* The tightest quota, rounded up, of the cgroups that the file `membership` lists and of their
 * ancestors, in the hierarchies under `mount`. INT_MAX where there is none. */
int cpus_quota(const char *membership, const char *mount);

/* Moves the calling thread to another CPU of its mask, if there is one, and leaves the mask as it
 * was. */
void cpus_move_off(int cpu);

#endif
