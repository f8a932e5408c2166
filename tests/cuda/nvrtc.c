/* Which NVRTC Kiln takes, and what that does to the process. No test here needs a GPU. */
#include "src/device/inspect.h"
#include "tests/cuda/probe.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

static void install_fake(int major, const char *architectures)
{
    const struct test_run run =
        RUN("cc", "-shared", "-fPIC", "-o", test_format("libnvrtc.so.%d", major), "-DMINOR=0",
            test_format("-DMAJOR=%d", major), test_format("-DARCHITECTURES=%s", architectures),
            test_source_path("tests/cuda/fake_nvrtc.c"));
    ck_assert_msg(run.status == 0, "%s", run.err);
}

START_TEST(the_version_that_fits_the_gpu_best_is_taken)
{
    static const char *const choices[][2] = {
        {"sm_90", "version 13: --gpu-architecture=sm_90"},
        {"sm_70", "version 12: --gpu-architecture=sm_70"},
        {"sm_87", "version 12: --gpu-architecture=sm_87"},
        {"sm_103", "version 13: --gpu-architecture=sm_100"},
        {"sm_130", "version 13: --gpu-architecture=compute_100"},
        {"sm_35", "no installed NVRTC can compile for sm_35; NVRTC 13.0 knows sm_75 sm_80"}};
    install_fake(12, "52,70,80,87,90");
    install_fake(13, "75,80,90,100");
    test_write("k.c", "#include <kiln/kernel.h>\nKILN_KERNEL(k) {}\n");
    const char *others = getenv("LD_LIBRARY_PATH");
    setenv("LD_LIBRARY_PATH", test_format(".:%s", others ? others : ""), 1);
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
        const struct test_run run = RUN("env", "KILN_CACHE_DIR=cache", test_build_path("kiln"),
                                        "build", "k.c", "--device=cuda", "--arch", choices[i][0]);
        ASSERT_CONTAINS(run.err, choices[i][1]);
    }
}
END_TEST

static void do_nothing(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info, (void)context;
}

/* With NVRTC 12 among those installed, the old GPU has it compile all that 12.0 lacks. */
static kiln_status build_sum_and_double_atomics(const char *architecture)
{
    kiln_device *device = NULL;
    kiln_program *programs[2] = {NULL};
    kiln_kernel *kernels[2] = {NULL};
    const kiln_status status = device_open_to_build_for_gpu(architecture, NULL, &device);
    if (status != KILN_OK)
        return status;
    OK(kiln_program_from_library(device, "reduce", NULL, &programs[0]));
    OK(kiln_program_from_source(device, NULL,
                                "KILN_KERNEL(min, KILN_INOUT(double, x))"
                                "{ kiln_atomic_add(x, x[1] > 0 ? NAN : INFINITY); }",
                                NULL, &programs[1]));
    for (int i = 0; i < 2; i++) {
        OK(kiln_specialize(programs[i], "min", NULL, 0, &kernels[i]));
        kiln_kernel_destroy(kernels[i]);
        kiln_program_destroy(programs[i]);
    }
    kiln_device_close(device);
    return KILN_OK;
}

START_TEST(a_compile_leaves_signal_handlers_and_the_stack_limit_alone)
{
    static const int numbers[] = {SIGINT, SIGTERM};
    struct sigaction before[2], after;
    struct rlimit limit;
    getrlimit(RLIMIT_STACK, &limit);
    limit.rlim_cur = 4 << 20;
    ck_assert_int_eq(setrlimit(RLIMIT_STACK, &limit), 0);
    for (int i = 0; i < 2; i++) {
        sigaction(numbers[i],
                  &(struct sigaction){.sa_sigaction = do_nothing, .sa_flags = SA_SIGINFO}, NULL);
        sigaction(numbers[i], NULL, &before[i]);
    }
    OK(build_sum_and_double_atomics("sm_80"));
    const kiln_status old = build_sum_and_double_atomics("sm_52");
    if (old != KILN_OK)
        FAILS(old, KILN_ERR_UNAVAILABLE, "no installed NVRTC can compile for sm_52");
    for (int i = 0; i < 2; i++) {
        sigaction(numbers[i], NULL, &after);
        ck_assert(after.sa_sigaction == do_nothing);
        ck_assert_int_eq(after.sa_flags, before[i].sa_flags);
    }
    getrlimit(RLIMIT_STACK, &limit);
    ck_assert_uint_eq(limit.rlim_cur, 4 << 20);
}
END_TEST

TEST_GROUP(nvrtc)
{
    tcase_add_test(group, the_version_that_fits_the_gpu_best_is_taken);
    ADD_UNLESS(nvrtc_absence(), a_compile_leaves_signal_handlers_and_the_stack_limit_alone, 1);
}
