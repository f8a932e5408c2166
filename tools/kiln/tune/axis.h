/* One --over NAME=LIST. A range is kept as its ends, so that its length costs nothing. */
#ifndef KILN_TOOLS_KILN_TUNE_AXIS_H
#define KILN_TOOLS_KILN_TUNE_AXIS_H

#include "base/text.h"

enum axis_kind {
    AXIS_UNKNOWN,
    AXIS_TEMPLATE,  /* a word among the kernel's template arguments */
    AXIS_PARAMETER, /* in CUDA, an argument that is baked */
    AXIS_DEFINE,
    AXIS_ARGUMENT, /* a by-value argument in the dialect, which no tuned file can supply */
    AXIS_BLOCK,    /* block, block.x, block.y or block.z */
    AXIS_FORMULA   /* only formulas name it */
};

struct axis {
    char *name;
    enum axis_kind kind;
    struct axis_part *parts;
    size_t part_count;
    uint32_t count; /* of the values in the list */

    /* The default's index. It is `count` if the list lacks it, and then `unlisted` is its value, or
     * null if it is left open. */
    uint32_t usual;
    char *unlisted;
    bool is_guessed; /* nothing gives a default, so one of the list stands in */
};

/* Room for a value of a range. */
struct digits {
    char text[24];
};

/* The caller frees the axis, also on failure. */
kiln_status axis_parse(struct axis *axis, const char *over);
void axis_free(struct axis *axis);

/* `index` is at most `count`. */
const char *axis_value(const struct axis *axis, uint32_t index, struct digits *room);

/* `value` is null to leave it open. */
kiln_status axis_set_default(struct axis *axis, const char *value);

/* Calls `check` on each value, but only on the ends of a range, and returns its first failure. */
kiln_status axis_check(const struct axis *axis,
                       kiln_status (*check)(const void *context, const char *value),
                       const void *context);

/* Whether a value is a number, true or false, and which. */
bool axis_read_number(const char *value, long double *out);

#endif
