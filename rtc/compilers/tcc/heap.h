/* The memory that libtcc allocates: bounded, and given up all at once. Its pages serve the next
 * job too, because faulting them in costs more than compiling. For one thread at a time. */
#ifndef KILN_RTC_COMPILERS_TCC_HEAP_H
#define KILN_RTC_COMPILERS_TCC_HEAP_H

#include "base/common.h"

#include <kiln.h>

#define TCC_HEAP_BYTES (256 * MIB)

/* Starts with an empty heap. */
kiln_status tcc_heap_open(void);

/* Frees every block. */
void tcc_heap_close(void);

/* As realloc(); null means that the heap is full. */
void *tcc_heap_resize(void *memory, size_t bytes);
void tcc_heap_free(void *memory);

#endif
