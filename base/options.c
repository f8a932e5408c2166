#include "base/options.h"

#include "base/clock.h"
#include "base/common.h"
#include "base/error.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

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
    [OPTION_CACHE_DIR] = {"cache_dir", "KILN_CACHE_DIR", "auto", {NULL},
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
    [OPTION_TRACE] = {"trace", "KILN_TRACE", "off", {NULL},
        "a file for a trace that Perfetto opens, or off", 0, 0, OPTION_TYPE_TEXT, false},
    [OPTION_SYMBOLS] = {"symbols", "KILN_SYMBOLS", "off", {"off", "on"},
        "whether files that name kernels for perf are left in /tmp",
        0, 0, OPTION_TYPE_CHOICE, false},
};
/* clang-format on */

/* Reads a non-negative decimal number, whatever the locale. Returns what follows it, or null. */
static const char *read_decimal(const char *text, double *out)
{
    const size_t length = strspn(text, "0123456789.eE+-");
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return NULL;
    char *end = NULL;
    *out = strtod_l(text, &end, plain);
    freelocale(plain);
    return end > text && end <= text + length && *out >= 0 ? end : NULL;
}

/* The factor for a suffix such as "", "M", "MB" or "MiB"; 0 for anything else. */
static double byte_unit(const char *suffix)
{
    static const char letters[] = "KMGT";
    if (*suffix == '\0' || strcasecmp(suffix, "B") == 0)
        return 1;
    const char *letter = strchr(letters, toupper((unsigned char)*suffix++));
    if (!letter || (*suffix && strcasecmp(suffix, "B") != 0 && strcasecmp(suffix, "iB") != 0))
        return 0;
    return (double)(INT64_C(1024) << (10 * (letter - letters)));
}

static bool read_number(const struct option_spec *spec, const char *text, int64_t *out)
{
    double number = 0;
    const char *rest = read_decimal(text, &number);
    if (!rest)
        return false;
    double unit = *rest == '\0';
    if (spec->type == OPTION_TYPE_BYTES)
        unit = byte_unit(rest);
    else if (spec->type == OPTION_TYPE_SECONDS)
        unit *= (double)SECOND;
    number *= unit;
    if (unit == 0 || number < (double)spec->minimum || number > (double)spec->maximum)
        return false;
    *out = (int64_t)number;
    return unit > 1 || (double)*out == number;
}

bool option_read_bytes(const char *text, int64_t *out)
{
    return read_number(&option_specs[OPTION_CACHE_SIZE], text, out);
}

static kiln_status refuse_value(const struct option_spec *spec, const char *name, const char *text)
{
    struct text valid = {0};
    for (const char *const *word = spec->words; *word; word++)
        text_add_item(&valid, *word);
    if (spec->type != OPTION_TYPE_CHOICE && valid.length > 0)
        text_add(&valid, ", or ");
    if (spec->type == OPTION_TYPE_SECONDS)
        text_add(&valid, "a positive number of seconds, such as 2.5");
    else if (spec->type == OPTION_TYPE_TEXT)
        text_add(&valid, "a path");
    else if (spec->type == OPTION_TYPE_COUNT)
        text_format(&valid, "%" PRId64 " to %" PRId64, spec->minimum, spec->maximum);
    else if (spec->type == OPTION_TYPE_BYTES)
        text_format(&valid, "a size such as 4096, 64K or 1.5G, from %" PRId64 " to %" PRId64 "G",
                    spec->minimum, spec->maximum >> 30);
    error_describe("%s cannot be \"%s\"; valid: %s", name, text, text_string(&valid));
    text_free(&valid);
    return KILN_ERR_INVALID;
}

static kiln_status parse_value(const struct option_spec *spec, const char *text,
                               enum option_origin origin, struct option_value *value)
{
    int64_t number = 0;
    while (spec->words[number] && strcmp(spec->words[number], text) != 0)
        number++;
    bool valid = spec->words[number] != NULL;
    if (spec->type == OPTION_TYPE_TEXT)
        valid = *text != '\0';
    else if (!valid && spec->type != OPTION_TYPE_CHOICE)
        valid = read_number(spec, text, &number);
    if (!valid)
        return refuse_value(spec, origin == ORIGIN_ENVIRONMENT ? spec->variable : spec->key, text);
    *value = (struct option_value){strdup(text), number, origin};
    return value->text ? KILN_OK : FAIL_NO_MEMORY();
}

kiln_status option_parse(const char *option, enum option_id *id, struct option_value *value)
{
    const size_t length = strcspn(option, "=");
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        const char *key = option_specs[i].key;
        if (strlen(key) != length || strncmp(key, option, length) != 0)
            continue;
        if (option[length] != '=')
            return FAIL(KILN_ERR_INVALID, "option %s has no value: write %s=VALUE", key, key);
        *id = (enum option_id)i;
        return parse_value(&option_specs[i], option + length + 1, ORIGIN_CALLER, value);
    }
    struct text keys = {0};
    for (size_t i = 0; i < OPTION_COUNT; i++)
        text_add_item(&keys, option_specs[i].key);
    error_describe("unknown device option \"%s\"; valid: %s", option, text_string(&keys));
    text_free(&keys);
    return KILN_ERR_INVALID;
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
