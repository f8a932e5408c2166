/* Running one block, and its shared memory. */
#ifndef KILN_CHECK_BLOCK_H
#define KILN_CHECK_BLOCK_H

#include "src/check/run.h"

/* False if memory ran out. */
bool block_open_shared(struct run *run);

/* Runs a block under the present hooks. False if one of them escaped. */
bool block_run(struct run *run, int64_t block);

/* Lets other streams' ops run, from within a hook. */
void block_yield(struct run *run);

#endif
