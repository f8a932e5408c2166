#include "base/options.h"

#include "base/clock.h"
#include "base/common.h"
#include "base/error.h"

#include <stdlib.h>
#include <string.h>

#define MAX_BYTES (INT64_C(1) << 60)

/* clang-format off */
const struct option_spec option_specs[OPTION_COUNT] = {
    [OPTION_RTC] = {"rtc", "KILN_RTC", "auto", {"auto", "tcc", "native", "off"},
        "which tiers may run", 0, 0, OPTION_TYPE_CHOICE, true},
    [OPTION_BAKE] = {"bake", "KILN_BAKE", "on", {"off", "on"},
        "whether parameters are compiled in", 0, 0, OPTION_TYPE_CHOICE, true},
    [OPTION_THREADS] = {"threads", "KILN_THREADS", "all", {"all"},
        "how many blocks run at once", 1, 4096, OPTION_TYPE_COUNT, false},
    [OPTION_MEMORY_LIMIT] = {"memory_limit", "KILN_MEMORY_LIMIT", "none", {"none"},
        "the most device memory", 1, MAX_BYTES, OPTION_TYPE_BYTES, true},
    [OPTION_TIMEOUT] = {"timeout", "KILN_TIMEOUT", "none", {"none"},
        "how long a sync waits", 1, 1000000000 * SECOND, OPTION_TYPE_SECONDS, true},
    [OPTION_CC] = {"cc", "KILN_CC", "auto", {NULL},
        "the native compiler; auto is the first of cc, gcc and clang on the PATH",
        0, 0, OPTION_TYPE_TEXT, false},
    [OPTION_CACHE_DIR] = {"cache_dir", "KILN_CACHE_DIR", "auto", {"off"},
        "the disk cache, or off; auto is $XDG_CACHE_HOME/kiln or ~/.cache/kiln",
        0, 0, OPTION_TYPE_TEXT, false},
    [OPTION_CACHE_SIZE] = {"cache_size", "KILN_CACHE_SIZE", "1G", {NULL},
        "the most that the disk cache holds; 0 only reads it",
        0, MAX_BYTES, OPTION_TYPE_BYTES, false},
    [OPTION_CACHE_MISS] = {"cache_miss", "KILN_CACHE_MISS", "build", {"build", "error"},
        "what follows when a kernel is not in the disk cache", 0, 0, OPTION_TYPE_CHOICE, true},
    [OPTION_MEMORY_CACHE_SIZE] = {"memory_cache_size", "KILN_MEMORY_CACHE_SIZE", "256M", {NULL},
        "the most compiled code kept for reuse", 0, MAX_BYTES, OPTION_TYPE_BYTES, true},
    [OPTION_CONSTANT_SIZE] = {"constant_size", "KILN_CONSTANT_SIZE", "64K", {NULL},
        "the size of constant memory", 0, INT64_C(1) << 30, OPTION_TYPE_BYTES, false},
    [OPTION_CHECK] = {"check", "KILN_CHECK", "off", {"off", "on"},
        "whether to look for mistakes that a GPU would punish", 0, 0, OPTION_TYPE_CHOICE, false},
    [OPTION_LOG] = {"log", "KILN_LOG", "warn", {"off", "warn", "info", "debug"},
        "what is logged", 0, 0, OPTION_TYPE_CHOICE, true},
    [OPTION_TRACE] = {"trace", "KILN_TRACE", "off", {"off"},
        "a file for a trace that Perfetto opens, or off", 0, 0, OPTION_TYPE_TEXT, false},
    [OPTION_SYMBOLS] = {"symbols", "KILN_SYMBOLS", "off", {"off", "on"},
        "whether files that name kernels for perf are left in /tmp",
        0, 0, OPTION_TYPE_CHOICE, false},
};
/* clang-format on */

const struct option_table device_option_table = {"device option", option_specs, OPTION_COUNT, NULL};

static kiln_status parse_value(const struct option_spec *spec, const char *text,
                               enum option_origin origin, struct option_value *value)
{
    int64_t number = 0;
    TRY(option_read(spec, origin == ORIGIN_ENVIRONMENT ? spec->variable : spec->key, text,
                    &number));
    *value = (struct option_value){strdup(option_spell(spec, text)), number, origin};
    return value->text ? KILN_OK : FAIL_NO_MEMORY();
}

kiln_status option_parse(const char *option, enum option_id *id, struct option_value *value)
{
    const struct option_spec *spec = NULL;
    const char *text = NULL;
    TRY(option_find(&device_option_table, option, &spec, &text));
    *id = (enum option_id)(spec - option_specs);
    return parse_value(spec, text, ORIGIN_CALLER, value);
}

static kiln_status fill(struct options *options, const char *const *given)
{
    for (; given && *given; given++) {
        enum option_id id = OPTION_COUNT;
        struct option_value value;
        TRY(option_parse(*given, &id, &value));
        free(options->values[id].text);
        options->values[id] = value;
    }
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        const struct option_spec *spec = &option_specs[i];
        const char *inherited = secure_getenv(spec->variable);
        if (options->values[i].text)
            continue;
        if (inherited && *inherited)
            TRY(parse_value(spec, inherited, ORIGIN_ENVIRONMENT, &options->values[i]));
        else
            TRY(parse_value(spec, spec->fallback, ORIGIN_DEFAULT, &options->values[i]));
    }
    return KILN_OK;
}

kiln_status options_resolve(struct options *options, const char *const *given)
{
    *options = (struct options){0};
    const kiln_status status = fill(options, given);
    if (status != KILN_OK)
        options_free(options);
    return status;
}

void options_free(struct options *options)
{
    for (size_t i = 0; i < OPTION_COUNT; i++)
        free(options->values[i].text);
    *options = (struct options){0};
}
