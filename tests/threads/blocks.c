/* What a block of many threads does where random kernels do not go. */
#include "base/common.h"
#include "tests/cuda/probe.h"
#include "tests/threads/tiers.h"

#include <stdlib.h>

static const int usual_tiers[] = {ON_TCC, AHEAD_OF_TIME, FIRST_NATIVE};

#define KERNEL(name) "KILN_KERNEL(" #name ", KILN_INOUT(int64_t, out), KILN_VAL(int, n)) "

/* Runs one block on a zeroed `out`. */
static kiln_status run(const struct trial *trial, const char *name, int threads, int n)
{
    kiln_kernel *kernel = NULL;
    OK(kiln_specialize(trial->program, name, NULL, 0, &kernel));
    memset(trial->rig.out, 0, 64 * sizeof(int64_t));
    kiln_status status =
        KILN_LAUNCH(trial->rig.stream, kernel, ((kiln_grid){.blocks = 1, .threads = threads}),
                    trial->rig.out, n);
    status = status == KILN_OK ? kiln_stream_sync(trial->rig.stream) : status;
    kiln_kernel_destroy(kernel);
    return status;
}

static int64_t result_of(const struct trial *trial, const char *name, int threads, int n)
{
    OK(run(trial, name, threads, n));
    return trial->rig.out[0];
}

START_TEST(a_float_sum_is_a_tree_unless_there_is_one_thread)
{
    struct trial trial = trial_open(usual_tiers[_i], "k.c",
                                    KERNEL(mean) "{ float sum = 0; KILN_FOR(i, n) sum += 0.1f; "
                                                 "*out = 1e6 * kiln_block_sum(sum) / n; }");
    volatile float serial = 0;
    for (int i = 0; i < 10000000; i++)
        serial += 0.1F;
    ck_assert_int_le(llabs(result_of(&trial, "mean", 0, 10000000) - 100000), 100);
    ck_assert_int_eq(result_of(&trial, "mean", 1, 10000000), (int64_t)(1e6 * serial / 10000000));
    FAILS(run(&trial, "mean", 1025, 1), KILN_ERR_INVALID, "1 to 1024 threads, not 1025");
    trial_close(&trial);
}
END_TEST

START_TEST(a_barrier_that_cannot_complete_is_an_error)
{
    struct trial trial = trial_open(
        usual_tiers[_i], "k.c",
        KERNEL(apart) "{\n if (kiln_thread_id() < n) kiln_barrier();\n else kiln_barrier();\n "
                      "KILN_ONCE *out = 5; }\n" KERNEL(
                          uneven) "{ for (int i = 0; i < kiln_thread_id() % n; i++) "
                                  "kiln_barrier(); *out = kiln_block_sum(1); }\n"
                                  "static int down(kiln_context kiln, int n) { kiln_barrier(); "
                                  "return n ? down(kiln, n - 1) + 2 : 0; }\n" KERNEL(
                                      deep) "{ *out = down(kiln, n); }");
    ck_assert_int_eq(result_of(&trial, "apart", 0, 256), 5);
    FAILS(run(&trial, "apart", 0, 100), KILN_ERR_KERNEL,
          "threads wait at different ones of: k.c:2, k.c:3");
    ck_assert_int_eq(trial.rig.out[0], 0);
    ck_assert_int_eq(result_of(&trial, "uneven", 0, 1), 256);
    FAILS(run(&trial, "uneven", 0, 3), KILN_ERR_KERNEL, "a barrier cannot complete");
    FAILS(run(&trial, "deep", 0, 3), KILN_ERR_KERNEL, "`down` has a barrier");
    ck_assert_int_eq(result_of(&trial, "deep", 1, 3), 6);
    trial_close(&trial);
}
END_TEST

START_TEST(that_error_names_the_lines_of_cudas_barriers)
{
    struct trial trial =
        trial_open(ON_TCC, "k.cu",
                   "__global__ void k(long *out, int n) {\n"
                   " if (threadIdx.x < n) __syncthreads();\n else __syncthreads(); }");
    FAILS(run(&trial, "k", 64, 40), KILN_ERR_KERNEL, "different ones of: k.cu:2, k.cu:3");
    trial_close(&trial);
}
END_TEST

START_TEST(threads_that_have_returned_do_not_count)
{
    struct trial trial = trial_open(
        usual_tiers[_i], "k.c",
        KERNEL(early) "{ if (kiln_thread_id() >= n) return; out[1] = 1; *out = kiln_block_sum(2); "
                      "}" KERNEL(late) "{ KILN_SHARED int s; if (kiln_thread_id() < n) { "
                                       "kiln_barrier(); *out = s; } else s = 7; }");
    ck_assert_int_eq(result_of(&trial, "early", 0, 70), 140);
    OK(run(&trial, "early", 0, 0));
    ck_assert_int_eq(trial.rig.out[1], 0);
    ck_assert_int_eq(result_of(&trial, "late", 0, 255), 7);
    trial_close(&trial);
}
END_TEST

/* Of 100 threads, those from 33 on that 3 divides are left. */
static const char leavers[] = KERNEL(
    k) "{ const int t = kiln_thread_id(); if (t < n || t % 3) return;\n"
       "  const long all[] = {kiln_block_sum(t), kiln_block_min(t * 1.f), kiln_block_max(-t),\n"
       "    kiln_block_scan(1.0), kiln_block_broadcast(t, 36), kiln_block_broadcast(t, 37),\n"
       "    kiln_warp_sum(t), kiln_warp_scan(t), kiln_warp_shuffle_down(t, 3),\n"
       "    kiln_warp_shuffle_up(t, 1), kiln_warp_ballot(t < 70), kiln_warp_all(t > 1)};\n"
       "  if (t == 69) for (int i = 0; i < 12; i++) out[i] = all[i]; }\n" KERNEL(
           whole) "{ if (kiln_block_id() >= n) return; *out = kiln_block_sum(1); }";

START_TEST(each_collective_passes_over_threads_that_have_returned)
{
    static const int64_t expected[] = {1518, 33, -33, 12, 36, 0, 795, 66, 72, 0, 0x24, 1};
    struct trial trial = trial_open(_i, "k.c", leavers);
    OK(run(&trial, "k", 100, 33));
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        ck_assert_int_eq(trial.rig.out[i], expected[i]);
    trial_close(&trial);
}
END_TEST

START_TEST(a_gpu_takes_the_slower_collectives_only_where_threads_part)
{
    test_write("k.c", leavers);
    for (int parts = 0; parts < 2; parts++) {
        const char *kiln = test_build_path("kiln"), *name = parts ? "k" : "whole";
        const struct test_run text =
            RUN(kiln, "build", "k.c", name, "--device=cuda", "--arch=sm_90", "--emit");
        ck_assert_int_eq(text.status, 0);
        ck_assert_int_eq(strstr(text.out, "gpu_leavers.h") != NULL, parts);
    }
    const struct test_run built = RUN(test_build_path("kiln"), "build", "k.c", "k", "--device=cuda",
                                      "--arch=sm_90", "--cache-dir=cache");
    ck_assert_msg(built.status == 0, "%s", built.err);
}
END_TEST

START_TEST(a_large_array_is_each_threads_own)
{
    struct trial trial =
        trial_open(usual_tiers[_i], "k.c",
                   KERNEL(kept) "{ int own[100000]; own[n] = kiln_thread_id(); kiln_barrier(); "
                                "*out = kiln_block_sum(own[n]); }" KERNEL(
                                    scratch) "{ int own[1000000]; KILN_FOR(i, 999) { own[n] = i; "
                                             "kiln_atomic_add(out, own[n / 2 * 2]); } }");
    ck_assert_int_eq(result_of(&trial, "kept", 0, 99999), 255 * 256 / 2);
    ck_assert_int_eq(result_of(&trial, "scratch", 0, 999998), 998 * 999 / 2);
    trial_close(&trial);
}
END_TEST

START_TEST(a_lock_is_taken_in_turn_and_a_failure_stops_the_block)
{
    struct trial trial = trial_open(
        usual_tiers[_i], "k.c",
        "#include <assert.h>\n" KERNEL(locked) "{ KILN_FOR(i, n) { while (kiln_atomic_cas(&out[1], "
                                               "0, 1)) {} *(volatile long *)out += i;"
                                               "  kiln_atomic_exchange(&out[1], 0); } }" KERNEL(
                                                   failing) "{ assert(kiln_thread_id() * 3 % 257 "
                                                            "!= n); kiln_barrier(); *out = 1; }");
    ck_assert_int_eq(result_of(&trial, "locked", 0, 1000), 999 * 1000 / 2);
    ck_assert_int_eq(result_of(&trial, "failing", 0, -1), 1);
    FAILS(run(&trial, "failing", 0, 99), KILN_ERR_KERNEL, "assertion");
    ck_assert_int_eq(trial.rig.out[0], 0);
    trial_close(&trial);
}
END_TEST

START_TEST(what_all_threads_store_alike_is_stored_once)
{
    struct trial trial =
        trial_open(usual_tiers[_i], "k.c",
                   "__attribute__((noinline)) static void add(int64_t *sum, int x) { *sum += x; "
                   "}" KERNEL(task) "{ int64_t sum = 0; add(&sum, n); *out += sum; }" KERNEL(
                       mixed) "{ KILN_FOR_THREADS(i, 60) out[i + 1] = i; for (int i = 0; i < n; "
                              "i++) add(out, 2); kiln_atomic_add(out, 1); }");
    ck_assert_int_eq(result_of(&trial, "task", 0, 4), 4);
    ck_assert_int_eq(result_of(&trial, "mixed", 0, 4), 8 + 256);
    trial_close(&trial);
}
END_TEST

START_TEST(indices_wrap_and_divide_in_lanes_as_they_do_alone)
{
    struct trial trial =
        trial_open(usual_tiers[_i], "k.c",
                   KERNEL(k) "{ int64_t sum = 0; KILN_FOR(i, 1000) { const int x = INT32_MAX - 300 "
                             "+ (int)i; const uint32_t u = (uint32_t)i - 77;"
                             "  sum += 3 * (int64_t)x + (int64_t)u + x / n + 5 * (x % n) + (i - "
                             "500) / n + 7 * ((i - 500) % n) + u / 64 + (x >> 6) + (x & 63)"
                             "       + (INT64_MAX - 40 + i < 0); } *out = kiln_block_sum(sum); }");
    static const int divisors[] = {1, 3, 70, 1000, INT32_MAX, -9};
    for (size_t k = 0; k < COUNT_OF(divisors); k++) {
        const int n = divisors[k];
        int64_t sum = 0;
        for (int64_t i = 0; i < 1000; i++) {
            const int64_t x = (int32_t)(uint32_t)(INT32_MAX - 300 + i), u = (uint32_t)(i - 77);
            sum += 3 * x + u + x / n + (int32_t)(uint32_t)(5 * (x % n)) + (i - 500) / n +
                   7 * ((i - 500) % n) + u / 64 + (x >> 6) + (x & 63) + (i > 40);
        }
        ck_assert_int_eq(result_of(&trial, "k", 0, n), sum);
    }
    trial_close(&trial);
}
END_TEST

START_TEST(code_for_one_compiler_has_one_thread_on_every_tier)
{
    struct trial trial = trial_open(
        usual_tiers[_i], "k.c",
        "#include <kiln/kernel.h>\n#if KILN_ON_NATIVE\nstatic __int128 wide;\n#endif\n" KERNEL(
            k) "{ *out = kiln_block_sum(1); }");
    ck_assert_int_eq(result_of(&trial, "k", 0, 0), 1);
    ck_assert_int_eq(result_of(&trial, "k", 64, 0), 1);
    trial_close(&trial);
}
END_TEST

TEST_GROUP(blocks)
{
    const TTest *const tests[] = {a_float_sum_is_a_tree_unless_there_is_one_thread,
                                  a_barrier_that_cannot_complete_is_an_error,
                                  threads_that_have_returned_do_not_count,
                                  a_large_array_is_each_threads_own,
                                  a_lock_is_taken_in_turn_and_a_failure_stops_the_block,
                                  what_all_threads_store_alike_is_stored_once,
                                  indices_wrap_and_divide_in_lanes_as_they_do_alone,
                                  code_for_one_compiler_has_one_thread_on_every_tier};
    for (size_t i = 0; i < COUNT_OF(tests); i++)
        tcase_add_loop_test(group, tests[i], 0, COUNT_OF(usual_tiers));
    tcase_add_test(group, that_error_names_the_lines_of_cudas_barriers);
    tcase_add_loop_test(group, each_collective_passes_over_threads_that_have_returned, ON_TCC,
                        ON_TCC + 1);
    if (gpu_absence())
        test_skip("each_collective_passes_over_threads_that_have_returned", gpu_absence());
    else
        tcase_add_loop_test(group, each_collective_passes_over_threads_that_have_returned, ON_GPU,
                            ON_GPU + 1);
    ADD_UNLESS(nvrtc_absence(), a_gpu_takes_the_slower_collectives_only_where_threads_part, 1);
}
