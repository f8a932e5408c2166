#include "base/option.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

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
        text_add(&valid, spec->variable ? "a path" : "a name");
    else if (spec->type == OPTION_TYPE_COUNT)
        text_format(&valid, "%" PRId64 " to %" PRId64, spec->minimum, spec->maximum);
    else if (spec->type == OPTION_TYPE_BYTES)
        text_format(&valid, "a size such as 4096, 64K or 1.5G, from %" PRId64 " to %" PRId64 "G",
                    spec->minimum, spec->maximum >> 30);
    error_describe("%s cannot be \"%s\"; valid: %s", name, text, text_string(&valid));
    text_free(&valid);
    return KILN_ERR_INVALID;
}

static bool is_among(const char *text, const char *const *words)
{
    while (*words && strcasecmp(*words, text) != 0)
        words++;
    return *words != NULL;
}

const char *option_spell(const struct option_spec *spec, const char *text)
{
    const char *word = NULL;
    if (is_among(text, (const char *const[]){"off", "0", "false", "no", NULL}))
        word = "off";
    else if (is_among(text, (const char *const[]){"on", "1", "true", "yes", NULL}) &&
             spec->type == OPTION_TYPE_CHOICE)
        word = is_among("auto", spec->words) ? "auto" : "on";
    for (const char *const *own = spec->words; *own; own++)
        if (strcasecmp(*own, text) == 0 || (word && strcmp(*own, word) == 0))
            return *own;
    return text;
}

kiln_status option_read(const struct option_spec *spec, const char *name, const char *text,
                        int64_t *number)
{
    int64_t read = 0;
    text = option_spell(spec, text);
    while (spec->words[read] && strcmp(spec->words[read], text) != 0)
        read++;
    bool valid = spec->words[read] != NULL;
    if (spec->type == OPTION_TYPE_TEXT)
        valid = *text != '\0';
    else if (!valid && spec->type != OPTION_TYPE_CHOICE)
        valid = read_number(spec, text, &read);
    if (!valid)
        return refuse_value(spec, name, text);
    *number = read;
    return KILN_OK;
}

static kiln_status refuse_key(const char *what, const struct option_table *tables,
                              const char *option)
{
    struct text keys = {0};
    for (const struct option_table *table = tables; table; table = table->next)
        for (size_t i = 0; i < table->count; i++)
            text_add_item(&keys, table->specs[i].key);
    error_describe("unknown %s \"%s\"; valid: %s", what, option, text_string(&keys));
    text_free(&keys);
    return KILN_ERR_INVALID;
}

kiln_status option_find(const struct option_table *table, const char *option,
                        const struct option_spec **spec, const char **text)
{
    const char *what = table->what;
    const size_t length = strcspn(option, "=");
    for (const struct option_table *part = table; part; part = part->next) {
        for (*spec = part->specs; *spec < part->specs + part->count; ++*spec) {
            const char *key = (*spec)->key;
            if (strlen(key) != length || strncmp(key, option, length) != 0)
                continue;
            if (option[length] != '=')
                return FAIL(KILN_ERR_INVALID, "option %s has no value: write %s=VALUE", key, key);
            *text = option + length + 1;
            return KILN_OK;
        }
    }
    return refuse_key(what, table, option);
}

kiln_status option_read_all(const struct option_table *table, const char *const *given,
                            int64_t *numbers, const char **texts)
{
    for (; given && *given; given++) {
        const struct option_spec *spec = NULL;
        const char *text = NULL;
        TRY(option_find(table, *given, &spec, &text));
        TRY(option_read(spec, spec->key, text, &numbers[spec - table->specs]));
        if (texts)
            texts[spec - table->specs] = option_spell(spec, text);
    }
    return KILN_OK;
}
