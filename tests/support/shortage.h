/* Counts a program's requests for a resource, and refuses chosen ones. A program that lists
 * shortage.c among its sources has its own malloc(), mmap() and pthread_create() for that. */
#ifndef KILN_TESTS_SUPPORT_SHORTAGE_H
#define KILN_TESTS_SUPPORT_SHORTAGE_H

#include <stdbool.h>

enum resource { RESOURCE_HEAP, RESOURCE_MAPPINGS, RESOURCE_THREADS, RESOURCE_COUNT };

/* By all threads, since the process started. */
long shortage_requests(enum resource resource);

/* Grants `granted` more requests and refuses the next one, or with `lasting` all that follow. */
void shortage_begin(enum resource resource, long granted, bool lasting);

/* Whether a request has been refused since shortage_begin(). */
bool shortage_end(void);

#endif
