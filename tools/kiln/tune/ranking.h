/* What a search has found, as a table and as JSON. */
#ifndef KILN_TOOLS_KILN_TUNE_RANKING_H
#define KILN_TOOLS_KILN_TUNE_RANKING_H

#include "tools/kiln/tune/race.h"

struct ranking {
    struct trials *trials; /* ranked, with the best first */
    const char *device;
    struct race_result race;
    size_t resumed; /* how many trials are from earlier runs */
    double seconds;
    bool is_exhaustive, is_interrupted;
    const char *output; /* the file that now has the best setting, or null */
};

/* `rows` limits both the ranked settings and the failures. */
kiln_status ranking_print(const struct ranking *ranking, size_t rows);

/* Null if memory ran out. */
json_t *ranking_to_json(const struct ranking *ranking);

#endif
