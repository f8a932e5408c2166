/* examples/ranks.c under Open MPI, on this machine alone. */
#include "tests/install/installed.h"

#include <math.h>

/* No remote launcher and no network; and it may run as root, with more ranks than cores. */
#define MPIRUN                                                                                     \
    "mpirun --mca plm isolated --mca oob_tcp_if_include lo --mca pml ob1 --mca btl self,vader "    \
    "--allow-run-as-root --oversubscribe --timeout 100 "

static int occurrences(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* The example's 2^20 hits are the squares of i / 2^20, in 8 bins. */
static const char *expected_histogram(void)
{
    long counts[8] = {0};
    for (int i = 0; i < 1 << 20; i++) {
        const float u = ldexpf((float)i, -20);
        counts[(int)(u * u * 8)]++;
    }
    const char *text = "";
    for (int bin = 0; bin < 8; bin++)
        text = test_format("%s%ld\n", text, counts[bin]);
    return text;
}

START_TEST(four_ranks_on_a_cold_cache_build_each_kernel_once_and_agree_with_one)
{
    /* The compiler's runs are counted from outside. */
    test_write("counting-cc", "#!/bin/sh\necho run >>runs\nexec cc \"$@\"\n");
    as_user("chmod +x counting-cc; make -s ranks");
    const struct test_run four =
        as_user("KILN_CACHE_DIR=cold KILN_CC=./counting-cc " MPIRUN "-n 4 --bind-to none ./ranks");
    ck_assert_str_eq(four.out, expected_histogram());
    ck_assert_int_eq(occurrences(four.err, "threads="), 4);
    ck_assert_str_eq(test_read("runs", NULL), "run\nrun\n");
    ck_assert_str_eq(as_user(MPIRUN "-n 1 ./ranks").out, four.out);
    const struct test_run checked = as_user("KILN_CHECK=on " MPIRUN "-n 1 ./ranks");
    ck_assert_str_eq(checked.out, four.out);
    ck_assert_int_eq(occurrences(checked.err, "kiln: "), 0);
}
END_TEST

START_TEST(a_rank_that_is_bound_to_one_processor_runs_one_thread)
{
    const struct test_run bound =
        as_user("make -s ranks; KILN_CACHE_DIR=cold " MPIRUN
                "-n 4 --use-hwthread-cpus --bind-to hwthread:overload-allowed ./ranks");
    ck_assert_str_eq(bound.out, expected_histogram());
    ck_assert_int_eq(occurrences(bound.err, "threads=1 "), 4);
}
END_TEST

TEST_GROUP(ranks)
{
    add_test_needing("ompi_info", group,
                     four_ranks_on_a_cold_cache_build_each_kernel_once_and_agree_with_one);
    add_test_needing("ompi_info", group, a_rank_that_is_bound_to_one_processor_runs_one_thread);
}
