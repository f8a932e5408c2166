/* The native compiler as a child process: missing, failing, and running at exit. */
#include "tests/support/rig.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define VALUE_OF_P "KILN_PARAMS(KILN_SCALAR(int, p, 0))\n" KERNEL_OF("KILN_PARAM(p)")

/* libtcc has no atomic builtins. */
#define NATIVE_ONLY KERNEL_OF("__atomic_exchange_n(out, 0, 0) + 43")

static const struct {
    const char *script; /* null for no compiler at all */
    kiln_status status;
    const char *reason;
} broken[] = {
    {NULL, KILN_ERR_UNAVAILABLE, "none of cc, gcc and clang is on the PATH"},
    {"echo out of licences >&2; exit 1", KILN_ERR_COMPILE, "out of licences"},
    {"exit 0", KILN_ERR_COMPILE, "made no library"},
    {"kill -9 $$", KILN_ERR_COMPILE, "signal 9"},
    {"head -c 999 /bin/sh; exit 0", KILN_ERR_COMPILE, "made no library"},
    {"yes | head -c 3000000 >&2; exit 1", KILN_ERR_COMPILE, "y\ny\n"},
};

START_TEST(a_broken_compiler_leaves_kernels_on_tcc_with_one_warning_and_a_reason)
{
    if (!broken[_i].script)
        setenv("PATH", "/nonexistent", 1);
    struct rig rig =
        rig_open(broken[_i].script ? OPTIONS(rig_write_compiler(broken[_i].script)) : NULL);
    for (int p = 0; p < 3; p++) {
        kiln_kernel *kernel = rig_kernel(&rig, VALUE_OF_P, p);
        FAILS(kiln_kernel_wait(kernel), broken[_i].status, broken[_i].reason);
        FAILS(kiln_kernel_wait(kernel), broken[_i].status, broken[_i].reason);
        ck_assert_int_eq(kiln_kernel_tier(kernel), KILN_TIER_TCC);
        ck_assert_int_eq(rig_run(&rig, kernel), p);
        OK(kiln_device_set(rig.device, "rtc=native"));
        FAILS(KILN_LAUNCH(rig.stream, kernel, kiln_grid_auto(), rig.out), broken[_i].status,
              broken[_i].reason);
        OK(kiln_device_set(rig.device, "rtc=auto"));
        kiln_kernel_destroy(kernel);
    }
    ck_assert_int_eq(rig_stat(&rig, "builds.started"), broken[_i].script ? 3 : 0);
    ck_assert_int_eq(rig_warnings, 1);
    ASSERT_CONTAINS(rig_last_warning, broken[_i].reason);
    rig_close(&rig);
}
END_TEST

START_TEST(a_background_failure_warns_without_being_asked)
{
    struct rig rig = rig_open(OPTIONS("cc=/nonexistent/cc"));
    kiln_kernel *kernel =
        rig_kernel(&rig, KERNEL_OF("5; for (volatile int i = 0; i < 999999; i++) {}"), -1);
    while (rig_warnings == 0)
        ck_assert_int_eq(rig_run(&rig, kernel), 5);
    ASSERT_CONTAINS(rig_last_warning, "/nonexistent/cc");
    kiln_kernel_destroy(kernel);
    rig_close(&rig);
}
END_TEST

START_TEST(source_that_only_the_native_compiler_accepts_waits_for_it_under_auto)
{
    struct rig rig = rig_open(OPTIONS("rtc=tcc"));
    kiln_program *program = NULL;
    FAILS(kiln_program_from_source(rig.device, "k.c", NATIVE_ONLY, NULL, &program),
          KILN_ERR_COMPILE, "k.c:1");
    OK(kiln_device_set(rig.device, "rtc=auto"));
    kiln_kernel *kernel = rig_kernel(&rig, NATIVE_ONLY, -1);
    ck_assert_int_eq(kiln_kernel_tier(kernel), KILN_TIER_NATIVE);
    ck_assert_int_eq(rig_run(&rig, kernel), 42);
    kiln_kernel_destroy(kernel);
    rig_close(&rig);

    rig = rig_open(OPTIONS("cc=/nonexistent/cc"));
    OK(kiln_program_from_source(rig.device, "k.c", NATIVE_ONLY, NULL, &program));
    FAILS(kiln_specialize(program, "k", NULL, 0, &kernel), KILN_ERR_COMPILE, "__atomic_exchange_n");
    ASSERT_CONTAINS(kiln_last_error(), "no native compiler");
    kiln_program_destroy(program);
    rig_close(&rig);
}
END_TEST

START_TEST(the_compiler_inherits_no_descriptor_and_gets_flags_as_they_are)
{
    ck_assert_int_eq(dup2(open("/dev/null", O_RDONLY), 77), 77);
    struct rig rig = rig_open(OPTIONS(
        "rtc=native",
        rig_write_compiler("[ -e /proc/$$/fd/77 ] && exit 1; printf '%s\\n' \"$@\" >args")));
    const char *flag = "-DX=$(echo x); 'a b' \"c\"";
    kiln_program *program = NULL;
    kiln_kernel *kernel = NULL;
    OK(kiln_program_from_source(rig.device, NULL, VALUE_OF_P,
                                OPTIONS(test_format("cflag=%s", flag)), &program));
    OK(kiln_specialize(program, "k", NULL, 0, &kernel));
    ASSERT_CONTAINS(test_read("args", NULL), test_format("\n%s\n", flag));
    kiln_kernel_destroy(kernel);
    kiln_program_destroy(program);
    rig_close(&rig);
}
END_TEST

/* Builds a kernel that gives `value`, with one program option or none. */
static void build_and_run(const char *compiler, const char *source, const char *option, int value)
{
    struct rig rig = rig_open(OPTIONS("rtc=native", compiler));
    kiln_program *program = NULL;
    kiln_kernel *kernel = NULL;
    OK(kiln_program_from_source(rig.device, NULL, source, OPTIONS(option), &program));
    OK(kiln_specialize(program, "k", NULL, 0, &kernel));
    ck_assert_int_eq(rig_run(&rig, kernel), value);
    kiln_kernel_destroy(kernel);
    kiln_program_destroy(program);
    rig_close(&rig);
}

/* clang 15 and later warn of a `-x` after the last file. */
START_TEST(the_language_is_reset_only_for_a_cflag_that_may_be_a_file)
{
    const char *compiler = rig_write_compiler("echo \"$@\" >args");
    build_and_run(compiler, KERNEL_OF("3"), "cflag=-O1", 3);
    ck_assert_ptr_null(strstr(test_read("args", NULL), "-x none"));
    test_write("seven.c", "int seven(void) { return 7; }\n");
    ck_assert_int_eq(RUN("cc", "-c", "-fPIC", "seven.c").status, 0);
    build_and_run(compiler, "int seven(void);\n" KERNEL_OF("seven()"), "cflag=seven.o", 7);
}
END_TEST

/* As clang 20 fails with glibc 2.34. */
START_TEST(a_vector_function_that_libm_lacks_is_done_without)
{
    const char *compiler = rig_write_compiler(
        "case \"$*\" in *-fveclib=none*) ;; *) echo \"undefined reference to _ZGVdN8v_tanf\" >&2;"
        " exit 1 ;; esac\n"
        "for word; do shift; [ \"$word\" = -fveclib=none ] || set -- \"$@\" \"$word\"; done");
    build_and_run(compiler, KERNEL_OF("(int64_t)(100 * tanf(1))"), "math=fast", 155);
    ck_assert_int_eq(rig_compiler_runs(), 2);
}
END_TEST

START_TEST(builds_succeed_and_fail_rightly_with_sigchld_ignored_and_no_standard_streams)
{
    signal(SIGCHLD, SIG_IGN);
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    struct rig rig = rig_open(OPTIONS("rtc=native"));
    kiln_kernel *kernel = rig_kernel(&rig, VALUE_OF_P, 9);
    ck_assert_int_eq(rig_run(&rig, kernel), 9);
    for (int standard = 0; standard < 3; standard++)
        ck_assert_int_eq(fcntl(standard, F_GETFD), -1);
    kiln_program *program = NULL;
    OK(kiln_program_from_source(rig.device, NULL, "int absent(void);\n" KERNEL_OF("absent()"), NULL,
                                &program));
    FAILS(kiln_specialize(program, "k", NULL, 0, &(kiln_kernel *){NULL}), KILN_ERR_COMPILE,
          "absent");
    kiln_program_destroy(program);
    kiln_kernel_destroy(kernel);
    rig_close(&rig);
}
END_TEST

START_TEST(builds_that_are_loaded_together_keep_their_own_code)
{
    struct rig rig = rig_open(OPTIONS("rtc=native", _i ? "cc=clang" : "cc=gcc"));
    kiln_kernel *kernels[3];
    for (int p = 0; p < 3; p++)
        kernels[p] = rig_kernel(&rig, VALUE_OF_P, p);
    for (int p = 0; p < 3; p++) {
        ck_assert_int_eq(rig_run(&rig, kernels[p]), p);
        kiln_kernel_destroy(kernels[p]);
    }
    rig_close(&rig);
}
END_TEST

static void exit_during_a_build(unsigned microseconds)
{
    static struct rig rig; /* static, or a leak checker would report them */
    static kiln_kernel *volatile kernel;
    rig = rig_open(NULL);
    kernel = rig_kernel(&rig, KERNEL_OF("0; while (!((volatile int64_t *)out)[1]) {}"), -1);
    OK(KILN_LAUNCH(rig.stream, kernel, kiln_grid_blocks(1), rig.out));
    AWAIT(rig_stat(&rig, "builds.started") > 0);
    usleep(microseconds);
    exit(rig_warnings);
}

/* As the reaper of orphans, this process inherits whatever the application leaves running. */
START_TEST(exit_at_any_point_of_a_build_leaves_no_process_and_no_file)
{
    ck_assert_int_eq(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    ck_assert_int_eq(mkdir("tmp", 0700), 0);
    setenv("TMPDIR", "tmp", 1);
    if (_i)
        setenv("KILN_CC", rig_write_compiler("sleep 1000") + strlen("cc="), 1);
    for (unsigned delay = 0; delay < 100000; delay += 9000) {
        const pid_t application = fork();
        if (application == 0)
            exit_during_a_build(delay);
        int status = -1;
        ck_assert_int_eq(waitpid(application, &status, 0), application);
        ck_assert_int_eq(status, 0);
        glob_t files;
        ck_assert_int_eq(glob("tmp/*", 0, NULL, &files), GLOB_NOMATCH);
        AWAIT(waitpid(-1, NULL, WNOHANG) < 0);
    }
}
END_TEST

TEST_GROUP(compilers)
{
    tcase_add_loop_test(group,
                        a_broken_compiler_leaves_kernels_on_tcc_with_one_warning_and_a_reason, 0,
                        sizeof broken / sizeof *broken);
    tcase_add_test(group, a_background_failure_warns_without_being_asked);
    tcase_add_test(group, source_that_only_the_native_compiler_accepts_waits_for_it_under_auto);
    tcase_add_test(group, the_compiler_inherits_no_descriptor_and_gets_flags_as_they_are);
    tcase_add_test(group,
                   builds_succeed_and_fail_rightly_with_sigchld_ignored_and_no_standard_streams);
    tcase_add_test(group, the_language_is_reset_only_for_a_cflag_that_may_be_a_file);
    tcase_add_test(group, a_vector_function_that_libm_lacks_is_done_without);
    const bool has_clang = test_has_program("clang");
    tcase_add_loop_test(group, builds_that_are_loaded_together_keep_their_own_code, 0,
                        1 + has_clang);
    if (!has_clang)
        test_skip("builds with clang", "clang is not installed");
    tcase_add_loop_test(group, exit_at_any_point_of_a_build_leaves_no_process_and_no_file, 0, 2);
}
