/* Reading the benchmark's JSON. A member that is missing, or of another type, ends the program. */
#ifndef KILN_BENCH_RESULTS_H
#define KILN_BENCH_RESULTS_H

#include "bench/support.h"

#include <jansson.h>

/* Walks an object's array, and counts in ITEM_index. */
#define JSON_EACH(item, object, key)                                                               \
    for (size_t item##_index = 0;                                                                  \
         ((item) = json_array_get(json_object_get(object, key), item##_index)); item##_index++)

static inline const json_t *member_of(const json_t *object, const char *key, bool is_text)
{
    const json_t *member = json_object_get(object, key);
    if (is_text ? !json_is_string(member) : !json_is_number(member))
        stop("this is not the benchmark's JSON: \"%s\" is missing", key);
    return member;
}

static inline const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(member_of(object, key, true));
}

static inline double number_of(const json_t *object, const char *key)
{
    return json_number_value(member_of(object, key, false));
}

static inline const json_t *first_of(const json_t *object, const char *key)
{
    return json_array_get(json_object_get(object, key), 0);
}

/* Half the range between a figure's quartiles, in percent of its median. */
static inline double percent_spread(const json_t *figure)
{
    return 50 * (number_of(figure, "high") - number_of(figure, "low")) /
           number_of(figure, "median");
}

#endif
