/* Handles that are destroyed early, or outlive their device or their process. */
#include "tests/conformance/harness.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

KERNEL_FILE(step);

struct handles {
    kiln_stream *stream;
    kiln_event *event;
    kiln_program *program;
    kiln_kernel *kernel;
};

static struct handles make_handles(kiln_device *on)
{
    struct handles made = {.program = open_program(on, step_file, NULL)};
    OK(kiln_stream_create(on, &made.stream));
    OK(kiln_event_create(on, &made.event));
    OK(kiln_specialize(made.program, "step", NULL, 0, &made.kernel));
    return made;
}

static void destroy_handles(struct handles handles)
{
    kiln_program_destroy(handles.program);
    kiln_kernel_destroy(handles.kernel);
    kiln_stream_destroy(handles.stream);
    kiln_event_destroy(handles.event);
}

static void assert_all_calls_fail(struct handles h, kiln_status status, const char *part)
{
    char bytes[2] = {0};
    kiln_kernel *kernel = h.kernel;
    FAILS(KILN_LAUNCH(h.stream, h.kernel, ONE_BLOCK, NULL, NULL, 0, 0), status, part);
    FAILS(kiln_copy_to_device(h.stream, bytes, bytes + 1, 1), status, part);
    FAILS(kiln_copy_to_host(h.stream, bytes, bytes + 1, 1), status, part);
    FAILS(kiln_copy_on_device(h.stream, bytes, bytes + 1, 1), status, part);
    FAILS(kiln_zero(h.stream, bytes, 1), status, part);
    FAILS(kiln_write_constant(h.stream, 0, bytes, 1), status, part);
    FAILS(kiln_stream_wait(h.stream, &h.event, 1), status, part);
    FAILS(kiln_stream_sync(h.stream), status, part);
    FAILS(kiln_event_record(h.event, h.stream), status, part);
    FAILS(kiln_event_query(h.event, &(bool){false}), status, part);
    FAILS(kiln_event_sync(h.event), status, part);
    FAILS(kiln_event_elapsed(h.event, h.event, &(double){0}), status, part);
    FAILS(kiln_kernel_wait(h.kernel), status, part);
    FAILS(kiln_kernel_grid(h.kernel, ONE_BLOCK, &(kiln_grid){0}), status, part);
    FAILS(kiln_specialize(h.program, "step", NULL, 0, &kernel), status, part);
    ck_assert_ptr_null(kernel);
    kiln_kernel_tier(h.kernel);
}

TEST(queued_work_completes_when_all_that_it_uses_is_destroyed, EVERYWHERE)
{
    /* With no cache, nothing but the launch keeps the code. */
    reopen(OPTIONS("memory_cache_size=0"));
    const struct handles handles = make_handles(device);
    int64_t *cell = new_cell();
    int64_t *result = pinned_zeros(sizeof *result);
    struct gate *gate = new_gate();
    gate->open = !(backend->traits & ASYNCHRONOUS);
    OK(KILN_LAUNCH(handles.stream, handles.kernel, ONE_BLOCK, gate, cell, 4, 0));
    OK(KILN_LAUNCH(handles.stream, handles.kernel, ONE_BLOCK, NULL, cell, 2, 0));
    OK(kiln_event_record(handles.event, handles.stream));
    OK(kiln_stream_wait(stream, &handles.event, 1));
    OK(kiln_copy_to_host(stream, result, cell, sizeof *result));
    destroy_handles(handles);
    OK(kiln_free(device, cell));
    release(gate);
    OK(kiln_stream_sync(stream));
    ck_assert_int_eq(*result, 42);
}

TEST(closing_finishes_queued_work_and_handles_outlive_it, EVERYWHERE)
{
    const struct handles handles = make_handles(device);
    int64_t *cell = new_cell();
    int64_t *result = pinned_zeros(sizeof *result);
    struct gate *gate = hold(stream);
    OK(kiln_event_record(handles.event, stream));
    OK(kiln_stream_wait(handles.stream, &handles.event, 1));
    for (int i = 0; i < (backend->traits & ON_CPU ? 2000 : 800); i++) /* more would wait for room */
        OK(kiln_zero(handles.stream, cell, sizeof *cell));
    append(handles.stream, cell, 7);
    OK(kiln_copy_to_host(handles.stream, result, cell, sizeof *result));
    OK(kiln_device_set(device, "timeout=1e-9"));
    release(gate);
    close_device();
    ck_assert_int_eq(*result, 7);
    assert_all_calls_fail(handles, KILN_ERR_INVALID, "closed");
    destroy_handles(handles);
}

static void *queue_until_closed(void *context)
{
    struct gate *gate = context;
    kiln_kernel *kernel = step_kernel();
    kiln_event *event = new_event();
    kiln_status status = KILN_OK;
    for (int i = 0; status == KILN_OK; i++) {
        if (i % 3 == 0)
            status = KILN_LAUNCH(stream, kernel, kiln_grid_blocks(3), gate, NULL, 0, 0);
        else
            status = i % 3 == 1 ? kiln_event_record(event, stream) : kiln_event_sync(event);
    }
    ck_assert_int_eq(status, KILN_ERR_INVALID);
    return NULL;
}

TEST(a_device_may_close_while_another_thread_uses_its_stream, ONE_MODE)
{
    for (int round = 0; round < 50; round++) {
        reopen(NULL);
        struct gate *gate = new_gate();
        release(gate);
        const pthread_t thread = start_thread(queue_until_closed, gate, 0);
        await_arrivals(gate, 1 + round);
        close_device();
        pthread_join(thread, NULL);
    }
}

static void use_a_new_device(void)
{
    kiln_device *fresh = open_device(NULL);
    const struct handles handles = make_handles(fresh);
    int64_t cell = 4;
    OK(kiln_host_register(fresh, &cell, sizeof cell));
    OK(KILN_LAUNCH(handles.stream, handles.kernel, ONE_BLOCK, NULL, &cell, 2, 0));
    OK(kiln_device_sync(fresh));
    ck_assert_int_eq(cell, 42);
    destroy_handles(handles);
    kiln_device_close(fresh);
}

TEST(a_forked_child_is_refused_inherited_handles_and_opens_its_own, ON_CPU | FORKS)
{
    const struct handles handles = make_handles(device);
    int64_t *cell = new_cell();
    struct gate *gate = hold(stream);
    append(stream, cell, 1);
    await_arrivals(gate, 1);
    const pid_t child = fork();
    if (child == 0) {
        assert_all_calls_fail(handles, KILN_ERR_DEVICE, "fork");
        FAILS(kiln_device_sync(device), KILN_ERR_DEVICE, "fork");
        FAILS(kiln_malloc(device, 8, &(void *){NULL}), KILN_ERR_DEVICE, "fork");
        FAILS(kiln_free(device, cell), KILN_ERR_DEVICE, "fork");
        destroy_handles(handles);
        kiln_device_close(device);
#ifndef __SANITIZE_THREAD__ /* which cannot start threads in the child of a threaded process */
        if (!getenv("KILN_TEST_EMULATED")) /* nor can qemu */
            use_a_new_device();
#endif
        _exit(42);
    }
    release(gate);
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, W_EXITCODE(42, 0));
    ck_assert_int_eq(read_cell(cell), 1);
    destroy_handles(handles);
}

TEST(devices_are_independent, EVERYWHERE)
{
    int64_t *cell = new_cell();
    struct gate *gate = hold(stream);
    append(stream, cell, 1);
    if (!(backend->traits & ON_CPU))
        release(gate); /* a GPU loads code only once no kernel runs */
    use_a_new_device();
    release(gate);
    append(stream, cell, 2);
    ck_assert_int_eq(read_cell(cell), 12);
    ck_assert_int_eq(statistic("launches"), 3);
}

#define NULL_REFUSED(call) FAILS(call, KILN_ERR_INVALID, "null")

TEST(null_handles_are_refused_and_destroying_null_does_nothing, ONE_MODE)
{
    destroy_handles((struct handles){0});
    kiln_device_close(NULL);
    assert_all_calls_fail((struct handles){0}, KILN_ERR_INVALID, "null");
    kiln_program *program = NULL;
    NULL_REFUSED(kiln_device_set(NULL, "rtc=off"));
    NULL_REFUSED(kiln_device_stat(NULL, "threads", &(int64_t){0}));
    NULL_REFUSED(kiln_device_sync(NULL));
    NULL_REFUSED(kiln_malloc(NULL, 8, &(void *){NULL}));
    NULL_REFUSED(kiln_free(NULL, &program));
    NULL_REFUSED(kiln_host_register(NULL, &program, 1));
    NULL_REFUSED(kiln_host_unregister(NULL, &program));
    NULL_REFUSED(kiln_stream_create(NULL, &(kiln_stream *){NULL}));
    NULL_REFUSED(kiln_event_create(NULL, &(kiln_event *){NULL}));
    NULL_REFUSED(kiln_program_from_file(NULL, "a.c", NULL, &program));
    NULL_REFUSED(kiln_program_from_source(NULL, "a.c", "", NULL, &program));
    NULL_REFUSED(kiln_program_from_embedded(NULL, step_file.embedded, NULL, &program));
}

TEST(null_pointers_are_refused, ONE_MODE)
{
    int64_t *cell = new_cell();
    kiln_event *event = record(stream);
    kiln_program *program = load(step_file, NULL);
    NULL_REFUSED(kiln_last_raise(NULL));
    NULL_REFUSED(kiln_device_open(backend->name, NULL, NULL));
    NULL_REFUSED(kiln_device_set(device, NULL));
    NULL_REFUSED(kiln_device_stat(device, NULL, &(int64_t){0}));
    NULL_REFUSED(kiln_device_stat(device, "threads", NULL));
    NULL_REFUSED(kiln_malloc(device, 8, NULL));
    NULL_REFUSED(kiln_host_register(device, NULL, 8));
    NULL_REFUSED(kiln_host_unregister(device, NULL));
    NULL_REFUSED(kiln_copy_to_device(stream, cell, NULL, 8));
    NULL_REFUSED(kiln_copy_to_host(stream, NULL, cell, 8));
    NULL_REFUSED(kiln_copy_on_device(stream, cell, NULL, 8));
    NULL_REFUSED(kiln_zero(stream, NULL, 8));
    NULL_REFUSED(kiln_write_constant(stream, 0, NULL, 8));
    NULL_REFUSED(kiln_stream_create(device, NULL));
    NULL_REFUSED(kiln_stream_wait(stream, NULL, 1));
    NULL_REFUSED(kiln_stream_wait(stream, (kiln_event *[]){event, NULL}, 2));
    NULL_REFUSED(kiln_event_create(device, NULL));
    NULL_REFUSED(kiln_event_record(event, NULL));
    NULL_REFUSED(kiln_event_query(event, NULL));
    NULL_REFUSED(kiln_event_elapsed(event, NULL, &(double){0}));
    NULL_REFUSED(kiln_event_elapsed(event, event, NULL));
    NULL_REFUSED(kiln_specialize(program, NULL, NULL, 0, &(kiln_kernel *){NULL}));
    NULL_REFUSED(kiln_specialize(program, "step", NULL, 1, &(kiln_kernel *){NULL}));
    NULL_REFUSED(kiln_specialize(program, "step", NULL, 0, NULL));
    NULL_REFUSED(kiln_kernel_grid(step_kernel(), ONE_BLOCK, NULL));
    NULL_REFUSED(kiln_launch(stream, NULL, ONE_BLOCK, NULL, 0));
    NULL_REFUSED(kiln_launch(stream, step_kernel(), ONE_BLOCK, NULL, 4));
    NULL_REFUSED(kiln_program_from_file(device, "a.c", NULL, NULL));
    NULL_REFUSED(kiln_program_from_file(device, NULL, NULL, &program));
    ck_assert_ptr_null(program);
    NULL_REFUSED(kiln_program_from_source(device, "a.c", NULL, NULL, &program));
    NULL_REFUSED(kiln_program_from_embedded(device, NULL, NULL, &program));
}
