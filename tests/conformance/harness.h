/* The conformance suite: what every back end must do under every RTC mode, through the public API.
 *
 * Each TEST is a loop test over the setups. Check prints the index after the name of a test that
 * fails: it is 5 * back end + mode, in the order of the two tables in harness.c. CK_RUN_CASE=events
 * runs the tests of events.c alone, and KILN_TEST_DEVICE=cuda those of one back end. */
#ifndef KILN_TESTS_CONFORMANCE_HARNESS_H
#define KILN_TESTS_CONFORMANCE_HARNESS_H

#include "tests/conformance/kernels/gate.h"
#include "tests/support/test.h"

#include <pthread.h>

#define COUNT(array) (sizeof(array) / sizeof(array)[0])

/* Which setups a test runs on. */
enum {
    EVERYWHERE = 0,
    ASYNCHRONOUS = 1,    /* back ends whose calls return before the work has run */
    SEPARATE_MEMORY = 2, /* back ends whose memory is not the host's */
    HOST_MEMORY = 4,     /* the others */
    ON_CPU = 8,          /* back ends that run blocks on threads of the process */
    FROM_SOURCE = 16,    /* modes that take source which was not embedded */
    WITH_CLANG = 32,     /* none, unless clang is on the PATH */
    ONE_MODE = 64,       /* the test runs no kernel, or chooses its modes itself */
    FORKS = 128          /* none, unless test_may_fork() */
};

struct backend {
    const char *name;
    int traits;
};

struct mode {
    const char *option;
    int traits;
    kiln_tier first_tier, best_tier; /* before any native build, and after kiln_kernel_wait() */
};

/* TEST(name, setups) { ... } starts with these set. What the functions below make lives until the
 * test ends, which must leave no error on the device. */
extern const struct backend *backend;
extern const struct mode *mode;
extern kiln_device *device;
extern kiln_stream *stream;

#define TEST(name, setups)                                                                         \
    static void name##_body(void);                                                                 \
    START_TEST(name)                                                                               \
    {                                                                                              \
        harness_run(name##_body, _i);                                                              \
    }                                                                                              \
    END_TEST                                                                                       \
    __attribute__((constructor)) static void name##_register(void)                                 \
    {                                                                                              \
        harness_add(__FILE__, name, setups);                                                       \
    }                                                                                              \
    static void name##_body(void)

void harness_add(const char *file, const TTest *test, int setups);
void harness_run(void (*body)(void), int setup);

/* ---- Handles ---- */

/* A device of this setup with four threads, unless `options` say otherwise. The caller closes it.
 */
kiln_device *open_device(const char *const *options);

/* Replaces `device` and `stream`. */
void reopen(const char *const *options);
void close_device(void);

kiln_stream *new_stream(void);
kiln_event *new_event(void);
kiln_event *record(kiln_stream *on);
bool is_done(kiln_event *event);
int64_t statistic(const char *name);

/* ---- Programs ---- */

/* A file of kernels/, and its ahead-of-time build. */
struct kernel_file {
    const char *name;
    const kiln_embedded *embedded;
};
#define KERNEL_FILE(name)                                                                          \
    extern const kiln_embedded conformance_##name;                                                 \
    static const struct kernel_file name##_file = {#name, &conformance_##name}

const char *path_of(struct kernel_file file);

/* In the form that the mode takes. The caller destroys the first; the second is kept. */
kiln_program *open_program(kiln_device *on, struct kernel_file file, const char *const *options);
kiln_program *load(struct kernel_file file, const char *const *options);
kiln_program *compile(const char *source, const char *const *options);
kiln_kernel *specialize(kiln_program *program, const char *name, const kiln_param *params,
                        size_t count);
kiln_kernel *kernel_of(struct kernel_file file, const char *name);

/* For the `params, count` of a call. */
#define PARAMS(...)                                                                                \
    (const kiln_param[]){__VA_ARGS__}, sizeof((kiln_param[]){__VA_ARGS__}) / sizeof(kiln_param)

#define ONE_BLOCK kiln_grid_blocks(1)

/* ---- Memory: these use `stream`, and wait for it ---- */

void *host_zeros(size_t bytes);
void *pinned_zeros(size_t bytes); /* on a GPU, a copy to other host memory waits for its stream */
void *device_zeros(size_t bytes);
void *upload(const void *data, size_t bytes);
void *download(const void *memory, size_t bytes);
int64_t *new_cell(void);
int64_t read_cell(const int64_t *cell);

/* But for the payloads of NaNs. */
bool same_bits(double a, double b);

/* For kernels that use kernels/verdict.h: fails unless they checked something, and all was true. */
void *new_verdict(void);
void assert_verdict(const void *verdict);

/* ---- The order of work: launches of kernels/step.c ---- */

kiln_kernel *step_kernel(void);

/* Queues `*cell = *cell * 10 + digit`, so that a cell tells what ran, and in which order. */
void append(kiln_stream *on, int64_t *cell, int digit);

/* Queues a kernel that raises `code`. */
void raise_on(kiln_stream *on, int code);
#define RAISES(call, code) (FAILS(call, KILN_ERR_KERNEL, "`step`"), assert_raised(code))
void assert_raised(int code);

/* A closed gate, in registered host memory. */
struct gate *new_gate(void);

/* Queues a kernel that runs until its gate is opened. Where calls are synchronous, it is open. */
struct gate *hold(kiln_stream *on);
void await_arrivals(struct gate *gate, int count);
void release(struct gate *gate);

/* ---- Threads ---- */

/* `stack_bytes` may be 0. */
pthread_t start_thread(void *(*run)(void *), void *context, size_t stack_bytes);

/* Calls run(0) to run(count - 1) on threads that start together, and waits for them. */
void run_threads(void (*run)(int index), int count);

#endif
