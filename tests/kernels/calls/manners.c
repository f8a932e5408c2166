/* What the calls refuse, and how they keep their scratch. */
#include "tests/kernels/calls/site.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

#define REFUSED(call, part) FAILS(call, KILN_ERR_INVALID, part)

START_TEST(a_wrong_span_is_refused_by_name_and_nothing_is_queued)
{
    struct site *site = site_open(TCC);
    kiln_stream *stream = site->stream;
    float *x = site_output(site, F32, 8).data, on_host[8] = {0};
    int32_t *integers = site_output(site, I32, 8).data;
    const kiln_span in = KILN_SPAN(x, 8), one = KILN_SPAN(on_host, 1);
    const kiln_span counts = site_output(site, I64, 4), bytes = site_output(site, U8, 8);
    REFUSED(kiln_sum(NULL, in, one), "kiln_sum: `stream` is null");
    REFUSED(kiln_sum(stream, KILN_SPAN(x, 9), one),
            "`in` has 9 elements, and its memory ends after 8");
    REFUSED(kiln_sum(stream, KILN_SPAN(x, -1), one), "0 to 2^40 elements, not -1");
    REFUSED(kiln_sum(stream, KILN_SPAN(on_host, 8), one), "is not device memory");
    REFUSED(kiln_sum(stream, KILN_SPAN((float *)NULL, 1), one), "`in` is null");
    REFUSED(kiln_sum(stream, kiln_span_of((char *)x + 1, 1, KILN_TYPE_REAL, 4), one),
            "not aligned");
    REFUSED(kiln_sum(stream, KILN_SPAN((kiln_dim3 *)x, 1), one), "`in` must hold floats");
    REFUSED(kiln_sum(stream, in, KILN_SPAN(on_host, 2)), "`out` is one element, not 2");
    REFUSED(kiln_sum(stream, in, KILN_SPAN(x + 8, 1)), "its memory ends after 0");
    REFUSED(kiln_sum(stream, in, KILN_SPAN(x + 7, 1)), "`out` overlaps `in`");
    REFUSED(kiln_sum(stream, in, KILN_SPAN(integers, 1)), "cannot hold every float");
    REFUSED(kiln_sum(stream, KILN_SPAN(integers, 8), one), "cannot hold every int32_t");
    REFUSED(kiln_sum(stream, bytes, KILN_SPAN((uint8_t *)integers, 1)), "soon wraps");
    REFUSED(kiln_dot(stream, in, KILN_SPAN(x, 7), one), "`y` has 7 elements, and `x` has 8");
    REFUSED(kiln_dot(stream, in, KILN_SPAN(integers, 8), one), "must have the type of `x`");
    REFUSED(kiln_norm(stream, in, KILN_SPAN(integers, 1)), "must be a float or a double");
    REFUSED(kiln_min(stream, KILN_SPAN(x, 0), one), "`in` is empty");
    REFUSED(kiln_argmax(stream, in, KILN_SPAN(integers, 1)), "must be int64_t");
    REFUSED(kiln_inclusive_scan(stream, KILN_SPAN(x, 7), KILN_SPAN(x + 1, 7)), "not the same span");
    REFUSED(kiln_compact(stream, in, bytes, in, KILN_SPAN(&(int64_t){0}, 1)),
            "`out` overlaps `in`");
    REFUSED(kiln_histogram(stream, in, 1, 1, counts), "is empty");
    REFUSED(kiln_histogram(stream, in, 0, NAN, counts), "not finite");
    REFUSED(kiln_sort(stream, in, in, (kiln_order)2), "`order`");
    REFUSED(kiln_sort_pairs(stream, in, in, in, in, KILN_ASCENDING), "overlaps");
    int64_t launches = -1;
    OK(kiln_device_stat(site->device, "launches", &launches));
    ck_assert_int_eq(launches, 0);
    site_close(site);
}
END_TEST

START_TEST(scratch_is_reused_and_goes_with_its_stream)
{
    struct site *site = site_open(BUILT_IN);
    const kiln_span keys = site_output(site, I32, 100000);
    kiln_stream *stream = NULL;
    OK(kiln_device_set(site->device, "memory_limit=1000000")); /* the keys, and one scratch */
    OK(kiln_stream_create(site->device, &stream));
    OK(kiln_sort(stream, keys, keys, KILN_ASCENDING));
    OK(kiln_sort(stream, keys, keys, KILN_ASCENDING));
    FAILS(kiln_sort(site->stream, keys, keys, KILN_ASCENDING), KILN_ERR_NO_MEMORY, "its scratch");
    kiln_stream_destroy(stream);
    OK(kiln_sort(site->stream, keys, keys, KILN_ASCENDING));
    site_close(site);
}
END_TEST

static void fail_on_log(void *user, kiln_log_level level, const char *message)
{
    (void)user, (void)level;
    ck_abort_msg("%s", message);
}

START_TEST(the_scratch_of_a_stream_that_outlives_its_device_is_no_leak)
{
    kiln_device *device = NULL;
    kiln_stream *stream = NULL;
    float sum = 1;
    kiln_log_set_callback(fail_on_log, NULL);
    OK(kiln_device_open("cpu", OPTIONS("check=on", "rtc=tcc"), &device));
    OK(kiln_stream_create(device, &stream));
    OK(kiln_sum(stream, KILN_SPAN((float *)NULL, 0), KILN_SPAN(&sum, 1)));
    OK(kiln_stream_sync(stream));
    ck_assert_float_eq(sum, 0);
    kiln_device_close(device);
    REFUSED(kiln_sum(stream, KILN_SPAN((float *)NULL, 0), KILN_SPAN(&sum, 1)), "closed");
    kiln_stream_destroy(stream);
}
END_TEST

#define SUMS 200

struct adder {
    kiln_stream *stream;
    kiln_span in;
    float sums[SUMS];
};

static void *add_often(void *argument)
{
    struct adder *adder = argument;
    for (int i = 0; i < SUMS; i++)
        OK(kiln_sum(adder->stream, adder->in, KILN_SPAN(&adder->sums[i], 1)));
    return NULL;
}

START_TEST(threads_that_share_a_stream_get_their_own_sums)
{
    struct site *site = site_open(BUILT_IN);
    struct adder adders[3];
    pthread_t threads[COUNT_OF(adders)];
    for (size_t i = 0; i < COUNT_OF(adders); i++) {
        const struct array input = array_create(F32, 40000);
        array_set(input, 39999, (number)i + 1);
        adders[i] = (struct adder){.stream = site->stream, .in = site_input(site, input, 0)};
    }
    for (size_t i = 0; i < COUNT_OF(adders); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, add_often, &adders[i]), 0);
    for (size_t i = 0; i < COUNT_OF(adders); i++)
        pthread_join(threads[i], NULL);
    OK(kiln_stream_sync(site->stream));
    for (size_t i = 0; i < COUNT_OF(adders); i++)
        for (int k = 0; k < SUMS; k++)
            ck_assert_float_eq(adders[i].sums[k], (float)i + 1);
    site_close(site);
}
END_TEST

START_TEST(rtc_off_has_doubles_and_says_how_to_get_other_types)
{
    struct site *site = site_open(BUILT_IN);
    const kiln_span in = site_input(site, ARRAY(F64, 3, 4), 0), out = site_output(site, F64, 1);
    OK(kiln_dot(site->stream, in, in, out));
    site_expect(site, out, ARRAY(F64, 25));
    OK(kiln_norm(site->stream, in, out));
    site_expect(site, out, ARRAY(F64, 5));
    const kiln_span shorts = site_input(site, ARRAY(I16, 2, 1), 0);
    FAILS(kiln_sum(site->stream, shorts, out), KILN_ERR_UNAVAILABLE, "once with rtc=native");
    site_close(site);
}
END_TEST

START_TEST(a_stream_that_fills_up_takes_all_of_a_call_or_none)
{
    struct site *site = site_open(TCC);
    kiln_program *program = NULL;
    kiln_kernel *hold = NULL;
    static volatile int32_t is_free;
    const kiln_span keys = site_input(site, ARRAY(I32, 0x20001, 0x30000, 0x10002), 0);
    void *spare = site_output(site, U8, 1).data;
    OK(kiln_program_from_source(site->device, NULL,
                                "#include <kiln/kernel.h>\nKILN_KERNEL(hold, KILN_INOUT(int, go)) "
                                "{ while (!*(volatile int *)go); }",
                                NULL, &program));
    OK(kiln_specialize(program, "hold", NULL, 0, &hold));
    OK(KILN_LAUNCH(site->stream, hold, kiln_grid_blocks(1), kiln_arg_buffer((void *)&is_free, 4)));
    for (int i = 0; i < 4090; i++)
        OK(kiln_zero(site->stream, spare, 1));
    OK(kiln_device_set(site->device, "timeout=0.01"));
    OK(kiln_sort(site->stream, keys, keys, KILN_ASCENDING));
    FAILS(kiln_sort(site->stream, keys, keys, KILN_DESCENDING), KILN_ERR_TIMEOUT, "nothing was");
    OK(kiln_device_set(site->device, "timeout=60"));
    is_free = 1;
    site_expect(site, keys, ARRAY(I32, 0x10002, 0x20001, 0x30000));
    kiln_kernel_destroy(hold);
    kiln_program_destroy(program);
    site_close(site);
}
END_TEST

static atomic_bool sorts_are_over;

static void *stop_often(void *stream)
{
    while (!sorts_are_over)
        kiln_stream_stop(stream);
    return NULL;
}

START_TEST(a_sort_that_is_stopped_in_part_stays_within_its_buffers)
{
    struct site *site = site_open(TCC);
    uint64_t seed = 12;
    const struct array blank = array_create(U8, 1 << 20);
    const kiln_span in = site_input(site, array_random(U8, 40000, &seed), 0);
    const kiln_span room = site_input(site, blank, 0),
                    out = KILN_SPAN((uint8_t *)room.data, in.count);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, stop_often, site->stream), 0);
    for (int i = 0; i < 3000; i++)
        OK(kiln_sort(site->stream, in, out, KILN_ASCENDING));
    sorts_are_over = true;
    pthread_join(thread, NULL);
    kiln_stream_stop(site->stream);
    kiln_stream_sync(site->stream);
    OK(kiln_zero(site->stream, out.data, (size_t)out.count));
    site_expect(site, room, blank);
    site_close(site);
}
END_TEST

TEST_GROUP(calls)
{
    tcase_add_test(group, rtc_off_has_doubles_and_says_how_to_get_other_types);
    tcase_add_test(group, a_stream_that_fills_up_takes_all_of_a_call_or_none);
    tcase_add_test(group, a_sort_that_is_stopped_in_part_stays_within_its_buffers);
    tcase_add_test(group, a_wrong_span_is_refused_by_name_and_nothing_is_queued);
    tcase_add_test(group, scratch_is_reused_and_goes_with_its_stream);
    tcase_add_test(group, the_scratch_of_a_stream_that_outlives_its_device_is_no_leak);
    tcase_add_test(group, threads_that_share_a_stream_get_their_own_sums);
}
