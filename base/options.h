/* The device options: one table that feeds parsing, messages and `kiln info`. */
#ifndef KILN_BASE_OPTIONS_H
#define KILN_BASE_OPTIONS_H

#include "base/option.h"

enum option_id {
    OPTION_RTC,
    OPTION_BAKE,
    OPTION_THREADS,
    OPTION_MEMORY_LIMIT,
    OPTION_TIMEOUT,
    OPTION_CC,
    OPTION_CACHE_DIR,
    OPTION_CACHE_SIZE,
    OPTION_CACHE_MISS,
    OPTION_MEMORY_CACHE_SIZE,
    OPTION_CONSTANT_SIZE,
    OPTION_CHECK,
    OPTION_LOG,
    OPTION_TRACE,
    OPTION_SYMBOLS,
    OPTION_COUNT
};

enum rtc_mode { RTC_AUTO, RTC_TCC, RTC_NATIVE, RTC_OFF };

extern const struct option_spec option_specs[OPTION_COUNT];
extern const struct option_table device_option_table;

enum option_origin { ORIGIN_DEFAULT, ORIGIN_ENVIRONMENT, ORIGIN_CALLER };

struct option_value {
    char *text;
    int64_t number;
    enum option_origin origin;
};

struct options {
    struct option_value values[OPTION_COUNT];
};

/* Takes each option from `given`, else from the environment, else from its default. */
kiln_status options_resolve(struct options *options, const char *const *given);
void options_free(struct options *options);

/* Parses one "key=value". On success the caller frees `value->text`. */
kiln_status option_parse(const char *option, enum option_id *id, struct option_value *value);

#endif
