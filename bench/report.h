/* The results, printed as they come and kept as JSON. */
#ifndef KILN_BENCH_REPORT_H
#define KILN_BENCH_REPORT_H

#include "bench/support.h"

/* A quick run's figures mean nothing, so it gives no verdicts. */
void report_open(int threads, bool quick);
void report_missing(const char *peer, const char *reason);

/* A row is a table: a line for each case, and in it a figure for each contestant. */
void report_row(const char *key, const char *title, const char *unit);
__attribute__((format(printf, 1, 2))) void report_case(const char *format, ...);
void report_figure(const char *key, const char *label, struct spread figure);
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

#endif
