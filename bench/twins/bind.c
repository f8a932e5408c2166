/* What OMP_PROC_BIND does, but for one turn: that variable would bind the main thread for good, and
 * with it the threads of every other contestant. Unbound, two of OpenMP's threads that wake on one
 * core spin against each other for whole time slices. */
#include <omp.h>
#include <sched.h>

void openmp_bind(int threads, const cpu_set_t *usable);

void openmp_bind(int threads, const cpu_set_t *usable)
{
#pragma omp parallel num_threads(threads)
    {
        cpu_set_t own = *usable;
        if (threads > 1 && threads <= CPU_COUNT(usable)) {
            const int rank = omp_get_thread_num();
            int seen = 0;
            for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
                if (CPU_ISSET(cpu, usable) && seen++ != rank)
                    CPU_CLR(cpu, &own);
        }
        sched_setaffinity(0, sizeof own, &own);
    }
}
