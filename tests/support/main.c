/* Runs the registered groups, each test in a clean folder and environment. */
#include "tests/support/test.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Only a hang should reach this, even under a sanitizer on a loaded machine. */
#define TIMEOUT_SECONDS 120

static Suite *suite;
static int skipped;
static char scratch[4096];

void test_share_cache(void)
{
    const char *lasting = getenv("KILN_TEST_CACHE");
    setenv("KILN_CACHE_DIR", lasting ? lasting : test_format("%s/cache", scratch), 1);
}

static void enter_empty_folder(void)
{
    char *folder = test_format("%s/XXXXXX", scratch);
    ck_assert_ptr_nonnull(mkdtemp(folder));
    ck_assert_int_eq(chdir(folder), 0);
    setenv("KILN_CACHE_DIR", "off", 1);
    if (getenv("KILN_TEST_CHECK")) {
        setenv("KILN_CHECK", "on", 1);
        test_share_cache();
    }
    setenv("XDG_CACHE_HOME", test_format("%s.cache", folder), 1);
}

TCase *test_group_create(const char *name)
{
    TCase *group = tcase_create(name);
    tcase_set_tags(group, name); /* for CK_EXCLUDE_TAGS */
    tcase_set_timeout(group, TIMEOUT_SECONDS);
    tcase_add_checked_fixture(group, enter_empty_folder, NULL);
    if (!suite)
        suite = suite_create("kiln");
    suite_add_tcase(suite, group);
    return group;
}

void test_skip(const char *test, const char *reason)
{
    printf("skipped %s: %s\n", test, reason);
    fflush(stdout);
    skipped++;
}

bool test_may_fork(const char *test)
{
#ifdef __SANITIZE_ADDRESS__
    test_skip(test, "ASan's allocator does not survive a fork beside threads");
    return false;
#else
    (void)test;
    return true;
#endif
}

static void clear_options(void)
{
    for (size_t i = 0; environ[i];) {
        if (strncmp(environ[i], "KILN_", 5) == 0 && strncmp(environ[i], "KILN_TEST_", 10) != 0)
            unsetenv(test_format("%.*s", (int)strcspn(environ[i], "="), environ[i]));
        else
            i++;
    }
}

int main(void)
{
    const char *temporary = getenv("TMPDIR");
    snprintf(scratch, sizeof scratch, "%s/kiln-test-XXXXXX", temporary ? temporary : "/tmp");
    if (!suite || !mkdtemp(scratch)) {
        perror(scratch);
        return EXIT_FAILURE;
    }
    clear_options();

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int failed = srunner_ntests_failed(runner);
    printf("%d passed, %d failed, %d skipped\n", srunner_ntests_run(runner) - failed, failed,
           skipped);
    srunner_free(runner);
    test_remove(scratch);
    return failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
