/* The share of the CPUs that a process's control groups allow it. */
#ifndef KILN_BASE_CGROUP_H
#define KILN_BASE_CGROUP_H

/* The tightest quota, rounded up, of the cgroups that the file `membership` lists and of their
 * ancestors, in the hierarchies under `mount`. INT_MAX where there is none. */
int cgroup_cpu_quota(const char *membership, const char *mount);

#endif
