/* What the subcommands' reports share. */
#ifndef KILN_CLI_REPORT_H
#define KILN_CLI_REPORT_H

#include "base/text.h"

#include <jansson.h>

/* A JSON string, with U+FFFD for each byte that is not UTF-8; JSON's null for a null pointer. */
json_t *report_string(const char *text);

/* These take `value` over. If memory runs out, the container is released and becomes null. */
void report_append(json_t **array, json_t *value);
void report_set(json_t **object, const char *key, json_t *value);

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
