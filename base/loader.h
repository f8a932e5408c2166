/* dlopen() and dlclose(), kept apart from fork(). The child of a fork during either inherits a lock
 * of the C library's loader, and hangs in its own first dlopen(). */
#ifndef KILN_BASE_LOADER_H
#define KILN_BASE_LOADER_H

#include <kiln.h>

/* Binds all symbols at once, and locally. The message is the loader's. KILN_ERR_UNAVAILABLE unless
 * it was memory or a descriptor that lacked. */
kiln_status loader_open(const char *path, void **out);
void loader_close(void *library);

#endif
