/* Kiln beside its peers: in turn, on the same inputs and threads, with every output checked. */
#include "bench/fresh.h"
#include "bench/report.h"
#include "bench/rows.h"
#include "bench/suite/on_ispc.h"
#include "bench/suite/table.h"
#include "bench/workloads.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ROUNDS 7
#define NAMES_BYTES 1024
#define EXIT_USAGE 2
#define METHOD                                                                                     \
    "All get the same inputs, threads, constants and floating-point freedom. Figures are medians " \
    "of turns or new processes; for untuned kernels, of the fastest tenth of runs. Tuned kernels " \
    "run strict and fast, in and out of cache. ISPC has the best of six targets. OpenMP and TBB "  \
    "get `-O3 -march=native`. Only OpenMP's and PoCL's threads are bound."

static const struct {
    const char *name;
    void (*run)(const struct plan *plan);
} rows[] = {
    {"cold", row_cold},       {"warm", row_warm},
    {"launch", row_launch},   {"queued", row_queued},
    {"steady", row_steady},   {"bandwidth", row_bandwidth},
    {"job", row_job},         {"memory", row_memory},
    {"growth", row_growth},   {"team", row_team},
    {"sweep", row_sweep},     {"scaling", row_scaling},
    {"uneven", row_uneven},   {"oversubscribed", row_oversubscribed},
    {"untuned", row_untuned}, {"barriers", row_barriers},
};

static const struct contestant *const peers[] = {&on_openmp, &on_tbb, &on_pocl, &on_intel,
                                                 &on_ispc,   &on_cc,  NULL};

/* The names that the options take, with commas between them. */
static struct {
    char rows[NAMES_BYTES], kernels[NAMES_BYTES], peers[NAMES_BYTES];
} known;

bool is_listed(const char *list, const char *name)
{
    if (!list)
        return true;
    for (const char *at = list; at; at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL)
        if (strcspn(at, ",") == strlen(name) && strncmp(at, name, strlen(name)) == 0)
            return true;
    return false;
}

bool plan_includes(const struct plan *plan, const struct contestant *contestant)
{
    return contestant == &on_kiln ||
           (is_listed(plan->peers, contestant->key) && !contestant->absence());
}

static void add_name(char list[NAMES_BYTES], const char *name)
{
    const size_t length = strlen(list);
    if (!is_listed(list, name))
        snprintf(list + length, NAMES_BYTES - length, "%s%s", length ? "," : "", name);
}

static void list_names(void)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        add_name(known.rows, rows[i].name);
    for (size_t i = 0; workloads[i]; i++)
        add_name(known.kernels, workloads[i]->name);
    for (const struct suite_case *each = untuned_cases; each->workload.name; each++)
        add_name(known.kernels, each->workload.name);
    for (const struct suite_case *each = barrier_cases; each->workload.name; each++)
        add_name(known.kernels, each->workload.name);
    for (size_t i = 0; peers[i]; i++)
        add_name(known.peers, peers[i]->key);
}

__attribute__((noreturn)) static void usage(int status)
{
    fprintf(status ? stderr : stdout,
            "usage: bench [OPTION]...\n"
            "  --rows LIST     of %s\n"
            "  --kernels LIST  of %s\n"
            "  --peers LIST    of %s\n"
            "  --maths LIST    of strict,fast\n"
            "  --sizes LIST    of small,large\n"
            "  --threads N     for every contestant; all usable cores by default\n"
            "  --rounds N      turns that each contestant takes; %d by default\n"
            "  --json FILE     also write the results there\n"
            "  --quick         only check the outputs, on small problems; ISPC and OpenCL only if "
            "named\n"
            "  --long          make 100,000 specialisations, not 10,000 in a tenth of the cache\n"
            "  --first         only a short demonstration on one kernel\n",
            known.rows, known.kernels, known.peers, ROUNDS);
    exit(status);
}

static const char *parse_list(const char *list, const char *valid)
{
    char *copy = format_text("%s", list), *rest = copy;
    for (const char *name = strsep(&rest, ","); name; name = strsep(&rest, ","))
        if (!is_listed(valid, name)) {
            fprintf(stderr, "bench: \"%s\" is not one of %s\n", name, valid);
            exit(EXIT_USAGE);
        }
    free(copy);
    return list;
}

static int parse_number(const char *text, int most)
{
    char *end = NULL;
    const long number = strtol(text, &end, 10);
    if (*end || number < 1 || number > most) {
        fprintf(stderr, "bench: \"%s\" is not a number from 1 to %d\n", text, most);
        exit(EXIT_USAGE);
    }
    return (int)number;
}

static struct plan parse_options(int argc, char **argv)
{
    static const struct option options[] = {
        {"rows", 1, NULL, 'r'},   {"kernels", 1, NULL, 'k'}, {"peers", 1, NULL, 'p'},
        {"maths", 1, NULL, 'm'},  {"sizes", 1, NULL, 's'},   {"threads", 1, NULL, 't'},
        {"rounds", 1, NULL, 'n'}, {"json", 1, NULL, 'j'},    {"quick", 0, NULL, 'q'},
        {"long", 0, NULL, 'l'},   {"first", 0, NULL, 'f'},   {"help", 0, NULL, 'h'},
        {NULL, 0, NULL, 0}};
    struct plan plan = {.rounds = ROUNDS};
    for (int option = 0; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        /* clang-format off */
        switch (option) {
        case 'r': plan.rows = parse_list(optarg, known.rows); break;
        case 'k': plan.kernels = parse_list(optarg, known.kernels); break;
        case 'p': plan.peers = parse_list(optarg, known.peers); break;
        case 'm': plan.maths = parse_list(optarg, "strict,fast"); break;
        case 's': plan.sizes = parse_list(optarg, "small,large"); break;
        case 't': plan.threads = parse_number(optarg, MAX_THREADS); break;
        case 'n': plan.rounds = parse_number(optarg, MAX_ROUNDS); break;
        case 'j': plan.json = optarg; break;
        case 'q': plan.quick = true; break;
        case 'l': plan.is_long = true; break;
        case 'f': plan.first = true; break;
        default: usage(option == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
        }
        /* clang-format on */
    }
    if (optind < argc)
        usage(EXIT_USAGE);
    if (plan.quick) {
        plan.rounds = 1;
        plan.peers = plan.peers ? plan.peers : "openmp,tbb,cc";
    }
    return plan;
}

/* Before OpenCL is loaded. The variable for PoCL's threads changed its name in version 4. */
static void configure_opencl(int threads)
{
    char *count = format_text("%d", threads), *cache = scratch_folder();
    setenv("POCL_MAX_PTHREAD_COUNT", count, 1);
    setenv("POCL_CPU_MAX_CU_COUNT", count, 1);
    setenv("POCL_CACHE_DIR", cache, 1);
    setenv("DPCPP_CPU_NUM_CUS", count, 1); /* Intel's */
    /* PoCL binds thread i to CPU i, whatever the affinity mask. */
    if (threads == sysconf(_SC_NPROCESSORS_ONLN))
        setenv("POCL_AFFINITY", "1", 0);
    free(count);
    free(cache);
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], FRESH_OPTION) == 0) {
        fresh_main(argc - 2, argv + 2);
        return EXIT_SUCCESS;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    list_names();
    struct plan plan = parse_options(argc, argv);
    if (!plan.threads)
        plan.threads = MIN(usable_threads(), MAX_THREADS);
    if (plan.first) {
        first_show(&plan);
        return EXIT_SUCCESS;
    }
    configure_opencl(plan.threads);
    report_open(plan.threads, plan.quick);
    report_method("On a CPU", "make bench", METHOD);
    for (size_t i = 0; peers[i]; i++)
        if (is_listed(plan.peers, peers[i]->key) && peers[i]->absence())
            report_missing(peers[i]->label, peers[i]->absence());
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (is_listed(plan.rows, rows[i].name))
            rows[i].run(&plan);
    return report_close(plan.json) ? EXIT_SUCCESS : EXIT_FAILURE;
}
