#include "base/text.h"
#include "tests/support/test.h"

START_TEST(a_literal_escapes_all_that_a_compiler_could_misread)
{
    struct text text = {0};
    text_add_literal(&text,
                     "a\"\\\n?\0"
                     "7\xe9",
                     8);
    OK(text_check(&text));
    ck_assert_str_eq(text.data, "\"a\\\"\\\\\\n\\077\\0007\\351\"");
    text_free(&text);
}
END_TEST

START_TEST(a_file_is_read_whole_up_to_its_limit)
{
    struct text text = {0};
    test_write("file", test_format("%10000s", "end"));
    OK(text_read_file(&text, "file", 10000));
    ck_assert_uint_eq(text.length, 10000);
    ck_assert_str_eq(text.data + 9997, "end");
    FAILS(text_read_file(&text, "file", 9999), KILN_ERR_INVALID, "limit of 9999 bytes");
    FAILS(text_read_file(&text, "/dev/zero", 9999), KILN_ERR_INVALID, "limit");
    FAILS(text_read_file(&text, "absent", 1), KILN_ERR_NOT_FOUND, "absent");
    FAILS(text_read_file(&text, ".", 1), KILN_ERR_IO, "directory");
}
END_TEST

TEST_GROUP(text)
{
    tcase_add_test(group, a_literal_escapes_all_that_a_compiler_could_misread);
    tcase_add_test(group, a_file_is_read_whole_up_to_its_limit);
}
