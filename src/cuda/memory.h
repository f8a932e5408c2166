/* The back end's calls on device memory, which take the lock themselves. Pointers may be stored in
 * structs, so nobody knows which ops use a buffer: a freed one is kept until all the ops that were
 * queued before the free are done. */
#ifndef KILN_CUDA_MEMORY_H
#define KILN_CUDA_MEMORY_H

#include "src/cuda/timeline.h"

kiln_status cuda_allocate(struct engine *engine, size_t bytes, struct allocation **out);
void cuda_release(struct engine *engine, struct allocation *allocation);
bool cuda_find_foreign(struct engine *engine, uintptr_t address, struct foreign_memory *out);
kiln_status cuda_copy(struct stream *base, void *dst, const void *src, size_t bytes);
kiln_status cuda_zero(struct stream *base, void *dst, size_t bytes);
kiln_status cuda_write_constant(struct stream *base, size_t offset, const void *src, size_t bytes);

#endif
