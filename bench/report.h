/* The results, printed as they come and kept as JSON. bench/results/README.md has the format. */
#ifndef KILN_BENCH_REPORT_H
#define KILN_BENCH_REPORT_H

#include "bench/support.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A quick run's figures mean nothing, so it gives no verdicts. */
void report_open(int threads, bool quick);
void report_missing(const char *peer, const char *reason);

/* For the results page: its section, the command that repeats the run, and how it measures. */
void report_method(const char *section, const char *command, const char *method);
void report_gpu(const char *name);

/* A row is a table: a line for each case, and in it a figure for each contestant, Kiln's first.
 * Less is better, unless the unit ends in "/s". */
void report_row(const char *key, const char *title, const char *unit);
__attribute__((format(printf, 1, 2))) void report_case(const char *format, ...);
void report_figure(const char *key, const char *label, struct spread figure);
/* For a figure that was taken once, and so has no spread. */
void report_value(const char *key, const char *label, double value);
/* Words to end the case's line with. */
__attribute__((format(printf, 1, 2))) void report_note(const char *format, ...);
void report_case_end(void);

/* For a wrong result after which the benchmark goes on. */
void report_wrong(const char *contestant, const char *name);

/* A target of the present row. `value` is NaN if it was not measured. */
enum bound { AT_LEAST, ABOVE, AT_MOST, BELOW };
__attribute__((format(printf, 4, 5))) void report_target(double value, enum bound bound,
                                                         double target, const char *format, ...);

/* Prints the verdicts, and writes the JSON unless `path` is null. Returns whether every output was
 * right. */
bool report_close(const char *path);

#ifdef __cplusplus
}
#endif

#endif
