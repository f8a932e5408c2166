/* A device's log. All devices share one destination: standard error, or the callback. */
#ifndef KILN_BASE_LOG_H
#define KILN_BASE_LOG_H

#include <kiln.h>
#include <stdatomic.h>

struct log {
    atomic_int level;    /* 0 is off, else the most detailed kiln_log_level that is written */
    struct trace *trace; /* null without one: see base/trace.h */
};

static inline bool log_wants(const struct log *log, kiln_log_level level)
{
    return (int)level <= atomic_load_explicit(&log->level, memory_order_relaxed);
}

/* Hold no lock across this: it runs the application's callback. */
__attribute__((format(printf, 3, 4))) void log_write(const struct log *log, kiln_log_level level,
                                                     const char *format, ...);

/* The same whatever a device's level, and without allocating. */
void log_deliver(kiln_log_level level, const char *message);

#endif
