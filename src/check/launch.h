/* Running a launch, block by block. */
#ifndef KILN_CHECK_LAUNCH_H
#define KILN_CHECK_LAUNCH_H

#include "src/check/run.h"

void run_launch(struct run *run);

#endif
