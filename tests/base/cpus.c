#include "base/cpus.h"
#include "base/cgroup.h"
#include "tests/support/test.h"

#include <limits.h>

static int quota(const char *membership)
{
    test_write("membership", membership);
    return cgroup_cpu_quota("membership", "fs");
}

START_TEST(a_unified_quota_is_the_tightest_of_the_lineage_rounded_up)
{
    test_write("fs/job/cpu.max", "250000 100000\n");
    test_write("fs/job/step/cpu.max", "max 100000\n");
    test_write("fs/job/one/cpu.max", "100000 100000\n");
    test_write("fs/job/sliver/cpu.max", "1000 100000\n");
    ck_assert_int_eq(quota("0::/job/step\n"), 3);
    ck_assert_int_eq(quota("0::/job/one\n"), 1);
    ck_assert_int_eq(quota("0::/job/sliver\n"), 1);
    ck_assert_int_eq(quota("0::/\n"), INT_MAX);
}
END_TEST

START_TEST(a_containers_quota_is_found_at_the_top_whatever_its_path)
{
    test_write("fs/cpu/cpu.cfs_quota_us", "50000\n");
    test_write("fs/cpu/cpu.cfs_period_us", "50000\n");
    ck_assert_int_eq(quota("4:memory:/x\n3:cpu,cpuacct:/docker/abc\n0::/\n"), 1);
    ck_assert_int_eq(quota("3:cpuset:/docker/abc\n"), INT_MAX);
    test_write("fs/cpu/cpu.cfs_quota_us", "-1\n");
    ck_assert_int_eq(quota("3:cpu:/\n"), INT_MAX);
}
END_TEST

START_TEST(missing_or_garbled_files_mean_no_quota)
{
    ck_assert_int_eq(cgroup_cpu_quota("absent", "fs"), INT_MAX);
    test_write("fs/cpu.max", "100000 0\n");
    ck_assert_int_eq(quota("nonsense\n:\n0::/"), INT_MAX);
    ck_assert_str_eq(kiln_last_error(), "");
}
END_TEST

TEST_GROUP(cpus)
{
    tcase_add_test(group, a_unified_quota_is_the_tightest_of_the_lineage_rounded_up);
    tcase_add_test(group, a_containers_quota_is_found_at_the_top_whatever_its_path);
    tcase_add_test(group, missing_or_garbled_files_mean_no_quota);
}
