/* Running a block: its threads take turns, a warp at a time and each as far as it can go. */
#ifndef KILN_CHECK_BLOCK_H
#define KILN_CHECK_BLOCK_H

#include "src/check/thread.h"

void blocks_install(struct check_port *port);
void block_run(struct execution *execution, int64_t block);

/* Ends all the threads of the block that runs. */
void block_fail(struct execution *execution);

/* After the last block. */
void blocks_free(struct execution *execution);

#endif
