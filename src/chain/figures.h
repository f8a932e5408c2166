/* The timers and the memory's use as named lines of numbers, for every form of report. */
#ifndef KILN_CHAIN_FIGURES_H
#define KILN_CHAIN_FIGURES_H

#include "src/chain/pipeline.h"

enum { COUNT, BYTES, SECONDS, CPU_SECONDS, SECONDS_PER_EVENT, BYTES_PER_SECOND, MAX_COLUMNS };
enum { USED, PEAK, RESERVED, ALLOCATIONS };

struct figures {
    const char *parts[3]; /* joined by dots, they are the name; the last two may be null */
    const char *const *columns;
    size_t column_count;
    double values[MAX_COLUMNS];
};

/* These fill in line `number`, and return false past the last. */
typedef bool figures_source(kiln_pipeline *pipeline, size_t number, struct figures *out);
figures_source timer_figures, memory_figures;

void figures_add_name(const struct figures *figures, struct text *text);

#endif
