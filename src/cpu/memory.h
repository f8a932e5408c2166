/* The back end's calls on device memory, which take the lock themselves. */
#ifndef KILN_CPU_MEMORY_H
#define KILN_CPU_MEMORY_H

#include "src/backend.h"

kiln_status memory_allocate(struct engine *engine, size_t bytes, struct allocation **out);
void memory_release(struct engine *engine, struct allocation *allocation);

#endif
