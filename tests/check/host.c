/* The host's own mistakes. */
#include "tests/check/site.h"

#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

/* ---- Dereferences ---- */

static sigjmp_buf recovery;

static void recover(int number)
{
    siglongjmp(recovery, number);
}

static bool faults(const volatile int32_t *pointer)
{
    if (sigsetjmp(recovery, 1) != 0)
        return true;
    (void)*pointer;
    return false;
}

static void (*present_handler(void))(int)
{
    struct sigaction action;
    sigaction(SIGSEGV, NULL, &action);
    return action.sa_handler;
}

START_TEST(a_host_dereference_names_the_allocation_and_ends_the_process)
{
    const pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        signal(SIGSEGV, SIG_DFL);
        ck_assert_ptr_nonnull(freopen("log", "w", stderr));
        setvbuf(stderr, NULL, _IONBF, 0);
        site_open("cpu", OPTIONS("log=off"));
        kiln_log_set_callback(NULL, NULL);
        site_iota();
        _exit(*(volatile int32_t *)&site_iota()[3]);
    }
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
    ASSERT_CONTAINS(test_read("log", NULL), "host dereference: ");
    ASSERT_CONTAINS(test_read("log", NULL), "offset 12 of allocation 2 (1024 bytes)");
}
END_TEST

START_TEST(the_signal_is_taken_only_while_checking_and_faults_are_passed_on)
{
    signal(SIGSEGV, recover);
    site_open("cpu", OPTIONS("check=off"));
    ck_assert(present_handler() == recover);
    site_close();

    site_open("cpu", NULL);
    ck_assert(faults(mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)));
    ck_assert_int_eq(rig_warnings, 0);
    int32_t *memory = site_allocate();
    ck_assert(faults(memory));
    OK(kiln_zero(one, memory, BYTES));
    ck_assert(faults(memory));
    OK(kiln_stream_sync(one));
    ck_assert(faults(memory));
    ck_assert_int_eq(rig_warnings, 3);
    site_close();
    ck_assert(present_handler() == recover);

    site_open("host", NULL);
    ck_assert(!faults(site_iota()));
    site_close();
}
END_TEST

/* The copy is slow enough to be running still if the query left it to itself, and far quicker than
 * a query's wait. */
START_TEST(a_query_leaves_the_hosts_mistakes_visible)
{
    static int32_t result[MIB / sizeof(int32_t)];
    void *memory = NULL;
    signal(SIGSEGV, recover);
    site_open("cpu", NULL);
    OK(kiln_malloc(device, sizeof result, &memory));
    OK(kiln_zero(one, memory, sizeof result));
    OK(kiln_copy_to_host(one, result, memory, sizeof result));
    kiln_event *behind = site_record(one);
    bool done = true;
    OK(kiln_event_query(behind, &done));
    ck_assert(!done);
    for (int i = 0; i < 1000; i++)
        ck_assert(faults(memory) && result[0] == -1);
    OK(kiln_event_query(behind, &done));
    ck_assert(done && result[0] == 0);
    OK(kiln_free(device, memory));
    site_close();
}
END_TEST

/* ---- Memory that belongs to a copy ---- */

START_TEST(a_source_that_changes_before_its_sync_is_found)
{
    int32_t source[COUNT] = {1}, result[COUNT];
    site_open("cpu", NULL);
    int32_t *memory = site_allocate();
    OK(kiln_copy_to_device(one, memory, source, BYTES));
    source[0] = 2;
    FINDS(kiln_stream_sync(one), "missing sync: the host changed or freed the source",
          test_format("1024 bytes at %p, queued on stream 1", (void *)source));
    source[0] = 3;
    site_fetch(result, memory);
    ck_assert_int_eq(result[0], 2);

    OK(kiln_copy_to_device(one, memory, source, BYTES));
    OK(kiln_event_sync(site_record(two))); /* the wrong stream's */
    source[COUNT - 1] = 4;
    FINDS(kiln_event_sync(site_record(one)), "missing sync: ");
    site_close();
}
END_TEST

START_TEST(a_destination_is_poisoned_until_its_own_sync)
{
    int32_t result[COUNT] = {0};
    site_open("cpu", NULL);
    int32_t *memory = site_iota();
    OK(kiln_copy_to_host(one, result, memory, BYTES - 4));
    ck_assert_int_eq(result[7], -1);
    OK(kiln_event_sync(site_record(two)));
    ck_assert_int_eq(result[7], -1);
    OK(kiln_stream_sync(one));
    ck_assert_int_eq(result[7], 7);
    ck_assert_int_eq(result[COUNT - 1], 0);

    OK(kiln_copy_to_host(one, result, memory, BYTES));
    result[7] = 0;
    FINDS(kiln_stream_sync(one), "missing sync: the host changed or freed the destination");
    ck_assert_int_eq(result[7], 0); /* it might be malloc's by now */
    site_fetch(result, memory);
    ck_assert_int_eq(result[7], 7);
    site_close();
}
END_TEST

START_TEST(queued_work_may_pass_data_through_the_hosts_memory)
{
    static int32_t shuttle[COUNT] = {5}, result[COUNT];
    site_open("cpu", NULL);
    kiln_kernel *twice =
        site_kernel("KILN_KERNEL(k, KILN_INOUT(int32_t, y)) { KILN_FOR(i, 256) y[i] *= 2; }");
    int32_t *memory = site_allocate();
    OK(kiln_host_register(device, shuttle, BYTES));
    for (int round = 0; round < 3; round++) {
        OK(kiln_copy_to_device(one, memory, shuttle, BYTES));
        OK(KILN_LAUNCH(one, twice, kiln_grid_auto(), memory));
        OK(kiln_copy_to_host(one, shuttle, memory, BYTES));
        if (round == 1)
            OK(kiln_event_sync(site_record(two)));
        OK(KILN_LAUNCH(one, twice, kiln_grid_auto(), shuttle));
    }
    site_fetch(result, memory);
    ck_assert_int_eq(result[0], 5 * 32);
    ck_assert_int_eq(shuttle[0], 5 * 64);
    site_close();
}
END_TEST

START_TEST(memory_that_is_unmapped_under_a_copy_is_found)
{
    void *page = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    site_open("cpu", NULL);
    OK(kiln_copy_to_host(one, page, site_iota(), BYTES));
    munmap(page, BYTES);
    FINDS(kiln_stream_sync(one), "missing sync: the host freed the destination");
    site_close();
}
END_TEST

/* ---- At close ---- */

START_TEST(what_was_never_freed_or_synced_is_listed_at_close)
{
    void *memory[3];
    site_open("cpu", NULL);
    for (size_t i = 0; i < COUNT_OF(memory); i++)
        OK(kiln_malloc(device, (size_t)100 << i, &memory[i]));
    OK(kiln_zero(one, memory[1], 1));
    OK(kiln_zero(two, memory[1], 1));
    OK(kiln_free(device, memory[1]));
    kiln_stream_destroy(one);
    kiln_stream_destroy(two);
    kiln_device_close(device);
    ck_assert_int_eq(rig_warnings, 2);
    ck_assert_str_eq(rig_last_warning,
                     test_format("leak: 2 allocations of 500 bytes in all were never freed:\n"
                                 "  allocation 1 (100 bytes) at %p\n"
                                 "  allocation 3 (400 bytes) at %p",
                                 memory[0], memory[2]));
}
END_TEST

TEST_GROUP(host)
{
    tcase_add_test(group, a_host_dereference_names_the_allocation_and_ends_the_process);
    tcase_add_test(group, the_signal_is_taken_only_while_checking_and_faults_are_passed_on);
    tcase_add_test(group, a_query_leaves_the_hosts_mistakes_visible);
    tcase_add_test(group, a_source_that_changes_before_its_sync_is_found);
    tcase_add_test(group, a_destination_is_poisoned_until_its_own_sync);
    tcase_add_test(group, queued_work_may_pass_data_through_the_hosts_memory);
    tcase_add_test(group, memory_that_is_unmapped_under_a_copy_is_found);
    tcase_add_test(group, what_was_never_freed_or_synced_is_listed_at_close);
}
