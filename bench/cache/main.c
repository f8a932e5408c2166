/* What the caches cost. Each figure is a median, and stands beside one of the same run, with which
 * its samples alternate. */
#include "bench/report.h"
#include "cache/disk_cache.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SAMPLES 101
#define LISTINGS 7
#define LAUNCHES 20000

static const char *command; /* the path of `kiln` */

/* Returns how long a program took. */
static double run(const char *const *argv)
{
    const double started = now();
    close(run_program(argv));
    return now() - started;
}

/* Reports a case, and returns its median. */
static double report(const char *name, double *samples, int count)
{
    const struct spread figure = spread_of(samples, count);
    report_case("%s", name);
    report_figure("kiln", "Kiln", figure);
    report_case_end();
    return figure.median;
}

/* ---- The README's kernel, y += a * x ---- */

struct axpy {
    kiln_device *device;
    kiln_stream *stream;
    kiln_kernel *kernel;
    float *x, *y;
    int items;
};

static struct axpy axpy_open(const char *const *options, int a, int items)
{
    struct axpy axpy = {.items = items};
    const size_t bytes = (size_t)items * sizeof(float);
    const kiln_param param = kiln_param_int("a", a);
    kiln_program *program = NULL;
    MUST(kiln_device_open("cpu", options, &axpy.device));
    MUST(kiln_stream_create(axpy.device, &axpy.stream));
    MUST(kiln_program_from_file(axpy.device, KILN_SOURCE_DIR "/examples/axpy.c", NULL, &program));
    MUST(kiln_specialize(program, "axpy", &param, 1, &axpy.kernel));
    kiln_program_destroy(program);
    MUST(kiln_malloc(axpy.device, bytes, (void **)&axpy.x));
    MUST(kiln_malloc(axpy.device, bytes, (void **)&axpy.y));
    MUST(kiln_zero(axpy.stream, axpy.x, bytes));
    MUST(kiln_zero(axpy.stream, axpy.y, bytes));
    return axpy;
}

static void axpy_run(const struct axpy *axpy)
{
    MUST(KILN_LAUNCH(axpy->stream, axpy->kernel, kiln_grid_items(axpy->items), axpy->x, axpy->y,
                     axpy->items));
    MUST(kiln_stream_sync(axpy->stream));
}

static void axpy_close(struct axpy axpy)
{
    kiln_kernel_destroy(axpy.kernel);
    kiln_stream_destroy(axpy.stream);
    kiln_device_close(axpy.device);
}

/* ---- From a fresh process to its first result ---- */

/* The arguments are a device option, `a`, the number of items and the expected tier. */
static void sample_start(char **arguments)
{
    const int a = (int)strtol(arguments[1], NULL, 10);
    const double started = now();
    const struct axpy axpy =
        axpy_open(OPTIONS(arguments[0]), a, (int)strtol(arguments[2], NULL, 10));
    const kiln_tier tier = kiln_kernel_tier(axpy.kernel);
    float last = 3;
    MUST(kiln_copy_to_device(axpy.stream, axpy.x + axpy.items - 1, &last, sizeof last));
    axpy_run(&axpy);
    MUST(kiln_copy_to_host(axpy.stream, &last, axpy.y + axpy.items - 1, sizeof last));
    MUST(kiln_stream_sync(axpy.stream));
    printf("%f\n", now() - started);
    if (tier != (strcmp(arguments[3], "native") == 0 ? KILN_TIER_NATIVE : KILN_TIER_TCC) ||
        (int)last != 3 * a)
        stop("with %s, the kernel did not give its result on %s", arguments[0], arguments[3]);
    axpy_close(axpy);
}

static double time_start(const char *option, int a, int items, const char *tier)
{
    char *numbers[] = {format_text("%d", a), format_text("%d", items)};
    char *output =
        read_program(OPTIONS("/proc/self/exe", "--start", option, numbers[0], numbers[1], tier));
    const double time = strtod(output, NULL);
    free(output);
    free(numbers[0]);
    free(numbers[1]);
    return time;
}

static void measure_starts(const char *key, int items)
{
    static int missed = 1; /* a value of `a` is never missed twice, which would earn a build */
    double samples[3][SAMPLES];
    axpy_close(axpy_open(OPTIONS("cache_dir=starts", "rtc=native"), 1, 1));
    for (int i = 0; i < SAMPLES; i++) {
        samples[0][i] = time_start("cache_dir=off", 1, items, "tcc");
        samples[1][i] = time_start("cache_dir=starts", 1, items, "native");
        samples[2][i] = time_start("cache_dir=starts", ++missed, items, "tcc");
    }
    char *title = format_text("A first result on %d items", items);
    report_row(key, title, "ms");
    const double cold = report("no cache", samples[0], SAMPLES);
    const double warm = report("a hit", samples[1], SAMPLES);
    report("a miss", samples[2], SAMPLES);
    report_target(warm / cold, AT_MOST, 1, "%d items, a hit's time over tcc's with no cache",
                  items);
    free(title);
}

/* ---- Many entries ---- */

static struct entry_id id_of(int number)
{
    struct entry_id id = {0};
    key_add(&id.request, &number, sizeof number);
    key_add_string(&id.key, key_format(id.request).text);
    return id;
}

static kiln_status take_model(const struct folder_file *file, void *context)
{
    struct disk_entry *model = context;
    const int descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
    const kiln_status status = model->storage ? KILN_OK : entry_read(descriptor, model);
    close(descriptor);
    return status;
}

/* A cache of `count` copies of a real entry. */
static struct disk_cache fill(const char *name, int count)
{
    struct disk_cache cache = {.limit = 1024 * MIB};
    struct disk_entry model = {0};
    MUST(folder_locate(&cache.folder, "starts"));
    MUST(folder_walk(&cache.folder, take_model, &model));
    folder_free(&cache.folder);
    MUST(folder_locate(&cache.folder, name));
    for (int i = 0; i < count; i++) {
        model.id = id_of(i);
        MUST(disk_cache_publish(&cache, &model));
    }
    entry_free(&model);
    return cache;
}

/* Finds, checks and counts ten entries, and returns the microseconds for one. */
static double time_look_up(const struct disk_cache *cache, int first)
{
    const double started = now();
    for (int i = first; i < first + 10; i++) {
        struct disk_entry entry;
        MUST(disk_cache_find(cache, id_of(i), &entry));
        disk_cache_count_hit(cache, &entry);
        entry_free(&entry);
    }
    return (now() - started) * 100;
}

static void measure_look_ups(void)
{
    struct disk_cache few = fill("10", 10);
    struct disk_cache many = fill("10000", 10000);
    double samples[2][SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        samples[0][i] = time_look_up(&few, 0);
        samples[1][i] = time_look_up(&many, i * (10000 / SAMPLES));
    }
    report_row("cache-lookup", "A lookup, by entries", "µs");
    const double base = report("10", samples[0], SAMPLES);
    report_target(report("10,000", samples[1], SAMPLES) / base, AT_MOST, 2,
                  "a lookup among 10,000 entries, over one among 10");
    folder_free(&few.folder);
    folder_free(&many.folder);
}

static double time_listing(const char *folder)
{
    setenv("KILN_CACHE_DIR", folder, 1);
    return run(OPTIONS(command, "cache", "ls"));
}

static void measure_listings(void)
{
    struct disk_cache some = fill("1000", 1000);
    folder_free(&some.folder);
    double samples[2][LISTINGS];
    for (int i = 0; i < LISTINGS; i++) {
        samples[0][i] = time_listing("1000");
        samples[1][i] = time_listing("10000");
    }
    report_row("cache-listing", "`kiln cache ls`, by entries", "ms");
    const double base = report("1,000", samples[0], LISTINGS);
    report_target(report("10,000", samples[1], LISTINGS) / base, AT_MOST, 12,
                  "a listing of 10,000 entries, over one of 1,000");
}

/* ---- Launches under the live view ---- */

static atomic_bool polling;
static atomic_int polls;

static void *poll_live_view(void *process)
{
    for (; polling; polls++)
        run(OPTIONS(command, "cache", "ls", "--pid", process));
    return NULL;
}

/* In microseconds. */
static double time_launch(const struct axpy *axpy)
{
    const double started = now();
    for (int i = 0; i < LAUNCHES; i++)
        axpy_run(axpy);
    return (now() - started) * 1000 / LAUNCHES;
}

/* The reader runs again and again without a pause. */
static double time_launch_beside_reader(const struct axpy *axpy, pid_t process)
{
    char number[16];
    snprintf(number, sizeof number, "%d", (int)process);
    pthread_t reader;
    polling = true;
    if (pthread_create(&reader, NULL, poll_live_view, number) != 0)
        stop("cannot start a thread");
    const double time = time_launch(axpy);
    polling = false;
    pthread_join(reader, NULL);
    return time;
}

/* A reader takes a core whatever it reads, so the control is one that looks at the parent. */
static void measure_live_view(void)
{
    const struct axpy axpy = axpy_open(OPTIONS("rtc=native", "cache_dir=off", "threads=1"), 1, 64);
    double samples[3][SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        samples[2][i] = time_launch(&axpy);
        samples[0][i] = time_launch_beside_reader(&axpy, getppid());
        samples[1][i] = time_launch_beside_reader(&axpy, getpid());
    }
    report_row("cache-polled", "A launch, while `--pid` polls", "µs");
    report("nothing", samples[2], SAMPLES);
    report("another process", samples[0], SAMPLES);
    report("this one", samples[1], SAMPLES);
    printf("  (%d polls)\n", polls);
    axpy_close(axpy);
}

int main(int count, char **arguments)
{
    if (count == 6 && strcmp(arguments[1], "--start") == 0) {
        sample_start(arguments + 2);
        return EXIT_SUCCESS;
    }
    if (count != 3 || arguments[1][0] != '/' || arguments[2][0] != '/')
        stop("usage: %s /PATH/OF/kiln /PATH/OF/RESULTS.json", arguments[0]);
    command = arguments[1];
    char *scratch = scratch_folder();
    if (chdir(scratch) != 0)
        stop("cannot enter %s: %m", scratch);
    free(scratch);
    report_open(usable_threads(), false);
    report_method("The disk cache", "make bench-cache", "Medians of alternating samples.");
    measure_starts("cache-start", 64);
    measure_starts("cache-start-large", 65536);
    measure_look_ups();
    measure_listings();
    measure_live_view();
    return report_close(arguments[2]) ? EXIT_SUCCESS : EXIT_FAILURE;
}
