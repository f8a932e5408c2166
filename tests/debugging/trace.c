/* The `trace` option. */
#include "tests/support/rig.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <jansson.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <signal.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define TRACED "trace=t.json"

/* It waits for out[1], so that what is queued behind it must wait too. */
static const char gated[] = KERNEL_OF("7; while (!((volatile int64_t *)out)[1]) {}");

static json_t *events;

static void read_trace_at(const char *path)
{
    json_error_t error;
    json_decref(events);
    events = json_load_file(path, 0, &error);
    ck_assert_msg(json_is_array(events), "line %d: %s", error.line, error.text);
}

static void read_trace(void)
{
    read_trace_at("t.json");
}

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static double number_of(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static const json_t *args_of(const json_t *event)
{
    return json_object_get(event, "args");
}

static double end_of(const json_t *event)
{
    return number_of(event, "ts") + number_of(event, "dur");
}

/* The event of that kind with `skipped` of them before it, or null. */
static const json_t *look_for(const char *category, const char *name, int *skipped)
{
    size_t i = 0;
    const json_t *event = NULL;
    json_array_foreach(events, i, event) {
        if (strcmp(text_of(event, "cat"), category) == 0 &&
            strcmp(text_of(event, "name"), name) == 0 && (*skipped)-- == 0)
            return event;
    }
    return NULL;
}

static const json_t *find(const char *category, const char *name, int index)
{
    const json_t *event = look_for(category, name, &index);
    ck_assert_msg(event, "too few %s events \"%s\"", category, name);
    return event;
}

static int count(const char *category, const char *name)
{
    int left = INT32_MAX;
    look_for(category, name, &left);
    return INT32_MAX - left;
}

static const char *track_of(const json_t *event)
{
    for (int i = 0;; i++) {
        const json_t *naming = find("", "thread_name", i);
        if (number_of(naming, "tid") == number_of(event, "tid"))
            return text_of(args_of(naming), "name");
    }
}

/* Leaves the device open. */
static struct rig launch_many(int launches)
{
    struct rig rig = rig_open(OPTIONS(TRACED, "rtc=tcc"));
    kiln_kernel *kernel = rig_kernel(&rig, KERNEL_OF("7"), -1);
    kiln_status status = KILN_OK;
    for (int i = 0; i < launches && status == KILN_OK; i++)
        status = KILN_LAUNCH(rig.stream, kernel, kiln_grid_blocks(1), rig.out);
    OK(status);
    OK(kiln_stream_sync(rig.stream));
    ck_assert_int_eq(rig.out[0], 7);
    kiln_kernel_destroy(kernel);
    return rig;
}

static void run_many(int launches)
{
    struct rig rig = launch_many(launches);
    rig_close(&rig);
}

static void run_two_streams(void)
{
    struct rig rig = rig_open(OPTIONS(TRACED, "rtc=tcc", "timeout=100")); /* workers run it all */
    kiln_kernel *kernel = rig_kernel(&rig, gated, -1);
    kiln_stream *second = NULL;
    kiln_event *event = NULL;
    void *buffer = NULL;
    OK(kiln_stream_create(rig.device, &second));
    OK(kiln_event_create(rig.device, &event));
    OK(kiln_malloc(rig.device, 24, &buffer));
    OK(KILN_LAUNCH(rig.stream, kernel, kiln_grid_blocks(5), rig.out));
    OK(kiln_event_record(event, rig.stream));
    OK(kiln_stream_wait(second, &event, 1));
    OK(kiln_copy_to_device(second, buffer, rig.out, 24));
    usleep(20000);
    __atomic_store_n(&rig.out[1], 1, __ATOMIC_SEQ_CST);
    OK(kiln_stream_sync(second));
    kiln_event_destroy(event);
    kiln_stream_destroy(second);
    kiln_kernel_destroy(kernel);
    rig_close(&rig);
}

START_TEST(a_trace_shows_streams_workers_copies_and_waits_in_their_order)
{
    run_two_streams();
    read_trace();
    const json_t *launch = find("stream", "k", 0);
    const json_t *wait = find("stream", "wait for event", 0);
    const json_t *copy = find("stream", "copy", 0);
    ck_assert_str_eq(track_of(launch), "stream 1");
    ck_assert_str_eq(track_of(wait), "stream 2");
    ck_assert_str_eq(track_of(copy), "stream 2");
    ck_assert_double_eq(number_of(args_of(launch), "blocks"), 5);
    ck_assert_double_eq(number_of(args_of(copy), "bytes"), 24);
    ck_assert_double_eq(number_of(args_of(wait), "record"),
                        number_of(args_of(find("stream", "record event", 0)), "record"));
    ck_assert_double_ge(number_of(wait, "dur"), 20000);
    ck_assert_double_le(end_of(launch), end_of(wait));
    ck_assert_double_le(end_of(wait), number_of(copy, "ts"));
    ck_assert_double_le(end_of(copy), end_of(find("call", "sync stream", 0)));
    ck_assert_str_eq(text_of(args_of(find("call", "queue launch", 0)), "kernel"), "k");

    double blocks = 0;
    for (int i = 0; i < count("worker", "k"); i++) {
        const json_t *range = find("worker", "k", i);
        ck_assert_str_eq(track_of(range), "kiln-worker");
        ck_assert_double_ge(number_of(range, "ts"), number_of(launch, "ts"));
        blocks += number_of(args_of(range), "blocks");
    }
    ck_assert_double_eq(blocks, 5);
}
END_TEST

START_TEST(a_trace_shows_compiles_cache_hits_and_changes_of_tier)
{
    for (int run = 0; run < 2; run++) {
        struct rig rig = rig_open(OPTIONS(TRACED, "rtc=tcc", "cache_dir=cache"));
        kiln_kernel *kernel = rig_kernel(&rig, KERNEL_OF("KILN_ON_NATIVE"), -1);
        ck_assert_int_eq(rig_run(&rig, kernel), 0);
        OK(kiln_device_set(rig.device, "rtc=native"));
        ck_assert_int_eq(rig_run(&rig, kernel) + rig_run(&rig, kernel), 2);
        kiln_kernel_destroy(kernel);
        rig_close(&rig);
    }
    read_trace();
    ck_assert_int_eq(count("compile", "read (declarations)"), 2);
    ck_assert_int_eq(count("compile", "build k"), 1);
    ck_assert_int_eq(count("compile", "load k"), 1);
    ck_assert_str_eq(track_of(find("compile", "build k", 0)), "compiler");
    ck_assert_int_eq(count("tier", "tcc to native"), 2);
    for (int i = 0; i < 6; i++)
        ck_assert_str_eq(text_of(args_of(find("stream", "k", i)), "tier"),
                         i % 3 ? "native" : "tcc");
}
END_TEST

START_TEST(a_name_stays_text_whatever_its_bytes)
{
    struct rig rig = rig_open(OPTIONS(TRACED));
    kiln_program *program = NULL;
    kiln_kernel *kernel = NULL;
    OK(kiln_program_from_source(rig.device, "\"a\\\xff].c", KERNEL_OF("7"), NULL, &program));
    OK(kiln_specialize(program, "k", NULL, 0, &kernel));
    test_use_decimal_comma();
    kiln_kernel_destroy(kernel);
    kiln_program_destroy(program);
    rig_close(&rig);
    read_trace();
    ck_assert_str_eq(text_of(args_of(find("compile", "read (declarations)", 0)), "file"),
                     "\"a\\\xef\xbf\xbd].c");
}
END_TEST

START_TEST(a_long_trace_loses_nothing_and_takes_no_more_memory)
{
    struct rig rig = launch_many(40000); /* 120,000 events, where a buffer holds 4,096 */
    const struct mallinfo2 heap = mallinfo2();
    ck_assert_uint_lt(heap.uordblks + heap.hblkhd, 10 << 20); /* the file has 17 MB */
    rig_close(&rig);
    read_trace();
    ck_assert_int_eq(count("stream", "k"), 40000);
    ck_assert_int_eq(count("worker", "k"), 40000);
}
END_TEST

static pid_t run_in_child(void (*run)(void))
{
    const pid_t child = fork();
    if (child == 0) {
        run();
        exit(0);
    }
    return child;
}

static void finish(pid_t child)
{
    int status = -1;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}

static void run_3000(void)
{
    run_many(3000);
}

START_TEST(devices_and_processes_share_one_file)
{
    run_many(1);
    pid_t children[3];
    for (int i = 0; i < 3; i++)
        children[i] = run_in_child(run_3000);
    struct rig open = launch_many(10);
    run_many(100);
    rig_close(&open);
    for (int i = 0; i < 3; i++)
        finish(children[i]);
    read_trace();
    ck_assert_int_eq(count("stream", "k"), 9111);
}
END_TEST

/* As on Lustre when it is mounted without `flock`. */
static void take_locks_away(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_fcntl, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, F_OFD_SETLK, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    ck_assert_int_eq(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    const struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    ck_assert_int_eq(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), 0);
}

START_TEST(without_locks_each_device_writes_a_whole_file_of_its_own)
{
    take_locks_away();
    pid_t children[3];
    for (int i = 0; i < 3; i++)
        children[i] = run_in_child(run_3000);
    for (int i = 0; i < 3; i++)
        finish(children[i]);
    run_many(7);
    ASSERT_CONTAINS(rig_last_warning, "has no locks, so this device writes /");
    read_trace();
    ck_assert_int_eq(count("stream", "k"), 7);

    glob_t files;
    ck_assert_int_eq(glob("t.json.*.json", 0, NULL, &files), 0);
    ck_assert_uint_eq(files.gl_pathc, 4);
    int launches = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        read_trace_at(files.gl_pathv[i]);
        launches += count("stream", "k");
    }
    globfree(&files);
    ck_assert_int_eq(launches, 9007);
}
END_TEST

static void leave_open(void)
{
    static volatile struct rig rig;
    rig = launch_many(5);
    (void)rig;
}

START_TEST(a_new_run_replaces_the_file_and_need_not_close_its_device)
{
    test_write("t.json", "of an earlier run");
    finish(run_in_child(run_3000));
    finish(run_in_child(leave_open));
    read_trace();
    ck_assert_int_eq(count("stream", "k"), 5);
}
END_TEST

static void hang(void)
{
    leave_open();
    pause();
}

START_TEST(a_process_that_is_killed_leaves_its_trace)
{
    test_write("t.json", "");
    const pid_t child = run_in_child(hang);
    AWAIT(strstr(test_read("t.json", NULL), "sync stream") &&
          strstr(strstr(test_read("t.json", NULL), "sync stream"), "\n]\n"));
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    read_trace();
    ck_assert_int_eq(count("stream", "k"), 5);
}
END_TEST

START_TEST(a_trace_that_cannot_grow_stays_valid_and_stops_no_kernel)
{
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, 1 << 20}), 0);
    run_many(10000);
    ck_assert_int_eq(rig_warnings, 1);
    ASSERT_CONTAINS(rig_last_warning, "File too large");
    read_trace();
    ck_assert_int_gt(count("call", "queue launch") + count("compile", "read (declarations)"), 0);
}
END_TEST

START_TEST(a_path_that_cannot_hold_a_trace_is_refused)
{
    kiln_device *device = NULL;
    FAILS(kiln_device_open("cpu", OPTIONS("trace=no/t.json"), &device), KILN_ERR_IO, "no/t.json");
    RUN("mkfifo", "pipe");
    FAILS(kiln_device_open("cpu", OPTIONS("trace=pipe"), &device), KILN_ERR_INVALID, "regular");
}
END_TEST

TEST_GROUP(trace)
{
    tcase_add_test(group, a_trace_shows_streams_workers_copies_and_waits_in_their_order);
    tcase_add_test(group, a_trace_shows_compiles_cache_hits_and_changes_of_tier);
    tcase_add_test(group, a_name_stays_text_whatever_its_bytes);
    tcase_add_test(group, a_long_trace_loses_nothing_and_takes_no_more_memory);
    tcase_add_test(group, devices_and_processes_share_one_file);
    tcase_add_test(group, without_locks_each_device_writes_a_whole_file_of_its_own);
    tcase_add_test(group, a_new_run_replaces_the_file_and_need_not_close_its_device);
    tcase_add_test(group, a_process_that_is_killed_leaves_its_trace);
    tcase_add_test(group, a_trace_that_cannot_grow_stays_valid_and_stops_no_kernel);
    tcase_add_test(group, a_path_that_cannot_hold_a_trace_is_refused);
}
