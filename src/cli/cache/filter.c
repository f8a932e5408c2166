#include "src/cli/cache/filter.h"

#include "base/clock.h"
#include "src/cli/cache/catalog.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

kiln_status filter_read(struct filter *filter, struct request *request)
{
    int64_t older = -1, newer = -1;
    TRY(request_age(request, FLAG_OLDER_THAN, &older));
    TRY(request_age(request, FLAG_NEWER_THAN, &newer));
    const int64_t now = clock_wall();
    *filter = (struct filter){request, newer < 0 ? -HUGE_VAL : (double)(now - newer) / SECOND,
                              older < 0 ? HUGE_VAL : (double)(now - older) / SECOND};
    return KILN_OK;
}

/* A name such as a[1].c is tried as it stands too. */
static bool matches_any(const struct words *patterns, const char *name)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (strcmp(patterns->items[i], name) == 0 || fnmatch(patterns->items[i], name, 0) == 0)
            return true;
    return patterns->count == 0;
}

/* The value ends at a blank. As numbers, 0.50 is 0.5. */
static bool is_same_value(const char *value, const char *wanted)
{
    const size_t length = strcspn(value, " ");
    char *value_end = NULL, *wanted_end = NULL;
    if (strncmp(value, wanted, length) == 0 && !wanted[length])
        return true;
    return strtold(value, &value_end) == strtold(wanted, &wanted_end) &&
           value_end == value + length && !*wanted_end;
}

static bool has_value(const char *values, const char *assignment)
{
    const size_t name_length = strcspn(assignment, "=") + 1;
    for (; *values; values += strcspn(values, " "), values += *values == ' ')
        if (strncmp(values, assignment, name_length) == 0)
            return is_same_value(values + name_length, assignment + name_length);
    return false;
}

bool filter_passes(const struct filter *filter, const json_t *facts)
{
    const struct request *request = filter->request;
    const double used = report_number_at(facts, "last_used");
    const char *file = report_text_at(facts, "file");
    if (used < filter->used_after || used >= filter->used_before)
        return false;
    if (!json_object_get(facts, "kernel"))
        return true;
    if (!matches_any(&request->kernels, report_text_at(facts, "kernel")) ||
        !(matches_any(&request->files, file) || matches_any(&request->files, path_last_part(file))))
        return false;
    SCOPED(text) values = {0};
    if (request->baked.count > 0)
        facts_add_values(facts, &values);
    for (size_t i = 0; i < request->baked.count; i++)
        if (!has_value(text_string(&values), request->baked.items[i]))
            return false;
    return true;
}
