/* The space that is searched, and what one point of it means for a build and a launch. */
#ifndef KILN_TOOLS_KILN_TUNE_SETTING_H
#define KILN_TOOLS_KILN_TUNE_SETTING_H

#include "tools/kiln/job.h"
#include "tools/kiln/tune/axis.h"

#define MAX_AXES 32

/* An index on each axis. */
struct setting {
    uint32_t at[MAX_AXES];
};

enum formula_id {
    FORMULA_BLOCK,
    FORMULA_GRID,
    FORMULA_ITEMS,
    FORMULA_SHARED,
    FORMULA_WHERE,
    FORMULA_COUNT
};

struct space {
    struct request *request;
    struct axis axes[MAX_AXES];
    size_t axis_count;
    struct text formulas[FORMULA_COUNT]; /* each may be empty */
    struct words options;                /* of the program, but for the axes' defines */
    struct words assignments;            /* NAME=VALUE, which the bindings borrow */
    struct job job;                      /* with the default's program, and the inputs */
    /* For each argument, the one whose buffer it takes: itself, unless its VALUE is same:NAME. */
    size_t owners[LAYOUT_MAX_ARGUMENTS];
    bool is_cuda;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares `axis` */
#define FOR_AXES(axis, space)                                                                      \
    for (struct axis *axis = (space)->axes; axis < (space)->axes + (space)->axis_count; axis++)
/* NOLINTEND(bugprone-macro-parentheses) */

struct setting space_default(const struct space *space);
double space_size(const struct space *space);

/* Null if there is none. `name` is not null-terminated. */
const struct axis *space_find_axis(const struct space *space, const char *name, size_t length);

/* The VALUE of a -D NAME=VALUE that is no axis, or null. */
const char *space_find_define(const struct space *space, const char *name, size_t length);

/* Whether each of its values is in its axis's list, as the default's need not be. */
bool setting_is_listed(const struct space *space, const struct setting *setting);

/* Whether --where holds; one that cannot be worked out does not. */
bool setting_is_allowed(const struct space *space, const struct setting *setting);

/* Adds "way=1 block=16x16". */
void setting_describe(const struct space *space, const struct setting *setting, struct text *out);

/* An object with the axes of the kinds in a set of bits, as numbers where they are. */
json_t *setting_to_json(const struct space *space, const struct setting *setting, unsigned kinds);

/* Adds the kernel's name, with the values of template arguments in place of their names. */
void setting_name_kernel(const struct space *space, const struct setting *setting,
                         struct text *out);

/* Fills in as many sizes as the formula has; the others are 1. */
kiln_status setting_evaluate(const struct space *space, const struct setting *setting,
                             enum formula_id id, int64_t values[3]);

/* Zeros if the block is left open. */
kiln_status setting_block(const struct space *space, const struct setting *setting, kiln_dim3 *out);

kiln_status setting_open_program(const struct space *space, const struct setting *setting,
                                 kiln_device *device, kiln_program **out);

/* Builds it on the job's device, in place of the job's program, kernel, grid and values. */
kiln_status setting_prepare(struct space *space, const struct setting *setting);

#endif
