/* What all of the benchmark shares. Any failure ends it with a message. */
#ifndef KILN_BENCH_SUPPORT_H
#define KILN_BENCH_SUPPORT_H

#include "base/common.h"

#include <kiln.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MUST(call) must(call, #call)
#define OPTIONS(...) ((const char *const[]){__VA_ARGS__, NULL})

void must(kiln_status status, const char *call);
__attribute__((noreturn, format(printf, 1, 2))) void stop(const char *format, ...);

/* Zeroed, for free(). */
__attribute__((returns_nonnull)) void *allocate(size_t bytes);
__attribute__((returns_nonnull, format(printf, 1, 2))) char *format_text(const char *format, ...);

/* Replaces `*text` by itself and `more`, and frees both. */
void append_text(char **text, char *more);

/* In milliseconds. */
double now(void);

/* Waits until this process's other threads have stopped spinning. */
void settle(void);

/* A median between its quartiles. */
struct spread {
    double low, median, high;
};

/* Sorts the samples. */
struct spread spread_of(double *samples, int count);

/* Runs a program, and returns a file in memory with what it printed. */
int run_program(const char *const *argv);

/* The same, but returns -1 if the program is missing or fails. */
int try_program(const char *const *argv);

/* The same as run_program(), for a program that prints a line or so. For free(). */
char *read_program(const char *const *argv);

/* As many as Kiln takes by default. */
int usable_threads(void);

/* The compiler that Kiln uses, and so the peers too. */
const char *compiler_name(void);

/* A new, empty folder, for free(). All are removed at exit. */
char *scratch_folder(void);

#ifdef __cplusplus
}
#endif

#endif
