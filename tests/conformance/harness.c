#include "tests/conformance/harness.h"

#include "tests/conformance/kernels/verdict.h"
#include "tests/cuda/probe.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

static const struct backend backends[] = {
    {"cpu", ASYNCHRONOUS | SEPARATE_MEMORY | ON_CPU},
    {"host", HOST_MEMORY | ON_CPU},
    {"cuda", ASYNCHRONOUS | SEPARATE_MEMORY},
};

static const struct mode modes[] = {
    {"rtc=auto", FROM_SOURCE, KILN_TIER_TCC, KILN_TIER_NATIVE},
    {"rtc=auto", ONE_MODE, KILN_TIER_AOT, KILN_TIER_NATIVE},
    {"rtc=tcc", FROM_SOURCE, KILN_TIER_TCC, KILN_TIER_TCC},
    {"rtc=native", FROM_SOURCE, KILN_TIER_NATIVE, KILN_TIER_NATIVE},
    {"rtc=off", 0, KILN_TIER_AOT, KILN_TIER_AOT},
};

/* A GPU has one tier, so it takes the first two modes only. */
static const struct mode gpu_modes[] = {
    {"rtc=auto", FROM_SOURCE, KILN_TIER_NATIVE, KILN_TIER_NATIVE},
    {"rtc=auto", ONE_MODE, KILN_TIER_NATIVE, KILN_TIER_NATIVE},
};

KERNEL_FILE(step);

const struct backend *backend;
const struct mode *mode;
kiln_device *device;
kiln_stream *stream;

static kiln_kernel *step;

/* What the test has made; one member of each is set. */
static struct kept {
    kiln_stream *stream;
    kiln_event *event;
    kiln_program *program;
    kiln_kernel *kernel;
    void *memory;
    struct kept *next;
} * all_kept;

static struct kept *keep(void)
{
    struct kept *kept = calloc(1, sizeof *kept);
    if (!kept)
        abort();
    kept->next = all_kept;
    return all_kept = kept;
}

/* Leaves `mode` null if the back end lacks it. */
static void select_setup(int setup)
{
    const size_t index = (size_t)setup % COUNT(modes);
    backend = &backends[(size_t)setup / COUNT(modes)];
    if (backend->traits & ON_CPU)
        mode = &modes[index];
    else
        mode = index < COUNT(gpu_modes) ? &gpu_modes[index] : NULL;
}

void harness_add(const char *file, const TTest *test, int setups)
{
    static const char *last_file = "";
    static TCase *group;
    if (strcmp(file, last_file) != 0) {
        const char *name = basename(file);
        group = test_group_create(test_format("%.*s", (int)strcspn(name, "."), name));
        last_file = file;
    }
    if (setups & WITH_CLANG && !test_has_program("clang")) {
        test_skip(test->name, "there is no clang");
        return;
    }
    if (setups & FORKS && !test_may_fork(test->name))
        return;
    setups &= ~(WITH_CLANG | FORKS);
    const char *only = getenv("KILN_TEST_DEVICE");
    for (int i = 0; i < (int)(COUNT(backends) * COUNT(modes)); i++) {
        select_setup(i);
        if (!mode || (setups & ~(backend->traits | mode->traits)) != 0 ||
            (only && strcmp(only, backend->name) != 0))
            continue;
        if (!(backend->traits & ON_CPU) && gpu_absence())
            test_skip(test_format("%s:%d", test->name, i), gpu_absence());
        else
            tcase_add_loop_test(group, test, i, i + 1);
    }
}

void harness_run(void (*body)(void), int setup)
{
    select_setup(setup);
    if (mode &&
        mode->first_tier == KILN_TIER_NATIVE) /* elsewhere, a stored build would change the tier */
        test_share_cache();
    reopen(NULL);
    body();
    if (device)
        OK(kiln_device_sync(device));
    close_device();
    while (all_kept) {
        struct kept *kept = all_kept;
        all_kept = kept->next;
        kiln_stream_destroy(kept->stream);
        kiln_event_destroy(kept->event);
        kiln_program_destroy(kept->program);
        kiln_kernel_destroy(kept->kernel);
        free(kept->memory);
        free(kept);
    }
}

/* ---- Handles ---- */

kiln_device *open_device(const char *const *options)
{
    const char *all[16] = {mode->option, "threads=4"};
    for (size_t i = 0; options && options[i]; i++)
        all[2 + i] = options[i];
    kiln_device *opened = NULL;
    OK(kiln_device_open(backend->name, all, &opened));
    return opened;
}

void close_device(void)
{
    kiln_device_close(device);
    device = NULL;
    step = NULL;
}

void reopen(const char *const *options)
{
    close_device();
    device = open_device(options);
    stream = new_stream();
}

kiln_stream *new_stream(void)
{
    OK(kiln_stream_create(device, &keep()->stream));
    return all_kept->stream;
}

kiln_event *new_event(void)
{
    OK(kiln_event_create(device, &keep()->event));
    return all_kept->event;
}

kiln_event *record(kiln_stream *on)
{
    kiln_event *event = new_event();
    OK(kiln_event_record(event, on));
    return event;
}

bool is_done(kiln_event *event)
{
    bool done = false;
    OK(kiln_event_query(event, &done));
    return done;
}

int64_t statistic(const char *name)
{
    int64_t value = -1;
    OK(kiln_device_stat(device, name, &value));
    return value;
}

/* ---- Programs ---- */

const char *path_of(struct kernel_file file)
{
    return test_source_path(test_format("tests/conformance/kernels/%s.c", file.name));
}

kiln_program *open_program(kiln_device *on, struct kernel_file file, const char *const *options)
{
    kiln_program *program = NULL;
    if (mode->traits & FROM_SOURCE)
        OK(kiln_program_from_file(on, path_of(file), options, &program));
    else
        OK(kiln_program_from_embedded(on, file.embedded, options, &program));
    return program;
}

kiln_program *load(struct kernel_file file, const char *const *options)
{
    return keep()->program = open_program(device, file, options);
}

kiln_program *compile(const char *source, const char *const *options)
{
    const char *text = test_format("#include <kiln/kernel.h>\n%s", source);
    OK(kiln_program_from_source(device, "test.c", text, options, &keep()->program));
    return all_kept->program;
}

kiln_kernel *specialize(kiln_program *program, const char *name, const kiln_param *params,
                        size_t count)
{
    OK(kiln_specialize(program, name, params, count, &keep()->kernel));
    return all_kept->kernel;
}

kiln_kernel *kernel_of(struct kernel_file file, const char *name)
{
    return specialize(load(file, NULL), name, NULL, 0);
}

/* ---- Memory ---- */

void *host_zeros(size_t bytes)
{
    void *memory = keep()->memory = calloc(1, bytes);
    ck_assert_ptr_nonnull(memory);
    return memory;
}

void *pinned_zeros(size_t bytes)
{
    void *memory = host_zeros(bytes);
    OK(kiln_host_register(device, memory, bytes));
    return memory;
}

void *device_zeros(size_t bytes)
{
    void *memory = NULL;
    OK(kiln_malloc(device, bytes, &memory));
    OK(kiln_zero(stream, memory, bytes));
    OK(kiln_stream_sync(stream));
    return memory;
}

void *upload(const void *data, size_t bytes)
{
    void *memory = NULL;
    OK(kiln_malloc(device, bytes, &memory));
    OK(kiln_copy_to_device(stream, memory, data, bytes));
    OK(kiln_stream_sync(stream));
    return memory;
}

void *download(const void *memory, size_t bytes)
{
    void *copy = host_zeros(bytes);
    OK(kiln_copy_to_host(stream, copy, memory, bytes));
    OK(kiln_stream_sync(stream));
    return copy;
}

int64_t *new_cell(void)
{
    return device_zeros(sizeof(int64_t));
}

int64_t read_cell(const int64_t *cell)
{
    return *(int64_t *)download(cell, sizeof *cell);
}

bool same_bits(double a, double b)
{
    return (isnan(a) && isnan(b)) || (a == b && !signbit(a) == !signbit(b));
}

void *new_verdict(void)
{
    return device_zeros(sizeof(struct verdict));
}

void assert_verdict(const void *verdict)
{
    const struct verdict *result = download(verdict, sizeof *result);
    ck_assert_msg(result->checks > 0, "the kernel checked nothing");
    ck_assert_msg(result->failed_line == 0, "line %d of the kernel is false", result->failed_line);
}

/* ---- The order of work ---- */

kiln_kernel *step_kernel(void)
{
    if (!step)
        step = kernel_of(step_file, "step");
    return step;
}

void append(kiln_stream *on, int64_t *cell, int digit)
{
    OK(KILN_LAUNCH(on, step_kernel(), ONE_BLOCK, NULL, cell, digit, 0));
}

void raise_on(kiln_stream *on, int code)
{
    OK(KILN_LAUNCH(on, step_kernel(), ONE_BLOCK, NULL, NULL, 0, code));
}

void assert_raised(int code)
{
    int64_t values[4] = {0};
    OK(kiln_last_raise(values));
    ck_assert_int_eq(values[0], code);
}

struct gate *new_gate(void)
{
    return pinned_zeros(sizeof(struct gate));
}

struct gate *hold(kiln_stream *on)
{
    struct gate *gate = new_gate();
    gate->open = !(backend->traits & ASYNCHRONOUS);
    OK(KILN_LAUNCH(on, step_kernel(), ONE_BLOCK, gate, NULL, 0, 0));
    return gate;
}

void await_arrivals(struct gate *gate, int count)
{
    while (__atomic_load_n(&gate->arrivals, __ATOMIC_RELAXED) < count)
        usleep(100);
}

void release(struct gate *gate)
{
    __atomic_store_n(&gate->open, 1, __ATOMIC_RELAXED);
}

/* ---- Threads ---- */

pthread_t start_thread(void *(*run)(void *), void *context, size_t stack_bytes)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (stack_bytes > 0)
        ck_assert_int_eq(
            pthread_attr_setstacksize(&attributes, MAX(stack_bytes, (size_t)PTHREAD_STACK_MIN)), 0);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, &attributes, run, context), 0);
    pthread_attr_destroy(&attributes);
    return thread;
}

struct member {
    pthread_t thread;
    pthread_barrier_t *start;
    void (*run)(int index);
    int index;
};

static void *run_member(void *context)
{
    const struct member *member = context;
    pthread_barrier_wait(member->start);
    member->run(member->index);
    return NULL;
}

void run_threads(void (*run)(int index), int count)
{
    struct member *members = host_zeros((size_t)count * sizeof *members);
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, (unsigned)count);
    for (int i = 0; i < count; i++) {
        members[i] = (struct member){.start = &start, .run = run, .index = i};
        members[i].thread = start_thread(run_member, &members[i], 0);
    }
    for (int i = 0; i < count; i++)
        pthread_join(members[i].thread, NULL);
    pthread_barrier_destroy(&start);
}
