#include "tools/kiln/report.h"

#include "base/clock.h"
#include "base/common.h"
#include "base/error.h"
#include "tools/kiln/display.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool printed_json;

kiln_status report_print_json(json_t *report)
{
    if (!report)
        return FAIL_NO_MEMORY();
    printed_json = true;
    const bool failed = json_dumpf(report, stdout, 0) != 0 && !ferror(stdout);
    putchar('\n');
    json_decref(report);
    return failed ? FAIL_NO_MEMORY() : KILN_OK;
}

void report_failure(kiln_status status, bool json)
{
    const char *message = kiln_last_error();
    fflush(stdout); /* a report comes before its verdict, where both go to one file */
    fputs("kiln: ", stderr);
    display_print(message, strlen(message), stderr);
    if (!json || printed_json)
        return;
    json_t *error = json_pack("{s:s, s:o}", "status", kiln_status_name(status), "message",
                              document_string(message));
    int64_t raised[4];
    if (kiln_last_raise(raised) == KILN_OK)
        json_object_set_new(error, "raise",
                            json_pack("{s:I, s:[III]}", "code", (json_int_t)raised[0], "values",
                                      (json_int_t)raised[1], (json_int_t)raised[2],
                                      (json_int_t)raised[3]));
    if (status == KILN_ERR_HAZARD)
        json_object_set_new(error, "findings", json_loads(kiln_last_findings(), 0, NULL));
    report_print_json(json_pack("{s:o}", "error", error));
}

struct unit_step {
    const char *name;
    double next; /* how many make the next unit; 0 in the last */
};

/* To three digits, or whole in the first unit. */
static struct quantity scale(double value, const struct unit_step *units)
{
    const struct unit_step *unit = units;
    for (; unit->next > 0 && value >= MIN(unit->next, 1000) - 0.5; unit++)
        value /= unit->next;
    const int decimals = unit == units || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    struct quantity quantity;
    snprintf(quantity.text, sizeof quantity.text, "%.*f %s", decimals, value, unit->name);
    return quantity;
}

struct quantity report_seconds(double seconds)
{
    static const struct unit_step units[] = {{"ns", 1000}, {"us", 1000}, {"ms", 1000}, {"s", 0}};
    return scale(seconds * SECOND, units);
}

struct quantity report_duration(int64_t nanoseconds)
{
    return report_seconds((double)nanoseconds / SECOND);
}

struct quantity report_size(double bytes)
{
    static const struct unit_step units[] = {
        {"B", 1024}, {"KiB", 1024}, {"MiB", 1024}, {"GiB", 1024}, {"TiB", 0}};
    return scale(bytes, units);
}

struct quantity report_entries(uint64_t count)
{
    struct quantity quantity;
    snprintf(quantity.text, sizeof quantity.text, "%ju %s", (uintmax_t)count,
             count == 1 ? "entry" : "entries");
    return quantity;
}

struct quantity report_age(double moment)
{
    static const struct unit_step units[] = {{"s", 60}, {"min", 60}, {"h", 24}, {"d", 0}};
    const struct unit_step *unit = units;
    /* Another machine's clock may lead. */
    double age = MAX((double)clock_wall() / SECOND - moment, 0);
    for (; unit->next > 0 && age >= unit->next; unit++)
        age /= unit->next;
    struct quantity quantity;
    snprintf(quantity.text, sizeof quantity.text, "%.0f %s ago", floor(age), unit->name);
    return quantity;
}

const char *report_text(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "";
}

const char *report_text_at(const json_t *object, const char *key)
{
    return report_text(json_object_get(object, key));
}

double report_number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

const char *report_tier(kiln_tier tier)
{
    static const char *const names[] = {
        [KILN_TIER_AOT] = "aot", [KILN_TIER_TCC] = "tcc", [KILN_TIER_NATIVE] = "native"};
    return names[tier];
}
