#include "tools/kiln/cache/filter.h"

#include "base/clock.h"
#include "tools/kiln/display.h"
#include "tools/kiln/report.h"
#include "tools/kiln/scoped.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define OFFERS_SHOWN 8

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
static bool matches(const char *pattern, const char *name)
{
    return strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0;
}

static bool has_kernel(const json_t *facts, const char *pattern)
{
    return matches(pattern, report_text_at(facts, "kernel"));
}

/* The path without its first part. */
static const char *path_rest(const char *path)
{
    const char *slash = strchr(path, '/');
    return slash ? slash + 1 : "";
}

static const char *path_past_dots(const char *path)
{
    while (starts_with(path, "./") || starts_with(path, "../"))
        path = path_rest(path);
    return path;
}

/* An entry has the path that its program gave, from a folder that is not known. So it is enough
 * that either path is the end of the other. */
static bool has_file(const json_t *facts, const char *pattern)
{
    const char *file = path_past_dots(report_text_at(facts, "file"));
    for (const char *end = file; *end; end = path_rest(end))
        if (matches(path_past_dots(pattern), end))
            return true;
    for (const char *end = pattern; *end; end = path_rest(end))
        if (strcmp(end, file) == 0)
            return true;
    return false;
}

/* Reads one element of a list, and the comma after it. Past the end there are zeros. */
static bool read_number(const char **list, long double *out)
{
    const size_t length = strcspn(*list, ",]");
    char *end = NULL;
    *out = strtold(*list, &end);
    const bool is_true = length == 4 && strncmp(*list, "true", length) == 0;
    const bool is_false = length == 5 && strncmp(*list, "false", length) == 0;
    const bool is_number = end == *list + length;
    *list += length + ((*list)[length] != '\0');
    *out += is_true;
    return is_number || is_true || is_false;
}

/* As numbers, 0.50 is 0.5, true is 1, and 1,2,0 is the table [1,2]. */
static bool is_same_value(const char *value, const char *wanted)
{
    if (strcmp(value, wanted) == 0)
        return true;
    value += *value == '[';
    wanted += *wanted == '[';
    while (*value || *wanted) {
        long double left = 0, right = 0;
        if (!read_number(&value, &left) || !read_number(&wanted, &right) || left != right)
            return false;
    }
    return true;
}

static const char *value_named_in(const json_t *facts, const char *assignment)
{
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach(json_object_get(facts, "values"), name, value)
        if (assigned_value(assignment, name))
            return json_string_value(value);
    return NULL;
}

static bool has_value(const json_t *facts, const char *assignment)
{
    const char *value = value_named_in(facts, assignment);
    return value && is_same_value(value, strchr(assignment, '=') + 1);
}

typedef bool criterion(const json_t *facts, const char *word);

static size_t count_met(const json_t *facts, criterion *is_met, const struct words *words)
{
    size_t count = 0;
    for (size_t i = 0; i < words->count; i++)
        count += is_met(facts, words->items[i]);
    return count;
}

bool filter_passes(const struct filter *filter, const json_t *facts)
{
    const struct request *request = filter->request;
    const double used = report_number_at(facts, "last_used");
    if (used < filter->used_after || used >= filter->used_before)
        return false;
    if (!json_object_get(facts, "kernel"))
        return true;
    return (request->kernels.count == 0 || count_met(facts, has_kernel, &request->kernels) > 0) &&
           (request->files.count == 0 || count_met(facts, has_file, &request->files) > 0) &&
           count_met(facts, has_value, &request->baked) == request->baked.count;
}

/* ---- Filters that match nothing ---- */

static void offer(json_t **offers, const char *name)
{
    if (name && *name && json_object_size(*offers) <= OFFERS_SHOWN)
        document_set(offers, name, json_true());
}

static void print_offers(const char *flag, const char *word, const char *what, json_t *offers)
{
    SCOPED(text) list = {0};
    SCOPED(text) line = {0};
    const char *name = NULL;
    const json_t *unused = NULL;
    size_t count = 0;
    json_object_foreach(offers, name, unused)
        text_add_item(&list, count++ < OFFERS_SHOWN ? name : "...");
    text_format(&line, "kiln: --%s %s matches nothing; the %s are: %s", flag, word, what,
                count > 0 ? text_string(&list) : "none");
    display_print(text_string(&line), strlen(text_string(&line)), stderr);
}

static bool any_meets(const json_t *all, criterion *is_met, const char *word)
{
    for (size_t i = 0; i < json_array_size(all); i++)
        if (is_met(json_array_get(all, i), word))
            return true;
    return false;
}

static void warn_of_pattern(const json_t *all, const char *member, const char *plural,
                            const char *pattern)
{
    json_auto_t *offers = json_object();
    for (size_t i = 0; i < json_array_size(all); i++)
        offer(&offers, report_text_at(json_array_get(all, i), member));
    print_offers(member, pattern, plural, offers);
}

static void warn_of_value(const json_t *all, const char *assignment)
{
    json_auto_t *values = json_object(), *names = json_object();
    for (size_t i = 0; i < json_array_size(all); i++) {
        const char *name = NULL;
        const json_t *unused = NULL;
        offer(&values, value_named_in(json_array_get(all, i), assignment));
        json_object_foreach(json_object_get(json_array_get(all, i), "values"), name, unused)
            offer(&names, name);
    }
    if (json_object_size(values) > 0)
        print_offers("value", assignment, "values", values);
    else
        print_offers("value", assignment, "parameters", names);
}

void filter_warn_of_unmatched(const struct filter *filter, const json_t *all)
{
    const struct request *request = filter->request;
    for (size_t i = 0; i < request->kernels.count; i++)
        if (!any_meets(all, has_kernel, request->kernels.items[i]))
            warn_of_pattern(all, "kernel", "kernels", request->kernels.items[i]);
    for (size_t i = 0; i < request->files.count; i++)
        if (!any_meets(all, has_file, request->files.items[i]))
            warn_of_pattern(all, "file", "files", request->files.items[i]);
    for (size_t i = 0; i < request->baked.count; i++)
        if (!any_meets(all, has_value, request->baked.items[i]))
            warn_of_value(all, request->baked.items[i]);
}
