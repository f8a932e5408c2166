/* The fuzz targets, on their seeds and on seeded damage to those. */
#include "tests/fuzz/target.h"
#include "tests/support/test.h"

#include <glob.h>

START_TEST(seeds_keep_the_parsers_promises_whole_cut_and_damaged)
{
    const struct fuzz_target *target = &fuzz_targets[_i];
    uint64_t state = 1;
    glob_t seeds;
    const char *pattern = test_source_path(test_format("tests/fuzz/seeds/%s/*", target->name));
    ck_assert_int_eq(glob(pattern, 0, NULL, &seeds), 0);
    for (size_t i = 0; i < seeds.gl_pathc; i++) {
        size_t length = 0;
        char *bytes = test_read(seeds.gl_pathv[i], &length);
        fuzz_run(target, bytes, length);
        for (int round = 0; round < 20; round++) {
            fuzz_run(target, bytes, test_random(&state) % length);
            const size_t place = test_random(&state) % length;
            bytes[place] = bytes[test_random(&state) % length];
            fuzz_run(target, bytes, length);
        }
    }
    globfree(&seeds);
}
END_TEST

TEST_GROUP(replay)
{
    for (int i = 0; fuzz_targets[i].name; i++)
        tcase_add_loop_test(group, seeds_keep_the_parsers_promises_whole_cut_and_damaged, i, i + 1);
}
