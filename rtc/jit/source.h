/* A program's text and options: all that a user gives a compiler. */
#ifndef KILN_RTC_JIT_SOURCE_H
#define KILN_RTC_JIT_SOURCE_H

#include "base/string_list.h"
#include "base/text.h"
#include "cache/key.h"
#include "lang/lang.h"

struct source_options {
    struct string_list folders; /* include= */
    struct string_list defines; /* NAME=VALUE, sorted, each name once */
    struct string_list cflags;
    struct string_list bounds; /* KERNEL=THREADS,MIN,FORCED */
    struct string_list kernels;
    struct string_list tuned; /* paths, of which the last counts: see src/device/tuning.h */
    enum { LANGUAGE_BY_NAME, LANGUAGE_KILN, LANGUAGE_CUDA } language;
    bool fast_math;
    bool checked; /* its builds are for check=on; set by module_obtain() */
};

struct source {
    char *name;
    struct snapshot snapshot;
    struct source_options options;
};

/* Adds a null-terminated array of program options, or null. Later ones override earlier ones. */
kiln_status source_options_add(struct source_options *options, const char *const *given);
void source_options_free(struct source_options *options);

/* Whether the two have the same defines and `math`, so that one build serves both. */
bool source_options_agree(const struct source_options *left, const struct source_options *right);

/* Splits one item of `bounds`. */
bool source_bounds_parse(const char *bounds, size_t *name_length, int64_t values[3]);

/* By language=, or else by its name's ending. */
bool source_is_cuda(const struct source *source);

/* As the front end takes it. It borrows from `source`. */
struct lang_source source_for_lang(const struct source *source);

/* For people: the defines as directives, and then each file after a #line. */
void source_write(const struct source *source, struct text *out);

/* Whether any of its files holds `text`. */
bool source_mentions(const struct source *source, const char *text);

struct key source_key(const struct source *source);

/* The same without the files' paths, unless the code can tell them: so that a program that has
 * moved, or is named by another path, still finds its builds. */
struct key source_code_key(const struct source *source);

void source_free(struct source *source);

#endif
