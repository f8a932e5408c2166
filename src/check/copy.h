/* Running a copy, or a fill with zeros. */
#ifndef KILN_CHECK_COPY_H
#define KILN_CHECK_COPY_H

#include "src/check/run.h"

void run_copy(struct run *run);

#endif
