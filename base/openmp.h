/* Under OMP_PROC_BIND or OMP_PLACES, an OpenMP run time binds the first thread to one *place*, such
 * as a core, before main() starts. New threads inherit that. The run time has made its places from
 * the CPUs that the process was given, so only it still knows those. */
#ifndef KILN_BASE_OPENMP_H
#define KILN_BASE_OPENMP_H

#include <sched.h>

/* If `mask`, the calling thread's, is its OpenMP place, adds all the other places to it. */
void openmp_widen_mask(cpu_set_t *mask, size_t bytes);

#endif
