#include "tests/apps/reco/run.h"

#include <stdio.h>
#include <stdlib.h>

struct rows rows_parse(const char *text, int columns)
{
    size_t lines = 0;
    for (const char *at = text; *at; at++)
        lines += *at == '\n';
    ck_assert_uint_gt(lines, 0);
    struct rows rows = {lines - 1, NULL};
    rows.at = (void *)test_format("%*s", (int)(lines * sizeof *rows.at), "");
    char *at = strchr(text, '\n');
    for (size_t row = 0; row < rows.count; row++)
        for (int column = 0; column < columns; column++) {
            rows.at[row][column] = strtod(at + 1, &at);
            at += *at == '\r';
            if (*at != (column + 1 < columns ? ',' : '\n'))
                ck_abort_msg("row %zu, column %d ends with: %.40s", row, column, at);
        }
    return rows;
}

void assert_same_lines(const char *actual, const char *expected, const char *context)
{
    size_t line = 0, i = 0;
    for (; actual[i] && actual[i] == expected[i]; i++)
        if (actual[i] == '\n')
            line = i + 1;
    ck_assert_msg(actual[i] == expected[i], "%s gave\n%.200s\nnot\n%.200s", context, actual + line,
                  expected + line);
}

void write_events(const char *path, int count)
{
    FILE *file = fopen(path, "we");
    ck_assert_ptr_nonnull(file);
    uint64_t seed = 5;
    for (int i = 0; i < 4 * count; i++) {
        const int y = (int)(test_random(&seed) % 100), z = (int)(test_random(&seed) % 100);
        fprintf(file, "%d,%d,%d,3.0%02d,-7.0%02d,1e-3,2e-3\n", i / 4, i % 4, i % 4 * 25, y, z);
    }
    ck_assert_int_eq(fclose(file), 0);
}

const char *data_path(const char *relative)
{
    return test_format("%s/%s", getenv("KILN_TEST_DATA"), relative);
}

void add_data_test(TCase *group, const TTest *test)
{
    if (getenv("KILN_TEST_DATA"))
        tcase_add_test(group, test);
    else
        test_skip(test->name, "KILN_TEST_DATA is not set");
}
