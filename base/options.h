/* The device options: one table that feeds parsing, messages and `kiln info`. */
#ifndef KILN_BASE_OPTIONS_H
#define KILN_BASE_OPTIONS_H

#include <kiln.h>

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

enum option_type {
    OPTION_TYPE_CHOICE,  /* the number is the index of the choice */
    OPTION_TYPE_COUNT,   /* a whole number */
    OPTION_TYPE_BYTES,   /* with K, M, G or T, in powers of 1024 */
    OPTION_TYPE_SECONDS, /* the number is in nanoseconds */
    OPTION_TYPE_TEXT
};

struct option_spec {
    const char *key, *variable; /* "rtc", "KILN_RTC" */
    const char *fallback;       /* the default, as a user would write it */
    const char *words[5];       /* the choices; for a number, at most one word that stands for 0 */
    const char *help;
    int64_t minimum, maximum;
    enum option_type type;
    bool settable; /* by kiln_device_set() */
};

extern const struct option_spec option_specs[OPTION_COUNT];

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

/* Reads a size such as 4096 or 1.5G, as the options that take one do. */
bool option_read_bytes(const char *text, int64_t *out);

#endif
