#include "base/cpus.h"
#include "base/cgroup.h"
#include "tests/support/test.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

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

START_TEST(cpus_are_split_by_node_only_if_each_has_one)
{
    test_write("nodes/has_cpu", "0,2-3\n");
    test_write("nodes/node0/cpulist", "0-3,8-11\n");
    test_write("nodes/node2/cpulist", "4-7,12-15\n");
    test_write("nodes/node3/cpulist", "16-19\n");
    struct cpus all = {0}, *parts = NULL;
    for (size_t cpu = 2; cpu < 13; cpu++)
        CPU_SET(cpu, all.mask);
    ck_assert_int_eq(cpus_split_by_node(&all, "nodes", &parts), 2);
    ck_assert_int_eq(parts[0].count, 6);
    ck_assert_int_eq(parts[1].count, 5);
    ck_assert(CPU_ISSET(11, parts[0].mask) && CPU_ISSET(12, parts[1].mask));
    free(parts);
    CPU_SET(20, all.mask);
    ck_assert_int_eq(cpus_split_by_node(&all, "nodes", &parts), 0);
    free(parts);
    ck_assert_int_eq(cpus_split_by_node(&all, "absent", &parts), 0);
    free(parts);
}
END_TEST

START_TEST(a_thread_moves_to_the_next_vacant_cpu_and_keeps_its_affinity)
{
    struct cpus some = {0}, taken = {0}, own = {0}, after = {0};
    for (size_t cpu = 2; cpu < 6; cpu++)
        CPU_SET(cpu, some.mask);
    CPU_SET(2, taken.mask);
    CPU_SET(5, taken.mask);
    ck_assert_int_eq(cpus_next_vacant(&some, &taken, 4), 4);
    ck_assert_int_eq(cpus_next_vacant(&some, &taken, 5), 3);
    ck_assert_int_eq(cpus_next_vacant(&taken, &some, 0), NO_CPU);

    ck_assert_int_eq(sched_getaffinity(0, sizeof own.mask, own.mask), 0);
    cpus_move_thread(gettid(), &own, cpus_next_vacant(&own, &after, sched_getcpu() + 1));
    ck_assert_int_eq(sched_getaffinity(0, sizeof after.mask, after.mask), 0);
    ck_assert_mem_eq(after.mask, own.mask, sizeof own.mask);
}
END_TEST

TEST_GROUP(cpus)
{
    tcase_add_test(group, a_thread_moves_to_the_next_vacant_cpu_and_keeps_its_affinity);
    tcase_add_test(group, cpus_are_split_by_node_only_if_each_has_one);
    tcase_add_test(group, a_unified_quota_is_the_tightest_of_the_lineage_rounded_up);
    tcase_add_test(group, a_containers_quota_is_found_at_the_top_whatever_its_path);
    tcase_add_test(group, missing_or_garbled_files_mean_no_quota);
}
