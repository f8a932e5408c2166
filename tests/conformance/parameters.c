/* Parameters, and the tiers that they are compiled into. */
#include "tests/conformance/harness.h"
#include "tests/conformance/kernels/settings.h"

#include <math.h>
#include <stdlib.h>

KERNEL_FILE(settings);

static const struct report *report_of(kiln_kernel *kernel)
{
    struct report *out = device_zeros(sizeof *out);
    OK(KILN_LAUNCH(stream, kernel, ONE_BLOCK, out));
    return download(out, sizeof *out);
}

static kiln_kernel *report_with(const kiln_param *params, size_t count)
{
    return specialize(load(settings_file, NULL), "report", params, count);
}

TEST(parameters_not_given_take_their_defaults_on_the_modes_tiers, EVERYWHERE)
{
    kiln_kernel *kernel = report_with(NULL, 0);
    ck_assert_int_eq(kiln_kernel_tier(kernel), mode->first_tier);
    const struct report *got = report_of(kernel);
    ck_assert_mem_eq(got->reals, ((double[]){0.1, -2, 0, 0, 0.1F}), sizeof got->reals);
    ck_assert_mem_eq(got->taps, (int16_t[6]){0}, sizeof got->taps);
    ck_assert(got->big == INT64_MAX && got->unsigned_big == 7);
    ck_assert(got->colour == GREEN && got->enabled == 1 && got->tile == 4 && got->tile_sum == 10);
    ck_assert(got->sample.count == 2 && got->sample.mean == 0.5);
    ck_assert(got->ratio_is_float);
    ck_assert_double_eq(got->ratio_squared, 0x1.47ae16p-7); /* 0.1f * 0.1f, rounded to a float */
    ck_assert_int_eq(got->tier, mode->first_tier);

    OK(kiln_kernel_wait(kernel));
    ck_assert_int_eq(kiln_kernel_tier(kernel), mode->best_tier);
    ck_assert_int_eq(report_of(kernel)->tier, mode->best_tier);
}

static void assert_exact_round_trip(bool baked)
{
    const double reals[] = {1.40023693379791, -0.0, 0x1p-1074, INFINITY, 0x1.8p-148};
    struct count_and_mean sample = {-9, 1e-300};
    int16_t taps[] = {INT16_MIN, '"', '\\' << 8 | '\n', '?' << 8 | '?'};
    kiln_kernel *kernel =
        report_with(PARAMS(kiln_param_float("d0", reals[0]), kiln_param_float("d1", reals[1]),
                           kiln_param_float("d2", reals[2]), kiln_param_float("d3", reals[3]),
                           kiln_param_float("ratio", reals[4]), kiln_param_int("big", INT64_MIN),
                           kiln_param_uint("unsigned_big", UINT64_MAX),
                           kiln_param_int("colour", BLUE), kiln_param_int("enabled", 0),
                           kiln_param_int("tile", 9), kiln_param_table("taps", taps, sizeof taps),
                           kiln_param_table("sample", &sample, sizeof sample)));
    int16_t expected_taps[6] = {0};
    memcpy(expected_taps, taps, sizeof taps);
    taps[0] = 0; /* the kernel has its own copy */

    const struct report *got = report_of(kernel);
    for (size_t i = 0; i < COUNT(reals); i++)
        ck_assert_msg(same_bits(got->reals[i], reals[i]), "%a is not %a", got->reals[i], reals[i]);
    ck_assert(!memcmp(got->taps, expected_taps, sizeof expected_taps));
    ck_assert(got->big == INT64_MIN && got->unsigned_big == UINT64_MAX);
    ck_assert(got->colour == BLUE && got->enabled == 0 && got->tile == 9 && got->tile_sum == 45);
    ck_assert(got->sample.count == -9 && got->sample.mean == 1e-300);
    ck_assert_int_eq(got->extent, baked && got->tier != KILN_TIER_AOT ? 9 : 32);
}

TEST(parameters_come_back_bit_for_bit_baked_or_not, EVERYWHERE)
{
    assert_exact_round_trip(true);
    OK(kiln_device_set(device, "bake=off"));
    assert_exact_round_trip(false);
}

TEST(a_decimal_comma_changes_no_parameter_literal_or_option, EVERYWHERE)
{
    test_use_decimal_comma();
    reopen(OPTIONS("timeout=100.5", "memory_limit=1.5K"));
    assert_exact_round_trip(true);
    ck_assert_double_eq(report_of(report_with(NULL, 0))->reals[0], 0.1);
    FAILS(kiln_malloc(device, 2000, &(void *){NULL}), KILN_ERR_NO_MEMORY, "1536");
}

static int64_t compiles(void)
{
    return statistic("compiles.tcc") + statistic("compiles.native");
}

TEST(only_the_values_of_parameters_decide_what_is_compiled, FROM_SOURCE)
{
    reopen(OPTIONS("cache_dir=off"));
    const kiln_param big = kiln_param_int("big", 5);
    const kiln_param zero = kiln_param_float("d0", 0);
    report_with(PARAMS(big, zero));
    report_with(PARAMS(zero, big));
    report_with(
        PARAMS(kiln_param_int("d0", 0), kiln_param_int("tile", 4), kiln_param_uint("big", 5)));
    ck_assert_int_eq(compiles(), 1);
    ck_assert_int_eq(statistic("cache.misses"), 1);
    ck_assert_int_eq(statistic("cache.memory.hits"), 2);
    ck_assert_int_eq(statistic("cache.disk.hits"), 0);
    kiln_kernel *negative = report_with(PARAMS(big, kiln_param_float("d0", -0.0)));
    ck_assert_int_eq(compiles(), 2);
    ck_assert(signbit(report_of(negative)->reals[0]));

    OK(kiln_device_set(device, "bake=off"));
    kiln_kernel *one = report_with(PARAMS(kiln_param_int("big", 1)));
    kiln_kernel *two = report_with(PARAMS(kiln_param_int("big", 2)));
    ck_assert_int_eq(compiles(), 3);
    ck_assert(report_of(one)->big == 1 && report_of(two)->big == 2);
}

TEST(wrong_parameters_and_kernels_are_refused_by_name, EVERYWHERE)
{
    static const int16_t taps[7];
    const struct {
        kiln_param param;
        const char *part;
    } cases[] = {
        {kiln_param_int("tile", 0), "1 to 32"},
        {kiln_param_int("tile", 33), "1 to 32"},
        {kiln_param_int("enabled", 2), "range"},
        {kiln_param_int("unsigned_big", -1), "range"},
        {kiln_param_uint("big", UINT64_MAX), "range"},
        {kiln_param_float("ratio", 1e300), "range"},
        {kiln_param_float("big", 1), "not a float"},
        {kiln_param_int("taps", 1), "table"},
        {kiln_param_table("taps", taps, sizeof taps), "capacity"},
        {kiln_param_table("taps", taps, 3), "elements of 2 bytes"},
        {kiln_param_table("taps", NULL, 2), "null"},
        {kiln_param_table("d0", taps, 8), "number"},
        {kiln_param_table("sample", taps, 8), "16 bytes"},
    };
    kiln_program *program = load(settings_file, NULL);
    kiln_kernel *kernel = NULL;
    for (size_t i = 0; i < COUNT(cases); i++) {
        FAILS(kiln_specialize(program, "report", &cases[i].param, 1, &kernel), KILN_ERR_INVALID,
              cases[i].part);
        ASSERT_CONTAINS(kiln_last_error(), cases[i].param.name);
    }
    const kiln_param big = kiln_param_int("big", 3);
    FAILS(kiln_specialize(program, "report", PARAMS(big, big), &kernel), KILN_ERR_INVALID, "twice");
    FAILS(kiln_specialize(program, "report", PARAMS(kiln_param_int(NULL, 1)), &kernel),
          KILN_ERR_INVALID, "null");
    FAILS(kiln_specialize(program, "report", PARAMS(kiln_param_int("tiles", 1)), &kernel),
          KILN_ERR_NOT_FOUND, "tile, taps");
    FAILS(kiln_specialize(program, "repo", NULL, 0, &kernel), KILN_ERR_NOT_FOUND, "report");
    ck_assert_int_eq(report_of(specialize(program, "report", &big, 1))->big, 3);
}

TEST(rtc_is_toggled_between_two_launches_of_one_handle, ONE_MODE | ON_CPU)
{
    static const char *const options[] = {"rtc=off", "rtc=tcc",  "rtc=native", "rtc=off",
                                          "rtc=tcc", "rtc=auto", "bake=off"};
    static const int tiers[] = {KILN_TIER_AOT, KILN_TIER_TCC,    KILN_TIER_NATIVE, KILN_TIER_AOT,
                                KILN_TIER_TCC, KILN_TIER_NATIVE, KILN_TIER_AOT};
    kiln_kernel *kernel = report_with(PARAMS(kiln_param_int("big", 11)));
    struct report *out = device_zeros(COUNT(options) * sizeof *out);
    struct gate *gate = hold(stream); /* a launch keeps the mode under which it was queued */
    for (size_t i = 0; i < COUNT(options); i++) {
        OK(kiln_device_set(device, options[i]));
        OK(KILN_LAUNCH(stream, kernel, ONE_BLOCK, out + i));
        ck_assert_int_eq(kiln_kernel_tier(kernel), tiers[i]);
    }
    release(gate);
    const struct report *got = download(out, COUNT(options) * sizeof *out);
    for (size_t i = 0; i < COUNT(options); i++) {
        ck_assert_int_eq(got[i].tier, tiers[i]);
        ck_assert_int_eq(got[i].big, 11);
    }
}

TEST(the_environment_chooses_the_tier_unless_an_option_does, ONE_MODE | ON_CPU)
{
    static const char *const names[] = {"off", "tcc", "native"};
    for (int tier = 0; tier < 3; tier++) {
        setenv("KILN_RTC", names[tier], 1);
        close_device();
        OK(kiln_device_open(backend->name, NULL, &device));
        stream = new_stream();
        ck_assert_int_eq(report_of(report_with(NULL, 0))->tier, tier);
        ck_assert_int_eq(compiles(), tier != KILN_TIER_AOT);
    }
    reopen(OPTIONS("rtc=tcc"));
    ck_assert_int_eq(report_of(report_with(NULL, 0))->tier, KILN_TIER_TCC);
}

TEST(rtc_off_runs_only_an_embedded_build_that_matches, ONE_MODE | ON_CPU)
{
    kiln_kernel *plain = specialize(compile("KILN_KERNEL(k) {}", NULL), "k", NULL, 0);
    OK(kiln_device_set(device, "rtc=off"));
    FAILS(KILN_LAUNCH(stream, plain, ONE_BLOCK), KILN_ERR_UNAVAILABLE, "rtc=off");
    FAILS(kiln_kernel_wait(plain), KILN_ERR_UNAVAILABLE, "kiln embed");
    kiln_program *programs[] = {load(settings_file, OPTIONS("define=X=1")),
                                load(settings_file, OPTIONS("math=fast")),
                                compile("KILN_KERNEL(report) {}", NULL)};
    for (size_t i = 0; i < COUNT(programs); i++)
        FAILS(kiln_specialize(programs[i], "report", NULL, 0, &(kiln_kernel *){NULL}),
              KILN_ERR_UNAVAILABLE, "rtc=off");
    OK(kiln_device_set(device, "rtc=auto"));
    OK(KILN_LAUNCH(stream, plain, ONE_BLOCK));
    ck_assert_int_eq(report_of(specialize(programs[0], "report", NULL, 0))->tier, KILN_TIER_TCC);
}
