#include "src/cli/report.h"

#include "base/common.h"
#include "base/error.h"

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
    const size_t length = strlen(message);
    fprintf(stderr, "kiln: %s%s", message, length > 0 && message[length - 1] == '\n' ? "" : "\n");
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
    report_print_json(json_pack("{s:o}", "error", error));
}

struct duration report_duration(int64_t nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double value = (double)nanoseconds;
    size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        value /= 1000;
    const int decimals = unit == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    struct duration duration;
    snprintf(duration.text, sizeof duration.text, "%.*f %s", decimals, value, units[unit]);
    return duration;
}

const char *report_tier(kiln_tier tier)
{
    static const char *const names[] = {
        [KILN_TIER_AOT] = "aot", [KILN_TIER_TCC] = "tcc", [KILN_TIER_NATIVE] = "native"};
    return names[tier];
}
