/* Puts the application's calls into a trace, through a table in front of the back end's. So a
 * device without a trace pays nothing for it. */
#ifndef KILN_DEVICE_TRACING_H
#define KILN_DEVICE_TRACING_H

#include "src/backend.h"

struct tracing {
    struct backend table;
    const struct backend *inner;
    struct trace *trace;
};

/* Returns the table to use in place of `inner`, for the engine that `inner` has opened. */
const struct backend *tracing_wrap(struct tracing *tracing, const struct backend *inner,
                                   struct engine *engine, struct trace *trace);

#endif
