/* Files that are emptied, cut, flipped or replaced, and writes that fail. */
#include "tests/cache/job.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#define HEADER_BYTES 112
#define HITS_AT 96
#define JOURNAL "cache/kiln-v1/journal"
#define CLAIMS "cache/kiln-v1/claims"

struct original {
    const char *path;
    char *bytes;
    size_t length;
};

static struct original remember(const char *path)
{
    struct original file = {.path = path};
    file.bytes = test_read(path, &file.length);
    return file;
}

static struct original store_one(void)
{
    job_set_up("");
    RAN(JOB(.builds = true), 42, NATIVE, 0);
    return remember(cache_list("cache").path);
}

static void write_flipped(struct original file, size_t place)
{
    file.bytes[place] = (char)(file.bytes[place] ^ 1 << place % 8);
    test_write_bytes(file.path, file.bytes, file.length);
    file.bytes[place] = (char)(file.bytes[place] ^ 1 << place % 8);
}

static bool is_in_the_hit_count(size_t place)
{
    return place >= HITS_AT && place < HEADER_BYTES;
}

static kiln_status check(int descriptor, int64_t *hits)
{
    struct disk_entry entry;
    const kiln_status status = entry_read(descriptor, &entry);
    *hits = entry.hits;
    entry_free(&entry);
    return status;
}

START_TEST(a_flip_of_any_byte_and_a_cut_at_any_length_are_found)
{
    const struct original file = store_one();
    const int descriptor = open(file.path, O_RDWR | O_CLOEXEC);
    int64_t hits = 0;
    for (size_t place = 0; place < file.length; place++) {
        const char flipped = (char)(file.bytes[place] ^ 1 << place % 8);
        const bool written = pwrite(descriptor, &flipped, 1, (off_t)place) == 1;
        const kiln_status status = check(descriptor, &hits);
        if (!written || pwrite(descriptor, file.bytes + place, 1, (off_t)place) != 1 ||
            (is_in_the_hit_count(place) ? status != KILN_OK || hits != -1
                                        : status != KILN_ERR_INVALID))
            ck_abort_msg("a flip at %zu gave status %d", place, status);
    }
    OK(check(descriptor, &hits));
    for (size_t length = file.length + 2; length-- > 0;)
        if (length != file.length && (ftruncate(descriptor, (off_t)length) != 0 ||
                                      check(descriptor, &hits) != KILN_ERR_INVALID))
            ck_abort_msg("a length of %zu was not refused", length);
}
END_TEST

/* With a cache that it only reads, no run mends the entry for the next. */
START_TEST(a_damaged_entry_is_never_loaded)
{
    const struct original file = store_one();
    setenv("KILN_CACHE_SIZE", "0", 1);
    setenv("KILN_CC", _i ? "./none" : "./cc", 1);
    for (size_t place = 0; place < file.length; place += place >= HEADER_BYTES ? 701 : _i ? 8 : 1) {
        write_flipped(file, place);
        const struct result *result = JOB(.idles = !is_in_the_hit_count(place));
        ck_assert_msg(result->status == KILN_OK && result->warnings == 0 &&
                          result->disk_hits == is_in_the_hit_count(place),
                      "after a flip at %zu", place);
    }
}
END_TEST

START_TEST(a_damaged_entry_is_rebuilt_and_replaced)
{
    const struct original file = store_one();
    RAN(JOB(.p = 1, .builds = true, .options = OPTIONS("cache_dir=other")), 43, NATIVE, 0);
    for (int kind = 0; kind < 5; kind++) {
        if (kind < 3)
            test_write_bytes(file.path, file.bytes, (size_t[]){0, 50, file.length - 1}[kind]);
        else if (kind == 3)
            write_flipped(file, file.length / 2);
        else /* sound, but another kernel's */
            ck_assert_int_eq(rename(cache_list("other").path, file.path), 0);
        ck_assert_int_eq(RAN(JOB(.builds = true), 42, NATIVE, 0)->builds, 1);
        ck_assert_int_eq(RAN(JOB(.p = 0), 42, NATIVE, 0)->disk_hits, 1);
    }
}
END_TEST

START_TEST(a_sound_entry_whose_code_does_not_load_is_rebuilt)
{
    const struct disk_cache cache = cache_at("cache", 1024 * MIB);
    struct disk_entry entry;
    OK(entry_read(open(store_one().path, O_RDONLY | O_CLOEXEC), &entry));
    entry.parts[ENTRY_CODE] = entry.parts[ENTRY_SOURCE];
    OK(disk_cache_publish(&cache, &entry));
    ck_assert_int_eq(RAN(JOB(.builds = true), 42, NATIVE, 0)->builds, 1);
    entry_free(&entry);
}
END_TEST

START_TEST(a_damaged_journal_starts_again_and_costs_no_hit)
{
    enum { TOTALS_END = 56, TABLE_END = 7688 };
    store_one();
    RAN(JOB(.p = 0), 42, NATIVE, 0);
    const struct original file = remember(JOURNAL);
    for (size_t place = 0; place < file.length; place += place < TOTALS_END ? 1 : 1499) {
        write_flipped(file, place);
        RAN(JOB(.p = 0), 42, NATIVE, 0);
        ck_assert_int_eq(cache_journal().data.hits, place < TABLE_END ? 1 : 2);
    }
    for (size_t length = 0; length < file.length; length += 1499) {
        test_write_bytes(JOURNAL, file.bytes, length);
        RAN(JOB(.p = 0), 42, NATIVE, 0);
        ck_assert_int_eq(cache_journal().data.hits, length < TABLE_END ? 1 : 2);
    }
}
END_TEST

static const char *first_note(const struct disk_cache *cache)
{
    static char note[JOURNAL_NOTE_BYTES + 1];
    struct journal journal;
    ck_assert(journal_open(&journal, &cache->folder, false));
    const bool sound = journal_read_note(&journal, 0, note);
    journal_close(&journal, false);
    return sound ? note : NULL;
}

START_TEST(a_damaged_note_is_not_read)
{
    const struct disk_cache cache = cache_at("cache", MIB);
    disk_cache_count_miss(&cache, (struct key){1, 2}, "{\"kernel\":\"k\"}", 3, false);
    ck_assert_pstr_eq(first_note(&cache), "{\"kernel\":\"k\"}");
    const struct original file = remember(JOURNAL);
    for (size_t place = 8192; place < file.length; place++) {
        write_flipped(file, place);
        ck_assert_ptr_null(first_note(&cache));
    }
}
END_TEST

/* A folder in the entry's place is what makes its rename fail. */
START_TEST(something_else_in_the_place_of_any_file_stops_no_kernel)
{
    static const char *const makers[] = {"mkdir -p \"$f/inside\"", "mkfifo \"$f\"",
                                         "ln -s \"$PWD/precious\" \"$f\"", "cp precious \"$f\""};
    const struct original file = store_one();
    test_write("precious", "keep");
    const char *script = test_format("for f; do rm \"$f\" && %s || exit; done", makers[_i]);
    ck_assert_int_eq(RUN("sh", "-c", script, "sh", file.path, JOURNAL, CLAIMS).status, 0);
    const struct result *result = RAN(JOB(.builds = true), 42, NATIVE, _i == 0);
    ck_assert_int_eq(result->builds, 1);
    if (_i == 0)
        ASSERT_CONTAINS(result->warning, "not kept on disk: cannot write to ");
    else
        RAN(JOB(.p = 0), 42, NATIVE, 0);
    ck_assert_int_eq(cache_list("cache").temporaries, 0);
    ck_assert_str_eq(test_read("precious", NULL), "keep");
}
END_TEST

START_TEST(a_subfolder_that_is_a_link_is_neither_written_nor_read)
{
    const char *entry = store_one().path;
    const char *shard = test_format("%.*s", (int)(strrchr(entry, '/') - entry), entry);
    const char *script = "mv \"$0\" outside && ln -sr outside \"$0\"";
    ck_assert_int_eq(RUN("sh", "-c", script, _i ? "cache/" FOLDER_FORMAT : shard).status, 0);
    const char *before = RUN("ls", "-ilR", "--full-time", "outside").out;
    const struct result *result = RAN(JOB(.builds = true), 42, NATIVE, 1);
    ck_assert_int_eq(result->builds, 1);
    ASSERT_CONTAINS(result->warning, "is a link");
    ck_assert_str_eq(RUN("ls", "-ilR", "--full-time", "outside").out, before);
}
END_TEST

static rlim_t largest_file;

static void limit_files(void)
{
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){largest_file, largest_file});
}

/* The source and the code each fit under the limit, but an entry holds both. */
START_TEST(a_limit_on_file_sizes_ends_no_process)
{
    store_one();
    largest_file = 0;
    RAN(JOB(.prepare = limit_files), 42, TCC, 1);
    largest_file = 400 * KIB;
    test_write("k.c", test_format("/*%300000s*/ static const volatile char big[300000] = {9};\n%s",
                                  "", SOURCE_OF("big[0]")));
    ASSERT_CONTAINS(RAN(JOB(.prepare = limit_files, .builds = true), 9, NATIVE, 1)->warning,
                    "File too large");
    ck_assert_int_eq(cache_list("cache").entries, 1);
    ck_assert_int_eq(cache_list("cache").temporaries, 0);
}
END_TEST

START_TEST(a_cache_that_is_deleted_under_a_program_comes_back)
{
    job_set_up("");
    struct rig rig = rig_open(OPTIONS("rtc=native"));
    for (int p = 0; p < 2; p++) {
        ck_assert_int_eq(RUN("rm", "-rf", "cache").status, 0);
        kiln_kernel *kernel = rig_kernel(&rig, SOURCE_OF("42"), p);
        ck_assert_int_eq(rig_run(&rig, kernel), 42 + p);
        ck_assert_int_eq(cache_list("cache").entries, 1);
        kiln_kernel_destroy(kernel);
    }
    ck_assert_int_eq(rig_warnings, 0);
    rig_close(&rig);
}
END_TEST

START_TEST(code_that_is_loaded_does_not_depend_on_its_file)
{
    const struct original file = store_one();
    struct rig rig = rig_open(NULL);
    kiln_kernel *kernel = rig_kernel(&rig, SOURCE_OF("42"), 0);
    test_write(file.path, "");
    ck_assert_int_eq(rig_run(&rig, kernel), 42);
    ck_assert_int_eq(rig_stat(&rig, "cache.disk.hits"), 1);
    kiln_kernel_destroy(kernel);
    rig_close(&rig);
}
END_TEST

TEST_GROUP(damage)
{
    tcase_add_test(group, a_flip_of_any_byte_and_a_cut_at_any_length_are_found);
    tcase_add_loop_test(group, a_damaged_entry_is_never_loaded, 0, 2);
    tcase_add_test(group, a_damaged_entry_is_rebuilt_and_replaced);
    tcase_add_test(group, a_sound_entry_whose_code_does_not_load_is_rebuilt);
    tcase_add_test(group, a_damaged_journal_starts_again_and_costs_no_hit);
    tcase_add_test(group, a_damaged_note_is_not_read);
    tcase_add_loop_test(group, something_else_in_the_place_of_any_file_stops_no_kernel, 0, 4);
    tcase_add_loop_test(group, a_subfolder_that_is_a_link_is_neither_written_nor_read, 0, 2);
    tcase_add_test(group, a_limit_on_file_sizes_ends_no_process);
    tcase_add_test(group, a_cache_that_is_deleted_under_a_program_comes_back);
    tcase_add_test(group, code_that_is_loaded_does_not_depend_on_its_file);
}
