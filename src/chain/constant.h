/* The processors as kernels see them: the host copies with the pointers of the step's side. */
#ifndef KILN_CHAIN_CONSTANT_H
#define KILN_CHAIN_CONSTANT_H

#include "src/chain/side.h"

/* Copies the host copies into an image. */
void image_save(const kiln_job *job, char *image);

/* Sets every pointer for the running step, and writes what has changed to constant memory. */
kiln_status constant_publish(kiln_job *job);

#endif
