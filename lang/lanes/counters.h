/* The counters of loops within a loop over threads. */
#ifndef KILN_LANG_LANES_COUNTERS_H
#define KILN_LANG_LANES_COUNTERS_H

#include "lang/flow/flow.h"
#include "lang/threads/build.h"

/* An integer that is set once just before a loop, and once in it, by adding a constant. */
struct counter {
    struct variable *variable;
    struct stmt *start, *loop, *step;
};

typedef void counter_visitor(void *context, const struct counter *counter);

void counters_visit(const struct flow *flow, counter_visitor *visit, void *context);

/* A new variable that is given `first` where the counter starts, and takes the same steps. */
struct expr *add_twin_counter(struct lowering *l, const struct counter *counter,
                              struct expr *first);

/* A counter varies if it is read after a loop that threads leave at different times. Within the
 * loop a twin takes its place, which does not:
 *
 *     for (k = 0; k < n; k++)              for (k = 0, t = 0; t < n; k++, t++)
 *         if (a[k] == key) break;              if (a[t] == key) break;
 *     out[i] = k;                          out[i] = k;
 */
void split_counters(struct lowering *l, const struct flow *flow);

#endif
