/* What all test programs share. Check runs each test in a process of its own, so a test may change
 * the environment, the locale or its limits, and leave them so. */
#ifndef KILN_TESTS_SUPPORT_TEST_H
#define KILN_TESTS_SUPPORT_TEST_H

#include <check.h>
#include <kiln.h>
#include <string.h>

/* TEST_GROUP(name) { tcase_add_test(group, ...); } adds a file's tests to the program.
 * CK_RUN_CASE=name runs them alone. */
#define TEST_GROUP(name)                                                                           \
    static void fill_##name(TCase *group);                                                         \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        fill_##name(test_group_create(#name));                                                     \
    }                                                                                              \
    static void fill_##name(TCase *group)

TCase *test_group_create(const char *name);

/* Called in a TEST_GROUP in place of adding a test that cannot run here; it is counted as skipped.
 */
void test_skip(const char *test, const char *reason);

/* Guards the adding of a test that forks while other threads run. gcc's ASan may leave its
 * allocator locked in the child, so there the test is skipped. */
bool test_may_fork(const char *test);

/* Fail the test unless the call succeeds, or fails with `status` and a message that holds `part`.
 */
#define OK(call) test_expect(call, KILN_OK, "", #call, __FILE__, __LINE__)
#define FAILS(call, status, part) test_expect(call, status, part, #call, __FILE__, __LINE__)
void test_expect(kiln_status actual, kiln_status expected, const char *part, const char *call,
                 const char *file, int line);

#define ASSERT_CONTAINS(text, part)                                                                \
    ck_assert_msg(strstr(text, part) != NULL, "\"%s\" is not in:\n%.1500s", part, text)

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define TEST_IS_SANITIZED 1
#else
#define TEST_IS_SANITIZED 0
#endif

#define OPTIONS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Each test starts in an empty folder of its own, with no KILN_ option in its environment but
 * KILN_CACHE_DIR=off. XDG_CACHE_HOME is its own too. Under KILN_TEST_CHECK, all have KILN_CHECK=on
 * and share one cache. */

/* For a test that counts no compiles: it takes the native builds of earlier tests, and leaves its
 * own. They last as long as the program, or are in the folder that KILN_TEST_CACHE names. */
void test_share_cache(void);

/* Writes a file, making the folders that lead to it. */
void test_write_bytes(const char *path, const void *bytes, size_t length);
void test_write(const char *path, const char *text);

/* Removes a file, or a folder with all that is in it. */
void test_remove(const char *path);

/* These results are null-terminated, and live until the test ends. `length` may be null. */
char *test_read(const char *path, size_t *length);
__attribute__((format(printf, 1, 2))) char *test_format(const char *format, ...);

/* Runs a program from the PATH, with no shell, and collects its output. */
struct test_run {
    int status; /* the exit status, or 128 + the signal */
    const char *out, *err;
};
struct test_run test_run(const char *const *argv);
#define RUN(...) test_run(OPTIONS(__VA_ARGS__))

/* From here on, the test may map 1 GiB more, and dies after some seconds of CPU time: far more than
 * a refusal needs, and far less than input past a limit takes where nothing refuses it. */
void test_cap_resources(void);

bool test_has_program(const char *name);

/* Switches the process to a locale whose decimal separator is a comma. */
void test_use_decimal_comma(void);

/* The absolute path of a file in the source tree, and in the build tree. */
const char *test_source_path(const char *relative);
const char *test_build_path(const char *relative);

/* Takes them from KILN_TEST_SEEDS=FIRST,COUNT, if that is set. */
void test_choose_seeds(int *first, int *count);

/* A seeded generator (SplitMix64). */
uint64_t test_random(uint64_t *state);

#endif
