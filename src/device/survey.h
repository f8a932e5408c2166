/* What the tuner asks of a source, which need not compile until it is given defines. */
#ifndef KILN_DEVICE_SURVEY_H
#define KILN_DEVICE_SURVEY_H

#include "base/document.h"
#include "cache/key.h"

struct survey;

/* Reads the library's program of that name or, if `library` is null, the file at `path`. */
kiln_status survey_take(const char *path, const char *library, const char *const *options,
                        struct survey **out);
void survey_destroy(struct survey *survey);

/* What a tuned file knows the source by, where the members of `tuned` are the tuned defines. */
struct key survey_key(const struct survey *survey, json_t *tuned);

/* Whether any of its files, or any define, has that identifier. */
bool survey_mentions(const struct survey *survey, const char *name);

/* Adds what the macro `name` stands for at the end of the source, if anything. */
kiln_status survey_macro(const struct survey *survey, bool is_for_gpu, const char *name,
                         struct text *out);

#endif
