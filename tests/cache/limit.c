/* cache_size. Entries are published directly, since a thousand builds would take minutes. */
#include "tests/cache/job.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>

#define LIMIT (512 * KIB)
#define VARIANTS 1000

static struct disk_entry entry_of(int number)
{
    static const char code[16000];
    struct disk_entry entry = {.parts = {{"{}", 2}, {"", 0}, {code, sizeof code}}};
    key_add(&entry.id.request, &number, sizeof number);
    entry.id.key = entry.id.request;
    return entry;
}

static void publish(const struct disk_cache *cache, int number)
{
    const struct disk_entry entry = entry_of(number);
    OK(disk_cache_publish(cache, &entry));
}

static bool holds(const struct disk_cache *cache, int number)
{
    return exists(folder_path_of_entry(&cache->folder, entry_of(number).id).text);
}

static uint64_t counted;

static int count_file(const char *path, const struct stat *info, int kind, struct FTW *where)
{
    (void)path, (void)kind, (void)where;
    counted += roundup((uint64_t)info->st_size, 4 * KIB);
    return 0;
}

/* As du would count on a disk with pages of 4 KiB, folders included. */
static uint64_t bytes_on_disk(void)
{
    counted = 0;
    ck_assert_int_eq(nftw("cache", count_file, 8, FTW_PHYS), 0);
    return counted;
}

static pid_t start_running_kernel(void)
{
    const pid_t child = child_start();
    if (child > 0)
        return child;
    struct rig rig = rig_open(NULL);
    kiln_kernel *kernel = rig_kernel(&rig, SOURCE_OF("42"), 0);
    test_write("running", "");
    bool right = true;
    for (bool last = false; !last; usleep(1000)) {
        last = exists("done");
        right &= rig_run(&rig, kernel) == 42 && rig.out[1] == 1;
    }
    kiln_kernel_destroy(kernel);
    rig_close(&rig);
    exit(!right);
}

START_TEST(a_thousand_variants_keep_to_the_limit_and_the_least_recently_used_go_first)
{
    job_set_up("");
    setenv("KILN_CACHE_SIZE", "512K", 1);
    RAN(JOB(.builds = true), 42, NATIVE, 0);
    const char *running_entry = cache_list("cache").path;
    const pid_t other = start_running_kernel();
    AWAIT(exists("running"));

    const struct disk_cache cache = cache_at("cache", LIMIT);
    const struct disk_entry favourite = entry_of(0);
    for (int i = 0; i < VARIANTS; i++) {
        disk_cache_count_miss(&cache, entry_of(i).id.key, "{}", 3, false);
        publish(&cache, i);
        disk_cache_count_hit(&cache, &favourite);
        ck_assert_uint_le(bytes_on_disk(), LIMIT);
    }
    const int kept = cache_list("cache").entries;
    ck_assert_uint_ge(bytes_on_disk(), LIMIT / 2);
    for (int i = 0; i < VARIANTS; i++)
        ck_assert_int_eq(holds(&cache, i), i == 0 || i > VARIANTS - kept);
    ck_assert(!exists(running_entry));
    test_write("done", "");
    child_finish(other);
}
END_TEST

START_TEST(the_limit_holds_after_writers_that_raced)
{
    enum { WRITERS = 4 };
    const struct disk_cache cache = cache_at("cache", LIMIT);
    pid_t writers[WRITERS];
    for (int writer = 0; writer < WRITERS; writer++) {
        writers[writer] = child_start();
        for (int i = writer; writers[writer] == 0 && i < VARIANTS; i += WRITERS)
            publish(&cache, i);
        if (writers[writer] == 0)
            _exit(0);
    }
    for (int writer = 0; writer < WRITERS; writer++)
        child_finish(writers[writer]);
    for (int i = 0; i < 40; i++) {
        ck_assert_uint_le(bytes_on_disk(), LIMIT);
        publish(&cache, VARIANTS + i);
    }
}
END_TEST

START_TEST(a_smaller_limit_holds_from_the_next_entry_even_without_the_journal)
{
    struct disk_cache cache = cache_at("cache", 1024 * MIB);
    for (int i = 0; i < 300; i++) {
        disk_cache_count_miss(&cache, entry_of(i).id.key, "{}", 3, false);
        publish(&cache, i);
    }
    ck_assert_int_eq(cache_list("cache").entries, 300);
    if (_i)
        test_write("cache/kiln-v1/journal", "");
    cache.limit = 64 * KIB;
    publish(&cache, 300);
    ck_assert_uint_le(bytes_on_disk(), cache.limit);
    ck_assert(holds(&cache, 300));
}
END_TEST

START_TEST(what_a_killed_writer_left_is_removed_and_the_files_of_others_are_not)
{
    const struct disk_cache cache = cache_at("cache", LIMIT);
    const struct timespec long_ago[] = {{.tv_sec = 1}, {.tv_sec = 1}};
    struct path abandoned;
    struct path in_progress;
    close(folder_open_temporary(&cache.folder, entry_of(0).id, &abandoned));
    close(folder_open_temporary(&cache.folder, entry_of(0).id, &in_progress));
    const char *const others[] = {"cache/notes.kiln", "cache/kiln-v1/00/notes.kiln",
                                  test_format("%s.mine", abandoned.text)};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        test_write(others[i], "");
        ck_assert_int_eq(utimensat(AT_FDCWD, others[i], long_ago, 0), 0);
    }
    ck_assert_int_eq(utimensat(AT_FDCWD, abandoned.text, long_ago, 0), 0);
    for (int i = 0; i < 100; i++)
        publish(&cache, i);
    ck_assert(!exists(abandoned.text) && exists(in_progress.text));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        ck_assert(exists(others[i]));
}
END_TEST

START_TEST(a_build_that_cannot_fit_runs_from_memory_and_evicts_nothing)
{
    job_set_up("");
    setenv("KILN_CACHE_SIZE", "64K", 1);
    RAN(JOB(.builds = true), 42, NATIVE, 0);
    test_write("big.c", test_format("/*%70000s*/\n%s", "", SOURCE_OF("7")));
    ASSERT_CONTAINS(RAN(JOB(.file = "big.c", .builds = true), 7, NATIVE, 1)->warning,
                    "does not fit a cache_size of 65536");
    RAN(JOB(.p = 0), 42, NATIVE, 0);
}
END_TEST

TEST_GROUP(limit)
{
    tcase_add_test(group,
                   a_thousand_variants_keep_to_the_limit_and_the_least_recently_used_go_first);
    tcase_add_test(group, the_limit_holds_after_writers_that_raced);
    tcase_add_loop_test(group, a_smaller_limit_holds_from_the_next_entry_even_without_the_journal,
                        0, 2);
    tcase_add_test(group, what_a_killed_writer_left_is_removed_and_the_files_of_others_are_not);
    tcase_add_test(group, a_build_that_cannot_fit_runs_from_memory_and_evicts_nothing);
}
