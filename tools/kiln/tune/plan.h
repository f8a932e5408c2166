/* From the command line to a space: what each axis is, which setting is the default, and whether
 * the formulas are sound. */
#ifndef KILN_TOOLS_KILN_TUNE_PLAN_H
#define KILN_TOOLS_KILN_TUNE_PLAN_H

#include "src/device/survey.h"
#include "tools/kiln/tune/setting.h"

/* Reads the lists, which needs no file and no device. */
kiln_status plan_read_axes(struct space *space, struct request *request);

/* Reads the source and the inputs. The job's device builds for the one that is tuned for. */
kiln_status plan_complete(struct space *space, bool is_for_gpu);

/* The source as it is now, without the axes' defines but for `define`, which may be null. */
kiln_status plan_survey(const struct space *space, const char *define, struct survey **out);

/* Whether a formula, or a kernel's name, has an axis of one of the kinds in a set of bits. */
bool plan_names_axis(const struct space *space, const char *text, unsigned kinds);
bool plan_searches_block(const struct space *space);

void plan_free(struct space *space);

#endif
