#include "src/chain/words.h"

#include "base/error.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

const char *option_value_of(const char *option, const char *key)
{
    const size_t length = strlen(key);
    return strncmp(option, key, length) == 0 && option[length] == '=' ? option + length + 1 : NULL;
}

kiln_status option_choose(const char *key, const char *value, const char *choices, int *out)
{
    const char *word = choices;
    for (int position = 0; *word; position++) {
        const size_t length = strcspn(word, "|");
        if (strlen(value) == length && memcmp(word, value, length) == 0) {
            *out = position;
            return KILN_OK;
        }
        word += length + (word[length] == '|');
    }
    return FAIL(KILN_ERR_INVALID, "%s cannot be \"%s\"; valid: %s", key, value, choices);
}

kiln_status setting_read(const struct setting *settings, const char *option, bool *found)
{
    for (const struct setting *setting = settings; setting->key; setting++) {
        const char *value = option_value_of(option, setting->key);
        if (!value)
            continue;
        *found = true;
        return setting->choices
                   ? option_choose(setting->key, value, setting->choices, setting->choice)
                   : name_copy(setting->name, setting->key, value);
    }
    *found = false;
    return KILN_OK;
}

static kiln_status refuse_option(const struct setting *settings, const char *option)
{
    struct text valid = {0};
    for (const struct setting *setting = settings; setting->key; setting++) {
        text_add_item(&valid, setting->key);
        text_format(&valid, "=%s", setting->choices ? setting->choices : "NAME");
    }
    error_describe("unknown option \"%s\"; valid: %s", option, text_string(&valid));
    text_free(&valid);
    return KILN_ERR_INVALID;
}

kiln_status settings_read(const struct setting *settings, const char *const *options)
{
    for (; options && *options; options++) {
        bool found = false;
        TRY(setting_read(settings, *options, &found));
        if (!found)
            return refuse_option(settings, *options);
    }
    return KILN_OK;
}

kiln_status name_copy(char out[NAME_BYTES], const char *what, const char *name)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    if (!name)
        return FAIL(KILN_ERR_INVALID, "the %s name is null", what);
    const size_t length = strspn(name, allowed);
    if (length == 0 || length >= NAME_BYTES || name[length] != '\0')
        return FAIL(KILN_ERR_INVALID,
                    "\"%.80s\" is not a valid %s name: use 1 to %d letters, digits, `_` or `-`",
                    name, what, NAME_BYTES - 1);
    memcpy(out, name, length + 1);
    return KILN_OK;
}

void *roster_find(const struct roster *roster, const char *name)
{
    for (size_t i = 0; i < roster->count; i++)
        if (strcmp(roster->items[i], name) == 0)
            return roster->items[i];
    return NULL;
}

kiln_status roster_add(struct roster *roster, const char *what, const void *item, size_t bytes)
{
    if (what && roster_find(roster, item))
        return FAIL(KILN_ERR_INVALID, "there already is a %s `%s`", what, (const char *)item);
    void **items = reallocarray(roster->items, roster->count + 1, sizeof *items);
    if (!items)
        return FAIL_NO_MEMORY();
    roster->items = items;
    items[roster->count] = malloc(bytes);
    if (!items[roster->count])
        return FAIL_NO_MEMORY();
    memcpy(items[roster->count++], item, bytes);
    return KILN_OK;
}

void *roster_last(const struct roster *roster)
{
    return roster->count > 0 ? roster->items[roster->count - 1] : NULL;
}

void roster_free(struct roster *roster)
{
    for (size_t i = 0; i < roster->count; i++)
        free(roster->items[i]);
    free(roster->items);
    *roster = (struct roster){0};
}
