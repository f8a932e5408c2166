/* A device's options, its statistics and its log. */
#include "tests/conformance/harness.h"

#include <stdio.h>
#include <stdlib.h>

static kiln_status try_open(const char *name, const char *const *options)
{
    close_device();
    const kiln_status status = kiln_device_open(name, options, &device);
    ck_assert((status == KILN_OK) == (device != NULL));
    return status;
}

TEST(an_unknown_key_or_value_lists_the_valid_ones, ONE_MODE)
{
    static const char *const cases[][2] = {
        {"speed=high", "rtc, bake, threads"},
        {"", "rtc, bake, threads"},
        {"rtc=fast", "auto, tcc, native, off"},
        {"rtc", "rtc="},
        {"bake=maybe", "off, on"},
        {"log=", "warn"},
        {"timeout=-1", "seconds"},
        {"timeout=1,5", "seconds"},
        {"timeout=nan", "seconds"},
        {"memory_limit=12Q", "64K"},
        {"memory_limit=1e30", "64K"},
        {"threads=0", "1 to"},
        {"threads=1.5", "1 to"},
        {"constant_size=-1", "64K"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        FAILS(kiln_device_set(device, cases[i][0]), KILN_ERR_INVALID, cases[i][1]);
    FAILS(kiln_device_set(device, "threads=2"), KILN_ERR_INVALID, "kiln_device_open");
    FAILS(kiln_device_stat(device, "speed", &(int64_t){0}), KILN_ERR_NOT_FOUND, "compiles.tcc");
    ck_assert_int_eq(read_cell(new_cell()), 0);
    for (size_t i = 0; i < COUNT(cases); i++)
        FAILS(try_open(backend->name, OPTIONS("log=off", cases[i][0])), KILN_ERR_INVALID,
              cases[i][1]);
    FAILS(try_open("abacus", NULL), KILN_ERR_NOT_FOUND, backend->name);
}

TEST(every_option_takes_its_documented_values, ONE_MODE)
{
    reopen(OPTIONS("bake=on", "threads=3", "memory_limit=2G", "timeout=100", "cc=cc",
                   "cache_dir=off", "cache_size=1G", "memory_cache_size=256M", "constant_size=64K",
                   "check=off", "log=warn"));
    if (backend->traits & ON_CPU)
        ck_assert_int_eq(statistic("threads"), 3);
    static const char *const counters[] = {"launches",        "compiles.tcc",
                                           "compiles.native", "cache.memory.hits",
                                           "cache.disk.hits", "cache.misses"};
    for (size_t i = 0; i < COUNT(counters); i++)
        ck_assert_int_eq(statistic(counters[i]), 0);
}

TEST(an_option_not_given_comes_from_the_environment, ONE_MODE | ON_CPU)
{
    setenv("KILN_THREADS", "5", 1);
    setenv("KILN_MEMORY_LIMIT", "1K", 1);
    setenv("KILN_TIMEOUT", "", 1);
    OK(try_open(backend->name, NULL));
    ck_assert_int_eq(statistic("threads"), 5);
    FAILS(kiln_malloc(device, 1025, &(void *){NULL}), KILN_ERR_NO_MEMORY, "memory_limit");

    setenv("KILN_THREADS", "many", 1);
    FAILS(try_open(backend->name, NULL), KILN_ERR_INVALID, "KILN_THREADS");
    OK(try_open(backend->name, OPTIONS("threads=2")));
    ck_assert_int_eq(statistic("threads"), 2);
}

static bool has_separate_memory(const char *name)
{
    OK(try_open(name, NULL));
    kiln_stream *own = new_stream();
    return kiln_zero(own, host_zeros(1), 1) != KILN_OK;
}

TEST(a_null_name_takes_the_device_from_the_environment_else_cpu, ONE_MODE)
{
    ck_assert(has_separate_memory(NULL));
    setenv("KILN_DEVICE", backend->name, 1);
    ck_assert(has_separate_memory(NULL) == !!(backend->traits & SEPARATE_MEMORY));
    setenv("KILN_DEVICE", "abacus", 1);
    FAILS(try_open(NULL, NULL), KILN_ERR_NOT_FOUND, "KILN_DEVICE");
    ck_assert(has_separate_memory("cpu"));
}

static void note_level(void *user, kiln_log_level level, const char *message)
{
    ASSERT_CONTAINS(message, "step");
    *(int *)user |= 1 << (level - KILN_LOG_WARN);
}

/* Gives cause for a message of each level. Returns a bit for each level that was heard. */
static int levels_heard(const char *option, kiln_log_callback callback)
{
    int heard = 0;
    kiln_log_set_callback(callback, &heard);
    reopen(OPTIONS("rtc=tcc", option));
    raise_on(stream, 1);
    close_device();
    kiln_log_set_callback(NULL, NULL);
    return heard;
}

TEST(the_log_goes_to_the_callback_or_standard_error_and_heeds_its_level, ONE_MODE | ON_CPU)
{
    ck_assert_ptr_nonnull(freopen("log", "w", stderr));
    ck_assert_int_eq(levels_heard("log=off", note_level), 0);
    ck_assert_int_eq(levels_heard(NULL, note_level), 1);
    ck_assert_int_eq(levels_heard("log=info", note_level), 3);
    ck_assert_int_eq(levels_heard("log=debug", note_level), 7);
    fflush(stderr);
    ck_assert_str_eq(test_read("log", NULL), "");
    levels_heard(NULL, NULL);
    fflush(stderr);
    ASSERT_CONTAINS(test_read("log", NULL), "`step` raised error 1");
}
