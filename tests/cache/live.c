/* The list of a running program's kernels, from inside and from outside. */
#include "cache/live.h"
#include "tests/cache/job.h"

#include <stdlib.h>

static json_t *list_inside(const struct rig *rig)
{
    char *text = NULL;
    OK(kiln_device_list_cache(rig->device, &text));
    json_t *list = json_loads(text, 0, NULL);
    ck_assert_msg(json_is_array(list), "%s", text);
    free(text);
    return list;
}

static json_t *list_outside(pid_t process)
{
    json_t *list = json_array();
    OK(live_list_process(process, &list));
    return list;
}

static const char *text_of(const json_t *list, size_t row, const char *member)
{
    return json_string_value(json_object_get(json_array_get(list, row), member));
}

/* Takes the list over, and gives "values tier hits launches;" for each row. */
static const char *summarize(json_t *list)
{
    const char *summary = "";
    for (size_t i = 0; i < json_array_size(list); i++) {
        int hits = 0;
        int launches = 0;
        const char *p = NULL;
        ck_assert(!json_unpack(json_array_get(list, i), "{si si s{ss!}}", "hits", &hits, "launches",
                               &launches, "values", "p", &p));
        summary =
            test_format("%sp=%s %s %d %d;", summary, p, text_of(list, i, "tier"), hits, launches);
    }
    json_decref(list);
    return summary;
}

static void launch(const struct rig *rig, int p, int times)
{
    kiln_kernel *kernel = rig_kernel(rig, SOURCE_OF("0"), p);
    for (int i = 0; i < times; i++)
        ck_assert_int_eq(rig_run(rig, kernel), p);
    kiln_kernel_destroy(kernel);
}

#define ASSERT_ROWS(list, rows)                                                                    \
    do {                                                                                           \
        const char *summary = summarize(list);                                                     \
        ck_assert_str_eq(summary, rows);                                                           \
    } while (0)

START_TEST(a_device_lists_its_kernels_with_their_tiers_and_counts)
{
    job_set_up("");
    struct rig rig = rig_open(OPTIONS("rtc=tcc"));
    ASSERT_ROWS(list_inside(&rig), "");
    launch(&rig, 5, 3);
    launch(&rig, 6, 1);
    OK(kiln_device_set(rig.device, "rtc=native"));
    launch(&rig, 6, 1);
    ASSERT_ROWS(list_inside(&rig), "p=5 tcc 0 3;p=6 native 1 2;");
    json_auto_t *list = list_inside(&rig);
    ck_assert_str_eq(text_of(list, 1, "kernel"), "k");
    ck_assert_str_eq(text_of(list, 1, "file"), "k.c");
    ASSERT_CONTAINS(cache_list("cache").path, text_of(list, 1, "key"));
    rig_close(&rig);
}
END_TEST

START_TEST(another_process_sees_the_kernels_of_all_devices_until_they_close)
{
    const pid_t child = child_start();
    if (child == 0) {
        struct rig rigs[] = {rig_open(OPTIONS("rtc=tcc")), rig_open(OPTIONS("rtc=tcc"))};
        launch(&rigs[0], 1, 10);
        launch(&rigs[1], 2, 20);
        for (int i = 0; i < 2; i++) {
            test_write(test_format("ready%d", i), "");
            AWAIT(exists(test_format("seen%d", i)));
            rig_close(&rigs[i]);
        }
        exit(EXIT_SUCCESS);
    }
    for (int i = 0; i < 2; i++) {
        AWAIT(exists(test_format("ready%d", i)));
        ASSERT_ROWS(list_outside(child), i == 0 ? "p=1 tcc 0 10;p=2 tcc 0 20;" : "p=2 tcc 0 20;");
        test_write(test_format("seen%d", i), "");
    }
    child_finish(child);
    json_auto_t *list = json_array();
    FAILS(live_list_process(child, &list), KILN_ERR_NOT_FOUND, "there is no process");
}
END_TEST

START_TEST(a_forked_child_neither_shows_nor_changes_the_kernels_of_its_parent)
{
    struct rig rig = rig_open(OPTIONS("rtc=tcc"));
    kiln_kernel *kernel = rig_kernel(&rig, SOURCE_OF("0"), 1);
    rig_run(&rig, kernel);
    const pid_t child = child_start();
    if (child == 0) {
        char *text = NULL;
        FAILS(kiln_device_list_cache(rig.device, &text), KILN_ERR_DEVICE, "fork");
        FAILS(KILN_LAUNCH(rig.stream, kernel, kiln_grid_auto(), rig.out), KILN_ERR_DEVICE, "fork");
        kiln_kernel_destroy(kernel);
        rig_close(&rig);
        test_write("ready", "");
        AWAIT(exists("seen"));
        _exit(0);
    }
    AWAIT(exists("ready"));
    ASSERT_ROWS(list_outside(child), "");
    test_write("seen", "");
    child_finish(child);
    ASSERT_ROWS(list_outside(getpid()), "p=1 tcc 0 1;");
    kiln_kernel_destroy(kernel);
    rig_close(&rig);
}
END_TEST

START_TEST(a_kernel_that_is_evicted_leaves_the_list_and_its_counts_with_it)
{
    struct rig rig = rig_open(OPTIONS("rtc=tcc", "memory_cache_size=0"));
    launch(&rig, 1, 5);
    AWAIT(*summarize(list_inside(&rig)) == '\0');
    kiln_kernel *kernel = rig_kernel(&rig, SOURCE_OF("0"), 2);
    ASSERT_ROWS(list_inside(&rig), "p=2 tcc 0 0;");
    kiln_kernel_destroy(kernel);
    rig_close(&rig);
}
END_TEST

START_TEST(a_full_table_refuses_a_row_until_one_is_free)
{
    struct live live;
    const struct live_label label = {.kernel = "k"};
    live_init(&live);
    struct live_row *first = live_add(&live, &label);
    int rows = 1;
    while (live_add(&live, &label))
        rows++;
    ck_assert_int_eq(rows, 65536);
    live_remove(&live, first);
    ck_assert_ptr_eq(live_add(&live, &label), first);
    ck_assert_ptr_null(live_add(&live, &label));
    live_destroy(&live);
}
END_TEST

START_TEST(a_long_name_that_is_not_utf8_is_listed_as_valid_json)
{
    struct rig rig = rig_open(OPTIONS("rtc=tcc"));
    kiln_program *program = NULL;
    kiln_kernel *kernel = NULL;
    OK(kiln_program_from_source(rig.device, test_format("%0300d/\"\xff\n.c", 0), SOURCE_OF("0"),
                                NULL, &program));
    OK(kiln_specialize(program, "k", NULL, 0, &kernel));
    json_auto_t *list = list_inside(&rig);
    ck_assert_str_eq(text_of(list, 0, "file"), test_format("...%0118d/\"\xef\xbf\xbd\n.c", 0));
    kiln_kernel_destroy(kernel);
    kiln_program_destroy(program);
    rig_close(&rig);
}
END_TEST

START_TEST(a_value_that_does_not_fit_is_left_out_and_not_cut)
{
    struct rig rig = rig_open(OPTIONS("rtc=tcc"));
    /* "p=5 q000...=123456" would take 240 bytes. */
    const char *source = test_format(
        "#include <kiln/kernel.h>\n"
        "KILN_PARAMS(KILN_SCALAR(int, p, 0), KILN_SCALAR(int, q%0228d, 123456)) KILN_KERNEL(k) {}",
        0);
    kiln_kernel *kernel = rig_kernel(&rig, source, 5);
    ASSERT_ROWS(list_inside(&rig), "p=5 tcc 0 0;");
    kiln_kernel_destroy(kernel);
    rig_close(&rig);
}
END_TEST

TEST_GROUP(live)
{
    tcase_add_test(group, a_value_that_does_not_fit_is_left_out_and_not_cut);
    tcase_add_test(group, a_device_lists_its_kernels_with_their_tiers_and_counts);
    tcase_add_test(group, another_process_sees_the_kernels_of_all_devices_until_they_close);
    if (test_may_fork("a_forked_child_neither"))
        tcase_add_test(group, a_forked_child_neither_shows_nor_changes_the_kernels_of_its_parent);
    tcase_add_test(group, a_kernel_that_is_evicted_leaves_the_list_and_its_counts_with_it);
    tcase_add_test(group, a_full_table_refuses_a_row_until_one_is_free);
    tcase_add_test(group, a_long_name_that_is_not_utf8_is_listed_as_valid_json);
}
