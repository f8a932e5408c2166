/* What the subcommands' reports share. */
#ifndef KILN_CLI_REPORT_H
#define KILN_CLI_REPORT_H

#include "base/document.h"
#include "base/text.h"

/* Prints and releases the command's one JSON object. Null stands for exhausted memory. */
kiln_status report_print_json(json_t *report);

/* Shows this thread's last error, and with `json` prints it too, if no report was printed. */
void report_failure(kiln_status status, bool json);

/* A time to three digits, such as "1.25 ms". */
struct duration {
    char text[32];
};
struct duration report_duration(int64_t nanoseconds);

const char *report_tier(kiln_tier tier);

#endif
