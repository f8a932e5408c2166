/* Memory that is not Kiln's, and arrays with strides. */
#include "tests/support/rig.h"

START_TEST(buffers_that_overlap_keep_a_threads_order)
{
    test_share_cache();
    struct rig rig = rig_open(OPTIONS("rtc=native"));
    kiln_kernel *kernel = rig_kernel(&rig,
                                     "KILN_KERNEL(k, KILN_IN(int, a), KILN_OUT(int, b)) {\n"
                                     "    KILN_ONCE for (int i = 0; i < 64; i++) b[i] = a[i] + 1;\n"
                                     "}\n",
                                     -1);
    for (int gap = 1; gap <= 64; gap *= 2) {
        int both[128] = {0};
        const size_t bytes = 64 * sizeof(int);
        OK(KILN_LAUNCH(rig.stream, kernel, kiln_grid_blocks(1), kiln_arg_buffer(both, bytes),
                       kiln_arg_buffer(both + gap, bytes)));
        OK(kiln_stream_sync(rig.stream));
        ck_assert_int_eq(both[gap + 63], 64 / gap);
    }
    FAILS(KILN_LAUNCH(rig.stream, kernel, kiln_grid_blocks(1), rig.out,
                      kiln_arg_buffer((char *)rig.out + 1, 4)),
          KILN_ERR_INVALID, "not aligned");
    kiln_kernel_destroy(kernel);
    rig_close(&rig);
}
END_TEST

enum { ROWS = 5, COLUMNS = 7, LARGEST = 24 };

/* It transposes, and turns the rows round. */
START_TEST(a_strided_copy_takes_elements_of_any_size)
{
    struct rig rig = rig_open(OPTIONS("rtc=off"));
    unsigned char given[ROWS * COLUMNS * LARGEST], result[sizeof given];
    char *src = NULL, *dst = NULL;
    for (size_t i = 0; i < sizeof given; i++)
        given[i] = (unsigned char)(i % 251);
    OK(kiln_malloc(rig.device, sizeof given, (void **)&src));
    OK(kiln_malloc(rig.device, sizeof given, (void **)&dst));
    OK(kiln_copy_to_device(rig.stream, src, given, sizeof given));
    for (int64_t size = 1; size <= LARGEST; size++) {
        const kiln_axis axes[] = {{ROWS, size, -COLUMNS * size}, {COLUMNS, ROWS * size, size}};
        OK(kiln_copy_strided(rig.stream, dst, src + size * (ROWS - 1) * COLUMNS, (size_t)size, axes,
                             2));
        OK(kiln_copy_to_host(rig.stream, result, dst, sizeof result));
        OK(kiln_stream_sync(rig.stream));
        for (int64_t i = 0; i < (int64_t)ROWS * COLUMNS; i++)
            ck_assert_mem_eq(result + i * size,
                             given + ((ROWS - 1 - i % ROWS) * COLUMNS + i / ROWS) * size,
                             (size_t)size);
    }
    const kiln_axis far = {2, 1, sizeof given}, huge = {9, 1, INT64_MAX / 2}, near = {4, 2, 2};
    FAILS(kiln_copy_strided(rig.stream, dst, src, 1, &far, 1), KILN_ERR_INVALID, "out of bounds");
    FAILS(kiln_copy_strided(rig.stream, dst, src, 1, &huge, 1), KILN_ERR_INVALID, "out of bounds");
    FAILS(kiln_copy_strided(rig.stream, src + 2, src, 1, &near, 1), KILN_ERR_INVALID, "overlap");
    FAILS(kiln_copy_strided(rig.stream, dst, given, 1, &near, 1), KILN_ERR_INVALID,
          "not device memory");
    FAILS(kiln_stream_wait_native(rig.stream, NULL), KILN_ERR_UNAVAILABLE, "GPU");
    rig_close(&rig);
}
END_TEST

TEST_GROUP(borrowed)
{
    tcase_add_test(group, buffers_that_overlap_keep_a_threads_order);
    tcase_add_test(group, a_strided_copy_takes_elements_of_any_size);
}
