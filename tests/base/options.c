#include "base/options.h"
#include "tests/support/test.h"

#include <stdlib.h>

static int64_t number_of(const char *option)
{
    enum option_id id = OPTION_COUNT;
    struct option_value value;
    OK(option_parse(option, &id, &value));
    free(value.text);
    return value.number;
}

START_TEST(sizes_and_times_are_read_as_people_write_them_in_any_locale)
{
    test_use_decimal_comma();
    ck_assert_int_eq(number_of("memory_limit=4096"), 4096);
    ck_assert_int_eq(number_of("memory_limit=64k"), 65536);
    ck_assert_int_eq(number_of("memory_limit=3MB"), 3145728);
    ck_assert_int_eq(number_of("memory_limit=1.5GiB"), 1610612736);
    ck_assert_int_eq(number_of("memory_limit=none"), 0);
    ck_assert_int_eq(number_of("timeout=0.25"), 250000000);
    ck_assert_int_eq(number_of("timeout=1e-3"), 1000000);
    ck_assert_int_eq(number_of("threads=12"), 12);
}
END_TEST

START_TEST(switches_take_the_usual_spellings)
{
    static const char *const spellings[][2] = {
        {"0", "1"}, {"false", "true"}, {"No", "Yes"}, {"OFF", "ON"}};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        struct options options;
        for (int is_on = 0; is_on < 2; is_on++)
            ck_assert_int_eq(number_of(test_format("check=%s", spellings[i][is_on])), is_on);
        ck_assert_int_eq(number_of(test_format("rtc=%s", spellings[i][0])), number_of("rtc=off"));
        ck_assert_int_eq(number_of(test_format("rtc=%s", spellings[i][1])), number_of("rtc=auto"));
        setenv("KILN_TRACE", spellings[i][0], 1);
        OK(options_resolve(&options, NULL));
        ck_assert_str_eq(options.values[OPTION_TRACE].text, "off");
        options_free(&options);
    }
    ck_assert_int_eq(number_of("threads=1"), 1);
}
END_TEST

START_TEST(a_bad_value_is_refused_with_the_valid_ones)
{
    static const char *const cases[][2] = {
        {"threads=0", "all, or 1 to 4096"},
        {"threads=1.5", "1 to 4096"},
        {"threads=-1", "1 to 4096"},
        {"threads=2x", "1 to 4096"},
        {"threads=0x10", "1 to 4096"},
        {"threads=", "1 to 4096"},
        {"threads", "threads=VALUE"},
        {"timeout=1,5", "seconds"},
        {"timeout=nan", "seconds"},
        {"timeout=0", "none, or"},
        {"memory_limit=1X", "64K"},
        {"memory_limit=1e30", "64K"},
        {"rtc=fast", "auto, tcc, native, off"},
        {"cc=", "a path"},
        {"thread=1", "valid: rtc, bake, threads"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        enum option_id id = OPTION_COUNT;
        struct option_value value;
        FAILS(option_parse(cases[i][0], &id, &value), KILN_ERR_INVALID, cases[i][1]);
    }
}
END_TEST

START_TEST(the_caller_overrides_the_environment_which_overrides_the_default)
{
    setenv("KILN_RTC", "nonsense", 1);
    setenv("KILN_THREADS", "3", 1);
    setenv("KILN_BAKE", "", 1);
    struct options options;
    FAILS(options_resolve(&options, NULL), KILN_ERR_INVALID, "KILN_RTC cannot be \"nonsense\"");
    OK(options_resolve(&options, OPTIONS("rtc=off", "rtc=tcc")));
    ck_assert_int_eq(options.values[OPTION_RTC].number, RTC_TCC);
    ck_assert_int_eq(options.values[OPTION_RTC].origin, ORIGIN_CALLER);
    ck_assert_int_eq(options.values[OPTION_THREADS].number, 3);
    ck_assert_int_eq(options.values[OPTION_THREADS].origin, ORIGIN_ENVIRONMENT);
    ck_assert_str_eq(options.values[OPTION_BAKE].text, "on");
    ck_assert_int_eq(options.values[OPTION_BAKE].origin, ORIGIN_DEFAULT);
    options_free(&options);
}
END_TEST

TEST_GROUP(options)
{
    tcase_add_test(group, sizes_and_times_are_read_as_people_write_them_in_any_locale);
    tcase_add_test(group, switches_take_the_usual_spellings);
    tcase_add_test(group, a_bad_value_is_refused_with_the_valid_ones);
    tcase_add_test(group, the_caller_overrides_the_environment_which_overrides_the_default);
}
