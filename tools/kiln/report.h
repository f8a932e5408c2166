/* What the subcommands' reports share. */
#ifndef KILN_TOOLS_KILN_REPORT_H
#define KILN_TOOLS_KILN_REPORT_H

#include "base/document.h"
#include "base/text.h"

/* Prints and releases the command's one JSON object. Null stands for exhausted memory. */
kiln_status report_print_json(json_t *report);

/* Shows this thread's last error, and with `json` prints it too, if no report was printed. */
void report_failure(kiln_status status, bool json);

/* "1.25 ms", "15.3 KiB", "3 entries", and for seconds since the epoch "5 min ago". */
struct quantity {
    char text[48];
};
struct quantity report_duration(int64_t nanoseconds);
struct quantity report_seconds(double seconds);
struct quantity report_size(double bytes);
struct quantity report_entries(uint64_t count);
struct quantity report_age(double moment);

/* What is missing, or of another type, reads as "" or 0. */
const char *report_text(const json_t *value);
const char *report_text_at(const json_t *object, const char *key);
double report_number_at(const json_t *object, const char *key);

const char *report_tier(kiln_tier tier);

#endif
