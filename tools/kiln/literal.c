#include "tools/kiln/literal.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define MAX_DEPTH 64

static json_t *read_value(const char **at, int depth);

static void skip_space(const char **at)
{
    for (;;) {
        *at += strspn(*at, " \t\f\r\n");
        if (**at == '#')
            *at += strcspn(*at, "\n");
        else if (starts_with(*at, "\\\n"))
            *at += 2;
        else
            return;
    }
}

static bool take(const char **at, const char *token)
{
    skip_space(at);
    if (!starts_with(*at, token))
        return false;
    *at += strlen(token);
    return true;
}

/* The opening quote of the string at `at`, or null. */
static const char *find_quote(const char *at)
{
    if (*at && strchr("uUrR", *at))
        at++;
    return *at == '\'' || *at == '"' ? at : NULL;
}

/* Escapes stay as they are: they occur only in the names of fields, which are never compared. */
static json_t *read_string(const char **at)
{
    struct text string = {0};
    for (const char *quote = find_quote(*at); quote; quote = find_quote(*at)) {
        const size_t marks = quote[1] == *quote && quote[2] == *quote ? 3 : 1;
        const char *end = quote + marks;
        while (*end && strncmp(end, quote, marks) != 0)
            end += *end == '\\' && end[1] ? 2 : 1;
        if (!*end) {
            text_free(&string);
            return NULL;
        }
        text_append(&string, quote + marks, (size_t)(end - quote) - marks);
        *at = end + marks;
        skip_space(at);
    }
    json_t *value = string.failed ? NULL : json_string_nocheck(text_string(&string));
    text_free(&string);
    return value;
}

/* Too large a number saturates, and is then refused as a shape. */
static json_t *read_integer(const char **at)
{
    char *end = NULL;
    const long long value = strtoll(*at, &end, strncasecmp(*at, "0x", 2) == 0 ? 16 : 10);
    if (end == *at)
        return NULL;
    *at = end + (*end == 'L'); /* Python 2's long */
    return json_integer(value);
}

static json_t *read_sequence(const char **at, const char *close, int depth)
{
    json_t *items = json_array();
    bool comma = true;
    while (!take(at, close)) {
        if (!comma || json_array_append_new(items, read_value(at, depth + 1)) != 0) {
            json_decref(items);
            return NULL;
        }
        comma = take(at, ",");
    }
    if (*close == ']' || comma || json_array_size(items) != 1)
        return items;
    json_t *parenthesised = json_incref(json_array_get(items, 0));
    json_decref(items);
    return parenthesised;
}

static json_t *read_value(const char **at, int depth)
{
    if (depth > MAX_DEPTH)
        return NULL;
    if (take(at, "("))
        return read_sequence(at, ")", depth);
    if (take(at, "["))
        return read_sequence(at, "]", depth);
    if (take(at, "True"))
        return json_true();
    if (take(at, "False"))
        return json_false();
    return find_quote(*at) ? read_string(at) : read_integer(at);
}

static bool read_member(const char **at, json_t *dictionary)
{
    json_auto_t *key = read_value(at, 0);
    if (!json_is_string(key) || !take(at, ":"))
        return false;
    skip_space(at);
    const char *start = *at;
    json_t *value = read_value(at, 0);
    json_t *source = json_stringn_nocheck(start, (size_t)(*at - start));
    json_t *member = json_pack("{s:o, s:o}", "value", value, "source", source);
    return json_object_set_new_nocheck(dictionary, json_string_value(key), member) == 0;
}

json_t *literal_read_dictionary(const char *text, const char **stop)
{
    json_auto_t *dictionary = json_object();
    *stop = text;
    if (!take(stop, "{"))
        return NULL;
    for (bool comma = true; !take(stop, "}"); comma = take(stop, ","))
        if (!comma || !read_member(stop, dictionary))
            return NULL;
    skip_space(stop);
    return **stop ? NULL : json_incref(dictionary);
}
