/* Where threads wait for each other: barriers, collectives and warp calls. */
#ifndef KILN_CHECK_MEETING_H
#define KILN_CHECK_MEETING_H

#include "src/check/thread.h"

void meetings_install(struct check_port *port);

/* Each completes a meeting if it can, makes its threads ready, and returns whether it has. The
 * first is for the warp that starts at a thread, once no lane of that is ready. The second is for
 * when no thread of the block can go on. */
bool meetings_settle_warp(struct execution *execution, int first);
bool meetings_settle_block(struct execution *execution);

#endif
