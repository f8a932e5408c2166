#include "rtc/jit/source.h"

#include "base/error.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

/* Whether text is safe as the rest of a #define: it may not swallow the lines after it. */
static bool stays_on_its_line(const char *text)
{
    size_t length = strlen(text);
    while (length > 0 && strchr(" \t\f\v", text[length - 1]))
        length--;
    if (strpbrk(text, "\r\n") || (length > 0 && text[length - 1] == '\\'))
        return false;
    char quote = 0;
    for (; *text; text++) {
        if (quote && *text == '\\')
            text++;
        else if (quote)
            quote = (char)(*text == quote ? 0 : quote);
        else if (*text == '"' || *text == '\'')
            quote = *text;
        else if (starts_with(text, "/*") && !(text = strstr(text + 2, "*/")))
            return false;
    }
    return quote == 0;
}

static int compare_macros(const char *left, const char *right)
{
    const size_t left_length = identifier_length(left);
    const size_t right_length = identifier_length(right);
    return left_length != right_length ? (left_length < right_length ? -1 : 1)
                                       : strncmp(left, right, left_length);
}

/* `define` is NAME, NAME=VALUE or NAME(PARAMETERS)=VALUE. As with cc -D, NAME alone is 1. */
static kiln_status add_define(struct string_list *defines, const char *define)
{
    size_t head = identifier_length(define);
    if (head > 0 && define[head] == '(' && define[head + strcspn(define + head, "=)")] == ')')
        head += strcspn(define + head, ")") + 1;
    if (head == 0 || (define[head] != '=' && define[head] != '\0'))
        return FAIL(KILN_ERR_INVALID, "define=%s: write define=NAME=VALUE, where NAME is a C name",
                    define);
    if (!stays_on_its_line(define))
        return FAIL(
            KILN_ERR_INVALID,
            "define=%s: a value holds no newline, open quote, open comment or last backslash",
            define);
    struct text whole = {0};
    text_format(&whole, "%s%s", define, define[head] ? "" : "=1");
    TRY(text_check(&whole));
    const kiln_status status = string_list_add(defines, whole.data);
    text_free(&whole);
    TRY(status);

    char **items = defines->items;
    char *added = items[defines->count - 1];
    size_t place = 0;
    for (size_t end = defines->count - 1; place < end;) {
        const size_t middle = (place + end) / 2;
        if (compare_macros(items[middle], added) < 0)
            place = middle + 1;
        else
            end = middle;
    }
    if (items[place] != added && compare_macros(items[place], added) == 0) {
        free(items[place]);
        items[--defines->count] = NULL;
    } else {
        memmove(items + place + 1, items + place, (defines->count - 1 - place) * sizeof *items);
    }
    items[place] = added;
    return KILN_OK;
}

bool source_bounds_parse(const char *bounds, size_t *name_length, int64_t values[3])
{
    *name_length = identifier_length(bounds);
    const char *rest = bounds + *name_length;
    for (int i = 0; i < 3; i++) {
        if (*rest++ != (i == 0 ? '=' : ',') || *rest < '0' || *rest > '9')
            return false;
        char *end = NULL;
        values[i] = strtoll(rest, &end, 10);
        if (values[i] > INT32_MAX)
            return false;
        rest = end;
    }
    return *name_length > 0 && *rest == '\0';
}

/* What follows `key` in `option`, or null. */
static const char *value_of(const char *option, const char *key)
{
    return starts_with(option, key) ? option + strlen(key) : NULL;
}

static kiln_status add_option(struct source_options *options, const char *option)
{
    const char *value = value_of(option, "define=");
    if (value)
        return add_define(&options->defines, value);
    value = value_of(option, "include=");
    if (value && *value)
        return string_list_add(&options->folders, value);
    value = value_of(option, "cflag=");
    if (value && *value)
        return string_list_add(&options->cflags, value);
    value = value_of(option, "bounds=");
    if (value && source_bounds_parse(value, &(size_t){0}, (int64_t[3]){0}))
        return string_list_add(&options->bounds, value);
    value = value_of(option, "kernel=");
    if (value && *value)
        return string_list_add(&options->kernels, value);
    value = value_of(option, "tuned=");
    if (value && *value)
        return string_list_add(&options->tuned, value);
    value = value_of(option, "language=");
    if (value && (strcmp(value, "kiln") == 0 || strcmp(value, "cuda") == 0)) {
        options->language = *value == 'c' ? LANGUAGE_CUDA : LANGUAGE_KILN;
        return KILN_OK;
    }
    value = value_of(option, "math=");
    if (value && (strcmp(value, "strict") == 0 || strcmp(value, "fast") == 0)) {
        options->fast_math = *value == 'f';
        return KILN_OK;
    }
    return FAIL(KILN_ERR_INVALID,
                "\"%s\" is not a program option; valid: include=DIR, define=NAME=VALUE, "
                "math=strict, math=fast, cflag=FLAG, bounds=KERNEL=THREADS,MIN,FORCED, "
                "language=kiln, language=cuda, kernel=NAME, tuned=FILE",
                option);
}

kiln_status source_options_add(struct source_options *options, const char *const *given)
{
    for (; given && *given; given++)
        TRY(add_option(options, *given));
    return KILN_OK;
}

void source_options_free(struct source_options *options)
{
    string_list_free(&options->folders);
    string_list_free(&options->defines);
    string_list_free(&options->cflags);
    string_list_free(&options->bounds);
    string_list_free(&options->kernels);
    string_list_free(&options->tuned);
}

bool source_options_agree(const struct source_options *left, const struct source_options *right)
{
    if (left->fast_math != right->fast_math || left->defines.count != right->defines.count)
        return false;
    for (size_t i = 0; i < left->defines.count; i++)
        if (strcmp(left->defines.items[i], right->defines.items[i]) != 0)
            return false;
    return true;
}

void source_write(const struct source *source, struct text *out)
{
    text_add(out, "#line 1 \"<defines>\"\n");
    for (char *const *define = string_list_array(&source->options.defines); *define; define++) {
        const char *equals = strchr(*define, '=');
        text_format(out, "#define %.*s %s\n", (int)(equals - *define), *define, equals + 1);
    }
    for (size_t i = 0; i < source->snapshot.file_count; i++) {
        const struct source_file *file = source->snapshot.files[i];
        text_add(out, "#line 1 ");
        text_add_literal(out, file->path, strlen(file->path));
        text_format(out, "\n%s\n", file->text.data);
    }
}

bool source_is_cuda(const struct source *source)
{
    const char *ending = strrchr(source->name, '.');
    if (source->options.language != LANGUAGE_BY_NAME)
        return source->options.language == LANGUAGE_CUDA;
    return ending && (strcasecmp(ending, ".cu") == 0 || strcasecmp(ending, ".cuh") == 0);
}

struct lang_source source_for_lang(const struct source *source)
{
    return (struct lang_source){&source->snapshot,
                                string_list_array(&source->options.defines),
                                string_list_array(&source->options.cflags),
                                string_list_array(&source->options.kernels),
                                source_is_cuda(source),
                                source->options.checked};
}

bool source_mentions(const struct source *source, const char *text)
{
    for (size_t i = 0; i < source->snapshot.file_count; i++)
        if (strstr(source->snapshot.files[i]->text.data, text))
            return true;
    return false;
}

static void add_list(struct key *key, const struct string_list *list)
{
    key_add(key, &(const uint64_t){htole64(list->count)}, sizeof(uint64_t));
    for (size_t i = 0; i < list->count; i++)
        key_add_string(key, list->items[i]);
}

/* The folders have done their work in the snapshot, and bounds do not reach a CPU's code. */
static struct key with_options(struct key key, const struct source_options *options)
{
    add_list(&key, &options->defines);
    add_list(&key, &options->cflags);
    key_add_string(&key, options->fast_math ? "fast" : "strict");
    if (options->checked)
        key_add_string(&key, "checked");
    return key;
}

static struct key key_of(const struct source *source, bool with_paths)
{
    const struct snapshot *snapshot = &source->snapshot;
    struct key key = {0};
    for (size_t i = 0; i < snapshot->file_count; i++) {
        key_add_string(&key, with_paths ? snapshot->files[i]->path : "");
        key_add_string(&key, snapshot->files[i]->text.data);
    }
    for (size_t i = 0; i < snapshot->inclusion_count; i++) {
        const struct inclusion *inclusion = snapshot->inclusions[i];
        if (!inclusion->found)
            continue;
        const uint64_t numbers[] = {htole64(inclusion->from->number),
                                    htole64(inclusion->found->number)};
        key_add(&key, numbers, sizeof numbers);
        key_add_string(&key, inclusion->name);
    }
    if (source_is_cuda(source))
        key_add_string(&key, "cuda");
    return with_options(key, &source->options);
}

struct key source_key(const struct source *source)
{
    struct key key = key_of(source, true);
    add_list(&key, &source->options.kernels);
    return key;
}

static bool can_tell_paths(const struct source *source)
{
    /* __FILE__, __FILE_NAME__, __BASE_FILE__ and __builtin_FILE, and assert(). */
    bool can = source_mentions(source, "_FILE") ||
               source_mentions(source, source_is_cuda(source) ? "assert" : "assert.h");
    const struct string_list *const lists[] = {&source->options.defines, &source->options.cflags};
    for (size_t i = 0; i < 2; i++)
        for (char *const *item = string_list_array(lists[i]); *item; item++)
            can |= strstr(*item, "_FILE") != NULL;
    return can;
}

struct key source_code_key(const struct source *source)
{
    return key_of(source, can_tell_paths(source) || source->options.checked);
}

void source_free(struct source *source)
{
    free(source->name);
    snapshot_free(&source->snapshot);
    source_options_free(&source->options);
    *source = (struct source){0};
}
