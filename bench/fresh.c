#include "bench/fresh.h"

#include "bench/race.h"
#include "bench/workloads.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

enum { CACHE, KEY, RTC, THREADS, LAUNCHES, SCALE, LANGUAGE, JOB_ARGUMENTS };

static double resident_megabytes(void)
{
    char text[128] = "", *resident = NULL;
    FILE *file = fopen("/proc/self/statm", "re");
    if (!file || !fgets(text, sizeof text, file) || !(resident = strchr(text, ' ')))
        stop("cannot read /proc/self/statm");
    fclose(file);
    return strtod(resident, NULL) * (double)sysconf(_SC_PAGESIZE) / 1e6;
}

static int parse_int(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

static void run_job(char **arguments)
{
    const struct contestant *contestant = &on_kiln;
    if (strcmp(arguments[KEY], on_kiln.key) != 0)
        contestant = strcmp(arguments[KEY], on_cc.key) == 0 ? &on_cc : &on_pocl;
    const struct setting setting = {
        .threads = parse_int(arguments[THREADS]), .cache = arguments[CACHE], .rtc = arguments[RTC]};
    struct problem *problem =
        problem_create(strcmp(arguments[LANGUAGE], "cuda") == 0 ? &cuda_convolution_workload
                                                                : &convolution_workload,
                       strtod(arguments[SCALE], NULL));
    setenv("POCL_CACHE_DIR", setting.cache, 1);

    const double started = now();
    void *entry = contestant->open(problem, &setting);
    const struct kiln_entry *own = contestant == &on_kiln ? entry : NULL;
    const bool native = own && kiln_kernel_tier(own->launcher.kernels[0]) == KILN_TIER_NATIVE;
    entry_run(contestant, entry, parse_int(arguments[LAUNCHES]));
    if (contestant->download)
        contestant->download(entry);
    const double time = now() - started;

    const struct buffer *result = &problem->buffers[1];
    printf("%a %a %d %llx\n", time, resident_megabytes(), native,
           (unsigned long long)XXH3_64bits(result->data, result->bytes));
    contestant->close(entry);
    problem_destroy(problem);
}

struct job_result fresh_job(struct job job, const struct problem *solved)
{
    char *folder = job.cache ? NULL : scratch_folder();
    char *threads = format_text("%d", job.threads), *launches = format_text("%d", job.launches);
    char *scale = format_text("%a", job.scale);
    char *line = read_program(OPTIONS("/proc/self/exe", FRESH_OPTION, folder ? folder : job.cache,
                                      job.contestant->key, job.rtc, threads, launches, scale,
                                      job.is_cuda ? "cuda" : "kiln"));
    char *rest = line;
    struct job_result result = {0};
    result.time = strtod(rest, &rest);
    result.megabytes = strtod(rest, &rest);
    result.began_native = strtol(rest, &rest, 10) != 0;
    const struct buffer *right = &solved->buffers[1];
    if (strtoull(rest, NULL, 16) != XXH3_64bits(right->expected, right->bytes))
        stop("%s gave a wrong result in a new process", job.contestant->label);
    free(line);
    free(scale);
    free(launches);
    free(threads);
    free(folder);
    return result;
}

/* Each is a polynomial of degree 0 with a coefficient of its own. */
static void run_specialisations(const char *cache, int count, const char *size_option)
{
    static float x, y;
    char *option = format_text("cache_dir=%s", cache);
    kiln_device *device = NULL;
    kiln_stream *stream = NULL;
    kiln_program *program = NULL;
    MUST(kiln_device_open("cpu", OPTIONS(option, size_option, "rtc=auto"), &device));
    MUST(kiln_stream_create(device, &stream));
    MUST(kiln_host_register(device, &x, sizeof x));
    MUST(kiln_host_register(device, &y, sizeof y));
    MUST(kiln_program_from_file(device, KILN_SOURCE_DIR "/bench/kernels/polynomial.c", NULL,
                                &program));
    for (int i = 1; i <= count; i++) {
        const float coefficient = (float)i;
        const kiln_param param = kiln_param_table("coefficients", &coefficient, sizeof coefficient);
        kiln_kernel *kernel = NULL;
        MUST(kiln_specialize(program, "polynomial", &param, 1, &kernel));
        MUST(KILN_LAUNCH(stream, kernel, kiln_grid_items(1), &x, &y, 1));
        MUST(kiln_stream_sync(stream));
        kiln_kernel_destroy(kernel);
        if (y != coefficient)
            stop("Kiln gave a wrong result for specialisation %d", i);
        if (i % (count / QUARTERS) == 0)
            printf("%a ", resident_megabytes());
    }
    kiln_program_destroy(program);
    kiln_stream_destroy(stream);
    kiln_device_close(device);
    free(option);
}

void fresh_specialisations(int count, int cache_mib, double megabytes[QUARTERS])
{
    char *folder = scratch_folder(), *number = format_text("%d", count);
    char *size = format_text("memory_cache_size=%dM", cache_mib);
    char *line = read_program(OPTIONS("/proc/self/exe", FRESH_OPTION, folder, number, size));
    char *rest = line;
    for (int i = 0; i < QUARTERS; i++)
        megabytes[i] = strtod(rest, &rest);
    free(line);
    free(size);
    free(number);
    free(folder);
}

void fresh_main(int count, char **arguments)
{
    /* Other OpenCL platforms would add to PoCL's start and to its memory. */
    const char *vendors = getenv("OCL_ICD_VENDORS");
    if (vendors)
        setenv("OPENCL_VENDOR_PATH", vendors, 1);
    setenv("OCL_ICD_VENDORS", "pocl.icd", 1);
    if (count == JOB_ARGUMENTS)
        run_job(arguments);
    else if (count == 3 && parse_int(arguments[1]) >= QUARTERS)
        run_specialisations(arguments[CACHE], parse_int(arguments[1]), arguments[2]);
    else
        stop(FRESH_OPTION " is for the benchmark's own use");
}
