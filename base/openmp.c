#include "base/openmp.h"

#include "base/common.h"
#include "base/string_list.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

/* Null unless the program is linked with a run time, which may be a static one. */
__attribute__((weak)) int omp_get_num_places(void);
__attribute__((weak)) int omp_get_place_num(void);
__attribute__((weak)) int omp_get_place_num_procs(int place);
__attribute__((weak)) void omp_get_place_proc_ids(int place, int *cpus);

struct runtime {
    int (*count_places)(void);
    int (*own_place)(void);
    int (*count_cpus)(int place);
    void (*list_cpus)(int place, int *cpus);
};

/* Returns whether the place is exactly `mask`, and adds its CPUs to `all`. */
static bool add_place(const struct runtime *runtime, int place, const cpu_set_t *mask,
                      cpu_set_t *all, size_t bytes)
{
    const int count = runtime->count_cpus(place);
    int *cpus = count > 0 ? calloc((size_t)count, sizeof *cpus) : NULL;
    bool is_same = cpus && count == CPU_COUNT_S(bytes, mask);
    if (cpus)
        runtime->list_cpus(place, cpus);
    for (int i = 0; cpus && i < count; i++) {
        CPU_SET_S((size_t)cpus[i], bytes, all);
        is_same &= CPU_ISSET_S((size_t)cpus[i], bytes, mask) != 0;
    }
    free(cpus);
    return is_same;
}

/* A thread that OpenMP did not start has no place of its own, but inherits some thread's. */
static bool widen(const struct runtime *runtime, cpu_set_t *mask, size_t bytes)
{
    if (!runtime->count_places || !runtime->own_place || !runtime->count_cpus ||
        !runtime->list_cpus)
        return false;
    cpu_set_t *all = calloc(1, bytes);
    const int places = all ? runtime->count_places() : 0;
    const int own = runtime->own_place();
    bool is_bound = false;
    for (int place = 0; place < places; place++)
        is_bound |= add_place(runtime, place, mask, all, bytes) && (own < 0 || own == place);
    sched_setaffinity(0, bytes, mask); /* LLVM's run time binds a thread as it first asks */
    if (is_bound)
        memcpy(mask, all, bytes);
    free(all);
    return is_bound;
}

/* libgomp, libomp and libiomp5, also under the names that Python's wheels give them. */
static int note_runtime(struct dl_phdr_info *library, size_t size, void *paths)
{
    (void)size;
    if (strstr(basename(library->dlpi_name), "omp"))
        string_list_add(paths, library->dlpi_name);
    return 0;
}

static bool widen_by_library(const char *path, cpu_set_t *mask, size_t bytes)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return false;
    const struct runtime runtime = {
        dlsym(library, "omp_get_num_places"), dlsym(library, "omp_get_place_num"),
        dlsym(library, "omp_get_place_num_procs"), dlsym(library, "omp_get_place_proc_ids")};
    const bool widened = widen(&runtime, mask, bytes);
    dlclose(library);
    return widened;
}

void openmp_widen_mask(cpu_set_t *mask, size_t bytes)
{
    static const char *const variables[] = {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY",
                                            "KMP_AFFINITY"};
    bool may_bind = false;
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        may_bind |= getenv(variables[i]) != NULL;
    const struct runtime linked = {omp_get_num_places, omp_get_place_num, omp_get_place_num_procs,
                                   omp_get_place_proc_ids};
    if (!may_bind || widen(&linked, mask, bytes))
        return;
    struct string_list paths = {0};
    dl_iterate_phdr(note_runtime, &paths);
    for (size_t i = 0; i < paths.count && !widen_by_library(paths.items[i], mask, bytes); i++)
        continue;
    string_list_free(&paths);
}
