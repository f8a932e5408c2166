/* The peers that run a twin: OpenMP, TBB and plain `cc`. A twin is built when it is needed, by the
 * compiler that Kiln uses, since each size and kind of maths is a build of its own. */
#include "config.h"

#include "bench/contestant.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <sched.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#define TWINS KILN_SOURCE_DIR "/bench/twins/"
#define SHARED "-fPIC", "-shared", "-pipe", "-o", "/proc/self/fd/1"
#define MAX_BUILDS 1024

#ifdef HAVE_OPENMP
#define OPENMP_FLAG "-fopenmp"
#define OPENMP_ABSENCE NULL
#else
#define OPENMP_FLAG "-fopenmp-simd"
#define OPENMP_ABSENCE "configure found no OpenMP"
#endif

#ifdef HAVE_TBB
#define TBB_ABSENCE NULL
#else
#define TBB_ABSENCE "configure found no TBB (libtbb-dev)"
#endif

#ifdef __x86_64__
#define NATIVE_FLAG "-march=native"
#else
#define NATIVE_FLAG "-mcpu=native"
#endif

struct twin {
    __typeof__(&twin_run) run;
    struct call call;
    cpu_set_t usable;
};

void defines_format(const struct values *values, char *defines[DEFINES])
{
    defines[0] = format_text("-DCOUNT=%" PRId64 "L", values->count);
    defines[1] = format_text("-DWIDTH=%d", values->width);
    defines[2] = format_text("-DORDER=%d", values->order);
    defines[3] = format_text("-DFLOATS=");
    defines[4] = format_text("-DDOUBLES=");
    for (int i = 0; i < MAX_FLOATS; i++)
        append_text(&defines[3], format_text("%af,", values->floats[i]));
    for (int i = 0; i < MAX_DOUBLES; i++)
        append_text(&defines[4], format_text("%a,", values->doubles[i]));
}

/* Runs a compiler that prints a library, once for each command. The library stays loaded and its
 * descriptor open: dlopen() would take a reused path for the earlier library. */
static void *build(const char *const *argv, const char *symbol)
{
    static struct hsearch_data built;
    if (!built.table && !hcreate_r(MAX_BUILDS, &built))
        stop("out of memory");
    ENTRY wanted = {format_text("%s", symbol), NULL}, *found = NULL;
    for (int i = 0; argv[i]; i++)
        append_text(&wanted.key, format_text(" %s", argv[i]));
    if (hsearch_r(wanted, FIND, &found, &built)) {
        free(wanted.key);
        return found->data;
    }
    char *path = format_text("/proc/self/fd/%d", run_program(argv));
    void *library = dlopen(path, RTLD_NOW);
    free(path);
    wanted.data = library ? dlsym(library, symbol) : NULL;
    if (!wanted.data)
        stop("%s", dlerror());
    hsearch_r(wanted, ENTER, &found, &built);
    return wanted.data;
}

static struct twin *open_twin(const struct problem *problem, const struct setting *setting,
                              bool written_in, const char *openmp_flag)
{
    char *source = format_text(TWINS "%s.c", problem->workload->name);
    char *defines[DEFINES];
    defines_format(&problem->values, defines);
    /* It gets the freedoms that Kiln takes. -ffast-math would slow some twins, so only its macro is
     * given, with which glibc offers vector functions. */
    const bool fast = setting->fast;
    /* clang-format off */
    const char *const *argv = OPTIONS(
        compiler_name(), "-O3", NATIVE_FLAG, openmp_flag, "-fno-math-errno", "-fno-trapping-math",
        fast ? "-ffp-contract=fast" : "-ffp-contract=off",
        fast ? "-fassociative-math" : "-fno-associative-math",
        fast ? "-freciprocal-math" : "-fno-reciprocal-math",
        fast ? "-fno-signed-zeros" : "-fsigned-zeros",
        fast ? "-D__FAST_MATH__" : "-U__FAST_MATH__", SHARED, source, "-lm",
        written_in ? defines[0] : NULL, defines[1], defines[2], defines[3], defines[4]);
    /* clang-format on */
    struct twin *twin = allocate(sizeof *twin);
    twin->run = build(argv, "twin_run");
    twin->call.values = problem->values;
    twin->call.threads = setting->threads;
    for (int i = 0; i < problem->buffer_count; i++)
        twin->call.buffers[i] = problem->buffers[i].data;
    for (int i = 0; i < DEFINES; i++)
        free(defines[i]);
    free(source);
    return twin;
}

static void run_twin(void *entry)
{
    const struct twin *twin = entry;
    twin->run(&twin->call);
}

static void serial_for(const struct call *call, int64_t count, range_function *range, int uneven)
{
    (void)uneven;
    range(call, 0, count);
}

void twin_solve(struct problem *problem)
{
    struct twin *twin = open_twin(problem, &(struct setting){.threads = 1}, false, OPENMP_FLAG);
    twin->call.parallel_for = serial_for;
    problem_spoil(problem);
    run_twin(twin);
    problem_expect(problem);
    free(twin);
}

static void *open_openmp(const struct problem *problem, const struct setting *setting)
{
    return open_twin(problem, setting, true, OPENMP_FLAG);
}

static void bind_threads(void *entry)
{
    const char *const source = TWINS "bind.c";
    struct twin *twin = entry;
    void (*bind)(int, const cpu_set_t *) =
        build(OPTIONS(compiler_name(), "-D_GNU_SOURCE", "-fopenmp", SHARED, source), "openmp_bind");
    if (sched_getaffinity(0, sizeof twin->usable, &twin->usable) != 0)
        stop("cannot read the affinity mask: %m");
    bind(twin->call.threads, &twin->usable);
}

static void unbind_caller(void *entry)
{
    const struct twin *twin = entry;
    sched_setaffinity(0, sizeof twin->usable, &twin->usable);
}

static void *open_tbb(const struct problem *problem, const struct setting *setting)
{
    const char *const source = TWINS "tbb.cc";
    struct twin *twin = open_twin(problem, setting, true, OPENMP_FLAG);
    twin->call.parallel_for =
        build(OPTIONS("c++", "-O3", NATIVE_FLAG, SHARED, source, "-ltbb"), "tbb_parallel_for");
    return twin;
}

static void *open_cc(const struct problem *problem, const struct setting *setting)
{
    struct twin *twin = open_twin(problem, setting, true, "-fopenmp-simd");
    twin->call.parallel_for = serial_for;
    return twin;
}

static const char *openmp_absence(void)
{
    return OPENMP_ABSENCE;
}

static const char *tbb_absence(void)
{
    return TBB_ABSENCE;
}

static const char *cc_absence(void)
{
    return NULL;
}

/* clang-format off */
const struct contestant
    on_openmp = {"openmp", "OpenMP", openmp_absence, open_openmp, run_twin, free,
                 .enter = bind_threads, .leave = unbind_caller},
    on_tbb = {"tbb", "TBB", tbb_absence, open_tbb, run_twin, .close = free},
    on_cc = {"cc", "cc + dlopen", cc_absence, open_cc, run_twin, .close = free};
/* clang-format on */
