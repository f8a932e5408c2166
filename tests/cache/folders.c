/* Where the cache is, folders that cannot be used, and other users. */
#include "tests/cache/job.h"

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/wait.h>

enum { ONE_USER = 61001, ANOTHER_USER = 61002 };

/* Default settings, with the folder "home" as every user's HOME. */
static void set_up_home(uid_t owner, mode_t mode)
{
    job_set_up("");
    ck_assert(!chmod("..", 0755) && !chmod(".", 0755) && !chmod("k.c", 0644) &&
              !chmod("runs", 0666));
    ck_assert(!mkdir("home", 0) && !chmod("home", mode) && !chown("home", owner, (gid_t)-1));
    unsetenv("KILN_CACHE_DIR");
    unsetenv("XDG_CACHE_HOME");
    setenv("HOME", realpath("home", (char[PATH_MAX]){0}), 1);
}

static void shell(const char *script)
{
    const struct test_run run = RUN("sh", "-ec", script, test_build_path("kiln"));
    ck_assert_msg(run.status == 0, "%s: %s", script, run.err);
}

/* Two kernels are built and run, and one warning says why neither was kept. */
static void expect_one_warning(uid_t user, const char *reason)
{
    struct result *result = JOB(.user = user, .further_variants = 1, .builds = true);
    ck_assert_int_eq(RAN(result, 43, NATIVE, 1)->builds, 2);
    ASSERT_CONTAINS(result->warning, reason);
}

START_TEST(the_default_folder_is_private_and_follows_xdg_then_home)
{
    set_up_home(geteuid(), 0755);
    umask(0);
    setenv("XDG_CACHE_HOME", "relative", 1);
    RAN(JOB(.builds = true), 42, NATIVE, 0);
    ck_assert_int_eq(cache_list("home/.cache/kiln").entries, 1);
    setenv("XDG_CACHE_HOME", test_format("%s/xdg", getenv("HOME")), 1);
    RAN(JOB(.builds = true), 42, NATIVE, 0);
    ck_assert_int_eq(cache_list("home/xdg/kiln").entries, 1);
    ck_assert_str_eq(RUN("find", "home", "-mindepth", "1", "-perm", "/077").out, "");
    RAN(JOB(.options = OPTIONS("cache_dir=~/xdg/kiln")), 42, NATIVE, 0);
}
END_TEST

START_TEST(kernels_run_with_one_warning_where_there_is_no_folder_to_be_had)
{
    set_up_home(geteuid(), 0755);
    setenv("HOME", test_format("%s/../k.c", getenv("HOME")), 1);
    expect_one_warning(0, "Not a directory");
    unsetenv("HOME");
    expect_one_warning(0, "HOME is not set");
    RAN(JOB(.p = 0), 42, TCC, 0);
    setenv("KILN_CACHE_DIR", test_format("/%05000d", 0), 1);
    expect_one_warning(0, "path is longer");
}
END_TEST

START_TEST(a_default_folder_that_others_can_write_is_used_only_when_it_is_named)
{
    set_up_home(geteuid(), 0755);
    RAN(JOB(.builds = true), 42, NATIVE, 0);
    shell(_i ? "chmod g+w home/.cache/kiln/kiln-v1" : "chmod o+w home/.cache/kiln");
    expect_one_warning(0, "can be written by others");
    RAN(JOB(.options = OPTIONS("cache_dir=home/.cache/kiln")), 42, NATIVE, 0);
}
END_TEST

START_TEST(an_entry_that_others_can_write_is_not_loaded)
{
    set_up_home(geteuid(), 0755);
    RAN(JOB(.builds = true), 42, NATIVE, 0);
    ck_assert_int_eq(chmod(cache_list("home/.cache/kiln").path, 0606), 0);
    ck_assert_int_eq(RAN(JOB(.builds = true), 42, NATIVE, 0)->builds, 1);
    RAN(JOB(.p = 0), 42, NATIVE, 0);
}
END_TEST

START_TEST(what_is_built_and_exported_runs_on_native_where_there_is_no_compiler)
{
    job_set_up("");
    shell("\"$0\" build k.c p=5; \"$0\" cache export exported; rm -r cache;"
          "\"$0\" cache import exported");
    setenv("KILN_CC", "./none", 1);
    RAN(JOB(.p = 5), 47, NATIVE, 0);
    RAN(JOB(.p = 5, .options = OPTIONS("cache_dir=exported", "cache_miss=error")), 47, NATIVE, 0);
    RAN(JOB(.p = 6), 48, TCC, 1);
    ck_assert_int_eq(JOB(.p = 6, .options = OPTIONS("cache_miss=error"))->status,
                     KILN_ERR_NOT_FOUND);
}
END_TEST

/* ---- As other users ---- */

START_TEST(kernels_run_with_one_warning_in_a_read_only_home)
{
    set_up_home(ONE_USER, 0555);
    expect_one_warning(ONE_USER, "Permission denied");
}
END_TEST

START_TEST(a_read_only_folder_serves_a_user_with_no_compiler)
{
    set_up_home(0, 0755);
    setenv("KILN_CACHE_DIR", "cache", 1);
    RAN(JOB(.builds = true), 42, NATIVE, 0);
    shell("chmod -R a=rX cache");
    RAN(JOB(.user = ONE_USER), 42, NATIVE, 0);
    RAN(JOB(.user = ONE_USER, .options = OPTIONS(NO_COMPILER)), 42, NATIVE, 0);
    RAN(JOB(.user = ONE_USER, .p = 1, .builds = true), 43, NATIVE, 1);
    ck_assert_int_eq(cache_list("cache").entries, 1);
}
END_TEST

START_TEST(two_users_with_one_home_do_not_load_each_others_code)
{
    set_up_home(0, 01777);
    RAN(JOB(.user = ONE_USER, .builds = true), 42, NATIVE, 0);
    expect_one_warning(ANOTHER_USER, "Permission denied");
    shell("chmod -R go+rX home");
    expect_one_warning(ANOTHER_USER, "belongs to another user");
    expect_one_warning(0, "belongs to another user");
    RAN(JOB(.user = ONE_USER), 42, NATIVE, 0);
}
END_TEST

START_TEST(an_entry_of_another_user_in_ones_own_folder_is_not_loaded)
{
    set_up_home(ONE_USER, 0755);
    RAN(JOB(.user = ONE_USER, .builds = true), 42, NATIVE, 0);
    const char *entry = cache_list("home/.cache/kiln").path;
    ck_assert(!chown(entry, ANOTHER_USER, ANOTHER_USER) && !chmod(entry, 0644));
    RAN(JOB(.user = ONE_USER, .options = OPTIONS(NO_COMPILER)), 42, TCC, 1);
    ck_assert_int_eq(RAN(JOB(.user = ONE_USER, .builds = true), 42, NATIVE, 0)->builds, 1);
}
END_TEST

START_TEST(root_makes_no_folder_in_the_home_of_a_user)
{
    set_up_home(ONE_USER, 0755);
    expect_one_warning(0, "home belongs to another user");
    ck_assert(!exists("home/.cache"));
}
END_TEST

START_TEST(two_users_share_a_folder_that_they_name)
{
    set_up_home(0, 01777);
    umask(0);
    setenv("KILN_CACHE_DIR", "home/shared", 1);
    RAN(JOB(.user = ONE_USER, .builds = true), 42, NATIVE, 0);
    RAN(JOB(.user = ANOTHER_USER), 42, NATIVE, 0);
    RAN(JOB(.user = ANOTHER_USER, .p = 1, .builds = true), 43, NATIVE, 0);
    RAN(JOB(.user = ONE_USER, .p = 1), 43, NATIVE, 0);
    ck_assert_int_eq(rig_compiler_runs(), 2);
}
END_TEST

/* ---- On small file systems that only the test's own processes see ---- */

static bool enter_private_mounts(void)
{
    return unshare(CLONE_NEWNS) == 0 && mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0;
}

static void mount_cache(unsigned long flags)
{
    job_set_up("");
    ck_assert(enter_private_mounts() && mkdir("cache", 0777) == 0);
    ck_assert_int_eq(mount("tmpfs", "cache", "tmpfs", flags, "size=128k"), 0);
}

START_TEST(a_cache_on_a_noexec_mount_works)
{
    mount_cache(MS_NOEXEC);
    RAN(JOB(.builds = true), 42, NATIVE, 0);
    RAN(JOB(.p = 0), 42, NATIVE, 0);
}
END_TEST

/* With no room at all, and with room for the journal and a part of an entry. */
START_TEST(kernels_run_with_one_warning_on_a_full_disk)
{
    mount_cache(0);
    test_write("cache/filler", test_format("%*s", (_i ? 104 : 128) * 1024, ""));
    expect_one_warning(0, "No space left");
    ck_assert_int_eq(cache_list("cache").entries + cache_list("cache").temporaries, 0);
    ck_assert_int_eq(unlink("cache/filler"), 0);
    RAN(JOB(.builds = true), 42, NATIVE, 0);
    RAN(JOB(.p = 0), 42, NATIVE, 0);
}
END_TEST

static bool may_change_user(void)
{
    return geteuid() == 0 && setuid(ONE_USER) == 0;
}

static bool succeeds_in_a_child(bool (*action)(void))
{
    const pid_t child = fork();
    if (child == 0)
        _exit(!action());
    int status = 0;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static void add_if(bool possible, TCase *group, const TTest *test, int loops, const char *need)
{
    if (possible)
        tcase_add_loop_test(group, test, 0, loops);
    else
        test_skip(test->name, need);
}

TEST_GROUP(folders)
{
    tcase_add_test(group, the_default_folder_is_private_and_follows_xdg_then_home);
    tcase_add_test(group, kernels_run_with_one_warning_where_there_is_no_folder_to_be_had);
    tcase_add_loop_test(group, a_default_folder_that_others_can_write_is_used_only_when_it_is_named,
                        0, 2);
    tcase_add_test(group, an_entry_that_others_can_write_is_not_loaded);
    tcase_add_test(group, what_is_built_and_exported_runs_on_native_where_there_is_no_compiler);

    const TTest *const as_others[] = {kernels_run_with_one_warning_in_a_read_only_home,
                                      a_read_only_folder_serves_a_user_with_no_compiler,
                                      two_users_with_one_home_do_not_load_each_others_code,
                                      an_entry_of_another_user_in_ones_own_folder_is_not_loaded,
                                      root_makes_no_folder_in_the_home_of_a_user,
                                      two_users_share_a_folder_that_they_name,
                                      NULL};
    const bool users = succeeds_in_a_child(may_change_user);
    for (const TTest *const *test = as_others; *test; test++)
        add_if(users, group, *test, 1, "only root can act as other users");
    const bool mounts = succeeds_in_a_child(enter_private_mounts);
    add_if(mounts, group, a_cache_on_a_noexec_mount_works, 1, "it needs to mount");
    add_if(mounts, group, kernels_run_with_one_warning_on_a_full_disk, 2, "it needs to mount");
}
