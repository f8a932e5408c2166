#include "tests/conformance/harness.h"

KERNEL_FILE(meanings);

TEST(what_c_leaves_open_has_one_result, EVERYWHERE)
{
    void *verdict = new_verdict();
    OK(KILN_LAUNCH(stream, kernel_of(meanings_file, "meanings"), ONE_BLOCK, verdict, 1));
    assert_verdict(verdict);
}

TEST(two_arguments_may_be_one_buffer, EVERYWHERE)
{
    kiln_kernel *kernel = kernel_of(meanings_file, "twice");
    int64_t *first = new_cell(), *second = new_cell();
    OK(KILN_LAUNCH(stream, kernel, ONE_BLOCK, first, first, 1));
    OK(KILN_LAUNCH(stream, kernel, ONE_BLOCK, first, second, 1));
    ck_assert_int_eq(read_cell(first), 2);
    ck_assert_int_eq(read_cell(second), 3);
}

TEST(an_assert_reports_its_text_and_line, EVERYWHERE)
{
    kiln_kernel *kernel = kernel_of(meanings_file, "twice");
    int64_t *cell = new_cell();
    OK(KILN_LAUNCH(stream, kernel, ONE_BLOCK, cell, cell, 100));
    FAILS(kiln_stream_sync(stream), KILN_ERR_KERNEL, "n < 100");
    ASSERT_CONTAINS(kiln_last_error(), "meanings.c:70");
    ck_assert_int_eq(read_cell(cell), 0);
}
