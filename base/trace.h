/* A device's trace, in Chrome's JSON format: see docs/debugging.md.
 *
 * Events gather in one of two fixed buffers, while a thread of the trace's own writes the other. */
#ifndef KILN_BASE_TRACE_H
#define KILN_BASE_TRACE_H

#include "base/log.h"

#define TRACE_INSTANT (-1)

struct trace_event {
    /* These and the keys below are static. The other strings are copied, and cut if need be. */
    const char *category;
    const char *name;
    int64_t start, end; /* by clock_now(); `end` may be TRACE_INSTANT, or 0 for now */
    int track;          /* 0 for the calling thread's */
    /* What a viewer shows about it; each may have no key. */
    struct trace_number {
        const char *key;
        int64_t value;
    } numbers[2];
    const char *note_key, *note;
};

/* A failure to write later on is logged, once, and ends the trace. */
kiln_status trace_open(const char *path, const struct log *log, struct trace **out);

/* Writes what has been added. The end of the process does that too. */
void trace_flush(struct trace *trace);
void trace_destroy(struct trace *trace);

/* All of these do nothing if `trace` is null. They take no lock but the trace's, a leaf, and wait
 * while both buffers are full. */
void trace_add(struct trace *trace, const struct trace_event *event);
void trace_name_track(struct trace *trace, int track, const char *name);

/* Makes the track of a new stream, and returns the stream's number in the process; else 0. */
int trace_add_stream(struct trace *trace);

/* Above every thread's id, which is the track of that thread. */
static inline int trace_stream_track(int number)
{
    return (1 << 22) + number;
}

#endif
