/* What is stored must keep its meaning. The test vectors and the sample's checksum come from
 * another implementation of docs/internals/cache-format.md. The sample's code is a build of
 * SAMPLE_SOURCE by gcc for any x86-64, and its `cpu` says so. */
#include "base/document.h"
#include "tests/cache/job.h"

#include <fcntl.h>

#define SAMPLE "tests/cache/format-1.kiln"
#define SAMPLE_REQUEST "6110512fd4b1752e83144761f8d22757"
#define SAMPLE_KEY "0c174acd5b5f1a4e98543019dff7d82e"
#define SAMPLE_PLACE "kiln-v1/61/6110512fd4b1752e-" SAMPLE_KEY ".kiln"
#define SAMPLE_SOURCE "#include \"n.h\"\n" SOURCE_OF("N * M")

static const char *text_of(struct key key)
{
    return test_format("%s", key_format(key).text);
}

static const char *chain(const char *const *parts)
{
    struct key key = {0};
    for (; *parts; parts++)
        key_add_string(&key, *parts);
    return text_of(key);
}

static const char *part_of(const struct disk_entry *entry, enum entry_part part)
{
    return test_format("%.*s", (int)entry->parts[part].length, entry->parts[part].data);
}

static struct disk_entry read_entry(const char *path)
{
    struct disk_entry entry;
    OK(entry_read(open(path, O_RDONLY | O_CLOEXEC), &entry));
    return entry;
}

static struct result *run_sample_source(bool builds)
{
    test_write("k.c", SAMPLE_SOURCE);
    test_write("n.h", "#define N 6\n");
    return JOB(.source_options = OPTIONS("define=M=7"), .p = 5, .builds = builds,
               .options = OPTIONS(builds ? NULL : NO_COMPILER));
}

START_TEST(keys_match_their_test_vectors)
{
    ck_assert_str_eq(chain(OPTIONS("")), "610f45a11794815b7a1ebe9d5a5a9c77");
    ck_assert_str_eq(chain(OPTIONS("ab", "c")), "87c814ac6a17551b9b8e6f0eecac3600");
    ck_assert_str_eq(chain(OPTIONS("a", "bc")), "68b863b8e95dbb94e91d7d9c51232072");
    char many[1001] = "";
    memset(many, 'k', 1000);
    ck_assert_str_eq(chain(OPTIONS(many)), "63c3181579e6216c3ebd92b4a69fa1f4");
}
END_TEST

START_TEST(the_sample_of_format_1_opens_and_is_written_back_byte_for_byte)
{
    struct disk_entry entry = read_entry(test_source_path(SAMPLE));
    ck_assert_str_eq(text_of(entry.id.request), SAMPLE_REQUEST);
    ck_assert_str_eq(text_of(entry.id.key), SAMPLE_KEY);
    ck_assert_int_eq(entry.compile_time, 123456789);
    ck_assert_int_eq(entry.hits, 3);
    ASSERT_CONTAINS(part_of(&entry, ENTRY_METADATA), "\"values\":{\"p\":\"5\"}");
    ASSERT_CONTAINS(part_of(&entry, ENTRY_SOURCE), "#define N 6\n");
    ck_assert_mem_eq(entry.parts[ENTRY_CODE].data, "\177ELF", 4);

    const struct disk_cache cache = cache_at("cache", MIB);
    OK(disk_cache_publish(&cache, &entry));
    ck_assert_int_eq(RUN("cmp", "cache/" SAMPLE_PLACE, test_source_path(SAMPLE)).status, 0);
    entry_free(&entry);
}
END_TEST

/* If this request changes, exports serve no machine without a compiler until they are made again.
 */
START_TEST(a_new_entry_has_a_fixed_request_and_says_what_went_into_it)
{
    job_set_up("echo a remark >&2");
    RAN(run_sample_source(true), 47, NATIVE, 0);
    struct disk_entry entry = read_entry(cache_list("cache").path);
    ck_assert_str_eq(text_of(entry.id.request), "3686f826d0e839fe570a392e37ca19a2");
    json_auto_t *metadata = json_loads(part_of(&entry, ENTRY_METADATA), 0, NULL);
    const char *told[7];
    json_error_t error;
    ck_assert_msg(json_unpack_ex(metadata, &error, JSON_STRICT,
                                 "{ss ss s{ss} s[s] ss s[] s{ss ss} ss s{ss ss} s{ss ss ss} ss "
                                 "s[s*] ss si si}",
                                 "kernel", &told[0], "file", &told[1], "values", "p", &told[2],
                                 "defines", &told[3], "math", &told[4], "cflags", "files", "k.c",
                                 &told[6], "n.h", &told[6], "key", &told[5], "kiln", "version",
                                 &told[6], "id", &told[6], "compiler", "path", &told[6], "id",
                                 &told[6], "version", &told[6], "cpu", &told[6], "command",
                                 &told[6], "log", &told[6], "abi", &(int){0}, "created",
                                 &(int){0}) == 0,
                  "%s", error.text);
    const char *const expected[] = {"k",         "k.c", "5", "M=7", "strict", text_of(entry.id.key),
                                    "a remark\n"};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        ck_assert_str_eq(told[i], expected[i]);
    entry_free(&entry);
}
END_TEST

/* Its code has the meanings that gcc chose, so it could give other bits than the other tiers. */
START_TEST(the_sample_from_the_first_abi_stays_whole_and_is_not_run)
{
    size_t length = 0;
    const char *bytes = test_read(test_source_path(SAMPLE), &length);
    job_set_up("");
    test_write_bytes("cache/" SAMPLE_PLACE, bytes, length);
    /* A launch that the machine delays asks for a build, and so finds that there is no compiler. */
    const struct result *result = RAN(run_sample_source(false), 47, TCC, 1);
    if (result->warnings > 0)
        ASSERT_CONTAINS(result->warning, "no native compiler");
    const char *kiln = test_build_path("kiln");
    ck_assert_int_eq(RUN(kiln, "cache", "verify", "--cache-dir", "cache").status, 0);
    ASSERT_CONTAINS(RUN(kiln, "cache", "show", SAMPLE_KEY, "--source", "--cache-dir", "cache").out,
                    "#define N 6");
    ck_assert_int_eq(RUN(kiln, "cache", "export", "copy", "--cache-dir", "cache").status, 0);
    ck_assert_int_eq(RUN("cmp", "cache/" SAMPLE_PLACE, test_source_path(SAMPLE)).status, 0);
    ck_assert_int_eq(cache_list("copy").entries, 1);
}
END_TEST

TEST_GROUP(format)
{
    tcase_add_test(group, keys_match_their_test_vectors);
    tcase_add_test(group, the_sample_of_format_1_opens_and_is_written_back_byte_for_byte);
    tcase_add_test(group, a_new_entry_has_a_fixed_request_and_says_what_went_into_it);
    tcase_add_test(group, the_sample_from_the_first_abi_stays_whole_and_is_not_run);
}
